"""The sections on the data itself, and on the geometry and algebra of PCA in its numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eigenlens._analysis.components.adequacy import adequacy
from eigenlens._errors import DataError
from eigenlens._report.charts import components as component_charts
from eigenlens._report.charts import rows as row_charts
from eigenlens._report.charts.heatmaps import heatmap, identity
from eigenlens._report.data.scenes import packed_scenes
from eigenlens._report.html.elements import Figure, Notes, Paragraph, Part
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting
from eigenlens._views.components.equation import equation
from eigenlens._views.data.columns import series_of, spread
from eigenlens._views.data.correlation import correlation
from eigenlens._views.data.spectra import spectra
from eigenlens._views.scenes.build import possible_scenes
from eigenlens._views.shared.captions import captioned
from eigenlens._views.shared.sample_rows import ShownRows
from eigenlens._views.shared.select_columns import ShownColumns
from eigenlens._views.shared.units import basis_remark, scaling_explained, steps_remark
from eigenlens._views.summary.headline import further_notes

_MOST_SERIES = 8
_MOST_CURVES, _CURVE_CELLS = 100, 100_000
SPREAD_READING = Message("Without scaling, a column's weight is the square of its bar.")
_IDENTITY_READINGS = {
    "decomposition": Message("The matrix P splits into directions V and variances Λ."),
    "scores": Message("Multiplying the rows by V gives their scores."),
    "diagonal": Message("In the basis V, nothing is left off the diagonal."),
}


def preparation(context: ReportContext) -> Iterator[Part]:
    yield Paragraph(scaling_explained(context.fit))
    yield Notes([quoting(note) for note in further_notes(context.model)])


def the_data(context: ReportContext) -> Iterator[Part]:
    model, fit, view = context.model, context.fit, context.explorer
    yield from preparation(context)
    if fit.layout.kind == "axis":
        yield _spectra(context)
    if not fit.layout.categories:
        spreads = spread(model)
        yield Figure("spread", spreads.caption, SPREAD_READING, component_charts.spread(spreads))
    if view.rows.all_dated:
        yield series(context)
    if len(fit.columns) < 2:
        return
    yield correlations(context)
    with suppress(DataError):
        yield Paragraph(str(adequacy(model)))
    yield pairs(context)


def the_matrix(context: ReportContext) -> Iterator[Part]:
    """For a fit that was given one in place of rows."""
    yield Notes([quoting(note) for note in further_notes(context.model)])
    yield Paragraph(str(adequacy(context.model)))


def correlations(context: ReportContext) -> Figure:
    matrix = correlation(context.model)
    reading = Message("Blocks of strong colour are columns that say much the same thing, which is what PCA condenses.")
    return Figure("correlation", matrix.caption, reading, heatmap(matrix))


def pairs(context: ReportContext) -> Figure:
    fit, view = context.fit, context.explorer
    remarks = basis_remark(fit), steps_remark(fit), view.gaps_remark, view.columns.remark, view.rows.remark
    caption = captioned(Message("Two columns"), *remarks)
    reading = Message("A narrow cloud is a strong correlation. A curved one is a pattern that PCA cannot follow.")
    return Figure("pairs", caption, reading, panel="pairs")


def _evenly(total: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, total - 1, min(total, most)).round().astype(int))


def _spectra(context: ReportContext) -> Figure:
    rows = context.explorer.rows
    chosen = _evenly(len(rows.table), int(np.clip(_CURVE_CELLS // len(context.fit.columns), 2, _MOST_CURVES)))
    shown = ShownRows(rows.table.take(chosen), rows.n_rows, rows.random[chosen])
    view = spectra(context.model, rows=shown)
    reading = Message("Where the curves fan out, the columns vary most.")
    return Figure("spectra", view.caption, reading, row_charts.spectra(view, chosen, shown.labels))


def series(context: ReportContext) -> Figure:
    fit, held = context.fit, context.explorer.columns
    chosen, total = _evenly(len(held.labels), _MOST_SERIES), len(fit.columns)
    cut = Message("Shows {shown} of the {total:count} columns.", shown=len(chosen), total=total)
    shown = ShownColumns(
        held.positions[chosen], [held.labels[at] for at in chosen], False, cut if len(chosen) < total else None
    )
    view = series_of(fit, context.explorer.rows, shown)
    # The reader can standardise the columns, so the title names no units.
    caption = replace(view.caption, title=Message("The columns' {basis} over time", basis=fit.recipe.basis))
    reading = Message("Columns that rise and fall together will share a component.")
    return Figure("series", caption, reading, row_charts.series(view, chosen), panel="series")


def scenes(context: ReportContext) -> Iterator[Part]:
    if possible := possible_scenes(context.model):
        context.data["scenes"] = packed_scenes(possible)
        reading = Message(
            "Choose a scene, then play it or step through it. Two columns can be drawn exactly; with more, PCA does the"
            " same in more dimensions."
        )
        yield Figure("scenes", captioned(Message("PCA in motion")), reading, panel="scenes")


def geometry(context: ReportContext) -> Iterator[Part]:
    yield from scenes(context)
    if len(context.fit.columns) > 1:
        yield from (figure for _, figure in equations(context))


def equations(context: ReportContext) -> Iterator[tuple[str, Figure]]:
    for name, reading in _IDENTITY_READINGS.items():
        view = equation(context.model, name)
        yield name, Figure(f"equation-{name}", view.caption, reading, identity(view.identities[name]))
