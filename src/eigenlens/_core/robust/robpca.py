"""Telling the bulk of the rows from outliers, by ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005).

The least outlying three quarters of a sample give a subspace, and the minimum covariance determinant gives the spread
within it. Reweighting then takes back every row that lies close enough, both along that subspace and to it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from eigenlens._core.backend import HOST, Array, Matrix, to_host
from eigenlens._core.blocks import Block, Blocks
from eigenlens._core.limits.t2_and_q import distances, t2_limit
from eigenlens._core.missing.choose_rank import choose_rank
from eigenlens._core.missing.imputation import Imputer, column_means, impute
from eigenlens._core.robust.outlyingness import centres_and_spreads, least_outlying
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.scaling import UNLIKE_SPREADS, dead_columns, divisors_for
from eigenlens._errors import DataError

FEWEST_ROWS = 8
CENTRAL_SHARE = 0.75
# An ordinary row fails each of the last limits this rarely, so that trimming hardly shrinks the eigenvalues.
FINAL_ALPHA = 0.001
_FIRST_ALPHA = 0.025
_MOST_COMPONENTS, _ROWS_PER_COMPONENT = 100, 3
_MOST_ROUNDS, _FOLDS = 8, 5
_FEW_ROWS = 50
# The rounds stop once they change no more than this share of the rows.
_SETTLED_SHARE = 0.002
_IMPUTING_ROUNDS = 10
# In robust deviations: gaps are first estimated with the cells clipped to this.
_CLIPPED_AT = 4.0
# A cell this many times farther out than most is as surely an outlier as any, and more would cost the others digits.
_FARTHEST = 1e4
# A residual under this share of the total variance is rounding.
_NO_RESIDUAL = 1e-16


@dataclass(frozen=True)
class RobpcaRule:
    """A rule that judges any row by its own cells, so that streams and clusters can apply it on each pass."""

    centre: Array
    scale: Array
    reach: float  # scaled cells are clipped to this
    imputer: Imputer | None  # of scaled rows
    fitted: Decomposition  # of the scaled rows of the sample that were trusted
    t2_limit: float
    q_limit: float

    def holds(self, values: Matrix) -> Array:
        """Which rows belong to the bulk."""
        scaled = _scaled(to_host(values), self.centre, self.scale, self.reach)
        t2, q = distances(self.fitted, scaled if self.imputer is None else self.imputer.fill(scaled))
        return (t2 <= self.t2_limit) & (q <= self.q_limit)


def robpca(sample: Array, request: SolverOptions, has_gaps: bool = False) -> RobpcaRule:
    """`has_gaps` says that some rows have, even if none of the sample's do."""
    if len(sample) < FEWEST_ROWS:
        raise DataError(f"A robust fit needs at least {FEWEST_ROWS} rows, and there are {len(sample)}.")
    sample = np.where(np.isnan(sample).all(axis=0), 0.0, np.asarray(sample, dtype=np.float64))
    centre, spread = centres_and_spreads(sample)
    scale = _scale(spread, request)
    reach = _FARTHEST * float((spread / scale).max())
    scaled = _scaled(sample, centre, scale, reach)
    plain = SolverOptions(request.count, request.share, request.fewest, memory=request.memory)
    trusted, imputer, filled = np.ones(len(scaled), bool), None, scaled
    # Outliers bend the first estimates of the gaps, so with gaps the search is made twice.
    for clipping in (_CLIPPED_AT * spread / scale, reach) if has_gaps else (reach,):
        if has_gaps:
            imputer = _imputer(np.clip(scaled[trusted], -clipping, clipping), plain)
            filled = imputer.fill(scaled)
        trusted, count, q_limit = _search(filled, plain)
    fitted = solve(Blocks.of(filled[trusted]), _keeping(plain, count))
    return RobpcaRule(centre, scale, reach, imputer, fitted, _t2_limit(fitted), q_limit)


def _scale(spread: Array, request: SolverOptions) -> Array:
    varying = spread > 0
    if not varying.any():
        raise DataError("All rows are equal, so there is no variance to analyse.")
    scaled = spread.max() > UNLIKE_SPREADS * spread[varying].min() if request.scale == "auto" else request.scale
    if request.may_be_dead:
        varying[dead_columns(spread)] = False
    divisors = np.broadcast_to(divisors_for(spread, scaled) / request.weights_of(), spread.shape)
    return np.where(varying, divisors, np.median(divisors[varying]))


def _scaled(values: Array, centre: Array, scale: Array, reach: float) -> Array:
    with np.errstate(over="ignore"):
        return np.clip((values - centre) / scale, -reach, reach)


def _keeping(request: SolverOptions, count: int) -> SolverOptions:
    return replace(request, count=count, share=None)


def _imputer(rows: Array, request: SolverOptions) -> Imputer:
    rows = np.where(np.isnan(rows).all(axis=0), 0.0, rows)
    blocks = Blocks.of(rows)
    start = column_means(blocks)
    rank = choose_rank(Block(rows, None, HOST), request, start)
    return impute(blocks, request, rank, start, _IMPUTING_ROUNDS).imputer


def _search(rows: Array, request: SolverOptions) -> tuple[Array, int, float]:
    """Which rows are trusted, the number of components that they were judged by, and the limit for Q."""
    if rows.shape[1] > len(rows):
        rows = np.transpose(np.linalg.qr(rows.T, mode="r"))  # the same distances, in no more columns than rows
    central = least_outlying(rows, math.ceil(CENTRAL_SHARE * len(rows)))
    request = _keeping(request, _component_count(rows[central], request))
    # Folds follow the rows' lengths, and so not their order.
    folds = np.argsort(np.argsort(np.linalg.norm(rows, axis=1))) % _FOLDS
    trusted = np.isin(np.arange(len(rows)), central)
    q, q_limit = _held_out_residuals(rows, trusted, folds, request, _FIRST_ALPHA)
    trusted = _concentrated(rows, trusted, trusted | (q <= q_limit), request)
    for _ in range(_MOST_ROUNDS):
        fitted = solve(Blocks.of(rows[trusted]), request)
        q, q_limit = _held_out_residuals(rows, trusted, folds, request, FINAL_ALPHA)
        before, trusted = trusted, (distances(fitted, rows)[0] <= _t2_limit(fitted)) & (q <= q_limit)
        if np.count_nonzero(trusted) < FEWEST_ROWS // 2:
            return before, fitted.kept, q_limit
        if np.count_nonzero(trusted != before) <= _SETTLED_SHARE * len(rows):
            break
    return trusted, fitted.kept, q_limit


def _component_count(central: Array, request: SolverOptions) -> int:
    """As many as were asked for, if the rows can bear them. Whatever lies beyond them is judged by Q."""
    most = min(central.shape[1], len(central) // _ROWS_PER_COMPONENT, _MOST_COMPONENTS)
    asked = request if request.share is not None else _keeping(request, min(request.count or most, most))
    fitted = solve(Blocks.of(central), asked)
    if not fitted.rank:
        raise DataError("Three quarters of the rows are equal, so a robust fit has no variance to analyse.")
    return min(fitted.kept, fitted.rank, most)


def _held_out_residuals(
    rows: Array, trusted: Array, folds: Array, request: SolverOptions, alpha: float
) -> tuple[Array, float]:
    """Each row's Q from a fit without it, and their limit. In wide data, a row that was fitted would lie far closer."""
    from scipy.special import stdtrit

    q = np.empty(len(rows))
    for fold in range(_FOLDS):
        others = rows[trusted & (folds != fold)]
        fitted = solve(Blocks.of(others), _keeping(request, min(request.count or 1, len(others) - 1)))
        q[folds == fold] = distances(fitted, rows[folds == fold])[1]
    # The cube root of Q is nearly normal (Wilson and Hilferty, 1931).
    roots, count = np.cbrt(q[trusted]), int(trusted.sum())
    if count < _FEW_ROWS:
        # The median deviation of so few is too unsteady, and Student's t allows for the error of their own.
        centre, spread, reach = roots.mean(), roots.std(ddof=1), -stdtrit(count - 1, alpha) * (1 + 1 / count) ** 0.5
    else:
        (centre,), (spread,), reach = *centres_and_spreads(roots[:, None]), -NormalDist().inv_cdf(alpha)
    return q, max(float(centre + reach * spread) ** 3, _NO_RESIDUAL * fitted.total)


def _concentrated(rows: Array, start: Array, near: Array, request: SolverOptions) -> Array:
    """Among the rows near the subspace, those close to the scores' minimum covariance determinant, by C-steps."""
    fitted = solve(Blocks.of(rows[start]), request)
    count = min(fitted.kept, fitted.rank)
    scores, chosen, size = rows[near] @ fitted.vectors[:, :count], start[near], np.count_nonzero(start)
    for _ in range(_MOST_ROUNDS):
        t2 = distances(solve(Blocks.of(scores[chosen]), SolverOptions()), scores)[0]
        before, chosen = chosen, t2 <= np.partition(t2, size - 1)[size - 1]
        if (chosen == before).all():
            break
    from scipy.special import chdtri

    # The central rows spread less than all would, which their median makes up for.
    limit = np.median(t2) * chdtri(count, _FIRST_ALPHA) / chdtri(count, 0.5)
    trusted = near.copy()
    trusted[near] = chosen | (t2 <= limit)
    return trusted


def _t2_limit(fitted: Decomposition) -> float:
    count = max(min(fitted.kept, fitted.rank), 1)
    return t2_limit(count, max(fitted.scaling.count, count + 1), FINAL_ALPHA, new=True)
