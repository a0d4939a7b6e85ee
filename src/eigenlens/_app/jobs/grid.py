"""A file's first cells as they were typed, beside what was made of them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._sources.files.file_source import GridSource
from eigenlens._sources.formats.excel import Workbook
from eigenlens._sources.grid.cells.classify import read_cells, shown
from eigenlens._sources.held import Held
from eigenlens._sources.source import Source
from eigenlens._table.table import Table, concatenate
from eigenlens._text.wording import shown_label

_MOST_CELLS, _FEWEST_ROWS = 1_000_000, 100
_GLANCED_BYTES, _GLANCED_LINES = 20_000, 50
MISSING, FAULTY = "missing", "faulty"


@dataclass(frozen=True)
class Grid:
    lines: Sequence[int]
    whole: bool  # no line follows these
    typed: Sequence[Sequence[str]] | None = None  # for a text file or a sheet
    table: Table | None = None  # None if no table was found in them
    places: dict[Hashable, int] = field(default_factory=dict)  # of each column in a typed row
    header_lines: Sequence[int] = ()
    missing_values: Sequence[str] = ()
    split: bool = True  # into cells

    @cached_property
    def rows(self) -> Array:
        """Each line's row of the table, or -1."""
        if self.table is None or self.typed is None:
            return np.full(len(self.lines), -1) if self.table is None else np.arange(len(self.lines))
        found = {line: row for row, line in enumerate(self.table.line_numbers.tolist())}
        return np.array([found.get(line, -1) for line in self.lines], int)

    def kind(self, at: int) -> str:
        if self.table is None or self.rows[at] >= 0:
            return "data"
        return "header" if self.lines[at] in self.header_lines else "skipped"

    def values(self, name: Hashable) -> Array:
        """A column of the table, though some of its cells be faulty."""
        assert self.table is not None
        if name in self.table.others:
            return self.table.others[name]
        at = self.table.names.index(name)
        return to_host(self.table.values[:, at : at + 1])[:, 0]

    def cells(self, name: Hashable, span: range) -> tuple[list[str], list[str | None]]:
        """Their texts, and their marks."""
        import pandas as pd

        rows = self.rows[span.start : span.stop]
        values = None if self.table is None or not len(self.table) else self.values(name)[rows]
        gaps = np.zeros(len(rows), bool) if values is None else pd.isna(values) & (rows >= 0)
        if self.typed is not None:
            place = self.places[name]
            texts = [shown(row[place]) if place < len(row) else "" for row in self.typed[span.start : span.stop]]
        else:
            texts = ["" if gap else _worded(value) for value, gap in zip(pd.Series(values), gaps, strict=True)]
        faulty = np.zeros(len(rows), bool)
        if self.table is not None and name in self.table.findings.faults:
            faulty = gaps & read_cells(texts, self.missing_values).text
        return texts, [FAULTY if bad else MISSING if gap else None for bad, gap in zip(faulty, gaps, strict=True)]


def _worded(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else shown_label(value)


def grid_of(source: Source) -> Grid:
    plain = source.source if isinstance(source, Held) else source
    if not isinstance(plain, GridSource) or plain.options.sections:
        table, whole = _first_rows(source, max(_MOST_CELLS // max(len(source.head.all_names), 1), _FEWEST_ROWS))
        return Grid(table.line_numbers.tolist(), whole, None, table)
    typed, lines, whole = plain.cells(_MOST_CELLS)
    with suppress(DataError):
        layout, table = plain.layout, _first_rows(source, len(lines))[0]
        places = dict(zip(layout.names, layout.positions.tolist(), strict=True))
        return Grid(lines, whole, typed, table, places, layout.header_lines, plain.options.missing_values)
    return Grid(lines, whole, typed, places={at + 1: at for at in range(max(map(len, typed), default=0))})


def sheets_of(source: Source) -> list[str]:
    plain = source.source if isinstance(source, Held) else source
    return plain.sheet_names() if isinstance(plain, Workbook) else []


def first_lines(path: Path) -> Grid:
    """Of a file that cannot even be split into cells. One that is no text has none."""
    start = b""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(_GLANCED_BYTES)
    lines = [] if b"\0" in start else start.decode(errors="replace").splitlines()[:_GLANCED_LINES]
    return Grid(
        range(1, len(lines) + 1), not lines, [[line] for line in lines], places={"": 0} if lines else {}, split=False
    )


def _first_rows(source: Source, count: int) -> tuple[Table, bool]:
    """And whether they are all."""
    tables: list[Table] = []
    for table in source.tables():
        room = count - sum(map(len, tables))
        tables.append(table.take(slice(0, min(room, len(table)))))
        if len(table) > room:
            return concatenate(tables), False
    return concatenate(tables), True
