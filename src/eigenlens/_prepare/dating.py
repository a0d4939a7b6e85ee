"""Giving rows their dates, from a column or from their labels."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._sources.dates import Dates, is_date_column, read_dates
from eigenlens._sources.table import Table

_JUDGED_LABELS = 200
_LAST_YEAR = 9999


def has_own_dates(table: Table, date_format: str | None = None) -> bool:
    """Whether a frame's index holds dates."""
    labels = table.labels
    if labels is None or labels.nlevels > 1:
        return False
    if _are_dates(labels):
        return True
    return labels.dtype.kind == "O" and is_date_column(
        labels[:_JUDGED_LABELS].to_numpy(object), labels.name, date_format
    )


@dataclass(frozen=True)
class ReadDates:
    """Sets `Table.dates` from `column` or, without one, from the row labels if they are dates."""

    column: Hashable | None
    date_format: str | None
    as_labels: bool = True  # the labels are these dates, and become a DatetimeIndex

    def __call__(self, table: Table) -> Table:
        dates = self.found_in(table)
        if dates is None:
            return table
        if dates.fault:
            table = replace(table, date_fault=dates.fault)
            cause = dates.fault.replace("\n", " ")
            return table.noting("dates_as_text", "The dates are kept as text. {cause}", cause=cause)
        import pandas as pd

        labels = table.labels
        are_years = self.as_labels and labels.dtype.kind == "i" and labels.max() <= _LAST_YEAR
        if self.as_labels and not are_years and not _are_dates(labels):
            labels = pd.DatetimeIndex(dates.values, name=labels.name)
        notes = (*table.notes, dates.guess) if dates.guess and not are_years else table.notes
        return replace(table, dates=dates.values, labels=labels, notes=notes)

    def found_in(self, table: Table) -> Dates | None:
        unlabelled = replace(table, labels=None)  # an error names the cell, which may itself be the label
        if self.column is not None:
            return read_dates(unlabelled, self.column, self.date_format)
        if not has_own_dates(table, self.date_format):
            return None
        labels = table.labels.to_timestamp() if hasattr(table.labels, "to_timestamp") else table.labels
        if labels.dtype.kind == "M":
            return Dates((labels.tz_convert(None) if getattr(labels, "tz", None) else labels).to_numpy("M8[us]"))
        name = labels.name or "index"
        cells = {name: labels.to_numpy(object, na_value=None)}
        return read_dates(replace(unlabelled, others=cells, order=[name]), name, self.date_format)


def dated_labels(labels: Any, date_format: str | None) -> Any:
    """Row labels as a DatetimeIndex if they are dates, and otherwise as they are."""
    return ReadDates(None, date_format)(Table(np.empty((len(labels), 0)), [], labels=labels)).labels


def _are_dates(labels: Any) -> bool:
    return hasattr(labels, "to_timestamp") or labels.dtype.kind == "M"
