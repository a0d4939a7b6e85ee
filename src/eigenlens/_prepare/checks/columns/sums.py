"""A column that is the sum or the mean of others."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._prepare.checks.columns.odd import OddColumns, words_of
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._table.totals import bears_out, is_mean_of, statistic_mentioned, sums_among
from eigenlens._text.messages import Message

_OVERALL = {"annual", "overall"}
_FEWEST_ROWS, _JUDGED_ROWS, _JUDGED_COLUMNS = 6, 5000, 200
# A sum must hold in nearly all of the first rows.
_SUMMED_ROWS, _SUMMED_SHARE = 200, 0.9


def summing_columns(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    values = checked.values[:_JUDGED_ROWS, columns]
    turned = values[~np.isnan(values).any(axis=1)][:_SUMMED_ROWS].T
    if turned.shape[1] < _FEWEST_ROWS or len(columns) < 3:
        return
    names, sums, means = checked.names(columns), sums_among(turned, _SUMMED_SHARE)[0], []
    # Along a smooth curve some column is always near the mean of the rest, and a few small counts add up by chance.
    # A name makes up for that.
    for at, name in enumerate(names if len(names) <= _JUDGED_COLUMNS else ()):
        kind = "mean" if words_of(name) & _OVERALL else statistic_mentioned(str(name))
        if kind and at not in sums:
            others = np.delete(turned, at, axis=0)
            sums += [at] * (kind == "total" and bears_out(kind, turned[at], [others]))
            means += [at] * (kind == "mean" and is_mean_of(turned[at], others, len(names)))
    for found, reason in (
        ([names[at] for at in sorted(sums)], Message("{names:is the sum|are sums} of other columns", names=sums)),
        ([names[at] for at in means[:1]], Message("is the mean of the other columns")),
    ):
        if found:
            yield OddColumns("summing_column", found, reason, checked.without_columns(found))
