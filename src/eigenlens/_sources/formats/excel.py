"""xlsx, xls and ods workbooks, as grids of cells."""

from __future__ import annotations

import math
import zipfile
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from eigenlens._errors import DataError, NoSuchTableError
from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.file_source import GridSource
from eigenlens._sources.files.opening import explaining
from eigenlens._sources.formats.excel_xml import Marks, Package, Place
from eigenlens._sources.grid.cells.classify import Row, read_cells, read_grid
from eigenlens._sources.grid.cells.errors import UNCALCULATED
from eigenlens._sources.grid.layout.find_table import Layout, find_layout
from eigenlens._sources.grid.layout.sections import stacked_sections
from eigenlens._sources.grid.to_table import GridReader
from eigenlens._table.column_names import loosely
from eigenlens._table.table import NATIVE, Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import byte_size, listed, printable, quoted

MOST_UNPACKED = 2_000_000_000
_BYTES_PER_EMPTY_CELL = 50
_ROWS_GLANCED_AT = 100


@dataclass
class _Sheet:
    name: str
    rows: dict[int, Row]  # those that are not blank, by their numbers from 0
    first_column: int
    others: list[str]  # further sheets that hold a table
    marks: Marks
    notes: list[Note] = field(default_factory=list)

    def cell(self, place: Place) -> str:
        row, column = self.rows.get(place[0], []), place[1] - self.first_column
        return row[column] if 0 <= column < len(row) else ""

    def put(self, place: Place, text: str) -> None:
        row, column = self.rows.get(place[0], []), place[1] - self.first_column
        if 0 <= column < len(row):
            row[column] = text


class Workbook(GridSource):
    takes = GridSource.takes | {"sheet"}

    _memory: int | None = None

    def streams(self, memory: int) -> bool:
        return False

    @cached_property
    def size(self) -> int:
        if not zipfile.is_zipfile(self.path):
            return 4 * self.path.stat().st_size
        try:
            with zipfile.ZipFile(self.path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
            raise DataError(f"{self.origin} is not a workbook that can be read: {printable(error)}.") from None
        if unpacked > MOST_UNPACKED:
            raise DataError(
                f"{self.origin} unpacks to {byte_size(unpacked)}, and the limit is {byte_size(MOST_UNPACKED)}.\n"
                "Save the sheet as CSV, which has no limit."
            )
        return unpacked

    def load(self, memory: int, why: str) -> Table:
        self._memory = memory
        return super().load(memory, why)

    def batches(self) -> Iterator[Table]:
        yield self._read[0]

    @property
    def layout(self) -> Layout:
        return self._read[1]

    def cells(self, most: int) -> tuple[list[Row], list[int], bool]:
        rows = self._sheet().rows
        return list(rows.values()), [number + 1 for number in rows], True

    def _sheet(self) -> _Sheet:
        try:
            with ExitStack() as stack:
                zipped = self.size and zipfile.is_zipfile(self.path)
                return self._chosen_sheet(Package(stack.enter_context(zipfile.ZipFile(self.path))) if zipped else None)
        except (DataError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in the Rust reader is not an Exception
            raise DataError(f"{self.origin} is not a workbook that can be read: {printable(error)}.") from None

    @cached_property
    def _read(self) -> tuple[Table, Layout]:
        sheet = self._sheet()
        origin = f"{self.origin}, sheet {quoted(sheet.name)}" if sheet.others or self.options.sheet else self.origin
        rows, lines = self.skipper.kept(list(sheet.rows.values()), [number + 1 for number in sheet.rows])
        rows, lines = stacked_sections(rows, lines) if self.options.sections else (rows, lines)
        layout = find_layout(rows, lines, origin, self.options)
        reader = GridReader(layout, origin, self.options)
        table = reader.read(rows[layout.first_row :], lines[layout.first_row :], first=True, last=True)
        findings = replace(table.findings, percents={**table.findings.percents, **_in_percent(sheet, layout, table)})
        notes = (*table.notes, *self.skipper.notes, *sheet.notes, *_notes(sheet, layout, table))
        return replace(table, notes=notes, findings=findings), layout

    def sheet_names(self) -> list[str]:
        from python_calamine import CalamineWorkbook

        with explaining(self.origin, "a workbook"), self.path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file).sheet_names

    def _chosen_sheet(self, package: Package | None) -> _Sheet:
        """The one asked for, or the first that holds a table. Only one sheet is in memory at a time."""
        from python_calamine import CalamineWorkbook

        with self.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        strays: dict[str, list[str]] = {}

        def opened(name: str) -> Any:
            trimmed, strays[name], empty = package.without_strays(name) if package else (None, [], 0)
            job = f"{self.origin}, sheet {quoted(name)}, with {empty:,} empty cells among its others,"
            advice = "delete the cells that lie far from the table"
            require_memory(_BYTES_PER_EMPTY_CELL * empty, memory_limit(self._memory), job, advice)
            return (book if trimmed is None else CalamineWorkbook.from_filelike(trimmed)).get_sheet_by_name(
                name, load_merged_cells=True
            )

        if self.options.sheet is not None:
            names = [self._named_sheet(book.sheet_names)]
        else:
            hidden = {sheet.name for sheet in book.sheets_metadata if not repr(sheet.visible).endswith(".Visible")}
            names = sorted(book.sheet_names, key=hidden.__contains__)
            if len(names) > 1:
                merits = {name: _merit(opened(name)) for name in names}
                best, *rest = sorted(names, key=merits.__getitem__, reverse=True)
                not_empty = [best, *(name for name in rest if merits[name][1])]
                names = [name for name in names if merits[name][0]] or not_empty
        name, cells = names[0], opened(names[0])
        marks = package.marks(name) if package else Marks()
        sheet = _Sheet(name, dict(_rows(cells, marks)), (cells.start or (0, 0))[1], names[1:], marks)
        _apply_marks(sheet)
        _fill_merged_cells(sheet, cells.merged_cell_ranges or [])
        if strays[name]:
            template = "Ignored {cells:the cell|the cells} {cells:list}, far from the table."
            sheet.notes.append(Note("stray_cells", template, cells=strays[name]))
        return sheet

    def _named_sheet(self, names: list[str]) -> str:
        wanted = self.options.sheet
        alike = [wanted] if wanted in names else [name for name in names if loosely(name) == loosely(wanted)]
        if not alike and str(wanted).isdecimal() and 1 <= int(str(wanted)) <= len(names):
            alike = [names[int(str(wanted)) - 1]]
        if len(alike) != 1:
            raise NoSuchTableError(
                f"{self.origin} has no sheet {quoted(wanted)}. {option('sheet')} takes one of"
                f" {listed(map(quoted, names), 20)}."
            )
        return str(alike[0])


def _rows(cells: Any, marks: Marks) -> Iterator[tuple[int, Row]]:
    marked = {row for row, _ in marks.texts}
    for number, row in enumerate(cells.iter_rows() if cells.start else ()):
        if number in marked or (row.count("") < len(row) and any(str(cell).strip() for cell in row)):
            yield number, [_as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return NATIVE + repr(cell).removesuffix(".0")
    return str(cell)


def _merit(cells: Any) -> tuple[bool, int]:
    """Whether a sheet holds a table, and its size."""
    rows = [row for _, row in islice(_rows(cells, Marks()), _ROWS_GLANCED_AT)]
    numbers = read_grid(rows, len(rows[0]) if rows else 0).number
    return bool((numbers.sum(axis=1) >= 2).sum() >= 2 or numbers.sum() >= 10), cells.height * cells.width


def _apply_marks(sheet: _Sheet) -> None:
    for place, text in sheet.marks.texts.items():
        sheet.put(place, text)
    # Among cells that show 12 % and hold 0.12, one that was typed as text means the same.
    for column in {column for _, column in sheet.marks.percents}:
        places = [(row, column) for row in sheet.rows if sheet.cell((row, column)).rstrip().endswith("%")]
        typed = read_cells([sheet.cell(place) for place in places])
        for place, point, comma in zip(places, typed.point.tolist(), typed.comma.tolist(), strict=True):
            if not math.isnan(number := comma if math.isnan(point) else point):
                sheet.put(place, _as_text(number / 100))


def _fill_merged_cells(sheet: _Sheet, ranges: list[tuple[Place, Place]]) -> None:
    """Down the rows; and across the columns where a row has several such cells, since one alone is a title."""
    across = Counter(top for (top, left), (_, right) in ranges if right > left)
    numbers = list(sheet.rows)
    for (top, left), (bottom, right) in ranges:
        text = sheet.cell((top, left))
        spreads = across[top] > 1 and not text.startswith(NATIVE) and top in numbers[:_ROWS_GLANCED_AT]
        for row in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            for column in range(left, right + 1 if spreads else left + 1):
                sheet.put((row, column), text)


def _in_percent(sheet: _Sheet, layout: Layout, table: Table) -> dict[Hashable, float]:
    """The columns in which most numbers are shown in percent."""
    counts, filled = Counter(column for _, column in sheet.marks.percents), (~np.isnan(table.values)).sum(axis=0)
    columns = (layout.positions[layout.numeric] + sheet.first_column).tolist()
    return {name: 1.0 for name, at, count in zip(table.names, columns, filled, strict=True) if 2 * counts[at] > count}


def _notes(sheet: _Sheet, layout: Layout, table: Table) -> Iterator[Note]:
    names = dict(zip((layout.positions + sheet.first_column).tolist(), layout.names, strict=True))

    def columns_of(places: Iterable[Place]) -> list[Hashable]:
        return [names[column] for column in sorted({column for _, column in places}) if column in names]

    if percents := columns_of(place for place in sheet.marks.percents if sheet.cell(place).startswith(NATIVE)):
        template = (
            "{names:list} {names:is|are} shown in percent and read as stored: 12 % is 0.12, where a CSV gives 12."
        )
        yield Note("percent_cells", template, names=percents)
    if formulas := columns_of(place for place, text in sheet.marks.texts.items() if text == UNCALCULATED):
        template = (
            "{names:list} {names:has|have} formulas without saved results. A spreadsheet program adds them on saving."
        )
        yield Note("uncalculated", template, names=formulas)
    if hidden := [line for line in table.line_numbers.tolist() if line - 1 in sheet.marks.hidden_rows]:
        template = (
            "The sheet hides or filters out {lines:row|rows} {lines:list}, which {lines:was|were} read like the"
            " others; `skip_rows` leaves rows out."
        )
        yield Note("hidden_cells", template, lines=hidden)
    if unseen := [name for at, name in names.items() if any(at in run for run in sheet.marks.hidden_columns)]:
        template = "The sheet hides {names:list}, which {names:was|were} read like the other columns."
        yield Note("hidden_cells", template, names=unseen)
    if sheet.others:
        template = "Read the sheet {name:quoted}. There is data on {others:quoted list} too; `sheet` chooses."
        yield Note("sheet", template, name=sheet.name, others=sheet.others)
