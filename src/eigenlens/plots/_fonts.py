"""Choosing installed fonts by the glyphs that the labels need."""

from __future__ import annotations

import warnings
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

BASE = "DejaVu Sans"  # ships with Matplotlib


def families_for(text: str) -> list[str]:
    """The base font, then as few others as cover `text`. Matplotlib falls back only along `font.family`."""
    missing = {ord(char) for char in set(text) if char.isprintable() and not char.isspace()} - _glyphs(
        font_manager.findfont(BASE)
    )
    families = [BASE]
    for path in installed_fonts() if missing else ():
        if (covered := missing & _glyphs(path)) and (family := _family(path)):
            families.append(family)
            missing -= covered
        if not missing:
            break
    if missing:
        warn_of_missing_font()
    return families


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
