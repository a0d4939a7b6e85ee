"""Runs of alarms, which a few normal rows do not break."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array

# An alarm counts 1 for a run, and a normal row so much against it. That is about the ratio of their log odds, where
# 70 % of a fault's rows are alarms and 5 % of the others.
_COST_OF_NORMAL = 0.5
_LEAST_TOTAL, _LONGEST_LULL = 5, 10


def runs_of_alarms(flagged: Array) -> list[range]:
    """In order. Each is the stretch with the highest total, as in Page's cumulative sum."""
    runs: list[range] = []
    first = last = previous = 0
    total = highest = 0.0
    streaks = np.flatnonzero(np.diff(np.pad(flagged, 1))).reshape(-1, 2).tolist()
    for start, stop in [*streaks, (len(flagged) + _LONGEST_LULL + 1,) * 2]:
        total -= _COST_OF_NORMAL * (start - previous)
        if total <= 0 or start - previous > _LONGEST_LULL:
            runs += [range(first, last)] if highest >= _LEAST_TOTAL else []
            first, total, highest = start, 0.0, 0.0
        total, previous = total + stop - start, stop
        if total > highest:
            last, highest = stop, total
    return runs
