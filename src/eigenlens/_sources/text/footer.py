"""What stands below the data: footnotes, and rows that may sum it up."""

from __future__ import annotations

import re
from dataclasses import dataclass

from eigenlens._sources.dates import looks_like_date
from eigenlens._sources.text.cells import Row, padded, read_grid, shown
from eigenlens._sources.text.layout import Layout
from eigenlens._sources.text.summaries import statistic_named

_MOST_FOOTER_ROWS = 100
_LABEL_CELLS = 3  # a row is named in one of its first cells
_LEAD_IN = re.compile(r"(?i)[*†#(]|(source|note|copyright|©)|[^:]{1,30}[a-z]:")


@dataclass(frozen=True)
class Footer:
    """Rows are given by their positions."""

    footnotes: list[int]
    summaries: dict[int, str | None]  # the statistic that each may hold, in the order of the rows


def find_footer(
    rows: list[Row], lines: list[int], layout: Layout, missing_values: tuple[str, ...], aligned: bool, whole: bool
) -> Footer:
    """`aligned` says that spaces part the cells, and `whole` that these are all the rows, of which one must stay."""
    start, positions = max(int(whole), len(rows) - _MOST_FOOTER_ROWS), layout.positions[layout.numeric]
    readings = read_grid([padded(row, layout.width) for row in rows[start:]], layout.width, missing_values)
    footnotes: list[int] = []
    summaries: dict[int, str | None] = {}
    for at in reversed(range(start, len(rows)) if len(positions) else ()):
        row, reading = rows[at], readings[at - start]
        words = [shown(cell) for cell, text in zip(row, reading.text, strict=False) if text]
        numbers = int(reading.number[positions].sum())
        kind = next(filter(None, (statistic_named(shown(cell)) for cell in row[:_LABEL_CELLS])), None)
        apart = at > 0 and lines[at] > lines[at - 1] + 1
        if numbers and (kind or not words):
            summaries[at] = kind
            if not kind:
                break
        elif _is_footnote(row, words, numbers, apart, layout, aligned):
            footnotes.append(at)
        else:
            break
    return Footer(footnotes[::-1], dict(reversed(summaries.items())))


def _is_footnote(row: Row, words: list[str], numbers: int, apart: bool, layout: Layout, aligned: bool) -> bool:
    """`apart` says that a blank line comes before the row."""
    if not words or looks_like_date(words[0]):
        return False
    filled, lead_in = sum(bool(cell.strip()) for cell in row), _LEAD_IN.match(words[0]) is not None
    if aligned:  # a sentence is split into words
        return lead_in or (len(row) != layout.width and len(words) > numbers)
    if numbers:
        return (filled < len(layout.names) and (apart or lead_in)) or (apart and lead_in)
    # A row that has words in place of its numbers is a fault, not a note.
    return lead_in or apart or filled == 1 or len(row) != layout.width
