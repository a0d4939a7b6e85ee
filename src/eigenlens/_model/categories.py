"""What a fit says of its columns of categories. It all follows from the directions, so a loaded model knows it too."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.statistics.scaling import original_starts
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.supplementary import Grouping
from eigenlens._model.fitted import Fit, component_names
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.categories import Categories


def refuse_categories(fit: Fit, what: str) -> None:
    """`what` starts a sentence, such as "A hedge is"."""
    if fit.categories:
        raise DataError(f"{what} undefined for a fit with categories.\nFit the numbers alone, without --categorical.")


def original_columns(fit: Fit) -> list[Hashable]:
    return [*fit.columns[: fit.scaling.n_numeric], *fit.categories]


def decoded(recipe: Recipe, values: Array) -> Any:
    """Rows of the analysed columns as a frame of the original ones, with the likeliest category in each."""
    import pandas as pd

    coding = recipe.find(Categories)
    assert coding is not None
    numbers = zip(recipe.roles.columns, values.T, strict=False)
    return pd.DataFrame({**dict(numbers), **dict(coding.likeliest(values))})


def by_original_column(fit: Fit, matrix: Array) -> Array:
    """With the rows of each column's categories added up."""
    return np.add.reduceat(matrix, original_starts(len(matrix), fit.scaling.categories)) if fit.categories else matrix


def framed_by_original_column(fit: Fit, matrix: Array) -> Any:
    import pandas as pd

    if not fit.categories:
        return fit.by_column(matrix)
    return pd.DataFrame(matrix, original_columns(fit), component_names(matrix.shape[1]))


def centroids(fit: Fit, count: int) -> Array:
    """(categories, count): the mean unwhitened score of each category's rows; NaN for one that has none."""
    scaling, first = fit.scaling, fit.scaling.n_numeric
    covariances = fit.moves[first:, :count] * np.sqrt(fit.eigenvalues[:count])
    weights = scaling.centre[first:] * scaling.count
    return covariances * scaling.divisor / np.where(weights > 0, weights, np.nan)[:, None]


def category_groupings(fit: Fit) -> Iterator[tuple[Hashable, Grouping]]:
    """Each column of categories, described as a group column is."""
    scaling, every = fit.scaling, centroids(fit, fit.kept)
    total, variances = scaling.count, fit.eigenvalues[: fit.kept] * scaling.divisor / scaling.count
    for column, span in fit.categories.items():
        weights, means = scaling.centre[span] * total, every[span.start - scaling.n_numeric :][: span.stop - span.start]
        with np.errstate(divide="ignore", invalid="ignore"):
            v_test = means / np.sqrt(variances * ((total - weights) / (weights * (total - 1)))[:, None])
        levels, eta2 = [name.level for name in fit.columns[span]], (fit.loadings[span] ** 2).sum(axis=0)
        yield (
            column,
            Grouping(levels, weights.round(), weights, means, np.where(np.isfinite(v_test), v_test, np.nan), eta2),
        )
