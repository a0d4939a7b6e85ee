"""What a scene is made of: steps, each a movement with a caption that then stays to be read."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Label

# Tones are positions in the palette, or one of the last three.
BLUE, ORANGE, GREEN, PINK, FAINT, INK, GREY = 0, 1, 2, 3, -1, -2, -3
# The view reaches a little beyond the points.
MARGIN = 1.12
_MOST_TICKS = 5  # on each side of zero
# An unhurried reader: letters a second, with a Chinese character worth three; and a moment to look at the picture.
_LETTERS_A_SECOND, _WIDE_LETTER, _SECONDS_TO_LOOK = 16, 3, 1.0


@dataclass(frozen=True)
class Dots:
    places: Array  # (points, 2)
    tones: Array | int = BLUE
    small: bool = False


@dataclass(frozen=True)
class Lines:
    segments: Array  # (count, 2, 2)
    tone: int
    bold: bool = False


@dataclass(frozen=True)
class Tag:
    """Words in the picture, at the tip of an arrow from the origin if `arrow`."""

    label: Label
    place: Array
    tone: int = INK
    arrow: bool = False
    strong: bool = False  # large enough to stand among many points


@dataclass(frozen=True)
class Matrix:
    name: Label
    cells: Array  # (2, 2)
    active: bool = False  # it is the one that is being applied


@dataclass(frozen=True)
class Frame:
    dots: Sequence[Dots]
    lines: Sequence[Lines] = ()
    tags: Sequence[Tag] = ()
    boxes: Sequence[tuple[int, Array]] = ()  # each a tone and corners (count, 2), opposite to the origin
    thumbnails: Sequence[int] = ()  # positions among the scene's
    readout: Sequence[tuple[Label, str]] = ()  # each a name and its number
    matrices: Sequence[Matrix] = ()
    cursor: float | None = None  # where the scene's graph is marked
    zoom: float = 1.0  # how many times farther than the scene's reach the view goes
    axis_titles: tuple[Label, Label] | None = None  # where the scene's no longer describe the picture
    grid: bool = True  # whether the view's own grid is drawn; a scene may draw a moving one instead


@dataclass(frozen=True)
class SceneStep:
    caption: Message
    frame: Callable[[float], Frame]  # from 0 to 1
    pace: int = 1  # how many times the usual length its movement takes; 0 for a still

    @property
    def seconds_to_read(self) -> float:
        letters = sum(_WIDE_LETTER if unicodedata.east_asian_width(char) in "WF" else 1 for char in str(self.caption))
        return _SECONDS_TO_LOOK + letters / _LETTERS_A_SECOND

    def frames(self, count: int) -> list[Frame]:
        """Eased, and ending where the movement does."""
        along = np.arange(1, count + 1) / count
        return [self.frame(float(progress)) for progress in along * along * (3 - 2 * along)]


@dataclass(frozen=True)
class Graph:
    """Curves beside the picture, with a cursor that moves."""

    x: Array
    curves: Sequence[tuple[Message, Array, int]]  # each a name, its values and a tone
    x_title: Message
    marks: Sequence[tuple[Label, float]]  # named places on the horizontal axis


@dataclass(frozen=True)
class Script:
    """The part of a scene that is its own."""

    title: Message
    key: Message  # what a dot and a line are
    steps: Sequence[SceneStep]
    graph: Graph | None = None
    legend: Sequence[tuple[Label, int]] = ()
    thumbnails: Sequence[tuple[Array, Array]] = field(default=(), repr=False)  # each a place and a picture


@dataclass(frozen=True)
class Scene:
    script: Script
    reach: float  # the view runs from -reach to reach both ways
    axis_titles: tuple[Label, Label]
    remark: Message
    labels: Sequence[str]  # of the rows
    columns: Sequence[tuple[Label, Any]]  # what is drawn of them, each under its heading


def segments(starts: Array, ends: Array) -> Array:
    return np.stack(np.broadcast_arrays(starts, ends), axis=1)


def tick_step(reach: float) -> float:
    """1, 2 or 5 times a power of ten. Ticks and grid lines both stand at its multiples."""
    power = 10.0 ** math.floor(math.log10(reach / _MOST_TICKS))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power * _MOST_TICKS >= reach)


def fixed(value: float, decimals: int = 2) -> str:
    """Always as many decimals, so that numbers can be compared by their length; and never a negative zero."""
    return f"{value:z.{decimals}f}".replace("-", "−")
