"""How much of the data the components give back."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._model.dataset import pieces, weights_of
from eigenlens._model.model import Model, state_of
from eigenlens._model.results import RowResult, rows_of
from eigenlens._sources.table import Table

_Sums = tuple[Array, Array, float]


def reconstruction_error(
    model: Model,
    data: Any = None,
    *,
    by: Literal["components", "column"] = "components",
    n_components: int | None = None,
) -> pd.DataFrame:
    """The error of reconstructing the rows, in the data's own units.

    By default there is a row for each number of components, with `squared_error`, `distance_sum` (of each row's
    distance from its reconstruction), `rmse` (per cell) and `share_recovered` (of the variance in original units).
    `by="column"` gives each column's fit with `n_components`, by default the kept ones.
    """
    check_choice(by, ("components", "column"), "by")
    state = state_of(model)
    count = state.count("all" if n_components is None and by == "components" else n_components, 1)
    rows = state.rows(data)
    step = partial(_error_sums, state.fitted, count, rows.weight_factor)
    squares, distances, weight = rows.fold(lambda table: reduce(_add, map(step, pieces(table, 1 << 16))), _add)
    if by == "column":
        left, total, cells, index = squares[-1], squares[0], weight, state.column_index()
        columns = {"squared_error": left}
    else:
        left, total, cells = squares[1:].sum(axis=1), squares[0].sum(), weight * squares.shape[1]
        index = pd.RangeIndex(1, count + 1, name="n_components")
        columns = {"squared_error": left, "distance_sum": distances[1:]}
    # A column that never leaves its mean is recovered in full.
    share = 1 - left / np.where(total > 0, total, np.inf)
    return pd.DataFrame(columns | {"rmse": np.sqrt(left / (cells or np.nan)), "share_recovered": share}, index)


def _error_sums(fitted: Decomposition, count: int, weight_factor: float, table: Table) -> _Sums:
    """With 0 to `count` components: squared error by column, and the sum of distances."""
    scaling, values = fitted.scaling, to_host(table.values)
    known = ~np.isnan(values).any(axis=1)
    weights, left = weights_of(table, weight_factor)[known], values[known] - scaling.centre - scaling.remainder
    scores = (left * scaling.multiplier) @ fitted.vectors[:, :count]
    squares, distances, scale = np.empty((count + 1, left.shape[1])), np.empty(count + 1), scaling.scale
    for k in range(count + 1):
        if k:
            left -= scores[:, k - 1, None] * (fitted.vectors[:, k - 1] * scale)
        squared = left * left
        squares[k], distances[k] = weights @ squared, weights @ np.sqrt(squared.sum(axis=1))
    return squares, distances, float(weights.sum())


def _add(first: _Sums, second: _Sums) -> _Sums:
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


def impute(model: Model, data: Any = None) -> Any:
    """The rows as analysed, with each gap estimated from the rest of its row. Other cells are unchanged."""
    state = state_of(model)
    if data is not None:
        state = state.with_missing("impute")
    table = rows_of(state, data, "prepared")
    return RowResult(table.dataset, table.compute, table.columns, table.memory, state.recipe.image_shape).collect()
