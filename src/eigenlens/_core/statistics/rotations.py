"""Turns of a matrix of loadings towards simple structure. The rotated loadings are the matrix times the turn."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array

MOST_SWEEPS = 2000
_PROMAX_POWER = 4
# Oblimin's gradient is this small at its end, for each root of a column, and no step is cut more often than this.
_FLAT_GRADIENT, _MOST_HALVINGS = 1e-10, 60


def _normalised(loadings: Array) -> Array:
    """Kaiser's normalisation, which gives each column the same say."""
    lengths = np.linalg.norm(loadings, axis=1)
    return loadings[lengths > 0] / lengths[lengths > 0, None]


def varimax(loadings: Array) -> tuple[Array, bool]:
    """Kaiser's (1958) best turn for each pair in turn, which cannot stall at a symmetric start as gradient steps do."""
    normalised = _normalised(loadings)
    size, count = normalised.shape
    both = np.hstack([normalised.T, np.eye(count)])  # the loadings and the turn so far, a component to a row
    seats = np.arange(count + count % 2)
    for _ in range(MOST_SWEEPS):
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


def promax(loadings: Array) -> tuple[Array, bool]:
    turn, converged = varimax(loadings)
    simple = loadings @ turn
    oblique = np.linalg.lstsq(simple, simple * np.abs(simple) ** (_PROMAX_POWER - 1))[0]
    return turn @ (oblique * np.sqrt(np.linalg.inv(oblique.T @ oblique).diagonal())), converged


def oblimin(loadings: Array) -> tuple[Array, bool]:
    """Direct oblimin with delta 0, by gradient projection from varimax (Jennrich, 2002)."""
    normalised, axes = _normalised(loadings), varimax(loadings)[0]
    (criterion, gradient), step = _quartimin(normalised, axes), 1.0
    for _ in range(MOST_SWEEPS):
        slope = float(np.linalg.norm(gradient))
        if slope <= _FLAT_GRADIENT * len(normalised) ** 0.5:
            return np.linalg.inv(axes).T, True
        for _ in range(_MOST_HALVINGS):
            moved = axes - step * gradient
            moved /= np.linalg.norm(moved, axis=0)
            found, next_gradient = _quartimin(normalised, moved)
            # Near the end the criterion falls by less than its rounding, and only the gradient still shows progress.
            if found <= criterion + np.spacing(criterion) * len(normalised):
                break
            step /= 2
        # Barzilai and Borwein's (1988) step, from the curvature just seen.
        shift, change = moved - axes, next_gradient - gradient
        curvature = float(np.vdot(shift, change))
        step = float(np.vdot(shift, shift)) / curvature if curvature > 0 else 2 * step
        axes, criterion, gradient = moved, found, next_gradient
    return np.linalg.inv(axes).T, False


def _quartimin(loadings: Array, axes: Array) -> tuple[float, Array]:
    """The sum of products of a column's squared loadings, and its gradient among axes of unit length."""
    inverse = np.linalg.inv(axes)
    pattern = loadings @ inverse.T
    squares = pattern**2
    others = squares @ (1 - np.eye(len(axes)))
    gradient = -(pattern.T @ (pattern * others) @ inverse).T
    return float((squares * others).sum() / 4), gradient - axes * (axes * gradient).sum(axis=0)
