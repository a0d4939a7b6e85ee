"""The report, a part at a time: first the map, then what stands beside it, and then the slower sections."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from eigenlens._analysis.outliers.screen import Screen
from eigenlens._app.jobs.analysis import Analysis
from eigenlens._app.jobs.commands import repeating
from eigenlens._app.jobs.downloads import offers
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model
from eigenlens._report.html.elements import Paragraph
from eigenlens._report.html.render import Section, data_of, fragment
from eigenlens._report.pages import report_parts
from eigenlens._report.pages.context import ReportContext
from eigenlens._report.pages.control_chart import monitoring_parts
from eigenlens._report.sections import sections_for
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, quoting
from eigenlens._text.wording import printable
from eigenlens._views.components.scree import scree
from eigenlens._views.summary.headline import describe_columns, describe_data, describe_kept, doubts

Event = dict[str, Any]

_MOST_BARS, _MOST_REVERSIBLE = 20, 200


@dataclass
class _Report:
    context: ReportContext
    written: dict[str, Event] = field(default_factory=dict)


def _report(analysis: Analysis) -> _Report:
    key = analysis.fit_key, analysis.ask.extras, analysis.ask.language
    return analysis.latest.get("report", key, lambda: _Report(ReportContext(analysis.clustered)))


def first_screen(analysis: Analysis) -> Iterator[Event]:
    if analysis.ask.model is not None:
        yield from _screening(analysis)
        return
    context = _report(analysis).context
    figure = report_parts.opening_figure(context, None)
    yield {"map": fragment("figure", figure), "data": context.data | data_of([figure]), "steering": _steering(context)}
    context.asked = analysis.further
    yield {
        "overview": fragment("overview", report_parts.overview(context)),
        "doubts": list(map(as_doubt, doubts(context.model))),
        "repeat": repeating(analysis),
        "offers": offers(analysis),
    }


def as_doubt(note: Note) -> dict[str, Any]:
    return {"key": note.message, "message": printable(quoting(note)), "advice": note.options}


def _steering(context: ReportContext) -> dict[str, Any]:
    fit = context.fit
    return {
        "kept": fit.kept,
        "shares": (fit.shares if fit.holds_all else scree(context.model).shares)[:_MOST_BARS],
        "columns": list(fit.columns) if len(fit.columns) <= _MOST_REVERSIBLE else [],
    }


def sections(analysis: Analysis) -> Iterator[Event]:
    report = _report(analysis)
    context, names = report.context, list(sections_for(report.context.fit))
    context.asked = analysis.further
    for name in names:
        if name not in report.written:
            event = _event(report_parts.written(context, name))
            event["data"] |= {
                key: value for key, value in context.data.items() if key not in ("rows", "remarks", "refit")
            }
            report.written[name] = event
        if name not in analysis.ask.have:
            yield report.written[name] | {"order": [*names, "methods"]}
    methods = fragment("methods", report_parts.methods(context), list(context.undefined.values()))
    yield {"section": "methods", "heading": Message("Methods"), "html": methods, "order": [*names, "methods"]}


def _event(section: Section) -> Event:
    html = fragment("section", section) if section.parts else ""
    return {"section": section.name, "heading": section.heading, "html": html, "data": data_of(section.parts)}


def _screening(analysis: Analysis) -> Iterator[Event]:
    """New rows against a saved model, or the model alone until there are some."""
    about = _about(analysis.saved)
    if analysis.ask.data is None:
        yield {"map": "", "data": {}, "overview": "", "doubts": []}
        yield _event(about) | {"order": [about.name]}
        return
    screen = Screen.of(analysis.saved, DEFAULT_ALPHA, True)
    found, words = monitoring_parts(analysis.model, analysis.model_name, screen)
    yield {"map": "", "data": {}, "overview": fragment("screening", words["headline"], words["opening"]), "doubts": []}
    yield {"repeat": repeating(analysis), "offers": offers(analysis)}
    for section in (*found, about):
        yield _event(section) | {"order": [each.name for each in (*found, about)]}


def _about(model: Model) -> Section:
    said = sentences(describe_data(model), describe_columns(model), describe_kept(model))
    return Section("model", Message("The saved model"), [Paragraph(said)])
