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
    """Rows that are empty throughout are left out of a fit under every rule. Among new rows, they stay empty."""

    missing: Missing
    in_sequence: bool = False  # a later step compares each row with its neighbours
    dropped: int = 0  # how many training rows had gaps and were left out

    def apply(self, rows: Dataset) -> Dataset:
        if rows.missing.absent:
            return rows
        in_line = not rows.training and not self.in_sequence
        if rows.held is None and not rows.training:  # counting first would read the file twice
            usable = partial(self._usable_and_noted, in_line)
            return rows.then(usable) if in_line else rows.filtered(usable).knowing(dropped=True)

        rows = rows.counted()
        counts = rows.missing.counts
        assert counts is not None
        lost = counts.n_empty + counts.n_incomplete * (self.missing == "drop")
        rows = self._noted_for_training(rows, counts) if rows.training else self._noted_for_new(rows, counts, lost)
        operation = partial(usable_rows, missing=self.missing, in_line=in_line)
        if lost and not in_line:
            rows = rows.filtered(operation).knowing(dropped=True)
        elif self.missing != "impute" and counts.n_incomplete:
            rows = rows.then(operation)  # which empties the rows, or names the first gap
        if self.missing != "impute":
            return rows.knowing(absent=not (lost and in_line), counts=None)
        left = replace(counts, n_empty=counts.n_empty if in_line else 0)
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
            template = (
                "Left out {count:# row|# rows} with {lack}."
                if self.in_sequence
                else "There is no result for {count:# row|# rows} with {lack}."
            )
            rows = rows.noting("dropped_rows", template, count=lost, lack=self._lack)
        if counts.n_incomplete and self.missing == "impute":
            template = (
                "{count:# row with gaps was|# rows with gaps were} scored from the cells present; {worst} has the most"
                " gaps."
            )
            worst = original_column(rows.head.names[int(counts.gaps.argmax())])
            if (field := rows.source.field) is not None and isinstance(worst, int):
                worst = field.cell_names([worst])[0]
            rows = rows.noting("imputed", template, count=counts.n_incomplete, worst=worst)
        return rows

    def _usable_and_noted(self, in_line: bool, table: Table) -> Table:
        """For a batch of a stream, whose notes can have no counts."""
        usable = usable_rows(table, self.missing, in_line)
        if len(usable) < len(table):
            usable = usable.noting("dropped_rows", "Left out the rows with {lack}.", lack=self._lack)
        if is_finite(usable.values):
            return usable
        counts = MissingCounts.of(usable)
        if counts.n_empty:
            usable = usable.noting("dropped_rows", "There is no result for the rows with {lack}.", lack=self._lack)
        if counts.n_incomplete:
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
