"""Sorting the shown rows into as many groups as colours can tell apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.fitted import Fit
from eigenlens._text.messages import Message
from eigenlens._text.wording import clipped, quoted
from eigenlens._views.captions import Label
from eigenlens._views.rows import SHORT_LABEL_LENGTH, ShownRows

MOST_GROUPS = 10


@dataclass(frozen=True)
class Groups:
    """Rows that are not grouped form one group, with no label."""

    column: str  # its name; empty if the rows are not grouped
    labels: list[Label]
    member: Array  # (rows,): each row's position in `labels`

    @property
    def masks(self) -> list[Array]:
        """Which rows each group has."""
        return [self.member == number for number in range(len(self.labels))]


def row_groups(fit: Fit, rows: ShownRows, by: Hashable | None = None) -> Groups:
    """By the column `by`, or else the first group column. Past ten groups, the smallest are pooled."""
    present = [name for name in fit.recipe.roles.groups if name in rows.table.others]
    if by is not None and by not in present:
        raise DataError(f"{quoted(by)} is not a group column of the model. Name it with --groups when fitting.")
    if not present:
        return Groups("", [""], np.zeros(len(rows.table), int))
    name = present[0] if by is None else by
    cells = rows.table.others[name].tolist()
    sizes = Counter(cell for cell in cells if cell is not None)
    room = MOST_GROUPS if len(sizes) <= MOST_GROUPS else MOST_GROUPS - 1
    levels = sorted((level for level, _ in sizes.most_common(room)), key=_numbers_first)
    labels: list[Label] = [clipped(level, SHORT_LABEL_LENGTH) for level in levels]
    rest = len(levels)
    member = np.full(len(cells), rest)
    for number, level in enumerate(levels):
        member[[cell == level for cell in cells]] = number
    if (member == rest).any():
        pooled = len(sizes) - len(levels)
        labels.append(Message("{count:count} other groups", count=pooled) if pooled else Message("no group"))
    return Groups(clipped(name, SHORT_LABEL_LENGTH), labels, member)


def _numbers_first(level: Hashable) -> tuple[int, float, str]:
    return (0, level, "") if isinstance(level, int | float) else (1, 0, str(level))
