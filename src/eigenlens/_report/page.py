"""The report as one HTML file."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path
from typing import Literal

import jinja2
from markupsafe import Markup

from eigenlens import __version__
from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.summary import IN_HEADLINE, describe_companions, describe_components, describe_data, describe_kept
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._report.methods import methods_paragraph
from eigenlens._report.panels import component_pictures
from eigenlens._report.parts import Part
from eigenlens._report.sections import SECTIONS
from eigenlens._report.subject import Subject
from eigenlens._text.wording import percent, printable
from eigenlens.plots._style import PALETTE

_OVERVIEW_COMPONENTS = 7


def report(
    model: Model, path: PathLike, *, title: str | None = None, rotate: Literal["varimax", "promax"] | None = None
) -> Path:
    """Write one HTML file that explains the fit, works offline and makes no request. It holds rows of the data.

    Args:
        title: The heading; by default the name of the data's file.
        rotate: The rotation to show; by default varimax, where the columns are not curves or pixels.
    """
    check_choice(rotate, (None, "varimax", "promax"), "--rotate")
    state, subject = state_of(model), Subject(model, rotate)
    target, origin = check_target(path, state.paths), state.rows(fill=False).head.origin
    sections, undefined = [], []
    for heading, write in SECTIONS.items():
        parts: list[Part] = []
        try:
            for part in write(subject):
                parts.append(part)  # one by one, to keep those before an undefined part
        except DataError as reason:
            undefined.append(f"{heading}: {str(reason).splitlines()[0]}")
        sections += [(heading, parts)] if parts else []

    shown = min(state.kept, _OVERVIEW_COMPONENTS)
    page = _template().render(
        title=printable(title or (origin if state.paths else "Principal components")),
        headline=describe_kept(state),
        data=describe_data(state),
        components=[
            (f"PC{k + 1}", percent(state.shares[k]), 100 * state.shares[k], meaning)
            for k, meaning in enumerate(describe_components(state, shown))
        ],
        pictures=component_pictures(state, shown) if subject.images else [],
        more=state.kept - shown,
        findings=list(describe_companions(state))[:2],
        notes=[printable(note.message) for note in state.notes if note.code not in IN_HEADLINE],
        sections=sections,
        undefined=undefined,
        methods=methods_paragraph(state),
        solver=model.solver,
        version=__version__,
        panels=subject.data | {"palette": PALETTE},
        style=_asset("report.css"),
        script=Markup("\n").join(_asset(name) for name in ("chart.js", "panels.js")),
    )
    with replacing(target, state.paths) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return target


def _asset(name: str) -> Markup:
    return Markup((files("eigenlens._report") / "assets" / name).read_text(encoding="utf-8"))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.from_string(str(_asset("report.html")))
