"""The pieces that a section of the report is made of. The template knows how to show each."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from eigenlens._wording import printable
from eigenlens.plots._style import Drawing, save

TABLE_ROWS = 12
_DPI = 170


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


def picture(figure: Figure, reading: str, photo: bool = False) -> Picture:
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    save(figure, drawn, "png", _DPI)
    # A palette makes a chart a third of the size, and looks the same.
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        packed, "PNG"
    )
    width, height = (round(108 * inches) for inches in figure.get_size_inches())
    title = figure.wrapped[0][1] if isinstance(figure, Drawing) else ""
    return Picture(data_uri(packed.getvalue()), title, printable(reading), width, height, photo)
