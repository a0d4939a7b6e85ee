"""The sections that show what the Word document does: the standard tables, a composite index and clusters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from eigenlens._report.html.elements import Cell, Grid, Notes, Paragraph, Part
from eigenlens._report.html.tables import EXPORT_HAS_ALL, MOST_ROWS
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message, sentences
from eigenlens._views.paper import further_tables
from eigenlens._views.paper.standard_tables import MOST_COLUMNS, paper_tables
from eigenlens._views.paper.table import PaperTable

_MOST_ACROSS = 30
_OPEN = ("adequacy", "variance")


def standard_tables(context: ReportContext) -> Iterator[Part]:
    """Only a rotation that was asked for changes them, so that they are those of the Word document."""
    if len(context.fit.columns) > MOST_COLUMNS or context.fit.layout.grid:
        return
    yield Paragraph(Message("The tables of a thesis, as SPSS sets them out."))
    for table in paper_tables(context.model, context.asked.rotation, context.asked.cutoff):
        yield replace(_grid(table), name=f"standard-{table.name}", folded=table.name not in _OPEN)


def composite(context: ReportContext) -> Iterator[Part]:
    if (found := context.asked.composite) is not None:
        yield Notes(found.notes)
        yield _grid(further_tables.ranking(found, MOST_ROWS))
        yield _grid(further_tables.weights(found))


def clusters(context: ReportContext) -> Iterator[Part]:
    if (found := context.asked.clusters) is not None:
        yield Notes(found.notes)
        if len(found.sizes) > 1:
            yield _grid(further_tables.cluster_profiles(found))


def _grid(whole: PaperTable) -> Grid:
    table = whole.cut(MOST_ROWS, _MOST_ACROSS)
    rows = [
        [
            Cell(label),
            *(Cell(text, value, bool(strong)) for text, value, strong in zip(texts, values, bold, strict=True)),
        ]
        for label, texts, values, bold in zip(
            table.labels, table.texts, table.values.tolist(), table.each(table.bold), strict=True
        )
    ]
    remark = sentences(*table.notes, EXPORT_HAS_ALL if table.values.size < whole.values.size else None)
    return Grid(table.name, table.title, [table.corner or Message("Measure"), *table.whole_headings], rows, remark)
