"""Several files as one table: stacked if they have the same columns, joined if they share only their dates."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._sources.dates import is_date_column, read_dates
from eigenlens._sources.names import Names, loosely
from eigenlens._sources.source import ReadOptions, Source
from eigenlens._sources.table import Table
from eigenlens._text.wording import listed, quoted


class Combined(Source):
    def __init__(self, parts: Sequence[Source]) -> None:
        self.parts, self.kind, self.options = parts, parts[0].kind, parts[0].options
        self.paths = tuple(path for part in parts for path in part.paths)
        self.image_shape, self.returns_arrays = parts[0].image_shape, parts[0].returns_arrays

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def streams(self, memory: int) -> bool:
        return super().streams(memory) and not self.is_join

    @cached_property
    def is_join(self) -> bool:
        first, second = (part.head for part in self.parts[:2])
        dates = [self._date_name(head) for head in (first, second)]
        shared = {loosely(name) for name in first.all_names if name != dates[0]} & set(map(loosely, second.all_names))
        return self.kind == "table" and None not in dates and not shared

    def tables(self) -> Iterator[Table]:
        if self.is_join:
            yield self._joined
            return
        first = self.parts[0].head
        for part in self.parts:
            for table in part.tables():
                yield stackable(table, first).noting(
                    "stacked", "Stacked the rows of {files:count} files.", files=len(self.parts)
                )

    def verify(self) -> None:
        for part in self.parts:
            part.verify()

    def applicable(self, options: ReadOptions) -> ReadOptions:
        return self.parts[0].applicable(options)

    def reopened(self, options: ReadOptions) -> Combined:
        return Combined([part.reopened(options) for part in self.parts])

    def _date_name(self, table: Table) -> Hashable | None:
        candidates = [*table.others, *table.names[:1]]
        usable = (name for name in candidates if name not in table.faults)
        return next(
            (name for name in usable if is_date_column(table.column(name), name, self.options.date_format)), None
        )

    @cached_property
    def _joined(self) -> Table:
        tables = [part.load(memory_limit(None), "Joining files on their dates") for part in self.parts]
        keys, dates, notes = [], [], [note for table in tables for note in table.notes]
        for table in tables:
            key = self._date_name(table)
            if key is None:
                raise DataError(f"{table.origin} has no date column to join it to {tables[0].origin} on.")
            found = read_dates(table, key, self.options.date_format)
            if found.fault:
                raise DataError(found.fault)
            _, firsts = np.unique(found.values, return_index=True)
            unusable = np.setdiff1d(np.arange(len(table)), firsts[~np.isnat(found.values[firsts])])
            if len(unusable):
                raise DataError(
                    f"{table.place(int(unusable[0]), key)}: the date is repeated or empty, so the files cannot be"
                    " joined on it."
                )
            keys.append(key)
            dates.append(found.values.astype("M8[us]"))
            notes += [found.guess] if found.guess else []
        every = np.unique(np.concatenate(dates))
        columns: dict[Hashable, np.ndarray] = {}
        for table, key, own in zip(tables, keys, dates, strict=True):
            for position, name in enumerate(table.names):
                if name in columns:
                    raise DataError(
                        f"{table.origin} repeats the column {quoted(name)} of an earlier file, so the files can be"
                        " neither joined nor stacked."
                    )
                if name != key:
                    columns[name] = np.full(len(every), np.nan)
                    columns[name][np.searchsorted(every, own)] = table.values[:, position]
        joined = Table(
            np.column_stack([np.empty((len(every), 0)), *columns.values()]),
            list(columns),
            (f"The {len(tables)} joined files",),
            {keys[0]: every},
            [keys[0], *columns],
            {name: fault for table in tables for name, fault in table.faults.items()},
            lines=1,
            notes=tuple(dict.fromkeys(notes)),
        )
        return joined.noting("joined", "Joined {files} files on their dates.", files=len(tables))


def stackable(table: Table, first: Table) -> Table:
    """`table` with the columns of `first`, in its order and spelling."""
    if table.names == first.names and table.others.keys() == first.others.keys():
        return table
    names = Names(table.all_names, table.origin)
    own = {name: names.get(name) for name in first.all_names}
    absent = [name for name, found in own.items() if found is None]
    extra = [name for name in table.all_names if name not in set(own.values())]
    if absent or extra:
        lacks = f"lacks {listed(map(quoted, absent))}" if absent else ""
        adds = f"adds {listed(map(quoted, extra))}" if extra else ""
        raise DataError(
            f"{table.origin} cannot be stacked under {first.origin}: it {' and '.join(filter(None, [lacks, adds]))}.\n"
            "Files need the same columns, or nothing in common but a date column."
        )
    positions = {name: position for position, name in enumerate(table.names)}
    faults = {name: table.faults[own[name]] for name in first.names if own[name] in table.faults}
    values = np.full((len(table), len(first.names)), np.nan)
    for position, name in enumerate(first.names):
        if own[name] in positions:
            values[:, position] = table.values[:, positions[own[name]]]
        else:
            faults[name] = f"{table.origin}, column {quoted(name)} holds text, but in {first.origin} it holds numbers."
    others = {
        name: table.others[own[name]] if own[name] in table.others else _as_labels(table, positions[own[name]])
        for name in first.others
    }
    return replace(table, values=values, names=first.names, others=others, order=first.order, faults=faults)


def _as_labels(table: Table, position: int) -> np.ndarray:
    return np.array([None if np.isnan(cell) else f"{cell:.15g}" for cell in table.values[:, position]], dtype=object)
