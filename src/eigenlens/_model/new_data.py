"""New rows, through the recipe of a fit."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import is_sparse
from eigenlens._errors import DataError
from eigenlens._model.changes import take_changes
from eigenlens._model.cleaning import in_batches
from eigenlens._model.dataset import Dataset
from eigenlens._model.gaps import Census, usable_rows
from eigenlens._model.preparation import loaded_rows, selected
from eigenlens._model.recipe import Recipe
from eigenlens._model.roles import guess_labelling
from eigenlens._model.selection import Selection, select_new, transposed
from eigenlens._sources.formats.images import ImageFiles
from eigenlens._sources.names import Names
from eigenlens._sources.opening import open_source
from eigenlens._sources.source import ReadOptions, Source
from eigenlens._sources.table import Table
from eigenlens._text.wording import agreeing, counted


def prepare_new(data: Any, recipe: Recipe, memory: int) -> Dataset:
    """New data, through the recipe of a fit."""
    source = _open_new(data, recipe)
    table = loaded_rows(
        source, memory, "Taking changes" if recipe.changes else "Transposing" if recipe.transpose else ""
    )
    head = source.head if table is None else table
    if recipe.transpose:
        head = table = _oriented(head, recipe, source)
    dataset = selected(source, table, select_new(head, recipe, source.options.date_format), bool(recipe.changes))
    if (
        dataset.table is not None
        and not recipe.changes
        and not is_sparse(dataset.table.values)
        and source.resident is not None
        and source.streams(memory)
    ):
        dataset = in_batches(dataset, dataset.table)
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
