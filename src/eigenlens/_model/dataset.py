"""Prepared rows, held whole or prepared again on every pass."""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenlens._core.backend import HOST, Array, Backend, backend_of, to_host
from eigenlens._core.blocks import Block, Blocks, rounding_of, spans
from eigenlens._model.gaps import weight_totals
from eigenlens._model.recipe import WEIGHT
from eigenlens._sources.source import Source, Summary
from eigenlens._sources.table import Table, concatenate
from eigenlens._text.notes import Note

Step = Callable[[Table], Table]

_RANK = "\0rank"


@dataclass(frozen=True)
class Dataset:
    """Gaps that are to be estimated are still NaN here."""

    source: Source
    table: Table | None  # all the prepared rows, unless they stream
    steps: tuple[Step, ...] = ()  # what prepares each streamed batch
    notes: tuple[Note, ...] = ()
    weight_factor: float = 1.0
    complete: bool = False  # known to have no gaps
    keeps_rows: bool = True  # no step leaves a row out

    def then(self, step: Step) -> Dataset:
        if self.table is not None:
            return replace(self, table=step(self.table))
        return replace(self, steps=(*self.steps, step))

    def noting(self, code: str, message: str) -> Dataset:
        return replace(self, notes=(*self.notes, Note(code, message)))

    @property
    def head(self) -> Table:
        return self.table if self.table is not None else prepared(self.steps, self.source.head)

    @property
    def all_notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys((*self.head.notes, *self.source.later_notes, *self.notes)))

    @property
    def home(self) -> Backend:
        """The backend that the user's array lives on."""
        return HOST if self.source.resident is None else backend_of(self.source.resident.values)

    def tables(self, cells: int | None = None) -> Iterator[Table]:
        """The rows in order, in tables of at most about `cells` cells."""
        for table in (
            [self.table] if self.table is not None else map(partial(prepared, self.steps), self.source.tables())
        ):
            yield from [table] if cells is None else pieces(table, cells)

    def fold(self, step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary]) -> Summary:
        if self.table is not None:
            return step(self.table)
        steps = self.steps
        return self.source.fold(lambda table: step(prepared(steps, table)), merge)

    def blocks(self, backend: Backend | None = None) -> Blocks:
        factor, backend = self.weight_factor, backend or self.home

        def block(table: Table) -> Block:
            return Block(table.values, table.others[WEIGHT] * factor if WEIGHT in table.others else None, backend)

        if self.table is not None:
            whole = block(self.table)
            return Blocks.of(whole.values, whole.weights, backend)
        head = self.head
        return Blocks(
            len(head.names),
            lambda step, merge: self.fold(lambda table: step(block(table)), merge),
            rounding_of(head.values),
            threaded=not self.source.distributed,
        )

    def weighted(self) -> Dataset:
        """With weights checked and, unless all are whole numbers, rescaled to mean 1."""
        if WEIGHT not in self.head.others:
            return self
        total, count, fractional = self.fold(weight_totals, operator.add)
        return replace(self, weight_factor=count / total if fractional else 1.0)

    def weights_of(self, table: Table) -> Array:
        return weights_of(table, self.weight_factor)

    def top(self, count: int, rank: Callable[[Table], Array]) -> Table:
        """The rows that rank highest, on the host and in their own order."""

        def best(table: Table) -> Table:
            keys = table.others[_RANK]
            return table if len(keys) <= count else table.take(np.sort(np.argpartition(-keys, count)[:count]))

        def step(table: Table) -> Table:
            keys = np.concatenate([rank(piece) for piece in pieces(table, 1 << 21)])
            chosen = best(
                replace(table, values=np.empty((len(table), 0)), others={_RANK: keys}, lines=0, labels=None, parts=None)
            )
            rows = chosen.line_numbers
            host = (
                table
                if isinstance(table.values, np.ndarray) or hasattr(table.values, "nnz")
                else replace(table, values=to_host(table.values))
            )
            taken = host.take(rows)
            return replace(taken, values=to_host(taken.values), others={**taken.others, _RANK: keys[rows]})

        chosen = self.fold(step, lambda first, second: best(concatenate([first, second])))
        return replace(chosen, others={name: cells for name, cells in chosen.others.items() if name != _RANK})

    def sample(self, count: int) -> Table:
        """The same random rows on every call; all of them if there are no more than `count`."""
        return self.top(count, _random_ranks)


def prepared(steps: tuple[Step, ...], table: Table) -> Table:
    for step in steps:
        table = step(table)
    return table


def pieces(table: Table, cells: int) -> Iterator[Table]:
    rows = max(1, cells // len(table.names))
    return iter([table]) if len(table) <= rows else (table.take(span) for span in spans(len(table), rows))


def weights_of(table: Table, factor: float) -> Array:
    return table.others[WEIGHT] * factor if WEIGHT in table.others else np.ones(len(table))


def _random_ranks(table: Table) -> Array:
    first = int(table.line_numbers[0]) if len(table) else 0
    return np.random.default_rng([zlib.crc32(table.origin.encode(errors="replace")), first]).random(len(table))
