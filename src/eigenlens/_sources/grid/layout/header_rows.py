"""The rows that belong to a header: those that name the columns, and those of units or labels beside them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._sources.dates.spellings import looks_like_date
from eigenlens._sources.grid.cells.classify import Readings, Row, shown
from eigenlens._sources.grid.cells.units_and_limits import UNIT
from eigenlens._table.column_names import NAME_DIGITS
from eigenlens._table.table import NATIVE, Array
from eigenlens._text.notes import Note

# So many rows and columns of text are enough to find the dates.
_JUDGED_FOR_DATES = 20
_CENSORED = re.compile(r"(?i)[<>≤≥]\s*([\d.,]+|lo[dq])$|(bdl|lo[dq]|n\.?d\.?)$")
_NOISY_NUMBER = re.compile(rf"{NATIVE}-?\d+\.\d{{12,}}")


@dataclass(frozen=True)
class Heading:
    """Rows are given by their positions in the grid."""

    naming: Sequence[int]  # none, if the table has no header
    first: int  # the first row of data
    labelling: Sequence[int] = ()  # rows that sort the columns into groups
    index_name: str = ""  # pandas writes it on a line of its own, under a header of several rows
    notes: tuple[Note, ...] = ()
    in_doubt: bool = False


def typical_rows(readings: Readings) -> Array:
    """The later half of the rows that hold numbers shows what a row of data looks like."""
    with_numbers = np.flatnonzero(readings.number.any(axis=1))
    return with_numbers[len(with_numbers) // 2 :]


def usually_numeric(readings: Readings) -> Array:
    typical = readings[typical_rows(readings)]
    numbers = typical.number.sum(axis=0)
    mostly = numbers > typical.text.sum(axis=0)
    return mostly if mostly.any() else numbers > 0


def date_columns(grid: list[Row], readings: Readings) -> list[int]:
    typical = typical_rows(readings)
    judged = typical[:_JUDGED_FOR_DATES]
    textual = np.flatnonzero(readings.text[typical].any(axis=0))[:_JUDGED_FOR_DATES].tolist()
    return [at for at in textual if 2 * sum(looks_like_date(grid[row][at]) for row in judged) > len(judged)]


def with_rows_around(naming: Sequence[int], grid: list[Row], readings: Readings, lines: Sequence[int]) -> Heading:
    """Any other row of words under the header is data, and its words will be named as faults."""
    numeric, dated = usually_numeric(readings), date_columns(grid, readings)
    labelled = ~numeric & readings.text[typical_rows(readings)].all(axis=0)
    labelling, notes, index_name = [], [], ""

    def cells(row: int) -> list[str]:
        return [shown(grid[row][column]) for column in np.flatnonzero(numeric)]

    def labels_columns(row: int) -> bool:
        words = readings.text[row, numeric].all() and not any(map(is_censored, cells(row)))
        return bool(words) and sorts_into_groups(cells(row)) and not is_units(grid[row], readings[row])

    row = max(naming) + 1
    while row + 1 < len(grid) and numeric.any() and not readings.number[row, numeric].any():
        has_words, filled = readings.text[row, numeric].any(), [cell for cell in grid[row] if cell.strip()]
        lacks_date = bool(dated) and not any(looks_like_date(grid[row][column]) for column in dated)
        lacks_label = bool(readings.gap[row, labelled].any())
        if dated and not lacks_date:
            break
        if has_words and is_units(grid[row], readings[row]):
            notes.append(
                Note("units_row", "Row {line}, under the header, was taken for units and skipped.", line=lines[row])
            )
        elif labels_columns(row):
            labelling.append(row)
        elif has_words and (lacks_label or (lacks_date and len(set(cells(row))) == 1)):
            template = "Row {line}, under the header, describes the columns and was skipped."
            notes.append(Note("units_row", template, line=lines[row]))
        elif filled == grid[row][:1] and readings.text[row, 0] and (len(naming) > 1 or (lacks_date and notes)):
            index_name = shown(grid[row][0])
        else:
            break
        row += 1
    above = min(naming) - 1
    while above >= 0 and numeric.any() and lines[above] + 1 == lines[above + 1] and labels_columns(above):
        labelling.insert(0, above)
        above -= 1
    return Heading(naming, row, labelling, index_name, tuple(notes))


def joined_names(rows: Sequence[Row], numeric: Array) -> list[str]:
    """From one row or several. A heading in an upper row reaches over the empty cells to its right."""
    *uppers, lowest = ([shown(cell) for cell in _without_noise(row)] for row in rows)
    for upper in uppers:
        for at in range(1, len(upper)):
            if not upper[at] and lowest[at] and numeric[at - 1] and numeric[at]:
                upper[at] = upper[at - 1]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*uppers, lowest, strict=True)]


def _without_noise(row: Row) -> Row:
    """A workbook's formulas give maturities such as 0.41666664999999997, which it shows rounded."""
    if not any(map(_NOISY_NUMBER.fullmatch, row)):
        return row
    rounded = [
        f"{float(cell[1:]):.{NAME_DIGITS}g}" if cell.startswith(NATIVE) and "." in cell else cell for cell in row
    ]
    return rounded if len(set(map(shown, rounded))) == len(set(map(shown, row))) else row


def is_units(row: Row, readings: Readings) -> bool:
    cells = [shown(cell) for cell in row if cell.strip()]
    return not readings.number.any() and 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells)


def is_censored(cell: str) -> bool:
    return _CENSORED.match(cell) is not None


def sorts_into_groups(cells: Sequence[str]) -> bool:
    return len(cells) > 3 and 2 <= len(set(cells)) <= 2 * len(cells) // 3
