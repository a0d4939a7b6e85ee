"""Frames as tables for the page."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from eigenlens._report.html.elements import Cell, Grid
from eigenlens._report.html.saved_table import MOST_SAVED_CELLS, columns_of, saved_table
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import printable, rounded
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.terms import first_components_remark

MOST_ROWS, _MOST_COMPONENTS = 500, 12
CSV_HAS_ALL = Message("Its CSV has them all.")
EXPORT_HAS_ALL = Message("The exported workbook has them all.")


def number(value: float, text: Callable[[float], str] = rounded) -> Cell:
    return Cell("", math.nan) if math.isnan(value) else Cell(text(value).replace("-", "−"), float(value))


def two_decimals(value: float) -> str:
    return f"{value:z.2f}"


def count(value: float) -> Cell:
    return Cell(f"{int(value):,}", int(value))


def by_component(
    name: str,
    title: Message,
    frame: pd.DataFrame,
    first: Label,
    text: Callable[[float], str] = rounded,
    sizes: Any = None,
    folded: bool = False,
    meaning: Message | None = None,
) -> Grid:
    """Of a frame whose columns are components. If it is too long, the rows of largest sizes or numbers are kept.

    `meaning` says what the numbers are, where the name of their file would not.
    """
    shown = frame.iloc[:, :_MOST_COMPONENTS]
    weight = (shown**2).sum(axis=1) if sizes is None else sizes
    kept = sorted(weight.reset_index(drop=True).nlargest(MOST_ROWS).index)
    rows = [
        [Cell(printable(label)), *([] if sizes is None else [count(sizes.iloc[at])]), *(number(x, text) for x in cells)]
        for at, (label, *cells) in zip(kept, shown.iloc[kept].itertuples(name=None), strict=True)
    ]
    long = Message("Shows the {shown:count} largest of {total:count}.", shown=len(kept), total=len(frame))
    cuts = [long if len(kept) < len(frame) else None, first_components_remark(shown.shape[1], frame.shape[1])]
    header = [first, *([] if sizes is None else [Message("Rows")]), *map(str, shown.columns)]
    if not any(cuts) or frame.size > MOST_SAVED_CELLS:
        remark = sentences(meaning, *cuts, EXPORT_HAS_ALL) if any(cuts) else meaning
        return Grid(name, title, header, rows, remark, folded=folded)
    counts = [] if sizes is None else [(header[1], sizes.to_numpy())]
    numbers = columns_of(frame.to_numpy(float), list(map(str, frame.columns)))
    uncut = saved_table((first, map(printable, frame.index)), *counts, *numbers, notes=[meaning])
    return Grid(name, title, header, rows, sentences(meaning, *cuts, CSV_HAS_ALL), folded=folded, uncut=uncut)
