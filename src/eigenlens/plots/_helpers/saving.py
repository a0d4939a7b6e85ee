"""A figure as the bytes of a file."""

from __future__ import annotations

import io
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from PIL import Image

from eigenlens.plots._helpers.style import SETTINGS_LOCK

_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def picture_bytes(figure: Figure, kind: str, dpi: int) -> bytes:
    """Text stays editable in PDF and EPS."""
    if kind in ("tif", "tiff"):
        # Journals ask for no alpha channel, and for LZW.
        picture = io.BytesIO()
        plain = Image.open(io.BytesIO(picture_bytes(figure, "png", dpi))).convert("RGB")
        plain.save(picture, "tiff", compression="tiff_lzw", dpi=(dpi, dpi))
        return picture.getvalue()
    if kind == "eps":
        _make_opaque(figure)
    families = {family for text in figure.findobj(Text) for family in text.get_fontfamily()}
    fonts = (font_manager.findfont(font_manager.FontProperties(family=[family])) for family in families)
    font_type = 42 if all(font.lower().endswith(".ttf") for font in fonts) else 3  # CJK fonts are rarely TrueType
    settings: Any = {"svg.hashsalt": "eigenlens", "pdf.fonttype": font_type, "ps.fonttype": font_type}
    picture = io.BytesIO()
    with SETTINGS_LOCK, matplotlib.rc_context(settings):
        figure.savefig(picture, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return picture.getvalue()


def _make_opaque(figure: Figure) -> None:
    """PostScript has no transparency, and would paint a faint band at full strength."""

    def blended(colours: Any, alpha: Any = None) -> Any:
        rgba = to_rgba_array(colours, alpha)
        opacity, paper = rgba[:, 3:], np.array(to_rgb(figure.get_facecolor()))
        return np.hstack([rgba[:, :3] * opacity + paper * (1 - opacity), opacity > 0])

    for veil in filter(None, (text.get_bbox_patch() for text in figure.findobj(Text))):
        veil.set_visible(veil.get_alpha() is None)  # an opaque one would hide the points behind its label
    for artist in figure.findobj(lambda artist: isinstance(artist, Line2D | Collection | Patch)):
        if isinstance(artist, Line2D):
            if artist.get_alpha() is not None:
                artist.set(color=blended(artist.get_color(), artist.get_alpha())[0], alpha=None)
        elif isinstance(artist, Patch):
            artist.set(
                alpha=None, facecolor=blended(artist.get_facecolor())[0], edgecolor=blended(artist.get_edgecolor())[0]
            )
        elif isinstance(artist, Collection) and artist.get_array() is None:
            artist.set(alpha=None, facecolor=blended(artist.get_facecolor()), edgecolor=blended(artist.get_edgecolor()))
