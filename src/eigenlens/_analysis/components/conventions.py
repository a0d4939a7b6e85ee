"""The same fit in other tools' numbers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.row_results import score_rows
from eigenlens._model.state import component_names
from eigenlens._text.advice import option


@dataclass(frozen=True)
class _Convention:
    scaling_ddof: int
    eigenvalue_ddof: int | None  # None: sums of squares, not variances
    stretched_loadings: bool = False  # times √λ
    unit_scores: bool = False  # each score is divided by the root of its eigenvalue


_CONVENTIONS = {
    "prcomp": _Convention(1, 1),
    "sklearn": _Convention(0, 1),  # StandardScaler, then PCA
    "statsmodels": _Convention(0, None, unit_scores=True),
    "factominer": _Convention(0, 0, stretched_loadings=True),
    "spss": _Convention(1, 1, stretched_loadings=True, unit_scores=True),
}


class Translation:
    """`eigenvalues` of every component held, and `loadings` (columns by components) and `scores` of the kept ones."""

    def __init__(self, model: Model, eigenvalues: Array, loadings: Array, score_units: Array) -> None:
        self._model, self._score_units = model, score_units
        self.eigenvalues = pd.Series(eigenvalues, component_names(len(eigenvalues)), name="eigenvalue")
        self.loadings: pd.DataFrame = state_of(model).by_column(loadings)

    @cached_property
    def scores(self) -> Any:
        """The scores in that tool's units. They need the rows."""
        fit = state_of(self._model)
        return score_rows(rows_of(self._model), fit.projection(fit.kept).in_units_of(self._score_units)).collect()


def translate(model: Model, to: Literal["prcomp", "sklearn", "statsmodels", "factominer", "spss"]) -> Translation:
    """The eigenvalues, loadings and scores that another tool gives for this fit, signs aside."""
    check_choice(str(to).lower(), list(_CONVENTIONS), "to")
    fit, convention = state_of(model), _CONVENTIONS[to.lower()]
    fit.layout.require_numbers("Another tool's PCA is")
    if fit.n_rows is None:
        raise DataError(
            f"Other tools' numbers depend on the count of rows. Fit the matrix with {option('n_observations')}."
        )
    if not fit.request.center and to.lower() in ("sklearn", "factominer", "spss"):
        raise DataError(f"{to} always centres the data, so it has no numbers for a fit with {option('center', False)}.")
    fitted, scaling, kept = fit.decomposition, fit.scaling, fit.kept
    stretch = (scaling.count - convention.scaling_ddof) / scaling.divisor if scaling.scaled is True else 1.0
    squares = fitted.values * scaling.divisor * stretch
    eigenvalues = (
        squares if convention.eigenvalue_ddof is None else squares / (scaling.count - convention.eigenvalue_ddof)
    )
    loadings = fitted.vectors[:, :kept] * (np.sqrt(eigenvalues[:kept]) if convention.stretched_loadings else 1.0)
    lengths = np.sqrt(eigenvalues[:kept]) * (np.arange(kept) < fitted.rank) if convention.unit_scores else np.ones(kept)
    return Translation(model, eigenvalues, loadings, lengths / stretch**0.5)
