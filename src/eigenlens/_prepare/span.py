"""The first and last dates of some rows."""

from __future__ import annotations

import numpy as np

from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.dating import calendar_dates
from eigenlens._sources.table import Array, Table
from eigenlens._text.wording import shown_label


def date_span(rows: Dataset) -> tuple[str, str] | None:
    """As they are shown; None if the rows have no dates that can be read."""
    if rows.dating is None or rows.dating.suits_batches(rows.head):
        ends = rows.dated("Finding the dates").fold(_ends, _outer_ends, split=False)
    else:
        # The whole column is needed to read it, but none of the values.
        ends = _ends(rows.dating(rows.gathered(Table.without_values)))
    if not len(ends):
        return None
    first, last = (shown_label(str(end.astype("M8[s]")).replace("T", " ")) for end in ends)
    return first, last


def _ends(table: Table) -> Array:
    dates = np.array([], "M8[us]") if table.dates is None else calendar_dates(table, "")
    return _outer_ends(dates[~np.isnat(dates)], dates[:0])


def _outer_ends(first: Array, second: Array) -> Array:
    dates = np.concatenate([first, second])
    return np.array([dates.min(), dates.max()]) if len(dates) else dates
