"""The kernels for dense data: when they are faster than BLAS, and how a block is handed to them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core import kernels
from eigenlens._core.backend import Array, is_float32, is_sparse, to_host
from eigenlens._core.blocks import Block, spans

# The most columns at which the kernels were measured to beat BLAS, which multiplies float32 twice as fast.
_WIDEST = 144
_WIDEST_FLOAT32 = {"portable": 0, "AVX2": 64, "AVX-512": 64}
_MOST_SCORES = 32
# The kernel reads the directions in whole vectors of this many.
_WIDE_LANES = 8
# One call reads this many cells, so that Ctrl-C is heard between calls.
_CELLS_PER_CALL = 1 << 22


def suits(block: Block, n_scores: int = 0) -> bool:
    if kernels.compiled is None or not block.backend.on_host or is_sparse(block.values) or n_scores > _MOST_SCORES:
        return False
    single = is_float32(block.values) or block.values.dtype == np.uint8
    return block.width <= (_WIDEST_FLOAT32[kernels.compiled.instructions()] if single else _WIDEST)


def shifted_cross(block: Block, origin: Array) -> tuple[Array, Array]:
    """The weighted cross-product and column sums of `rows - origin`, in float64."""
    origin, out = np.ascontiguousarray(origin), np.zeros((block.width + 1, block.width))
    for span, cells in _readable_parts(block):
        kernels.compiled.dense_cross(
            cells, origin, None if block.weights is None else np.sqrt(block.weights[span]), out
        )
    upper = out[:-1]
    cross = upper + upper.T
    np.fill_diagonal(cross, upper.diagonal())
    return cross, out[-1]


def write_scores(block: Block, origin: Array, forward: Array, bias: Array, out: Array) -> None:
    """out = (rows - origin)·forward - bias, worked in float64."""
    padded, origin = _padded(forward), np.ascontiguousarray(origin)
    for span, cells in _readable_parts(block):
        kernels.compiled.dense_scores(cells, origin, padded, bias, out[span])


def suits_product(block: Block, n_vectors: int) -> bool:
    """The kernel takes few rows at a time, so it wants each row's cells side by side."""
    if kernels.compiled is None or kernels.compiled.instructions() == "portable" or n_vectors > _WIDE_LANES:
        return False
    values = block.values
    return block.backend.on_host and isinstance(values, np.ndarray) and values.strides[1] == values.itemsize


def there_and_back(block: Block, origin: Array, columns: Array, bias: Array) -> tuple[Array, Array]:
    """With Z = rows - origin and the scores S = W·(Z·columns - bias): Sᵀ·Z, and the column sums of S."""
    count, out = len(bias), np.zeros((block.width + 1, _WIDE_LANES))
    origin, columns, bias = np.ascontiguousarray(origin), _padded(columns), _padded(bias[None])
    for span, cells in _readable_parts(block):
        weights = None if block.weights is None else np.ascontiguousarray(block.weights[span])
        kernels.compiled.dense_product(cells, origin, weights, columns, bias, out)
    return out[:-1, :count].T, out[-1, :count]


def _padded(columns: Array) -> Array:
    return np.ascontiguousarray(np.pad(columns, [(0, 0), (0, -columns.shape[1] % _WIDE_LANES)]))


def _readable_parts(block: Block) -> Iterator[tuple[slice, Array]]:
    """Floats of any layout are read where they lie. Anything else is converted a slab at a time."""
    values = block.values
    in_place = isinstance(values, np.ndarray) and values.dtype in (np.float32, np.float64) and values.flags.aligned
    for span in spans(len(block), _CELLS_PER_CALL // block.width if in_place else block.slab_rows()):
        part = to_host(values[span, :])
        yield span, part if in_place else np.require(part, np.float64, ["ALIGNED"])
