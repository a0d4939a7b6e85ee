"""Giving a fitted model a further column, which has a value for each row."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import as_texts, positions_in, row_labels
from eigenlens._prepare.rows.sampling import rows_at
from eigenlens._table.table import Table, as_labels, picked
from eigenlens._text.advice import option

# The key in a Series' attrs that says that the analysed columns made its groups.
FROM_THE_DATA = "clusters"
_MOST_CODES = 10


def is_series(given: Any) -> bool:
    """Or an array, which stands for a Series in the order of the rows."""
    return (type(given).__name__ == "Series" and hasattr(given, "attrs")) or isinstance(given, np.ndarray)


def with_series(model: Model, given: Any, argument: str, as_groups: bool = False) -> tuple[Model, Any]:
    """The model with a Series as its first group or supplementary column, and its name. Anything else passes."""
    if not is_series(given):
        return model, given
    import pandas as pd

    fit, rows = state_of(model), rows_of(model)
    if (in_order := isinstance(given, np.ndarray)) and given.shape != (rows.n_rows,):
        raise DataError(f"An array for {option(argument)} needs one value for each of the {rows.n_rows:,} rows.")
    given = pd.Series(given) if in_order else given
    name: Hashable = argument if given.name is None else given.name
    name = f"{name} ({argument})" if name in rows.head.others or name in rows.head.names else name
    numeric = given.dtype.kind in "iuf"
    cells = given.to_numpy(np.float64, na_value=np.nan) if numeric else given.to_numpy(object, na_value=None)
    coded = given.attrs.get(FROM_THE_DATA) or (given.dtype.kind in "iu" and given.nunique() <= _MOST_CODES)
    roles = fit.recipe.roles
    if as_groups or coded or not numeric:
        cells, now = as_labels(cells), replace(roles, groups=(name, *roles.groups))
    else:
        now = replace(roles, supplementary=(name, *roles.supplementary))
    rows = _attached(rows, name, cells, None if in_order else given.index, argument)
    return Model(replace(fit, recipe=fit.recipe.replacing(roles, now)), rows), name


def _attached(rows: Dataset, name: Hashable, cells: Array, index: Any, argument: str) -> Dataset:
    """Without an index, the cells are in the order of the rows."""
    parts = rows.fold(lambda table: [(row_labels(table), table.line_numbers)], list.__add__, split=False)
    labels, lines = parts[0][0].append([part[0] for part in parts[1:]]), np.concatenate([part[1] for part in parts])
    if index is not None:
        cells = _matched(rows, cells, index, labels, lines, argument)
    elif (np.diff(lines) < 0).any() and len(rows.source.paths) < 2:
        raise DataError(f"The rows were sorted, so {option(argument)} needs a Series with the index of the scores.")
    if labels.is_unique:
        return rows.then(partial(_by_label, name, labels, cells), copies=False)
    table = rows_at(rows, np.arange(len(labels))) if rows.table is None else rows.table
    return replace(rows.only(_beside(table, name, cells)), weight_spectrum=rows.weight_spectrum)


def _matched(rows: Dataset, cells: Array, index: Any, labels: Any, lines: Array, argument: str) -> Array:
    import pandas as pd

    own, keys = as_texts(labels, rows.source.options.date_format), as_texts(index)
    # Lines of a file count from 1 or 2, so an index that pandas made up must not be matched with them.
    unlabelled = index.name is None and index.equals(pd.RangeIndex(len(index))) and bool(rows.source.paths)
    in_step = len(own) == len(keys) and (
        bool((own == keys).all())
        or (unlabelled and bool((np.diff(lines) > 0).all()))
        or (rows.head.labels is None and not labels.is_unique)  # stacked files repeat their row numbers
    )
    if in_step:
        return cells
    positions = positions_in(keys, own) if index.is_unique and not unlabelled else np.full(len(own), -1)
    if (positions < 0).all():
        raise DataError(
            f"The Series given as {option(argument)} cannot be matched with the {len(own):,} rows.\nGive it the"
            " index of the model's scores, or pass its .to_numpy() if it is in the order of the rows."
        )
    return picked(cells, positions)


def _by_label(name: Hashable, labels: Any, cells: Array, table: Table) -> Table:
    return _beside(table, name, picked(cells, labels.get_indexer(row_labels(table))))


def _beside(table: Table, name: Hashable, cells: Array) -> Table:
    order = [*(table.order or [*table.names, *table.others]), name]
    return replace(table, others={**table.others, name: cells}, order=order)
