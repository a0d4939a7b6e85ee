"""Anderson acceleration of a fixed-point iteration (Walker and Ni, 2011)."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array

_REMEMBERED = 15
# Plain rounds come first, until the residual is this small and the map is nearly linear.
_NEAR = 3e-2
# A step that leaves the residual this many times the least so far has gone astray.
_ASTRAY = 10.0


class Anderson:
    """Proposes the mixture of the last few results whose residuals most nearly cancel."""

    def __init__(self) -> None:
        self._results: list[Array] = []
        self._residuals: list[Array] = []
        self._least = np.inf

    def next_point(self, result: Array, residual: Array) -> Array | None:
        """None where the plain result is to be taken."""
        size = float(np.abs(residual).max())
        if size > min(_NEAR, _ASTRAY * self._least):
            self._results, self._residuals, self._least = [], [], np.inf
        self._least = min(self._least, size)
        self._results = [*self._results[-_REMEMBERED:], result]
        self._residuals = [*self._residuals[-_REMEMBERED:], residual]
        if len(self._results) < 2:
            return None
        steps = np.diff(self._residuals, axis=0)
        lengths = np.linalg.norm(steps, axis=1) + np.finfo(float).tiny
        mixture = np.linalg.lstsq(steps.T / lengths, residual, rcond=1e-8)[0] / lengths
        step = -mixture @ np.diff(self._results, axis=0)
        # A step against the plain one heads for a fixed point that repels, which the plain rounds would never reach.
        if step @ residual < 0:
            self._results, self._residuals = [result], [residual]
            return None
        return result + step
