"""How much of the data the components give back."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._core.blocks import Blocks, spans
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.solve import solve
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._prepare.steps.base import Undo, unchanged
from eigenlens._table.table import Table
from eigenlens._text.messages import Message

# The cells are passed over once for each component, so a piece should stay in the cache.
_CACHED_CELLS = 1 << 16


def reconstruction_error(
    model: Model,
    data: Any = None,
    *,
    by: Literal["components", "column"] = "components",
    n_components: int | None = None,
) -> pd.DataFrame:
    """The error of reconstructing the rows, in the units of `Model.reconstruct`.

    Rows count by their weights, and estimated cells do not count.
    By default there is a row for each number of components, with `squared_error`, `distance_sum` (of each row's
    distance from its reconstruction), `rmse` (per cell) and `share_recovered` (of the variance in those units).
    `by="column"` gives each column's fit with `n_components`, by default the kept ones.
    """
    check_choice(by, ("components", "column"), "by")
    fit = state_of(model)
    count = fit.count("all" if n_components is None and by == "components" else n_components, 1)
    whole = recovery(fit, rows_of(model, data), fit.projection(count))
    if by == "column":
        found, index = whole.by_column(count), fit.column_index()
    else:
        found, index = whole.overall(slice(1, None)), pd.RangeIndex(1, count + 1, name="n_components")
    # A column that never leaves its mean is recovered in full.
    shares = np.nan_to_num(found.share, nan=1.0)
    frame = pd.DataFrame({"squared_error": found.squares, "rmse": found.rmse, "share_recovered": shares}, index)
    if by == "components":
        frame.insert(1, "distance_sum", whole.sums.distances[1:])
    if notes := [*([fit.recipe.units_remark] if fit.recipe.stays_prepared else []), *whole.remarks]:
        with_notes(frame, notes)
    return frame


def recovery(fit: FittedState, rows: Dataset, projection: Projection) -> Recovery:
    """Every share and RMSE that a table, a figure or a page gives comes from here."""
    undo = fit.recipe.undo
    sums = rows.fold(partial(error_sums, projection, rows.weight_factor, undo), ErrorSums.merge)
    totals = sums.squares[0]
    if undo is not None:  # the fitted centre is then no longer the mean, as a geometric mean is not
        centre, cells = undo(fit.scaling.centre[None])[0], np.maximum(sums.cells, np.finfo(float).tiny)
        shift = -sums.sums / cells if fit.request.center else centre
        totals = totals + shift * (2 * sums.sums + shift * cells)
    remarks = [Message("Only the measured cells count, and not the estimated ones.")] * sums.has_estimates
    remarks += [Message("Each category counts as a column of 0 and 1 here.")] * bool(fit.layout.categories)
    constant = (fit.scaling.spread == 0) & rows.training
    return Recovery(sums, np.where(constant, 0.0, totals), tuple(remarks))


@dataclass(frozen=True)
class Recovered:
    squares: Array
    share: Array  # of the variance; NaN where there is none
    rmse: Array

    @classmethod
    def of(cls, squares: Array, total: Array, cells: Array) -> Recovered:
        total, cells = (np.where(whole > 0, whole, np.nan) for whole in (total, cells))
        return cls(squares, 1 - squares / total, np.sqrt(squares / cells))


@dataclass(frozen=True)
class ErrorSums:
    """Of the measured cells, with 0, 1, 2, ... components."""

    squares: Array  # (counts, columns)
    distances: Array  # (counts,)
    cells: Array  # (columns,) their weight
    sums: Array  # (columns,) of their errors with no component
    has_estimates: bool

    def merge(self, other: ErrorSums) -> ErrorSums:
        return ErrorSums(
            self.squares + other.squares,
            self.distances + other.distances,
            self.cells + other.cells,
            self.sums + other.sums,
            self.has_estimates or other.has_estimates,
        )


@dataclass(frozen=True)
class Recovery:
    sums: ErrorSums
    totals: Array  # each column's sum of squares, of which a share is recovered
    remarks: tuple[Message, ...]

    def by_column(self, counts: int | slice) -> Recovered:
        return Recovered.of(self.sums.squares[counts], self.totals, self.sums.cells)

    def overall(self, counts: int | slice) -> Recovered:
        return Recovered.of(self.sums.squares[counts].sum(axis=-1), self.totals.sum(), self.sums.cells.sum())


def error_sums(projection: Projection, weight_factor: float, undo: Undo | None, table: Table) -> ErrorSums:
    values, weights, estimated = to_host(table.values), weights_of(table, weight_factor), table.estimated_cells
    known = ~np.isnan(values).any(axis=1)
    plain = known & ~estimated.any(axis=1) & (undo is None)
    others = np.flatnonzero(known & ~plain)
    chunks = (others[span] for span in spans(len(others), _CACHED_CELLS // values.shape[1] + 1))
    parts = (_cell_by_cell(projection, undo or unchanged, values[at], weights[at], estimated[at]) for at in chunks)
    return reduce(ErrorSums.merge, parts, _by_products(projection, values[plain], weights[plain]))


def _by_products(projection: Projection, values: Array, weights: Array) -> ErrorSums:
    """The error with k components is the last residual, R, plus the later components' parts, SB.

    So its squares are R's, plus what each later component adds with R, itself and those after it. Adding from the
    smallest keeps the digits that subtracting from the total would lose.
    """
    scores, backward, left = projection.scores(values), projection.backward, projection.centred(values)
    weighted, sums = scores.T * weights, weights @ left
    left -= scores @ backward
    with_later = 2 * np.triu(np.ones((len(backward),) * 2)) - np.eye(len(backward))
    by_column = backward * (2 * weighted @ left + (with_later * (weighted @ scores)) @ backward)
    by_row = scores.T * (2 * backward @ left.T + (with_later * (backward @ backward.T)) @ scores.T)
    left *= left
    squares, lengths = (
        np.maximum(np.vstack([parts, last])[::-1].cumsum(axis=0)[::-1], 0.0)
        for parts, last in ((by_column, weights @ left), (by_row, left.sum(axis=1)))
    )
    return ErrorSums(squares, np.sqrt(lengths) @ weights, np.full(len(sums), weights.sum()), sums, False)


def _cell_by_cell(projection: Projection, undo: Undo, values: Array, weights: Array, estimated: Array) -> ErrorSums:
    scores, left, originals = projection.scores(values), projection.centred(values), undo(values)
    squares, distances = [], []
    for k in range(len(projection.backward) + 1):
        if k:
            left -= scores[:, k - 1, None] * projection.backward[k - 1]
        errors = np.where(estimated, 0.0, left if undo is unchanged else originals - undo(values - left))
        if not k:
            sums = weights @ errors
        errors *= errors
        squares.append(weights @ errors)
        distances.append(weights @ np.sqrt(errors.sum(axis=1)))
    return ErrorSums(np.array(squares), np.array(distances), weights @ ~estimated, sums, bool(estimated.any()))


def held_out_rmse(fit: FittedState, seen: Array, unseen: Array) -> list[Array]:
    """Of both sets of rows with 1, 2, ... components, by a second fit of the first alone."""
    count = min(fit.kept, len(seen) - 1)
    refit = Projection.of(solve(Blocks.of(seen), fit.refit_options(count)), count)
    sums = (error_sums(refit, 1.0, fit.recipe.undo, Table(rows, fit.columns)) for rows in (seen, unseen))
    return [np.sqrt(each.squares[1:].sum(axis=1) / each.cells.sum()) for each in sums]
