"""Components beyond those that a wide fit holds, found from what those leave of some rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._table.table import Table

# Below this share of the first eigenvalue, what is left of the rows is rounding.
_ROUNDING = 1e-12


def with_further_components(model: Model, table: Table, fair: Array, count: int) -> Decomposition:
    """Up to `count` components in all. Unless the rows are a sample, they are those of a fit that kept so many."""
    fit = state_of(model)
    fitted, held = fit.decomposition, len(fit.eigenvalues)
    values, weights = np.asarray(table.values, np.float64)[fair], rows_of(model).weights_of(table)[fair]
    more = min(count, len(fit.columns), len(values) - fit.request.center) - held
    if more <= 0 or fit.rank < held or fitted.next_eigenvalue <= _ROUNDING * fitted.values[0]:
        return fitted
    left = fit.scaling.standardise(values)
    left -= left @ fitted.vectors @ fitted.vectors.T
    ddof = 0 if len(table) < fit.scaling.n_rows else fit.request.ddof
    further = solve(Blocks.of(left, weights), SolverOptions(more, center=False, ddof=ddof, memory=fit.request.memory))
    real = np.count_nonzero(further.values > _ROUNDING * fitted.values[0])
    return replace(
        fitted,
        values=np.append(fitted.values, further.values[:real]),
        vectors=np.hstack([fitted.vectors, further.vectors[:, :real]]),
        rank=held + int(real),
    )
