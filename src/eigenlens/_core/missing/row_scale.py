"""Gaps in a row that is to be brought to one total, length, mean or deviation, which its gaps keep from being known.

The normalised rows are modelled by probabilistic PCA (Tipping and Bishop, 1999). A row x becomes a·x + b, with the a
and b under which its measured cells are likeliest. Its gaps are estimated there, and brought back.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.missing.imputation import Imputer

_HIGHEST_RANK, _MOST_NUMBERS = 10, 100_000
# A rank that came too soon would take the first, poor estimates for a component, and keep them.
_SHARES_OF_RANK = (0, 0, 0, 0.5, 0.5, 1, 1, 1, 1)
_LEAST_NOISE = 1e-6


@dataclass(frozen=True, eq=False)
class NormalisedRows:
    imputer: Imputer  # in float32, as it is saved
    noise: float

    @classmethod
    def learned_from(
        cls, values: Array, normalised: Callable[[Array], Array], stretch: bool, shift: bool
    ) -> NormalisedRows | None:
        """Each round completes the rows, normalises them and fits them again. None if they are too few."""
        (n_rows, width), gaps = values.shape, np.isnan(values)
        rank = min(_HIGHEST_RANK, width // 2, n_rows // 3, _MOST_NUMBERS // width)
        means = np.nansum(values, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        completed, fitted = np.where(gaps, means, values), None
        for share in _SHARES_OF_RANK if gaps.any() else (1,):
            completed = completed if fitted is None else fitted.completed(values, stretch, shift)
            rows = normalised(completed)
            rows = rows[np.isfinite(rows).all(axis=1)]
            if len(rows) < 2 or not np.ptp(rows, axis=0).any():
                return None
            fitted = cls._of(rows, int(share * rank))
        return fitted

    @classmethod
    def _of(cls, rows: Array, rank: int) -> NormalisedRows:
        centre, spread = rows.mean(axis=0), rows.std(axis=0)
        scale = np.maximum(spread, np.median(spread[spread > 0]) / 100)
        _, singular, directions = np.linalg.svd((rows - centre) / scale, full_matrices=False)
        values = singular**2 / len(rows)
        noise = max(float(values[rank:].sum()) / (rows.shape[1] - rank), _LEAST_NOISE)
        basis = directions[:rank].T * np.sqrt(np.clip(1 - noise / values[:rank], 0, 1 - 10 * _LEAST_NOISE))
        return cls(Imputer(*(part.astype(np.float32).astype(float) for part in (centre, scale, basis))), noise)

    def completed(self, values: Array, stretch: bool, shift: bool) -> Array:
        """`stretch` and `shift` say whether a and b are free. A row that tells neither keeps its gaps."""
        centre, scale, basis = self.imputer.centre, self.imputer.scale, self.imputer.basis
        gaps, plain = np.isnan(values), Imputer(np.zeros(len(centre)), np.ones(len(centre)), basis)
        # The standardised row is a·own + b·ones − mean, and filling gaps is linear in it.
        own, ones, mean = (plain.fill(np.where(gaps, np.nan, part / scale)) for part in (values, 1.0, centre))
        product = partial(_product, basis)
        along_own, along_mean = (product(ones, part) / product(ones, ones) * shift for part in (own, mean))
        own, mean, factor = own - along_own * ones, mean - along_mean * ones, np.ones((len(values), 1))
        if stretch:
            square, cross, count = product(own, own), product(own, mean), (~gaps).sum(axis=1, keepdims=True) - shift
            factor = (cross + np.sqrt(cross**2 + 4 * square * count * self.noise)) / (2 * square)
        offset = along_mean - factor * along_own
        estimates = (centre + scale * (factor * own - mean) - offset) / factor
        return np.where(gaps & np.isfinite(estimates), estimates, values)


def _product(basis: Array, left: Array, right: Array) -> Array:
    """By row, under the inverse of the covariance, times the noise."""
    return (left * right).sum(axis=1, keepdims=True) - ((left @ basis) * (right @ basis)).sum(axis=1, keepdims=True)
