"""The scenes that turn something through every angle: a line, to find PC1; and a basis, to lose the covariance."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from eigenlens._text.messages import Message
from eigenlens._views.scenes.shapes import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Dots,
    Frame,
    Graph,
    Lines,
    SceneStep,
    Script,
    Tag,
    fixed,
    segments,
)
from eigenlens._views.scenes.two_columns import Pair, rotation
from eigenlens._views.shared.terms import component_name

_GRAPH_POINTS = 61
_QUARTER, _EIGHTH = np.pi / 2, np.pi / 4
_VARIANCE, _ERROR = Message("variance along the line"), Message("squared errors ÷ (n − 1)")
_ANGLE, _COVARIANCE = Message("angle, in degrees"), Message("covariance")
_TAG_PLACE, _ARROW_LENGTH = 0.85, 0.6  # of the view's reach


def _turning(frame: Callable[[float], Frame], start: float, stop: float) -> Callable[[float], Frame]:
    return lambda progress: frame(start + progress * (stop - start))


def sweep(pair: Pair) -> Script:
    """It starts between the best line and the worst, and turns first towards the worst."""
    best, worst, start = pair.angle, pair.angle - _QUARTER, pair.angle - 3 * _EIGHTH

    def frame(angle: float) -> Frame:
        direction, seen = rotation(angle)[:, 0], pair.covariance_in(angle)
        feet = np.outer(pair.points @ direction, direction)
        names = [name for name, at in ((component_name(0), best), (component_name(1), worst)) if np.isclose(angle, at)]
        readout = [
            (_ANGLE, fixed(np.degrees(angle), 0)),
            (_VARIANCE, fixed(seen[0, 0])),
            (_ERROR, fixed(seen[1, 1])),
            (Message("their sum"), fixed(seen.trace())),
        ]
        return Frame(
            [Dots(pair.points), Dots(feet, GREEN, small=True)],
            [Lines(segments(pair.points, feet), ORANGE), pair.line(angle)],
            [Tag(name, _TAG_PLACE * pair.reach * direction) for name in names],
            readout=readout,
            cursor=float(np.degrees(angle)),
        )

    steps = [
        SceneStep(
            Message(
                "Try any line through the centre. Each point has a place on it, and an error: its distance from it."
            ),
            lambda _: frame(start),
            pace=0,
        ),
        SceneStep(
            Message("This is the worst line: the green points crowd together, and the errors are long. It is PC2."),
            _turning(frame, start, worst),
        ),
        SceneStep(
            Message(
                "As the line turns, the variance gains just what the squared errors lose. Their sum never changes."
            ),
            _turning(frame, worst, best + _EIGHTH / 2),
            pace=3,
        ),
        SceneStep(
            Message(
                "So one line has both the most variance and the least squared error. It is PC1, at right angles to PC2."
            ),
            _turning(frame, best + _EIGHTH / 2, best),
        ),
    ]
    angles = np.linspace(start, start + np.pi, _GRAPH_POINTS)
    variances, errors = np.array([pair.covariance_in(angle).diagonal() for angle in angles]).T
    marks = [(Message("PC2, the worst"), float(np.degrees(worst))), (Message("PC1, the best"), float(np.degrees(best)))]
    graph = Graph(np.degrees(angles), [(_VARIANCE, variances, GREEN), (_ERROR, errors, ORANGE)], _ANGLE, marks)
    key = Message(
        "A blue dot is one row of the table, and a green one its place on the line. An orange line is its error."
    )
    return Script(Message("Searching for PC1"), key, steps, graph)


def covariance(pair: Pair) -> Script:
    products, count = pair.points.prod(axis=1), len(pair.points)
    # The first is a large one inside the view, and the rest follow in their own order.
    first = int(np.argmax(np.abs(products) * (np.abs(pair.points).max(axis=1) < pair.reach)))
    turn = np.where(np.arange(count) == first, -1, np.arange(count)).argsort().argsort()

    def frame(counted: int, divided: bool = False) -> Frame:
        positive, negative = (turn < counted) & (products >= 0), (turn < counted) & (products < 0)
        total = products[turn < counted].sum()
        readout = [
            (Message("positive products"), fixed(products[positive].sum())),
            (Message("negative products"), fixed(products[negative].sum())),
            (Message("their sum"), fixed(total)),
        ]
        quotient = (Message("covariance: the sum ÷ {divisor}", divisor=count - 1), fixed(total / (count - 1)))
        return Frame(
            [Dots(pair.points, np.select([positive, negative], [ORANGE, BLUE], GREY))],
            boxes=[(ORANGE, pair.points[positive]), (BLUE, pair.points[negative])],
            readout=[*readout, quotient] if divided else readout,
        )

    steps = [
        SceneStep(
            Message(
                "Multiply a point's two distances from the means. The product is the area of its rectangle, with a"
                " sign."
            ),
            lambda _: frame(1),
            pace=0,
        ),
        SceneStep(
            Message(
                "It is positive, in orange, if both values are high or both low. It is negative, in blue, if they"
                " disagree."
            ),
            lambda progress: frame(max(round(count * progress**2), 1)),
            pace=2,
        ),
        SceneStep(
            Message(
                "Add the products and divide by n − 1. That is the covariance, {covariance}. Its sign says whether the"
                " columns rise together.",
                covariance=fixed(pair.covariance[0, 1]),
            ),
            lambda _: frame(count, divided=True),
            pace=0,
        ),
    ]
    key = Message("A dot is one row of the table. The axes cross at the two columns' means.")
    return Script(Message("Where covariance comes from"), key, steps)


def decorrelation(pair: Pair) -> Script:
    # It turns on, the way that it set out, until the covariance is as far past zero as it can be.
    beyond = pair.angle + np.copysign(_EIGHTH, pair.angle)

    def readout(angle: float) -> list[tuple[Message, str]]:
        seen = pair.covariance_in(angle)
        variances = Message("variance along the orange arrow"), Message("variance along the green arrow")
        return [(_COVARIANCE, fixed(seen[0, 1])), *zip(variances, map(fixed, seen.diagonal()), strict=True)]

    def arrows(angle: float, named: bool) -> list[Tag]:
        tips = _ARROW_LENGTH * pair.reach * rotation(angle).T
        return [
            Tag(component_name(k) if named else "", tips[k], tone, arrow=True) for k, tone in enumerate((ORANGE, GREEN))
        ]

    def frame(angle: float) -> Frame:
        tags, lines = arrows(angle, bool(np.isclose(angle, pair.angle))), [pair.grid(rotation(angle))]
        return Frame(
            [Dots(pair.points)], lines, tags, readout=readout(angle), cursor=float(np.degrees(angle)), grid=False
        )

    def flattening(progress: float) -> Frame:
        dots = [Dots(pair.points, GREY, small=True), Dots(pair.points @ rotation(progress * pair.angle))]
        titles = (component_name(0), component_name(1)) if progress == 1 else ("", "")
        tags = arrows((1 - progress) * pair.angle, named=True)
        return Frame(
            dots, tags=tags, readout=readout(pair.angle), cursor=float(np.degrees(pair.angle)), axis_titles=titles
        )

    steps = [
        SceneStep(
            Message(
                "Measured along the columns, the covariance is {covariance}. Now turn the basis.",
                covariance=fixed(pair.covariance[0, 1]),
            ),
            lambda _: frame(0),
            pace=0,
        ),
        SceneStep(
            Message(
                "The points stay still, but their coordinates change. The covariance passes through zero, and changes"
                " sign."
            ),
            _turning(frame, 0, beyond),
            pace=2,
        ),
        SceneStep(
            Message(
                "Turn back to where it is zero. These arrows are PC1 and PC2: the scores are uncorrelated, though not"
                " always independent."
            ),
            _turning(frame, beyond, pair.angle),
        ),
        SceneStep(
            Message(
                "Multiplying by Vᵀ turns the data instead, and lays it flat. The grey points are the data as it was."
            ),
            flattening,
        ),
    ]
    angles = np.linspace(min(0, beyond), max(0, beyond), _GRAPH_POINTS)
    curve = (_COVARIANCE, np.array([pair.covariance_in(angle)[0, 1] for angle in angles]), BLUE)
    graph = Graph(np.degrees(angles), [curve], _ANGLE, [(component_name(0), float(np.degrees(pair.angle)))])
    key = Message("A dot is one row of the table. The arrows and the grid are the basis that it is measured in.")
    return Script(Message("Turning until nothing is correlated"), key, steps, graph)
