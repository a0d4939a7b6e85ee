"""Choosing the columns that a view can show legibly, and labelling them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.fitted import Fit
from eigenlens._prepare.maturities import axis_positions
from eigenlens._text.messages import Message
from eigenlens._text.wording import clipped
from eigenlens._views.captions import Label

# A user may ask for this many times the columns that a view would choose.
_CROWDING_ALLOWED = 3
# Long names often differ only at the end, so the middle is cut out.
_NAME_START, _NAME_END, _LONGEST_NAME = 16, 11, 1000
_BY_LOADING = Message("that load most on the first components")


@dataclass(frozen=True)
class ShownColumns:
    positions: Array
    labels: list[Label]
    complete: bool  # every column of the model is here
    remark: Message | None  # how they were chosen, unless the user chose them


def column_axis(fit: Fit) -> tuple[Array, Label] | None:
    """Where the columns lie, if they are maturities or wavelengths, and that axis's title."""
    if fit.tenors is not None:
        return fit.tenors, Message("maturity")
    return axis_positions(fit.columns)


def shown_columns(
    fit: Fit, most: int, columns: Any = None, importance: Array | None = None, why: Message = _BY_LOADING
) -> ShownColumns:
    """Those asked for; or all; or an even spread of ordered columns; or the most important, in their own order."""
    width, remark = len(fit.columns), None
    if columns is not None:
        positions = np.array(list(dict.fromkeys(fit.positions(columns))), dtype=int)
        if not 0 < len(positions) <= _CROWDING_ALLOWED * most:
            raise DataError(f"This figure can show from 1 to {_CROWDING_ALLOWED * most} columns, not {len(positions)}.")
    elif width <= most:
        positions = np.arange(width)
    elif importance is None and (fit.recipe.image_shape or column_axis(fit) is not None):
        positions = np.linspace(0, width - 1, most).round().astype(int)
        remark = Message("Shows {shown} of the {total:count} columns, evenly spaced.", shown=most, total=width)
    else:
        weight = (fit.loadings[:, :2] ** 2).sum(axis=1) if importance is None else importance
        positions = np.sort(np.argsort(-weight, kind="stable")[:most])
        remark = Message("Shows the {shown} of {total:count} columns {why}.", shown=most, total=width, why=why)
    return ShownColumns(positions, [column_label(fit, at) for at in positions], len(positions) == width, remark)


def column_label(fit: Fit, position: int) -> Label:
    if fit.recipe.image_shape:
        place = ",".join(str(at) for at in np.unravel_index(position, fit.recipe.image_shape))
        return Message("pixel {place}", place=place)
    name = clipped(fit.columns[position], _LONGEST_NAME)
    if len(name) <= _NAME_START + len("…") + _NAME_END:
        return name
    return f"{name[:_NAME_START]}…{name[-_NAME_END:]}"
