"""How large the components are, and what they are made of."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens._text.wording import percent
from eigenlens.plots._marks import colour_bar, heatmap, in_units, legend
from eigenlens.plots._shown import column_axis, column_label, component_label, shares_remark, shown_columns
from eigenlens.plots._style import BLUE, FAINT, MARKERS, MUTED, PALETTE, RED, describe, panel, styled

_MOST_COMPONENTS = 10
_MOST_CURVES = 5


@styled
def scree(model: Model, *, ax: Axes | None = None) -> Figure:
    """Eigenvalues as bars and their cumulative share as a line, with the kept count and the target marked."""
    state = state_of(model)
    held, kept, target = len(state.fitted.values), state.kept, state.request.share
    count = min(held, max(30, kept + 10))
    numbers, values, cumulative = np.arange(1, count + 1), state.fitted.values[:count], state.shares.cumsum()[:count]
    figure, axes = panel(ax, height=3.9)
    if count <= 150:
        axes.bar(numbers, values, 0.75, color=[BLUE if number <= kept else FAINT for number in numbers])
    else:
        axes.fill_between(numbers, values, step="mid", color=BLUE, linewidth=0)
    axes.set(xlabel="component", xlim=(0.4, count + 0.6 + count / 100), ylim=(0, values[0] * 1.12))
    axes.set_ylabel("eigenvalue", color=BLUE)
    axes.locator_params(axis="x", integer=True, nbins=min(count + 1, 14), min_n_ticks=1)
    right = axes.twinx()
    right.plot(numbers, cumulative, color=RED, marker="o" if count <= 40 else "", markersize=3.5)
    right.plot([kept], [cumulative[kept - 1]], marker="o", markersize=9, markerfacecolor="none", color=RED)
    right.set(ylim=(0, 1.12), yticks=np.linspace(0, 1, 6))
    right.set_ylabel("cumulative share", color=RED)
    right.spines["right"].set_visible(True)
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
    late, low = kept > 0.6 * count, kept > 1 and not kept > 0.6 * count
    right.annotate(
        f"{kept} kept: {percent(cumulative[kept - 1])}",
        (kept, cumulative[kept - 1]),
        (-4 if late else 8, -16 if low else 9),
        textcoords="offset points",
        ha="right" if late else "left",
        color=RED,
    )
    if target is not None:
        right.axhline(target, color=MUTED, linewidth=0.7, linestyle="--", zorder=1)
    marked = "" if target is None else f"The dashed line is the target of {100 * target:g} %."
    most = min(len(state.recipe.columns), state.fitted.scaling.n_rows - state.request.center)
    return describe(
        figure,
        "How much each component holds",
        shares_remark(state),
        marked,
        f"Shows the first {count:,} of {most:,} components." * (count < most),
        ax=ax,
    )


@styled
def loadings(model: Model, *, columns: Any = None, n_components: int | None = None, ax: Axes | None = None) -> Figure:
    """The loadings V·√λ: as curves if the columns are maturities or wavelengths, and otherwise as a heatmap."""
    state = state_of(model)
    count = state.count(n_components, 1)
    matrix = state.fitted.vectors[:, :count] * np.sqrt(state.fitted.values[:count])
    meaning = (
        "Each loading is the correlation of a column with a component."
        if state.fitted.scaling.scaled and state.request.center
        else "Loadings are in the columns' own units."
    )
    if columns is None and column_axis(state) is not None:
        return _curves(state, matrix, "Loadings", "loading", meaning, ax)
    return component_heatmap(
        state, matrix, "Loadings", "loading", meaning, columns, ax, 1.0 if state.fitted.scaling.scaled else None
    )


@styled
def moves(model: Model, *, n_components: int | None = None, ax: Axes | None = None) -> Figure:
    """Each component as a move of one standard deviation along the curve, in the data's own units."""
    state = state_of(model)
    if column_axis(state) is None:
        raise DataError(
            "Moves are drawn along maturities or wavelengths, and these columns are neither. Draw the loadings."
        )
    matrix = state.moves[:, : state.count(n_components, 1)]
    return _curves(state, matrix, "A move of one standard deviation", f"move, in {state.recipe.basis}", "", ax)


@styled
def contributions(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """Each column's part in each component, in percent."""
    state = state_of(model)
    matrix = 100 * state.fitted.vectors[:, : state.kept] ** 2
    even = f"Each component's parts add up to 100; equal parts would be {100 / len(matrix):.3g}."
    return component_heatmap(state, matrix, "Contributions of the columns", "contribution, %", even, columns, ax)


def component_heatmap(
    state: State,
    matrix: Array,
    title: str,
    unit: str,
    remark: str,
    columns: Any = None,
    ax: Axes | None = None,
    limit: float | None = None,
    names: list[str] | None = None,
) -> Figure:
    """Columns by components. `names` replaces the components' own names and shares."""
    count = min(matrix.shape[1], _MOST_COMPONENTS)
    shown = shown_columns(state, 36, columns)
    cells, units = (matrix[shown.positions, :count], "") if limit else in_units(matrix[shown.positions, :count])
    figure, axes = panel(
        ax, float(np.clip(3.4 + 0.5 * count, 5.2, 7.6)), 1.8 + (0.24 if len(cells) <= 20 else 0.17) * len(cells)
    )
    heads = [f"PC{k + 1}\n{percent(state.shares[k], 0)}" for k in range(count)] if names is None else names[:count]
    image = heatmap(axes, cells, shown.labels, heads, limit, 8 if len(cells) <= 20 else 6.5)
    colour_bar(axes, image, unit + units)
    if cells.min() >= 0 and not limit:
        image.colorbar.ax.set_ylim(bottom=0)
    cut = f"Shows the first {count} of {matrix.shape[1]} components." if count < matrix.shape[1] else ""
    return describe(figure, title + units, remark, "" if names else shares_remark(state), shown.remark, cut, ax=ax)


def _curves(state: State, matrix: Array, title: str, unit: str, remark: str, ax: Axes | None) -> Figure:
    positions, axis_name = column_axis(state) or (np.arange(len(matrix)), "")
    figure, axes = panel(ax, 6.8, 4.0)
    count = min(matrix.shape[1], _MOST_CURVES)
    axes.axhline(0, color=FAINT, linewidth=0.8)
    lines = [
        axes.plot(
            positions, matrix[:, k], color=PALETTE[k], marker=MARKERS[k] if len(positions) <= 30 else "", markersize=4
        )[0]
        for k in range(count)
    ]
    if state.tenors is not None and len(positions) <= 16:
        # A square-root axis gives the short maturities room.
        axes.set_xscale("function", functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: np.sign(x) * x**2))
        roots, ticks = positions**0.5, [0]
        for at in range(1, len(positions)):
            ticks += [at] if roots[at] - roots[ticks[-1]] > np.ptp(roots) / 24 else []
        axes.set_xticks(
            positions[ticks], [column_label(state, at) for at in ticks], rotation=45, ha="right", rotation_mode="anchor"
        )
        axis_name += ", on a square-root scale"
    elif state.tenors is not None:
        axis_name += ", years"
    axes.set(xlabel=axis_name, ylabel=unit)
    legend(
        axes,
        lines,
        [component_label(state, k) for k in range(count)],
        loc="lower left",
        bbox_to_anchor=(0, 1.01 if ax is None else 0.02),
        ncols=2 if count in (2, 4) else 3,
        columnspacing=1.0,
    )
    cut = f"Shows the first {count} of {matrix.shape[1]} components." if count < matrix.shape[1] else ""
    return describe(figure, title, remark, shares_remark(state), cut, ax=ax)
