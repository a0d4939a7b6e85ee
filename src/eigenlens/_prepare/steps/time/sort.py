"""Putting rows in date order."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenlens._errors import OrderError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.base import Constants, Record, RowStep
from eigenlens._table.table import Table
from eigenlens._text.messages import Message

Purpose = Literal["changes", "periods", "windows"]
_PURPOSES = {"changes": Message("changes"), "periods": Message("periods"), "windows": Message("windows")}


@dataclass(frozen=True)
class SortByDate(RowStep):
    needs_all_rows = "Sorting by date"

    purpose: Purpose  # what needs the order

    def apply(self, rows: Dataset) -> Dataset:
        return rows.then(self._sorted, copies=False)

    def _sorted(self, table: Table) -> Table:
        dates, purpose = table.instants, self.purpose
        if table.date_fault:
            raise table.date_fault.error(OrderError)
        if dates is None:
            template = "There are no dates, so {purpose} follow the order of the rows."
            return table.noting("file_order", template, purpose=_PURPOSES[purpose])
        if np.isnat(dates).any():
            raise OrderError(
                f"{table.place(int(np.isnat(dates).argmax()))} has no date, which {purpose} need.\nAdd the date or"
                " remove the row."
            )
        order = np.argsort(dates, kind="stable")
        if (repeats := np.flatnonzero(dates[order[1:]] == dates[order[:-1]])).size:
            first, second = order[repeats[0] : repeats[0] + 2].tolist()
            raise OrderError(
                f"{table.place(second)} repeats the date of row {table.line_numbers[first]}, so {purpose} have no"
                " order.\nKeep one row for each date."
            )
        if (order[1:] > order[:-1]).all():
            return table
        return table.take(order).noting("sorted", "The rows were sorted by date, oldest first.")

    def constants_before(self, constants: Constants) -> Constants:
        return constants

    def record(self) -> SortRecord:
        return SortRecord(self.purpose)


class SortRecord(Record, frozen=True, tag="sort"):
    purpose: Purpose

    def step(self) -> SortByDate:
        return SortByDate(self.purpose)
