"""The sections that say how far to trust a fit: what it leaves over, its outliers and its sampling error."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens import plots
from eigenlens._analysis.outliers import Screen
from eigenlens._analysis.recovery import reconstruction_error
from eigenlens._analysis.stability import stability
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.limits import distances
from eigenlens._model.dataset import pieces
from eigenlens._model.model import Model
from eigenlens._model.screening import DEFAULT_ALPHA, screening_notes
from eigenlens._model.state import State
from eigenlens._report import panels
from eigenlens._report.parts import TABLE_ROWS, Grid, Paragraph, Part, picture
from eigenlens._report.subject import Subject
from eigenlens._sources.table import Table
from eigenlens._text.wording import clipped, counted, percent, rounded
from eigenlens.plots import _diagnostics
from eigenlens.plots._shown import shown_rows


def reconstruction(subject: Subject) -> Iterator[Part]:
    state = subject.state
    errors = reconstruction_error(
        subject.sampled, n_components=min(len(state.fitted.values), max(state.kept, 64 if subject.images else 40))
    )
    kept = errors.loc[state.kept]
    sampled = " These figures are from a sample of the rows." if shown_rows(state).remark else ""
    yield Paragraph(
        f"With {counted(state.kept, 'component')}, {percent(kept['share_recovered'])} of the variance in original units"
        f" is recovered, and the typical cell is off by {rounded(kept['rmse'])} (RMSE).{sampled}"
    )
    if not subject.images:
        yield subject.panel(
            "recovery",
            panels.recovery_panel(state, errors),
            "Move the slider to rebuild a column from more or fewer components. The closer to the original, the less is"
            " lost.",
        )
        return
    yield subject.panel(
        "gallery",
        panels.gallery_panel(state, errors),
        "The originals are above. Move the slider to rebuild them from more or fewer components.",
    )
    yield from _held_out(subject)
    yield Paragraph(_storage(state))


def _held_out(subject: Subject) -> Iterator[Part]:
    state, values = subject.state, shown_rows(subject.state, 2000, extremes=False).values
    held = np.random.default_rng(0).permutation(len(values)) % 5 == 0
    if len(values) < 10:
        return
    request = replace(state.request, count=min(state.kept, int((~held).sum()) - 1), share=None)
    refit = Model(replace(state, fitted=solve(Blocks.of(values[~held]), request), dataset=None, memo={}))
    errors = pd.DataFrame(
        {
            name: reconstruction_error(refit, values[rows], n_components=request.count)["rmse"]
            for name, rows in (("fitted", ~held), ("held out", held))
        }
    )
    last = errors.iloc[-1]
    reading = (
        f"With {counted(len(errors), 'component')} the error is {rounded(last['fitted'])} on fitted images and"
        f" {rounded(last['held out'])} on held-out ones. The second is what to expect of a new image."
    )
    yield picture(_diagnostics.held_out_error(errors, int((~held).sum()), int(held.sum())), reading)


def _storage(state: State) -> str:
    n, p, k = state.fitted.scaling.n_rows, len(state.recipe.columns), state.kept
    stored = n * k + k * p + p
    return (
        f"Storage: the images are {n * p:,} numbers. Their scores, the {counted(k, 'component')} and the mean are"
        f" {stored:,}, a ratio of {rounded(n * p / stored, 2)} to 1. With 4-byte numbers against 1-byte pixels it is"
        f" {rounded(n * p / stored / 4, 2)} to 1."
    )


def outliers(subject: Subject) -> Iterator[Part]:
    state, rows = subject.state, shown_rows(subject.state)
    figure, screen = plots.outliers(subject.model), Screen.of(state, DEFAULT_ALPHA, new=False)

    def count(table: Table) -> int:
        measured = (distances(screen.fitted, piece.values) for piece in pieces(table, 1 << 20))
        return sum(int(((t2 > screen.t2_limit) | (q > screen.q_limit)).sum()) for t2, q in measured)

    dominance = [note.message for note in screening_notes(state) if note.code != "outliers"]
    yield Paragraph(" ".join([*screen.notes(state, state.rows().fold(count, operator.add), rows.n_rows), *dominance]))
    yield picture(
        figure, "A row to the right is an extreme case of the usual pattern. A row at the top breaks the pattern."
    )
    judged = screen.judge(rows.table).assign(label=rows.labels).query("outlier")
    worst = judged.loc[
        np.maximum(judged["t2"] / screen.t2_limit, judged["q"] / screen.q_limit).nlargest(TABLE_ROWS).index
    ]
    if len(worst):
        header = ["Row", f"T² (limit {rounded(screen.t2_limit)})", f"Q (limit {rounded(screen.q_limit)})", "Reason"]
        yield Grid(
            header,
            [[row.label, rounded(row.t2), rounded(row.q), clipped(row.reason, 200)] for row in worst.itertuples()],
            [1, 2],
        )


def sampling_error(subject: Subject) -> Iterator[Part]:
    state = subject.state
    if subject.images or len(state.recipe.columns) > 1000:
        return
    width = len(state.recipe.columns)
    intervals = stability(subject.sampled, draws=200, max_rows=20_000 if width <= 20 else 4000 if width <= 200 else 300)
    yield Paragraph(
        "Another sample would give somewhat different components. " + " ".join(note.message for note in intervals.notes)
    )
    rows = [[str(name), *map(percent, cells)] for name, *cells in intervals.shares.iloc[:TABLE_ROWS].itertuples()]
    yield Grid(["Component", f"Share of the {state.variance_name}", "From", "To"], rows, [1, 2, 3])
    yield picture(
        _diagnostics.loading_intervals(state, intervals),
        "A loading whose interval crosses zero could have either sign. Wide intervals throughout mean that the"
        " component mixes with a neighbour.",
    )
