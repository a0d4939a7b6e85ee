"""New rows, read as the fitted ones were and put through the recipe."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from eigenlens._errors import DataError, NoSuchSheetError
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import keeping_labels
from eigenlens._prepare.steps.reshape.transpose import Transpose
from eigenlens._sources.formats.dataframes import is_frame
from eigenlens._sources.formats.images import ImageFiles
from eigenlens._sources.open import open_source
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import loosely

# Options about one file's layout, which the next file need not share. Those listed last are given up first.
_LAYOUT = ("decimal", "date_format", "encoding", "separator", "header_row")


def prepare_new(data: Any, recipe: Recipe, reading: ReadOptions, layout: ColumnLayout, memory: int) -> Dataset:
    source = _opened(data, recipe, layout.shape)
    saved = source.applicable(reading)
    arranged = partial(_arranged, recipe=recipe, shape=layout.shape, memory=memory)
    try:
        rows = _by_first_reading_that_works(source, saved, arranged)
    except NoSuchSheetError:
        if source.options.sheet is not None:
            raise
        rows = _by_first_reading_that_works(source, replace(saved, sheet=None), arranged)
    return run(recipe.cleaning, _with_reading_notes(rows, saved, source.options))


def _opened(data: Any, recipe: Recipe, shape: tuple[int, ...]) -> Source:
    if isinstance(data, list | tuple) and data and isinstance(data[0], int | float):
        data = np.asarray(data)
    if (
        hasattr(data, "__dlpack__")
        and not is_frame(data)
        and not getattr(data.dtype, "names", None)
        and (data.ndim == 1 or (data.shape == shape and data.shape[1:] != (math.prod(shape),)))
    ):
        data = data[None, ...]
    source = open_source(data)
    if isinstance(source, ImageFiles) and len(shape) > 1:
        return source.in_form(colour=len(shape) == 3)
    return keeping_labels(source, (name for step in recipe.steps for name in step.label_columns))


def _by_first_reading_that_works(source: Source, saved: ReadOptions, arranged: Callable[[Source], Dataset]) -> Dataset:
    """If none does, the error is that of the first, which follows all the user's instructions."""
    first_error = None
    for reading in _readings(saved, source.options):
        try:
            return arranged(source if reading == source.options else source.reopened(reading))
        except NoSuchSheetError:
            raise
        except DataError as error:
            first_error = first_error or error
    assert first_error is not None
    raise first_error


def _readings(saved: ReadOptions, given: ReadOptions) -> Iterator[ReadOptions]:
    """The saved options under those given for this data; then without more and more of those about layout."""
    optional = [name for name in reversed(_LAYOUT) if getattr(saved, name) is not None and getattr(given, name) is None]
    for count in range(len(optional) + 1):
        for given_up in combinations(optional, count):
            unset: dict[str, Any] = dict.fromkeys(given_up)
            yield given.over(replace(saved, **unset))


def _arranged(source: Source, recipe: Recipe, shape: tuple[int, ...], memory: int) -> Dataset:
    """Reshaped as the fitted data was or, if only that fits the model, as it stands."""
    _check_image_shape(source, shape)
    rows = Dataset.of(source, memory, training=False)
    try:
        return _first_batch_checked(run(recipe.arranging, rows))
    except DataError as error:
        unshaped = [step for step in recipe.arranging if step.note_if_already_reshaped is None]
        if len(unshaped) == len(recipe.arranging):
            if not _lists_columns_downwards(rows, recipe):
                raise
            turned = _first_batch_checked(run([Transpose(index=rows.head.all_names[0]), *recipe.arranging], rows))
            return turned.noting("transposed", "The new data has the variables in rows, so it was transposed.")
        try:
            rows = _first_batch_checked(run(unshaped, rows))
        except DataError:
            raise error from None
    skipped = [step.note_if_already_reshaped for step in recipe.arranging if step.note_if_already_reshaped is not None]
    return replace(rows, notes=(*rows.notes, *skipped))


def _lists_columns_downwards(rows: Dataset, recipe: Recipe) -> bool:
    """Whether a small file's first column holds the names that the model needs."""
    table, needed = rows.table, recipe.roles.columns
    if table is None or not rows.source.paths or table.positional or len(table) < len(needed):
        return False
    return set(map(loosely, needed)) <= set(map(loosely, table.column(table.all_names[0])))


def _first_batch_checked(rows: Dataset) -> Dataset:
    """Streamed rows would otherwise show their faults only in the first pass."""
    head = rows.head
    if rows.pending.dating is not None and rows.source.options.date_format is not None:
        rows.pending.dating(head)
    return rows


def _check_image_shape(source: Source, shape: tuple[int, ...]) -> None:
    if len(shape) > 1 and source.image_shape not in (None, shape):
        raise DataError(
            f"The images have the shape {source.image_shape}, but the model was fitted on {shape}.",
            options={"resize": f"{shape[1]}x{shape[0]}"},
        )


def _with_reading_notes(rows: Dataset, saved: ReadOptions, given: ReadOptions) -> Dataset:
    inherited = [
        option.name
        for option in fields(saved)
        if option.name in (*_LAYOUT, "sheet")
        and getattr(saved, option.name) is not None
        and getattr(given, option.name) is None
    ]
    used = [name for name in inherited if getattr(rows.source.options, name) is not None]
    if used and rows.source.paths:
        template = "{origin} was read with the model's {flags:option names}."
        rows = rows.noting("saved_options", template, origin=rows.head.origin, flags=used)
    if unsuited := [name for name in inherited if name not in used]:
        template = (
            "The model's {flags:option names} {flags:does|do} not suit {origin}, which was read without"
            " {flags:it|them}."
        )
        rows = rows.noting("unsuited_options", template, origin=rows.head.origin, flags=unsuited)
    return rows
