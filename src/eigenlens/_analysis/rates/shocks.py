"""Scenarios: moves of components, moves of some columns, or the move of a past date."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.covariance import covariance_times
from eigenlens._analysis.rates.portfolio_input import Amounts, Holdings, book_of, given_moves, numbers
from eigenlens._analysis.rates.risk_units import horizon_of, on_basis
from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.state import FittedState, component_names
from eigenlens._prepare.columns.maturities import SHAPE_MEANINGS, SHAPE_NAMES
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.read_dates import calendar_dates, period_of, period_text
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import said
from eigenlens._text.wording import counted, in_sentence, listed, quoted, shown_label

# Past this condition number of their correlations, some of the given columns are one.
_ALIKE = 1e12

Scenario = tuple[Array, list[Message]]  # each column's move, and what to say of it


def shock(
    model: Model,
    components: Amounts | None = None,
    *,
    given: Amounts | None = None,
    replay: Any = None,
    data: Any = None,
    exposures: Holdings | None = None,
    dv01: Holdings | None = None,
) -> pd.DataFrame:
    """Each column's `move` in a scenario and, for a portfolio, its `exposure` and `pnl`.

    Args:
        components: Standard deviations by component, such as `{"PC1": 2}`, `[2, -1]` or `{"slope": -1}`. A positive
            level raises yields, a slope steepens the curve and a curvature lifts the belly. PC1 keeps its own sign.
        given: Moves of some columns, such as `{"10Y": 0.25}` or `{"10Y": "25bp"}`. The rest make their likeliest move.
        replay: A date, whose move from the row before is repeated. It is among the fitted rows, or in `data`.
        exposures: As for `risk`, and likewise `dv01`. `.pnl.sum()` is the portfolio's profit.
    """
    fit = state_of(model)
    fit.layout.require_numbers("A shock is")
    if sum(kind is not None for kind in (components, given, replay)) != 1:
        raise DataError(
            f"A shock takes either {option('components')}, in standard deviations, or {option('given')} moves of some"
            f" columns, or a date to {option('replay')}."
        )
    if data is not None and replay is None:
        raise DataError(f"A shock takes data only to {option('replay')} one of its dates.")
    if components is not None:
        move, remarks = _of_components(fit, components)
    else:
        move, remarks = _likeliest(model, given) if replay is None else _replayed(model, replay, data)
    frame = pd.DataFrame({"move": move}, fit.column_index())
    if exposures is None and dv01 is None:
        return on_basis(frame, fit, *remarks)
    book = book_of(fit, exposures, dv01)
    frame["exposure"], frame["pnl"] = book.exposures, book.exposures * move + 0.0
    stated = Message("Profit and loss are in {unit}.", unit=book.unit)
    return on_basis(frame, fit, *dict.fromkeys(map(str, [*remarks, stated, *book.remarks])), unit=book.unit)


def _meaning_of(fit: FittedState, name: str) -> Message:
    """Of a positive move of a named component."""
    shape = fit.named_components[name]
    template = "Positive {name} means {meaning}, and is {sign}PC{number} in this fit."
    sign = "+" if shape.sign > 0 else "-"
    return Message(
        template, name=SHAPE_NAMES[name], meaning=SHAPE_MEANINGS[name], sign=sign, number=shape.component + 1
    )


def _of_components(fit: FittedState, amounts: Any) -> Scenario:
    size = Message("A standard deviation is that of the levels over the whole period.")
    if fit.recipe.changes:
        size = Message("A standard deviation is that of {horizon}.", horizon=horizon_of(fit))
    if not hasattr(amounts, "items"):
        deviations = numbers(amounts, "components")
        return fit.moves[:, : fit.count(len(deviations))] @ deviations, [size]
    pairs, deviations, used = list(amounts.items()), np.zeros(len(fit.eigenvalues)), {}
    numbered = {name: k for k, name in enumerate(component_names(len(deviations)))}
    shapes: dict[Hashable, str] = {
        spelling: name for name in fit.named_components for spelling in (name, str(SHAPE_NAMES[name]))
    }
    names = Names([*numbered, *shapes], "The model")
    for (name, _), number in zip(pairs, numbers([amount for _, amount in pairs], "components"), strict=True):
        found = names.get(f"PC{name}" if str(name).isdecimal() else name)
        if found in numbered:
            deviations[numbered[found]] += number
        elif found in shapes:
            shape = fit.named_components[shapes[found]]
            deviations[shape.component] += shape.sign * number
            used[shapes[found]] = _meaning_of(fit, shapes[found])
        else:
            known = [f"PC1 to PC{len(deviations)}", *(f"PC{k + 1} is {own}" for k, own in enumerate(fit.shapes) if own)]
            raise DataError(f"No component is called {quoted(name)}. There are {'; '.join(known)}.")
    return fit.moves @ deviations, [*used.values(), size]


def _likeliest(model: Model, given: Any) -> Scenario:
    rates = given_moves(state_of(model), given)
    if not len(rates.amounts):
        raise DataError(f"{option('given')} needs the move of at least one column.")
    covariances = covariance_times(model, rates.mixes)
    among, spread = rates.mixes.T @ covariances, state_of(model).scaling.spread @ rates.mixes
    if not spread.all() or np.linalg.cond(among / np.outer(spread, spread)) > _ALIKE:
        raise DataError(
            f"The {option('given')} columns never moved apart in the data, or never moved, so no move is likeliest."
            " Give fewer."
        )
    move = covariances @ np.linalg.solve(among, rates.amounts)
    columns, exact = np.nonzero(rates.mixes == 1)
    move[columns] = rates.amounts[exact]
    return move, list(rates.remarks)


def _replayed(model: Model, date: Any, data: Any) -> Scenario:
    fit, text = state_of(model), period_text(date, "replay") or ""
    rows = loaded(rows_of(model, data), "Replaying a date")
    table = rows.head.by_date()
    dates, values, estimated = (
        calendar_dates(table, f"{option('replay')} needs"),
        to_host(table.values),
        table.estimated_cells,
    )
    if not fit.recipe.changes:
        dates, values, estimated = dates[1:], np.diff(values, axis=0), estimated[1:] | estimated[:-1]
    start, end = period_of(text, "replay")
    found = np.flatnonzero((start <= dates) & (dates < end))
    if len(found) > 1:
        raise DataError(
            f"{table.origin} has {counted(len(found), 'move')} in {text}. Give {option('replay')} the date of one."
        )
    if not len(found):
        near = [shown_label(pd.Timestamp(day)) for day in (*dates[dates < start][-1:], *dates[dates >= end][:1])]
        raise DataError(
            f"There is no move on {text} in {in_sentence(table.origin)}."
            + (f"\nTry {listed(near, last='or')}." if near else "")
        )
    (row,) = found
    remarks = [Message("This is the move to {date:label} from the row before.", date=pd.Timestamp(dates[row]))]
    remarks += [Message("{note}", note=said(note)) for note in rows.all_notes if note.code == "unlike_size"]
    if estimated[row].any():
        names = [fit.columns[at] for at in np.flatnonzero(estimated[row])]
        remarks.append(Message("It was estimated for {names:list}, where there is a gap.", names=names))
    return values[row].astype(np.float64), remarks
