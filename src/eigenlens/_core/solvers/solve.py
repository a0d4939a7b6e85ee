"""Choosing a solver by shape, cost and memory, and finishing its answer."""

from __future__ import annotations

import numpy as np

from eigenlens._core import kernels
from eigenlens._core.backend import HOST, Array, is_sparse
from eigenlens._core.blocks import Blocks
from eigenlens._core.kernels.sparse import suits_cross
from eigenlens._core.solvers import lanczos
from eigenlens._core.solvers.covariance import covariance_eigenpairs
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, Decomposition, Eigenpairs, SolverOptions
from eigenlens._core.solvers.eigen import along
from eigenlens._core.solvers.gram import gram_eigenpairs
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._core.threads import thread_map, thread_spans
from eigenlens._memory import require_memory
from eigenlens._text.advice import option

# Data that must be read again for every product takes the one-pass solver up to this width.
_WIDEST_STREAMED_DIRECTLY = 8192
_SIGN_TIE = 1e-8


def solve(blocks: Blocks, request: SolverOptions) -> Decomposition:
    width, whole = blocks.n_columns, blocks.whole
    # The Gram solver scales each slab of columns by its own spread, which categories are not scaled by.
    wide = whole is not None and len(whole) < width and width > HOLD_ALL_COLUMNS and not request.categories
    size = len(whole) if whole is not None and wide else width
    direct = solve_gram if wide else solve_covariance
    # The matrix, its eigenvectors, LAPACK's workspace and the answer.
    direct_memory = 8 * (5 * size**2 + width * min(request.count or 1, size))
    if whole is not None:
        request.most(len(whole), width)
    every = request.count is None and request.share is None
    if width > HOLD_ALL_COLUMNS and not every:
        if direct_memory > request.memory and lanczos.least_memory(width, request.count or 1) < direct_memory:
            job = f"Finding {request.count or 'the'} components of {width:,} columns"
            needed = lanczos.least_memory(width, request.count or 1)
            require_memory(needed, request.memory, job, f"ask for fewer components with {option('n_components')}")
            return solve_lanczos(blocks, request)
        budget = _products_worth_trying(blocks, size, request)
        if budget:
            try:
                return solve_lanczos(blocks, request, budget)
            except lanczos.OverBudgetError:
                pass
    advice = f"ask for a few components with {option('n_components')}" if width > HOLD_ALL_COLUMNS and every else ""
    if (needed := direct_memory + 8 * width * size * (every and wide)) > request.memory:
        require_memory(needed, request.memory, f"A {size:,} x {size:,} eigenproblem", advice)
    return direct(blocks, request)


def _products_worth_trying(blocks: Blocks, size: int, request: SolverOptions) -> float:
    """How many products Lanczos may spend before a direct solver would have been cheaper; 0 if it stands no chance.

    Costs are in multiply-adds at the speed of a large matrix product, with factors measured on two cores.
    """
    whole, width = blocks.whole, blocks.n_columns
    if whole is None:
        return np.inf if width > _WIDEST_STREAMED_DIRECTLY else 0.0
    cells = len(whole) * width
    crossing = 25 * whole.values.nnz**2 / len(whole) if size == width and suits_cross(whole) else cells * size
    direct = crossing + 5 * size**3
    expected = 100 + 10 * (request.count or 10)
    per_stored_cell = 70 if kernels.compiled is None else 45
    product = (per_stored_cell * whole.values.nnz if is_sparse(whole.values) else 10 * cells) + 20 * width * expected
    # A share may turn out to need most of the spectrum, so less is staked on it.
    budget = direct / product / (1 if request.count else 3)
    return budget if budget > expected and expected < size else 0.0


def solve_covariance(blocks: Blocks, request: SolverOptions) -> Decomposition:
    return solve_moments(moments_of(blocks), request, blocks.rounding, blocks)


def solve_moments(
    moments: Moments, request: SolverOptions, rounding: float, blocks: Blocks | None = None
) -> Decomposition:
    scaling = request.scaling(moments, rounding)
    return _finish("covariance", scaling, covariance_eigenpairs(moments, scaling, request, blocks), request, moments)


def solve_gram(blocks: Blocks, request: SolverOptions) -> Decomposition:
    with (HOST if blocks.whole is None else blocks.whole.backend).active():
        return _finish("gram", *gram_eigenpairs(blocks, request), request)


def solve_lanczos(blocks: Blocks, request: SolverOptions, budget: float = np.inf) -> Decomposition:
    scaling = request.scaling(moments_of(blocks, full=False), blocks.rounding)
    return _finish("lanczos", scaling, lanczos.lanczos_eigenpairs(blocks, scaling, request, budget), request)


def _finish(
    solver: str, scaling: Scaling, pairs: Eigenpairs, request: SolverOptions, moments: Moments | None = None
) -> Decomposition:
    values, vectors, variances = pairs.values, pairs.vectors, scaling.variances
    real = values > pairs.errors
    # The rounding of stored values is tiny beside most eigenvalues, and one cheap bound shows when.
    offsets = scaling.centre * scaling.multiplier
    if values[-1] <= scaling.resolution**2 * (scaling.total + offsets @ offsets):
        real &= values > along(vectors, scaling.noise)
    rank = min(
        len(values) if np.count_nonzero(real) == len(real) else int(real.argmin()), scaling.n_rows - request.center
    )
    if (varying := int(np.count_nonzero(variances))) < len(variances):
        rank = min(rank, varying)
        vectors[variances == 0, :rank] = 0.0
    kept = len(values) if request.count is None else request.count
    if request.share is not None:
        kept = max(1, min(request.kept(values, scaling.total, kept), rank))

    def orient(span: slice) -> None:
        part = vectors[:, span]
        flips = signs(part)
        if part.flags.f_contiguous and len(part) > 1000:
            for flipped in np.flatnonzero(flips < 0):
                np.negative(part[:, flipped], out=part[:, flipped])
        else:
            part *= flips

    thread_map(orient, thread_spans(len(values), vectors.size))
    judged = min(kept, rank)
    error = max((pairs.errors[:judged] / values[:judged]).tolist(), default=0.0)
    return Decomposition(scaling, values, vectors, kept, rank, pairs.next_eigenvalue, solver, error, moments)


def signs(vectors: Array) -> Array:
    """±1 by column, making the entry of largest size positive. A tie goes to the first, so row order cannot matter."""
    balance = vectors.max(axis=0) + vectors.min(axis=0)
    result = np.sign(balance)
    for tied in (np.abs(balance) <= _SIGN_TIE).nonzero()[0]:
        sizes = np.abs(vectors[:, tied])
        result[tied] = -1.0 if vectors[np.argmax(sizes >= sizes.max() - _SIGN_TIE), tied] < 0 else 1.0
    return result
