"""The usual spellings of a date, and its year, month and day in each."""

from __future__ import annotations

import re

import numpy as np

from eigenlens._errors import DataError
from eigenlens._table.table import Array
from eigenlens._text.advice import option
from eigenlens._text.wording import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\.?"
CLOCK = r"(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap]m)?"
_OFFSET = r"(?P<zone>[+-]\d\d):?(?P<zone_minutes>\d\d)?"
_TIME = rf"(?:(?:t|,?\s+){CLOCK}\s*(?:(?P<utc>z|utc|gmt)?\s*(?:{_OFFSET})?))?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
SPELLINGS = [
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
_ANY_DATE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", spelling) for spelling in SPELLINGS))
_FIELDS = ("year", "month", "day", "first", "next", "quarter", "hour", "minute", "second", "zone", "zone_minutes")


def looks_like_date(cell: str) -> bool:
    return len(cell) < 50 and _ANY_DATE.match(cell.strip().lower()) is not None


def with_format(cells: Array | list[str], date_format: str) -> Array:
    """In UTC, if the format has a zone."""
    import pandas as pd

    try:
        return pd.to_datetime(cells, format=date_format, errors="coerce", utc=True).tz_localize(None).to_numpy("M8[us]")
    except (ValueError, re.error) as error:
        raise DataError(
            f'{option("date_format")} {quoted(date_format)} is not a format such as "%d/%m/%Y": {error}'
        ) from None


def from_periods(cells: Array) -> Array | None:
    if not len(cells) or not np.isfinite(cells).all() or (cells % 1).any():
        return None
    years, months = (cells, np.ones(len(cells))) if cells.max() < 10_000 else np.divmod(cells, 100)
    if years.min() < 1800 or years.max() > 2200 or months.min() < 1 or months.max() > 12:
        return None
    return (((years - 1970) * 12 + months - 1).astype("m8[M]") + np.datetime64("1970-01")).astype("M8[us]")


def from_numbers(cells: Array) -> Array | None:
    """Dates written as 20240131, 202401 or 2024, or as a spreadsheet's count of days."""
    if (periods := from_periods(cells)) is not None:
        return periods
    known = cells[~np.isnan(cells)]
    if len(known) and (known % 1 == 0).all() and known.min() >= 18000101 and known.max() <= 22001231:
        fields = dict.fromkeys((*_FIELDS, "afternoon"), np.full(len(cells), np.nan))
        dates = assembled(
            fields | {"year": cells // 10000, "month": cells // 100 % 100, "day": cells % 100}, "first", "next"
        )
        return dates if np.isnat(dates).sum() == len(cells) - len(known) else None
    if len(known) and known.min() >= 10_000 and known.max() <= 80_000:
        return np.datetime64("1899-12-30", "us") + np.round(cells.astype(np.float64) * 86400).astype("m8[s]")
    return None


def fields_of(cells: Array, spellings: list[str]) -> dict[str, Array]:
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
            elif field.name == "utc":
                fields["zone"][rows[present]] = 0
            elif field.name == "zone":
                fields["zone"][rows[present]] = floats(part, present)[present]
            else:
                fields[field.name][rows] = floats(pc.replace_substring(part, ",", "."), present)
    return fields


def assembled(fields: dict[str, Array], month_field: str, day_field: str) -> Array:
    """Dates, with NaT for impossible ones."""
    month = np.fmax(np.fmax(fields["month"], fields[month_field]), 3 * fields["quarter"] - 2)
    day = np.nan_to_num(np.fmax(fields["day"], fields[day_field]), nan=1)
    year = _with_century(fields["year"])
    start = ((year - 1970) * 12 + month - 1).astype("m8[M]") + np.datetime64("1970-01")
    dates = start.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (month >= 1) & (month <= 12) & (dates.astype("M8[M]") == start)
    return np.where(valid, dates.astype("M8[us]") + time_of_day(fields), np.datetime64("NaT", "us"))


def _with_century(years: Array) -> Array:
    """Two-digit years form one unbroken run where they can (62 to 24 is 1962 to 2024), ending no later than 2049."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    last = short[np.argmax(np.diff(short, append=short[0] + 100))]
    end = last + (2000 if last < 50 else 1900)
    return np.where(years < 100, end - (last - years) % 100, years)


def time_of_day(fields: dict[str, Array]) -> Array:
    hour = np.where(np.isnan(fields["afternoon"]), fields["hour"], fields["hour"] % 12 + 12 * fields["afternoon"])
    hour, minute, second = (np.nan_to_num(part) for part in (hour, fields["minute"], fields["second"]))
    return np.round((3600 * hour + 60 * minute + second) * 1e6).astype("m8[us]")


def utc_offsets(fields: dict[str, Array]) -> Array | None:
    """None if no cell names its zone."""
    if np.isnan(fields["zone"]).all():
        return None
    hours, minutes = np.nan_to_num(fields["zone"]), np.nan_to_num(fields["zone_minutes"])
    return (3600 * hours + 60 * np.copysign(minutes, hours)).astype("m8[s]")


def trailing_offsets(cells: Array) -> Array | None:
    """For cells of any spelling that end in their zone."""
    return utc_offsets(fields_of(cells, [rf"(?:(?P<utc>z)|{_OFFSET})$"]))
