"""What a reader or a fit decided on the user's behalf, and what it doubts."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from eigenlens._text.advice import NO_ADVICE, Advice, on_top_of, spelled_as_keywords, spells_flags, words_of
from eigenlens._text.languages import ENGLISH, speaking
from eigenlens._text.messages import Message, is_translated, sentences
from eigenlens._text.wording import printable


@dataclass(frozen=True, init=False)
class Note:
    """A guess, a decision or a doubt. `code` is stable between releases; `message` is for people, in English.

    A doubt is about something that looks wrong and was left as it is. Its `options` settle it, as a dict for `fit`, and
    its `fix` is the same advice as the words of a command. Both are empty in other notes. `str(note)` is in the current
    language.
    """

    __module__ = "eigenlens"

    code: str
    message: str
    _advice: Advice = field(hash=False, repr=False)
    # The template and values behind the message. A model file may lack them.
    _wording: Message | None = field(compare=False, repr=False)

    def __init__(self, code: str, template: str, /, **values: Any) -> None:
        wording = Message(template, **values)
        vars(self).update(code=code, message=in_english(wording), _advice=NO_ADVICE, _wording=wording)

    @property
    def options(self) -> dict[str, Any]:
        """The advice as a dict for `fit`; empty unless this is a doubt."""
        return copy.deepcopy(dict(self._advice))

    @property
    def fix(self) -> tuple[str, ...]:
        """The advice as the words of a command."""
        return words_of(self._advice)

    def __str__(self) -> str:
        return str(sentences(said(self), suggestion(self))) if self._advice else said(self)


def in_english(wording: Message) -> str:
    with speaking(ENGLISH):
        return str(wording)


def said(note: Note) -> str:
    """The message in the current language. A model file may hold any template, so only known ones are filled in."""
    if note._wording is not None and is_translated(note._wording):
        with suppress(LookupError, TypeError, ValueError):  # its values may not fit
            return str(note._wording)
    return note.message


def in_keywords(note: Note) -> str:
    """The message as Python gives it, so that a model file is the same from the command line."""
    if note._wording is None or not spells_flags():
        return note.message
    with spelled_as_keywords():
        return in_english(note._wording)


def worded_note(code: str, message: str, wording: Message | None = None, options: Advice = NO_ADVICE) -> Note:
    """A note that is already in words, as in a model file. Nothing in `message` or `wording` is interpreted."""
    note = object.__new__(Note)
    vars(note).update(code=code, message=message, _advice=options, _wording=wording)
    return note


def note_of(code: str, wording: Message, options: Advice = NO_ADVICE) -> Note:
    return worded_note(code, in_english(wording), wording, options)


def doubt(code: str, options: Advice, template: str, /, **values: Any) -> Note:
    return note_of(code, Message(template, **values), options)


def doubts_first(notes: Iterable[Note], given: Advice) -> tuple[Note, ...]:
    """Their advice keeps the options that were `given` already."""
    whole = (worded_note(note.code, note.message, note._wording, on_top_of(given, note._advice)) for note in notes)
    return tuple(sorted(whole, key=lambda note: not note._advice))


def suggestion(note: Note) -> Message:
    return Message("Try: {advice:advice}", advice=note.options)


def wording_of(note: Note) -> Message | None:
    return note._wording


def as_json(note: Note) -> dict[str, Any]:
    return {"code": note.code, "message": note.message, "fix": list(note.fix)}


def doubt_lines(notes: Iterable[Note]) -> list[str]:
    lines = ((as_doubt(note), suggestion(note)) for note in notes)
    return [line for said, fix in lines for line in (printable(said), f"  {fix}")]


def as_doubt(note: Note) -> Message:
    return Message("Doubt: {doubt}", doubt=quoting(note))


def quoting(note: Note) -> Message:
    """A note among other sentences."""
    return Message("{note}", note=said(note))
