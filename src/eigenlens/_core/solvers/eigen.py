"""Eigenpairs of a cross-product, and the second pass that recovers the small ones.

Forming a cross-product squares the condition number: an eigenvalue λ is good to about eps·λ₁/λ. Rotating the data by
the approximate eigenvectors gives nearly orthogonal columns, whose cross-product loses nothing once its diagonal is
scaled to 1. The SVD of that matrix's square root then gives every eigenvalue as well as an SVD of the data would.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from eigenlens._core.backend import EPS, Array
from eigenlens._core.solvers.decomposition import Eigenpairs
from eigenlens._core.threads import single_threaded_blas

# From this size, finding a few eigenpairs saves more than waking SciPy's BLAS pool costs.
_SUBSET_FROM = 600
# Below this size threads gain little, and they would spin on through the next pass.
_THREADED_FROM = 300
# Jacobi's SVD keeps relative accuracy when columns differ hugely in size, but is slow on large matrices.
_JACOBI_UP_TO = 300
_MOST_PASSES = 3


def leading_eigenpairs(matrix: Array, count: int | None = None) -> tuple[Array, Array]:
    """Descending eigenpairs of a symmetric matrix: all of them, or at least the first `count`."""
    size = len(matrix)
    if count is not None and size >= _SUBSET_FROM and count <= size // 5:
        from scipy.linalg import eigh

        values, vectors = eigh(matrix.T, subset_by_index=(size - count, size - 1), check_finite=False)
    elif 64 < size < _THREADED_FROM:
        with single_threaded_blas():
            values, vectors = np.linalg.eigh(matrix)
    else:
        values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1], 0.0), vectors[:, ::-1]


def eigh_error(largest: float, size: int) -> float:
    """Absolute error of an eigenvalue from forming and decomposing a float64 cross-product."""
    return (4 + size**0.5 / 4) * EPS * largest


def along(vectors: Array, variances: Array) -> Array:
    """Variance along each direction of noise that is independent between columns."""
    return np.einsum("ij,ij,i->j", vectors, vectors, variances)


def refine(rotated_cross: Callable[[Array], Array], vectors: Array, kept: int, floor: float, goal: float) -> Eigenpairs:
    """Eigenpairs within the span of `vectors`; `rotated_cross(V)` is (ZV)ᵀ(ZV), formed from the data.

    Passes repeat until the first `kept` values are within `goal` or under `floor`. The errors returned leave out the
    rounding of Z·V, which `rotation_error` gives.
    """
    for _ in range(_MOST_PASSES):
        cross = rotated_cross(np.ascontiguousarray(vectors))
        norms = np.sqrt(np.maximum(cross.diagonal(), 0.0))
        divisor = np.where(norms > 0, norms, 1.0)
        # An eigendecomposition serves as the Cholesky factor here, since the matrix may be singular.
        strengths, axes = np.linalg.eigh(cross / divisor / divisor[:, None])
        singular, turn, svd_error = _svd(np.sqrt(np.maximum(strengths, 0.0))[:, None] * axes.T * norms)
        values, vectors = singular**2, vectors @ turn
        errors = eigh_error(max(strengths[-1], 1.0), len(cross)) * along(turn, norms**2)
        if ((errors <= goal * values) | (values + errors <= floor))[:kept].all():
            break
    return Eigenpairs(values, vectors, errors + svd_error * (2 * singular + svd_error))


def rotation_error(values: Array, vectors: Array, variances: Array) -> Array:
    """Absolute error that rounding the data's product with each direction leaves in its eigenvalue."""
    slip = 2 * EPS * np.sqrt(along(vectors, variances))
    return slip * (2 * np.sqrt(values) + slip) + 4 * EPS**2 * variances.sum()


def _svd(factor: Array) -> tuple[Array, Array, float]:
    """Singular values, right vectors, and the absolute error of the values."""
    if len(factor) <= _JACOBI_UP_TO:
        from scipy.linalg.lapack import dgejsv

        singular, _, turn, work, _, failed = dgejsv(factor, joba=0, jobu=0, jobv=0, jobr=0, jobt=0, jobp=0)
        if not failed:
            return singular * (work[0] / work[1]), turn, 0.0
    _, singular, transposed = np.linalg.svd(factor)
    return singular, transposed.T, 2 * EPS * float(singular[0])
