"""The covariance and correlation matrices."""

from __future__ import annotations

from typing import Any

from eigenlens._model.covariance import correlation_matrix, covariance_matrix
from eigenlens._model.fitted import Fit
from eigenlens._model.model import Model, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import captioned
from eigenlens._views.columns import ShownColumns, shown_columns
from eigenlens._views.heatmaps import Cells, Heatmap, shortened
from eigenlens._views.units import steps_remark

_MOST_COLUMNS = 30


def covariance(model: Model, columns: Any = None) -> Heatmap:
    fit = fit_of(model)
    shown = shown_columns(fit, _MOST_COLUMNS, columns)
    cells = shortened(covariance_matrix(model, shown.positions))
    title = Message("Covariance of {subject}", subject=_subject(fit))
    return _square(fit, cells, shown, title, Message("covariance"), limit=None)


def correlation(model: Model, columns: Any = None) -> Heatmap:
    fit = fit_of(model)
    shown = shown_columns(fit, _MOST_COLUMNS, columns)
    cells = Cells(correlation_matrix(model, shown.positions))
    title = Message("Correlation of {subject}", subject=_subject(fit))
    return _square(fit, cells, shown, title, Message("correlation"), limit=1.0)


def _subject(fit: Fit) -> Message:
    return Message("the columns' {basis}", basis=fit.recipe.basis) if fit.recipe.changes else Message("the columns")


def _square(
    fit: Fit, cells: Cells, shown: ShownColumns, title: Message, quantity: Message, limit: float | None
) -> Heatmap:
    uncentred = None if fit.request.center else Message("Taken about zero, not the mean.")
    caption = captioned(cells.titled(title), steps_remark(fit), shown.remark, uncentred)
    return Heatmap(cells, shown.labels, shown.labels, limit, cells.titled(quantity), caption)
