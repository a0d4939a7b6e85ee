"""The saved reading of a new file, and then one fresh guess."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError, NoSuchTableError
from eigenlens._prepare.new_rows.checks import check_image_shape
from eigenlens._prepare.new_rows.settled import Settled
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import keeping_labels
from eigenlens._prepare.steps.reshape.transpose import Transpose
from eigenlens._sources.formats.dataframes import is_frame
from eigenlens._sources.formats.fields import is_xarray
from eigenlens._sources.formats.images import ImageFiles
from eigenlens._sources.open import open_source
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names, loosely

# Options about one file's layout, which the next file need not share.
_LAYOUT = ("date_format", "encoding", "separator", "header_row")
# Options that pick one table of a file. They are given up only if the file has none of that name.
_CHOICE = ("sheet", "variable")


def opened(data: Any, recipe: Recipe, shape: tuple[int, ...], reading: ReadOptions, settled: Settled) -> Source:
    if is_xarray(data):
        name = reading.variable if reading.variable in getattr(data, "data_vars", ()) else None
        return open_source(data, ReadOptions(variable=name, dim=reading.dim, like=reading.like))
    if isinstance(data, list | tuple) and data and isinstance(data[0], int | float):
        data = np.asarray(data)
    if (
        hasattr(data, "__dlpack__")
        and not is_frame(data)
        and not getattr(data.dtype, "names", None)
        and (data.ndim == 1 or (data.shape == shape and data.shape[1:] != (math.prod(shape),)))
    ):
        data = data[None, ...]
    source = open_source(data, ReadOptions(habits=settled.habits) if is_frame(data) else None)
    if isinstance(source, ImageFiles) and len(shape) > 1:
        return source.in_form(colour=len(shape) == 3)
    return keeping_labels(source, (name for step in recipe.steps for name in step.label_columns))


def arranged(
    source: Source, recipe: Recipe, shape: tuple[int, ...], reading: ReadOptions, settled: Settled, memory: int
) -> Dataset:
    """With the model's columns found. If neither reading works, the error is that of the saved one."""
    given, habits = source.options, settled.habits
    # The fitted table's decimal mark is only a habit, since a cell of this one may prove the other.
    saved = source.applicable(replace(reading, decimal=None, habits=habits))
    unset: dict[str, Any] = dict.fromkeys(_LAYOUT)
    fresh = replace(saved, **unset, habits=saved.habits and replace(habits, decimal=None))
    errors = []
    for options in dict.fromkeys([given.over(saved), replace(given, habits=None).over(fresh)]):
        try:
            reopened = source if options == given else source.reopened(options)
            check_image_shape(reopened, shape)
            rows = _reshaped_if_need_be(Dataset.of(reopened, memory, training=False), recipe)
            _check_reading(rows, recipe, settled, inherited_format=options.date_format != given.date_format)
            return _with_reading_notes(rows, saved, given)
        except NoSuchTableError:
            if given.sheet is not None or given.variable is not None:
                raise
            rows = arranged(source, recipe, shape, replace(reading, sheet=None, variable=None), settled, memory)
            return _with_reading_notes(rows, reading.only(set(_CHOICE) & set(saved.as_options())), given)
        except DataError as error:
            errors.append(error)
    raise errors[0]


def _reshaped_if_need_be(rows: Dataset, recipe: Recipe) -> Dataset:
    """As the fitted data was or, if only that fits the model, as it stands."""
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
    rows.head  # noqa: B018
    return rows


def _check_reading(rows: Dataset, recipe: Recipe, settled: Settled, inherited_format: bool) -> None:
    """Raise where the file itself speaks against what the fit settled."""
    if inherited_format and (fault := rows.pending.with_dates_read(rows.head).date_fault):
        raise fault.error()
    if settled.ranges is None or not (readings := rows.head.findings.other_readings):
        return
    names, factor = Names(recipe.roles.columns, "The model"), rows.source.options.multiply or 1.0
    for name, (taken, other, fault) in readings.items():
        if (own := names.get(name)) is not None:
            near = settled.ranges.near(factor * np.array([[taken], [other]]))[:, recipe.roles.columns.index(own)]
            if near[1] and not near[0]:
                raise fault.error()


def _with_reading_notes(rows: Dataset, saved: ReadOptions, given: ReadOptions) -> Dataset:
    inherited = [
        name for name in (*_LAYOUT, *_CHOICE) if getattr(saved, name) is not None and getattr(given, name) is None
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
