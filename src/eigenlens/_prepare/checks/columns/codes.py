"""Whole numbers that name a group, a plot or a person, and count nothing."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

import numpy as np

from eigenlens._prepare.checks.columns.odd import OddColumns, words_of
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._table.table import Array
from eigenlens._text.advice import Advice
from eigenlens._text.messages import Message

_FEWEST_ROWS, _MOST_GROUPS, _MOST_JUDGED_COLUMNS = 12, 12, 2000
_FEWEST_IN_ORDER, _CHANCE = 20, 1e-4
# A random id has no pattern, so only its name can tell.
_CODE = {"code", "id", "zip", "postcode", "fips", "identifier", "代码", "编号", "学号", "序号", "工号"}


def coded_groups(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """Two values among richer columns, or numbers that a design has handed out. A count is neither."""
    whole = [at for at in columns if checked.whole[at]]
    if len(checked.values) < _FEWEST_ROWS or len(whole) > _MOST_JUDGED_COLUMNS:
        return
    uses = {at: np.unique(checked.cells(at), return_counts=True) for at in whole}
    few_valued = sum(len(levels) <= 3 for levels, _ in uses.values())
    # Beside goals and assists, red cards are rare events. Beside ratings or decimals, any two values are a code.
    among_counts = 2 * sum(checked.lowest[at] == 0 and len(uses[at][0]) > 2 for at in whole) >= len(columns)
    coded = [
        at
        for at, (levels, counts) in uses.items()
        if (
            len(levels) == 2
            and levels[0] <= 1
            and 2 * few_valued <= len(columns)
            and (not among_counts or levels[0] or 3 * counts.min() >= counts.max())
        )
        or _are_handed_out(checked.cells(at), levels, counts)
    ]
    if found := checked.names([at for at in coded if len(uses[at][0]) <= _MOST_GROUPS]):
        reason = Message("{names:has|have} two values or a regular pattern of a few, and may code groups", names=found)
        yield OddColumns("coded_groups", found, reason, {"groups": [*checked.roles.groups, *found]})
    if found := checked.names([at for at in coded if len(uses[at][0]) > _MOST_GROUPS]):
        reason = Message(
            "{names:has|have} a regular pattern of whole numbers, and may number plots or subjects", names=found
        )
        yield OddColumns("code_column", found, reason, _left_out(checked, found))


def _are_handed_out(cells: Array, levels: Array, counts: Array) -> bool:
    """Consecutive numbers in blocks or in turn, or each used more equally than chance would bring about."""
    from scipy.special import gammainc

    count, each = len(levels), counts.mean()
    if np.mean(np.diff(levels) == 1) < 0.8:
        # Some of the ids, as a split for training leaves them. So many measurements so close together would have a tie.
        span = levels[-1] - levels[0] + 1
        return bool(each == 1 and 3 * count > span and np.exp(-count * (count - 1) / 2 / span) < _CHANCE)
    if each == 1:
        return count >= _FEWEST_IN_ORDER
    in_blocks = np.count_nonzero(np.diff(cells)) == count - 1 and len(cells) >= _FEWEST_IN_ORDER and counts.min() >= 3
    in_turn = count > 2 and len(cells) >= 3 * count and np.array_equal(cells[count:], cells[:-count])
    # The lower tail of Pearson's statistic, with a correction for counts being whole.
    evenness = gammainc((count - 1) / 2, (((counts - each) ** 2).sum() + count / 4) / each / 2)
    return bool(in_blocks or in_turn or (evenness < _CHANCE and each >= 1.9))


def code_columns(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """Whole numbers with leading zeros, with too many digits for a measurement, or under a name such as Zip code."""
    names, typed = checked.table.names, checked.as_read.findings.typed
    words = {at: words_of(names[at]) for at in columns if checked.whole[at]}
    if found := checked.names(
        [at for at in words if names[at] in typed or (words[at] & _CODE and "of" not in words[at])]
    ):
        reason = Message(
            "{names:looks like a code|look like codes}, not {names:a measurement|measurements}", names=found
        )
        yield OddColumns("code_column", found, reason, _left_out(checked, found))


def _left_out(checked: TableUnderCheck, names: list[Hashable]) -> Advice:
    return checked.without_columns(names) if checked.was_turned else {"exclude": names}
