"""Filling a template, with the script and the data that its figures need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2

from eigenlens._report.html.bundle import asset, bundled, packed, plotly_script
from eigenlens._report.html.elements import Figure, Grid, Part
from eigenlens._report.html.ui_strings import WORDS
from eigenlens._text.languages import LANGUAGES, current_language
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import printable
from eigenlens._views.shared import palette

_HOME = "_report/assets"
_COLOURS = {
    "light": {"tones": palette.PALETTE, "diverging": palette.PALE_DIVERGING, "sequential": palette.SEQUENTIAL},
    "dark": {"tones": palette.DARK_PALETTE, "diverging": palette.DARK_DIVERGING, "sequential": palette.DARK_SEQUENTIAL},
}


@dataclass(frozen=True)
class Section:
    name: str
    heading: Message
    parts: Sequence[Part]


def rendered(name: str, sections: Sequence[Section], data: dict[str, Any], home: str = _HOME, **values: Any) -> str:
    """`name` is that of a template and of its script, in the folder `home`."""
    parts = [*values.values(), *(part for section in sections for part in section.parts)]
    return (
        _templates(home)
        .get_template(f"{name}.html")
        .render(
            language=LANGUAGES[current_language()],
            sections=sections,
            style=asset(f"{_HOME}/templates/page.css"),
            plotly=plotly_script(),
            data=packed(data | data_of(parts) | {"words": WORDS | data.get("words", {}), "colours": _COLOURS}),
            script=bundled(f"{home}/pages/{name}.js"),
            **values,
        )
    )


def template(name: str) -> jinja2.Template:
    return _templates(_HOME).get_template(name)


def fragment(macro: str, *arguments: Any) -> str:
    """A part of a page, by one of the macros of `parts.html`."""
    return str(getattr(template("parts.html").module, macro)(*arguments))


def data_of(parts: Sequence[Any]) -> dict[str, Any]:
    """What the script needs for these figures and tables."""
    figures = [part for part in parts if isinstance(part, Figure)]
    return {
        "charts": {figure.name: figure.spec for figure in figures if figure.spec is not None},
        "captions": {figure.name: figure.caption.remarks for figure in figures},
        "tables": {grid.name: grid.uncut for grid in parts if isinstance(grid, Grid) and grid.uncut},
    }


@cache
def _templates(home: str) -> jinja2.Environment:
    loaders = [jinja2.PackageLoader("eigenlens", f"{folder}/templates") for folder in dict.fromkeys([home, _HOME])]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = printable
    environment.globals.update(words=WORDS, sentences=sentences)
    return environment
