"""How groups and supplementary columns lie along the kept components."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.blocks import Blocks
from eigenlens._core.projection import Projection
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._model.diagnostics.dependent_rows import Dependence, measure_dependence
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._table.row_names import numbered
from eigenlens._table.table import Table
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Grouping:
    levels: list[Hashable]
    sizes: Array  # rows in each level
    weights: Array
    centroids: Array  # (levels, components), of unwhitened scores
    v_test: Array  # (levels, components)
    eta2: Array  # (components,)
    within: Array  # (components,) sums of squares about the centroids
    extents: Array  # (3, levels, components): each level's lowest and highest score, and their variance


@dataclass(frozen=True)
class Supplementary:
    groups: dict[Hashable, Grouping] = field(default_factory=dict)
    correlations: dict[Hashable, Array] = field(default_factory=dict)  # of each numeric column with each score
    weights: dict[Hashable, float] = field(default_factory=dict)  # of the rows where each has a value
    # Uneven weights that are not repeats leave less evidence than their rows would: this share of it (Kish, 1965).
    effective_share: float = 1.0
    cautions: tuple[Note, ...] = ()  # about tests of these
    dependence: dict[Hashable, Dependence] = field(default_factory=dict)  # where the rows are not independent


def measure_supplementary(fit: FittedState, rows: Dataset) -> Supplementary:
    roles = fit.recipe.roles
    if not roles.groups and not roles.supplementary:
        return Supplementary()
    step = partial(_Sums.of, fit.projection(fit.kept), roles.groups, roles.supplementary, rows.weight_factor)
    sums = fit.filled(rows).fold(step, _Sums.merge)
    dependence, cautions = measure_dependence(fit, rows)
    return Supplementary(
        {name: _grouping(sums.scores, levels) for name, levels in sums.groups.items()},
        {name: _correlations(moments) for name, moments in sums.numbers.items()},
        {name: moments.count for name, moments in sums.numbers.items()},
        1.0 if rows.weight_spectrum is None else sums.scores.count / sums.squared_weights,
        cautions,
        dependence,
    )


@dataclass(frozen=True)
class _Level:
    sums: Array  # the count of rows, their weight, and the weighted sums of their scores and of the squares of these
    lowest: Array
    highest: Array

    def merge(self, other: _Level | None) -> _Level:
        if other is None:
            return self
        return _Level(self.sums + other.sums, np.fmin(self.lowest, other.lowest), np.fmax(self.highest, other.highest))


@dataclass(frozen=True)
class _Sums:
    scores: Moments
    groups: dict[Hashable, dict[Hashable, _Level]]
    numbers: dict[Hashable, Moments]  # of each numeric column beside the scores
    squared_weights: float

    @classmethod
    def of(
        cls,
        projection: Projection,
        groups: Sequence[Hashable],
        numbers: Sequence[Hashable],
        weight_factor: float,
        table: Table,
    ) -> _Sums:
        scores, weights = to_host(projection.scores(table.values)), weights_of(table, weight_factor)
        terms = np.column_stack([np.ones(len(table)), weights, scores * weights[:, None], scores**2 * weights[:, None]])
        weighed = np.where(weights[:, None] > 0, scores, np.nan)

        def by_level(cells: Array) -> dict[Hashable, _Level]:
            places, names = numbered(cells)
            order = np.argsort(places, kind="stable")[np.count_nonzero(places < 0) :]
            starts, ordered = np.searchsorted(places[order], np.arange(len(names))), weighed[order]
            ranges = np.fmin.reduceat(ordered, starts), np.fmax.reduceat(ordered, starts)
            return dict(zip(names, map(_Level, np.add.reduceat(terms[order], starts), *ranges), strict=True))

        def beside_scores(cells: Array) -> Moments:
            known = np.isfinite(cells)
            return moments_of(Blocks.of(np.column_stack([cells, scores])[known], weights[known]))

        return cls(
            moments_of(Blocks.of(scores, weights), full=False),
            {name: by_level(table.others[name]) for name in groups},
            {name: beside_scores(table.others[name]) for name in numbers},
            float(weights @ weights),
        )

    def merge(self, other: _Sums) -> _Sums:
        def added(first: dict[Hashable, _Level], second: dict[Hashable, _Level]) -> dict[Hashable, _Level]:
            return first | {name: level.merge(first.get(name)) for name, level in second.items()}

        return _Sums(
            self.scores.merge(other.scores),
            {name: added(levels, other.groups[name]) for name, levels in self.groups.items()},
            {name: moments.merge(other.numbers[name]) for name, moments in self.numbers.items()},
            self.squared_weights + other.squared_weights,
        )


def _grouping(scores: Moments, found: dict[Hashable, _Level]) -> Grouping:
    def order(level: Any) -> tuple[bool, Any]:
        return (False, level) if isinstance(level, int | float) else (True, str(level))

    levels, count = sorted((level for level in found if found[level].sums[1] > 0), key=order), len(scores.origin)
    totals = np.array([found[level].sums for level in levels]).reshape(len(levels), 2 * count + 2)
    ranges = np.array([(found[level].lowest, found[level].highest) for level in levels]).reshape(len(levels), 2, count)
    sizes, weights, total = totals[:, 0], totals[:, 1], scores.count
    score_sums, square_sums = np.split(totals[:, 2:], 2, axis=1)
    centroids = score_sums / weights[:, None]
    apart, variances = centroids - scores.origin - scores.offset, scores.squares / total
    with np.errstate(divide="ignore", invalid="ignore"):
        # The centroid in standard errors of the mean of as many rows drawn without replacement.
        v_test = apart / np.sqrt(variances * ((total - weights) / (weights * (total - 1)))[:, None])
        eta2 = weights @ apart**2 / (total * variances)
    within = np.maximum(square_sums - score_sums * centroids, 0.0)
    return Grouping(
        levels,
        sizes,
        weights,
        centroids,
        np.where(np.isfinite(v_test), v_test, np.nan),
        np.where(np.isfinite(eta2), eta2, np.nan),
        within.sum(axis=0),
        np.stack([ranges[:, 0], ranges[:, 1], within / weights[:, None]]),
    )


def _correlations(moments: Moments) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        found = moments.scatter[0, 1:] / np.sqrt(moments.squares[0] * moments.squares[1:])
    return np.where(np.isfinite(found), found, np.nan)
