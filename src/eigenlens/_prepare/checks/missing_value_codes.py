"""A number such as -999 that stands for a gap."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._table.table import Array
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt

_NINES = re.compile(r"-9+(\.9+)?|9{2,}(\.9+)?|-?1e\+[23]\d")
_BESIDE_NINES = re.compile(r"-?9*[789](\.9+)?")
_TOP_RATING = 5
_MOST_CODES = 3  # at one end of a column, as 97, 98 and 99
_FEWEST_ROWS, _FEWEST_REPEATS, _FEWEST_OTHER_VALUES = 6, 3, 4
# A value that is not all nines must recur in this share of the rows, since large counts tie by chance.
_LEAST_SHARE = 0.002
_MOST_COLUMNS_SEARCHED = 2000
# A lone negative value is apart from the others if this many of their usual steps lie between.
_STEPS_APART = 5


def repeated_extremes(checked: TableUnderCheck) -> Iterator[Note]:
    values, names = checked.values, checked.table.names
    if len(values) < _FEWEST_ROWS:
        return
    columns: dict[str, list[int]] = defaultdict(list)
    for column in _with_suspicious_ends(values)[:_MOST_COLUMNS_SEARCHED].tolist():
        for code in _codes_in(values[:, column], checked.table.values.dtype):
            columns[code].append(column)
    if not columns:
        return
    flagged = sorted({column for found in columns.values() for column in found})
    hits = np.isin(checked.table.values, np.array(list(columns), float).astype(checked.table.values.dtype)).sum(axis=0)
    elsewhere = [names[column] for column in np.flatnonzero(hits).tolist() if column not in flagged]
    yield doubt(
        "gap_code",
        {"missing_values": [int(code) if code.lstrip("-").isdecimal() else float(code) for code in columns]},
        "{codes:list} {codes:fills|fill} {cells:# cell|# cells} of {names:list}, far from the other values, and may"
        " stand for {codes:a gap|gaps}.{also}",
        codes=list(columns),
        cells=int(hits[flagged].sum()),
        names=[_named(names[column]) for column in flagged],
        also=Message(" The option would empty cells of {names:list} too." if elsewhere else "", names=elsewhere),
    )


def _named(name: object) -> str | Message:
    return name if isinstance(name, str) else Message("column {name}", name=name)


def _with_suspicious_ends(values: Array) -> Array:
    suspicious = np.zeros(values.shape[1], bool)
    for ends in (np.fmin.reduce(values), np.fmax.reduce(values)):
        nines = [end for end in np.unique(ends).tolist() if _NINES.fullmatch(f"{end:g}") or end in (8, 9)]
        suspicious |= (ends != 0) & (((values == ends).sum(axis=0) >= _FEWEST_REPEATS) | np.isin(ends, nines))
    return np.flatnonzero(suspicious)


def _codes_in(cells: Array, dtype: Any) -> Iterator[str]:
    distinct, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(codes := _beyond_the_ratings(distinct, counts)):
        yield from (f"{code:g}" for code in codes)
        return
    for ordered, uses in ((distinct, counts), (distinct[::-1], counts[::-1])):
        for taken in range(min(_MOST_CODES, len(ordered) - _FEWEST_OTHER_VALUES), 0, -1):
            texts = [str(dtype.type(value)).removesuffix(".0") for value in ordered[:taken]]
            repeated = uses[:taken] >= max(_FEWEST_REPEATS, _LEAST_SHARE * len(cells))
            nines = _NINES.fullmatch(texts[0]) and all(map(_BESIDE_NINES.fullmatch, texts[1:]))
            # Two values that merely recur are another cluster of rows.
            believable = nines or (taken == 1 and repeated.all() and not _is_a_bound(ordered))
            if believable and _lies_apart(ordered[taken - 1], ordered[taken:]):
                yield from texts
                break


def _beyond_the_ratings(distinct: Array, counts: Array) -> Array:
    """The 8 and 9 for no answer, above a scale such as 1 to 5 whose top is in ordinary use."""
    on_scale = distinct <= _TOP_RATING
    ratings, codes = distinct[on_scale], distinct[~on_scale]
    is_scale = len(ratings) >= _FEWEST_OTHER_VALUES and np.array_equal(ratings, np.arange(1, len(ratings) + 1))
    if is_scale and len(codes) and set(codes) <= {8, 9} and counts[on_scale][-1] >= counts.sum() / 10:
        return codes
    return codes[:0]


def _is_a_bound(ordered: Array) -> bool:
    """Zero, a detection limit, or the 1 or 100 that shares cannot pass."""
    end, nearest = ordered[:2]
    return bool(0 <= end < nearest or end in (0, 1, 100))


def _lies_apart(code: float, others: Array) -> bool:
    """`others` are distinct and in order, from the nearest."""
    gap = abs(others[0] - code)
    # Where the values span several powers of ten, a wide gap at the top is usual.
    middle = others[len(others) // 2]
    heavy_tail = code > others[0] > 10 * abs(middle) and code < 10 * others[0]
    if gap > abs(others[-1] - others[0]) and not heavy_tail:
        return True
    lone_negative = code < 0 <= others[0] and code % 1 == 0
    return bool(lone_negative and gap > _STEPS_APART * np.median(np.abs(np.diff(others))))
