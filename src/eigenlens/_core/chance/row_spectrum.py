"""What dependent or unequal rows are worth.

The covariance matrix of such rows behaves as that of independent rows with certain weights: the eigenvalues of the
rows' own covariance. These give the effective count, and also what one count cannot: the largest eigenvalue by chance.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array

_BINS_PER_OCTAVE = 4
_MOST_FREQUENCIES = 2000
_LEAST_LEFT = 0.1


@dataclass(frozen=True)
class RowSpectrum:
    sizes: Array  # descending, and scaled so that `sizes @ counts` is 1
    counts: Array  # how many rows have each size; they need not be whole

    @classmethod
    def of(cls, sizes: Array, counts: Array) -> RowSpectrum:
        """Near sizes are pooled, in a way that keeps their sum and their sum of squares."""
        real = (sizes > 1e-12 * sizes.max()) & (counts > 0)
        sizes, counts = sizes[real] / sizes[real].max(), counts[real]
        # The bins narrow towards the largest size, which matters most.
        bins = np.unique(np.floor(_BINS_PER_OCTAVE * np.log2((1 + 1e-6) / sizes - 1)), return_inverse=True)[1]
        sums, squares = np.bincount(bins, sizes * counts), np.bincount(bins, sizes**2 * counts)
        return cls(squares / sums / sums.sum(), sums / (squares / sums))

    @classmethod
    def equal(cls, count: float) -> RowSpectrum:
        return cls(np.array([1 / count]), np.array([float(count)]))

    @classmethod
    def of_series(cls, count: float, first: float, decay: float) -> RowSpectrum:
        """Less its mean. The autocorrelation is `first` at a lag of 1, and then falls by the factor `decay`."""
        points, share = min(round(count) - 1, _MOST_FREQUENCIES), first / decay if decay else 0.0
        slow = 1 / (1 + decay**2 - 2 * decay * np.cos(np.pi * np.arange(1, points + 1) / (points + 1)))
        return cls.of(share * slow / slow.mean() + 1 - share, np.full(points, (count - 1) / points))

    @classmethod
    def of_subjects(cls, repeats: Array, intraclass: float) -> RowSpectrum:
        """Less their mean. `repeats` is each subject's number of rows."""
        sizes = np.append(1 + (repeats - 1) * intraclass, 1 - intraclass)
        return cls.of(sizes, np.append(1 - repeats / repeats.sum(), (repeats - 1).sum()))

    @property
    def freedom(self) -> float:
        """The number of equal, independent rows that would give correlations as steady (Satterthwaite, 1946)."""
        return float(1 / (self.sizes**2 @ self.counts))

    @property
    def is_equal(self) -> bool:
        return len(self.sizes) == 1

    def times(self, other: RowSpectrum) -> RowSpectrum:
        """For two causes at once, each of which describes the same rows."""
        counts = np.outer(self.counts, other.counts / other.counts.sum())
        return RowSpectrum.of(np.outer(self.sizes, other.sizes).ravel(), counts.ravel())

    def less_one(self) -> RowSpectrum:
        """Once a mean or a component has used up a row. Each size gives in proportion to its part of the variance."""
        left = self.counts * np.maximum(1 - self.sizes, _LEAST_LEFT)
        return RowSpectrum(self.sizes / (self.sizes @ left), left)
