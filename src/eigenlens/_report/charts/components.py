"""How large the components are, and what they are made of."""

from __future__ import annotations

import numpy as np

from eigenlens._report.charts.common import axis, chart, heading, named_ticks, rule, tone
from eigenlens._report.html.elements import Spec
from eigenlens._report.html.saved_table import COLUMN, COMPONENT, Column, columns_of, of_quantity, saved_table
from eigenlens._text.messages import Message
from eigenlens._views.components.bootstrap import LoadingIntervals
from eigenlens._views.components.choice import TaskCurve
from eigenlens._views.components.loadings import Curves
from eigenlens._views.components.scree import Scree
from eigenlens._views.data.columns import Spread
from eigenlens._views.images.compression import HeldOutError
from eigenlens._views.score_plot.axes import Plane
from eigenlens._views.score_plot.biplot import Arrows, CorrelationCircle
from eigenlens._views.score_plot.category_points import CategoryPoints

_MOST_LABELLED_BARS, _MOST_MARKED = 12, 40
_LINE_HEIGHT, _FRAME_HEIGHT = 22, 80  # pixels
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down")
_RING = {"symbol": "circle-open", "size": 14, "color": tone(1), "line": {"width": 2}}


def scree(view: Scree) -> Spec:
    numbers, hover = np.arange(1, len(view.shares) + 1), "PC%{x}: %{y:.2%}"
    bars = {"type": "bar", "x": numbers, "y": view.shares, "name": view.legend[0], "hovertemplate": hover}
    bars["marker"] = {"color": [tone(0) if number <= view.kept else "@grey" for number in numbers]}
    if len(numbers) <= _MOST_LABELLED_BARS:
        places = ["inside", *["outside"] * (len(numbers) - 1)]  # the line starts on the first
        bars |= {"text": [f"{100 * share:.1f}" for share in view.shares], "textposition": places, "textangle": 0}
        bars |= {"constraintext": "none", "insidetextfont": {"color": "@card"}}
    mode = "lines+markers" if len(numbers) <= _MOST_MARKED else "lines"
    line = {"x": numbers, "y": view.cumulative, "name": view.legend[1], "mode": mode, "line": {"color": tone(1)}}
    kept = {"x": [view.kept], "y": [view.cumulative[view.kept - 1]], "name": view.kept_label, "marker": _RING}
    target = [] if view.target is None else [rule("y", view.target) | {"name": view.target_label, "showlegend": True}]
    layout = {
        "xaxis": axis(view.x_title, showgrid=False, tickformat="d", dtick=max(len(numbers) // 12, 1)),
        "yaxis": axis(view.y_title, tickformat=".0%", rangemode="tozero"),
        "shapes": target,
        "showlegend": True,
    }
    table = saved_table(
        (COMPONENT, [f"PC{number}" for number in numbers]),
        (Message("Eigenvalue"), view.shares * view.total),
        (view.y_title, view.shares),
        (view.legend[1], view.cumulative),
        (Message("kept"), numbers <= view.kept),
    )
    data = [bars, line | {"hovertemplate": hover}, kept | {"mode": "markers", "hoverinfo": "skip"}]
    return chart(data, 380, layout, table, zoom="x")


def task_curve(view: TaskCurve) -> Spec:
    line = {"x": view.counts, "y": view.values, "mode": "lines+markers", "line": {"color": tone(0)}}
    data = [line | {"showlegend": False, "hovertemplate": "%{x}: %{y:.4~g}"}]
    if view.chosen is not None:
        ring = {"x": view.chosen[:1], "y": view.chosen[1:], "name": view.legend[0], "marker": _RING}
        data.append(ring | {"mode": "markers", "hoverinfo": "skip"})
    layout = {
        "xaxis": axis(view.x_title, tickformat="d"),
        "yaxis": axis(view.y_title, rangemode="tozero"),
        "shapes": [rule("y", view.goal) | {"name": view.legend[1], "showlegend": True}],
        "showlegend": True,
    }
    goal = np.full(len(view.counts), view.goal)
    table = saved_table((view.x_title, view.counts), (view.y_title, view.values), (view.legend[1], goal))
    return chart(data, 340, layout, table, zoom="x")


def curves(view: Curves) -> Spec:
    places = np.sqrt(view.positions) if view.root_scale else view.positions
    data = [
        {
            "x": places,
            "y": values,
            "name": label,
            "mode": "lines+markers" if len(places) <= _MOST_MARKED else "lines",
            "line": {"color": tone(k)},
            "marker": {"symbol": _SYMBOLS[k]},
        }
        | ({"hovertext": view.tick_labels, "hovertemplate": "%{hovertext}: %{y:.4~g}"} if view.root_scale else {})
        for k, (label, values) in enumerate(zip(view.labels, view.values.T, strict=True))
    ]
    named = view.named_places
    ticks = named_ticks([view.tick_labels[at] for at in named], places[named], tickangle=-90) if named else {}
    layout = {"xaxis": axis(view.x_title, **ticks), "yaxis": axis(view.y_title), "showlegend": True}
    along: list[Column] = [(view.x_title or COLUMN, view.positions)]
    if view.root_scale:
        along = [(COLUMN, view.tick_labels), (Message("maturity, in years"), view.positions)]
    return chart(data, 400, layout, saved_table(*along, *columns_of(view.values, view.labels, view.y_title)), zoom="x")


def correlation_circle(view: CorrelationCircle) -> Spec:
    def arrows(shown: Arrows, colour: str) -> Spec:
        drawn = np.flatnonzero(np.abs(shown.tips).sum(axis=1) > 0)  # a constant column has no arrow
        tips, labels = shown.tips[drawn], [shown.labels[at] for at in drawn]
        return {"type": "arrows", "x": tips[:, 0], "y": tips[:, 1], "text": labels, "color": colour}

    data = [arrows(view.arrows, "@ink")]
    data += [] if view.supplementary is None else [arrows(view.supplementary, tone(0))]
    circle = {"type": "circle", "x0": -1, "x1": 1, "y0": -1, "y1": 1, "line": {"color": "@muted", "width": 1}}
    layout = {
        "xaxis": axis(view.plane.titles[0], dtick=0.5),
        "yaxis": axis(view.plane.titles[1], dtick=0.5, scaleanchor="x"),
        "shapes": [circle],
    }
    sets = [view.arrows, *filter(None, [view.supplementary])]
    labels, tips = [label for each in sets for label in each.labels], np.vstack([each.tips for each in sets])
    table = saved_table(
        (COLUMN, labels),
        *columns_of(tips, view.plane.titles, Message("correlation")),
        *[(Message("analysed"), np.arange(len(tips)) < len(view.arrows.tips))] * (len(sets) - 1),
    )
    return chart(data, 500, layout, table, zoom="xy", square=True, holds=[[-1, -1], [1, 1]])


def categories(view: CategoryPoints, plane: Plane) -> Spec:
    points: Spec = {"x": view.points[:, 0], "y": view.points[:, 1]}
    squares = points | {"mode": "markers", "marker": {"symbol": "square", "size": 8, "color": tone(0)}}
    squares |= {"hovertext": view.labels, "hovertemplate": "%{hovertext}: %{x:.3~g}, %{y:.3~g}"}
    names = points | {"type": "arrows", "text": view.labels, "color": None}
    layout = {"xaxis": axis(plane.titles[0]), "yaxis": axis(plane.titles[1], scaleanchor="x")}
    table = saved_table((Message("Category"), view.labels), *columns_of(view.points, plane.titles))
    return chart([squares, names], 560, layout, table, zoom="xy", minWidth=560)


def spread(view: Spread) -> Spec:
    bars = {"type": "bar", "orientation": "h", "x": view.deviations, "y": np.arange(len(view.labels))}
    bars |= {"marker": {"color": tone(0)}, "hovertext": view.labels, "hovertemplate": "%{hovertext}: %{x:.4~g}"}
    layout = {"xaxis": axis(view.x_title), "yaxis": named_ticks(view.labels, autorange="reversed", showgrid=False)}
    table = saved_table((COLUMN, view.labels), (view.x_title, view.deviations))
    return chart([bars], _FRAME_HEIGHT + _LINE_HEIGHT * len(view.labels), layout, table)


def loading_intervals(view: LoadingIntervals) -> Spec:
    count, data = len(view.components), []
    layout: Spec = {"yaxis": named_ticks(view.labels, autorange="reversed"), "annotations": [], "margin": {"t": 26}}
    for k, found in enumerate(view.components):
        suffix, left = k + 1 if k else "", (k + 0.05) / count
        bars = {"array": found.high - found.estimate, "arrayminus": found.estimate - found.low, "width": 0}
        data.append(
            {
                "x": found.estimate,
                "y": np.arange(len(view.labels)),
                "xaxis": f"x{suffix}",
                "name": view.titles[k],
                "mode": "markers",
                "marker": {"color": tone(k)},
                "error_x": bars | {"color": tone(k)},
                "hovertext": view.labels,
                "hovertemplate": "%{hovertext}: %{x:.3~g}",
            }
        )
        layout[f"xaxis{suffix}"] = axis(view.x_title, domain=[left, (k + 0.95) / count], rangemode="tozero", nticks=5)
        layout["annotations"].append(heading(view.titles[k], left, 1))
    columns = [
        (of_quantity(title, quantity), values)
        for title, found in zip(view.titles, view.components, strict=True)
        for quantity, values in zip((view.x_title, *view.bounds), (found.estimate, found.low, found.high), strict=True)
    ]
    table = saved_table((COLUMN, view.labels), *columns)
    return chart(data, 26 + _FRAME_HEIGHT + _LINE_HEIGHT * len(view.labels), layout, table, minWidth=110 + 110 * count)


def held_out_error(view: HeldOutError) -> Spec:
    counts = np.arange(1, len(view.fitted) + 1)
    data = [
        {"x": counts, "y": errors, "name": label, "line": {"color": tone(number), "dash": dash}}
        for number, (errors, label, dash) in enumerate(
            zip((view.fitted, view.held_out), view.legend, ("solid", "dash"), strict=True)
        )
    ]
    layout = {"xaxis": axis(view.x_title), "yaxis": axis(view.y_title, rangemode="tozero"), "showlegend": True}
    errors = columns_of(np.column_stack([view.fitted, view.held_out]), view.legend, view.y_title)
    return chart(data, 340, layout, saved_table((view.x_title, counts), *errors), zoom="x")
