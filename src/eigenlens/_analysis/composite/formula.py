"""How a composite index weighs the components, and so the columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._analysis.components.rotation import sorted_turn
from eigenlens._core.backend import Array
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.decomposition import Decomposition


@dataclass(frozen=True)
class Formula:
    scoring: Projection  # gives the components' own scores
    signs: Array  # (components,): -1 for one that is turned round
    parts: Array  # (components,): of the kept variance
    balance: Array  # (components,): the size of the loadings' sum, over the sum of their sizes

    @property
    def coefficients(self) -> Array:
        """Of the analysed columns, in their own units."""
        return self.scoring.forward @ (self.signs * self.parts)


@dataclass(frozen=True)
class Method:
    """All that makes a composite index of a fit, so that it can be repeated on another."""

    count: int
    rotation: str | None
    senses: Array  # (columns,): -1 where less is better
    whiten: bool

    def formula(self, fitted: Decomposition) -> Formula:
        """Negating a column only negates its loadings, so nothing is fitted again."""
        values = fitted.values[: self.count]
        loadings = structure = fitted.vectors[:, : self.count] * np.sqrt(values / values[0])
        scoring = Projection.of(fitted, self.count, self.whiten or self.rotation is not None)
        if self.rotation is not None and self.count > 1:
            turn = sorted_turn(loadings, self.rotation)[0]
            loadings, structure, scoring = loadings @ turn, loadings @ np.linalg.inv(turn).T, scoring.turned(turn)
        sums, squares = self.senses @ loadings, (structure**2).sum(axis=0)
        balance = np.abs(sums) / np.abs(loadings).sum(axis=0)
        # Loadings that cancel exactly, as those of PC2 of two columns do, must not be turned by their rounding.
        signs = np.where((sums < 0) & (balance > 1e-9), -1.0, 1.0)
        return Formula(scoring, signs, squares / squares.sum(), balance)
