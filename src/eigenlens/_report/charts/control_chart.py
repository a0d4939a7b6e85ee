"""Control charts, and the columns behind an alarm."""

from __future__ import annotations

import numpy as np

from eigenlens._report.charts.common import axis, chart, named_ticks, stacked, times, tone
from eigenlens._report.html.elements import Spec
from eigenlens._report.html.saved_table import (
    COLUMN,
    MOST_SAVED_ROWS,
    ROW,
    Column,
    SavedTable,
    of_quantity,
    saved_table,
)
from eigenlens._text.messages import Message
from eigenlens._views.outliers.control_chart import Bars, ControlChart, MonitoredRows
from eigenlens._views.outliers.outlier_map import limits_remark

_TRACK_HEIGHT, _BAR_HEIGHT, _AXIS_HEIGHT, _LONE_LIMIT_WIDTH, _FURTHER_LINE = 230, 22, 70, 40, 16  # pixels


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
    x_axis = {"type": "date"} if dated else axis(view.along.title or "")
    spec = stacked(panels, [track.title for track in view.tracks], x_axis, _every_row(view, watched))
    if view.run is not None:
        ends = view.along.places[[view.run[0], view.run[-1]]]
        span = dict(zip(("x0", "x1"), times(ends) if dated else ends, strict=True))
        look = {
            "type": "rect",
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "fillcolor": tone(1),
            "opacity": 0.12,
            "layer": "below",
        }
        spec["layout"]["shapes"] = [span | look | {"line": {"width": 0}, "name": view.legend[2], "showlegend": True}]
    if view.names is not None:
        spec["layout"]["xaxis"] |= {"tickvals": view.along.places.tolist(), "ticktext": view.names, "title": None}
    for name, track in zip(("yaxis", "yaxis2"), view.tracks, strict=False):
        spec["layout"][name] |= {"type": "log", "dtick": 1} if track.log_scale else {"rangemode": "tozero"}
    spec["layout"]["showlegend"] = True
    return spec | {"height": _AXIS_HEIGHT + _TRACK_HEIGHT * len(panels)}


def _every_row(view: ControlChart, watched: MonitoredRows) -> SavedTable:
    """Or of very many, those that are drawn."""
    found, rows, notes = watched.found, np.arange(len(watched.positions)), [limits_remark(watched.screen)]
    if len(rows) > MOST_SAVED_ROWS:
        rows = np.unique(np.concatenate([track.rows for track in view.tracks]))
        template = (
            "Holds the {shown:count} of {total:count} rows that the chart draws; the table of outliers has them all."
        )
        notes.append(Message(template, shown=len(rows), total=len(watched.positions)))
    columns: list[Column] = [
        (ROW, [watched.label(at) for at in rows.tolist()]),
        ("T²", found.t2[rows]),
        (Message("limit for {statistic}", statistic="T²"), np.full(len(rows), watched.screen.limits.t2)),
        ("Q", found.q[rows]),
        (Message("limit for {statistic}", statistic="Q"), found.q_limit[rows]),
        (view.legend[1], found.flagged[rows]),
    ]
    return saved_table(*columns, notes=notes)


def blame(view: Bars, x_title: Message) -> Spec:
    bars = {"type": "bar", "orientation": "h", "x": view.parts, "y": np.arange(len(view.parts))}
    bars |= {
        "marker": {"color": tone(0)},
        "hovertext": view.labels,
        "hovertemplate": "%{hovertext}: %{x:.4~g}<extra></extra>",
    }
    layout = {"xaxis": axis(x_title), "yaxis": named_ticks(view.wrapped_labels, autorange="reversed", showgrid=False)}
    line = _BAR_HEIGHT + _FURTHER_LINE * max(label.count("\n") for label in view.wrapped_labels)
    table = saved_table((COLUMN, view.labels), (of_quantity(view.title, x_title), view.parts))
    return chart([bars], _AXIS_HEIGHT + line * len(view.parts), layout, table)
