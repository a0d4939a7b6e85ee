"""Choosing the rows that a view can show legibly."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.statistics.limits import distances
from eigenlens._model.changes import DATE, find_dates, with_dates
from eigenlens._model.results import row_labels
from eigenlens._model.state import State, filled
from eigenlens._sources.table import Table, concatenate
from eigenlens._text.messages import Message
from eigenlens._text.wording import clipped, shown_label

_POOL_ROWS, _POOL_CELLS, _EXTREMES = 20_000, 20_000_000, 60
_EXTREME = "\0extreme"
_LABEL_LENGTH = 40
# Of a label that stands in a legend or among the points.
SHORT_LABEL_LENGTH = 24


@dataclass(frozen=True)
class RowAxis:
    """Each row's place on a horizontal axis."""

    places: Array  # dates or row numbers
    title: Message | None  # dates need none


@dataclass(frozen=True)
class NamedRows:
    """The few points that carry their row's label."""

    rows: Array  # positions among the view's points
    labels: list[str]


@dataclass(frozen=True)
class ShownRows:
    table: Table  # in date order, with gaps estimated
    n_rows: int  # of all the data

    @property
    def values(self) -> Array:
        return np.asarray(self.table.values, dtype=np.float64)

    @property
    def random(self) -> Array:
        """Which rows are a fair sample, and were not added for being extreme."""
        return ~self.table.others.get(_EXTREME, np.zeros(len(self.table), bool))

    @property
    def sampled(self) -> bool:
        return len(self.table) < self.n_rows

    @property
    def labelled(self) -> bool:
        """Whether the rows have labels of their own, and not only numbers."""
        return self.table.labels is not None

    @property
    def labels(self) -> list[str]:
        return [clipped(shown_label(label), _LABEL_LENGTH) for label in row_labels(self.table)]

    @property
    def dates(self) -> Array | None:
        return self.table.others.get(DATE)

    @property
    def all_dated(self) -> bool:
        return self.dates is not None and not np.isnat(self.dates).any()

    @property
    def along(self) -> RowAxis:
        if self.dates is not None:
            return RowAxis(self.dates, None)
        lines = self.table.line_numbers
        return RowAxis(lines if (np.diff(lines) > 0).all() else np.arange(len(lines)), Message("row"))

    @property
    def remark(self) -> Message | None:
        if not self.sampled:
            return None
        sizes = {"shown": len(self.table), "total": self.n_rows}
        if self.random.all():
            return Message("Shows a sample of {shown:count} of the {total:count} rows.", **sizes)
        return Message(
            "Shows a sample of {shown:count} of the {total:count} rows, with the most extreme kept.", **sizes
        )

    def named(self, rows: Array) -> NamedRows:
        labels = self.labels
        return NamedRows(rows, [clipped(labels[row], SHORT_LABEL_LENGTH) for row in rows])


def shown_rows(state: State, most: int = _POOL_ROWS, extremes: bool = True) -> ShownRows:
    if "shown" not in state.memo:
        state.memo["shown"] = _pool(state)
    pool: ShownRows = state.memo["shown"]
    ranks = np.random.default_rng(0).random(len(pool.table))
    if len(ranks) <= most and (extremes or pool.random.all()):
        return pool
    table = pool.table
    if extremes:
        far = np.argsort(-_remoteness(state, table))[: min(_EXTREMES, most // 10)]
        ranks[far] = 2.0
        table = replace(table, others={**table.others, _EXTREME: ~pool.random | (ranks > 1)})
    ranks[~pool.random & (ranks < 1)] = -1.0
    chosen = np.argsort(-ranks)[:most]
    return ShownRows(table.take(np.sort(chosen[ranks[chosen] >= 0])), pool.n_rows)


def _remoteness(state: State, table: Table) -> Array:
    """T² and Q, each against its usual size."""
    t2, q = distances(state.fitted, filled(table, state.imputer).values)
    usual_q = state.fitted.total - state.fitted.values[: state.kept].sum()
    return np.nan_to_num(np.maximum(t2 / state.kept, q / max(usual_q, 1e-12 * state.fitted.total)))


def _pool(state: State) -> ShownRows:
    rows, most = state.rows(fill=False), min(_POOL_ROWS, max(200, _POOL_CELLS // len(state.recipe.columns)))
    n_rows = rows.fold(len, int.__add__) if state.foreign_rows else state.fitted.scaling.n_rows
    table = rows.sample(most)
    if n_rows > most:
        bare = replace(state, dataset=None, memo={})  # workers need the fit, not the rows
        both = concatenate([table, rows.top(_EXTREMES, lambda part: _remoteness(bare, part))])
        places = np.column_stack([np.zeros(len(both), int) if both.parts is None else both.parts, both.line_numbers])
        firsts = np.unique(places, axis=0, return_index=True)[1]
        table = replace(both, others={**both.others, _EXTREME: np.arange(len(both)) >= len(table)}).take(firsts)
    if DATE not in table.others and state.recipe.dated:
        table = with_dates(table, find_dates(table, None, rows.source.options.date_format), True, False)
    if DATE in table.others:
        table = table.take(np.argsort(table.others[DATE], kind="stable"))
    table = filled(table, state.imputer)
    return ShownRows(table.take(np.flatnonzero(~np.isnan(table.values).any(axis=1))), n_rows)
