"""Several files as one table: stacked if they have the same columns, joined if they share only their dates.

Files of one spectrum each become its rows.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from eigenlens._errors import DataError, Fault
from eigenlens._memory import memory_limit
from eigenlens._sources.dates import Dates, clock_column, is_date_column, read_dates
from eigenlens._sources.files.globs import partition_values
from eigenlens._sources.files.one_spectrum_each import are_spectra, as_rows
from eigenlens._sources.files.overlapping_dates import Overlap
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names, loosely
from eigenlens._table.maturity_names import tenor
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Array, ColumnFindings, Table, as_labels, picked
from eigenlens._text.notes import Note
from eigenlens._text.wording import listed, quoted

# Finding repeated rows takes memory for each row. Downloads are far smaller than this.
_LARGEST_CHECKED_FOR_OVERLAP = 256_000_000
_MATURITY_DECIMALS = 3


class Combined(Source):
    def __init__(self, parts: Sequence[Source], notes: tuple[Note, ...] = ()) -> None:
        self._notes = notes
        self.parts, self.kind, self.options = parts, parts[0].kind, parts[0].options
        self.takes = frozenset().union(*(part.takes for part in parts))
        self.paths = tuple(path for part in parts for path in part.paths)
        self.image_shape, self.returns_arrays = parts[0].image_shape, parts[0].returns_arrays

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def streams(self, memory: int) -> bool:
        return super().streams(memory) and not (self.is_join or self._are_spectra)

    @cached_property
    def is_join(self) -> bool:
        if len(self.parts) < 2:
            return False
        first, second = (part.head for part in self.parts[:2])
        dates = [self._date_name(head) for head in (first, second)]
        shared = {loosely(name) for name in first.all_names if name != dates[0]} & set(map(loosely, second.all_names))
        return self.kind == "table" and None not in dates and not shared

    @cached_property
    def _are_spectra(self) -> bool:
        return self.kind == "table" and len(self.parts) > 1 and are_spectra(self.parts[0].head, self.parts[1].head)

    @cached_property
    def _may_overlap(self) -> bool:
        return self.kind == "table" and self.size <= _LARGEST_CHECKED_FOR_OVERLAP

    def tables(self) -> Iterator[Table]:
        for table in self._combined():
            yield replace(table, notes=(*table.notes, *self._notes))

    def _combined(self) -> Iterable[Table]:
        if self.is_join:
            return [self._joined]
        if self._are_spectra:
            return [as_rows([part.load(memory_limit(None), "Reading spectra") for part in self.parts])]
        return self._stacked()

    def _stacked(self) -> Iterator[Table]:
        first = with_partition_columns(self.parts[0].head, self.parts[0])
        date = self._date_name(first) if len(self.parts) > 1 and self._may_overlap else None
        overlap = None if date is None else Overlap(date)
        for part in self.parts:
            for table in part.tables():
                table = stackable(with_partition_columns(table, part), first)
                if len(self.parts) > 1:
                    table = table.noting("stacked", "Stacked the rows of {files:count} files.", files=len(self.parts))
                yield table if overlap is None else overlap.without_repeats(table)
            if overlap is not None:
                overlap.end_file()

    def verify(self) -> None:
        for part in self.parts:
            part.verify()

    def applicable(self, options: ReadOptions) -> ReadOptions:
        return self.parts[0].applicable(options)

    def reopened(self, options: ReadOptions) -> Combined:
        return Combined([part.reopened(options) for part in self.parts], self._notes)

    @property
    def options_to_save(self) -> ReadOptions:
        skips = (skip for part in self.parts for skip in part.options_to_save.skip_rows)
        return replace(self.parts[0].options_to_save, skip_rows=tuple(dict.fromkeys(skips)))

    def keeping_typed(self, names: frozenset[str]) -> Combined:
        return Combined([part.keeping_typed(names) for part in self.parts], self._notes)

    def _date_name(self, table: Table) -> Hashable | None:
        candidates = [*table.others, *table.names[:1]]
        usable = (name for name in candidates if name not in table.findings.faults)
        return next(
            (name for name in usable if is_date_column(table.column(name), name, self.options.date_format)), None
        )

    @cached_property
    def _joined(self) -> Table:
        tables = [part.load(memory_limit(None), "Joining files on their dates") for part in self.parts]
        keys = [self._date_name(table) for table in tables]
        dates = [self._join_dates(table, key, tables[0]) for table, key in zip(tables, keys, strict=True)]
        every = np.unique(np.concatenate([found.values for found in dates]))
        numbers: dict[Hashable, Array] = {}
        others: dict[Hashable, Array] = {keys[0]: every}
        typed: dict[Hashable, Array] = {}
        for table, key, found in zip(tables, keys, dates, strict=True):
            rows = np.full(len(every), -1)
            rows[np.searchsorted(every, found.values)] = np.arange(len(table))
            own = {**dict(zip(table.names, table.values.T, strict=True)), **table.others}
            clock = clock_column(table, key)
            for name in (name for name in own if name not in (key, clock)):
                if name in numbers or name in others:
                    raise DataError(
                        f"{table.origin} repeats the column {quoted(name)} of an earlier file, so the files can be"
                        " neither joined nor stacked."
                    )
                (others if name in table.others else numbers)[name] = picked(own[name], rows)
            typed |= {
                name: picked(as_labels(cells), rows) for name, cells in table.findings.typed.items() if name != key
            }
        notes = [*(note for table in tables for note in table.notes), *(found.guess for found in dates if found.guess)]
        numbers, continued = _with_series_continued(numbers)
        if continued:
            template = (
                "{names:list} {names:continues|continue} the same {names:maturity|maturities} of an earlier file."
            )
            notes.append(Note("same_maturity", template, names=continued))
        joined = Table(
            np.column_stack([np.empty((len(every), 0)), *numbers.values()]),
            list(numbers),
            RowPlaces((f"The {len(tables)} joined files",), lines=1),
            others,
            list(dict.fromkeys([keys[0], *numbers, *others])),
            notes=tuple(dict.fromkeys(notes)),
            findings=ColumnFindings(
                faults={name: fault for table in tables for name, fault in table.findings.faults.items()}, typed=typed
            ),
        )
        return joined.noting("joined", "Joined {files} files on their dates.", files=len(tables))

    def _join_dates(self, table: Table, key: Hashable | None, first: Table) -> Dates:
        if key is None:
            raise DataError(f"{table.origin} has no date column to join it to {first.origin} on.")
        found = read_dates(table, key, self.options.date_format)
        if found.fault:
            raise found.fault.error()
        _, firsts = np.unique(found.values, return_index=True)
        unusable = np.setdiff1d(np.arange(len(table)), firsts[~np.isnat(found.values[firsts])])
        if len(unusable):
            raise DataError(
                f"{table.place(int(unusable[0]), key)}: the date is repeated or empty, so the files cannot be joined"
                " on it."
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


def with_partition_columns(table: Table, file: Source) -> Table:
    """With the columns that the names of its folders hold, unless the file has them too."""
    found = partition_values(file.paths[0]) if file.kind == "table" and not table.positional else {}
    added: dict[Hashable, Array] = {
        name: np.full(len(table), value, object) for name, value in found.items() if name not in table.all_names
    }
    return replace(table, others={**table.others, **added}, order=[*table.all_names, *added]) if added else table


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
    faults = {name: table.findings.faults[own[name]] for name in first.names if own[name] in table.findings.faults}
    values = np.full((len(table), len(first.names)), np.nan)
    for position, name in enumerate(first.names):
        if own[name] in positions:
            values[:, position] = table.values[:, positions[own[name]]]
        else:
            cause = f"{table.origin}, column {quoted(name)} holds text, but in {first.origin} it holds numbers."
            faults[name] = Fault(f"{cause}\nCorrect the file, or leave the column out.", {"exclude": [name]})
    others = {
        name: table.others[own[name]] if own[name] in table.others else _as_texts(table, own[name])
        for name in first.others
    }
    typed = {name: table.findings.typed[own[name]] for name in first.names if own[name] in table.findings.typed}
    return replace(
        table,
        values=values,
        names=first.names,
        others=others,
        order=first.order,
        findings=replace(table.findings, faults=faults, typed=typed),
    )


def _as_texts(table: Table, name: Hashable) -> Array:
    cells = table.findings.typed[name] if name in table.findings.typed else table.values[:, table.names.index(name)]
    return np.array([None if cell is None else str(cell) for cell in as_labels(cells)], dtype=object)
