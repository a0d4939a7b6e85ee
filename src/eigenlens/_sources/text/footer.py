"""What stands below the data: footnotes, and rows that may sum it up."""

from __future__ import annotations

import re
from dataclasses import dataclass

from eigenlens._sources.dates import looks_like_date
from eigenlens._sources.text.body import Body
from eigenlens._sources.text.cells import Row, padded, read_grid, shown
from eigenlens._sources.text.layout import Layout
from eigenlens._sources.text.remedies import UNCALCULATED
from eigenlens._sources.text.summaries import statistic_named

_MOST_FOOTER_ROWS = 100
_LABEL_CELLS = 3  # a row is named in one of its first cells
_LEAD_IN = re.compile(r"(?i)[*†#(]|(source|note|copyright|©)|[^:]{1,30}[a-z]:")


@dataclass(frozen=True)
class Footer:
    footnotes: list[int]  # by position
    summaries: dict[int, str | None]  # the lines that may sum up the others, in order, each with its statistic


def find_footer(body: Body, missing_values: tuple[str, ...], whole: bool) -> Footer:
    """`whole` says that these are all the rows, of which one must stay."""
    rows, lines, layout, aligned = body.rows, body.lines, body.layout, body.aligned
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
            summaries[lines[at]] = kind
            if not kind:
                break
        elif (kind and UNCALCULATED in row) or _is_footnote(row, words, numbers, apart, layout, aligned):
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
