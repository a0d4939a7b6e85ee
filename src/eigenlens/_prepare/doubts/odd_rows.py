"""Rows that are not observations: codes under the header, and sums of other rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eigenlens._prepare.doubts.suspect import TableUnderCheck
from eigenlens._sources.dates import looks_like_date
from eigenlens._sources.rounding import last_digit
from eigenlens._sources.row_names import cells_of, gaps_among
from eigenlens._sources.table import Array
from eigenlens._sources.text.summaries import TOTAL
from eigenlens._text.messages import Message

_FEWEST_ROWS, _FEWEST_COLUMNS, _MOST_ODD_ROWS = 8, 3, 5
_MOST_COLUMNS = 200
# A row is of another size if it lies this many ranges of the other rows away from them, in most columns.
_RANGES_AWAY, _MOST = 3, 0.75
_RARELY_WHOLE = 0.1
# Sums are looked for among so many of the largest rows. They may be off by this share, as published figures are.
_LARGEST_ROWS, _SLACK = 100, 0.002
_SUMMED_COLUMNS = 0.6  # rates and ratios do not add up
_CHANCE = 1e-4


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
    values = np.nan_to_num(checked.values[:, :_MOST_COLUMNS])
    values = values[:, np.ptp(values, axis=0) > 0]
    if not checked.is_whole or len(values) < _FEWEST_ROWS - 2 or values.shape[1] < 2:
        return
    sums, larger = _sums_of_all_smaller_rows(values)
    sums = sorted({*sums, *_sums_of_neighbours(values)})
    if not sums:
        return
    larger = [row for row in larger if row not in sums]
    reason = Message("{rows:is the sum|are sums} of other rows", rows=sums)
    if larger:
        reason = Message(
            "look like sums, and {sums:list} {sums:adds|add} up the rest", sums=list(map(checked.row_name, sums))
        )
    yield OddRows("summing_row", sorted(sums + larger), reason)


def _sums_of_all_smaller_rows(values: Array) -> tuple[list[int], list[int]]:
    """A row such as World, and the rows such as Europe that it leaves out since they are sums too."""
    size = np.abs(values) @ (1 / np.abs(values).mean(axis=0))
    largest = np.argsort(-size)[: min(_LARGEST_ROWS, len(values) // 3)].tolist()
    top, total = largest[0], values.sum(axis=0)
    # The other sums are the next largest rows, or else one or two among the large ones.
    choices = [largest[1:count] for count in range(1, len(largest) + 1)]
    choices += [list(rows) for count in (1, 2) for rows in combinations(largest[1:], count)]
    rests = total - values[top] - np.array([values[others].sum(axis=0) for others in choices])
    matches = np.flatnonzero(_adds_up(values[top], rests, values, len(choices)))
    return ([top], choices[matches[0]]) if len(matches) else ([], [])


def _sums_of_neighbours(values: Array) -> list[int]:
    """Subtotals, below or above their rows. One column of positive numbers tells where each run must start."""
    positive = np.flatnonzero((values >= 0).all(axis=0))
    if not len(positive):
        return []
    key, found = positive[np.argmax(values[:, positive].max(axis=0) / values[:, positive].mean(axis=0))], []
    for order in (np.arange(len(values)), np.arange(len(values))[::-1]):
        rows = values[order]
        running = np.vstack([np.zeros(values.shape[1]), rows.cumsum(axis=0)])
        filled = np.concatenate([[0], np.cumsum(rows[:, key] > 0)])
        wanted = running[:-1, key] - rows[:, key]
        after = np.minimum(np.searchsorted(running[:, key], wanted), len(rows))
        for starts in (after, np.maximum(after - 1, 0)):
            misses = np.abs(running[starts, key] - wanted)
            ends = np.flatnonzero((filled[:-1] - filled[starts] >= 2) & (misses <= _allowed_miss(rows, values, key)))
            sums = running[ends] - running[starts[ends]]
            found += order[ends[_adds_up(rows[ends], sums, values, 4 * len(rows))]].tolist()
    return found


def _digits(values: Array) -> Array:
    return last_digit(values[:_LARGEST_ROWS]).min(axis=0)


def _allowed_miss(rows: Array, values: Array, columns: int | slice = slice(None)) -> Array:
    """Whole numbers are counts, and are not rounded."""
    digit = _digits(values)[columns]
    return _SLACK * np.abs(rows[..., columns]) + np.where(digit < 1, 2 * digit, 0)


def _adds_up(rows: Array, sums: Array, values: Array, tries: int) -> Array:
    """Whether most columns agree, and more closely than chance would bring about in so many tries."""
    misses = np.abs(sums - rows)
    agree = (misses <= _allowed_miss(rows, values)) & (rows != 0)
    mostly_agree = agree.mean(axis=-1) >= _SUMMED_COLUMNS
    if not mostly_agree.any():
        return np.zeros(len(sums), bool)
    # Two unrelated numbers of this size differ by a good part of it, unless the column hardly varies.
    usual_miss = np.minimum(np.abs(rows) / 4, 2 * values.std(axis=0))
    luck = np.where(agree, np.minimum((2 * misses + _digits(values)) / usual_miss, 1), 1).prod(axis=-1)
    return mostly_agree & (luck * tries < _CHANCE)


def closing_statistics(checked: TableUnderCheck) -> Iterator[OddRows]:
    """One of the last rows is the mean of those above, whatever it is called. Deviations and the like follow it."""
    values = checked.values[:, :_MOST_COLUMNS]
    if not checked.is_whole or values.shape[1] < _FEWEST_COLUMNS or np.isnan(values).all(axis=0).any():
        return
    for row in range(max(len(values) - _MOST_ODD_ROWS, _FEWEST_ROWS), len(values)):
        above, rounding = np.ma.masked_invalid(values[:row]), last_digit(values[row]) + 1e-9 * np.abs(values[row])
        agrees = (np.abs(above.mean(axis=0) - values[row]) <= rounding).filled(False).all()
        if agrees and np.minimum(rounding / above.std(axis=0).filled(0), 1).prod() * _MOST_ODD_ROWS < _CHANCE:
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
    table, pattern = checked.table, re.compile(rf"(?i)({TOTAL}|mean|average)( \(.*\))?:?")
    labels = (
        [] if table.row_names is None or table.row_names.dtype.kind != "O" else [cells_of(table.row_names).tolist()]
    )
    called: dict[int, str] = {}
    for cells in (*labels, *(cells.tolist() for cells in table.others.values() if cells.dtype.kind == "O")):
        words = {cell for cell in set(cells) if isinstance(cell, str) and pattern.fullmatch(cell)}
        rows = {row: cell for row, cell in enumerate(cells) if cell in words} if words else {}
        called |= rows if len(rows) <= max(1, len(cells) // 10) else {}  # else it is an ordinary value, such as a grade
    called = {row: word for row, word in called.items() if not np.isnan(checked.values[row]).all()}
    if not called:
        return
    middle = np.nanmedian(np.where(np.isnan(checked.values).all(axis=0), 0, checked.values), axis=0)
    large = [row for row in called if (checked.values[row] > middle).mean() >= _MOST]
    means = [row for row, word in called.items() if not re.match(f"(?i){TOTAL}", word)]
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
