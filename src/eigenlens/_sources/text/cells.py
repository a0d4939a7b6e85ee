"""What a cell of text says: a gap, a number in some spelling, or neither. Whole columns are judged at once."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from eigenlens._sources.table import Array

Row = list[str]

GAPS = (
    *("", ".", "-", "--", "..", "...", "…", "?", "–", "—", "NA", "N/A", "n/a", "na", "n.a.", "ND", "nd", "n.d."),
    *("NaN", "nan", "NAN", "-nan", "NULL", "null", "None", "NaT", "<NA>", "#N/A", "#NA", "\\N"),
)
# Marks a workbook's own number, which no choice of decimal mark can change.
NATIVE = "\ue000"

_UNITS = r"(?:(?:US|[A-Z])?[$€£¥₹₩₽]|%)"
_EXPONENT = r"(?:[eEdD][+-]?\d+)?"


def _spelling(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"^[+-]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$"


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")
_WORD_AROUND_NUMBER = r"^(?:[<>≤≥~≈]=?\s*[+-]?[\d.,]*\d\s*\S{0,8}|[+-]?[\d.,]*\d(?:\s+[^\d\s]\S{0,7}|\s*[°µ*]\S{0,6}))$"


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


def read_cells(cells: pl.Series, missing_values: Sequence[str] = ()) -> Readings:
    """Read a flat series of text."""
    text = cells.fill_null("").str.strip_chars()
    gap = text.is_in(list(GAPS)).to_numpy()
    point = text.cast(pl.Float64, strict=False).to_numpy(writable=True)
    # Most cells are plain, and only `1.234` among those could be anything else.
    comma = np.where(text.str.contains(".", literal=True).to_numpy(), np.nan, point)
    unsure = np.flatnonzero((np.isnan(point) & ~gap) | text.str.contains(r"^[+-]?[1-9]\d{0,2}\.\d{3}$").to_numpy())
    if len(unsure):
        odd = text.gather(unsure)
        point[unsure], comma[unsure] = _both_ways(odd)
        gap = gap.copy()
        gap[unsure] |= (
            odd.str.to_lowercase().is_in([word.lower() for word in GAPS if word.lower() not in ("na", "nd")]).to_numpy()
        )
    if missing_values:
        named = text.str.to_lowercase().is_in([word.lower() for word in missing_values]).to_numpy()
        gap = gap | named
    point[gap] = comma[gap] = np.nan
    return Readings(point, comma, gap)


def _both_ways(cells: pl.Series) -> tuple[Array, Array]:
    text = (
        pl.col("cell")
        .str.normalize("NFKC")
        .str.replace_all("[−‒–]", "-")
        .str.replace(r"^\((\D{0,3}\d[\d.,' ]*\D{0,2})\)$", "-$1")  # accountants' negatives
        .str.replace(rf"^([+-]?)\s*{_UNITS}\s*", "$1")
        .str.replace(rf"\s*{_UNITS}$", "")
    )
    frame = cells.to_frame("cell").with_columns(text.alias("text"))
    native = pl.when(pl.col("cell").str.starts_with(NATIVE)).then(pl.col("cell").str.slice(1))

    def read(pattern: str, thousands: str) -> pl.Expr:
        bare = (
            pl.col("text").str.replace_all(f"[{thousands} '’]", "").str.replace_many([",", "d", "D"], [".", "e", "e"])
        )
        return native.when(pl.col("text").str.contains(pattern)).then(bare).cast(pl.Float64, strict=False)

    both = frame.select(read(_WITH_POINT, ",").alias("point"), read(_WITH_COMMA, ".").alias("comma"))
    return both["point"].to_numpy(), both["comma"].to_numpy()


def read_grid(rows: Sequence[Sequence[str]], width: int, missing_values: Sequence[str] = ()) -> Readings:
    """Read rows of equal length."""
    flat = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    return read_cells(flat, missing_values).reshape(len(rows), width)


def is_quantity(cell: str) -> bool:
    """Whether text is a number with a unit or a bound, such as `12.5 kg` or `<0.01`."""
    return re.match(_WORD_AROUND_NUMBER, cell.strip()) is not None


def shown(cell: str) -> str:
    """A cell as a person sees it, on one line."""
    return " ".join(cell.removeprefix(NATIVE).replace("\x00", "").split())


def missing_numbers(missing_values: Sequence[str]) -> list[float]:
    """The `missing_values` that are numbers, so that -200 also matches -200.0."""
    numbers = pl.Series(list(missing_values), dtype=pl.String).str.replace(",", ".").cast(pl.Float64, strict=False)
    return [number for number in numbers.drop_nulls() if not math.isnan(number)]
