"""Bringing every row to one total or to one length."""

from __future__ import annotations

import sys
from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, NoReturn

import msgspec
import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse, to_host
from eigenlens._errors import DataError
from eigenlens._prepare.steps.base import Constants, Record
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, with_cells, without_row
from eigenlens._prepare.steps.transforms.row_sums import has_values, row_sums
from eigenlens._prepare.steps.transforms.whole_row import UsualRecord, WholeRow, usual_rows
from eigenlens._table.table import Table
from eigenlens._text.messages import Message


class RowDivision(WholeRow):
    """Divides each row by a positive number of its own."""

    @abstractmethod
    def divisors(self, values: Matrix) -> Array:
        """(rows,)"""

    @property
    def keeps_sparse(self) -> bool:
        return True

    def undefined(self, values: Matrix) -> Array:
        return (self.divisors(values) == 0) & has_values(values)

    def normalised(self, values: Matrix) -> Matrix:
        divisors = self.divisors(values)
        divisors = np.where(divisors > 0, divisors, np.nan)
        if not is_sparse(values):
            return values / divisors[:, None]
        if (np.isnan(divisors) & has_values(values)).any():  # a row may store no cell in which to show that
            from scipy.sparse import csr_array

            return csr_array(divisors[:, None])
        cells = np.repeat(divisors, np.diff(values.indptr))
        return with_cells(values, np.divide(values.data, cells, out=cells))

    def constants_before(self, constants: Constants) -> Constants:
        return {name: 0.0 for name, value in constants.items() if value == 0}


@dataclass(frozen=True, eq=False)
class Total(RowDivision):
    names = ("total",)
    when_undefined = Message("sums to zero")

    total: float

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        usage = "Write total:N, with a positive N such as 10000; total alone makes each row sum to 1."
        (total,) = spelling.settings(usage, 1.0)
        if total <= 0:
            spelling.refuse(usage)
        return cls(total).learned_from

    @property
    def spelling(self) -> str:
        return f"total:{self.total:.15g}"

    def divisors(self, values: Matrix) -> Array:
        return row_sums(values) / self.total

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        total = row_sums(to_host(table.values[row : row + 1, :]))[0]
        raise DataError(
            f"{table.place(row)} sums to {'zero' if total == 0 else format(total, 'g')}, so it cannot be brought to a"
            f" total of {self.total:.15g}.\n{without_row(table, row)}"
        )

    def describe(self) -> Message:
        return Message("Each observation was scaled to a total of {total:,.15g}.", total=self.total)

    def record(self) -> TotalRecord:
        return TotalRecord(self.total, UsualRecord.of(self.usual))


@dataclass(frozen=True, eq=False)
class Length(RowDivision):
    names = ("length",)
    when_undefined = Message("is zero throughout")

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        spelling.settings("Write length, with nothing after it.")
        return cls().learned_from

    @property
    def spelling(self) -> str:
        return "length"

    def divisors(self, values: Matrix) -> Array:
        if is_sparse(values):
            return np.sqrt(row_sums(with_cells(values, np.square(values.data, dtype=np.float64))))
        return np.sqrt(row_sums(np.square(values, dtype=np.float64)))

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        raise DataError(
            f"{table.place(row)} is zero throughout, so it cannot be brought to length 1.\n{without_row(table, row)}"
        )

    def describe(self) -> Message:
        return Message("Each observation was scaled to unit Euclidean length.")

    def record(self) -> LengthRecord:
        return LengthRecord(UsualRecord.of(self.usual))


class TotalRecord(Record, frozen=True, tag="total"):
    total: Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
    usual: UsualRecord | None = None

    def step(self) -> Total:
        return Total(self.total, usual=usual_rows(self.usual))


class LengthRecord(Record, frozen=True, tag="length"):
    usual: UsualRecord | None = None

    def step(self) -> Length:
        return Length(usual=usual_rows(self.usual))
