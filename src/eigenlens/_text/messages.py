"""A message is a template and its values. It is put into words only when it is shown.

A field such as `{name}` may say after a colon how to word its value:

    {share:percent}            by one of the styles below
    {count:# row|# rows}       in the singular or the plural, with the number at the #
    {names:is|are}             likewise, by the length of a list

A value may be another message. Words of our own go in the template or in such a message, and never in a plain value,
so that translating the templates translates everything.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from eigenlens._text.wording import (
    clipped,
    listed,
    p_value_text,
    percent,
    printable,
    quoted,
    rounded,
    shown_label,
    whole_percent,
)

_FIELD = re.compile(r"\{(\w+)(?::([^{}]+))?\}")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

_STYLES: dict[str, Callable[[Any], str]] = {
    "count": "{:,}".format,
    "rounded": rounded,
    "rough": partial(rounded, digits=2),
    "percent": percent,
    "whole percent": whole_percent,
    "exact percent": lambda share: f"{100 * share:g} %",
    "percent list": lambda shares: listed(map(percent, shares)),
    "p value": p_value_text,
    "superscript": lambda power: str(power).translate(_SUPERSCRIPTS),
    "dimensions": lambda shape: " x ".join(map(str, shape)),
    "label": lambda label: clipped(shown_label(label)),
    "clipped": clipped,
    "quoted": quoted,
    "list": listed,
    "full list": lambda names: listed(names, len(names)),
    "alternatives": partial(listed, last="or"),
    "word": lambda text: shlex.quote(printable(text)),  # for a command line
    "words": lambda words: printable(shlex.join(words)),
    "short list": partial(listed, most=3),
    "medium list": partial(listed, most=4),
    "quoted list": lambda names: listed(map(quoted, names), 12),
    "commas": lambda parts: ", ".join(map(str, parts)),
    "formulas": lambda parts: ",   ".join(map(str, parts)),
    "clauses": lambda parts: "; ".join(map(str, parts)),
    "sentences": lambda parts: " ".join(map(str, parts)),
}


@dataclass(frozen=True, init=False)
class Message:
    template: str
    values: Mapping[str, Any]

    def __init__(self, template: str, /, **values: Any) -> None:
        vars(self).update(template=template, values=values)

    def __str__(self) -> str:
        if not self.values:
            return self.template
        return _FIELD.sub(lambda field: _worded(self.values[field[1]], field[2] or ""), self.template)


def _worded(value: Any, style: str) -> str:
    if "|" in style:
        count = len(value) if hasattr(value, "__len__") else value
        singular, plural = style.split("|")
        return (singular if count == 1 else plural).replace("#", f"{count:,}")
    # Any other style is one of Python's own, such as g or .2f.
    return _STYLES[style](value) if style in _STYLES else format(value, style) if style else str(value)
