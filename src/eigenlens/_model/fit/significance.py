"""Measuring what the fitted rows are worth, and testing the components against it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from eigenlens._core.chance.component_tests import significant_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import spectrum
from eigenlens._core.missing.imputation import Imputer
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._errors import DataError
from eigenlens._model.evidence import Evidence, MeanFilled
from eigenlens._model.fit.row_dependence import row_dependence
from eigenlens._model.fit.solve import Solution
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._table.table import Table

# Multiply-adds, about a fifth of a second, that finding the components after the held ones may cost.
_FURTHER_BUDGET = 1e10
_FURTHER_COMPONENTS = 200


@dataclass(frozen=True)
class LazyEvidence:
    """The test can take longer than a small fit, so it waits until it is asked for."""

    solution: Solution
    request: SolverOptions
    roles: ChooseColumns
    telling: Table | None  # None if the rows are to be taken as independent

    def __call__(self) -> Evidence:
        return self._evidence

    @cached_property
    def _evidence(self) -> Evidence:
        solution, found = self.solution, self.untested
        count, at_least = self._count(solution.decomposition, solution.imputer, found.rows)
        if solution.gaps is None:
            return replace(found, n_significant=count, at_least=at_least)
        # Estimates invent components that fit them, and means invent one for each block of gaps. Both must agree.
        plain = solution.gaps.mean_filled
        count, at_least = min((count, at_least), self._count(plain, solution.gaps.means, found.rows))
        values = spectrum(plain, self.request.center)
        mean_filled = MeanFilled(plain.values if values is None else values, plain.scaling.variances)
        return replace(found, n_significant=count, at_least=at_least, mean_filled=mean_filled)

    @cached_property
    def untested(self) -> Evidence:
        solution, count = self.solution, self.solution.decomposition.scaling.count
        rows = solution.rows.weight_spectrum or RowSpectrum.equal(count)
        rows = rows.less_one() if self.request.center else rows
        found = Evidence(rows, independent=True)
        if self.telling is not None:
            found = row_dependence(self.telling, self.roles, solution.decomposition.scaling.n_rows)
            rows = rows if found.rows.is_equal else _both(rows, found.rows)
        if solution.gaps is not None:
            rows = RowSpectrum(rows.sizes * solution.gaps.overlap, rows.counts / solution.gaps.overlap)
        return replace(found, rows=rows)

    def _count(self, fitted: Decomposition, imputer: Imputer | None, rows: RowSpectrum) -> tuple[int, bool]:
        count, scaling = significant_count(fitted, rows), fitted.scaling
        most = min(scaling.n_rows - self.request.center, scaling.dimensions)
        cost = most * (scaling.n_rows * scaling.dimensions + 10 * most**2)
        if count == len(fitted.values) < most and cost <= _FURTHER_BUDGET:
            with suppress(DataError):  # the rows may have changed, or need more memory than is allowed
                fitted = self.solution.refit(self.request, min(count + _FURTHER_COMPONENTS, most), imputer)
                count = significant_count(fitted, rows)
        return count, count == len(fitted.values) < most


def _both(weights: RowSpectrum, dependence: RowSpectrum) -> RowSpectrum:
    """Repeating dependent rows adds nothing to them."""
    return (
        dependence if weights.is_equal and weights.counts[0] >= dependence.counts.sum() else weights.times(dependence)
    )
