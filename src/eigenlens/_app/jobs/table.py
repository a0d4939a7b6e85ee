"""The part of the grid that the page shows, with each column's role and histogram."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._app.jobs.analysis import Analysis
from eigenlens._app.jobs.carry_over import left_out_lines
from eigenlens._app.jobs.grid import FAULTY, Grid, first_lines, grid_of, sheets_of
from eigenlens._app.jobs.roles import role_of
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.inspect import Column, Inspection, columns_of
from eigenlens._table.column_names import loosely
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, quoting
from eigenlens._text.wording import clipped, printable

_ROWS, _COLUMNS, _BINS, _LONGEST_CELL = 100, 30, 16, 200
_RESHAPED = {
    "transpose": Message("It is transposed, so each line is a variable. Skip a line to leave its variable out."),
    "pivot": Message("It is pivoted. To leave out a column that this makes, name it in `exclude`."),
}


def window(analysis: Analysis) -> Iterator[dict[str, Any]]:
    grid, asked = analysis.latest.get("grid", analysis.read_key, lambda: _grid(analysis)), analysis.ask.window
    found = _inspection(analysis) if grid.table is not None and analysis.ask.model is None else None
    facts = {} if found is None else {column.name: column for column in columns_of(found)}
    left_out = analysis.latest.get("left out", analysis.fit_key, lambda: left_out_lines(analysis)) if found else {}
    if found is not None and found.error is not None and all(role_of(each) == "out" for each in facts.values()):
        facts = {}  # the roles could not be settled
    names = list(grid.places) if grid.table is None else list(grid.table.all_names)
    images = grid.table is not None and analysis.source.image_shape is not None
    wanted = loosely(asked.search)
    matches = [
        at
        for at, name in enumerate(names)
        if (not wanted or wanted in loosely(name)) and not (images and grid.table and name not in grid.table.others)
    ]
    first, top = _page(asked.column, _COLUMNS, len(matches)), _page(asked.row, _ROWS, len(grid.lines))
    span = range(top, min(top + _ROWS, len(grid.lines)))
    labels = grid.table.labels if grid.table is not None and grid.typed is None else None
    reshaped = [name for name in _RESHAPED if name in analysis.ask.options]
    yield {
        "rows": [
            {
                "line": grid.lines[at] if labels is None else clipped(labels[at]),
                "kind": "left" if grid.lines[at] in left_out else grid.kind(at),
                "label": left_out.get(grid.lines[at]),
            }
            for at in span
        ],
        "columns": [
            _column(grid, at, names[at], facts.get(names[at]), span) for at in matches[first : first + _COLUMNS]
        ],
        "paging": {"row": [top, _ROWS, len(grid.lines)], "column": [first, _COLUMNS, len(matches)]},
        "matches": matches,
        "lined": grid.typed is not None and grid.split,
        "fault": _first_fault(grid, names),
        "about": sentences(_about(grid, found, images), *(_RESHAPED[name] for name in reshaped)),
        "reshaped": bool(reshaped),
        "sheets": analysis.latest.get("sheets", analysis.read_key, lambda: _sheets(analysis)),
        "notes": [] if found is None else [printable(quoting(note)) for note in found.notes if _is_of_reading(note)],
    }


def _is_of_reading(note: Note) -> bool:
    return not note.fix and note.code != "unused_options"


def _page(at: int, size: int, total: int) -> int:
    return min(at, max(total - 1, 0)) // size * size


def _grid(analysis: Analysis) -> Grid:
    try:
        return grid_of(analysis.source)
    except DataError:  # the fit tells the cause
        return first_lines(Path(analysis.files.paths[0]))


def _sheets(analysis: Analysis) -> list[str]:
    try:
        return sheets_of(analysis.source)
    except DataError:  # likewise
        return []


def _inspection(analysis: Analysis) -> Inspection | None:
    try:
        return analysis.inspection
    except DataError:  # likewise
        return None


def _about(grid: Grid, found: Inspection | None, images: bool) -> Message:
    parts: list[Message] = []
    if found is not None and images:
        parts.append(
            Message("{count:# image|# images}. Their pixels are analysed, and are not listed here.", count=found.n_rows)
        )
    elif found is not None:
        size = {"rows": found.n_rows, "columns": len(columns_of(found))}
        parts.append(
            Message("{origin}: {rows:# row|# rows} x {columns:# column|# columns}.", origin=found.origin, **size)
        )
    elif grid.table is None:
        parts.append(
            Message("These are the file's first lines." if grid.lines else "There are no lines of text to show.")
        )
    if not grid.whole and grid.table is not None:
        parts.append(Message("The grid and the histograms are of the first {count:count} rows.", count=len(grid.lines)))
    return sentences(*parts)


def _column(grid: Grid, at: int, name: Hashable, facts: Column | None, span: range) -> dict[str, Any]:
    texts, marks = grid.cells(name, span)
    column = {"at": at, "name": printable(name), "cells": [text[:_LONGEST_CELL] for text in texts], "marks": marks}
    if grid.table is None:
        return column
    column |= {"numeric": name not in grid.table.others, "bars": _histogram(grid.values(name))}
    if facts is None:
        return column
    gaps = Message("{count:count} missing", count=facts.gaps) if facts.gaps else None
    empty = facts.role.template == "too empty"
    return column | {"role": role_of(facts), "range": facts.range, "gaps": facts.role if empty else gaps}


def _histogram(values: Array) -> list[int]:
    """Of text, the counts of the commonest values."""
    if values.dtype.kind not in "iufb":
        counts = Counter(cell for cell in values.tolist() if cell is not None)
        return [count for _, count in counts.most_common(_BINS)]
    known = values[np.isfinite(values)].astype(np.float64)
    if not len(known) or known.min() == known.max():
        return [len(known)]
    places = (known / 2 - known.min() / 2) / (known.max() / 2 - known.min() / 2)  # halved, so as not to overflow
    whole = not (known % 1).any() and known.max() < known.min() + _BINS
    return np.histogram(places, int(np.ptp(known)) + 1 if whole else _BINS)[0].tolist()


def _first_fault(grid: Grid, names: list[Hashable]) -> dict[str, int] | None:
    faults = {} if grid.table is None else grid.table.findings.faults
    faulty = [at for at, name in enumerate(names) if name in faults][:_COLUMNS]
    marks = {at: grid.cells(names[at], range(len(grid.lines)))[1] for at in faulty}
    places = [(own.index(FAULTY), at) for at, own in marks.items() if FAULTY in own]
    return dict(zip(("row", "column"), min(places), strict=True)) if places else None
