"""The decimal mark, as the table's own cells prove it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from eigenlens._sources.grid.cells.classify import Readings, Row
from eigenlens._table.table import Array

_LEAST_BESIDE_THOUSANDS = 100


def thousands_fit(column: Readings) -> bool:
    """Whether the cells that read two ways stand among whole hundreds, as small thousands would."""
    plain, smaller = column.point == column.comma, np.fmin(np.abs(column.point), np.abs(column.comma))
    if not plain.any() or plain[column.number].all():
        return False
    typical = np.median(smaller[plain])
    return bool(typical >= _LEAST_BESIDE_THOUSANDS and np.median(smaller[column.number & ~plain]) < typical / 10)


@dataclass
class DecimalMarks:
    """The first batch with a decimal in it settles every column, so that no two batches are read differently."""

    given: str | None
    # What `1,234` and `1.234` mean when nothing else in the table says; None where either is likely.
    customary: Mapping[str, str | None]
    habit: str | None = None  # the mark of the fitted table, which goes before custom
    commas: Array | None = None  # by column, once settled
    proved: bool = False  # some cell could be read only in the way that it was
    # The first cell of each column that reads two ways: where habit decided, where custom did, and where nothing did.
    by_habit: dict[int, int] = field(default_factory=dict)
    by_custom: dict[int, int] = field(default_factory=dict)
    undecided: dict[int, int] = field(default_factory=dict)

    @property
    def shared(self) -> str | None:
        """The one mark of all the columns: "" while only whole numbers have been seen, and None if they differ."""
        if self.commas is None:
            return self.given or ""
        return "," if self.commas.all() else None if self.commas.any() else "."

    def values(self, readings: Readings, rows: list[Row]) -> Array:
        by_point, by_comma = ~np.isnan(readings.point), ~np.isnan(readings.comma)
        points, commas = (by_point & ~by_comma).sum(axis=0), (by_comma & ~by_point).sum(axis=0)
        self.by_habit, self.by_custom, self.undecided = {}, {}, {}
        if self.commas is None:
            two_ways = by_point & by_comma & (readings.point != readings.comma)
            self._settle(points, commas, two_ways, readings, rows)
        if self.commas is None:
            return readings.point
        self.proved = self.proved or bool(np.where(self.commas, commas, points).any())
        return np.where(self.commas, readings.comma, readings.point)

    def _settle(self, points: Array, commas: Array, two_ways: Array, readings: Readings, rows: list[Row]) -> None:
        """`points` and `commas` count each column's cells that only that mark can read."""
        if self.given:
            self.commas = np.full(len(points), self.given == ",")
            return
        silent = points + commas == 0
        if points.any() == commas.any():
            for column in np.flatnonzero(silent & two_ways.any(axis=0)).tolist():
                row = int(two_ways[:, column].argmax())
                mark = "," if "," in rows[row][column] else "."
                # Among 864 and 924, custom does not make 1.019 a decimal.
                against_custom = self.customary[","] is None and thousands_fit(readings[:, column])
                custom = None if against_custom else self.customary[mark]
                if self.habit is not None and self.habit != custom:
                    self.by_habit[column] = row
                else:
                    (self.by_custom if custom else self.undecided)[column] = row
        if self.by_habit or self.by_custom or not silent.all():
            usual = self.habit == "," if points.any() == commas.any() else commas.any()
            self.commas = np.where(silent, usual, commas > points)
