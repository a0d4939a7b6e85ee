"""The exception that bad input raises."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from eigenlens._text.wording import printable


class DataError(ValueError):
    """Input that cannot be analysed. The message names the place and the cause.

    `fix` holds the command-line words that mend it, if any can, and the message then ends with them.
    """

    __module__ = "eigenlens"

    def __init__(self, *message: object, fix: Iterable[str] = ()) -> None:
        self.fix = tuple(fix)
        super().__init__(*([f"{message[0]}\nTry: {printable(shlex.join(self.fix))}"] if self.fix else message))


class NoSuchSheetError(DataError):
    """A workbook lacks the sheet that was asked for."""


class ChangedError(DataError):
    """The rows that a Model refers to are no longer those that were fitted."""


class OrderError(DataError):
    """The rows cannot be put in date order."""


@dataclass(frozen=True)
class Fault:
    """An error that is kept back, and raised only if the column that it concerns is used."""

    message: str
    fix: tuple[str, ...] = ()

    def error(self, kind: type[DataError] = DataError) -> DataError:
        return kind(self.message, fix=self.fix)
