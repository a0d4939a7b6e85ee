"""Some columns of an array, without a copy of them all."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Runs of neighbouring columns at least this long on average are faster to copy as blocks than cell by cell.
_LONG_RUN = 8


@dataclass(frozen=True)
class ColumnView:
    """Slices like an array. The solvers work a slab at a time, and only a slab is ever gathered."""

    base: NDArray[Any]
    columns: NDArray[np.intp]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.base), len(self.columns)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.base.dtype

    def __getitem__(self, where: tuple[slice, slice]) -> ColumnView:
        rows, columns = where
        return ColumnView(self.base[rows], self.columns[columns])

    def gathered(self) -> NDArray[Any]:
        breaks = np.flatnonzero(np.diff(self.columns) != 1) + 1
        if _LONG_RUN * (len(breaks) + 1) > len(self.columns):
            return self.base[:, self.columns]
        edges = [0, *breaks.tolist(), len(self.columns)]
        runs = [self.base[:, self.columns[start] : self.columns[stop - 1] + 1] for start, stop in pairwise(edges)]
        return np.concatenate(runs, axis=1)
