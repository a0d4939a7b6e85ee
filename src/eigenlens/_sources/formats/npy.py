"""NumPy's files: .npy, read in batches, and .npz, read whole."""

from __future__ import annotations

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.file_source import FileSource
from eigenlens._sources.formats.arrays import array_source, array_table, check_shape
from eigenlens._sources.read_options import FOR_ARRAYS, ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.table import Array, Table
from eigenlens._text.wording import listed, printable

_BATCH_BYTES = 4_000_000
# Single-precision products pay only from several thousand rows.
_FEWEST_BATCH_ROWS = 6000
# With fewer rows for each column than this, the best solver may need all the rows at once.
_TALL_FROM = 8


def array_file(path: Path, options: ReadOptions, origin: str | None = None) -> Source:
    origin = origin or printable(path.name)
    if not zipfile.is_zipfile(path):
        return NpyFile(path, options, origin)
    with _explaining(origin):
        source = array_source(_load_npz(path, origin), options, origin)
    source.paths, source.may_change = (path.absolute(),), False
    return source


class NpyFile(FileSource):
    """Read, and mapped only as a last resort: a mapped file that shrinks ends the process with a bus error."""

    kind, returns_arrays, takes = "array", True, FOR_ARRAYS

    def __init__(self, path: Path, options: ReadOptions, origin: str | None = None) -> None:
        super().__init__(path, options, origin)
        layout = self._mapped()  # which touches the header alone
        check_shape(layout.shape, self.origin)
        self._shape, self._dtype, self._offset = layout.shape, layout.dtype, layout.offset
        self._by_column = not layout.flags.c_contiguous
        self.n_rows: int = self._shape[0]
        self._width = math.prod(self._shape[1:])
        self.image_shape = self._shape[1:] if len(self._shape) > 2 else None

    @property
    def size(self) -> int:
        return self.n_rows * self._width * self._dtype.itemsize

    def streams(self, memory: int) -> bool:
        return super().streams(memory) and self.n_rows >= _TALL_FROM * self._width

    def can_load(self, memory: int) -> bool:
        return True

    def load(self, memory: int, why: str) -> Table:
        if 4 * self.size > memory:
            self.may_change = True
            return array_table(self._mapped(), self.options, self.origin)
        with self._stamps.unchanged(self.paths):
            return self._read(0, self.n_rows)

    def batches(self) -> Iterator[Table]:
        return self._between(0, self.n_rows)

    def shares(self, count: int) -> list[Iterator[Table]]:
        edges = [self.n_rows * number // count for number in range(count + 1)]
        return [self._guarded(self._between(start, stop)) for start, stop in pairwise(edges)]

    def _between(self, start: int, stop: int) -> Iterator[Table]:
        step = max(_BATCH_BYTES // (self._width * self._dtype.itemsize), _FEWEST_BATCH_ROWS)
        for first in range(start, max(stop, start + 1), step):
            yield self._read(first, min(step, stop - first))

    def _mapped(self) -> Any:
        with self._stamps.unchanged(self.paths), _explaining(self.origin):
            return np.load(self.path, mmap_mode="r")

    def _read(self, start: int, count: int) -> Table:
        itemsize = self._dtype.itemsize
        values: Array = np.empty((count, *self._shape[1:]), self._dtype, order="F" if self._by_column else "C")
        with _explaining(self.origin), self.path.open("rb") as file:
            if self._by_column:
                for column, cells in enumerate(values.T.reshape(self._width, count)):
                    file.seek(self._offset + (column * self.n_rows + start) * itemsize)
                    file.readinto(cells.view(np.uint8).data)
            else:
                file.seek(self._offset + start * self._width * itemsize)
                file.readinto(values.reshape(-1).view(np.uint8).data)
        return replace(
            array_table(values, self.options, self.origin),
            places=replace(array_table(values, self.options, self.origin).places, lines=start),
        )


@contextmanager
def _explaining(origin: str) -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:  # NumPy's header parser, zipfile and SciPy each have their own
        cause = "it is damaged, or holds Python objects" if "pickle" in str(error) else printable(error)
        raise DataError(f"{origin} is not an array file that can be read: {cause}.") from None


def _load_npz(path: Path, origin: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        require_memory(
            sum(member.file_size for member in archive.infolist()), memory_limit(None), f"Unpacking {origin}"
        )
    with np.load(path) as arrays:
        if "format" in arrays and "shape" in arrays:
            from scipy.sparse import load_npz

            matrix = load_npz(path)
            if hasattr(matrix, "check_format"):
                matrix.check_format(full_check=True)
            return matrix
        if len(arrays.files) != 1:
            raise DataError(f"{origin} holds the arrays {listed(arrays.files)}. Save the one to analyse as .npy.")
        return arrays[arrays.files[0]]
