"""The solver for tall data: eigenpairs of the p x p cross-product, formed in one pass."""

from __future__ import annotations

import operator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens._core.backend import EPS, Array, to_host
from eigenlens._core.blocks import Block, Blocks
from eigenlens._core.solvers import lanczos
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, Eigenpairs, SolverOptions, tolerance
from eigenlens._core.solvers.eigen import along, eigh_error, leading_eigenpairs, refine, rotation_error
from eigenlens._core.statistics.moments import Moments
from eigenlens._core.statistics.scaling import Scaling

# From this size, iterating for a few eigenpairs is quicker than reducing the whole matrix.
_LANCZOS_FROM = 700


def covariance_eigenpairs(
    moments: Moments, scaling: Scaling, request: SolverOptions, blocks: Blocks | None
) -> Eigenpairs:
    """With `blocks`, a second pass is made if the first cannot keep the accuracy promise."""
    width, variances = len(scaling.spread), scaling.variances
    most = request.most(scaling.n_rows, width)
    matrix = scaling.matrix(moments, request.center)
    first = _first_eigenpairs(matrix, scaling, request)
    values, vectors = first.values, first.vectors
    kept = request.kept(values, scaling.total, most)
    held = most if width <= HOLD_ALL_COLUMNS else kept

    errors = first.errors[:held] + eigh_error(values[0], width)
    product_error = 0.0 if moments.precision == EPS else 4 * moments.precision
    if product_error:
        errors += product_error * (along(vectors[:, :held], variances) + values[:held] / 4)
    goal = tolerance(scaling.rounding)
    # Constant columns and too few rows give eigenvalues that are known to be zero.
    judged = min(kept, int(np.count_nonzero(variances)), scaling.n_rows - request.center)
    if blocks is None or not np.count_nonzero(errors[:judged] > goal * values[:judged]):
        return _first(held, Eigenpairs(values, vectors, errors))

    # What lies outside the leading directions disturbs them only to second order, so they may be enough.
    span, leak = 2 * kept + 10, 0.0
    if len(values) <= min(span, width - 1):
        values, vectors = leading_eigenpairs(matrix, span + 1)
    if held == kept and span < len(values):
        disturbance = eigh_error(values[0], width) + product_error * float(np.linalg.norm(variances))
        gap = values[kept - 1] - values[span] - 2 * disturbance
        leak = disturbance**2 / gap if gap > 0 else np.inf
    if not 0 < leak <= goal * values[kept - 1] / 10:
        span, leak = width, 0.0
        vectors = vectors if len(values) == width else leading_eigenpairs(matrix)[1]
    floor = float(scaling.noise[variances > 0].min())
    better = refine(
        partial(_rotated_cross, blocks, scaling, request.center), vectors[:, :span], judged, floor, goal / 10
    )
    errors = better.errors + rotation_error(better.values, better.vectors, variances) + leak
    # The standard deviations still come from the first pass.
    errors += product_error * better.values * bool(scaling.scaled)
    return _first(held, Eigenpairs(better.values, better.vectors, errors))


def _first_eigenpairs(matrix: Array, scaling: Scaling, request: SolverOptions) -> Eigenpairs:
    """At least one more than is kept. Its errors are those beyond the rounding of the matrix."""
    width, count = len(matrix), None if request.count is None else request.count + 1
    if count is not None and width >= _LANCZOS_FROM and 8 * count <= min(width, scaling.n_rows):
        # A third of the dimensions cost about half of what LAPACK would, and are enough unless the spectrum is flat.
        with suppress(lanczos.OverBudgetError):
            return lanczos.matrix_eigenpairs(matrix, scaling, replace(request, count=count), width / 3)
    values, vectors = leading_eigenpairs(matrix, count)
    return Eigenpairs(values, vectors, np.zeros(len(values)))


def _first(count: int, pairs: Eigenpairs) -> Eigenpairs:
    next_eigenvalue = float(pairs.values[count]) if count < len(pairs.values) else 0.0
    return Eigenpairs(pairs.values[:count], pairs.vectors[:, :count].copy(), pairs.errors[:count], next_eigenvalue)


def _rotated_cross(blocks: Blocks, scaling: Scaling, center: bool, vectors: Array) -> Array:
    turn = vectors * scaling.multiplier[:, None]
    centre, remainder, size = scaling.centre, scaling.remainder @ turn, vectors.shape[1]

    def step(block: Block) -> Array:
        backend = block.backend
        sums, rotation, left = (backend.put(part) for part in (np.zeros((size + 1, size)), turn, remainder))
        for slab, roots in block.shifted_slabs(centre, block.slab_rows(min(2 * size, 2048))):
            rotated = slab @ rotation
            rotated -= roots[:, None] * left
            sums[:size, :] += backend.cross(rotated)
            sums[size, :] += roots @ rotated
        return to_host(sums)

    sums = blocks.reduce(step, operator.add, 2 * size**2)
    # A mean from a float32 pass is slightly off, which matters along the smallest directions.
    drift = np.outer(sums[size], sums[size]) / scaling.count if center else 0.0
    return (sums[:size] - drift) / scaling.divisor
