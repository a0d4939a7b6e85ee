"""The pieces that a section of the report is made of. The template knows how to show each."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from eigenlens._text.messages import Message
from eigenlens._text.wording import printable
from eigenlens.plots._drawing import Drawing

TABLE_ROWS = 12
_DPI = 160


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: str = "paragraph"


@dataclass(frozen=True)
class Picture:
    source: str
    title: str
    reading: str  # a sentence on how to read it
    width: int  # in CSS pixels
    height: int
    photo: bool  # keeps its colours in the dark theme
    kind: str = "picture"


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # positions of the columns to align right
    kind: str = "grid"


@dataclass(frozen=True)
class Panel:
    """An interactive panel, which the page's script fills from the data of the same name."""

    name: str
    reading: str
    kind: str = "panel"


Part = Paragraph | Picture | Grid | Panel


def data_uri(content: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(content).decode()


def picture(figure: Figure, reading: str | Message, photo: bool = False) -> Picture:
    # One draw straight to pixels: savefig would draw twice, and drawing is most of the report's time.
    figure.set_dpi(_DPI)
    figure.canvas.draw()
    pixels = Image.fromarray(np.asarray(cast(FigureCanvasAgg, figure.canvas).buffer_rgba()))
    pixels.convert("RGB").save(packed := io.BytesIO(), "PNG", compress_level=4)
    width, height = (round(108 * inches) for inches in figure.get_size_inches())
    title = figure.wrapped[0][1] if isinstance(figure, Drawing) else ""
    return Picture(data_uri(packed.getvalue()), title, printable(reading), width, height, photo)
