"""How groups and supplementary columns lie along the kept components. One pass finds both."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.blocks import Blocks
from eigenlens._core.projection import Projection
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._model.dataset import pieces, weights_of
from eigenlens._model.recipe import Recipe
from eigenlens._model.state import State
from eigenlens._sources.table import Table

# For each group column and level: the count of rows, their weight, and the weighted sum of their scores.
_Sums = tuple[dict[tuple[Hashable, Hashable], Array], dict[Hashable, Moments]]


_SCORES = "\0scores"


@dataclass(frozen=True)
class Grouping:
    levels: list[Hashable]
    sizes: Array  # rows in each level
    weights: Array
    centroids: Array  # (levels, components), of unwhitened scores
    v_test: Array  # (levels, components)
    eta2: Array  # (components,)


@dataclass(frozen=True)
class Companions:
    groups: dict[Hashable, Grouping]
    correlations: dict[Hashable, Array]  # of each supplementary column with each score


def companions(state: State) -> Companions:
    if "companions" not in state.memo:
        found = Companions({}, {})
        if state.recipe.groups or state.recipe.supplementary:
            rows = state.rows()
            step = partial(_sums, Projection.of(state.fitted, state.kept), state.recipe, rows.weight_factor)
            levels, passive = rows.fold(lambda table: reduce(_merge, map(step, pieces(table, 1 << 22))), _merge)
            scores = passive.pop(_SCORES)
            groups = {
                name: _grouping(scores, {level: sums for (own, level), sums in levels.items() if own == name})
                for name in state.recipe.groups
            }
            found = Companions(groups, {name: _correlations(moments) for name, moments in passive.items()})
        state.memo["companions"] = found
    return state.memo["companions"]


def _sums(projection: Projection, recipe: Recipe, weight_factor: float, table: Table) -> _Sums:
    import pandas as pd

    scores, weights = to_host(projection.scores(table.values)), weights_of(table, weight_factor)
    terms = pd.DataFrame(np.column_stack([np.ones(len(table)), weights, scores * weights[:, None]]))
    levels: dict[tuple[Hashable, Hashable], Array] = {}
    for name in recipe.groups:
        totals = terms.groupby(table.others[name], sort=False).sum()
        levels |= {(name, level): sums for level, sums in zip(totals.index.tolist(), totals.to_numpy(), strict=True)}
    passive = {}
    for name in recipe.supplementary:
        known = np.isfinite(table.others[name])
        passive[name] = moments_of(Blocks.of(np.column_stack([table.others[name], scores])[known], weights[known]))
    passive[_SCORES] = moments_of(Blocks.of(scores, weights), full=False)
    return levels, passive


def _merge(first: _Sums, second: _Sums) -> _Sums:
    levels = {key: first[0].get(key, 0) + second[0].get(key, 0) for key in first[0] | second[0]}
    return levels, {name: moments.merge(second[1][name]) for name, moments in first[1].items()}  # type: ignore[return-value]


def _grouping(scores: Moments, sums: dict[Hashable, Array]) -> Grouping:
    def order(level: Any) -> tuple[bool, Any]:
        return (False, level) if isinstance(level, int | float) else (True, str(level))

    levels = sorted((level for level in sums if sums[level][1] > 0), key=order)
    totals = np.array([sums[level] for level in levels]).reshape(len(levels), len(scores.origin) + 2)
    sizes, weights, total = totals[:, 0], totals[:, 1], scores.count
    centroids = totals[:, 2:] / weights[:, None]
    apart, variances = centroids - scores.origin - scores.offset, scores.squares / total
    with np.errstate(divide="ignore", invalid="ignore"):
        # The centroid in standard errors of the mean of as many rows drawn without replacement.
        v_test = apart / np.sqrt(variances * ((total - weights) / (weights * (total - 1)))[:, None])
        eta2 = weights @ apart**2 / (total * variances)
    return Grouping(
        levels,
        sizes,
        weights,
        centroids,
        np.where(np.isfinite(v_test), v_test, np.nan),
        np.where(np.isfinite(eta2), eta2, np.nan),
    )


def _correlations(moments: Moments) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        found = moments.scatter[0, 1:] / np.sqrt(moments.squares[0] * moments.squares[1:])
    return np.where(np.isfinite(found), found, np.nan)
