"""Whether later rows are in the unit of earlier ones: those of a model, or of the first of several files.

A fault moves a few columns, or moves them all anyhow. Another unit moves most by one power of ten, and keeps
their shape.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._table.column_ranges import ColumnRanges
from eigenlens._table.table import Array, Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import in_sentence

# Fractions, percent and basis points differ a hundredfold, while a level seldom moves this many times over.
_ANOTHER_UNIT = 25
# Fewer rows could all be small or large by chance, unless the column keeps well away from zero.
_TELLING_ROWS = 10
_JUDGED_CELLS, _FEWEST_JUDGED_ROWS = 20_000, 12
_WITHIN = 0.9
# Bills went from 0.1 % to 5 % in two years, and may go back.
_ABOVE_A_CURVE, _BELOW_A_CURVE = 10, 40


@dataclass(frozen=True, eq=False)
class UnitCheck:
    factors: Array  # by column: what brings its percentages to the known unit
    too_large: float | None  # the factor by which the rows still are
    far: list[int]  # the columns that lie far outside their ranges, for a fault or for a unit of their own

    @classmethod
    def of(cls, known: ColumnRanges, rows: Table, further: tuple[float, ...] = ()) -> UnitCheck:
        """`rows` are dense and on the host. `further` are likely factors that are no powers of ten."""
        with np.errstate(all="ignore"):
            values, new = np.asarray(rows.values, np.float64), ColumnRanges.of(rows)
            factors = _percent_factors(known, new, values)
            new, varying = new.times(factors), known.low < known.high
            far = varying & ((new.typical > 5 * known.largest) | (5 * new.typical < known.smallest))
            return cls(factors, _common_factor(known, new, values * factors, further), np.flatnonzero(far).tolist())

    @property
    def converts(self) -> bool:
        return bool((self.factors != 1).any())

    def converted(self, table: Table) -> Table:
        names = [table.names[at] for at in np.flatnonzero(self.factors != 1).tolist()]
        template = "In {origin}, the percentages of {names:list} were brought to the unit of the earlier rows."
        note = Note("percent_cells", template, origin=in_sentence(table.origin), names=names)
        notes = (*(other for other in table.notes if other.code != note.code), note)
        return replace(table, values=table.values * self.factors, notes=notes)

    def cause(self, origin: str, earlier: str) -> str:
        assert self.too_large is not None
        times = f"{max(self.too_large, 1 / self.too_large):,.0f} times {'larger' if self.too_large > 1 else 'smaller'}"
        return f"{origin} has values about {times} than {earlier}, as in another unit."


def ends_of(table: Table) -> list[Table]:
    """The first and last rows of a longer table, where a change of unit partway through would show."""
    count = _TELLING_ROWS - 1  # sorted rows can end in many that are all small
    return [table.take(slice(start, start + count)) for start in (0, len(table) - count)] if len(table) > count else []


def judged_count(table: Table) -> int:
    return max(_JUDGED_CELLS // max(len(table.names), 1), _FEWEST_JUDGED_ROWS)


def judged_rows(table: Table) -> Table:
    """A few from all along the table."""
    step = -(-len(table) // judged_count(table))
    return (
        table
        if step <= 1
        else table.take(
            np.arange(0, len(table), step) if isinstance(table.values, np.ndarray) else slice(0, len(table) // step)
        )
    )


def _percent_factors(known: ColumnRanges, new: ColumnRanges, values: Array) -> Array:
    """Where only one side is shown in percent, the sizes decide. One bare column alone may be a valve that has shut."""
    if not (known.percents.any() or new.percents.any()):
        return np.ones(len(known.percents))
    ours = np.where(known.percents > 0, known.percents, 100 / np.maximum(new.percents, 1))
    theirs = np.where(new.percents > 0, new.percents, 100 / np.maximum(known.percents, 1))
    factors, unsure = ours / theirs, ((known.percents > 0) != (new.percents > 0)) & (new.typical > 0)
    nearer = np.abs(np.log(new.typical * factors / known.typical)) < np.abs(np.log(new.typical / known.typical))
    telling = (
        nearer & _fit(known, values * factors) & (_outside(known, new, len(values)) | (len(values) >= _TELLING_ROWS))
    )
    converts = np.count_nonzero(unsure & telling) > max(np.count_nonzero(unsure) / 2, not new.percents.any())
    return np.where(((known.percents > 0) == (new.percents > 0)) | converts, factors, 1.0)


def _common_factor(known: ColumnRanges, new: ColumnRanges, values: Array, further: tuple[float, ...]) -> float | None:
    ratios = np.log10(new.typical / known.typical)
    judged = np.isfinite(ratios)
    if np.count_nonzero(judged) < 2 or abs(middle := float(np.median(ratios[judged]))) < np.log10(_ANOTHER_UNIT):
        return None
    if new.low[judged].min() == new.high[judged].max():  # a code, or the end of a scale
        return None
    many = len(values) >= _TELLING_ROWS
    telling = (known.largest < _ANOTHER_UNIT * known.smallest) | many
    if known.one_unit:  # rates near zero move many times over, so the highest decides
        highest, usual = int(np.nanargmax(known.typical)), np.nanmax(new.typical)
        beyond = usual > _ABOVE_A_CURVE * np.nanmax(known.largest) or _BELOW_A_CURVE * usual < known.typical[highest]
        return 100.0 ** round(np.log10(usual / known.typical[highest]) / 2) if beyond and telling[highest] else None
    # When a pump trips, all its flows fall to a trickle. So a few small rows must keep the sizes of unlike columns.
    if middle < 0 and not many and known.typical[judged].max() < 3 * known.typical[judged].min():
        return None
    factor = min((10.0 ** round(middle), *further), key=lambda factor: abs(np.log10(factor) - middle))
    agreeing = judged & telling & _fit(known, values / factor) & _outside(known, new, len(values))
    return factor if 2 * np.count_nonzero(agreeing) > np.count_nonzero(judged) else None


def _fit(known: ColumnRanges, values: Array) -> Array:
    return known.near(values).sum(axis=0) >= _WITHIN * (~np.isnan(values)).sum(axis=0)


def _outside(known: ColumnRanges, new: ColumnRanges, n_rows: int) -> Array:
    shrunk = (10 * new.largest < known.typical) & (n_rows >= _TELLING_ROWS)
    return (new.typical > 2 * known.largest) | (2 * new.typical < known.smallest) | shrunk
