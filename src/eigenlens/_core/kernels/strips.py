"""The kernels for dense data with hundreds of columns: when they beat BLAS, and how a block is handed to them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenlens._core import kernels
from eigenlens._core.backend import Array, is_bfloat16, is_sparse, to_host
from eigenlens._core.blocks import Block, spans

# The kernels' results are padded to a multiple of this many columns.
_COMMON_STRIP = 48
_READ_IN_PLACE = (np.float64, np.float32, np.float16, np.uint8)
# One call does about this many multiplications, so that Ctrl-C is heard between calls.
_PRODUCTS_PER_CALL = 1 << 32
# With fewer rows, a call would spend its time on the result.
_FEWEST_ROWS = 1024
# More directions than this do not stay in the cache, and BLAS blocks them better.
_MOST_FORWARD_CELLS = 1 << 19


def suits(block: Block) -> bool:
    """The portable build is slower than BLAS, whose loops are written for the processor."""
    compiled = kernels.compiled is not None and kernels.compiled.instructions() != "portable"
    return compiled and block.backend.on_host and not is_sparse(block.values)


def suits_scores(block: Block, n_scores: int) -> bool:
    """Rows are scored a few at a time, so the kernel wants each row's cells side by side."""
    values = block.values
    by_row = isinstance(values, np.ndarray) and values.strides[1] == values.itemsize
    return by_row and suits(block) and block.width * n_scores <= _MOST_FORWARD_CELLS


def shifted_cross(block: Block, origin: Array) -> tuple[Array, Array, Array]:
    """The weighted cross-product and column sums of `rows - origin`, worked in the origin's type.

    For float32 the third result is the diagonal once more, worked in float64.
    """
    width, padded = block.width, _padded(block.width)
    origin, out = np.ascontiguousarray(origin), np.zeros((padded + 2, padded))
    for span, cells in _readable_parts(block, width):
        roots = None if block.weights is None else np.sqrt(block.weights[span])
        kernels.compiled.strip_cross(cells, origin, roots, out)
    return out[:width, :width], out[-2, :width].copy(), out[-1, :width].copy()


def byte_cross(block: Block) -> tuple[Array, Array]:
    """The cross-product and column sums of unweighted bytes less 128, which are exact."""
    width, padded = block.width, _padded(block.width)
    if block.values.strides[1] != 1 or not kernels.compiled.multiplies_bytes():
        return shifted_cross(block, np.full(width, 128, np.float32))[:2]
    out = np.zeros((padded + 2, padded))
    for _, cells in _readable_parts(block, width // 4):
        kernels.compiled.byte_cross(cells, out)
    return out[:width, :width], out[-2, :width].copy()


def write_scores(block: Block, origin: Array, forward: Array, bias: Array, out: Array) -> None:
    """out = (rows - origin)·forward - bias, worked in the type of `out`."""
    count = forward.shape[1]
    origin, padded = np.ascontiguousarray(origin, out.dtype), np.zeros((block.width, _padded(count)), out.dtype)
    padded[:, :count] = forward
    for span, cells in _readable_parts(block, count):
        kernels.compiled.strip_scores(cells, origin, padded, bias, out[span])


def _padded(count: int) -> int:
    return count + -count % _COMMON_STRIP


def _readable_parts(block: Block, products_per_cell: int) -> Iterator[tuple[slice, Any]]:
    """The usual types are read where they lie, in any layout. Anything else is converted a slab at a time."""
    values, bfloat = block.values, is_bfloat16(block.values)
    known = bfloat or values.dtype in _READ_IN_PLACE
    in_place = known and isinstance(values, np.ndarray) and values.flags.aligned
    step = _PRODUCTS_PER_CALL // (block.width * max(products_per_cell, 1)) if in_place else block.slab_rows()
    for span in spans(len(block), max(step, _FEWEST_ROWS)):
        part = np.require(to_host(values[span, :]), values.dtype if known else np.float64, ["ALIGNED"])
        yield span, part.view(np.uint16) if bfloat else part
