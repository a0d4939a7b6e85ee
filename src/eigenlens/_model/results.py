"""Row-by-row results, in the kind of container that the data came in."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Matrix, backend_of, is_host, to_host
from eigenlens._core.projection import Projection
from eigenlens._memory import require_memory
from eigenlens._model.changes import find_dates, with_dates
from eigenlens._model.dataset import Dataset, Step, prepared
from eigenlens._model.state import State, component_names
from eigenlens._sources.table import Table


@dataclass(frozen=True)
class RowResult:
    """A result that is computed a batch at a time, so that it can be collected, streamed or left lazy."""

    dataset: Dataset
    compute: Callable[[Table], Any]  # a matrix, or a frame without labels if `as_frame`
    columns: Any
    memory: int
    image_shape: tuple[int, ...] | None = None
    as_frame: bool = False

    def frames(self, cells: int = 1 << 21) -> Iterator[Any]:
        return (_frame(self.compute, self.columns, table) for table in self.dataset.tables(cells))

    def collect(self) -> Any:
        dataset = self.dataset
        if dataset.source.distributed:
            return self._lazy()
        if dataset.table is not None:
            require_memory(
                8 * len(dataset.table) * len(self.columns),
                self.memory,
                "The result",
                "write it to a file with the command line",
            )
        if self.image_shape is None and (self.as_frame or not dataset.source.returns_arrays):
            return self._labelled()
        parts = list(self._within_memory(self.compute(table) for table in dataset.tables()))
        result = parts[0] if len(parts) == 1 else np.concatenate(parts)
        given = dataset.source.resident
        dropping = not dataset.keeps_rows or any(note.code == "dropped_rows" for note in dataset.notes)
        if dropping and given is not None and result.shape[0] < len(given):
            warnings.warn("Rows with gaps were left out, so the result has fewer rows than the array.", stacklevel=3)
        if is_host(result) and not dataset.home.on_host:
            result = dataset.home.put(result)
        return (
            result
            if self.image_shape is None
            else backend_of(result).xp.reshape(result, (result.shape[0], *self.image_shape))
        )

    def _within_memory(self, parts: Iterator[Any]) -> Iterator[Any]:
        size = 0
        for part in parts:
            size += 8 * math.prod(part.shape)
            if self.dataset.table is None:
                require_memory(2 * size, self.memory, "So far the result", "write it to a file with the command line")
            yield part

    def _labelled(self) -> Any:
        import pandas as pd

        dataset = self.dataset
        parts = list(self._within_memory(self.frames(1 << 23)))
        frame = parts[0] if len(parts) == 1 else pd.concat(parts)
        if dataset.table is None and frame.index.dtype.kind == "O":
            # Only the whole column can say whether the day or the month comes first.
            labels = Table(np.empty((len(frame), 0)), [], labels=frame.index)
            frame.index = with_dates(
                labels, find_dates(labels, None, dataset.source.options.date_format), True, False
            ).labels
        if not frame.index.is_unique and dataset.head.labels is None:
            frame.index = pd.RangeIndex(1, len(frame) + 1, name="row")  # stacked files repeat their row numbers
        if dataset.all_notes:
            frame.attrs["notes"] = [note.message for note in dataset.all_notes]
        return frame

    def _lazy(self) -> Any:
        dataset, source = self.dataset, self.dataset.source
        as_array = source.returns_arrays and not self.as_frame
        shape = self.image_shape or (len(self.columns),)
        work = (
            partial(_array_part, dataset.steps, self.compute, shape)
            if as_array
            else partial(_frame_part, dataset.steps, self.compute, self.columns)
        )
        return source.lazy(work, work(iter([source.head.take(np.arange(0))])), dataset.keeps_rows)  # type: ignore[attr-defined]


def row_labels(table: Table) -> Any:
    """The rows' own labels or, without any, their row numbers in the file or positions in the frame."""
    import pandas as pd

    if table.labels is not None:
        return table.labels
    from_file = table.origins != Table.origins
    if isinstance(table.lines, np.ndarray):
        return pd.Index(table.lines, name="row" if from_file else None)
    return pd.RangeIndex(table.lines, table.lines + len(table), name="row" if from_file else None)


def _frame(compute: Callable[[Table], Any], columns: Any, table: Table) -> Any:
    import pandas as pd

    result = compute(table)
    if isinstance(result, pd.DataFrame):
        return result.set_axis(row_labels(table))
    return pd.DataFrame(to_host(result), row_labels(table), columns, copy=False)


def _array_part(
    steps: tuple[Step, ...], compute: Callable[[Table], Any], shape: tuple[int, ...], tables: Iterator[Table]
) -> Any:
    rows = np.concatenate([to_host(compute(prepared(steps, table))) for table in tables])
    return rows.reshape(len(rows), *shape)


def _frame_part(steps: tuple[Step, ...], compute: Callable[[Table], Any], columns: Any, tables: Iterator[Table]) -> Any:
    import pandas as pd

    return pd.concat([_frame(compute, columns, prepared(steps, table)) for table in tables])


def scores_of(state: State, data: Any) -> RowResult:
    compute = partial(_scores, state.projection, state.backend)
    return RowResult(state.rows(data), compute, component_names(state.kept), state.request.memory)


def _scores(projection: Projection, backend: Any, table: Table) -> Matrix:
    return projection.scores(table.values, backend=backend)


def rows_of(state: State, data: Any, part: str, n_components: Any = None, standardized: bool = False) -> RowResult:
    """`part` is "prepared", "reconstruction" or "residual"."""
    projection = Projection.of(state.fitted, state.count(n_components))
    scaling = state.fitted.scaling
    # Leaving the centre out of the reconstruction keeps small residuals from being rounded at a large offset.
    about_zero = replace(projection, centre=np.zeros(len(scaling.centre)))

    def compute(table: Table) -> Matrix:
        backend = backend_of(table.values)
        if part == "prepared" and not standardized:
            return backend.put(table.values) * 1.0
        rows = (
            0.0
            if part == "reconstruction"
            else backend.put(table.values) - backend.put(scaling.centre) - backend.put(scaling.remainder)
        )
        if part != "prepared":
            explained = about_zero.restore(projection.scores(table.values))
            rows = explained if part == "reconstruction" else rows - explained
        if standardized:
            return rows / backend.put(scaling.scale)
        return rows + backend.put(scaling.centre) if part == "reconstruction" else rows

    shape = None if part == "prepared" else state.recipe.image_shape
    return RowResult(state.rows(data), compute, state.column_index(), state.request.memory, shape, part == "prepared")
