"""pandas, polars and Arrow frames."""

from __future__ import annotations

import datetime
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.arrays import inexact_integers, without_missing
from eigenlens._sources.names import refuse_duplicates
from eigenlens._sources.source import ReadOptions
from eigenlens._sources.table import UNNAMED, Array, Table
from eigenlens._wording import quoted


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
    import pandas as pd

    if isinstance(frame, pd.Series):
        frame = frame.to_frame().T.infer_objects()
    if isinstance(frame, pd.DataFrame):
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
        columns = {name: _pandas_column(column) for name, column in frame.items()}
    else:
        columns, labels = _other_columns(frame, origin), None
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
    cells = np.where(column.isna().to_numpy(), None, column.to_numpy(object))  # type: ignore[call-overload]
    return cells.view(_Categories) if str(dtype) in ("category", "bool", "boolean") else cells


class _Categories(np.ndarray):  # type: ignore[type-arg]
    """Marks cells that are categories even if they look like numbers."""


def _other_columns(frame: Any, origin: str) -> dict[Hashable, Array]:
    import narwhals as nw

    if hasattr(frame, "collect"):
        frame = frame.collect()
    elif not hasattr(frame, "get_column"):
        import pyarrow as pa

        frame = pa.table(frame)
        refuse_duplicates(frame.column_names, origin)
    columns: dict[Hashable, Array] = {}
    for column in nw.from_native(frame, eager_only=True).iter_columns():
        dtype = column.dtype
        if dtype.is_numeric():
            exact = dtype.is_float() or (dtype.is_integer() and not column.null_count())
            columns[column.name] = (column if exact else column.cast(nw.Float64)).to_numpy()
        elif dtype == nw.Date or dtype == nw.Datetime:
            local = column.dt.replace_time_zone(None) if getattr(dtype, "time_zone", None) else column
            columns[column.name] = local.cast(nw.Datetime("us")).to_numpy()
        elif dtype == nw.List or dtype == nw.Array:
            columns.update(_spread_vectors(column, origin))
        else:
            cells = np.fromiter(column.to_list(), object, len(column))
            columns[column.name] = cells if dtype == nw.String else cells.view(_Categories)
    return columns


def _spread_vectors(column: Any, origin: str) -> dict[Hashable, Array]:
    """A column of equally long vectors, as embeddings are stored, becomes one column for each position."""
    cells = column.to_numpy()
    try:
        matrix = cells if cells.ndim == 2 else np.stack(cells)
    except (ValueError, TypeError):
        matrix = cells
    if matrix.ndim != 2 or matrix.dtype.kind not in "iuf":
        return {column.name: np.array([str(cell) for cell in cells], dtype=object).view(_Categories)}
    return {f"{column.name}[{position}]": matrix[:, position] for position in range(matrix.shape[1])}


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
                f"{origin}, column {quoted(name)} holds complex numbers.\nPass their real and imaginary parts as two columns."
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

    from eigenlens._sources.cells import NATIVE, read_cells
    from eigenlens._sources.grid import clean_texts
    from eigenlens._sources.numbers import NumberReader, numeric_columns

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
        numeric = not sample.gap.all() and bool(numeric_columns(sample, lambda row, _: texts[row])[0])
    if not numeric:
        return clean_texts(texts), {}
    reader = NumberReader(origin, [name], options)
    values, faults, _ = reader.read(read(len(texts)), lambda row, _: texts[row], np.arange(len(texts)) + first_line)
    return values[:, 0], faults
