"""A table as the rules for doubts see it, and the options that would leave parts of it out."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenlens._prepare.rows.dataset import Dataset, prepared
from eigenlens._prepare.rows.match_labels import as_texts, row_labels
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import Advice
from eigenlens._text.messages import Message
from eigenlens._text.wording import shown_label

# A larger table is judged by a sample, which has both its ends, since that is where odd rows gather.
_JUDGED_WHOLE, _SAMPLED_CELLS = 1_000_000, 100_000
_FEWEST_SAMPLED_ROWS, _ROWS_AT_EACH_END = 8, 3


@dataclass(frozen=True, eq=False)
class TableUnderCheck:
    rows: Dataset  # with the columns chosen, and no cell changed yet
    as_read: Table  # the first rows or all, with the columns that are not analysed too
    roles: ChooseColumns
    columns_named: bool  # the user chose the columns, so none is in doubt
    has_lines: bool
    spoken_for: frozenset[Hashable] = frozenset()  # text columns to which the user gave a role
    will_turn: bool = False  # its columns are to become the rows
    was_turned: bool = False
    sampled: bool = False  # `rows` holds only some

    def detached(self) -> TableUnderCheck:
        """The rules run only when the notes are asked for, by which time the caller's array may have changed."""
        if (
            not self.rows.inputs.may_change
            or self.rows.held is None
            or not isinstance(self.rows.held.values, np.ndarray)
        ):
            return self
        table = _sample(self.rows)
        return replace(self, rows=self.rows.only(table), sampled=len(table) < len(self.rows.held))

    @cached_property
    def _judged(self) -> tuple[Table, bool]:
        rows, held = self.rows, self.rows.held
        if held is None or not isinstance(held.values, np.ndarray):
            return rows.head, False
        if held.values.size <= _JUDGED_WHOLE:
            return prepared(rows.pending.operations, held), not self.sampled
        return _sample(rows), False

    @property
    def table(self) -> Table:
        return self._judged[0]

    @property
    def is_whole(self) -> bool:
        return self._judged[1]

    @cached_property
    def values(self) -> Array:
        """With NaN for whatever is not finite."""
        values = np.asarray(self.table.values, np.float64)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def lowest(self) -> Array:
        return np.fmin.reduce(self.values)

    @cached_property
    def highest(self) -> Array:
        return np.fmax.reduce(self.values)

    @cached_property
    def whole(self) -> Array:
        """Which columns hold only whole numbers."""
        return np.asarray(~(self.values % 1 > 0).any(axis=0))

    @cached_property
    def analysed(self) -> Array:
        """Which columns will not be left out for their gaps."""
        gaps = np.isnan(self.values)
        gaps = gaps[~gaps.all(axis=1)]
        return np.asarray((2 * gaps.sum(axis=0) <= len(gaps)) | self.columns_named | self.will_turn)

    def cells(self, column: int) -> Array:
        """Without the gaps."""
        return self.values[~np.isnan(self.values[:, column]), column]

    def names(self, columns: Sequence[int]) -> list[Hashable]:
        return [self.table.names[at] for at in columns]

    def without_columns(self, names: Sequence[Hashable]) -> Advice:
        """They stay in view as supplementary columns, except where they would have become rows."""
        return {"exclude" if self.will_turn else "supplementary": list(names)}

    def without_rows(self, positions: Sequence[int]) -> Advice:
        table = self.table
        if self.has_lines:
            return {"skip_rows": sorted(table.line_numbers[list(positions)].tolist())}
        labels = as_texts(row_labels(table))
        chosen = labels[list(positions)].tolist()
        only_those = all(chosen) and np.isin(labels, chosen).sum() == len(chosen)
        return {"drop_rows": chosen} if only_those and not self.will_turn else {}

    def row_name(self, position: int) -> Message:
        line, labels = int(self.table.line_numbers[position]), self.table.labels
        if labels is None or labels[position : position + 1].to_flat_index().hasnans:
            return Message("row {line}", line=line)
        template = "row {line} ({label:quoted})" if self.has_lines else "{label:quoted}"
        return Message(template, line=line, label=shown_label(labels[position]))


def _sample(rows: Dataset) -> Table:
    assert rows.held is not None
    total = len(rows.held)
    count = min(total, max(_SAMPLED_CELLS // max(len(rows.held.names), 1), _FEWEST_SAMPLED_ROWS))
    ends = np.arange(min(_ROWS_AT_EACH_END, total))
    positions = np.unique(np.concatenate([np.linspace(0, total - 1, count).astype(int), ends, total - 1 - ends]))
    return prepared(rows.pending.operations, rows.held.take(positions))
