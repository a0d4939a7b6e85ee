"""The path of new rows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from eigenlens._errors import DataError
from eigenlens._options import OF_READ
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.new_rows.checks import at_fitted_interval, in_fitted_unit
from eigenlens._prepare.new_rows.reading import arranged, opened
from eigenlens._prepare.new_rows.settled import Settled
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.time.changes import Changes
from eigenlens._prepare.steps.time.resample import Every
from eigenlens._sources.read_options import ReadOptions
from eigenlens._text.advice import spells_flags


def prepare_new(
    data: Any, recipe: Recipe, reading: ReadOptions, layout: ColumnLayout, settled: Settled, memory: int
) -> Dataset:
    with advice_for_read():
        reading = reading if layout.field is None else replace(reading, like=layout.field)
        source = opened(data, recipe, layout.shape, reading, settled)
        rows = arranged(source, recipe, layout.shape, reading, settled, memory)
        rows = in_fitted_unit(rows, settled.ranges, recipe, layout, vouched=source.options.multiply is not None)
        for step in recipe.cleaning:
            if isinstance(step, Changes) and (settled.habits.interval is not None or recipe.find(Every)):
                rows = at_fitted_interval(rows, step.usual_seconds, recipe)
            rows = run([step], rows)
        return rows


@contextmanager
def advice_for_read() -> Iterator[None]:
    """A command takes the flags for reading, but in Python only `read` takes them for new rows."""
    try:
        yield
    except DataError as error:
        if error.options and set(error.options) <= set(OF_READ) and not spells_flags():
            error.args = (f"{error.args[0]} To give an option for these rows, pass them as eigenlens.read(data, ...).",)
        raise
