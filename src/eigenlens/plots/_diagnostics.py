"""Figures that only the report draws. They take their views, since the report also speaks of the same numbers."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eigenlens._views.captions import worded
from eigenlens._views.compression import HeldOutError
from eigenlens._views.heatmaps import Heatmap
from eigenlens._views.stability import LoadingIntervals
from eigenlens._views.through_time import LatestResiduals, RollingShares, ScoresOverTime
from eigenlens.plots._components import component_heatmap
from eigenlens.plots._drawing import Drawing, describe, panel
from eigenlens.plots._marks import legend, over_rows
from eigenlens.plots._style import colour, faint, muted, size, styled


@styled
def scores_over_time(view: ScoresOverTime) -> Figure:
    count = len(view.titles)
    figure = Drawing(7.2, 1.0 + 1.15 * count)
    for k, ax in enumerate(figure.subplots(count, sharex=True, squeeze=False)[:, 0]):
        over_rows(ax, view.dates, view.scores[:, k], colour(k))
        ax.set_title(str(view.titles[k]), pad=3)
    return describe(figure, view.caption)


@styled
def rolling_shares(view: RollingShares) -> Figure:
    figure, components = Drawing(7.2, 4.4), range(len(view.labels))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    lines = [over_rows(top, view.dates, view.shares[:, k], colour(k)) for k in components]
    for k in reversed(components):  # so that PC1 lies on top
        over_rows(bottom, view.dates, view.drift[:, k], colour(k))
    top.set(ylabel=str(view.share_title), ylim=(0, 1))
    top.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
    bottom.set(ylabel=str(view.drift_title), ylim=(0, None))
    legend(top, lines, view.labels)
    return describe(figure, view.caption)


@styled
def latest_residuals(view: LatestResiduals) -> Figure:
    z = view.z_scores
    figure, ax = panel(None, 6.6, 3.6)
    bars = ax.bar(range(len(z)), np.nan_to_num(z), 0.7, color=[colour(1) if value > 0 else colour(0) for value in z])
    ax.bar_label(
        bars, ["" if np.isnan(value) else f"{value:+.1f}" for value in z], padding=2, fontsize=size(7.5), color=muted()
    )
    ax.set_xticks(range(len(z)), worded(view.labels), rotation=45, ha="right", rotation_mode="anchor")
    reach = 1.2 * max(2.2, float(np.abs(np.nan_to_num(z)).max()))
    ax.set(ylabel=str(view.y_title), ylim=(-reach, reach))
    for level in (-2, 0, 2):
        ax.axhline(level, color=faint(), linewidth=0.7, linestyle="--" if level else "-", zorder=0)
    return describe(figure, view.caption)


@styled
def rotated_loadings(view: Heatmap) -> Figure:
    return component_heatmap(view)


@styled
def loading_intervals(view: LoadingIntervals) -> Figure:
    figure, places = Drawing(7.2, 1.5 + 0.22 * len(view.labels)), np.arange(len(view.labels))
    for k, ax in enumerate(figure.subplots(1, len(view.components), sharey=True, sharex=True, squeeze=False)[0]):
        loadings = view.components[k]
        ax.axvline(0, color=faint(), linewidth=0.8)
        ax.hlines(places, loadings.low, loadings.high, color=colour(k), linewidth=2, alpha=0.5)
        ax.plot(loadings.estimate, places, "o", color=colour(k), markersize=3.5)
        ax.set(title=str(view.titles[k]), xlabel=str(view.x_title), ylim=(len(places) - 0.4, -0.6))
        ax.set_yticks(places, worded(view.labels))
        ax.locator_params(axis="x", nbins=4)
    return describe(figure, view.caption)


@styled
def held_out_error(view: HeldOutError) -> Figure:
    figure, ax = panel(None, height=3.8)
    counts = np.arange(1, len(view.fitted) + 1)
    lines = [
        ax.plot(counts, errors, color=colour(number), marker="o" if len(counts) < 12 else "")[0]
        for number, errors in enumerate((view.fitted, view.held_out))
    ]
    ax.set(xlabel=str(view.x_title), ylabel=str(view.y_title), ylim=(0, None))
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    legend(ax, lines, view.legend, loc="upper right", bbox_to_anchor=(1, 1))
    return describe(figure, view.caption)
