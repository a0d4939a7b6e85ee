"""The data itself: its columns over the rows, in pairs, and their spreads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.fit.notes import scaling_advice
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting
from eigenlens._views.score_plot.groups import Groups, row_groups
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import fitted_statistics_remark, left_out_remark
from eigenlens._views.shared.sample_rows import RowAxis, ShownRows, shown_rows
from eigenlens._views.shared.select_columns import ShownColumns, shown_columns
from eigenlens._views.shared.terms import uncentred_remark
from eigenlens._views.shared.units import IN_EACH_COLUMNS_UNITS, IN_ITS_OWN_UNITS, basis_remark, steps_remark

_SERIES_ROWS, _SERIES_COLUMNS = 5000, 14
_PAIRS_ROWS, _PAIRS_COLUMNS = 3000, 8
_SPREAD_COLUMNS = 30
_ONE_UNIT_SPREADS = 20
_SCALING_BY_KIND = {"grid": Message("Pixels share one unit, so images are usually not scaled.")}


@dataclass(frozen=True)
class Series:
    along: RowAxis
    values: Array  # (rows, columns), with NaN for an estimated cell
    labels: list[Label]
    one_unit: bool  # so the columns are to share a scale
    caption: Caption


@dataclass(frozen=True)
class Pairs:
    values: Array  # (rows, columns), with NaN for an estimated cell
    labels: list[Label]
    groups: Groups
    one_unit: bool  # so all axes are to have one scale
    caption: Caption


@dataclass(frozen=True)
class Spread:
    deviations: Array
    labels: list[Label]
    x_title: Message
    caption: Caption


def series(model: Model, columns: Any = None, view: str = "data") -> Series:
    check_choice(view, ("data", "standardized"), "view")
    fit = state_of(model)
    return series_of(
        fit, shown_rows(model, _SERIES_ROWS), shown_columns(fit, _SERIES_COLUMNS, columns), view == "standardized"
    )


def series_of(fit: FittedState, rows: ShownRows, shown: ShownColumns, standardised: bool = False) -> Series:
    values = _standardised(fit, rows.measured) if standardised else rows.measured
    one_unit = standardised or _share_a_unit(fit, shown.positions)
    own = Message("on one scale") if one_unit else IN_ITS_OWN_UNITS
    units = Message("standardised") if standardised else fit.recipe.units(own)
    if fit.recipe.changes:
        title = Message("Each column's {basis}, {units}", basis=fit.recipe.basis, units=units)
    else:
        title = Message("Each column, {units}", units=units)
    caption = _values_caption(fit, title, rows, shown, standardised)
    return Series(rows.along, values[:, shown.positions], shown.labels, one_unit, caption)


def pairs(model: Model, columns: Any = None, view: str = "data", n_components: int | None = None) -> Pairs:
    check_choice(view, ("data", "standardized", "reconstruction"), "view")
    if n_components is not None and view != "reconstruction":
        raise DataError(f"In the pairs, {option('n_components')} goes with {option('view', 'reconstruction')}.")
    fit = state_of(model)
    rows, shown = shown_rows(model, _PAIRS_ROWS), shown_columns(fit, _PAIRS_COLUMNS, columns)
    count = fit.count(n_components, 1)
    if len(shown.positions) < 2:
        raise DataError("Pairs need at least 2 columns.")
    if view == "reconstruction":
        values = np.where(rows.estimated, np.nan, fit.projection(count).reconstruct(rows.values))
        title = Message("Pairs of columns, rebuilt from {count:# component|# components}", count=count)
    elif view == "standardized":
        values, title = _standardised(fit, rows.measured), Message("Pairs of columns, standardised")
    else:
        values, title = rows.measured, Message("Pairs of columns")
    one_unit = view == "standardized" or _share_a_unit(fit, shown.positions)
    caption = _values_caption(fit, title, rows, shown, view == "standardized")
    return Pairs(values[:, shown.positions], shown.labels, row_groups(fit, rows), one_unit, caption)


def _values_caption(
    fit: FittedState, title: Message, rows: ShownRows, shown: ShownColumns, standardised: bool = False
) -> Caption:
    return captioned(
        title,
        basis_remark(fit),
        uncentred_remark(fit) if standardised else None,
        steps_remark(fit),
        left_out_remark(rows.estimated[:, shown.positions]),
        shown.remark,
        rows.remark,
    )


def _share_a_unit(fit: FittedState, positions: Array) -> bool:
    """Maturities, wavelengths, pixels and relative changes do, and unscaled columns of like spread."""
    if fit.layout.ordered or fit.recipe.changes in ("relative", "log"):
        return True
    spreads = fit.scaling.spread[positions]
    return not fit.scaling.scaled and bool(
        spreads.max() <= _ONE_UNIT_SPREADS * spreads[spreads > 0].min(initial=np.inf)
    )


def _standardised(fit: FittedState, values: Array) -> Array:
    """Whether or not the fit scaled them."""
    scaling = fit.scaling
    return (values - scaling.centre) / np.where(scaling.spread > 0, scaling.spread, 1.0)


def spread(model: Model, columns: Any = None) -> Spread:
    fit = state_of(model)
    deviations = fit.scaling.spread
    ranks = np.argsort(np.argsort(deviations))
    extremity = np.abs(ranks - (len(deviations) - 1) / 2)
    shown = shown_columns(fit, _SPREAD_COLUMNS, columns, extremity, Message("that vary most and least"))
    measure = Message("standard deviation" if fit.request.center else "root mean square")
    if fit.recipe.changes:
        x_title = Message("{measure} of {basis}", measure=measure, basis=fit.recipe.basis)
    else:
        x_title = Message("{measure}, {units}", measure=measure, units=fit.recipe.units(IN_EACH_COLUMNS_UNITS))
    advice = _SCALING_BY_KIND.get(fit.layout.kind) or quoting(
        scaling_advice(fit.scaling, fit.layout, fit.request.center)
    )
    caption = captioned(
        Message("How much each column varies"), advice, steps_remark(fit), fitted_statistics_remark(model), shown.remark
    )
    return Spread(deviations[shown.positions], shown.labels, x_title, caption)
