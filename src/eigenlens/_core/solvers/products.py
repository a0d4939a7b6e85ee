"""Products with the covariance matrix, which is never formed: centring and scaling happen inside them."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse, to_host
from eigenlens._core.blocks import Block, Blocks, spans
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._core.threads import thread_map, thread_spans

# Takes vectors as rows, (count, columns), and returns each times the covariance matrix.
Product = Callable[[Array], Array]

# Subtracting the mean after a product loses about |mean| / spread of the precision. Past this, subtract it first.
_MOST_IMPLICIT_OFFSET = 20.0


def covariance_product(blocks: Blocks, scaling: Scaling) -> tuple[Product, float]:
    """The product, and the factor by which implicit centring magnifies its rounding error."""
    with np.errstate(divide="ignore", invalid="ignore"):
        offsets = np.where(scaling.spread > 0, np.abs(scaling.centre) / scaling.spread, 0.0)
    far = offsets > _MOST_IMPLICIT_OFFSET
    if blocks.whole is not None and is_sparse(blocks.whole.values):
        unscaled = _sparse_product(blocks.whole, scaling, far)
    else:
        unscaled = _dense_product(blocks, scaling, bool(far.any()))
    multiplier, divisor = scaling.multiplier, scaling.divisor
    magnification = 1 + float(offsets[~far].max(initial=0.0))
    return lambda vectors: unscaled(vectors * multiplier) * (multiplier / divisor), magnification


def _dense_product(blocks: Blocks, scaling: Scaling, shift_first: bool) -> Product:
    centre, remainder = scaling.centre, scaling.remainder

    def step(block: Block, vectors: Array) -> Array:
        backend, values = block.backend, block.values
        # Both products are taken while a slab is in cache.
        rows = block.slab_rows(64 if block.width <= 1 << 15 else 16)
        if not shift_first and block.weights is None and backend.on_host and _blas_ready(values):
            ones = np.ones(rows)
            slabs = ((values[span], ones[: span.stop - span.start]) for span in spans(len(block), rows))
            left = centre
        else:
            slabs, left = block.shifted_slabs(centre, rows), remainder  # type: ignore[assignment]
        columns, bias = backend.put(np.ascontiguousarray(vectors.T)), backend.put(vectors @ left)
        total, sums = backend.put(np.zeros(vectors.shape)), backend.put(np.zeros(len(vectors)))
        for slab, roots in slabs:
            scores = slab @ columns
            scores -= roots[:, None] * bias
            total += scores.T @ slab
            sums += roots @ scores
        return to_host(total) - to_host(sums)[:, None] * left

    return lambda vectors: blocks.reduce(lambda block: step(block, vectors), operator.add)


def _blas_ready(values: Matrix) -> bool:
    return (
        isinstance(values, np.ndarray)
        and values.dtype == np.float64
        and 8 in values.strides
        and min(values.strides) > 0
    )


def _sparse_product(block: Block, scaling: Scaling, far: Array) -> Product:
    """Columns far from zero are nearly full, so they are centred as dense columns and the rest stay sparse."""
    matrix = block.values.astype(np.float64, copy=False)
    full = np.flatnonzero(far)
    dense = matrix[:, full].toarray() - scaling.centre[full] - scaling.remainder[full] if len(full) else None
    centre = np.where(far, 0.0, scaling.centre)
    parts = [(span, *_row_views(matrix, span)) for span in thread_spans(len(block), matrix.nnz)]

    def product(vectors: Array) -> Array:
        columns = np.ascontiguousarray(np.where(far, 0.0, vectors).T)
        bias = centre @ columns

        def work(part: tuple[slice, Matrix, Matrix]) -> Array:
            span, rows, transposed = part
            scores = rows @ columns - bias
            if dense is not None:
                scores += dense[span] @ vectors[:, full].T
            if block.weights is not None:
                scores *= block.weights[span, None]
            total = transposed @ scores - centre[:, None] * scores.sum(axis=0)
            if dense is not None:
                total[full] = dense[span].T @ scores
            return total

        return np.sum(thread_map(work, parts), axis=0).T

    return product


def _row_views(matrix: Matrix, span: slice) -> tuple[Matrix, Matrix]:
    """Some rows of a CSR matrix and their transpose, sharing its cells. SciPy's own slices would copy them."""
    from scipy.sparse import csc_array, csr_array

    pointers = matrix.indptr[span.start : span.stop + 1]
    cells, shape = slice(pointers[0], pointers[-1]), (span.stop - span.start, matrix.shape[1])
    views = csr_array(shape), csc_array(shape[::-1])
    for view in views:
        view.data, view.indices, view.indptr = matrix.data[cells], matrix.indices[cells], pointers - pointers[0]
    return views
