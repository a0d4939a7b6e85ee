"""The sections that say how far to trust a fit: what it leaves over, its outliers and its sampling error."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens import plots
from eigenlens._report import panels
from eigenlens._report.parts import TABLE_ROWS, Grid, Paragraph, Part, picture
from eigenlens._report.subject import Subject
from eigenlens._text.wording import percent, rounded
from eigenlens._views import stability
from eigenlens._views.captions import worded
from eigenlens._views.compression import held_out_error, storage
from eigenlens._views.methods import OUTLIER_METHOD
from eigenlens._views.outliers import outlier_count, outlier_table
from eigenlens._views.recovery import column_slider, gallery_slider, recovery
from eigenlens.plots import _diagnostics


def reconstruction(subject: Subject) -> Iterator[Part]:
    model = subject.model
    errors = recovery(model, subject.sampled)
    yield Paragraph(str(errors.message))
    if not subject.images:
        yield subject.panel(
            "recovery",
            panels.recovery_panel(column_slider(model, errors)),
            "Move the slider to rebuild a column from more or fewer components. The closer the match, the less is"
            " lost.",
        )
        return
    yield subject.panel(
        "gallery",
        panels.gallery_panel(gallery_slider(model, errors)),
        "The images are above, as they were analysed. Move the slider to rebuild them from more or fewer components.",
    )
    if (held_out := held_out_error(model)) is not None:
        yield picture(_diagnostics.held_out_error(held_out), held_out.reading)
    yield Paragraph(str(storage(model).message))


def outliers(subject: Subject) -> Iterator[Part]:
    figure = plots.outliers(subject.model)  # first, so that undefined limits leave the whole section out
    subject.methods.append(OUTLIER_METHOD)
    yield Paragraph(str(outlier_count(subject.model).message))
    yield picture(
        figure, "A row to the right is an extreme case of the usual pattern. A row at the top breaks the pattern."
    )
    table = outlier_table(subject.model, TABLE_ROWS)
    if table.rows:
        rows = [[row.label, rounded(row.t2), rounded(row.q), row.reason] for row in table.rows]
        yield Grid(worded(table.header), rows, [1, 2])


def sampling_error(subject: Subject) -> Iterator[Part]:
    view = stability.sampling_error(subject.model, subject.sampled)
    if view is None:
        return
    subject.methods.append(view.method)
    yield Paragraph(str(view.message))
    shares = zip(view.names, view.shares.estimate, view.shares.low, view.shares.high, strict=True)
    rows = [[str(name), percent(share), percent(low), percent(high)] for name, share, low, high in shares]
    yield Grid(worded(view.header), rows[:TABLE_ROWS], [1, 2, 3])
    yield picture(
        _diagnostics.loading_intervals(view.loadings),
        "A loading whose interval crosses zero could have either sign. Wide intervals throughout mean that the"
        " component mixes with a neighbour.",
    )
