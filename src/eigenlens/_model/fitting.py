"""`eigenlens.fit`."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Unpack

import numpy as np

from eigenlens._arguments import as_list, check_number, check_switch, is_count
from eigenlens._core.backend import named_backend
from eigenlens._core.solvers.decomposition import Decomposition, Request
from eigenlens._errors import DataError
from eigenlens._model.advice import fit_notes
from eigenlens._model.call import Call
from eigenlens._model.estimation import estimate
from eigenlens._model.fitted import Fit
from eigenlens._model.mixed import check_options_for_categories, with_categories
from eigenlens._model.model import Model, fit_of
from eigenlens._model.step_advice import step_advice
from eigenlens._model.watch import watched
from eigenlens._prepare.arranging import arranged
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.doubts.rules import find_doubts, refuse_doubts
from eigenlens._prepare.doubts.suspect import Suspect
from eigenlens._prepare.learning import Draft
from eigenlens._prepare.options import Columns, Options, checked_options, listing_options
from eigenlens._prepare.recipe import Recipe
from eigenlens._sources.names import Names, are_numbered
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

DEFAULT_SHARE = 0.9


@listing_options
def fit(
    data: Any,
    n_components: int | Literal["all"] | None = None,
    *,
    variance: float | None = None,
    whiten: bool = False,
    robust: bool = False,
    categorical: Columns = None,
    halflife: float | None = None,
    align_to: Model | None = None,
    device: str | None = None,
    **options: Unpack[Options],
) -> Model:
    """Find the principal components of `data`, whose rows are observations. Bad input raises DataError.

    Args:
        data: A path, a glob, a list of paths, the result of `read`, an array, a data frame, a SciPy sparse matrix, an
            AnnData object or a Dask collection.
        n_components: A count or `"all"`. By default, the fewest that reach `variance`.
        variance: The share to reach. With neither given it is 0.9, with at least two components.
        whiten: Give the scores unit variance.
        robust: Fit the bulk of the rows, so that outliers, up to a quarter of them, do not steer the components.
        categorical: Columns of categories to analyse beside the numbers, or `"text"` for all the text columns. This
            is factor analysis of mixed data or, without numbers, multiple correspondence analysis.
        halflife: Halve a row's weight every so many rows, back from the latest date or the last row.
        align_to: Another Model whose signs to follow.
        device: Stream the data through this GPU, such as `"cuda"`.
    """
    own: dict[str, Any] = {"n_components": n_components, "variance": variance, "whiten": whiten or None}
    own |= {"robust": robust or None, "categorical": categorical, "halflife": halflife, "align_to": align_to}
    given = {name: value for name, value in own.items() if value is not None} | dict(options)
    options, request = checked_options(options, "fit"), _how_many(n_components, variance)
    check_switch(whiten, "--whiten")
    check_switch(robust, "--robust")
    if halflife is not None:
        check_number(halflife, "--halflife", 1)
    leader = None if align_to is None else fit_of(align_to)
    backend = None if device is None else named_backend(str(device))
    categorical = as_list(categorical) or None
    if categorical is not None:
        check_options_for_categories(options, robust)
    draft = replace(arranged(data, options, categorical), halflife=halflife)
    if options["strict"]:
        refuse_doubts([*draft.rows.all_notes, *find_doubts(draft.suspects)])
    request = with_scaling(request, draft)
    found = estimate(replace(draft, rows=replace(draft.rows, device=backend)), request, bool(robust))
    recipe, rows = found.recipe, replace(found.rows, known_rows=found.decomposition.scaling.n_rows)
    rows.verify()
    request = with_categories(request, recipe)
    if options["strict"]:
        refuse_doubts(rows.all_notes)  # those met far down a streamed file
    if rows.source.paths:
        recipe = replace(recipe, reading=rows.source.options_to_save)
    if recipe.reading.levels:
        recipe = replace(recipe, reading=recipe.reading.knowing_scales(rows.source.head))
    decomposition = found.decomposition if leader is None else _aligned(found.decomposition, recipe, leader)
    advice = partial(_advice, decomposition, recipe, rows, request.center, bool(whiten))
    # The caller's array may have changed by the time that the notes are asked for.
    notes = (*rows.all_notes, *(advice() if rows.borrowed else ()))
    later = partial(_later_notes, None if rows.borrowed else advice, draft.suspects)
    call = Call.of(data, given)
    fitted = Fit(recipe, decomposition, request, bool(whiten), found.imputer, notes, later, call, found.trust)
    return Model(fitted, watched(rows, fitted))


def _advice(decomposition: Decomposition, recipe: Recipe, rows: Dataset, centred: bool, whiten: bool) -> list[Note]:
    return [*fit_notes(decomposition, recipe, rows, centred, whiten), *step_advice(recipe, rows)]


def _later_notes(advice: Callable[[], list[Note]] | None, suspects: Sequence[Suspect]) -> list[Note]:
    return [*(advice() if advice else ()), *find_doubts(suspects)]


def with_scaling(request: Request, draft: Draft) -> Request:
    """With the centring, scaling and memory that the options ask for. Pixels are not scaled unasked."""
    options, images = draft.options, draft.rows.source.image_shape is not None
    scale = not images if options["scale"] is None else options["scale"]
    return replace(
        request,
        center=bool(options["center"]),
        scale=scale,
        ddof=options["ddof"],
        memory=draft.rows.memory,
        may_be_dead=bool(scale) and are_numbered(draft.rows.head.names),
    )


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
    if not is_count(n_components, 1):
        raise DataError(
            f'n_components (-k) takes a count from 1 or "all", not {quoted(n_components)}. For a share, use --variance.'
        )
    return Request(count=int(n_components))


def _aligned(fitted: Decomposition, recipe: Recipe, other: Fit) -> Decomposition:
    names = Names(other.columns, "align_to")
    at = {name: position for position, name in enumerate(other.columns)}
    pairs = [
        (position, at[own]) for position, name in enumerate(recipe.columns) if (own := names.get(name)) is not None
    ]
    if not pairs:
        raise DataError("The model given as --align-to has no column in common with this data.")
    ours, theirs = np.array(pairs).T
    count = min(fitted.vectors.shape[1], other.directions.shape[1])
    signs = np.ones(fitted.vectors.shape[1])
    signs[:count] = np.where((fitted.vectors[ours, :count] * other.directions[theirs, :count]).sum(axis=0) < 0, -1, 1)
    return replace(fitted, vectors=fitted.vectors * signs)
