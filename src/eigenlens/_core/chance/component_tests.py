"""Counting the components that are larger than chance."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.noise import LEVEL, affordable_draws, largest_eigenvalue, simulated_eigenvalues
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.statistics.scaling import Scaling, original_starts

_FEWEST_DRAWS, _MOST_DRAWS, _BUDGET = 100, 400, 4e8
_HORN_DRAWS, _HORN_BUDGET = (5, 200), 2e10
# No simulation is needed for an eigenvalue so many times the large-matrix limit.
_SURELY_ABOVE = 1.25
_ROUNDING = 1 + 1e-12


def significant_count(fitted: Decomposition, rows: RowSpectrum) -> int:
    """Parallel analysis with deflation (Dobriban and Owen, 2019), of the held components.

    Each is compared with the first of unrelated columns that have only the variance that the earlier ones leave.
    That is the error with which those predict a column from the others, since plain residuals would be too small.
    """
    scaling = fitted.scaling
    left, leverage = scaling.variances.copy(), np.zeros(len(scaling.variances))
    for count in range(fitted.rank):
        own = np.minimum(np.maximum(left, 0.0) / np.maximum(1 - leverage, 1e-6) ** 2, scaling.variances)
        if rows.counts.sum() < 1.5 or not _stands_clear(
            fitted.values[count], independent_variances(scaling, own), rows
        ):
            return count
        squares = fitted.vectors[:, count] ** 2
        left -= fitted.values[count] * squares
        leverage += squares
        rows = rows.less_one()
    return fitted.rank


def _stands_clear(value: float, variances: Array, rows: RowSpectrum) -> bool:
    if len(variances) < 2:
        return False
    limit = largest_eigenvalue(variances, rows)
    draws = min(affordable_draws(len(variances), rows, _BUDGET), _MOST_DRAWS)
    if draws >= _FEWEST_DRAWS and value < _SURELY_ABOVE * limit:
        firsts = simulated_eigenvalues(variances, rows, draws, np.random.default_rng(0))[:, 0]
        limit = np.quantile(firsts, 1 - LEVEL, method="weibull")
    return bool(value > limit * _ROUNDING)


def independent_variances(scaling: Scaling, variances: Array) -> Array:
    """Those that are not zero. A column of m categories is as m - 1 columns, which share its variance."""
    if scaling.categories:
        starts = original_starts(len(variances), scaling.categories)
        counts = np.maximum(np.add.reduceat(np.sign(scaling.variances), starts) - (starts >= scaling.n_numeric), 1)
        variances = np.repeat(np.add.reduceat(variances, starts) / counts, counts.astype(int))
    return variances[variances > 0]


def kaiser_count(values: Array, variances: Array) -> int:
    return int(np.count_nonzero(values > variances.mean() * _ROUNDING))


def horn_count(values: Array, variances: Array, rows: RowSpectrum, rng: np.random.Generator) -> int:
    """Plain parallel analysis (Horn, 1965): each eigenvalue against the 95th percentile of the one in its place."""
    draws = int(np.clip(affordable_draws(len(variances), rows, _HORN_BUDGET), *_HORN_DRAWS))
    chance = np.quantile(simulated_eigenvalues(variances, rows, draws, rng), 1 - LEVEL, axis=0)
    return int(np.cumprod(values[: len(chance)] > chance[: len(values)] * _ROUNDING).sum())
