"""Some rows of a source: its numeric columns as one matrix, and everything else beside it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._errors import Fault
from eigenlens._table.habits import NO_HABITS, Habits
from eigenlens._table.row_names import RowNames, cells_of
from eigenlens._table.row_places import RowPlaces
from eigenlens._text.notes import Note
from eigenlens._text.wording import listed, quoted, shown_label

Array: TypeAlias = NDArray[Any]

# Stands for the header of a column that has none, and for a frame's own index.
UNNAMED = ""
# Marks the text of a workbook's or a frame's own number, which no choice of decimal mark can change.
NATIVE = "\ue000"
EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class LabelRow:
    """A row beside the header that sorts the columns into groups."""

    name: str
    line: int
    labels: Mapping[Hashable, str]  # by column
    under_header: bool


class OtherReading(NamedTuple):
    """Of a cell such as 2.100, which only a habit of the fitted table decided."""

    taken: float
    other: float
    fault: Fault


@dataclass(frozen=True)
class ColumnFindings:
    """What the reader found out about the columns, which matters until their roles are settled."""

    # What is wrong with a numeric column. It is raised only if the column is used, so excluding it mends it.
    faults: Mapping[Hashable, Fault] = field(default_factory=dict)
    # Numeric columns as labels, where float64 would spoil them: 00007, 1.10 or a whole number of twenty digits.
    typed: Mapping[Hashable, Array] = field(default_factory=dict)
    headed: bool = True  # false where the names were made up, for a file without a header
    names_in_doubt: bool = False  # another row may be the header, so no advice should rest on these names
    index_names: tuple[Hashable, ...] = ()  # the columns that the file itself declares to be its index
    weights_name: Hashable | None = None  # the column that the file declares to be its weights
    label_rows: tuple[LabelRow, ...] = ()
    scales: Mapping[Hashable, tuple[str, ...]] = field(default_factory=dict)  # of the columns that were read as levels
    utc_offsets: Mapping[Hashable, Array] = field(default_factory=dict)  # of the datetime columns that have a zone
    # For a column of percentages, the number that stands for 100 %: 1 in a workbook, and 100 in text.
    percents: Mapping[Hashable, float] = field(default_factory=dict)
    habits: Habits = NO_HABITS
    other_readings: Mapping[Hashable, OtherReading] = field(default_factory=dict)

    def take(self, rows: Array | slice) -> ColumnFindings:
        if not (self.typed or self.utc_offsets):
            return self
        typed, offsets = (
            {name: cells[rows] for name, cells in each.items()} for each in (self.typed, self.utc_offsets)
        )
        return replace(self, typed=typed, utc_offsets=offsets)

    def for_reshaped(self, columns: Iterable[Hashable], made_from: Iterable[Hashable]) -> ColumnFindings:
        """What still holds of the columns that a pivot or a transposition made from the cells of others."""
        whole, *more = {self.percents.get(name) for name in made_from}
        return ColumnFindings(percents=dict.fromkeys(columns, whole) if whole and not more else {}, habits=self.habits)


@dataclass(frozen=True)
class Table:
    values: Any  # (rows, numeric columns): NumPy, SciPy sparse or array API; NaN marks a missing value
    names: Sequence[Hashable]  # of the numeric columns; a range where the source has no names
    places: RowPlaces = field(default_factory=RowPlaces)
    others: Mapping[Hashable, Array] = field(default_factory=dict)  # text (None marks a gap) and datetime64 columns
    order: Sequence[Hashable] | None = None  # all names as they came, where there are others
    findings: ColumnFindings = field(default_factory=ColumnFindings)
    notes: tuple[Note, ...] = ()
    row_names: Any = None  # RowNames or a pandas Index, once the rows have labels
    weights: Array | None = None  # (rows,)
    estimated: Array | None = None  # (rows, numeric columns): the gaps that have been filled, if there were any
    dates: Array | None = None  # (rows,) datetime64 as the clock on the wall showed them, once they have been read
    utc_offsets: Array | None = None  # (rows,) of the dates, if they have a zone
    date_fault: Fault | None = None  # why the dates could not be read; raised only by a step that needs them

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def labels(self) -> Any:
        """The row names as a pandas Index, or None."""
        return self.row_names.index if isinstance(self.row_names, RowNames) else self.row_names

    @property
    def is_numbered(self) -> bool:
        """Whether the rows have no labels, or only a count of themselves from 0 or 1, as R and pandas save."""
        if self.row_names is None or not len(self):
            return True
        try:
            behind = self.line_numbers - cells_of(self.row_names).astype(object).astype(np.float64)
        except (TypeError, ValueError):
            return False
        return bool(self.row_names.dtype.kind != "M" and np.ptp(behind) == 0 and behind[0] >= -1)

    @property
    def origin(self) -> str:
        return listed(self.places.origins, 2) if len(self.places.origins) > 1 else self.places.origins[0]

    @property
    def size(self) -> int:
        """Roughly the bytes that the values take as float64."""
        return 12 * self.values.nnz if hasattr(self.values, "nnz") else 8 * len(self) * self.values.shape[1]

    @property
    def positional(self) -> bool:
        """Whether the columns are known only by their positions."""
        return isinstance(self.names, range) or not self.findings.headed

    @property
    def all_names(self) -> Sequence[Hashable]:
        return self.names if self.order is None else self.order

    @property
    def line_numbers(self) -> Array:
        return self.places.line_numbers(len(self))

    @property
    def instants(self) -> Array | None:
        """The dates on one clock, for their order and the time between them."""
        return self.dates if self.dates is None or self.utc_offsets is None else self.dates - self.utc_offsets

    @property
    def estimated_cells(self) -> Array:
        return np.broadcast_to(False, self.values.shape) if self.estimated is None else self.estimated

    def column(self, name: Hashable) -> Array:
        if name in self.others:
            return self.others[name]
        if name in self.findings.faults:
            raise self.findings.faults[name].error()
        position = self.names.index(name)
        column = self.values[:, position : position + 1]
        if isinstance(column, np.ndarray):
            return column[:, 0]
        return (column.toarray() if hasattr(column, "toarray") else np.from_dlpack(column, device="cpu"))[:, 0]

    def label_column(self, name: Hashable) -> Array:
        """A column that is to name or group the rows."""
        return self.findings.typed[name] if name in self.findings.typed else self.column(name)

    def place(self, row: int, name: Hashable | None = None) -> str:
        """`lab.xlsx, row 1402, column "Weight"`."""
        origin, line = self.places.of_row(row)
        label = "" if self.labels is None else shown_label(self.labels[row])
        where = f"{origin}, row {line}" + (f" ({quoted(label)})" if label and label != str(line) else "")
        return where if name is None else f"{where}, column {quoted(name) if isinstance(name, str) else name}"

    def take(self, rows: Array | slice) -> Table:
        return replace(
            self,
            values=self.values[rows, :],
            others={name: cells[rows] for name, cells in self.others.items()},
            findings=self.findings.take(rows),
            places=self.places.take(rows, len(self)),
            row_names=None if self.row_names is None else self.row_names[rows],
            weights=None if self.weights is None else self.weights[rows],
            estimated=None if self.estimated is None else self.estimated[rows],
            dates=None if self.dates is None else self.dates[rows],
            utc_offsets=None if self.utc_offsets is None else self.utc_offsets[rows],
        )

    def details(self, taken: Sequence[Hashable], without: Hashable | None = None) -> dict[Hashable, Array]:
        """The readable columns, to stand beside another table whose names are `taken`."""
        names, clashing = [name for name in self.all_names if name not in (without, *self.findings.faults)], set(taken)
        return {f"{name} (annotation)" if name in clashing else name: self.column(name) for name in names}

    def without_values(self) -> Table:
        """What is known about the rows, without the memory that their numbers take."""
        return replace(self, values=np.empty((len(self), 0)), names=[], estimated=None)

    def by_date(self) -> Table:
        """Oldest first, if the rows have dates."""
        return self if self.instants is None else self.take(np.argsort(self.instants, kind="stable"))

    def noting(self, code: str, template: str, /, **values: Any) -> Table:
        return replace(self, notes=(*self.notes, Note(code, template, **values)))


def concatenate(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, one under another."""
    first = tables[0]
    if len(tables) == 1:
        return first
    if isinstance(first.values, np.ndarray):
        values = np.concatenate([table.values for table in tables])
    else:
        from scipy.sparse import vstack

        values = vstack([table.values for table in tables], format="csr")
    any_estimated = any(table.estimated is not None for table in tables)
    typed = {name for table in tables for name in table.findings.typed}
    findings = replace(
        first.findings,
        typed={name: np.concatenate([as_labels(table.label_column(name)) for table in tables]) for name in typed},
        faults={name: fault for table in reversed(tables) for name, fault in table.findings.faults.items()},
        utc_offsets={
            name: offsets
            for name in first.findings.utc_offsets
            if (offsets := _if_all([table.findings.utc_offsets.get(name) for table in tables])) is not None
        },
    )
    return replace(
        first,
        values=values,
        findings=findings,
        places=RowPlaces.joined([(table.places, len(table)) for table in tables]),
        others={name: _joined([table.others[name] for table in tables]) for name in first.others},
        row_names=None if first.labels is None else first.labels.append([table.labels for table in tables[1:]]),
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        weights=_if_all([table.weights for table in tables]),
        estimated=np.concatenate([table.estimated_cells for table in tables]) if any_estimated else None,
        dates=_if_all([table.dates for table in tables]),
        utc_offsets=_if_all([table.utc_offsets for table in tables]),
    )


def as_labels(cells: Array) -> Array:
    """Any column as objects, with whole numbers as integers and None for gaps."""
    if cells.dtype.kind != "f":
        return cells.astype(str).astype(object) if cells.dtype.kind == "M" else cells.astype(object, copy=False)
    return np.array(
        [None if np.isnan(cell) else int(cell) if cell.is_integer() else cell for cell in cells.tolist()], dtype=object
    )


def picked(cells: Array, positions: Array) -> Array:
    """The cells at these positions, with a gap for -1."""
    kind = cells.dtype.kind
    gap = np.array([None], object) if kind == "O" else np.array(["NaT"], cells.dtype) if kind == "M" else [np.nan]
    return np.append(cells, gap)[positions]


def runs_one_way(numbers: Array) -> bool:
    with np.errstate(all="ignore"):
        steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _if_all(pieces: list[Any]) -> Array | None:
    return None if any(piece is None for piece in pieces) else np.concatenate(pieces)


def _joined(pieces: list[Array]) -> Array:
    if len({piece.dtype.kind for piece in pieces}) > 1:
        pieces = [piece.astype(str).astype(object) if piece.dtype.kind == "M" else piece for piece in pieces]
    return np.concatenate(pieces)
