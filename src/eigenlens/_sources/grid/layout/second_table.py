"""Noticing a second table below the first."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eigenlens._sources.grid.cells.classify import Row, padded, read_grid, shown
from eigenlens._sources.grid.cells.units_and_limits import quantity
from eigenlens._sources.grid.layout.sections import filled_cells, is_title
from eigenlens._text.advice import Advice

# A double-spaced file has a blank line before every row, so only so many are looked at.
_MOST_CANDIDATES = 2000


@dataclass(frozen=True)
class SecondTable:
    start: int  # the position of its title, or of its header
    line: int
    has_other_columns: bool
    continues: bool  # its rows are labelled as the first table's are, unlike years below months

    @property
    def first_alone(self) -> Advice:
        return {"skip_rows": [f"{self.line}-"]}


def find_second_table(rows: Sequence[Row], lines: Sequence[int], header: Row | None) -> SecondTable | None:
    """It has a header of its own, after a title or an empty line. The same header without a title is a page break."""
    candidates = [at for at in range(2, len(rows) - 1) if lines[at] > lines[at - 1] + 1 or _is_title(rows[at - 1])]
    candidates = [at for at in candidates if not _is_title(rows[at])][:_MOST_CANDIDATES]
    if not candidates:
        return None
    width = max(len(rows[at]) for at in candidates)
    own, following = (read_grid([padded(rows[at + ahead], width) for at in candidates], width) for ahead in (0, 1))
    first_names = None if header is None else filled_cells(header)
    for at, numbers, texts, next_numbers in zip(candidates, own.number, own.text, following.number, strict=True):
        names, titled = filled_cells(rows[at]), _is_title(rows[at - 1])
        words = not numbers.any() and texts.sum() == len(set(names)) > 1 and not any(map(quantity, names[1:2]))
        same_corner = header is not None and shown(rows[at][0]) == shown(header[0]) != shown(rows[at + 1][0])
        words = words and 2 * (texts & next_numbers).sum() > min(next_numbers.sum(), texts.sum() - 1)
        if not next_numbers.any() or (names == first_names and not titled):
            continue
        if names == first_names or words or (same_corner and len(names) > 2 and (titled or rows[at][0].strip())):
            start = at
            while start > 2 and _is_title(rows[start - 1]) and (start == at or lines[start] == lines[start - 1] + 1):
                start -= 1
            return SecondTable(start, lines[start], names != first_names, _digits(rows[at + 1]) == _digits(rows[0]))
    return None


def _digits(row: Row) -> int:
    """Of a label that is a period, such as 2024 or 202401."""
    return len(label) if (label := shown(row[0])).isdecimal() and len(label) >= 4 else 0


def _is_title(row: Row) -> bool:
    """A lone number may be a row with gaps, unless it is a year."""
    return is_title(row) and re.search(r"[^\W\d]|^\W*[12]\d{3}$", row[0]) is not None
