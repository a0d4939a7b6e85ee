"""The data itself, before any component."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any, Literal, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from eigenlens._core.backend import Array
from eigenlens._model.attach_sample_sheet import with_annotations
from eigenlens._model.model import Model
from eigenlens._text.wording import rounded
from eigenlens._views.data import columns as data_views
from eigenlens._views.data.spectra import spectra as spectra_view
from eigenlens._views.score_plot.colour_and_shape import Marks
from eigenlens._views.shared.captions import worded
from eigenlens.plots._helpers.figure import Drawing, describe, panel, without_glyph_warnings
from eigenlens.plots._helpers.fonts import text_width, wrapped
from eigenlens.plots._helpers.legends_and_lines import over_rows, side_legend, title_rows
from eigenlens.plots._helpers.palettes import group_colours
from eigenlens.plots._helpers.scatter import PointStyle
from eigenlens.plots._helpers.style import colour, cycle, muted, size, styled

_PANEL_SHARE = 0.74  # of its cell in the grid, that a panel's name may take
_MOST_IN_CORNER = 6  # groups, in the empty corner of the pairs
_DASHES = ("-", "--", ":", "-.")


@styled
def series(
    model: Model, *, columns: Any = None, view: Literal["data", "standardized"] = "data", bare: bool = False
) -> Figure:
    """One panel for each column, over the dates or rows."""
    shown = data_views.series(model, columns, view)
    count = len(shown.labels)
    across = 1 if count <= 4 else 2
    down = math.ceil(count / across)
    figure = Drawing(7.4, 0.9 + 1.0 * down)
    axes = figure.subplots(down, across, sharex=True, sharey=shown.one_unit, squeeze=False).ravel()
    for number, ax in enumerate(axes):
        if number >= count:
            ax.remove()
            continue
        values = shown.values[:, number]
        over_rows(ax, shown.along.places, values, colour(0))
        # From a million, Matplotlib writes a power of ten at the left.
        ax.set_title(str(shown.labels[number]), pad=3, loc="left" if not (np.abs(values) >= 1e6).any() else "center")
        if number >= count - across:
            ax.tick_params(labelbottom=True)
            title_rows(ax, shown.along)
    return describe(figure, shown.caption)


@styled
def spectra(
    model: Model, *, groups: Hashable | None = None, annotations: Any = None, ax: Axes | None = None, bare: bool = False
) -> Figure:
    """The rows as curves over their wavelengths or maturities, as they were analysed, and coloured by group."""
    view = spectra_view(with_annotations(model, annotations), groups)
    figure, axes = panel(ax, 7.0, 4.2)
    # Fainter as they crowd, so that where most curves run still shows.
    alpha, handles = float(np.clip(4 / len(view.values) ** 0.5, 0.25, 0.9)), []
    for number, (mask, own) in enumerate(zip(view.groups.masks, group_colours(view.groups), strict=True)):
        dash: Any = _DASHES[number // len(cycle()) % len(_DASHES)]
        curves = [np.column_stack([view.positions, row]) for row in view.values[mask]]
        axes.add_collection(LineCollection(curves, colors=own, linestyles=dash, linewidths=0.7, alpha=alpha))
        handles.append(Line2D([], [], color=own, linestyle=dash))
    axes.margins(x=0.01)
    axes.autoscale_view()
    axes.xaxis.set_inverted(view.descending)
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title))
    if view.tick_labels:
        axes.set_xticks(view.positions, worded(view.tick_labels), rotation=45, ha="right", rotation_mode="anchor")
    if view.groups.column:
        side_legend(axes, list(zip(handles, view.groups.labels, strict=True)), view.groups.column)
    return describe(figure, view.caption, ax)


@styled
def pairs(
    model: Model,
    *,
    columns: Any = None,
    view: Literal["data", "standardized", "reconstruction"] = "data",
    n_components: int | None = None,
    annotations: Any = None,
    bare: bool = False,
) -> Figure:
    """Every pair of columns as a scatter plot: as they are, standardised, or rebuilt from `n_components`."""
    shown = data_views.pairs(with_annotations(model, annotations), columns, view, n_components)
    values, style, across = shown.values, PointStyle.of(Marks.by_group(shown.groups)), len(shown.labels) - 1
    side = min(7.6, 2.6 + 1.1 * across)
    figure = Drawing(side, side + 0.3)
    grid, axes = figure.add_gridspec(across, across), dict[tuple[int, int], Any]()
    for row, column in np.transpose(np.tril_indices(across)).tolist():
        ax = axes[row, column] = figure.add_subplot(
            grid[row, column], sharex=axes.get((column, column)), sharey=axes.get((row, 0))
        )
        style.draw(ax, values[:, [column, row + 1]], 18 / across**0.7, 0.75)
        ax.locator_params(nbins=2 if across > 3 else 4)
        ax.tick_params(labelleft=not column, labelbottom=row == across - 1)
        if across > 3:
            ax.tick_params(labelsize=size(6.5))
            ax.tick_params(axis="x", labelrotation=90)
    if shown.one_unit:
        limits = _equal_spans(values)
        for (row, column), ax in axes.items():
            ax.set(xlim=limits[column], ylim=limits[row + 1], box_aspect=1)
    _name_pairs(axes, worded(shown.labels), _PANEL_SHARE * figure.get_figwidth() / across)
    figure.align_labels()
    if across > 1 and len(shown.groups.labels) <= _MOST_IN_CORNER:
        style.explain(axes[0, 0], loc="upper right", bbox_to_anchor=(0.98, 0.93), bbox_transform=figure.transFigure)
        if shown.groups.column:
            axes[0, 0].get_legend().set_in_layout(False)
    else:
        _legend_beside(figure, axes[0, 0], style)
    return describe(figure, shown.caption)


def _legend_beside(figure: Drawing, first: Axes, style: PointStyle) -> None:
    """In a strip of its own, to the right of all the panels."""
    if not style.marks.colours.column:
        return
    style.explain(first, loc="upper right", bbox_to_anchor=(1, 0.95), bbox_transform=figure.transFigure, ncols=1)
    made: Any = first.get_legend()
    made.set_in_layout(False)
    with without_glyph_warnings():
        width, height = made.get_window_extent().size / figure.dpi
    figure.grow(width, max(height + 1 - figure.get_figheight(), 0))
    cast(Any, figure.get_layout_engine()).set(rect=(0, 0, 1 - width / figure.get_figwidth(), 1))


def _equal_spans(values: Array) -> Array:
    """(columns, 2): limits of one width, which are the same for all columns if that wastes little."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.nanmax(high) - np.nanmin(low) <= 2 * np.nanmax(high - low):
        low, high = np.full(len(low), np.nanmin(low)), np.full(len(low), np.nanmax(high))
    return np.nan_to_num((low + high)[:, None] / 2) + (np.nanmax(high - low) or 1.0) * np.array([-0.55, 0.55])


def _name_pairs(axes: dict[tuple[int, int], Axes], labels: list[str], inches: float) -> None:
    """Along the panels, in lines of whole words; or across them, if a word would not fit."""
    last, like = len(labels) - 2, Text(fontsize=size(7.5 if len(labels) < 7 else 6.5))
    lines = [wrapped(label, like, inches) for label in labels]
    widest = max(text_width(line, like.get_fontproperties()) for label in lines for line in label.split("\n"))
    for at in range(last + 1):
        under: Any = {"rotation": 90} if widest > inches else {}
        beside: Any = {"rotation": 0, "ha": "right", "va": "center"} if widest > inches else {}
        axes[last, at].set_xlabel(lines[at], fontsize=like.get_fontsize(), **under)
        axes[at, 0].set_ylabel(lines[at + 1], fontsize=like.get_fontsize(), **beside)


@styled
def spread(model: Model, *, columns: Any = None, ax: Axes | None = None, bare: bool = False) -> Figure:
    """Standard deviations as bars from zero, with the advice on scaling."""
    view = data_views.spread(model, columns)
    count = len(view.labels)
    figure, axes = panel(ax, height=1.6 + 0.21 * count)
    bars = axes.barh(range(count), view.deviations, 0.7, color=colour(0))
    axes.bar_label(bars, [rounded(value) for value in view.deviations], padding=3, fontsize=size(8), color=muted())
    axes.set_yticks(range(count), worded(view.labels))
    axes.set(xlim=(0, 1.15 * view.deviations.max() or 1), ylim=(count - 0.4, -0.6))
    axes.set_xlabel(str(view.x_title))
    axes.tick_params(axis="y", length=0)
    return describe(figure, view.caption, ax)
