"""`eigenlens.fit`: from the options, through the recipe and the solver, to a Model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from eigenlens._arguments import listing_options
from eigenlens._core.backend import Backend
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.statistics.scaling import NotFiniteError
from eigenlens._errors import DataError
from eigenlens._model.fit.count_rules import kept_by_rule
from eigenlens._model.fit.detect_changed_data import watched
from eigenlens._model.fit.from_matrix import fit_matrix
from eigenlens._model.fit.notes import fit_notes
from eigenlens._model.fit.row_dependence import telling_rows
from eigenlens._model.fit.seasons import seasonal_advice
from eigenlens._model.fit.significance import LazyEvidence
from eigenlens._model.fit.solve import solve_rows
from eigenlens._model.fit.solver_options import checked_fit_options, device_of, rule_of, solver_options
from eigenlens._model.fit.ties import tie_notes
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._options import OF_FIT, Options, copied
from eigenlens._prepare.checks.run import find_doubts, refuse_doubts
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.learn import advising, arrange, process
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import is_finite
from eigenlens._prepare.rules.builder import RecipeBuilder
from eigenlens._prepare.rules.processing import may_hide_gaps
from eigenlens._sources.files.globs import named_files
from eigenlens._sources.read import open_data
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.notes import Note

_ROWS_GLANCED_AT = 64


@listing_options(OF_FIT)
def fit(data: Any, n_components: int | Literal["all", "kaiser", "parallel"] | None = None, **given: Any) -> Model:
    """Find the principal components of `data`, whose rows are observations. Bad input raises DataError.

    Args:
        data: A path, a glob, a list of paths, an open file, the result of `read`, an array, a data frame, a SciPy
            sparse matrix, an AnnData object or a Dask collection.
    """
    options = checked_fit_options(given | {"n_components": n_components}, "fit")
    source, device = open_data(data, options), device_of(options)
    with advising(options, source):
        arranged = arrange(source, options)
        if (matrix := arranged.square_matrix()) is not None:
            state = fit_matrix(matrix, arranged)
            return Model(replace(state, decomposition=_aligned(state.decomposition, state.recipe, options.align_to)))
        if options.strict:
            refuse_doubts([*arranged.rows.all_notes, *find_doubts(arranged.checked)])
        # Most data has no missing values, so the cells are searched only if a sum proves not to be finite.
        for assume_complete in (True, False) if _may_be_complete(arranged) else (False,):
            with suppress(NotFiniteError):
                prepared = process(arranged, assume_complete)
                request = solver_options(prepared)
                solution = solve_rows(prepared.rows, request, options.robust, device)
                telling = None if options.independent else telling_rows(solution.rows, prepared.recipe.roles)
                found = LazyEvidence(solution, request, prepared.recipe.roles, telling)
                return _model(data, prepared, _kept_by_any_rule(found, options), device)
    raise DataError(f"{arranged.rows.head.origin} has values too large to square in float64. Change the units.")


def _may_be_complete(arranged: RecipeBuilder) -> bool:
    """Not if a missing value could fail to reach the sums, or if one is already in sight."""
    options, head = arranged.options, arranged.rows.head
    glanced = len(head) if arranged.rows.held is None else min(len(head), _ROWS_GLANCED_AT)
    hidden = options.robust or options.halflife is not None or may_hide_gaps(options)
    return not hidden and is_finite(head.values[:glanced, :])


def _kept_by_any_rule(found: LazyEvidence, options: Options) -> LazyEvidence:
    if (rule := rule_of(options.n_components)) is None:
        return found
    solution, request = found.solution, found.request
    solution = kept_by_rule(rule, solution, request, found.untested.rows)
    return replace(found, solution=solution, request=replace(request, count=solution.decomposition.kept, share=None))


def _model(data: Any, prepared: RecipeBuilder, found: LazyEvidence, device: Backend | None) -> Model:
    solution, request = found.solution, found.request
    options, recipe, layout, rows = prepared.options, prepared.recipe, prepared.layout, solution.rows
    source, whiten = rows.source, bool(options.whiten)
    rows.verify()
    if options.strict:
        refuse_doubts(rows.all_notes)  # those met far down a streamed file
    reading = source.options_to_save if source.paths else source.options
    decomposition = _aligned(solution.decomposition, recipe, options.align_to)
    advice = partial(fit_notes, decomposition, recipe, layout, rows, request.center, whiten)
    # The caller's array may have changed by the time that the notes are asked for.
    notes = (*rows.all_notes, *(advice() if rows.inputs.may_change else ()))
    assert prepared.unsettled is not None
    state = FittedState(
        recipe,
        layout,
        decomposition,
        request,
        whiten,
        solution.imputer,
        notes,
        robust_result=solution.robust_result,
        reading=reading.knowing_scales(prepared.original) if reading.levels else reading,
        options=copied(options.given | (source.options.as_options() if isinstance(data, Source) else {})),
        files=named_files(data),
        device=device,
        count_given=options.n_components is not None or options.variance is not None,
        later_evidence=found,
        later_settled=partial(
            prepared.unsettled.measured, recipe, decomposition.scaling, layout.maturities is not None
        ),
    )
    if (rows := watched(rows, state)) is not solution.rows:
        state = replace(state, later_evidence=replace(found, solution=replace(solution, rows=rows)))
    later = partial(_later_notes, None if rows.inputs.may_change else advice, state, rows, prepared.checked)
    return Model(replace(state, later_notes=later), rows)


def _later_notes(
    advice: Callable[[], Iterable[Note]] | None, state: FittedState, rows: Dataset, checked: Sequence[TableUnderCheck]
) -> list[Note]:
    return [*(advice() if advice else ()), *tie_notes(state), *seasonal_advice(state, rows), *find_doubts(checked)]


def _aligned(fitted: Decomposition, recipe: Recipe, model: Model | None) -> Decomposition:
    if model is None:
        return fitted
    other = state_of(model)
    names = Names(other.columns, "align_to")
    at = {name: position for position, name in enumerate(other.columns)}
    pairs = [
        (position, at[own]) for position, name in enumerate(recipe.columns) if (own := names.get(name)) is not None
    ]
    if not pairs:
        raise DataError(f"The model given as {option('align_to')} has no column in common with this data.")
    ours, theirs = np.array(pairs).T
    count = min(fitted.vectors.shape[1], other.directions.shape[1])
    signs = np.ones(fitted.vectors.shape[1])
    signs[:count] = np.where((fitted.vectors[ours, :count] * other.directions[theirs, :count]).sum(axis=0) < 0, -1, 1)
    return replace(fitted, vectors=fitted.vectors * signs)
