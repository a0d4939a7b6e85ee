"""The dates of rows that may be streamed, just as they would be if all were in memory."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import gathered, loaded
from eigenlens._prepare.rows.read_dates import ReadDates
from eigenlens._table.table import Table
from eigenlens._text.wording import shown_label


def with_dates(rows: Dataset, dating: ReadDates) -> Dataset:
    if rows.table is None:
        return replace(rows, pending=replace(rows.pending, dating=dating))
    return rows.then(dating, copies=False)


def dated(rows: Dataset, job: str) -> Dataset:
    """With the dates read in every batch: of all the rows at once, if their spelling could be read two ways."""
    if not _suits_batches(rows):
        return loaded(rows, job)
    if rows.pending.dating is None:
        return rows
    return replace(rows, pending=replace(rows.pending, dating=None)).then(rows.pending.dating, copies=False)


def _suits_batches(rows: Dataset) -> bool:
    return rows.pending.dating is None or rows.pending.dating.suits_batches(rows.head)


def every_date(rows: Dataset) -> Table:
    """The whole column is needed to read it, but none of the values."""
    return rows.pending.with_dates_read(gathered(rows, Table.without_values))


def date_span(rows: Dataset) -> tuple[str, str] | None:
    """As they are shown; None if the rows have no dates that can be read."""
    if _suits_batches(rows):
        ends = dated(rows, "Finding the dates").fold(_ends, _outer_ends, split=False)
    else:
        ends = _ends(every_date(rows))
    if not len(ends):
        return None
    first, last = (shown_label(str(end.astype("M8[s]")).replace("T", " ")) for end in ends)
    return first, last


def _ends(table: Table) -> Array:
    dates = np.array([], "M8[us]") if table.dates is None else table.dates
    return _outer_ends(dates[~np.isnat(dates)], dates[:0])


def _outer_ends(first: Array, second: Array) -> Array:
    dates = np.concatenate([first, second])
    return np.array([dates.min(), dates.max()]) if len(dates) else dates


def dated_tables(rows: Dataset) -> tuple[Iterator[Table], bool]:
    """The batches, and whether any label has a time of day. Finding out may take a pass of its own."""
    if _suits_batches(rows):
        rows = dated(rows, "Reading the dates")
        whole_days_so_far = _are_dates(rows.head) and not _has_times(rows.head)
        has_times = rows.fold(_has_times, operator.or_, split=False) if whole_days_so_far else True
        return rows.tables(split=True), has_times
    every = every_date(rows)
    return _relabelled(rows, every), _has_times(every)


def _relabelled(rows: Dataset, every: Table) -> Iterator[Table]:
    start = 0
    for table in rows.tables(split=True):
        yield table if every.labels is None else replace(table, row_names=every.labels[start : start + len(table)])
        start += len(table)


def _are_dates(table: Table) -> bool:
    return table.labels is not None and table.labels.dtype.kind == "M"


def _has_times(table: Table) -> bool:
    return _are_dates(table) and not table.labels.dropna().is_normalized
