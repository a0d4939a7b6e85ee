"""Text to rows of cells, and the separator that parts them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.grid.cells.classify import Row, is_blank, read_cells
from eigenlens._sources.source import MOST_CELL_LENGTH, MOST_COLUMNS
from eigenlens._text.advice import option
from eigenlens._text.wording import quoted

# From the likeliest to be the separator, where it appears at all.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "comma": ",", "semicolon": ";"}
_JUDGED_LINES, _JUDGED_LENGTH = 300, 5000
_LEAST_MERIT = 0.1
_MOST_TICKED_SHARE = 1 / 3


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
    merits = [_merit(separator, sample, cut_short) for separator in _SEPARATORS]
    return _SEPARATORS[int(np.argmax(merits))] if max(merits) > _LEAST_MERIT else ","


def _merit(separator: str, sample: str, cut_short: bool) -> float:
    try:
        rows = list(_records(sample, separator))
    except csv.Error:
        return 0.0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    usual = widths.most_common(1)[0][0]
    even = [row for row in rows if len(row) > 1 and (cut_short or abs(len(row) - usual) <= 1)]
    cells = [cell for row in even for cell in row]
    numbers = float(read_cells(cells).number.mean())
    # A separator that is left inside many cells was the real one.
    stronger = _SEPARATORS[: _SEPARATORS.index(separator)]
    if separator == " " and numbers > 0.5 and not re.search(r"\D,|,\D", sample):
        stronger = stronger[:-1]  # the commas are all decimal marks
    broken = sum(any(other in cell for other in stronger) for cell in cells)
    if separator == "," and _has_ticked_answers(even, usual):
        broken = sum("\t" in cell for cell in cells)
    if separator == ",":  # "1,5 2,5" is two numbers, not three
        broken += sum(re.fullmatch(r"\d+ +-?\d{1,2}", cell) is not None for cell in cells if " " in cell)
    handicap = (0.2 if 2 * broken > len(even) else 1) * (0.8 if separator == " " else 1)
    return len(even) / len(rows) * (1 + numbers / 4) * handicap


def _has_ticked_answers(rows: list[Row], width: int) -> bool:
    """Whether semicolons only part the answers within a few columns, as in `Email;Phone`, and not the header."""
    columns = {at for row in rows for at, cell in enumerate(row) if ";" in cell}
    header = rows[0]
    worded = len(header) == width and not read_cells(header).number.any()
    return worded and not any(";" in cell for cell in header) and 0 < len(columns) <= width * _MOST_TICKED_SHARE
