"""Turning a table whose variables are in rows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenlens._core.backend import is_sparse
from eigenlens._errors import DataError
from eigenlens._prepare.columns.guess_roles import Labelling, guess_labelling
from eigenlens._prepare.columns.match_columns import Selection
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.base import Label, Record, Step, label, labels
from eigenlens._table.column_names import Names, made_distinct
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Table
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Transpose(Step):
    needs_all_rows = "Transposing"
    note_if_already_reshaped = Note(
        "not_transposed", "The new data already has the variables in columns, so it was not transposed."
    )

    exclude: tuple[Hashable, ...] = ()  # columns that are not observations, in new data too
    index: Hashable | None = None  # the column of the variables' names
    # The columns of the training table that became rows. New data has others, so this is not saved.
    fitted: Selection | None = None

    def apply(self, rows: Dataset) -> Dataset:
        selection = self.fitted if rows.training and self.fitted else self._observations(rows)
        return rows.then(partial(_transposed, selection), copies=False)

    @property
    def label_columns(self) -> tuple[Hashable, ...]:
        return (self.index,)

    def _observations(self, rows: Dataset) -> Selection:
        table, labelling = rows.head, Labelling()
        names = Names(table.all_names, table.origin)
        excluded = {names.get(name) for name in self.exclude}
        if rows.source.kind == "table":
            free = [name for name in table.all_names if name not in excluded]
            labelling = guess_labelling(table, free, rows.source.options.date_format)
        index = None if self.index is None else names.get(self.index)
        index = labelling.index if index is None else index
        skipped = {*excluded, *labelling.identifiers, index}
        positions = [at for at, name in enumerate(table.names) if name not in skipped]
        if not positions:
            raise DataError(f"{table.origin} has no numeric column.")
        return Selection([table.names[at] for at in positions], positions, index)

    def record(self) -> TransposeRecord:
        return TransposeRecord(labels(self.exclude), label(self.index))


class TransposeRecord(Record, frozen=True, tag="transpose"):
    exclude: list[Label]
    index: Label = None

    def step(self) -> Transpose:
        return Transpose(tuple(self.exclude), self.index)


def _transposed(selection: Selection, table: Table) -> Table:
    """The selected columns as rows, and the row labels as column names."""
    import pandas as pd

    chosen, origin = selection.taken_from(table), f"{table.origin}, transposed"
    names: Sequence[Hashable] = range(len(chosen))
    notes: list[Note] = []
    if chosen.labels is not None:
        names = [
            f"row {line}" if pd.isna(label) else label
            for label, line in zip(chosen.labels, chosen.line_numbers, strict=True)
        ]
        names, notes = made_distinct(names, table.origin)
    values = chosen.values.T.tocsr() if is_sparse(chosen.values) else chosen.values.T
    row_labels = None if isinstance(chosen.names, range) else pd.Index(list(chosen.names))
    # A text file with no names either way: its variables are called as they would be if they stood in columns.
    nameless = chosen.labels is None and not table.findings.headed and row_labels is not None
    if nameless:
        names, row_labels = [f"V{at + 1}" for at in range(len(chosen))], pd.Index(np.add(selection.positions, 1))
    group_names = (
        made_distinct([*names, *(row.name for row in table.findings.label_rows)], origin)[0][len(names) :]
        if table.findings.label_rows
        else []
    )
    groups = {
        name: np.array([row.labels.get(column) or None for column in chosen.names], dtype=object)
        for name, row in zip(group_names, table.findings.label_rows, strict=True)
    }
    order = [*names, *groups] if groups else None
    findings = replace(chosen.findings.for_reshaped(names, chosen.names), headed=not nameless)
    return Table(values, names, RowPlaces((origin,)), groups, order, findings, (*table.notes, *notes), row_labels)
