"""The rule for rows with gaps: keep them to be estimated, drop them, or refuse them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import MissingCounts, is_finite, usable_rows
from eigenlens._prepare.steps.base import Constants, Record, RowStep
from eigenlens._table.column_names import original_column
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message

Missing = Literal["impute", "drop", "error"]


@dataclass(frozen=True)
class IncompleteRows(RowStep):
    """Rows that are empty throughout are left out under every rule."""

    missing: Missing
    in_sequence: bool = False  # a later step compares each row with its neighbours
    dropped: int = 0  # how many training rows had gaps and were left out

    def apply(self, rows: Dataset) -> Dataset:
        if rows.missing.absent:
            return rows
        # An array has no labels to show which rows went, so the empty rows of a new one stay, and score NaN.
        keep_empty = rows.source.returns_arrays and not rows.training and not self.in_sequence
        may_drop = self.missing == "drop" or not keep_empty
        if rows.held is None and not rows.training:  # counting first would read the file twice
            usable = partial(self._usable_and_noted, keep_empty)
            return rows.filtered(usable).knowing(dropped=True) if may_drop else rows.then(usable)

        rows = rows.counted()
        counts = rows.missing.counts
        assert counts is not None
        lost = counts.n_empty * may_drop + counts.n_incomplete * (self.missing == "drop")
        rows = self._noted_for_training(rows, counts) if rows.training else self._noted_for_new(rows, counts, lost)
        operation = partial(usable_rows, missing=self.missing, keep_empty=keep_empty)
        if lost:
            rows = rows.filtered(operation).knowing(dropped=True)
        elif self.missing == "error" and (counts.n_incomplete or counts.n_empty):
            rows = rows.then(operation)  # which names the first gap
        if self.missing != "impute":
            return rows.knowing(absent=True, counts=None)
        left = replace(counts, n_empty=0 if lost else counts.n_empty)
        return rows.knowing(counts=left, absent=not (left.n_empty or left.n_incomplete))

    def _noted_for_training(self, rows: Dataset, counts: MissingCounts) -> Dataset:
        if counts.n_empty:
            rows = rows.noting("empty_rows", "Left out {count:# row|# rows} with no values.", count=counts.n_empty)
        if not counts.n_incomplete or self.missing != "drop":
            return rows
        worst = original_column(rows.head.names[int(counts.gaps.argmax())])
        if counts.n_rows - counts.n_incomplete < 2:
            raise DataError(
                f"{rows.head.origin}: fewer than 2 rows are complete; {worst} has the most gaps.\nEstimate the"
                f" gaps, or leave out the emptiest columns with {option('exclude')}.",
                options={"missing": "impute"},
            )
        return rows.noting(
            "dropped_rows",
            "Left out {count:# row|# rows} with gaps ({share:percent}); {worst} has the most gaps.",
            count=counts.n_incomplete,
            share=counts.n_incomplete / counts.n_rows,
            worst=worst,
        )

    def _noted_for_new(self, rows: Dataset, counts: MissingCounts, lost: int) -> Dataset:
        if lost:
            rows = rows.noting(
                "dropped_rows", "Left out {count:# row|# rows} with {lack}.", count=lost, lack=self._lack
            )
        if counts.n_incomplete and self.missing == "impute":
            template = (
                "{count:# row with gaps was|# rows with gaps were} scored from the cells present; {worst} has the most"
                " gaps."
            )
            worst = original_column(rows.head.names[int(counts.gaps.argmax())])
            rows = rows.noting("imputed", template, count=counts.n_incomplete, worst=worst)
        return rows

    def _usable_and_noted(self, keep_empty: bool, table: Table) -> Table:
        """For a batch of a stream, whose notes can have no counts."""
        usable = usable_rows(table, self.missing, keep_empty)
        if len(usable) < len(table):
            usable = usable.noting("dropped_rows", "Left out the rows with {lack}.", lack=self._lack)
        if not is_finite(usable.values) and MissingCounts.of(usable).n_incomplete:
            usable = usable.noting("imputed", "Rows with gaps were scored from the cells present.")
        return usable

    @property
    def _lack(self) -> Message:
        return Message("gaps") if self.missing == "drop" else Message("no values")

    def on_array(self, values: Array) -> Array | None:
        return values if np.isfinite(values).all() else None

    def constants_before(self, constants: Constants) -> Constants:
        return constants

    def describe(self) -> Message | None:
        return Message("Observations with missing values were excluded.") if self.dropped else None

    def record(self) -> IncompleteRecord:
        return IncompleteRecord(self.missing, self.in_sequence, self.dropped)


class IncompleteRecord(Record, frozen=True, tag="gaps"):
    missing: Missing
    in_sequence: bool
    dropped: int

    def step(self) -> IncompleteRows:
        return IncompleteRows(self.missing, self.in_sequence, self.dropped)
