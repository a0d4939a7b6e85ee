"""Gathering some of the rows. Which ones depends on their order alone, never on how they are stored or named."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset, Operation, prepared, take_rows
from eigenlens._table.table import Table, concatenate
from eigenlens._text.wording import quoted


def seeded(seed: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise DataError(f"seed takes a whole number from 0, not {quoted(seed)}.") from None


def sample(rows: Dataset, count: int) -> Table:
    """The same `count` random rows on every call, in their own order; all of them if there are no more."""
    return rows_at(rows, sample_positions(count, rows.n_rows))


def quick_sample(rows: Dataset, count: int) -> Table:
    """As `sample`, but without a pass: unless the rows are in an array, they are the first ones."""
    if rows.held is None or not isinstance(rows.held.values, np.ndarray):
        return rows.head.take(slice(0, min(count, len(rows.head))))
    some = rows.held if len(rows.held) <= count else rows.held.take(sample_positions(count, len(rows.held)))
    return prepared(rows.pending.operations, some)


def first_rows(rows: Dataset, count: int, narrow: Operation) -> Table:
    """Up to `count`, by date if they have dates. `narrow` makes each batch small before it is gathered."""
    return rows_at(rows.then(narrow), np.arange(min(count, rows.n_rows))).by_date()


def sample_positions(count: int, n_rows: int) -> Array:
    if n_rows <= count:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, count, replace=False))


def sample_with_leaders(
    rows: Dataset, positions: Array, count: int, rank: Callable[[Table], Array]
) -> tuple[Table, Array]:
    """The rows at these positions and the `count` highest in each of `rank`'s columns, in order, with their positions.

    It takes one pass, in order, unless the rows are on a cluster.
    """
    if rows.distributed:
        best = rows.fold(partial(_Leaders.of, rank, count), partial(_Leaders.merge, count=count))
        positions = np.union1d(positions, best.positions)
        return rows_at(rows, positions), positions
    parts, found, best = [], [], None
    for table in rows.tables(split=True):
        start, own = 0 if best is None else best.n_rows, _Leaders.of(rank, count, table)
        best = own if best is None else best.merge(own, count)
        first, stop = np.searchsorted(positions, [start, start + len(table)])
        found.append(np.union1d(positions[first:stop], best.positions[best.positions >= start]))
        part = take_rows(table, found[-1] - start)
        parts.append(replace(part, values=to_host(part.values)))
    assert best is not None
    candidates = np.concatenate(found)
    kept = np.flatnonzero(np.isin(candidates, positions) | np.isin(candidates, best.positions))
    table = concatenate(parts).take(kept)
    return rows.pending.with_dates_read(table), candidates[kept]


def rows_at(rows: Dataset, positions: Array) -> Table:
    """The rows at these ascending positions: dense, on the host, and with their dates."""
    if rows.distributed:
        rows.verify()
        source: Any = rows.source
        lengths = source.by_partition([partial(_length, rows.pending.operations)] * len(source.partitions))
        starts = np.cumsum([0, *lengths])
        edges = np.searchsorted(positions, starts)
        own = [positions[first:stop] - start for first, stop, start in zip(edges, edges[1:], starts, strict=False)]
        table = concatenate(source.by_partition([partial(_picked, rows.pending.operations, part) for part in own]))
    else:
        table = _picked((), positions, rows.tables())
    return rows.pending.with_dates_read(table)


@dataclass(frozen=True)
class _Leaders:
    """The best of `n_rows` consecutive rows."""

    n_rows: int
    positions: Array
    ranks: Array  # (rows, rankings)

    @classmethod
    def of(cls, rank: Callable[[Table], Array], count: int, table: Table) -> _Leaders:
        return cls(len(table), np.arange(len(table)), rank(table)).best(count)

    def best(self, count: int) -> _Leaders:
        if len(self.ranks) <= count:
            return self
        kept = np.unique(np.argpartition(-self.ranks, count, axis=0)[:count])
        return _Leaders(self.n_rows, self.positions[kept], self.ranks[kept])

    def merge(self, later: _Leaders, count: int) -> _Leaders:
        positions = np.concatenate([self.positions, later.positions + self.n_rows])
        return _Leaders(self.n_rows + later.n_rows, positions, np.concatenate([self.ranks, later.ranks])).best(count)


def _length(operations: Sequence[Operation], tables: Iterable[Table]) -> int:
    return sum(len(prepared(operations, table)) for table in tables)


def _picked(operations: Sequence[Operation], positions: Array, tables: Iterable[Table]) -> Table:
    parts, start = [], 0
    for table in map(partial(prepared, operations), tables):
        first, stop = np.searchsorted(positions, [start, start + len(table)])
        part = take_rows(table, positions[first:stop] - start)
        parts.append(replace(part, values=to_host(part.values)))
        start += len(table)
        if stop == len(positions):
            break
    return concatenate(parts)
