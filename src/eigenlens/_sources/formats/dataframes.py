"""pandas, polars and Arrow frames."""

from __future__ import annotations

import datetime
import decimal
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError, Fault
from eigenlens._sources.formats.arrays import has_large_integers, inexact_integers, numeric_array, without_missing
from eigenlens._sources.formats.dataframe_columns import Categories, Column, Zoned, arrow_columns, pandas_columns
from eigenlens._sources.read_options import ReadOptions, Scale
from eigenlens._table.column_names import made_distinct
from eigenlens._table.habits import NO_HABITS, Habits
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import NATIVE, UNNAMED, Array, ColumnFindings, Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import printable, quoted

# What pandas calls an unnamed first column, and its index once saved to Parquet.
_UNNAMED_COLUMNS = ("Unnamed: 0", "__index_level_0__")
_JUDGED_CELLS = 10_000
_EXACT_IN_FLOAT32 = 1 << 24


def is_frame(data: object) -> bool:
    library = type(data).__module__.partition(".")[0]
    return library in ("pandas", "polars", "pyarrow") or (hasattr(data, "__arrow_c_stream__") and library != "xarray")


def frame_table(
    frame: Any, options: ReadOptions, origin: str = "The data", first_line: int = 0, like: Table | None = None
) -> Table:
    """`like` is an earlier batch of the same table, which has settled what each column holds."""
    pd: Any = sys.modules.get("pandas")  # a Parquet file should not wait for it to load
    if pd and isinstance(frame, pd.Series):
        frame = frame.to_frame().T.infer_objects()
    if pd and isinstance(frame, pd.DataFrame):
        labels, index_names = _own_labels(frame.index), []
        if (values := _one_block(frame, options, origin)) is not None:
            names, notes = made_distinct(list(frame.columns), origin)
            return Table(values, names, RowPlaces((origin,), lines=first_line), row_names=labels, notes=tuple(notes))
        columns = [part for name, column in frame.items() for part in pandas_columns(name, column)]
    else:
        table, labels = _arrow_table(frame, origin), None
        fields = zip(table.schema, table.columns, strict=True)
        columns = [part for about, column in fields for part in arrow_columns(about.name, column, about.metadata)]
        index_names = (table.schema.pandas_metadata or {}).get("index_columns", [])
    if not columns:
        raise DataError(f"{origin} has no columns.")
    names, notes = made_distinct([name for name, _ in columns], origin)
    index = [at for at, name in enumerate(names) if name in index_names]
    if UNNAMED not in names and (unnamed := next((name for name in _UNNAMED_COLUMNS if name in names), None)):
        names[names.index(unnamed)] = UNNAMED
    builder = _Builder(options if like is None else options.knowing_scales(like), origin, first_line, notes, like)
    for name, cells in _as_settled(list(zip(names, (cells for _, cells in columns), strict=True)), like, origin):
        builder.add(name, cells)
    table = builder.table(len(columns[0][1]))
    findings = replace(table.findings, index_names=tuple(names[at] for at in index))
    return replace(table, row_names=labels, findings=findings)


def _own_labels(index: Any) -> Any:
    import pandas as pd

    if isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1 and index.name is None:
        return None
    if isinstance(index.dtype, pd.ArrowDtype):
        return pd.Index(
            index.array.__arrow_array__().to_pandas(date_as_object=False, ignore_metadata=True), name=index.name
        )
    return index


def _one_block(frame: Any, options: ReadOptions, origin: str) -> Any:
    """All the columns as one matrix, if they are of one kind. It is a view where pandas holds one block."""
    import pandas as pd

    kinds = set(frame.dtypes)
    if (
        len(kinds) == 1
        and next(iter(kinds)) in (np.float64, np.float32)
        and _UNNAMED_COLUMNS[0] not in list(frame.columns)
    ):
        return without_missing(frame.to_numpy(), options)
    if kinds and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        return without_missing(numeric_array(frame.sparse.to_coo(), origin), options)
    return None


def _arrow_table(frame: Any, origin: str) -> Any:
    """Of any frame that speaks Arrow's interface, as polars does."""
    import pyarrow as pa

    if isinstance(frame, pa.RecordBatch):
        return frame
    try:
        return pa.table(frame.collect() if hasattr(frame, "collect") else frame)
    except (pa.ArrowException, TypeError) as error:
        raise DataError(f"{origin} is not a table: {printable(error)}") from None


def _as_settled(columns: list[Column], like: Table | None, origin: str) -> list[Column]:
    """A batch in which every vector is absent does not show how long they are."""
    if like is None or [name for name, _ in columns] == list(like.all_names):
        return columns
    cells, known = dict(columns), set(like.all_names)
    unknown = [name for name, column in columns if name not in known and any(cell is not None for cell in column)]
    shorter = [name for name in known if name not in cells and f"{_whole_name(name)}[0]" in cells]
    if uneven := unknown + shorter:
        raise DataError(
            f"{origin}: the cells of {quoted(_whole_name(uneven[0]))} differ in length, or its first rows are empty."
            "\nMake them alike, or remove the column."
        )
    gaps = np.full(len(columns[0][1]), np.nan)
    return [
        (name, cells.get(name, gaps if name not in like.others else np.full(len(gaps), None)))
        for name in like.all_names
    ]


def _whole_name(part: Hashable) -> str:
    return str(part).rpartition("[")[0] or str(part)


@dataclass
class _Builder:
    options: ReadOptions
    origin: str
    first_line: int
    notes: list[Note]
    like: Table | None
    order: list[Hashable] = field(default_factory=list)
    numbers: dict[Hashable, Array] = field(default_factory=dict)
    others: dict[Hashable, Array] = field(default_factory=dict)
    typed: dict[Hashable, Array] = field(default_factory=dict)
    faults: dict[Hashable, Fault] = field(default_factory=dict)
    scales: dict[Hashable, Scale] = field(default_factory=dict)
    offsets: dict[Hashable, Array] = field(default_factory=dict)
    percents: dict[Hashable, float] = field(default_factory=dict)
    habits: Habits = NO_HABITS

    def add(self, name: Hashable, cells: Array) -> None:
        self.order.append(name)
        kind = cells.dtype.kind
        if kind == "c":
            self.numbers[name] = cells.real
            advice = "Pass their real and imaginary parts as two columns."
            self.faults[name] = self._fault(name, f"holds complex numbers.\n{advice}")
        elif kind in "iuf":
            self.numbers[name] = cells
            if has_large_integers(cells):
                self.typed[name] = cells
                if cause := inexact_integers(cells):
                    self.faults[name] = self._fault(name, cause)
        elif kind == "M" or (isinstance(cells, Categories) and not self.options.levels):
            self.others[name] = np.asarray(cells)
            self.offsets |= {name: cells.offsets} if isinstance(cells, Zoned) else {}
        else:
            self._add_objects(name, cells)

    def _fault(self, name: Hashable, cause: str) -> Fault:
        return Fault(f"{self.origin}, column {quoted(name)} {cause}")

    def _add_objects(self, name: Hashable, cells: Array) -> None:
        """Text and mixed objects follow the rules for the cells of a file."""
        from eigenlens._sources.grid.cells.classify import clean_texts, na_is_a_name, read_grid
        from eigenlens._sources.grid.cells.numbers import NumberReader, numeric_columns
        from eigenlens._sources.grid.cells.numeric_labels import TypedLabels
        from eigenlens._sources.grid.cells.ordered_words import guess_scales, read_levels, settled_scales

        texts = [cell if type(cell) is str else _as_text(cell) for cell in cells]
        sample = [[text] for text in texts[:_JUDGED_CELLS]]
        scales = guess_scales(sample, self.options.levels) | settled_scales({0: name}, self.options)
        if self.like is not None:
            numeric = name not in self.like.others
        else:
            readings = read_grid(sample, 1, self.options.missing_values)
            read_levels(readings, sample, scales)
            if readings.gap.all():  # a column that starts empty is judged by its first filled cells
                sample = [[text] for text in texts if text][:_JUDGED_CELLS]
                readings = read_grid(sample, 1, self.options.missing_values)
            numeric = bool(numeric_columns(readings, sample, self.options)[0])
        if isinstance(cells, Categories) and not (numeric and scales):
            self.others[name] = np.asarray(cells)
        elif not numeric:
            first = texts if self.like is None else list(map(_as_text, self.like.others[name]))
            self.others[name] = clean_texts(texts, na_is_a_name(first[:_JUDGED_CELLS], self.options.missing_values))
        else:
            reader = NumberReader(self.origin, [name], self.options, scales, has_lines=False)
            read = reader.read([[text] for text in texts], np.arange(len(texts)) + self.first_line)
            values = self.numbers[name] = read.values[:, 0]
            self.faults |= read.faults
            self.percents |= read.percents
            self.habits = reader.habits if reader.habits.decimal else self.habits
            self.notes += [note for note in read.notes if note not in self.notes]
            if scales:
                self.scales[name] = scales[0]
            elif (labels := TypedLabels.of(texts, values).labels(texts, values)) is not None:
                self.typed[name] = labels

    def table(self, n_rows: int) -> Table:
        values = np.empty((n_rows, len(self.numbers)), _narrowest_float(list(self.numbers.values())), order="F")
        for position, cells in enumerate(self.numbers.values()):
            values[:, position] = cells
        return Table(
            without_missing(values, self.options),
            list(self.numbers),
            RowPlaces((self.origin,), lines=self.first_line),
            self.others,
            self.order,
            notes=tuple(self.notes),
            findings=ColumnFindings(
                faults=self.faults,
                typed=self.typed,
                scales=self.scales,
                utc_offsets=self.offsets,
                percents=self.percents,
                habits=self.habits,
            ),
        )


def _narrowest_float(columns: Sequence[Array]) -> Any:
    """float32 if that is what the frame's own decimals are in, and its whole numbers fit."""
    floats = {cells.dtype for cells in columns if cells.dtype.kind == "f"}
    whole = (cells for cells in columns if cells.dtype.kind != "f")
    single = floats == {np.dtype(np.float32)} and all(
        np.abs(cells).max(initial=0) <= _EXACT_IN_FLOAT32 for cells in whole
    )
    return np.float32 if single else np.float64


def _as_text(cell: object) -> str:
    if isinstance(cell, int | float | np.number | decimal.Decimal) and not isinstance(cell, bool):
        return NATIVE + str(cell)
    return "" if cell is None else cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
