"""Choosing the rows, columns and components that a figure can show legibly. Numbers only: nothing is drawn here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.projection import Projection
from eigenlens._core.statistics.limits import distances
from eigenlens._errors import DataError
from eigenlens._model.changes import DATE, find_dates, with_dates
from eigenlens._model.results import row_labels
from eigenlens._model.state import State, filled
from eigenlens._model.tenors import axis_positions
from eigenlens._sources.table import Table, concatenate
from eigenlens._text.wording import clipped, percent, quoted, shown_label

_POOL_ROWS, _POOL_CELLS, _EXTREMES = 20_000, 20_000_000, 60
_MOST_GROUPS = 10
_EXTREME = "\0extreme"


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
    def labels(self) -> list[str]:
        return [clipped(shown_label(label), 40) for label in row_labels(self.table)]

    @property
    def dates(self) -> Array | None:
        return self.table.others.get(DATE)

    @property
    def along(self) -> tuple[Array, str]:
        """Each row's place on a horizontal axis, and that axis's title."""
        if self.dates is not None:
            return self.dates, ""
        lines = self.table.line_numbers
        return lines if (np.diff(lines) > 0).all() else np.arange(len(lines)), "row"

    @property
    def remark(self) -> str:
        if len(self.table) >= self.n_rows:
            return ""
        kept = "" if self.random.all() else ", with the most extreme kept"
        return f"Shows a sample of {len(self.table):,} of the {self.n_rows:,} rows{kept}."

    def groups(self, state: State, by: Hashable | None = None) -> tuple[str, list[tuple[str, Array]]]:
        """The group column's name, and each group's label and rows. Past ten groups, the smallest are pooled."""
        present = [name for name in state.recipe.groups if name in self.table.others]
        if by is not None and by not in present:
            raise DataError(f"{quoted(by)} is not a group column of the model. Name it with --groups when fitting.")
        if not present:
            return "", [("", np.ones(len(self.table), bool))]
        name = present[0] if by is None else by
        cells = self.table.others[name]
        sizes = Counter(cell for cell in cells.tolist() if cell is not None)
        levels = [
            level for level, _ in sizes.most_common(_MOST_GROUPS if len(sizes) <= _MOST_GROUPS else _MOST_GROUPS - 1)
        ]
        levels.sort(key=lambda level: (0, level, "") if isinstance(level, int | float) else (1, 0, str(level)))
        found = [(clipped(level, 24), np.array([cell == level for cell in cells.tolist()])) for level in levels]
        rest = ~np.any([np.zeros(len(cells), bool), *(rows for _, rows in found)], axis=0)
        pooled = f"{len(sizes) - len(levels):,} other groups" if len(sizes) > len(levels) else "no group"
        return clipped(name, 24), found + [(pooled, rest)] * bool(rest.any())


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


@dataclass(frozen=True)
class ShownColumns:
    positions: Array
    labels: list[str]
    remark: str


def column_axis(state: State) -> tuple[Array, str] | None:
    """Where the columns lie, if they are maturities or wavelengths, and that axis's title."""
    if state.tenors is not None:
        return state.tenors, "maturity"
    return axis_positions(state.recipe.columns)


def shown_columns(
    state: State, most: int, columns: Any = None, importance: Array | None = None, why: str = ""
) -> ShownColumns:
    """Those asked for; or all; or an even spread of ordered columns; or the most important, in their own order."""
    width, remark = len(state.recipe.columns), ""
    if columns is not None:
        positions = np.array(list(dict.fromkeys(state.positions(columns))), dtype=int)
        if not 0 < len(positions) <= 3 * most:
            raise DataError(f"This figure can show from 1 to {3 * most} columns, not {len(positions)}.")
    elif width <= most:
        positions = np.arange(width)
    elif importance is None and (state.recipe.image_shape or column_axis(state) is not None):
        positions = np.linspace(0, width - 1, most).round().astype(int)
        remark = f"Shows {most} of the {width:,} columns, evenly spaced."
    else:
        weight = (state.loadings[:, :2] ** 2).sum(axis=1) if importance is None else importance
        positions = np.sort(np.argsort(-weight, kind="stable")[:most])
        remark = f"Shows the {most} of {width:,} columns {why or 'that load most on the first components'}."
    return ShownColumns(positions, [column_label(state, at) for at in positions], remark)


def column_label(state: State, position: int) -> str:
    name = state.recipe.columns[position]
    if state.recipe.image_shape:
        return "pixel " + ",".join(str(at) for at in np.unravel_index(position, state.recipe.image_shape))
    text = clipped(name, 1000)
    # Long names often differ only at the end.
    return text if len(text) <= 28 else f"{text[:16]}…{text[-11:]}"


def component_pair(state: State, components: Sequence[int]) -> tuple[int, int]:
    """Positions of two components that are counted from 1."""
    if len(state.fitted.values) < 2:
        raise DataError(
            "This figure needs two components, and the model holds one. Fit with n_components (-k) of 2 or more."
        )
    if len(components) != 2 or components[0] == components[1]:
        raise DataError(f"--components takes two different numbers, such as 1,3, not {quoted(components)}.")
    return state.count(components[0], 1) - 1, state.count(components[1], 1) - 1


def component_label(state: State, k: int, share: bool = True) -> str:
    shape = f", {state.shapes[k]}" if state.shapes[k] else ""
    return f"PC{k + 1}{shape}" + (f" ({percent(state.shares[k])})" if share else "")


def shares_remark(state: State) -> str:
    return f"Percentages are of the {state.variance_name}."


def plain_scores(state: State, values: Array, count: int) -> Array:
    return Projection.of(state.fitted, count).scores(values)


def reconstructed(state: State, values: Array, count: int) -> Array:
    projection = Projection.of(state.fitted, count)
    return projection.restore(projection.scores(values))


def normal_ellipse(points: Array, share: float = 0.95) -> Array:
    """The outline that holds `share` of a normal distribution with these points' mean and covariance."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(-2 * np.log(1 - share))
    return points.mean(axis=0) + (circle * np.sqrt(variances.clip(0))) @ axes.T
