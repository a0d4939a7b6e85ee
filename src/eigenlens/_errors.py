"""The exception that bad input raises."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from eigenlens._text.advice import NO_ADVICE, Advice, command_line, spelled, words_of
from eigenlens._text.wording import printable


class DataError(ValueError):
    """Input that cannot be analysed. The message names the place and the cause.

    If some options mend it, the message ends with them. `options` holds them as a dict for `fit`, and `fix` as the
    words of a command. Advice that only the command line can take has a `fix` alone.
    """

    __module__ = "eigenlens"

    def __init__(self, *message: object, options: Advice = NO_ADVICE, fix: Iterable[str] = ()) -> None:
        super().__init__(*message)
        self.options: dict[str, Any] = dict(options)
        self._flags = tuple(fix)

    @property
    def fix(self) -> tuple[str, ...]:
        return self._flags or words_of(self.options)

    def __str__(self) -> str:
        advice = printable(command_line(self._flags)) or spelled(self.options)
        return f"{super().__str__()}\nTry: {advice}" if advice else super().__str__()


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
    options: Advice = field(default_factory=dict)

    def error(self, kind: type[DataError] = DataError) -> DataError:
        return kind(self.message, options=self.options)
