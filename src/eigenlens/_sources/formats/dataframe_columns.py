"""The columns of pandas and Arrow frames as plain arrays. Vectors and records become a column for each part."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from eigenlens._sources.dates.time_zones import clock_and_offsets
from eigenlens._table.table import EXACT_INTEGERS, Array

Column = tuple[Hashable, Array]


class Categories(np.ndarray):
    """Marks cells that are categories even if they look like numbers."""


class Zoned(np.ndarray):
    """Times as the clock on the wall showed them, with its offsets from UTC."""

    offsets: Any


def pandas_columns(name: Hashable, column: Any) -> Iterator[Column]:
    dtype = column.dtype
    if hasattr(dtype, "pyarrow_dtype"):
        yield from arrow_columns(name, column.array.__arrow_array__())
    elif dtype.kind == "M":
        yield name, _clock_times(column) if getattr(dtype, "tz", None) else column.to_numpy()
    elif dtype.kind in "iufc":
        plain = isinstance(dtype, np.dtype) or not column.hasnans
        cells = np.asarray(column.to_numpy()) if plain else column.to_numpy(np.float64, na_value=np.nan)
        yield name, column.to_numpy(object, na_value=None) if _lost_digits(cells, dtype.kind in "iu") else cells
    else:
        cells = column.to_numpy(object, copy=True)
        cells[column.isna().to_numpy()] = None
        if str(dtype) in ("category", "bool", "boolean"):
            yield name, cells.view(Categories)
        else:
            yield from _object_columns(name, cells)


def _lost_digits(cells: Array, were_integers: bool) -> bool:
    """Integers with gaps become floats, in which ids of 19 digits run together."""
    return were_integers and cells.dtype.kind == "f" and bool((np.abs(cells) > EXACT_INTEGERS).any())


def _clock_times(column: Any) -> Array:
    import pandas as pd

    clock, offsets = clock_and_offsets(pd.DatetimeIndex(column))
    zoned = clock.view(Zoned)
    zoned.offsets = offsets
    return zoned


def arrow_columns(name: Hashable, column: Any, metadata: dict[bytes, bytes] | None = None) -> Iterator[Column]:
    """`metadata` is that of the column's field."""
    import pyarrow as pa

    kind, types = column.type, pa.types
    if (frequency := _period_frequency(kind, metadata or {})) is not None:
        import pandas as pd

        ordinals = column.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
        yield name, pd.PeriodIndex.from_ordinals(ordinals, freq=frequency).to_timestamp().to_numpy()
    elif getattr(kind, "extension_name", "") == "arrow.fixed_shape_tensor":
        yield from arrow_columns(name, column.cast(kind.storage_type))
    elif types.is_floating(kind) or types.is_integer(kind):
        cells = column.to_numpy(zero_copy_only=False)
        yield name, np.array(column.to_pylist(), object) if _lost_digits(cells, types.is_integer(kind)) else cells
    elif types.is_decimal(kind) or types.is_null(kind):
        yield name, column.cast(pa.float64()).to_numpy(zero_copy_only=False)
    elif types.is_timestamp(kind) and kind.tz:
        yield name, _clock_times(column.to_pandas())
    elif types.is_timestamp(kind) or types.is_date(kind):
        unit = "ns" if getattr(kind, "unit", "") == "ns" else "us"
        yield name, column.to_numpy(zero_copy_only=False).astype(f"M8[{unit}]")
    elif types.is_struct(kind):
        for part, cells in zip(kind, column.flatten(), strict=True):
            yield from arrow_columns(f"{name}.{part.name}", cells)
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        yield from _vector_columns(name, column.to_numpy(zero_copy_only=False))
    elif types.is_nested(kind):
        yield name, _as_words(column.to_pylist())
    else:
        cells = np.fromiter(column.to_pylist(), object, len(column))
        yield name, cells if "string" in str(kind) and not types.is_dictionary(kind) else cells.view(Categories)


def _period_frequency(kind: Any, metadata: dict[bytes, bytes]) -> str | None:
    """pandas' periods are an extension type once pandas has registered it, and until then marked integers."""
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return kind.freq if getattr(kind, "extension_name", "") == "pandas.period" else None


def _object_columns(name: Hashable, cells: Array) -> Iterator[Column]:
    first = next((cell for cell in cells if cell is not None), None)
    if isinstance(first, list | np.ndarray):  # a tuple is a label
        yield from _vector_columns(name, cells)
    elif isinstance(first, dict):
        records = [cell if isinstance(cell, dict) else {} for cell in cells]
        for key in dict.fromkeys(key for record in records for key in record):
            yield from _object_columns(f"{name}.{key}", np.fromiter((record.get(key) for record in records), object))
    else:
        yield name, cells


def _vector_columns(name: Hashable, cells: Array) -> Iterator[Column]:
    """Equally long vectors, as embeddings are stored. One that is absent is a row of gaps."""
    present = np.array([cell is not None for cell in cells], bool)
    try:
        vectors = np.stack(list(cells[present]))
        vectors = vectors.astype(np.float64) if vectors.dtype.kind == "O" and vectors.ndim == 2 else vectors
    except (ValueError, TypeError):
        vectors = cells
    if vectors.ndim != 2 or vectors.dtype.kind not in "iuf":
        yield name, _as_words(cells)
        return
    matrix = np.ascontiguousarray(vectors.T)
    if not present.all():
        matrix = np.full((len(matrix), len(cells)), np.nan, vectors.dtype if vectors.dtype.kind == "f" else float)
        matrix[:, present] = vectors.T
    yield from ((f"{name}[{position}]", column) for position, column in enumerate(matrix))


def _as_words(cells: Any) -> Array:
    return np.array([None if cell is None else str(cell) for cell in cells], dtype=object).view(Categories)
