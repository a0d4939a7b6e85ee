"""The components of a gridded field as maps, each beside its series."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._text.messages import Message
from eigenlens._views.images.field_maps import FieldMap, FieldMaps
from eigenlens.plots._helpers.figure import Drawing, describe
from eigenlens.plots._helpers.legends_and_lines import colour_bar, over_rows, title_rows
from eigenlens.plots._helpers.style import DIVERGING, colour, faint, ink, mixed, paper, size

_MAP_WIDTH, _AROUND_MAP = 2.9, 0.42  # inches
_MASK = 0.45  # how far from the background towards the colour of text


def drawn_maps(view: FieldMaps) -> Figure:
    shape = np.ptp(view.up.places) / np.ptp(view.across.places) if view.up and view.in_degrees else 0.5
    height, width = _MAP_WIDTH * float(np.clip(shape, 0.35, 0.7)) + _AROUND_MAP, 1 if view.along is None else 2
    figure = Drawing(4.8 if view.along is None else 7.8, 1.2 + height * len(view.maps))
    axes = figure.subplots(len(view.maps), width, sharex="col", squeeze=False)
    for k, (row, shown) in enumerate(zip(axes, view.maps, strict=True)):
        _draw_map(row[0], view, shown, colour(k))
        if view.along is not None and shown.series is not None:
            row[1].axhline(0, color=faint(), linewidth=0.7)
            over_rows(row[1], view.along.places, shown.series, colour(k))
            row[1].set_title(str(Message("score, SD")), pad=3)
    axes[-1, 0].set_xlabel(view.across.title)
    if view.along is not None:
        title_rows(axes[-1, 1], view.along)
    return describe(figure, view.caption)


def _draw_map(ax: Axes, view: FieldMaps, shown: FieldMap, line_colour: str) -> None:
    ax.set_title(str(shown.title), pad=3)
    if view.up is None:
        ax.axhline(0, color=faint(), linewidth=0.7)
        over_rows(ax, view.across.places, shown.values, line_colour)
        ax.set_ylabel(str(view.units))
        return
    colours, limit = DIVERGING.with_extremes(bad=mixed(paper(), ink(), _MASK)), shown.limit
    cells = ax.pcolormesh(
        view.across.places,
        view.up.places,
        shown.values,
        cmap=colours,
        vmin=-limit,
        vmax=limit,
        shading="nearest",
        rasterized=True,
    )
    ax.set_aspect("equal" if view.in_degrees else "auto")
    ax.set_ylabel(view.up.title, fontsize=size(8))
    ax.grid(False)
    colour_bar(ax, cells, view.units)
