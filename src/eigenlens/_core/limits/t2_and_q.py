"""How large T² and the residual Q of an ordinary row can be, summarised so that a saved model can set limits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.blocks import Block, Blocks, spans
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.threads import thread_map, thread_spans
from eigenlens._errors import DataError

# With fewer rows per column than this, fitted residuals are much smaller than those of new rows.
_TALL_FROM = 8
_HELD_OUT_ROWS, _UNIT_FOLDS = 240, 10
_ROWS_PER_SUSPECT, _MOST_SUSPECTS, _FEWEST_IN_BULK, _SUSPECT_ALPHA = 20, 5, 8, 0.001
# A slab stays in the cache, but has enough rows to repay reading the directions.
_SLAB_CELLS, _MOST_SLAB_ROWS = 1 << 15, 256
# Multiply-adds that the refits may cost in all, beyond the one that is always made.
_REFIT_BUDGET = 2e10


@dataclass(frozen=True)
class ResidualLaw:
    """Q behaves as Σ λ·χ²₁. With θ the sums of λ, λ² and λ³, this is θ₁, θ₂/θ₁² and, if it is known, θ₃/θ₁³."""

    mean: float
    second: float
    third: float | None = None
    # The parts of θ₁ and θ₂ that the estimates of a row's gaps give back. None if they were not measured.
    restored: tuple[float, float] | None = (0.0, 0.0)

    @classmethod
    def matching(cls, residuals: Array, weights: Array | None = None) -> ResidualLaw:
        mean = float(np.average(residuals, weights=weights))
        scatter = float(np.average((residuals / (mean or 1.0) - 1) ** 2, weights=weights))
        return cls(mean, scatter * len(residuals) / max(len(residuals) - 1, 1) / 2)

    @classmethod
    def matching_the_bulk(cls, residuals: Array, weights: Array) -> ResidualLaw:
        """Without the few that lie far beyond the law of the others, or they would widen it until they fit."""
        order = np.argsort(residuals)
        for left in range(len(order) - min(-(-len(order) // _ROWS_PER_SUSPECT), _MOST_SUSPECTS), len(order)):
            if left >= _FEWEST_IN_BULK:
                law = cls.matching(residuals[order[:left]], weights[order[:left]])
                if residuals[order[left]] > law.limit(_SUSPECT_ALPHA / len(order) * (left - 3) / left):
                    return law
        return cls.matching(residuals, weights)

    def limit(self, alpha: float) -> float:
        """Jackson and Mudholkar's (1979) limit where it applies; otherwise Box's scaled chi-square."""
        if self.mean <= 0 or self.second <= 0:
            return self.mean
        power = 0.0 if self.third is None else 1 - 2 * self.third / (3 * self.second**2)
        if power < 1e-3:
            from scipy.special import chdtri

            return float(self.mean * self.second * chdtri(1 / self.second, alpha))
        base = 1 - NormalDist().inv_cdf(alpha) * power * np.sqrt(2 * self.second) + self.second * power * (power - 1)
        return float(self.mean * max(base, 0.0) ** (1 / power))


def t2_limit(count: int, n: float, alpha: float, new: bool) -> float:
    """For divisor n - 1: a Beta law for fitted rows, and F for new ones (Tracy, Young and Mason, 1992)."""
    from scipy.special import betainccinv, fdtri

    if new:
        return float(count * (n * n - 1) / (n * (n - count)) * fdtri(count, n - count, 1 - alpha))
    return float((n - 1) ** 2 / n * betainccinv(count / 2, (n - count - 1) / 2, alpha)) if n > count + 1 else np.nan


def is_tall(fitted: Decomposition) -> bool:
    return fitted.scaling.n_rows >= _TALL_FROM * len(fitted.scaling.spread)


def spectrum(fitted: Decomposition, center: bool) -> Array | None:
    """Every eigenvalue that can be non-zero, if the fit holds them or their matrix."""
    if len(fitted.values) >= min(fitted.scaling.n_rows - center, fitted.scaling.dimensions):
        return fitted.values
    if fitted.moments is None:
        return None
    return np.maximum(np.linalg.eigvalsh(fitted.scaling.matrix(fitted.moments, center))[::-1], 0.0)


def tall_law(fitted: Decomposition, center: bool) -> ResidualLaw | None:
    values = spectrum(fitted, center) if is_tall(fitted) else None
    if values is None:
        return None
    total = float(values[fitted.kept :].sum())
    parts = values[fitted.kept :] / (total or 1.0)
    return ResidualLaw(total, float((parts**2).sum()), float((parts**3).sum()))


def distances(fitted: Decomposition, rows: Array) -> tuple[Array, Array]:
    """T², each row's squared distance along the kept components in their standard deviations, and Q, that from them."""
    count = min(fitted.kept, fitted.rank)
    rows, vectors = to_host(rows), np.ascontiguousarray(fitted.vectors[:, :count])
    t2, q = np.empty((2, len(rows)))
    slab_rows = max(_SLAB_CELLS // rows.shape[1], min(count, _MOST_SLAB_ROWS), 1)

    def work(share: slice) -> None:
        for span in spans(share.stop, slab_rows, share.start):
            left = fitted.scaling.standardise(rows[span])
            scores = left @ vectors
            left -= scores @ vectors.T
            t2[span], q[span] = scores**2 @ (1 / fitted.values[:count]), np.einsum("ij,ij->i", left, left)

    thread_map(work, thread_spans(len(rows), rows.size))
    return t2, q


def held_out_folds(
    weights: Array,
    units: Array | None,
    width: int,
    most_rows: int,
    fits_each: int = 1,
    most_folds: int = _HELD_OUT_ROWS,
) -> list[Array]:
    """Rows to leave out of refits: one at a time where that is cheap, otherwise a few folds of up to a tenth.

    Rows with the same number in `units` are alike, and are left out together.
    """
    n_rows, order = len(weights), np.random.default_rng(0).permutation(np.flatnonzero(weights))[:most_rows]
    size = min(n_rows, width)
    cost = fits_each * size * (4 * n_rows * width + 10 * size**2)
    folds = int(np.clip(_REFIT_BUDGET // cost, 1, min(len(order), most_folds)))
    if units is not None:
        parts = np.random.default_rng(0).permutation(units.max() + 1)[units] % _UNIT_FOLDS
        return [order[parts[order] == part] for part in np.unique(parts[order])][:folds]
    fold_rows = max(1, min(-(-len(order) // folds), n_rows // 10))
    return [order[span] for span in spans(len(order), fold_rows)][:folds]


def weights_without(fold: Array, weights: Array, units: Array | None) -> Array:
    """With zeros for these rows, and for the others of their units."""
    left_in = weights.copy()
    left_in[fold if units is None else np.isin(units, units[fold])] = 0.0
    return left_in


def held_out_law(
    block: Block, fitted: Decomposition, request: SolverOptions, units: Array | None
) -> ResidualLaw | None:
    """From rows that were left out of a refit."""
    weights = np.ones(len(block)) if block.weights is None else block.weights
    request = replace(request, count=fitted.kept, share=None, scale=fitted.scaling.scaled)
    residuals = []
    for fold in held_out_folds(weights, units, block.width, _HELD_OUT_ROWS):
        left_in = weights_without(fold, weights, units)
        try:
            refit = solve(Blocks.of(block.values, left_in, block.backend), request)
        except DataError:  # too few rows remain
            return None
        rows = np.vstack([to_host(block.values[int(row) : int(row) + 1, :]) for row in fold])
        residuals.append(distances(refit, rows)[1])
    return ResidualLaw.matching(np.concatenate(residuals))
