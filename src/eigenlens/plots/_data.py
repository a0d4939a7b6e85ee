"""The data itself, before any component."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigenlens._model.annotating import with_annotations
from eigenlens._model.model import Model
from eigenlens._text.wording import clipped, rounded
from eigenlens._views import data as data_views
from eigenlens._views.captions import worded
from eigenlens._views.spectra import spectra as spectra_view
from eigenlens.plots._marks import legend, over_rows, points, title_rows
from eigenlens.plots._style import BLUE, MUTED, PALETTE, Drawing, describe, panel, styled

_PANEL_LETTERS = 14  # that fit beside one of many pairs


@styled
def series(model: Model, *, columns: Any = None, view: Literal["data", "standardized"] = "data") -> Figure:
    """One panel for each column, over the dates or rows."""
    shown = data_views.series(model, columns, view)
    count = len(shown.labels)
    across = 1 if count <= 4 else 2
    down = math.ceil(count / across)
    figure = Drawing(7.4, 0.9 + 1.0 * down)
    axes = figure.subplots(down, across, sharex=True, sharey=shown.standardised, squeeze=False).ravel()
    for number, ax in enumerate(axes):
        if number >= count:
            ax.remove()
            continue
        values = shown.values[:, number]
        over_rows(ax, shown.along.places, values, BLUE)
        # From a million, Matplotlib writes a power of ten at the left.
        ax.set_title(str(shown.labels[number]), pad=3, loc="left" if np.abs(values).max() < 1e6 else "center")
        if number >= count - across:
            ax.tick_params(labelbottom=True)
            title_rows(ax, shown.along)
    return describe(figure, shown.caption)


@styled
def spectra(model: Model, *, groups: Hashable | None = None, annotations: Any = None, ax: Axes | None = None) -> Figure:
    """The rows as curves over their wavelengths or maturities, as they were analysed, and coloured by group."""
    view = spectra_view(with_annotations(model, annotations), groups)
    figure, axes = panel(ax, 7.0, 4.2)
    # Fainter as they crowd, so that where most curves run still shows.
    alpha, handles = float(np.clip(4 / len(view.values) ** 0.5, 0.25, 0.9)), []
    for mask, colour in zip(view.groups.masks, PALETTE, strict=False):
        curves = [np.column_stack([view.positions, row]) for row in view.values[mask]]
        axes.add_collection(LineCollection(curves, colors=colour, linewidths=0.7, alpha=alpha))
        handles.append(Line2D([], [], color=colour))
    axes.margins(x=0.01)
    axes.autoscale_view()
    axes.xaxis.set_inverted(view.descending)
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title))
    if view.tick_labels:
        axes.set_xticks(view.positions, worded(view.tick_labels), rotation=45, ha="right", rotation_mode="anchor")
    if view.groups.column:
        legend(axes, handles, view.groups.labels, view.groups.column)
    return describe(figure, view.caption, ax)


@styled
def pairs(
    model: Model,
    *,
    columns: Any = None,
    view: Literal["data", "standardized", "reconstruction"] = "data",
    n_components: int | None = None,
    annotations: Any = None,
) -> Figure:
    """Every pair of columns as a scatter plot: as they are, standardised, or rebuilt from `n_components`."""
    shown = data_views.pairs(with_annotations(model, annotations), columns, view, n_components)
    values, groups, size = shown.values, shown.groups, len(shown.labels) - 1
    side = min(7.6, 2.6 + 1.1 * size)
    figure = Drawing(side, side + 0.3)
    grid = figure.add_gridspec(size, size)
    axes: dict[tuple[int, int], Any] = {}
    labels = [label if size < 5 else _in_short_lines(label) for label in worded(shown.labels)]
    label_size = 7.5 if size < 6 else 6.5
    for row in range(size):
        for column in range(row + 1):
            ax = axes[row, column] = figure.add_subplot(
                grid[row, column], sharex=axes.get((column, column)), sharey=axes.get((row, 0))
            )
            handles = points(ax, values[:, column], values[:, row + 1], groups.masks, 18 / size**0.7, 0.75)
            ax.locator_params(nbins=2 if size > 3 else 4)
            ax.tick_params(labelsize=6.5 if size > 3 else 8, labelleft=not column, labelbottom=row == size - 1)
            ax.tick_params(axis="x", labelrotation=90 if size > 3 else 0)
            ax.set_xlabel(labels[column] if row == size - 1 else "", fontsize=label_size)
            ax.set_ylabel("" if column else labels[row + 1], fontsize=label_size)
    figure.align_labels()
    if groups.column:
        empty_corner = {"loc": "upper right", "bbox_to_anchor": (0.97, 0.92), "bbox_transform": figure.transFigure}
        legend(axes[0, 0], handles, groups.labels, groups.column, **(empty_corner if size > 1 else {}))
        axes[0, 0].get_legend().set_in_layout(size == 1)
    return describe(figure, shown.caption)


def _in_short_lines(label: str) -> str:
    if len(label) <= _PANEL_LETTERS:
        return label
    cut = min(math.ceil(len(label) / 2), _PANEL_LETTERS)
    return f"{label[:cut]}\n{clipped(label[cut:], _PANEL_LETTERS)}"


@styled
def spread(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """Standard deviations as bars from zero, with the advice on scaling."""
    view = data_views.spread(model, columns)
    count = len(view.labels)
    figure, axes = panel(ax, height=1.6 + 0.21 * count)
    bars = axes.barh(range(count), view.deviations, 0.7, color=BLUE)
    axes.bar_label(bars, [rounded(value) for value in view.deviations], padding=3, fontsize=8, color=MUTED)
    axes.set_yticks(range(count), worded(view.labels))
    axes.set(xlim=(0, 1.15 * view.deviations.max() or 1), ylim=(count - 0.4, -0.6))
    axes.set_xlabel(str(view.x_title))
    axes.tick_params(axis="y", length=0)
    return describe(figure, view.caption, ax)
