"""How far apart dated rows are."""

from __future__ import annotations

import numpy as np

from eigenlens._table.table import Array

DAY = 86_400
# Steps that differ by less than this factor count as the same interval.
SAME_INTERVAL = 1.9
_EVEN = 0.15


def seconds_between(dates: Array) -> Array:
    """From each distinct date to the next."""
    return np.diff(np.unique(dates[~np.isnat(dates)])) / np.timedelta64(1, "s")


def even_interval(dates: Array) -> float | None:
    """The usual step in seconds, if most steps are about that long, as those of business days and months are."""
    steps = seconds_between(dates)
    usual = float(np.median(steps)) if len(steps) else 0.0
    return usual if 2 * np.count_nonzero(np.abs(steps - usual) <= _EVEN * usual) > len(steps) else None


def keeps_interval(dates: Array, usual: float) -> bool:
    """Whether rows are about so many seconds apart. A few may happen to span a holiday, or one missed period."""
    steps = seconds_between(dates)
    if len(steps) < 5:
        longest = 6 * DAY if round(usual / DAY, 1) == 1 else 2.5 * usual
        return not len(steps) or bool(steps.min() <= longest and steps.max() > usual / SAME_INTERVAL)
    return bool(usual / SAME_INTERVAL < np.quantile(steps, 0.5, method="lower") < usual * SAME_INTERVAL)


def spelled_interval(seconds: float) -> str:
    units = (("day", DAY), ("hour", 3600), ("minute", 60))
    unit, length = next(((unit, length) for unit, length in units if seconds >= length), ("second", 1))
    return f"{seconds / length:.4g} {unit}{'' if seconds == length else 's'}"
