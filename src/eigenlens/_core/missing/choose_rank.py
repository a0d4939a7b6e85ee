"""The rank at which gaps are estimated, chosen by hiding known cells and seeing how well each rank restores them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.blocks import Block, Blocks
from eigenlens._core.missing.imputation import Imputer, impute
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.scaling import original_starts

# One cell in so many is hidden at a time. A small table is tried several times, until enough runs of them have been.
_PARTS, _ENOUGH_RUNS = 20, 300
# Further folds are tried only while they hold no more cells than this in all.
_CELLS_IN_FOLDS = 40_000
# No more than this part of a column is hidden in one run.
_LONGEST_RUN_PART = 5
# The search for a rank stops after so many in a row that are no better.
_PATIENCE = 3
_MOST_STAGES, _ROUNDS_PER_STAGE = 5, 2
# A higher rank must take away this share of the error, or twice a column's share if that is less.
_LEAST_GAIN = 0.02


@dataclass
class _Fold:
    masked: Array  # with the hidden cells as gaps
    blocks: Blocks
    hidden: Array
    truth: Array  # of each hidden cell
    runs: Array  # the run that each lies in
    imputer: Imputer

    def errors(self, imputer: Imputer, units: Array) -> Array:
        """The sum of squared errors in each run."""
        misses = (imputer.fill(self.masked)[self.hidden] - self.truth) * units[self.hidden]
        return np.bincount(self.runs, misses**2)


def choose_rank(sample: Block, request: SolverOptions, start: Imputer) -> int:
    """The lowest rank whose error is within a standard error of the least.

    Gaps filled at too low a rank blur the smaller components, so the choice is made again with the better estimates.
    """
    values = np.asarray(to_host(sample.values), dtype=np.float64)
    whole = solve(Blocks.of(start.fill(values), sample.weights), replace(request, count=1, share=None)).scaling
    # Where every eigenpair is held anyway, keeping one spares the pass that would polish the smallest.
    count = 1 if sample.width <= HOLD_ALL_COLUMNS else None
    request = replace(request, count=count, share=None, scale=whole.scaled)
    roots = np.sqrt(np.ones(len(values)) if sample.weights is None else sample.weights)
    folds = list(_folds(values, sample.weights, start, request.categories))
    most, rank = min(whole.dimensions - 1, len(values) - 2), 0
    if most < 1 or not folds:
        return 1
    units = np.outer(roots, whole.multiplier)
    for _ in range(_MOST_STAGES):
        chosen = _simplest_good(_squared_errors(folds, request, units, most), sample.width)
        if chosen <= rank:
            return chosen
        rank = chosen
        for fold in folds:
            fold.imputer = impute(fold.blocks, request, rank, fold.imputer, _ROUNDS_PER_STAGE).imputer
    return rank


def _folds(values: Array, weights: Array | None, start: Imputer, categories: tuple[int, ...]) -> Iterator[_Fold]:
    """Cells are hidden in runs as long as the real gaps: a series that starts late is harder than a stray cell."""
    known, (n_rows, width), rng = ~np.isnan(values), values.shape, np.random.default_rng(0)
    length = min(_typical_run(~known), max(n_rows // _LONGEST_RUN_PART, 1))
    runs = (np.arange(n_rows)[:, None] + rng.integers(length, size=width)) // length * width + np.arange(width)
    # One category's cell follows from its neighbours, so a column's categories are hidden together.
    starts = original_starts(width, categories)
    runs = runs[:, np.repeat(starts, np.diff(starts, append=width))]
    parts = rng.integers(_PARTS, size=runs.max() + 1)[runs]
    runs_a_fold = max(int(known.sum()), 1) / length / _PARTS
    for part in range(min(math.ceil(_ENOUGH_RUNS / runs_a_fold), _PARTS, max(_CELLS_IN_FOLDS // values.size, 1))):
        if (hidden := known & (parts == part)).any():
            masked = np.where(hidden, np.nan, values)
            own_runs = np.unique(runs[hidden], return_inverse=True)[1]
            yield _Fold(masked, Blocks.of(masked, weights), hidden, values[hidden], own_runs, start)


def _typical_run(gaps: Array) -> int:
    """The mean length, down a column, of the run in which a gap lies."""
    edges = np.flatnonzero(np.diff(gaps.T, axis=1, prepend=False, append=False))
    lengths = edges[1::2] - edges[::2]
    return int(lengths @ lengths // lengths.sum()) if len(lengths) else 1


def _squared_errors(folds: list[_Fold], request: SolverOptions, units: Array, most: int) -> dict[int, Array]:
    """Of each hidden run, by rank. One decomposition of each fold serves every rank."""
    fits = [solve(fold.blocks.map(fold.imputer.fill), request) for fold in folds]
    errors: dict[int, Array] = {}
    rank, least, worse = 0, np.inf, 0
    while rank <= most and worse < _PATIENCE:
        errors[rank] = np.concatenate(
            [fold.errors(Imputer.of(fitted, rank), units) for fold, fitted in zip(folds, fits, strict=True)]
        )
        total = errors[rank].sum()
        worse = 0 if total < least * (1 - _least_gain(len(fits[0].vectors))) else worse + 1
        least = least if worse else total
        rank += max(1, rank // 8)
    return errors


def _least_gain(width: int) -> float:
    return min(_LEAST_GAIN, 2 / width)


def _simplest_good(errors: dict[int, Array], width: int) -> int:
    best = min(errors.values(), key=np.sum)

    def is_good(squares: Array) -> bool:
        excess = squares - best
        return bool(excess.mean() <= max(excess.std() / len(excess) ** 0.5, _least_gain(width) * best.mean()))

    return next(rank for rank, squares in errors.items() if is_good(squares))
