"""Dates are kept as the clock on the wall showed them, beside its offsets from UTC, so that each keeps its own day."""

from __future__ import annotations

from typing import Any

import numpy as np

from eigenlens._table.intervals import DAY, seconds_between
from eigenlens._table.table import Array
from eigenlens._text.notes import Note

BY_DAY = Note("by_day", "The series are daily, at different times of day, so their rows were matched by calendar day.")
_HOUR = 3600
_SHORTEST_DAY = 0.8 * DAY


def clock_and_offsets(times: Any) -> tuple[Array, Array | None]:
    """Of a pandas DatetimeIndex."""
    if times.tz is None:
        return times.to_numpy(), None
    clock = times.tz_localize(None).to_numpy()
    offsets = (clock - times.tz_convert(None).to_numpy()).astype("m8[s]")
    return clock, np.where(np.isnat(offsets), np.timedelta64(0, "s"), offsets)


def zone_of(clock: Array, offsets: Array | None) -> int | None:
    """The largest offset in seconds, which is that of summer. None if the clock ever shows UTC."""
    known = np.zeros(1, int) if offsets is None else offsets[~np.isnat(clock)].astype(np.int64)
    return int(known.max()) if len(known) and known.all() else None


def belongs_in_zone(clock: Array, offsets: Array, zone: int) -> bool:
    """Whether times should be moved to another zone: those stored in UTC, and hours from elsewhere. Days never are."""
    own = zone_of(clock, offsets)
    return not _are_days(clock) and (not offsets.any() or (abs((own or 0) - zone) > _HOUR and not _are_daily(clock)))


def moved_to_zone(clock: Array, offsets: Array, zone: int) -> tuple[Array, Array]:
    there = np.full(len(clock), zone, "m8[s]")
    return clock - offsets + there, there


def matching_dates(clock: Array, offsets: Array | None, series: Array) -> tuple[Array, bool]:
    """The dates by which the rows of several series go side by side, and whether times of day were dropped.

    `series` numbers the one that each row is of. Tokyo's close and New York's are of one day, but their hours are not.
    """
    days = clock.astype("M8[D]").astype(clock.dtype)
    if _are_days(clock):
        return clock, False
    order = np.lexsort((clock, series))
    steps = np.diff(clock[order])[np.diff(series[order]) == 0]
    if len(np.unique(days)) < len(np.unique(clock)) and (steps >= np.timedelta64(int(_SHORTEST_DAY), "s")).all():
        return days, True
    if offsets is None:
        return clock, False
    order = np.argsort(clock - offsets, kind="stable")
    in_step = np.array_equal(np.sign(np.diff(clock[order])), np.sign(np.diff((clock - offsets)[order])), equal_nan=True)
    return clock if in_step else clock - offsets + offsets.max(), False


def _are_days(clock: Array) -> bool:
    return np.array_equal(clock, clock.astype("M8[D]"), equal_nan=True)


def _are_daily(clock: Array) -> bool:
    return bool((seconds_between(clock) >= _SHORTEST_DAY).all())
