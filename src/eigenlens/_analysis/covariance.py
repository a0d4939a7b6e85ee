"""The columns' covariances, before scaling: from what the fit holds if that is enough, and otherwise from the rows."""

from __future__ import annotations

import operator
from functools import partial

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._model.model import Model, rows_for_covariances, state_of
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import weights_of
from eigenlens._prepare.rows.solver_blocks import blocks_of
from eigenlens._prepare.rows.take_columns import with_columns
from eigenlens._table.table import Table


def covariance_matrix(model: Model, columns: Array) -> Array:
    """Of the columns at these positions. Without centring it is taken about zero."""
    fit = state_of(model)
    if (moments := fit.decomposition.moments) is not None:
        scatter = moments.scatter[np.ix_(columns, columns)]
        moments = Moments(moments.n_rows, moments.count, moments.origin[columns], moments.offset[columns], scatter)
    elif fit.holds_all:
        return fit.moves[columns] @ fit.moves[columns].T
    else:
        positions = np.asarray(columns).tolist()
        moments = moments_of(blocks_of(with_columns(rows_for_covariances(model), positions, positions)))
    mean, varying = moments.origin + moments.offset, fit.scaling.spread[columns] > 0
    scatter = moments.scatter if fit.request.center else moments.scatter + moments.count * np.outer(mean, mean)
    return scatter * np.outer(varying, varying) / (moments.count - fit.request.ddof)


def correlation_matrix(model: Model, columns: Array) -> Array:
    covariance = covariance_matrix(model, columns)
    deviations = np.sqrt(covariance.diagonal())
    deviations = np.where(deviations > 0, deviations, np.inf)
    return covariance / deviations / deviations[:, None]


def defined_correlations(model: Model, columns: Array) -> Array:
    """With NaN for a constant column."""
    varying = state_of(model).scaling.spread[columns] > 0
    return np.where(np.outer(varying, varying), correlation_matrix(model, columns), np.nan)


def covariance_times(model: Model, vectors: Array) -> Array:
    """Σ·vectors, without forming Σ."""
    fit = state_of(model)
    if fit.holds_all:
        return fit.moves @ (fit.moves.T @ vectors)
    rows = rows_for_covariances(model)
    return rows.fold(partial(_scatter_times, fit, rows.weight_factor, vectors), operator.add) / fit.scaling.divisor


def _scatter_times(fit: FittedState, weight_factor: float, vectors: Array, table: Table) -> Array:
    centred = to_host(table.values) - fit.scaling.centre
    return centred.T @ (centred @ vectors * weights_of(table, weight_factor)[:, None])
