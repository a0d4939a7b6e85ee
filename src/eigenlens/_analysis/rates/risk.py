"""A portfolio's risk, in the units that were analysed, whether or not the fit was scaled."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.covariance import covariance_times
from eigenlens._analysis.rates.portfolio_input import Book, Holdings, book_of
from eigenlens._analysis.rates.risk_units import horizon_of, on_basis, remarks_on_rows
from eigenlens._arguments import check_count, check_probability
from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._model.model import Model, has_rows, is_weighted, rows_of, state_of
from eigenlens._model.state import FittedState, component_names
from eigenlens._prepare.new_rows.checks import at_fitted_interval
from eigenlens._prepare.new_rows.settled import are_levels, dense_rows
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences

_FEWEST_IN_TAIL = 5


def risk(
    model: Model, exposures: Holdings | None = None, n_components: int | None = None, *, dv01: Holdings | None = None
) -> pd.DataFrame:
    """A portfolio's `variance` and `share` by component. With the last row, "remainder", they sum to wᵀΣw.

    Args:
        exposures: The profit from a rise of 1 in each column: by name, for every column in order, or as a file.
        dv01: In its place, the loss from a rise of 1 bp in each yield. It needs a model of differences, in percent.
    """
    fit = state_of(model)
    book, count = _book_at_risk(fit, exposures, dv01), fit.count(n_components)
    parts = _variances(model, book, count)
    table = pd.DataFrame({"variance": parts, "share": parts / parts.sum()}, [*component_names(count), "remainder"])
    table.attrs["factor_exposures"] = _factor_exposures(fit, book, count)
    horizon = horizon_of(fit) if fit.recipe.changes else Message("the whole period")
    template = "The standard deviation is in {unit}, over {horizon}. The variances are in the square of that."
    stated = Message(template, unit=book.unit, horizon=horizon)
    return on_basis(table, fit, stated, _estimates_remark(fit), *book.remarks, unit=book.unit, horizon=horizon)


def value_at_risk(
    model: Model,
    exposures: Holdings | None = None,
    *,
    dv01: Holdings | None = None,
    level: float = 0.99,
    horizon: int = 1,
    data: Any = None,
) -> pd.DataFrame:
    """The `normal` and `historical` value at risk, `var`, and `expected_shortfall`, as positive losses.

    `.attrs["factor_exposures"]` is the profit from one standard deviation of each kept component, over one row.

    Args:
        exposures: As for `risk`, and likewise `dv01`.
        level: The chance that the loss is no greater.
        horizon: A number of rows. All four figures grow with its square root.
        data: The rows for the historical figures, if not the fitted ones. A loaded model needs them.
    """
    fit = state_of(model)
    check_probability(level, "level", 0.99)
    check_count(horizon, "horizon", 1)
    if level <= 0.5:
        raise DataError(
            f"{option('level')} is the chance that the loss is no greater, such as 0.99, so it cannot be {level:g}."
        )
    if not fit.recipe.changes and fit.settled.levels:
        raise DataError(
            f"Value at risk is of moves, and this model is of levels.\nFit again with {option('changes', 'diff')}."
        )
    book, normal = _book_at_risk(fit, exposures, dv01), NormalDist()
    deviation, quantile = _variances(model, book, fit.kept).sum() ** 0.5, normal.inv_cdf(level)
    historical, remark = _historical(model, book, level, data)
    figures = np.array([[deviation * quantile, deviation * normal.pdf(quantile) / (1 - level)], historical])
    table = pd.DataFrame(figures * horizon**0.5, ["normal", "historical"], ["var", "expected_shortfall"])
    table.attrs["factor_exposures"] = _factor_exposures(fit, book, fit.kept)
    span = horizon_of(fit, horizon)
    template = "Losses are in {unit}, over {horizon}, at a level of {level:exact percent}."
    stated = Message(template, unit=book.unit, horizon=span, level=level)
    remarks = stated, remark, *_assumptions(model, horizon), _estimates_remark(fit), *book.remarks
    return on_basis(table, fit, *remarks, unit=book.unit, horizon=span)


def _book_at_risk(fit: FittedState, exposures: Holdings | None, dv01: Holdings | None) -> Book:
    fit.layout.require_numbers("A portfolio's risk is")
    if dv01 is not None and exposures is None and not fit.recipe.changes:
        raise DataError(
            f"{option('dv01')} needs a model of differences: this one is of levels, whose spread is not the risk of"
            f" any period.\nFit again with {option('changes', 'diff')}. If the rows are changes already, pass -100"
            f" times each DV01 to {option('exposures')}."
        )
    return book_of(fit, exposures, dv01)


def _variances(model: Model, book: Book, count: int) -> Array:
    """From each of the first components, and then from all the rest."""
    fit, weights = state_of(model), book.exposures
    variances = (weights @ fit.moves) ** 2
    if fit.holds_all:
        remainder = variances[count:].sum()
    else:
        remainder = max(float(weights @ covariance_times(model, weights[:, None])[:, 0]) - variances[:count].sum(), 0.0)
    parts = np.append(variances[:count], remainder)
    if not parts.sum():
        raise DataError("The portfolio has no variance: every exposure is zero or to a constant column.")
    return parts


def _factor_exposures(fit: FittedState, book: Book, count: int) -> dict[str, float]:
    """Under the names that `shock` takes, so that a curve's have a fixed meaning."""
    profits = book.exposures @ fit.moves[:, :count]
    return {
        shape or f"PC{k + 1}": float(profit * (fit.named_components[shape].sign if shape else 1))
        for k, (shape, profit) in enumerate(zip(fit.shapes, profits, strict=False))
    }


def _historical(model: Model, book: Book, level: float, data: Any) -> tuple[list[float], Message]:
    if data is None and not has_rows(model):
        return [np.nan, np.nan], Message("A saved model holds no rows, so the historical figures need the data too.")
    rows, held, parts, estimated = rows_of(model, data), book.exposures != 0, [], 0
    if data is not None and not state_of(model).recipe.changes:
        _check_moves(state_of(model), rows)
    for table in rows.tables(split=True):
        parts.append(-to_host(table.values) @ book.exposures)
        estimated += int(table.estimated_cells[:, held].any(axis=1).sum())
    losses = np.concatenate(parts)
    losses = losses[~np.isnan(losses)]
    if not len(losses):
        raise DataError("The data has no rows with values, so there is no historical loss.")
    var = float(np.quantile(losses, level))
    tail = losses[losses >= var]
    template = "The historical figures are of {rows:# row|# rows}, of which {tail:# lies|# lie} in the tail."
    dates = None if rows.table is None else rows.table.dates
    return [var, float(tail.mean())], sentences(
        Message(template, rows=len(losses), tail=len(tail)),
        Message("So few give only a rough figure.") if len(tail) < _FEWEST_IN_TAIL else None,
        None if dates is None or np.isnat(dates).any() else _span(dates),
        Message("{count:# row has|# rows have} estimated cells.", count=estimated) if estimated else None,
        *(() if data is None else remarks_on_rows(rows)),
    )


def _check_moves(fit: FittedState, rows: Dataset) -> None:
    """For a model whose rows were moves already."""
    at_fitted_interval(rows, fit.settled.habits.interval, fit.recipe)
    if (some := dense_rows(rows.head)) is not None and are_levels(some.by_date().values):
        raise DataError(f"{rows.head.origin} holds levels, and this model was fitted on moves.\nPass their moves.")


def _span(dates: Array) -> Message:
    first, last = pd.Timestamp(dates.min()), pd.Timestamp(dates.max())
    return Message("The rows run from {first:label} to {last:label}.", first=first, last=last)


def _estimates_remark(fit: FittedState) -> Message | None:
    if fit.imputer is None:
        return None
    return Message("The fit estimated some gaps, which understates the risk of the columns that had them.")


def _assumptions(model: Model, horizon: int) -> Iterator[Message]:
    fit = state_of(model)
    yield Message("The normal figures take a mean of zero and the whole variance, remainder included.")
    if horizon > 1:
        yield Message("Those of one row were multiplied by √{count}, as for independent moves.", count=horizon)
    if not fit.recipe.changes:
        yield Message("Each row was taken as one period's move.")
    if is_weighted(model):
        yield Message("The normal figures follow the fit's weights; the historical ones count every row alike.")
    if fit.robust_result is not None and fit.robust_result.set_aside:
        yield Message("The robust fit set the largest moves aside, so the normal figures understate the risk.")
