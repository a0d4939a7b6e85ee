"""Telling which columns of a long table give the rows and the numbers of the wide one."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._options import Options
from eigenlens._prepare.rows.read_dates import has_own_dates
from eigenlens._prepare.steps.reshape.pivot import Pivot
from eigenlens._sources.dates.date_column import clock_column, is_date_column
from eigenlens._table.column_names import Names
from eigenlens._table.table import UNNAMED, Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import listed, quoted


def plan_pivot(table: Table, options: Options, date_format: str | None) -> tuple[Pivot, list[Note]]:
    names = Names(table.all_names, table.origin)
    column = names.find(options.pivot, f"{option('pivot')} names")
    asked = names.find_all(options.columns, "columns")
    if len(asked) > 1:
        raise DataError(
            f"With {option('pivot')}, {option('columns')} names the one number to spread. Choose its rows with"
            f" {option('where')}."
        )
    excluded = names.split(options.exclude)[0]
    with_roles = [
        name
        for given in (options.supplementary, options.weights, options.groups, options.subject)
        for name in _named(names, given)
    ]
    free = [name for name in table.all_names if name not in {column, *asked, *excluded, *with_roles}]

    keys = names.find_all(options.index, "index") or [_guess_key(table, column, free, date_format)]
    key, *further_keys = keys
    clock = None if key is None else clock_column(table, key)
    free = [name for name in free if name not in (*keys, clock)]
    value = asked[0] if asked else _only_number(table, free)
    texts = [name for name in free if name in table.others]
    carried = [name for name in texts if not varies_within_rows(table, keys, name)]
    for name in with_roles:
        if varies_within_rows(table, keys, name):
            raise DataError(
                f"{table.origin}: {quoted(name)} differs within a row of the wide table, so it has no place there."
            )
    notes = []
    if lost := [name for name in texts if name not in carried]:
        template = "{names:list} {names:differs|differ} within a row of the wide table, and {names:is|are} not used."
        notes.append(Note("pivot_columns", template, names=lost))
    step = Pivot(column, value, key, tuple(dict.fromkeys([*carried, *with_roles])), tuple(further_keys))
    return step, notes


def varies_within_rows(table: Table, keys: Sequence[Hashable | None], name: Hashable) -> bool:
    """Whether a column of the long table has several values for one row of the wide one."""
    if name not in table.all_names:
        return False
    import pandas as pd

    codes = [_codes(table.labels if key is None else table.label_column(key)) for key in keys]
    return bool(pd.Series(table.label_column(name)).groupby(codes).nunique().max() > 1)


def _named(names: Names, given: Any) -> list[Hashable]:
    """The columns that an option names. It may hold one value for each row instead."""
    return names.split(given)[0] if isinstance(given, str | list | tuple) else []


def _guess_key(table: Table, column: Hashable, free: Sequence[Hashable], date_format: str | None) -> Hashable | None:
    """The dates, if there are any. Otherwise the column that repeats, and that leaves the fewest pairs repeated."""
    import pandas as pd

    if has_own_dates(table, date_format):
        return None
    cells: dict[Hashable | None, Any] = {name: table.column(name) for name in free if _could_be_key(table, name)}
    for name, column_cells in cells.items():
        distinct = pd.unique(column_cells)
        if len(distinct) > 1 and is_date_column(distinct, name, date_format):
            return name
    if table.labels is not None:
        cells[None] = table.labels
    spread = _codes(table.column(column))
    ranks = {}
    for name, codes in ((name, _codes(column_cells)) for name, column_cells in cells.items()):
        if codes.max() + 1 < len(table):
            repeated_pairs = len(table) - len(np.unique(codes * (spread.max() + 1) + spread))
            ranks[name] = (repeated_pairs, name in table.names, codes.max())
    if not ranks:
        raise DataError(
            f"{table.origin} has no column whose values repeat, to give the rows of the wide table.\n"
            f"Name it with {option('index')}."
        )
    return min(ranks, key=ranks.__getitem__)


def _could_be_key(table: Table, name: Hashable) -> bool:
    if name in table.others:
        return True
    return name not in table.findings.faults and bool((table.column(name) % 1 == 0).all())


def _only_number(table: Table, free: Iterable[Hashable]) -> Hashable:
    numbers = [name for name in free if name not in table.others and name != UNNAMED]
    if len(numbers) == 1:
        return numbers[0]
    if not numbers:
        raise DataError(
            f"{table.origin} has no column of numbers for {option('pivot')} to spread.\nName one with"
            f" {option('columns')}."
        )
    raise DataError(
        f"{table.origin} has several numbers that {option('pivot')} could spread: {listed(numbers, 12)}.\nName one.",
        options={"columns": [likeliest_value(table, numbers)]},
    )


def likeliest_value(table: Table, numbers: Sequence[Hashable]) -> Hashable:
    """The one with a usual name, or else the one with the most different values."""
    return max(
        numbers,
        key=lambda name: (
            is_named_as_value(name),
            name not in table.findings.faults and _codes(table.column(name)).max(),
        ),
    )


def is_named_as_value(name: Hashable) -> bool:
    return re.fullmatch(r"(?i)(obs[ _])?value|close|adj[ _.]?close|price|result", str(name)) is not None


def _codes(cells: Any) -> Any:
    import pandas as pd

    return pd.factorize(cells, use_na_sentinel=False)[0]
