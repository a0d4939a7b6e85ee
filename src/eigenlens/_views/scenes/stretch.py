"""The scene that applies the covariance matrix to the data, at its true size."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.scenes.shapes import (
    GREEN,
    GREY,
    ORANGE,
    PINK,
    Dots,
    Frame,
    Lines,
    Matrix,
    SceneStep,
    Script,
    Tag,
    fixed,
    segments,
)
from eigenlens._views.scenes.two_columns import Pair, rotation
from eigenlens._views.shared.terms import component_name

_ARROW_LENGTH = 0.6  # of the view's reach
_OTHER_ANGLE = 1.0  # radians from PC1
_APART = 0.25  # the sine of the least angle between two named arrows
_SPECK, _NAME_PLACE, _CLOSEST = 0.1, 0.7, 1e-5
_IDENTITY = np.eye(2)


def stretch(pair: Pair) -> Script:
    matrix, vectors, values = pair.covariance, pair.directions, pair.variances
    far = max(float(values[0]), 1.0)  # the view must widen this many times to hold the result
    near = max(float(values[1]), _CLOSEST * far)  # at this zoom PC2 looks as long as before
    factors = {"Vᵀ": vectors.T, "Λ": np.diag(values), "V": vectors}

    def frame(mapping: Array, zoom: float, active: str | None = None, turned: bool = False) -> Frame:
        arrows = [(component_name(0), vectors[:, 0], ORANGE), (component_name(1), vectors[:, 1], GREEN)]
        arrows.append((Message("another"), rotation(pair.angle + _OTHER_ANGLE)[:, 0], PINK))
        tips = [_ARROW_LENGTH * pair.reach * mapping @ direction for _, direction, _ in arrows]
        reach, lengths = pair.reach * zoom, np.linalg.norm(tips, axis=1)
        # An arrow keeps no name if it has become a speck, or lies along PC1.
        named = lengths > _SPECK * reach
        named[2] &= abs(np.linalg.det([tips[0], tips[2]])) > _APART * lengths[0] * lengths[2]
        tags, lines = [], [pair.grid(mapping, past_corners=False)]
        for (name, _, tone), tip, length, clear in zip(arrows, tips, lengths, named, strict=True):
            # Where an arrow is too long to show, or PC2 too short, its line does.
            if length > reach or (tone == GREEN and length and not clear):
                end = reach * tip / length
                lines.append(Lines(segments(np.zeros((1, 2)), 1.5 * end[None]), tone, bold=length > reach))
                tags += [Tag(name, _NAME_PLACE * end, tone)] if clear or tone == GREEN else []
            if length <= reach:
                tags.append(Tag(name if clear else "", tip, tone, True))
        shown = {"C": matrix} if active in (None, "C") else dict(reversed(factors.items()))
        return Frame(
            [Dots(pair.points, GREY, small=True), Dots(pair.points @ mapping.T)],
            lines,
            tags,
            readout=[
                (
                    Message("{arrow} is stretched by", arrow=component_name(k)),
                    fixed(float(np.linalg.norm(mapping @ vectors[:, k]))),
                )
                for k in range(2)
            ],
            matrices=[Matrix(name, cells, name == active) for name, cells in shown.items()],
            zoom=zoom,
            axis_titles=("", "") if turned else None,
            grid=not turned or zoom > 1,
        )

    def applying(progress: float, target: Array, active: str, before: Array) -> Frame:
        """The view widens first, so that the stretch is then seen at a fixed scale."""
        widened, applied = (min(2 * progress, 1), max(2 * progress - 1, 0)) if far > 1 else (1, progress)
        return frame((_IDENTITY + applied * (target - _IDENTITY)) @ before, far**widened, active, active != "C")

    eigenvalues = {"first": fixed(values[0]), "second": fixed(values[1])}
    steps = [
        SceneStep(
            Message("The covariance matrix C is also a map: multiplying by it sends each point to a new place."),
            lambda _: frame(_IDENTITY, 1.0),
            pace=0,
        ),
        SceneStep(
            Message(
                "Watch the numbers on the axes. C stretches PC1 by {first} without turning it, so PC1 is an"
                " eigenvector. Most arrows turn.",
                **eigenvalues,
            ),
            lambda progress: applying(progress, matrix, "C", _IDENTITY),
            pace=2,
        ),
        SceneStep(
            Message(
                "Close in on the centre. PC2 has not turned either, and is {second} times as long as it was. It is the"
                " other eigenvector.",
                **eigenvalues,
            ),
            lambda progress: frame(matrix, far * (near / far) ** progress, "C"),
        ),
        SceneStep(
            Message("The same map is three simple ones, C = VΛVᵀ. First Vᵀ turns the eigenvectors onto the axes."),
            lambda progress: frame(rotation(-progress * pair.angle), 1.0, "Vᵀ", turned=True),
        ),
        SceneStep(
            Message("Then Λ stretches each axis by its eigenvalue: {first} across, and {second} up.", **eigenvalues),
            lambda progress: applying(progress, factors["Λ"], "Λ", vectors.T),
            pace=2,
        ),
        SceneStep(
            Message(
                "Last, V turns it back. The covariance was never lost: it lives on in the directions and their"
                " variances."
            ),
            lambda progress: frame(rotation(progress * pair.angle) @ factors["Λ"] @ vectors.T, far, "V", progress < 1),
        ),
    ]
    key = Message(
        "A blue dot is one row of the table under the map, and a grey dot is where it was. The grid is mapped too."
        " Where an arrow is too short or too long to see, a line shows its direction."
    )
    return Script(Message("What the covariance matrix does"), key, steps)
