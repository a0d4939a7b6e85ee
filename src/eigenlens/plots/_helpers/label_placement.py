"""Labels that keep off the points, the arrows and each other, and that leave no doubt whose they are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb

from eigenlens._core.backend import Array
from eigenlens._views.shared.captions import Label
from eigenlens.plots._helpers.style import ink, mixed, paper

# All lengths are in points. A label may stand at each of these gaps from its anchor, in each of these directions.
_GAPS = np.array([1, 4, 8, 13, 19, 26, 35, 46, 60, 80, 105, 140])
_TURNS = np.radians(np.arange(-160, 181, 20))
_PADDING, _MARGIN = 0.9, 2.0
_LEADER_FROM = 4.5
_ALONG_LEADER = np.linspace(0.15, 0.85, 6)[:, None]
# What each fault is worth, in points of distance from the anchor.
_ON_LABEL, _ON_POINT, _ON_ARROW, _CROSSED_LEADER, _ON_OUTLINE, _LEADER = 1e4, 300.0, 60.0, 25.0, 9.0, 6.0
_IN_DOUBT, _OUT_OF_ORDER = 18.0, 40.0
_NEIGHBOURING = np.cos(np.radians(35))
# Among so many points, an arrow's label does better on one of them than far from its arrow.
_CLOUD, _ON_POINT_OF_CLOUD = 100, 30.0
_TURNED_FROM_POINT, _TURNED_FROM_ARROW = 1.5, 9.0  # for each radian
_ROUNDS = 3
# Text must differ from the background by this much in lightness.
_LEAST_CONTRAST = 0.5


@dataclass(frozen=True)
class Tag:
    label: Label
    anchor: Array  # in the data's coordinates
    colour: Any
    size: float
    on_arrow: bool = False


class SpacedLabels(Artist):
    """All the labels of one Axes, placed each time the figure is drawn so that they suit its final size."""

    def __init__(
        self, ax: Axes, tags: Sequence[Tag], points: Array, radius: float, outlines: Sequence[Array] = ()
    ) -> None:
        super().__init__()
        self._outlines = np.vstack([np.empty((0, 2)), *outlines])
        self._ax, self.tags, self._points, self._radius = ax, tags, points, radius
        backing = {"boxstyle": "square,pad=0.05", "facecolor": paper(), "edgecolor": "none", "alpha": 0.6}
        style: Any = {"ha": "center", "va": "center", "bbox": backing, "in_layout": False, "zorder": 6}
        colours = [legible(tag.colour) for tag in tags]
        self.texts = [
            ax.text(tag.anchor[0], tag.anchor[1], str(tag.label), fontsize=tag.size, color=colour, **style)
            for tag, colour in zip(tags, colours, strict=True)
        ]
        self.leaders = LineCollection(
            [],
            colors=colours,
            linewidths=[0.7 if tag.on_arrow else 0.45 for tag in tags] or 0,
            zorder=5,
            in_layout=False,
        )
        self.leaders.set_linestyle([":" if tag.on_arrow else "-" for tag in tags] or "-")
        ax.add_collection(self.leaders, autolim=False)
        self.set(zorder=-1, in_layout=False)  # drawn first, to move the labels before they are
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        if not self.tags:
            return
        pixels, to_screen = renderer.points_to_pixels(1.0), self._ax.transData
        anchors = to_screen.transform([tag.anchor for tag in self.tags]) / pixels
        on_arrow = np.array([tag.on_arrow for tag in self.tags])
        scene = _Scene(
            self._ax.bbox.get_points() / pixels,
            to_screen.transform(self._points) / pixels,
            self._radius,
            to_screen.transform((0, 0)) / pixels,
            anchors[on_arrow],
            to_screen.transform(self._outlines) / pixels,
        )
        halves = np.array([text.get_window_extent(renderer).size for text in self.texts]) / pixels / 2 + _PADDING
        centres, leaders = _arranged(
            [scene.places(*tag) for tag in zip(anchors, halves, on_arrow, strict=True)], halves
        )
        for text, centre in zip(self.texts, centres, strict=True):
            text.set_position(tuple(to_screen.inverted().transform(centre * pixels)))
        self.leaders.set_segments([to_screen.inverted().transform(ends * pixels) for ends in leaders])


@dataclass(frozen=True)
class _Places:
    """Where one label could stand, whatever the others do."""

    centres: Array  # (places, 2)
    leaders: Array  # (places, 2, 2); NaN where none is needed
    costs: Array
    # Seen from the origin: the angles of the anchor and of each place. NaN unless the label is an arrow's.
    angle: float
    angles: Array


class _Scene:
    """What the labels must avoid."""

    def __init__(self, frame: Array, points: Array, radius: float, origin: Array, tips: Array, outlines: Array) -> None:
        self._frame, self._radius, self._origin = frame + np.array([[_MARGIN], [-_MARGIN]]), radius, origin
        self._is_cloud = len(points) >= _CLOUD
        along = np.linspace(0, 1, 1 + int(np.ptp(frame, axis=0).max() / 4))[:, None, None]
        self._points = _Counter(frame, points)
        self._shafts = _Counter(frame, (origin + along * (tips - origin)).reshape(-1, 2))
        self._outlines, self._tips = _Counter(frame, outlines), tips

    def places(self, anchor: Array, half: Array, on_arrow: bool) -> _Places:
        outward = np.arctan2(*(anchor - self._origin)[::-1])
        angles, angle = outward + _TURNS, outward if on_arrow else np.nan
        headings, clearance = np.column_stack([np.cos(angles), np.sin(angles)]), 1.0 if on_arrow else self._radius
        reach = 1 / np.abs(headings / (half + clearance)).max(axis=1)
        centres = (anchor + headings * (reach + _GAPS[:, None])[..., None]).reshape(-1, 2)
        centres = centres.clip(self._frame[0] + half, np.maximum(self._frame[1] - half, self._frame[0] + half))
        nearest = anchor.clip(centres - half, centres + half)
        distance = np.linalg.norm(nearest - anchor, axis=1)
        far, in_doubt = distance - clearance > _LEADER_FROM, self._in_doubt(centres, half, distance, on_arrow)
        needs_leader = far | in_doubt
        covered, crossed = self._points.within(centres, half + self._radius), self._shafts.within(centres, half)
        costs = (
            distance
            + np.tile(np.abs(_TURNS), len(_GAPS)) * (_TURNED_FROM_ARROW if on_arrow else _TURNED_FROM_POINT)
            + _LEADER * far
            + _IN_DOUBT * (in_doubt & ~far)  # a leader would be too short to see
            + (_ON_POINT_OF_CLOUD if on_arrow and self._is_cloud else _ON_POINT) * np.log2(1 + covered)
            + _ON_ARROW * (crossed > 0)
            + _ON_OUTLINE * (self._outlines.within(centres, half + _PADDING) > 0)
        )
        ends = np.stack([np.broadcast_to(anchor, nearest.shape), nearest], axis=1)
        return _Places(
            centres,
            np.where(needs_leader[:, None, None], ends, np.nan),
            costs,
            angle,
            np.arctan2(*(centres - self._origin).T[::-1]),
        )

    def _in_doubt(self, centres: Array, half: Array, distance: Array, on_arrow: bool) -> Array:
        """Whether another point, or another arrow's tip, is about as near to the label as its own."""
        reach = half + distance[:, None] + 2 * _PADDING
        if on_arrow:
            return (np.abs(centres[:, None] - self._tips) <= reach[:, None]).all(axis=2).sum(axis=1) > 1
        return self._points.within(centres, reach) > 1


class _Counter:
    """Counts the spots in any box at once, from running sums on a grid of one point."""

    def __init__(self, frame: Array, spots: Array) -> None:
        self._corner, self._cells = frame[0], np.ceil(np.ptp(frame, axis=0)).astype(int) + 1
        counts = np.zeros(self._cells + 1)
        inside = spots[((spots >= frame[0]) & (spots <= frame[1])).all(axis=1)]
        np.add.at(counts, tuple((inside - self._corner).astype(int).T + 1), 1)
        self._sums = counts.cumsum(axis=0).cumsum(axis=1)

    def within(self, centres: Array, half: Array) -> Array:
        (left, bottom), (right, top) = (
            np.round(corner - self._corner).astype(int).clip(0, self._cells).T
            for corner in (centres - half, centres + half)
        )
        return self._sums[right, top] - self._sums[left, top] - self._sums[right, bottom] + self._sums[left, bottom]


def _arranged(options: Sequence[_Places], halves: Array) -> tuple[Array, Array]:
    """Each label in turn takes its best place, given the others'. Later rounds let the first ones make room."""
    centres, leaders = np.full((len(options), 2), np.nan), np.full((len(options), 2, 2), np.nan)
    tip_angles, label_angles = np.array([places.angle for places in options]), np.full(len(options), np.nan)
    for number in np.tile(np.arange(len(options)), _ROUNDS):
        places, half = options[number], halves[number]
        centres[number], leaders[number] = np.nan, np.nan
        overlaps = _inside(places.centres, centres, halves + half)
        on_leaders = _inside(places.centres, _along(leaders).reshape(-1, 2), half).any(axis=1)
        through_labels = _inside(_along(places.leaders).reshape(-1, 2), centres, halves).any(axis=1)
        crossings = on_leaders.astype(int) + through_labels.reshape(len(places.centres), -1).any(axis=1)
        # The labels of neighbouring arrows should come in the order of the arrows.
        neighbours = np.flatnonzero(np.cos(places.angle - tip_angles) > _NEIGHBOURING)
        order = np.sin(places.angle - tip_angles[neighbours])
        swaps = (order * np.sin(places.angles[:, None] - label_angles[neighbours]) < 0).sum(axis=1)
        costs = places.costs + _ON_LABEL * overlaps.sum(axis=1) + _CROSSED_LEADER * crossings + _OUT_OF_ORDER * swaps
        best = int(costs.argmin())
        centres[number], leaders[number] = places.centres[best], places.leaders[best]
        label_angles[number] = places.angles[best]
    return centres, leaders


def _inside(spots: Array, centres: Array, halves: Array) -> Array:
    """(spots, boxes). NaN is in no box."""
    across, up = (np.abs(spots[:, None, axis] - centres[:, axis]) < halves[..., axis] for axis in (0, 1))
    return across & up


def _along(leaders: Array) -> Array:
    return leaders[:, :1] + _ALONG_LEADER * (leaders[:, 1:] - leaders[:, :1])


def legible(colour: Any) -> Any:
    """The colour itself or, if it is too like the background to read, a deeper shade of it."""
    own, behind, text = (np.dot(to_rgb(each), (0.299, 0.587, 0.114)) for each in (colour, paper(), ink()))
    lacking = _LEAST_CONTRAST - abs(own - behind)
    return (
        mixed(colour, ink(), min(lacking / (abs(text - own) or 1.0), 1.0)) if lacking > _LEAST_CONTRAST / 4 else colour
    )
