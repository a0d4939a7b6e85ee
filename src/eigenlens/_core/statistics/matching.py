"""Pairing the components of two fits."""

import numpy as np

from eigenlens._core.backend import Array


def best_matches(overlaps: Array) -> Array:
    """For each row a different column, so that the overlaps add up to the most."""
    favourites = overlaps.argmax(axis=1)
    if len(np.unique(favourites)) == len(favourites):
        return favourites
    # Loading SciPy's optimisers takes longer than a small report, so they are kept for when there is a contest.
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(overlaps, maximize=True)[1]
