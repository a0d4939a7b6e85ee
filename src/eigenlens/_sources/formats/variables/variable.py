"""One table or array in a file, and the choice among several."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from eigenlens._errors import DataError, NoSuchTableError
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.wording import listed, quoted


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    # All of it: an array, a sparse matrix or a frame. Or, for a large array, the rows in a slice.
    whole: Callable[[], Any] | None = None
    rows: Callable[[slice], Any] | None = None
    release: Callable[[], None] | None = None  # its file

    def close(self) -> None:
        """After each read, since a file that is left open cannot be written again."""
        if self.release is not None:
            self.release()

    @classmethod
    def holding(cls, value: Any) -> Variable:
        return cls(tuple(value.shape), lambda: value)

    @property
    def is_table(self) -> bool:
        """A vector beside a matrix holds its labels or its axis."""
        return len(self.shape) > 1 and self.shape[0] > 1 and math.prod(self.shape[1:]) > 1


def chosen(variables: Mapping[str, Variable], wanted: str | None, origin: str) -> str:
    tables = [name for name, variable in variables.items() if variable.is_table] or list(variables)
    if not tables:
        raise DataError(f"{origin} holds no table and no matrix of numbers.\nSave the table as CSV or Parquet.")
    shown = listed((f"{quoted(name)} ({' x '.join(map(str, variables[name].shape))})" for name in tables), 12)
    if wanted is not None:
        if (name := Names(list(variables), origin).get(wanted.strip("/"))) is None:
            raise NoSuchTableError(f"{origin} has no table {quoted(wanted)}. {option('variable')} takes {shown}.")
        return str(name)
    if len(tables) > 1:
        largest = max(tables, key=lambda name: math.prod(variables[name].shape))
        raise DataError(f"{origin} holds several tables: {shown}.\nChoose one.", options={"variable": largest})
    return tables[0]
