"""Exact cross-products of 8-bit pixels, at the speed of float32.

A value less 128 is at most 2^7 in size, so a sum of 1,024 products is at most 2^24, which float32 holds exactly. Those
sums are added in float64, and centred as integers, so nothing is rounded until the last division.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.blocks import Block, spans
from eigenlens._core.kernels import strips

MIDDLE = 128
_EXACT_TERMS = 1024
# Centring the rows' cross-product reaches rows² · columns · 2^16, which must fit in an int64.
_MOST_FOR_INTEGERS = 1 << 47


def are_pixels(block: Block) -> bool:
    values = block.values
    return (
        isinstance(values, np.ndarray) and values.dtype == np.uint8 and block.weights is None and block.backend.on_host
    )


def can_centre_rows(block: Block) -> bool:
    return len(block) ** 2 * block.width < _MOST_FOR_INTEGERS


def cross_about_mean(block: Block) -> tuple[Array, Array, Array]:
    """The whole number nearest each column's mean, and the cross-product and column sums of the rows less that."""
    count, width = len(block), block.width
    if strips.suits(block):
        cross, sums = strips.byte_cross(block)
    else:
        cross, sums = np.zeros((width, width)), np.zeros(width)
        for _, slab in _slabs(block.values):
            cross += np.dot(slab.T, slab)
            sums += np.ones(len(slab), np.float32) @ slab
    shift = np.round(sums / count)
    cross -= np.outer(sums, shift)
    sums -= count * shift
    cross -= np.outer(shift, sums)
    return MIDDLE + shift, cross, sums


def cross_of_rows(values: Array) -> tuple[Array, Array, Array]:
    """For the values less 128: the rows' cross-product, and each column's mean and centred sum of squares."""
    count, width = values.shape
    cross, (sums, squares) = np.zeros((count, count)), np.empty((2, width))
    for span, slab in _slabs(values.T):
        cross += np.dot(slab.T, slab)
        sums[span] = slab @ np.ones(count, np.float32)
        squares[span] = np.einsum("ij,ij->i", slab, slab, dtype=np.float32 if count <= _EXACT_TERMS else np.float64)
    return cross, sums / count, (count * squares - sums**2) / count


def centred(cross: Array) -> Array:
    """The rows' cross-product, as if each column's mean had been taken away first."""
    whole, count = cross.astype(np.int64), len(cross)
    totals = whole.sum(axis=0)
    return (count * (count * whole - totals - totals[:, None]) + totals.sum()) / count**2


def _slabs(values: Array) -> Iterator[tuple[slice, Array]]:
    """Rows less 128, in float32. A slab is overwritten by the next one."""
    buffer = np.empty_like(values[:_EXACT_TERMS], np.float32)
    for span in spans(len(values), _EXACT_TERMS):
        slab = buffer[: span.stop - span.start]
        slab[...] = values[span]
        slab -= MIDDLE
        yield span, slab
