"""Limits for T² and Q."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import HOST, Array
from eigenlens._core.blocks import Block
from eigenlens._core.limits.t2_and_q import ResidualLaw, distances, held_out_law, is_tall, t2_limit, tall_law
from eigenlens._core.missing.limits import GapEffect, Residuals, held_out_law_with_gaps, understatement
from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.subjects import subject_numbers
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.sampling import sample
from eigenlens._prepare.rows.solver_blocks import blocks_of
from eigenlens._table.table import Table

DEFAULT_ALPHA = 0.01
_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 20_000_000, 200, 5000
# With so many rows for each column, leaving rows out changes nothing, even after gaps.
_VERY_TALL_FROM = 40
_RUNS = 3
_FEWEST_JUDGED, _MOST_JUDGED, _GROSS_SHARE = 8, 200, 0.85
# It keeps a sample whose weights are all zero from having no average.
_LEAST_WEIGHT = 1e-300


def has_residuals(fit: FittedState) -> bool:
    if len(fit.eigenvalues) > fit.kept:
        return fit.rank > fit.kept
    return fit.rank == fit.kept and fit.decomposition.next_eigenvalue > 1e-14 * fit.eigenvalues[0]


def fitted_row_law(fit: FittedState, rows: Dataset) -> ResidualLaw | None:
    """None where Q is undefined, since the kept components leave nothing."""
    if not has_residuals(fit):
        return None
    if fit.imputer is None and (law := tall_law(fit.decomposition, fit.request.center)) is not None:
        return law
    some = sample(fit.filled(rows), _sample_size(fit))
    weights = rows.weights_of(some) + _LEAST_WEIGHT
    if fit.imputer is None:
        sound = ~_with_gross_cell(fit, some.values)
        return ResidualLaw.matching_the_bulk(distances(fit.decomposition, some.values)[1][sound], weights[sound])
    residuals = Residuals.of(fit.decomposition, fit.imputer, some.values)
    return residuals.law(GapEffect.of(fit.decomposition, fit.imputer), some.estimated_cells, weights)


def _with_gross_cell(fit: FittedState, values: Array) -> Array:
    """A row that is nearly all of a column's variance. Scaling keeps its Q small, however far out the cell is."""
    scaling = fit.scaling
    if not _FEWEST_JUDGED <= len(values) == scaling.n_rows <= _MOST_JUDGED:
        return np.zeros(len(values), bool)
    gross = (scaling.standardise(values) ** 2 > _GROSS_SHARE * scaling.divisor * scaling.variances).any(axis=1)
    return gross & (np.count_nonzero(gross) == 1)


def new_row_law(fit: FittedState, rows: Dataset) -> ResidualLaw | None:
    """Also None where too few rows show how large Q gets."""
    n_rows, width = fit.scaling.n_rows, len(fit.columns)
    tall = is_tall(fit.decomposition) if fit.imputer is None else n_rows >= _VERY_TALL_FROM * width
    if tall or not has_residuals(fit):
        return fitted_row_law(fit, rows)
    if fit.imputer is None and (block := blocks_of(rows).whole) is not None:
        return held_out_law(block, fit.decomposition, fit.request, _units(fit, rows.held))
    fits_here = 2 * 8 * n_rows * width <= rows.memory and not rows.distributed
    if not fits_here and n_rows > _sample_size(fit):
        return fitted_row_law(fit, rows)
    every = sample(rows, n_rows)
    weights = rows.weights_of(every)
    if fit.imputer is None:
        return held_out_law(Block(every.values, weights, HOST), fit.decomposition, fit.request, _units(fit, every))
    return held_out_law_with_gaps(
        every.values, weights, fit.decomposition, fit.imputer, fit.request, _units(fit, every)
    )


def _units(fit: FittedState, table: Table | None) -> Array | None:
    """Subjects, or the runs of a series. A row that is left out alone would be predicted by its twins."""
    evidence, subject = fit.evidence, fit.recipe.roles.subject
    if table is not None and subject in table.others and evidence.n_subjects > 2:
        return subject_numbers(table, subject)
    if table is None or not evidence.autocorrelation:
        return None
    places = np.arange(len(table)) if table.instants is None else np.argsort(np.argsort(table.instants, kind="stable"))
    return places * _RUNS // len(table)


def _sample_size(fit: FittedState) -> int:
    return int(np.clip(_SAMPLED_CELLS // len(fit.columns), _FEWEST_SAMPLED, _MOST_SAMPLED))


def t2_limit_of(fit: FittedState, count: int, alpha: float, new: bool) -> float:
    """On so many components; NaN where there are too few rows."""
    scaling = fit.scaling
    limit = t2_limit(count, scaling.count, alpha, new) if scaling.count > count else np.nan
    return limit * scaling.divisor / (scaling.count - 1)


@dataclass(frozen=True)
class Limits:
    """What T² and Q of an ordinary row each exceed with probability alpha; NaN where undefined."""

    alpha: float
    t2: float
    q: float  # for a row without gaps
    law: ResidualLaw | None
    gap_effect: GapEffect
    q_factor: float = 1.0  # by which calibration has moved the law's limits

    @classmethod
    def of(cls, fit: FittedState, law: ResidualLaw | None, alpha: float, new: bool) -> Limits:
        t2, q = t2_limit_of(fit, min(fit.kept, fit.rank), alpha, new), np.nan if law is None else law.limit(alpha)
        if new and fit.imputer is not None and law is not None and law.restored is not None:
            t2 *= float(understatement(fit.decomposition, fit.imputer, law).mean())
        return cls(alpha, t2, q, law, GapEffect.of(fit.decomposition, fit.filler))

    @property
    def tests(self) -> int:
        """How many of the two are defined."""
        return int(np.isfinite([self.t2, self.q]).sum())

    def q_by_row(self, table: Table) -> Array:
        if table.estimated is None or self.law is None:
            return np.full(len(table), self.q)
        return self.q_factor * self.gap_effect.limits(self.law, self.alpha, table.estimated)
