"""What a scene is made of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.captions import Label

# Tones are positions in the palette, or one of these.
BLUE, ORANGE, GREEN, PINK, FAINT, INK = 0, 1, 2, 3, -1, -2
# The view reaches a little beyond the farthest point.
MARGIN = 1.08


@dataclass(frozen=True)
class Frame:
    caption: Label
    points: Array  # (points, 2)
    tones: Array | int = BLUE
    lines: tuple[tuple[int, Array], ...] = ()  # each a tone and segments (count, 2, 2)
    arrows: tuple[tuple[int, Label, Array], ...] = ()  # each a tone, a label and a tip
    boxes: tuple[tuple[int, Array], ...] = ()  # each a tone and corners (count, 2), opposite to the origin
    readout: tuple[tuple[Message, float], ...] = ()  # each a name and its number
    axes_shown: bool = True  # whether the axis titles still describe the picture


@dataclass(frozen=True)
class Scene:
    title: Message
    frame: Callable[[float], Frame]
    reach: float  # the view runs from -reach to reach both ways
    axis_titles: tuple[Label, Label]
    remark: Message

    def frames(self, count: int) -> list[Frame]:
        """At even steps from start to end."""
        return [self.frame(float(progress)) for progress in np.linspace(0, 1, count)]


def segments(starts: Array, ends: Array) -> Array:
    return np.stack([starts, ends], axis=1)
