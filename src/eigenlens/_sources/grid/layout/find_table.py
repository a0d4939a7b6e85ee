"""Finding the table in a grid of cells: its header, its first row and its numeric columns.

Text files and workbooks follow the same rules.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.grid.cells.classify import Readings, Row, padded, read_grid, shown
from eigenlens._sources.grid.cells.numbers import numeric_columns
from eigenlens._sources.grid.cells.ordered_words import guess_scales, read_levels, settled_scales
from eigenlens._sources.grid.layout.find_header import guess_header
from eigenlens._sources.grid.layout.header_rows import Heading, joined_names, usually_numeric, with_rows_around
from eigenlens._sources.grid.layout.second_table import find_second_table
from eigenlens._sources.grid.layout.sections import SECTION
from eigenlens._sources.read_options import ReadOptions, Scale
from eigenlens._sources.source import MOST_COLUMNS
from eigenlens._table.column_names import made_distinct
from eigenlens._table.table import UNNAMED, Array, LabelRow
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import counted

_JUDGED_CELLS, _FEWEST_JUDGED_ROWS = 400_000, 12


@dataclass(frozen=True)
class Layout:
    names: list[Hashable]  # of the columns that are read
    positions: Array  # where each stands in a row
    numeric: Array  # whether each holds numbers
    empty: Array  # whether each was empty in the rows that were judged
    scales: Mapping[int, Scale]  # for the columns of `levels`, by their places in a row
    width: int  # cells in a full row
    header: list[Row]  # with any rows of units and labels; none if the names were made up
    label_rows: tuple[LabelRow, ...]
    first_row: int  # position of the first data row among the rows given
    notes: tuple[Note, ...]
    names_in_doubt: bool
    header_lines: Sequence[int]


def find_layout(rows: Sequence[Row], lines: Sequence[int], origin: str, options: ReadOptions) -> Layout:
    """From the first rows of a grid, none of them blank; `lines` are their numbers in the file."""
    if not rows:
        raise DataError(
            f"{origin} is empty." if not options.skip_rows else f"{option('skip_rows')} leaves no row of {origin}."
        )
    width = max(map(len, rows))
    if width > MOST_COLUMNS:
        raise DataError(f"{origin} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Save it as .npy instead.")
    grid = [padded(row, width) for row in rows[: max(_JUDGED_CELLS // width, _FEWEST_JUDGED_ROWS)]]
    readings, scales = read_grid(grid, width, options.missing_values), guess_scales(grid, options.levels)
    read_levels(readings, grid, scales)
    triangle = next((start for start in (0, 1) if is_triangle(rows[start:]) and readings.number[start + 1].any()), None)
    heading = _heading(grid, readings, lines, origin, options, triangle)
    first, header = heading.first, grid[heading.naming[-1]] if heading.naming else None
    if second := find_second_table(grid[first:], lines[first : len(grid)], header):
        end = first + second.start
        rows, grid, readings = rows[:end], grid[:end], readings[:end]

    body, usual = grid[first:], Counter(map(len, rows[first:])).most_common(1)[0][0]
    usual = usual if triangle is None else len(rows[-1])
    numeric = numeric_columns(readings[first:], body, options)
    filled = [any(map(str.strip, column)) for column in zip(*body, strict=True)]
    if heading.naming:
        naming = [rows[row] for row in heading.naming]
        if naming[-1][0] == "#" and len(naming[-1]) == usual + 1:  # a comment mark, as NumPy writes one
            naming[-1] = naming[-1][1:]
        by_spaces = [name for cell in naming[-1] for name in re.split(r" {2,}", cell.strip())]
        naming[-1] = by_spaces if len(naming[-1]) < len(by_spaces) == usual else naming[-1]  # as typed by hand
        shift = _cells_left_out(naming[-1], usual, filled)
        if sum(filled[len(naming[-1]) + shift : usual]) > 1 and options.header_row is None:
            raise _short_header(origin, lines[heading.naming[-1]], len(naming[-1]), usual)
        names = joined_names([padded([""] * shift + row, width) for row in naming], usually_numeric(readings))
        positions, names = _named_columns([heading.index_name or names[0], *names[1:]], filled, usual)
    else:
        positions = [position for position in range(width) if filled[position]]
        names = [f"V{position + 1}" for position in positions]
    if not positions:
        raise DataError(f"{origin} is empty.")

    distinct, notes = made_distinct(names, origin)
    scales |= settled_scales(dict(zip(positions, distinct, strict=True)), options)
    if options.levels and not scales:
        notes.append(Note("unused_levels", "No column of {origin} holds the words of `levels`.", origin=origin))
    if options.sections and distinct[-1] != SECTION:
        notes.append(Note("unused_options", "{origin} has no sections with one header to stack.", origin=origin))
    width = max(positions[-1] + 1, usual)
    columns = {name: at for name, at in zip(distinct, positions, strict=True) if numeric[at]}
    return Layout(
        distinct,
        np.array(positions),
        numeric[positions],
        ~np.array(filled)[positions],
        scales,
        width,
        [padded(rows[row], width) for row in range(heading.naming[0], first)] if heading.naming else [],
        tuple(_label_row(grid[row], lines[row], columns, row > heading.naming[0]) for row in heading.labelling),
        first,
        (*heading.notes, *notes),
        heading.in_doubt,
        lines[heading.naming[0] : first] if heading.naming else (),
    )


def is_triangle(rows: Sequence[Row]) -> bool:
    """As a correlation matrix is printed."""
    return len(rows) > 2 and all(len(row) == len(rows[0]) + at for at, row in enumerate(rows))


def _heading(
    grid: list[Row], readings: Readings, lines: Sequence[int], origin: str, options: ReadOptions, triangle: int | None
) -> Heading:
    """`triangle` is the row at which one starts, under at most a header."""
    if options.header_row is None and triangle is not None:
        heading = Heading([0] * triangle, triangle)
    elif options.header_row is None:
        heading = guess_header(grid, readings, lines)
    elif options.header_row == 0:
        heading = Heading([], 0)
    else:
        wanted = [options.header_row] if isinstance(options.header_row, int) else options.header_row
        for line in wanted:
            if line not in lines[: len(grid)]:
                raise DataError(
                    f"{origin}: row {line} is empty, skipped or too far down to be the header. Rows count from 1."
                )
        heading = with_rows_around([lines.index(line) for line in wanted], grid, readings, lines)
    if heading.first >= len(grid):
        raise DataError(f"{origin} has a header but no rows of data.")
    return heading


def _cells_left_out(header: Row, usual: int, filled: list[bool]) -> int:
    """R writes no cell above the row names."""
    return int(len(header) == usual - 1 and filled[usual - 1] and bool(shown(header[-1]) or not shown(header[0])))


def _short_header(origin: str, line: int, cells: int, usual: int) -> DataError:
    return DataError(
        f"{origin}: the header in row {line} has {counted(cells, 'cell')}, but the rows have {usual}.\nPut quotes"
        f" around numbers with commas, or pass {option('separator')} or {option('header_row')}."
    )


def _named_columns(names: list[str], filled: list[bool], usual: int) -> tuple[list[int], list[str]]:
    """The positions and names of the columns. A stray cell beyond the header is a broken row, not a column."""
    last = max([usual - 1] + [position for position, name in enumerate(names) if name])
    positions = [position for position in range(last + 1) if names[position] or filled[position]]
    return positions, [names[at] or (UNNAMED if at == positions[0] else f"V{at + 1}") for at in positions]


def _label_row(row: Row, line: int, columns: Mapping[Hashable, int], under_header: bool) -> LabelRow:
    corner = next(filter(None, map(shown, row[: min(columns.values(), default=0)])), f"row {line}")
    return LabelRow(corner, line, {name: shown(row[at]) for name, at in columns.items()}, under_header)
