"""How rows become the table that is analysed. A Model saves its recipe, and new data follows it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

CHANGES = {"diff": "differences", "relative": "relative changes", "log": "log changes"}
MISSING = ("impute", "drop", "error")
# The key of the row weights among a prepared table's other columns.
WEIGHT = "\0weight"


@dataclass(frozen=True)
class Recipe:
    columns: Sequence[Hashable]
    # Where the source had no names of its own: its count of numeric columns, and which of them were used.
    width: int | None = None
    positions: Sequence[int] | None = None
    reordered: bool = False  # the columns were put in order of maturity
    index: Hashable | None = None
    date: Hashable | None = None
    dated: bool = False  # the rows had dates, in a column or in a frame's index
    groups: tuple[Hashable, ...] = ()
    supplementary: tuple[Hashable, ...] = ()
    weights: Hashable | None = None
    transpose: bool = False
    exclude: tuple[Hashable, ...] = ()  # before transposing
    changes: str | None = None
    missing: str = "impute"
    missing_values: tuple[str, ...] = ()
    image_shape: tuple[int, ...] | None = None
    resized: bool = False

    @property
    def basis(self) -> str:
        """What the numbers are: "levels", "differences" and so on."""
        return CHANGES.get(self.changes or "", "levels")

    def keeping(self, kept: Sequence[int]) -> Recipe:
        positions = None if self.positions is None else [self.positions[at] for at in kept]
        return replace(self, columns=[self.columns[at] for at in kept], positions=positions)
