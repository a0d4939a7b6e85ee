"""The fit of a correlation or covariance matrix, which has components but no rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.backend import EPS
from eigenlens._core.chance.component_tests import significant_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.solvers.solve import solve_moments
from eigenlens._core.statistics.moments import Moments
from eigenlens._errors import DataError
from eigenlens._model.evidence import Evidence
from eigenlens._model.fit.count_rules import count_by_rule, none_by_rule
from eigenlens._model.fit.notes import null_components, scaling_advice
from eigenlens._model.fit.solver_options import rule_of, solver_options
from eigenlens._model.fit.ties import tie_notes
from eigenlens._model.state import FittedState, GivenMatrix, MatrixKind
from eigenlens._options import OF_READ, copied
from eigenlens._prepare.columns.layout import layout_of
from eigenlens._prepare.columns.valid_matrix import SquareMatrix
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rules.builder import RecipeBuilder
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._text.advice import option
from eigenlens._text.wording import listed

_OF_A_MATRIX = {
    *("n_components", "variance", "matrix", "n_observations", "scale", "align_to", "columns", "exclude", "index"),
    *("strict", "memory", *OF_READ),
} - {"multiply"}
# The solvers need some count of rows. Where none is given they get this, and nothing that rests on it is shown.
_ANY_COUNT = 1_000_000
_ROUNDED_ZERO = 0.05


def fit_matrix(matrix: SquareMatrix, arranged: RecipeBuilder) -> FittedState:
    options, source, width = arranged.options, arranged.rows.source, len(matrix.names)
    kind: MatrixKind = "correlation" if matrix.is_correlation else "covariance"
    rule = rule_of(options.n_components)
    what = f"{arranged.rows.head.origin} is a {kind} matrix"
    if needing_rows := [
        option(name) for name in options.given | source.options.as_options() if name not in _OF_A_MATRIX
    ]:
        raise DataError(
            f"{what}, and has no rows for {listed(needing_rows)}.\nTo fit it as rows, pass {option('matrix', False)}."
        )
    if rule == "parallel" and options.n_observations is None:
        raise DataError(f"{what}, so parallel analysis needs {option('n_observations')}.")
    count = options.n_observations or _ANY_COUNT
    moments = Moments(count, count, np.zeros(width), np.zeros(width), matrix.values * (count - 1))
    request = replace(solver_options(arranged), may_be_dead=False, scale=matrix.is_correlation or arranged.scale)
    whole = solve_moments(moments, replace(request, count=None, share=None), EPS)
    spread = np.sqrt(matrix.values.diagonal())
    if count <= width and np.linalg.eigvalsh(matrix.values / np.outer(spread, spread))[-count] > _ROUNDED_ZERO:
        raise DataError(f"{what} of a higher rank than {count} rows can give.\nCheck {option('n_observations')}.")
    rows, notes = RowSpectrum.equal(count).less_one(), [*arranged.rows.head.notes, *matrix.notes]
    if rule is not None:
        kept = count_by_rule(rule, whole.values, whole, rows)
        request, notes = replace(request, count=max(kept, 1), share=None), notes + none_by_rule(rule, kept)
    if (request.count or 0) > width:
        raise DataError(f"{what} of {width} columns, and so has no more components. Lower {option('n_components')}.")
    fitted = replace(whole, kept=max(min(request.kept(whole.values, whole.total, whole.rank), width), 1))
    positions = matrix.names if isinstance(matrix.names, range) else None
    roles = ChooseColumns(
        matrix.names, None if positions is None else width, positions, unused=arranged.recipe.roles.unused
    )
    recipe, counted = Recipe((roles,)), options.n_observations is not None
    layout = layout_of(recipe, None)
    notes += [
        *null_components(fitted, False),
        *([] if matrix.is_correlation else [scaling_advice(fitted.scaling, layout, True)]),
    ]
    state = FittedState(
        recipe,
        layout,
        fitted,
        request,
        early_notes=tuple(notes),
        options=copied(options.given | source.options.as_options()),
        count_given=not counted or options.n_components is not None or options.variance is not None,
        later_evidence=Evidence(rows, significant_count(fitted, rows) if counted else fitted.rank).itself,
        matrix=GivenMatrix(kind, counted, source.paths + source.opened_from),
    )
    return replace(state, early_notes=(*notes, *tie_notes(state)))
