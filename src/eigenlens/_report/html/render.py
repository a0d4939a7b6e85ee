"""Filling a template, with the script and the data that its figures need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jinja2

from eigenlens._report.html.bundle import asset, bundled, packed, plotly_script
from eigenlens._report.html.elements import Figure, Grid, Part
from eigenlens._report.html.ui_strings import WORDS
from eigenlens._text.languages import LANGUAGES, current_language
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import printable
from eigenlens._views.shared import palette

_COLOURS = {
    "light": {"tones": palette.PALETTE, "diverging": palette.PALE_DIVERGING, "sequential": palette.SEQUENTIAL},
    "dark": {"tones": palette.DARK_PALETTE, "diverging": palette.DARK_DIVERGING, "sequential": palette.DARK_SEQUENTIAL},
}


@dataclass(frozen=True)
class Section:
    name: str
    heading: Message
    parts: Sequence[Part]


def rendered(name: str, sections: Sequence[Section], data: dict[str, Any], **values: Any) -> str:
    """`name` is that of a template and of its script."""
    parts = [*values.values(), *(part for section in sections for part in section.parts)]
    figures = [part for part in parts if isinstance(part, Figure)]
    held = {
        "charts": {figure.name: figure.spec for figure in figures if figure.spec is not None},
        "captions": {figure.name: figure.caption.remarks for figure in figures},
        "tables": {part.name: part.uncut for part in parts if isinstance(part, Grid) and part.uncut},
    }
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda template: str(asset(f"templates/{template}"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = printable
    environment.globals.update(words=WORDS, sentences=sentences)
    return environment.get_template(f"{name}.html").render(
        language=LANGUAGES[current_language()],
        sections=sections,
        style=asset("templates/page.css"),
        plotly=plotly_script(),
        data=packed(data | held | {"words": WORDS, "colours": _COLOURS}),
        script=bundled(f"pages/{name}.js"),
        **values,
    )
