"""The section on dated rows."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._report.charts import rows as charts
from eigenlens._report.html.elements import Figure, Paragraph, Part
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import captioned
from eigenlens._views.time.rolling import rolling_fit
from eigenlens._views.time.time_panels import scores_over_time

_SCORES_OVER_TIME = 4


def through_time(context: ReportContext) -> Iterator[Part]:
    if not context.explorer.rows.all_dated:
        return
    view = scores_over_time(context.model, None, context.explorer.rows, _SCORES_OVER_TIME)
    reading, *remarks = view.caption.remarks
    yield Figure("scores-over-time", captioned(view.caption.title, *remarks), reading, charts.scores_over_time(view))
    if (rolled := rolling_fit(context.model)) is None:
        return
    reading = Message(
        "Steady shares and little drift mean that one model serves the whole period. A spike in drift is a component"
        " changing its shape."
    )
    yield Figure("rolling-shares", rolled.shares.lines.caption, reading, charts.rolling_shares(rolled.shares))
    if rolled.cautions is not None:
        yield Paragraph(rolled.cautions)
    residuals = rolled.residuals
    yield Figure("latest-residuals", residuals.caption, residuals.reading, charts.latest_residuals(residuals))
