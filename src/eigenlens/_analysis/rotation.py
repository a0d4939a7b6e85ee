"""Turning the kept components so that each loads on few columns."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._core.solvers.solve import signs
from eigenlens._errors import DataError
from eigenlens._model.model import Model, fit_of, rows_of
from eigenlens._model.results import RowResult, score_rows
from eigenlens._text.notes import Note

_MOST_SWEEPS = 2000
_PROMAX_POWER = 4


class Rotation:
    """Rotated components RC1, RC2, ..., in order of variance."""

    def __init__(self, model: Model, method: str, turn: Array, converged: bool) -> None:
        self._model, self._turn, fit = model, turn, fit_of(model)
        names = [f"RC{number + 1}" for number in range(len(turn))]
        self.method = method
        self.loadings: pd.DataFrame = fit.by_column(fit.loadings @ turn).set_axis(names, axis=1)
        # Sums of squared loadings, as R reports them. After promax they overlap, so they need not add up.
        self.variance: pd.Series = (self.loadings**2).sum().rename("variance")
        self.correlations = pd.DataFrame(np.linalg.inv(turn.T @ turn), names, names)
        unfinished = Note("not_converged", "Varimax did not converge in {sweeps:count} sweeps.", sweeps=_MOST_SWEEPS)
        self.notes = () if converged else (unfinished,)

    def transform(self, data: Any = None) -> Any:
        """Scores of unit variance on the rotated components, for new rows or the fitted ones."""
        return rotated_rows(self, data).collect()

    def __repr__(self) -> str:
        return f"{self.method} loadings\n{self.loadings.round(3)}"


def rotated_rows(rotation: Rotation, data: Any = None) -> RowResult:
    fit = fit_of(rotation._model)
    turned = fit.projection(fit.kept, whiten=True).turned(rotation._turn)
    return score_rows(rows_of(rotation._model, data), turned, rotation.loadings.columns)


def rotate(model: Model, method: Literal["varimax", "promax"] = "varimax") -> Rotation:
    """Rotate the kept loadings, with Kaiser normalisation. Varimax keeps components uncorrelated; promax does not."""
    check_choice(method, ("varimax", "promax"), "--rotate")
    fit = fit_of(model)
    if fit.kept < 2:
        raise DataError("Rotation is undefined for one component. Keep at least 2 with n_components (-k).")
    if fit.rank < fit.kept:
        raise DataError(
            f"Rotation is undefined for components without variance. Keep at most {fit.rank} with n_components (-k)."
        )
    loadings = fit.loadings / np.sqrt(fit.eigenvalues[0])
    turn, converged = _varimax(loadings)
    if method == "promax":
        simple = loadings @ turn
        oblique = np.linalg.lstsq(simple, simple * np.abs(simple) ** (_PROMAX_POWER - 1))[0]
        turn = turn @ (oblique * np.sqrt(np.linalg.inv(oblique.T @ oblique).diagonal()))
    turn = turn[:, np.argsort(-((loadings @ turn) ** 2).sum(axis=0), kind="stable")]
    return Rotation(model, method, turn * signs(loadings @ turn), converged)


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
