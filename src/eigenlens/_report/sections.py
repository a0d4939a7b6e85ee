"""What the report says, section by section. A section that raises DataError is undefined here, and is left out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens import plots
from eigenlens._analysis.choosing import adequacy, choose_components
from eigenlens._analysis.contributions import describe_groups, supplementary
from eigenlens._analysis.outliers import Screen
from eigenlens._analysis.recovery import reconstruction_error
from eigenlens._analysis.rolling import roll
from eigenlens._analysis.rotation import rotate
from eigenlens._analysis.stability import stability
from eigenlens._core.blocks import Blocks
from eigenlens._core.limits import distances
from eigenlens._core.solve import solve
from eigenlens._core.windows import Windows
from eigenlens._errors import DataError
from eigenlens._model.dataset import Dataset, pieces
from eigenlens._model.model import Model, state_of
from eigenlens._model.screening import DEFAULT_ALPHA, screening_notes
from eigenlens._model.state import State
from eigenlens._model.summary import describe_companions
from eigenlens._report import panels
from eigenlens._report.parts import Grid, Panel, Paragraph, Part, picture
from eigenlens._sources.source import InMemory
from eigenlens._sources.table import Table
from eigenlens._wording import clipped, counted, percent, rounded
from eigenlens.plots import _diagnostics
from eigenlens.plots._shown import column_axis, shown_rows

_TABLE_ROWS, _TABLE_COMPONENTS = 12, 5


@dataclass
class Subject:
    """The model, and the data that the page's script will need."""

    model: Model
    rotation: Literal["varimax", "promax"] | None
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def state(self) -> State:
        return state_of(self.model)

    @property
    def images(self) -> bool:
        return self.state.recipe.image_shape is not None

    @cached_property
    def sampled(self) -> Model:
        """The same fit over a fair sample of its rows, so that costly statistics do not grow with the data."""
        rows, dataset = shown_rows(self.state, extremes=False), self.state.rows(fill=False)
        return Model(
            replace(
                self.state,
                dataset=Dataset(InMemory(rows.table), rows.table, weight_factor=dataset.weight_factor, complete=True),
            )
        )

    def panel(self, name: str, data: Any, reading: str) -> Panel:
        self.data[name] = data
        return Panel(name, reading)


def _numbers(frame: pd.DataFrame, first: str, spec: str = ".2f") -> Grid:
    shown = frame.iloc[: 2 * _TABLE_ROWS, : _TABLE_COMPONENTS + 1]
    rows = [
        [
            clipped(label),
            *(
                "" if np.isnan(cell) else f"{cell:,}" if isinstance(cell, int) else format(cell, spec).replace("-", "−")
                for cell in cells
            ),
        ]
        for label, *cells in shown.itertuples()
    ]
    return Grid([first, *map(str, shown.columns)], rows, range(1, shown.shape[1] + 1))


def the_data(subject: Subject) -> Iterator[Part]:
    model, state = subject.model, subject.state
    if subject.images:
        how = (
            "Each pixel was standardised, so quiet pixels count as much as busy ones."
            if state.fitted.scaling.scaled
            else (
                "Pixels share one unit, so they were not scaled: scaling would give a blank corner the weight of the"
                " subject."
            )
        )
        yield Paragraph(f"Each image is one row of {len(state.recipe.columns):,} numbers. {how}")
        return
    yield Paragraph(
        "The columns were standardised: each was divided by its standard deviation, so that its units do not decide its"
        " weight."
        if state.fitted.scaling.scaled
        else (
            "The columns were not scaled, so the components are in the data's own units, and a column that varies more"
            " counts for more."
        )
    )
    yield picture(plots.spread(model), "Without scaling, a column's weight is the square of its bar.")
    if state.recipe.dated:
        yield picture(plots.series(model), "Columns that rise and fall together will share a component.")
    if len(state.recipe.columns) > 1:
        yield picture(
            plots.correlation(model),
            "Blocks of strong colour are columns that say much the same thing, which is what PCA condenses.",
        )
        with suppress(DataError):
            yield Paragraph(str(adequacy(model)))
        yield picture(
            plots.pairs(model),
            "A narrow cloud is a strong correlation. A curved one is a pattern that PCA cannot follow.",
        )


def how_many(subject: Subject) -> Iterator[Part]:
    yield picture(
        plots.scree(subject.model),
        "Bars are the variance of each component, and the line adds them up. Where the bars level off, further"
        " components add little.",
    )
    rules = choose_components(subject.sampled)
    yield Grid(
        ["Rule", "Keeps", "What it is for"],
        [[str(rule), str(count), purpose] for rule, count, purpose in rules.itertuples()],
        [1],
    )
    yield Paragraph(" ".join(rules.attrs["notes"]))


def the_components(subject: Subject) -> Iterator[Part]:
    model, state = subject.model, subject.state
    if subject.images:
        yield picture(
            plots.eigenimages(model),
            "Every image is the mean plus some amount of each component. Early components hold broad light and shape,"
            " and later ones detail.",
            photo=True,
        )
        return
    yield Paragraph(
        "A component is a weighted sum of the columns. PC1 is the one with the most variance, and so the line with the"
        " least squared error. Each later one is the best that is uncorrelated with those before it; uncorrelated does"
        " not mean independent."
    )
    yield picture(
        plots.loadings(model),
        "Columns with loadings of one sign rise together along the component, and those of the other sign fall. The"
        " overall sign is arbitrary.",
    )
    if state.tenors is not None and state.fitted.scaling.scaled:
        yield picture(
            plots.moves(model),
            "The same components in the data's own units: how far each maturity moves when the component moves by one"
            " standard deviation.",
        )
    if len(state.fitted.values) > 1 and column_axis(state) is None:
        yield picture(
            plots.correlation_circle(model),
            "Long arrows that point the same way are correlated columns; opposite ones are negatively correlated.",
        )
        yield picture(
            plots.contributions(model), "The stronger the colour, the more of the component that column supplies."
        )
    if state.recipe.supplementary:
        yield _numbers(supplementary(model), "Correlation of columns not fitted")
    if len(state.recipe.columns) > 1:
        yield picture(
            plots.equation(model),
            "The matrix P splits into directions V and variances Λ. Multiplying the rows by V gives their scores, and"
            " in the basis V nothing is left off the diagonal.",
        )


def the_rows(subject: Subject) -> Iterator[Part]:
    model, state = subject.model, subject.state
    if state.fitted.rank < 2:
        raise DataError("A map of the rows needs two components.")
    yield subject.panel(
        "scores",
        panels.score_panel(state),
        "Rows that lie close together are alike on these two components. Drag a box to zoom, point at a row for its"
        " label, and choose a group to hide or show it.",
    )
    if subject.images:
        yield picture(
            plots.scores(model), "Reading across or up shows what each component changes in the images.", photo=True
        )
    else:
        yield picture(plots.biplot(model), "A row that lies far along an arrow tends to be high in that column.")
    for name in state.recipe.groups[:3]:
        groups = describe_groups(model, by=name)
        yield Paragraph(
            f"Where the groups of {clipped(name)} lie: each number is the group's mean score in standard errors (its"
            " v-test), and beyond ±2 is unlikely by chance."
        )
        yield _numbers(groups.v_test.assign(rows=groups.sizes)[["rows", *groups.v_test.columns]], clipped(name), "+.1f")
        yield from (Paragraph(note.message) for note in groups.notes)
    if findings := " ".join(describe_companions(state)):
        yield Paragraph(findings)


def through_time(subject: Subject) -> Iterator[Part]:
    state, rows = subject.state, shown_rows(subject.state)
    if rows.dates is None or np.isnat(rows.dates).any():
        return
    yield picture(
        _diagnostics.scores_over_time(state),
        f"Each line is one component's score. The analysis is of {state.recipe.basis}.",
    )
    window, count = min(250, len(rows.table) // 4), min(3, state.kept, len(state.recipe.columns) - 1)
    if rows.remark or window < 20 or not count >= 1 or len(state.recipe.columns) > 100:
        return
    rolled = roll(
        rows.table,
        Windows(window),
        replace(state.request, count=count, share=None, scale=state.fitted.scaling.scaled),
        state.recipe.basis,
    )
    yield picture(
        _diagnostics.rolling_shares(state, rolled, window),
        "Steady shares and little drift mean that one model serves the whole period. A spike in drift is a component"
        " changing its shape.",
    )
    said = [note.message for note in rolled.notes if note.code in ("swap", "sharp_turn")]
    if state.fitted_imputer is not None:
        said.append("Gaps here carry the whole fit's estimates; eigenlens rolling estimates them window by window.")
    yield from [Paragraph(" ".join(said))] if said else []
    meaning = " For yields, above zero is cheap and below is rich." if state.tenors is not None else ""
    yield picture(
        _diagnostics.latest_residuals(state, rolled),
        f"How far each column stood from where {counted(count, 'component')} put it, in standard deviations.{meaning}",
    )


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
        np.maximum(judged["t2"] / screen.t2_limit, judged["q"] / screen.q_limit).nlargest(_TABLE_ROWS).index
    ]
    if len(worst):
        header = ["Row", f"T² (limit {rounded(screen.t2_limit)})", f"Q (limit {rounded(screen.q_limit)})", "Reason"]
        yield Grid(
            header,
            [[row.label, rounded(row.t2), rounded(row.q), clipped(row.reason, 200)] for row in worst.itertuples()],
            [1, 2],
        )


def rotation(subject: Subject) -> Iterator[Part]:
    state = subject.state
    if subject.rotation is None and (subject.images or column_axis(state) is not None or state.kept > 12):
        return
    rotated = rotate(subject.model, subject.rotation or "varimax")
    yield picture(
        _diagnostics.rotated_loadings(state, rotated),
        "The kept components, turned so that each loads on few columns. Together they hold the same variance, and are"
        " often easier to name.",
    )
    if rotated.method == "promax":
        yield _numbers(rotated.correlations, "Correlations")


def sampling_error(subject: Subject) -> Iterator[Part]:
    state = subject.state
    if subject.images or len(state.recipe.columns) > 1000:
        return
    width = len(state.recipe.columns)
    intervals = stability(subject.sampled, draws=200, max_rows=20_000 if width <= 20 else 4000 if width <= 200 else 300)
    yield Paragraph(
        "Another sample would give somewhat different components. " + " ".join(note.message for note in intervals.notes)
    )
    rows = [[str(name), *map(percent, cells)] for name, *cells in intervals.shares.iloc[:_TABLE_ROWS].itertuples()]
    yield Grid(["Component", f"Share of the {state.variance_name}", "From", "To"], rows, [1, 2, 3])
    yield picture(
        _diagnostics.loading_intervals(state, intervals),
        "A loading whose interval crosses zero could have either sign. Wide intervals throughout mean that the"
        " component mixes with a neighbour.",
    )


def geometry(subject: Subject) -> Iterator[Part]:
    data = panels.scene_panel(subject.state)
    if data["scenes"]:
        yield subject.panel(
            "scenes",
            data,
            "Choose a scene, then play it or move the slider. Two columns can be drawn exactly; with more, PCA does the"
            " same in more dimensions.",
        )


SECTIONS: dict[str, Callable[[Subject], Iterator[Part]]] = {
    "The data": the_data,
    "How many": how_many,
    "The components": the_components,
    "The rows": the_rows,
    "Through time": through_time,
    "Reconstruction": reconstruction,
    "Outliers": outliers,
    "Rotation": rotation,
    "Stability": sampling_error,
    "The geometry": geometry,
}
