"""Matrices as heatmaps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.charts.common import chart, heading, named_ticks
from eigenlens._report.html.elements import Spec
from eigenlens._report.html.saved_table import COLUMN, ROW, SavedTable, columns_of, saved_table
from eigenlens._text.messages import Message
from eigenlens._views.components.equation import Identity
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.heatmap import Heatmap, cell_text

# In pixels.
_ROW_HEIGHT, _NUMBERED_CELL, _BARE_CELL, _LETTER = 25, 46, 20, 7
_MOST_NUMBERED_COLUMNS = 14
_TWO_LINES = 48  # room for a name above its share
# Of an equation: the usual page's width, a cell that holds a number and one that does not, and a title.
_PAGE, _TERM_CELL, _BARE_TERM_CELL, _TITLE_WIDTH, _SIGN_WIDTH = 910, 40, 11.5, 110, 28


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
    heads = [label if isinstance(label, str) else str(label).partition("\n")[0] for label in view.column_labels]
    table = saved_table((COLUMN, view.row_labels), *columns_of(view.cells.true_values, heads))
    return chart([trace], height, layout, table, minWidth=width, maxWidth=2 * width + 100)


def identity(view: Identity) -> Spec:
    """Every matrix has its true shape. Cells hold their numbers if the whole then fits the page."""
    across = sum(len(term.column_labels) for term in view.terms)
    names = [10 + _LETTER * max(len(str(label)) for label in term.row_labels) * term.names_rows for term in view.terms]
    room = (_PAGE - sum(names) - _SIGN_WIDTH * len(view.signs)) / across
    cell = float(np.clip(room, _BARE_TERM_CELL, _TERM_CELL))
    places = [max(cell * len(term.column_labels), _TITLE_WIDTH) for term in view.terms]
    width = sum(places) + sum(names) + _SIGN_WIDTH * len(view.signs)
    tallest = max(len(term.row_labels) for term in view.terms)
    under = 12 + _LETTER * max(len(str(label)) for term in view.terms for label in term.column_labels)
    data, left = [], 0.0
    layout: Spec = {"annotations": [], "margin": {"t": 28, "l": 0, "r": 2, "b": under, "autoexpand": False}}
    for number, term in enumerate(view.terms):
        suffix, middle = number + 1 if number else "", (left + names[number] + places[number] / 2) / width
        trace = _cells(term.cells.values, None, term.row_labels, term.column_labels, cell == _TERM_CELL)
        data.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "name": term.title, "showscale": False})
        half = np.array([-0.5, 0.5]) * [[cell * len(term.column_labels) / width], [len(term.row_labels) / tallest]]
        x, y = (half + np.array([[middle], [0.5]])).clip(0, 1)
        framed = {"showgrid": False, "showline": True, "mirror": True}
        layout[f"xaxis{suffix}"] = named_ticks(
            term.column_labels, domain=x, anchor=f"y{suffix}", tickangle=-90, **framed
        )
        rows = term.row_labels if term.names_rows else []
        layout[f"yaxis{suffix}"] = named_ticks(rows, domain=y, autorange="reversed", anchor=f"x{suffix}", **framed)
        layout["annotations"].append(heading(term.title, middle, y[1], "center"))
        if number:
            sign = heading(view.signs[number - 1], (left - _SIGN_WIDTH / 3) / width, 0.5, "center")
            layout["annotations"].append(sign | {"font": {"size": 20}, "yanchor": "middle"})
        left += names[number] + places[number] + _SIGN_WIDTH
    return chart(data, 28 + under + cell * tallest, layout, _cell_by_cell(view), minWidth=width, maxWidth=width)


def _cell_by_cell(view: Identity) -> SavedTable:
    lines = [
        (term.name, term.row_labels[row], term.column_labels[column], value)
        for term in view.terms
        for (row, column), value in np.ndenumerate(term.cells.true_values)
    ]
    headings = Message("matrix"), ROW, COLUMN, Message("Value")
    return saved_table(*zip(headings, zip(*lines, strict=True), strict=True))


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
