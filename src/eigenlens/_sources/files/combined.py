"""Several files as one table: stacked if they have the same columns, joined if they share only their dates.

Files of one spectrum each become its rows.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

from eigenlens._memory import memory_limit
from eigenlens._sources.dates.date_column import is_date_column
from eigenlens._sources.files.join import joined
from eigenlens._sources.files.one_spectrum_each import are_spectra, as_rows
from eigenlens._sources.files.overlapping_dates import Overlap
from eigenlens._sources.files.stack import Stack, with_partition_columns
from eigenlens._sources.files.stacked_dates import FileDates, dates_by_file
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import loosely
from eigenlens._table.table import Table
from eigenlens._text.notes import Note

# Finding repeated rows takes memory for each row. Downloads are far smaller than this.
_LARGEST_CHECKED_FOR_OVERLAP = 256_000_000


class Combined(Source):
    def __init__(self, parts: Sequence[Source], notes: tuple[Note, ...] = ()) -> None:
        self._notes = notes
        self.parts, self.kind, self.options = parts, parts[0].kind, parts[0].options
        self.takes = frozenset().union(*(part.takes for part in parts))
        self.paths = tuple(path for part in parts for path in part.paths)
        self.image_shape, self.returns_arrays = parts[0].image_shape, parts[0].returns_arrays
        parts[0].lead(parts[1:])
        if (field := parts[0].field) is not None:
            later = (part.reopened(replace(part.options, like=self.options.like or field)) for part in parts[1:])
            self.field, self.parts = field, [parts[0], *later]

    @cached_property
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

    def tables(self) -> Iterator[Table]:
        for table in self._combined():
            yield replace(table, notes=(*table.notes, *self._notes))

    def _combined(self) -> Iterable[Table]:
        if self.is_join:
            return [self._joined]
        if self._are_spectra:
            return [as_rows([part.load(memory_limit(None), "Reading spectra") for part in self.parts])]
        return self._stacked()

    @cached_property
    def _date(self) -> Hashable | None:
        """The first file's column of dates, if they are to be compared."""
        small = self.kind == "table" and len(self.parts) > 1 and self.size <= _LARGEST_CHECKED_FOR_OVERLAP
        return self._date_name(self.parts[0].head) if small else None

    @cached_property
    def _dates(self) -> list[FileDates] | None:
        return None if self._date is None else dates_by_file(self.parts, self._date, self.options)

    def _batches(self, number: int) -> Iterator[Table]:
        part, start, mark = self.parts[number], 0, self.parts[0].head.findings.habits
        if number and mark.decimal and part.has_lines and part.head.findings.faults:  # perhaps for want of a mark
            part = part.reopened(replace(part.options, habits=mark))
        for table in part.tables():
            dated = table if self._dates is None else self._dates[number].put_into(table, start)
            start += len(table)
            yield with_partition_columns(dated, part)

    def _stacked(self) -> Iterator[Table]:
        stack, overlap = None, None if self._date is None else Overlap(self._date)
        for number in range(len(self.parts)):
            batches = self._batches(number)
            if stack is None:
                batches = chain([first := next(batches)], batches)
                stack = Stack.under(first, self.options)
            for table in stack.alike(batches):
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
        return joined(tables, [self._date_name(table) for table in tables], self.options)
