"""Taking some columns of a table, without a copy where they are neighbours."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenlens._core.backend import Array, backend_of, is_sparse
from eigenlens._core.column_view import ColumnView
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._table.table import Table


def with_columns(rows: Dataset, positions: Sequence[int], names: Sequence[Hashable]) -> Dataset:
    choice = TakeColumns(positions, names)
    if rows.table is not None and is_sparse(rows.table.values):
        return rows.then(choice, copies=False)  # its solvers need the whole matrix
    return rows.then(choice, copies=not choice.is_run)


@dataclass(frozen=True)
class TakeColumns:
    positions: Sequence[int]
    names: Sequence[Hashable]

    @cached_property
    def is_run(self) -> bool:
        """Whether the columns are neighbours in order, so that taking them copies nothing."""
        run = range(self._first, self._first + len(self.positions))
        return self.positions == run or list(self.positions) == list(run)

    @property
    def _first(self) -> int:
        return next(iter(self.positions), 0)

    @cached_property
    def _indices(self) -> Array:
        return np.asarray(self.positions, np.intp)

    def __call__(self, table: Table) -> Table:
        values, first, count = table.values, self._first, len(self.positions)
        if self.is_run:
            values = values if count == values.shape[1] else values[:, first : first + count]
        elif isinstance(values, np.ndarray):
            values = ColumnView(values, self._indices).gathered()
        elif is_sparse(values):
            values = values[:, self._indices]
        else:
            backend = backend_of(values)
            with backend.active():
                positions = backend.xp.asarray(list(self.positions), device=backend.device)
                values = backend.xp.take(values, positions, axis=1)
        estimated = None if table.estimated is None else table.estimated[:, self._indices]
        return replace(table, values=values, names=self.names, estimated=estimated)
