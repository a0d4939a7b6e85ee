"""A file's rows in the columns and the units of the first file, so that they can go under it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError, Fault
from eigenlens._sources.files.globs import partition_values
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names
from eigenlens._table.column_ranges import ColumnRanges
from eigenlens._table.maturity_names import tenor
from eigenlens._table.same_unit import UnitCheck, judged_rows
from eigenlens._table.table import Array, Table, as_labels
from eigenlens._text.advice import option
from eigenlens._text.wording import listed, quoted

_FEWEST_ROWS_FOR_RANGES = 3


@dataclass(frozen=True)
class Stack:
    first: Table  # without rows
    ranges: ColumnRanges | None
    vouched: bool  # the user has said that the files are in one unit

    @classmethod
    def under(cls, first: Table, options: ReadOptions) -> Stack:
        ranges = None
        if isinstance(first.values, np.ndarray) and len(first):
            is_curve = not first.positional and all(tenor(name, bare=False) for name in first.names)
            ranges = ColumnRanges.of(judged_rows(first), is_curve)
        vouched = options.multiply is not None or len(first) < _FEWEST_ROWS_FOR_RANGES
        return cls(first.take(np.arange(0)), ranges, vouched)

    def alike(self, batches: Iterable[Table]) -> Iterator[Table]:
        """Those of one file, whose first rows decide its unit."""
        check = None
        for table in (_with_same_columns(batch, self.first) for batch in batches):
            if check is None and self.ranges is not None and len(table) and isinstance(table.values, np.ndarray):
                check = UnitCheck.of(self.ranges, judged_rows(table))
                if check.too_large and not self.vouched:
                    raise DataError(
                        f"{check.cause(table.origin, f'those of {self.first.origin}')}\nConvert one of the files. If"
                        f" both are in one unit, pass {option('multiply', 1)}."
                    )
            yield check.converted(table) if check is not None and check.converts else table


def with_partition_columns(table: Table, file: Source) -> Table:
    """With the columns that the names of its folders hold, unless the file has them too."""
    found = partition_values(file.paths[0]) if file.kind == "table" and not table.positional else {}
    added: dict[Hashable, Array] = {
        name: np.full(len(table), value, object) for name, value in found.items() if name not in table.all_names
    }
    return replace(table, others={**table.others, **added}, order=[*table.all_names, *added]) if added else table


def _with_same_columns(table: Table, first: Table) -> Table:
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

    def renamed(by_column: Mapping[Hashable, Any], names: Iterable[Hashable]) -> dict[Hashable, Any]:
        return {name: by_column[own[name]] for name in names if own[name] in by_column}

    typed, percents = renamed(table.findings.typed, first.names), renamed(table.findings.percents, first.names)
    offsets = renamed(table.findings.utc_offsets, first.others)
    return replace(
        table,
        values=values,
        names=first.names,
        others=others,
        order=first.order,
        findings=replace(table.findings, faults=faults, typed=typed, percents=percents, utc_offsets=offsets),
    )


def _as_texts(table: Table, name: Hashable) -> Array:
    cells = table.findings.typed[name] if name in table.findings.typed else table.values[:, table.names.index(name)]
    return np.array([None if cell is None else str(cell) for cell in as_labels(cells)], dtype=object)
