"""Columns that say when or where a row is from."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from eigenlens._prepare.checks.columns.odd import OddColumns, words_of
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._table.last_digit import last_digit
from eigenlens._table.table import Array
from eigenlens._text.messages import Message

# A measurement seldom stays within the first window. Within the second, the numbers must form a run.
_RECENT_YEARS, _ANY_YEARS, _SHORTEST_RUN = (1800, 2040), (1500, 2100), 6
_EPOCH_SECONDS = (5e8, 2.2e9)
# The lengths of a year in quarters, months, weeks and days, of a month, and of a day.
_CYCLES = (4, 12, 53, 366, 31, 24)
# Among so many columns, some lie in any range by chance, unless the rows are many too.
_MANY_COLUMNS, _MANY_ROWS, _FEWEST_ROWS = 100, 30, 6
_JUDGED_ROWS = 200
_LEAST_DEGREES = 15  # smaller numbers with many decimals are more often an instrument's
# Degrees look like any other number unless they have many decimals.
_COORDINATE = re.compile(r"lati?(tud\w*)?|lo?ng|lon|longitud\w*|(east|north)ing|[经纬]度")


def years_and_coordinates(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    if len(columns) > _MANY_COLUMNS and len(checked.values) < _MANY_ROWS:
        return
    years, places = _times(checked, columns), _places(checked, columns)
    if found := checked.names(sorted({*years, *places})):
        what = Message("when or where" if years and places else "when" if years else "where")
        template = "{names:seems|seem} to say {what} a row is from, and may not be {names:a measurement|measurements}"
        reason = Message(template, names=found, what=what)
        yield OddColumns("year_or_place", found, reason, checked.without_columns(found))


def _times(checked: TableUnderCheck, columns: list[int]) -> list[int]:
    lowest, highest, whole = checked.lowest, checked.highest, [at for at in columns if checked.whole[at]]
    years = [
        at
        for at in whole
        if lowest[at] >= _ANY_YEARS[0] and highest[at] <= _ANY_YEARS[1] and _are_years(checked.cells(at))
    ]
    found = years + [at for at in whole if lowest[at] >= _EPOCH_SECONDS[0] and _are_timestamps(checked.cells(at))]
    for year in years:
        for step in (1, -1):  # its quarter, month or day stands beside it
            at = year + step
            while at in whole and at not in found and _is_cycle(checked.cells(at)):
                found, at = [*found, at], at + step
    if (dates := checked.table.dates) is not None:
        days, months = dates.astype("M8[D]"), dates.astype("M8[M]")
        parts = [months.astype(int) % 12 + 1, (days - months).astype(int) + 1, (dates - days) // np.timedelta64(1, "h")]
        found += [at for at in whole if any(np.array_equal(checked.values[:, at], part) for part in parts)]
    return found


def _are_years(cells: Array) -> bool:
    years = np.unique(cells)
    unbroken = len(years) >= _SHORTEST_RUN and np.mean(np.diff(years) == np.diff(years).min()) >= 0.9
    return bool(unbroken or (years[0] >= _RECENT_YEARS[0] and years[-1] <= _RECENT_YEARS[1]))


def _are_timestamps(cells: Array) -> bool:
    """Seconds or milliseconds from 1970, within a year or two or at even steps, as no population is."""
    seconds = np.unique(cells) / (1000 if cells.min() > _EPOCH_SECONDS[1] else 1)
    even = len(seconds) >= _FEWEST_ROWS and np.mean(np.diff(seconds) == np.median(np.diff(seconds))) > 0.5
    return bool(
        _EPOCH_SECONDS[0] <= seconds[0] <= seconds[-1] <= _EPOCH_SECONDS[1]
        and (even or np.ptp(seconds) < seconds[0] / 25)
    )


def _is_cycle(cells: Array) -> bool:
    """The numbers fill one, with about as many in each half, where counts would thin out towards the top."""
    length = next((length for length in _CYCLES if 0.85 * length <= cells.max() <= length), 0)
    least = 0 if length == 24 else 1
    balanced = abs(np.mean(cells > (length + least) / 2) - 0.5) <= (0.03 if length == 4 else 0.2)
    return bool(length and least <= cells.min() <= max(length / 6, 1) and balanced)


def _places(checked: TableUnderCheck, columns: list[int]) -> list[int]:
    words = {at: words_of(checked.table.names[at]) for at in columns}
    named = [at for at in columns if len(words[at]) <= 2 and any(map(_COORDINATE.fullmatch, words[at]))]
    # "Long" alone is as often a length.
    if any("long" not in words[at] for at in named):
        return [at for at in named if "long" not in words[at] or len(words[at]) == 1]
    values = checked.values[:_JUDGED_ROWS, columns]
    if len(values) < _FEWEST_ROWS or len(columns) > _MANY_COLUMNS:
        return []
    size, spread = (
        np.minimum(np.abs(checked.lowest), np.abs(checked.highest))[columns],
        np.array([checked.cells(at).std() for at in columns]),
    )
    decimals = -np.log10(last_digit(np.nan_to_num(values)).min(axis=0) + 1e-13)
    in_metres = (size >= 20_000) & (spread < size / 5) & (np.maximum(checked.highest, -checked.lowest)[columns] < 2.1e7)
    in_degrees = (
        (decimals > max(3.5, np.median(decimals) + 1.5))
        & (decimals < 8.5)
        & (np.nanmax(np.abs(values), axis=0, initial=0) <= 180)
    )
    for kind, least_size in ((in_metres, 200_000), (in_degrees & (size >= _LEAST_DEGREES), 0)):
        pair = np.flatnonzero(kind)
        if len(pair) == 2 and np.ptp(pair) == 1 and size[pair].max() >= least_size and _cover_an_area(values[:, pair]):
            return [columns[at] for at in pair]
    return []


def _cover_an_area(pair: Array) -> bool:
    """Unlike two amounts that grow together."""
    pair = pair[~np.isnan(pair).any(axis=1)]
    return bool(
        len(pair) >= _FEWEST_ROWS
        and abs(np.corrcoef(pair.T)[0, 1]) < 0.9
        and pair.std(axis=0).max() < 4 * pair.std(axis=0).min()
    )
