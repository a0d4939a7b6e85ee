"""How large the components are, and what they are made of."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eigenlens._arguments import check_choice
from eigenlens._model.attach_sample_sheet import with_annotations
from eigenlens._model.model import Model
from eigenlens._views.components import loadings as loading_views
from eigenlens._views.components.associations import associations as associations_view
from eigenlens._views.components.choice import choice as choice_view
from eigenlens._views.components.loadings import Curves
from eigenlens._views.components.scree import Eigenvalues, Scree
from eigenlens._views.components.scree import eigenvalues as eigenvalues_view
from eigenlens._views.components.scree import scree as scree_view
from eigenlens._views.shared.heatmap import Heatmap
from eigenlens.plots._helpers.figure import IN_CELL, describe, panel
from eigenlens.plots._helpers.legends_and_lines import ROOT_SCALE, colour_bar, heatmap, legend
from eigenlens.plots._helpers.style import MARKERS, colour, faint, ink, muted, paper, size, styled

_MOST_BARS, _MOST_LABELLED_BARS = 150, 30
_LEVEL_LABELS = 16  # more bars than this have their labels upright
_LETTERS_AN_INCH = 15
_LABEL_HEIGHT, _LINE_OF_TEXT = 0.12, 0.035  # of the axis
_LEAST_SHARE = 0.0005  # that rounds to 0.1 %


@styled
def scree(
    model: Model, *, view: Literal["shares", "eigenvalues"] = "shares", ax: Axes | None = None, bare: bool = False
) -> Figure:
    """Each component's share as a bar, under the cumulative share; or the eigenvalues, with Kaiser's line."""
    check_choice(view, ("shares", "eigenvalues"), "view")
    return _shares(scree_view(model), ax) if view == "shares" else _eigenvalues(eigenvalues_view(model), ax)


def _eigenvalues(view: Eigenvalues, ax: Axes | None) -> Figure:
    count, numbers = len(view.values), np.arange(1, len(view.values) + 1)
    figure, axes = panel(ax, 6.2, 4.1)
    axes.plot(numbers, view.values, color=colour(0), linewidth=1)
    marks: Any = {"color": colour(0), "markersize": 5 if count <= _MOST_LABELLED_BARS else 2.5, "clip_on": False}
    handles: list[Any] = [
        *axes.plot(numbers[: view.kept], view.values[: view.kept], "o", **marks),
        *axes.plot(numbers[view.kept :], view.values[view.kept :], "o", markerfacecolor=paper(), **marks),
        axes.axhline(view.average, color=muted(), linewidth=0.7, linestyle="--", zorder=1),
    ]
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title), xlim=(0.4, count + 0.6 + count / 100))
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True, nbins=min(count + 1, 16), min_n_ticks=1)
    shown = (0, 1, 2) if count > view.kept else (0, 2)
    legend(
        axes, [handles[at] for at in shown], [view.legend[at] for at in shown], loc="upper right", bbox_to_anchor=(1, 1)
    )
    return describe(figure, view.caption, ax)


def _shares(view: Scree, ax: Axes | None) -> Figure:
    count, numbers = len(view.shares), np.arange(1, len(view.shares) + 1)
    figure, axes = panel(ax, 6.2 if count <= _LEVEL_LABELS else 7.4, 4.1)
    if count <= _MOST_BARS:
        bars: Any = axes.bar(
            numbers, view.shares, 0.75, color=np.where(numbers <= view.kept, to_hex(colour(0)), faint())
        )
    else:
        bars = axes.fill_between(numbers, view.shares, step="mid", color=colour(0), linewidth=0)
    (_label_bars if count <= _MOST_LABELLED_BARS else _label_leading_bars)(axes, view)
    (line,) = axes.plot(numbers, view.cumulative, color=colour(1), marker="o" if count <= 40 else "", markersize=3.5)
    (kept,) = axes.plot(view.kept, view.cumulative[view.kept - 1], "o", markersize=9, fillstyle="none", color=colour(1))
    handles, labels = [bars, line, kept], [*view.legend, view.kept_label]
    if view.target is not None and view.target_label is not None:
        handles.append(axes.axhline(view.target, color=muted(), linewidth=0.7, linestyle="--", zorder=1))
        labels.append(view.target_label)
    top = 1.08 * max(view.cumulative[-1], view.target or 0)
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title), xlim=(0.4, count + 0.6 + count / 100), ylim=(0, top))
    axes.locator_params(axis="x", integer=True, nbins=min(count + 1, 16), min_n_ticks=1)
    axes.yaxis.set_major_formatter(PercentFormatter(1, symbol=" %"))
    legend(axes, handles, labels, loc="center right", bbox_to_anchor=(1, 0.45))
    return describe(figure, view.caption, ax)


@styled
def choice(
    model: Model,
    *,
    predict: Hashable | None = None,
    recall: float | None = None,
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """The error of predicting a column, or the recall of neighbours, by the number of components.

    It takes one of the two arguments of `choose_components`.
    """
    view = choice_view(model, predict, recall)
    figure, axes = panel(ax, 6.2, 4.1)
    axes.plot(view.counts, view.values, color=colour(0), marker="o", markersize=3.5)
    handles, labels = (
        [axes.axhline(view.goal, color=muted(), linewidth=0.7, linestyle="--", zorder=1)],
        [view.legend[1]],
    )
    if view.chosen is not None:
        handles += axes.plot(*view.chosen, "o", markersize=9, fillstyle="none", color=colour(1))
        labels.append(view.legend[0])
    axes.set(xlabel=str(view.x_title), ylabel=str(view.y_title))
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
    legend(axes, handles, labels)
    return describe(figure, view.caption, ax)


def _label_leading_bars(ax: Axes, view: Scree) -> None:
    """Of many, those that stand a line of text above the next."""
    clear = -np.diff(view.shares) > _LINE_OF_TEXT * view.cumulative[-1]
    for at in range(int(clear.argmin())):
        beside: Any = {"textcoords": "offset points", "va": "top", "fontsize": size(7.5), "color": ink()}
        ax.annotate(f"{100 * view.shares[at]:.1f}", (at + 1.4, view.shares[at]), (2, 0), **beside)


def _label_bars(ax: Axes, view: Scree) -> None:
    """In percent. The line starts on the first bar, so a label that it would cross goes inside its bar."""
    count, top = len(view.shares), view.cumulative[-1]
    for at, share in enumerate(view.shares):
        inside = view.cumulative[at] - share < _LABEL_HEIGHT * top < share
        ax.annotate(
            f"{100 * share:.1f}" if share >= _LEAST_SHARE else "<0.1",
            (at + 1, share),
            (0, -5 if inside else 3 if at else 6),
            textcoords="offset points",
            ha="center",
            va="top" if inside else "bottom",
            rotation=0 if count <= _LEVEL_LABELS else 90,
            fontsize=size(7.5),
            color=paper() if inside and at < view.kept else ink(),
            bbox={"facecolor": colour(0), "linewidth": 0, "pad": 0.5} if inside and at < view.kept else None,
            gid=IN_CELL if count > _LEVEL_LABELS / 2 else None,
        )


@styled
def loadings(
    model: Model,
    *,
    columns: Any = None,
    n_components: int | None = None,
    view: Literal["loadings", "directions"] = "loadings",
    rotation: Any = None,
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """The loadings V·√λ, or the directions V: as curves along maturities or wavelengths, and otherwise as a heatmap.

    `rotation` is "varimax", "promax", "oblimin", or a result of `rotate`.
    """
    shown = loading_views.loadings(model, columns, n_components, view, rotation)
    return _curves(shown, ax) if isinstance(shown, Curves) else component_heatmap(shown, ax)


@styled
def moves(model: Model, *, n_components: int | None = None, ax: Axes | None = None, bare: bool = False) -> Figure:
    """Each component as a move of one standard deviation along the curve, with any scaling undone."""
    return _curves(loading_views.moves(model, n_components), ax)


@styled
def contributions(model: Model, *, columns: Any = None, ax: Axes | None = None, bare: bool = False) -> Figure:
    """Each column's part in each component, in percent."""
    return component_heatmap(loading_views.contributions(model, columns), ax)


@styled
def associations(model: Model, *, annotations: Any = None, ax: Axes | None = None, bare: bool = False) -> Figure:
    """How strongly each group and supplementary column goes with each component, starred if beyond chance."""
    return component_heatmap(associations_view(with_annotations(model, annotations)), ax)


def component_heatmap(view: Heatmap, ax: Axes | None = None) -> Figure:
    """Columns by components."""
    cells = view.cells.values
    down, across = cells.shape
    line_height, font = (0.24, 8) if down <= 20 else (0.17, 6.5)
    names = max(len(str(label)) for label in view.row_labels) / _LETTERS_AN_INCH
    figure, axes = panel(ax, max(2.2 + names + 0.5 * across, 5.2), max(1.8 + line_height * down, 2.8))
    image = heatmap(axes, cells, view.row_labels, view.column_labels, view.limit, font, view.starred)
    colour_bar(axes, image, view.colour_title)
    if not (cells < 0).any() and (view.limit is None or view.starred is not None):
        image.colorbar.ax.set_ylim(bottom=0)
    return describe(figure, view.caption, ax)


def _curves(view: Curves, ax: Axes | None) -> Figure:
    figure, axes = panel(ax, 6.8, 4.0)
    axes.axhline(0, color=faint(), linewidth=0.8)
    marked = len(view.positions) <= 30
    lines = [
        axes.plot(view.positions, curve, color=colour(k), marker=MARKERS[k] if marked else "", markersize=4)[0]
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
    ax.set_xscale("function", functions=ROOT_SCALE)
    ticks = view.named_places
    labels = [str(view.tick_labels[at]) for at in ticks]
    ax.set_xticks(view.positions[ticks], labels, rotation=45, ha="right", rotation_mode="anchor")
