"""Files that share only their dates, side by side."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.dates.date_column import clock_column, read_dates
from eigenlens._sources.dates.day_and_month import Dates
from eigenlens._sources.dates.time_zones import BY_DAY, matching_dates
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.maturity_names import tenor
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Array, ColumnFindings, Table, as_labels, picked
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

_MATURITY_DECIMALS = 3


def joined(tables: Sequence[Table], keys: Sequence[Hashable | None], options: ReadOptions) -> Table:
    """`keys` are the tables' columns of dates."""
    dates = [_dates(table, key, tables[0], options) for table, key in zip(tables, keys, strict=True)]
    lengths, zoned = [len(table) for table in tables], [found.offsets for found in dates if found.offsets is not None]
    matched, by_day = matching_dates(
        np.concatenate([found.values for found in dates]),
        np.concatenate(zoned) if len(zoned) == len(dates) else None,
        np.repeat(np.arange(len(tables)), lengths),
    )
    every, places = np.unique(matched, return_inverse=True)
    numbers: dict[Hashable, Array] = {}
    others: dict[Hashable, Array] = {keys[0]: every}
    typed: dict[Hashable, Array] = {}
    for table, key, own_places in zip(tables, keys, np.split(places, np.cumsum(lengths)[:-1]), strict=True):
        rows = np.full(len(every), -1)
        rows[own_places] = np.arange(len(table))
        own = {**dict(zip(table.names, table.values.T, strict=True)), **table.others}
        clock = clock_column(table, key)
        for name in (name for name in own if name not in (key, clock)):
            if name in numbers or name in others:
                raise DataError(
                    f"{table.origin} repeats the column {quoted(name)} of an earlier file, so the files can be"
                    " neither joined nor stacked."
                )
            (others if name in table.others else numbers)[name] = picked(own[name], rows)
        typed |= {name: picked(as_labels(cells), rows) for name, cells in table.findings.typed.items() if name != key}
    notes = [*(note for table in tables for note in table.notes), *(found.guess for found in dates if found.guess)]
    notes += [BY_DAY] if by_day else []
    numbers, continued = _with_series_continued(numbers)
    if continued:
        template = "{names:list} {names:continues|continue} the same {names:maturity|maturities} of an earlier file."
        notes.append(Note("same_maturity", template, names=continued))
    whole = Table(
        np.column_stack([np.empty((len(every), 0)), *numbers.values()]),
        list(numbers),
        RowPlaces((f"The {len(tables)} joined files",), lines=1),
        others,
        list(dict.fromkeys([keys[0], *numbers, *others])),
        notes=tuple(dict.fromkeys(notes)),
        findings=ColumnFindings(
            faults={name: fault for table in tables for name, fault in table.findings.faults.items()},
            typed=typed,
            percents={name: whole for table in tables for name, whole in table.findings.percents.items()},
            habits=replace(tables[0].findings.habits, date_order=dates[0].order),
        ),
    )
    return whole.noting("joined", "Joined {files} files on their dates.", files=len(tables))


def _dates(table: Table, key: Hashable | None, first: Table, options: ReadOptions) -> Dates:
    if key is None:
        raise DataError(f"{table.origin} has no date column to join it to {first.origin} on.")
    found = read_dates(table, key, options.date_format, options.habits)
    if found.fault:
        raise found.fault.error()
    _, firsts = np.unique(found.values if found.offsets is None else found.values - found.offsets, return_index=True)
    unusable = np.setdiff1d(np.arange(len(table)), firsts[~np.isnat(found.values[firsts])])
    if len(unusable):
        raise DataError(
            f"{table.place(int(unusable[0]), key)}: the date is repeated or empty, so the files cannot be joined on it."
        )
    return found


def _with_series_continued(columns: dict[Hashable, Array]) -> tuple[dict[Hashable, Array], list[Hashable]]:
    """Two downloads may call one yield DGS2 and 2 Yr. It is one series if they disagree on no date."""
    kept: dict[Hashable, Array] = {}
    by_maturity: dict[float, Hashable] = {}
    for name, cells in columns.items():
        years = tenor(name, bare=False)
        earlier = name if years is None else by_maturity.setdefault(round(years, _MATURITY_DECIMALS), name)
        if earlier != name and not (np.abs(kept[earlier] - cells) > 0).any():
            kept[earlier] = np.where(np.isnan(kept[earlier]), cells, kept[earlier])
        else:
            kept[name] = cells
    return kept, [name for name in columns if name not in kept]
