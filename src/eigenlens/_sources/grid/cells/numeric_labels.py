"""Labels that are written as numbers, and that float64 would change."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from eigenlens._sources.formats.csv.arrow import strings
from eigenlens._sources.grid.cells.classify import Row, clean_texts, matching
from eigenlens._table.table import EXACT_INTEGERS, NATIVE, Array, as_labels

_PADDED, _TRAILING_ZERO = r"^0\d", r"\.\d+0$"


def code_columns(rows: list[Row], values: Array) -> set[int]:
    """Those of whole numbers with leading zeros, or with more digits than a measurement has."""
    with np.errstate(invalid="ignore"):
        whole = np.flatnonzero(~(values % 1 > 0).any(axis=0))
    text, shape = _trimmed([row[column] for row in rows for column in whole.tolist()]), (len(rows), len(whole))
    digits, padded = (matching(text, pattern).reshape(shape) for pattern in (r"^\d*$", _PADDED))
    return set(whole[digits.all(axis=0) & (padded | (values[:, whole] >= EXACT_INTEGERS)).any(axis=0)].tolist())


@dataclass(frozen=True)
class TypedLabels:
    """How one column's labels are kept, as its first rows decide."""

    zeros_count: bool  # 1.10 is not 1.1, unless every cell has two decimals
    all_text: bool

    @classmethod
    def of(cls, cells: list[str], values: Array) -> TypedLabels:
        decimals = {len(cell.strip().partition(".")[2]) for cell in cells if cell.strip()}
        zeros_count = len(decimals) > 1 or decimals <= {0, 1}
        return cls(zeros_count, bool(_spoilt(_trimmed(cells), values, zeros_count).any()))

    def labels(self, cells: Any, values: Array) -> Array | None:
        """None if the numbers themselves will do."""
        if self.all_text:
            return clean_texts(cells)
        spoilt = _spoilt(_trimmed(cells), values, self.zeros_count)
        return np.where(spoilt, clean_texts(cells), as_labels(values)) if spoilt.any() else None


def _trimmed(cells: Any) -> Any:
    return pc.utf8_trim(pc.utf8_trim_whitespace(strings(cells)), NATIVE)


def _spoilt(text: Any, values: Array, zeros_count: bool) -> Array:
    unread = np.isnan(values) & matching(text, r"\d.*[^\d.,]|[^\d.,+-].*\d")  # such as 12b
    spelling = matching(text, f"{_PADDED}|{_TRAILING_ZERO}" if zeros_count else _PADDED)
    return spelling | unread | (np.abs(values) >= EXACT_INTEGERS)
