"""Sums along rows, of the cells that are present."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse


def row_sums(values: Matrix) -> Array:
    if is_sparse(values):
        return values @ np.ones(values.shape[1])
    sums = values.sum(axis=1, dtype=np.float64)
    if (gappy := np.isnan(sums)).any():
        sums[gappy] = np.nansum(values[gappy], axis=1, dtype=np.float64)
    return sums


def row_counts(values: Array) -> Array:
    return values.shape[1] - np.count_nonzero(np.isnan(values), axis=1)


def has_values(values: Matrix) -> Array:
    return ~np.isnan(row_sums(values)) if is_sparse(values) else row_counts(values) > 0
