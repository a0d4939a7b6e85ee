"""The report as one HTML file."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, overload

from eigenlens._analysis.components.choose_by_task import task_rules
from eigenlens._analysis.components.rotation import METHODS, Method, rotation_of
from eigenlens._analysis.further import Further
from eigenlens._arguments import check_choice, check_text
from eigenlens._errors import ChangedError, DataError
from eigenlens._model.model import Model, diagnostics_of, input_paths, rows_of
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._report.data.images import picture_address
from eigenlens._report.data.rows import row_data
from eigenlens._report.html.bundle import plotly_script
from eigenlens._report.html.elements import Part
from eigenlens._report.html.render import Section, rendered
from eigenlens._report.pages.context import ReportContext
from eigenlens._report.pages.refit_command import refit_command
from eigenlens._report.sections import sections_for
from eigenlens._report.sections.data import correlations
from eigenlens._report.sections.rows import score_map
from eigenlens._text.advice import spelled
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import byte_size, percent, printable
from eigenlens._version import __version__
from eigenlens._views.images.eigenimages import eigenimages
from eigenlens._views.paper.results import further_methods
from eigenlens._views.shared.terms import uncentred_remark
from eigenlens._views.shared.units import basis_remark, steps_remark
from eigenlens._views.summary.describe_components import meanings
from eigenlens._views.summary.group_findings import findings
from eigenlens._views.summary.headline import (
    describe_columns,
    describe_data,
    describe_kept,
    describe_significant,
    doubts,
)
from eigenlens._views.summary.methods_paragraph import methods_paragraph

_OVERVIEW_COMPONENTS, _OVERVIEW_FINDINGS = 4, 2


@dataclass(frozen=True, repr=False)
class Report:
    """A report that is not in a file yet. It shows itself in a notebook."""

    html: str
    _inputs: tuple[Path, ...] = ()

    def save(self, path: PathLike) -> Path:
        target = check_target(path, self._inputs)
        with replacing(target, self._inputs) as draft:
            draft.write_text(self.html, encoding="utf-8")
        return target

    def __repr__(self) -> str:
        return f"<Report of {byte_size(len(self.html))}>"

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles and script apart from the notebook's.
        frame = 'title="Report" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 80vh; border: 0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


@overload
def report(
    model: Model,
    path: None = None,
    *,
    title: str | None = None,
    rotate: Method | None = None,
    predict: Hashable | None = None,
    recall: float | None = None,
) -> Report: ...
@overload
def report(
    model: Model,
    path: PathLike,
    *,
    title: str | None = None,
    rotate: Method | None = None,
    predict: Hashable | None = None,
    recall: float | None = None,
) -> Path: ...
def report(
    model: Model,
    path: PathLike | None = None,
    *,
    title: str | None = None,
    rotate: Method | None = None,
    predict: Hashable | None = None,
    recall: float | None = None,
) -> Report | Path:
    """One HTML page that explains the fit, works offline and makes no request. It holds rows of the data.

    Args:
        path: The file to write, which is returned. Without one, the result is a Report.
        title: The heading; by default the name of the data's file.
        rotate: The rotation to show; by default varimax, where the columns are not curves or pixels.
        predict, recall: As for `choose_components`. Each adds its rule and its curve.
    """
    if path is not None:
        check_target(path, input_paths(model))
    check_choice(rotate, (None, *METHODS), "rotate")
    asked = Further(model, tasks=task_rules(model, predict, recall), rotation=rotate and rotation_of(model, rotate))
    page = report_of(asked, title)
    return page if path is None else page.save(path)


def report_of(asked: Further, title: str | None, command: tuple[Sequence[str], Path] | None = None) -> Report:
    """`command` has the arguments of the command line that made the model, and the file that they name for this."""
    check_text(title, "title")
    model, context = asked.model, ReportContext(asked)
    of_rows = context.fit.matrix is None
    if of_rows:
        rows_of(model).verify()
    with ThreadPoolExecutor(1) as background:
        compressing = background.submit(plotly_script)  # zlib lets other threads run
        if of_rows:
            context.data |= {"rows": row_data(context.explorer), "remarks": _remarks(context)}
            context.data["refit"] = refit_command(context.fit, command)
        sections, undefined = _sections(context)
        compressing.result()
    origin: str | Message = Message("Principal components")
    if paths := input_paths(model):
        origin = rows_of(model).head.origin if of_rows else paths[0].name
    footer = Message(
        "Made by eigenlens {version}, with charts by Plotly. The estimated relative error of the kept eigenvalues is"
        " {error:.0e}.",
        version=__version__,
        error=model.solver.error_estimate,
    )
    page = rendered(
        "report" if of_rows else "matrix",
        sections,
        context.data,
        title=printable(title or origin),
        map=score_map(context) if of_rows else correlations(context),
        undefined=undefined,
        methods=methods_paragraph(model, __version__, context.rotated, [*context.methods, *further_methods(asked)]),
        footer=footer,
        **_overview(context),
    )
    # A file's name need not be valid Unicode.
    return Report(page.encode(errors="replace").decode(), input_paths(model))


def _sections(context: ReportContext) -> tuple[list[Section], list[Message]]:
    """And why any part of them is undefined."""
    sections, undefined = [], []
    for name, (heading, write) in sections_for(context.fit).items():
        parts: list[Part] = []
        try:
            for part in write(context):
                parts.append(part)  # one by one, to keep those before an undefined part
        except ChangedError:
            raise
        except DataError as reason:
            undefined.append(Message("{heading}: {reason}", heading=heading, reason=str(reason).splitlines()[0]))
        sections += [Section(name, heading, parts)] if parts else []
    return sections, undefined


def _overview(context: ReportContext) -> dict[str, Any]:
    model = context.model
    components, found = (
        meanings(model, min(max(context.fit.interpreted, 2), _OVERVIEW_COMPONENTS)),
        [finding.message for finding in findings(model)],
    )
    images = eigenimages(model, len(components)).components if context.fit.layout.grid else []
    more_components, more_findings = model.n_components - len(components), len(found) - _OVERVIEW_FINDINGS
    return {
        "headline": describe_kept(model),
        "described": sentences(describe_data(model), describe_columns(model), describe_significant(model)),
        "doubts": [(printable(quoting(note)), spelled(note.options)) for note in doubts(model)],
        "components": [(each.name, percent(each.share), 100 * each.share, each.message) for each in components],
        "component_pictures": [picture_address(image.picture) for image in images],
        "more_components": Message("And {count:count} more.", count=more_components) if more_components else None,
        "findings": [
            *filter(None, [context.influence_remark]),
            *found[:_OVERVIEW_FINDINGS],
            *map(quoting, diagnostics_of(model).screening.notes),
        ],
        "more_findings": Message("More on the groups") if more_findings > 0 else None,
    }


def _remarks(context: ReportContext) -> dict[str, Message]:
    """For the card of a row, and for a selection."""
    fit = context.fit
    basis = basis_remark(fit)
    merged = Message("A row is left out before changes are taken, so the next change then spans two steps.")
    steps = [step.spelling for step in fit.recipe.transforms]
    undone = Message("Values are in the file's units. Distances are measured after {steps:full list}.", steps=steps)
    return {
        "values": sentences(basis, steps_remark(fit), uncentred_remark(fit)),
        "cells": sentences(basis, undone if fit.recipe.undo else steps_remark(fit), uncentred_remark(fit)),
        "refit": sentences(merged if fit.recipe.changes else None),
    }
