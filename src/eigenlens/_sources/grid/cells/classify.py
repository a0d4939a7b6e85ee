"""What a cell of text says: a gap, a number in some spelling, or neither. Whole columns are judged at once."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens._errors import DataError
from eigenlens._sources.formats.csv.arrow import at, strings, to_numpy
from eigenlens._sources.source import MOST_CELL_LENGTH
from eigenlens._table.table import NATIVE, Array
from eigenlens._text.wording import quoted

Row = list[str]

GAPS = (
    *("", ".", "-", "--", "..", "...", "…", "?", ":", "–", "—", "NA", "N/A", "n/a", "na", "n.a.", "ND", "nd", "n.d."),
    *("NaN", "nan", "NAN", "-nan", "NULL", "null", "None", "NaT", "<NA>", "#N/A", "#NA", "\\N"),
)

_GAPS_IN_ANY_CASE = [word.lower() for word in GAPS if word.lower() not in ("na", "nd")] + ["+nan"]  # Na is sodium
_EMPTY_TEXT = ["", "N/A", "#N/A", "NaN", "nan", "NULL", "null"]
_PLAIN = r"^[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))$"
_POINT_OR_THOUSANDS = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
_UNITS = r"(?:(?:US|[A-Z])?[$€£¥₹₩₽]|%)"
_EXPONENT = r"(?:[eEdD][+-]?\d+)?"


def _spelling(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"^[+-]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$"


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")


@dataclass(frozen=True)
class Readings:
    """Each cell read both ways. The arrays share one shape; NaN means that the cell cannot be read that way."""

    point: Array
    comma: Array
    gap: Array

    @property
    def number(self) -> Array:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def text(self) -> Array:
        return ~(self.number | self.gap)

    def __getitem__(self, where: Any) -> Readings:
        return Readings(self.point[where], self.comma[where], self.gap[where])

    def reshape(self, rows: int, columns: int) -> Readings:
        return Readings(*(part.reshape(rows, columns) for part in (self.point, self.comma, self.gap)))


def matching(text: Any, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(text, pattern))


def among(text: Any, words: Sequence[str]) -> Array:
    return to_numpy(pc.is_in(text, strings(list(words))))


def floats(text: Any, readable: Array) -> Array:
    """NaN except in the readable cells."""
    numbers = np.full(len(text), np.nan)
    numbers[readable] = to_numpy(at(text, readable).cast(pa.float64()))
    return numbers


def read_cells(cells: Sequence[str], missing_values: Sequence[str] = ()) -> Readings:
    text = pc.utf8_trim_whitespace(strings(cells))
    gap, plain = among(text, GAPS), matching(text, _PLAIN)
    point = floats(text, plain)
    # Most cells are plain, and only `1.234` among those could be anything else.
    comma = np.where(to_numpy(pc.match_substring(text, ".")), np.nan, point)
    unsure = np.flatnonzero((~plain & ~gap) | matching(text, _POINT_OR_THOUSANDS))
    if len(unsure):
        odd = at(text, unsure)
        point[unsure], comma[unsure] = _both_ways(odd)
        gap[unsure] |= among(pc.utf8_lower(odd), _GAPS_IN_ANY_CASE)
    if missing_values:
        gap |= among(pc.utf8_lower(text), [word.lower() for word in missing_values])
    point[gap] = comma[gap] = np.nan
    return Readings(point, comma, gap)


def _both_ways(cells: Any) -> tuple[Array, Array]:
    native = to_numpy(pc.starts_with(cells, NATIVE))
    point, comma = np.empty((2, len(cells)))
    own = pc.utf8_slice_codeunits(at(cells, native), 1)
    point[native] = comma[native] = floats(own, matching(own, _PLAIN))
    text = _without_signs(at(cells, ~native))
    point[~native], comma[~native] = _read_as(text, _WITH_POINT, ","), _read_as(text, _WITH_COMMA, ".")
    return point, comma


def _without_signs(text: Any) -> Any:
    if not matching(text, r"[^\w.,+-]|-$").any():
        return text
    text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in (
        ("[−‒–]", "-"),
        (rf"^{_UNITS}\s*\(", "("),
        (r"^\((\D{0,3}\d[\d.,' ]*\D{0,2})\)$", r"-\1"),  # accountants' negatives
        (rf"^([+-]?)\s*{_UNITS}\s*", r"\1"),
        (rf"\s*{_UNITS}$", ""),
        (r"^(\d[\d.,' ]*)-$", r"-\1"),  # as ledgers write them
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _read_as(text: Any, spelling: str, thousands: str) -> Array:
    readable = matching(text, spelling)
    for old, new in (*((mark, "") for mark in f"{thousands} '’"), (",", "."), ("d", "e"), ("D", "e")):
        text = pc.replace_substring(text, old, new)
    return floats(text, readable)


def read_grid(rows: Sequence[Sequence[str]], width: int, missing_values: Sequence[str] = ()) -> Readings:
    """Read rows of equal length."""
    return read_cells([cell for row in rows for cell in row], missing_values).reshape(len(rows), width)


def padded(row: Row, width: int) -> Row:
    return row if len(row) == width else row[:width] + [""] * (width - len(row))


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def shown(cell: str) -> str:
    """A cell as a person sees it, on one line."""
    return " ".join(cell.removeprefix(NATIVE).replace("\x00", "").split())


def clean_texts(cells: Any, keep_na: bool = False) -> Array:
    """Text without stray spaces and in one Unicode form, with None for gaps."""
    encoded = strings(cells).dictionary_encode()
    distinct = to_numpy(encoded.dictionary)
    too_long = distinct[to_numpy(pc.utf8_length(encoded.dictionary)) > MOST_CELL_LENGTH]
    if len(too_long):
        raise DataError(f"The cell {quoted(too_long[0])} is longer than the limit of {MOST_CELL_LENGTH:,} characters.")
    empty = {*_EMPTY_TEXT, *([] if keep_na else ["NA"])}
    for place in np.flatnonzero(
        ~matching(encoded.dictionary, r"^[!-~]+( [!-~]+)*$") | among(encoded.dictionary, [*empty])
    ):
        text = unicodedata.normalize("NFC", shown(distinct[place]))
        distinct[place] = None if text in empty else text
    return distinct[to_numpy(encoded.indices)]


def na_is_a_name(cells: Sequence[str], missing_values: Sequence[str]) -> bool:
    """Whether NA would stand among codes like it, as for North America beside EU or Namibia beside DE."""
    others = {cell.strip() for cell in set(cells)} - {"", "NA"}
    if "YES" in others or "na" in map(str.lower, missing_values):
        return False
    return len(others) > 1 and all(re.fullmatch("[A-Z]{2,5}", code) for code in others)


def missing_numbers(missing_values: Sequence[str]) -> list[float]:
    """The `missing_values` that are numbers, so that -200 also matches -200.0."""
    texts = (text.replace(",", ".") for text in missing_values)
    return [float(text) for text in texts if re.match(_PLAIN, text)]
