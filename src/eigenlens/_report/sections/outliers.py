"""The section on the outliers."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._errors import DataError
from eigenlens._model.model import diagnostics_of
from eigenlens._report.charts import rows as charts
from eigenlens._report.html.elements import Cell, Figure, Grid, Paragraph, Part
from eigenlens._report.html.saved_table import saved_table
from eigenlens._report.html.tables import CSV_HAS_ALL, EXPORT_HAS_ALL, MOST_ROWS, number
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import printable
from eigenlens._views.outliers.outlier_map import outlier_map_of
from eigenlens._views.shared.sample_rows import LEADERS
from eigenlens._views.summary.methods_paragraph import outlier_method


def outliers(context: ReportContext) -> Iterator[Part]:
    view = context.explorer
    screen, rows = view.screen, view.rows
    if not screen.limits.tests:
        raise DataError(str(quoting(screen.cautions[0])))
    notes = *screen.notes(view.flagged, rows.n_rows), *diagnostics_of(context.model).screening.dominance
    yield Paragraph(sentences(*map(quoting, notes)))
    if context.influence_remark is not None:
        yield Paragraph(context.influence_remark)
    if not screen.cautions:
        context.methods["outliers"] = outlier_method(context.fit)
        shown = outlier_map_of(context.model, rows, screen, still=False)
        reading = Message(
            "A row to the right is an extreme case of the usual pattern. A row at the top breaks the pattern."
        )
        yield Figure("outlier-map", shown.caption, reading, charts.outliers(shown))
    if view.flagged:
        yield _outlier_table(context)


def _outlier_table(context: ReportContext) -> Grid:
    view = context.explorer
    # Of a sample, only the leaders are known to be the farthest of all.
    worst, found = view.worst[: LEADERS if view.rows.sampled else MOST_ROWS].tolist(), view.distances
    rows = [
        [Cell(view.rows.labels[row]), number(found.t2[row]), number(found.q[row]), Cell(printable(view.reasons[row]))]
        for row in worst
    ]
    limits = view.screen.limits
    header = [Message("Row"), _with_limit("T²", limits.t2), _with_limit("Q", limits.q), Message("Reason")]
    cut = Message(
        "Shows the {shown:count} farthest of the {total:count} outliers.", shown=len(worst), total=view.flagged
    )
    remark, uncut = sentences(cut, EXPORT_HAS_ALL) if len(worst) < view.flagged else None, None
    if remark and not view.rows.sampled:
        every = view.worst
        cells = [view.rows.labels[row] for row in every], found.t2[every], found.q[every], view.reasons.values()
        remark, uncut = sentences(cut, CSV_HAS_ALL), saved_table(*zip(header, cells, strict=True), notes=[])
    return Grid("outliers", Message("The outliers, the farthest first"), header, rows, remark, worst, uncut=uncut)


def _with_limit(statistic: str, limit: float) -> Message | str:
    return Message("{statistic} (limit {limit:rounded})", statistic=statistic, limit=limit) if limit >= 0 else statistic
