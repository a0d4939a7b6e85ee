"""Turning the kept components so that each loads on few columns."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.solve import signs
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.results import RowResult
from eigenlens._model.state import State
from eigenlens._text.notes import Note

_MOST_SWEEPS = 2000
_PROMAX_POWER = 4


class Rotation:
    """Rotated components RC1, RC2, ..., in order of variance."""

    def __init__(self, state: State, method: str, turn: Array, converged: bool) -> None:
        self._state, self._turn = state, turn
        names = [f"RC{number + 1}" for number in range(len(turn))]
        self.method = method
        self.loadings: pd.DataFrame = state.by_column(state.loadings @ turn).set_axis(names, axis=1)
        # Sums of squared loadings, as R reports them. After promax they overlap, so they need not add up.
        self.variance: pd.Series = (self.loadings**2).sum().rename("variance")
        self.correlations = pd.DataFrame(np.linalg.inv(turn.T @ turn), names, names)
        self.notes = (
            () if converged else (Note("not_converged", f"Varimax did not converge in {_MOST_SWEEPS:,} sweeps."),)
        )

    def transform(self, data: Any = None) -> Any:
        """Scores of unit variance on the rotated components, for new rows or the fitted ones."""
        state, back = self._state, np.linalg.inv(self._turn).T
        white = Projection.of(state.fitted, state.kept, whiten=True)
        turned = Projection(
            white.centre, white.forward @ back, white.bias @ back, self._turn.T @ white.backward, white.spread
        )
        return RowResult(
            state.rows(data), lambda table: turned.scores(table.values), self.loadings.columns, state.request.memory
        ).collect()

    def __repr__(self) -> str:
        return f"{self.method} loadings\n{self.loadings.round(3)}"


def rotate(model: Model, method: Literal["varimax", "promax"] = "varimax") -> Rotation:
    """Rotate the kept loadings, with Kaiser normalisation. Varimax keeps components uncorrelated; promax does not."""
    check_choice(method, ("varimax", "promax"), "--rotate")
    state = state_of(model)
    if state.kept < 2:
        raise DataError("Rotation is undefined for one component. Keep at least 2 with n_components (-k).")
    if state.fitted.rank < state.kept:
        raise DataError(
            f"Rotation is undefined for components without variance. Keep at most {state.fitted.rank} with n_components"
            " (-k)."
        )
    loadings = state.loadings / np.sqrt(state.fitted.values[0])
    turn, converged = _varimax(loadings)
    if method == "promax":
        simple = loadings @ turn
        oblique = np.linalg.lstsq(simple, simple * np.abs(simple) ** (_PROMAX_POWER - 1))[0]
        turn = turn @ (oblique * np.sqrt(np.linalg.inv(oblique.T @ oblique).diagonal()))
    turn = turn[:, np.argsort(-((loadings @ turn) ** 2).sum(axis=0), kind="stable")]
    return Rotation(state, method, turn * signs(loadings @ turn), converged)


def _varimax(loadings: Array) -> tuple[Array, bool]:
    """Kaiser's (1958) best turn for each pair in turn, which cannot stall at a symmetric start as gradient steps do."""
    lengths = np.linalg.norm(loadings, axis=1)
    normalised = loadings[lengths > 0] / lengths[lengths > 0, None]
    size, count = normalised.shape
    both = np.hstack([normalised.T, np.eye(count)])  # the loadings and the turn so far, a component to a row
    seats = np.arange(count + count % 2)
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        # A round-robin: each round turns disjoint pairs at once.
        for _ in range(len(seats) - 1):
            pairs = np.stack([seats[: len(seats) // 2], seats[: len(seats) // 2 - 1 : -1]])
            first, second = pairs[:, (pairs < count).all(axis=0)]
            x, y = both[first], both[second]
            squares = (x[:, :size] + 1j * y[:, :size]) ** 2
            pull = (squares**2).sum(axis=1) - squares.sum(axis=1) ** 2 / size
            angles = np.where(np.abs(pull) > 1e-12 * size, np.angle(pull) / 4, 0.0)[:, None]
            both[first], both[second] = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
            largest = max(largest, float(np.abs(angles).max()))
            seats[1:] = np.roll(seats[1:], 1)
        if largest < 1e-11:
            return both[:, size:].T, True
    return both[:, size:].T, False
