"""What the report says, section by section. A section that raises DataError is undefined here, and is left out."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from eigenlens import plots
from eigenlens._analysis.choosing import adequacy, choose_components
from eigenlens._analysis.contributions import describe_groups, supplementary
from eigenlens._analysis.rotation import rotate
from eigenlens._errors import DataError
from eigenlens._report import panels
from eigenlens._report.checks import outliers, reconstruction, sampling_error
from eigenlens._report.parts import TABLE_ROWS, Grid, Paragraph, Part, picture
from eigenlens._report.subject import Subject
from eigenlens._text.wording import clipped
from eigenlens._views.columns import column_axis
from eigenlens._views.findings import findings
from eigenlens._views.loadings import rotated_loadings
from eigenlens._views.scenes.staging import possible_scenes
from eigenlens._views.scores import score_explorer
from eigenlens._views.through_time import rolling_fit, scores_over_time
from eigenlens._views.units import IN_THE_DATAS_OWN_UNITS, scaling_explained
from eigenlens.plots import _diagnostics

_TABLE_COMPONENTS = 5


def _numbers(frame: pd.DataFrame, first: str, spec: str = ".2f") -> Grid:
    shown = frame.iloc[: 2 * TABLE_ROWS, : _TABLE_COMPONENTS + 1]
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
    model, fit = subject.model, subject.fit
    yield Paragraph(str(scaling_explained(fit)))
    if subject.images:
        return
    if fit.tenors is None and column_axis(fit) is not None:
        yield picture(plots.spectra(model), "Where the curves fan out, the columns vary most.")
    yield picture(plots.spread(model), "Without scaling, a column's weight is the square of its bar.")
    if fit.recipe.roles.dated:
        yield picture(plots.series(model), "Columns that rise and fall together will share a component.")
    if len(fit.columns) > 1:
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
        "Bars are the share of each component, and the line adds them up. Where the bars level off, further"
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
    model, fit = subject.model, subject.fit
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
    if fit.tenors is not None and fit.scaling.scaled:
        yield picture(
            plots.moves(model),
            f"The same components {fit.recipe.units(IN_THE_DATAS_OWN_UNITS)}: how far each maturity moves when the"
            " component moves by one standard deviation.",
        )
    if len(fit.eigenvalues) > 1 and column_axis(fit) is None:
        yield picture(
            plots.correlation_circle(model),
            "Long arrows that point the same way are correlated columns; opposite ones are negatively correlated.",
        )
        yield picture(
            plots.contributions(model), "The stronger the colour, the more of the component that column supplies."
        )
    if fit.recipe.roles.supplementary:
        yield _numbers(supplementary(model), "Correlation of columns not fitted")
    if len(fit.columns) > 1:
        yield picture(
            plots.equation(model),
            "The matrix P splits into directions V and variances Λ. Multiplying the rows by V gives their scores, and"
            " in the basis V nothing is left off the diagonal.",
        )


def the_rows(subject: Subject) -> Iterator[Part]:
    model, fit = subject.model, subject.fit
    yield subject.panel(
        "scores",
        panels.score_panel(score_explorer(model)),
        "Rows that lie close together are alike on these two components. Drag a box to zoom, point at a row for its"
        " label, and choose a group to hide or show it.",
    )
    if subject.images:
        yield picture(
            plots.scores(model), "Reading across or up shows what each component changes in the images.", photo=True
        )
    else:
        yield picture(plots.biplot(model), "A row that lies far along an arrow tends to be high in that column.")
    for name in fit.recipe.roles.groups[:3]:
        groups = describe_groups(model, by=name)
        yield Paragraph(
            f"Where the groups of {clipped(name)} lie: each number is the group's mean score in standard errors (its"
            " v-test), and beyond ±2 is unlikely by chance."
        )
        yield _numbers(groups.v_test.assign(rows=groups.sizes)[["rows", *groups.v_test.columns]], clipped(name), "+.1f")
        yield from (Paragraph(note.message) for note in groups.notes)
    if found := findings(model):
        yield Paragraph(" ".join(str(finding.message) for finding in found))


def through_time(subject: Subject) -> Iterator[Part]:
    scores = scores_over_time(subject.model)
    if scores is None:
        return
    yield picture(_diagnostics.scores_over_time(scores), scores.reading)
    rolled = rolling_fit(subject.model)
    if rolled is None:
        return
    yield picture(
        _diagnostics.rolling_shares(rolled.shares),
        "Steady shares and little drift mean that one model serves the whole period. A spike in drift is a component"
        " changing its shape.",
    )
    if rolled.cautions is not None:
        yield Paragraph(str(rolled.cautions))
    yield picture(_diagnostics.latest_residuals(rolled.residuals), rolled.residuals.reading)


def rotation(subject: Subject) -> Iterator[Part]:
    fit = subject.fit
    if subject.rotation is None and (subject.images or column_axis(fit) is not None or fit.kept > 12):
        return
    rotated = rotate(subject.model, subject.rotation or "varimax")
    subject.rotated_by = rotated.method
    yield picture(
        _diagnostics.rotated_loadings(rotated_loadings(subject.model, rotated)),
        "The kept components, turned so that each loads on few columns. They describe the same data, and are"
        " often easier to name.",
    )
    if rotated.method == "promax":
        yield _numbers(rotated.correlations, "Correlations")


def geometry(subject: Subject) -> Iterator[Part]:
    if scenes := possible_scenes(subject.model):
        yield subject.panel(
            "scenes",
            panels.scene_panel(scenes),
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
