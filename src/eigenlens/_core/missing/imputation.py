"""Gaps, by regularised iterative PCA (Josse and Husson, 2012).

The published algorithm nudges every estimate towards the current reconstruction. Here each round solves for the point
at which a row's estimates equal its own reconstruction. The limit is the same, it is reached in fewer rounds, and no
estimate has to be stored between rounds, so streams, clusters and new rows all use the same code.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, Matrix, to_host
from eigenlens._core.blocks import Block, Blocks, spans
from eigenlens._core.missing.anderson import Anderson
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._core.threads import thread_map, thread_spans

MOST_ROUNDS = 2000
_TOLERANCE = 1e-10
# Rounding in the data or the solver can keep the rounds from reaching the tolerance. Under this, stalling is enough.
_ROUNDING_FLOOR = 1e-7


@dataclass(frozen=True)
class Imputer:
    """A row's reconstruction is centre + scale·(z·basis·basisᵀ), where z is the standardised row."""

    centre: Array  # (columns,)
    scale: Array  # (columns,)
    basis: Array  # (columns, rank): the directions, each times the root of its shrinkage 1 - σ²/λ

    @classmethod
    def of(cls, fitted: Decomposition, rank: int) -> Imputer:
        values, noise = _signal_and_noise(fitted, rank)
        basis = fitted.vectors[:, : len(values)] * np.sqrt(shrinkage(values, noise))
        return cls(fitted.scaling.centre, fitted.scaling.scale, basis)

    def fill(self, values: Matrix) -> Array:
        """A float64 copy with every NaN estimated from the rest of its row."""
        filled = np.array(to_host(values), dtype=np.float64, order="C")
        step = max(1, (1 << 18) // filled.shape[1])

        def work(span: slice) -> None:
            for part in spans(span.stop, step, span.start):
                self._fill_in_place(filled[part])

        thread_map(work, thread_spans(len(filled), filled.size))
        return filled

    def _fill_in_place(self, rows: Array) -> None:
        gaps = np.isnan(rows)
        counts = np.count_nonzero(gaps, axis=1)
        standardised = (rows - self.centre) / self.scale
        standardised[gaps] = 0.0
        known, rank = standardised @ self.basis, self.basis.shape[1]
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for span in spans(len(alike), (1 << 22) // (count * max(rank, 1))):
                chosen = alike[span]
                columns = np.nonzero(gaps[chosen])[1].reshape(-1, count)
                estimates = gap_estimates(self.basis[columns], known[chosen, :, None])
                rows[chosen[:, None], columns] = self.centre[columns] + self.scale[columns] * estimates


def gap_estimates(absent: Array, scores: Array) -> Array:
    """The z that solves z = B(t + Bᵀz) for each row, where B is the basis at its gaps and t scores its other cells."""
    _, count, rank = absent.shape
    if count == 1:
        return np.vecdot(absent, scores.mT) / (1 - np.vecdot(absent, absent))
    # Take whichever form has the smaller matrix.
    if count <= rank:
        return np.linalg.solve(np.eye(count) - absent @ absent.mT, absent @ scores)[..., 0]
    return (absent @ np.linalg.solve(np.eye(rank) - absent.mT @ absent, scores))[..., 0]


@dataclass(frozen=True)
class Imputation:
    imputer: Imputer
    rounds: int
    converged: bool


def column_means(blocks: Blocks) -> Imputer:
    """Where the rounds start: each gap at the mean of its column's other cells."""

    def step(block: Block) -> tuple[Array, Array, Array, Array]:
        values = np.asarray(to_host(block.values), dtype=np.float64)
        weights = np.ones(len(values)) if block.weights is None else block.weights
        present = ~np.isnan(values)
        lowest, highest = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
        return weights @ np.where(present, values, 0.0), weights @ present, lowest, highest

    sums, counts, lowest, highest = blocks.reduce(
        step, lambda a, b: (a[0] + b[0], a[1] + b[1], np.minimum(a[2], b[2]), np.maximum(a[3], b[3]))
    )
    # Clipping gives a constant column its exact value, which a long sum would not.
    means = np.clip(sums / np.where(counts > 0, counts, 1.0), lowest, highest)
    return Imputer(means, np.ones(len(means)), np.empty((len(means), 0)))


def impute(
    blocks: Blocks, request: SolverOptions, rank: int, start: Imputer, most_rounds: int | None = None
) -> Imputation:
    """Refit and refill until a round moves no standardised estimate by more than about the tolerance.

    At rank 0 there is nothing to refit, and `start` must be the columns' means.
    """
    if not rank:
        return Imputation(start, 0, True)
    request = replace(request, count=rank, share=None)
    probes = np.random.default_rng(0).standard_normal((blocks.n_columns, 4))
    used, before, extrapolator = start, np.inf, _Extrapolator(rank)
    for rounds in range(1, (most_rounds or MOST_ROUNDS) + 1):
        fitted = solve(blocks.map(used.fill), request)
        # "auto" is decided once, or the rounds could swing between two answers.
        request = replace(request, scale=fitted.scaling.scaled)
        found = Imputer.of(fitted, rank)
        spread = np.where(fitted.scaling.spread > 0, fitted.scaling.spread, np.inf)
        # Comparing the reconstructions of fixed vectors ignores signs, and turns among tied directions.
        turned = found.basis @ (found.basis.T @ probes) - used.basis @ (used.basis.T @ probes)
        moved = np.abs(found.centre - used.centre) - 2 * np.spacing(np.abs(found.centre))
        change = max(np.abs(turned).max(), (moved / spread).max(), np.abs(found.scale / used.scale - 1).max())
        if has_converged(change, before):
            return Imputation(found, rounds, True)
        used, before = extrapolator.after(fitted) or found, change
    return Imputation(found, rounds, False)


def has_converged(change: Any, before: Any) -> Any:
    return (change <= _TOLERANCE) | ((before <= change) & (change <= _ROUNDING_FLOOR))


def _signal_and_noise(fitted: Decomposition, rank: int) -> tuple[Array, float]:
    """The eigenvalues that are used, and the variance of the noise."""
    n, p = fitted.scaling.count, fitted.scaling.dimensions
    rank = min(rank, p - 1, fitted.rank)
    values = fitted.values[:rank]
    return values, float(noise_variance(fitted.value_after(rank), max(fitted.total - values.sum(), 0.0), n, p, rank))


def noise_variance(following: Any, discarded: Any, n: Any, p: Any, rank: Any) -> Any:
    """As missMDA estimates it, from the first eigenvalue that is not used and the sum of them all."""
    freedom = np.minimum(p, n - 1) * (n - 1 - rank) * (p - rank)
    known = (n - 1 > rank) & (p > rank)
    return np.where(known, np.minimum(following, n * p * discarded / np.where(known, freedom, 1)), following)


def shrinkage(values: Array, noise: Any) -> Array:
    """Staying just under 1 keeps the equations solvable for a row with fewer cells than the rank."""
    return np.clip(1 - noise / values, 0.0, 1 - 1e-12)


class _Extrapolator:
    """Speeds the rounds up by mixing their results, which leaves the fixed point where it is.

    A result is mixed as a vector: the centre, the logarithm of the scale, the deviation of the noise, and the loadings
    of the signal, turned to face the last ones. Any such vector stands for a valid imputer.
    """

    def __init__(self, rank: int) -> None:
        self._rank, self._anderson = rank, Anderson()
        self._first: Scaling | None = None
        self._point: Array | None = None  # of the imputer that the last round used

    def after(self, fitted: Decomposition) -> Imputer | None:
        """The imputer for the next round, or None for the plain one."""
        first = self._first = self._first or fitted.scaling
        scaling, width = fitted.scaling, len(first.centre)
        spread, unit = np.where(first.spread > 0, first.spread, 1.0), np.sqrt(first.total / width) or 1.0
        values, noise = _signal_and_noise(fitted, self._rank)
        loadings = fitted.vectors[:, : len(values)] * np.sqrt(np.maximum(values - noise, 0.0)) / unit
        head = [(scaling.centre - first.centre) / spread, np.log(scaling.scale / first.scale), [noise**0.5 / unit]]
        start, last = 2 * width + 1, self._point
        if last is None or len(last) != start + loadings.size or not loadings.size:
            self._point, self._anderson = np.concatenate([*head, loadings.ravel()]), Anderson()
            return None
        left, _, right = np.linalg.svd(loadings.T @ last[start:].reshape(loadings.shape))
        result = np.concatenate([*head, (loadings @ (left @ right)).ravel()])
        mixed = self._anderson.next_point(result, result - last)
        self._point = result if mixed is None else mixed
        if mixed is None:
            return None
        shift, growth, (deviation,), flat = np.split(mixed, [width, 2 * width, start])
        directions, strengths, _ = np.linalg.svd(flat.reshape(loadings.shape), full_matrices=False)
        shrunk = shrinkage(strengths**2 + deviation**2 + np.finfo(float).tiny, deviation**2)
        return Imputer(first.centre + shift * spread, first.scale * np.exp(growth), directions * np.sqrt(shrunk))
