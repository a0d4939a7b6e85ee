"""Matrices whose cells are shown as colours and short numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, Label

# If the largest number lies between these, all fit their cells as they are.
_SMALLEST_PLAIN, _LARGEST_PLAIN = 0.5, 100_000


@dataclass(frozen=True)
class Cells:
    """A matrix, as `values` × 10 ** `power`."""

    values: Array
    power: int = 0

    @property
    def true_values(self) -> Array:
        return self.values * 10.0**self.power

    def titled(self, title: Message) -> Message:
        """The title, followed by the power of ten if there is one."""
        return Message("{title} (×10{power:superscript})", title=title, power=self.power) if self.power else title


@dataclass(frozen=True)
class Heatmap:
    cells: Cells
    row_labels: list[Label]
    column_labels: list[Label]
    limit: float | None  # the size that gets the strongest colour; by default that of the largest cell
    colour_title: Message
    caption: Caption
    starred: Array | None = None  # which cells are significant


def shortened(matrix: Array) -> Cells:
    """Divided by a power of ten, if that is needed to keep the numbers short."""
    largest = float(np.abs(matrix).max())
    if not largest or _SMALLEST_PLAIN <= largest < _LARGEST_PLAIN:
        return Cells(matrix)
    power = int(np.floor(np.log10(largest)))
    return Cells(matrix / 10.0**power, power)


def cell_text(value: float, tight: bool = False) -> str:
    """`tight` leaves out a leading zero."""
    if np.isnan(value):
        return "–"
    text = f"{value:.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}" if abs(value) >= 0.005 else "0"
    return (re.sub(r"^(-?)0\.", r"\1.", text) if tight else text).replace("-", "−")
