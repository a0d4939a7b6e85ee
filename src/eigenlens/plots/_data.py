"""The data itself, before any component."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._model.advice import scaling_advice
from eigenlens._model.model import Model, state_of
from eigenlens._text.wording import clipped, counted, rounded
from eigenlens.plots._marks import legend, over_rows, points
from eigenlens.plots._shown import reconstructed, shown_columns, shown_rows
from eigenlens.plots._style import BLUE, MUTED, Drawing, describe, panel, styled


@styled
def series(model: Model, *, columns: Any = None, view: Literal["data", "standardized"] = "data") -> Figure:
    """One panel for each column, over the dates or rows."""
    check_choice(view, ("data", "standardized"), "--view")
    state = state_of(model)
    rows, shown = shown_rows(state, 5000), shown_columns(state, 14, columns)
    values = rows.values if view == "data" else _standardized(state, rows.values)
    across = 1 if len(shown.positions) <= 4 else 2
    down = -(-len(shown.positions) // across)
    figure = Drawing(7.4, 0.9 + 1.0 * down)
    axes = figure.subplots(down, across, sharex=True, sharey=view != "data", squeeze=False).ravel()
    along, title = rows.along
    for number, ax in enumerate(axes):
        if number >= len(shown.positions):
            ax.remove()
            continue
        over_rows(ax, along, values[:, shown.positions[number]], BLUE)
        ax.set_title(
            shown.labels[number],
            pad=3,
            loc="left" if np.abs(values[:, shown.positions[number]]).max() < 1e6 else "center",
        )
        if number >= len(shown.positions) - across:
            ax.tick_params(labelbottom=True)
            ax.set_xlabel(title)
    basis = f"'s {state.recipe.basis}" if state.recipe.changes else ""
    return describe(
        figure,
        f"Each column{basis}, {'in its own units' if view == 'data' else 'standardised'}",
        shown.remark,
        rows.remark,
    )


def _standardized(state: Any, values: Any) -> Any:
    scaling = state.fitted.scaling
    return (values - scaling.centre) / np.where(scaling.spread > 0, scaling.spread, 1.0)


@styled
def pairs(
    model: Model,
    *,
    columns: Any = None,
    view: Literal["data", "standardized", "reconstruction"] = "data",
    n_components: int | None = None,
) -> Figure:
    """Every pair of columns as a scatter plot: as they are, standardised, or rebuilt from `n_components`."""
    check_choice(view, ("data", "standardized", "reconstruction"), "--view")
    state = state_of(model)
    rows, shown, count = shown_rows(state, 3000), shown_columns(state, 8, columns), state.count(n_components, 1)
    size = len(shown.positions) - 1
    if not size:
        raise DataError("Pairs need at least 2 columns.")
    values = reconstructed(state, rows.values, count) if view == "reconstruction" else rows.values
    values = (_standardized(state, values) if view == "standardized" else values)[:, shown.positions]
    side = min(7.6, 2.6 + 1.1 * size)
    figure, (name, groups) = Drawing(side, side + 0.3), rows.groups(state)
    grid = figure.add_gridspec(size, size)
    axes: dict[tuple[int, int], Any] = {}
    labels = [
        label if size < 5 or len(label) <= 14 else f"{clipped(label[:14], 14)}\n{clipped(label[14:], 14)}"
        for label in shown.labels
    ]
    for row in range(size):
        for column in range(row + 1):
            ax = axes[row, column] = figure.add_subplot(
                grid[row, column], sharex=axes.get((column, column)), sharey=axes.get((row, 0))
            )
            handles = points(ax, values[:, column], values[:, row + 1], groups, 18 / size**0.7, 0.75)
            ax.locator_params(nbins=2 if size > 3 else 4)
            ax.tick_params(labelsize=6.5 if size > 3 else 8, labelleft=not column, labelbottom=row == size - 1)
            ax.tick_params(axis="x", labelrotation=90 if size > 3 else 0)
            ax.set_xlabel(labels[column] if row == size - 1 else "", fontsize=7.5)
            ax.set_ylabel("" if column else labels[row + 1], fontsize=7.5)
    figure.align_labels()
    if name:
        legend(
            axes[0, 0],
            handles,
            [label for label, _ in groups],
            name,
            **(
                {"loc": "upper right", "bbox_to_anchor": (0.97, 0.92), "bbox_transform": figure.transFigure}
                if size > 1
                else {}
            ),
        )
        axes[0, 0].get_legend().set_in_layout(size == 1)
    what = {
        "data": "",
        "standardized": ", standardised",
        "reconstruction": f", rebuilt from {counted(count, 'component')}",
    }[view]
    return describe(figure, f"Pairs of columns{what}", shown.remark, rows.remark)


@styled
def spread(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """Standard deviations as bars from zero, with the advice on scaling."""
    state = state_of(model)
    deviations = state.fitted.scaling.spread
    extremity = np.abs(np.argsort(np.argsort(deviations)) - (len(deviations) - 1) / 2)
    shown = shown_columns(state, 30, columns, extremity, "that vary most and least")
    figure, axes = panel(ax, height=1.6 + 0.21 * len(shown.positions))
    bars = axes.barh(range(len(shown.positions)), deviations[shown.positions], 0.7, color=BLUE)
    axes.bar_label(bars, [rounded(value) for value in deviations[shown.positions]], padding=3, fontsize=8, color=MUTED)
    axes.set_yticks(range(len(shown.positions)), shown.labels)
    axes.set(xlim=(0, 1.15 * deviations[shown.positions].max() or 1), ylim=(len(shown.positions) - 0.4, -0.6))
    axes.set_xlabel(
        "standard deviation" + (f" of {state.recipe.basis}" if state.recipe.changes else ", in each column's units")
    )
    axes.tick_params(axis="y", length=0)
    advice = (
        "Pixels share one unit, so images are usually not scaled."
        if state.recipe.image_shape
        else scaling_advice(state.fitted.scaling, state.recipe.columns).message
    )
    return describe(figure, "How much each column varies", advice, shown.remark, ax=ax)
