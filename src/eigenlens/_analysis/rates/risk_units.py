"""What a portfolio's figures are measured on, and over how long."""

from __future__ import annotations

from typing import TypeVar

import pandas as pd

from eigenlens._model.noted_results import with_notes
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.time.changes import Changes
from eigenlens._prepare.steps.time.resample import Every
from eigenlens._text.languages import ENGLISH, speaking
from eigenlens._text.messages import Message

Labelled = TypeVar("Labelled", pd.Series, pd.DataFrame)

_DAY, _HOUR = 86_400, 3600
_TELLING_NOTES = (
    "unlike_size",
    "unused_options",
    "multiplied",
    "percent_cells",
    "date_order",
    "same_maturity",
    "every",
    "dropped_rows",
    "long_steps",
    "levels",
    "unused_levels",
)
_PERIODS = {
    "week": "{count:# week|# weeks}",
    "month": "{count:# month|# months}",
    "quarter": "{count:# quarter|# quarters}",
    "year": "{count:# year|# years}",
}


def on_basis(result: Labelled, fit: FittedState, *remarks: Message | str | None, **about: Message) -> Labelled:
    """With the basis, the notes and what is `about` it in its `attrs`."""
    with speaking(ENGLISH):  # programs read these
        result.attrs.update({name: str(text) for name, text in about.items()}, basis=str(fit.recipe.basis))
    with_notes(result, [remark for remark in (_basis_remark(fit), *remarks) if remark is not None])
    result.index.name = f"on {result.attrs['basis']}"
    return result


def horizon_of(fit: FittedState, count: int = 1) -> Message:
    """So many rows, as time where the model knows how far apart they are."""
    if (every := fit.recipe.find(Every)) is not None:
        return Message(_PERIODS[every.period], count=count)
    changes = fit.recipe.find(Changes)
    seconds = None if changes is None else changes.usual_seconds
    if seconds is None:
        return Message("{count:# row|# rows}", count=count)
    if abs(seconds - _DAY) <= _HOUR:
        return Message("{count:# day|# days}", count=count)
    return Message("{count:# row|# rows} of about {days:.3g} days", count=count, days=seconds / _DAY)


def _basis_remark(fit: FittedState) -> Message:
    recipe = fit.recipe
    basis = Message("{basis}, not levels" if recipe.changes else "{basis}, not changes", basis=recipe.basis)
    if recipe.changes_units:
        return Message("The model is of {basis}. {units}", basis=basis, units=recipe.units_remark)
    if recipe.keeps_units and not fit.in_percent:  # a curve's results name their own units
        return Message("The model is of {basis}, in the data's own units.", basis=basis)
    return Message("The model is of {basis}.", basis=basis)


def remarks_on_rows(rows: Dataset) -> list[str]:
    """The notes on some rows that bear on a portfolio's figures."""
    return [str(note) for note in rows.all_notes if note.code in _TELLING_NOTES]
