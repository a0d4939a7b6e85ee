"""What every kind of input offers the fit."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Literal, TypeVar

from eigenlens._memory import require_memory
from eigenlens._sources.read_options import FOR_CELLS, ReadOptions
from eigenlens._table.field import Field
from eigenlens._table.table import Table, concatenate

Summary = TypeVar("Summary")

MOST_COLUMNS = 1_000_000  # of a text file or workbook
MOST_CELL_LENGTH = 131_072
# Files above this size are read in batches. Below it, loading costs less than reading twice.
STREAM_FROM = 64_000_000
# Told the name of a file and the share of it read so far; the command line draws a bar from this.
progress: ContextVar[Callable[[str, float], None]] = ContextVar("progress", default=lambda name, share: None)


class Source:
    """A re-readable sequence of tables with the same columns."""

    # "table": columns have roles, and results are frames. "array": every column is a measurement.
    kind: Literal["table", "array"] = "table"
    options = ReadOptions()
    takes = FOR_CELLS  # the options of `read` that can act on it
    paths: tuple[Path, ...] = ()
    opened_from: tuple[Path, ...] = ()  # further files that it rests on, such as the one behind an open file
    image_shape: tuple[int, ...] | None = None
    field: Field | None = None  # where those cells lie, if they have coordinates
    # True where results should come back as the array that the data was.
    returns_arrays = False
    # True where the rows live on other machines.
    distributed = False
    # True where the rows are not ours, and so may change after the fit: the caller's array, or a mapped file.
    may_change = False
    # True where the other columns describe the rows, as those of a sample sheet do.
    annotated = False
    # True where rows are known by their lines in one file, so that `skip_rows` can leave some out.
    has_lines = False
    # The count of rows, where it is known without reading them.
    n_rows: int | None = None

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

    def can_load(self, memory: int) -> bool:
        return 2 * self.size <= memory

    def load(self, memory: int, why: str) -> Table:
        """All the rows, or a refusal that starts with `why`."""
        if self.resident is not None:
            return self.resident
        require_memory(2 * self.size, memory, why)
        return concatenate(list(self.tables()))

    def fold(self, step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary]) -> Summary:
        """`step` on each table, with the results merged in the order of the rows."""
        return functools.reduce(merge, map(step, read_ahead(self.tables())))

    def shares(self, count: int) -> list[Iterator[Table]] | None:
        """The tables in `count` consecutive runs that threads can read at once; None if they must be read in turn."""
        return None

    def lead(self, later: Sequence[Source]) -> None:
        """Offer what is found out about this source to the ones that are read after it."""

    def verify(self) -> None:
        """Raise ChangedError if a file has changed since it was first read."""

    def applicable(self, options: ReadOptions) -> ReadOptions:
        """Those of another source's options that could mean anything for this one."""
        return options.only(self.takes - {"column_names"})

    @property
    def options_to_save(self) -> ReadOptions:
        """For a model to read new data with, once the rows have been read."""
        return self.options

    def keeping_typed(self, names: frozenset[str]) -> Source:
        """The same rows, with these columns also kept as they were typed. The names are as `loosely` gives them."""
        return self

    def reopened(self, options: ReadOptions) -> Source:
        """The same data, read with other options."""
        raise NotImplementedError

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
    """An array or a frame. `read` gives its table under some options."""

    def __init__(self, read: Callable[[ReadOptions], Table], options: ReadOptions) -> None:
        self._read, self.options, self._table = read, options, read(options)
        self.n_rows = len(self._table)

    @property
    def resident(self) -> Table:
        return self._table

    @property
    def size(self) -> int:
        return self._table.size

    @property
    def head(self) -> Table:
        return self._table

    def tables(self) -> Iterator[Table]:
        yield self._table

    def reopened(self, options: ReadOptions) -> InMemory:
        source = copy.copy(self)
        source.options, source._table = options, self._read(options)
        return source
