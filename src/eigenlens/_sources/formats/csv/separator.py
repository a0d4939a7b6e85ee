"""Text to rows of cells, and the separator that parts them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.grid.cells.classify import Row, is_blank, read_cells
from eigenlens._sources.grid.layout.find_table import is_triangle
from eigenlens._sources.source import MOST_CELL_LENGTH, MOST_COLUMNS
from eigenlens._text.advice import option
from eigenlens._text.wording import quoted

# From the likeliest to be the separator, where it appears at all.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "comma": ",", "semicolon": ";"}
_JUDGED_LINES, _JUDGED_LENGTH = 300, 5000
_LEAST_MERIT = 0.1
_TWO_DECIMALS = re.compile(r"\d\.\d+ +-?\d+\.\d")


def named_separator(given: str | None) -> str | None:
    separator = _SEPARATOR_NAMES.get((given or "").lower(), given)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise DataError(f'{option("separator")} takes one character, "tab" or "space", not {quoted(separator)}.')
    return separator


def split_rows(text: str, separator: str, origin: str, lines_before: int = 0) -> tuple[list[Row], list[int]]:
    """The rows that are not blank, and their line numbers."""
    rows, lines, line = [], [], lines_before + 1
    records = _records(text, separator)
    try:
        for row in records:
            if not (is_blank(row) or row[0].startswith("```") or (line == 1 and row[0].lower().startswith("sep="))):
                rows.append(row)
                lines.append(line)
            if lines_before + records.line_num > line and _swallows_rows(row, separator):
                raise csv.Error
            line = lines_before + records.line_num + 1
    except csv.Error:
        raise DataError(
            f"{origin}, row {line}: a quote is never closed, or a cell is longer than the limit of "
            f"{MOST_CELL_LENGTH:,} characters.\nCorrect the row."
        ) from None
    return rows, lines


def _swallows_rows(row: Row, separator: str) -> bool:
    most = 2 * max(len(row), 2)
    return separator != " " and any(cell.count("\n") > 1 and cell.count(separator) > most for cell in row)


def _records(text: str, separator: str) -> Any:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    return csv.reader(io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True)


def guess_separator(text: str, origin: str) -> str:
    """The one that splits the rows evenly into cells, the most of which are numbers.

    `csv.Sniffer` looks only at evenness, so it takes the commas of `1,5;2,5` and fails on titles and aligned text.
    """
    if declared := re.match(r'"?sep=(.)', text, re.IGNORECASE):
        return declared[1]
    lines = [line for line in text.split("\n", _JUDGED_LINES)[:_JUDGED_LINES] if line.strip()]
    if lines and max(lines[0].count(separator) for separator in _SEPARATORS[:-1]) > MOST_COLUMNS:
        raise DataError(f"{origin} has more columns than the limit of {MOST_COLUMNS:,}. Save it as .npy instead.")
    sample = "\n".join(line[:_JUDGED_LENGTH] for line in lines)
    cut_short = 2 * len(sample) >= _JUDGED_LENGTH * len(lines)
    splits = {separator: _Split.of(separator, sample, cut_short) for separator in _SEPARATORS}
    if _is_aligned_by_hand(splits["\t"], splits[" "], sample):
        return " "
    if triangular := [separator for separator, split in splits.items() if is_triangle(split.rows[1:])]:
        return triangular[0]
    merits = [_merit(separator, splits, sample) for separator in _SEPARATORS]
    return _SEPARATORS[int(np.argmax(merits))] if max(merits) > _LEAST_MERIT else ","


@dataclass(frozen=True)
class _Split:
    rows: list[Row]
    width: int  # of most rows
    even: list[Row]  # those of about that width

    @classmethod
    def of(cls, separator: str, sample: str, cut_short: bool) -> _Split:
        try:
            rows = list(_records(sample, separator))
        except csv.Error:
            rows = []
        widths = Counter(len(row) for row in rows if len(row) > 1)
        usual = widths.most_common(1)[0][0] if widths else 0
        return cls(rows, usual, [row for row in rows if len(row) > 1 and (cut_short or abs(len(row) - usual) <= 1)])

    @property
    def n_full(self) -> int:
        return sum(len(row) == self.width for row in self.rows)

    def has_header_without(self, other: str) -> bool:
        """Whether its first full row is of words, none of which holds another separator."""
        header = next((row for row in self.rows if len(row) == self.width), [])
        return bool(header) and not any(other in cell for cell in header) and not read_cells(header).number.any()


def _is_aligned_by_hand(by_tabs: _Split, by_spaces: _Split, sample: str) -> bool:
    """Tabs and spaces together line the columns up, so that only both together split more rows alike."""
    if by_spaces.n_full >= by_tabs.n_full > 0 and any(_TWO_DECIMALS.search(cell) for cell in by_tabs.even[-1]):
        return 2 * by_spaces.n_full > len(by_spaces.rows) and by_spaces.has_header_without("\t")
    padded = by_tabs.width and re.search(r" \t|\t[ \t]|  ", sample)
    return bool(padded) and by_spaces.n_full > max(by_tabs.n_full, len(by_spaces.rows) // 2)


def _merit(separator: str, splits: dict[str, _Split], sample: str) -> float:
    split = splits[separator]
    if not split.even:
        return 0.0
    cells = [cell for row in split.even for cell in row]
    numbers = float(read_cells(cells).number.mean())
    # A separator that is left inside many cells was the real one, unless the header does without it.
    stronger = _SEPARATORS[: _SEPARATORS.index(separator)]
    if separator == " " and numbers > 0.5 and not re.search(r"\D,|,\D", sample):
        stronger = stronger[:-1]  # the commas are all decimal marks
    stronger = tuple(other for other in stronger if not _outranks(separator, other, splits))
    broken = sum(any(other in cell for other in stronger) for cell in cells)
    if separator == ",":  # "1,5 2,5" is two numbers, not three
        broken += sum(re.fullmatch(r"\d+ +-?\d{1,2}", cell) is not None for cell in cells if " " in cell)
    outranked = any(_outranks(other, separator, splits) for other in _SEPARATORS if other != separator)
    handicap = (0.2 if outranked or 2 * broken > len(split.even) else 1) * (0.8 if separator == " " else 1)
    return len(split.even) / len(split.rows) * (1 + numbers / 4) * handicap


def _outranks(separator: str, other: str, splits: dict[str, _Split]) -> bool:
    """Whether only this one gives the table a header, so that the other stands within cells, as in sp|P04637|P53."""
    split = splits[separator]
    even = 2 * split.n_full > len(split.rows) and (separator != " " or other == "|")
    return even and split.has_header_without(other) and not splits[other].has_header_without(separator)
