"""Whether ordinary rows stray farther than normal ones would, which makes every limit too tight."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from eigenlens._core.backend import Array

_FEWEST_ROWS = 50
# Heavy tails put many rows in both outer tenths of a statistic's law. The farthest rows are not counted, since they
# may be the very faults that the limits are to find.
_TENTH, _FARTHEST = 0.1, 0.001
# The share of such rows must pass the normal one by so many standard errors, and by enough to matter.
_STANDARD_ERRORS, _LEAST_EXCESS = 2.5, 0.05
_LEAST_SKEW, _SKEW_ROWS, _SKEW_COLUMNS = 0.15, 2000, 100
# The power for Student's t with four degrees of freedom. Anything heavier is taken for faults.
_HEAVIEST = 0.5


def has_heavy_tails(statistic: Array, limit: Callable[[float], Array | float]) -> bool:
    """`limit(alpha)` is what a normal row's statistic exceeds with probability alpha."""
    usual = np.median(statistic / limit(0.5)) if len(statistic) >= _FEWEST_ROWS and np.all(limit(0.5)) else np.nan
    if not usual > 0:
        return False
    rescaled = statistic / usual  # outliers inflate the law's scale, but hardly move the median
    outer = (rescaled < limit(1 - _TENTH)) | ((rescaled > limit(_TENTH)) & (rescaled < limit(_FARTHEST)))
    expected = 2 * _TENTH - _FARTHEST
    standard_error = (expected * (1 - expected) / len(statistic)) ** 0.5
    return bool(outer.mean() - expected > max(_STANDARD_ERRORS * standard_error, _LEAST_EXCESS))


def are_skewed(values: Array) -> bool:
    """Whether the columns are lopsided even within their outer octiles, where a few faulty rows do not reach."""
    low, middle, high = np.quantile(
        values[:_SKEW_ROWS, :: -(-values.shape[1] // _SKEW_COLUMNS)], [0.125, 0.5, 0.875], axis=0
    )
    skews = np.abs(high + low - 2 * middle)[high > low] / (high - low)[high > low]
    mostly_one_value = 2 * len(skews) < len(low)
    return mostly_one_value or bool(skews.mean() > _LEAST_SKEW + min(len(values), _SKEW_ROWS) ** -0.5)


def far_in_own_tail(statistic: Array, alpha: float) -> Array:
    """Which values a power law through the upper quartile and decile would exceed less often than `alpha`."""
    quartile, decile = np.quantile(statistic, [0.75, 1 - _TENTH])
    if quartile <= 0:
        return np.zeros(len(statistic), bool)
    power = min(np.log(decile / quartile) / np.log(0.25 / _TENTH), _HEAVIEST)
    return statistic > decile * (_TENTH / alpha) ** power
