"""Subtracting what the date alone leads one to expect: each calendar month's mean, or a straight line."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from eigenlens._core.backend import EPS, Array, is_sparse, to_host
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._prepare.rows.read_dates import calendar_dates
from eigenlens._prepare.rows.row_dates import dated
from eigenlens._prepare.steps.base import Record
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, UnitTransform
from eigenlens._table.table import Table
from eigenlens._text.messages import Message

_MONTHS, _DECADES = 12, 10_000  # the second in days
_ROUNDING = 16 * EPS
_JOB = "Reading dates that could be spelled two ways"


@dataclass(frozen=True, eq=False)
class LessExpected(UnitTransform):
    """What is subtracted was learned from the fitted rows, so new rows do not move it."""

    learns_from_rows = True
    n_terms: ClassVar[int]

    terms: Array  # (n_terms, columns)

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        spelling.settings(f"Write {cls.names[0]}, with nothing after it.")
        return cls._refined

    @classmethod
    def _refined(cls, rows: Dataset) -> LessExpected:
        """A second pass takes out the rounding of the sums, so that a column with nothing left is known as such."""
        first = cls.learned_from(rows := dated(rows, _JOB))
        return replace(first, terms=first.terms + cls.learned_from(rows.then(first._less_expected)).terms)

    @classmethod
    @abstractmethod
    def learned_from(cls, rows: Dataset) -> LessExpected: ...

    @abstractmethod
    def expected(self, table: Table) -> Array: ...

    @cached_property
    def sizes(self) -> Array:
        """Of the numbers that each column's expected values are made from."""
        return np.fmax.reduce(np.abs(self.terms))

    @property
    def spelling(self) -> str:
        return self.names[0]

    def apply(self, rows: Dataset) -> Dataset:
        return replace(dated(rows, _JOB).then(self._on_table), missing=rows.missing)

    def _on_table(self, table: Table) -> Table:
        left = self._less_expected(table)
        # Scaling would blow up what rounding leaves of a column that is constant, or all cycle or trend.
        left.values[np.abs(left.values) <= _ROUNDING * self.sizes] = 0.0
        return left

    def _less_expected(self, table: Table) -> Table:
        values = to_host(table.values)
        if not len(table):
            return replace(table, values=values.astype(np.float64))
        expected = self.expected(table)
        if np.isnan(self.terms).any() and (unknown := np.isnan(expected) & ~np.isnan(values)).any():
            row, column = divmod(int(unknown.argmax()), unknown.shape[1])
            raise DataError(
                f"{table.place(row, table.names[column])}: the fitted rows have no value for that time of year, so the"
                f" step {self.spelling} has no mean to subtract.\nFit rows that include it."
            )
        return replace(table, values=np.subtract(values, expected, out=expected))

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        if self.terms.shape != (self.n_terms, len(columns)):
            raise ValueError(f"{self.spelling} does not match the columns")
        return columns


class Anomaly(LessExpected):
    names, n_terms = ("anomaly",), _MONTHS

    @classmethod
    def learned_from(cls, rows: Dataset) -> Anomaly:
        sums = rows.fold(_monthly_sums, operator.add)
        totals, weights, counts = sums[:, 0], sums[:, 1], sums[:, 2, 0]
        if counts.max() < 2:
            raise DataError(
                f"{rows.head.origin}: the step anomaly subtracts each calendar month's mean, and no month has a second"
                " row.\nLeave the step out."
            )
        return cls(totals / np.where(weights > 0, weights, np.nan))

    def expected(self, table: Table) -> Array:
        return self.terms[months_of(_dates(table, "anomaly"))]

    def describe(self) -> Message:
        return Message("Each variable's mean for the calendar month was subtracted.")

    def record(self) -> AnomalyRecord:
        return AnomalyRecord(self.terms.astype("<f8").tobytes())


@dataclass(frozen=True, eq=False)
class Detrend(LessExpected):
    """The terms are each column's value at the origin, and its slope a day."""

    names, n_terms = ("detrend",), 2

    origin: float  # in days from 1970

    @classmethod
    def learned_from(cls, rows: Dataset) -> Detrend:
        days, count = rows.fold(lambda table: np.array([_days(table).sum(), len(table)]), operator.add, split=False)
        origin = float(days / max(count, 1))
        weight, time, square, total, product = rows.fold(partial(_line_sums, origin), operator.add)
        weight = np.where(weight > 0, weight, np.nan)
        spread = square - time**2 / weight
        slope = (product - time * total / weight) / np.where(spread > 1e-12 * square, spread, np.inf)
        return cls(np.stack([(total - slope * time) / weight, slope]), origin)

    @cached_property
    def sizes(self) -> Array:
        return np.abs(self.terms[0]) + np.abs(self.terms[1]) * max(abs(self.origin), _DECADES)

    def expected(self, table: Table) -> Array:
        return self.terms[0] + np.outer(_days(table) - self.origin, self.terms[1])

    def describe(self) -> Message:
        return Message("Each variable's least-squares line through time was subtracted.")

    def record(self) -> DetrendRecord:
        return DetrendRecord(self.terms.astype("<f8").tobytes(), self.origin)


class AnomalyRecord(Record, frozen=True, tag="anomaly"):
    means: bytes  # float64, by month from January and then by column

    def step(self) -> Anomaly:
        return Anomaly(np.frombuffer(self.means, "<f8").reshape(_MONTHS, -1))


class DetrendRecord(Record, frozen=True, tag="detrend"):
    lines: bytes  # float64: the values at the origin, and then the slopes
    origin: float

    def step(self) -> Detrend:
        return Detrend(np.frombuffer(self.lines, "<f8").reshape(2, -1), self.origin)


def months_of(dates: Array) -> Array:
    """From 0 for January."""
    return dates.astype("M8[M]").astype(np.int64) % _MONTHS


def _dates(table: Table, step: str) -> Array:
    if is_sparse(table.values):
        raise DataError(f"The step {step} would fill in the zeros of a sparse matrix. Pass a dense table with dates.")
    dates = calendar_dates(table, f"the step {step} needs")
    undated = np.flatnonzero(np.isnat(dates))
    if len(lost := undated[~np.isnan(to_host(table.values)[undated]).all(axis=1)]):
        raise DataError(f"{table.place(int(lost[0]))} has no date, which the step {step} needs.\nCorrect the row.")
    return np.where(np.isnat(dates), np.datetime64(0, "D"), dates)


def _days(table: Table) -> Array:
    dates = _dates(table, "detrend")
    return (dates if table.utc_offsets is None else dates - table.utc_offsets).astype("M8[us]").astype(np.int64) / 864e8


def _sums(factors: Array, table: Table) -> tuple[Array, Array]:
    """For each row of factors: the weighted sums of the cells that are present, and of ones in their place."""
    values, factors = to_host(table.values), factors * weights_of(table, 1.0)
    present = ~np.isnan(values)
    if present.all():
        return factors @ values, np.repeat(factors.sum(axis=1, keepdims=True), values.shape[1], axis=1)
    return factors @ np.where(present, values, 0.0), factors @ present


def _monthly_sums(table: Table) -> Array:
    members = months_of(_dates(table, "anomaly")) == np.arange(_MONTHS)[:, None]
    totals, weights = _sums(members, table)
    return np.stack([totals, weights, np.broadcast_to(members.sum(axis=1)[:, None], totals.shape)], axis=1)


def _line_sums(origin: float, table: Table) -> Array:
    totals, weights = _sums((_days(table) - origin) ** np.arange(3)[:, None], table)
    return np.vstack([weights, totals[:2]])
