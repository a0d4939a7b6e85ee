"""Rows of text cells to a Table, given the layout."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._sources.grid.cells.classify import Readings, Row, clean_texts, na_is_a_name, read_grid
from eigenlens._sources.grid.cells.numbers import NumberReader, Numbers
from eigenlens._sources.grid.cells.numeric_labels import TypedLabels, code_columns
from eigenlens._sources.grid.layout.data_rows import Body
from eigenlens._sources.grid.layout.find_table import Layout
from eigenlens._sources.grid.layout.footer import Earlier, SummaryFinder, find_footer
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.column_names import loosely
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Array, ColumnFindings, Table
from eigenlens._text.notes import Note

_CELLS_SEARCHED_FOR_CODES = 50_000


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
        self._summaries = SummaryFinder()

    def read(self, rows: list[Row], lines: list[int], first: bool, last: bool, earlier: Earlier | None = None) -> Table:
        """`first` and `last` say whether the batch begins and ends the table. `earlier` is for the last of several."""
        body = Body(rows, lines, self.layout, self.origin, self._aligned, list(self.layout.notes) if first else [])
        footer = find_footer(body, self._options.missing_values, whole=first) if last else None
        if footer is not None:
            body.drop_footnotes(footer.footnotes)
        second_table = body.check_for_second_table()
        body.even_out()
        summaries = {} if footer is None or self._options.keeps_summaries else footer.summaries
        numbers = self._without_summaries(body, summaries, earlier)
        if first:
            self._decide_on_labels(body.rows, numbers.values)
            self._summaries.see_first(numbers.values)
        texts = {at: [row[at] for row in body.rows] for at in (*self.text_positions, *self.typed)}
        table = self.table(numbers.values, texts, np.array(body.lines, dtype=np.int64))
        faults = numbers.faults if second_table is None else dict.fromkeys(numbers.faults, second_table)
        findings = replace(
            table.findings, faults=faults, percents=numbers.percents, other_readings=numbers.other_readings
        )
        return replace(table, notes=(*body.notes, *numbers.notes, *table.notes), findings=findings)

    def table(self, values: Array, texts: Mapping[int, Any], lines: Array | int) -> Table:
        """`texts` has the cells of the text columns and of the `typed` ones."""
        others = {self._names[at]: clean_texts(texts[at], at in self._keep_na) for at in self.text_positions}
        typed: dict[Hashable, Array] = {}
        for at, keeping in self.typed.items():
            if (labels := keeping.labels(texts[at], values[:, self._columns[at]])) is not None:
                typed[self._names[at]] = labels
        template = (
            "In {name:clipped}, \"NA\" stands among codes and was read as one; `missing_values='NA'` makes it a gap."
        )
        with_na = [self._names[at] for at in self._keep_na if (others[self._names[at]] == "NA").any()]
        return Table(
            values,
            self.numbers.names,
            RowPlaces((self.origin,), lines=lines),
            others,
            self.layout.names,
            notes=tuple(Note("na_as_name", template, name=name) for name in with_na),
            findings=ColumnFindings(
                headed=bool(self.layout.header),
                typed=typed,
                label_rows=self.layout.label_rows,
                scales={self.numbers.names[column]: scale for column, scale in self.numbers.scales.items()},
                habits=self.numbers.habits,
                names_in_doubt=self.layout.names_in_doubt,
            ),
        )

    def reads_na_alike(self, texts: Mapping[int, Any]) -> bool:
        """Whether these Arrow cells would lead to the same reading of NA as the first ones did."""
        columns, missing = {at: texts[at].to_pylist() for at in self.text_positions}, self._options.missing_values
        with_na = (at for at, cells in columns.items() if "NA" in map(str.strip, cells))
        return all(na_is_a_name(columns[at], missing) == (at in self._keep_na) for at in with_na)

    def going_on_in(self, origin: str, first: Array) -> GridReader:
        """For another file of this layout, whose first numbers have been read."""
        reader = copy.deepcopy(self, {id(self.layout): self.layout})
        reader.origin = reader.numbers.origin = origin
        reader._summaries = SummaryFinder()
        reader._summaries.see_first(first)
        return reader

    @cached_property
    def header_readings(self) -> Readings:
        return read_grid(self._numeric_cells(self.layout.header), len(self.numeric_positions))

    def _numeric_cells(self, rows: list[Row]) -> list[Row]:
        positions = self.numeric_positions
        return rows if len(positions) == self.layout.width else [[row[at] for at in positions] for row in rows]

    def _numbers(self, body: Body) -> Numbers:
        return self.numbers.read(self._numeric_cells(body.rows), np.array(body.lines))

    def _without_summaries(self, body: Body, candidates: dict[int, str | None], earlier: Earlier | None) -> Numbers:
        """A row that proves to be a summary must leave no trace, such as a fault or a decimal mark."""
        before = copy.deepcopy(self.numbers) if candidates else self.numbers
        numbers = self._numbers(body)
        end = self._summaries.first_among(candidates, numbers.values, body.lines, earlier)
        if end is None:
            return numbers
        self.numbers = before
        body.drop_summaries(end)
        return self._numbers(body)

    def _decide_on_labels(self, rows: list[Row], values: Array) -> None:
        step, named = values.size // _CELLS_SEARCHED_FOR_CODES + 1, self._options.label_columns
        codes = code_columns(self._numeric_cells(rows[::step]), values[::step])
        for at, column in self._columns.items():
            if column in codes or (named and loosely(self._names[at]) in named):
                self.typed[at] = TypedLabels.of([row[at] for row in rows], values[:, column])
        missing = self._options.missing_values
        self._keep_na = [at for at in self.text_positions if na_is_a_name([row[at] for row in rows], missing)]
