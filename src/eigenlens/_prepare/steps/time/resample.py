"""Keeping the last row of each week, month, quarter or year."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._prepare.rows.dataset import Dataset, take_rows
from eigenlens._prepare.rows.read_dates import calendar_dates
from eigenlens._prepare.steps.base import Constants, Record, RowStep, Undo, unchanged
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message

Period = Literal["week", "month", "quarter", "year"]

_NAMES = {"week": Message("week"), "month": Message("month"), "quarter": Message("quarter"), "year": Message("year")}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_A_MONDAY = np.datetime64("1970-01-05")


@dataclass(frozen=True)
class Every(RowStep):
    """Of rows in date order. Weeks run from Monday to Sunday, and a row keeps its own date."""

    needs_all_rows = "Keeping the last row of each period"

    period: Period

    def apply(self, rows: Dataset) -> Dataset:
        kept = rows.then(self._last_rows, copies=False)
        template = "Kept the last row of each {period}: {kept:count} of {total:count}."
        return kept.noting("every", template, period=_NAMES[self.period], kept=kept.n_rows, total=rows.n_rows)

    def _last_rows(self, table: Table) -> Table:
        numbers = self._numbered(calendar_dates(table, f"{option('every')} needs"))
        return take_rows(table, np.flatnonzero(np.diff(numbers, append=numbers[-1:] + 1)))

    def _numbered(self, dates: Array) -> Array:
        if self.period == "week":
            return (dates.astype("M8[D]") - _A_MONDAY).astype(np.int64) // 7
        return dates.astype("M8[M]").astype(np.int64) // _MONTHS_IN[self.period]

    def undoing(self, columns: Sequence[Hashable]) -> Undo:
        return unchanged

    def constants_before(self, constants: Constants) -> Constants:
        return constants

    def describe(self) -> Message:
        return Message("The last observation of each {period} was used.", period=_NAMES[self.period])

    def record(self) -> EveryRecord:
        return EveryRecord(self.period)


class EveryRecord(Record, frozen=True, tag="every"):
    period: Period

    def step(self) -> Every:
        return Every(self.period)
