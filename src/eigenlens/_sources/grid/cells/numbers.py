"""Turning the cells of numeric columns into numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._errors import Fault
from eigenlens._sources.grid.cells.classify import Readings, Row, missing_numbers, read_cells, read_grid, shown
from eigenlens._sources.grid.cells.decimal_mark import DecimalMarks
from eigenlens._sources.grid.cells.errors import Batch, either_way, faults_in
from eigenlens._sources.grid.cells.ordered_words import read_levels
from eigenlens._sources.grid.cells.units_and_limits import clashing_suffixes, quantity
from eigenlens._sources.read_options import ReadOptions, Scale
from eigenlens._table.habits import Habits
from eigenlens._table.table import Array, OtherReading
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import listed, quoted

_JUDGED_TEXTS, _JUDGED_SIGNS = 200, 50
_SIGN = re.compile("[%％$€£¥₹₩₽]")
_BELOW_LIMIT = {"half": Message("half the limit"), "limit": Message("the limit"), "zero": Message("zero")}


def numeric_columns(readings: Readings, rows: Sequence[Row], options: ReadOptions, labels_first: bool = True) -> Array:
    """Which columns hold measurements: those whose filled cells are at least half numbers, or numbers with units."""
    numbers, texts = readings.number.sum(axis=0), readings.text
    numeric = numbers >= texts.sum(axis=0)
    for column in np.flatnonzero(~numeric).tolist():
        sample = [quantity(rows[row][column]) for row in np.flatnonzero(texts[:, column])[:_JUDGED_TEXTS]]
        found = [cell for cell in sample if cell]
        readable = [cell for cell in found if cell.factor(options) is not None]
        suffixes = {cell.suffix for cell in readable} - {""}
        one_kind = len(suffixes) <= 1 or (
            not clashing_suffixes(suffixes) and any("." in cell.number for cell in readable)
        )
        asked_for = 2 * len(readable) > len(sample) and one_kind
        # "1 Mo" and "2 Yr" in the first column name the rows, and a few doses name groups.
        clear = [cell for cell in found if cell.clear]
        varied = len(set(clear)) > max(len(clear) // 4, 2) or numbers[column] > 0
        measured = 2 * len(clear) > len(sample) and varied and not (labels_first and column == 0)
        numeric[column] = asked_for or measured
    return numeric


def _signs(numbers: Array, rows: list[Row]) -> dict[int, set[str]]:
    """For each column that has a percent or currency sign, those of its numbers. A bare zero needs none."""
    signed = [at for at, cells in enumerate(zip(*rows[:_JUDGED_SIGNS], strict=True)) if _SIGN.search("".join(cells))]
    cells = {at: {rows[row][at] for row in np.flatnonzero(numbers[:, at]).tolist()} for at in signed}
    return {
        at: {"".join(_SIGN.findall(cell)).replace("％", "%") for cell in own if cell.strip("0., ")}
        for at, own in cells.items()
    }


@dataclass(frozen=True)
class Numbers:
    values: Array
    faults: Mapping[Hashable, Fault]
    notes: list[Note]
    percents: dict[Hashable, float]  # as in ColumnFindings
    other_readings: dict[Hashable, OtherReading]


class NumberReader:
    """Reads some columns a batch at a time, and remembers their decimal mark and their units."""

    def __init__(
        self,
        origin: str,
        names: Sequence[Hashable],
        options: ReadOptions,
        scales: Mapping[int, Scale],
        separator: str | None = None,
        has_lines: bool = True,
    ) -> None:
        self.origin, self.names, self._options, self.scales = origin, names, options, scales
        # A comma between cells rules out bare decimal commas; a semicolon is the usual sign of them.
        customary = {",": "." if separator == "," else None, ".": None if separator == ";" else "."}
        habits, self._separator = options.habits or Habits(), separator
        ruled_out = habits.decimal == separator != habits.separator
        self.marks = DecimalMarks(options.decimal, customary, None if ruled_out else habits.decimal)
        self._has_lines, self._missing = has_lines, missing_numbers(options.missing_values)
        self._suffixes: dict[int, set[str]] = defaultdict(set)

    @property
    def habits(self) -> Habits:
        mark = self.marks.shared or None
        return Habits(mark, self._separator if mark else None)

    def without_missing(self, values: Array) -> Array:
        return np.where(np.isin(values, self._missing), np.nan, values) if self._missing else values

    def read(self, rows: list[Row], lines: Array) -> Numbers:
        readings = read_grid(rows, len(self.names), self._options.missing_values)
        read_levels(readings, rows, self.scales)
        notes = list(self._read_quantities(readings, rows))
        values = self.marks.values(readings, rows)
        batch = Batch(self.origin, self.names, rows, lines, readings, values, self._has_lines)
        signs = _signs(readings.number, rows)
        faults = faults_in(batch, self.marks) | self._unit_faults() | self._currency_faults(signs)
        others = {
            self.names[column]: self._other_reading(batch, row, column) for column, row in self.marks.by_habit.items()
        }
        percents: dict[Hashable, float] = {
            self.names[column]: 100.0 for column, found in signs.items() if found == {"%"}
        }
        return Numbers(self.without_missing(values), faults, [*notes, *self._notes(batch)], percents, others)

    def _other_reading(self, batch: Batch, row: int, column: int) -> OtherReading:
        mark, other = (".", batch.readings.point) if self.marks.habit == "," else (",", batch.readings.comma)
        fault = replace(either_way(batch, row, column), options={"decimal": mark})
        return OtherReading(float(batch.values[row, column]), float(other[row, column]), fault)

    def _read_quantities(self, readings: Readings, rows: list[Row]) -> Iterator[Note]:
        """Put into the readings the cells with bounds and suffixes, as far as the options allow."""
        options = self._options
        if not (options.below_limit or options.strip_suffixes):
            return
        below, above, bare, texts = [], [], readings.number.sum(axis=0), readings.text
        for column in np.flatnonzero(texts.any(axis=0)).tolist():
            cells = {row: quantity(rows[row][column]) for row in np.flatnonzero(texts[:, column]).tolist()}
            found = {row: cell for row, cell in cells.items() if cell and cell.factor(options) is not None}
            numbers = read_cells([cell.number for cell in found.values()], options.missing_values)
            at, factors = (list(found), column), np.array([cell.factor(options) for cell in found.values()])
            readings.point[at], readings.comma[at] = numbers.point * factors, numbers.comma * factors
            readings.gap[at] = numbers.gap
            self._suffixes[column] |= {cell.suffix for cell in found.values()} | ({""} if bare[column] else set())
            if any(cell.is_below for cell in found.values()):
                below.append(self.names[column])
            if any(cell.bound and not cell.is_below for cell in found.values()):
                above.append(self.names[column])
        if below:
            template = "In {names:list}, cells below a limit were read as {value}."
            yield Note("below_limit", template, names=below, value=_BELOW_LIMIT[options.below_limit or ""])
        if above:
            yield Note("above_limit", "In {names:list}, cells above a limit were read as the limit.", names=above)
        if suffixes := sorted({suffix for found in self._suffixes.values() for suffix in found} - {""}):
            yield Note("suffixes", "Dropped the {suffixes:suffix|suffixes} {suffixes:quoted list}.", suffixes=suffixes)

    def _unit_faults(self) -> dict[Hashable, Fault]:
        faults: dict[Hashable, Fault] = {}
        for column, suffixes in self._suffixes.items():
            if clash := clashing_suffixes(suffixes):
                kinds = listed(quoted(suffix) if suffix else "nothing" for suffix in clash)
                faults[self.names[column]] = Fault(
                    f"{self.origin}, column {quoted(self.names[column])} has numbers followed by {kinds}, so they are"
                    f" not in one unit.\nConvert them, or leave the column out with {option('exclude')}."
                )
        return faults

    def _currency_faults(self, signs: dict[int, set[str]]) -> dict[Hashable, Fault]:
        mixed = {self.names[at]: sorted(found - {"", "%"}) for at, found in signs.items() if len(found - {"", "%"}) > 1}
        return {
            name: Fault(
                f"{self.origin}, column {quoted(name)} mixes {listed(found)}.\nConvert it to one currency.",
                {"exclude": [name]},
            )
            for name, found in mixed.items()
        }

    def _notes(self, batch: Batch) -> Iterator[Note]:
        thousands = [(row, column) for column, row in self.marks.by_custom.items() if "," in batch.rows[row][column]]
        for column, row in list(self.marks.by_habit.items())[:1]:
            template = (
                "Numbers such as {cell:quoted} were read with the decimal mark of the earlier rows, as {value:.15g}."
            )
            yield Note("saved_options", template, cell=shown(batch.rows[row][column]), value=batch.values[row, column])
        for row, column in thousands[:1] if self.marks.habit is None else ():
            yield Note(
                "thousands",
                "{origin}, row {line}, column {name:quoted}: {cell:quoted} could be {by_point:g} or {by_comma:g}. The"
                " first was taken; `decimal=','` takes the other.",
                origin=self.origin,
                line=batch.lines[row],
                name=self.names[column],
                cell=shown(batch.rows[row][column]),
                by_point=batch.readings.point[row, column],
                by_comma=batch.readings.comma[row, column],
            )
        guessed = not self._options.decimal and self.marks.habit != ","
        if guessed and self.marks.commas is not None and self.marks.commas.any():
            yield Note("decimal_comma", "Numbers were read with decimal commas; `decimal` overrides that.")
        if self.scales:
            template = "The words in {names:list} were read as 1, 2 and so on, in the order given."
            yield Note("levels", template, names=[self.names[column] for column in self.scales])
