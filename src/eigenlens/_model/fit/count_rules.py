"""Keeping components by a rule that needs every eigenvalue."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.chance.component_tests import horn_count, independent_variances, kaiser_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import spectrum
from eigenlens._core.missing.imputation import Imputer
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._model.fit.famd import without_idle_components
from eigenlens._model.fit.solve import Solution
from eigenlens._prepare.rows.solver_blocks import blocks_of
from eigenlens._text.messages import Message

RULES = {"kaiser": Message("Kaiser's rule"), "parallel": Message("parallel analysis")}


def kept_by_rule(rule: str, solution: Solution, request: SolverOptions, rows: RowSpectrum) -> Solution:
    def refit(imputer: Imputer | None, count: int | None) -> Decomposition:
        blocks = blocks_of(solution.rows)
        return solve(blocks if imputer is None else blocks.map(imputer.fill), replace(request, count=count, share=None))

    judged, imputer = solution.decomposition, solution.imputer
    if rule == "parallel" and solution.gaps is not None:
        judged, imputer = solution.gaps.mean_filled, solution.gaps.means
    values = spectrum(judged, request.center)
    values = refit(imputer, None).values if values is None else values
    variances = independent_variances(judged.scaling, judged.scaling.variances)
    if rule == "kaiser":
        count = kaiser_count(values, variances)
    else:
        count = horn_count(values, variances, rows, np.random.default_rng(0))
    if not count:
        template = "No component is large enough for {rule}, so only the first was kept."
        solution = replace(solution, rows=solution.rows.noting("none_by_rule", template, rule=RULES[rule]))
    return replace(solution, decomposition=without_idle_components(refit(solution.imputer, max(count, 1))))
