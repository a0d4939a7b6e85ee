"""Two centred columns, their own PCA, and the lines that scenes draw over them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._views.scenes.shapes import FAINT, INK, MARGIN, Lines, segments, tick_step
from eigenlens._views.shared.captions import Label

# A line or grid this many times the view's reach fills its corners at any angle.
_PAST_CORNERS = 1.5
# The view holds this share of the points, since a far one would leave the others a speck. Of a few it holds all.
_SHOWN_SHARE, _FEW_POINTS = 0.97, 40
_ROOM_FOR_A_UNIT_VECTOR = 1.4


@dataclass(frozen=True)
class Pair:
    points: Array
    names: tuple[Label, Label] = ("x", "y")

    @cached_property
    def covariance(self) -> Array:
        return self.points.T @ self.points / (len(self.points) - 1)

    @cached_property
    def variances(self) -> Array:
        return np.linalg.eigvalsh(self.covariance)[::-1].clip(0)

    @cached_property
    def angle(self) -> float:
        """Of PC1. PC2 is a quarter turn on, so the two always form a proper rotation."""
        (xx, xy), (_, yy) = self.covariance
        return float(np.arctan2(2 * xy, xx - yy) / 2)

    @cached_property
    def directions(self) -> Array:
        return rotation(self.angle)

    @cached_property
    def reach(self) -> float:
        """Of the view."""
        return max(self.extent, _ROOM_FOR_A_UNIT_VECTOR)

    @cached_property
    def extent(self) -> float:
        radii = np.linalg.norm(self.points, axis=1)
        return MARGIN * float(np.quantile(radii, 1.0 if len(radii) <= _FEW_POINTS else _SHOWN_SHARE) or radii.max())

    def covariance_in(self, angle: float) -> Array:
        """Of the coordinates in the basis that is turned by this angle."""
        return rotation(angle).T @ self.covariance @ rotation(angle)

    def line(self, angle: float, tone: int = INK) -> Lines:
        end = _PAST_CORNERS * self.reach * rotation(angle)[:, 0]
        return Lines(np.array([[-end, end]]), tone, bold=True)

    def grid(self, matrix: Array, past_corners: bool = True) -> Lines:
        """Lines on the ticks, as the matrix maps them."""
        step = tick_step(self.reach)
        count = np.ceil(_PAST_CORNERS * self.reach / step) if past_corners else np.floor(self.reach / step)
        places = step * np.arange(-count, count + 1)
        ends = np.full(len(places), count * step)
        upright = segments(np.column_stack([places, -ends]), np.column_stack([places, ends]))
        return Lines(np.concatenate([upright, upright[..., ::-1]]) @ matrix.T, FAINT)


def rotation(angle: float) -> Array:
    """Its columns are the turned basis vectors."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
