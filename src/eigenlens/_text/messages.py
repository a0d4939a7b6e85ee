"""A message is a template and its values. It is put into words only when it is shown.

A field such as `{name}` may say after a colon how to word its value:

    {share:percent}            by one of the styles below
    {count:# row|# rows}       in the singular or the plural, with the number at the #
    {names:is|are}             likewise, by the length of a list

A value may be another message. Words of our own go in the template or in such a message, and never in a plain value,
so that translating the templates translates everything. A language without plurals writes one form, as in
`{count:# 行}`. A field called `origin` names a file, or is one of our few names for data that has no file.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from eigenlens._text.advice import option, spelled, with_options_spelled
from eigenlens._text.languages import spaced_as_chinese, translation
from eigenlens._text.wording import (
    clipped,
    first_few,
    p_value_text,
    percent,
    quoted,
    rounded,
    shown_label,
)

_FIELD = re.compile(r"\{(\w+)(?::([^{}]+))?\}")
_AROUND_FIELDS = re.compile(r"(?=\{)|(?<=\})")
_COMMA = re.compile(", |[，、]")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, init=False)
class Message:
    template: str
    values: Mapping[str, Any]

    def __init__(self, template: str, /, **values: Any) -> None:
        vars(self).update(template=template, values=values)

    def __str__(self) -> str:
        translated = translation(self.template)
        template = with_options_spelled(translated or self.template)
        if not self.values:
            return template
        if translated is None:
            return _FIELD.sub(self._worded, template)
        pieces = _AROUND_FIELDS.split(template)
        return spaced_as_chinese(_FIELD.sub(self._worded, piece) for piece in pieces)

    def _worded(self, field: re.Match[str]) -> str:
        value, style = self.values[field[1]], field[2] or ""
        if "|" in style or "#" in style:
            count = len(value) if hasattr(value, "__len__") else value
            forms = style.split("|")
            return forms[0 if count == 1 else -1].replace("#", f"{count:,}")
        if style in _STYLES:
            return _STYLES[style](value)
        if style:  # one of Python's own, such as g or .2f
            return format(value, style)
        return _origin(str(value)) if field[1] == "origin" else str(value)


def sentences(*parts: object) -> Message:
    """One after another. None stands for a sentence that does not apply."""
    return Message("{parts:sentences}", parts=[part for part in parts if part is not None])


_UNNAMED_ORIGINS = {
    name.template: name
    for name in (
        Message("The data"),
        Message("the data"),
        Message("the annotations"),
        Message("The AnnData object"),
        Message("the AnnData object"),
        Message("Standard input"),
    )
}


def _origin(origin: str) -> str:
    if sheet := re.fullmatch('(.*), sheet (".*")', origin):
        return str(Message("{file}, sheet {sheet}", file=sheet[1], sheet=sheet[2]))
    if joined := re.fullmatch(r"The (\d+) joined files", origin):
        return str(Message("The {count} joined files", count=joined[1]))
    return str(_UNNAMED_ORIGINS.get(origin, origin))


def _with_separator(template: str, parts: Iterable[object]) -> str:
    """`template` is two fields, and what goes between them."""
    return _FIELD.sub("", translation(template) or template).join(map(str, parts))


def told_apart(names: Iterable[object]) -> list[object]:
    """Names for a list, in quotes if any has a comma of its own, as a survey's questions do."""
    every = list(names)
    bare = {name for name in every if isinstance(name, str) and not name.startswith(('"', "“"))}
    return (
        [f'"{name}"' if isinstance(name, str) and name in bare else name for name in every]
        if any(map(_COMMA.search, bare))
        else every
    )


def _list(names: Iterable[Hashable], most: int = 6, alternatives: bool = False) -> str:
    every = list(names)
    shown, more = first_few(every, most)
    if len(shown) < 2 and not more:
        return "".join(shown)
    if isinstance(every[0], str):
        shown = list(map(str, told_apart(shown)))
    if more:
        template, last = "{items} or {last} more" if alternatives else "{items} and {last} more", f"{more:,}"
    else:
        template, last = "{items} or {last}" if alternatives else "{items} and {last}", shown.pop()
    return str(Message(template, items=_with_separator("{item}, {next}", shown), last=last))


def whole_percent(share: float) -> str:
    """Only what is all is called 100 %."""
    return str(Message("over 99 %")) if 0.995 <= share < 1 - 1e-9 else percent(share, 0)


_STYLES: dict[str, Callable[[Any], str]] = {
    "count": "{:,}".format,
    "rounded": rounded,
    "rough": partial(rounded, digits=2),
    "percent": percent,
    "whole percent": whole_percent,
    "exact percent": lambda share: f"{100 * share:g} %",
    "percent list": lambda shares: _list(map(percent, shares)),
    "p value": p_value_text,
    "superscript": lambda power: str(power).translate(_SUPERSCRIPTS),
    "dimensions": lambda shape: " x ".join(map(str, shape)),
    "label": lambda label: clipped(shown_label(label)),
    "clipped": clipped,
    "quoted": quoted,
    "list": _list,
    "full list": lambda names: _list(names, len(names)),
    "alternatives": partial(_list, alternatives=True),
    "advice": spelled,
    "option": lambda advice: spelled(advice, "`{}`"),  # within a sentence
    "option names": lambda names: _list(map(option, names)),
    "short list": partial(_list, most=3),
    "medium list": partial(_list, most=4),
    "quoted list": lambda names: _list(map(quoted, names), 12),
    "items": lambda parts: _with_separator("{item}, {next}", told_apart(parts)),
    "commas": lambda parts: _with_separator("{phrase}, {next}", told_apart(parts)),
    "formulas": lambda parts: ",   ".join(map(str, parts)),
    "clauses": lambda parts: _with_separator("{clause}; {next}", parts),
    "sentences": lambda parts: _with_separator("{sentence} {next}", parts),
}


def is_translated(value: object) -> bool:
    """Whether the catalogue holds the template of a message, and of each message within it."""
    if isinstance(value, Message):
        known = not value.template or translation(value.template) is not None
        return known and all(map(is_translated, value.values.values()))
    return not isinstance(value, list) or all(map(is_translated, value))
