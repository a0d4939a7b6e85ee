"""Which components of a curve are its level, slope and curvature."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from eigenlens._core.backend import Array

SHAPES = ("level", "slope", "curvature")
# A direction has a shape if the cosine between them is at least this.
_LEAST_MATCH = 0.65
# With more of its length in one maturity than this, a direction is that maturity's own noise.
_LARGEST_ENTRY, _FEWEST_FOR_NOISE = 0.9, 4


@dataclass(frozen=True)
class Shape:
    component: int
    sign: float  # times the direction, it raises the level, steepens the curve or lifts the belly


def curve_shapes(directions: Array) -> dict[str, Shape]:
    """The rows of `directions` are in order of maturity. The names go where their matches add up to most."""
    cosines = _matches(directions)
    if len(directions) >= _FEWEST_FOR_NOISE:
        cosines[:, np.abs(directions).max(axis=0) > _LARGEST_ENTRY] = 0.0
    matches = np.where(np.abs(cosines) >= _LEAST_MATCH, np.abs(cosines), 0.0)
    shapes, components = range(len(matches)), range(max(matches.shape))
    matches = np.pad(matches, [(0, 0), (0, len(components) - matches.shape[1])])
    best = max(permutations(components, len(shapes)), key=lambda chosen: matches[shapes, chosen].sum())
    return {SHAPES[at]: Shape(k, float(np.sign(cosines[at, k]))) for at, k in enumerate(best) if matches[at, k]}


def _matches(directions: Array) -> Array:
    """(shapes, components): the signed cosine with the closest form of each shape."""
    even = np.linspace(0, 1, len(directions))
    cosines, weightings = _cosines(directions, np.ones(len(even)), even), [np.ones(len(even))]
    if np.abs(cosines[0]).max() >= _LEAST_MATCH:
        # Maturities that hardly move with the level, as short rates do near zero, have little say in the other shapes.
        weightings.append(np.abs(directions[:, np.abs(cosines[0]).argmax()]))
    for weights in weightings:
        # The belly may lie in the middle of the maturities, or nearer the short end.
        for along, shapes in ((even, slice(1, None)), (np.sqrt(even), slice(2, None))):
            other = _cosines(directions, weights, along)[shapes]
            cosines[shapes] = np.where(np.abs(other) > np.abs(cosines[shapes]), other, cosines[shapes])
    return cosines


def _cosines(directions: Array, weights: Array, along: Array) -> Array:
    """(shapes, components): with a constant, a rising line and an arch, each weighted and freed of those before."""
    ideals, triangle = np.linalg.qr(np.column_stack([weights, weights * along, -weights * along**2]))
    return (ideals * np.sign(triangle.diagonal())).T @ directions
