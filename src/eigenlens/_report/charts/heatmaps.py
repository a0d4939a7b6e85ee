"""Matrices as heatmaps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.charts.common import chart, heading, named_ticks
from eigenlens._report.html.elements import Spec
from eigenlens._views.components.equation import Identity
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.heatmap import Heatmap, cell_text

# In pixels.
_ROW_HEIGHT, _NUMBERED_CELL, _BARE_CELL, _LETTER = 25, 46, 20, 7
_MOST_NUMBERED_COLUMNS, _MOST_NUMBERED_IN_TERM = 14, 4
_TWO_LINES = 48  # room for a name above its share
_SIGN_WIDTH = 0.06  # of an equation's


def heatmap(view: Heatmap) -> Spec:
    cells, numbered = view.cells.values, view.cells.values.shape[1] <= _MOST_NUMBERED_COLUMNS
    trace = _cells(cells, view.limit, view.row_labels, view.column_labels, numbered, view.starred)
    trace |= {"showscale": not numbered, "colorbar": {"thickness": 12, "outlinewidth": 0}}
    slanted = view.column_labels == view.row_labels  # the names of columns, and not of components
    names = _LETTER * max(len(str(label)) for label in view.row_labels)
    layout = {
        "xaxis": named_ticks(view.column_labels, tickangle=-60 if slanted else 0, showgrid=False),
        "yaxis": named_ticks(view.row_labels, autorange="reversed", showgrid=False),
    }
    width = 40 + names + cells.shape[1] * (_NUMBERED_CELL if numbered else _BARE_CELL)
    layout["margin"] = {"b": _TWO_LINES}
    height = 15 + _TWO_LINES + slanted * names * 0.85 + max(_ROW_HEIGHT * len(cells), 50)
    return chart([trace], height, layout, minWidth=width, maxWidth=2 * width + 100)


def identity(view: Identity) -> Spec:
    count, data = len(view.terms), []
    layout: Spec = {"annotations": [], "margin": {"t": 28}}
    width = (1 - _SIGN_WIDTH * (count - 1)) / count
    for number, term in enumerate(view.terms):
        suffix, left, cells = number + 1 if number else "", number * (width + _SIGN_WIDTH), term.cells.values
        trace = _cells(cells, None, term.row_labels, (), cells.shape[1] <= _MOST_NUMBERED_IN_TERM)
        data.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "name": term.title, "showscale": False})
        framed = {"showgrid": False, "showline": True, "mirror": True}
        layout[f"xaxis{suffix}"] = named_ticks([], domain=[left, min(left + width, 1)], anchor=f"y{suffix}", **framed)
        layout[f"yaxis{suffix}"] = named_ticks(term.row_labels, autorange="reversed", anchor=f"x{suffix}", **framed)
        layout["annotations"].append(heading(term.title, left + width / 2, 1, "center"))
        if number:
            sign = heading(view.signs[number - 1], left - _SIGN_WIDTH / 2, 0.45, "center")
            layout["annotations"].append(sign | {"font": {"size": 20}})
    tallest = max(len(term.cells.values) for term in view.terms)
    return chart(data, 60 + max(17 * tallest, 130), layout, minWidth=760)


def _cells(
    cells: Array,
    limit: float | None,
    rows: Sequence[Label],
    columns: Sequence[Label],
    numbered: bool,
    starred: Array | None = None,
) -> Spec:
    limit = limit or float(np.abs(np.nan_to_num(cells)).max()) or 1.0
    trace: Spec = {"type": "heatmap", "z": cells, "zmin": -limit, "zmax": limit, "colorscale": "@diverging"}
    trace |= {"rowNames": rows, "columnNames": columns, "hoverongaps": False}
    if numbered:
        stars = np.where(False if starred is None else starred, "*", np.full(cells.shape, ""))
        texts = [
            [cell_text(value) + star for value, star in zip(*row, strict=True)]
            for row in zip(cells, stars, strict=True)
        ]
        trace |= {"text": texts, "texttemplate": "%{text}", "textfont": {"size": 12, "color": "@ink"}}
    return trace
