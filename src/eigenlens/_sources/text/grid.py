"""Rows of text cells to a Table, given the layout."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from eigenlens._errors import DataError
from eigenlens._sources.dates import looks_like_date
from eigenlens._sources.source import MOST_CELL_LENGTH, ReadOptions
from eigenlens._sources.table import Array, Table
from eigenlens._sources.text.cells import NATIVE, Row, read_grid, shown
from eigenlens._sources.text.layout import Layout, padded
from eigenlens._sources.text.numbers import NumberReader
from eigenlens._text.notes import Note
from eigenlens._text.wording import counted, quoted

_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sums?|summe|gesamt|合[计計]|[总總][计計])( \(.*\))?:?")
_STATISTIC = re.compile(
    r"(?i)(mean|average|avg|median|min(imum)?|max(imum)?|std\.?( ?dev\.?)?|stdev|standard deviation|variance|平均值?):?"
)
# These are also names of places and samples, so they count only next to another summary row.
_SHORT_STATISTIC = re.compile(r"(?i)(sd|se|sem|cv|rsd|n|count|share|range):?")
_EMPTY_TEXT = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null"]
_MOST_FOOTER_ROWS = 100


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


class GridReader:
    """Reads the rows under a header, a batch at a time."""

    def __init__(self, layout: Layout, origin: str, options: ReadOptions, separator: str | None = None) -> None:
        self.layout, self.origin, self._options, self._separator = layout, origin, options, separator
        self.numeric_positions = layout.positions[layout.numeric].tolist()
        self.text_positions = layout.positions[~layout.numeric].tolist()
        self._names = dict(zip(layout.positions.tolist(), layout.names, strict=True))
        numeric_names = [self._names[position] for position in self.numeric_positions]
        # A comma between cells rules out bare decimal commas; a semicolon is the usual sign of them.
        customary = {",": "." if separator == "," else None, ".": None if separator == ";" else "."}
        self.numbers = NumberReader(origin, numeric_names, options, customary)

    def read(self, rows: list[Row], lines: list[int], first: bool, last: bool) -> Table:
        """`first` and `last` say whether the batch begins and ends the table."""
        notes = list(self.layout.notes) if first else []
        if last:
            end = self._end_of_data(rows, lines, notes, whole=first)
            rows, lines = rows[:end], lines[:end]
        rows, lines = self._full_rows(rows, lines, notes)
        positions = self.numeric_positions
        cells = rows if len(positions) == self.layout.width else [[row[at] for at in positions] for row in rows]
        readings = read_grid(cells, len(positions), self._options.missing_values)
        values, faults, guesses = self.numbers.read(readings, lambda row, column: cells[row][column], np.array(lines))
        texts = [[row[position] for row in rows] for position in self.text_positions]
        table = self.table(values, texts, np.array(lines, dtype=np.int64))
        return replace(table, faults=faults, notes=(*notes, *guesses))

    def table(self, values: Array, texts: Sequence[Sequence[str | None] | pl.Series], lines: Array | int) -> Table:
        others: dict[Hashable, Array] = {
            self._names[at]: clean_texts(cells) for at, cells in zip(self.text_positions, texts, strict=True)
        }
        return Table(
            values,
            self.numbers.names,
            (self.origin,),
            others,
            self.layout.names,
            lines=lines,
            headed=self.layout.named_columns,
        )

    def _full_rows(self, rows: list[Row], lines: list[int], notes: list[Note]) -> tuple[list[Row], list[int]]:
        """Without comments and repeats of the header, and all of one length."""
        width, header, needed = self.layout.width, self.layout.header, int(self.layout.positions[-1]) + 1
        unread = sorted(set(range(width)) - set(self._names))
        kept, kept_lines, short = [], [], []
        for row, line in zip(rows, lines, strict=True):
            if (row[0].startswith("#") and len(row) < needed) or (
                header is not None and row[:needed] == header[:needed]
            ):
                continue
            stray = not is_blank(row[width:] + [row[at] for at in unread if at < len(row)])
            if stray or (len(row) < needed and self._separator == " "):
                advice = (
                    "Write NA for a gap, and put quotes around text with spaces"
                    if self._separator == " "
                    else "Correct the row, or pass --separator or --header-row"
                )
                raise DataError(
                    f"{self.origin}, row {line} has {counted(len(row), 'cell')}, but the table has {len(self._names)}"
                    f" columns.\n{advice}."
                )
            if len(row) < needed:
                short.append(line)
            kept.append(padded(row, width))
            kept_lines.append(line)
        if short:
            notes.append(
                Note(
                    "short_rows",
                    "{count:# row|# rows} of {origin} ended early, the first at row {first}; the missing cells count as"
                    " gaps.",
                    count=len(short),
                    origin=self.origin,
                    first=short[0],
                )
            )
        return kept, kept_lines

    def _end_of_data(self, rows: list[Row], lines: list[int], notes: list[Note], whole: bool) -> int:
        """How many rows come before the footnotes and totals."""
        width, positions = self.layout.width, self.numeric_positions
        start = 0 if whole and len(rows) * width < 200_000 else max(0, len(rows) - _MOST_FOOTER_ROWS)
        readings = read_grid([padded(row, width) for row in rows[start:]], width, self._options.missing_values)
        end, totals = len(rows), []

        def label(row: int, pattern: re.Pattern[str]) -> bool:
            """Whether the row is named so, by a word that is not an ordinary value of its column."""
            words = [cell for cell in rows[row][:3] if pattern.fullmatch(shown(cell))]
            return bool(words) and not any(words[0] in other[:3] for other in rows[max(0, row - 500) : row])

        while end > max(start, whole) and positions:
            row, reading = rows[end - 1], readings[end - 1 - start]
            words = [shown(cell) for cell, text in zip(row, reading.text, strict=False) if text]
            above = None if start or not whole else np.fmax(readings.point, readings.comma)[:end, positions]
            summary = reading.number[positions].any() and (
                label(end - 1, _STATISTIC)
                or (label(end - 1, _TOTAL) and (above is None or _could_be_totals(above)))
                or (
                    label(end - 1, _SHORT_STATISTIC)
                    and any(label(at, _STATISTIC) or label(at, _TOTAL) for at in range(max(end - 3, 0), end - 1))
                )
                or (above is not None and end > 3 and not words and _adds_up(above))
            )
            apart = end > 1 and lines[end - 1] > lines[end - 2] + 1
            if summary:
                totals.append(end - 1)
            elif not self._is_footnote(row, words, int(reading.number[positions].sum()), apart):
                break
            end -= 1
        for at in range(min(end, 2000)):
            if _TOTAL.fullmatch(rows[at][0].strip()):
                notes.append(
                    Note(
                        "total_row",
                        "Row {line} is called {name:quoted}, and is analysed like the others. Remove it if it sums them"
                        " up.",
                        line=lines[at],
                        name=rows[at][0],
                    )
                )
                break
        for total in totals:
            notes.append(
                Note(
                    "total_row",
                    "Row {line} of {origin} sums up the others, and was left out.",
                    line=lines[total],
                    origin=self.origin,
                )
            )
        if footnotes := len(rows) - end - len(totals):
            notes.append(
                Note(
                    "footnotes",
                    "Skipped {count:# row|# rows} below the table, down to {last:quoted}.",
                    count=footnotes,
                    last=shown(" ".join(rows[-1])),
                )
            )
        return end

    def _is_footnote(self, row: Row, words: list[str], numbers: int, apart: bool) -> bool:
        """`apart` says that a blank line comes before the row."""
        if not words or looks_like_date(words[0]):
            return False
        filled = sum(bool(cell.strip()) for cell in row)
        lead_in = re.match(r"(?i)[*†#(]|(source|note|copyright|©)|[^:]{1,30}[a-z]:", words[0]) is not None
        if self._separator == " ":  # a sentence is split into words
            return lead_in or (len(row) != self.layout.width and len(words) > numbers)
        short = filled < len(self._names)
        if numbers:
            return (short and (apart or lead_in)) or (apart and lead_in)
        # A row that has words in place of its numbers is a fault, not a note.
        return lead_in or apart or filled == 1 or len(row) != self.layout.width


def _could_be_totals(numbers: Array) -> bool:
    """Whether the last row is, in some column, about the sum or the mean of the rest. A firm called Total is not."""
    with np.errstate(all="ignore"):
        sums, counts = np.nansum(numbers[:-1], axis=0), (~np.isnan(numbers[:-1])).sum(axis=0)
        above_all = (numbers[-1] > np.fmax.reduce(numbers[:-1], initial=-np.inf)).all()
        return bool(above_all or np.isclose(numbers[-1], [sums, sums / counts], rtol=0.01, atol=0).any())


def _adds_up(numbers: Array) -> bool:
    filled = ~np.isnan(numbers[-1])
    with np.errstate(all="ignore"):
        sums = np.nansum(numbers[:-1, filled], axis=0)
        return bool(np.count_nonzero(sums) > 1 and np.allclose(sums, numbers[-1, filled], rtol=1e-6, atol=0))


def clean_texts(cells: Sequence[str | None] | pl.Series) -> Array:
    """Text without stray spaces and in one Unicode form, with None for gaps."""
    raw = pl.Series(cells, dtype=pl.String)
    if (long := raw.filter(raw.str.len_chars() > MOST_CELL_LENGTH)).len():
        raise DataError(f"The cell {quoted(long[0][:80])} is longer than the limit of {MOST_CELL_LENGTH:,} characters.")
    text = (
        raw.str.replace_all(f"[\\x00{NATIVE}]", "").str.replace_all(r"\s+", " ").str.strip_chars().str.normalize("NFC")
    )
    cleaned = text.to_numpy(writable=True).astype(object, copy=False)
    cleaned[text.is_in(_EMPTY_TEXT).fill_null(True).to_numpy()] = None
    return cleaned
