"""The exception that bad input raises."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from eigenlens._text.advice import NO_ADVICE, Advice, combined, command_line, spelled, words_of
from eigenlens._text.wording import listed, printable, quoted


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
        """The advice as the words of a command."""
        return self._flags or words_of(self.options)

    def __str__(self) -> str:
        advice = printable(command_line(self._flags)) or spelled(self.options)
        return f"{super().__str__()}\nTry: {advice}" if advice else super().__str__()


class NoSuchTableError(DataError):
    """A file lacks the sheet or the variable that was asked for."""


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


def error_for(faults: Mapping[Hashable, Fault]) -> DataError | None:
    """One error for all the columns, with the first one's cause and the advice for each."""
    if not faults:
        return None
    (_, first), *others = faults.items()
    cause, _, advice = first.message.partition("\n")
    if more := [quoted(name) for name, fault in others if fault is not first]:
        cause += f" {listed(more, 20)} cannot be read either."
    options = combined(*(fault.options for fault in faults.values()))
    options |= {name: value for name, value in first.options.items() if not isinstance(value, list)}
    return DataError(f"{cause}\n{advice}".rstrip(), options=options)
