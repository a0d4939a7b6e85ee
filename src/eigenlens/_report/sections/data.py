"""The sections on the data itself, and on the geometry and algebra of PCA in its numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from eigenlens._analysis.choosing import adequacy
from eigenlens._errors import DataError
from eigenlens._report.charts import components as component_charts
from eigenlens._report.charts import rows as row_charts
from eigenlens._report.charts.matrices import heatmap, identity
from eigenlens._report.parts import Figure, Notes, Paragraph, Part
from eigenlens._report.scenes import packed_scenes
from eigenlens._report.subject import Subject
from eigenlens._text.messages import Message
from eigenlens._views.captions import captioned, quoting
from eigenlens._views.columns import column_axis
from eigenlens._views.data import spread
from eigenlens._views.equation import equation
from eigenlens._views.headline import further_notes
from eigenlens._views.matrices import correlation
from eigenlens._views.provenance import left_out_remark
from eigenlens._views.rows import ShownRows
from eigenlens._views.scenes.staging import possible_scenes
from eigenlens._views.spectra import spectra
from eigenlens._views.units import scaling_explained, steps_remark

_MOST_SERIES = 8
_MOST_CURVES, _CURVE_CELLS = 100, 100_000
SPREAD_READING = Message("Without scaling, a column's weight is the square of its bar.")
_IDENTITY_READINGS = {
    "decomposition": Message("The matrix P splits into directions V and variances Λ."),
    "scores": Message("Multiplying the rows by V gives their scores."),
    "diagonal": Message("In the basis V, nothing is left off the diagonal."),
}


def the_data(subject: Subject) -> Iterator[Part]:
    model, fit, view = subject.model, subject.fit, subject.explorer
    yield Paragraph(scaling_explained(fit))
    yield Notes([quoting(note) for note in further_notes(model)])
    if subject.images:
        return
    if fit.tenors is None and column_axis(fit) is not None:
        yield _spectra(subject)
    if not fit.categories:
        spreads = spread(model)
        yield Figure("spread", spreads.caption, SPREAD_READING, component_charts.spread(spreads))
    if view.rows.all_dated:
        yield series(subject)
    if len(fit.columns) < 2:
        return
    matrix = correlation(model)
    reading = Message("Blocks of strong colour are columns that say much the same thing, which is what PCA condenses.")
    yield Figure("correlation", matrix.caption, reading, heatmap(matrix))
    with suppress(DataError):
        yield Paragraph(str(adequacy(model)))
    yield pairs(subject)


def pairs(subject: Subject) -> Figure:
    fit, view = subject.fit, subject.explorer
    left_out = left_out_remark(view.rows.estimated[:, view.columns.positions])
    caption = captioned(Message("Two columns"), steps_remark(fit), left_out, view.columns.remark, view.rows.remark)
    reading = Message("A narrow cloud is a strong correlation. A curved one is a pattern that PCA cannot follow.")
    return Figure("pairs", caption, reading, panel="pairs")


def _evenly(total: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, total - 1, min(total, most)).round().astype(int))


def _spectra(subject: Subject) -> Figure:
    rows = subject.explorer.rows
    chosen = _evenly(len(rows.table), int(np.clip(_CURVE_CELLS // len(subject.fit.columns), 2, _MOST_CURVES)))
    view = spectra(subject.model, rows=ShownRows(rows.table.take(chosen), rows.n_rows, rows.random[chosen]))
    reading = Message("Where the curves fan out, the columns vary most.")
    return Figure("spectra", view.caption, reading, row_charts.spectra(view, chosen))


def series(subject: Subject) -> Figure:
    fit, view = subject.fit, subject.explorer
    shown, total = _evenly(len(view.columns.labels), _MOST_SERIES), len(fit.columns)
    caption = captioned(
        Message("The columns' {basis} over time", basis=fit.recipe.basis),
        steps_remark(fit),
        left_out_remark(view.rows.estimated[:, view.columns.positions[shown]]),
        Message("Shows {shown} of the {total:count} columns.", shown=len(shown), total=total)
        if len(shown) < total
        else None,
        view.rows.remark,
    )
    reading = Message("Columns that rise and fall together will share a component.")
    return Figure("series", caption, reading, row_charts.series(view, shown), panel="series")


def geometry(subject: Subject) -> Iterator[Part]:
    if subject.fit.categories:  # its scenes and equations are of numbers
        return
    if scenes := possible_scenes(subject.model):
        subject.data["scenes"] = packed_scenes(scenes)
        reading = Message(
            "Choose a scene, then play it or step through it. Two columns can be drawn exactly; with more, PCA does the"
            " same in more dimensions."
        )
        yield Figure("scenes", captioned(Message("PCA in motion")), reading, panel="scenes")
    if len(subject.fit.columns) > 1 and not subject.images:
        yield from (figure for _, figure in equations(subject))


def equations(subject: Subject) -> Iterator[tuple[str, Figure]]:
    for name, reading in _IDENTITY_READINGS.items():
        view = equation(subject.model, name)
        yield name, Figure(f"equation-{name}", view.caption, reading, identity(view.identities[name]))
