"""Bringing prepared rows into memory."""

from __future__ import annotations

import operator
from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens._memory import require_memory
from eigenlens._prepare.rows import dataset
from eigenlens._prepare.rows.dataset import Dataset, Operation, Pending, prepared, unchanged_table
from eigenlens._table.table import Table, concatenate

_MOST_ADDED_CELLS = 1 << 22  # to a batch that is read from a file


def loaded(rows: Dataset, job: str) -> Dataset:
    """With all the prepared rows in memory. `job` is what needs them, for the refusal if they do not fit."""
    if rows.table is not None:
        return rows
    if rows.held is None:
        table = prepared(rows.pending.operations, rows.source.load(rows.memory, job))
    else:
        require_memory(2 * rows.size, rows.memory, job)
        table = _gathered_in_place(rows, len(rows.held)) if isinstance(rows.head.values, np.ndarray) else gathered(rows)
    inputs = replace(rows.inputs, may_change=rows.inputs.may_change or rows.source.may_change)
    return replace(rows, held=rows.pending.with_dates_read(table), pending=Pending(), inputs=inputs)


def gathered(rows: Dataset, reduced: Operation = unchanged_table) -> Table:
    """All the prepared rows as one table, or what `reduced` leaves of each batch."""
    return concatenate(rows.fold(partial(_listed, reduced), operator.add, split=False))


def _gathered_in_place(rows: Dataset, most: int) -> Table:
    """As `gathered`, without holding the batches beside their copy."""
    values = np.empty((most, len(rows.head.names)), rows.head.values.dtype)
    shells, filled = [], 0
    for table in rows.tables():
        values[filled : filled + len(table)] = table.values
        shells.append(table.without_values())
        filled += len(table)
    return replace(concatenate(shells), values=values[:filled], names=rows.head.names)


def widened(rows: Dataset, operation: Operation, count: int) -> Dataset:
    """`rows.then`, for an operation that adds so many columns, and so could make a small table a huge one."""
    if rows.held is None and not rows.distributed and len(rows.head) * count > _MOST_ADDED_CELLS:
        rows = loaded(rows, "Coding so many categories")  # its batches can then be cut to size
    if rows.table is not None and 8 * len(rows.table) * count <= dataset.SMALL:
        return rows.then(operation)
    pending = replace(rows.pending.then(operation), added_columns=count)
    return replace(rows, pending=pending, missing=rows.missing.uncounted())


def _listed(operation: Operation, table: Table) -> list[Table]:
    return [operation(table)]
