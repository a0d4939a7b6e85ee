"""Lines through time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from eigenlens._model.model import Model, with_data
from eigenlens._views.shared.captions import worded
from eigenlens._views.time import time_panels as course_views
from eigenlens._views.time.time_panels import TimePanels
from eigenlens.plots._helpers.figure import Drawing, describe
from eigenlens.plots._helpers.legends_and_lines import colour_bar, legend, over_rows, title_rows
from eigenlens.plots._helpers.style import DIVERGING, colour, faint, muted, size, styled

if TYPE_CHECKING:
    import pandas as pd

_PANEL_HEIGHT, _CELL_HEIGHT = 1.25, 0.17  # inches


@styled
def scores_over_time(model: Model, data: Any = None, *, n_components: int | None = None, bare: bool = False) -> Figure:
    """A panel for each component's score, over the dates or rows. `data` is new rows."""
    return _stacked(course_views.scores_over_time(with_data(model, data), n_components))


@styled
def history(result: pd.DataFrame, *, bare: bool = False) -> Figure:
    """The level, change and z-score that `eigenlens.history` gave."""
    return _stacked(course_views.history(result))


@styled
def rolling(result: Any, *, bare: bool = False) -> Figure:
    """The shares, drift and z-scores that `eigenlens.rolling` gave."""
    view = course_views.rolling(result)
    heights = [_PANEL_HEIGHT, _PANEL_HEIGHT, max(_CELL_HEIGHT * len(view.z_scores), _PANEL_HEIGHT)]
    figure = Drawing(7.4, 1.9 + sum(heights))
    *upper, lowest = figure.subplots(3, sharex=True, height_ratios=heights)
    lines = _draw(upper, view.lines)
    for ax in upper:
        ax.set_ylim(bottom=0)
    legend(upper[0], lines, view.labels)
    colours: Any = {"cmap": DIVERGING, "vmin": -view.reach, "vmax": view.reach, "rasterized": True}
    cells = lowest.pcolormesh(view.judged, np.arange(len(view.z_scores)), view.z_scores, shading="nearest", **colours)
    lowest.set_yticks(range(len(view.z_scores)), worded(view.column_labels), fontsize=size(7))
    lowest.invert_yaxis()
    lowest.grid(False)
    lowest.set_title(str(view.z_title), pad=3)
    colour_bar(lowest, cells, "")
    title_rows(lowest, view.lines.along)
    return describe(figure, view.lines.caption)


def _stacked(view: TimePanels) -> Figure:
    figure = Drawing(7.4, 1.2 + _PANEL_HEIGHT * len(view.panels))
    axes = figure.subplots(len(view.panels), sharex=True, squeeze=False)[:, 0]
    _draw(axes, view)
    title_rows(axes[-1], view.along)
    return describe(figure, view.caption)


def _draw(axes: Any, view: TimePanels) -> list[Any]:
    """Returns the lines of the last panel."""
    for ax, panel in zip(axes, view.panels, strict=True):
        for height in panel.rules:
            ax.axhline(height, color=muted() if height else faint(), linewidth=0.7, linestyle="--" if height else "-")
        lines = [over_rows(ax, view.along.places, line, colour(k)) for k, line in enumerate(panel.values.T)]
        ax.set_title(str(panel.title), pad=3)
    return lines
