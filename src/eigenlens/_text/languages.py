"""The language that messages are worded in, and its catalogue."""

from __future__ import annotations

import gettext
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

ENGLISH = "en"
# Each language's code, and its tag in HTML.
LANGUAGES = {ENGLISH: "en", "zh": "zh-Hans", "zh-TW": "zh-Hant-TW"}

_HAN = re.compile("[\u4e00-\u9fff]")
_WIDE_PUNCTUATION = re.compile("[\u3000-\u303f\uff00-\uffef“”…]")

_current = ContextVar("language", default=ENGLISH)


def current_language() -> str:
    return _current.get()


@contextmanager
def speaking(code: str) -> Iterator[None]:
    token = _current.set(code)
    try:
        yield
    finally:
        _current.reset(token)


def translation(text: str) -> str | None:
    """None in English, and for a text that the catalogue lacks."""
    code = _current.get()
    if code == ENGLISH or not text:  # gettext keeps its header under the empty text
        return None
    return _catalogue(code).gettext(text) or None


def spaced_as_chinese(pieces: Iterable[str]) -> str:
    """Joins the parts of a sentence. A space goes between Chinese and other script, and nowhere else beside Chinese.

    A template cannot settle that, since a column's name may be in either.
    """
    text = ""
    for piece in pieces:
        left, right = text.rstrip(" "), piece.lstrip(" ")
        meeting = left[-1:] + right[:1]
        if len(meeting) < 2 or not (_HAN.search(meeting) or _WIDE_PUNCTUATION.search(meeting)):
            text += piece
        else:
            apart = len(_HAN.findall(meeting)) == 1 and not _WIDE_PUNCTUATION.search(meeting)
            text = left + " " * apart + right
    return text


class _Missing(gettext.NullTranslations):
    def gettext(self, message: str) -> str:
        return ""


@cache
def _catalogue(code: str) -> gettext.GNUTranslations:
    """Compiled as it is read, so that no binary copy can fall out of step with it."""
    import polib

    source = files(__package__).joinpath(f"locale/{code}/LC_MESSAGES/eigenlens.po").read_text(encoding="utf-8")
    catalogue = gettext.GNUTranslations(io.BytesIO(polib.pofile(source).to_binary()))
    catalogue.add_fallback(_Missing())
    return catalogue
