"""Which groups lie high on a component and which low, and whether they overlap."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.diagnostics.group_statistics import Grouping
from eigenlens._text.wording import short_labels

# The bulk of a group is its range, but no more than this many standard deviations from its mean.
_BULK_DEVIATIONS = 2
_NAME_LENGTH = 40


@dataclass(frozen=True)
class Sides:
    high: list[str]  # the highest first
    low: list[str]  # the lowest first
    # What of each high group lies clear of each low one. If nothing does, the sides are the two outermost groups.
    clear: Literal["all", "bulk", "nothing"]


def sides(grouping: Grouping, k: int) -> Sides:
    """A group of one row has no range, so it is passed over where there are others to compare."""
    judged = grouping.sizes > (1 if np.count_nonzero(grouping.sizes > 1) > 1 else 0)
    names, centroids = (
        np.array(short_labels(grouping.levels, _NAME_LENGTH), object)[judged],
        grouping.centroids[judged, k],
    )
    lowest, highest, variances = grouping.extents[:, judged, k]
    reach, ascending = _BULK_DEVIATIONS * np.sqrt(variances), np.argsort(centroids, kind="stable")
    starts, ends = np.maximum(lowest, centroids - reach), np.minimum(highest, centroids + reach)
    if starts.max() <= ends.min():
        return Sides([names[ascending[-1]]], [names[ascending[0]]], "nothing")
    cut = _best_cut(starts, ends)
    high, low = ascending[starts[ascending] > cut][::-1], ascending[ends[ascending] <= cut]
    return Sides(list(names[high]), list(names[low]), "all" if lowest[high].min() > highest[low].max() else "bulk")


def _best_cut(starts: Array, ends: Array) -> float:
    """Where the most pairs of groups lie clear on either side, and among such places in the widest gap."""
    cuts, ordered_starts = np.sort(ends), np.sort(starts)
    first_above = np.searchsorted(ordered_starts, cuts, side="right")
    pairs = np.arange(1, len(cuts) + 1) * (len(cuts) - first_above)
    gaps = np.append(ordered_starts, -np.inf)[first_above] - cuts
    return float(cuts[np.lexsort((gaps, pairs))[-1]])
