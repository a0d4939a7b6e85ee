"""CSV, TSV and space-aligned text.

The general rules read the first and last rows, and any unusual piece. The fast path reads the rest.
"""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.file_source import GridSource
from eigenlens._sources.formats.csv.alike_files import Rows, SettledLayout
from eigenlens._sources.formats.csv.chunks import detect_encoding, is_gzipped, pieces
from eigenlens._sources.formats.csv.fast_path import read_clean
from eigenlens._sources.formats.csv.separator import guess_separator, named_separator, split_rows
from eigenlens._sources.grid.cells.classify import Row, padded, read_grid
from eigenlens._sources.grid.cells.numbers import numeric_columns
from eigenlens._sources.grid.layout.find_table import Layout, find_layout
from eigenlens._sources.grid.layout.sections import stacked_sections
from eigenlens._sources.grid.to_table import GridReader
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source, read_ahead
from eigenlens._table.table import Array, Table

_PIECE_BYTES = 12_000_000
# The general reader holds each cell as a Python string, so it takes fewer at a time.
_GENERAL_BATCH_CELLS = 300_000
_USUAL_COMPRESSION, _BYTES_AS_CELLS = 4, 30
_FILES_AT_ONCE = 32
# The separator, a reader that has seen the first piece, its rows, and its count of lines unless it is all.
Start = tuple[str, GridReader, Table, int | None]


class DelimitedFile(GridSource):
    takes = GridSource.takes | {"separator", "encoding"}

    def __init__(self, path: Path, options: ReadOptions, origin: str | None = None) -> None:
        super().__init__(path, options, origin)
        self._given_separator = named_separator(options.separator)
        self._run: _Run | None = None

    def applicable(self, options: ReadOptions) -> ReadOptions:
        # Nearly any bytes are valid in a legacy encoding, which would garble Unicode text without an error.
        with suppress(DataError):
            if options.encoding and detect_encoding(self.path, self.origin, for_ascii="ascii").startswith("utf"):
                options = replace(options, encoding=None)
        return super().applicable(options)

    @property
    def size(self) -> int:
        self.verify()
        return self.path.stat().st_size * (_USUAL_COMPRESSION if is_gzipped(self.path) else 1)

    @cached_property
    def _encoding(self) -> str:
        return self.options.encoding or detect_encoding(self.path, self.origin)

    def _pieces(self) -> Iterator[tuple[bytes, bool]]:
        return pieces(self.path, self.origin, self._encoding, _PIECE_BYTES)

    def lead(self, later: Sequence[Source]) -> None:
        files = [file for file in later if isinstance(file, DelimitedFile)]
        for start in range(0, len(files), _FILES_AT_ONCE):
            run = _Run(self, files[start : start + _FILES_AT_ONCE])
            for file in run.files:
                file._run = run

    @cached_property
    def _settled(self) -> SettledLayout | None:
        separator, reader, head, _ = self._start
        piece, _ = next(self._pieces())
        return None if head.findings.faults else SettledLayout.of(piece, separator, reader, self.options)

    def starts_of(self, files: list[DelimitedFile]) -> dict[Source, Start]:
        """Of those that have this file's layout."""
        if (settled := self._settled) is None:
            return {}
        # Nearly any bytes are valid in a legacy encoding, so only a header can show that a file shares one.
        same_encoding = self.options.encoding or self._encoding.startswith("utf") or not settled.header.isascii()
        found: dict[DelimitedFile, Rows] = {}
        for file in files:
            with suppress(DataError):
                file.verify()
                piece, last = next(pieces(file.path, file.origin, self._encoding, _PIECE_BYTES))
                if (same_encoding or piece.isascii()) and (rows := settled.rows_in(piece, file.origin, last)):
                    found[file] = rows
        starts: dict[Source, Start] = {}
        for (file, rows), table in zip(found.items(), settled.tables([*found.values()]), strict=False):
            if table is not None and rows.whole:
                starts[file] = settled.separator, settled.reader, table, None
            elif table is not None:
                reader = settled.reader.going_on_in(file.origin, table.values)
                starts[file] = settled.separator, reader, table, int(table.line_numbers[-1])
        return starts

    @cached_property
    def _start(self) -> Start:
        return (self._run and self._run.starts.get(self)) or self._own_start()

    def _own_start(self) -> Start:
        piece, last = next(self._pieces())
        if self.options.sections and not last:
            require_memory(_BYTES_AS_CELLS * self.size, memory_limit(None), f"Stacking the sections of {self.origin}")
            piece, last = b"".join(piece for piece, _ in self._pieces()), True
        text, count = piece.decode(), piece.count(b"\n")
        separator = self._given_separator or guess_separator(text, self.origin)
        rows, lines = self.skipper.kept(*split_rows(text, separator, self.origin))
        rows, lines = stacked_sections(rows, lines) if self.options.sections else (rows, lines)
        last = last or self.skipper.skips_all_from(count)
        layout = find_layout(rows, lines, self.origin, self.options)
        if not last and layout.empty.any():
            layout = self._with_late_text(layout, separator)
        reader = GridReader(layout, self.origin, self.options, separator)
        table = reader.read(rows[layout.first_row :], lines[layout.first_row :], first=True, last=last)
        if not self.options.encoding and not codecs.lookup(self._encoding).name.startswith("utf"):
            template = "{origin} was read as {encoding}; if names look wrong, pass `encoding`."
            table = table.noting("encoding", template, origin=self.origin, encoding=self._encoding)
        return separator, reader, table, None if last else count

    @property
    def layout(self) -> Layout:
        return self._start[1].layout

    def cells(self, most: int) -> tuple[list[Row], list[int], bool]:
        rows, lines, separator, before = list[Row](), list[int](), self._given_separator, 0
        for piece, last in pieces(self.path, self.origin, self._encoding, most):
            separator = separator or guess_separator(piece.decode(), self.origin)
            more, numbers = split_rows(piece.decode(), separator, self.origin, before)
            rows, lines, before = rows + more, lines + numbers, before + piece.count(b"\n")
            if not last and sum(map(len, rows)) >= most:
                return rows, lines, False
        return rows, lines, True

    def _with_late_text(self, layout: Layout, separator: str) -> Layout:
        """A column that starts empty, as one of comments does, is judged by the first piece that fills it."""
        numeric, waiting = layout.numeric.copy(), np.flatnonzero(layout.empty)
        probe = GridReader(layout, self.origin, replace(self.options, decimal=self.options.decimal or "."), separator)
        for piece, _ in islice(self._pieces(), 1, None):
            clean = read_clean(piece, separator, probe, self.options)
            if clean is not None:
                waiting = waiting[[np.isnan(clean.column(layout.names[column])).all() for column in waiting]]
            else:
                rows = (padded(row, layout.width) for row in split_rows(piece.decode(), separator, self.origin)[0])
                positions = layout.positions[waiting].tolist()
                cells = [[row[at] for at in positions] for row in rows if row not in layout.header]
                readings = read_grid(cells, len(waiting), self.options.missing_values)
                numeric[waiting] = numeric_columns(readings, cells, self.options, labels_first=False)
                waiting = waiting[readings.gap.all(axis=0)]
            if not len(waiting):
                break
        return replace(layout, numeric=numeric)

    def batches(self) -> Iterator[Table]:
        for table in self._batches(to_the_end=True):
            yield replace(table, notes=(*table.notes, *self.skipper.notes))

    def _numbers_before_the_last_piece(self) -> Iterator[Array]:
        return (table.values for table in self._batches(to_the_end=False))

    def _batches(self, to_the_end: bool) -> Iterator[Table]:
        separator, reader, head, line = self._start
        yield head
        if line is None:
            return
        for piece, last in islice(read_ahead(self._pieces()), 1, None):
            fast = not last and not (
                self.options.skip_rows and self.skipper.touches(line + 1, line + piece.count(b"\n"))
            )
            table = read_clean(piece, separator, reader, self.options) if fast else None
            if table is not None:
                yield replace(table, places=replace(table.places, lines=line + 1))
                line += len(table)
                continue
            rows, lines = self.skipper.kept(*split_rows(piece.decode(), separator, self.origin, line))
            line += piece.count(b"\n")
            if last or self.skipper.skips_all_from(line):
                if to_the_end:  # in one batch, since its footnotes and totals are found from the end
                    yield reader.read(rows, lines, first=False, last=True, earlier=self._numbers_before_the_last_piece)
                return
            yield from _in_batches(reader, rows, lines)


@dataclass
class _Run:
    """Some files that follow a first one, and are begun together."""

    first: DelimitedFile
    files: list[DelimitedFile]

    @cached_property
    def starts(self) -> dict[Source, Start]:
        return self.first.starts_of(self.files)


def _in_batches(reader: GridReader, rows: list[Row], lines: list[int]) -> Iterator[Table]:
    step = max(1, _GENERAL_BATCH_CELLS // reader.layout.width)
    for start in range(0, len(rows), step):
        yield reader.read(rows[start : start + step], lines[start : start + step], first=False, last=False)
