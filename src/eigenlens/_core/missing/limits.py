"""The residual Q of rows with gaps.

An estimated cell lies close to the components, so a row with gaps has a smaller Q than it would have had whole. Part
of Q is not lost: where gaps are estimated from more components than are kept, the estimates restore that part. Of the
rest, a row shows a share f. Its mean is then fθ₁, and its θ₂ is f²θ₂ + f(1 − f)θ₁²/d, with d the degrees of freedom of
a whole row. These relations lead from rows with gaps to the law of whole rows, and from that to a limit for each row.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.limits.t2_and_q import ResidualLaw, held_out_folds, weights_without
from eigenlens._core.missing.imputation import Imputer
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._errors import DataError

_HELD_OUT_ROWS, _MOST_FOLDS = 1000, 20
# The other rows' estimates were made with the left-out rows' help. Each round forgets about half of what remains of it.
_REFILLS = 6
# Floors that keep a column which is a component by itself, and a row with hardly a cell, from dividing by zero.
_LEAST_UNEXPLAINED, _LEAST_SHOWN = 0.05, 0.01


@dataclass(frozen=True)
class GapEffect:
    """How much of a row's residual goes missing with each cell."""

    parts: Array  # (columns,)
    freedom: float  # of a whole row's residual

    @classmethod
    def of(cls, fitted: Decomposition, imputer: Imputer) -> GapEffect:
        count = min(max(fitted.kept, imputer.basis.shape[1]), len(fitted.values))
        left = np.maximum(fitted.scaling.variances - fitted.vectors[:, :count] ** 2 @ fitted.values[:count], 0.0)
        leverage = (imputer.basis**2).sum(axis=1)
        freedom = max(np.count_nonzero(fitted.scaling.spread) - float(leverage.sum()), 1.0)
        return cls(left / np.maximum(1 - leverage, _LEAST_UNEXPLAINED) / (left.sum() or 1.0), freedom)

    def shown(self, gaps: Array) -> Array:
        """The share f of each row."""
        return np.maximum(1 - gaps @ self.parts, _LEAST_SHOWN)

    def limits(self, law: ResidualLaw, alpha: float, gaps: Array) -> Array:
        """For each row, from the law of whole rows."""
        limits, rows = np.full(len(gaps), law.limit(alpha)), gaps.any(axis=1)
        if law.restored is None or law.second <= 0 or not rows.any():
            return limits
        from scipy.special import chdtri

        # However many cells it lacks, a row is allowed one degree of freedom. The last entry is for a whole row.
        shown = np.append(np.maximum(self.shown(gaps[rows]), 1 / self.freedom), 1.0)
        restored_mean, restored_second = law.restored[0], law.restored[1] * law.second
        rest_mean, rest_second = 1 - restored_mean, law.second - restored_second
        mean = restored_mean + shown * rest_mean
        second = restored_second + shown**2 * rest_second + shown * (1 - shown) * rest_mean**2 / self.freedom
        quantiles = second / mean * chdtri(mean**2 / second, alpha)
        limits[rows] *= quantiles[:-1] / quantiles[-1]
        return limits


@dataclass(frozen=True)
class Residuals:
    """Of some rows, in their two parts."""

    restored: Array  # (rows, columns)
    rest: Array

    @classmethod
    def of(cls, fitted: Decomposition, imputer: Imputer, filled: Array) -> Residuals:
        standardised, kept = fitted.scaling.standardise(filled), fitted.vectors[:, : min(fitted.kept, fitted.rank)]
        left = standardised - standardised @ kept @ kept.T
        further = np.linalg.qr(imputer.basis)[0][:, fitted.kept :]
        restored = left @ further @ further.T
        return cls(restored, left - restored)

    def law(self, effect: GapEffect, gaps: Array, weights: Array) -> ResidualLaw:
        """Of whole rows, by matching moments.

        Each θ₂ is found in two ways, and the smaller is taken. The scatter of Q overstates it if there are outliers,
        and the residuals' covariance matrix does if there are few rows.
        """
        shown, weights = effect.shown(gaps), weights / weights.sum()
        restored_q, rest_q = (self.restored**2).sum(axis=1), (self.rest**2).sum(axis=1)
        usual = float(weights @ shown)
        if (mean := float(weights @ restored_q + weights @ rest_q / usual)) <= 0:
            return ResidualLaw(0.0, 0.0)
        restored_q, rest_q = restored_q / mean, rest_q / mean
        restored_mean, rest_mean = weights @ restored_q, weights @ rest_q / usual
        restored_second = min(
            weights @ (restored_q - restored_mean) ** 2 / 2, _squared_covariances(self.restored / mean**0.5, weights)
        )
        least = rest_mean**2 / effect.freedom  # that of equal, unrelated residuals
        scatter = weights @ (rest_q - shown * rest_mean) ** 2 / 2
        by_scatter = (scatter - weights @ (shown * (1 - shown)) * least) / (weights @ shown**2)
        # A covariance shrinks with the gaps of both its columns, and a variance with those of its one.
        by_matrix = least + (_squared_covariances(self.rest / mean**0.5, weights) - usual**2 * least) / usual**4
        second = float(restored_second + max(min(by_scatter, by_matrix), least))
        # The matrix also shows how uneven the eigenvalues are, which sets the length of the law's tail.
        matrix = _cross((self.restored + self.rest) / mean**0.5, weights)
        third = second**2 * float(matrix.trace() * (matrix @ matrix * matrix).sum() / (matrix**2).sum() ** 2)
        return ResidualLaw(mean, second, third, (float(restored_mean), float(restored_second / second)))


def _squared_covariances(residuals: Array, weights: Array) -> float:
    """Their sum, which is that of the squared eigenvalues."""
    return float((_cross(residuals, weights) ** 2).sum())


def _cross(residuals: Array, weights: Array) -> Array:
    """Their covariance matrix, or a smaller one with the same eigenvalues."""
    rooted = residuals * np.sqrt(weights)[:, None]
    return rooted.T @ rooted if len(rooted) > rooted.shape[1] else rooted @ rooted.T


def understatement(fitted: Decomposition, imputer: Imputer, law: ResidualLaw) -> Array:
    """How many times its eigenvalue whole rows vary along each kept component.

    Estimates have no variance along the components beyond the imputer's, so these lack as much as the residual does.
    """
    count = min(fitted.kept, fitted.rank)
    discarded = fitted.total - fitted.values[:count].sum()
    lacking = max(law.mean - discarded, 0.0) / max(int(np.count_nonzero(fitted.scaling.spread)) - count, 1)
    return 1 + lacking / fitted.values[:count] * (np.arange(count) >= imputer.basis.shape[1])


def held_out_law_with_gaps(
    values: Array, weights: Array, fitted: Decomposition, imputer: Imputer, request: SolverOptions, units: Array | None
) -> ResidualLaw | None:
    """Of whole new rows, from rows that were left out of both the estimating and the fit. NaN marks a gap."""
    rank = imputer.basis.shape[1]
    request = replace(request, count=max(rank, fitted.kept), share=None, scale=fitted.scaling.scaled)
    folds = held_out_folds(weights, units, values.shape[1], _HELD_OUT_ROWS, _REFILLS, _MOST_FOLDS)
    parts = []
    for fold in folds:
        left_in, refiller = weights_without(fold, weights, units), imputer
        try:
            for _ in range(_REFILLS):
                refit = solve(Blocks.of(refiller.fill(values), left_in), request)
                refiller = Imputer.of(refit, rank)
        except DataError:  # too few rows remain
            return None
        parts.append(Residuals.of(replace(refit, kept=fitted.kept), refiller, refiller.fill(values[fold])))
    held_out = np.concatenate(folds)
    residuals = Residuals(
        np.concatenate([part.restored for part in parts]), np.concatenate([part.rest for part in parts])
    )
    return residuals.law(GapEffect.of(fitted, imputer), np.isnan(values[held_out]), weights[held_out])
