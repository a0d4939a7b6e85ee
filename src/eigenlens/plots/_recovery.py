"""What the components give back, and what they leave."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model
from eigenlens._views import reconstruction as reconstruction_views
from eigenlens._views.outliers import outlier_map
from eigenlens.plots._marks import SpacedLabels, legend, over_rows, points, title_rows
from eigenlens.plots._style import BLUE, FAINT, MUTED, PALETTE, RED, Drawing, describe, panel, styled

_GREY = "#9aa5b1"


@styled
def reconstruction(model: Model, n_components: int | None = None, *, columns: Any = None) -> Figure:
    """For each column: the original with its reconstruction, and beside them the error on the same scale."""
    view = reconstruction_views.reconstruction(model, n_components, columns)
    figure = Drawing(7.8, 1.3 + 0.95 * len(view.columns))
    axes = figure.subplots(len(view.columns), 2, sharex=True, squeeze=False, width_ratios=[3, 2])
    for (left, right), column in zip(axes, view.columns, strict=True):
        lines = [
            over_rows(left, view.along.places, column.original, _GREY),
            over_rows(left, view.along.places, column.rebuilt, BLUE),
            over_rows(right, view.along.places, column.error, RED),
        ]
        half = max(np.ptp(left.get_ylim()) / 2, 1.05 * np.abs(column.error).max())
        right.set_ylim(-half, half)
        left.set_title(str(column.title), pad=3)
        right.set_title(str(column.error_title), pad=3)
    for ax in axes[-1]:
        title_rows(ax, view.along)
    legend(axes[0, 0], lines, view.legend, loc="lower left", bbox_to_anchor=(0, 1.45), ncols=3)
    return describe(figure, view.caption)


@styled
def parity(model: Model, n_components: int | None = None, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """Every cell's reconstruction against its original. Columns of unlike size are standardised to share the axes."""
    view = reconstruction_views.parity(model, n_components, columns)
    figure, axes = panel(ax, 6.0, 5.4)
    n_rows, width = view.original.shape
    column_of_cell = np.tile(np.arange(width), n_rows)
    coloured = 1 < width <= len(PALETTE)
    masks = [column_of_cell == at for at in range(width)] if coloured else [np.ones(n_rows * width, bool)]
    handles = points(axes, view.original.ravel(), view.rebuilt.ravel(), masks)
    if coloured:
        legend(axes, handles, view.labels)
    both = np.stack([view.original, view.rebuilt])
    margin = 0.04 * np.ptp(both)
    ends = both.min() - margin, (both.max() + margin) or 1.0
    axes.plot(ends, ends, color=MUTED, linewidth=0.8, zorder=3)
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title), xlim=ends, ylim=ends, aspect="equal")
    return describe(figure, view.caption, ax)


@styled
def outliers(model: Model, *, alpha: float = DEFAULT_ALPHA, ax: Axes | None = None) -> Figure:
    """Each row's distance along the components (T²) and from them (Q), with the limits."""
    view = outlier_map(model, alpha)
    (x, y), (x_limit, y_limit) = view.points.T, view.limits
    figure, axes = panel(ax, height=4.6)
    points(axes, x, y, [~view.flagged, view.flagged])
    axes.axvline(x_limit, color=MUTED, linewidth=0.8, linestyle="--")
    axes.axhline(y_limit, color=MUTED, linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 1.15 * max(x.max(), x_limit)), ylim=(0, 1.12 * max(y.max(), y_limit)))
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title))
    axes.grid(color=FAINT, linewidth=0.3)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    SpacedLabels(axes, view.points[view.named.rows], view.named.labels, size=7.5)
    return describe(figure, view.caption, ax)
