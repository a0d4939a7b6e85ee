"""What every kind of input offers the fit."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from eigenlens._memory import require_memory
from eigenlens._sources.table import Table, concatenate
from eigenlens._text.notes import Note

Summary = TypeVar("Summary")

MOST_COLUMNS = 1_000_000  # of a text file or workbook
MOST_CELL_LENGTH = 131_072
# Files above this size are read in batches. Below it, loading costs less than reading twice.
STREAM_FROM = 64_000_000
# Told the name of a file and the share of it read so far; the command line draws a bar from this.
progress: ContextVar[Callable[[str, float], None]] = ContextVar("progress", default=lambda name, share: None)


@dataclass(frozen=True)
class ReadOptions:
    """Overrides of what would be guessed about a file."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    missing_values: tuple[str, ...] = ()
    date_format: str | None = None
    resize: tuple[int, int] | None = None  # (width, height)


class Source:
    """A re-readable sequence of tables with the same columns."""

    # "table": columns have roles, and results are frames. "array": every column is a measurement.
    kind: Literal["table", "array"] = "table"
    options = ReadOptions()
    paths: tuple[Path, ...] = ()
    image_shape: tuple[int, ...] | None = None
    # True where results should come back as the array that the data was.
    returns_arrays = False
    # True where the rows live on other machines.
    distributed = False
    # What a pass over a streamed source had to say about rows after its head, such as a row of totals.
    later_notes: tuple[Note, ...] = ()

    def tables(self) -> Iterator[Table]:
        raise NotImplementedError

    @property
    def size(self) -> int:
        """Roughly the bytes that all the rows take once loaded."""
        raise NotImplementedError

    @property
    def resident(self) -> Table | None:
        """All the rows, if they can be addressed without reading anything."""
        return None

    def streams(self, memory: int) -> bool:
        return self.size > min(STREAM_FROM, memory // 8)

    @functools.cached_property
    def head(self) -> Table:
        """The first rows, enough to tell what each column is."""
        return next(self.tables())

    def load(self, memory: int, why: str) -> Table:
        if self.resident is not None:
            return self.resident
        require_memory(2 * self.size, memory, why)
        return concatenate(list(self.tables()))

    def fold(self, step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary]) -> Summary:
        def noted(table: Table) -> Summary:
            self.later_notes = tuple(dict.fromkeys(self.later_notes + table.notes))[:100]
            return step(table)

        return functools.reduce(merge, map(noted, read_ahead(self.tables())))

    def __repr__(self) -> str:
        return f"<eigenlens source: {', '.join(path.name for path in self.paths[:3]) or 'data in memory'}>"


def read_ahead(items: Iterator[Summary]) -> Iterator[Summary]:
    """Fetches the next item while the last is worked on, since neither step keeps every core busy."""
    context = copy_context()
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(context.run, lambda: next(items, None))
        while (item := coming.result()) is not None:
            coming = reader.submit(context.run, lambda: next(items, None))
            yield item


class InMemory(Source):
    """A table that is already in memory, or mapped into it."""

    def __init__(self, table: Table, kind: Literal["table", "array"] = "table") -> None:
        self._table, self.kind = table, kind

    @property
    def resident(self) -> Table:
        return self._table

    @property
    def size(self) -> int:
        values = self._table.values
        return 12 * values.nnz if hasattr(values, "nnz") else 8 * len(self._table) * values.shape[1]

    @functools.cached_property
    def head(self) -> Table:
        return self._table

    def streams(self, memory: int) -> bool:
        return isinstance(self._table.values, np.ndarray) and self.size > memory // 4

    def tables(self) -> Iterator[Table]:
        step = max(16, (1 << 20) // max(self._table.values.shape[1], 1))
        for start in range(0, max(len(self._table), 1), step):
            yield self._table.take(slice(start, min(start + step, len(self._table))))


def as_texts(values: Any) -> tuple[str, ...]:
    """`missing_values` as a tuple of text, from one value or several."""
    if values is None:
        return ()
    return tuple(
        str(value).strip()
        for value in ([values] if isinstance(values, str) or not isinstance(values, Iterable) else values)
    )
