"""Bartlett's (1951) test that columns are uncorrelated."""

from __future__ import annotations

import numpy as np

from eigenlens._core.chance.noise import affordable_draws, simulated_eigenvalues
from eigenlens._core.chance.row_spectrum import RowSpectrum

_FEWEST_DRAWS, _MOST_DRAWS, _BUDGET = 50, 500, 2e9


def bartlett_statistic(log_determinant: float, width: int, rows: RowSpectrum) -> float:
    """It follows χ². For unequal rows, it is matched to that law by its mean and variance under simulation."""
    draws = min(affordable_draws(width, rows, _BUDGET), _MOST_DRAWS)
    if rows.is_equal or draws < _FEWEST_DRAWS:
        return max(rows.freedom - (2 * width + 5) / 6, 0.0) * -log_determinant
    values = simulated_eigenvalues(np.ones(width), rows, draws, np.random.default_rng(0))
    logs, freedom = np.log(np.maximum(values, np.finfo(float).eps)).sum(axis=1), width * (width - 1) / 2
    return max(float(freedom + (logs.mean() - log_determinant) * (2 * freedom) ** 0.5 / logs.std()), 0.0)
