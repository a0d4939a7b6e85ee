"""What a rule about columns finds."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass

from eigenlens._text.advice import Advice
from eigenlens._text.messages import Message


@dataclass(frozen=True)
class OddColumns:
    code: str
    names: list[Hashable]
    reason: Message  # follows the names of the columns
    advice: Advice


def words_of(name: Hashable) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()))
