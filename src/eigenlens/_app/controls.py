"""The table of options as the page's controls, so that a new option appears by itself."""

from __future__ import annotations

from typing import Any, get_args

from eigenlens._options import DECLARED, DEFAULTS, OF_READ, SECTIONS, TYPES, choices_of
from eigenlens._text.languages import translation

# The items of these hold commas themselves.
_SEPARATORS = {"steps": ";", "where": ";", "levels": ";,"}
NAMING_COLUMNS = ("columns", "exclude", "index", "groups", "supplementary", "categorical", "weights", "subject")
CHOOSING_TABLE = ("sheet", "variable")
# A change to one of these can change what other options mean, so the page has the server carry those over.
UNSETTLING = (*NAMING_COLUMNS, *CHOOSING_TABLE)


def takes_file(name: str) -> bool:
    """The value of such an option is the id of an upload."""
    return any(mark in (DECLARED[name].metavar or "") for mark in ("FILE", ".pca"))


def controls() -> list[dict[str, Any]]:
    return [
        {
            "heading": _translated(section),
            "controls": [_control(name) for name in DECLARED if DECLARED[name].section == section],
        }
        for section in SECTIONS
    ]


def _control(name: str) -> dict[str, Any]:
    declared, kinds = DECLARED[name], {*get_args(TYPES[name]), TYPES[name]}
    control = {"name": name, "help": _translated(declared.help), "usual": DEFAULTS[name], "reading": name in OF_READ}
    control["unsettling"] = name in UNSETTLING
    if takes_file(name):
        return control | {"kind": "file"}
    if choices := choices_of(name):
        return control | {"kind": "switch" if TYPES[name] is bool else "choice", "choices": choices}
    separators = _SEPARATORS.get(name, ",") if declared.several else ""
    numbers = not declared.several and bool({int, float} & kinds)
    return control | {"kind": "text", "example": declared.metavar, "separators": separators, "numbers": numbers}


def _translated(text: str) -> str:
    """The catalogue holds the table's sections and help, beside the messages."""
    return translation(text) or text
