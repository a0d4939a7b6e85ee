"""Columns that are not measurements like the others: codes, years, coordinates and totals."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.columns.maturities import tenors
from eigenlens._table.table import Array, runs_one_way
from eigenlens._table.totals import bears_out, is_mean_of, statistic_mentioned, sums_among
from eigenlens._text.advice import Advice
from eigenlens._text.messages import Message

_YEAR = {"year", "yr", "jahr", "année", "annee", "año", "年", "年份"}
_PART_OF_YEAR = {"month", "mo", "day", "dy", "doy", "hour", "hr", "月", "日"}
_TIMESTAMP, _EARLIEST_TIMESTAMP = {"ts", "time", "timestamp", "epoch"}, 10**8  # in seconds from 1970
_PERSON = {"participant", "subject", "patient", "respondent"}
_COORDINATE = {"lat", "lati", "latitude", "lon", "lng", "longitude", "easting", "northing", "经度", "纬度"}
_CODE = {"code", "id", "zip", "postcode", "fips", "identifier", "代码", "编号", "学号", "序号", "工号"}
_OVERALL = {"annual", "overall"}
_CLASS = {"class", "label", "labels", "group", "type", "target", "category", "cluster", "batch"}
_FEWEST_ROWS, _MOST_CLASSES, _MANY_VALUES = 6, 12, 20
_FEWEST_ALIKE, _JUDGED_ROWS, _JUDGED_COLUMNS = 4, 5000, 200
# A column is of another size if its spread is so many times beyond that of any of the others.
_TIMES_THE_SPREAD = 3
# It is of another kind if they rank the rows alike, and its own rank correlation with them is so much lower.
_ALIKE, _LOWER_BY = 0.7, 0.35
# A sum must hold in nearly all of the first rows.
_SUMMED_ROWS, _SUMMED_SHARE = 200, 0.9


@dataclass(frozen=True)
class OddColumns:
    code: str
    names: list[Hashable]
    reason: Message  # follows the names of the columns
    advice: Advice


def years_and_coordinates(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    values, words = checked.values, {at: _words(checked.table.names[at]) for at in columns}
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    years = [at for at in columns if words[at] & _YEAR and 1000 <= lowest[at] <= highest[at] <= 2200]
    if years or checked.roles.dated:
        years += [
            at for at in columns if words[at] and words[at] <= _PART_OF_YEAR and 0 <= lowest[at] <= highest[at] <= 366
        ]
    years += [at for at in columns if words[at] & _TIMESTAMP and lowest[at] >= _EARLIEST_TIMESTAMP]
    places = [at for at in columns if words[at] & _COORDINATE and len(words[at]) <= 2]
    if places:  # "Long" is as often a length
        places += [at for at in columns if words[at] == {"long"}]
    if found := _names(checked, sorted({*years, *places})):
        what = Message("when or where" if years and places else "when" if years else "where")
        template = "{names:says|say} {what} a row is from, and may not be {names:a measurement|measurements}"
        reason = Message(template, names=found, what=what)
        yield OddColumns("year_or_place", found, reason, checked.without_columns(found))


def few_valued_columns(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    values = checked.values
    if len(values) < _FEWEST_ROWS:
        return
    whole, lowest, highest = (values % 1 > 0).sum(axis=0) == 0, np.fmin.reduce(values), np.fmax.reduce(values)
    small = [at for at in columns if whole[at] and -1 <= lowest[at] <= 1 and highest[at] <= _MOST_CLASSES]
    if 2 * len(small) >= len(columns):
        return  # a table of ratings or of counts
    among_decimals = 2 * whole[columns].sum() < len(columns)
    coded = [at for at in small if _is_class_code(values[:, at], among_decimals or _has_word(checked, at, _CLASS))]
    if found := _names(checked, coded):
        reason = Message("{names:has|have} a few whole numbers among measurements, and may code groups", names=found)
        yield OddColumns("coded_groups", found, reason, {"groups": [*checked.roles.groups, *found]})


def _is_class_code(cells: Array, expected: bool) -> bool:
    """Among counts, a few small numbers are believed only if the rows are sorted by them."""
    cells = cells[~np.isnan(cells)]
    classes = np.unique(cells)
    numbered = (classes[0] >= 0 and np.ptp(classes) < len(classes)) or set(classes) <= {-1, 0, 1}
    in_blocks = np.count_nonzero(np.diff(cells)) == len(classes) - 1 and len(cells) >= _MANY_VALUES
    return bool(numbered and 2 <= len(classes) <= len(cells) // 3 and (expected or in_blocks))


def code_columns(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """Whole numbers under a name such as Zip code, or with leading zeros or too many digits for a measurement."""
    names, typed = checked.table.names, checked.as_read.findings.typed
    called = [at for at in columns if names[at] in typed or _is_called_a_code(_words(names[at]))]
    if found := _names(checked, [at for at in called if not (checked.values[:, at] % 1 > 0).any()]):
        reason = Message(
            "{names:looks like a code|look like codes}, not {names:a measurement|measurements}", names=found
        )
        advice = checked.without_columns(found) if checked.was_turned else {"exclude": found}
        yield OddColumns("code_column", found, reason, advice)


def _is_called_a_code(words: set[str]) -> bool:
    return bool(words & _CODE and "of" not in words) or (len(words) == 1 and words <= _PERSON)


def summing_columns(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    values = checked.values[:_JUDGED_ROWS, columns]
    turned = values[~np.isnan(values).any(axis=1)][:_SUMMED_ROWS].T
    if turned.shape[1] < _FEWEST_ROWS or len(columns) < 3:
        return
    names, sums, means = _names(checked, columns), sums_among(turned, _SUMMED_SHARE)[0], []
    # Along a smooth curve some column is always near the mean of the rest, and a few small counts add up by chance.
    # A name makes up for that.
    for at, name in enumerate(names if len(names) <= _JUDGED_COLUMNS else ()):
        kind = "mean" if _words(name) & _OVERALL else statistic_mentioned(str(name))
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


def columns_of_another_kind(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """One that breaks a pattern of names such as lib1, lib2, and differs in its values too. Columns that are to become
    the rows should be alike whatever they are called."""
    names = _names(checked, columns)
    if (
        len(checked.values) < _FEWEST_ROWS
        or len(columns) <= _FEWEST_ALIKE
        or tenors(names, checked.roles.dated) is not None
    ):
        return
    patterns = [re.sub(r"\d+([.,]\d+)?", "#", str(name)) for name in names]
    uses = Counter(patterns)
    alike = [at for at, pattern in zip(columns, patterns, strict=True) if uses[pattern] > 1]
    outsiders = sorted(set(columns) - set(alike))
    if len(alike) >= max(_FEWEST_ALIKE, 2 * len(outsiders)):
        odd = _differing(checked.values, outsiders, alike, by_size_too=True)
    elif checked.will_turn and len(columns) <= _JUDGED_COLUMNS:
        odd = _differing(checked.values, columns, columns, by_size_too=False)
    else:
        return
    if found := _names(checked, odd):
        example = checked.table.names[next(at for at in (*alike, *columns) if at not in odd)]
        reason = Message(
            "{names:is|are} unlike the other columns, such as {example:clipped}", names=found, example=example
        )
        advice = checked.without_columns(found)
        if checked.will_turn and checked.table.labels is None and odd == [0] and runs_one_way(checked.values[:, 0]):
            advice = {"index": found[0]}  # wavelengths, which are to name the columns
        yield OddColumns("odd_column", found, reason, advice)


def _differing(values: Array, columns: list[int], others: list[int], by_size_too: bool) -> list[int]:
    import pandas as pd

    others = others[:: len(others) // _JUDGED_COLUMNS + 1]
    rows = values[:: len(values) // _JUDGED_ROWS + 1]
    own, rest = pd.DataFrame(rows[:, columns]), pd.DataFrame(rows[:, others])
    consensus = rest.rank(pct=True).median(axis=1)
    usual = rest.rank().corrwith(consensus).median()
    differs = (usual > _ALIKE) & (own.rank().corrwith(consensus) < usual - _LOWER_BY)
    if by_size_too:
        differs |= ~own.std().between(rest.std().min() / _TIMES_THE_SPREAD, rest.std().max() * _TIMES_THE_SPREAD)
    return [columns[at] for at in np.flatnonzero(differs)]


def _names(checked: TableUnderCheck, columns: Sequence[int]) -> list[Hashable]:
    return [checked.table.names[at] for at in columns]


def _words(name: Hashable) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()))


def _has_word(checked: TableUnderCheck, column: int, words: set[str]) -> bool:
    return bool(_words(checked.table.names[column]) & words)
