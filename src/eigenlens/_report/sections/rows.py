"""The map of the rows, which stands beside the overview."""

from __future__ import annotations

from eigenlens._report.html.elements import Figure
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import captioned


def score_map(context: ReportContext) -> Figure:
    reading = Message(
        "Each point is a row, and rows that lie close are alike on these components. Pick one to see it whole."
    )
    return Figure("scores", captioned(Message("The rows"), context.explorer.remark), reading, panel="map")
