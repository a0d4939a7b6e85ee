"""Rows of text cells to a Table, given the layout."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from eigenlens._errors import DataError, Fault
from eigenlens._sources.names import loosely
from eigenlens._sources.options import ReadOptions
from eigenlens._sources.table import Array, Table
from eigenlens._sources.text.cells import Readings, Row, clean_texts, is_blank, na_is_a_name, padded, read_grid, shown
from eigenlens._sources.text.footer import find_footer
from eigenlens._sources.text.layout import Layout
from eigenlens._sources.text.numbers import NumberReader
from eigenlens._sources.text.remedies import MOST_SKIPPED_ROWS
from eigenlens._sources.text.second_table import find_second_table
from eigenlens._sources.text.summaries import bears_out
from eigenlens._sources.text.typed import TypedLabels, code_columns
from eigenlens._text.flags import skipping
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt
from eigenlens._text.wording import counted

_CELLS_SEARCHED_FOR_CODES = 50_000
# Reads again the numbers of all the batches before the last.
Earlier = Callable[[], Iterable[Array]]


class GridReader:
    """Reads the rows under a header, a batch at a time. The first batch decides how labels are kept."""

    def __init__(self, layout: Layout, origin: str, options: ReadOptions, separator: str | None = None) -> None:
        self.layout, self.origin, self._options, self._aligned = layout, origin, options, separator == " "
        self.numeric_positions: list[int] = layout.positions[layout.numeric].tolist()
        self.text_positions: list[int] = layout.positions[~layout.numeric].tolist()
        self._names = dict(zip(layout.positions.tolist(), layout.names, strict=True))
        self._columns = {at: column for column, at in enumerate(self.numeric_positions)}
        scales = {self._columns[at]: scale for at, scale in layout.scales.items() if at in self._columns}
        self.numbers = NumberReader(origin, [self._names[at] for at in self._columns], options, scales, separator)
        self.typed: dict[int, TypedLabels] = {}
        self._keep_na: list[int] = []
        self._largest: Array = np.zeros(len(self._columns))  # in the first batch
        self._summarises: dict[int, bool] = {}  # by line, since finding out may take a pass over the file

    def read(self, rows: list[Row], lines: list[int], first: bool, last: bool, earlier: Earlier = tuple) -> Table:
        """`first` and `last` say whether the batch begins and ends the table."""
        notes = list(self.layout.notes) if first else []
        summaries: dict[int, str | None] = {}
        if last:
            rows, lines, summaries = self._without_footnotes(rows, lines, notes, whole=first)
        second_table = self._second_table(rows, lines, notes)
        rows, lines = self._full_rows(rows, lines, notes)
        trial = copy.deepcopy(self.numbers) if summaries else self.numbers
        numbers = trial.read(self._numeric_cells(rows), np.array(lines))
        end = self._first_summary(numbers.values, lines, summaries, earlier)
        if end < len(rows):
            template = (
                "{lines:Row|Rows} {lines:list} of {origin} {lines:sums|sum} up the others, and {lines:was|were} left"
                " out."
            )
            notes.append(Note("total_row", template, lines=lines[end:], origin=self.origin))
            rows, lines = rows[:end], lines[:end]
            numbers = self.numbers.read(self._numeric_cells(rows), np.array(lines))
        if first:
            notes += self._decide_on_labels(rows, numbers.values)
            self._largest = _largest(numbers.values)
        texts = {at: [row[at] for row in rows] for at in (*self.text_positions, *self.typed)}
        table = self.table(numbers.values, texts, np.array(lines, dtype=np.int64))
        faults = numbers.faults if second_table is None else dict.fromkeys(numbers.faults, second_table)
        return replace(table, faults=faults, notes=(*notes, *numbers.notes))

    def table(self, values: Array, texts: Mapping[int, Any], lines: Array | int) -> Table:
        """`texts` has the cells of the text columns and of the `typed` ones."""
        others = {self._names[at]: clean_texts(texts[at], at in self._keep_na) for at in self.text_positions}
        typed: dict[Hashable, Array] = {}
        for at, keeping in self.typed.items():
            if (labels := keeping.labels(texts[at], values[:, self._columns[at]])) is not None:
                typed[self._names[at]] = labels
        return Table(
            values,
            self.numbers.names,
            (self.origin,),
            others,
            self.layout.names,
            lines=lines,
            headed=bool(self.layout.header),
            typed=typed,
            label_rows=self.layout.label_rows,
        )

    @cached_property
    def header_readings(self) -> Readings:
        return read_grid(self._numeric_cells(self.layout.header), len(self.numeric_positions))

    def _numeric_cells(self, rows: list[Row]) -> list[Row]:
        positions = self.numeric_positions
        return rows if len(positions) == self.layout.width else [[row[at] for at in positions] for row in rows]

    def _decide_on_labels(self, rows: list[Row], values: Array) -> list[Note]:
        step = values.size // _CELLS_SEARCHED_FOR_CODES + 1
        named, codes = (
            self._options.label_columns or (),
            code_columns(self._numeric_cells(rows[::step]), values[::step]),
        )
        for at, column in self._columns.items():
            if column in codes or (named and loosely(self._names[at]) in named):
                self.typed[at] = TypedLabels.of([row[at] for row in rows], values[:, column])
        missing = self._options.missing_values
        self._keep_na = [at for at in self.text_positions if na_is_a_name([row[at] for row in rows], missing)]
        if not self._keep_na:
            return []
        template = 'In {names:list}, "NA" stands among codes and was read as one; --missing-values NA makes it a gap.'
        return [Note("na_as_name", template, names=[self._names[at] for at in self._keep_na])]

    def _without_footnotes(
        self, rows: list[Row], lines: list[int], notes: list[Note], whole: bool
    ) -> tuple[list[Row], list[int], dict[int, str | None]]:
        """Also the lines that may sum up the others, each with its statistic."""
        footer = find_footer(rows, lines, self.layout, self._options.missing_values, self._aligned, whole)
        summaries = {lines[at]: kind for at, kind in footer.summaries.items()}
        if not footer.footnotes:
            return rows, lines, summaries
        template = "Skipped {count:# row|# rows} below the table, down to {last:quoted}."
        last = shown(" ".join(map(shown, rows[footer.footnotes[-1]])))
        notes.append(Note("footnotes", template, count=len(footer.footnotes), last=last))
        kept = np.setdiff1d(np.arange(len(rows)), footer.footnotes).tolist()
        return [rows[at] for at in kept], [lines[at] for at in kept], summaries

    def _first_summary(
        self, values: Array, lines: list[int], summaries: dict[int, str | None], earlier: Earlier
    ) -> int:
        """Its position, or the count of rows. Whatever follows a summary is one too."""
        for line, kind in summaries.items():
            if line not in lines:
                continue
            row, above = values[lines.index(line)], values[: lines.index(line)]
            if line not in self._summarises and (kind or earlier is tuple or self._stands_out(row, above)):
                self._summarises[line] = bears_out(kind, row, partial(_blocks, earlier, above))
            if self._summarises.get(line):
                return len(above)
        return len(values)

    def _stands_out(self, row: Array, above: Array) -> bool:
        """Many tables end in a row without words, so a long file is read again only if that could be a total."""
        return bool((np.abs(row) > np.fmax(self._largest, _largest(above))).sum() > (~np.isnan(row)).sum() / 2)

    def _second_table(self, rows: list[Row], lines: list[int], notes: list[Note]) -> Fault | None:
        """One with the same columns is read on, with a doubt. It is then the likely cause of any unreadable cell."""
        second = find_second_table(rows, lines, self.layout.header[0] if self.layout.header else None)
        if second is None:
            return None
        title = shown(next(filter(str.strip, rows[second.start])))
        found = Message(
            "{origin} has a second table from row {line}, which starts with {title:quoted}.",
            origin=self.origin,
            line=second.line,
            title=title,
        )
        fault = Fault(f"{found}\nRead the first alone, or save each in a file of its own.", second.fix)
        if second.has_other_columns:
            raise fault.error()
        notes.append(doubt("second_table", second.fix, "{found} It is analysed with the first.", found=found))
        return fault

    def _full_rows(self, rows: list[Row], lines: list[int], notes: list[Note]) -> tuple[list[Row], list[int]]:
        """Without comments and repeats of the header, and all of one length."""
        width, needed = self.layout.width, int(self.layout.positions[-1]) + 1
        header = [row[:needed] for row in self.layout.header]
        corners = {row[0] for row in header}
        unread = sorted(set(range(width)) - set(self._names))
        kept, kept_lines, short, broken, repeats = [], [], [], {}, []
        for row, line in zip(rows, lines, strict=True):
            if row[0].startswith("#") and len(row) < needed:
                continue
            if row[0] in corners and row[:needed] in header:
                repeats.append(line)
                continue
            stray = (unread or len(row) > width) and not is_blank(
                row[width:] + [row[at] for at in unread if at < len(row)]
            )
            if stray or (len(row) < needed and self._aligned):
                broken[line] = len(row)
            elif len(row) < needed:
                short.append(line)
            kept.append(padded(row, width))
            kept_lines.append(line)
        if broken:
            raise self._uneven(broken)
        if short:
            template = (
                "{count:# row|# rows} of {origin} ended early, the first at row {first}; the missing cells count as"
                " gaps."
            )
            notes.append(Note("short_rows", template, count=len(short), origin=self.origin, first=short[0]))
        if repeats:
            template = "{origin} repeats its header further down, and the repeats were skipped."
            notes.append(Note("repeated_header", template, origin=self.origin))
        return kept, kept_lines

    def _uneven(self, cells_by_line: dict[int, int]) -> DataError:
        line, cells = next(iter(cells_by_line.items()))
        few = len(cells_by_line) <= MOST_SKIPPED_ROWS
        if self._aligned:
            advice = "Write NA for a gap, and put quotes around text with spaces"
        else:
            advice = "Correct the row" if few else "Correct the rows, or pass --separator or --header-row"
        if few:
            advice += f", or leave out {counted(len(cells_by_line), 'such row')}"
        return DataError(
            f"{self.origin}, row {line} has {counted(cells, 'cell')}, but the table has {len(self._names)}"
            f" columns.\n{advice}.",
            fix=skipping(cells_by_line) if few else (),
        )


def _largest(values: Array) -> Array:
    return np.fmax.reduce(np.abs(values), initial=0)


def _blocks(earlier: Earlier, above: Array) -> Iterator[Array]:
    yield from earlier()
    yield above
