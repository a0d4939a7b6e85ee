"""The sizes of a table's numbers, against which later rows are checked."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._table.table import Array, Table


@dataclass(frozen=True, eq=False)
class ColumnRanges:
    """Each array is by column, with NaN where nothing is known."""

    low: Array
    high: Array
    typical: Array  # the median size of the cells that are not zero
    percents: Array  # the number that stands for 100 %, or 0 if the cells were not shown in percent
    one_unit: bool = False  # all the columns share it, as those of a yield curve do

    @classmethod
    def of(cls, table: Table, one_unit: bool = False) -> ColumnRanges:
        values = np.where(np.isfinite(table.values), table.values, np.nan).astype(np.float64, copy=False)
        sizes = np.sort(np.where(values == 0, np.nan, np.abs(values)), axis=0)
        middle = np.maximum(np.count_nonzero(sizes > 0, axis=0) - 1, 0) // 2
        found, width = table.findings.percents, values.shape[1]
        percents = np.array([found.get(name, 0.0) for name in table.names]) if found else np.zeros(width)
        return cls(np.fmin.reduce(values), np.fmax.reduce(values), sizes[middle, np.arange(width)], percents, one_unit)

    def times(self, factors: Array | float) -> ColumnRanges:
        return replace(self, low=self.low * factors, high=self.high * factors, typical=self.typical * factors)

    @property
    def largest(self) -> Array:
        return np.maximum(np.abs(self.low), np.abs(self.high))

    @property
    def smallest(self) -> Array:
        """0 if the range spans zero."""
        return np.maximum(np.maximum(self.low, -self.high), 0)

    def near(self, values: Array) -> Array:
        """Which cells lie within the ranges, widened for drift."""
        margin = np.fmax(self.high - self.low, self.typical / 10)
        return (values >= self.low - margin) & (values <= self.high + margin)
