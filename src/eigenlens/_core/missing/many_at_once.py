"""The gaps of many small tables, such as the windows of a series, estimated at once.

Each table goes through the rounds of `imputation.py` on its own values. Its complete rows are summed only once.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.missing.imputation import gap_estimates, has_converged, noise_variance, shrinkage
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.solvers.many_at_once import ManyFits, ManyMoments, decompose

Many = TypeVar("Many", ManyMoments, "_Incomplete")

# Plain rounds of many tables are cheap, but after so many one table's accelerated rounds are cheaper.
_MOST_ROUNDS = 200


def filled_moments(
    rows: Array, weights: Array, absent: Array, request: SolverOptions, drop: bool
) -> tuple[ManyMoments, Array]:
    """With the gaps estimated, or their rows dropped; and which tables converged.

    `rows` is (tables, rows, columns), and a table that is shorter than the others ends in rows of NaN.
    """
    complete, incomplete = _parted(rows, weights, absent, drop)
    result = replace(complete, offsets=complete.offsets.copy(), scatters=complete.scatters.copy())
    converged, lengths = np.zeros(len(rows), bool), padded_length(incomplete.gaps.any(axis=2).sum(axis=1))
    for length in np.unique(lengths):
        chosen = np.flatnonzero(lengths == length)
        for some, moments in _rounds(_some(complete, chosen), _some(incomplete, chosen).cut_to(length), request):
            at = chosen[some]
            converged[at], result.offsets[at], result.scatters[at] = True, moments.offsets, moments.scatters
    return result, converged


def padded_length(lengths: Array) -> Array:
    """A power of two. Padding that depends on a table alone lets no other table change even its rounding."""
    return 2 ** np.ceil(np.log2(np.maximum(lengths, 1))).astype(int)


def _rounds(complete: ManyMoments, rows: _Incomplete, request: SolverOptions) -> Iterator[tuple[Array, ManyMoments]]:
    """The positions and moments of the tables that converge in each round."""
    active, going = np.arange(len(rows.values)), np.ones(len(rows.values), bool)
    moments, before, scaled = rows.added_to(complete), np.full(len(active), np.inf), None
    for _ in range(_MOST_ROUNDS):
        fits = decompose(moments, request, scaled)
        change = rows.refill(fits, _bases(fits, moments, request))
        moments, scaled, going = rows.added_to(complete), fits.scaled, going & fits.accurate
        done = going & has_converged(change, before)
        yield active[done], _some(moments, done)
        going, before = going & ~done, change
        if not going.any():
            return
        if 4 * going.sum() < 3 * len(going):
            complete, rows, moments = _some(complete, going), _some(rows, going), _some(moments, going)
            active, before, scaled, going = active[going], before[going], scaled[going], going[going]


def filled_rows(deviations: Array, fits: ManyFits, moments: ManyMoments, request: SolverOptions) -> Array:
    """One further row for each table, less its origin, with the gaps estimated."""
    gaps = np.isnan(deviations)
    rows = _Incomplete(np.where(gaps, 0.0, deviations)[:, None], gaps[:, None], np.ones((len(gaps), 1)))
    rows.refill(fits, _bases(fits, moments, request))
    return rows.values[:, 0]


def _some(many: Many, chosen: Array) -> Many:
    return type(many)(*(getattr(many, field.name)[chosen] for field in fields(many)))


def _parted(rows: Array, weights: Array, absent: Array, drop: bool) -> tuple[ManyMoments, _Incomplete]:
    """The complete rows as sums and products about the columns' means, and the others with their gaps at those."""
    missing = np.isnan(rows)
    gaps = missing & ~absent[:, None]
    n_gaps = np.count_nonzero(gaps, axis=2)
    usable = (n_gaps < np.count_nonzero(~absent, axis=1)[:, None]) & ~(drop & (n_gaps > 0))
    weights, known = weights * usable, ~missing & usable[:, :, None] & ~absent[:, None]
    # Measured from one of its values, a constant column is exactly zero.
    first = np.nan_to_num(np.take_along_axis(rows, known.argmax(axis=1)[:, None], axis=1))
    shifted = np.where(known, rows - first, 0.0)
    origins = first + weights[:, None] @ shifted / np.maximum(weights[:, None] @ known, np.finfo(float).tiny)
    shifted = np.where(known, rows - origins, 0.0)
    totals, whole = weights.sum(axis=1), shifted * (weights * (n_gaps == 0))[:, :, None]
    counts = np.where((weights % 1).any(axis=1), usable.sum(axis=1), totals)
    complete = ManyMoments(totals, counts, origins[:, 0], whole.sum(axis=1), whole.mT @ shifted, absent)
    partial = usable & (n_gaps > 0)
    return complete, _Incomplete(shifted, gaps & partial[:, :, None], weights * partial)


@dataclass
class _Incomplete:
    """Rows less their tables' origins. Those that only pad a table have no gaps and no weight."""

    values: Array  # (tables, rows, columns)
    gaps: Array
    weights: Array  # (tables, rows)

    def cut_to(self, length: int) -> _Incomplete:
        """So many rows of each table, with those that have gaps first."""
        at = np.arange(len(self.gaps))[:, None], np.argsort(~self.gaps.any(axis=2), axis=1, kind="stable")[:, :length]
        return _Incomplete(self.values[at], self.gaps[at], self.weights[at])

    @cached_property
    def _by_count(self) -> list[tuple[Array, Array, Array]]:
        """For each count of gaps: the tables, the rows and the columns of those gaps."""
        counts = np.count_nonzero(self.gaps, axis=2)
        places = ((count, np.nonzero(counts == count)) for count in np.unique(counts[counts > 0]))
        return [(at[0][:, None], at[1][:, None], np.nonzero(self.gaps[at])[1].reshape(-1, n)) for n, at in places]

    def refill(self, fits: ManyFits, bases: Array) -> Array:
        """Returns how far each table's estimates moved, in standard deviations."""
        standardised = (self.values - fits.centres[:, None]) / fits.scales[:, None]
        standardised[self.gaps] = 0.0
        known, change = standardised @ bases, np.zeros(len(bases))
        for table, row, columns in self._by_count:
            estimates = gap_estimates(bases[table, columns], known[table, row].mT)
            estimates = fits.centres[table, columns] + fits.scales[table, columns] * estimates
            spreads = fits.spreads[table, columns]
            moved = np.abs(estimates - self.values[table, row, columns]) / np.where(spreads > 0, spreads, np.inf)
            np.maximum.at(change, table[:, 0], moved.max(axis=1))
            self.values[table, row, columns] = estimates
        return change

    def added_to(self, complete: ManyMoments) -> ManyMoments:
        """`complete` holds sums and products in place of means and scatters."""
        weighted = self.values * self.weights[:, :, None]
        sums = complete.offsets + (self.weights[:, None] @ self.values)[:, 0]
        offsets = sums / np.where(complete.totals > 0, complete.totals, 1.0)[:, None]
        scatters = complete.scatters + weighted.mT @ self.values - sums[:, :, None] * offsets[:, None]
        return replace(complete, offsets=offsets, scatters=scatters)


def _bases(fits: ManyFits, moments: ManyMoments, request: SolverOptions) -> Array:
    """As an Imputer's."""
    kept, widths = request.count or 1, np.count_nonzero(~moments.absent, axis=1)
    ranks = np.clip(widths - 1, 0, kept)
    used = np.arange(fits.values.shape[1]) < ranks[:, None]
    following, discarded = fits.values[np.arange(len(ranks)), ranks], fits.values.sum(axis=1, where=~used)
    noise = noise_variance(following, discarded, moments.counts, widths, ranks)
    shrunk = shrinkage(np.maximum(fits.values[:, :kept], np.finfo(float).tiny), noise[:, None])
    return fits.vectors[:, :, :kept] * np.sqrt(shrunk * used[:, :kept] * fits.accurate[:, None])[:, None]
