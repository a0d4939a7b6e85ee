"""Rows on their way through the steps: held in memory, or read and prepared again on every pass."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._core.backend import HOST, Backend, backend_of, is_host, is_sparse, to_host
from eigenlens._core.blocks import Block, Blocks, rounding_of, spans
from eigenlens._core.column_view import ColumnView
from eigenlens._core.threads import thread_map, thread_spans
from eigenlens._memory import require_memory
from eigenlens._prepare.dating import ReadDates
from eigenlens._prepare.gaps import Census
from eigenlens._sources.source import Source, Summary
from eigenlens._sources.table import Array, Table, concatenate
from eigenlens._text.notes import Note

Operation = Callable[[Table], Table]

# A table up to this many bytes is copied freely. A larger one is prepared a batch at a time.
SMALL = 4 << 20
# A batch stays in a core's cache, unless the table is so wide that merging the batches' summaries would dominate.
_BATCH_CELLS, _MOST_BATCHES = 1 << 17, 64
# No more than this many cells are made dense at once.
_PIECE_CELLS = 1 << 21
_HEAD_ROWS = 1000
_MOST_ADDED_CELLS = 1 << 22  # to a batch that is read from a file
# Wider files are loaded where they fit, since the solvers for wide data need many passes.
_WIDEST_STREAMED = 2000
_MOST_NOTES_HEARD = 100


@dataclass(frozen=True, eq=False)
class Dataset:
    """Gaps that are to be estimated are still NaN here."""

    source: Source
    held: Table | None  # None if the rows are read from the source on every pass
    memory: int
    training: bool  # these are the rows that the steps learn from
    pending: tuple[Operation, ...] = ()  # what remains to be done to each batch
    # Only a whole column says whether the day or the month comes first, so streamed dates are read once gathered.
    dating: ReadDates | None = None
    device: Backend | None = None  # host rows are streamed through it
    notes: tuple[Note, ...] = ()
    weight_factor: float = 1.0
    complete: bool = False  # known to have no gaps
    census: Census | None = None  # of the gaps, once they are counted
    known_rows: int | None = None  # how many prepared rows there are, once a fit has counted them
    keeps_rows: bool = True  # no pending operation leaves a row out
    chosen: bool = False  # the user chose some rows over others
    drops_gaps: bool = False  # rows may have been left out for their gaps
    borrowed: bool = False  # the rows may change without our knowing
    watch: Callable[[], None] | None = None  # called before each pass, to raise if they have
    side_paths: tuple[Path, ...] = ()  # other files that were read, such as a sample sheet
    before_changes: Table | None = None  # the levels, if these rows are their changes
    added_columns: int = 0  # by the pending operations
    heard: dict[Note, None] = field(default_factory=dict)  # what passes met after the head, such as a row of totals

    @classmethod
    def of(cls, source: Source, memory: int, training: bool) -> Dataset:
        held = source.resident
        if held is None and not _should_stream(source, memory):
            held = source.load(memory, f"Loading {source.paths[0].name}")
        if training and source.borrowed and held is not None and held.size <= SMALL and is_host(held.values):
            values = held.values.copy() if is_sparse(held.values) else np.array(held.values, order="K")
            return cls(source, replace(held, values=values), memory, training)
        return cls(source, held, memory, training, borrowed=source.borrowed)

    @property
    def table(self) -> Table | None:
        """All the prepared rows, if they are in memory."""
        return None if self.pending else self.held

    @cached_property
    def head(self) -> Table:
        """The first prepared rows; all of them if they are in memory."""
        if self.held is None:
            return prepared(self.pending, self.source.head)
        count = min(len(self.held), _HEAD_ROWS, self._batch_rows)
        return prepared(self.pending, self.held.take(slice(0, count))) if self.pending else self.held

    @cached_property
    def n_rows(self) -> int:
        if self.held is not None and (self.keeps_rows or not self.pending):
            return len(self.held)
        return self.fold(len, operator.add, split=False) if self.known_rows is None else self.known_rows

    @property
    def size(self) -> int:
        """Roughly the bytes that the prepared rows take, at most."""
        if self.held is None:
            return self.source.size
        return self.head.size * len(self.held) // len(self.head) if len(self.head) else self.held.size

    @property
    def has_gaps(self) -> bool:
        """False also where they have not been counted."""
        return not self.complete and self.census is not None and self.census.n_incomplete > 0

    @property
    def all_notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys((*self.head.notes, *self.heard, *self.notes)))

    @property
    def distributed(self) -> bool:
        return self.held is None and self.source.distributed

    @property
    def home(self) -> Backend:
        """The backend that the user's array lives on."""
        return HOST if self.source.resident is None else backend_of(self.source.resident.values)

    def noting(self, code: str, template: str, /, **values: Any) -> Dataset:
        return replace(self, notes=(*self.notes, Note(code, template, **values)))

    def then(self, operation: Operation, copies: bool = True) -> Dataset:
        """With `operation` done to the rows now or, where that would read or copy many, on each pass."""
        table = self.table
        if table is not None and not (copies and table.size > SMALL and is_host(table.values)):
            return replace(self, held=operation(table), census=None)
        return replace(self, pending=(*self.pending, operation), census=None)

    def filtered(self, operation: Operation) -> Dataset:
        """`then`, for an operation that may leave rows out."""
        return replace(self.then(operation), keeps_rows=False)

    def widened(self, operation: Operation, count: int) -> Dataset:
        """`then`, for an operation that adds so many columns, and so could make a small table a huge one."""
        rows = self
        if self.held is None and not self.distributed and len(self.head) * count > _MOST_ADDED_CELLS:
            rows = self.whole("Coding so many categories")  # its batches can then be cut to size
        if rows.table is not None and 8 * len(rows.table) * count <= SMALL:
            return rows.then(operation)
        return replace(rows, pending=(*rows.pending, operation), census=None, added_columns=count)

    def with_columns(self, positions: Sequence[int], names: Sequence[Hashable]) -> Dataset:
        choice = TakeColumns(positions, names)
        if self.table is not None and is_sparse(self.table.values):
            return self.then(choice, copies=False)  # its solvers need the whole matrix
        return self.then(choice, copies=not choice.is_run)

    def with_dates(self, dating: ReadDates) -> Dataset:
        return replace(self, dating=dating) if self.table is None else self.then(dating, copies=False)

    def dated(self, job: str) -> Dataset:
        """With the dates read in every batch: of all the rows at once, if their spelling could be read two ways."""
        if self.dating is None:
            return self
        if self.dating.suits_batches(self.head):
            return replace(self.then(self.dating, copies=False), dating=None)
        return self.whole(job)

    def counted(self) -> Dataset:
        """With its census."""
        return self if self.census is not None else replace(self, census=self.fold(Census.of, Census.merge, False))

    def whole(self, job: str) -> Dataset:
        """With all the prepared rows in memory. `job` is what needs them, for the refusal if they do not fit."""
        if self.table is not None:
            return self
        if self.held is None:
            table = prepared(self.pending, self.source.load(self.memory, job))
        else:
            require_memory(2 * self.size, self.memory, job)
            table = self._gathered_in_place() if isinstance(self.head.values, np.ndarray) else self.gathered()
        table = table if self.dating is None else self.dating(table)
        borrowed = self.borrowed or self.source.borrowed
        return replace(self, held=table, pending=(), added_columns=0, dating=None, borrowed=borrowed)

    def gathered(self, reduced: Operation | None = None) -> Table:
        """All the prepared rows as one table, or what `reduced` leaves of each batch."""
        return concatenate(self.fold(partial(_listed, reduced or _unchanged), operator.add, split=False))

    def _gathered_in_place(self) -> Table:
        """As `gathered`, without holding the batches beside their copy."""
        assert self.held is not None
        values = np.empty((len(self.held), len(self.head.names)), self.head.values.dtype)
        shells, filled = [], 0
        for table in self.tables():
            values[filled : filled + len(table)] = table.values
            shells.append(table.without_values())
            filled += len(table)
        return replace(concatenate(shells), values=values[:filled], names=self.head.names)

    def only(self, table: Table) -> Dataset:
        """Just these rows, which were gathered from here."""
        return Dataset(
            self.source, table, self.memory, self.training, weight_factor=self.weight_factor, complete=self.complete
        )

    def verify(self) -> None:
        """Raise ChangedError unless the rows are as they were."""
        if self.held is None or self.borrowed:
            self.source.verify()
        if self.watch is not None:
            self.watch()

    def tables(self, split: bool = False) -> Iterator[Table]:
        """The prepared rows in order. `split` keeps each table small enough to be made dense."""
        self.verify()
        if self.held is None:
            raw = self.source.tables()
        else:
            raw = self._batches(slice(0, len(self.held))) if self.pending else iter([self.held])
        for table in map(partial(_prepared_and_heard, self.pending, self.heard), raw):
            yield from pieces(table) if split else [table]

    def fold(
        self, step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary], split: bool = True
    ) -> Summary:
        """`step` on the prepared rows where they live, with the results merged in order. `split` is as for `tables`."""
        self.verify()
        summarise = partial(_over_pieces, step, merge) if split else step
        if self.table is not None:
            return summarise(self.table)
        # A worker is sent the operations, and never this object with its rows.
        heard = {} if self.distributed else self.heard
        each = partial(_summarised, summarise, partial(_prepared_and_heard, self.pending, heard))
        shares = self._shares()
        if shares is None:
            return self.source.fold(each, merge)
        return reduce(merge, thread_map(lambda tables: reduce(merge, map(each, tables)), shares))

    def _shares(self) -> list[Iterator[Table]] | None:
        """A run of unprepared batches for each thread, if the rows can be reached in any order."""
        if self.held is not None:
            return [self._batches(span) for span in thread_spans(len(self.held), self.held.size // 8)]
        if self.source.n_rows is None:
            return None
        return self.source.shares(len(thread_spans(self.source.n_rows, self.source.size // 8)))

    def blocks(self, in_batches: bool = False) -> Blocks:
        """The rows as the solvers take them. `in_batches` is for a caller that will copy each block."""
        backend, factor = self.device or self.home, self.weight_factor

        def block(table: Table) -> Block:
            return Block(table.values, None if table.weights is None else table.weights * factor, backend)

        if in_batches and self.table is not None:
            return replace(self, pending=(_unchanged,)).blocks()
        if (addressable := self._addressable) is not None:
            self.verify()
            return Blocks.of(addressable.values, block(addressable).weights, backend)
        return Blocks(
            len(self.head.names),
            lambda step, merge: self.fold(lambda table: block(table).given_to(step), merge, split=False),
            rounding_of(self.head.values),
            threaded=self._shares() is None and not self.distributed,
        )

    @property
    def is_addressable(self) -> bool:
        """Whether the solvers can reach any cell, as those for wide data need to."""
        return self._addressable is not None

    def corner(self, n_rows: int, n_columns: int) -> Array:
        """The first cells, up to so many, without preparing whole rows of a wide array."""
        table = self.head if self._addressable is None else self._addressable
        return to_host(table.values[: min(n_rows, len(table)), : min(n_columns, table.values.shape[1])])

    def weights_of(self, table: Table) -> Array:
        return weights_of(table, self.weight_factor)

    @property
    def _addressable(self) -> Table | None:
        if self.held is None or not self.pending:
            return self.held
        if not isinstance(self.held.values, np.ndarray):
            return None
        columns = np.arange(len(self.held.names))
        for operation in self.pending:
            if not isinstance(operation, TakeColumns):
                return None
            columns = columns[operation.positions]
        return replace(self.held, values=ColumnView(self.held.values, columns))

    @property
    def _batch_rows(self) -> int:
        assert self.held is not None
        n_rows, width = len(self.held), len(self.held.names) + self.added_columns
        cached = _BATCH_CELLS * 8 * n_rows // max(self.held.size + 8 * n_rows * self.added_columns, 1)
        return max(cached, min(n_rows // _MOST_BATCHES, 8 * width), 1)

    def _batches(self, rows: slice) -> Iterator[Table]:
        assert self.held is not None
        return map(self.held.take, list(spans(rows.stop, self._batch_rows, rows.start)) or [rows])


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


def prepared(operations: Sequence[Operation], table: Table) -> Table:
    for operation in operations:
        table = operation(table)
    return table


def take_rows(table: Table, positions: Array) -> Table:
    """On the host, since not every device's arrays can be picked by position. A sparse matrix stays sparse."""
    return (table if is_host(table.values) else replace(table, values=to_host(table.values))).take(positions)


def pieces(table: Table, cells: int = _PIECE_CELLS) -> Iterator[Table]:
    rows = max(1, cells // max(len(table.names), 1))
    return iter([table]) if len(table) <= rows else (table.take(span) for span in spans(len(table), rows))


def weights_of(table: Table, factor: float) -> Array:
    return np.ones(len(table)) if table.weights is None else table.weights * factor


def _should_stream(source: Source, memory: int) -> bool:
    return source.streams(memory) and (len(source.head.names) <= _WIDEST_STREAMED or not source.can_load(memory))


def _prepared_and_heard(operations: Sequence[Operation], heard: dict[Note, None], table: Table) -> Table:
    table = prepared(operations, table)
    if len(heard) < _MOST_NOTES_HEARD:
        heard.update(dict.fromkeys(table.notes))
    return table


def _summarised(summarise: Callable[[Table], Summary], prepare: Operation, table: Table) -> Summary:
    return summarise(prepare(table))


def _over_pieces(
    step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary], table: Table
) -> Summary:
    return reduce(merge, map(step, pieces(table)))


def _listed(operation: Operation, table: Table) -> list[Table]:
    return [operation(table)]


def _unchanged(table: Table) -> Table:
    return table
