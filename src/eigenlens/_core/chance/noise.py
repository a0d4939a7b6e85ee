"""The eigenvalues of unrelated normal columns, whose variances in the sample are given."""

from __future__ import annotations

import math

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.row_spectrum import RowSpectrum

LEVEL = 0.05
# The point that the Tracy-Widom law for real matrices exceeds with that probability.
_TRACY_WIDOM = 0.9793
# Unequal rows are drawn one by one up to so many, and the smaller ones together.
_SINGLE_ROWS = 60
_GRID, _NEWTON_STEPS = 200, 40
_CELLS_AT_ONCE = 1 << 21


def simulated_eigenvalues(variances: Array, rows: RowSpectrum, draws: int, rng: np.random.Generator) -> Array:
    """(draws, components), descending."""
    width, ends = len(variances), np.append(0.0, rows.counts.cumsum())
    taken = 0 if rows.is_equal else min(math.ceil(ends[-1] - 1e-9), _SINGLE_ROWS)
    singles = np.diff(np.interp(np.arange(taken + 1), ends, np.append(0.0, np.cumsum(rows.sizes * rows.counts))))
    rest = np.clip(ends[1:] - taken, 0, rows.counts)
    freedom = float((rows.sizes @ rest) ** 2 / (rows.sizes**2 @ rest)) if ends[-1] > taken + 0.5 else 0.0
    pooled = min(width, math.ceil(freedom - 1e-9))
    roots = np.sqrt(np.append(np.full(pooled, max(1 - singles.sum(), 0.0) / (freedom or 1.0)), singles))
    found, at, step = [], np.arange(pooled), max(_CELLS_AT_ONCE // (len(roots) * width), 1)
    for start in range(0, draws, step):
        noise = rng.standard_normal((min(step, draws - start), len(roots), width))
        # Bartlett's triangle has the cross-product of `freedom` normal rows, however many those are.
        noise[:, :pooled] = np.triu(noise[:, :pooled], 1)
        noise[:, at, at] = np.sqrt(rng.chisquare(freedom - at, (len(noise), pooled)))
        noise *= roots[:, None]
        noise *= np.sqrt(variances / (noise**2).sum(axis=1))[:, None]
        found.append(np.linalg.eigvalsh(noise @ noise.mT if len(roots) < width else noise.mT @ noise)[:, ::-1])
    return np.concatenate(found)


def affordable_draws(width: int, rows: RowSpectrum, budget: float) -> int:
    """How many draws take about `budget` multiply-adds."""
    height = min(math.ceil(rows.counts.sum()), width + (0 if rows.is_equal else _SINGLE_ROWS))
    size = min(height, width)
    return int(budget // (size * size * (max(height, width) + 10 * size) + 1000 * height * width))


def largest_eigenvalue(variances: Array, rows: RowSpectrum) -> float:
    """What the first exceeds with probability LEVEL, by the theory of large matrices. For small ones it is rough."""
    columns = RowSpectrum.of(variances, np.ones(len(variances)))
    # Fixing each column's variance holds the largest rows back, and lowers the eigenvalue a little.
    rows = RowSpectrum.of(rows.sizes / (1 + 2 * rows.sizes), rows.counts)
    n, p = max(rows.freedom - 0.5, 0.5), max(columns.freedom - 0.5, 0.5)
    spread = (n**-0.5 + p**-0.5) ** (1 / 3) / (n**0.5 + p**0.5)  # Johnstone's (2001)
    margin = max(_TRACY_WIDOM * spread - 2.5 / (n * p) ** 0.5, -0.1)
    return float(variances.sum() * _edge(rows, columns) * (1 + margin))


def _edge(rows: RowSpectrum, columns: RowSpectrum) -> float:
    """The upper end of the Marchenko-Pastur law with unequal rows and columns (Couillet and Hachem, 2014).

    It is the least z for which g = Σ d / (z - d·h) and h = Σ c / (1 - c·g), with c the rows' sizes and d the columns'.
    """
    g = np.sin(np.linspace(0, np.pi / 2, _GRID + 2)[1:-1]) ** 4 / rows.sizes[0]
    h = (rows.sizes / (1 - np.outer(g, rows.sizes))) @ rows.counts
    poles, masses = np.outer(h, columns.sizes), columns.sizes * columns.counts
    z = poles[:, 0] + masses[0] / g
    for _ in range(_NEWTON_STEPS):  # on the reciprocal, which is concave, so that the steps rise to the root
        terms = masses / (z[:, None] - poles)
        sums = terms.sum(axis=1)
        step = (sums / g - 1) * sums / (terms**2 / masses).sum(axis=1)
        z += step
        if (step <= 1e-9 * z).all():
            break
    return float(z.min())
