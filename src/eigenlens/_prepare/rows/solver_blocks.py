"""Prepared rows as the solvers take them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.backend import HOST, Array, Backend, backend_of, is_sparse, to_host
from eigenlens._core.blocks import Block, Blocks, rounding_of
from eigenlens._core.column_view import ColumnView
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS
from eigenlens._prepare.rows.dataset import Dataset, unchanged_table
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.take_columns import TakeColumns
from eigenlens._table.table import Table

# From this many rows for each column, the one-pass solver's matrices take under a quarter of the data's memory.
_BATCHED_FROM = 20
# Sparse rows this full and this narrow, as `top` leaves them, are solved in one pass as fast as by Lanczos.
_BATCHED_DENSITY, _WIDEST_BATCHED_SPARSE = 0.05, 3000


def blocks_of(rows: Dataset, device: Backend | None = None, in_batches: bool = False) -> Blocks:
    """Host rows are streamed through any `device`. `in_batches` is for a caller that will copy each block."""
    backend, factor = device or home_of(rows), rows.weight_factor

    def block(table: Table) -> Block:
        return Block(table.values, None if table.weights is None else table.weights * factor, backend)

    if in_batches and rows.table is not None:
        rows = replace(rows, pending=rows.pending.then(unchanged_table))
    if (table := _addressable(rows)) is not None:
        rows.verify()
        return Blocks.of(table.values, block(table).weights, backend)
    return Blocks(
        len(rows.head.names),
        lambda step, merge: rows.fold(lambda table: block(table).given_to(step), merge, split=False),
        rounding_of(rows.head.values),
        threaded=rows.thread_shares() is None and not rows.distributed,
    )


def home_of(rows: Dataset) -> Backend:
    """The backend that the user's array lives on."""
    return HOST if rows.source.resident is None else backend_of(rows.source.resident.values)


def corner(rows: Dataset, n_rows: int, n_columns: int) -> Array:
    """The first cells, up to so many, without preparing whole rows of a wide array."""
    table = _addressable(rows) or rows.head
    return to_host(table.values[: min(n_rows, len(table)), : min(n_columns, table.values.shape[1])])


def glance(rows: Dataset, n_rows: int, n_columns: int) -> Table:
    """A copy of the first rows, with up to so many columns from all along them."""
    table = _addressable(rows) or rows.head
    first = slice(0, min(n_rows, len(table)))
    return thinned(replace(table.without_values().take(first), values=table.values[first, :]), n_columns)


def thinned(table: Table, n_columns: int) -> Table:
    """With up to so many evenly spaced columns, which lose their names."""
    values = np.array(to_host(table.values[:, :: -(-table.values.shape[1] // n_columns)]), np.float64)
    return replace(table, values=values, names=range(values.shape[1]), estimated=None)


def can_be_copied(rows: Dataset) -> bool:
    """As every round of imputation does."""
    return not rows.distributed and 4 * rows.size <= rows.memory


def within_solvers_reach(rows: Dataset) -> Dataset:
    """Rows are prepared a batch at a time, unless a solver of many passes will need them whole."""
    if not rows.missing.absent:
        return loaded(rows, "Estimating gaps") if can_be_copied(rows) else rows
    if rows.held is None or _addressable(rows) is not None:
        return rows
    head, width = rows.head, len(rows.head.names)
    if is_sparse(head.values):
        full_enough = head.values.nnz >= _BATCHED_DENSITY * len(head) * width
        one_pass = full_enough and width <= min(len(rows.held), _WIDEST_BATCHED_SPARSE)
    else:
        one_pass = width <= HOLD_ALL_COLUMNS or len(rows.held) >= _BATCHED_FROM * width
    return rows if one_pass or 2 * rows.size > rows.memory else loaded(rows, "Preparing the rows")


def _addressable(rows: Dataset) -> Table | None:
    """All the rows, if the solvers can reach any cell, as those for wide data need to."""
    if rows.held is None or not rows.pending.operations:
        return rows.held
    if not isinstance(rows.held.values, np.ndarray):
        return None
    columns = np.arange(len(rows.held.names))
    for operation in rows.pending.operations:
        if not isinstance(operation, TakeColumns):
            return None
        columns = columns[operation.positions]
    return replace(rows.held, values=ColumnView(rows.held.values, columns))
