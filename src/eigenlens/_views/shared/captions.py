"""The words that go with a view's numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from eigenlens._text.messages import Message

# The user's own text, such as a column's name, or our words in its place, such as "no group".
Label: TypeAlias = str | Message


@dataclass(frozen=True)
class Caption:
    title: Message
    remarks: tuple[Message, ...]


def captioned(title: Message, *remarks: Message | None) -> Caption:
    """None stands for a remark that does not apply."""
    return Caption(title, tuple(remark for remark in remarks if remark is not None))


def worded(labels: Iterable[Label]) -> list[str]:
    """For the figure or page that shows them."""
    return [str(label) for label in labels]
