"""The fit of a plain estimator as a Model."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import tall_law
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._model.diagnostics.diagnostics import Stored
from eigenlens._model.diagnostics.outlier_limits import has_residuals
from eigenlens._model.evidence import Evidence, tested_on_held
from eigenlens._model.model import Model
from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.layout import layout_of
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._prepare.steps.rows.missing import IncompleteRows


def model_of(rest: Decomposition, names: Sequence[Hashable], whiten: bool, components: Array) -> Model:
    """`rest` lacks the kept directions, which are the rows of `components`."""
    if not rest.kept or not rest.rank:
        raise DataError("The estimator has no component with any variance, so there is no Model of it.")
    fitted = replace(rest, vectors=np.hstack([np.asarray(components, np.float64).T, rest.vectors]))
    numbered, scaled = isinstance(names, range), bool(fitted.scaling.scaled)
    roles = ChooseColumns(names, len(names), range(len(names))) if numbered else ChooseColumns(names)
    recipe, rows = Recipe((roles, IncompleteRows("impute"))), RowSpectrum.equal(fitted.scaling.count).less_one()
    options = {"n_components": fitted.kept, "scale": scaled, "whiten": whiten, "matrix": False, "independent": True}
    state = FittedState(
        recipe,
        layout_of(recipe, None),
        fitted,
        SolverOptions(fitted.kept, scale=scaled, memory=memory_limit(None)),
        whiten,
        options=options | ({} if numbered else {"columns": list(names), "groups": []}),
        later_evidence=partial(tested_on_held, Evidence(rows, 0), fitted),
    )
    return Model(state, None, Stored(new_row_law=tall_law(fitted, True) if has_residuals(state) else None))
