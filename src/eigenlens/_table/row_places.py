"""Where the rows of a table stand in their files, so that a message can point to one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class RowPlaces:
    origins: tuple[str, ...] = ("The data",)  # the files, each under a name of its own
    lines: NDArray[Any] | int = 0  # each row's number in its origin, or that of the first if they are consecutive
    parts: NDArray[Any] | None = None  # each row's position in `origins`, where there are several

    def line_numbers(self, n_rows: int) -> NDArray[Any]:
        return self.lines if isinstance(self.lines, np.ndarray) else np.arange(n_rows) + self.lines

    def of_row(self, row: int) -> tuple[str, int]:
        line = self.lines[row] if isinstance(self.lines, np.ndarray) else self.lines + row
        return self.origins[0 if self.parts is None else self.parts[row]], line

    def take(self, rows: NDArray[Any] | slice, n_rows: int) -> RowPlaces:
        lines: NDArray[Any] | int
        if isinstance(self.lines, np.ndarray):
            lines = self.lines[rows]
        elif isinstance(rows, slice):
            lines = self.lines + (rows.start or 0)
        else:  # numbering every row, to take a few, would cost as much as a thin fit
            lines = self.lines + (np.flatnonzero(rows) if rows.dtype == bool else rows % max(n_rows, 1))
        return RowPlaces(self.origins, lines, None if self.parts is None else self.parts[rows])

    @classmethod
    def joined(cls, pieces: Sequence[tuple[RowPlaces, int]]) -> RowPlaces:
        """Each piece comes with its count of rows."""
        origins = tuple(dict.fromkeys(origin for places, _ in pieces for origin in places.origins))
        numbers = {origin: number for number, origin in enumerate(origins)}

        def parts(places: RowPlaces, n_rows: int) -> NDArray[Any]:
            positions = np.array([numbers[origin] for origin in places.origins], dtype=np.int32)
            return positions[np.zeros(n_rows, np.int32) if places.parts is None else places.parts]

        lines = np.concatenate([places.line_numbers(n_rows) for places, n_rows in pieces])
        return cls(origins, lines, np.concatenate([parts(*piece) for piece in pieces]) if len(origins) > 1 else None)
