"""How much of the data the components give back."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._core.blocks import Blocks
from eigenlens._core.projection import Projection
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._model.model import Model, fit_of, rows_of
from eigenlens._model.results import completed_rows
from eigenlens._prepare.dataset import pieces, weights_of
from eigenlens._prepare.steps.step import Undo
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message

# The cells are passed over once for each component, so a piece should stay in the cache.
_CACHED_CELLS = 1 << 16
ESTIMATES_COUNTED = Message("Estimated cells count as data here, which understates the error.")
CATEGORIES_COUNTED = Message("Each category counts as a column of 0 and 1 here.")


def reconstruction_error(
    model: Model,
    data: Any = None,
    *,
    by: Literal["components", "column"] = "components",
    n_components: int | None = None,
) -> pd.DataFrame:
    """The error of reconstructing the rows, in the units of `Model.reconstruct`.

    By default there is a row for each number of components, with `squared_error`, `distance_sum` (of each row's
    distance from its reconstruction), `rmse` (per cell) and `share_recovered` (of the variance in those units).
    `by="column"` gives each column's fit with `n_components`, by default the kept ones.
    """
    check_choice(by, ("components", "column"), "by")
    fit = fit_of(model)
    count = fit.count("all" if n_components is None and by == "components" else n_components, 1)
    rows, undo = rows_of(model, data), fit.recipe.undo
    sums = rows.fold(partial(error_sums, fit.projection(count), rows.weight_factor, undo=undo), ErrorSums.merge)
    if by == "column":
        frame = _frame(sums.squares[-1], sums.totals(fit.request.center), sums.weight, fit.column_index())
    else:
        frame = sums.by_count(fit.request.center)
    notes = [fit.recipe.units_remark] if fit.recipe.stays_prepared else []
    notes += [ESTIMATES_COUNTED] if sums.has_estimates else []
    notes += [CATEGORIES_COUNTED] if fit.categories else []
    if notes:
        frame.attrs["notes"] = list(map(str, notes))
    return frame


@dataclass(frozen=True)
class ErrorSums:
    """With 0, 1, 2, ... components."""

    squares: Array  # (counts, columns)
    distances: Array  # (counts,)
    weight: float
    # Of rows whose steps were undone. The fitted centre is then no longer their mean, as a geometric mean is not.
    originals: Moments | None = None
    has_estimates: bool = False

    def merge(self, other: ErrorSums) -> ErrorSums:
        originals = self.originals and other.originals and self.originals.merge(other.originals)
        return ErrorSums(
            self.squares + other.squares,
            self.distances + other.distances,
            self.weight + other.weight,
            originals,
            self.has_estimates or other.has_estimates,
        )

    def totals(self, center: bool) -> Array:
        """Each column's sum of squares, of which a share is recovered."""
        if self.originals is None:
            return self.squares[0]
        mean = self.originals.origin + self.originals.offset
        return self.originals.squares + (0 if center else self.weight * mean**2)

    def by_count(self, center: bool) -> pd.DataFrame:
        index = pd.RangeIndex(1, len(self.squares), name="n_components")
        cells = self.weight * self.squares.shape[1]
        frame = _frame(self.squares[1:].sum(axis=1), self.totals(center).sum(), cells, index)
        frame.insert(1, "distance_sum", self.distances[1:])
        return frame


def _frame(left: Array, total: Array, cells: float, index: Any) -> pd.DataFrame:
    # A column that never leaves its mean is recovered in full.
    share = 1 - left / np.where(total > 0, total, np.inf)
    return pd.DataFrame(
        {"squared_error": left, "rmse": np.sqrt(left / (cells or np.nan)), "share_recovered": share}, index
    )


def error_sums(projection: Projection, weight_factor: float, table: Table, undo: Undo | None = None) -> ErrorSums:
    parts = (_error_sums(projection, weight_factor, piece, undo) for piece in pieces(table, _CACHED_CELLS))
    return reduce(ErrorSums.merge, parts)


def _error_sums(projection: Projection, weight_factor: float, table: Table, undo: Undo | None) -> ErrorSums:
    values, count = to_host(table.values), len(projection.backward)
    known = ~np.isnan(values).any(axis=1)
    values, weights = values[known], weights_of(table, weight_factor)[known]
    scores, left = projection.scores(values), projection.centred(values)
    originals = values if undo is None else undo(values)
    squares, distances = np.empty((count + 1, left.shape[1])), np.empty(count + 1)
    for k in range(count + 1):
        if k:
            left -= scores[:, k - 1, None] * projection.backward[k - 1]
        errors = left if undo is None else originals - undo(values - left)
        squared = errors * errors
        squares[k], distances[k] = weights @ squared, weights @ np.sqrt(squared.sum(axis=1))
    moments = None if undo is None else moments_of(Blocks.of(originals, weights), full=False)
    return ErrorSums(squares, distances, float(weights.sum()), moments, table.estimated is not None)


def impute(model: Model, data: Any = None) -> Any:
    """The rows with each gap estimated from the rest of its row, in the units of `Model.reconstruct`."""
    fit = fit_of(model)
    rows = rows_of(model) if data is None else fit.filled(fit.prepare(data, keep_gaps=True))
    return completed_rows(fit, rows).collect()
