"""Control charts."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, showing
from eigenlens._views.captions import worded
from eigenlens._views.monitoring import Watched, blame_of_row, control_chart
from eigenlens.plots._drawing import Drawing, describe
from eigenlens.plots._marks import legend, over_rows, title_rows
from eigenlens.plots._points import key
from eigenlens.plots._style import colour, ink, mixed, paper, styled

_RUN_TINT = 0.12


@styled
def monitor(model: Model, data: Any = None, *, alpha: float = DEFAULT_ALPHA, calibration: Any = None) -> Figure:
    """T² and Q in the order of the rows, against their limits. The arguments are those of `outliers`."""
    view = control_chart(Watched.of(showing(model, data), alpha, calibration))
    figure, places = Drawing(7.4, 1.6 + 1.8 * len(view.tracks)), view.along.places
    axes = figure.subplots(len(view.tracks), sharex=True, squeeze=False)[:, 0]
    for ax, track in zip(axes, view.tracks, strict=True):
        along = places[track.rows]
        over_rows(ax, along, track.values, colour(0))
        ax.plot(along[track.alarms], track.values[track.alarms], ".", color=colour(1), markersize=3)
        dashed: Any = {"color": ink(), "linewidth": 0.8, "linestyle": "--"}
        if np.ptp(track.limits):
            handles = [ax.plot(along, track.limits, drawstyle="steps-mid", **dashed)[0], key(colour(1), ".")]
        else:
            handles = [ax.axhline(track.limits[0], **dashed), key(colour(1), ".")]
        if view.run is not None:
            tint = mixed(paper(), colour(1), _RUN_TINT)
            handles.append(ax.axvspan(places[view.run[0]], places[view.run[-1]], color=tint, linewidth=0, zorder=0))
        if track.log_scale:
            ax.set_yscale("log")
            ax.yaxis.set_minor_formatter(NullFormatter())
        else:
            ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        ax.set_title(str(track.title), pad=3)
    if view.names is None:
        title_rows(axes[-1], view.along)
    else:
        axes[-1].set_xticks(places, worded(view.names), rotation=45, ha="right", rotation_mode="anchor")
    legend(axes[0], handles, view.legend[: len(handles)], loc="lower left", bbox_to_anchor=(0, 1.16), ncols=3)
    return describe(figure, view.caption)


@styled
def blame(
    model: Model,
    data: Any = None,
    *,
    row: Hashable | None = None,
    alpha: float = DEFAULT_ALPHA,
    calibration: Any = None,
) -> Figure:
    """Each column's part in the T² and the Q of one row: that with the label `row`, or else the farthest out."""
    view = blame_of_row(Watched.of(showing(model, data), alpha, calibration), row)
    figure = Drawing(7.4, 1.7 + 0.22 * len(view.panels[0].parts))
    for ax, bars in zip(figure.subplots(1, len(view.panels), squeeze=False)[0], view.panels, strict=True):
        ax.barh(range(len(bars.parts)), bars.parts, color=colour(0))
        ax.set_yticks(range(len(bars.parts)), worded(bars.labels))
        ax.tick_params(axis="y", length=0)
        ax.locator_params(axis="x", nbins=4)
        ax.invert_yaxis()
        ax.set_xlabel(str(view.x_title))
        ax.set_title(str(bars.title), pad=3)
    return describe(figure, view.caption)
