"""What a reader or a fit decided on the user's behalf."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from eigenlens._text.messages import Message


@dataclass(frozen=True, init=False)
class Note:
    """A guess, a decision or a warning. `code` is stable between releases; `message` is for people, in English."""

    code: str
    message: str
    # The template and values behind the message. A note from a version 1 model file has none.
    _wording: Message | None = field(compare=False, repr=False)

    def __init__(self, code: str, template: str, /, **values: Any) -> None:
        wording = Message(template, **values)
        vars(self).update(code=code, message=str(wording), _wording=wording)

    def __str__(self) -> str:
        return self.message


def worded_note(code: str, message: str, wording: Message | None = None) -> Note:
    """A note that is already in words, as in a model file. Nothing in `message` or `wording` is interpreted."""
    note = object.__new__(Note)
    vars(note).update(code=code, message=message, _wording=wording)
    return note


def note_of(code: str, wording: Message) -> Note:
    return worded_note(code, str(wording), wording)


def wording_of(note: Note) -> Message | None:
    return note._wording
