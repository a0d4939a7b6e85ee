"""Control charts, and the columns behind an alarm."""

from __future__ import annotations

import numpy as np

from eigenlens._report.charts.common import axis, chart, named_ticks, stacked, times, tone
from eigenlens._report.html.elements import Spec
from eigenlens._text.messages import Message
from eigenlens._views.outliers.control_chart import Bars, ControlChart, MonitoredRows

_TRACK_HEIGHT, _BAR_HEIGHT, _AXIS_HEIGHT, _LONE_LIMIT_WIDTH = 230, 22, 70, 40  # pixels


def control(view: ControlChart, watched: MonitoredRows) -> Spec:
    dated = view.along.title is None
    panels: list[list[Spec]] = []
    for track in view.tracks:
        places = view.along.places[track.rows]
        along, labels = np.array(times(places) if dated else places), np.array([watched.label(at) for at in track.rows])
        hover = {"hovertemplate": "%{hovertext}: %{y:.4~g}<extra></extra>"}
        line: Spec = {
            "x": along.tolist(),
            "y": track.values,
            "hovertext": labels.tolist(),
            "name": track.title,
            "mode": "lines",
        }
        limit: Spec = {
            "x": along.tolist(),
            "y": track.limits,
            "name": view.legend[0],
            "mode": "lines",
            "hoverinfo": "skip",
        }
        alarms = {"x": along[track.alarms].tolist(), "y": track.values[track.alarms], "name": view.legend[1]}
        alarms |= {
            "hovertext": labels[track.alarms].tolist(),
            "mode": "markers",
            "marker": {"color": tone(1), "size": 4},
        }
        if len(places) == 1:  # which makes no line
            line["mode"] = limit["mode"] = "markers"
            line["marker"] = {"color": tone(0)}
            limit["marker"] = {"symbol": "line-ew", "size": _LONE_LIMIT_WIDTH, "line": {"color": "@ink", "width": 1}}
        first = {"showlegend": not panels}
        panels.append(
            [
                line | hover | {"line": {"color": tone(0), "width": 1}, "showlegend": False},
                limit | first | {"line": {"color": "@ink", "width": 1, "dash": "dash", "shape": "hvh"}},
                alarms | hover | first,
            ]
        )
    spec = stacked(
        panels, [track.title for track in view.tracks], {"type": "date"} if dated else axis(view.along.title or "")
    )
    if view.names is not None:
        spec["layout"]["xaxis"] |= {"tickvals": view.along.places.tolist(), "ticktext": view.names, "title": None}
    for name, track in zip(("yaxis", "yaxis2"), view.tracks, strict=False):
        spec["layout"][name] |= {"type": "log", "dtick": 1} if track.log_scale else {"rangemode": "tozero"}
    spec["layout"]["showlegend"] = True
    return spec | {"height": _AXIS_HEIGHT + _TRACK_HEIGHT * len(panels)}


def blame(view: Bars, x_title: Message) -> Spec:
    bars = {"type": "bar", "orientation": "h", "x": view.parts, "y": np.arange(len(view.parts))}
    bars |= {
        "marker": {"color": tone(0)},
        "hovertext": view.labels,
        "hovertemplate": "%{hovertext}: %{x:.4~g}<extra></extra>",
    }
    layout = {"xaxis": axis(x_title), "yaxis": named_ticks(view.labels, autorange="reversed", showgrid=False)}
    return chart([bars], _AXIS_HEIGHT + _BAR_HEIGHT * len(view.parts), layout)
