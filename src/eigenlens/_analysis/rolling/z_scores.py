"""Residuals of rolling windows, in units of the earlier ones.

A window is fitted to its own rows, so their residuals are smaller than that of the next row. Each residual is therefore
set against those before it, which were also of rows that their windows had not seen.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from eigenlens._core.backend import Array
from eigenlens._core.solvers.windows import Windows

# Fewer residuals give a scale so noisy that the z-scores have heavy tails.
_FEWEST_COMPARED = 30
# Until there are so many, the window's own spread stands in for those that are lacking.
_ENOUGH_TO_START = 10


def z_scores(residuals: Array, own_spreads: Array, windows: Windows) -> Array:
    """Both are (windows, columns). `own_spreads` are those within each window, and NaN where it has no residual."""
    earlier = pd.DataFrame(np.where(np.isnan(own_spreads), np.nan, residuals) ** 2).shift()
    recent = earlier.rolling(
        len(earlier) if windows.expanding else max(windows.length, _FEWEST_COMPARED), min_periods=0
    )
    mean_square = recent.mean()
    if windows.halflife is not None:
        # Weights with this half-life count as about three times as many equal ones.
        mean_square = earlier.ewm(halflife=max(windows.halflife, _FEWEST_COMPARED / 3)).mean()
    known = np.minimum(recent.count().to_numpy() / _ENOUGH_TO_START, 1.0)
    variances = known * mean_square.fillna(0.0).to_numpy() + (1 - known) * own_spreads**2
    return residuals / np.sqrt(np.where(variances > 0, variances, np.nan))
