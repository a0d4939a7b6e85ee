"""Noticing that an array or a Dask collection has changed since it was fitted.

A checksum would add a pass to every fit. The fit has measured each column's mean and spread already, so these serve as
one, and only a later use of the rows pays for measuring them again.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import EPS, is_sparse, to_host
from eigenlens._core.solvers.decomposition import tolerance
from eigenlens._core.statistics.moments import moments_of
from eigenlens._core.statistics.scaling import spreads
from eigenlens._errors import ChangedError, DataError
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.solver_blocks import blocks_of
from eigenlens._table.table import Table

# Sorting or shuffling keeps the moments, so a grid of up to this many rows and columns is checked exactly.
_GRID = 128


def watched(rows: Dataset, fit: FittedState) -> Dataset:
    """Files need no watching, since their sources know when they change."""
    if not rows.inputs.may_change or rows.source.paths:
        return rows
    return replace(rows, inputs=replace(rows.inputs, watch=_Watch(rows, fit, _checksum(rows.held))))


@dataclass(frozen=True)
class _Watch:
    rows: Dataset
    fit: FittedState
    checksum: int

    def __call__(self) -> None:
        try:
            same = _checksum(self.rows.held) == self.checksum and self._same_moments()
        except DataError:  # the steps refuse what is there now
            same = False
        if not same:
            raise ChangedError(
                "The data has changed since it was fitted, and a Model keeps no copy of large data.\nFit it again, or"
                " pass the rows as new data."
            )

    def _same_moments(self) -> bool:
        scaling, request = self.fit.scaling, self.fit.request
        moments = moments_of(blocks_of(self.fit.filled(self.rows)), full=False)
        if moments.n_rows != scaling.n_rows:
            return False
        with np.errstate(all="ignore"):
            mean = moments.origin + moments.offset
            allowed = tolerance(scaling.rounding) * scaling.spread + 8 * max(scaling.rounding, EPS) * np.abs(mean)
            spread = spreads(moments, request.center, request.ddof, scaling.rounding)
            spread[list(scaling.dead)] = 0.0
            centre = mean if request.center else 0.0
            return bool((np.maximum(np.abs(spread - scaling.spread), np.abs(centre - scaling.centre)) <= allowed).all())


def _checksum(table: Table | None) -> int:
    if table is None:
        return 0
    values = table.values
    if is_sparse(values):
        step = values.nnz // _GRID**2 + 1
        return zlib.crc32(values.data[::step].tobytes() + values.indices[::step].tobytes())
    row_step, column_step = (length // _GRID + 1 for length in values.shape)
    return zlib.crc32(to_host(values[::row_step, ::column_step]).tobytes())
