"""Putting rows in date order, and taking changes between them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._model.recipe import CHANGES, Recipe
from eigenlens._model.roles import has_own_dates
from eigenlens._sources.dates import Dates, read_dates
from eigenlens._sources.table import Table
from eigenlens._text.wording import agreeing, counted

# The key of the dates among a prepared table's other columns.
DATE = "\0date"
_LONGEST_STEP = 10


def find_dates(table: Table, column: Hashable | None, date_format: str | None) -> Dates | None:
    """The dates in a column or, without one, in the row labels."""
    if column is not None:
        return read_dates(table, column, date_format)
    if not has_own_dates(table, date_format):
        return None
    labels = table.labels.to_timestamp() if hasattr(table.labels, "to_timestamp") else table.labels
    if labels.dtype.kind == "M":
        return Dates((labels.tz_convert(None) if getattr(labels, "tz", None) else labels).to_numpy("M8[us]"))
    name = labels.name or "index"
    return read_dates(
        replace(table, others={name: labels.to_numpy(object, na_value=None)}, order=[name], labels=None),
        name,
        date_format,
    )


def with_dates(table: Table, dates: Dates | None, as_labels: bool, needs_order: bool) -> Table:
    if dates is None:
        return table
    if dates.fault:
        if needs_order:
            raise DataError(dates.fault)
        return table.noting("dates_as_text", f"The dates are kept as text. {dates.fault}".replace("\n", " "))
    import pandas as pd

    table = replace(table, others={**table.others, DATE: dates.values})
    years = as_labels and table.labels.dtype.kind == "i" and table.labels.max() < 10_000
    if as_labels and not years and table.labels.dtype.kind != "M" and not hasattr(table.labels, "to_timestamp"):
        table = replace(table, labels=pd.DatetimeIndex(dates.values, name=table.labels.name))
    return table.noting("date_order", dates.guess) if dates.guess and not years else table


def in_date_order(table: Table, purpose: str) -> Table:
    if DATE not in table.others:
        return table.noting("file_order", f"There are no dates, so {purpose} follow the order of the rows.")
    dates = table.others[DATE]
    if np.isnat(dates).any():
        raise DataError(
            f"{table.place(int(np.isnat(dates).argmax()))} has no date, which {purpose} need.\nAdd the date or remove"
            " the row."
        )
    order = np.argsort(dates, kind="stable")
    if (repeats := np.flatnonzero(np.diff(dates[order]) == np.timedelta64(0))).size:
        first, second = (int(order[repeats[0] + step]) for step in (0, 1))
        raise DataError(
            f"{table.place(second)} repeats the date of row {table.line_numbers[first]}, so {purpose} have no"
            " order.\nKeep one row for each date."
        )
    if (order[1:] > order[:-1]).all():
        return table
    return table.take(order).noting("sorted", "The rows were sorted by date, oldest first.")


def take_changes(table: Table, recipe: Recipe, usual_of: int | None = None) -> Table:
    """Each row's change from the one before, labelled by the later row.

    The usual interval is that of the first `usual_of` changes, or of all.
    """
    assert recipe.changes is not None
    if len(table) < 2:
        raise DataError(
            f"{table.origin} has {counted(len(table), 'usable row')}, and changes need at least 2.\nInclude the row"
            " before it."
        )
    table = in_date_order(table, "changes")
    levels = np.asarray(to_host(table.values), dtype=np.float64)
    kept = np.arange(1, len(table))
    if DATE in table.others:
        steps = np.diff(table.others[DATE]).astype(np.float64)
        kept = kept[steps <= _LONGEST_STEP * np.median(steps[:usual_of])]
    _refuse_undefined(table, levels, kept, recipe.changes)
    later = table.take(kept)
    passive = {
        name: _change(table.others[name], kept, recipe.changes)
        for name in recipe.supplementary
        if name in table.others and table.others[name].dtype.kind != "O"
    }
    changed = replace(later, values=_change(levels, kept, recipe.changes), others={**later.others, **passive})
    changed = changed.noting(
        "changes", f"The analysis is of {CHANGES[recipe.changes]} between rows, so the first row has no result."
    )
    if skipped := len(table) - 1 - len(kept):
        verb = agreeing(skipped, "spans", "span")
        changed = changed.noting(
            "long_steps", f"Left out {counted(skipped, 'change')} that {verb} over ten times the usual interval."
        )
    return changed


def _change(levels: Any, later: Array, kind: str) -> Array:
    before, after = levels[later - 1].astype(np.float64), levels[later]
    with np.errstate(all="ignore"):
        change = after - before if kind == "diff" else (after - before) / before
        change = np.log1p(change) if kind == "log" else change
    return change if change.ndim == 2 else np.where(np.isfinite(change), change, np.nan)


def _refuse_undefined(table: Table, levels: Array, later: Array, kind: str) -> None:
    undefined: Array = np.zeros(levels.shape, bool)
    if kind == "relative":
        undefined[later - 1] = (levels[later - 1] == 0) & ~np.isnan(levels[later])
    elif kind == "log":
        undefined = levels <= 0
    if undefined.any():
        row, column = divmod(int(undefined.argmax()), undefined.shape[1])
        cause = (
            "a relative change from zero is undefined" if kind == "relative" else "a log change needs values above zero"
        )
        raise DataError(
            f"{table.place(row, table.names[column])} is {levels[row, column]:g}, and {cause}.\nPass --changes diff."
        )
