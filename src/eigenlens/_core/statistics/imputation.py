"""Gaps, by regularised iterative PCA (Josse and Husson, 2012).

The published algorithm nudges every estimate towards the current reconstruction. Here each round solves for the point
at which a row's estimates equal its own reconstruction. The limit is the same, it is reached in fewer rounds, and no
estimate has to be stored between rounds, so streams, clusters and new rows all use the same code.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array, Matrix, to_host
from eigenlens._core.blocks import Block, Blocks, spans
from eigenlens._core.solvers.decomposition import Decomposition, Request
from eigenlens._core.solvers.solve import solve
from eigenlens._core.threads import thread_map, thread_spans

MOST_ROUNDS = 2000
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Imputer:
    """A row's reconstruction is centre + scale·(z·basis·basisᵀ), where z is the standardised row."""

    centre: Array  # (columns,)
    scale: Array  # (columns,)
    basis: Array  # (columns, rank): the directions, each times the root of its shrinkage 1 - σ²/λ

    @classmethod
    def of(cls, fitted: Decomposition, rank: int) -> Imputer:
        scaling = fitted.scaling
        n, p = scaling.count, len(scaling.spread)
        rank = min(rank, p - 1, fitted.rank)
        values, noise = fitted.values[:rank], fitted.value_after(rank)
        if n - 1 > rank:
            discarded = max(fitted.total - values.sum(), 0.0)
            noise = min(noise, n * p / min(p, n - 1) * discarded / ((n - 1 - rank) * (p - rank)))
        # Staying just under 1 keeps the equations solvable for a row with fewer cells than the rank.
        shrinkage = np.clip(1 - noise / values, 0.0, 1 - 1e-12)
        return cls(scaling.centre, scaling.scale, fitted.vectors[:, :rank] * np.sqrt(shrinkage))

    def fill(self, values: Matrix) -> Array:
        """A float64 copy with every NaN estimated from the rest of its row."""
        filled = np.array(to_host(values), dtype=np.float64, order="C")
        step = max(1, (1 << 18) // filled.shape[1])

        def work(span: slice) -> None:
            for part in spans(span.stop, step, span.start):
                self._fill_in_place(filled[part])

        thread_map(work, thread_spans(len(filled), filled.size))
        return filled

    def reconstruct(self, filled: Array) -> Array:
        return ((filled - self.centre) / self.scale @ self.basis) @ self.basis.T * self.scale + self.centre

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
                absent, scores = self.basis[columns], known[chosen, :, None]
                # The estimates solve z = B(t + Bᵀz); take whichever form of that has the smaller matrix.
                if count <= rank:
                    estimates = np.linalg.solve(np.eye(count) - absent @ absent.mT, absent @ scores)
                else:
                    estimates = absent @ np.linalg.solve(np.eye(rank) - absent.mT @ absent, scores)
                rows[chosen[:, None], columns] = self.centre[columns] + self.scale[columns] * estimates[..., 0]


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


def impute(blocks: Blocks, request: Request, rank: int, start: Imputer, tolerance: float = _TOLERANCE) -> Imputation:
    """Refit and refill until a round moves no standardised estimate by more than about `tolerance`."""
    request = replace(request, count=rank, share=None)
    probes = np.random.default_rng(0).standard_normal((blocks.n_columns, 4))
    imputer, before = start, np.inf
    for rounds in range(1, MOST_ROUNDS + 1):
        fitted = solve(blocks.map(imputer.fill), request)
        # "auto" is decided once, or the rounds could swing between two answers.
        request = replace(request, scale=fitted.scaling.scaled)
        previous, imputer = imputer, Imputer.of(fitted, rank)
        spread = np.where(fitted.scaling.spread > 0, fitted.scaling.spread, np.inf)
        # Comparing the reconstructions of fixed vectors ignores signs, and turns among tied directions.
        turned = imputer.basis @ (imputer.basis.T @ probes) - previous.basis @ (previous.basis.T @ probes)
        moved = np.abs(imputer.centre - previous.centre) - 2 * np.spacing(np.abs(imputer.centre))
        change = max(np.abs(turned).max(), (moved / spread).max(), np.abs(imputer.scale / previous.scale - 1).max())
        # Rounding in the data or the solver can set a floor above the tolerance.
        if change <= tolerance or before <= change <= 1e-7:
            return Imputation(imputer, rounds, True)
        before = change
    return Imputation(imputer, MOST_ROUNDS, False)


def choose_rank(sample: Block, request: Request, start: Imputer) -> int:
    """The rank with the least generalised cross-validation error (Josse and Husson, 2012), and at least 1."""
    values = np.asarray(to_host(sample.values), dtype=np.float64)
    weights = np.ones(len(values)) if sample.weights is None else sample.weights
    blocks, gaps = Blocks.of(values, sample.weights), np.isnan(values)
    n, p, n_gaps = sample.count, sample.width, weights @ gaps.sum(axis=1)
    units = solve(blocks.map(start.fill), replace(request, count=1, share=None)).scaling.multiplier
    best, least, worse, rank, imputer = 1, np.inf, 0, 1, start
    while rank < min(p, len(values) - 1) and worse < 2:
        freedom = (n - 1) * p - n_gaps - rank * (n + p - rank - 1)
        if freedom <= 0:
            break
        imputer = impute(blocks, request, rank, imputer, tolerance=2e-3).imputer
        errors = np.where(gaps, 0.0, values - imputer.reconstruct(imputer.fill(values))) * units
        criterion = weights @ (errors**2).sum(axis=1) / freedom**2
        best, least, worse = (rank, criterion, 0) if criterion < least else (best, least, worse + 1)
        rank += max(1, rank // 6)
    return best
