"""Guessing which row names the columns, and where the data starts."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from eigenlens._sources.dates import looks_like_date
from eigenlens._sources.table import Array
from eigenlens._sources.text.cells import Readings, Row, shown
from eigenlens._text.notes import Note

_SEARCHED_ROWS = 200
# So many rows and columns of text are enough to find the dates.
_JUDGED_FOR_DATES = 20

_UNIT = re.compile(
    r"[(\[].*[)\]]|units?:?|%|pct|percent|pp[mbt]|bps?|°.?|deg ?.?|usd|eur|gbp|-"
    r"|[kmµμunc]?(g|l|m|s|mol|pa|hz|w|v)(/\S+|[23²³])?|\S+/\S+",
    re.IGNORECASE,
)
_CENSORED = re.compile(r"(?i)[<>≤≥]\s*([\d.,]+|lo[dq])$|(bdl|lo[dq]|n\.?d\.?)$")
_HEADER_WORD = re.compile(
    r"(?i)(sample|row|obs|subject)?[ _]?(id|name|label|sample|index"
    r"|date|time|years?|months?|maturity|tenor|wavelength|nm)|.*:"
)


def guess_header(
    grid: list[Row], readings: Readings, lines: Sequence[int], notes: list[Note]
) -> tuple[int | None, int]:
    """The positions of the header, if any, and of the first data row."""
    if not readings.number.any():
        return 0, 1
    rows = _RowKinds(grid, readings)
    first = _first_data_row(rows)
    words = next((row for row in reversed(range(min(first, rows.searched))) if rows.wordy[row]), None)
    header = _header_of_numbers(rows, first, words)
    if header is not None:
        template = "The numbers in row {line} were taken as column names; --header-row overrides that."
        notes.append(Note("numeric_header", template, line=lines[header]))
        first = header + 1
    elif words is not None:
        header, first = _header_of_words(rows, words)
    else:
        first = _first_row_below_titles(rows, first)
        template = "No header was found, so the columns are called V1, V2 and so on; --header-row names one."
        notes.append(Note("no_header", template))

    if header == first - 1 and _is_units_row(rows, first):
        first += 1
    if header is not None and first == header + 2:
        template = "Row {line}, under the header, was taken for units and skipped."
        notes.append(Note("units_row", template, line=lines[header + 1]))
    if skipped := first if header is None else header:
        template = "Skipped {count:# row|# rows} above the table, from {start:quoted}; --header-row overrides that."
        start = shown(next(cell for cell in grid[0] if cell.strip()))
        notes.append(Note("title_rows", template, count=skipped, start=start))
    return header, first


class _RowKinds:
    """What each of the first rows looks like, beside the typical row of data."""

    def __init__(self, grid: list[Row], readings: Readings) -> None:
        self.grid, self.readings, self.searched = grid, readings, min(len(grid), _SEARCHED_ROWS)
        # The later half of the rows that hold numbers shows what a row of data looks like.
        counts = readings.number.sum(axis=1)
        self.typical = np.flatnonzero(counts)[np.count_nonzero(counts) // 2 :]
        typical = readings[self.typical]

        # By column.
        mostly_numbers = typical.number.sum(axis=0) > typical.text.sum(axis=0)
        self.numeric: Array = mostly_numbers if mostly_numbers.any() else typical.number.sum(axis=0) > 0
        self.labelled = np.asarray(typical.text.all(axis=0))
        self.date_columns = _date_columns(grid, readings, self.typical)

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
        spans_table = 2 * (texts + self.numbers) >= self.numeric.sum()
        # A lone cell is a title, unless the table has one column.
        one_column = np.median((~self.readings.gap[self.typical]).sum(axis=1)) < 2 or self.numeric.sum() == 1
        return (texts > self.numbers) & spans_table & ~self.has_date & ((self.filled > 1) | one_column)


def _date_columns(grid: list[Row], readings: Readings, typical: Array) -> list[int]:
    judged = typical[:_JUDGED_FOR_DATES]
    textual = np.flatnonzero(readings.text[typical].any(axis=0))[:_JUDGED_FOR_DATES].tolist()
    return [at for at in textual if 2 * sum(looks_like_date(grid[row][at]) for row in judged) > len(judged)]


def _first_data_row(rows: _RowKinds) -> int:
    return next((row for row in range(rows.searched) if _starts_table(rows, row)), int(rows.typical[0]))


def _starts_table(rows: _RowKinds, row: int) -> bool:
    """Whether a run of data starts here, which no new row of words soon interrupts."""
    # Lines of details such as "Rows, 250" also hold numbers, so a narrow table needs a longer run.
    run = 3 if rows.filled[row] > 2 else 10
    wordy_ahead = np.flatnonzero(rows.wordy[row : row + run]) + row
    interruptions = [other for other in wordy_ahead if rows.data_like[other:].any()]
    return bool(rows.data_like[row]) and all(rows.grid[other] in rows.grid[:row] for other in interruptions)


def _header_of_numbers(rows: _RowKinds, first: int, words: int | None) -> int | None:
    """A row of maturities, wavelengths or years, just above what looked like the data or at its start."""
    for row in (first - 1, first):
        if not 0 <= row < rows.searched or rows.wordy[row] or rows.has_date[row]:
            continue
        under_header = words is not None and row <= words + 1 and not _is_partial(rows.grid[words], rows.numeric)
        if under_header:
            continue
        lacks_its_date = bool(rows.date_columns) and 2 * rows.numbers[row] >= rows.numeric.sum()
        if lacks_its_date or (row == first and _numbers_name_columns(rows.grid, rows.readings, row, rows.numeric)):
            return row
    return None


def _header_of_words(rows: _RowKinds, words: int) -> tuple[int, int]:
    """The last row of words above the data or, if that cannot name the columns, the one above it."""
    row, readings = rows.grid[words], rows.readings[words]
    if not (words and rows.wordy[words - 1] and _upper_is_header(rows.grid[words - 1], row, readings, rows.numeric)):
        return words, words + 1
    # Unless the lower row holds units it is data, and its words will be named as faults.
    holds_units = is_units(row, readings) or _is_partial(row, ~rows.numeric & rows.labelled)
    return words - 1, words + holds_units


def _is_units_row(rows: _RowKinds, row: int) -> bool:
    has_data_below = row + 1 < len(rows.grid)
    return (
        has_data_below
        and bool(rows.readings.text[row, rows.numeric].any())
        and is_units(rows.grid[row], rows.readings[row])
    )


def _first_row_below_titles(rows: _RowKinds, first: int) -> int:
    """In a file without a header. A row of data may be sparse, so only rows without numbers count as titles."""
    for row in range(min(first, rows.searched)):
        judged = rows.numeric if rows.filled[row] > 2 else slice(None)
        if rows.numbers[row] and not rows.readings.text[row, judged].any():
            return row
    return first


def _is_partial(row: Row, numeric: Array) -> bool:
    return not all(row[column].strip() for column in np.flatnonzero(numeric))


def is_units(row: Row, readings: Readings) -> bool:
    cells = [shown(cell) for cell in row if cell.strip()]
    return not readings.number.any() and 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)


def _upper_is_header(upper: Row, lower: Row, readings: Readings, numeric: Array) -> bool:
    """Of two rows of words above the data: whether the upper names every column, and the lower could not."""
    names, cells = ([shown(row[column]) for column in np.flatnonzero(numeric)] for row in (upper, lower))
    if not all(names) or len(set(names)) < len(names):
        return False
    unusable = not all(cells) or len(set(cells)) < len(cells) or any(map(_CENSORED.match, cells))
    return unusable or is_units(lower, readings)


def _numbers_name_columns(grid: list[Row], readings: Readings, row: int, numeric: Array) -> bool:
    """Whether a first row of numbers is a header of maturities, wavelengths or years."""
    if row + 2 >= len(grid):
        return False
    numbers = np.fmax(readings.point[row:], np.where(np.isnan(readings.point[row:]), readings.comma[row:], np.nan))
    corner = next(column for column in range(len(numeric)) if not readings.gap[row + 1 :, column].all())
    columns = numeric & ~np.isnan(numbers[0]) & ~np.isnan(numbers[1:]).all(axis=0)
    names, body = numbers[0, columns], numbers[1:, columns]
    if _HEADER_WORD.fullmatch(shown(grid[row][corner])) or (readings.text[row, corner] and numeric[corner]):
        return len(set(names)) == len(names)
    with np.errstate(all="ignore"):
        steps = np.diff(names)
        if len(names) < 2 or not ((steps > 0).all() or (steps < 0).all()):
            return False
        if not grid[row][corner].strip() and not readings.gap[row + 1 :, corner].any():
            return True
        lowest, highest = np.nanmin(body, axis=0), np.nanmax(body, axis=0)
        far = (names < 2 * lowest - highest) | (names > 2 * highest - lowest)
        even = (
            len(names) > 2
            and np.allclose(steps, steps[0])
            and not np.allclose(np.diff(body[0]), body[0, 1] - body[0, 0])
        )
        rounder = (names * 4 % 1 == 0).all() and (body * 4 % 1 == 0).mean() < 0.25
        counts_columns = np.array_equal(names, np.arange(len(names)))
        years = ((names % 1 == 0) & (names >= 1800) & (names <= 2100)).all() and np.abs(steps).max() <= 10
        numbered = even and readings.text[row, corner] and np.array_equal(names, np.arange(len(names)) + 1)
        if (years and not (np.abs(np.diff(body)) <= 10).all(axis=1).any()) or numbered:
            return True
    return bool(
        (rounder and (len(names) > 2 or counts_columns))
        or (even and (counts_columns or far.any()))
        or (far.all() and len(body) > 5)
    )
