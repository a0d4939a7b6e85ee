"""`eigenlens.fit`."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._core.backend import named_backend
from eigenlens._core.solvers.decomposition import Decomposition, Request
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._model.advice import fit_notes
from eigenlens._model.estimation import estimate
from eigenlens._model.model import Model, state_of
from eigenlens._model.preparation import prepare_fit
from eigenlens._model.recipe import Recipe
from eigenlens._model.roles import Choices
from eigenlens._model.state import State
from eigenlens._sources.names import Names
from eigenlens._sources.opening import open_source
from eigenlens._text.wording import quoted

Columns = Hashable | Iterable[Hashable] | None

DEFAULT_SHARE = 0.9


def fit(
    data: Any,
    n_components: int | Literal["all"] | None = None,
    *,
    variance: float | None = None,
    scale: bool | Literal["auto"] | None = None,
    center: bool = True,
    ddof: int = 1,
    whiten: bool = False,
    columns: Columns = None,
    exclude: Columns = None,
    index: Hashable | None = None,
    groups: Any = None,
    supplementary: Columns = None,
    weights: Any = None,
    transpose: bool = False,
    changes: Literal["diff", "relative", "log"] | None = None,
    missing: Literal["impute", "drop", "error"] = "impute",
    align_to: Model | None = None,
    memory: str | int | None = None,
    device: str | None = None,
) -> Model:
    """Find the principal components of `data`, whose rows are observations.

    Args:
        data: A path, a glob, a list of paths, the result of `read`, an array, a data frame, a SciPy sparse matrix or
            a Dask collection.
        n_components: A count or `"all"`. By default, the fewest that reach `variance`.
        variance: The share to reach. With neither given it is 0.9, with at least two components.
        scale: Whether to standardise; by default yes, except for images. `"auto"` does when the largest standard
            deviation is over twice the smallest.
        center: Whether to subtract the mean. Without it, scaling divides by the root mean square.
        ddof: Variances have the divisor n - ddof, in scaling and eigenvalues alike.
        whiten: Give the scores unit variance.
        columns: The columns to analyse.
        exclude: Columns to leave out.
        index: The column of row labels; guessed by default.
        groups: Columns of categories, or one category for each row; guessed by default.
        supplementary: Numeric columns that are shown against the result but not fitted.
        weights: A column name or one weight for each row. A whole number equals repeating the row; other weights
            are rescaled to mean 1.
        transpose: The variables are in rows. Applied after `columns` and `exclude`.
        changes: Analyse differences, relative changes or log changes between rows in date order.
        missing: Estimate gaps, drop their rows, or raise an error.
        align_to: Another Model whose signs to follow.
        memory: The limit on working memory, such as `"2GB"`; half the machine's by default.
        device: Stream the data through this GPU, such as `"cuda"`.

    Raises:
        DataError: For any input that cannot be analysed.
    """
    check_choice(scale, (None, True, False, "auto"), "--scale")
    if not isinstance(ddof, numbers.Real) or not 0 <= ddof < np.inf:
        raise DataError(f"--ddof takes a number from 0, not {quoted(ddof)}.")
    request = replace(_how_many(n_components, variance), center=bool(center), ddof=ddof, memory=memory_limit(memory))
    backend = None if device is None else named_backend(str(device))
    source = open_source(data)
    choices = Choices(columns, exclude, index, groups, supplementary, weights)
    dataset, recipe = prepare_fit(source, choices, bool(transpose), changes, missing, request.memory)
    request = replace(request, scale=source.image_shape is None if scale is None else scale)
    fitted, dataset, recipe, imputer = estimate(
        dataset, recipe, request, columns is not None and not transpose, backend
    )
    if align_to is not None:
        fitted = _aligned(fitted, recipe, state_of(align_to))
    notes = (*dataset.all_notes, *fit_notes(fitted, recipe, dataset.head, bool(whiten)))
    return Model(State(fitted, recipe, request, bool(whiten), notes, imputer, dataset, backend))


def _how_many(n_components: Any, variance: Any) -> Request:
    if n_components is not None and variance is not None:
        raise DataError("Give either n_components (-k) or --variance, not both.")
    if variance is not None:
        if not isinstance(variance, numbers.Real) or not 0 < float(variance) <= 1:
            raise DataError(f"--variance takes a share above 0 and up to 1, such as 0.95, not {quoted(variance)}.")
        return Request(share=float(variance))
    if n_components is None:
        return Request(share=DEFAULT_SHARE, fewest=2)
    if isinstance(n_components, str) and n_components == "all":
        return Request()
    if isinstance(n_components, bool) or not isinstance(n_components, numbers.Integral) or n_components < 1:
        raise DataError(
            f'n_components (-k) takes a count from 1 or "all", not {quoted(n_components)}. For a share, use --variance.'
        )
    return Request(count=int(n_components))


def _aligned(fitted: Decomposition, recipe: Recipe, other: State) -> Decomposition:
    names = Names(other.recipe.columns, "align_to")
    at = {name: position for position, name in enumerate(other.recipe.columns)}
    pairs = [
        (position, at[own]) for position, name in enumerate(recipe.columns) if (own := names.get(name)) is not None
    ]
    if not pairs:
        raise DataError("The model given as --align-to has no column in common with this data.")
    ours, theirs = np.array(pairs).T
    count = min(fitted.vectors.shape[1], other.fitted.vectors.shape[1])
    signs = np.ones(fitted.vectors.shape[1])
    signs[:count] = np.where(
        (fitted.vectors[ours, :count] * other.fitted.vectors[theirs, :count]).sum(axis=0) < 0, -1, 1
    )
    return replace(fitted, vectors=fitted.vectors * signs)
