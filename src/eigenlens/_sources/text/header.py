"""Guessing which row names the columns, and where the data starts."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from eigenlens._sources.dates import looks_like_date
from eigenlens._sources.table import Array
from eigenlens._sources.text.cells import Readings, Row, shown
from eigenlens._text.notes import Note
from eigenlens._text.wording import counted, quoted

_SEARCHED_ROWS = 200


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
    # The later half of the rows that hold numbers shows what a row of data looks like.
    counts = readings.number.sum(axis=1)
    typical = np.flatnonzero(counts)[np.count_nonzero(counts) // 2 :]
    if not len(typical):
        return 0, 1
    numeric: Array = readings.number[typical].sum(axis=0) > readings.text[typical].sum(axis=0)
    numeric = numeric if numeric.any() else readings.number[typical].sum(axis=0) > 0
    dated = [
        column
        for column in np.flatnonzero(readings.text[typical].any(axis=0))[:20]
        if 2 * sum(looks_like_date(grid[row][column]) for row in typical[:20]) > len(typical[:20])
    ]
    searched, labelled = min(len(grid), _SEARCHED_ROWS), readings.text[typical].all(axis=0)
    numbers, texts = (part[:searched, numeric].sum(axis=1) for part in (readings.number, readings.text))
    filled = np.array([sum(bool(cell.strip()) for cell in row) for row in grid[:searched]])
    has_date = np.array([any(looks_like_date(row[column]) for column in dated) for row in grid[:searched]])
    usual = float(np.median((~readings.gap[typical]).sum(axis=1)))
    wordy = (
        (texts > numbers)
        & (2 * (texts + numbers) >= numeric.sum())
        & ~has_date
        & ((filled > 1) | (usual < 2) | (numeric.sum() == 1))
    )
    data_like = has_date if dated else ~wordy & (2 * numbers >= np.median(counts[typical]))

    # The table starts at the first run of data rows that no row of words soon interrupts. Lines of details such as
    # "Rows, 250" also hold numbers, so beside a narrow table the run has to be longer.
    def starts_table(row: int) -> bool:
        ahead = slice(row, row + (3 if filled[row] > 2 else 10))
        interruptions = [other for other in np.flatnonzero(wordy[ahead]) + row if data_like[other:].any()]
        return bool(data_like[row]) and all(grid[other] in grid[:row] for other in interruptions)

    first = next((row for row in range(searched) if starts_table(row)), int(typical[0]))
    above = next((row for row in range(first - 1, -1, -1) if wordy[row]), None)
    header: int | None = None
    for row in (first - 1, first):
        if (
            0 <= row < searched
            and not wordy[row]
            and (above is None or row > above + 1 or _is_partial(grid[above], numeric))
        ):
            undated = bool(dated) and not has_date[row] and 2 * numbers[row] >= numeric.sum()
            if undated or (row == first and not has_date[row] and _numbers_name_columns(grid, readings, row, numeric)):
                header = row
                notes.append(
                    Note(
                        "numeric_header",
                        f"The numbers in row {lines[row]} were taken as column names; --header-row overrides that.",
                    )
                )
                break
    first = first if header is None else header + 1
    if header is None and above is not None:
        header, first = above, above + 1
        if above > 0 and wordy[above - 1] and _upper_is_header(grid[above - 1], grid[above], readings[above], numeric):
            header = first = above - 1
            # Anything else in that row is data, whose cells will be named as faults.
            first += 1 + (is_units(grid[above], readings[above]) or _is_partial(grid[above], ~numeric & labelled))
    if (
        header == first - 1
        and first + 1 < len(grid)
        and readings.text[first, numeric].any()
        and is_units(grid[first], readings[first])
    ):
        first += 1
    if header is not None and first == header + 2:
        notes.append(Note("units_row", f"Row {lines[header + 1]}, under the header, was taken for units and skipped."))
    if header is None:
        # A row of data may be sparse, so only rows without numbers count as titles.
        first = next(
            (
                row
                for row in range(first)
                if numbers[row] and not readings.text[row, numeric if filled[row] > 2 else slice(None)].any()
            ),
            first,
        )
        notes.append(
            Note(
                "no_header", "No header was found, so the columns are called V1, V2 and so on; --header-row names one."
            )
        )
    if skipped := first if header is None else header:
        start = quoted(shown(next(cell for cell in grid[0] if cell.strip())))
        notes.append(
            Note(
                "title_rows",
                f"Skipped {counted(skipped, 'row')} above the table, from {start}; --header-row overrides that.",
            )
        )
    return header, first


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
