"""What a fit says of its columns of categories. It all follows from the directions, so a loaded model knows it too."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.diagnostics.group_statistics import Grouping
from eigenlens._model.state import FittedState


def centroids(fit: FittedState, count: int) -> Array:
    """(categories, count): the mean unwhitened score of each category's rows; NaN for one that has none."""
    scaling, first = fit.scaling, fit.layout.n_numeric
    covariances = fit.moves[first:, :count] * np.sqrt(fit.eigenvalues[:count])
    weights = scaling.centre[first:] * scaling.count
    return covariances * scaling.divisor / np.where(weights > 0, weights, np.nan)[:, None]


def category_groupings(fit: FittedState) -> Iterator[tuple[Hashable, Grouping]]:
    """Each column of categories, described as a group column is."""
    scaling, every = fit.scaling, centroids(fit, fit.kept)
    total, variances = scaling.count, fit.eigenvalues[: fit.kept] * scaling.divisor / scaling.count
    for column, span in fit.layout.categories.items():
        weights, means = (
            scaling.centre[span] * total,
            every[span.start - fit.layout.n_numeric :][: span.stop - span.start],
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            v_test = means / np.sqrt(variances * ((total - weights) / (weights * (total - 1)))[:, None])
        levels, eta2 = [name.level for name in fit.columns[span]], (fit.loadings[span] ** 2).sum(axis=0)
        v_test, within = np.where(np.isfinite(v_test), v_test, np.nan), total * variances * (1 - eta2)
        yield (
            column,
            Grouping(levels, weights.round(), weights, means, v_test, eta2, within, np.full((3, *means.shape), np.nan)),
        )
