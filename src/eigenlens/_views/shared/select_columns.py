"""Choosing the columns that a view can show legibly, and labelling them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._table.column_names import Names
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels_among
from eigenlens._views.shared.captions import Label, remembering

# A user may ask for this many times the columns that a view would choose.
_CROWDING_ALLOWED = 3
NAME_LENGTH = 28
# Unscaled, a narrow column has a small loading however closely it follows a component. From this correlation, the
# component holds about half of the column's variance.
CLOSE_CORRELATION = 0.7
_BY_LOADING = Message("that load most, either way, on the first components")


@dataclass(frozen=True)
class ShownColumns:
    positions: Array
    labels: list[Label]
    complete: bool  # every column of the model is here
    remark: Message | None  # how they were chosen, unless the user chose them


def shown_columns(
    fit: FittedState, most: int, columns: Any = None, importance: Array | None = None, why: Message = _BY_LOADING
) -> ShownColumns:
    """Those asked for; or all; or an even spread of ordered columns; or the most important, in their own order."""
    width, remark = len(fit.columns), None
    if columns is not None:
        positions = np.array(list(dict.fromkeys(fit.positions(columns))), dtype=int)
        if not 0 < len(positions) <= _CROWDING_ALLOWED * most:
            raise DataError(f"This figure can show from 1 to {_CROWDING_ALLOWED * most} columns, not {len(positions)}.")
    elif width <= most:
        positions = np.arange(width)
    elif importance is None and fit.layout.ordered:
        positions = np.linspace(0, width - 1, most).round().astype(int)
        remark = Message("Shows {shown} of the {total:count} columns, evenly spaced.", shown=most, total=width)
    else:
        weight = _loading_sizes(fit) if importance is None else importance
        positions = np.sort(np.argsort(-weight, kind="stable")[:most])
        remark = Message("Shows the {shown} of {total:count} columns {why}.", shown=most, total=width, why=why)
    return ShownColumns(positions, column_labels(fit, positions), len(positions) == width, remark)


def shown_original_columns(fit: FittedState, most: int, columns: Any, importance: Array) -> ShownColumns:
    """As `shown_columns`, with the categories of a column taken as one."""
    if not fit.layout.categories:
        return shown_columns(fit, most, columns)
    names, remark = fit.layout.variables, None
    if columns is not None:
        positions = np.array(
            [names.index(name) for name in Names(names, "The model").find_all(columns, "columns")], int
        )
    else:
        positions = np.sort(np.argsort(-importance, kind="stable")[:most])
    if columns is None and len(names) > most:
        remark = Message(
            "Shows the {shown} of {total:count} columns {why}.", shown=most, total=len(names), why=_BY_LOADING
        )
    labels = remembering(short_labels_among(names, positions, NAME_LENGTH), (names[at] for at in positions))
    return ShownColumns(positions, labels, len(positions) == len(names), remark)


def _loading_sizes(fit: FittedState) -> Array:
    """On the first two components. Where columns follow both poles of PC1 closely, each pole gets its part."""
    sizes, first = (fit.loadings[:, :2] ** 2).sum(axis=1), fit.correlations[:, 0]
    poles = first >= CLOSE_CORRELATION, first <= -CLOSE_CORRELATION
    if all(pole.any() for pole in poles):
        # The n-th largest of each pole ranks as the larger of the two does.
        orders = [np.flatnonzero(pole)[np.argsort(-sizes[pole], kind="stable")] for pole in poles]
        high, low = (order[: min(map(len, orders))] for order in orders)
        sizes[high] = sizes[low] = np.maximum(sizes[high], sizes[low])
    return sizes


def column_labels(fit: FittedState, positions: Iterable[int]) -> list[Label]:
    places = list(positions)
    return remembering(fit.layout.labels(places, NAME_LENGTH), (fit.columns[at] for at in places))
