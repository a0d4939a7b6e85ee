"""The parts of the report, each of which can be made alone. The app shows them as they come."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eigenlens._errors import ChangedError, DataError
from eigenlens._model.model import diagnostics_of, rows_of
from eigenlens._report.data.images import picture_address
from eigenlens._report.data.rows import row_data
from eigenlens._report.html.elements import Figure, Part
from eigenlens._report.html.render import Section
from eigenlens._report.pages.context import ReportContext
from eigenlens._report.pages.refit_command import refit_command
from eigenlens._report.sections import sections_for
from eigenlens._report.sections.data import correlations
from eigenlens._report.sections.rows import score_map
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import percent
from eigenlens._version import __version__
from eigenlens._views.images.eigenimages import eigenimages
from eigenlens._views.paper.results import further_methods
from eigenlens._views.shared.provenance import shows_new_rows
from eigenlens._views.shared.terms import uncentred_remark
from eigenlens._views.shared.units import basis_remark, steps_remark
from eigenlens._views.summary.describe_components import meanings
from eigenlens._views.summary.group_findings import findings
from eigenlens._views.summary.headline import (
    describe_columns,
    describe_data,
    describe_kept,
    describe_significant,
)
from eigenlens._views.summary.methods_paragraph import methods_paragraph

_OVERVIEW_COMPONENTS, _OVERVIEW_FINDINGS = 4, 2


def opening_figure(context: ReportContext, command: tuple[Sequence[str], Path] | None) -> Figure:
    """The map, whose rows are added to the page's data; or the correlations, for a fit that has no rows."""
    if context.fit.matrix is not None:
        return correlations(context)
    rows_of(context.model).verify()
    context.data |= {"rows": row_data(context.explorer), "remarks": _remarks(context)}
    context.data["refit"] = refit_command(context.fit, command)
    return score_map(context)


def written(context: ReportContext, name: str) -> Section:
    """It has no parts if it does not apply. The context is told why any part is undefined."""
    (heading, write), parts = sections_for(context.fit)[name], list[Part]()
    try:
        for part in write(context):
            parts.append(part)  # one by one, to keep those before an undefined part
    except ChangedError:
        raise
    except DataError as reason:
        context.undefined[name] = Message("{heading}: {reason}", heading=heading, reason=str(reason).splitlines()[0])
    return Section(name, heading, parts)


def methods(context: ReportContext) -> Message:
    """Of the sections that have been written."""
    further = [*context.methods.values(), *further_methods(context.asked)]
    return methods_paragraph(context.model, __version__, context.rotated, further)


def overview(context: ReportContext) -> dict[str, Any]:
    model = context.model
    components, found = (
        meanings(model, min(max(context.fit.interpreted, 2), _OVERVIEW_COMPONENTS)),
        [finding.message for finding in findings(model)],
    )
    images = eigenimages(model, len(components)).components if context.fit.layout.is_picture else []
    others = None
    if shows_new_rows(model):
        template = (
            "The components, tests and findings are of those fitted rows. The points, the section on outliers and the"
            " reconstruction are of {count:# other row|# other rows}."
        )
        others = Message(template, count=rows_of(model).n_rows)
    more_components, more_findings = model.n_components - len(components), len(found) - _OVERVIEW_FINDINGS
    return {
        "headline": describe_kept(model),
        "described": sentences(describe_data(model), describe_columns(model), describe_significant(model), others),
        "components": [(each.name, percent(each.share), 100 * each.share, each.message) for each in components],
        "component_pictures": [picture_address(image.picture) for image in images],
        "more_components": Message("And {count:count} more.", count=more_components) if more_components else None,
        "findings": [
            *filter(None, [context.influence_remark]),
            *found[:_OVERVIEW_FINDINGS],
            *(context.asked.clusters.notes[:1] if context.asked.clusters else ()),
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
