"""What stands below the data: footnotes, and rows that may sum it up."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np

from eigenlens._sources.dates.spellings import looks_like_date
from eigenlens._sources.grid.cells.classify import Row, padded, read_grid, shown
from eigenlens._sources.grid.cells.errors import UNCALCULATED
from eigenlens._sources.grid.layout.data_rows import Body
from eigenlens._sources.grid.layout.find_table import Layout
from eigenlens._table.row_names import label_form
from eigenlens._table.table import Array
from eigenlens._table.totals import bears_out, statistic_named

_MOST_FOOTER_ROWS = 100
_LABEL_CELLS = 3  # a row is named in one of its first cells
_LEAD_IN = re.compile(r"(?i)[*†#(]|(source|note|copyright|©)|[^:]{1,30}[a-z]:")
_PLAINLY_NO_SUM = 1e-4
# Reads again the numbers of all the batches before the last.
Earlier = Callable[[], Iterable[Array]]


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
        elif (
            not kind
            and (numbers or (len(row) == layout.width and not apart))
            and _continues(row, rows[max(at - _MOST_FOOTER_ROWS, 0) : at], layout)
        ):
            break
        elif (kind and UNCALCULATED in row) or _is_footnote(row, words, numbers, apart, layout, aligned):
            footnotes.append(at)
        else:
            break
    return Footer(footnotes[::-1], dict(reversed(summaries.items())))


def ends_in_data(row: Row, values: Array, aligned: bool) -> bool:
    """Whether a full row, the last of these `values`, is plainly neither a footnote nor a summary."""
    if any(statistic_named(shown(cell)) for cell in row[:_LABEL_CELLS]) or (aligned and any(map(_LEAD_IN.match, row))):
        return False
    last, filled = values[-1], ~np.isnan(values[-1])
    with np.errstate(all="ignore"):
        unlike_a_sum = np.abs(np.nansum(values[:-1], axis=0) - last) > _PLAINLY_NO_SUM * np.abs(last)
    return bool(2 * np.count_nonzero(filled) > len(last) and unlike_a_sum.any())


def _continues(row: Row, above: list[Row], layout: Layout) -> bool:
    """Whether a row is labelled as most of those above it are, and so is data however many gaps it has."""
    labels = layout.positions[~layout.numeric]
    if not len(labels) or not (label := shown(padded(row, layout.width)[labels[0]])):
        return False
    alike = sum(label_form(shown(padded(other, layout.width)[labels[0]])) == label_form(label) for other in above)
    return 2 * alike > len(above)


def _is_footnote(row: Row, words: list[str], numbers: int, apart: bool, layout: Layout, aligned: bool) -> bool:
    """`apart` says that a blank line comes before the row."""
    if not words or looks_like_date(words[0]):
        return False
    filled, lead_in = sum(bool(cell.strip()) for cell in row), _LEAD_IN.match(words[0]) is not None
    if aligned:  # a sentence is split into words
        return lead_in or (len(row) != layout.width and len(words) > numbers)
    if numbers:
        mostly_numbers = 2 * numbers > np.count_nonzero(layout.numeric) and len(row) == layout.width
        return (apart and lead_in) or (filled < len(layout.names) and (apart or lead_in) and not mostly_numbers)
    # A row that has words in place of its numbers is a fault, not a note.
    return lead_in or apart or filled == 1 or len(row) != layout.width


class SummaryFinder:
    """Remembers its verdicts, since each may take a pass over the file."""

    def __init__(self) -> None:
        self._verdicts: dict[int, bool] = {}
        self._largest_at_first: Array | float = 0.0

    def see_first(self, values: Array) -> None:
        self._largest_at_first = _largest(values)

    def first_among(
        self, candidates: Mapping[int, str | None], values: Array, lines: list[int], earlier: Earlier | None
    ) -> int | None:
        """The position of the first that is borne out. Whatever follows a summary is one too."""
        for line in (line for line in candidates if line in lines):
            kind, row, above = candidates[line], values[lines.index(line)], values[: lines.index(line)]
            if line not in self._verdicts and (kind or earlier is None or self._could_be_total(row, above)):
                self._verdicts[line] = bears_out(kind, row, chain(earlier() if earlier else (), [above]))
            if self._verdicts.get(line):
                return len(above)
        return None

    def _could_be_total(self, row: Array, above: Array) -> bool:
        """Many tables end in a row without words, and a long file should not be read again for that."""
        larger = np.abs(row) > np.fmax(self._largest_at_first, _largest(above))
        return bool(2 * larger.sum() > (~np.isnan(row)).sum())


def _largest(values: Array) -> Array:
    return np.fmax.reduce(np.abs(values), initial=0)
