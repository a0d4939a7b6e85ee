"""The kernels for sparse rows: when they are faster than SciPy and BLAS, and how a matrix is handed to them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._arguments import check_sparse
from eigenlens._core import kernels
from eigenlens._core.backend import Array, Matrix, is_sparse
from eigenlens._core.blocks import Block, spans

# The product kernel multiplies this many vectors at once.
VECTORS = 4
_PANEL_ROWS = 2048
# Fuller rows than this are faster made dense for BLAS, and a wider row of the result leaves the cache.
_FULLEST, _WIDEST = 0.2, 8192


@dataclass(frozen=True)
class CheckedRows:
    """A CSR matrix in the types that the kernels read. They trust its indices, so `of` checks them."""

    pointers: Array
    indices: Array
    cells: Array
    width: int

    @classmethod
    def of(cls, matrix: Matrix) -> CheckedRows:
        check_sparse(matrix)
        index_type = np.int32 if matrix.indices.dtype == np.int32 else np.int64
        cell_type = np.float32 if matrix.dtype == np.float32 else np.float64
        indices = np.require(matrix.indices, index_type, ["CONTIGUOUS", "ALIGNED"])
        cells = np.require(matrix.data, cell_type, ["CONTIGUOUS", "ALIGNED"])
        return cls(matrix.indptr.astype(np.int64), indices, cells, matrix.shape[1])

    def rows(self, span: slice) -> CheckedRows:
        return replace(self, pointers=self.pointers[span.start : span.stop + 1])

    @property
    def parts(self) -> tuple[Array, Array, Array, int]:
        return self.pointers, self.indices, self.cells, self.width

    def there_and_back(self, columns: Array, offsets: Array, weights: Array | None) -> tuple[Array, Array]:
        """The scores S = W·(X·columns + offsets), and Xᵀ·S."""
        scores, total = np.empty((len(self.pointers) - 1, columns.shape[1])), np.empty(columns.shape)
        offsets = np.broadcast_to(offsets, scores.shape)
        weights = None if weights is None else np.ascontiguousarray(weights)
        for group in spans(columns.shape[1], VECTORS):
            these, out = _filled_out(offsets[:, group]), np.empty((self.width, VECTORS))
            kernels.compiled.sparse_product(self.parts, weights, _filled_out(columns[:, group]), these, out)
            count = group.stop - group.start
            scores[:, group], total[:, group] = these[:, :count], out[:, :count]
        return scores, total


def suits_cross(block: Block) -> bool:
    if kernels.compiled is None or not block.backend.on_host or not is_sparse(block.values):
        return False
    return block.width <= _WIDEST and block.values.nnz <= _FULLEST * len(block) * block.width


def shifted_cross(block: Block, origin: Array) -> tuple[Array, Array]:
    """The weighted cross-product and column sums of `rows - origin`. A column with an origin costs as if full."""
    checked, origin = CheckedRows.of(block.values), np.ascontiguousarray(origin)
    out = np.zeros((block.width + 1, block.width))
    for span in spans(len(block), _PANEL_ROWS):
        roots = None if block.weights is None else np.sqrt(block.weights[span])
        kernels.compiled.sparse_cross(checked.rows(span).parts, origin, roots, out)
    half = out[:-1]
    return half + half.T, out[-1].copy()


def _filled_out(columns: Array) -> Array:
    filled = np.zeros((len(columns), VECTORS))
    filled[:, : columns.shape[1]] = columns
    return filled
