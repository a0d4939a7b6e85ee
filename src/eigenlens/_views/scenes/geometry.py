"""The scenes that play on two columns. The numbers given to `_phase` are each movement's start and end."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.captions import Label
from eigenlens._views.scenes.frames import BLUE, FAINT, GREEN, INK, MARGIN, ORANGE, PINK, Frame, segments
from eigenlens._views.terms import component_name

_PRINCIPAL = component_name(0), component_name(1)
_SQUARED_ERROR = Message("squared error (mean)")
# A line or grid this many times the view's reach fills its corners at any angle.
_PAST_CORNERS = 1.5
_GRID_LINES, _WIDE_GRID_LINES = 9, 13
_CIRCLE_POINTS = 48
_ON_PC1 = 0.01  # radians


@dataclass(frozen=True)
class Pair:
    """Two centred columns and their own PCA."""

    points: Array
    names: tuple[Label, Label] = ("x", "y")

    @property
    def covariance(self) -> Array:
        return self.points.T @ self.points / (len(self.points) - 1)

    @property
    def variances(self) -> Array:
        return np.linalg.eigvalsh(self.covariance)[::-1].clip(0)

    @property
    def angle(self) -> float:
        """Of PC1. PC2 is a quarter turn on, so the two always form a proper rotation."""
        (xx, xy), (_, yy) = self.covariance
        return float(np.arctan2(2 * xy, xx - yy) / 2)

    @property
    def reach(self) -> float:
        return MARGIN * float(np.linalg.norm(self.points, axis=1).max())


def rotation(angle: float) -> Array:
    """Its columns are the turned basis vectors."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _phase(progress: float, start: float, stop: float) -> float:
    """0 before `start`, 1 after `stop`, and eased between."""
    along = min(max((progress - start) / (stop - start), 0.0), 1.0)
    return along * along * (3 - 2 * along)


def _through_origin(direction: Array, reach: float) -> Array:
    end = _PAST_CORNERS * reach * direction
    return np.array([[-end, end]])


def _grid(matrix: Array, reach: float, count: int = _GRID_LINES) -> Array:
    steps, ends = np.linspace(-reach, reach, count), np.full(count, reach)
    upright = segments(np.column_stack([steps, -ends]), np.column_stack([steps, ends]))
    return np.concatenate([upright, upright[..., ::-1]]) @ matrix.T


def _wide_grid(axes: Array, reach: float) -> Array:
    return _grid(axes, _PAST_CORNERS * reach, _WIDE_GRID_LINES)


def _basis_arrows(axes: Array, length: float, names: tuple[Label, Label]) -> tuple[tuple[int, Label, Array], ...]:
    return (ORANGE, names[0], length * axes[:, 0]), (GREEN, names[1], length * axes[:, 1])


def basis(pair: Pair, progress: float) -> Frame:
    """The same two steps twice: along the columns, then along the components."""
    names: tuple[Label, Label]
    if progress < 0.5:
        along, axes, names = 2 * progress, rotation(0.0), pair.names
    else:
        along, axes, names = 2 * progress - 1, rotation(pair.angle), _PRINCIPAL
    first, second = _phase(along, 0.05, 0.4), _phase(along, 0.45, 0.8)
    coordinates = pair.points @ axes
    corners = np.outer(first * coordinates[:, 0], axes[:, 0])
    places = corners + np.outer(second * coordinates[:, 1], axes[:, 1])
    if along > 0.42:
        caption = Message("Each point is a step along {x}, then a step along {y}.", x=names[0], y=names[1])
    else:
        caption = Message("Each point is a step along {x}…", x=names[0])
    lines = ((FAINT, _wide_grid(axes, pair.reach)), (GREEN, segments(corners, places)))
    readout = tuple(
        (Message("variance along {axis}", axis=name), float(variance))
        for name, variance in zip(names, coordinates.var(axis=0, ddof=1), strict=True)
    )
    return Frame(caption, places, lines=lines, arrows=_basis_arrows(axes, 0.6 * pair.reach, names), readout=readout)


def projection(pair: Pair, progress: float) -> Frame:
    drop, flatten = _phase(progress, 0.15, 0.5), _phase(progress, 0.6, 0.92)
    direction, turn = rotation(pair.angle)[:, 0], rotation(-flatten * pair.angle)
    feet = np.outer(pair.points @ direction, direction)
    places = pair.points + drop * (feet - pair.points)
    squeeze = turn @ (np.eye(2) - drop * (np.eye(2) - np.outer(direction, direction)))
    if progress < 0.57:
        caption = Message("Each point drops onto PC1. What it loses on the way is its error.")
    else:
        caption = Message("The plane has become a number line: one score for each row.")
    lines = (
        (FAINT, _grid(squeeze, pair.reach)),
        (ORANGE, segments(places, feet) @ turn.T),
        (INK, _through_origin(turn @ direction, pair.reach)),
    )
    readout = ((Message("variance kept"), float(pair.variances[0])), (_SQUARED_ERROR, float(pair.variances[1])))
    return Frame(caption, places @ turn.T, lines=lines, readout=readout, axes_shown=flatten == 0)


def sweep(pair: Pair, progress: float) -> Frame:
    """Half a turn shows every line once. It starts and ends on PC1."""
    angle = pair.angle + np.pi * _phase(progress, 0.0, 0.95)
    axes = rotation(angle)
    along, across = (pair.points @ axes).T
    variance, error = (float(part @ part) / (len(part) - 1) for part in (along, across))
    if abs(np.sin(angle - pair.angle)) < _ON_PC1:
        caption = Message("This line is PC1: the most variance, and so the least squared error.")
    else:
        caption = Message("As the line turns, what the variance loses the squared error gains.")
    lines = (
        (ORANGE, segments(pair.points, np.outer(along, axes[:, 0]))),
        (INK, _through_origin(axes[:, 0], pair.reach)),
    )
    readout = (
        (Message("angle (degrees)"), float(np.degrees(angle) % 180)),
        (Message("variance"), variance),
        (_SQUARED_ERROR, error),
        (Message("sum"), variance + error),
    )
    return Frame(caption, pair.points, lines=lines, readout=readout)


def covariance(pair: Pair, progress: float) -> Frame:
    count = round(len(pair.points) * _phase(progress, 0.0, 0.9) ** 2)
    products, counted = pair.points.prod(axis=1) / (len(pair.points) - 1), np.arange(len(pair.points)) < count
    positive, negative = counted & (products >= 0), counted & (products < 0)
    tones = np.select([positive, negative], [ORANGE, BLUE], FAINT)
    readout = (
        (Message("positive"), float(products[positive].sum())),
        (Message("negative"), float(products[negative].sum())),
        (Message("covariance"), float(products[counted].sum())),
    )
    caption = Message(
        "Each rectangle is a product of two deviations: orange if positive, blue if negative. Their mean is the"
        " covariance."
    )
    boxes = ((ORANGE, pair.points[positive]), (BLUE, pair.points[negative]))
    return Frame(caption, pair.points, tones, boxes=boxes, readout=readout)


def decorrelation(pair: Pair, progress: float) -> Frame:
    turned = _phase(progress, 0.08, 0.88)
    axes = rotation(turned * pair.angle)
    seen = axes.T @ pair.covariance @ axes
    if turned < 1:
        caption = Message("The basis turns, and the covariance of the coordinates shrinks.")
        names = Message("first"), Message("second")
    else:
        caption = Message(
            "On the principal axes the covariance is zero: the scores are uncorrelated, though not always independent."
        )
        names = _PRINCIPAL
        seen[0, 1] = 0  # only rounding error is left
    readout = (
        (Message("covariance"), float(seen[0, 1])),
        (Message("first variance"), float(seen[0, 0])),
        (Message("second variance"), float(seen[1, 1])),
    )
    lines, arrows = ((FAINT, _wide_grid(axes, pair.reach)),), _basis_arrows(axes, 0.7 * pair.reach, names)
    return Frame(caption, pair.points, lines=lines, arrows=arrows, readout=readout)


def stretch_matrix(pair: Pair, progress: float) -> tuple[Array, Message]:
    """The map so far. The covariance matrix is divided by its mean eigenvalue, so that it keeps the picture's size."""
    factors, axes = pair.variances / pair.variances.mean(), rotation(pair.angle)
    if progress < 0.4:
        direct = np.eye(2) + _phase(progress, 0.03, 0.3) * ((axes * factors) @ axes.T - np.eye(2))
        return direct, Message(
            "The covariance matrix, rescaled to fit, maps the grid. Its eigenvectors only stretch; any other vector"
            " also turns."
        )
    there, pull, back = _phase(progress, 0.44, 0.58), _phase(progress, 0.62, 0.76), _phase(progress, 0.8, 0.94)
    matrix = rotation(back * pair.angle) @ np.diag(1 + pull * (factors - 1)) @ rotation(-there * pair.angle)
    if progress < 0.6:
        step = Message("rotate the eigenvectors onto the axes")
    elif progress < 0.78:
        step = Message("stretch each axis by its eigenvalue")
    else:
        step = Message("rotate back")
    return matrix, Message("The same map in three steps: {step}.", step=step)


def stretch(pair: Pair, progress: float) -> Frame:
    (matrix, caption), size = stretch_matrix(pair, progress), 0.42 * pair.reach
    around = np.linspace(0, 2 * np.pi, _CIRCLE_POINTS, endpoint=False)
    circle = size * np.column_stack([np.cos(around), np.sin(around)]) @ matrix.T
    other = (PINK, Message("another vector"), size * matrix @ rotation(pair.angle + 1.0)[:, 0])
    arrows = (*_basis_arrows(matrix @ rotation(pair.angle), size, _PRINCIPAL), other)
    readout = (
        (Message("first eigenvalue"), float(pair.variances[0])),
        (Message("second eigenvalue"), float(pair.variances[1])),
    )
    lines, turned = ((FAINT, _grid(matrix, size)),), 0.44 < progress < 0.94
    return Frame(caption, circle, lines=lines, arrows=arrows, readout=readout, axes_shown=not turned)
