"""What the components are made of: loadings, moves and contributions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens._text.messages import Message
from eigenlens._views.captions import Caption, Label, captioned
from eigenlens._views.columns import column_axis, column_label, shown_columns
from eigenlens._views.heatmaps import Cells, Heatmap, shortened
from eigenlens._views.terms import basis_name, component_label, component_name, shares_remark
from eigenlens._views.units import IN_THE_COLUMNS_OWN_UNITS

if TYPE_CHECKING:
    from eigenlens._analysis.rotation import Rotation

_MOST_COMPONENTS, _MOST_COLUMNS = 10, 36  # of a heatmap
_MOST_CURVES = 5
_MOST_NAMED_MATURITIES = 16


@dataclass(frozen=True)
class Curves:
    """Components along maturities or wavelengths."""

    positions: Array  # (columns,)
    values: Array  # (columns, components)
    labels: list[Message]  # of the components
    # A few maturities are named, on a square-root axis that gives the short ones room.
    root_scale: bool
    tick_labels: list[Label]  # one for each column on such an axis, and otherwise none
    x_title: Label
    y_title: Message
    caption: Caption


def loadings(model: Model, columns: Any = None, n_components: int | None = None) -> Curves | Heatmap:
    state = state_of(model)
    count = state.count(n_components, 1)
    matrix = state.fitted.vectors[:, :count] * np.sqrt(state.fitted.values[:count])
    if state.fitted.scaling.scaled and state.request.center:
        meaning = Message("Each loading is the correlation of a column with a component.")
    else:
        meaning = Message("Loadings are {units}.", units=IN_THE_COLUMNS_OWN_UNITS)
    caption, axis = captioned(Message("Loadings"), meaning, shares_remark(state)), column_axis(state)
    if columns is None and axis is not None:
        return _curves(state, matrix, axis, Message("loading"), caption)
    return _heatmap(state, matrix, _heads(state, count), Message("loading"), caption, columns, _loading_limit(state))


def moves(model: Model, n_components: int | None = None) -> Curves:
    state = state_of(model)
    axis = column_axis(state)
    if axis is None:
        raise DataError(
            "Moves are drawn along maturities or wavelengths, and these columns are neither. Draw the loadings."
        )
    matrix = state.moves[:, : state.count(n_components, 1)]
    caption = captioned(Message("A move of one standard deviation"), shares_remark(state))
    return _curves(state, matrix, axis, Message("move, in {basis}", basis=basis_name(state)), caption)


def contributions(model: Model, columns: Any = None) -> Heatmap:
    state = state_of(model)
    matrix = 100 * state.fitted.vectors[:, : state.kept] ** 2
    even = Message("Each component's parts add up to 100; equal parts would be {part:.3g}.", part=100 / len(matrix))
    caption = captioned(Message("Contributions of the columns"), even, shares_remark(state))
    return _heatmap(state, matrix, _heads(state, state.kept), Message("contribution, %"), caption, columns)


def rotated_loadings(model: Model, rotation: Rotation) -> Heatmap:
    state = state_of(model)
    caption = captioned(Message("Loadings after {method} rotation", method=rotation.method))
    matrix, heads = rotation.loadings.to_numpy(), list(rotation.loadings.columns)
    return _heatmap(state, matrix, heads, Message("loading"), caption, limit=_loading_limit(state))


def _loading_limit(state: State) -> float | None:
    return 1.0 if state.fitted.scaling.scaled else None


def _heads(state: State, count: int) -> list[Label]:
    return [
        Message("{name}\n{share:whole percent}", name=component_name(k), share=state.shares[k]) for k in range(count)
    ]


def _cut_remark(shown: int, total: int) -> Message | None:
    return (
        Message("Shows the first {shown} of {total} components.", shown=shown, total=total) if shown < total else None
    )


def _heatmap(
    state: State,
    matrix: Array,
    heads: list[Label],
    quantity: Message,
    caption: Caption,
    columns: Any = None,
    limit: float | None = None,
) -> Heatmap:
    """Of a matrix of columns by components. The caption gains what was left out."""
    count, shown = min(matrix.shape[1], _MOST_COMPONENTS), shown_columns(state, _MOST_COLUMNS, columns)
    part = matrix[shown.positions, :count]
    cells = shortened(part) if limit is None else Cells(part)
    caption = captioned(cells.titled(caption.title), *caption.remarks, shown.remark, _cut_remark(count, len(heads)))
    return Heatmap(cells, shown.labels, heads[:count], limit, cells.titled(quantity), caption)


def _curves(state: State, matrix: Array, axis: tuple[Array, Label], quantity: Message, caption: Caption) -> Curves:
    (positions, x_title), count = axis, min(matrix.shape[1], _MOST_CURVES)
    root_scale = state.tenors is not None and len(positions) <= _MOST_NAMED_MATURITIES
    if root_scale:
        x_title = Message("{axis}, on a square-root scale", axis=x_title)
    elif state.tenors is not None:
        x_title = Message("{axis}, years", axis=x_title)
    return Curves(
        positions=positions,
        values=matrix[:, :count],
        labels=[component_label(state, k) for k in range(count)],
        root_scale=root_scale,
        tick_labels=[column_label(state, at) for at in range(len(positions))] if root_scale else [],
        x_title=x_title,
        y_title=quantity,
        caption=captioned(caption.title, *caption.remarks, _cut_remark(count, matrix.shape[1])),
    )
