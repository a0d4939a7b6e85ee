"""Guessing which row names the columns, and where the data starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens._sources.dates.spellings import looks_like_date
from eigenlens._sources.grid.cells.classify import Readings, Row, read_cells, shown
from eigenlens._sources.grid.cells.units_and_limits import quantity
from eigenlens._sources.grid.layout.header_rows import (
    Heading,
    date_columns,
    is_censored,
    is_units,
    joined_names,
    sorts_into_groups,
    typical_rows,
    usually_numeric,
    with_rows_around,
)
from eigenlens._sources.grid.layout.numeric_header import lie_far, numbers_name_columns
from eigenlens._table.table import Array, runs_one_way
from eigenlens._text.notes import Note, doubt

_FIRST_SEARCHED_ROWS = 200
_SHORTEST_RUN, _LONGEST_RUN = 3, 10
_LONG_NAME = 15


def guess_header(grid: list[Row], readings: Readings, lines: Sequence[int]) -> Heading:
    if not readings.number.any():
        return Heading([0], 1)
    # Most tables start early, and looking at every row would cost more than reading it.
    for searched in (_FIRST_SEARCHED_ROWS, len(grid)):
        rows = _RowKinds(grid, readings, searched)
        first = next((row for row in range(rows.searched) if _starts_table(rows, row)), int(rows.typical[0]))
        if first + _LONGEST_RUN <= searched or searched >= len(grid):
            break
    words = next((row for row in reversed(range(min(first, rows.searched))) if rows.wordy[row]), None)
    numbers, notes = _header_of_numbers(rows, first, words), []
    if numbers is None and words is None:
        template = "No header was found, so the columns are called V1, V2 and so on; `header_row` names one."
        heading = Heading([], _first_row_below_titles(rows, first), notes=(Note("no_header", template),))
    else:
        naming = [numbers] if numbers is not None else _rows_that_name(rows, words or 0, lines)
        heading = with_rows_around(naming, grid, readings, lines)
        if not rows.wordy[naming[0]]:
            template = "The numbers in row {line} were taken as column names; `header_row` overrides that."
            notes.append(Note("numeric_header", template, line=lines[naming[0]]))
        if len(naming) > 1:
            template = "The column names were joined from rows {lines:list}; `header_row` overrides that."
            notes.append(Note("joined_header", template, lines=[lines[row] for row in naming]))
        if doubts := _shorter_names_above(rows, naming[0], lines):
            notes, heading = notes + doubts, replace(heading, in_doubt=True)
    if skipped := min([*heading.naming, *heading.labelling, heading.first]):
        template = "Skipped {count:# row|# rows} above the table, from {start:quoted}; `header_row` overrides that."
        start = shown(next(cell for cell in grid[0] if cell.strip()))
        notes.append(Note("title_rows", template, count=skipped, start=start))
    return replace(heading, notes=(*heading.notes, *notes))


class _RowKinds:
    """What each of the first rows looks like, beside the typical row of data."""

    def __init__(self, grid: list[Row], readings: Readings, searched: int) -> None:
        self.grid, self.readings, self.searched = grid, readings, min(len(grid), searched)
        counts = readings.number.sum(axis=1)
        self.typical = typical_rows(readings)
        typical = readings[self.typical]

        # By column.
        self.numeric = usually_numeric(readings)
        self.labelled = np.asarray(typical.text.all(axis=0))
        self.date_columns = date_columns(grid, readings)

        self.widest = int(np.flatnonzero((~typical.gap).any(axis=0))[-1]) + 1

        # By row.
        first_rows = grid[: self.searched]
        self.numbers: Array = readings.number[: self.searched, self.numeric].sum(axis=1)
        self.filled = np.array([sum(bool(cell.strip()) for cell in row) for row in first_rows])
        self.has_date = np.array([any(looks_like_date(row[at]) for at in self.date_columns) for row in first_rows])
        self.wordy = self._has_words_for_numbers()
        enough_numbers = 2 * self.numbers >= np.median(counts[self.typical])
        self.data_like: Array = self.has_date if self.date_columns else ~self.wordy & enough_numbers

    def _has_words_for_numbers(self) -> Array:
        texts = self.readings.text[: self.searched, self.numeric].sum(axis=1)
        if self.numeric.sum() == 1:  # a label such as 12a, among 13 and 14, is no heading
            column = int(self.numeric.argmax())
            texts = texts * [
                not row[column].strip()[:1].isdigit() or at == 0 for at, row in enumerate(self.grid[: self.searched])
            ]
        spans_table = 2 * (texts + self.numbers) >= self.numeric.sum()
        # A lone cell is a title, unless the table has one column.
        one_column = np.median((~self.readings.gap[self.typical]).sum(axis=1)) < 2 or self.numeric.sum() == 1
        return (texts > self.numbers) & spans_table & ~self.has_date & ((self.filled > 1) | one_column)


def _starts_table(rows: _RowKinds, row: int) -> bool:
    """Whether a run of data starts here, which no new row of words soon interrupts."""
    # Lines of details such as "Rows, 250" also hold numbers, so a narrow table needs a longer run.
    run = _SHORTEST_RUN if rows.filled[row] > 2 else _LONGEST_RUN
    wordy_ahead = np.flatnonzero(rows.wordy[row : row + run]) + row
    interruptions = [other for other in wordy_ahead if rows.data_like[other:].any()]
    return bool(rows.data_like[row]) and all(rows.grid[other] in rows.grid[:row] for other in interruptions)


def _header_of_numbers(rows: _RowKinds, first: int, words: int | None) -> int | None:
    """A row of maturities, wavelengths or years, just above what looked like the data or at its start."""
    for row in (first - 1, first):
        if not 0 <= row < rows.searched or rows.wordy[row] or rows.has_date[row]:
            continue
        under_header = words is not None and row <= words + 1 and not _is_partial(rows, words)
        if under_header:
            continue
        lacks_its_date = bool(rows.date_columns) and 2 * rows.numbers[row] >= rows.numeric.sum()
        if lacks_its_date and words is not None and _has_repeats(rows, row):
            continue  # a row of codes, under the real header
        if lacks_its_date or (row == first and numbers_name_columns(rows.grid, rows.readings, row, rows.numeric)):
            return row
    return None


def _rows_that_name(rows: _RowKinds, words: int, lines: Sequence[int]) -> list[int]:
    """The last row of words above the data. If it cannot name the columns, one above it does, or several together."""
    top = words
    while top and not _can_name(rows, top) and (rows.wordy[top - 1] or _is_axis(rows, top - 1)):
        if _is_partial(rows, top) and (lines[top] > lines[top - 1] + 1 or rows.filled[top - 1] > rows.widest):
            break  # a title, which spaces have cut into words
        top -= 1
    if _can_name(rows, top):
        if top == words or not _mostly_distinct(rows, words) or _holds_values(rows, words):
            return [top]
        return [top] if is_units(rows.grid[words], rows.readings[words]) or _is_partial(rows, words) else [words]
    below = words + 1
    unlabelled = below < rows.searched and rows.labelled.any() and rows.readings.gap[below, rows.labelled].all()
    candidates = [list(range(start, words + 1)) for start in reversed(range(top, words))]
    if unlabelled:
        candidates.append([words, below])
    for naming in candidates:
        names = np.array(joined_names([rows.grid[row] for row in naming], rows.numeric))[rows.numeric]
        if len(set(names)) == len(names):
            return naming
    return [words]


def _cells(rows: _RowKinds, row: int) -> list[str]:
    return [shown(rows.grid[row][column]) for column in np.flatnonzero(rows.numeric)]


def _can_name(rows: _RowKinds, row: int) -> bool:
    cells = _cells(rows, row)
    distinct = all(cells) and len(set(cells)) == len(cells)
    return distinct and not is_units(rows.grid[row], rows.readings[row]) and not _holds_values(rows, row)


def _mostly_distinct(rows: _RowKinds, row: int) -> bool:
    """As in a header that repeats a name or two."""
    cells = _cells(rows, row)
    return not sorts_into_groups(cells) and len(set(cells)) > 1


def _has_repeats(rows: _RowKinds, row: int) -> bool:
    cells = list(filter(None, _cells(rows, row)))
    return len(set(cells)) < len(cells)


def _holds_values(rows: _RowKinds, row: int) -> bool:
    """Whether a row of words is data after all, such as `<0.1` or `104 b`."""
    cells = _cells(rows, row)
    if any(map(is_censored, cells)):
        return True
    found = [quantity(cell) for cell in cells]
    numbers = read_cells([cell.number if cell else text for cell, text in zip(found, cells, strict=True)]).point
    if np.isnan(numbers).any() or (len(numbers) > 2 and runs_one_way(numbers)):
        return False
    return not lie_far(numbers, rows.readings.point[rows.typical][:, rows.numeric]).any()


def _is_axis(rows: _RowKinds, row: int) -> bool:
    """A full row of numbers that run one way, such as maturities or the numbers of samples."""
    numbers = rows.readings.point[row, rows.numeric]
    return not rows.has_date[row] and len(numbers) > 2 and runs_one_way(numbers)


def _shorter_names_above(rows: _RowKinds, header: int, lines: Sequence[int]) -> list[Note]:
    """Survey tools put the questions, and more, under the row of names."""
    top = header
    while top and rows.wordy[top - 1] and _can_name(rows, top - 1):
        top -= 1
    lengths = [float(np.median([len(cell) for cell in _cells(rows, row)])) for row in (top, header)]
    if top == header or lengths[1] < _LONG_NAME or lengths[1] < 2 * lengths[0]:
        return []
    advice = {"header_row": lines[top], "skip_rows": list(lines[top + 1 : header + 1])}
    template = "The columns are named by row {line}, as in {long:quoted}, but row {upper} has {short:quoted} there."
    long, short = _cells(rows, header)[-1], _cells(rows, top)[-1]
    return [doubt("long_names", advice, template, line=lines[header], long=long, upper=lines[top], short=short)]


def _first_row_below_titles(rows: _RowKinds, first: int) -> int:
    """In a file without a header. A row of data may be sparse, so only rows without numbers count as titles."""
    for row in range(min(first, rows.searched)):
        judged = rows.numeric if rows.filled[row] > 2 else slice(None)
        if rows.numbers[row] and not rows.readings.text[row, judged].any():
            return row
    return first


def _is_partial(rows: _RowKinds, row: int) -> bool:
    return not all(_cells(rows, row))
