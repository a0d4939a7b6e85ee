"""Knowing a model's fitted rows again, so that they are not judged as new ones."""

from __future__ import annotations

from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._model.diagnostics.row_checksums import checksums
from eigenlens._model.fit.fit import fit
from eigenlens._model.model import Model, diagnostics_of, rows_of, state_of
from eigenlens._model.state import FittedState

# An estimator may have kept its results in float32.
_ALIKE = 1e-6


def over_fitted_rows(new: Model, data: Any) -> Model | None:
    """`new` is the model over `data` as new rows. They are the fitted ones if they give the same fit."""
    state, rows, known = state_of(new), rows_of(new), diagnostics_of(new).row_checksums
    if rows.n_rows < state.scaling.n_rows or (not known and rows.n_rows != state.scaling.n_rows):
        return None
    if known and not rows.fold(lambda table: bool(np.isin(checksums(table), known).any()), bool.__or__):
        return None
    try:
        again = fit(data, **new.options)
    except DataError:
        return None
    return Model(state, again._rows) if _agree(state, state_of(again)) else None


def _agree(own: FittedState, again: FittedState) -> bool:
    def roles(state: FittedState) -> list[list[str]]:
        chosen = state.recipe.roles
        return [list(map(str, names)) for names in (state.columns, chosen.groups, chosen.supplementary)]

    if (own.scaling.n_rows, roles(own)) != (again.scaling.n_rows, roles(again)):
        return False
    count, apart = min(len(own.eigenvalues), len(again.eigenvalues)), np.abs(own.scaling.centre - again.scaling.centre)
    same_means = (apart <= _ALIKE * (own.scaling.spread + _ALIKE * np.abs(own.scaling.centre))).all()
    return bool(
        same_means
        and np.allclose(own.eigenvalues[:count], again.eigenvalues[:count], 0, 10 * _ALIKE * own.eigenvalues[0])
    )
