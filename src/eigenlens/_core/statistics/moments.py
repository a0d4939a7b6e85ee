"""The mergeable summary that threads, streams, `partial_fit` and clusters share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenlens._core.backend import EPS, EPS32, Array, is_float32, is_sparse, to_host
from eigenlens._core.blocks import Block, Blocks, rounding_of, spans
from eigenlens._core.kernels import dense, sparse, strips
from eigenlens._core.statistics import pixels

# Stands in for a sum of squares that underflowed, so that the column does not pass for a constant.
UNDERFLOWED = float(np.finfo(np.float64).tiny)
# An origin is near enough when removing the mean cancels less than this factor of the sum of squares.
_MOST_CANCELLATION = 4.0


@dataclass(frozen=True)
class Moments:
    """Count, mean and centred cross-product of some rows.

    The mean is `origin + offset`, with the origin near the data, so a large offset costs no digits.
    """

    n_rows: int
    count: float  # the sum of the weights
    origin: Array  # (columns,)
    offset: Array  # (columns,)
    scatter: Array  # (columns, columns), or its diagonal alone
    precision: float = EPS  # of the arithmetic that formed the products

    @property
    def squares(self) -> Array:
        return self.scatter if self.scatter.ndim == 1 else self.scatter.diagonal()

    def merge(self, other: Moments) -> Moments:
        """Moments of both sets of rows together (Chan, Golub and LeVeque, 1979)."""
        n_rows, count = self.n_rows + other.n_rows, self.count + other.count
        if not self.count or not other.count:
            kept = self if self.count else other
            return Moments(n_rows, count, kept.origin, kept.offset, kept.scatter, kept.precision)
        # Measuring from the heavier side's origin keeps one stray row from becoming the origin of all.
        near, far = (self, other) if self.count >= other.count else (other, self)
        with np.errstate(all="ignore"):
            gap = (far.origin - near.origin) + (far.offset - near.offset)
            # Each scatter is about its own mean; this adds the spread of the two means.
            scatter = _outer(gap * np.sqrt(near.count * far.count / count), self.scatter.ndim == 2)
            scatter += near.scatter
            scatter += far.scatter
            offset = near.offset + gap * (far.count / count)
        return Moments(n_rows, count, near.origin, offset, scatter, max(self.precision, other.precision))


def moments_of(blocks: Blocks, *, full: bool = True, allow_single: bool = True) -> Moments:
    """One pass. `full=False` gives the diagonal alone; `allow_single` multiplies float32 data in float32."""
    step = partial(_summarise, full=full, allow_single=allow_single and full)
    if blocks.whole is not None and not full and is_sparse(blocks.whole.values):
        return _sparse_moments(blocks.whole)
    return blocks.reduce(step, Moments.merge, 2 * blocks.n_columns**2 if full else 0)


def flag_underflow(squares: Array, block: Block, origin: Array) -> Array:
    """Sums of squares in which a zero means that the column really is constant."""
    if np.count_nonzero(squares) == len(squares):
        return squares
    suspects = np.flatnonzero((squares == 0) & (np.abs(origin) < 1e-140))
    if not len(suspects) or rounding_of(block.values) != EPS:
        return squares
    varies = _varies(block, origin, suspects)
    flagged = squares.copy()
    flagged[suspects[varies]] = UNDERFLOWED
    return flagged


def _varies(block: Block, origin: Array, columns: Array) -> Array:
    backend = block.backend
    if isinstance(block.values, np.ndarray) and block.weights is None:
        parts = spans(len(block), block.slab_rows())
        return np.any([(block.values[span][:, columns] != origin[columns]).any(axis=0) for span in parts], axis=0)
    reach = backend.put(np.zeros(block.width))
    for slab, _ in block.shifted_slabs(origin, block.slab_rows()):
        reach += backend.xp.sum(backend.xp.abs(slab), axis=0)
    return to_host(reach)[columns] > 0


def _outer(vector: Array, full: bool) -> Array:
    return vector[:, None] * vector if full else vector * vector


def _summarise(block: Block, full: bool, allow_single: bool) -> Moments:
    if not block.count:
        zeros = np.zeros(block.width)
        return Moments(len(block), 0.0, zeros, zeros, _outer(zeros, full))
    kernel = _kernel_for(block) if full else None
    if full and kernel is None and pixels.are_pixels(block):
        return _centred(block, *pixels.cross_about_mean(block))
    # Small inputs gain nothing from float32 products.
    single = allow_single and len(block) > 4096 and block.backend.on_host and is_float32(block.values)

    def about(origin: Array) -> Moments:
        if kernel is not None:
            return _centred(block, origin, *kernel(block, origin))
        origin = origin.astype(np.float32 if single else np.float64, copy=False)
        return _in_strips(block, origin) if full and strips.suits(block) else _in_slabs(block, origin, full)

    with np.errstate(all="ignore"):
        moments = about(_typical_row(block))
        if moments.precision != EPS and not _within_float32(block, moments):
            single = False
            moments = about(moments.origin)
        far = moments.offset**2 > _MOST_CANCELLATION / moments.count * moments.squares
        if np.count_nonzero(far):
            # The other columns stay where they are, since an origin of zero keeps a sparse column sparse.
            moments = about(moments.origin + moments.offset * far)
    squares = moments.squares
    if (flagged := flag_underflow(squares, block, moments.origin)) is not squares:
        moments.scatter[np.diag_indices(block.width, moments.scatter.ndim)] = flagged
    return moments


def _kernel_for(block: Block) -> Callable[[Block, Array], tuple[Array, Array]] | None:
    if dense.suits(block):
        return dense.shifted_cross
    return sparse.shifted_cross if sparse.suits_cross(block) else None


def _centred(block: Block, origin: Array, products: Array, sums: Array, precision: float = EPS) -> Moments:
    """From the products and sums of the rows less the origin. The products are overwritten."""
    count = block.count
    offset = sums / count
    products -= _outer(offset * count**0.5, products.ndim == 2)
    return Moments(len(block), count, origin, offset, products, precision)


def _within_float32(block: Block, moments: Moments) -> bool:
    """Whether no square overflowed or underflowed in single precision."""
    small = np.flatnonzero(moments.squares < 1e-28 * moments.count)
    return bool(np.isfinite(moments.squares).all()) and not (len(small) and _varies(block, moments.origin, small).any())


def _typical_row(block: Block) -> Array:
    """Medians of rows spread over the block: values that occur, so a constant column shifts to exactly zero."""
    size = 63 if len(block) > 4096 else 15
    if block.weights is None or not isinstance(block.values, np.ndarray):
        sample = to_host(block.values[0 : len(block) : max(1, len(block) // size), :])
    else:
        counted = np.flatnonzero(block.weights)
        sample = block.values[counted[:: max(1, len(counted) // size)]]
    return np.sort(sample.astype(np.float64, copy=False), axis=0)[len(sample) // 2]


def _in_strips(block: Block, origin: Array) -> Moments:
    """By the kernel, in the origin's precision."""
    products, sums, squares = strips.shifted_cross(block, origin)
    precision = _measured_precision(products, squares) if origin.dtype == np.float32 else EPS
    return _centred(block, origin.astype(np.float64), products, sums, precision)


def _in_slabs(block: Block, origin: Array, full: bool) -> Moments:
    """By BLAS or on a device, in the origin's precision."""
    backend, width, dtype = block.backend, block.width, origin.dtype.type
    origin = origin.astype(np.float64, copy=False)
    # A slab of few rows would spend its time adding up p x p results.
    fewest = min(8 * width, 8192, max(len(block) // 8, width, 256)) if full else 1
    single, products, total, precision = dtype is np.float32, None, None, EPS
    slabs = block.shifted_slabs(origin, block.slab_rows(fewest, np.dtype(dtype).itemsize), dtype)
    for number, (slab, roots) in enumerate(slabs):
        product = backend.cross(slab) if full else backend.squares(slab)
        sums = _single_sums(slab, roots, block.weights is None) if single else roots @ slab
        if single and number % 16 == 0:
            squares = np.einsum("ij,ij->j", slab, slab, dtype=np.float64)
            precision = max(precision, _measured_precision(product, squares))
        if products is None:
            products, total = backend.put(product), backend.put(sums)
        else:
            products += product
            total += sums
    return _centred(block, origin, to_host(products), to_host(total), precision)


def _single_sums(slab: Array, roots: Array, unweighted: bool) -> Array:
    """Column sums of a float32 slab. One long float32 sum would drift, so runs of 32 are summed in float64."""
    bulk = len(slab) // 32 * 32 if unweighted and slab.flags.c_contiguous else 0
    sums = np.einsum("i,ij->j", roots[bulk:], slab[bulk:], dtype=np.float64)
    if bulk:
        runs = roots[:32] @ slab[:bulk].reshape(32, -1)
        sums += runs.reshape(-1, slab.shape[1]).sum(axis=0, dtype=np.float64)
    return sums


def _measured_precision(product: Array, exact: Array) -> float:
    """How far float32 sums of squares are from float64 ones. Data of few distinct values rounds the same way each
    time, and can be fifty times worse than theory suggests for random rounding."""
    return max(EPS32, float((np.abs(product.diagonal() - exact) / np.where(exact > 0, exact, 1.0)).max()))


def _sparse_moments(block: Block) -> Moments:
    """Column moments from the stored cells of a CSR matrix; each absent cell lies one mean below the mean."""
    matrix, width, count = block.values, block.width, block.count
    weights = np.ones(len(block)) if block.weights is None else block.weights
    stored, sums, squares = np.zeros((3, width))
    varies = np.zeros(width, bool)
    with np.errstate(all="ignore"):
        origin = matrix.T @ weights / count
        for span in spans(len(block), max(1, (1 << 18) * len(block) // max(matrix.nnz, 1))):
            cells = slice(matrix.indptr[span.start], matrix.indptr[span.stop])
            columns = matrix.indices[cells].astype(np.intp)
            weight = np.repeat(weights[span], np.diff(matrix.indptr[span.start : span.stop + 1]))
            shifted = matrix.data[cells] - origin[columns]
            stored += np.bincount(columns, weight, width)
            weight *= shifted
            varies[columns[weight != 0]] = True
            sums += np.bincount(columns, weight, width)
            squares += np.bincount(columns, weight * shifted, width)
        absent = np.where(count - stored > 1e-12 * count, count - stored, 0.0)
        offset = (sums - absent * origin) / count
        squares += absent * origin**2
        scatter = np.where((squares == 0) & varies, UNDERFLOWED, squares - count * offset**2)
    return Moments(len(block), count, origin, offset, scatter)
