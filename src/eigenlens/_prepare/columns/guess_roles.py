"""Guessing, from a table's first rows, which columns date, name, count or group the rows."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.read_dates import has_own_dates
from eigenlens._sources.dates.date_column import is_date_column
from eigenlens._table.table import EXACT_INTEGERS, UNNAMED, Table, runs_one_way

# The same rows decide whether a file is loaded or streamed.
JUDGED_ROWS = 1000
_MOST_GROUPS = 50
_ID_NAME = re.compile(
    r"(?i:^(id|sample|subject|specimen|obs|no\.?|nr\.?)$|[ _.]id$|^id[ _.])|[a-z]I[Dd]$|[学序编工]号$"
)
_AXIS_NAME = re.compile(r"(?i)(wave ?(length|number)s?|nm|1/cm|cm-1|raman shift|波长|波数)\W*(\(.*\))?")
# A date written as a number is looked for among this many numeric columns at each end.
_OUTER_COLUMNS = 3
# Labels may repeat now and then.
_DISTINCT_SHARE = 0.9
# A few rows of a running count may have been deleted.
_UNBROKEN_SHARE = 0.8
_SHORTEST_COUNTDOWN = 10


@dataclass(frozen=True)
class Labelling:
    index: Hashable | None = None
    date: Hashable | None = None
    identifiers: tuple[Hashable, ...] = ()  # numeric columns that are not measurements


def guess_labelling(table: Table, free: Sequence[Hashable], date_format: str | None) -> Labelling:
    """Which of the `free` columns date, name or merely count the rows."""
    head = table.take(slice(0, min(len(table), JUDGED_ROWS)))
    numeric = [
        name
        for name in free
        if name not in head.others and (name in head.findings.typed or name not in head.findings.faults)
    ]
    texts = [name for name in free if name in head.others]
    date = None if has_own_dates(head, date_format) else _date_column(head, texts, numeric, date_format)
    identifiers = _identifiers(head, [name for name in numeric if name != date])
    has_own_labels = head.labels is not None and head.labels.dtype.kind not in "iu"
    if date is not None or has_own_labels:
        return Labelling(date, date, identifiers)
    ranked = [
        *(name for name in texts if name == UNNAMED),
        *(name for name in free if head.findings.index_names == (name,)),
        *(name for name in texts if _names_each_row(head.others[name])),
        *identifiers,
    ]
    return Labelling(ranked[0] if ranked else None, None, identifiers)


def is_group(cells: Array) -> bool:
    """Text of a few values that repeat."""
    cells = cells[:JUDGED_ROWS]
    return cells.dtype.kind == "O" and 2 <= _levels(cells) <= min(_MOST_GROUPS, max(2 * len(cells) // 3, 1))


def late_groups(rows: Dataset, head: Table) -> frozenset[Hashable]:
    """Text columns that start with one value, as in a sorted table, and have a few in all. It takes a pass."""
    if head is rows.table and len(head) <= JUDGED_ROWS:
        return frozenset()
    texts = {name: cells[:JUDGED_ROWS] for name, cells in head.others.items() if cells.dtype.kind == "O"}
    names = [name for name, cells in texts.items() if _levels(cells) == 1]
    found = rows.fold(partial(_first_levels, names), _merged_levels, split=False) if names else {}
    return frozenset(name for name, levels in found.items() if 2 <= len(levels) <= _MOST_GROUPS)


def _first_levels(names: list[Hashable], table: Table) -> dict[Hashable, set[object]]:
    return {name: set(islice(set(table.others[name].tolist()) - {None}, _MOST_GROUPS + 1)) for name in names}


def _merged_levels(one: dict[Hashable, set[object]], other: dict[Hashable, set[object]]) -> dict[Hashable, set[object]]:
    return {name: set(islice(one[name] | other[name], _MOST_GROUPS + 1)) for name in one}


def _date_column(
    head: Table, texts: list[Hashable], numeric: list[Hashable], date_format: str | None
) -> Hashable | None:
    outer = [
        name
        for name in numeric[:_OUTER_COLUMNS] + numeric[-_OUTER_COLUMNS:]
        if isinstance(name, str) and name not in head.findings.faults
    ]
    return next((name for name in texts + outer if is_date_column(head.column(name), name, date_format)), None)


def _names_each_row(cells: Array) -> bool:
    return _levels(cells) > _DISTINCT_SHARE * len(cells) - 1 and not is_group(cells)


def _levels(cells: Array) -> int:
    return len(set(cells.tolist()) - {None})


def _identifiers(head: Table, names: Sequence[Hashable]) -> tuple[Hashable, ...]:
    """A declared index, the unnamed first column, running counts, ids by their name or length, and wavelengths."""
    if not isinstance(head.values, np.ndarray) or not names:
        return ()
    with np.errstate(invalid="ignore"):
        whole = (head.values % 1 == 0).all(axis=0)
    found = {head.names[at] for at in np.flatnonzero(whole & _count_the_rows(head)).tolist()}
    for at in np.flatnonzero(whole).tolist():
        name = head.names[at]
        too_long = name in head.findings.typed and head.values[0, at] >= EXACT_INTEGERS
        if (too_long or _ID_NAME.search(str(name))) and _levels(
            head.findings.typed.get(name, head.values[:, at])
        ) == len(head):
            found.add(name)
    if _AXIS_NAME.fullmatch(str(head.names[0])) and len(head.names) > 2 and runs_one_way(head.values[:, 0]):
        found.add(head.names[0])
    return tuple(name for name in names if name in found or name == UNNAMED or name in head.findings.index_names)


def _count_the_rows(head: Table) -> Array:
    """Which columns run 1, 2, 3 or back down. A count never repeats or turns."""
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(head.values.astype(np.float64), axis=0)
    if head.places.parts is not None:
        steps = steps[np.diff(head.places.parts) == 0]  # each stacked file may count afresh
    rising = (steps >= 1).all(axis=0) & ((steps == 1).sum(axis=0) >= _UNBROKEN_SHARE * len(steps))
    falling = (steps == -1).all(axis=0) & (len(steps) + 1 >= _SHORTEST_COUNTDOWN)
    counts = (rising | falling) & (len(steps) >= 2)
    # A small whole number rises by one about a third of the time, so in a wide table of few rows some measurement
    # runs 1, 2, 3 by chance. Only the first two columns are then believed.
    if len(counts) > 3 ** len(steps):
        counts[2:] = False
    return counts
