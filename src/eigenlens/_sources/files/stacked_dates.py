"""The dates of stacked files, which need not spell them alike."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from eigenlens._errors import Fault
from eigenlens._sources.dates.date_column import is_date_column, read_dates
from eigenlens._sources.dates.day_and_month import Dates
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names
from eigenlens._table.habits import Habits
from eigenlens._table.intervals import even_interval
from eigenlens._table.table import ColumnFindings, Table, concatenate

_YEAR_FIRST = re.compile(r"0000\D00\D00([ T][0:.]+)?")
_UNSURE = Fault("The day or the month could come first.")


@dataclass(frozen=True)
class FileDates:
    name: Hashable  # of the column in this file
    dates: Dates

    def put_into(self, table: Table, start: int) -> Table:
        """As datetimes, into the batch that starts at this row of the file."""
        rows, dates = slice(start, start + len(table)), self.dates
        kept = [at for at, name in enumerate(table.names) if name != self.name]
        findings = replace(
            table.findings,
            utc_offsets={} if dates.offsets is None else {self.name: dates.offsets[rows]},
            habits=replace(table.findings.habits, date_order=dates.order),
        )
        return replace(
            table,
            values=table.values if self.name in table.others else table.values[:, kept],
            names=[table.names[at] for at in kept],
            others={**table.others, self.name: dates.values[rows].astype("M8[us]")},
            order=table.all_names,
            findings=findings,
            notes=(*table.notes, dates.guess) if dates.guess else table.notes,
        )


def dates_by_file(parts: Sequence[Source], date: Hashable, options: ReadOptions) -> list[FileDates] | None:
    """None if the cells can stay as they are: all in one plain spelling, or with a fault that a later step names."""
    heads = [part.head for part in parts]
    names = [Names(head.all_names, head.origin).get(date) for head in heads]
    if any(name is None or name in head.findings.faults for name, head in zip(names, heads, strict=True)):
        return None
    form, *other_forms = {_form(head, name) for name, head in zip(names, heads, strict=True)}
    if not other_forms and (form.isdecimal() or _YEAR_FIRST.fullmatch(form)):
        return None
    named = zip(names, heads, strict=True)
    if not all(is_date_column(head.column(name), name, options.date_format) for name, head in named):
        return None
    one_form = len({re.sub(r"\w+", "0", each) for each in (form, *other_forms)}) == 1
    columns = [
        concatenate([_alone(table, name, date) for table in part.tables()])
        for name, part in zip(names, parts, strict=True)
    ]
    found = _read_together(columns, date, options, one_form)
    if any(dates.fault for dates in found):
        return None
    if any(dates.offsets is None for dates in found):
        found = [replace(dates, offsets=None) for dates in found]
    return [FileDates(name, dates) for name, dates in zip(names, found, strict=True)]


def _form(head: Table, name: Hashable) -> str:
    cells = head.column(name)
    first = next((cell for cell in cells if cell is not None), "")
    return re.sub(r"\d", "0", f"{first:.0f}" if cells.dtype.kind == "f" else str(first)) + "M" * (
        cells.dtype.kind == "M"
    )


def _alone(table: Table, name: Hashable, date: Hashable) -> Table:
    offsets = {date: table.findings.utc_offsets[name]} if name in table.findings.utc_offsets else {}
    findings = ColumnFindings(utc_offsets=offsets)
    return Table(np.empty((len(table), 0)), [], table.places, {date: table.column(name)}, [date], findings)


def _read_together(columns: list[Table], date: Hashable, options: ReadOptions, one_form: bool) -> list[Dates]:
    """A file that proves its order of day and month keeps it. The others are read as one, and as those are."""
    found = _proved_by_all(columns, date, options) if one_form else None
    found = found or [read_dates(column, date, options.date_format) for column in columns]
    unsure = [at for at, dates in enumerate(found) if dates.fault or (dates.guess and dates.order)]
    if not unsure or any(columns[at].others[date].dtype.kind != "O" for at in unsure):
        return found
    proved = [dates for at, dates in enumerate(found) if at not in unsure]
    orders, habits = {dates.order for dates in proved} - {None}, options.habits
    if proved:
        habits = Habits(date_order=orders.pop() if len(orders) == 1 else None, interval=even_interval(proved[0].values))
    cells = concatenate([columns[at] for at in unsure])
    together = read_dates(cells, date, options.date_format, habits)
    if together.fault and habits is not None:  # the interval may speak for the other order
        together = read_dates(cells, date, options.date_format, replace(habits, date_order=None))
    for at, dates in zip(unsure, _parted(together, [columns[at] for at in unsure]), strict=True):
        found[at] = dates
    return found


def _proved_by_all(columns: list[Table], date: Hashable, options: ReadOptions) -> list[Dates] | None:
    """One reading of many files costs little more than that of one. Those with no day above 12 are left unsure."""
    if any(column.others[date].dtype.kind != "O" for column in columns):
        return None
    together = read_dates(concatenate(columns), date, options.date_format)
    if together.fault or together.guess:
        return None
    found = _parted(together, columns)
    if together.order is None or options.date_format:
        return found
    days = (dates.values - dates.values.astype("M8[M]") for dates in found)
    return [
        dates if (day >= np.timedelta64(12, "D")).any() else replace(dates, fault=_UNSURE)
        for dates, day in zip(found, days, strict=True)
    ]


def _parted(together: Dates, columns: list[Table]) -> list[Dates]:
    offsets, edges = together.offsets, pairwise(accumulate(map(len, columns), initial=0))
    return [
        replace(together, values=together.values[start:stop], offsets=None if offsets is None else offsets[start:stop])
        for start, stop in edges
    ]
