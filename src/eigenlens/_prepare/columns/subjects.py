"""Finding the column that says which rows are repeats of one subject."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._table.row_names import gaps_among, numbered
from eigenlens._table.table import Table
from eigenlens._text.notes import Note

# The column that holds subjects which were given as one value for each row.
SUBJECT_BY_ROW = "(subject)"
_JUDGED_ROWS, _JUDGED_COLUMNS = 20_000, 30
# With fewer levels for each group, or fewer rows for each level, nesting could be an accident.
_SUBJECTS_A_GROUP, _ROWS_A_SUBJECT = 2, 1.2
# One subject in so many may have a row in the wrong group, if nearly all the rows are in place.
_SUBJECTS_A_SLIP, _IN_PLACE = 6, 0.95


def nested_column(head: Table, groups: Sequence[Hashable], others: Sequence[Hashable]) -> tuple[Hashable, Note] | None:
    """The coarsest of these columns whose levels each lie within one level of a group column."""
    groups = [name for name in groups if name in head.all_names][:_JUDGED_COLUMNS]
    names = [*groups, *others[:_JUDGED_COLUMNS]]
    if not groups or len(names) < 2:
        return None
    first = head.take(slice(0, min(len(head), _JUDGED_ROWS)))
    levels = {name: numbered(first.label_column(name))[0] for name in names}
    counts = {name: int(own.max(initial=-1)) + 1 for name, own in levels.items()}
    for name in sorted(names, key=counts.__getitem__):
        if np.count_nonzero(levels[name] >= 0) < _ROWS_A_SUBJECT * counts[name]:
            continue
        outer = [
            group
            for group in groups
            if 1 < counts[group] <= counts[name] / _SUBJECTS_A_GROUP
            and combinations([levels[name], levels[group]]) <= counts[name] + counts[name] // _SUBJECTS_A_SLIP
            and _share_in_place(levels[name], levels[group]) >= _IN_PLACE
        ]
        # A column that only names the cells of a factorial design, as "mutant, treated" does, holds no subjects.
        if outer and combinations([levels[group] for group in outer]) < counts[name]:
            template = (
                "{name:clipped} is nested in {outer:list}, so its rows count as repeats of one subject; `subject`"
                " names another column, and `independent=True` counts every row."
            )
            return name, Note("subject", template, name=name, outer=outer)
    return None


def _share_in_place(inner: Array, outer: Array) -> float:
    """The share of the rows that are in the group which has most of their level."""
    known = (inner >= 0) & (outer >= 0)
    pairs, sizes = np.unique(inner[known] * (outer.max() + 1) + outer[known], return_counts=True)
    most = np.zeros(inner.max() + 1)
    np.maximum.at(most, pairs // (outer.max() + 1), sizes)
    return float(most.sum() / max(known.sum(), 1))


def combinations(levels: Sequence[Array]) -> int:
    """How many occur, among the rows that have a value in every column."""
    codes, known = np.zeros(len(levels[0]), np.intp), np.all([own >= 0 for own in levels], axis=0)
    for own in levels:
        codes = np.unique(codes * (own.max() + 2) + own, return_inverse=True)[1]
    return len(np.unique(codes[known]))


def subject_numbers(table: Table, subject: Hashable) -> Array:
    """From 0. Rows with no subject could be anyone's, so they share one number."""
    numbers, names = numbered(table.others[subject])
    return np.where(numbers < 0, len(names), numbers)


def with_known_subject(table: Table, subject: Hashable) -> Table:
    return table.take(np.flatnonzero(~gaps_among(table.others[subject])))
