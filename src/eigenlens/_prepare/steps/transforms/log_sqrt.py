"""Logarithms and square roots, of all columns or of some. They can be undone."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, NoReturn, cast

import msgspec
import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse
from eigenlens._errors import DataError
from eigenlens._prepare.columns.maturities import same_maturity
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.base import Constants, Label, Record, Undo, labels
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, ValueTransform, cell_of, with_cells
from eigenlens._table.column_names import Category, Names
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message

Function = Literal["log", "log2", "log10", "sqrt"]

_LOG_OF_BASE = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}
_USAGE = "Write log, log2, log10 or sqrt. log:1 adds 1 first, and log@income,area treats those columns only."


@dataclass(frozen=True)
class LogOrRoot(ValueTransform):
    """function(x + offset)."""

    names = ("log", "log2", "log10", "sqrt")
    suits_categories = True

    function: Function
    offset: float = 0.0
    # The columns that it treats, and where they stand; None for all.
    columns: tuple[Hashable, ...] | None = None
    positions: tuple[int, ...] | None = None

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        (offset,) = spelling.settings(_USAGE, 0.0, columns=True)
        return partial(cls._on_columns, cast(Function, spelling.name), offset, spelling.columns)

    @classmethod
    def _on_columns(cls, function: Function, offset: float, typed: str | None, rows: Dataset) -> LogOrRoot:
        names = rows.head.names
        if typed is None and not isinstance(names[-1], Category):
            return cls(function, offset)
        numeric = [name for name in names if not isinstance(name, Category)]
        columns = (
            numeric if typed is None else Names(numeric, "What is analysed", same_maturity).find_all(typed, "steps")
        )
        if not columns:
            raise DataError(
                f"{option('steps', function + ('' if typed is None else '@'))} names no numeric column. {_USAGE}"
            )
        return cls(function, offset, tuple(columns), tuple(names.index(name) for name in columns))

    @property
    def spelling(self) -> str:
        offset = f":{self.offset:.15g}" if self.offset else ""
        return self.function + offset + ("" if self.columns is None else "@" + ",".join(map(str, self.columns)))

    @property
    def keeps_sparse(self) -> bool:
        return self.offset == (0 if self.function == "sqrt" else 1)

    def changed(self, values: Matrix) -> Matrix:
        if is_sparse(values):
            cells = self._forward(values.data)
            if self.positions is not None:
                cells = np.where(np.isin(values.indices, self.positions), cells, values.data)
            return with_cells(values, cells)
        if self.positions is None:
            return self._forward(values)
        changed = values.astype(np.float64)
        changed[:, self.positions] = self._forward(changed[:, self.positions])
        return changed

    def _forward(self, cells: Array) -> Array:
        if self.function != "sqrt" and self.offset == 1:
            changed = np.log1p(cells, dtype=np.float64)  # exact near zero
        else:
            shifted = np.add(cells, self.offset, dtype=np.float64) if self.offset else cells
            changed = (np.sqrt if self.function == "sqrt" else np.log)(shifted, dtype=np.float64)
        if self.function in ("log2", "log10"):
            changed /= _LOG_OF_BASE[self.function]
        return changed

    def _backward(self, cells: Array) -> Array:
        if self.function == "sqrt":
            # A reconstruction can fall below zero, and zero is the nearest root to it.
            return np.maximum(cells, 0.0) ** 2 - self.offset
        with np.errstate(over="ignore"):
            natural = cells * _LOG_OF_BASE[self.function]
            return np.expm1(natural) if self.offset == 1 else np.exp(natural) - self.offset

    def undoing(self, columns: Sequence[Hashable]) -> Undo:
        if self.columns is None:
            return self._backward
        return partial(self._backward_where, np.array([name in self.columns for name in columns]))

    def _backward_where(self, treated: Array, values: Array) -> Array:
        return np.where(treated, self._backward(values), values)

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        cell, name = cell_of(table, row, column), table.names[column]
        shifted = f" plus {self.offset:g}" if self.offset else ""
        need = f"a root needs the value{shifted} not to be negative"
        if self.function != "sqrt":
            need = f"a log needs the value{shifted} to be above zero"
        offset = (
            f"{option('steps', self.function + ':1')} to add 1 first"
            if cell == 0
            else f"an offset, as in {option('steps', self.function + ':N')}"
        )
        raise DataError(
            f"{table.place(row, name)} is {cell:g}, and {need}.\nFit with {offset}, or name the columns to treat, as"
            f" in {option('steps', self.function + '@A,B')}. If the cell means a gap, pass"
            f" {option('missing_values', format(cell, 'g'))}."
        )

    def constants_before(self, constants: Constants) -> Constants:
        values = self.undoing(list(constants))(np.array(list(constants.values()), dtype=np.float64))
        return dict(zip(constants, values.tolist(), strict=True))

    def describe(self) -> Message:
        argument = f"x + {self.offset:g}" if self.offset >= 0 else f"x − {-self.offset:g}"
        formula = f"{'ln' if self.function == 'log' else self.function}({argument if self.offset else 'x'})"
        if self.columns is None:
            return Message("Each value x was replaced by {formula}.", formula=formula)
        template = "Each value x of {columns:full list} was replaced by {formula}."
        return Message(template, columns=list(self.columns), formula=formula)

    def record(self) -> LogOrRootRecord:
        columns = None if self.columns is None else labels(self.columns)
        return LogOrRootRecord(self.function, self.offset, columns, self.positions)

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        if self.positions is not None and tuple(columns[at] for at in self.positions) != self.columns:
            raise ValueError("the columns of a log or root are not where it expects them")
        return columns


class LogOrRootRecord(Record, frozen=True, tag="log-or-root"):
    function: Function
    offset: float
    names: list[Label] | None
    positions: tuple[Annotated[int, msgspec.Meta(ge=0)], ...] | None

    def __post_init__(self) -> None:
        if (self.names is None) != (self.positions is None) or not math.isfinite(self.offset):
            raise ValueError("a log or root is not valid")

    def step(self) -> LogOrRoot:
        return LogOrRoot(self.function, self.offset, None if self.names is None else tuple(self.names), self.positions)
