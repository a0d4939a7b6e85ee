"""The one place where new rows are checked against the fitted ones. What the evidence settles is converted."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.new_rows.settled import dense_rows
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.multiply import multiplied
from eigenlens._prepare.rows.sampling import quick_sample
from eigenlens._prepare.steps.time.resample import Every, Period
from eigenlens._sources.source import Source
from eigenlens._table.column_ranges import ColumnRanges
from eigenlens._table.intervals import DAY, keeps_interval, seconds_between, spelled_interval
from eigenlens._table.same_unit import UnitCheck, ends_of, judged_count
from eigenlens._table.table import ColumnFindings, Table
from eigenlens._text.advice import option
from eigenlens._text.wording import in_sentence

_DAYS_IN: dict[Period, float] = {"week": 7, "month": 30.5, "quarter": 91.5, "year": 365}
_PIXEL_FACTORS = (255.0, 1 / 255)
# A last period with less than this share of its days is not over yet.
_WHOLE_PERIOD = 0.75


def check_image_shape(source: Source, shape: tuple[int, ...]) -> None:
    if len(shape) > 1 and source.image_shape not in (None, shape):
        raise DataError(
            f"The images have the shape {source.image_shape}, but the model was fitted on {shape}.",
            options={"resize": f"{shape[1]}x{shape[0]}"},
        )


def in_fitted_unit(
    rows: Dataset, ranges: ColumnRanges | None, recipe: Recipe, layout: ColumnLayout, vouched: bool
) -> Dataset:
    """`vouched` says that the user has stated the unit of these rows."""
    rows = multiplied(rows)
    if ranges is None or vouched or (some := dense_rows(quick_sample(rows, judged_count(rows.head)))) is None:
        return rows
    check = UnitCheck.of(ranges, some, _PIXEL_FACTORS if layout.is_picture else ())
    rows = rows.then(check.converted) if check.converts else rows
    if recipe.ignores_unit:
        return rows
    if rows.table is not None and isinstance(rows.table.values, np.ndarray):
        _in_one_unit(ranges, check.too_large, rows.table)
    if check.too_large:
        raise _another_unit(check, ranges, some, rows)
    if rows.held is None and rows.source.kind == "table":
        rows = rows.then(partial(_in_one_unit, ranges, None))
    if not check.far or not layout.named:
        return rows
    template = (
        "{names:list} {names:lies|lie} far outside the fitted range. That is a fault or a great change, unless the unit"
        " differs."
    )
    return rows.noting("unlike_size", template, names=[some.names[at] for at in check.far])


def _another_unit(check: UnitCheck, ranges: ColumnRanges, some: Table, rows: Dataset) -> DataError:
    assert check.too_large is not None
    cause, given = check.cause(rows.head.origin, "the fitted ones"), rows.source.options.multiply or 1
    if np.mean((ranges.smallest > 0) & (ColumnRanges.of(some).smallest == 0)) > 0.5:
        return DataError(f"{cause} They lie about zero, as changes do.\nPass the values before any step or change.")
    return DataError(
        f"{cause}\nIf they are right as they are, pass {option('multiply', given)}. Otherwise convert them.",
        options={"multiply": float(f"{given / check.too_large:.6g}")},
    )


def _in_one_unit(ranges: ColumnRanges, too_large: float | None, table: Table) -> Table:
    """`too_large` is the factor of the rows as a whole."""
    for end in ends_of(replace(table, findings=ColumnFindings())):
        check = UnitCheck.of(replace(ranges, percents=0 * ranges.percents), end)
        plain = too_large and not check.too_large and ranges.near(end.values).all() and ranges.smallest.all()
        if plain or (check.too_large and check.too_large != too_large):
            raise DataError(
                f"{table.origin} seems to change its unit partway: row {end.line_numbers[4]} and its neighbours are a"
                " power of ten apart from the others.\nConvert that part or, if it is right, pass"
                f" {option('multiply', 1)}."
            )
    return table


def at_fitted_interval(rows: Dataset, usual: float | None, recipe: Recipe) -> Dataset:
    """Levels that are to become changes are thinned to it. Rows that are moves already cannot be."""
    dates = rows.pending.with_dates_read(rows.head).instants
    if usual is None or dates is None or keeps_interval(dates, usual):
        return rows
    steps = seconds_between(dates)
    period = next((name for name, days in _DAYS_IN.items() if abs(usual / DAY / days - 1) < 0.1), None)
    if recipe.find(Every) and np.median(steps) < usual:  # its last period has only begun
        return rows
    if recipe.changes and period is not None and np.median(steps) < usual:
        thinned = Every(period).apply(rows).then(partial(_without_unfinished_period, usual), copies=False)
        if thinned.n_rows > 1:
            return thinned
    raise DataError(
        f"The rows of {in_sentence(rows.head.origin)} are about {spelled_interval(float(np.median(steps)))} apart, but"
        f" the fitted ones were about {spelled_interval(usual)} apart.\nPass rows as far apart as those, or fit a"
        " model to rows like these."
    )


def _without_unfinished_period(usual: float, table: Table) -> Table:
    assert table.dates is not None
    if len(table) < 2 or seconds_between(table.dates[-2:])[0] >= _WHOLE_PERIOD * usual:
        return table
    return table.take(slice(0, len(table) - 1)).noting("every", "The last period is not over, and was left out.")
