"""The words that go with a view's numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from eigenlens._text.messages import Message
from eigenlens._text.wording import printable

# The user's own text, such as a column's name, or our words in its place, such as "no group".
Label: TypeAlias = str | Message


class Shortened(str):
    """A name that was cut to fit a figure. A saved table has room for the whole."""

    whole: str


def remembering(labels: Iterable[Label], names: Iterable[object]) -> list[Label]:
    """The labels, each of which knows the name that it stands for."""
    found: list[Label] = []
    for label, name in zip(labels, map(printable, names), strict=True):
        found.append(Shortened(label) if isinstance(label, str) and label != name else label)
        if isinstance(found[-1], Shortened):
            found[-1].whole = name
    return found


def whole(label: Any) -> Any:
    return label.whole if isinstance(label, Shortened) else label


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
