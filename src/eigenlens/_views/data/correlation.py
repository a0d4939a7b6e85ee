"""The covariance and correlation matrices."""

from __future__ import annotations

from typing import Any

from eigenlens._analysis.covariance import covariance_matrix, defined_correlations
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import captioned
from eigenlens._views.shared.heatmap import Cells, Heatmap, shortened
from eigenlens._views.shared.provenance import fitted_statistics_remark
from eigenlens._views.shared.select_columns import ShownColumns, shown_columns
from eigenlens._views.shared.terms import uncentred_remark
from eigenlens._views.shared.units import steps_remark

_MOST_COLUMNS = 30


def covariance(model: Model, columns: Any = None) -> Heatmap:
    fit = state_of(model)
    shown = shown_columns(fit, _MOST_COLUMNS, columns)
    cells = shortened(covariance_matrix(model, shown.positions))
    title = Message("Covariance of {subject}", subject=_subject(fit))
    return _square(model, cells, shown, title, Message("covariance"), limit=None)


def correlation(model: Model, columns: Any = None) -> Heatmap:
    fit = state_of(model)
    shown = shown_columns(fit, _MOST_COLUMNS, columns)
    cells = Cells(defined_correlations(model, shown.positions))
    title = Message("Correlation of {subject}", subject=_subject(fit))
    return _square(model, cells, shown, title, Message("correlation"), limit=1.0)


def _subject(fit: FittedState) -> Message:
    return Message("the columns' {basis}", basis=fit.recipe.basis) if fit.recipe.changes else Message("the columns")


def _square(
    model: Model, cells: Cells, shown: ShownColumns, title: Message, quantity: Message, limit: float | None
) -> Heatmap:
    fit = state_of(model)
    remarks = steps_remark(fit), fitted_statistics_remark(model), shown.remark, uncentred_remark(fit)
    caption = captioned(cells.titled(title), *remarks)
    return Heatmap(cells, shown.labels, shown.labels, limit, cells.titled(quantity), caption)
