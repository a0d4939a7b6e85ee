"""The scene that applies the covariance matrix to the data, at its true size."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.scenes.shapes import GREEN, GREY, ORANGE, PINK, Dots, Frame, Matrix, SceneStep, Script, Tag, fixed
from eigenlens._views.scenes.two_columns import Pair, rotation
from eigenlens._views.shared.terms import component_name

_ARROW_LENGTH = 0.6  # of the view's reach
_OTHER_ANGLE = 1.0  # radians from PC1
_APART = 0.25  # the sine of the least angle between two named arrows
_IDENTITY = np.eye(2)


def stretch(pair: Pair) -> Script:
    matrix, vectors, values = pair.covariance, pair.directions, pair.variances
    far = max(float(values[0]), 1.0)  # the view must widen this many times to hold the result
    factors = {"Vᵀ": vectors.T, "Λ": np.diag(values), "V": vectors}

    def frame(mapping: Array, zoom: float, active: str | None = None, turned: bool = False) -> Frame:
        arrows = [(component_name(0), vectors[:, 0], ORANGE), (component_name(1), vectors[:, 1], GREEN)]
        arrows.append((Message("another"), rotation(pair.angle + _OTHER_ANGLE)[:, 0], PINK))
        tips = [_ARROW_LENGTH * pair.reach * mapping @ direction for _, direction, _ in arrows]
        # An arrow keeps no name if it has become a speck, or lies along PC1.
        named = [np.linalg.norm(tip) > 0.1 * pair.reach * zoom for tip in tips]
        named[2] &= abs(np.linalg.det([tips[0], tips[2]])) > _APART * np.linalg.norm(tips[0]) * np.linalg.norm(tips[2])
        shown = {"C": matrix} if active in (None, "C") else dict(reversed(factors.items()))
        return Frame(
            [Dots(pair.points, GREY, small=True), Dots(pair.points @ mapping.T)],
            [pair.grid(mapping, past_corners=False)],
            [
                Tag(name if clear else "", tip, tone, True)
                for (name, _, tone), tip, clear in zip(arrows, tips, named, strict=True)
            ],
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
                "Watch the numbers on the axes. C stretches PC1 by {first} and PC2 by {second}, without turning them:"
                " they are its eigenvectors. Other arrows turn.",
                **eigenvalues,
            ),
            lambda progress: applying(progress, matrix, "C", _IDENTITY),
            pace=2,
        ),
        SceneStep(
            Message("The same map is three simple ones, C = VΛVᵀ. First Vᵀ turns the eigenvectors onto the axes."),
            lambda progress: frame(rotation(-progress * pair.angle), 1.0, "Vᵀ", turned=True),
        ),
        SceneStep(
            Message("Then Λ stretches each axis by its eigenvalue, {first} and {second}.", **eigenvalues),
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
    )
    return Script(Message("What the covariance matrix does"), key, steps)
