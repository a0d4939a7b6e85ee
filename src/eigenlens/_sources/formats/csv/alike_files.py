"""Later files that repeat the header of the first. Its layout is settled once, and they are parsed together.

A file with anything unusual in it is left to be read on its own.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from eigenlens._sources.formats.csv.fast_path import clean_cells
from eigenlens._sources.formats.csv.separator import split_rows
from eigenlens._sources.grid.layout.footer import ends_in_data
from eigenlens._sources.grid.to_table import GridReader
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Table

_NUMBER = re.compile(r" *[+-]?\d+([.,]\d*)? *")


@dataclass(frozen=True)
class Rows:
    """The lines under the header in a file's first piece."""

    origin: str
    text: bytes
    whole: bool  # the file ends with them


@dataclass(frozen=True)
class SettledLayout:
    separator: str
    reader: GridReader
    options: ReadOptions
    titles: int  # lines above the header, which may differ from file to file
    header: bytes

    @classmethod
    def of(cls, piece: bytes, separator: str, reader: GridReader, options: ReadOptions) -> SettledLayout | None:
        """From the first piece of the first file, which `reader` has read. None if it leaves anything open."""
        layout, marks = reader.layout, reader.numbers.marks
        guessed_mark = marks.shared and not (marks.proved or marks.given or separator == ",")
        if options.skip_rows or options.sections or guessed_mark or (layout.first_row and not layout.header):
            return None
        lines = [*layout.header_lines, *(row.line for row in layout.label_rows)]
        titles, end = min(lines, default=1) - 1, max(lines, default=0)
        header = b"".join(line + b"\n" for line in piece.split(b"\n", end)[titles:end])
        return None if header.count(b'"') % 2 else cls(separator, reader, options, titles, header)

    def rows_in(self, piece: bytes, origin: str, whole: bool) -> Rows | None:
        *titles, rest = piece.split(b"\n", self.titles)
        if not rest.startswith(self.header) or (titles and piece.find(self.header) < len(piece) - len(rest)):
            return None
        text = rest[len(self.header) :]
        return Rows(origin, text.rstrip(b"\n") + b"\n" if whole else text, whole) if text else None

    def tables(self, files: Sequence[Rows]) -> list[Table | None]:
        """None for a file that needs the general rules. Such a one is found by halving."""
        cells = clean_cells(b"".join(rows.text for rows in files), self.separator, self.reader, self.options)
        if cells is None:
            half = len(files) // 2
            return [*self.tables(files[:half]), *self.tables(files[half:])] if half else [None]
        together, tables, start = self.reader.table(*cells, 0), list[Table | None](), 0
        for rows in files:
            span = slice(start, start := start + rows.text.count(b"\n"))
            tables.append(self._one_of(together, cells[1], span, rows))
        return tables

    def _one_of(self, together: Table, texts: dict[int, Any], span: slice, rows: Rows) -> Table | None:
        last, _ = split_rows(rows.text[rows.text.rfind(b"\n", 0, -1) + 1 :].decode(), self.separator, rows.origin)
        if not last or (rows.whole and not ends_in_data(last[0], together.values[span], self.separator == " ")):
            return None
        if any(_NUMBER.fullmatch(cell) for at in self.reader.text_positions for cell in last[0][at : at + 1]):
            return None  # here it may be a column of numbers, as dates such as 20240131 are
        if b"NA" in rows.text and not self.reader.reads_na_alike({at: cells[span] for at, cells in texts.items()}):
            return None
        places = RowPlaces((rows.origin,), lines=self.titles + self.header.count(b"\n") + 1)
        return replace(together.take(span), places=places)
