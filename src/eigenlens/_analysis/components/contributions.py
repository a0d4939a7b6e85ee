"""Columns and rows against the components, as FactoMineR defines them."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.row_results import RowResult
from eigenlens._model.state import FittedState, component_names
from eigenlens._prepare.rows.dataset import weights_of
from eigenlens._table.table import Table
from eigenlens._text.advice import option

Side = Literal["columns", "rows", "categories"]


def contributions(model: Model, of: Side = "columns") -> pd.DataFrame:
    """Each column's or row's part in each component's variance, in percent. A column's categories add up."""
    check_choice(of, get_args(Side), "of")
    fit = state_of(model)
    if of != "rows":
        parts = 100 * fit.directions[:, : fit.kept] ** 2
        return fit.by_variable(fit.layout.by_variable(parts)) if of == "columns" else _of_categories(fit, parts)
    rows, white = rows_of(model), fit.projection(fit.kept, whiten=True)
    factor = rows.weight_factor

    def compute(table: Table) -> Array:
        return 100 * weights_of(table, factor)[:, None] * to_host(white.scores(table.values)) ** 2 / fit.scaling.divisor

    return RowResult(rows, compute, component_names(fit.kept), as_frame=True).collect()


def cos2(model: Model, of: Side = "columns", data: Any = None) -> pd.DataFrame:
    """How much of each column or row each component shows, from 0 to 1. `data` gives rows projected afterwards."""
    check_choice(of, get_args(Side), "of")
    fit = state_of(model)
    if of != "rows" and data is not None:
        raise DataError('cos2 takes data only with of="rows".')
    if of == "categories":
        return _of_categories(fit, fit.correlations**2)
    if of == "columns":
        variances = fit.scaling.variances[:, None]
        shown, whole = (fit.layout.by_variable(parts) for parts in (fit.correlations**2 * variances, variances))
        return fit.by_variable(shown / np.where(whole > 0, whole, np.inf))
    projection = fit.projection(fit.kept)

    def compute(table: Table) -> Array:
        lengths = (fit.scaling.standardise(table.values) ** 2).sum(axis=1, keepdims=True)
        return to_host(projection.scores(table.values)) ** 2 / np.where(lengths > 0, lengths, np.inf)

    return RowResult(rows_of(model, data), compute, component_names(fit.kept), as_frame=True).collect()


def _of_categories(fit: FittedState, matrix: Array) -> pd.DataFrame:
    if not fit.layout.categories:
        raise DataError(f"The model has no categories. Name their columns with {option('categorical')} when fitting.")
    return fit.by_column(matrix).iloc[fit.layout.n_numeric :]
