"""Advice is a set of options and their values. It is spelled only when it is shown: as keywords, or as flags.

In a template, an option stands between backticks as Python writes it: `columns`, or `missing='drop'`.
"""

from __future__ import annotations

import ast
import csv
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

from eigenlens._text.wording import as_list, printable

Advice: TypeAlias = Mapping[str, Any]

NO_ADVICE: Advice = {}
_IN_TEMPLATE = re.compile(r"`(\w+)(?:=([^`]+))?`")
_PLAIN_FOR_CMD = re.compile(r"[\w./:=+-]+")
# Advice adds to these lists, and replaces any other option.
_CUMULATIVE = ("exclude", "supplementary", "drop_rows", "skip_rows", "missing_values", "levels")

# On the command line: the flags that are not simply the option's name. None in Python.
_irregular_flags: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)
_owner = ContextVar("owner", default="")


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def spelled_as_flags(irregular: Mapping[str, str]) -> AbstractContextManager[None]:
    return _setting(_irregular_flags, irregular)


def spelled_as_keywords() -> AbstractContextManager[None]:
    return _setting(_irregular_flags, None)


def spells_flags() -> bool:
    return _irregular_flags.get() is not None


@contextmanager
def options_of(owner: str) -> Iterator[None]:
    """For a second file or a figure, whose options may have flags of their own, under keys such as "book.sheet"."""
    with _setting(_owner, f"{owner}."):
        yield


def option(name: str, value: Any = None) -> str:
    """An option within a sentence, with its value or without."""
    if value is not None:
        return spelled({name: value}, "`{}`")
    return _flag(name) if spells_flags() else f"`{name}`"


def spelled(advice: Advice, around_keywords: str = "{}") -> str:
    """To be typed into a call, or into this system's shell."""
    if spells_flags():
        return printable(command_line(words_of(advice)))
    return printable(around_keywords.format(", ".join(f"{name}={value!r}" for name, value in advice.items())))


def with_options_spelled(text: str) -> str:
    if not spells_flags():
        return text
    return _IN_TEMPLATE.sub(lambda found: option(found[1], found[2] and ast.literal_eval(found[2])), text)


def combined(*pieces: Advice) -> dict[str, Any]:
    """All of the advice together."""
    whole: dict[str, Any] = {}
    for name, value in (item for piece in pieces for item in piece.items()):
        if name in whole and name in _CUMULATIVE:
            value = [*whole[name], *(item for item in value if item not in whole[name])]
        whole[name] = value
    return whole


def on_top_of(given: Advice, advice: Advice) -> dict[str, Any]:
    """With what was in its lists already, so that following it undoes no earlier advice."""
    earlier = {name: given[name] for name in advice if name in given and name in _CUMULATIVE}
    return combined({name: as_list(value) for name, value in earlier.items()}, advice)


def words_of(advice: Advice) -> tuple[str, ...]:
    """As the command line takes it back."""
    words: list[str] = []
    for name, value in advice.items():
        flag = _flag(name)
        if isinstance(value, bool):
            words.append(flag if value else f"--no-{flag[2:]}")
            continue
        for text in _texts(name, value) if isinstance(value, list) else [str(value)]:
            # A value that starts with a dash would pass for a flag.
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return tuple(words)


def _flag(name: str) -> str:
    irregular = _irregular_flags.get() or {}
    return irregular.get(_owner.get() + name) or irregular.get(name) or "--" + name.replace("_", "-")


def _texts(name: str, values: list[Any]) -> list[str]:
    """One for each use of the flag."""
    if name in ("missing_values", "levels"):
        return [_cell_list(map(str, cells)) for cells in (values if name == "levels" else [values])]
    texts = list(map(str, values))
    # A name that holds a comma is understood only when it stands alone.
    return texts if name in ("steps", "where") or any("," in text or not text for text in texts) else [",".join(texts)]


def _cell_list(cells: Iterable[str]) -> str:
    """As `split_list` takes it apart again."""
    text = ",".join('"' + cell.replace('"', '""') + '"' if "," in cell or cell[:1] == '"' else cell for cell in cells)
    # -9,99 would pass for one number with a decimal comma.
    return text.replace(",", ", ") if re.fullmatch(r"[-<]\d+,\d+", text) else text


def split_list(given: str) -> list[str]:
    """At the commas, except those within double quotes."""
    return next(csv.reader([given.replace("\n", " ").replace("\r", " ")], skipinitialspace=True)) or [""]


def shell_is_cmd() -> bool:
    return os.name == "nt"


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(_quoted_for_cmd if shell_is_cmd() else shlex.quote, words))


def _quoted_for_cmd(word: str) -> str:
    """Only double quotes quote. One within them is doubled, and so is a backslash before one."""
    if _PLAIN_FOR_CMD.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
