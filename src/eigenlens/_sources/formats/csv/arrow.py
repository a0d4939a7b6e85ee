"""Arrays into Arrow and out again, through their buffers.

PyArrow's own conversions import pandas, which takes longer than reading and fitting a small file.
"""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
import pyarrow as pa

from eigenlens._table.table import Array

# From this many cells, PyArrow's quicker conversion of text repays that import.
_MANY_CELLS = 200_000


def strings(cells: Any) -> Any:
    """Cells as an Arrow array, with nothing for None."""
    if isinstance(cells, pa.Array) or len(cells) >= _MANY_CELLS or "pandas" in sys.modules:
        array = cells if isinstance(cells, pa.Array) else pa.array(cells, pa.large_string())
        return array.cast(pa.large_string()).fill_null("") if array.null_count else array.cast(pa.large_string())
    encoded = [b"" if cell is None else cell.encode() for cell in cells]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.Array.from_buffers(
        pa.large_string(), len(cells), [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    )


def at(array: Any, chosen: Array) -> Any:
    """The cells at these positions, or where this mask is true."""
    positions = np.ascontiguousarray(np.flatnonzero(chosen) if chosen.dtype == bool else chosen, np.int64)
    return array.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(positions)]))


def to_numpy(array: Any) -> Array:
    """A writable copy of text, flags or numbers, of which none is null."""
    if pa.types.is_large_string(array.type):
        return np.array(array.to_pylist(), dtype=object)
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array).copy()
