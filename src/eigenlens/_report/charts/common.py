"""What the charts' descriptions have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.html.elements import Spec
from eigenlens._report.html.saved_table import SavedTable
from eigenlens._views.shared.captions import Label

_PANEL_HEIGHT, _PANEL_TITLE, _AXIS_HEIGHT = 120, 24, 50  # pixels


def chart(data: list[Spec], height: float, layout: Spec, table: SavedTable, **extras: Any) -> Spec:
    """`extras` are `zoom`, which is "x" or "xy", and `minWidth`, below which the chart scrolls sideways."""
    return {"data": data, "layout": layout, "height": round(height), "table": table, **extras}


def axis(title: Label = "", **options: Any) -> Spec:
    return {"title": {"text": title}, **options}


def named_ticks(labels: Sequence[Label], places: Any = None, **options: Any) -> Spec:
    """Names stand at numbered places, so that Plotly cannot take them for dates or numbers, or merge equal ones."""
    places = np.arange(len(labels)) if places is None else places
    return {"tickmode": "array", "tickvals": places, "ticktext": labels, "zeroline": False, **options}


def tone(number: int) -> str:
    return f"@{number}"


def rule(direction: str, at: float, colour: str = "@muted", dash: str = "dash") -> Spec:
    """A line across the chart, at an "x" or a "y"."""
    across = "y" if direction == "x" else "x"
    ends = {f"{direction}0": at, f"{direction}1": at, f"{across}ref": "paper", f"{across}0": 0, f"{across}1": 1}
    return {"type": "line", "line": {"color": colour, "width": 1, "dash": dash}, **ends}


def stacked(
    panels: Sequence[list[Spec]], titles: Sequence[Label], along: Spec, table: SavedTable, **y_options: Any
) -> Spec:
    """One above another, over one axis that can be zoomed."""
    count, data = len(panels), []
    layout: Spec = {"annotations": [], "xaxis": along | {"anchor": f"y{count if count > 1 else ''}"}}
    for at, (traces, title) in enumerate(zip(panels, titles, strict=True)):
        suffix, top = at + 1 if at else "", 1 - (at + _PANEL_TITLE / _PANEL_HEIGHT) / count
        data += [trace | {"yaxis": f"y{suffix}"} for trace in traces]
        layout[f"yaxis{suffix}"] = {"domain": [max(1 - (at + 1) / count, 0), top], "nticks": 4, **y_options}
        layout["annotations"].append(heading(title, 0, top))
    return chart(data, _AXIS_HEIGHT + max(_PANEL_HEIGHT * count, 200), layout, table, zoom="x")


def heading(text: Label, x: float, y: float, anchor: str = "left") -> Spec:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": anchor, "yanchor": "bottom"}
    return {"text": text, "showarrow": False, **place}


def times(dates: Array) -> list[str | None]:
    """As text, which no time zone shifts."""
    texts = np.datetime_as_string(dates, "auto")
    return [None if text == "NaT" else text for text in texts.tolist()]


def short(values: Array, digits: int = 6) -> Array:
    """To so many digits of their standard deviation, which keeps the page small."""
    known = values[np.isfinite(values)]
    spread = (float(known.std()) or float(np.abs(known).max())) if len(known) else 0.0
    return np.round(values, int(np.clip(digits - np.ceil(np.log10(spread or 1.0)), -300, 300)))
