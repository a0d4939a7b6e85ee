"""Row-by-row results, in the kind of container that the data came in."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Backend, Matrix, backend_of, is_host, to_host
from eigenlens._core.projection import Projection
from eigenlens._memory import require_memory
from eigenlens._model.noted_results import warn_of
from eigenlens._model.state import FittedState, component_names
from eigenlens._prepare.columns.layout import ColumnLayout, OnGrid
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import Dataset, Operation, prepared
from eigenlens._prepare.rows.loading import gathered
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.read_dates import dated_labels
from eigenlens._prepare.rows.row_dates import dated_tables
from eigenlens._prepare.rows.solver_blocks import home_of
from eigenlens._table.field import Field
from eigenlens._table.table import Table, concatenate
from eigenlens._text.notes import note_of

_ADVICE = "write it to a file with the command line"


@dataclass(frozen=True)
class RowResult:
    """A result that is computed a batch at a time, so that it can be collected, streamed or left lazy."""

    dataset: Dataset
    compute: Callable[[Table], Any]  # a matrix, or a frame without labels if `as_frame`
    columns: Any
    grid: OnGrid | None = None  # if the rows are to be folded into it
    as_frame: bool = False
    standardized: bool = False

    def frames(self) -> Iterator[Any]:
        return map(self._framing, self.dataset.tables(split=True))

    def frames_to_write(self) -> Iterator[Any]:
        """With dates for labels, and with `attrs["has_times"]` the same in all."""
        tables, has_times = dated_tables(self.dataset)
        for frame in map(self._framing, tables):
            frame.attrs["has_times"] = has_times
            yield frame

    def collect(self, stacklevel: int = 3) -> Any:
        dataset = self.dataset
        field = None if self.grid is None or self.as_frame or self.grid.field is None else dataset.source.field
        if dataset.distributed:
            return self._lazy() if field is None else self._lazy_field(field)
        if dataset.held is not None:
            require_memory(8 * len(dataset.held) * len(self.columns), dataset.memory, "The result", _ADVICE)
        if self.grid is None and (self.as_frame or not dataset.source.returns_arrays):
            return self._labelled()
        labels: list[Table] = []

        def computed(table: Table) -> Any:
            if field is not None:
                labels.append(table.without_values())
            return _computed(self.compute, table)

        parts = list(self._within_memory(map(computed, dataset.tables())))
        result = parts[0] if len(parts) == 1 else np.concatenate(parts)
        if field is not None and self.grid is not None:
            return self._on(field, self.grid.fold(result), concatenate(labels).labels)
        if dataset.missing.dropped and result.shape[0] < (dataset.source.n_rows or 0):
            warnings.warn(
                "Some rows were left out, so the result has fewer rows than the array.", stacklevel=stacklevel
            )
        if is_host(result) and not home_of(dataset).on_host:
            result = home_of(dataset).put(result)
        return result if self.grid is None else self.grid.fold(result)

    def for_caller(self) -> Any:
        """Collected, with a warning of whatever bears on it that the caller has not been told."""
        result = self.collect(stacklevel=4)
        asked = self.as_frame and self.grid is None  # the prepared table is known to be in the prepared units
        notes = [note for note in self.dataset.all_notes if not (asked and note.code == "prepared_units")]
        warn_of(notes, not self.dataset.training, stacklevel=3)
        return result

    def as_one_frame(self) -> Any:
        """On this machine, whatever the rows came in."""
        frame = replace(self, as_frame=True).collect()
        return frame.compute() if self.dataset.distributed else frame

    @property
    def _framing(self) -> Callable[[Table], Any]:
        return partial(_frame, self.compute, self.columns, bool(self.dataset.source.paths))

    def _within_memory(self, parts: Iterator[Any]) -> Iterator[Any]:
        size = 0
        for part in parts:
            size += 8 * math.prod(part.shape)
            if self.dataset.held is None:
                require_memory(2 * size, self.dataset.memory, "So far the result", _ADVICE)
            yield part

    def _labelled(self) -> Any:
        import pandas as pd

        dataset = self.dataset
        parts = list(self._within_memory(self.frames()))
        frame = parts[0] if len(parts) == 1 else pd.concat(parts)
        if dataset.pending.dating is not None and frame.index.dtype.kind == "O":
            frame.index = dated_labels(frame.index, dataset.source.options.date_format, dataset.source.options.habits)
        if not frame.index.is_unique and dataset.head.labels is None:
            frame.index = pd.RangeIndex(1, len(frame) + 1, name="row")  # stacked files repeat their row numbers
        if dataset.all_notes:
            frame.attrs["notes"] = [str(note) for note in dataset.all_notes]
        return frame

    def _on(self, field: Field, maps: Any, labels: Any) -> Any:
        notes = self.dataset.all_notes
        in_own_units = not self.standardized and all(note.code != "prepared_units" for note in notes)
        said = {"notes": list(map(str, notes))} if notes else {}
        return field.like_the_data(maps, labels, in_own_units).assign_attrs(said)

    def _lazy_field(self, field: Field) -> Any:
        maps, source = self._lazy(as_array=True), cast(Any, self.dataset.source)
        if self.dataset.pending.keeps_rows:
            return self._on(field, maps, source.row_labels)
        return self._on(field, maps.compute_chunk_sizes(), gathered(self.dataset, Table.without_values).labels)

    def _lazy(self, as_array: bool = False) -> Any:
        dataset, source = self.dataset, self.dataset.source
        if as_array or (source.returns_arrays and not self.as_frame):
            work = partial(_array_part, dataset.pending.operations, self.compute, self.grid)
        else:
            work = partial(_frame_part, dataset.pending.operations, self._framing)
        source.verify()
        return source.lazy(work, work(iter([source.head.take(np.arange(0))])), dataset.pending.keeps_rows)  # type: ignore[attr-defined]


def _computed(compute: Callable[[Table], Any], table: Table) -> Any:
    with backend_of(table.values).active():
        return compute(table)


def _frame(compute: Callable[[Table], Any], columns: Any, from_file: bool, table: Table) -> Any:
    import pandas as pd

    result, labels = _computed(compute, table), row_labels(table, from_file)
    if isinstance(result, pd.DataFrame):
        return result.set_axis(labels)
    return pd.DataFrame(to_host(result), labels, columns, copy=False)


def _array_part(
    operations: Sequence[Operation], compute: Callable[[Table], Any], grid: OnGrid | None, tables: Iterator[Table]
) -> Any:
    rows = np.concatenate([to_host(compute(prepared(operations, table))) for table in tables])
    return rows if grid is None else grid.fold(rows)


def _frame_part(operations: Sequence[Operation], framing: Callable[[Table], Any], tables: Iterator[Table]) -> Any:
    import pandas as pd

    return pd.concat([framing(prepared(operations, table)) for table in tables])


def wants_float32(dtype: Any) -> bool:
    """Whether the user asked for float32, in any of NumPy's or a tensor library's spellings."""
    if dtype is None:
        return False
    try:
        name = np.dtype(dtype).name
    except (TypeError, ValueError):
        name = str(dtype).rpartition(".")[2]
    check_choice(name, ("float32", "float64"), "dtype")
    return name == "float32"


def score_rows(
    rows: Dataset, projection: Projection, names: Any = None, single: bool = False, device: Backend | None = None
) -> RowResult:
    names = component_names(len(projection.backward)) if names is None else names
    return RowResult(rows, partial(_scores, projection, device, single), names)


def _scores(projection: Projection, device: Backend | None, single: bool, table: Table) -> Matrix:
    scores = projection.scores(table.values, single, device)
    xp = backend_of(scores).xp
    return xp.astype(scores, xp.float32, copy=False) if single else scores


def prepared_rows(fit: FittedState, rows: Dataset, standardized: bool = False) -> RowResult:
    projection = fit.projection(0)

    def compute(table: Table) -> Matrix:
        if standardized:
            return _in_deviations(fit, projection.centred(table.values))
        return backend_of(table.values).put(table.values) * 1.0  # a copy, which the caller may change

    noted = noting_units(fit.recipe, rows) if fit.recipe.changes_units else rows
    return RowResult(noted, compute, fit.column_index(), as_frame=True)


def completed_rows(fit: FittedState, rows: Dataset) -> RowResult:
    """The rows themselves, in the units of their reconstruction."""
    result = _like_the_data(fit, rows, lambda table: undone(fit, backend_of(table.values).put(table.values) * 1.0))
    return _with_likeliest_categories(fit, result)


def reconstructed_rows(fit: FittedState, rows: Dataset, n_components: Any, standardized: bool) -> RowResult:
    projection = fit.projection(fit.count(n_components))

    def compute(table: Table) -> Matrix:
        if standardized:
            return _in_deviations(fit, projection.explained(projection.scores(table.values)))
        return undone(fit, projection.reconstruct(table.values))

    result = _like_the_data(fit, rows, compute, standardized)
    return result if standardized else _with_likeliest_categories(fit, result)


def _with_likeliest_categories(fit: FittedState, result: RowResult) -> RowResult:
    if not fit.layout.categories:
        return result
    compute = partial(_folded, fit.layout, result.compute)
    return replace(result, compute=compute, columns=fit.layout.variables, as_frame=True)


def _folded(layout: ColumnLayout, compute: Callable[[Table], Matrix], table: Table) -> Any:
    return layout.fold(compute(table))


def residual_rows(
    fit: FittedState, rows: Dataset, n_components: Any, standardized: bool, blank: bool = False
) -> RowResult:
    """`blank` leaves a cell that was estimated without a residual."""
    projection = fit.projection(fit.count(n_components))

    def of_measured(table: Table) -> Matrix:
        return compute(table) if table.estimated is None else np.where(table.estimated, np.nan, compute(table))

    def compute(table: Table) -> Matrix:
        if standardized:
            return _in_deviations(fit, projection.residuals(table.values))
        if fit.recipe.undo is None:
            return projection.residuals(table.values)
        return undone(fit, to_host(table.values)) - undone(fit, projection.reconstruct(table.values))

    return _like_the_data(fit, rows, of_measured if blank else compute, standardized)


def undone(fit: FittedState, values: Matrix) -> Matrix:
    """Analysed rows in the data's units, if every step can be undone, and otherwise as they are."""
    undo = fit.recipe.undo
    return values if undo is None else backend_of(values).put(undo(to_host(values)))


def noting_units(recipe: Recipe, rows: Dataset) -> Dataset:
    return replace(rows, notes=(*rows.notes, note_of("prepared_units", recipe.units_remark)))


def _like_the_data(
    fit: FittedState, rows: Dataset, compute: Callable[[Table], Matrix], standardized: bool = False
) -> RowResult:
    recipe = fit.recipe
    prepared_units = recipe.changes_units if standardized else recipe.stays_prepared
    return RowResult(
        noting_units(recipe, rows) if prepared_units else rows,
        compute,
        fit.column_index(),
        fit.layout.grid,
        standardized=standardized,
    )


def _in_deviations(fit: FittedState, centred: Matrix) -> Matrix:
    return centred / backend_of(centred).put(fit.scaling.scale)
