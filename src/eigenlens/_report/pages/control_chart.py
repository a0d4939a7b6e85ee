"""New rows against a model's limits, as one HTML file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from eigenlens._analysis.outliers.screen import Screen
from eigenlens._model.model import Model
from eigenlens._report.charts import control_chart as charts
from eigenlens._report.html.elements import Cell, Figure, Grid, Notes, Part
from eigenlens._report.html.render import Section, rendered
from eigenlens._report.html.saved_table import MOST_SAVED_ROWS, saved_table
from eigenlens._report.html.tables import CSV_HAS_ALL, MOST_ROWS, number
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import printable
from eigenlens._version import __version__
from eigenlens._views.outliers.control_chart import MonitoredRows, blame_of_row, blame_of_run, control_chart
from eigenlens._views.shared.captions import Caption, Label

_EXPLAINED_CELLS, _MOST_EXPLAINED = 5_000_000, 10_000


def monitoring_page(model: Model, model_name: str, screen: Screen) -> str:
    sections, opening = monitoring_parts(model, model_name, screen)
    footer = Message("Made by eigenlens {version}, with charts by Plotly.", version=__version__)
    return rendered("monitoring", sections, {}, footer=footer, **opening)


def monitoring_parts(model: Model, model_name: str, screen: Screen) -> tuple[list[Section], dict[str, Any]]:
    """The sections, and the words above them. `model` is over the new rows."""
    watched = MonitoredRows.by(model, screen)
    flagged, view = int(watched.found.flagged.sum()), control_chart(watched)
    reading = Message("A high T² is an extreme case of the usual pattern. A high Q breaks the pattern.")
    chart: list[Part] = [Figure("control", view.caption, reading, charts.control(view, watched))]
    if notes := [quoting(note) for note in watched.rows.all_notes]:
        chart.append(Notes(notes))
    sections = [Section("chart", Message("Through the rows"), chart)]
    if flagged:
        sections.append(Section("columns", Message("The columns to check"), list(_blame(watched))))
        sections.append(Section("alarms", Message("Outliers"), [_alarms(watched)]))
    return sections, {
        "title": printable(Message("{origin} against {model}", origin=watched.shell.origin, model=model_name)),
        "headline": view.finding,
        "opening": sentences(*map(quoting, watched.screen.notes(flagged, len(watched.positions)))),
    }


def _blame(watched: MonitoredRows) -> Iterator[Part]:
    view = blame_of_row(watched, None) if watched.longest_run is None else blame_of_run(watched, watched.longest_run)
    for of, bars in zip(watched.statistics, view.panels, strict=True):
        title = Message("{title}: {statistic}", title=view.caption.title, statistic=bars.title)
        reading = Message("A long bar is a column to check first; a fault also shows in the columns that follow it.")
        yield Figure(f"blame-{of}", Caption(title, view.caption.remarks), reading, charts.blame(bars, view.x_title))


def _alarms(watched: MonitoredRows) -> Grid:
    """The earliest, since the start of a fault says most about its cause."""
    every = np.flatnonzero(watched.found.flagged)
    saved = every[:MOST_SAVED_ROWS]
    explained = saved[: int(np.clip(_EXPLAINED_CELLS // len(watched.fit.columns), 1, _MOST_EXPLAINED))]
    reasons = list(map(printable, watched.screen.judge(watched.cells(explained))["reason"]))
    columns = [watched.label(at) for at in saved], watched.found.t2[saved], watched.found.q[saved], reasons
    rows = [
        [Cell(label), number(t2), number(q), Cell(reason)]
        for label, t2, q, reason in islice(zip(*columns, strict=False), MOST_ROWS)
    ]
    first = Message("Shows the first {shown:count} of {total:count}.", shown=len(rows), total=len(every))
    fewer = Message("The CSV has the first {shown:count} of {total:count}.", shown=len(saved), total=len(every))
    unexplained = Message("Only the first {count:count} have reasons.", count=len(reasons))
    cuts = [fewer] * (len(saved) < len(every))
    cuts += [unexplained, Message("The table of outliers has them all.")] * (len(reasons) < len(every))
    header: list[Label] = [Message("Row"), "T²", "Q", Message("Reason")]
    title = Message("The outliers, in order")
    if len(rows) == len(every):
        return Grid("outliers", title, header, rows)
    remark = sentences(first, None if len(saved) < len(every) else CSV_HAS_ALL, *cuts)
    return Grid(
        "outliers", title, header, rows, remark, uncut=saved_table(*zip(header, columns, strict=True), notes=cuts)
    )
