"""A long table, which has one number in each row and names its variable in another column."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.steps.reshape.pivot_guess import is_named_as_value, likeliest_value
from eigenlens._table.row_names import cells_of, numbered
from eigenlens._table.table import Array
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt

Key = Hashable | None  # None stands for a frame's index

_MOST_COLUMNS, _MOST_KEYS, _JUDGED_ROWS, _FEWEST_WIDE_ROWS = 20, 8, 100_000, 3
_REPEATED_SHARE = 0.03  # a few samples may have been measured twice
_VARIABLE = re.compile(r"(?i).*(variable|series|ticker|symbol|indicator|gene|feature|analyte|parameter|item|measure).*")


@dataclass(frozen=True)
class _Shape:
    keys: tuple[Key, ...]  # which give the rows of the wide table
    spread: Hashable
    numbers: list[Hashable]


def long_table(checked: TableUnderCheck, needs_order: bool = False) -> Iterator[Note]:
    """Two or three columns that together name each row. With several numbers it may be a panel, which is fitted as it
    is, unless the fit `needs_order` and the dates repeat."""
    table = checked.as_read
    if len(table.all_names) > _MOST_COLUMNS or not isinstance(table.values, np.ndarray):
        return
    codes = _repeating_columns(checked)
    dates: tuple[Key, ...] = (checked.roles.date,) if checked.roles.dated and checked.roles.date in codes else ()
    shapes = [shape for shape in _shapes(checked, codes, dates) if _is_long(shape, codes, dates, needs_order)]
    if not shapes:
        return

    def unlikeliness(shape: _Shape) -> tuple[int, bool, bool, int]:
        spread = shape.spread
        return len(shape.keys), not _VARIABLE.fullmatch(str(spread)), spread not in table.others, codes[spread].max()

    shape = min(shapes, key=unlikeliness)
    value = likeliest_value(table, shape.numbers)
    advice: dict[str, Any] = {"pivot": shape.spread}
    if shape.keys not in (dates, (None,)):
        advice["index"] = shape.keys[0] if len(shape.keys) == 1 else list(shape.keys)
    if len(table.names) > 1 and not checked.columns_named:
        advice["columns"] = [value]
    template = (
        "Each {keys:list} comes again for each {spread:clipped}, as in a long table. It is analysed as it stands,"
        " without spreading {value:clipped} into columns."
    )
    keys = [key or Message("label") for key in shape.keys]
    yield doubt("long_table", advice, template, keys=keys, spread=shape.spread, value=value)


def _repeating_columns(checked: TableUnderCheck) -> dict[Key, Array]:
    """The number of each row's value, for every column that could be a key."""
    table = checked.as_read.take(slice(0, min(len(checked.as_read), _JUDGED_ROWS)))
    columns: dict[Key, Array] = {} if table.row_names is None else {None: cells_of(table.row_names)}
    whole = [name for at, name in enumerate(table.names) if not (table.values[:, at] % 1 > 0).any()]
    columns |= table.others
    columns |= {name: table.label_column(name) for name in whole if name not in table.findings.faults}
    codes = {name: numbered(cells)[0] for name, cells in columns.items() if not is_named_as_value(name)}
    repeating = [name for name, own in codes.items() if own.min() >= 0 and 2 <= own.max() + 1 <= 2 * len(own) / 3]
    return {name: codes[name] for name in repeating[:_MOST_KEYS]}


def _shapes(checked: TableUnderCheck, codes: dict[Key, Array], dates: tuple[Key, ...]) -> Iterator[_Shape]:
    for spread in (name for name in codes if name is not None and name not in dates):
        others = [name for name in codes if name != spread]
        choices: list[tuple[Key, ...]] = [dates] if dates else [(name,) for name in others]
        if _VARIABLE.fullmatch(str(spread)):  # without that sign, three keys are as likely a designed experiment
            choices += [pair for pair in combinations(others, 2) if None not in pair and set(dates) <= set(pair)]
        for keys in choices:
            yield _Shape(keys, spread, [name for name in checked.roles.columns if name not in (*keys, spread)])


def _is_long(shape: _Shape, codes: dict[Key, Array], dates: tuple[Key, ...], needs_order: bool) -> bool:
    has_value = any(map(is_named_as_value, shape.numbers))
    by_date = bool(dates) and shape.keys == dates and (has_value or needs_order)
    by_name = has_value and _VARIABLE.fullmatch(str(shape.spread))
    if not shape.numbers or not (len(shape.numbers) == 1 or by_date or by_name):
        return False
    rows = np.unique(
        sum(codes[key] * _JUDGED_ROWS**power for power, key in enumerate(shape.keys)), return_inverse=True
    )[1]
    n_rows, n_columns = rows.max() + 1, codes[shape.spread].max() + 1
    cells = len(np.unique(rows * n_columns + codes[shape.spread]))
    half_full = n_rows >= _FEWEST_WIDE_ROWS and 2 * cells >= n_rows * n_columns
    return bool(half_full and cells >= (1 - _REPEATED_SHARE) * len(rows))
