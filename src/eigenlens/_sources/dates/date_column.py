"""Which columns hold dates, and the dates that they hold."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from eigenlens._errors import DataError, Fault
from eigenlens._sources.dates.day_and_month import Cell, Dates, in_likeliest_order, in_order
from eigenlens._sources.dates.spellings import (
    CLOCK,
    SPELLINGS,
    assembled,
    fields_of,
    from_numbers,
    from_periods,
    looks_like_date,
    time_of_day,
    trailing_offsets,
    utc_offsets,
    with_format,
)
from eigenlens._table.habits import Habits
from eigenlens._table.table import UNNAMED, Array, Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])|日期|日付", re.IGNORECASE)
_PERIOD_NAME = re.compile(r"year|jahr|année|年份?|month|period|yyyymm", re.IGNORECASE)
_FEWEST_UNNAMED_DATES, _FIRST_YYYYMM = 3, 180001


def is_date_column(cells: Array, name: Hashable, date_format: str | None = None) -> bool:
    if cells.dtype.kind == "M":
        return True
    if cells.dtype.kind != "O":
        if _PERIOD_NAME.fullmatch(str(name)):
            return from_periods(cells[:1000]) is not None and len(np.unique(cells[:1000])) == len(cells[:1000])
        if _DATE_NAME.search(re.sub(r"(?<=[a-z])D", " D", str(name))):
            return from_numbers(cells[:1000]) is not None
        return _is_calendar(cells[:1000], unnamed=name == UNNAMED)
    sample = [str(cell) for cell in cells[:200] if cell is not None]
    if date_format and sample and 2 * (~np.isnat(with_format(sample, date_format))).sum() > len(sample):
        return True
    return 2 * sum(map(looks_like_date, sample)) > len(sample)


def _is_calendar(numbers: Array, unnamed: bool) -> bool:
    """Whether numbers such as 202401 or 20240131 are dates, where no heading says so."""
    if len(numbers) < _FEWEST_UNNAMED_DATES or not numbers[0] >= _FIRST_YYYYMM:
        return False
    dates = from_numbers(numbers)
    if dates is None or np.isnat(dates).any():
        return False
    # Serial numbers do not leap from 202312 to 202401.
    turns_a_year = len(np.unique(dates.astype("M8[Y]"))) > 1 and len(numbers) > 2 * _FEWEST_UNNAMED_DATES
    return turns_a_year or (unnamed and in_order(dates))


def read_dates(table: Table, name: Hashable, date_format: str | None = None, habits: Habits | None = None) -> Dates:
    """The dates in a column that `is_date_column`, with the time of day if the next column holds it."""
    cells = table.column(name)
    if cells.dtype.kind == "M":
        dates = Dates(cells, offsets=table.findings.utc_offsets.get(name))
    elif cells.dtype.kind != "O":
        values = from_numbers(cells)
        if values is None:
            return Dates(
                np.full(len(cells), "NaT", "M8[us]"),
                fault=Fault(f"{table.origin}: {quoted(name)} holds numbers that are not dates."),
            )
        template = "The numbers in {name} were read as dates, from {first}."
        column = Message("the unnamed first column" if name == UNNAMED else "{name:quoted}", name=name)
        dates = Dates(values, Note("date_order", template, name=column, first=str(values[0])[:10]))
    else:
        dates = _from_text(table, name, date_format, habits or Habits())
    clock = clock_column(table, name)
    if clock is None:
        return dates
    times = fields_of(table.others[clock], [f"^{CLOCK}$"])
    return replace(dates, values=dates.values + time_of_day(times))


def clock_column(table: Table, name: Hashable) -> Hashable | None:
    """The column of times that follows the column of dates, if there is one."""
    names = table.all_names
    following = names[names.index(name) + 1] if names[-1] != name else None
    cells = table.others.get(following)
    if cells is None or cells.dtype.kind != "O" or not len(cells):
        return None
    return following if all(re.fullmatch(CLOCK, str(cell).lower()) for cell in cells[:50]) else None


def _from_text(table: Table, name: Hashable, date_format: str | None, habits: Habits) -> Dates:
    cells = table.others[name]
    dates = _in_format(cells, date_format) if date_format else None
    if dates is None or np.isnat(dates.values).all():
        dates = _in_any_spelling(table, name, habits)
        if date_format and dates.order is not None:
            raise DataError(
                f"{table.place(0, name)}: {quoted(cells[0])} does not match {option('date_format', date_format)}."
            )
    if not (unread := np.isnat(dates.values) & np.not_equal(cells, None)).any():  # type: ignore[call-overload]
        return dates
    row = int(unread.argmax())
    cause = f"{table.place(row, name)}: {quoted(cells[row])} is not a date like the others."
    return replace(dates, fault=Fault(f"{cause}\nCorrect the cell, or pass {option('date_format')}."))


def _in_format(cells: Array, date_format: str) -> Dates:
    values, offsets = with_format(cells, date_format), trailing_offsets(cells) if "%z" in date_format else None
    parts = re.search(r"%[dmy]([-/.])%[dm]\1%[dmy]", date_format.lower())
    order = None if parts is None else parts[0].replace("%", "")
    return Dates(values if offsets is None else values + offsets, order=order, offsets=offsets)


def _in_any_spelling(table: Table, name: Hashable, habits: Habits) -> Dates:
    cells = table.others[name]
    fields = fields_of(cells, SPELLINGS)
    if not np.isnan(fields["first"]).all():
        row = int(np.argmax(~np.isnan(fields["first"]) * (1 + (fields["first"] != fields["next"]))))
        dates = in_likeliest_order(fields, Cell(str(cells[row]), table.place(row, name)), habits)
        return replace(dates, offsets=utc_offsets(fields))
    values = assembled(fields, "first", "next")
    if (fields["year"] < 100).any() and np.isnan(fields["day"]).all() and not in_order(values):
        example = next(str(cell) for cell in cells if cell is not None)
        cause = f"{table.place(0, name)}: {quoted(example)} could end in a year or a day.\nFor a year, say so."
        return Dates(values, fault=Fault(cause, {"date_format": "%b/%y" if "/" in example else "%b-%y"}))
    return Dates(values, offsets=utc_offsets(fields))
