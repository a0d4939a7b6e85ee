"""Minka's (2000) Bayesian choice of the number of components."""

import math

import numpy as np

from eigenlens._core.backend import Array

# Gaps between eigenvalues are floored at this relative size, so that a tie is not infinitely likely.
_CLOSEST = 1e-8


def minka_rank(values: Array, n_rows: float, rank: int) -> int:
    """The count of greatest evidence, given all p descending eigenvalues, of which `rank` are not null."""
    p = len(values)
    if rank < p or p == 1:
        return max(rank, 1)  # no noise at all is left beyond the rank
    values = values / values.mean()
    noise = np.cumsum(values[::-1])[::-1] / np.arange(p, 0, -1)
    logs, log_n = np.log(values), math.log(n_rows)
    evidence = np.empty(p - 1)
    prior = separations = 0.0
    for k in range(1, p):
        newest, half = values[k - 1], (p - k + 1) / 2
        prior += math.lgamma(half) - half * math.log(math.pi) - math.log(2)
        # The Hessian has a factor (λi - λj)(1/λj - 1/λi) for each kept i and later j, with noise for a discarded 1/λj.
        separations += _log_gaps(newest, values[k:]).sum() + _log_gaps(1 / newest, 1 / values[: k - 1]).sum()
        hessian = separations + (p - k) * _log_gaps(1 / noise[k], 1 / values[:k]).sum()
        parameters = p * k - k * (k + 1) / 2
        likelihood = -n_rows / 2 * (logs[:k].sum() + (p - k) * math.log(noise[k]))
        occam = (parameters + k) / 2 * (math.log(2 * math.pi) - log_n) - hessian / 2
        # A count that cuts through a tie names no subspace.
        tied = newest - values[k] <= _CLOSEST * newest
        evidence[k - 1] = -np.inf if tied else prior + likelihood + occam
    return int(evidence.argmax()) + 1


def _log_gaps(larger: float, smaller: Array) -> Array:
    """A gap too small to trust counts as one percent of the value, about what sampling would open."""
    gaps = larger - smaller
    return np.log(np.where(gaps > _CLOSEST * larger, gaps, 0.01 * larger))
