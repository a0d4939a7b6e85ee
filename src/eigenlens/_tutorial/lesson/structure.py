"""What a lesson is made of."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from eigenlens._text.messages import Message


@dataclass(frozen=True)
class Topic:
    name: str  # by which the page finds its figures
    heading: Message
    text: Sequence[Message]  # paragraphs
    formulas: Sequence[str]  # in LaTeX
    numbers: Sequence[tuple[Message, str]]
    code: str  # it prints the numbers, once the code of the earlier topics has run

    @property
    def python(self) -> str:
        return textwrap.dedent(self.code).strip()


@dataclass(frozen=True)
class Chapter:
    name: str
    heading: Message
    opening: Message
    topics: Sequence[Topic]
    exercise: Message
    answer: Message
    solution: str  # Python that prints the answer's numbers, once the code of the topics has run
