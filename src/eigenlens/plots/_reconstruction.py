"""What the components give back."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model
from eigenlens._views import reconstruction as reconstruction_views
from eigenlens._views.reconstruction import Parity
from eigenlens._views.shared.palette import GREY
from eigenlens.plots._helpers.figure import Drawing, describe, panel
from eigenlens.plots._helpers.fonts import wrapped
from eigenlens.plots._helpers.legends_and_lines import legend, over_rows, side_legend, title_rows
from eigenlens.plots._helpers.scatter import crowded, dots, key
from eigenlens.plots._helpers.style import MARKERS, colour, muted, size, styled

_MOST_PANELS_ACROSS, _PANEL_SIDE = 4, 1.85  # the latter in inches


@styled
def reconstruction(model: Model, n_components: int | None = None, *, columns: Any = None, bare: bool = False) -> Figure:
    """For each column: the original with its reconstruction, and beside them the error on the same scale."""
    view = reconstruction_views.reconstruction(model, n_components, columns)
    figure = Drawing(7.8, 1.3 + 0.95 * len(view.columns))
    axes = figure.subplots(len(view.columns), 2, sharex=True, squeeze=False, width_ratios=[3, 2])
    for (left, right), column in zip(axes, view.columns, strict=True):
        lines = [
            over_rows(left, view.along.places, column.original, GREY),
            over_rows(left, view.along.places, column.rebuilt, colour(0)),
            over_rows(right, view.along.places, column.error, colour(1)),
        ]
        half = max(np.ptp(left.get_ylim()) / 2, 1.05 * np.abs(np.nan_to_num(column.error)).max())
        right.set_ylim(-half, half)
        left.set_title(str(column.title), pad=3)
        right.set_title(str(column.error_title), pad=3)
    for ax in axes[-1]:
        title_rows(ax, view.along)
    legend(axes[0, 0], lines, view.legend, loc="lower left", bbox_to_anchor=(0, 1.45), ncols=3)
    return describe(figure, view.caption)


@styled
def parity(
    model: Model,
    n_components: int | None = None,
    *,
    columns: Any = None,
    view: Literal["together", "panels"] = "together",
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """Every cell's reconstruction against its original.

    `view="panels"` gives each column its own panel and units. Together, columns of unlike size are standardised.
    """
    shown = reconstruction_views.parity(model, n_components, columns, view)
    cells = np.stack([shown.original, shown.rebuilt], axis=2)
    if view == "panels":
        if ax is not None:
            raise DataError('view="panels" draws a figure of its own, and takes no ax.')
        return _parity_panels(shown, cells)
    figure, axes = panel(ax, 6.0, 5.4)
    n_rows, width = shown.original.shape
    area, alpha = crowded(n_rows * width)
    if 1 < width <= len(MARKERS):
        for at in range(width):
            dots(axes, cells[:, at], colour(at), area, alpha, MARKERS[at])
        side_legend(axes, [(key(colour(at), MARKERS[at]), label) for at, label in enumerate(shown.labels)], "")
    else:
        dots(axes, cells.reshape(-1, 2), colour(0), area, alpha)
    _diagonal(axes, cells)
    if ax is None:
        figure.set_layout_engine("compressed")  # the usual layout clips the legend of square axes
    axes.set(xlabel=str(shown.x_title), ylabel=str(shown.y_title))
    return describe(figure, shown.caption, ax)


def _parity_panels(view: Parity, cells: Array) -> Figure:
    count = len(view.titles)
    across = min(math.ceil(count**0.5), _MOST_PANELS_ACROSS)
    down = math.ceil(count / across)
    figure = Drawing(max(0.4 + _PANEL_SIDE * across, 4.5), 1.0 + _PANEL_SIDE * down)
    for at, title in enumerate(view.titles):
        ax = figure.add_subplot(down, across, at + 1)
        dots(ax, cells[:, at], colour(0), *crowded(len(cells), area=9))
        _diagonal(ax, cells[:, at])
        ax.locator_params(nbins=3, prune="upper")
        ax.tick_params(axis="x", labelrotation=90 if across > 2 else 0)
        text = ax.set_title("", fontsize=size(8), pad=4, loc="right")
        text.set_text(wrapped(str(title), text, 0.65 * _PANEL_SIDE))
        ax.set(
            xlabel=str(view.x_title) if at >= count - across else "", ylabel="" if at % across else str(view.y_title)
        )
    return describe(figure, view.caption)


def _diagonal(ax: Axes, cells: Array) -> None:
    low, high = np.nanmin(cells), np.nanmax(cells)
    margin = 0.04 * (high - low) or 0.5 * max(abs(high), 1.0)
    ends = low - margin, high + margin
    ax.plot(ends, ends, color=muted(), linewidth=0.8, zorder=3)
    ax.set(xlim=ends, ylim=ends, aspect="equal")
