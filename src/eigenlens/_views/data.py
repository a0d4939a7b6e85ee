"""The data itself: its columns over the rows, in pairs, and their spreads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.advice import scaling_advice
from eigenlens._model.fitted import Fit
from eigenlens._model.model import Model, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import Caption, Label, captioned, quoting
from eigenlens._views.columns import shown_columns
from eigenlens._views.groups import Groups, row_groups
from eigenlens._views.rows import RowAxis, shown_rows
from eigenlens._views.units import IN_EACH_COLUMNS_UNITS, IN_ITS_OWN_UNITS, steps_remark

_SERIES_ROWS, _SERIES_COLUMNS = 5000, 14
_PAIRS_ROWS, _PAIRS_COLUMNS = 3000, 8
_SPREAD_COLUMNS = 30


@dataclass(frozen=True)
class Series:
    along: RowAxis
    values: Array  # (rows, columns)
    labels: list[Label]
    standardised: bool  # so the columns can share a scale
    caption: Caption


@dataclass(frozen=True)
class Pairs:
    values: Array  # (rows, columns)
    labels: list[Label]
    groups: Groups
    caption: Caption


@dataclass(frozen=True)
class Spread:
    deviations: Array
    labels: list[Label]
    x_title: Message
    caption: Caption


def series(model: Model, columns: Any = None, view: str = "data") -> Series:
    check_choice(view, ("data", "standardized"), "--view")
    fit, standardised = fit_of(model), view == "standardized"
    rows, shown = shown_rows(model, _SERIES_ROWS), shown_columns(fit, _SERIES_COLUMNS, columns)
    values = _standardised(fit, rows.values) if standardised else rows.values
    units = Message("standardised") if standardised else fit.recipe.units(IN_ITS_OWN_UNITS)
    if fit.recipe.changes:
        title = Message("Each column's {basis}, {units}", basis=fit.recipe.basis, units=units)
    else:
        title = Message("Each column, {units}", units=units)
    caption = captioned(title, steps_remark(fit), shown.remark, rows.remark)
    return Series(rows.along, values[:, shown.positions], shown.labels, standardised, caption)


def pairs(model: Model, columns: Any = None, view: str = "data", n_components: int | None = None) -> Pairs:
    check_choice(view, ("data", "standardized", "reconstruction"), "--view")
    fit = fit_of(model)
    rows, shown = shown_rows(model, _PAIRS_ROWS), shown_columns(fit, _PAIRS_COLUMNS, columns)
    count = fit.count(n_components, 1)
    if len(shown.positions) < 2:
        raise DataError("Pairs need at least 2 columns.")
    if view == "reconstruction":
        values = fit.projection(count).reconstruct(rows.values)
        title = Message("Pairs of columns, rebuilt from {count:# component|# components}", count=count)
    elif view == "standardized":
        values, title = _standardised(fit, rows.values), Message("Pairs of columns, standardised")
    else:
        values, title = rows.values, Message("Pairs of columns")
    caption = captioned(title, steps_remark(fit), shown.remark, rows.remark)
    return Pairs(values[:, shown.positions], shown.labels, row_groups(fit, rows), caption)


def _standardised(fit: Fit, values: Array) -> Array:
    """Whether or not the fit scaled them."""
    scaling = fit.scaling
    return (values - scaling.centre) / np.where(scaling.spread > 0, scaling.spread, 1.0)


def spread(model: Model, columns: Any = None) -> Spread:
    fit = fit_of(model)
    deviations = fit.scaling.spread
    ranks = np.argsort(np.argsort(deviations))
    extremity = np.abs(ranks - (len(deviations) - 1) / 2)
    shown = shown_columns(fit, _SPREAD_COLUMNS, columns, extremity, Message("that vary most and least"))
    if fit.recipe.changes:
        x_title = Message("standard deviation of {basis}", basis=fit.recipe.basis)
    else:
        x_title = Message("standard deviation, {units}", units=fit.recipe.units(IN_EACH_COLUMNS_UNITS))
    if fit.recipe.image_shape:
        advice = Message("Pixels share one unit, so images are usually not scaled.")
    else:
        advice = quoting(scaling_advice(fit.scaling, fit.columns))
    caption = captioned(Message("How much each column varies"), advice, steps_remark(fit), shown.remark)
    return Spread(deviations[shown.positions], shown.labels, x_title, caption)
