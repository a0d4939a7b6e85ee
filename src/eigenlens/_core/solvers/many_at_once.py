"""Many small covariance matrices decomposed at once. Each array's first axis runs over them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import EPS, Array
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.statistics.scaling import UNLIKE_SPREADS, dead_columns, divisors_for

# Kept eigenvalues that span more than this need the accuracy pass, which only a fit of their own has.
_WIDEST_RANGE = 1e5


@dataclass(frozen=True)
class ManyMoments:
    totals: Array  # of the weights
    counts: Array  # the same or, unless the weights are whole numbers, the number of rows
    origins: Array
    offsets: Array  # the means, less the origins
    scatters: Array
    absent: Array  # the columns that are left out


@dataclass(frozen=True)
class ManyFits:
    centres: Array  # less the origins
    spreads: Array
    scales: Array
    scaled: Array  # (fits, 1)
    values: Array  # descending
    vectors: Array  # (fits, columns, components)
    accurate: Array


def decompose(moments: ManyMoments, request: SolverOptions, scaled: Array | None = None) -> ManyFits:
    """`scaled` overrides the request's choice."""
    scatters, means = moments.scatters, moments.origins + moments.offsets
    if not request.center:
        scatters = scatters + moments.totals[:, None, None] * means[:, :, None] * means[:, None, :]
    with np.errstate(all="ignore"):
        divisors = (moments.totals * (1 - request.ddof / moments.counts))[:, None]
        spread = np.sqrt(np.einsum("wii->wi", scatters) / divisors)
        varying = (spread > 4 * EPS * np.abs(means)) & np.isfinite(spread) & ~moments.absent
        for at in range(len(spread)) if request.scale and request.may_be_dead else ():
            varying[at, dead_columns(np.where(varying[at], spread[at], 0.0))] = False
        spread = np.where(varying, spread, 0.0)
        if scaled is None and request.scale == "auto":
            scaled = (spread.max(axis=1) > UNLIKE_SPREADS * spread.min(axis=1, where=varying, initial=np.inf))[:, None]
        elif scaled is None:
            scaled = np.full((len(spread), 1), bool(request.scale))
        scale = np.where(scaled & varying, divisors_for(spread, request.scale), 1.0) / request.weights_of()
        factor = varying / scale / np.sqrt(divisors)
        matrices = scatters * factor[:, :, None] * factor[:, None, :]
    values, vectors = np.linalg.eigh(np.where(np.isfinite(matrices), matrices, 0.0))
    values = values[:, ::-1].clip(0)
    accurate = values[:, (request.count or 1) - 1] * _WIDEST_RANGE > values[:, 0]
    centres = moments.offsets if request.center else -moments.origins
    return ManyFits(centres, spread, scale, scaled, values, vectors[:, :, ::-1], accurate)
