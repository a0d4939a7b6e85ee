"""What the components give back, and what they leave."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, showing
from eigenlens._views import reconstruction as reconstruction_views
from eigenlens._views.captions import Label
from eigenlens._views.outliers import KINDS, outlier_map, root_ticks
from eigenlens._views.palette import GREY
from eigenlens._views.reconstruction import Parity
from eigenlens.plots._drawing import Drawing, describe, panel
from eigenlens.plots._fonts import wrapped
from eigenlens.plots._labels import SpacedLabels, Tag
from eigenlens.plots._marks import ROOT_SCALE, legend, over_rows, side_legend, title_rows
from eigenlens.plots._points import crowded, dots, key
from eigenlens.plots._style import MARKERS, colour, ink, muted, size, styled

_MOST_PANELS_ACROSS, _PANEL_SIDE = 4, 1.85  # the latter in inches
# By kind of row. No group has these shapes, and the flagged rows have no colour, so none can be taken for a group.
_OUTLIER_SHAPES = (".", (4, 1, 0), "d", (6, 1, 0))  # a dot, a star of four points, a lozenge and a star of six
_FLAGGED_AREA = 30


@styled
def reconstruction(model: Model, n_components: int | None = None, *, columns: Any = None) -> Figure:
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


@styled
def outliers(
    model: Model, data: Any = None, *, alpha: float = DEFAULT_ALPHA, calibration: Any = None, ax: Axes | None = None
) -> Figure:
    """Each row's T², along the components, against its Q, away from them, with the limits. `data` is new rows."""
    view = outlier_map(showing(model, data), alpha, calibration)
    figure, axes = panel(ax, 6.8, 4.6)
    entries: list[tuple[Any, Label]] = []
    for kind in np.unique(view.kinds):
        rows, marker = view.kinds == kind, _OUTLIER_SHAPES[kind]
        own, area, opacity = (ink(), _FLAGGED_AREA, 0.9) if kind else (GREY, *crowded(len(view.points)))
        dots(axes, view.points[rows], own, area, opacity, marker, view.hollow[rows])
        entries.append((key(own, marker), KINDS[kind]))
    dashed: Any = {"color": muted(), "linewidth": 0.8, "linestyle": "--"}
    axes.axvline(view.limits[0], **dashed)
    entries.append((axes.axhline(view.limits[1], **dashed), view.limit_label))
    ends = np.maximum(view.points.max(axis=0), view.limits) * np.where(view.root_scales, 1.25, 1.12)
    for name, end, rooted in zip("xy", ends, view.root_scales, strict=True):
        axes.set(**{f"{name}lim": (0, end)})
        if rooted:
            getattr(axes, f"set_{name}scale")("function", functions=ROOT_SCALE)
            axes.set(**{f"{name}ticks": root_ticks(end)})
        getattr(axes, f"{name}axis").set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title))
    side_legend(axes, entries, "")
    named = zip(view.named.labels, view.points[view.named.rows], strict=True)
    SpacedLabels(axes, [Tag(label, place, ink(), size(7.5)) for label, place in named], view.points, radius=5)
    return describe(figure, view.caption, ax)
