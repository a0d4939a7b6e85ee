"""The steps from a source to a Dataset, for a fit and for new data."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import is_sparse
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._model.changes import find_dates, take_changes, with_dates
from eigenlens._model.dataset import Dataset
from eigenlens._model.gaps import Census, usable_rows
from eigenlens._model.recipe import MISSING, WEIGHT, Recipe, check_choice
from eigenlens._model.roles import Choices, decide_roles, guess_labelling
from eigenlens._model.selection import Selection, select_for_fit, select_new, transposed, with_row_values
from eigenlens._notes import Note
from eigenlens._sources.images import ImageFiles
from eigenlens._sources.names import Names
from eigenlens._sources.opening import open_source
from eigenlens._sources.source import InMemory, ReadOptions, Source
from eigenlens._sources.table import Table
from eigenlens._wording import agreeing, counted, listed, percent

# Wider files are loaded where they fit, since the solvers for wide data need many passes.
_WIDEST_STREAMED = 2000


def prepare_fit(
    source: Source,
    choices: Choices,
    transpose: bool,
    changes: str | None,
    missing: str,
    memory: int,
    ordered: bool = False,
) -> tuple[Dataset, Recipe]:
    """Columns chosen and rows labelled; `clean` does the rest. `ordered` asks for all rows at once, with dates."""
    check_choice(changes, (None, "diff", "relative", "log"), "--changes")
    check_choice(missing, MISSING, "--missing")
    if isinstance(choices.weights, float):
        raise DataError("weights takes a column name, or one weight for each row.")
    by_row: dict[Hashable, Any] = {}
    if _is_by_row(choices.weights):
        by_row[WEIGHT], choices = choices.weights, replace(choices, weights=None)
    if _is_by_row(choices.groups) and not _names_columns(choices.groups, source):
        by_row[getattr(choices.groups, "name", None) or "group"], choices = choices.groups, replace(choices, groups=())
    attached = list(by_row)
    if source.distributed:
        for name in attached:
            source = source.with_column(name, by_row.pop(name))  # type: ignore[attr-defined]
    needs = [
        (changes, "Taking changes"),
        (transpose, "Transposing"),
        (ordered, "Sorting by date"),
        (by_row, "Passing weights or groups as an array"),
    ]
    table = _loaded(source, memory, next((why for needed, why in needs if needed), ""))
    head = source.head if table is None else table
    if not len(head) and not source.distributed:
        raise DataError(f"{head.origin} has no rows of data.")

    exclude: tuple[Hashable, ...] = ()
    notes: list[Note] = []
    if transpose:
        upright, notes = decide_roles(
            head, source, Choices(choices.columns, choices.exclude, choices.index, groups=()), source.kind == "table"
        )
        exclude = tuple(Names(head.all_names, head.origin).find_all(choices.exclude, "--exclude"))
        head = table = transposed(head, select_for_fit(head, upright))
        notes = [note for note in notes if note.code != "index"]
        choices = Choices(groups=choices.groups, supplementary=choices.supplementary, weights=choices.weights)
    recipe, guesses = decide_roles(head, source, choices, source.kind == "table" and not transpose)
    whole_images = source.image_shape is not None and not transpose and len(recipe.columns) == len(head.names)
    recipe = replace(
        recipe,
        groups=tuple(dict.fromkeys([*recipe.groups, *(name for name in attached if name != WEIGHT)])),
        transpose=transpose,
        exclude=exclude,
        changes=changes,
        missing=missing,
        missing_values=source.options.missing_values,
        image_shape=source.image_shape if whole_images else None,
        resized=source.options.resize is not None,
    )
    for name, given in by_row.items():
        head = table = with_row_values(head, name, given, "weights" if name == WEIGHT else "groups")
    selection = select_for_fit(head, recipe)
    if (
        source.resident is not None
        and not (changes or transpose or ordered or by_row)
        and source.streams(memory)
        and selection.copies(len(head.names))
    ):
        table = None
    dataset = _selected(source, table, selection, bool(changes or ordered))
    return replace(dataset, notes=(*notes, *guesses)), recipe


def _is_by_row(argument: Any) -> bool:
    return bool(getattr(argument, "shape", ())) or (isinstance(argument, Iterable) and not isinstance(argument, str))


def _names_columns(groups: Any, source: Source) -> bool:
    """Whether `groups` lists columns, and not a group for each row."""
    if not isinstance(groups, list | tuple):
        return False
    return len(groups) < 3 or (len(set(groups)) == len(groups) and len(groups) <= len(source.head.all_names))


def _loaded(source: Source, memory: int, needed_for: str) -> Table | None:
    """All the rows, or None if they should stream."""
    if source.resident is not None:
        if needed_for == "Taking changes":
            require_memory(32 * len(source.resident) * len(source.resident.names), memory, needed_for)
        return source.resident
    if source.streams(memory) and not needed_for:
        narrow = len(source.head.names) <= _WIDEST_STREAMED
        if narrow or 2 * source.size > memory:
            return None
    return source.load(memory, needed_for or f"Loading {source.paths[0].name}")


def _selected(source: Source, table: Table | None, selection: Selection, needs_order: bool) -> Dataset:
    if table is None:
        return Dataset(source, None, (selection,))
    dates = find_dates(table, selection.date, source.options.date_format)
    return Dataset(source, with_dates(selection(table), dates, selection.index == selection.date, needs_order))


def clean(dataset: Dataset, recipe: Recipe, named: bool, memory: int) -> tuple[Dataset, Recipe, Census]:
    """Apply the rules for gaps, then take changes. The census is of what is left. `named` columns are never dropped."""
    table = dataset.table
    if (
        table is not None
        and not recipe.changes
        and isinstance(table.values, np.ndarray)
        and 8 * table.values.size > memory // 3
    ):
        dataset = _in_batches(dataset, table)
    census = dataset.fold(Census.of, Census.merge)
    sparse = np.flatnonzero(2 * census.gaps > census.n_rows)
    if len(sparse) and not named and recipe.image_shape is None:
        names = listed([recipe.columns[at] for at in sparse.tolist()])
        if len(sparse) == len(recipe.columns):
            raise DataError(
                f"{dataset.head.origin}: every column is more than half empty.\nName the ones to analyse with"
                " --columns."
            )
        kept = np.setdiff1d(np.arange(len(recipe.columns)), sparse).tolist()
        recipe = recipe.keeping(kept)
        dataset = dataset.then(partial(_keep_columns, kept=kept, names=recipe.columns))
        verb = agreeing(len(sparse), "is more than half empty, and was", "are more than half empty, and were")
        dataset = dataset.noting("sparse_columns", f"{names} {verb} left out; --columns can include any column.")
        census = dataset.fold(Census.of, Census.merge)
    dataset = _without_unusable_rows(dataset, recipe, census)
    if recipe.missing != "impute":
        census = Census(census.n_rows - census.n_incomplete, 0, 0, np.zeros_like(census.gaps))
    if recipe.changes:
        dataset = dataset.then(partial(take_changes, recipe=recipe)).then(partial(usable_rows, missing="impute"))
        census = dataset.fold(Census.of, Census.merge)
    if census.n_rows and (empty := np.flatnonzero(census.gaps == census.n_rows)).size:
        raise DataError(
            f"{dataset.head.origin}: {listed([recipe.columns[at] for at in empty.tolist()])} has no"
            f" {'changes' if recipe.changes else 'values'} to analyse.\nPass --exclude, or leave it out of --columns."
        )
    return replace(dataset, complete=not census.gaps.any()), recipe, census


def _in_batches(dataset: Dataset, table: Table) -> Dataset:
    """The same rows as a stream, so that leaving some out or filling them never copies the whole."""
    source = InMemory(table, dataset.source.kind)
    for shared in ("options", "paths", "image_shape", "returns_arrays"):
        setattr(source, shared, getattr(dataset.source, shared))
    source.head = next(source.tables())
    return replace(dataset, source=source, table=None)


def _keep_columns(table: Table, kept: list[int], names: Any) -> Table:
    return replace(table, values=table.values[:, kept], names=names)


def _without_unusable_rows(dataset: Dataset, recipe: Recipe, census: Census) -> Dataset:
    if census.n_empty:
        dataset = dataset.noting("empty_rows", f"Left out {counted(census.n_empty, 'row')} with no values.")
    if census.n_incomplete and recipe.missing == "drop":
        worst = recipe.columns[int(census.gaps.argmax())]
        share = percent(census.n_incomplete / census.n_rows)
        message = f"Left out {counted(census.n_incomplete, 'row')} with gaps ({share}); {worst} has the most gaps."
        if census.n_rows - census.n_incomplete < 2:
            raise DataError(
                f"{dataset.head.origin}: fewer than 2 rows are complete; {worst} has the most gaps.\nPass --missing"
                " impute or --exclude."
            )
        dataset = dataset.noting("dropped_rows", message)
    if not census.n_empty and not census.n_incomplete:
        return dataset
    keeps_rows = not census.n_empty and recipe.missing != "drop"
    return replace(dataset.then(partial(usable_rows, missing=recipe.missing)), keeps_rows=keeps_rows)


def prepare_new(data: Any, recipe: Recipe, memory: int) -> Dataset:
    """New data, through the recipe of a fit."""
    source = _open_new(data, recipe)
    table = _loaded(source, memory, "Taking changes" if recipe.changes else "Transposing" if recipe.transpose else "")
    head = source.head if table is None else table
    if recipe.transpose:
        head = table = _oriented(head, recipe, source)
    dataset = _selected(source, table, select_new(head, recipe, source.options.date_format), bool(recipe.changes))
    if (
        dataset.table is not None
        and not recipe.changes
        and not is_sparse(dataset.table.values)
        and source.resident is not None
        and source.streams(memory)
    ):
        dataset = _in_batches(dataset, dataset.table)
    if dataset.table is None:
        # An array has no labels to show which rows went, so its empty rows stay and score NaN.
        dataset = dataset.then(partial(usable_rows, missing=recipe.missing, keep_empty=source.returns_arrays))
        return replace(dataset, keeps_rows=source.returns_arrays and recipe.missing != "drop")
    census = Census.of(dataset.table)
    if census.n_empty or census.n_incomplete:
        before = len(dataset.table)
        dataset = dataset.then(
            partial(usable_rows, missing=recipe.missing, keep_empty=source.returns_arrays and not recipe.changes)
        )
        if lost := before - len(dataset.head):
            dataset = dataset.noting(
                "dropped_rows",
                f"Left out {counted(lost, 'row')} with {'gaps' if recipe.missing == 'drop' else 'no values'}.",
            )
        if recipe.missing == "impute" and census.n_incomplete:
            dataset = dataset.noting(
                "imputed",
                f"{counted(census.n_incomplete, 'row')} with gaps {agreeing(census.n_incomplete, 'was', 'were')} scored"
                " from the cells present.",
            )
    if recipe.changes:
        dataset = dataset.then(partial(take_changes, recipe=recipe)).then(partial(usable_rows, missing="impute"))
    return replace(dataset, complete=not (census.n_empty or census.n_incomplete))


def _open_new(data: Any, recipe: Recipe) -> Source:
    shape = recipe.image_shape
    if isinstance(data, list | tuple) and data and isinstance(data[0], int | float):
        data = np.asarray(data)
    if (
        isinstance(data, np.ndarray)
        and (data.ndim == 1 or (data.shape == shape and data.shape[1:] != (len(recipe.columns),)))
        and not data.dtype.names
    ):
        data = data[None]
    resize = (shape[1], shape[0]) if shape and recipe.resized else None
    source = open_source(data, ReadOptions(missing_values=recipe.missing_values, resize=resize))
    if isinstance(source, ImageFiles) and shape:
        source = source.in_form(colour=len(shape) == 3)
    if shape and source.image_shape not in (None, shape):
        assert source.image_shape is not None
        raise DataError(
            f"The images have the shape {source.image_shape}, but the model was fitted on {shape}.\nPass --resize"
            f" {shape[1]}x{shape[0]}."
        )
    return source


def _oriented(table: Table, recipe: Recipe, source: Source) -> Table:
    """Transposed as the fitted data was or, if only that fits the model, as it stands."""
    names = Names(table.all_names, table.origin)
    excluded = {names.get(name) for name in recipe.exclude}
    free = [name for name in table.all_names if name not in excluded]
    labelling = guess_labelling(table, free, source.options.date_format) if source.kind == "table" else None
    index, skipped = (labelling.index, {*labelling.identifiers, labelling.index}) if labelling else (None, set())
    positions = [at for at, name in enumerate(table.names) if name not in excluded | skipped]
    try:
        if not positions:
            raise DataError(f"{table.origin} has no numeric column.")
        turned = transposed(table, Selection([table.names[at] for at in positions], positions, index, None, {}, ()))
        select_new(turned, recipe, source.options.date_format)
    except DataError as error:
        try:
            select_new(table, recipe, source.options.date_format)
        except DataError:
            raise error from None
        return table.noting(
            "not_transposed", "The new data already has the variables in columns, so it was not transposed."
        )
    return turned
