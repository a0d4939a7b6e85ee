"""Dates in the usual spellings. The whole column decides whether the day or the month comes first."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._errors import DataError, Fault
from eigenlens._table.table import UNNAMED, Array, Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\.?"
_CLOCK = r"(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap]m)?"
_TIME = rf"(?:(?:t|,?\s+){_CLOCK}\s*(?:z|utc|gmt|(?P<zone>[+-]\d\d):?(?P<zone_minutes>\d\d)?)?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
_SPELLINGS = [
    rf"^{_WEEKDAY}{spelling}{_TIME}$"
    for spelling in (
        r"(?P<year>[12]\d{3})[-/.年]\s?(?P<month>\d\d?)[-/.月]\s?(?P<day>\d\d?)日?",
        r"(?P<first>\d\d?)[-/.]\s?(?P<next>\d\d?)[-/.]\s?(?P<year>\d{4}|\d\d)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?{_MONTH}[-/ ,]*(?P<year>\d{{4}}|\d\d)",
        rf"{_MONTH}[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{{4}}|\d\d)",
        rf"(?P<year>[12]\d{{3}})[-/ ]{_MONTH}(?:[-/ ](?P<day>\d\d?))?",
        rf"{_MONTH}[-/ ](?P<year>\d{{4}})",
        rf"{_MONTH}[-/](?P<year>\d\d)",
        r"(?P<year>(?:1[89]|2[01])\d\d)[-/m年](?P<month>0?[1-9]|1[0-2])月?",
        r"(?P<month>0?[1-9]|1[0-2])[-/](?P<year>(?:1[89]|2[01])\d\d)",
        r"(?P<year>[12]\d{3})[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[- ]?(?P<year>[12]\d{3})",
    )
]
_ANY_DATE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", spelling) for spelling in _SPELLINGS))
_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])|日期|日付", re.IGNORECASE)
_PERIOD_NAME = re.compile(r"year|jahr|année|年份?|month|period|yyyymm", re.IGNORECASE)
_FEWEST_UNNAMED_DATES, _FIRST_YYYYMM = 3, 180001
_FIELDS = ("year", "month", "day", "first", "next", "quarter", "hour", "minute", "second", "zone", "zone_minutes")


@dataclass(frozen=True)
class Dates:
    values: Array  # datetime64; NaT where the cell is empty
    guess: Note | None = None  # what was assumed
    # Why the rows cannot be put in order. It matters only to a fit that needs the order.
    fault: Fault | None = None


def looks_like_date(cell: str) -> bool:
    return len(cell) < 50 and _ANY_DATE.match(cell.strip().lower()) is not None


def is_date_column(cells: Array, name: Hashable, date_format: str | None = None) -> bool:
    if cells.dtype.kind == "M":
        return True
    if cells.dtype.kind != "O":
        if _PERIOD_NAME.fullmatch(str(name)):
            return _from_periods(cells[:1000]) is not None and len(np.unique(cells[:1000])) == len(cells[:1000])
        if _DATE_NAME.search(re.sub(r"(?<=[a-z])D", " D", str(name))):
            return _from_numbers(cells[:1000]) is not None
        return _is_calendar(cells[:1000], unnamed=name == UNNAMED)
    sample = [str(cell) for cell in cells[:200] if cell is not None]
    if date_format and sample and 2 * (~np.isnat(_with_format(sample, date_format))).sum() > len(sample):
        return True
    return 2 * sum(map(looks_like_date, sample)) > len(sample)


def _is_calendar(numbers: Array, unnamed: bool) -> bool:
    """Whether numbers such as 202401 or 20240131 are dates, where no heading says so."""
    if len(numbers) < _FEWEST_UNNAMED_DATES or not numbers[0] >= _FIRST_YYYYMM:
        return False
    dates = _from_numbers(numbers)
    if dates is None or np.isnat(dates).any():
        return False
    # Serial numbers do not leap from 202312 to 202401.
    turns_a_year = len(np.unique(dates.astype("M8[Y]"))) > 1 and len(numbers) > 2 * _FEWEST_UNNAMED_DATES
    return turns_a_year or (unnamed and _in_order(dates))


def read_dates(table: Table, name: Hashable, date_format: str | None = None) -> Dates:
    """The dates in a column that `is_date_column`, with the time of day if the next column holds it."""
    cells = table.column(name)
    if cells.dtype.kind == "M":
        dates = Dates(cells)
    elif cells.dtype.kind != "O":
        values = _from_numbers(cells)
        if values is None:
            return Dates(
                np.full(len(cells), "NaT", "M8[us]"),
                fault=Fault(f"{table.origin}: {quoted(name)} holds numbers that are not dates."),
            )
        template = "The numbers in {name} were read as dates, from {first}."
        column = Message("the unnamed first column" if name == UNNAMED else "{name:quoted}", name=name)
        dates = Dates(values, Note("date_order", template, name=column, first=str(values[0])[:10]))
    else:
        dates = _from_text(table, name, date_format)
    clock = clock_column(table, name)
    if clock is None:
        return dates
    times = _fields(table.others[clock], [f"^{_CLOCK}$"])
    return replace(dates, values=dates.values + _time_of_day(times))


def clock_column(table: Table, name: Hashable) -> Hashable | None:
    """The column of times that follows the column of dates, if there is one."""
    names = table.all_names
    following = names[names.index(name) + 1] if names[-1] != name else None
    cells = table.others.get(following)
    if cells is None or cells.dtype.kind != "O" or not len(cells):
        return None
    return following if all(re.fullmatch(_CLOCK, str(cell).lower()) for cell in cells[:50]) else None


def _from_text(table: Table, name: Hashable, date_format: str | None) -> Dates:
    cells = table.others[name]
    filled = np.not_equal(cells, None)  # type: ignore[call-overload]
    guess, fault = None, None
    values = _with_format(cells, date_format) if date_format else None
    if values is None or np.isnat(values).all():
        fields = _fields(cells, _SPELLINGS)
        values, day_first = _assemble(fields, "first", "next"), _assemble(fields, "next", "first")
        if date_format and not np.isnan(fields["first"]).all():
            raise DataError(
                f"{table.place(0, name)}: {quoted(cells[0])} does not match {option('date_format', date_format)}."
            )
        if np.isnat(day_first).sum() < np.isnat(values).sum():
            values = day_first
        elif (
            np.isnat(day_first).sum() == np.isnat(values).sum()
            and (differ := (day_first != values) & ~np.isnat(values)).any()
        ):
            values, guess, fault = _choose(
                values, day_first, cells[differ.argmax()], table.place(int(differ.argmax()), name)
            )
        if not fault and (fields["year"] < 100).any():
            values, guess, fault = _with_short_years(fields, values, guess, str(cells[filled][0]), table.place(0, name))
    if (unread := np.isnat(values) & filled).any():
        row = int(unread.argmax())
        fault = Fault(
            f"{table.place(row, name)}: {quoted(cells[row])} is not a date like the others.\nCorrect the cell, or pass"
            f" {option('date_format')}."
        )
    return Dates(values, guess, fault)


def _in_order(dates: Array) -> bool:
    steps = np.diff(dates[~np.isnat(dates)].astype(np.int64))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _with_short_years(
    fields: dict[str, Array], dates: Array, guess: Note | None, example: str, place: str
) -> tuple[Array, Note | None, Fault | None]:
    """24-01-15 may start with its year, and the 15 of Jan-15 may be a day."""
    if np.isnan(fields["first"]).all():
        unsure = np.isnan(fields["day"]).all() and not _in_order(dates)
        advice = {"date_format": "%b/%y" if "/" in example else "%b-%y"}
        fault = Fault(f"{place}: {quoted(example)} could end in a year or a day.\nFor a year, say so.", advice)
        return dates, guess, fault if unsure else None
    other = _assemble(fields | {"year": fields["first"], "first": fields["year"]}, "next", "first")
    if np.isnat(other).sum() > np.isnat(dates).sum() or not _in_order(other):
        return dates, guess, None
    if _in_order(dates) and not (
        "-" in example and np.nanmax(other) - np.nanmin(other) < np.nanmax(dates) - np.nanmin(dates)
    ):
        return dates, guess or _order_note(example, Message("year last")), None
    return other, _order_note(example, Message("year first")), None


def _order_note(example: str, order: Message) -> Note:
    template = "Dates such as {example:quoted} were read with the {order}; `date_format` overrides that."
    return Note("date_order", template, example=example, order=order)


def _choose(month_first: Array, day_first: Array, example: str, place: str) -> tuple[Array, Note | None, Fault | None]:
    """Between two readings that both give valid dates: the one in which the file is in order, at even steps."""
    mark = re.sub(r"[^-/.]", "", example)[0]
    year = "%Y" if re.search(r"\d{4}", example) else "%y"
    clock = _clock_format(example)
    formats = {False: f"%m{mark}%d{mark}{year}{clock}", True: f"%d{mark}%m{mark}{year}{clock}"}

    def disorder(dates: Array) -> tuple[bool, float]:
        ordered = np.diff(np.unique(dates[~np.isnat(dates)].astype(np.int64)))
        unevenness = ordered.max() / ordered.min() if len(ordered) else 1.0
        return not _in_order(dates), round(unevenness)

    by_month, by_day = disorder(month_first), disorder(day_first)
    takes_day = by_day < by_month or (by_day == by_month and mark == ".")
    same_order = np.array_equal(month_first.argsort(kind="stable"), day_first.argsort(kind="stable"))
    if by_month[0] and by_day[0] and not same_order:
        fault = f"{place}: {quoted(example)} could have the day or the month first, and the dates sort both ways."
        advice = f"Pass {option('date_format', formats[True])} or {option('date_format', formats[False])}."
        return month_first, None, Fault(f"{fault}\n{advice}", {"date_format": formats[mark != "/"]})
    guess = Note(
        "date_order",
        "Dates such as {example:quoted} were read with the {order}; {flag:option} reads them the other way.",
        example=example,
        order=Message("day first") if takes_day else Message("month first"),
        flag={"date_format": formats[not takes_day]},
    )
    return day_first if takes_day else month_first, guess, None


def _clock_format(example: str) -> str:
    time = re.search(r" \d\d?:\d\d(:\d\d)?( [AaPp][Mm])?$", example)
    if time is None:
        return ""
    return (" %I:%M" if time[2] else " %H:%M") + (":%S" if time[1] else "") + (" %p" if time[2] else "")


def _with_format(cells: Array | list[str], date_format: str) -> Array:
    import pandas as pd

    try:
        return pd.to_datetime(cells, format=date_format, errors="coerce", utc=True).tz_localize(None).to_numpy("M8[us]")
    except (ValueError, re.error) as error:
        raise DataError(
            f'{option("date_format")} {quoted(date_format)} is not a format such as "%d/%m/%Y": {error}'
        ) from None


def _from_periods(cells: Array) -> Array | None:
    if not len(cells) or not np.isfinite(cells).all() or (cells % 1).any():
        return None
    years, months = (cells, np.ones(len(cells))) if cells.max() < 10_000 else np.divmod(cells, 100)
    if years.min() < 1800 or years.max() > 2200 or months.min() < 1 or months.max() > 12:
        return None
    return (((years - 1970) * 12 + months - 1).astype("m8[M]") + np.datetime64("1970-01")).astype("M8[us]")


def _from_numbers(cells: Array) -> Array | None:
    """Dates written as 20240131, 202401 or 2024, or as a spreadsheet's count of days."""
    if (periods := _from_periods(cells)) is not None:
        return periods
    known = cells[~np.isnan(cells)]
    if len(known) and (known % 1 == 0).all() and known.min() >= 18000101 and known.max() <= 22001231:
        fields = dict.fromkeys((*_FIELDS, "afternoon"), np.full(len(cells), np.nan))
        dates = _assemble(
            fields | {"year": cells // 10000, "month": cells // 100 % 100, "day": cells % 100}, "first", "next"
        )
        return dates if np.isnat(dates).sum() == len(cells) - len(known) else None
    if len(known) and known.min() >= 10_000 and known.max() <= 80_000:
        return np.datetime64("1899-12-30", "us") + np.round(cells.astype(np.float64) * 86400).astype("m8[s]")
    return None


def _fields(cells: Array, spellings: list[str]) -> dict[str, Array]:
    """Year, month and so on of each cell as floats, NaN where absent, by the first spelling that matches it."""
    import pyarrow.compute as pc

    from eigenlens._sources.formats.csv.arrow import at, strings
    from eigenlens._sources.grid.cells.classify import among, floats, matching

    plain = strings([None if cell is None else str(cell) for cell in cells])
    text, unread = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(plain, "NFKC"))), np.arange(len(cells))
    fields = {name: np.full(len(cells), np.nan) for name in (*_FIELDS, "afternoon")}
    for spelling in spellings:
        if not len(unread):
            break
        matched = matching(at(text, unread), spelling)
        rows, unread = unread[matched], unread[~matched]
        groups = pc.extract_regex(at(text, rows), spelling)
        for field, part in zip(groups.type, groups.flatten(), strict=True):
            present = ~among(part, [""])
            if field.name == "name":
                fields["month"][rows] = [_MONTHS.index(word[:3]) + 1 for word in part.to_pylist()]
            elif field.name == "half":
                fields["afternoon"][rows] = np.where(present, among(part, ["pm"]), np.nan)
            else:
                fields[field.name][rows] = floats(pc.replace_substring(part, ",", "."), present)
    return fields


def _assemble(fields: dict[str, Array], month_field: str, day_field: str) -> Array:
    """Dates, with NaT for impossible ones."""
    month = np.fmax(np.fmax(fields["month"], fields[month_field]), 3 * fields["quarter"] - 2)
    day = np.nan_to_num(np.fmax(fields["day"], fields[day_field]), nan=1)
    year = _with_century(fields["year"])
    start = ((year - 1970) * 12 + month - 1).astype("m8[M]") + np.datetime64("1970-01")
    dates = start.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (month >= 1) & (month <= 12) & (dates.astype("M8[M]") == start)
    return np.where(valid, dates.astype("M8[us]") + _time_of_day(fields), np.datetime64("NaT", "us"))


def _with_century(years: Array) -> Array:
    """Two-digit years form one unbroken run where they can (62 to 24 is 1962 to 2024), ending no later than 2049."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    last = short[np.argmax(np.diff(short, append=short[0] + 100))]
    end = last + (2000 if last < 50 else 1900)
    return np.where(years < 100, end - (last - years) % 100, years)


def _time_of_day(fields: dict[str, Array]) -> Array:
    hour = np.where(np.isnan(fields["afternoon"]), fields["hour"], fields["hour"] % 12 + 12 * fields["afternoon"])
    hour, minute, second, zone, zone_minutes = (
        np.nan_to_num(part)
        for part in (hour, fields["minute"], fields["second"], fields["zone"], fields["zone_minutes"])
    )
    seconds = 3600 * (hour - zone) + 60 * (minute - np.copysign(zone_minutes, zone)) + second
    return np.round(seconds * 1e6).astype("m8[us]")
