"""Rows on their way through the steps: held in memory, or read and prepared again on every pass."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._core.backend import is_host, is_sparse, to_host
from eigenlens._core.blocks import spans
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.threads import thread_map, thread_spans
from eigenlens._prepare.rows.missing_counts import MissingCounts, MissingValues
from eigenlens._prepare.rows.read_dates import ReadDates
from eigenlens._sources.source import Source, Summary
from eigenlens._table.table import Array, Table
from eigenlens._text.notes import Note

Operation = Callable[[Table], Table]

# A table up to this many bytes is copied freely. A larger one is prepared a batch at a time.
SMALL = 4 << 20
# A batch stays in a core's cache, unless the table is so wide that merging the batches' summaries would dominate.
_BATCH_CELLS, _MOST_BATCHES = 1 << 17, 64
# No more than this many cells are made dense at once.
_PIECE_CELLS = 1 << 21
_HEAD_ROWS = 1000
# Wider files are loaded where they fit, since the solvers for wide data need many passes.
_WIDEST_STREAMED = 2000
_MOST_LATE_NOTES = 100


@dataclass(frozen=True)
class Pending:
    """What remains to be done to each batch."""

    operations: tuple[Operation, ...] = ()
    keeps_rows: bool = True  # none of them leaves a row out
    n_rows: int | None = None  # how many rows they leave, once a fit has counted them
    added_columns: int = 0
    # Only a whole column says whether the day or the month comes first, so streamed dates are read once gathered.
    dating: ReadDates | None = None

    def then(self, operation: Operation) -> Pending:
        return replace(self, operations=(*self.operations, operation))

    def with_dates_read(self, table: Table) -> Table:
        return table if self.dating is None else self.dating(table)


@dataclass(frozen=True)
class OutsideInputs:
    """What the rows rest on that is not ours."""

    may_change: bool = False  # they are the caller's array, or a mapped file
    watch: Callable[[], None] | None = None  # called before each pass, to raise if they have
    side_paths: tuple[Path, ...] = ()  # other files that were read, such as a sample sheet


@dataclass(frozen=True, eq=False)
class Dataset:
    """Missing values that are to be imputed are still NaN here."""

    source: Source
    held: Table | None  # None if the rows are read from the source on every pass
    memory: int
    training: bool  # these are the rows that the steps learn from
    pending: Pending = Pending()
    missing: MissingValues = field(default_factory=MissingValues)
    inputs: OutsideInputs = OutsideInputs()
    weight_factor: float = 1.0
    weight_spectrum: RowSpectrum | None = None  # of weights that are no repeats
    before_changes: Table | None = None  # the levels, if these rows are their changes
    notes: tuple[Note, ...] = ()
    late_notes: dict[Note, None] = field(default_factory=dict)  # what passes met after the head, as a row of totals

    @classmethod
    def of(cls, source: Source, memory: int, training: bool) -> Dataset:
        held = source.resident
        if held is None and not _should_stream(source, memory):
            held = source.load(memory, f"Loading {source.paths[0].name if source.paths else 'the data'}")
        if training and source.may_change and held is not None and held.size <= SMALL and is_host(held.values):
            values = held.values.copy() if is_sparse(held.values) else np.array(held.values, order="K")
            return cls(source, replace(held, values=values), memory, training)
        return cls(source, held, memory, training, inputs=OutsideInputs(source.may_change))

    @property
    def table(self) -> Table | None:
        """All the prepared rows, if they are in memory."""
        return None if self.pending.operations else self.held

    @cached_property
    def head(self) -> Table:
        """The first prepared rows; all of them if they are in memory."""
        if self.held is None:
            return prepared(self.pending.operations, self.source.head)
        count = min(len(self.held), _HEAD_ROWS, self._batch_rows)
        return (
            prepared(self.pending.operations, self.held.take(slice(0, count))) if self.pending.operations else self.held
        )

    @cached_property
    def n_rows(self) -> int:
        if self.held is not None and (self.pending.keeps_rows or not self.pending.operations):
            return len(self.held)
        return self.fold(len, operator.add, split=False) if self.pending.n_rows is None else self.pending.n_rows

    @property
    def size(self) -> int:
        """Roughly the bytes that the prepared rows take, at most."""
        if self.held is None:
            return self.source.size
        return self.head.size * len(self.held) // len(self.head) if len(self.head) else self.held.size

    @property
    def all_notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys((*self.head.notes, *self.late_notes, *self.notes)))

    @property
    def distributed(self) -> bool:
        return self.held is None and self.source.distributed

    def noting(self, code: str, template: str, /, **values: Any) -> Dataset:
        return replace(self, notes=(*self.notes, Note(code, template, **values)))

    def then(self, operation: Operation, copies: bool = True) -> Dataset:
        """With `operation` done to the rows now or, where that would read or copy many, on each pass."""
        table = self.table
        if table is not None and not (copies and table.size > SMALL and is_host(table.values)):
            return replace(self, held=operation(table), missing=self.missing.uncounted())
        return replace(self, pending=self.pending.then(operation), missing=self.missing.uncounted())

    def filtered(self, operation: Operation) -> Dataset:
        """`then`, for an operation that may leave rows out."""
        rows = self.then(operation)
        return replace(rows, pending=replace(rows.pending, keeps_rows=False))

    def counted(self) -> Dataset:
        """With its missing values counted."""
        if self.missing.counts is not None:
            return self
        return self.knowing(counts=self.fold(MissingCounts.of, MissingCounts.merge, split=False))

    def knowing(self, **missing: Any) -> Dataset:
        """With these facts about its missing values."""
        return replace(self, missing=replace(self.missing, **missing))

    def knowing_length(self, n_rows: int) -> Dataset:
        return replace(self, pending=replace(self.pending, n_rows=n_rows))

    def only(self, table: Table) -> Dataset:
        """Just these rows, which were gathered from here."""
        missing = MissingValues(self.missing.absent)
        return Dataset(
            self.source, table, self.memory, self.training, missing=missing, weight_factor=self.weight_factor
        )

    def verify(self) -> None:
        """Raise ChangedError unless the rows are as they were."""
        if self.held is None or self.inputs.may_change:
            self.source.verify()
        if self.inputs.watch is not None:
            self.inputs.watch()

    def tables(self, split: bool = False) -> Iterator[Table]:
        """The prepared rows in order. `split` keeps each table small enough to be made dense."""
        self.verify()
        if self.held is None:
            raw = self.source.tables()
        else:
            raw = self._batches(slice(0, len(self.held))) if self.pending.operations else iter([self.held])
        for table in map(partial(_prepared_and_noted, self.pending.operations, self.late_notes), raw):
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
        late_notes = {} if self.distributed else self.late_notes
        each = partial(_summarised, summarise, partial(_prepared_and_noted, self.pending.operations, late_notes))
        shares = self.thread_shares()
        if shares is None:
            return self.source.fold(each, merge)
        return reduce(merge, thread_map(lambda tables: reduce(merge, map(each, tables)), shares))

    def thread_shares(self) -> list[Iterator[Table]] | None:
        """A run of unprepared batches for each thread, if the rows can be reached in any order."""
        if self.held is not None:
            return [self._batches(span) for span in thread_spans(len(self.held), self.held.size // 8)]
        if self.source.n_rows is None:
            return None
        return self.source.shares(len(thread_spans(self.source.n_rows, self.source.size // 8)))

    def weights_of(self, table: Table) -> Array:
        return weights_of(table, self.weight_factor)

    @property
    def _batch_rows(self) -> int:
        assert self.held is not None
        n_rows, width = len(self.held), len(self.held.names) + self.pending.added_columns
        cached = _BATCH_CELLS * 8 * n_rows // max(self.held.size + 8 * n_rows * self.pending.added_columns, 1)
        return max(cached, min(n_rows // _MOST_BATCHES, 8 * width), 1)

    def _batches(self, rows: slice) -> Iterator[Table]:
        assert self.held is not None
        return map(self.held.take, list(spans(rows.stop, self._batch_rows, rows.start)) or [rows])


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


def _prepared_and_noted(operations: Sequence[Operation], late_notes: dict[Note, None], table: Table) -> Table:
    table = prepared(operations, table)
    if len(late_notes) < _MOST_LATE_NOTES:
        late_notes.update(dict.fromkeys(table.notes))
    return table


def _summarised(summarise: Callable[[Table], Summary], prepare: Operation, table: Table) -> Summary:
    return summarise(prepare(table))


def _over_pieces(
    step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary], table: Table
) -> Summary:
    return reduce(merge, map(step, pieces(table)))


def unchanged_table(table: Table) -> Table:
    return table
