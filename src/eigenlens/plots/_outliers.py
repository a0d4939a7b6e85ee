"""The outlier map, and control charts."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, with_data
from eigenlens._views.outliers.control_chart import MonitoredRows, blame_of_row, control_chart
from eigenlens._views.outliers.outlier_map import KINDS, outlier_map, root_ticks
from eigenlens._views.shared.captions import Label, worded
from eigenlens._views.shared.palette import GREY
from eigenlens.plots._helpers.figure import Drawing, describe, panel
from eigenlens.plots._helpers.label_placement import SpacedLabels, Tag
from eigenlens.plots._helpers.legends_and_lines import ROOT_SCALE, legend, over_rows, side_legend, title_rows
from eigenlens.plots._helpers.scatter import crowded, dots, key
from eigenlens.plots._helpers.style import colour, ink, mixed, muted, paper, size, styled

_RUN_TINT = 0.12
# By kind of row. No group has these shapes, and the flagged rows have no colour, so none can be taken for a group.
_OUTLIER_SHAPES = (".", (4, 1, 0), "d", (6, 1, 0))  # a dot, a star of four points, a lozenge and a star of six
_FLAGGED_AREA = 30


@styled
def monitor(
    model: Model, data: Any = None, *, alpha: float = DEFAULT_ALPHA, calibration: Any = None, bare: bool = False
) -> Figure:
    """T² and Q in the order of the rows, against their limits. The arguments are those of `outliers`."""
    view = control_chart(MonitoredRows.of(with_data(model, data), alpha, calibration))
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
    bare: bool = False,
) -> Figure:
    """Each column's part in the T² and the Q of one row: that with the label `row`, or else the farthest out."""
    view = blame_of_row(MonitoredRows.of(with_data(model, data), alpha, calibration), row)
    lines = max(label.count("\n") for bars in view.panels for label in bars.wrapped_labels)
    figure = Drawing(7.4, 1.7 + (0.22 + 0.15 * lines) * len(view.panels[0].parts))
    for ax, bars in zip(figure.subplots(1, len(view.panels), squeeze=False)[0], view.panels, strict=True):
        ax.barh(range(len(bars.parts)), bars.parts, color=colour(0))
        ax.set_yticks(range(len(bars.parts)), bars.wrapped_labels)
        ax.tick_params(axis="y", length=0)
        ax.locator_params(axis="x", nbins=4)
        ax.invert_yaxis()
        ax.set_xlabel(str(view.x_title))
        ax.set_title(str(bars.title), pad=3)
    return describe(figure, view.caption)


@styled
def outliers(
    model: Model,
    data: Any = None,
    *,
    alpha: float = DEFAULT_ALPHA,
    calibration: Any = None,
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """Each row's T², along the components, against its Q, away from them, with the limits. `data` is new rows."""
    view = outlier_map(with_data(model, data), alpha, calibration)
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
