"""The covariance and correlation matrices."""

from __future__ import annotations

from typing import Any

from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens._text.messages import Message
from eigenlens._views.captions import captioned
from eigenlens._views.columns import ShownColumns, shown_columns
from eigenlens._views.heatmaps import Cells, Heatmap, shortened
from eigenlens._views.terms import basis_name

_MOST_COLUMNS = 30


def covariance(model: Model, columns: Any = None) -> Heatmap:
    state = state_of(model)
    shown = shown_columns(state, _MOST_COLUMNS, columns)
    cells = shortened(state.covariance_matrix(shown.positions))
    title = Message("Covariance of {subject}", subject=_subject(state))
    return _square(state, cells, shown, title, Message("covariance"), limit=None)


def correlation(model: Model, columns: Any = None) -> Heatmap:
    state = state_of(model)
    shown = shown_columns(state, _MOST_COLUMNS, columns)
    cells = Cells(state.correlation_matrix(shown.positions))
    title = Message("Correlation of {subject}", subject=_subject(state))
    return _square(state, cells, shown, title, Message("correlation"), limit=1.0)


def _subject(state: State) -> Message:
    return Message("the columns' {basis}", basis=basis_name(state)) if state.recipe.changes else Message("the columns")


def _square(
    state: State, cells: Cells, shown: ShownColumns, title: Message, quantity: Message, limit: float | None
) -> Heatmap:
    uncentred = None if state.request.center else Message("Taken about zero, not the mean.")
    caption = captioned(cells.titled(title), shown.remark, uncentred)
    return Heatmap(cells, shown.labels, shown.labels, limit, cells.titled(quantity), caption)
