"""Shortening names by whole words, so that they can still be told apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

# A word, or a unit in brackets, with the marks that follow it. Each Chinese or Japanese character counts as a word.
_WORD = re.compile(r"(?:\([^()]{1,12}\)|[\u2e80-\u9fff]|[^\s_/\\\u2e80-\u9fff-]+|^)[\s_/\\-]*")
_GRID_ITEM = re.compile(r"(?P<question>.{20,}?) (?:- |(?=\[))(?P<item>.+)")
_TRAILING_MARKS = " _/\\-,;:"
# A name may run to this many times the length asked for, where no shorter one is whole or distinct.
_OVERRUN = 2


def shortened_names(names: Sequence[str], length: int) -> list[str]:
    """Each within about `length` characters. Names that differed still differ."""
    if all(len(name) <= length for name in names):
        return list(names)
    if items := _items_of_grids(names, length):
        others = iter(shortened_names([name for name in names if name not in items], length))
        short = dict(zip(items, shortened_names(list(items.values()), _OVERRUN * length), strict=True))
        return [short[name] if name in items else next(others) for name in names]
    words = {name: _WORD.findall(name) for name in names}
    uses = Counter(word for parts in words.values() for word in {_bare(part) for part in parts})
    priorities = {name: _by_priority(parts, uses) for name, parts in words.items() if len(name) > length}
    # Names that start alike keep equally many words, so that a list of them looks even.
    room: dict[str, int] = {}
    for name, order in priorities.items():
        room[words[name][0]] = min(room.get(words[name][0], len(order)), _fitting(words[name], order, length))
    short = {name: name for name in names}
    short |= {name: _label(words[name], order[: room[words[name][0]]], length) for name, order in priorities.items()}
    for name in _confused(short):
        count = _fitting(words[name], priorities[name], _OVERRUN * length)
        short[name] = _label(words[name], priorities[name][:count], length)
    for number, name in enumerate(_confused(short), 1):
        short[name] = f"{short[name]} ({number})"
    return [short[name] for name in names]


def _items_of_grids(names: Sequence[str], length: int) -> dict[str, str]:
    """Survey tools repeat a question before each of its items. The item alone is the better name, if it is distinct."""
    found = {name: match for name in names if len(name) > length and (match := _GRID_ITEM.fullmatch(name))}
    questions, items = (Counter(match[part] for match in found.values()) for part in ("question", "item"))
    return {
        name: f"…{match['item']}"
        for name, match in found.items()
        if questions[match["question"]] > 1 and items[match["item"]] == 1
    }


def _bare(word: str) -> str:
    return word.rstrip(_TRAILING_MARKS)


def _confused(short: dict[str, str]) -> list[str]:
    uses = Counter(short.values())
    return [name for name, label in short.items() if uses[label] > 1 and label != name]


def _by_priority(words: list[str], uses: Counter[str]) -> list[int]:
    """The words that the fewest names share; among equals the first, the last, and then the others in order."""
    ends = (0, len(words) - 1)
    return sorted(range(len(words)), key=lambda at: (uses[_bare(words[at])], at not in ends, at))


def _fitting(words: list[str], order: list[int], length: int) -> int:
    """How many of the words fit, and at least one."""
    count = 1
    while count < len(order) and len(_joined(words, set(order[: count + 1]))) <= length:
        count += 1
    return count


def _label(words: list[str], kept: list[int], length: int) -> str:
    label = _joined(words, set(kept))
    if len(label) <= _OVERRUN * length:
        return label
    return f"{label[: length // 2]}…{label[-length // 2 :]}"  # one endless word


def _joined(words: list[str], kept: set[int]) -> str:
    """With an ellipsis for each run of words that is left out."""
    text = "" if 0 in kept else "…"
    for at in sorted(kept):
        ends_run = at + 1 < len(words) and at + 1 not in kept
        text += f"{_bare(words[at])}…" if ends_run else words[at]
    return text
