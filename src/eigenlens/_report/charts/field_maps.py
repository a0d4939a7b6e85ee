"""A component of a gridded field as a map, beside its series."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.charts.common import axis, chart, short, times, tone
from eigenlens._report.html.elements import Spec
from eigenlens._report.html.saved_table import saved_table
from eigenlens._text.messages import Message
from eigenlens._views.images.field_maps import FieldMap, FieldMaps

_MAP_ENDS, _SERIES_STARTS = 0.48, 0.64  # shares of the width


def field_map(view: FieldMaps, shown: FieldMap, number: int) -> Spec:
    values, across, up = short(shown.values, 3), view.across, view.up
    layout: Spec = {"xaxis": axis(across.title, domain=[0, _MAP_ENDS], showgrid=False, zeroline=False)}
    if up is None:
        data = [_line(across.places, values, number)]
        layout["yaxis"] = axis(view.units)
        table = saved_table((across.title, across.places), (view.units, shown.values))
    else:
        places: Spec = {"type": "heatmap", "x": across.places, "y": up.places, "hoverongaps": False}
        places |= {"rowNames": [f"{up.dim} {at:g}" for at in up.places]}
        places |= {"columnNames": [f"{across.dim} {at:g}" for at in across.places]}
        bar = {"thickness": 10, "outlinewidth": 0, "x": _MAP_ENDS, "title": {"text": view.units, "side": "right"}}
        scale = {"zmin": -shown.limit, "zmax": shown.limit, "colorscale": "@diverging", "colorbar": bar}
        ends = {"x": across.places[[0, -1]], "y": up.places[[0, -1]]}
        half = {side: _outer_widths(each.places) / 2 for side, each in (("x", across), ("y", up))}
        box = {f"{side}{at}": ends[side][at] + (2 * at - 1) * half[side][at] for side in "xy" for at in (0, 1)}
        layout["shapes"] = [{"type": "rect", "layer": "below", "fillcolor": "#9aa1a8", "line": {"width": 0}, **box}]
        data = [places | scale | {"z": values}]
        layout["yaxis"] = axis(up.title, showgrid=False, zeroline=False)
        if view.in_degrees:
            layout["yaxis"] |= {"scaleanchor": "x", "constrain": "domain"}
            layout["xaxis"] |= {"constrain": "domain"}
        x, y = (each.ravel() for each in np.meshgrid(across.places, up.places))
        table = saved_table((across.title, x), (up.title, y), (view.units, shown.values.ravel().astype("f4")))
    if view.along is not None and shown.series is not None:
        dated = view.along.title is None
        along = times(view.along.places) if dated else view.along.places
        data.append(_line(along, short(shown.series, 3), number) | {"xaxis": "x2", "yaxis": "y2"})
        layout["xaxis2"] = axis(
            view.along.title or "", domain=[_SERIES_STARTS, 1], anchor="y2", type="date" if dated else "linear"
        )
        layout["yaxis2"] = axis(Message("score, SD"), anchor="x2")
    return chart(data, 300, layout | {"showlegend": False}, table, minWidth=680)


def _outer_widths(places: Array) -> Array:
    """Of the first and last cells. Plotly draws a lone one 1 wide."""
    return np.diff(places)[[0, -1]] if len(places) > 1 else np.ones(2)


def _line(x: object, y: object, number: int) -> Spec:
    line = {"color": tone(number), "width": 1.3}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "x+y"}
