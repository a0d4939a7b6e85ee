"""Arrays that are read in batches, as .npy files are."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic

from eigenlens._memory import require_memory
from eigenlens._sources.files.file_source import FileSource
from eigenlens._sources.files.opening import explaining
from eigenlens._sources.formats.arrays import array_table, check_shape
from eigenlens._sources.read_options import FOR_ARRAYS, ReadOptions
from eigenlens._table.table import Array, Table

_BATCH_BYTES = 4_000_000
# Single-precision products pay only from several thousand rows.
_FEWEST_BATCH_ROWS = 6000
# With fewer rows for each column than this, the best solver may need all the rows at once.
_TALL_FROM = 8


class SlicedArray(FileSource):
    """An array in a file, of which any run of rows can be read."""

    kind, returns_arrays, takes = "array", True, FOR_ARRAYS

    def _set_shape(self, shape: tuple[int, ...], itemsize: int) -> None:
        self.n_rows: int = shape[0]
        self._width, self._itemsize = math.prod(shape[1:]), itemsize
        self.image_shape = shape[1:] if len(shape) > 2 else None

    def _rows(self, start: int, count: int) -> Array:
        raise NotImplementedError

    @property
    def size(self) -> int:
        return self.n_rows * self._width * self._itemsize

    def streams(self, memory: int) -> bool:
        return super().streams(memory) and (self.n_rows >= _TALL_FROM * self._width or not self.can_load(memory))

    def load(self, memory: int, why: str) -> Table:
        require_memory(self.size, memory, why)
        with self._stamps.unchanged(self.paths):
            return self._read(0, self.n_rows)

    def batches(self) -> Iterator[Table]:
        return self._between(0, self.n_rows)

    def shares(self, count: int) -> list[Iterator[Table]]:
        edges = [self.n_rows * number // count for number in range(count + 1)]
        return [self._guarded(self._between(start, stop)) for start, stop in pairwise(edges)]

    def _between(self, start: int, stop: int) -> Iterator[Table]:
        step = max(_BATCH_BYTES // (self._width * self._itemsize), _FEWEST_BATCH_ROWS)
        for first in range(start, max(stop, start + 1), step):
            yield self._read(first, min(step, stop - first))

    def _read(self, start: int, count: int) -> Table:
        table = array_table(self._rows(start, count), self.options, self.origin)
        return replace(table, places=replace(table.places, lines=start))


class NpyFile(SlicedArray):
    """Read, and mapped only as a last resort: a mapped file that shrinks ends the process with a bus error."""

    def __init__(self, path: Path, options: ReadOptions, origin: str | None = None) -> None:
        super().__init__(path, options, origin)
        # Mapping the file to see its header would fail under a cap on address space.
        with self._stamps.unchanged(self.paths), explaining(self.origin, "a NumPy array"), self.path.open("rb") as file:
            read_header = read_array_header_1_0 if read_magic(file) == (1, 0) else read_array_header_2_0
            self._shape, self._by_column, self._dtype = read_header(file)
            self._offset = file.tell()
            if self._dtype.hasobject:
                raise ValueError("it holds Python objects")
            if min(self._shape, default=0) < 0:
                raise ValueError("its header is damaged")
            if math.prod(self._shape) * self._dtype.itemsize > self.path.stat().st_size - self._offset:
                raise ValueError("it is shorter than its header says")
        check_shape(self._shape, self.origin)
        self._set_shape(self._shape, self._dtype.itemsize)

    def can_load(self, memory: int) -> bool:
        return True

    def load(self, memory: int, why: str) -> Table:
        if 4 * self.size <= memory:
            return super().load(memory, why)
        self.may_change = True
        with self._stamps.unchanged(self.paths), explaining(self.origin, "a NumPy array"):
            mapped = np.load(self.path, mmap_mode="r")
        return array_table(mapped, self.options, self.origin)

    def _rows(self, start: int, count: int) -> Array:
        values: Array = np.empty((count, *self._shape[1:]), self._dtype, order="F" if self._by_column else "C")
        with explaining(self.origin, "a NumPy array"), self.path.open("rb") as file:
            if self._by_column:
                for column, cells in enumerate(values.T.reshape(self._width, count)):
                    file.seek(self._offset + (column * self.n_rows + start) * self._itemsize)
                    file.readinto(cells.view(np.uint8).data)
            else:
                file.seek(self._offset + start * self._width * self._itemsize)
                file.readinto(values.reshape(-1).view(np.uint8).data)
        return values
