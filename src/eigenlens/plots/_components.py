"""How large the components are, and what they are made of."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eigenlens._model.model import Model
from eigenlens._views import loadings as loading_views
from eigenlens._views.heatmaps import Heatmap
from eigenlens._views.loadings import Curves
from eigenlens._views.scree import scree as scree_view
from eigenlens.plots._marks import colour_bar, heatmap, legend
from eigenlens.plots._style import BLUE, FAINT, MARKERS, MUTED, PALETTE, RED, describe, panel, styled

_MOST_TICKS = 24  # that an axis has room for


@styled
def scree(model: Model, *, ax: Axes | None = None) -> Figure:
    """Eigenvalues as bars and their cumulative share as a line, with the kept count and the target marked."""
    view = scree_view(model)
    values, cumulative, kept, count = view.eigenvalues, view.cumulative, view.kept, len(view.eigenvalues)
    numbers = np.arange(1, count + 1)
    figure, axes = panel(ax, height=3.9)
    if count <= 150:
        axes.bar(numbers, values, 0.75, color=[BLUE if number <= kept else FAINT for number in numbers])
    else:
        axes.fill_between(numbers, values, step="mid", color=BLUE, linewidth=0)
    axes.set(xlabel=str(view.x_title), xlim=(0.4, count + 0.6 + count / 100), ylim=(0, values[0] * 1.12))
    axes.set_ylabel(str(view.eigenvalue_title), color=BLUE)
    axes.locator_params(axis="x", integer=True, nbins=min(count + 1, 14), min_n_ticks=1)
    right = axes.twinx()
    right.plot(numbers, cumulative, color=RED, marker="o" if count <= 40 else "", markersize=3.5)
    right.plot([kept], [cumulative[kept - 1]], marker="o", markersize=9, markerfacecolor="none", color=RED)
    right.set(ylim=(0, 1.12), yticks=np.linspace(0, 1, 6))
    right.set_ylabel(str(view.cumulative_title), color=RED)
    right.spines["right"].set_visible(True)
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
    late = kept > 0.6 * count
    low = kept > 1 and not late
    right.annotate(
        str(view.kept_label),
        (kept, cumulative[kept - 1]),
        (-4 if late else 8, -16 if low else 9),
        textcoords="offset points",
        ha="right" if late else "left",
        color=RED,
    )
    if view.target is not None:
        right.axhline(view.target, color=MUTED, linewidth=0.7, linestyle="--", zorder=1)
    return describe(figure, view.caption, ax)


@styled
def loadings(model: Model, *, columns: Any = None, n_components: int | None = None, ax: Axes | None = None) -> Figure:
    """The loadings V·√λ: as curves if the columns are maturities or wavelengths, and otherwise as a heatmap."""
    view = loading_views.loadings(model, columns, n_components)
    return _curves(view, ax) if isinstance(view, Curves) else component_heatmap(view, ax)


@styled
def moves(model: Model, *, n_components: int | None = None, ax: Axes | None = None) -> Figure:
    """Each component as a move of one standard deviation along the curve, with any scaling undone."""
    return _curves(loading_views.moves(model, n_components), ax)


@styled
def contributions(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """Each column's part in each component, in percent."""
    return component_heatmap(loading_views.contributions(model, columns), ax)


def component_heatmap(view: Heatmap, ax: Axes | None = None) -> Figure:
    """Columns by components."""
    cells = view.cells.values
    down, across = cells.shape
    line_height, font = (0.24, 8) if down <= 20 else (0.17, 6.5)
    figure, axes = panel(ax, float(np.clip(3.4 + 0.5 * across, 5.2, 7.6)), 1.8 + line_height * down)
    image = heatmap(axes, cells, view.row_labels, view.column_labels, view.limit, font)
    colour_bar(axes, image, view.colour_title)
    if cells.min() >= 0 and view.limit is None:
        image.colorbar.ax.set_ylim(bottom=0)
    return describe(figure, view.caption, ax)


def _curves(view: Curves, ax: Axes | None) -> Figure:
    figure, axes = panel(ax, 6.8, 4.0)
    axes.axhline(0, color=FAINT, linewidth=0.8)
    marked = len(view.positions) <= 30
    lines = [
        axes.plot(view.positions, curve, color=PALETTE[k], marker=MARKERS[k] if marked else "", markersize=4)[0]
        for k, curve in enumerate(view.values.T)
    ]
    if view.root_scale:
        _root_axis(axes, view)
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title))
    legend(
        axes,
        lines,
        view.labels,
        loc="lower left",
        bbox_to_anchor=(0, 1.01 if ax is None else 0.02),
        ncols=2 if len(lines) in (2, 4) else 3,
        columnspacing=1.0,
    )
    return describe(figure, view.caption, ax)


def _root_axis(ax: Axes, view: Curves) -> None:
    ax.set_xscale("function", functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: np.sign(x) * x**2))
    roots, ticks = view.positions**0.5, [0]
    for at in range(1, len(roots)):
        if roots[at] - roots[ticks[-1]] > np.ptp(roots) / _MOST_TICKS:
            ticks.append(at)
    labels = [str(view.tick_labels[at]) for at in ticks]
    ax.set_xticks(view.positions[ticks], labels, rotation=45, ha="right", rotation_mode="anchor")
