"""Giving rows their dates, from a column or from their labels."""

from __future__ import annotations

import datetime
import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError, OrderError
from eigenlens._sources.dates.date_column import is_date_column, read_dates
from eigenlens._sources.dates.day_and_month import Dates
from eigenlens._sources.dates.spellings import looks_like_date
from eigenlens._sources.dates.time_zones import belongs_in_zone, clock_and_offsets, moved_to_zone, zone_of
from eigenlens._table.habits import Habits
from eigenlens._table.row_names import RowNames, cells_of
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import option
from eigenlens._text.wording import quoted, shown_label

_JUDGED_LABELS = 200
_LAST_YEAR = 9999
_ISO = re.compile(r"\d{4}(\D|$)")


def has_own_dates(table: Table, date_format: str | None = None) -> bool:
    """Whether a frame's index holds dates."""
    labels = table.row_names
    if labels is None or getattr(labels, "nlevels", 1) > 1:
        return False
    if _are_dates(labels):
        return True
    return (labels.dtype.kind == "O" or _are_years(labels)) and is_date_column(
        cells_of(labels[:_JUDGED_LABELS]), labels.name, date_format
    )


@dataclass(frozen=True)
class ReadDates:
    """Sets `Table.dates` from `column` or, without one, from the row labels if they are dates."""

    column: Hashable | None
    date_format: str | None
    as_labels: bool = True  # the labels are these dates, and become a DatetimeIndex
    habits: Habits | None = None  # of the fitted rows, if these are new

    def __call__(self, table: Table) -> Table:
        dates = self.found_in(table)
        if dates is None:
            return table
        if dates.fault:
            table = replace(table, date_fault=dates.fault)
            cause = dates.fault.message.replace("\n", " ")
            return table.noting("dates_as_text", "The dates are kept as text. {cause}", cause=cause)
        labels, zone, moves = table.row_names, self.habits and self.habits.utc_offset, False
        if zone and dates.offsets is not None and (moves := belongs_in_zone(dates.values, dates.offsets, zone)):
            values, offsets = moved_to_zone(dates.values, dates.offsets, zone)
            dates = replace(dates, values=values, offsets=offsets)
            template = "The times were moved to the zone of the fitted ones, which is UTC{hours:+g}."
            table = table.noting("time_zone", template, hours=zone / 3600)
        are_years = self.as_labels and labels.dtype.kind == "i" and cells_of(labels).max() <= _LAST_YEAR
        if self.as_labels and not are_years and (not _are_dates(labels) or (moves and self.column is not None)):
            labels = RowNames(dates.values, labels.name)
        notes = (*table.notes, dates.guess) if dates.guess and not are_years else table.notes
        habits = table.findings.habits  # a pivot may have read the dates already
        zone = zone_of(dates.values, dates.offsets) or habits.utc_offset
        habits = replace(habits, date_order=dates.order or habits.date_order, utc_offset=zone)
        findings = replace(table.findings, habits=habits)
        return replace(
            table, dates=dates.values, utc_offsets=dates.offsets, row_names=labels, notes=notes, findings=findings
        )

    def suits_batches(self, head: Table) -> bool:
        """Whether each batch can be read on its own: the cells are dates already, or start with their year."""
        cells = head.labels if self.column is None else head.column(self.column)
        if cells is None or self.date_format is not None or _are_dates(cells):
            return True
        first = next((cell for cell in cells if cell is not None), None)
        return isinstance(first, str) and (_ISO.match(first) is not None or not looks_like_date(first))

    def found_in(self, table: Table) -> Dates | None:
        unlabelled = replace(table, row_names=None)  # an error names the cell, which may itself be the label
        if self.column is not None:
            return read_dates(unlabelled, self.column, self.date_format, self.habits)
        if not has_own_dates(table, self.date_format):
            return None
        labels = table.labels.to_timestamp() if hasattr(table.labels, "to_timestamp") else table.labels
        if labels.dtype.kind == "M":
            clock, offsets = clock_and_offsets(labels)
            return Dates(clock, offsets=offsets)
        if _have_own_calendar(labels):
            return Dates(_in_usual_calendar(labels))
        name = labels.name or "index"
        cells = {name: cells_of(labels)}
        return read_dates(replace(unlabelled, others=cells, order=[name]), name, self.date_format, self.habits)


def dated_labels(labels: Any, date_format: str | None, habits: Habits | None = None) -> Any:
    """Row labels as a DatetimeIndex if they are dates, and otherwise as they are."""
    return ReadDates(None, date_format, habits=habits)(Table(np.empty((len(labels), 0)), [], row_names=labels)).labels


def calendar_dates(table: Table, needed_by: str) -> Array:
    """The rows' dates, or the reason that they have none."""
    if table.date_fault:
        raise table.date_fault.error(OrderError)
    if table.dates is None:
        raise DataError(
            f"{table.origin} has no dates, which {needed_by}.\nIf a column holds them, pass {option('date_format')}."
        )
    return table.dates


def period_text(given: Any, argument: str) -> str | None:
    """A year, quarter, month, day or time as text that `period_of` takes. A date at midnight means its whole day."""
    if given is None:
        return None
    if isinstance(given, datetime.datetime):
        given = given.replace(tzinfo=None)
    text = shown_label(given).strip().removesuffix("T00:00:00.000000000")
    period_of(text, argument)
    return text


def period_of(text: str, argument: str) -> tuple[np.datetime64, np.datetime64]:
    """Where it starts, and where the next one does."""
    import pandas as pd

    try:
        if not _ISO.match(text) and not re.fullmatch(r"\d{8}", text):
            raise ValueError
        period = pd.Period(text)
        return np.datetime64(period.start_time, "us"), np.datetime64((period + 1).start_time, "us")
    except (ValueError, OverflowError):
        raise DataError(
            f"{option(argument)} takes a date with the year first, such as 2010-01-31, 2010-01 or 2010, not"
            f" {quoted(text)}."
        ) from None


def _are_years(labels: Any) -> bool:
    """As grouping by year leaves them."""
    return labels.dtype.kind == "i" and str(labels.name).lower() == "year"


def _are_dates(labels: Any) -> bool:
    return hasattr(labels, "to_timestamp") or labels.dtype.kind == "M" or _have_own_calendar(labels)


def _have_own_calendar(labels: Any) -> bool:
    """As a climate model's dates do, whose years may have 360 or 365 days."""
    first = labels[:1] if isinstance(labels, np.ndarray) else cells_of(labels[:1])
    return hasattr(type(labels), "calendar") or any(hasattr(label, "calendar") for label in first)


def _in_usual_calendar(labels: Any) -> Array:
    """Each keeps its month. One of 30 days is squeezed into February."""
    parts = np.array([(each.year, each.month, each.day, each.hour, each.minute, each.daysinmonth) for each in labels])
    years, months, days, hours, minutes, lengths = parts.reshape(-1, 6).astype(np.int64).T
    starts = (12 * (years - 1970) + months - 1).astype("M8[M]")
    squeeze = np.minimum(((starts + 1).astype("M8[D]") - starts).astype(np.int64) / lengths, 1)
    return starts.astype("M8[us]") + (60 * squeeze * (1440 * (days - 1) + 60 * hours + minutes)).astype("m8[s]")
