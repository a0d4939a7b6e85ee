"""Whether a few rows steer a plain fit, as a robust fit of a sample shows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.robust.robpca import robpca
from eigenlens._core.solvers.solve import solve
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState

_JUDGED_COMPONENTS = 3
_MOST_STEERING_ROWS = 0.25
# Rows steer a component if they give half of its variance and it turns without them; or a good part, and it turns far.
_MOST_OF_IT, _DEGREES, _GOOD_PART, _FAR_DEGREES = 0.5, 15, 0.25, 30
# In either case they give at least this many times their due.
_UNDUE = 2.5


@dataclass(frozen=True)
class Influence:
    n_rows: int  # that were judged
    count: int  # of those that steer
    component: int  # from 0
    part: float  # of its variance, that they give
    degrees: float  # by which it turns without them


def influence(fit: FittedState, values: Array, weights: Array) -> Influence | None:
    """None if no few rows steer it."""
    values, weights = values[weights > 0], weights[weights > 0]
    count = min(fit.screened.kept, fit.rank, _JUDGED_COMPONENTS)
    request = fit.refit_options(fit.kept)
    try:
        trusted = robpca(values, request).holds(values)
        robust = solve(Blocks.of(values, weights * trusted), replace(request, count=count))
    except DataError:  # too few rows, or too few that differ
        return None
    squares = weights[:, None] * fit.projection(count).scores(values) ** 2
    parts = squares[~trusted].sum(axis=0) / np.maximum(squares.sum(axis=0), np.finfo(float).tiny)
    cosines = np.abs((robust.vectors[:, :count] * fit.directions[:, :count]).sum(axis=0))
    degrees, due = np.degrees(np.arccos(np.minimum(cosines, 1.0))), weights[~trusted].sum() / weights.sum()
    turned = np.where(parts > _MOST_OF_IT, degrees > _DEGREES, (parts > _GOOD_PART) & (degrees > _FAR_DEGREES))
    steered = turned & (parts > _UNDUE * due)
    if not steered.any() or np.mean(~trusted) > _MOST_STEERING_ROWS:
        return None
    k = int(steered.argmax())
    return Influence(len(values), int(np.count_nonzero(~trusted)), k, float(parts[k]), float(degrees[k]))
