"""Weights that halve every so many rows, back from the last."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

import msgspec
import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import OrderError
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.weights_and_groups import weight_totals
from eigenlens._prepare.steps.base import Record, TrainingStep
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message


@dataclass(frozen=True)
class HalfLifeWeights(TrainingStep):
    """It weighs the training rows, and does nothing to new ones."""

    halflife: float

    def apply(self, rows: Dataset) -> Dataset:
        if not rows.training:
            return rows
        rows = loaded(rows, f"Weighting by {option('halflife')}")
        weight_totals(rows)  # which checks the user's own
        table = rows.head
        weights = weights_of(table, 1.0) * 0.5 ** (_ages(table) / self.halflife)
        faded = replace(rows.then(lambda each: replace(each, weights=weights), copies=False), missing=rows.missing)
        return faded.noting(
            "halflife",
            "Weights halve every {halflife:g} rows, back from the {last}. The fit is about as certain as one of"
            " {rows:# equal row|# equal rows}.",
            halflife=self.halflife,
            last=Message("last row" if table.dates is None else "latest date"),
            rows=round(np.nansum(weights) ** 2 / (np.nansum(weights**2) or 1.0)),
        )

    def describe(self) -> Message:
        return Message("Weights decayed exponentially, with a half-life of {halflife:g} rows.", halflife=self.halflife)

    def record(self) -> HalfLifeRecord:
        return HalfLifeRecord(self.halflife)


class HalfLifeRecord(Record, frozen=True, tag="halflife"):
    halflife: Annotated[float, msgspec.Meta(ge=1)]

    def step(self) -> HalfLifeWeights:
        return HalfLifeWeights(self.halflife)


def _ages(table: Table) -> Array:
    """How many rows are later than each."""
    if table.date_fault:
        raise table.date_fault.error(OrderError)
    if (dates := table.instants) is None:
        return np.arange(len(table))[::-1]
    if (undated := np.isnat(dates)).any():
        raise OrderError(
            f"{table.place(int(undated.argmax()))} has no date, which {option('halflife')} needs.\nAdd the date or"
            " remove the row."
        )
    return len(table) - np.searchsorted(np.sort(dates), dates, side="right")
