"""The solver for wide data: eigenpairs of the n x n cross-product, formed from slabs of columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse, to_host
from eigenlens._core.blocks import Block, Blocks, spans
from eigenlens._core.solvers.decomposition import Eigenpairs, SolverOptions, tolerance
from eigenlens._core.solvers.eigen import eigh_error, leading_eigenpairs, refine, rotation_error
from eigenlens._core.statistics import pixels
from eigenlens._core.statistics.moments import Moments, flag_underflow, moments_of
from eigenlens._core.statistics.scaling import Scaling, check_count, divisors_for, spreads
from eigenlens._core.threads import thread_map, thread_spans

Result = TypeVar("Result")

# Directions found through the rows lose orthogonality by eps times the ratio of their eigenvalues.
_REORTHOGONALISE_FROM = 1e4


def gram_eigenpairs(blocks: Blocks, request: SolverOptions) -> tuple[Scaling, Eigenpairs]:
    block = blocks.whole
    assert block is not None
    check_count(len(block), block.count, request.ddof)
    most = request.most(len(block), block.width)
    asked = request
    if request.scale == "auto":
        request = replace(request, scale=request.scaling(moments_of(blocks, full=False), blocks.rounding).scaled)
    if is_sparse(block.values):
        block = replace(block, values=block.values.tocsc())
    rescaled = request.scale or request.column_weights is not None
    exact = request.center and not rescaled and pixels.are_pixels(block) and pixels.can_centre_rows(block)
    moments, gram = _pixel_pass(block) if exact else _first_pass(block, request, blocks.rounding)
    scaling = asked.scaling(moments, blocks.rounding)
    if scaling.dead:  # which only all the columns together could show
        gram = _first_pass(block, request, blocks.rounding, scaling.dead)[1]
    gram /= scaling.divisor
    values, left = leading_eigenpairs(gram, None if request.count is None else request.count + 1)
    kept = request.kept(values, scaling.total, most)

    errors = np.full(len(values), eigh_error(values[0], len(block)))
    judged, goal = min(kept, len(block) - request.center), tolerance(blocks.rounding)
    refined = values[0] > 0 and errors[0] > goal * values[judged - 1]
    if refined:
        left = left if len(values) == len(block) else leading_eigenpairs(gram)[1]
        floor = float(scaling.noise[scaling.spread > 0].min())
        better = refine(lambda turn: _rotated_cross(block, scaling, turn), left, judged, floor, goal / 10)
        values, left, errors = better.values, better.vectors, better.errors
    next_eigenvalue = float(values[kept]) if kept < len(values) else 0.0
    values, errors = values[:kept], errors[:kept]

    real = min(judged, int(np.count_nonzero(values > errors)))
    vectors = _directions(block, scaling, left[:, :real] / np.sqrt(values[:real] * scaling.divisor), kept)
    if real < kept or values[0] > _REORTHOGONALISE_FROM * values[-1]:
        vectors[:, real:] = np.random.default_rng(0).standard_normal((block.width, kept - real))
        vectors = np.linalg.qr(vectors)[0]
    if refined:
        errors = errors + rotation_error(values, vectors, scaling.variances)
    return scaling, Eigenpairs(values, vectors, errors, next_eigenvalue)


def _over_columns(block: Block, work: Callable[[slice], Result]) -> list[Result]:
    most = block.width // (4 * len(block)) if block.backend.on_host else 1
    return thread_map(work, thread_spans(block.width, len(block) * block.width, most))


def _column_slabs(block: Block, columns: slice, origin: Array | None) -> Iterator[tuple[slice, Matrix]]:
    """Float64 slabs of `values - origin`, converted as they come. A slab is overwritten by the next one."""
    backend, n_rows = block.backend, len(block)
    step = min(max(backend.slab_bytes // (8 * n_rows), min(2 * n_rows, 1536), 64), columns.stop - columns.start)
    buffer = np.empty((n_rows, step)) if backend.on_host else None
    shift = None if origin is None else backend.put(origin)
    for span in spans(columns.stop, step, columns.start):
        part = block.values[:, span]
        if buffer is None:
            yield span, backend.put(part) if shift is None else backend.put(part) - shift[span]
            continue
        slab, part = buffer[:, : span.stop - span.start], to_host(part)
        if part.dtype != np.float64:
            slab[...] = part  # converting first is twice as fast as a subtraction of mixed types
            part = slab
        yield span, part if shift is None else np.subtract(part, shift[span], out=slab)


def _pixel_pass(block: Block) -> tuple[Moments, Array]:
    crosses, offsets, squares = zip(
        *_over_columns(block, lambda columns: pixels.cross_of_rows(block.values[:, columns])), strict=True
    )
    origin = np.full(block.width, float(pixels.MIDDLE))
    moments = Moments(len(block), block.count, origin, np.concatenate(offsets), np.concatenate(squares))
    return moments, pixels.centred(np.sum(crosses, axis=0))


def _first_pass(
    block: Block, request: SolverOptions, rounding: float, dead: tuple[int, ...] = ()
) -> tuple[Moments, Array]:
    """Column moments and the weighted Z·Zᵀ together, since a slab holds whole columns."""
    backend, n_rows, count = block.backend, len(block), block.count
    heaviest = 0 if block.weights is None else int(block.weights.argmax())
    # Sums of pixels are exact, so they need no shift before their mean is taken.
    unshifted = isinstance(block.values, np.ndarray) and block.values.dtype.itemsize == 1 and block.weights is None
    origin = (
        np.zeros(block.width) if unshifted else to_host(block.values[heaviest : heaviest + 1, :])[0].astype(np.float64)
    )
    weights = backend.put(np.ones(n_rows) if block.weights is None else block.weights)
    roots = backend.xp.sqrt(weights)[:, None]
    offset, squares = np.empty((2, block.width))
    alive = np.ones(block.width, bool)
    alive[list(dead)] = False

    def work(columns: slice) -> Array:
        gram = backend.put(np.zeros((n_rows, n_rows)))
        with np.errstate(all="ignore"):
            for span, slab in _column_slabs(block, columns, None if unshifted else origin):
                mean = weights @ slab / count
                slab -= mean
                if block.weights is not None:
                    slab *= roots
                offset[span], squares[span] = to_host(mean), to_host(backend.squares(slab))
                part = Moments(n_rows, count, origin[span], offset[span], squares[span])
                if not request.center:
                    slab += roots * backend.put(part.origin + part.offset)
                spread = spreads(part, request.center, request.ddof, rounding) * alive[span]
                if request.scale or request.column_weights is not None or not spread.all():
                    factors = request.weights_of(span) / divisors_for(spread, request.scale)
                    slab *= backend.put(np.where(spread > 0, factors, 0.0))
                gram += backend.cross(slab.T)
        return to_host(gram)

    gram, *others = _over_columns(block, work)
    with np.errstate(all="ignore"):
        for other in others:
            gram += other
    return Moments(n_rows, count, origin, offset, flag_underflow(squares, block, origin)), gram


def _combinations(
    block: Block, scaling: Scaling, left: Array, columns: slice, out: Array | None = None
) -> Iterator[tuple[slice, Matrix]]:
    """leftᵀ·√W·Z, a slab of columns at a time. On the host it is written straight into `out`, if that is given."""
    backend = block.backend
    mix = left.T if block.weights is None else left.T * np.sqrt(block.weights)
    if out is not None and scaling.centre.any():
        # Combinations of centred rows sum to zero. Making that exact lets columns near zero skip their centring.
        shares = np.full(len(block), 1.0) if block.weights is None else block.weights
        mix = mix - mix.sum(axis=1, keepdims=True) * (shares / block.count)
    combine, sums = backend.put(np.ascontiguousarray(mix)), backend.put(mix.sum(axis=1, keepdims=True))
    multiplier = backend.put(scaling.multiplier)
    rescaled = scaling.changes_units or not scaling.spread.all()
    near = (np.abs(scaling.centre * scaling.multiplier) <= 20 * np.sqrt(scaling.variances)).all()
    origin = None if out is not None and near else scaling.centre
    for span, slab in _column_slabs(block, columns, origin):
        combined = np.matmul(combine, slab, out=out[:, span]) if out is not None and backend.on_host else combine @ slab
        if out is None:
            combined -= sums * backend.put(scaling.remainder[span])
        if rescaled:
            combined *= multiplier[span]
        yield span, combined


def _rotated_cross(block: Block, scaling: Scaling, left: Array) -> Array:
    def work(columns: slice) -> Array:
        return to_host(sum(block.backend.cross(part.T) for _, part in _combinations(block, scaling, left, columns)))

    return np.sum(_over_columns(block, work), axis=0) / scaling.divisor


def _directions(block: Block, scaling: Scaling, left: Array, room: int) -> Array:
    """Zᵀ·√W·left in the first columns of a (columns, room) array."""
    directions = np.empty((room, block.width))

    def work(columns: slice) -> None:
        for span, part in _combinations(block, scaling, left, columns, directions[: left.shape[1]]):
            if not block.backend.on_host:
                directions[: left.shape[1], span] = to_host(part)

    _over_columns(block, work)
    return directions.T
