"""The sections that say how far to trust a fit: what it leaves over, how many to keep, and its sampling error."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._analysis.components.choose_components import RULE_NAMES, choose_components, with_task_rules
from eigenlens._core.backend import Array
from eigenlens._prepare.steps.transforms.log_sqrt import LogOrRoot
from eigenlens._report.charts import components as charts
from eigenlens._report.parts import Cell, Figure, Grid, Paragraph, Part
from eigenlens._report.pictures import packed_miniatures
from eigenlens._report.subject import Subject
from eigenlens._report.tables import count, number
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import percent
from eigenlens._views import stability
from eigenlens._views.captions import captioned
from eigenlens._views.compression import held_out_error, storage
from eigenlens._views.miniatures import miniatures
from eigenlens._views.provenance import left_out_remark
from eigenlens._views.reconstruction import overall_recovery, rebuilt_units_remark, rebuilt_values_name, weights_remark
from eigenlens._views.scree import scree
from eigenlens._views.tasks import task_curve
from eigenlens._views.units import steps_remark, values_name

SCREE_READING = Message("Where the bars level off, further components add little.")


def reconstruction(subject: Subject) -> Iterator[Part]:
    fit, view, found = subject.fit, subject.explorer, subject.recovery
    positions, errors = view.columns.positions, found.by_column(slice(1, None))
    _pack_recovery(subject, errors.share[:, positions], errors.rmse[:, positions])
    yield Paragraph(overall_recovery(fit, found, min(fit.kept, view.count), view.rows.sampled))
    left_out = left_out_remark(view.rows.estimated[:, positions])
    remarks = weights_remark(subject.model), rebuilt_units_remark(fit), left_out, view.columns.remark, view.rows.remark
    reading = Message("Move the slider to rebuild a column from more or fewer components.")
    yield Figure("rebuilt", captioned(Message("A column and its reconstruction"), *remarks), reading, panel="rebuilt")


def compression(subject: Subject) -> Iterator[Part]:
    model, fit, view, found = subject.model, subject.fit, subject.explorer, subject.recovery
    errors, small = found.overall(slice(1, None)), miniatures(view)
    _pack_recovery(subject, errors.share, errors.rmse)
    subject.data["pictures"] = packed_miniatures(small)
    yield Paragraph(overall_recovery(fit, found, min(fit.kept, view.count), view.rows.sampled))
    caption = captioned(Message("Images above their reconstructions"), steps_remark(fit), small.remark)
    reading = Message("Move the slider to rebuild a few of the images from more or fewer components.")
    yield Figure("gallery", caption, reading, panel="gallery")
    if (held_out := held_out_error(model)) is not None:
        yield Figure("held-out-error", held_out.caption, held_out.reading, charts.held_out_error(held_out))
    yield Paragraph(storage(model).message)


def _pack_recovery(subject: Subject, shares: Array, rmse: Array) -> None:
    fit = subject.fit
    undone = [step for step in reversed(fit.recipe.steps) if isinstance(step, LogOrRoot) and fit.recipe.undo]
    names = [fit.columns[at] for at in subject.explorer.columns.positions]
    subject.data["recovery"] = {
        "shares": shares.round(5),
        "rmse": rmse.astype("f4"),
        "quantity": fit.quantity,
        "valuesName": rebuilt_values_name(fit),
        "preparedName": values_name(fit),
        "undo": [
            [[step.function, step.offset] for step in undone if name in (step.columns or [name])] for name in names
        ],
    }


def how_many(subject: Subject) -> Iterator[Part]:
    view = scree(subject.model)
    yield Figure("scree", view.caption, SCREE_READING, charts.scree(view))
    for task in subject.tasks:
        curve, reading = task_curve(task), Message("The ring marks the fewest components that are good enough.")
        yield Figure(f"choice-{task.name}", curve.caption, reading, charts.task_curve(curve))
    rules = with_task_rules(choose_components(subject.sampled), subject.tasks)
    rows = [
        [Cell(RULE_NAMES.get(rule, rule)), count(kept), Cell(purpose)] for rule, kept, purpose in rules.itertuples()
    ]
    header = [Message("Rule"), Message("Keeps"), Message("What it is for")]
    yield Grid("rules", Message("What each rule would keep"), header, rows)
    yield Paragraph(sentences(*rules.attrs["notes"]))


def sampling_error(subject: Subject) -> Iterator[Part]:
    view = stability.sampling_error(subject.model, subject.sampled)
    if view is None:
        return
    subject.methods.append(view.method)
    yield Paragraph(view.message)
    shares = zip(view.names, view.shares.estimate, view.shares.low, view.shares.high, strict=True)
    rows = [[Cell(name), *(number(share, percent) for share in three)] for name, *three in shares]
    yield Grid("share-intervals", Message("Intervals for the shares"), view.header, rows)
    reading = Message(
        "A loading whose interval crosses zero could have either sign. Wide intervals throughout suggest that the"
        " component mixes with a neighbour."
    )
    yield Figure("loading-intervals", view.loadings.caption, reading, charts.loading_intervals(view.loadings))
