"""Choosing installed fonts by the glyphs that the labels need, and measuring text in them."""

from __future__ import annotations

import re
import warnings
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

BASE = "DejaVu Sans"  # ships with Matplotlib
_WIDE = re.compile(r"[\u2e80-\uffef]")
# A word keeps its percent sign, and a wide character the punctuation after it.
_WORD = re.compile(r"(?:[\u2e80-\uffef]|[^\s_\u2e80-\uffef]+(?: %\S*)?|_)[_，。；：、）]*\s*")


def families_for(text: str) -> list[str]:
    """The user's fonts, then as few others as cover `text`. Matplotlib falls back only along `font.family`."""
    families = list(rcParams["font.family"])
    missing = {ord(char) for char in set(text) if char.isprintable() and not char.isspace()}
    for family in families:
        missing -= _glyphs(font_manager.findfont(FontProperties(family=[family])))
    for path in (font_manager.findfont(BASE), *installed_fonts()) if missing else ():
        if (covered := missing & _glyphs(path)) and (family := _family(path)):
            families.append(family)
            missing -= covered
        if not missing:
            break
    if missing:
        warn_of_missing_font()
    return families


def text_width(text: str, font: FontProperties) -> float:
    """In inches. A wide character counts as a square, since its font may not be chosen yet."""
    narrow = _WIDE.sub("", text)
    with warnings.catch_warnings(action="ignore"):  # of glyphs that another font will supply
        points = text_to_path.get_text_width_height_descent(narrow, font, ismath=False)[0]
    return (points + (len(text) - len(narrow)) * font.get_size_in_points()) / 72


def wrapped(sentence: str, like: Text, inches: float) -> str:
    """Broken between words, or between wide characters."""
    font, lines = like.get_fontproperties(), [""]
    for word in _WORD.findall(sentence):
        if lines[-1] and text_width((lines[-1] + word).rstrip(), font) > inches:
            lines.append("")
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


@cache
def installed_fonts() -> list[str]:
    """Upright sans-serif fonts of wide coverage first. Matplotlib's own list misses fonts installed after it."""

    def preference(path: str) -> tuple[bool, bool, bool, str]:
        name = path.lower()
        styled = any(word in name for word in ("bold", "italic", "oblique", "light", "thin", "black"))
        return (
            styled,
            not any(word in name for word in ("cjk", "msyh", "msjh", "pingfang", "hiragino", "yugoth")),
            "serif" in name,
            name,
        )

    return sorted((path for path in font_manager.findSystemFonts() if "emoji" not in path.lower()), key=preference)


@cache
def warn_of_missing_font() -> None:
    warnings.warn(
        "No installed font has every character in the labels, so some show as boxes. For Chinese, Japanese and Korean, "
        "install Noto Sans CJK (the package fonts-noto-cjk on Debian and Ubuntu).",
        stacklevel=2,
    )


@cache
def _glyphs(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


@cache
def _family(path: str) -> str:
    try:
        if not any(font.fname == path for font in font_manager.fontManager.ttflist):
            font_manager.fontManager.addfont(path)
        return FT2Font(path).family_name
    except (OSError, RuntimeError, NotImplementedError):  # a bitmap font
        return ""
