"""xlsx, xls and ods workbooks, as grids of cells."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from eigenlens._errors import DataError, NoSuchSheetError
from eigenlens._sources.files import FileSource
from eigenlens._sources.names import loosely
from eigenlens._sources.source import ReadOptions
from eigenlens._sources.table import Table
from eigenlens._sources.text.cells import NATIVE, Row, read_grid
from eigenlens._sources.text.grid import GridReader, is_blank
from eigenlens._sources.text.layout import find_layout
from eigenlens._text.wording import byte_size, listed, printable, quoted

MOST_UNPACKED = 2_000_000_000
MOST_SHEET_CELLS = 100_000_000


class Workbook(FileSource):
    def applicable(self, options: ReadOptions) -> ReadOptions:
        return replace(options, separator=None, encoding=None, resize=None)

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

    def batches(self) -> Iterator[Table]:
        yield self._table

    @cached_property
    def _table(self) -> Table:
        from python_calamine import CalamineWorkbook

        try:
            self._refuse_vast_sheets()
            with self.path.open("rb") as file:
                name, rows, lines, others = self._choose_sheet(CalamineWorkbook.from_filelike(file))
        except (DataError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in the Rust reader is not an Exception
            raise DataError(f"{self.origin} is not a workbook that can be read: {printable(error)}.") from None
        origin = f"{self.origin}, sheet {quoted(name)}" if others or self.options.sheet else self.origin
        layout = find_layout(rows, lines, origin, self.options)
        reader = GridReader(layout, origin, self.options)
        table = reader.read(rows[layout.first_row :], lines[layout.first_row :], first=True, last=True)
        if not others:
            return table
        template = "Read the sheet {name:quoted}. There is data on {others:quoted list} too; --sheet chooses."
        return table.noting("sheet", template, name=name, others=others)

    def _refuse_vast_sheets(self) -> None:
        """The reader allocates a sheet's whole rectangle, so one stray cell far away could take all memory."""
        if not self.size or not zipfile.is_zipfile(self.path):
            return
        with zipfile.ZipFile(self.path) as archive:
            for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
                letters, last_row = b"A", 0
                with archive.open(member) as sheet:
                    while part := sheet.read(1 << 24):
                        # Only columns from AA on can make a million rows too many.
                        if found := re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*[^/]>', part):
                            letters = max(letters, *set(found), key=lambda name: (len(name), name))
                        last_row = max(
                            [last_row, *map(int, re.findall(rb'<c r="[A-Z]+(\d+)"[^>]*[^/]>', part[-200_000:]))]
                        )
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
                if columns * last_row > MOST_SHEET_CELLS:
                    raise DataError(
                        f"{self.origin} has a sheet that reaches to cell {letters.decode()}{last_row}, past the limit "
                        f"of {MOST_SHEET_CELLS:,} cells.\nDelete stray cells far from the table, or save it as CSV."
                    )

    def _choose_sheet(self, book: Any) -> tuple[str, list[Row], list[int], list[str]]:
        """The sheet asked for or the first that holds a table, its rows, and the other sheets that hold one."""
        names, wanted = book.sheet_names, self.options.sheet
        if wanted is not None:
            alike = [name for name in names if name == wanted] or [
                name for name in names if loosely(name) == loosely(wanted)
            ]
            if not alike and str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
                alike = [names[int(wanted) - 1]]
            if len(alike) != 1:
                raise NoSuchSheetError(
                    f"{self.origin} has no sheet {quoted(wanted)}. --sheet takes one of"
                    f" {listed(map(quoted, names), 20)}."
                )
            return alike[0], *_grid(book.get_sheet_by_name(alike[0])), []
        hidden = {sheet.name for sheet in book.sheets_metadata if "Visible" not in repr(sheet.visible).split(".")[-1]}
        sheets = {name: book.get_sheet_by_name(name) for name in sorted(names, key=hidden.__contains__)}
        with_data = [name for name, sheet in sheets.items() if _holds_table(sheet)]
        name = with_data[0] if with_data else max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
        return name, *_grid(sheets[name]), with_data[1:]


def _grid(sheet: Any, most_rows: int | None = None) -> tuple[list[Row], list[int]]:
    cells = sheet.to_python(nrows=most_rows)
    first_line = sheet.start[0] + 1 if cells else 1
    numbered = [(line, [_as_text(cell) for cell in row]) for line, row in enumerate(cells, first_line)]
    kept = [(line, row) for line, row in numbered if not is_blank(row)]
    return [row for _, row in kept], [line for line, _ in kept]


def _as_text(cell: object) -> str:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return NATIVE + repr(cell).removesuffix(".0")
    return str(cell)


def _holds_table(sheet: Any) -> bool:
    rows, _ = _grid(sheet, 100)
    numbers = read_grid(rows, len(rows[0]) if rows else 0).number
    return bool((numbers.sum(axis=1) >= 2).sum() >= 2 or numbers.sum() >= 10)
