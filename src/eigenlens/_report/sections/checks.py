"""The sections that say how far to trust a fit: how many to keep, and its sampling error."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._analysis.components.choose_components import RULE_NAMES, choose_components, with_task_rules
from eigenlens._report.charts import components as charts
from eigenlens._report.html.elements import Cell, Figure, Grid, Paragraph, Part
from eigenlens._report.html.tables import count, number
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import percent
from eigenlens._views.components import bootstrap
from eigenlens._views.components.choice import task_curve
from eigenlens._views.components.scree import scree

SCREE_READING = Message("Where the bars level off, further components add little.")


def how_many(context: ReportContext) -> Iterator[Part]:
    view = scree(context.model)
    yield Figure("scree", view.caption, SCREE_READING, charts.scree(view))
    for task in context.asked.tasks:
        curve, reading = task_curve(task), Message("The ring marks the fewest components that are good enough.")
        yield Figure(f"choice-{task.name}", curve.caption, reading, charts.task_curve(curve))
    rules = with_task_rules(choose_components(context.sampled), context.asked.tasks)
    rows = [
        [Cell(RULE_NAMES.get(rule, rule)), count(kept), Cell(purpose)] for rule, kept, purpose in rules.itertuples()
    ]
    header = [Message("Rule"), Message("Keeps"), Message("What it is for")]
    yield Grid("rules", Message("What each rule would keep"), header, rows)
    yield Paragraph(sentences(*rules.attrs["notes"]))


def sampling_error(context: ReportContext) -> Iterator[Part]:
    view = bootstrap.sampling_error(context.model, context.sampled)
    if view is None:
        return
    context.methods["stability"] = view.method
    yield Paragraph(view.message)
    shares = zip(view.names, view.shares.estimate, view.shares.low, view.shares.high, strict=True)
    rows = [[Cell(name), *(number(share, percent) for share in three)] for name, *three in shares]
    yield Grid("share-intervals", Message("Intervals for the shares"), view.header, rows)
    reading = Message(
        "A loading whose interval crosses zero could have either sign. Wide intervals throughout suggest that the"
        " component mixes with a neighbour."
    )
    yield Figure("loading-intervals", view.loadings.caption, reading, charts.loading_intervals(view.loadings))
