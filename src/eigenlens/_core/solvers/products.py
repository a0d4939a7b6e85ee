"""Products with the covariance matrix, which is never formed: centring and scaling happen inside them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens._core import kernels
from eigenlens._core.backend import Array, Matrix, is_sparse, to_host
from eigenlens._core.blocks import Block, Blocks, spans, sparse_rows
from eigenlens._core.kernels import dense as dense_kernels
from eigenlens._core.kernels.sparse import CheckedRows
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
        if dense_kernels.suits_product(block, len(vectors)):
            total, sums = dense_kernels.there_and_back(block, centre, vectors.T, vectors @ remainder)
            return total - sums[:, None] * remainder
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
    matrix, full = block.values, np.flatnonzero(far)
    dense = matrix[:, full].toarray() - scaling.centre[full] - scaling.remainder[full] if len(full) else None
    centre = np.where(far, 0.0, scaling.centre)
    rows_at = _SciPyRows.of(matrix) if kernels.compiled is None else CheckedRows.of(matrix).rows
    parts = [(span, rows_at(span)) for span in thread_spans(len(block), matrix.nnz)]

    def product(vectors: Array) -> Array:
        columns = np.ascontiguousarray(np.where(far, 0.0, vectors).T)
        bias = centre @ columns

        def work(part: tuple[slice, _SciPyRows | CheckedRows]) -> Array:
            span, rows = part
            offsets = -bias if dense is None else dense[span] @ vectors[:, full].T - bias
            scores, total = rows.there_and_back(
                columns, offsets, None if block.weights is None else block.weights[span]
            )
            total -= np.outer(centre, np.ones(len(scores)) @ scores)
            if dense is not None:
                total[full] = dense[span].T @ scores
            return total

        return np.sum(thread_map(work, parts), axis=0).T

    return product


@dataclass(frozen=True)
class _SciPyRows:
    """Stands in for the kernel where it was not built."""

    rows: Matrix
    transposed: Matrix

    @classmethod
    def of(cls, matrix: Matrix) -> Callable[[slice], _SciPyRows]:
        doubles = matrix.astype(np.float64, copy=False)
        return lambda span: cls(sparse_rows(doubles, span), sparse_rows(doubles, span, transposed=True))

    def there_and_back(self, columns: Array, offsets: Array, weights: Array | None) -> tuple[Array, Array]:
        scores = self.rows @ columns + offsets
        if weights is not None:
            scores *= weights[:, None]
        return scores, self.transposed @ scores
