"""pandas, polars and Arrow frames."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.formats.arrays import inexact_integers, numeric_array, without_missing
from eigenlens._sources.names import refuse_duplicates
from eigenlens._sources.source import ReadOptions
from eigenlens._sources.table import UNNAMED, Array, Table
from eigenlens._text.wording import printable, quoted


def is_frame(data: object) -> bool:
    library = type(data).__module__.partition(".")[0]
    return library in ("pandas", "polars", "pyarrow") or hasattr(data, "__arrow_c_stream__")


def frame_table(
    frame: Any,
    options: ReadOptions,
    origin: str = "The data",
    first_line: int = 0,
    numeric: Sequence[Hashable] | None = None,
) -> Table:
    """`numeric` names the numeric columns where an earlier batch has settled them."""
    pd: Any = sys.modules.get("pandas")  # a Parquet file should not wait for it to load
    if pd and isinstance(frame, pd.Series):
        frame = frame.to_frame().T.infer_objects()
    if pd and isinstance(frame, pd.DataFrame):
        names, labels = list(frame.columns), frame.index
        refuse_duplicates(names, origin)
        default_index = (
            isinstance(labels, pd.RangeIndex) and labels.start == 0 and labels.step == 1 and labels.name is None
        )
        labels = None if default_index else labels
        kinds = set(frame.dtypes)
        if len(kinds) == 1 and next(iter(kinds)) in (np.float64, np.float32) and "Unnamed: 0" not in names:
            values = without_missing(frame.to_numpy(), options)  # a view, where pandas holds one block
            return Table(values, names, (origin,), lines=first_line, labels=labels)
        if names and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
            return Table(
                numeric_array(frame.sparse.to_coo(), origin), names, (origin,), lines=first_line, labels=labels
            )
        columns = {name: _pandas_column(column) for name, column in frame.items()}
    else:
        columns, labels = _arrow_columns(frame, origin), None
    # What pandas calls an unnamed first column, and its index once saved to Parquet.
    unnamed = next(
        (name for name in ("Unnamed: 0", "__index_level_0__") if name in columns and UNNAMED not in columns), None
    )
    columns = {UNNAMED if name == unnamed else name: cells for name, cells in columns.items()}
    return replace(_table(columns, options, origin, first_line, numeric), labels=labels)


def _pandas_column(column: Any) -> Array:
    dtype = column.dtype
    if dtype.kind == "M":
        return (column.dt.tz_localize(None) if getattr(dtype, "tz", None) else column).to_numpy()
    if dtype.kind in "iufc":
        plain = isinstance(dtype, np.dtype) or not column.hasnans
        return np.asarray(column.to_numpy()) if plain else column.to_numpy(np.float64, na_value=np.nan)
    cells = column.to_numpy(object, copy=True)
    cells[column.isna().to_numpy()] = None
    return cells.view(_Categories) if str(dtype) in ("category", "bool", "boolean") else cells


class _Categories(np.ndarray):
    """Marks cells that are categories even if they look like numbers."""


def _arrow_columns(frame: Any, origin: str) -> dict[Hashable, Array]:
    """Of any frame that speaks Arrow's interface, as polars does."""
    import pyarrow as pa

    try:
        table = (
            frame
            if isinstance(frame, pa.RecordBatch)
            else pa.table(frame.collect() if hasattr(frame, "collect") else frame)
        )
    except (pa.ArrowException, TypeError) as error:
        raise DataError(f"{origin} is not a table: {printable(error)}") from None
    refuse_duplicates(table.column_names, origin)
    columns: dict[Hashable, Array] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        kind, types = column.type, pa.types
        if types.is_floating(kind) or types.is_integer(kind):
            columns[name] = column.to_numpy(zero_copy_only=False)
        elif types.is_decimal(kind) or types.is_null(kind):
            columns[name] = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        elif types.is_timestamp(kind) or types.is_date(kind):
            columns[name] = column.to_numpy(zero_copy_only=False).astype("M8[us]")
        elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
            columns.update(_spread_vectors(name, column.to_numpy(zero_copy_only=False)))
        else:
            cells = np.fromiter(column.to_pylist(), object, len(column))
            columns[name] = (
                cells if "string" in str(kind) and not types.is_dictionary(kind) else cells.view(_Categories)
            )
    return columns


def _spread_vectors(name: str, cells: Array) -> dict[Hashable, Array]:
    """A column of equally long vectors, as embeddings are stored, becomes one column for each position."""
    try:
        matrix = np.stack(list(cells))
    except ValueError:
        matrix = cells
    if matrix.ndim != 2 or matrix.dtype.kind not in "iuf":
        return {name: np.array([str(cell) for cell in cells], dtype=object).view(_Categories)}
    return {f"{name}[{position}]": column for position, column in enumerate(np.ascontiguousarray(matrix.T))}


def _table(
    columns: Mapping[Hashable, Array],
    options: ReadOptions,
    origin: str,
    first_line: int,
    numeric: Sequence[Hashable] | None,
) -> Table:
    if not columns:
        raise DataError(f"{origin} has no columns.")
    n_rows = len(next(iter(columns.values())))
    numbers: dict[Hashable, Array] = {}
    others: dict[Hashable, Array] = {}
    faults: dict[Hashable, str] = {}
    for name, cells in columns.items():
        if cells.dtype.kind == "c":
            numbers[name] = cells.real
            faults[name] = (
                f"{origin}, column {quoted(name)} holds complex numbers.\nPass their real and imaginary parts as two"
                " columns."
            )
        elif cells.dtype.kind in "iuf":
            numbers[name] = cells
            if cause := inexact_integers(cells):
                faults[name] = f"{origin}, column {quoted(name)} {cause}"
        elif cells.dtype.kind == "M":
            others[name] = cells
        elif isinstance(cells, _Categories):
            others[name] = np.asarray(cells)
        else:
            settled = None if numeric is None else name in numeric
            parsed, fault = _from_objects(cells, name, options, origin, first_line, settled)
            (numbers if parsed.dtype.kind == "f" else others)[name] = parsed
            faults.update(fault)
    single = bool(numbers) and all(cells.dtype == np.float32 for cells in numbers.values() if cells.dtype.kind == "f")
    single = single and any(cells.dtype == np.float32 for cells in numbers.values())
    single = single and all(
        np.abs(cells).max(initial=0) <= 1 << 24 for cells in numbers.values() if cells.dtype.kind != "f"
    )
    values = np.empty((n_rows, len(numbers)), np.float32 if single else np.float64, order="F")
    for position, cells in enumerate(numbers.values()):
        values[:, position] = cells
    return Table(without_missing(values, options), list(numbers), (origin,), others, list(columns), faults, first_line)


def _from_objects(
    cells: Array, name: Hashable, options: ReadOptions, origin: str, first_line: int, numeric: bool | None
) -> tuple[Array, dict[Hashable, str]]:
    """Text and mixed objects follow the rules for the cells of a file."""
    import polars as pl

    from eigenlens._sources.text.cells import NATIVE, read_cells
    from eigenlens._sources.text.grid import clean_texts
    from eigenlens._sources.text.numbers import NumberReader, numeric_columns

    def as_text(cell: object) -> str:
        if isinstance(cell, int | float | np.number) and not isinstance(cell, bool):
            return NATIVE + str(cell)
        return "" if cell is None else cell.isoformat() if isinstance(cell, datetime.date) else str(cell)

    texts = [cell if type(cell) is str else as_text(cell) for cell in cells]

    def read(count: int) -> Any:
        return read_cells(pl.Series(texts[:count], dtype=pl.String), options.missing_values).reshape(
            min(count, len(texts)), 1
        )

    if numeric is None:
        sample = read(10_000)
        numeric = bool(numeric_columns(sample, lambda row, _: texts[row])[0])
    if not numeric:
        return clean_texts(texts), {}
    reader = NumberReader(origin, [name], options)
    values, faults, _ = reader.read(read(len(texts)), lambda row, _: texts[row], np.arange(len(texts)) + first_line)
    return values[:, 0], faults
