"""What the components give back, and what they leave."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from eigenlens._core.statistics.limits import distances
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.screening import DEFAULT_ALPHA, limits
from eigenlens._text.wording import clipped, counted, percent, rounded
from eigenlens.plots._marks import SpacedLabels, legend, over_rows, points
from eigenlens.plots._shown import reconstructed, shown_columns, shown_rows
from eigenlens.plots._style import BLUE, FAINT, MUTED, RED, Drawing, describe, panel, styled

_PARITY_CELLS = 20_000


@styled
def reconstruction(model: Model, n_components: int | None = None, *, columns: Any = None) -> Figure:
    """For each column: the original with its reconstruction, and beside them the error on the same scale."""
    state = state_of(model)
    count, rows, shown = state.count(n_components, 1), shown_rows(state, 3000), shown_columns(state, 8, columns)
    rebuilt, (along, title) = reconstructed(state, rows.values, count), rows.along
    figure = Drawing(7.8, 1.3 + 0.95 * len(shown.positions))
    axes = figure.subplots(len(shown.positions), 2, sharex=True, squeeze=False, width_ratios=[3, 2])
    for (left, right), at, label in zip(axes, shown.positions, shown.labels, strict=True):
        original, error = rows.values[:, at], rows.values[:, at] - rebuilt[:, at]
        lines = [
            over_rows(left, along, original, "#9aa5b1"),
            over_rows(left, along, rebuilt[:, at], BLUE),
            over_rows(right, along, error, RED),
        ]
        half = max(np.ptp(left.get_ylim()) / 2, 1.05 * np.abs(error).max())
        right.set_ylim(-half, half)
        total = ((original - state.fitted.scaling.centre[at])[rows.random] ** 2).sum()
        left.set_title(
            f"{label}: {percent(1 - (error[rows.random] ** 2).sum() / total, 0) if total else 'all'} recovered", pad=3
        )
        right.set_title(f"RMSE {rounded(np.sqrt((error[rows.random] ** 2).mean()))}", pad=3)
    for ax in axes[-1]:
        ax.set_xlabel(title)
    legend(
        axes[0, 0], lines, ["original", "reconstruction", "error"], loc="lower left", bbox_to_anchor=(0, 1.45), ncols=3
    )
    return describe(
        figure,
        f"Reconstruction from {counted(count, 'component')}",
        "Percentages are of each column's own variance.",
        shown.remark,
        rows.remark,
    )


@styled
def parity(model: Model, n_components: int | None = None, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """Every cell's reconstruction against its original. Columns of unlike size are standardised to share the axes."""
    state = state_of(model)
    count, shown, scaling = state.count(n_components, 1), shown_columns(state, 200, columns), state.fitted.scaling
    rows = shown_rows(state, _PARITY_CELLS // len(shown.positions))
    both = np.stack([rows.values, reconstructed(state, rows.values, count)])[:, :, shown.positions]
    spread, centre = scaling.spread[shown.positions], scaling.centre[shown.positions]
    unlike = scaling.scaled and (
        spread.max() > 4 * spread[spread > 0].min(initial=np.inf) or np.ptp(centre) > 10 * spread.max()
    )
    if unlike:
        both = (both - centre) / scaling.scale[shown.positions]
    figure, axes = panel(ax, 6.0, 5.4)
    owner = np.tile(np.arange(len(shown.positions)), both.shape[1])
    members = (
        [(label, owner == at) for at, label in enumerate(shown.labels)]
        if len(shown.labels) <= 10
        else [("", owner >= 0)]
    )
    handles = points(axes, both[0].ravel(), both[1].ravel(), members)
    if len(members) > 1:
        legend(axes, handles, shown.labels)
    low, high = both.min() - 0.04 * np.ptp(both), both.max() + 0.04 * np.ptp(both) or 1.0
    axes.plot([low, high], [low, high], color=MUTED, linewidth=0.8, zorder=3)
    units = ", standardised" if unlike else ""
    axes.set(
        xlabel=f"original{units}", ylabel=f"reconstruction{units}", xlim=(low, high), ylim=(low, high), aspect="equal"
    )
    return describe(
        figure,
        f"Reconstruction from {counted(count, 'component')} against the original",
        "A point on the line is recovered exactly.",
        shown.remark,
        rows.remark,
        ax=ax,
    )


@styled
def outliers(model: Model, *, alpha: float = DEFAULT_ALPHA, ax: Axes | None = None) -> Figure:
    """Each row's distance along the components (T²) and from them (Q), with the limits."""
    state = state_of(model)
    rows = shown_rows(state)
    t2_limit, q_limit = limits(state, alpha, new=state.foreign_rows)
    if np.isnan(q_limit) or np.isnan(t2_limit):
        raise DataError("The limits are undefined with so many components kept. Lower n_components (-k).")
    t2, q = distances(state.fitted, rows.values)
    flagged = (t2 > t2_limit) | (q > q_limit)
    figure, axes = panel(ax, height=4.6)
    # Square roots turn the squared distances into distances, so a few far rows do not squeeze the rest.
    x, y = np.sqrt(t2), np.sqrt(q)
    points(axes, x, y, [("", ~flagged), ("", flagged)])
    axes.axvline(t2_limit**0.5, color=MUTED, linewidth=0.8, linestyle="--")
    axes.axhline(q_limit**0.5, color=MUTED, linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 1.15 * max(x.max(), t2_limit**0.5)), ylim=(0, 1.12 * max(y.max(), q_limit**0.5)))
    axes.set(xlabel="√T²: distance along the components", ylabel="√Q: distance from them")
    axes.grid(color=FAINT, linewidth=0.3)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    worst, labels = (
        [row for row in np.argsort(-np.maximum(t2 / t2_limit, q / q_limit))[:8] if flagged[row]],
        rows.labels,
    )
    SpacedLabels(axes, np.column_stack([x, y])[worst], [clipped(labels[row], 24) for row in worst], size=7.5)
    return describe(
        figure, "Outliers", f"An ordinary row passes each dashed limit with probability {alpha:g}.", rows.remark, ax=ax
    )
