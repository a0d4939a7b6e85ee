"""Figures that only the report draws."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eigenlens._analysis.curves.rolling import Rolling
from eigenlens._analysis.rotation import Rotation
from eigenlens._analysis.stability import Stability
from eigenlens._model.state import State
from eigenlens._text.wording import clipped, shown_label
from eigenlens.plots._components import component_heatmap
from eigenlens.plots._marks import legend, over_rows
from eigenlens.plots._shown import component_label, plain_scores, shares_remark, shown_columns, shown_rows
from eigenlens.plots._style import BLUE, FAINT, MUTED, PALETTE, RED, Drawing, describe, panel, styled


@styled
def scores_over_time(state: State) -> Figure:
    rows, count = shown_rows(state), min(state.kept, 4)
    scores, figure = plain_scores(state, rows.values, count), Drawing(7.2, 1.0 + 1.15 * count)
    for k, ax in enumerate(figure.subplots(count, sharex=True, squeeze=False)[:, 0]):
        over_rows(ax, rows.along[0], scores[:, k], PALETTE[k])
        ax.set_title(component_label(state, k), pad=3)
    return describe(figure, "Scores over time", shares_remark(state), rows.remark)


@styled
def rolling_shares(state: State, rolled: Rolling, window: int) -> Figure:
    figure, dates = Drawing(7.2, 4.4), rolled.shares.index.to_numpy()
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    lines = [over_rows(top, dates, rolled.shares[name].to_numpy(), PALETTE[k]) for k, name in enumerate(rolled.shares)]
    for k, name in reversed(list(enumerate(rolled.drift))):
        over_rows(bottom, dates, rolled.drift[name].to_numpy(), PALETTE[k])
    top.set(ylabel="share", ylim=(0, 1))
    top.yaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=" %"))
    bottom.set(ylabel="drift, degrees", ylim=(0, None))
    legend(top, lines, list(rolled.shares.columns))
    return describe(
        figure,
        f"Shares and drift in windows of {window} rows",
        shares_remark(state),
        "Each window is dated by its last row.",
    )


@styled
def latest_residuals(state: State, rolled: Rolling) -> Figure:
    shown = shown_columns(state, 20)
    z = rolled.z_scores.iloc[-1].to_numpy()[shown.positions]
    figure, ax = panel(None, 6.6, 3.6)
    bars = ax.bar(range(len(z)), np.nan_to_num(z), 0.7, color=[RED if value > 0 else BLUE for value in z])
    ax.bar_label(
        bars, ["" if np.isnan(value) else f"{value:+.1f}" for value in z], padding=2, fontsize=7.5, color=MUTED
    )
    ax.set_xticks(range(len(z)), shown.labels, rotation=45, ha="right", rotation_mode="anchor")
    reach = 1.2 * max(2.2, float(np.abs(np.nan_to_num(z)).max()))
    ax.set(ylabel="z-score of the residual", ylim=(-reach, reach))
    for level in (-2, 0, 2):
        ax.axhline(level, color=FAINT, linewidth=0.7, linestyle="--" if level else "-", zorder=0)
    return describe(
        figure,
        f"Residuals on {clipped(shown_label(rolled.z_scores.index[-1]))}",
        f"Of {rolled.basis}, judged by the window that ends the row before.",
        shown.remark,
    )


@styled
def rotated_loadings(state: State, rotation: Rotation) -> Figure:
    limit = 1.0 if state.fitted.scaling.scaled else None
    return component_heatmap(
        state,
        rotation.loadings.to_numpy(),
        f"Loadings after {rotation.method} rotation",
        "loading",
        "",
        limit=limit,
        names=list(rotation.loadings.columns),
    )


@styled
def loading_intervals(state: State, intervals: Stability) -> Figure:
    shown, count = shown_columns(state, 20), min(len(intervals.shares), 3)
    figure, places = Drawing(7.2, 1.5 + 0.22 * len(shown.positions)), np.arange(len(shown.positions))
    for k, ax in enumerate(figure.subplots(1, count, sharey=True, sharex=True, squeeze=False)[0]):
        part = intervals.loadings.loc[f"PC{k + 1}"].iloc[shown.positions]
        ax.axvline(0, color=FAINT, linewidth=0.8)
        ax.hlines(places, part["low"], part["high"], color=PALETTE[k], linewidth=2, alpha=0.5)
        ax.plot(part["loading"], places, "o", color=PALETTE[k], markersize=3.5)
        ax.set(title=component_label(state, k, share=False), xlabel="loading", ylim=(len(places) - 0.4, -0.6))
        ax.set_yticks(places, shown.labels)
        ax.locator_params(axis="x", nbins=4)
    return describe(figure, f"Loadings with {100 * intervals.level:g} % intervals", shown.remark)


@styled
def held_out_error(errors: pd.DataFrame, fitted: int, held_out: int) -> Figure:
    figure, ax = panel(None, height=3.8)
    lines = [
        ax.plot(errors.index, errors[name], color=colour, marker="o" if len(errors) < 12 else "")[0]
        for name, colour in zip(errors, (BLUE, RED), strict=True)
    ]
    ax.set(xlabel="components", ylabel="RMSE per pixel", ylim=(0, None))
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    legend(
        ax,
        lines,
        [f"{fitted:,} fitted images", f"{held_out:,} held-out images"],
        loc="upper right",
        bbox_to_anchor=(1, 1),
    )
    return describe(
        figure, "Error on fitted and held-out images", "From a second fit that left a fifth of the images out."
    )
