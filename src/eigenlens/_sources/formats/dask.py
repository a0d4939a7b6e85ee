"""Dask collections: each partition is summarised where it lives, and only summaries travel."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import Any, cast

import dask
import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.files.stack import Stack, with_partition_columns
from eigenlens._sources.formats.arrays import column_names, numeric_array, without_missing
from eigenlens._sources.formats.dataframes import frame_table
from eigenlens._sources.read_options import FOR_ARRAYS, FOR_CELLS, FOR_FIELDS, ReadOptions
from eigenlens._sources.source import Source, Summary
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Array, Table, concatenate

_MERGED_AT_ONCE = 8
_HEAD_ROWS = 1000


class Partitioned(Source):
    """`to_tables` turns the value of one delayed partition into its tables."""

    distributed = True
    files: Source | None = None  # what the workers read, if not a collection
    # Of a field: the labels of its rows, and what reads it with other options.
    row_labels: Any = None
    reopen: Callable[[ReadOptions], Source] | None = None

    def __init__(
        self, partitions: Sequence[Any], to_tables: Callable[[Any, int], Iterator[Table]], collection: Any = None
    ) -> None:
        self.partitions, self.to_tables, self.collection = partitions, to_tables, collection
        self.may_change = collection is not None

    @property
    def size(self) -> int:
        return 1 << 62

    def streams(self, memory: int) -> bool:
        return True

    def can_load(self, memory: int) -> bool:
        return False

    def load(self, memory: int, why: str) -> Table:
        raise DataError(
            f"{why} cannot run on Dask, where rows never leave the workers.\nDo that step in Dask first, or compute the"
            " data."
        )

    @cached_property
    def head(self) -> Table:
        heads: list[Table] = []
        while len(heads) < len(self.partitions) and sum(map(len, heads)) < _HEAD_ROWS:
            heads.append(self.delayed(len(heads), _first_rows).compute())
        # One frame's rows count on from partition to partition, unlike those of stacked files.
        head = concatenate(heads)
        return replace(head, places=RowPlaces(lines=head.places.lines))

    def delayed(self, number: int, work: Callable[[Iterator[Table]], Any]) -> Any:
        """`work` on the tables of one partition, as a task."""
        return dask.delayed(partial(_apply, work, self.to_tables, number), name="eigenlens-part", pure=False)(
            self.partitions[number]
        )

    def tables(self) -> Iterator[Table]:
        """Brings the rows to the client, one partition at a time. No fit does this."""
        return (self.delayed(number, _gathered).compute() for number in range(len(self.partitions)))

    def fold(self, step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary]) -> Summary:
        level = [self.delayed(number, partial(_fold, step, merge)) for number in range(len(self.partitions))]
        join = dask.delayed(partial(reduce, merge), name="eigenlens-merge", pure=False)
        while len(level) > 1:
            level = [join(level[start : start + _MERGED_AT_ONCE]) for start in range(0, len(level), _MERGED_AT_ONCE)]
        return self._computed(level)[0]

    def by_partition(self, works: Sequence[Callable[[Iterator[Table]], Summary]]) -> list[Summary]:
        """Each partition's result of its own piece of work."""
        return self._computed([self.delayed(number, work) for number, work in enumerate(works)])

    def _computed(self, tasks: list[Any]) -> list[Any]:
        self.verify()
        try:
            return list(dask.compute(*tasks))
        finally:
            self.verify()

    def verify(self) -> None:
        if self.files is not None:
            self.files.verify()

    def applicable(self, options: ReadOptions) -> ReadOptions:
        return super().applicable(options) if self.files is None else self.files.applicable(options)

    @cached_property
    def takes(self) -> frozenset[str]:  # type: ignore[override]
        if self.field is not None:
            return FOR_FIELDS
        return (FOR_ARRAYS if self.returns_arrays else FOR_CELLS) if self.files is None else self.files.takes

    @property
    def options_to_save(self) -> ReadOptions:
        return self.options if self.files is None else self.files.options_to_save

    def keeping_typed(self, names: frozenset[str]) -> Partitioned:
        return self if self.files is None else on_cluster(self.files.keeping_typed(names))

    def reopened(self, options: ReadOptions) -> Source:
        if self.reopen is not None:
            return self.reopen(options)
        return dask_source(self.collection, options) if self.files is None else on_cluster(self.files.reopened(options))

    def with_cells(self, values: Any, attach: Callable[[Table, Array], Table]) -> Partitioned:
        """The same rows with one more value each, from an array or a Dask collection that is split like them."""
        import dask.array as da

        lengths = getattr(self.collection, "chunks", [[math.nan]])[0]
        if not any(map(math.isnan, lengths)) and np.shape(values) == (sum(lengths),):
            values = da.asarray(values).rechunk((lengths,))
        parts = list(values.to_delayed()) if hasattr(values, "to_delayed") and values.ndim == 1 else []
        if len(parts) != len(self.partitions):
            raise DataError(
                "With Dask, weights and groups take a column name, or one value a row split as the rows are."
            )
        extended = copy.copy(self)
        extended.partitions = list(zip(self.partitions, parts, strict=True))
        extended.to_tables = partial(_tables_with_cells, self.to_tables, attach)
        extended.head = attach(self.head, np.ones(len(self.head)))
        return extended

    def lazy(self, work: Callable[[Iterator[Table]], Any], empty: Any, keeps_rows: bool) -> Any:
        """A Dask array or frame of `work` on each partition; `empty` is its result for no rows."""
        parts = [self.delayed(number, work) for number in range(len(self.partitions))]
        if not isinstance(empty, np.ndarray):
            import dask.dataframe as dd

            return dd.from_delayed(parts, meta=empty, verify_meta=False)
        import dask.array as da

        lengths = self.collection.chunks[0] if keeps_rows else [np.nan] * len(parts)
        chunks = [
            da.from_delayed(part, (rows, *empty.shape[1:]), meta=empty)
            for part, rows in zip(parts, lengths, strict=True)
        ]
        return da.concatenate(chunks, allow_unknown_chunksizes=True)


def _apply(
    work: Callable[[Iterator[Table]], Any], to_tables: Callable[[Any, int], Iterator[Table]], number: int, part: Any
) -> Any:
    return work(to_tables(part, number))


def _fold(
    step: Callable[[Table], Summary], merge: Callable[[Summary, Summary], Summary], tables: Iterator[Table]
) -> Summary:
    return reduce(merge, map(step, tables))


def _tables_with_cells(
    to_tables: Callable[[Any, int], Iterator[Table]], attach: Callable[[Table, Array], Table], pair: Any, number: int
) -> Iterator[Table]:
    table, cells = concatenate(list(to_tables(pair[0], number))), np.asarray(pair[1])
    if cells.shape != (len(table),):
        raise DataError(f"Chunk {number} has {len(table)} rows but {len(cells)} weights or groups.")
    yield attach(table, cells)


def _first_rows(tables: Iterator[Table]) -> Table:
    table = next(tables)
    return table.take(np.arange(min(len(table), _HEAD_ROWS)))


def _gathered(tables: Iterator[Table]) -> Table:
    return concatenate(list(tables))


def dask_source(collection: Any, options: ReadOptions) -> Partitioned:
    if hasattr(collection, "columns"):
        source = Partitioned(
            collection.to_delayed(), partial(_frame_tables, options, _settled(collection, options)), collection
        )
    else:
        if not 2 <= collection.ndim <= 4 or any(math.isnan(length) for length in collection.shape[1:]):
            raise DataError(
                f"The Dask array has the shape {collection.shape}, but PCA needs rows and a known number of columns.\n"
                "Call compute_chunk_sizes() if the columns are unknown."
            )
        numeric_array(np.empty((0, 1), collection.dtype))
        whole_rows = (
            collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
            if max(collection.numblocks[1:]) > 1
            else collection
        )
        source = Partitioned(
            whole_rows.to_delayed().ravel().tolist(),
            partial(_array_tables, options, np.cumsum([0, *whole_rows.chunks[0]]).tolist()),
            whole_rows,
        )
        source.kind, source.returns_arrays = "array", True
        source.image_shape = tuple(collection.shape[1:]) if collection.ndim > 2 else None
        # An array's columns have no roles to guess, so no row has to be seen.
        width = math.prod(collection.shape[1:])
        source.head = Table(np.empty((0, width), collection.dtype), column_names(width, options, "The data"))
    source.options = options
    return source


def _array_tables(options: ReadOptions, starts: Sequence[float], block: Any, number: int) -> Iterator[Table]:
    values = numeric_array(block)
    values = values.reshape(values.shape[0], math.prod(values.shape[1:]))
    # Where chunk sizes are unknown, rows can only be numbered within their chunk.
    known = not math.isnan(starts[number])
    origin, first = ("The data", int(starts[number])) if known else (f"Chunk {number}", 0)
    yield Table(
        without_missing(values, options),
        column_names(values.shape[1], options, origin),
        RowPlaces((origin,), lines=first),
    )


def _settled(collection: Any, options: ReadOptions) -> Table | None:
    """Text may hold numbers. The first rows decide that for all the partitions, as they do in a file."""
    if all(dtype.kind in "iufcMb" or str(dtype) == "category" for dtype in collection.dtypes):
        return None
    for partition in collection.to_delayed():
        if len(first := partition.head(_HEAD_ROWS).compute()):
            return frame_table(first, options)
    return None


def _frame_tables(options: ReadOptions, like: Table | None, frame: Any, number: int) -> Iterator[Table]:
    table = frame_table(frame, options, f"Partition {number}", like=like)
    yield table if table.labels is not None else replace(table, row_names=frame.index)


def on_cluster(files: Source) -> Partitioned:
    """The same files, each read by a worker with the readers that a single machine uses."""
    from eigenlens._sources.files.combined import Combined
    from eigenlens._sources.files.file_source import FileSource

    parts = files.parts if isinstance(files, Combined) else [files]
    tables = files.kind == "table" and all(isinstance(part, FileSource) for part in parts)
    if not tables or (isinstance(files, Combined) and files.is_join):
        raise DataError("A cluster reads tables with the same columns. Do without one for images, arrays and joins.")
    fresh = [dask.delayed(type(part))(part.paths[0], part.options, cast(FileSource, part).origin) for part in parts]
    source = Partitioned(
        fresh, partial(_file_tables, Stack.under(files.head, files.options), isinstance(files, Combined))
    )
    source.files, source.options, source.paths, source.head = files, files.options, files.paths, files.head
    return source


def _file_tables(stack: Stack, partitioned: bool, file: Source, number: int) -> Iterator[Table]:
    tables = (with_partition_columns(table, file) if partitioned else table for table in file.tables())
    return stack.alike(tables)
