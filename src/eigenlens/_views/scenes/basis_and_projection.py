"""The scenes on coordinates: one point in two bases, and all the points on one line."""

from __future__ import annotations

from functools import partial

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.scenes.shapes import (
    GREEN,
    GREY,
    INK,
    ORANGE,
    PINK,
    Dots,
    Frame,
    Lines,
    SceneStep,
    Script,
    Tag,
    fixed,
    segments,
    tick_step,
)
from eigenlens._views.scenes.two_columns import Pair, rotation
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.terms import component_name

_PRINCIPAL = component_name(0), component_name(1)
# As parts of the view's reach: a tick on the number line, and how far from it its number stands.
_TICK, _NUMBER_GAP = 0.02, 0.08
_INSIDE, _POSITIVE_BONUS = 0.8, 5
_CLOSE_REACH = 1.4  # of the view of the unit vectors


def _telling_point(pair: Pair) -> Array:
    """One inside the view whose four coordinates are all well clear of zero, and if possible positive."""
    coordinates = np.abs(np.hstack([pair.points, pair.points @ pair.directions]))
    inside = np.linalg.norm(pair.points, axis=1) < _INSIDE * pair.reach
    return pair.points[
        np.argmax(coordinates.prod(axis=1) * inside * (1 + _POSITIVE_BONUS * (pair.points > 0).all(axis=1)))
    ]


def _pair_text(numbers: Array) -> str:
    return f"({fixed(numbers[0])}, {fixed(numbers[1])})"


def basis(pair: Pair) -> Script:
    point = _telling_point(pair)
    scores = point @ pair.directions
    lift = np.array([0, np.copysign(_NUMBER_GAP * pair.reach, point[1])])
    by_columns = (Message("along the columns"), _pair_text(point))
    by_components = (Message("along PC1 and PC2"), _pair_text(scores))

    def frame(turned: float, walked: float, names: tuple[Label, Label], *readout: tuple[Label, str]) -> Frame:
        axes = rotation(turned * pair.angle)
        first, second = (axes * (point @ axes)).T
        corner = min(2 * walked, 1) * first
        legs = [
            Lines(segments(np.zeros((1, 2)), corner[None]), ORANGE, bold=True),
            Lines(segments(corner[None], corner + max(2 * walked - 1, 0) * second[None]), GREEN, bold=True),
        ]
        units = [Tag(names[0], axes[:, 0], ORANGE, arrow=True), Tag(names[1], axes[:, 1], GREEN, arrow=True)]
        named = [Tag(readout[-1][1], point + lift, PINK)] if walked == 1 else []
        dots = [Dots(pair.points, GREY, small=True), Dots(point[None], PINK)]
        return Frame(dots, [pair.grid(axes), *legs], [*units, *named], readout=readout, grid=False)

    steps = [
        SceneStep(
            Message("A basis is two arrows of length 1. The usual ones run along the two columns."),
            lambda _: frame(0, 0, pair.names),
            pace=0,
        ),
        SceneStep(
            Message(
                "To reach the pink point, take the orange arrow {first} times and the green one {second} times. Those"
                " are its coordinates.",
                first=fixed(point[0]),
                second=fixed(point[1]),
            ),
            lambda progress: frame(0, progress, pair.names, by_columns),
        ),
        SceneStep(
            Message("Any two arrows at right angles would do. PCA turns them until the first runs along the cloud."),
            lambda progress: frame(progress, 0, _PRINCIPAL if progress == 1 else ("", ""), by_columns),
        ),
        SceneStep(
            Message(
                "The point has not moved, but its coordinates are now {first} and {second}. They are called its"
                " scores.",
                first=fixed(scores[0]),
                second=fixed(scores[1]),
            ),
            lambda progress: frame(1, progress, _PRINCIPAL, by_columns, by_components),
        ),
    ]
    key = Message("A dot is one row of the table. The grid runs along the two arrows, each of length 1.")
    return Script(Message("Two bases for the same points"), key, steps)


def projection(pair: Pair) -> Script:
    direction = pair.directions[:, 0]
    numbers = {"x": fixed(direction[0]), "y": fixed(direction[1])}
    frame = partial(_projecting, pair)
    steps = [
        SceneStep(
            Message("The unit vector v = ({x}, {y}) points along the cloud. Its line is PC1.", **numbers),
            lambda _: frame(0, 0),
            pace=0,
        ),
        SceneStep(
            Message("Each point drops straight onto the line. What it loses on the way, in orange, is its error."),
            lambda progress: frame(progress, 0),
        ),
        SceneStep(
            Message("The plane has become a number line. A point's place on it is its score: its dot product with v."),
            lambda progress: frame(1, progress),
        ),
        SceneStep(
            Message(
                "The columns' two unit vectors land on {x} and {y}, the entries of v. So a score is {x} times the first"
                " column plus {y} times the second.",
                **numbers,
            ),
            partial(_landing, pair),
            pace=2,
        ),
    ]
    key = Message("A dot is one row of the table, and a grey dot is where it was. The thick line is PC1.")
    return Script(Message("Projecting onto PC1"), key, steps)


def _projecting(pair: Pair, dropped: float, flattened: float) -> Frame:
    direction, angle = pair.directions[:, 0], pair.angle * (1 - flattened)
    places = pair.points @ (rotation(-flattened * pair.angle) @ _squeeze(direction, dropped)).T
    (ticks, tags), dots, lines = _number_line(angle, pair.reach), [Dots(places)], [pair.line(angle)]
    if not flattened:
        lines.append(Lines(segments(pair.points, places), ORANGE))
        dots.insert(0, Dots(pair.points, GREY, small=True))
    if not dropped:
        beside = direction + _NUMBER_GAP * pair.reach * pair.directions[:, 1]
        tags += [Tag("", direction, PINK, arrow=True), Tag("v", beside, PINK)]
    readout: list[tuple[Label, str]] = [
        ("v", _pair_text(direction)),
        (Message("variance of the scores"), fixed(pair.variances[0])),
        (Message("squared errors ÷ (n − 1)"), fixed(pair.variances[1])),
    ]
    titles = (Message("score on PC1"), "") if flattened else None
    return Frame(dots, [*lines, ticks], tags, readout=readout, axis_titles=titles, grid=not flattened)


def _landing(pair: Pair, progress: float) -> Frame:
    """The view closes in on the unit vectors, and then they drop."""
    zoom, direction = (_CLOSE_REACH / pair.reach) ** min(2 * progress, 1), pair.directions[:, 0]
    tips, (ticks, tags) = _squeeze(direction, max(2 * progress - 1, 0)).T, _number_line(pair.angle, zoom * pair.reach)
    for at in np.argsort(-np.abs(direction)):  # the shorter lies on top
        tone = (ORANGE, GREEN)[at]
        tags += [Tag(pair.names[at], np.eye(2)[at], GREY, arrow=True), Tag("", tips[at], tone, arrow=True)]
        if progress == 1:
            tags.append(Tag(fixed(direction[at]), tips[at] + _NUMBER_GAP * _CLOSE_REACH * pair.directions[:, 1], tone))
    readout = [
        (Message("{column} lands on", column=name), fixed(end)) for name, end in zip(pair.names, direction, strict=True)
    ]
    lines = [Lines(segments(np.eye(2), tips), GREY), pair.line(pair.angle), ticks]
    return Frame([], lines, tags, readout=readout, zoom=zoom)


def _squeeze(direction: Array, dropped: float) -> Array:
    """The map that takes the plane this far towards the line."""
    return np.eye(2) - dropped * (np.eye(2) - np.outer(direction, direction))


def _number_line(angle: float, reach: float) -> tuple[Lines, list[Tag]]:
    along, across = rotation(angle).T
    step = tick_step(reach)
    count = int(0.95 * reach / step)
    values = step * np.arange(-count, count + 1)
    feet, half = np.outer(values, along), _TICK * reach * across
    numbers = [
        Tag(f"{value:zg}".replace("-", "−"), foot - _NUMBER_GAP * reach * across, INK)
        for value, foot in zip(values, feet, strict=True)
    ]
    return Lines(segments(feet - half, feet + half), INK), numbers
