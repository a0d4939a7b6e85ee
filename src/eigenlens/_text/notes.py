"""What a reader or a fit decided on the user's behalf, and what it doubts."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from eigenlens._text.languages import ENGLISH, speaking
from eigenlens._text.messages import Message, is_translated, sentences


@dataclass(frozen=True, init=False)
class Note:
    """A guess, a decision or a doubt. `code` is stable between releases; `message` is for people, in English.

    A doubt is about something that looks wrong and was left as it is. Its `fix` holds the command-line words that
    settle it. Other notes have an empty `fix`. `str(note)` is in the current language.
    """

    code: str
    message: str
    fix: tuple[str, ...]
    # The template and values behind the message. A note from a version 1 model file has none.
    _wording: Message | None = field(compare=False, repr=False)

    def __init__(self, code: str, template: str, /, **values: Any) -> None:
        wording = Message(template, **values)
        vars(self).update(code=code, message=_in_english(wording), fix=(), _wording=wording)

    def __str__(self) -> str:
        return str(sentences(said(self), suggestion(self))) if self.fix else said(self)


def _in_english(wording: Message) -> str:
    with speaking(ENGLISH):
        return str(wording)


def said(note: Note) -> str:
    """The message in the current language. A model file may hold any template, so only known ones are filled in."""
    if note._wording is not None and is_translated(note._wording):
        with suppress(LookupError, TypeError, ValueError):  # its values may not fit
            return str(note._wording)
    return note.message


def worded_note(code: str, message: str, wording: Message | None = None, fix: Iterable[str] = ()) -> Note:
    """A note that is already in words, as in a model file. Nothing in `message` or `wording` is interpreted."""
    note = object.__new__(Note)
    vars(note).update(code=code, message=message, fix=tuple(fix), _wording=wording)
    return note


def note_of(code: str, wording: Message, fix: Iterable[str] = ()) -> Note:
    return worded_note(code, _in_english(wording), wording, fix)


def doubt(code: str, fix: Iterable[str], template: str, /, **values: Any) -> Note:
    return note_of(code, Message(template, **values), fix)


def doubts_first(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(sorted(notes, key=lambda note: not note.fix))


def suggestion(note: Note) -> Message:
    return Message("Try: {fix:words}", fix=list(note.fix))


def wording_of(note: Note) -> Message | None:
    return note._wording
