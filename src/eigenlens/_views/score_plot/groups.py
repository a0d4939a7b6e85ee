"""Sorting the shown rows into as many groups as a figure can tell apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._table.column_names import Names, natural_order
from eigenlens._table.table import as_labels
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import quoted, short_labels
from eigenlens._views.shared.captions import Label, remembering
from eigenlens._views.shared.sample_rows import ShownRows

# That colours or shapes alone can tell apart, and that both together can.
FEW_GROUPS, MOST_GROUPS = 10, 40
_LEGEND_LENGTH = 32


@dataclass(frozen=True)
class Groups:
    """Rows that are not grouped form one group, with no label."""

    column: str  # its name; empty if the rows are not grouped
    labels: list[Label]
    member: Array  # (rows,): each row's position in `labels`
    levels: list[Hashable]  # as the table has them; one fewer than `labels` if the last of those is for the rest
    name: Hashable = None  # of the column, as the table has it

    @classmethod
    def single(cls, n_rows: int) -> Groups:
        return cls("", [""], np.zeros(n_rows, int), [""])

    @classmethod
    def of(cls, name: Hashable, column: Array, most: int, fitted: Sequence[Hashable] = ()) -> Groups:
        """Past `most` groups, the smallest are pooled. The `fitted` levels keep their places, present or not."""
        cells = as_labels(column).tolist()
        sizes = Counter(cell for cell in cells if cell is not None)
        room = most if len(sizes) <= most else most - 1
        levels = sorted((level for level, _ in sizes.most_common(room)), key=natural_order)
        if fitted and len({*fitted, *sizes}) <= most:
            levels = [*sorted(fitted, key=natural_order), *(level for level in levels if level not in fitted)]
        labels = remembering(short_labels(levels, _LEGEND_LENGTH), levels)
        numbers = {level: number for number, level in enumerate(levels)}
        member = np.array([numbers.get(cell, len(levels)) for cell in cells], int)
        if pooled := len(sizes.keys() - levels):
            template = "{count:count} other groups, or none" if None in cells else "{count:count} other groups"
            labels.append(Message(template, count=pooled))
        elif None in cells:
            labels.append(Message("no group"))
        return cls(short_labels([name], _LEGEND_LENGTH)[0], labels, member, levels, name)

    @property
    def masks(self) -> list[Array]:
        """Which rows each group has."""
        return [self.member == number for number in range(len(self.labels))]


def group_columns(fit: FittedState, rows: ShownRows) -> list[Hashable]:
    roles = fit.recipe.roles
    return [name for name in roles.groupings if name in rows.table.others]


def row_groups(fit: FittedState, rows: ShownRows, by: Hashable | None = None, most: int = MOST_GROUPS) -> Groups:
    """By the column `by`, or else the first group column."""
    present = group_columns(fit, rows)
    name = next(iter(present), None) if by is None else Names(present, "The model").get(str(by))
    if name is None and by is not None:
        raise DataError(
            f"{quoted(by)} is not a group column of the model. Name it with {option('groups')} when fitting."
        )
    if name is None:
        return Groups.single(len(rows.table))
    return Groups.of(name, rows.table.others[name], most, rows.fitted_levels.get(name, ()))
