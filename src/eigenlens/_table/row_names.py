"""Row labels held without pandas, whose import takes longer than reading and fitting a small file."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class RowNames:
    """Has the `name`, `dtype` and slicing of the pandas Index that it stands for."""

    cells: NDArray[Any]
    name: Hashable | None

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.cells.dtype

    def __getitem__(self, rows: NDArray[Any] | slice) -> RowNames:
        return RowNames(self.cells[rows], self.name)

    @cached_property
    def index(self) -> Any:
        import pandas as pd

        return pd.Index(self.cells, name=self.name)


def cells_of(names: Any) -> NDArray[Any]:
    """Of RowNames or an Index. Among text, None marks a gap."""
    if isinstance(names, RowNames):
        return names.cells
    flat = names.to_flat_index()
    return flat.to_numpy(object, na_value=None) if flat.dtype.kind == "O" else flat.to_numpy()


def label_form(label: str) -> str:
    """S12 and T3 have one form, and #3 another."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", label))


def gaps_among(cells: NDArray[Any]) -> NDArray[np.bool_]:
    if cells.dtype.kind == "O":
        return np.array([cell is None or cell != cell for cell in cells.tolist()], bool)  # only NaN differs from itself
    return cells != cells


def numbered(cells: NDArray[Any]) -> tuple[NDArray[np.intp], list[Any]]:
    """Each cell's place among the distinct ones, in order of appearance, with -1 for a gap; and those cells."""
    listed = cells.tolist() if cells.dtype.kind != "M" else [None if np.isnat(cell) else cell for cell in cells]
    distinct = [cell for cell in dict.fromkeys(listed) if cell is not None and cell == cell]
    places = {cell: place for place, cell in enumerate(distinct)}
    return np.fromiter(map(places.get, listed, repeat(-1)), np.intp, len(listed)), distinct
