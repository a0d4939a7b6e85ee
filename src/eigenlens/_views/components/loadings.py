"""What the components are made of: loadings, moves and contributions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._analysis.components.rotation import Method, Rotation, is_oblique, rotation_of
from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.heatmap import Cells, Heatmap, shortened
from eigenlens._views.shared.select_columns import ShownColumns, column_labels, shown_columns, shown_original_columns
from eigenlens._views.shared.terms import component_heads, component_label, first_components_remark, shares_remark
from eigenlens._views.shared.units import BP_REMARK, IN_THE_COLUMNS_OWN_UNITS, shown_per_unit, steps_remark

_MOST_COMPONENTS, _MOST_COLUMNS = 10, 36  # of a heatmap
_MOST_CURVES = 5
_MOST_NAMED_MATURITIES, _MOST_TICKS = 16, 24
_PLAIN_WEIGHT = 0.1  # directions with an entry this large need no power of ten
_DIRECTIONS = Message("Each direction is a unit eigenvector: the weights that make a row's score.")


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

    @property
    def named_places(self) -> list[int]:
        """The columns whose tick labels have room."""
        roots, named = np.sqrt(self.positions[: len(self.tick_labels)]), list[int]()
        for at, root in enumerate(roots):
            if not named or root - roots[named[-1]] > np.ptp(roots) / _MOST_TICKS:
                named.append(at)
        return named


def loadings(
    model: Model,
    columns: Any = None,
    n_components: int | None = None,
    view: str = "loadings",
    rotation: Method | Rotation | None = None,
) -> Curves | Heatmap:
    check_choice(view, ("loadings", "directions"), "view")
    if rotation is not None:
        if view == "directions":
            raise DataError(f"A rotation turns the loadings, and has no directions. Leave out {option('view')}.")
        return rotated_loadings(model, rotation_of(model, rotation), columns, n_components)
    fit = state_of(model)
    count, limit = fit.count(n_components, 1), None
    matrix = fit.directions[:, :count]
    if view == "directions":
        quantity, caption = Message("weight"), captioned(Message("Directions"), _DIRECTIONS, shares_remark(fit))
    else:
        matrix, limit = matrix * np.sqrt(fit.eigenvalues[:count]), _loading_limit(fit)
        quantity, caption = Message("loading"), captioned(Message("Loadings"), _meaning(fit), shares_remark(fit))
    if columns is None and (axis := fit.layout.axis) is not None:
        return _curves(fit, matrix, axis, quantity, caption)
    if view == "directions" and np.abs(matrix).max() >= _PLAIN_WEIGHT:
        limit = float(np.abs(matrix).max())
    return _heatmap(
        matrix, shown_columns(fit, _MOST_COLUMNS, columns), component_heads(fit, count), quantity, caption, limit
    )


def _meaning(fit: FittedState) -> Message:
    if fit.layout.categories:
        return Message(
            "A number's loading is its correlation with a component. The squared loadings of a column's categories"
            " add up to the share of the component that lies between them."
        )
    if fit.scaling.standardised and fit.request.center:
        return Message("Each loading is the correlation of a column with a component.")
    if fit.scaling.column_weights is not None:
        return Message("Loadings are of the weighted columns.")
    if fit.scaling.scaled:
        return Message("Loadings are of the scaled columns.")
    return Message("Loadings are {units}.", units=fit.recipe.units(IN_THE_COLUMNS_OWN_UNITS))


def moves(model: Model, n_components: int | None = None) -> Curves:
    fit = state_of(model)
    axis = fit.layout.axis
    if axis is None:
        raise DataError(
            "Moves are drawn along maturities or wavelengths, and these columns are neither. Draw the loadings."
        )
    matrix = fit.moves[:, : fit.count(n_components, 1)] * shown_per_unit(fit)
    units = BP_REMARK if fit.in_percent else steps_remark(fit)
    caption = captioned(Message("A move of one standard deviation"), units, shares_remark(fit))
    quantity = Message("move in {basis}, bp" if fit.in_percent else "move, in {basis}", basis=fit.recipe.basis)
    return _curves(fit, matrix, axis, quantity, caption)


def contributions(model: Model, columns: Any = None) -> Heatmap:
    fit = state_of(model)
    matrix = fit.layout.by_variable(100 * fit.directions[:, : fit.kept] ** 2)
    even = Message("Each component's parts add up to 100; equal parts would be {part:.3g}.", part=100 / len(matrix))
    caption = captioned(Message("Contributions of the columns"), even, shares_remark(fit))
    shown = shown_original_columns(fit, _MOST_COLUMNS, columns, matrix[:, :2].sum(axis=1))
    return _heatmap(matrix, shown, component_heads(fit, fit.kept), Message("contribution, %"), caption)


def rotated_loadings(
    model: Model, rotation: Rotation, columns: Any = None, n_components: int | None = None
) -> Curves | Heatmap:
    fit = state_of(model)
    matrix = rotation.loadings.to_numpy()[:, : fit.count(n_components, 1)]
    names = [Message("RC{number}", number=k + 1) for k in range(matrix.shape[1])]
    pattern = Message("The components are correlated, so each loading is a weight with the others held fixed.")
    title = Message("Loadings after {method} rotation", method=rotation.method)
    caption = captioned(title, pattern if is_oblique(rotation) else None)
    if columns is None and (axis := fit.layout.axis) is not None:
        return _curves(fit, matrix, axis, Message("loading"), caption, names)
    limit = _loading_limit(fit)
    limit = limit and max(limit, float(np.abs(matrix).max()))  # a weight, unlike a correlation, can pass 1
    return _heatmap(matrix, shown_columns(fit, _MOST_COLUMNS, columns), list(names), Message("loading"), caption, limit)


def _loading_limit(fit: FittedState) -> float | None:
    return 1.0 if fit.scaling.standardised else None


def _heatmap(
    matrix: Array,
    shown: ShownColumns,
    heads: list[Label],
    quantity: Message,
    caption: Caption,
    limit: float | None = None,
) -> Heatmap:
    """Of a matrix of columns by components. The caption gains what was left out."""
    count = min(matrix.shape[1], _MOST_COMPONENTS)
    part = matrix[shown.positions, :count]
    cells = shortened(part) if limit is None else Cells(part)
    caption = captioned(
        cells.titled(caption.title), *caption.remarks, shown.remark, first_components_remark(count, len(heads))
    )
    return Heatmap(cells, shown.labels, heads[:count], limit, cells.titled(quantity), caption)


def _curves(
    fit: FittedState,
    matrix: Array,
    axis: tuple[Array, Label],
    quantity: Message,
    caption: Caption,
    names: list[Message] | None = None,
) -> Curves:
    (positions, x_title), count = axis, min(matrix.shape[1], _MOST_CURVES)
    root_scale = fit.layout.maturities is not None and len(positions) <= _MOST_NAMED_MATURITIES
    if root_scale:
        x_title = Message("{axis}, on a square-root scale", axis=Message("maturity"))
    return Curves(
        positions=positions,
        values=matrix[:, :count],
        labels=names[:count] if names else [component_label(fit, k) for k in range(count)],
        root_scale=root_scale,
        tick_labels=column_labels(fit, range(len(positions))) if root_scale else [],
        x_title=x_title,
        y_title=quantity,
        caption=captioned(caption.title, *caption.remarks, first_components_remark(count, matrix.shape[1])),
    )
