"""A long table, which has one number in each row and names its variable in another column."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from itertools import permutations

import numpy as np

from eigenlens._prepare.doubts.suspect import Suspect
from eigenlens._sources.table import Array
from eigenlens._text.flags import flag
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt

_MOST_COLUMNS, _JUDGED_ROWS, _FEWEST_KEYS = 20, 500_000, 3
_VALUE = re.compile(r"(?i)(obs[ _])?value|close|adj[ _.]?close|price|result")
_VARIABLE = re.compile(r"(?i).*(variable|series|ticker|symbol|indicator|gene|feature|analyte|parameter|item|measure).*")


def long_table(suspect: Suspect, needs_order: bool = False) -> Iterator[Note]:
    """Two columns whose pairs name each row. With several numbers it may be a panel, which is fitted as it is, unless
    the fit `needs_order` and the dates repeat."""
    table, roles = suspect.as_read, suspect.roles
    if len(table.all_names) > _MOST_COLUMNS or not isinstance(table.values, np.ndarray):
        return
    codes, found = _repeating_columns(suspect), []
    for key, spread in permutations(codes, 2):
        numbers = [name for name in roles.columns if name not in (key, spread)]
        usual = [name for name in numbers if _VALUE.fullmatch(str(name))]
        dated = roles.dated and key == roles.date
        is_long = len(numbers) == 1 or (dated and numbers and (usual or needs_order))
        if is_long and spread is not None and (dated or not roles.dated) and _name_each_row(codes[key], codes[spread]):
            rank = (not _VARIABLE.fullmatch(str(spread)), spread not in table.others, codes[spread].max())
            found.append((rank, key, spread, [*usual, *numbers][0]))
    if not found:
        return
    _, key, spread, value = min(found, key=lambda candidate: candidate[0])
    fix = flag("--pivot", spread) + (() if key is None or roles.dated else flag("--index", key))
    if len(table.names) > 1 and not suspect.columns_named:
        fix += flag("--columns", value)
    template = (
        "Each {key} comes once for each {spread:clipped}, as in a long table. It is analysed as it stands, without"
        " spreading {value:clipped} into columns."
    )
    yield doubt("long_table", fix, template, key=key or Message("label"), spread=spread, value=value)


def _repeating_columns(suspect: Suspect) -> dict[Hashable | None, Array]:
    """The number of each row's value, for every column that could be a key. None stands for a frame's index."""
    import pandas as pd

    table = suspect.as_read.take(slice(0, min(len(suspect.as_read), _JUDGED_ROWS)))
    columns: dict[Hashable | None, object] = dict(table.others)
    whole = [name for at, name in enumerate(table.names) if not (table.values[:, at] % 1 > 0).any()]
    columns |= {name: table.label_column(name) for name in whole if name not in table.faults}
    if table.labels is not None:
        columns[None] = table.labels.to_flat_index()
    codes = {name: pd.factorize(cells)[0] for name, cells in columns.items()}
    return {name: own for name, own in codes.items() if own.min() >= 0 and 2 <= own.max() + 1 <= 2 * len(own) / 3}


def _name_each_row(keys: Array, spreads: Array) -> bool:
    """No pair repeats, and at least half of the possible ones are there."""
    n_keys, n_spreads = keys.max() + 1, spreads.max() + 1
    filled = n_keys >= _FEWEST_KEYS and 2 * len(keys) >= n_keys * n_spreads
    return bool(filled and len(np.unique(keys * n_spreads + spreads)) == len(keys))
