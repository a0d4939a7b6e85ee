"""Dates for rows that are written a batch at a time, just as they would be if all were in memory."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import replace

from eigenlens._prepare.dataset import Dataset
from eigenlens._sources.table import Table


def dated_tables(rows: Dataset) -> tuple[Iterator[Table], bool]:
    """The batches, and whether any label has a time of day. Finding out may take a pass of its own."""
    if rows.dating is None or rows.dating.suits_batches(rows.head):
        rows = rows.dated("Reading the dates")
        whole_days_so_far = _are_dates(rows.head) and not _has_times(rows.head)
        has_times = rows.fold(_has_times, operator.or_, split=False) if whole_days_so_far else True
        return rows.tables(split=True), has_times
    every = rows.dating(rows.gathered(Table.without_values))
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
