"""The table that a chart or a grid is saved as, which `saving.js` writes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Label, whole

# A heading, and its cells or the name of one of the page's channels.
Column = tuple[Label, Any]
SavedTable = dict[str, Any]

ROW, COLUMN, COMPONENT, DATE = Message("Row"), Message("Column"), Message("Component"), Message("date")
# A page holds no more of a table than this, and says so in the file.
MOST_SAVED_ROWS, MOST_SAVED_CELLS = 100_000, 200_000


def saved_table(*columns: Column, notes: Iterable[Message | None] | None = None) -> SavedTable:
    """Without `notes`, the file gets the remarks under the figure."""
    listed = [
        [whole(heading), cells if isinstance(cells, str | np.ndarray) else list(map(whole, cells))]
        for heading, cells in columns
    ]
    return {"columns": listed, "notes": None if notes is None else list(filter(None, notes))}


def columns_of(matrix: Array, headings: Sequence[Label], quantity: Label | None = None) -> list[Column]:
    names = [whole(name) if quantity is None else of_quantity(name, quantity) for name in headings]
    return list(zip(names, matrix.T, strict=True))


def of_quantity(name: Label, quantity: Label) -> Message:
    return Message("{name}: {quantity}", name=whole(name), quantity=quantity)
