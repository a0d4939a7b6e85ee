"""The geometry of PCA on two of the user's columns. A scene is a pure function from progress, 0 to 1, to a Frame."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import State
from eigenlens.plots._shown import (
    column_label,
    component_label,
    component_pair,
    plain_scores,
    shares_remark,
    shown_columns,
    shown_rows,
)

# Tones are positions in the palette, or one of these.
BLUE, ORANGE, GREEN, PINK, FAINT, INK = 0, 1, 2, 3, -1, -2

_MOST_POINTS = 300
_UNLIKE = 10.0


@dataclass(frozen=True)
class Frame:
    caption: str
    points: Array  # (points, 2)
    tones: Array | int = BLUE
    lines: tuple[tuple[int, Array], ...] = ()  # each a tone and segments (count, 2, 2)
    arrows: tuple[tuple[int, str, Array], ...] = ()  # each a tone, a label and a tip
    boxes: tuple[tuple[int, Array], ...] = ()  # each a tone and corners (count, 2), opposite to the origin
    readout: dict[str, float] = field(default_factory=dict)
    axes_shown: bool = True  # whether the axis titles still describe the picture


@dataclass(frozen=True)
class Scene:
    title: str
    frame: Callable[[float], Frame]
    reach: float  # the view runs from -reach to reach both ways
    axis_titles: tuple[str, str]
    remark: str


@dataclass(frozen=True)
class Pair:
    """Two centred columns and their own PCA."""

    points: Array
    names: tuple[str, str] = ("x", "y")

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
        return 1.08 * float(np.linalg.norm(self.points, axis=1).max())


def rotation(angle: float) -> Array:
    """Its columns are the turned basis vectors."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _phase(progress: float, start: float, stop: float) -> float:
    """0 before `start`, 1 after `stop`, and eased between."""
    along = min(max((progress - start) / (stop - start), 0.0), 1.0)
    return along * along * (3 - 2 * along)


def _segments(starts: Array, ends: Array) -> Array:
    return np.stack([starts, ends], axis=1)


def _through_origin(direction: Array, reach: float) -> Array:
    return np.array([[-1.5 * reach * direction, 1.5 * reach * direction]])


def _grid(matrix: Array, reach: float, count: int = 9) -> Array:
    steps, ends = np.linspace(-reach, reach, count), np.full(count, reach)
    upright = _segments(np.column_stack([steps, -ends]), np.column_stack([steps, ends]))
    return np.concatenate([upright, upright[..., ::-1]]) @ matrix.T


def _basis_arrows(axes: Array, length: float, names: tuple[str, str]) -> tuple[tuple[int, str, Array], ...]:
    return (ORANGE, names[0], length * axes[:, 0]), (GREEN, names[1], length * axes[:, 1])


def basis(pair: Pair, progress: float) -> Frame:
    principal = progress >= 0.5
    along, axes = 2 * progress - principal, rotation(pair.angle if principal else 0.0)
    names = ("PC1", "PC2") if principal else pair.names
    first, second = _phase(along, 0.05, 0.4), _phase(along, 0.45, 0.8)
    coordinates = pair.points @ axes
    corners = np.outer(first * coordinates[:, 0], axes[:, 0])
    places = corners + np.outer(second * coordinates[:, 1], axes[:, 1])
    caption = f"Each point is a step along {names[0]}" + (f", then a step along {names[1]}." if along > 0.42 else "…")
    lines = ((FAINT, _grid(axes, 1.5 * pair.reach, 13)), (GREEN, _segments(corners, places)))
    readout = {
        f"variance along {name}": float(variance)
        for name, variance in zip(names, coordinates.var(axis=0, ddof=1), strict=True)
    }
    return Frame(caption, places, lines=lines, arrows=_basis_arrows(axes, 0.6 * pair.reach, names), readout=readout)


def projection(pair: Pair, progress: float) -> Frame:
    drop, flatten = _phase(progress, 0.15, 0.5), _phase(progress, 0.6, 0.92)
    direction, turn = rotation(pair.angle)[:, 0], rotation(-flatten * pair.angle)
    feet = np.outer(pair.points @ direction, direction)
    places = pair.points + drop * (feet - pair.points)
    squeeze = turn @ (np.eye(2) - drop * (np.eye(2) - np.outer(direction, direction)))
    caption = (
        "Each point drops onto PC1. What it loses on the way is its error."
        if progress < 0.57
        else "The plane has become a number line: one score for each row."
    )
    lines = (
        (FAINT, _grid(squeeze, pair.reach)),
        (ORANGE, _segments(places, feet) @ turn.T),
        (INK, _through_origin(turn @ direction, pair.reach)),
    )
    readout = {"variance kept": float(pair.variances[0]), "squared error (mean)": float(pair.variances[1])}
    return Frame(caption, places @ turn.T, lines=lines, readout=readout, axes_shown=flatten == 0)


def sweep(pair: Pair, progress: float) -> Frame:
    """Half a turn shows every line once. It starts and ends on PC1."""
    angle = pair.angle + np.pi * _phase(progress, 0.0, 0.95)
    axes = rotation(angle)
    along, across = (pair.points @ axes).T
    variance, error = (float(part @ part) / (len(part) - 1) for part in (along, across))
    on_pc1 = abs(np.sin(angle - pair.angle)) < 0.01
    caption = (
        "This line is PC1: the most variance, and so the least squared error."
        if on_pc1
        else "As the line turns, what the variance loses the squared error gains."
    )
    lines = (
        (ORANGE, _segments(pair.points, np.outer(along, axes[:, 0]))),
        (INK, _through_origin(axes[:, 0], pair.reach)),
    )
    readout = {
        "angle (degrees)": float(np.degrees(angle) % 180),
        "variance": variance,
        "squared error (mean)": error,
        "sum": variance + error,
    }
    return Frame(caption, pair.points, lines=lines, readout=readout)


def covariance(pair: Pair, progress: float) -> Frame:
    count = round(len(pair.points) * _phase(progress, 0.0, 0.9) ** 2)
    products, counted = pair.points.prod(axis=1) / (len(pair.points) - 1), np.arange(len(pair.points)) < count
    positive, negative = counted & (products >= 0), counted & (products < 0)
    tones = np.select([positive, negative], [ORANGE, BLUE], FAINT)
    readout = {
        "positive": float(products[positive].sum()),
        "negative": float(products[negative].sum()),
        "covariance": float(products[counted].sum()),
    }
    caption = (
        "Each rectangle is a product of two deviations: orange if positive, blue if negative. Their mean is the"
        " covariance."
    )
    return Frame(
        caption,
        pair.points,
        tones,
        boxes=((ORANGE, pair.points[positive]), (BLUE, pair.points[negative])),
        readout=readout,
    )


def decorrelation(pair: Pair, progress: float) -> Frame:
    turned = _phase(progress, 0.08, 0.88)
    axes = rotation(turned * pair.angle)
    seen = axes.T @ pair.covariance @ axes
    caption = (
        "The basis turns, and the covariance of the coordinates shrinks."
        if turned < 1
        else "On the principal axes the covariance is zero: the scores are uncorrelated, though not always independent."
    )
    names = ("PC1", "PC2") if turned == 1 else ("first", "second")
    readout = {
        "covariance": float(seen[0, 1]) * (turned < 1),
        "first variance": float(seen[0, 0]),
        "second variance": float(seen[1, 1]),
    }
    return Frame(
        caption,
        pair.points,
        lines=((FAINT, _grid(axes, 1.5 * pair.reach, 13)),),
        arrows=_basis_arrows(axes, 0.7 * pair.reach, names),
        readout=readout,
    )


def stretch_matrix(pair: Pair, progress: float) -> tuple[Array, str]:
    """The map so far. The covariance matrix is divided by its mean eigenvalue, so that it keeps the picture's size."""
    factors, axes = pair.variances / pair.variances.mean(), rotation(pair.angle)
    if progress < 0.4:
        direct = np.eye(2) + _phase(progress, 0.03, 0.3) * ((axes * factors) @ axes.T - np.eye(2))
        return (
            direct,
            (
                "The covariance matrix, rescaled to fit, maps the grid. Its eigenvectors only stretch; any other vector"
                " also turns."
            ),
        )
    there, pull, back = _phase(progress, 0.44, 0.58), _phase(progress, 0.62, 0.76), _phase(progress, 0.8, 0.94)
    matrix = rotation(back * pair.angle) @ np.diag(1 + pull * (factors - 1)) @ rotation(-there * pair.angle)
    step = (
        "rotate the eigenvectors onto the axes"
        if progress < 0.6
        else "stretch each axis by its eigenvalue"
        if progress < 0.78
        else "rotate back"
    )
    return matrix, f"The same map in three steps: {step}."


def stretch(pair: Pair, progress: float) -> Frame:
    (matrix, caption), size = stretch_matrix(pair, progress), 0.42 * pair.reach
    around = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    circle = size * np.column_stack([np.cos(around), np.sin(around)]) @ matrix.T
    other = (PINK, "another vector", size * matrix @ rotation(pair.angle + 1.0)[:, 0])
    arrows = (*_basis_arrows(matrix @ rotation(pair.angle), size, ("PC1", "PC2")), other)
    readout = {"first eigenvalue": float(pair.variances[0]), "second eigenvalue": float(pair.variances[1])}
    return Frame(
        caption,
        circle,
        lines=((FAINT, _grid(matrix, size)),),
        arrows=arrows,
        readout=readout,
        axes_shown=not 0.44 < progress < 0.94,
    )


def groups(plane: Array, members: list[tuple[str, Array]], progress: float) -> Frame:
    number = min(int(progress * (len(members) + 1)), len(members))
    tones = np.full(len(plane), FAINT)
    for tone, (_, rows) in enumerate(members):
        tones[rows] = tone if number in (tone, len(members)) else FAINT
    if number == len(members):
        return Frame("All groups together.", plane, tones)
    label, rows = members[number]
    centre = plane[rows].mean(axis=0)
    readout = {"rows": float(rows.sum()), "mean PC1": float(centre[0]), "mean PC2": float(centre[1])}
    return Frame(
        label,
        plane,
        tones,
        lines=((number, _segments(np.broadcast_to(centre, plane[rows].shape), plane[rows])),),
        readout=readout,
    )


PAIR_SCENES = {
    "basis": ("Two bases for the same points", basis),
    "projection": ("Projecting onto PC1", projection),
    "sweep": ("Searching for PC1", sweep),
    "covariance": ("Where covariance comes from", covariance),
    "decorrelation": ("Turning until nothing is correlated", decorrelation),
    "stretch": ("What the covariance matrix does", stretch),
}
SCENES = (*PAIR_SCENES, "groups")


def make_scene(state: State, name: str, columns: Any = None) -> Scene:
    check_choice(name, SCENES, "animate")
    if name == "groups":
        rows = shown_rows(state, 2 * _MOST_POINTS, extremes=False)
        by, members = rows.groups(state)
        if not by:
            raise DataError("The groups scene needs groups. Name a column of categories with --groups.")
        component_pair(state, (1, 2))
        plane = plain_scores(state, rows.values, 2)
        titles = component_label(state, 0), component_label(state, 1)
        return Scene(
            f"The scores, one {by} at a time",
            partial(groups, plane, members),
            1.08 * float(np.abs(plane).max()),
            titles,
            f"{shares_remark(state)} {rows.remark}".strip(),
        )
    pair, remark = _pair(state, columns)
    title, frame = PAIR_SCENES[name]
    return Scene(title, partial(frame, pair), pair.reach, pair.names, remark)


def _pair(state: State, columns: Any) -> tuple[Pair, str]:
    rows = shown_rows(state, _MOST_POINTS, extremes=False)
    chosen = _most_correlated(state) if columns is None else state.positions(columns)
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise DataError("A scene needs two different columns. Name them with --show.")
    values = rows.values[:, chosen] - rows.values[:, chosen].mean(axis=0)
    names = column_label(state, chosen[0]), column_label(state, chosen[1])
    if not state.fitted.scaling.spread[chosen].all() or not values.any(axis=0).all():
        raise DataError(
            f"A scene needs two columns that vary, and {names[0]} or {names[1]} does not. Name others with --show."
        )
    spread = values.std(axis=0, ddof=1)
    # Two standardised columns always give 45°, so they are scaled only if one would otherwise be invisible.
    scaled = spread.max() > _UNLIKE * spread.min()
    how = "standardised, since their spreads differ over tenfold" if scaled else "centred and not scaled"
    remark = f"This is the PCA of {names[0]} and {names[1]} alone, {how}. {rows.remark}".strip()
    return Pair(values / spread if scaled else values, names), remark


def _most_correlated(state: State) -> list[int]:
    """Among pairs of like spread if there are any, passing over copies, which leave nothing to see."""
    candidates = shown_columns(state, 60).positions
    candidates = candidates[state.fitted.scaling.spread[candidates] > 0]
    if len(candidates) < 2:
        raise DataError("A scene needs two columns that vary.")
    strength, logs = np.abs(state.correlation_matrix(candidates)), np.log(state.fitted.scaling.spread[candidates])
    apart = np.abs(logs - logs[:, None])
    merit = (
        strength + 4 * (strength < 0.9999) + 2 * ((apart <= np.log(3)) & (strength > 0.3)) + (apart <= np.log(_UNLIKE))
    )
    merit[np.tril_indices(len(merit))] = -1
    return [int(candidates[at]) for at in np.unravel_index(merit.argmax(), merit.shape)]
