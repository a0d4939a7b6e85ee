"""Finding the table in a grid of cells: its header, its first row and its numeric columns.

Text files and workbooks follow the same rules.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.names import refuse_duplicates
from eigenlens._sources.source import MOST_COLUMNS, ReadOptions
from eigenlens._sources.table import UNNAMED, Array
from eigenlens._sources.text.cells import Row, read_grid, shown
from eigenlens._sources.text.header import guess_header, is_units
from eigenlens._sources.text.numbers import numeric_columns
from eigenlens._text.notes import Note
from eigenlens._text.wording import counted

_JUDGED_CELLS = 400_000


@dataclass(frozen=True)
class Layout:
    names: list[str]  # of the columns that are read
    positions: Array  # where each stands in a row
    numeric: Array  # whether each holds numbers
    width: int  # cells in a full row
    header: Row | None
    first_row: int  # position of the first data row among the rows given
    named_columns: bool
    notes: tuple[Note, ...]


def padded(row: Row, width: int) -> Row:
    return row if len(row) == width else row[:width] + [""] * (width - len(row))


def find_layout(rows: Sequence[Row], lines: Sequence[int], origin: str, options: ReadOptions) -> Layout:
    """From the first rows of a grid, none of them blank; `lines` are their numbers in the file."""
    if not rows:
        raise DataError(f"{origin} is empty.")
    width = max(map(len, rows))
    if width > MOST_COLUMNS:
        raise DataError(f"{origin} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Save it as .npy instead.")
    grid = [padded(row, width) for row in rows[: max(_JUDGED_CELLS // width, 12)]]
    readings = read_grid(grid, width, options.missing_values)
    notes: list[Note] = []
    if options.header_row is None:
        header, first = guess_header(grid, readings, lines, notes)
    elif options.header_row == 0:
        header, first = None, 0
    elif options.header_row in lines[: len(grid)]:
        header = lines.index(options.header_row)
        first = header + 1 + (header + 1 < len(grid) and is_units(grid[header + 1], readings[header + 1]))
    else:
        raise DataError(
            f"{origin}: row {options.header_row} is empty or too far down to be the header. Rows count from 1."
        )
    if first >= len(grid):
        raise DataError(f"{origin} has a header but no rows of data.")

    body = readings[first:]
    numeric = numeric_columns(body, lambda row, column: grid[first + row][column])
    filled = [any(map(str.strip, column)) for column in zip(*grid[first:], strict=True)]
    if header is None:
        names = [f"V{position + 1}" for position in range(width)]
        used = filled
    else:
        names = [shown(cell) for cell in rows[header]]
        usual = Counter(map(len, rows[first : len(grid)])).most_common(1)[0][0]
        if len(names) == usual - 1 and filled[usual - 1] and (names[-1] or not names[0]):
            names.insert(0, "")  # R leaves out the header cell above the row names
        beyond = sum(filled[len(names) : usual])
        if beyond > 1 and options.header_row is None:
            raise DataError(
                f"{origin}: the header in row {lines[header]} has {counted(len(names), 'cell')}, but the rows have "
                f"{usual}.\nPut quotes around numbers with commas, or pass --separator or --header-row."
            )
        names = padded(names, width)
        # A stray cell beyond the header is a broken row, not a column.
        last = max([usual - 1] + [position for position, name in enumerate(names) if name])
        used = [position <= last and bool(name or filled[position]) for position, name in enumerate(names)]
        leftmost = used.index(True)
        names = [
            name or (UNNAMED if position == leftmost else f"V{position + 1}") for position, name in enumerate(names)
        ]
    if not any(used):
        raise DataError(f"{origin} is empty.")
    positions = np.flatnonzero(used)
    names = [names[position] for position in positions]
    refuse_duplicates(names, origin)
    width = max(positions[-1] + 1, Counter(map(len, rows[first:])).most_common(1)[0][0])
    header_cells = None if header is None else padded(rows[header], width)
    return Layout(
        names, positions, numeric[positions], int(width), header_cells, first, header is not None, tuple(notes)
    )
