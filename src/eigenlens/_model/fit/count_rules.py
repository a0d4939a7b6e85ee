"""Keeping components by a rule that needs every eigenvalue."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.chance.component_tests import horn_count, independent_variances, kaiser_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import spectrum
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._model.fit.famd import without_idle_components
from eigenlens._model.fit.solve import Solution
from eigenlens._text.messages import Message

RULES = {"kaiser": Message("Kaiser's rule"), "parallel": Message("parallel analysis")}


def kept_by_rule(rule: str, solution: Solution, request: SolverOptions, rows: RowSpectrum) -> Solution:
    judged, imputer = solution.decomposition, solution.imputer
    if rule == "parallel" and solution.gaps is not None:
        judged, imputer = solution.gaps.mean_filled, solution.gaps.means
    values = spectrum(judged, request.center)
    values = solution.refit(request, None, imputer).values if values is None else values
    variances = independent_variances(judged.scaling, judged.scaling.variances)
    if rule == "kaiser":
        count = kaiser_count(values, variances)
    else:
        count = horn_count(values, variances, rows, np.random.default_rng(0))
    if not count:
        template = "No component is large enough for {rule}, so only the first was kept."
        solution = replace(solution, rows=solution.rows.noting("none_by_rule", template, rule=RULES[rule]))
    fitted = solution.refit(request, max(count, 1), solution.imputer)
    return replace(solution, decomposition=without_idle_components(fitted))
