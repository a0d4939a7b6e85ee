"""A model as one matrix and one offset, for programs that cannot run eigenlens."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._prepare.steps.base import Step
from eigenlens._prepare.steps.time.changes import Changes
from eigenlens._prepare.steps.transforms.base import Transform


def as_matrix(fit: FittedState) -> tuple[Array, Array]:
    scoring, roles = fit.scoring, fit.recipe.roles
    weights = np.array(scoring.forward, dtype=np.float64)
    offset = -(scoring.centre @ weights + scoring.bias)
    for step in reversed(fit.recipe.cleaning):
        before = step.weights_before(weights)
        if before is None:
            raise DataError(
                f"No matrix gives these scores, since {_named(step)} is not linear in a row's cells.\nUse transform, or"
                " prepare the rows yourself and fit those."
            )
        weights = before
    weights = weights * (fit.reading.multiply or 1.0)
    if roles.width is None or roles.positions is None:
        return weights, offset
    of_whole_array = np.zeros((roles.width, fit.kept))
    of_whole_array[list(roles.positions)] = weights
    return of_whole_array, offset


def _named(step: Step) -> str:
    if isinstance(step, Transform):
        return f"the step {step.spelling}"
    return "taking changes between rows" if isinstance(step, Changes) else "coding the categories"
