"""Choosing the rows that a view can show legibly."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.limits.t2_and_q import distances
from eigenlens._model.model import Model, diagnostics_of, rows_of, state_of, with_rows
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.sampling import rows_at, sample_positions, sample_with_leaders
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.wording import printable, short_labels, shown_label

_POOL_ROWS, _FEWEST_POOL_ROWS, _POOL_CELLS = 20_000, 200, 20_000_000
_EXTREMES, _ROWS_FOR_EACH_EXTREME = 60, 10
# A climate model may count its years from 1, where an axis of dates has no room for a margin.
_EARLIEST_DRAWN = np.datetime64("1000-01-01")
# The pool holds so many of the highest in T², and as many in Q.
LEADERS = 100
# Of a label that stands among the points.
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
    labels: Sequence[str | Message]


@dataclass(frozen=True)
class ShownRows:
    table: Table  # in date order, with gaps estimated
    n_rows: int  # of all the data
    random: Array  # which rows are a fair sample, and were not added for being extreme
    # For new rows: the levels of each group column in the fit, so that a group keeps its colour.
    fitted_levels: Mapping[Hashable, Sequence[Hashable]] = field(default_factory=dict)

    @property
    def values(self) -> Array:
        return np.asarray(self.table.values, dtype=np.float64)

    @property
    def estimated(self) -> Array:
        return self.table.estimated_cells

    @property
    def incomplete(self) -> Array:
        """Which rows have estimated cells."""
        return np.asarray(self.estimated.any(axis=1))

    @property
    def measured(self) -> Array:
        """The values, with NaN for each that was estimated."""
        return np.where(self.estimated, np.nan, self.values)

    @property
    def sampled(self) -> bool:
        return len(self.table) < self.n_rows

    @cached_property
    def labels(self) -> list[str]:
        return [printable(shown_label(label)) for label in row_labels(self.table)]

    @property
    def dates(self) -> Array | None:
        return self.table.dates

    @property
    def all_dated(self) -> bool:
        return self.dates is not None and not np.isnat(self.dates).any()

    @property
    def along(self) -> RowAxis:
        if self.dates is not None and ((seconds := self.dates.astype("M8[s]")) < _EARLIEST_DRAWN).any():
            days = (seconds - np.datetime64("0001-01-01")) / np.timedelta64(1, "D")
            return RowAxis(days / 365.2425 + 1, Message("year"))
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
        return NamedRows(rows, short_labels([self.labels[row] for row in rows], SHORT_LABEL_LENGTH))


Observer = Callable[[Table, Array, Array], None]  # is shown each batch with its T² and Q

# Every view of one model draws on the same pool, which costs passes over the data.
_POOLS: WeakKeyDictionary[Model, ShownRows] = WeakKeyDictionary()


def shown_rows(model: Model, most: int = _POOL_ROWS, extremes: bool = True) -> ShownRows:
    """At most `most` rows: a fair sample and, if `extremes`, the few that lie farthest out."""
    fit, pool = state_of(model), row_pool(model)
    if len(pool.table) <= most and (extremes or pool.random.all()):
        return pool
    far = np.argsort(-_remoteness(fit, pool.table))[: min(_EXTREMES, most // _ROWS_FOR_EACH_EXTREME) if extremes else 0]
    return sample_of(pool, most, far)


def sample_of(pool: ShownRows, most: int, far: Array) -> ShownRows:
    """The rows at the positions `far`, and a fair sample of the others."""
    fair = np.setdiff1d(np.flatnonzero(pool.random), far)
    luck = np.random.default_rng(0).random(len(pool.table))
    drawn = fair[np.argsort(-luck[fair])[: most - len(far)]]
    chosen = np.union1d(far, drawn)
    return replace(pool, table=pool.table.take(chosen), random=np.isin(chosen, drawn))


def fair_sample(model: Model, most: int = _POOL_ROWS) -> Model:
    """The same fit over a fair sample of its rows, so that costly statistics do not grow with the data."""
    return with_rows(model, rows_of(model).only(shown_rows(model, most, extremes=False).table))


def _remoteness(fit: FittedState, table: Table) -> Array:
    """T² and Q, each against its usual size."""
    fit = fit.screened
    t2, q = distances(fit.decomposition, table.values)
    total = fit.decomposition.total
    usual_q = total - fit.eigenvalues[: fit.kept].sum()
    return np.nan_to_num(np.maximum(t2 / fit.kept, q / max(usual_q, 1e-12 * total)))


def row_pool(model: Model, observer: Observer | None = None) -> ShownRows:
    """The observer sees all the rows if, and only if, this call has to sample them on this machine."""
    if model not in _POOLS:
        rows = rows_of(model)
        groups = {} if rows.training else diagnostics_of(model).supplementary.groups
        levels = {name: grouping.levels for name, grouping in groups.items()}
        _POOLS[model] = replace(_pool(state_of(model), rows, observer), fitted_levels=levels)
    return _POOLS[model]


def _distances(fit: FittedState, observer: Observer | None, table: Table) -> Array:
    t2, q = distances(fit.decomposition, table.values)
    if observer is not None:
        observer(table, t2, q)
    return np.nan_to_num(np.column_stack([t2, q]))


def _pool(fit: FittedState, rows: Dataset, observer: Observer | None) -> ShownRows:
    most = int(np.clip(_POOL_CELLS // len(fit.columns), _FEWEST_POOL_ROWS, _POOL_ROWS))
    positions = drawn = sample_positions(most, rows.n_rows)
    if rows.n_rows > most:
        rank = partial(_distances, fit.screened, None if rows.distributed else observer)
        table, positions = sample_with_leaders(rows, drawn, LEADERS, rank)
    else:
        table = rows_at(rows, positions)
    order = np.arange(len(table)) if table.instants is None else np.argsort(table.instants, kind="stable")
    order = order[~np.isnan(table.values).any(axis=1)[order]]  # the empty rows of a new array
    return ShownRows(table.take(order), rows.n_rows, np.isin(positions, drawn)[order])
