"""The report as one HTML file."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path
from typing import Literal

import jinja2
from markupsafe import Markup

from eigenlens import __version__
from eigenlens._arguments import check_choice, check_text
from eigenlens._errors import ChangedError, DataError
from eigenlens._model.model import Model, input_paths, rows_of
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._report.panels import component_pictures
from eigenlens._report.parts import Part
from eigenlens._report.sections import SECTIONS
from eigenlens._report.subject import Subject
from eigenlens._text.messages import Message
from eigenlens._text.wording import percent, printable
from eigenlens._views.findings import findings
from eigenlens._views.headline import describe_data, describe_kept, doubts, further_notes
from eigenlens._views.images import eigenimages
from eigenlens._views.meanings import meanings
from eigenlens._views.methods import methods_paragraph
from eigenlens._views.palette import PALETTE

_OVERVIEW_COMPONENTS = 7
_OVERVIEW_FINDINGS = 2


def report(
    model: Model, path: PathLike, *, title: str | None = None, rotate: Literal["varimax", "promax"] | None = None
) -> Path:
    """Write one HTML file that explains the fit, works offline and makes no request. It holds rows of the data.

    Args:
        title: The heading; by default the name of the data's file.
        rotate: The rotation to show; by default varimax, where the columns are not curves or pixels.
    """
    check_choice(rotate, (None, "varimax", "promax"), "--rotate")
    check_text(title, "title")
    subject = Subject(model, rotate)
    target, origin = check_target(path, input_paths(model)), rows_of(model).head.origin
    rows_of(model).verify()
    sections, undefined = [], []
    for heading, write in SECTIONS.items():
        parts: list[Part] = []
        try:
            for part in write(subject):
                parts.append(part)  # one by one, to keep those before an undefined part
        except ChangedError:
            raise
        except DataError as reason:
            undefined.append(f"{heading}: {str(reason).splitlines()[0]}")
        sections += [(heading, parts)] if parts else []

    components = meanings(model, _OVERVIEW_COMPONENTS)
    page = _template().render(
        title=printable(title or (origin if input_paths(model) else "Principal components")),
        headline=str(describe_kept(model)),
        data=str(describe_data(model)),
        components=[
            (str(meaning.name), percent(meaning.share), 100 * meaning.share, str(meaning.message or ""))
            for meaning in components
        ],
        pictures=component_pictures(eigenimages(model, len(components))) if subject.images else [],
        more=model.n_components - len(components),
        findings=[str(finding.message) for finding in findings(model)[:_OVERVIEW_FINDINGS]],
        doubts=[(printable(note.message), str(Message("{fix:words}", fix=note.fix))) for note in doubts(model)],
        notes=[printable(note.message) for note in further_notes(model)],
        sections=sections,
        undefined=undefined,
        methods=str(methods_paragraph(model, __version__, subject.rotated_by, subject.methods)),
        solver=model.solver,
        version=__version__,
        panels=subject.data | {"palette": PALETTE},
        style=_asset("report.css"),
        script=Markup("\n").join(_asset(name) for name in ("chart.js", "panels.js")),
    )
    with replacing(target, input_paths(model)) as draft:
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
