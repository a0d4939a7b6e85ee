"""Which cells of a row are least like what its other cells predict."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.solvers.decomposition import Decomposition

# The whole covariance is used from so many rows for each column. With fewer, its small eigenvalues are mostly chance.
_ROWS_A_COLUMN = 3
# An exact relation among the columns is taken to hold within this share of the largest eigenvalue.
_EXACT = 1e-10
# A cell is at fault if ordinary rows have one so far from its prediction this rarely.
_RARELY = 0.05
# A rival must be about a third as likely; the difference of the squared deviations is twice the log of that ratio.
_RIVAL_MARGIN = 2.2
_MOST_RIVALS = 2


@dataclass(frozen=True)
class Faults:
    """Each maps a column to how far its cell lies from the prediction, in standardised units."""

    cells: dict[int, float]  # the worst first, and each later one once the earlier are set aside
    rivals: dict[int, float]  # any of which would explain the row about as well as the first cell does
    sure: bool  # even the first may be within chance
    corrected: Array  # the row with those cells at their predictions


@dataclass(frozen=True)
class CellJudge:
    """The covariance is B·Bᵀ + σ²·I: all of it if the rows allow, and otherwise the kept components and equal noise."""

    fitted: Decomposition

    @cached_property
    def _whole(self) -> bool:
        scaling = self.fitted.scaling
        width = int(np.count_nonzero(scaling.spread))
        return not scaling.categories and len(self.fitted.values) >= width and scaling.n_rows >= _ROWS_A_COLUMN * width

    @cached_property
    def _parts(self) -> tuple[Array, float]:
        fitted, width = self.fitted, int(np.count_nonzero(self.fitted.scaling.spread))
        count = min(width - 1 if self._whole else fitted.kept, fitted.rank)
        rest = (
            fitted.values[count]
            if self._whole
            else (fitted.total - fitted.values[:count].sum()) / max(width - count, 1)
        )
        noise = max(float(rest), _EXACT * fitted.values[0])
        return fitted.vectors[:, :count] * np.sqrt(np.maximum(fitted.values[:count] - noise, 0.0)), noise

    @cached_property
    def _basis(self) -> Array:
        loadings, noise = self._parts
        return loadings / np.sqrt((loadings**2).sum(axis=0) + noise)

    def _basis_without(self, gaps: Array) -> Array:
        """U, where the precision of the measured cells is (I - U·Uᵀ) / σ²."""
        if not gaps.any() or not self._basis.size:
            return self._basis
        loadings, noise = self._parts
        vectors, lengths, _ = np.linalg.svd(loadings * ~gaps[:, None], full_matrices=False)
        return vectors * (lengths / np.sqrt(lengths**2 + noise))

    def faults(self, row: Array, gaps: Array, weight: float, most: int) -> Faults:
        """`row` is standardised, and had this weight in the fit. A fitted row is judged without its own part."""
        scaling, noise, basis = self.fitted.scaling, self._parts[1], self._basis_without(gaps)
        free, measured = ~gaps & (scaling.spread > 0), np.where(gaps, 0.0, row)
        pull, diagonal = (measured - basis @ (measured @ basis)) / noise, (1 - (basis**2).sum(axis=1)) / noise
        updates: list[tuple[Array, float]] = []  # each adds its vector's square, times its factor, to the precision
        if self._whole and 0 < weight < scaling.divisor / 2:  # Sherman and Morrison's formula
            stretch = scaling.count / (scaling.count - weight) if scaling.centre.any() else 1.0
            part = weight * stretch / scaling.divisor
            rest = max(1 - part * float(measured @ pull), _EXACT)
            updates.append((pull, part / rest))
            pull, diagonal = pull * stretch / rest, diagonal + pull**2 * part / rest
        limit = NormalDist().inv_cdf(_RARELY / 2 / max(int(free.sum()), 1)) ** 2
        cells: dict[int, float] = {}
        rivals, sure, corrected = {}, False, row.copy()
        while free.any() and len(cells) < most:
            diagonal = np.maximum(diagonal, _EXACT / self.fitted.values[0])
            squares = np.where(free, pull**2 / diagonal, -np.inf)
            at = int(squares.argmax())
            if cells and squares[at] <= limit:
                break
            column = (np.eye(1, len(row), at)[0] - basis @ basis[at]) / noise
            column += sum(factor * vector[at] * vector for vector, factor in updates)
            cells[at] = pull[at] / diagonal[at]
            after, narrower = pull - cells[at] * column, diagonal - column**2 / diagonal[at]
            if len(cells) == 1:
                sure, free[at] = bool(squares[at] > limit), False
                close = (
                    free
                    & (squares >= squares[at] * (1 - 1e-6) - _RIVAL_MARGIN)
                    & (after**2 <= limit * np.abs(narrower) + 1e-6 * pull**2)
                )
                order = [other for other in np.argsort(-squares)[: _MOST_RIVALS + 1].tolist() if close[other]]
                rivals = {other: pull[other] / diagonal[other] for other in order[:_MOST_RIVALS] if sure}
            updates.append((column, -1 / diagonal[at]))
            pull, diagonal, free[at] = after, narrower, False
            corrected[at] -= cells[at]
        return Faults(cells, rivals, sure, corrected)
