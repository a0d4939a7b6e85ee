"""Data as the solvers see it: a re-readable sequence of row blocks."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from eigenlens._core.backend import EPS, EPS32, Array, Backend, Matrix, backend_of, is_float32, is_sparse, to_host
from eigenlens._core.threads import SMALLEST_THREADED, thread_map, thread_spans

Summary = TypeVar("Summary")
Fold = Callable[[Callable[["Block"], Any], Callable[[Any, Any], Any]], Any]


@dataclass(frozen=True)
class Block:
    """Some rows, their weights, and the backend that should multiply them."""

    values: Matrix  # (rows, columns), of any real dtype; never written to
    weights: Array | None
    backend: Backend

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def count(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    def given_to(self, step: Callable[[Block], Summary]) -> Summary:
        with self.backend.active():
            return step(self)

    def rows(self, span: slice) -> Block:
        if span.stop - span.start == len(self):
            return self
        values = sparse_rows(self.values, span) if is_sparse(self.values) else self.values[span, :]
        return Block(values, None if self.weights is None else self.weights[span], self.backend)

    def slab_rows(self, fewest: int = 1, itemsize: int = 8) -> int:
        return max(fewest, self.backend.slab_bytes // (self.width * itemsize), 1)

    def shifted_slabs(self, origin: Array, rows: int, dtype: Any = np.float64) -> Iterator[tuple[Matrix, Matrix]]:
        """Slabs of √weight·(row - origin), each with its √weight. A slab is overwritten by the next one."""
        backend, rows = self.backend, min(rows, len(self))
        if (
            self.weights is None
            and isinstance(self.values, np.ndarray)
            and backend.on_host
            and self.values.size < 1 << 14
        ):
            yield np.subtract(self.values, origin, dtype=dtype), np.full(len(self), 1, dtype)
            return
        roots = np.ones(rows) if self.weights is None else np.sqrt(self.weights)
        if backend.on_host:
            roots, subtract = roots.astype(dtype, copy=False), _subtractor(self.values, origin.astype(dtype), rows)
        else:
            roots, shift = backend.put(roots), backend.put(origin)
        for span in spans(len(self), rows):
            part = self.values[span, :]
            slab = subtract(to_host(part)) if backend.on_host else backend.put(part) - shift
            if self.weights is None:
                yield slab, roots[: span.stop - span.start]
            else:
                slab *= roots[span][:, None]
                yield slab, roots[span]


def spans(length: int, step: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + step, length)) for first in range(start, length, max(step, 1)))


def sparse_rows(matrix: Matrix, span: slice, transposed: bool = False) -> Matrix:
    """Some rows of a CSR matrix, sharing its cells. SciPy's own slices and transposes would copy them."""
    from scipy.sparse import csc_array, csr_array

    pointers = matrix.indptr[span.start : span.stop + 1]
    cells, shape = slice(pointers[0], pointers[-1]), (span.stop - span.start, matrix.shape[1])
    view = csc_array(shape[::-1]) if transposed else csr_array(shape)
    view.data, view.indices, view.indptr = matrix.data[cells], matrix.indices[cells], pointers - pointers[0]
    return view


def _subtractor(values: Matrix, origin: Array, rows: int) -> Callable[[Array], Array]:
    """`part - origin` into one reused buffer, laid out like the data."""
    width = len(origin)
    by_column = isinstance(values, np.ndarray) and abs(values.strides[0]) < abs(values.strides[1])
    buffer = np.empty((rows, width), origin.dtype, order="F" if by_column else "C")
    # NumPy's inner loop runs along a row, so narrow rows are subtracted many at a time.
    repeat = 1024 // width if width < 128 and rows > 1024 and not by_column else 1
    tiled = np.tile(origin, repeat) if repeat > 1 else origin

    def subtract(part: Array) -> Array:
        slab = buffer[: len(part)]
        bulk = len(part) // repeat * repeat if repeat > 1 and part.flags.c_contiguous else 0
        if bulk:
            np.subtract(part[:bulk].reshape(-1, len(tiled)), tiled, out=slab[:bulk].reshape(-1, len(tiled)))
        np.subtract(part[bulk:], origin, out=slab[bulk:])
        return slab

    return subtract


@dataclass(frozen=True)
class Blocks:
    """All the rows. `fold(step, merge)` summarises each block where it lives and merges the summaries."""

    n_columns: int
    fold: Fold
    rounding: float = EPS  # the relative precision of the stored values; 0 for integers
    whole: Block | None = None  # the only block, when all rows can be addressed at once
    threaded: bool = True  # False for small data, and where a scheduler already runs one block per core

    @classmethod
    def of(cls, values: Matrix, weights: Array | None = None, backend: Backend | None = None) -> Blocks:
        block = Block(values, weights, backend or backend_of(values))
        threaded = len(block) * block.width >= SMALLEST_THREADED
        return cls(block.width, lambda step, _: block.given_to(step), rounding_of(values), block, threaded)

    def reduce(
        self, step: Callable[[Block], Summary], merge: Callable[[Summary, Summary], Summary], scratch_cells: int = 0
    ) -> Summary:
        """`fold`, with each block shared among threads that each need `scratch_cells` of their own."""

        def in_threads(block: Block) -> Summary:
            cells = len(block) * block.width
            parts = thread_spans(len(block), cells, cells // max(scratch_cells, 1) if block.backend.on_host else 1)
            if len(parts) == 1:
                return step(block)
            return functools.reduce(merge, thread_map(lambda span: step(block.rows(span)), parts))

        return self.fold(in_threads if self.threaded else step, merge)

    def map(self, change: Callable[[Matrix], Array]) -> Blocks:
        """The same rows with `change` applied to the values of each block."""
        fold = self.fold

        def changed(block: Block) -> Block:
            return replace(block, values=change(block.values))

        if self.whole is not None:
            return replace(
                Blocks.of(change(self.whole.values), self.whole.weights, self.whole.backend), rounding=self.rounding
            )
        return replace(self, fold=lambda step, merge: fold(lambda block: step(changed(block)), merge))


def rounding_of(values: Matrix) -> float:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biu":
        return 0.0
    return EPS32 if is_float32(values) else EPS
