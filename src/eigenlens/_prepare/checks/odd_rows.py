"""Rows that are not observations: codes under the header, and sums of other rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._sources.dates.spellings import looks_like_date
from eigenlens._table.row_names import cells_of, gaps_among
from eigenlens._table.totals import is_mean_of, statistic_named, sums_among
from eigenlens._text.messages import Message

_FEWEST_ROWS, _FEWEST_COLUMNS, _MOST_ODD_ROWS = 8, 3, 5
_MOST_COLUMNS = 200
# A row is of another size if it lies this many ranges of the other rows away from them, in most columns.
_RANGES_AWAY, _MOST = 3, 0.75
_RARELY_WHOLE = 0.1


@dataclass(frozen=True)
class OddRows:
    code: str
    positions: list[int]
    reason: Message  # follows the names of the rows
    doubtful: bool = True


def undated_rows(checked: TableUnderCheck) -> Iterator[OddRows]:
    names = checked.table.row_names
    if names is None or getattr(names, "nlevels", 1) > 1 or not checked.roles.dated:
        return
    labels = cells_of(names)
    undated = gaps_among(labels)
    if names.dtype.kind == "O" and (checked.table.date_fault or checked.table.dates is None):
        undated = np.array([isinstance(label, str) and not looks_like_date(label) for label in labels]) | undated
    odd = np.flatnonzero(undated & ~np.isnan(checked.values).all(axis=1)).tolist()
    if 0 < len(odd) <= min(_MOST_ODD_ROWS, len(labels) // 4):
        yield OddRows("odd_row", odd, Message("{rows:has|have} no date, unlike the other rows", rows=odd))


def summing_rows(checked: TableUnderCheck) -> Iterator[OddRows]:
    sums, larger = (
        sums_among(checked.values) if checked.is_whole and len(checked.values) >= _FEWEST_ROWS - 2 else ([], [])
    )
    if not sums:
        return
    reason = Message("{rows:is the sum|are sums} of other rows", rows=sums)
    if larger:
        reason = Message(
            "look like sums, and {sums:list} {sums:adds|add} up the rest", sums=list(map(checked.row_name, sums))
        )
    yield OddRows("summing_row", sorted(sums + larger), reason)


def closing_statistics(checked: TableUnderCheck) -> Iterator[OddRows]:
    """One of the last rows is the mean of those above, whatever it is called. Deviations and the like follow it."""
    values = checked.values[:, :_MOST_COLUMNS]
    if not checked.is_whole or values.shape[1] < _FEWEST_COLUMNS:
        return
    for row in range(max(len(values) - _MOST_ODD_ROWS, _FEWEST_ROWS), len(values)):
        if is_mean_of(values[row], values[:row], _MOST_ODD_ROWS):
            rows = list(range(row, len(values)))
            reason = "is the mean of the rows above" if len(rows) == 1 else "start with the mean of the rows above"
            yield OddRows("summing_row", rows, Message(reason))
            return


def rows_named_unlike_the_rest(checked: TableUnderCheck) -> Iterator[OddRows]:
    """Such as Detection limit among S1, S2 and S3, if its values also lie outside theirs."""
    labels, values = checked.table.row_names, checked.values[:, :_MOST_COLUMNS]
    if labels is None or labels.dtype.kind != "O" or len(values) < _FEWEST_ROWS or values.shape[1] < _FEWEST_COLUMNS:
        return
    patterns = [re.sub(r"\d+", "#", str(label)) for label in cells_of(labels)]
    uses = Counter(patterns)
    named = [row for row, pattern in enumerate(patterns) if uses[pattern] == 1 and "#" not in pattern]
    if checked.will_turn:  # a row of class numbers is doubted once it is a column
        named = [row for row in named if 2 * len(np.unique(values[row])) > values.shape[1]]
    if not 0 < len(named) <= min(_MOST_ODD_ROWS, len(values) // 4) or len(uses) > len(values) // 2:
        return
    usual = np.delete(values, named, axis=0)
    outside = (values[named] < np.fmin.reduce(usual)) | (values[named] > np.fmax.reduce(usual))
    if odd := [row for row, cells in zip(named, outside, strict=True) if cells.mean() >= _MOST]:
        reason = "{rows:is|are} named unlike the other rows, and {rows:lies|lie} outside their range in most columns"
        yield OddRows("odd_row", odd, Message(reason, rows=odd))


def rows_called_total(checked: TableUnderCheck) -> Iterator[OddRows]:
    table = checked.table
    labels = (
        [] if table.row_names is None or table.row_names.dtype.kind != "O" else [cells_of(table.row_names).tolist()]
    )
    called: dict[int, str] = {}
    for cells in (*labels, *(cells.tolist() for cells in table.others.values() if cells.dtype.kind == "O")):
        words = {cell for cell in set(cells) if isinstance(cell, str) and statistic_named(cell) in ("total", "mean")}
        rows = {row: cell for row, cell in enumerate(cells) if cell in words} if words else {}
        called |= rows if len(rows) <= max(1, len(cells) // 10) else {}  # else it is an ordinary value, such as a grade
    called = {row: word for row, word in called.items() if not np.isnan(checked.values[row]).all()}
    if not called:
        return
    middle = np.nanmedian(np.where(np.isnan(checked.values).all(axis=0), 0, checked.values), axis=0)
    large = [row for row in called if (checked.values[row] > middle).mean() >= _MOST]
    means = [row for row, word in called.items() if statistic_named(word) == "mean"]
    if doubted := sorted({*large, *means}):
        yield OddRows("total_row", doubted, Message("may sum up other rows, to judge by the name"))
    else:
        reason = Message("may be named for a total, but {rows:has|have} ordinary values", rows=list(called))
        yield OddRows("total_row", sorted(called), reason, doubtful=False)


def rows_of_another_size(checked: TableUnderCheck) -> Iterator[OddRows]:
    values = checked.values[:, :_MOST_COLUMNS]
    values = values[:, (~np.isnan(values)).sum(axis=0) >= _FEWEST_ROWS]
    if values.shape[1] < _FEWEST_COLUMNS:
        return
    lowest, highest = np.sort(values, axis=0)[:2], -np.sort(-values, axis=0)[:2]
    reach = _RANGES_AWAY * (highest[1] - lowest[1])
    far = ((values < lowest[1] - reach) | (values > highest[1] + reach)) & (reach > 0)
    if odd := np.flatnonzero(far.mean(axis=1) >= _MOST).tolist():
        yield OddRows("odd_row", odd, Message("{rows:lies|lie} far from the other rows in most columns", rows=odd))


def row_of_codes(checked: TableUnderCheck) -> Iterator[OddRows]:
    """Whole numbers in the first row, above rows of decimals. A row of hundreds is where an index starts."""
    values = checked.values[:, :_MOST_COLUMNS]
    if len(values) < _FEWEST_ROWS or values.shape[1] <= _FEWEST_COLUMNS or len(np.unique(values[0])) < 2:
        return
    whole = values % 1 == 0
    if whole[0].all() and whole[1:].sum() <= _RARELY_WHOLE * (~np.isnan(values[1:])).sum():
        yield OddRows("odd_row", [0], Message("has only whole numbers, unlike the other rows"))
