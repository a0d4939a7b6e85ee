"""Cells that are not numbers: what to say of them, and the flags that read them all in one more try."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from eigenlens._errors import Fault
from eigenlens._sources.grid.cells.classify import Readings, Row, shown
from eigenlens._sources.grid.cells.decimal_mark import DecimalMarks, thousands_fit
from eigenlens._sources.grid.cells.units_and_limits import Quantity, clashing_suffixes, quantity
from eigenlens._table.table import Array
from eigenlens._text.advice import Advice, combined, option
from eigenlens._text.wording import agreeing, counted, listed, quoted

# More different words than this in a column are not codes for a gap, and more such rows are not strays.
_MOST_WORDS = 20
MOST_SKIPPED_ROWS = 20
_LONGEST_WORD = 100
_LIST = re.compile(r"[\d.]+( ?[;|] ?[\d.]+)+")  # which is data, and no code for a gap
UNCALCULATED = "#UNCALCULATED"


@dataclass(frozen=True)
class Batch:
    origin: str
    names: Sequence[Hashable]
    rows: list[Row]
    lines: Array
    readings: Readings
    values: Array
    has_lines: bool

    def place(self, row: int, column: int) -> str:
        cell = quoted(shown(self.rows[row][column]))
        return f"{self.origin}, row {self.lines[row]}, column {quoted(self.names[column])}: {cell}"


@dataclass
class _Remedy:
    """Pieces of advice, each under the words for what it does."""

    steps: dict[str, Advice] = field(default_factory=dict)
    gap_words: dict[str, None] = field(default_factory=dict)

    def all_steps(self) -> dict[str, Advice]:
        words = list(self.gap_words)
        gaps = f"take {listed(map(quoted, words))} for {agreeing(len(words), 'a gap', 'gaps')}"
        return self.steps | ({gaps: {"missing_values": words}} if words else {})


def _fault(cause: str, steps: dict[str, Advice]) -> Fault:
    return Fault(f"{cause}\nCorrect the cell, or {' and '.join(steps)}.", combined(*steps.values()))


def faults_in(batch: Batch, marks: DecimalMarks) -> dict[Hashable, Fault]:
    """Each fault carries the remedy for all the columns, so that one more try is enough."""
    faults = {batch.names[column]: either_way(batch, row, column) for column, row in marks.undecided.items()}
    unread = np.isnan(batch.values) & ~batch.readings.gap
    if not unread.any():
        return faults
    shared, own = _Remedy(), {}
    strays = _rows_of_words(batch, unread)
    if strays:
        shared.steps[f"leave out {counted(len(strays), 'row')} of words"] = {"skip_rows": batch.lines[strays].tolist()}
    columns = np.flatnonzero(unread.any(axis=0)).tolist()
    for column in columns:
        rows = np.setdiff1d(np.flatnonzero(unread[:, column]), strays)
        own[column] = _add_remedy(shared, batch, marks, rows, column)
    steps = shared.all_steps()
    for column in columns:
        cause = _cause(batch, int(unread[:, column].argmax()), column)
        faults[batch.names[column]] = _fault(cause, steps | own[column])
    return faults


def either_way(batch: Batch, row: int, column: int) -> Fault:
    mark = "," if "," in batch.rows[row][column] else "."
    if thousands_fit(batch.readings[:, column]):
        mark = "." if mark == "," else ","
    either = f"{batch.readings.point[row, column]:g} or {batch.readings.comma[row, column]:g}"
    return Fault(
        f"{batch.place(row, column)} could be {either}, and no other cell says which.\nPass {option('decimal', '.')}"
        f" for the first, or {option('decimal', ',')} for the second.",
        {"decimal": mark},
    )


def _cause(batch: Batch, row: int, column: int) -> str:
    place = batch.place(row, column)
    if batch.rows[row][column] == UNCALCULATED:
        return f"{place} stands for a formula that has no saved result. A spreadsheet program adds it on saving."
    if batch.readings.number[row, column]:
        mark = "comma" if np.isnan(batch.readings.comma[row, column]) else "point"
        return f"{place} is not a number with a decimal {mark}."
    others = "" if np.isnan(batch.values[:, column]).all() else ", though other cells of the column are"
    return f"{place} is not a number{others}."


def _rows_of_words(batch: Batch, unread: Array) -> list[int]:
    """Rows such as a second header, which have different words where the others have numbers."""
    if not batch.has_lines:
        return []
    wordy = (2 * unread.sum(axis=1) > unread.shape[1]) & ~batch.readings.number.any(axis=1)
    strays = []
    for row in np.flatnonzero(wordy).tolist():
        words = {batch.rows[row][column] for column in np.flatnonzero(unread[row])}
        if len(words) > 1 and not any(map(quantity, words)):
            strays.append(row)
    return strays if len(strays) <= MOST_SKIPPED_ROWS else []


def _add_remedy(shared: _Remedy, batch: Batch, marks: DecimalMarks, rows: Array, column: int) -> dict[str, Advice]:
    """Returns the steps that concern this column alone."""
    name, other_mark = batch.names[column], batch.readings.number[rows, column]
    if other_mark.any() and not marks.proved:
        mark, word = (".", "points") if marks.shared == "," else (",", "commas")
        shared.steps[f"read all the numbers with decimal {word}"] = {"decimal": mark}
        rows = rows[~other_mark]
    cells = {cell: quantity(cell) for cell in dict.fromkeys(shown(batch.rows[row][column]) for row in rows)}
    found = [cell for cell in cells.values() if cell]
    words = [text for text, cell in cells.items() if not cell]
    if cells and column == 0 and _names_the_rows(batch, found):
        return {"take the column for the row labels": {"index": name}}
    suffixes = {cell.suffix for cell in found} | ({""} if batch.readings.number[:, column].any() else set())
    if clashing_suffixes(suffixes):
        found, words = [], list(cells)
    are_lists = bool(words) and all(map(_LIST.fullmatch, words))
    if are_lists or len(words) > _MOST_WORDS or any(len(word) > _LONGEST_WORD for word in words):
        return {"leave the column out": {"exclude": [name]}}
    if any(cell.bound for cell in found):
        shared.steps["read a cell below a limit as half of it"] = {"below_limit": "half"}
    if any(cell.suffix for cell in found):
        shared.steps["drop the unit or flag after a number"] = {"strip_suffixes": True}
    shared.gap_words |= dict.fromkeys(words)
    return {}


def _names_the_rows(batch: Batch, quantities: list[Quantity]) -> bool:
    """Whether the first column holds labels such as 11, 12, 12b and 13."""
    numbers = batch.values[~np.isnan(batch.values[:, 0]), 0]
    if len(batch.names) < 2 or len(numbers) < 3 or any(cell.clear for cell in quantities):
        return False
    return bool((numbers % 1 == 0).all() and (np.diff(numbers) > 0).all())
