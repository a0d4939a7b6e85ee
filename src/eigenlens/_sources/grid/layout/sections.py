"""Sections that repeat one header, each under a title, as one table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from eigenlens._sources.grid.cells.classify import Row, padded, read_cells, shown

SECTION = "section"
_MOST_CANDIDATES = 100


def stacked_sections(rows: list[Row], lines: list[int]) -> tuple[list[Row], list[int]]:
    """With one header, and a last column of titles. A file of one section stays as it is."""
    starts = section_starts(rows)
    if len(starts) < 2:
        return rows, lines
    header = rows[starts[0]]
    width = max(at + 1 for row in rows for at, cell in enumerate(row) if cell.strip() and not is_title(row))
    shift = [""] * (len(filled_cells(header)) == len(header) == width - 1)  # R writes no cell above the row names
    stacked, numbers = [[*padded(shift + header, width), SECTION]], [lines[starts[0]]]
    for number, (start, stop) in enumerate(zip(starts, [*starts[1:], len(rows)], strict=True), 1):
        title = filled_cells(rows[start - 1])[0] if start and is_title(rows[start - 1]) else f"{SECTION} {number}"
        while stop > start + 1 and is_title(rows[stop - 1]):  # the next title, and any notes above it
            stop -= 1
        # A title such as 2023 names a group, and is no measurement.
        title = f"{SECTION} {title}" if read_cells([title]).number[0] else title
        stacked += [[*padded(row, width), title] for row in rows[start + 1 : stop]]
        numbers += lines[start + 1 : stop]
    return stacked, numbers


def section_starts(rows: Sequence[Row]) -> list[int]:
    """The positions of the first row that follows a title and occurs more than once, which is their header."""
    below_titles = [at for at in range(1, len(rows)) if is_title(rows[at - 1]) and not is_title(rows[at])]
    candidates = dict.fromkeys(tuple(filled_cells(rows[at])) for at in below_titles[:_MOST_CANDIDATES])
    corners = {cells[0] for cells in candidates}
    found = {
        at: tuple(filled_cells(row)) for at, row in enumerate(rows) if shown(next(filter(str.strip, row))) in corners
    }
    uses = Counter(found.values())
    header = next((cells for cells in candidates if uses[cells] > 1), None)
    return [at for at, cells in found.items() if cells == header]


def is_title(row: Row) -> bool:
    return len(row) > 0 and not any(map(str.strip, islice(row, 1, None)))


def filled_cells(row: Row) -> list[str]:
    return [shown(cell) for cell in row if cell.strip()]
