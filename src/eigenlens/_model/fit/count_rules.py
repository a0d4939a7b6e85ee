"""Keeping components by a rule that needs every eigenvalue."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.component_tests import horn_count, independent_variances, kaiser_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import spectrum
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._model.fit.famd import without_idle_components
from eigenlens._model.fit.solve import Solution
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

RULES = {"kaiser": Message("Kaiser's rule"), "parallel": Message("parallel analysis")}


def kept_by_rule(rule: str, solution: Solution, request: SolverOptions, rows: RowSpectrum) -> Solution:
    judged, imputer = solution.decomposition, solution.imputer
    if rule == "parallel" and solution.gaps is not None:
        judged, imputer = solution.gaps.mean_filled, solution.gaps.means
    values = spectrum(judged, request.center)
    values = solution.refit(request, None, imputer).values if values is None else values
    count = count_by_rule(rule, values, judged, rows)
    solution = replace(solution, rows=replace(solution.rows, notes=(*solution.rows.notes, *none_by_rule(rule, count))))
    fitted = solution.refit(request, max(count, 1), solution.imputer)
    return replace(solution, decomposition=without_idle_components(fitted))


def count_by_rule(rule: str, values: Array, fitted: Decomposition, rows: RowSpectrum) -> int:
    variances = independent_variances(fitted.scaling, fitted.scaling.variances)
    return (
        kaiser_count(values, variances)
        if rule == "kaiser"
        else horn_count(values, variances, rows, np.random.default_rng(0))
    )


def none_by_rule(rule: str, count: int) -> list[Note]:
    template = "No component is large enough for {rule}, so only the first was kept."
    return [] if count else [Note("none_by_rule", template, rule=RULES[rule])]
