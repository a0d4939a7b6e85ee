"""Each row's change from the one before."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import msgspec
import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import usable_rows
from eigenlens._prepare.steps.base import Constants, Label, Record, Step, labels
from eigenlens._table.intervals import spelled_interval
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.wording import counted, in_sentence

Kind = Literal["diff", "relative", "log"]

BASES = {"diff": Message("differences"), "relative": Message("relative changes"), "log": Message("log changes")}
# A change over more than this many usual intervals is a break in the series.
LONGEST_STEP = 10
_STEP_HINT = Message("To analyse the logs of the values themselves, use `steps='log'`.")
# The levels, the rows before and after, and the changes.
_COPIES = 4


@dataclass(frozen=True)
class Changes(Step):
    """Of rows that are in order. A change is labelled by its later row."""

    needs_all_rows = "Taking changes"

    kind: Kind
    usual_seconds: float | None = None  # between training rows; None if they had no dates
    supplementary: tuple[Hashable, ...] = ()  # other columns whose changes are taken
    size: float | None = None  # of the training levels, as `typical_size` gives it

    @classmethod
    def learned_from(cls, table: Table, kind: Kind, supplementary: tuple[Hashable, ...]) -> Changes:
        dated = table.dates is not None and len(table) > 1
        usual_seconds = float(np.median(_seconds_between(table))) if dated else None
        return cls(kind, usual_seconds, supplementary, typical_size(to_host(table.values)))

    def apply(self, rows: Dataset) -> Dataset:
        require_memory(_COPIES * 8 * len(rows.head) * len(rows.head.names), rows.memory, self.needs_all_rows)
        if rows.training and self.kind == "log" and rows.head.dates is None:
            rows = rows.noting(
                "undated_log_changes",
                ("`changes='log'` compares each row with the one before it. {hint}"),
                hint=_STEP_HINT,
            )
        return replace(rows.then(self._changes, copies=False), before_changes=rows.head)

    def _changes(self, table: Table) -> Table:
        if len(table) < 2:
            raise DataError(
                f"{table.origin} has {counted(len(table), 'usable row')}, and changes need at least 2.\nPass the"
                " day before too: in the same table, or as a second file, as in yesterday.csv today.csv or, in Python,"
                ' ["yesterday.csv", "today.csv"].'
            )
        levels, later = np.asarray(to_host(table.values), dtype=np.float64), self._rows_after_a_usual_step(table)
        self._refuse_undefined(table, levels, later)
        passive = {
            name: _finite_or_gap(self._change(cells, later))
            for name, cells in table.others.items()
            if name in self.supplementary and cells.dtype.kind != "O"
        }
        changed = table.take(later)
        changed = replace(changed, values=self._change(levels, later), others={**changed.others, **passive})
        template = "The analysis is of {basis} between rows, so the first row has no result."
        changed = changed.noting("changes", template, basis=BASES[self.kind])
        if skipped := len(table) - 1 - len(later):
            template = "Left out {count:# change that spans|# changes that span} over ten times the usual interval."
            changed = changed.noting("long_steps", template, count=skipped)
        return usable_rows(changed, "impute")  # two rows with no column in common have no change at all

    def _rows_after_a_usual_step(self, table: Table) -> Array:
        later = np.arange(1, len(table))
        if table.dates is None:
            return later
        seconds = _seconds_between(table)
        usual = float(np.median(seconds)) if self.usual_seconds is None else self.usual_seconds
        if seconds.min() > LONGEST_STEP * usual:
            raise DataError(
                f"The rows of {in_sentence(table.origin)} are at least {spelled_interval(seconds.min())} apart, but the"
                f" model is of changes over about {spelled_interval(usual)}.\nPass rows as frequent as the fitted ones."
            )
        return later[seconds <= LONGEST_STEP * usual]

    def _change(self, levels: Array, later: Array) -> Array:
        before, after = levels[later - 1].astype(np.float64), levels[later]
        with np.errstate(all="ignore"):
            change = after - before if self.kind == "diff" else (after - before) / before
            return np.log1p(change) if self.kind == "log" else change

    def _refuse_undefined(self, table: Table, levels: Array, later: Array) -> None:
        undefined: Array = np.zeros(levels.shape, bool)
        cause = "a log change needs values above zero"
        if self.kind == "relative":
            undefined[later - 1] = (levels[later - 1] == 0) & ~np.isnan(levels[later])
            cause = "a relative change from zero is undefined"
        elif self.kind == "log":
            undefined = levels <= 0
        if undefined.any():
            row, column = divmod(int(undefined.argmax()), undefined.shape[1])
            raise DataError(
                f"{table.place(row, table.names[column])} is {levels[row, column]:g}, and {cause}.\n"
                "Differences have no such limit."
                + (f" {_STEP_HINT}" if self.kind == "log" and table.dates is None else ""),
                options={"changes": "diff"},
            )

    def constants_before(self, constants: Constants) -> Constants:
        # Any level that stays the same has no change, and 1 suits every kind.
        return {name: 1.0 for name, change in constants.items() if change == 0}

    def describe(self) -> Message:
        return Message("The analysis used {basis} between consecutive observations.", basis=BASES[self.kind])

    def record(self) -> ChangesRecord:
        return ChangesRecord(self.kind, self.usual_seconds, labels(self.supplementary), self.size)


class ChangesRecord(Record, frozen=True, tag="changes"):
    kind: Kind
    usual_seconds: Annotated[float, msgspec.Meta(gt=0)] | None
    supplementary: list[Label]
    size: Annotated[float, msgspec.Meta(ge=0)] | None = None

    def step(self) -> Changes:
        return Changes(self.kind, self.usual_seconds, tuple(self.supplementary), self.size)


def typical_size(levels: Array) -> float:
    """The largest of the columns' mean absolute values."""
    known = np.isfinite(levels)
    parts = np.abs(np.where(known, levels, 0.0)) / np.maximum(known.sum(axis=0), 1)
    return float(parts.sum(axis=0).max(initial=0.0))


def _seconds_between(table: Table) -> Array:
    assert table.instants is not None
    return np.diff(table.instants) / np.timedelta64(1, "s")


def _finite_or_gap(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)
