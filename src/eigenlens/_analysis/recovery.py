"""How much of the data the components give back."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._core.projection import Projection
from eigenlens._model.model import Model, fit_of, rows_of
from eigenlens._model.results import prepared_rows
from eigenlens._prepare.dataset import pieces, weights_of
from eigenlens._sources.table import Table

# The cells are passed over once for each component, so a piece should stay in the cache.
_CACHED_CELLS = 1 << 16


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
    fit = fit_of(model)
    count = fit.count("all" if n_components is None and by == "components" else n_components, 1)
    rows = rows_of(model, data)
    sums = rows.fold(partial(error_sums, fit.projection(count), rows.weight_factor), ErrorSums.merge)
    squares, distances, weight = sums.squares, sums.distances, sums.weight
    if by == "column":
        left, total, cells, index = squares[-1], squares[0], weight, fit.column_index()
        columns = {"squared_error": left}
    else:
        left, total, cells = squares[1:].sum(axis=1), squares[0].sum(), weight * squares.shape[1]
        index = pd.RangeIndex(1, count + 1, name="n_components")
        columns = {"squared_error": left, "distance_sum": distances[1:]}
    # A column that never leaves its mean is recovered in full.
    share = 1 - left / np.where(total > 0, total, np.inf)
    return pd.DataFrame(columns | {"rmse": np.sqrt(left / (cells or np.nan)), "share_recovered": share}, index)


@dataclass(frozen=True)
class ErrorSums:
    """With 0, 1, 2, ... components."""

    squares: Array  # (counts, columns)
    distances: Array  # (counts,)
    weight: float

    def merge(self, other: ErrorSums) -> ErrorSums:
        return ErrorSums(self.squares + other.squares, self.distances + other.distances, self.weight + other.weight)


def error_sums(projection: Projection, weight_factor: float, table: Table) -> ErrorSums:
    parts = (_error_sums(projection, weight_factor, piece) for piece in pieces(table, _CACHED_CELLS))
    return reduce(ErrorSums.merge, parts)


def _error_sums(projection: Projection, weight_factor: float, table: Table) -> ErrorSums:
    values, count = to_host(table.values), len(projection.backward)
    known = ~np.isnan(values).any(axis=1)
    weights, scores = weights_of(table, weight_factor)[known], projection.scores(values[known])
    left = projection.centred(values[known])
    squares, distances = np.empty((count + 1, left.shape[1])), np.empty(count + 1)
    for k in range(count + 1):
        if k:
            left -= scores[:, k - 1, None] * projection.backward[k - 1]
        squared = left * left
        squares[k], distances[k] = weights @ squared, weights @ np.sqrt(squared.sum(axis=1))
    return ErrorSums(squares, distances, float(weights.sum()))


def impute(model: Model, data: Any = None) -> Any:
    """The rows as analysed, with each gap estimated from the rest of its row. Other cells are unchanged."""
    fit = fit_of(model)
    rows = rows_of(model) if data is None else fit.filled(fit.prepare(data, keep_gaps=True))
    return replace(prepared_rows(fit, rows), image_shape=fit.recipe.image_shape, as_frame=False).collect()
