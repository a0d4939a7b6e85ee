"""Charts of the rows. A trace of the type "rows" names two of the page's channels, such as `score0` or `value3`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.charts.common import axis, chart, named_ticks, rule, short, stacked, times, tone
from eigenlens._report.html.elements import Spec
from eigenlens._report.html.saved_table import COLUMN, DATE, ROW, columns_of, saved_table
from eigenlens._text.messages import Message
from eigenlens._views.data.columns import Series
from eigenlens._views.data.spectra import Spectra
from eigenlens._views.outliers.outlier_map import KINDS, OutlierMap
from eigenlens._views.time.rolling import LatestResiduals
from eigenlens._views.time.time_panels import USUAL_Z, RollingPanels, TimePanels

_OUTLIER_SYMBOLS = ("circle", "star-diamond", "diamond-tall", "hexagram")
_CALENDAR = {"type": "date"}


def outliers(view: OutlierMap) -> Spec:
    kinds, (t2, q), ends = view.kinds, view.limits, np.maximum(view.points.max(axis=0), view.limits)
    data = [
        {
            "type": "rows",
            "x": "t2",
            "y": "q",
            "only": np.flatnonzero(kinds == kind),
            "name": KINDS[kind],
            "marker": {"symbol": _OUTLIER_SYMBOLS[kind], "color": "@ink", "size": 10} if kind else {"color": "@grey"},
        }
        for kind in np.unique(kinds)
    ]
    label = {"name": view.limit_label, "showlegend": True}
    layout = {
        "xaxis": axis(view.x_title, range=_from_zero(ends[0])),
        "yaxis": axis(view.y_title, range=_from_zero(ends[1])),
        "shapes": [rule("x", t2) | label, rule("y", q)],
        "showlegend": True,
    }
    table = saved_table(
        (ROW, "label"),
        ("T²", "t2"),
        ("Q", "q"),
        (Message("limit for {statistic}", statistic="T²"), np.full(len(kinds), t2)),
        (Message("limit for {statistic}", statistic="Q"), short(view.q_limits)),
        (Message("verdict"), [KINDS[kind] for kind in kinds]),
    )
    return chart(data, 440, layout, table, zoom="xy")


def _from_zero(end: float) -> list[float]:
    """With room for a point at either end."""
    return [-0.02 * end, 1.06 * end]


def scores_over_time(view: TimePanels) -> Spec:
    columns = [(panel.title, short(panel.values[:, 0])) for panel in view.panels]
    panels = [[_line(scores, tone(k), title)] for k, (title, scores) in enumerate(columns)]
    return stacked(panels, [title for title, _ in columns], _CALENDAR, saved_table((DATE, "along"), *columns))


def series(view: Series, channels: Array) -> Spec:
    """`channels` are the columns' positions among the page's."""
    columns = [(label, f"value{at}") for at, label in zip(channels, view.labels, strict=True)]
    panels = [[_line(channel, tone(0), label)] for label, channel in columns]
    return stacked(panels, view.labels, _CALENDAR, saved_table((DATE, "along"), *columns)) | {"oneUnit": view.one_unit}


def _line(channel: str | Array, colour: str, name: object) -> Spec:
    return {"type": "rows", "x": "along", "y": channel, "mode": "lines", "line": {"color": colour}, "name": name}


def spectra(view: Spectra, rows: Array, labels: Sequence[str]) -> Spec:
    """`rows` are the curves' positions among the page's rows."""
    groups, named = view.groups, set()
    data = []
    for row, group, values in zip(rows, groups.member, short(view.values, 3), strict=True):
        look = {"line": {"color": tone(group), "width": 1}, "opacity": 0.6, "showlegend": group not in named}
        data.append(
            {"type": "curve", "row": row, "y": values, "name": groups.labels[group], "legendgroup": str(group)} | look
        )
        named.add(group)
    layout = {
        "xaxis": axis(view.x_title, autorange="reversed" if view.descending else True),
        "yaxis": axis(view.y_title),
        "showlegend": bool(groups.column),
    }
    table = saved_table((view.x_title or COLUMN, view.positions), *columns_of(short(view.values).T, labels))
    return chart(data, 400, layout, table, zoom="x", curveX=view.positions)


def rolling_shares(view: RollingPanels) -> Spec:
    dates, (shares, drift) = times(view.lines.along.places), view.lines.panels

    def lines(values: Array, in_legend: bool) -> list[Spec]:
        return [
            {
                "x": dates,
                "y": short(column, 4),
                "name": label,
                "mode": "lines",
                "line": {"color": tone(k), "width": 1.3},
            }
            | {"legendgroup": str(k), "showlegend": in_legend}
            for k, (label, column) in enumerate(zip(view.labels, values.T, strict=True))
        ]

    panels = [lines(shares.values, True), lines(drift.values, False)]
    columns = (each for panel in (shares, drift) for each in columns_of(short(panel.values), view.labels, panel.title))
    spec = stacked(
        panels, [shares.title, drift.title], _CALENDAR, saved_table((DATE, dates), *columns), rangemode="tozero"
    )
    spec["layout"]["showlegend"] = True
    return spec | {"height": 400}


def latest_residuals(view: LatestResiduals) -> Spec:
    z = view.z_scores
    bars = {"type": "bar", "x": np.arange(len(z)), "y": z, "marker": {"color": [tone(int(value > 0)) for value in z]}}
    bars |= {"hovertext": view.labels, "hovertemplate": "%{hovertext}: %{y:+.2f}"}
    reach = 1.2 * max(USUAL_Z, float(np.abs(np.nan_to_num(z)).max()))
    layout = {
        "xaxis": named_ticks(view.labels, showgrid=False, tickangle=-60),
        "yaxis": axis(view.y_title, range=[-reach, reach]),
        "shapes": [rule("y", USUAL_Z), rule("y", -USUAL_Z)],
    }
    return chart([bars], 340, layout, saved_table((COLUMN, view.labels), (view.y_title, z)))
