"""What the fitted rows settled about how later ones are to be read."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array, is_sparse, to_host
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.read_dates import ReadDates
from eigenlens._prepare.rows.take_columns import TakeColumns
from eigenlens._table.column_ranges import ColumnRanges
from eigenlens._table.habits import NO_HABITS, Habits
from eigenlens._table.intervals import even_interval
from eigenlens._table.same_unit import judged_rows
from eigenlens._table.table import Table

_JUDGED_DATES = 1000
_FEWEST_ROWS = 8


@dataclass(frozen=True)
class Settled:
    habits: Habits = NO_HABITS
    ranges: ColumnRanges | None = None  # of the columns as they were chosen, before any step
    levels: bool = False  # the rows are levels, and not moves

    def itself(self) -> Settled:
        return self


@dataclass(frozen=True)
class Unsettled:
    """Measured when new rows first come or the model is saved, on the sample that is kept for the doubts."""

    chosen: TableUnderCheck
    head: Table  # without values
    dating: ReadDates | None  # if that is still to be done

    @classmethod
    def of(cls, chosen: TableUnderCheck, rows: Dataset) -> Unsettled:
        return cls(chosen, rows.head.without_values(), rows.pending.dating)

    def measured(self, recipe: Recipe, scaling: Scaling, one_unit: bool) -> Settled:
        head = self.head if self.dating is None else self.dating(self.head)
        dates = head.instants
        habits = replace(head.findings.habits, interval=None if dates is None else even_interval(dates[:_JUDGED_DATES]))
        rows = dense_rows(self.chosen.table, whole=self.chosen.is_whole or self.chosen.sampled)
        if rows is None:
            return Settled(habits)
        if len(recipe.roles.columns) < len(rows.names):
            at = {name: position for position, name in enumerate(rows.names)}
            rows = TakeColumns([at[name] for name in recipe.roles.columns], recipe.roles.columns)(rows)
        ranges = ColumnRanges.of(rows, one_unit).times(self.chosen.rows.source.options.multiply or 1.0)
        # The first rows of a long file may all be low.
        if not self.chosen.is_whole and recipe.analyses_cells_as_read:
            low, high = scaling.centre - scaling.spread, scaling.centre + scaling.spread
            ranges = replace(ranges, low=np.fmin(ranges.low, low), high=np.fmax(ranges.high, high))
        return Settled(habits, ranges, are_levels(rows.by_date().values))


def dense_rows(table: Table, whole: bool = False) -> Table | None:
    """All or a few of them, on the host; None for a sparse matrix, or if there are no cells."""
    if is_sparse(table.values) or not len(table) or not len(table.names):
        return None
    some = table if whole else judged_rows(table)
    return replace(some, values=to_host(some.values))


def are_levels(values: Array) -> bool:
    """Moves lie on both sides of zero, and owe little to the one before. Levels keep to one side, or wander."""
    columns = np.ma.masked_invalid(np.asarray(values, np.float64))
    spread = columns.var(axis=0).filled(0)
    if len(values) < 3 or not (varying := spread > 0).any():
        return False
    far = np.abs(columns.mean(axis=0).filled(0)) > 3 * np.sqrt(spread)
    one_sided = (columns.min(axis=0) * columns.max(axis=0)).filled(0) > 0
    # Von Neumann's ratio is 2 for independent rows, and mostly under 40 / n for a random walk.
    wandering = (np.ma.diff(columns, axis=0) ** 2).mean(axis=0).filled(np.inf) < np.clip(
        40 / len(values), 0.4, 1
    ) * spread
    return bool((far | ((one_sided | wandering) & (len(values) >= _FEWEST_ROWS)))[varying].mean() > 0.5)
