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
_TOP_RATING, _ABOVE_A_SCALE = 7, (8, 9, 98, 99)
_FEWEST_IN_CLOUD, _CLOUD_SPREADS = 8, 3.5
_MOST_CODES = 3  # at one end of a column, as 97, 98 and 99
_FEWEST_ROWS, _FEWEST_REPEATS, _FEWEST_OTHER_VALUES = 6, 3, 4
# A value that is not all nines must recur in this share of the rows, since large counts tie by chance.
_LEAST_SHARE = 0.002
_MOST_COLUMNS_SEARCHED = 2000
# A lone negative value is apart from the others if this many of their usual steps lie between.
_STEPS_APART = 5


def gap_codes(checked: TableUnderCheck) -> Iterator[Note]:
    values = checked.values
    if len(values) < _FEWEST_ROWS:
        return
    columns: dict[str, list[int]] = defaultdict(list)
    for column in np.flatnonzero(checked.analysed & _with_suspicious_ends(checked))[:_MOST_COLUMNS_SEARCHED].tolist():
        for code in _codes_in(checked.cells(column), checked.table.values.dtype):
            columns[code].append(column)
    if genotypes := _minus_one_among_genotypes(checked):
        columns["-1"] = genotypes
    if columns:
        yield _doubt(checked, columns)
    clouds = np.flatnonzero(checked.analysed & (checked.lowest == 0))[:_MOST_COLUMNS_SEARCHED].tolist()
    clouds = [at for at in clouds if _zeros_lie_apart(checked.cells(at))]
    if (values[:, clouds] == 0).sum() >= _FEWEST_REPEATS:
        yield _doubt(checked, {"0": clouds})


def _doubt(checked: TableUnderCheck, columns: dict[str, list[int]]) -> Note:
    names, flagged = checked.table.names, sorted({column for found in columns.values() for column in found})
    hits = np.isin(checked.table.values, np.array(list(columns), float).astype(checked.table.values.dtype)).sum(axis=0)
    elsewhere = [names[column] for column in np.flatnonzero(hits).tolist() if column not in flagged]
    advice = {"missing_values": [int(code) if code.lstrip("-").isdecimal() else float(code) for code in columns]}
    also = Message(" The option would empty cells of {names:list} too." if elsewhere else "", names=elsewhere)
    if "0" in columns and elsewhere:  # true zeros are too common to risk
        advice, also = (
            {},
            Message(" If so, empty those cells; {names:list} {names:has|have} zeros too.", names=elsewhere),
        )
    return doubt(
        "gap_code",
        advice,
        "{codes:list} {codes:fills|fill} {cells:# cell|# cells} of {names:list}, apart from the other values, and may"
        " stand for {codes:a gap|gaps}.{also}",
        codes=list(columns),
        cells=int(hits[flagged].sum()),
        names=[_named(names[column]) for column in flagged],
        also=also,
    )


def _minus_one_among_genotypes(checked: TableUnderCheck) -> list[int]:
    """It adjoins 0, 1 and 2, so only many columns together show that it is rare where they are not."""
    small = checked.analysed & checked.whole & (checked.lowest >= -1) & (checked.highest <= 2)
    cells = checked.values[:, small]
    gaps, *doses = (np.count_nonzero(cells == value) for value in (-1, 0, 1, 2))
    if (
        small.sum() < max(_FEWEST_OTHER_VALUES, len(small) / 2)
        or not doses[2]
        or not 0 < 3 * gaps < max(doses[0], doses[2])
    ):
        return []
    return np.flatnonzero(small & (checked.lowest == -1)).tolist()


def _zeros_lie_apart(cells: Array) -> bool:
    """Far below a tight cloud, as they do among log intensities or blood pressures."""
    cloud = cells[cells > 0]
    return bool(
        len(np.unique(cloud)) >= _FEWEST_IN_CLOUD
        and cloud.mean() > _CLOUD_SPREADS * cloud.std()
        and cloud.min() > 1.2 * cloud.std()
        and cloud.min() > 3 * np.median(np.diff(np.unique(cloud)))
    )


def _named(name: object) -> str | Message:
    return name if isinstance(name, str) else Message("column {name}", name=name)


def _with_suspicious_ends(checked: TableUnderCheck) -> Array:
    suspicious = checked.whole & (checked.lowest < 0) & (checked.highest <= _TOP_RATING)
    for ends in (checked.lowest, checked.highest):
        nines = [end for end in np.unique(ends).tolist() if _NINES.fullmatch(f"{end:g}") or end in _ABOVE_A_SCALE]
        suspicious |= (ends != 0) & (((checked.values == ends).sum(axis=0) >= _FEWEST_REPEATS) | np.isin(ends, nines))
    return suspicious


def _codes_in(cells: Array, dtype: Any) -> Iterator[str]:
    distinct, counts = np.unique(cells, return_counts=True)
    if len(codes := _beside_a_scale(distinct, counts)):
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


def _beside_a_scale(distinct: Array, counts: Array) -> Array:
    """Such as 9 or -3 for no answer beside 1 to 5, or 0 to 2. Counts would thin out before they got there."""
    on_scale = (distinct >= 0) & (distinct <= _TOP_RATING)
    scale, codes = distinct[on_scale], distinct[~on_scale]
    if len(scale) < 2 or scale[0] > 1 or not np.array_equal(scale, np.arange(scale[0] // 1, scale[-1] + 1)):
        return codes[:0]
    # Any negative whole number can be a code, unless it continues the scale, or mirrors it as -2, -1, 1, 2 does.
    apart = all(code in _ABOVE_A_SCALE or (code % 1 == 0 and code < min(0, scale[0] - 1)) for code in codes)
    apart = apart and not np.isin(-scale[scale > 0], codes).all()
    if scale[-1] > 5:  # counts can reach 7 and skip 8, so the code must recur, and the scale end abruptly
        abrupt = 8 not in codes and counts[~on_scale].sum() >= _FEWEST_REPEATS and counts.sum() >= 50
        return codes if apart and abrupt and scale[0] == 1 and counts[on_scale][-1] >= counts.sum() / 20 else codes[:0]
    in_use = (len(scale) > 2 and counts[on_scale][-1] >= counts.sum() / 10) or (scale[-1] <= 2 and counts.sum() >= 20)
    return codes if apart and in_use and counts[~on_scale].sum() < counts.sum() / 2 else codes[:0]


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
