"""The sections on what the components are made of."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd

from eigenlens._analysis.components.rotation import DEFAULT_CUTOFF, Rotation, cutoff_remark, is_oblique, rotate
from eigenlens._model.categories import centroids
from eigenlens._model.state import FittedState, component_names
from eigenlens._report.charts import components as charts
from eigenlens._report.charts.field_maps import field_map
from eigenlens._report.charts.heatmaps import heatmap
from eigenlens._report.data.images import picture_address
from eigenlens._report.html.elements import Cell, Figure, Grid, Paragraph, Part, Pictures, Spec
from eigenlens._report.html.saved_table import saved_table
from eigenlens._report.html.tables import by_component, number, two_decimals
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import percent, printable, rounded
from eigenlens._views.components import loadings as views
from eigenlens._views.images.eigenimages import eigenimages
from eigenlens._views.images.field_maps import field_maps
from eigenlens._views.score_plot.axes import plane_of
from eigenlens._views.score_plot.biplot import correlation_circle
from eigenlens._views.score_plot.category_points import category_points
from eigenlens._views.shared.captions import captioned
from eigenlens._views.shared.heatmap import Heatmap
from eigenlens._views.shared.terms import first_components_remark, shares_remark
from eigenlens._views.summary.describe_components import meanings

_MOST_ROTATED_UNASKED, _MOST_MEANINGS = 12, 50
_MOST_MAP_CELLS = 30_000
_COLUMN = Message("Column")
LOADINGS_READING = Message(
    "Columns with loadings of one sign rise together along the component, and those of the other sign fall. The overall"
    " sign is arbitrary."
)
_CENTRED = Message(
    "A component is a weighted sum of the columns. PC1 is the one with the most variance, and so the line with the"
    " least squared error. Each later one is the best that is uncorrelated with those before it; uncorrelated does not"
    " mean independent."
)
_UNCENTRED = Message(
    "A component is a weighted sum of the columns. PC1 is the line through zero with the least squared error, and"
    " each later one is the best at right angles to those before it. The columns were not centred, so PC1 may mostly"
    " describe their means."
)


def component_images(context: ReportContext) -> Iterator[Part]:
    view = eigenimages(context.model)
    reading = Message("Early components usually hold broad light and shape, and later ones detail.")
    shown = [(item.title, picture_address(item.picture)) for item in (view.mean, *view.components)]
    yield Pictures(view.caption, reading, shown)


def component_maps(context: ReportContext) -> Iterator[Part]:
    view = field_maps(context.model, _MOST_MAP_CELLS)
    reading, *remarks = view.caption.remarks
    yield _meanings(context)
    for k, shown in enumerate(view.maps):
        yield Figure(f"map-{k + 1}", captioned(shown.title, *remarks), reading, field_map(view, shown, k))


def the_components(context: ReportContext) -> Iterator[Part]:
    model, fit = context.model, context.fit
    yield Paragraph(_CENTRED if fit.request.center else _UNCENTRED)
    yield _meanings(context)
    if fit.layout.maturities is not None:
        moves = views.moves(model)
        reading = Message("How far each maturity moves when a component moves by one standard deviation.")
        yield Figure("moves", moves.caption, reading, charts.curves(moves))
    loadings = views.loadings(model)
    yield Figure("loadings", loadings.caption, LOADINGS_READING, _loading_chart(loadings))
    yield by_component(
        "loadings", Message("Loadings as a table"), model.loadings, _COLUMN, _loading_text(fit), folded=True
    )
    if len(fit.eigenvalues) > 1 and not fit.layout.ordered:
        yield from _categories(context)
        circle, parts = correlation_circle(model), views.contributions(model)
        reading = Message(
            "Long arrows that point the same way are correlated columns; opposite ones are negatively correlated."
        )
        yield Figure("correlation-circle", circle.caption, reading, charts.correlation_circle(circle))
        reading = Message("The stronger the colour, the more of the component that column supplies.")
        yield Figure("contributions", parts.caption, reading, heatmap(parts))


def _categories(context: ReportContext) -> Iterator[Part]:
    fit, plane = context.fit, plane_of(context.fit, (1, 2))
    if (view := category_points(fit, plane)) is None:
        return
    reading = Message("Categories that lie close are found in the same rows. A rare one lies far out.")
    caption = captioned(Message("The categories"), view.remark, shares_remark(fit))
    yield Figure("categories", caption, reading, charts.categories(view, plane))
    means = pd.DataFrame(centroids(fit, fit.kept), fit.columns[fit.layout.n_numeric :], component_names(fit.kept))
    title = Message("The mean scores of the categories")
    yield by_component(
        "categories",
        title,
        means,
        Message("Category"),
        two_decimals,
        folded=True,
        meaning=Message("The numbers are mean scores."),
    )


def _meanings(context: ReportContext) -> Grid:
    fit, found = context.fit, meanings(context.model, _MOST_MEANINGS)
    rows = [
        [Cell(each.name), number(value), number(each.share, percent), number(total, percent), Cell(each.message or "")]
        for each, value, total in zip(found, fit.eigenvalues, fit.shares.cumsum(), strict=False)
    ]
    header = [Message("Component"), Message("Eigenvalue"), Message("Share"), Message("Cumulative"), Message("Meaning")]
    return Grid(
        "components", Message("The kept components"), header, rows, first_components_remark(len(rows), fit.kept)
    )


def _loading_chart(view: views.Curves | Heatmap) -> Spec:
    return charts.curves(view) if isinstance(view, views.Curves) else heatmap(view)


def _loading_text(fit: FittedState) -> Callable[[float], str]:
    return "{:z.3f}".format if fit.scaling.standardised else rounded


def rotation(context: ReportContext) -> Iterator[Part]:
    fit = context.fit
    unsuited = fit.layout.ordered or not 1 < fit.interpreted <= _MOST_ROTATED_UNASKED
    if context.asked.rotation is None and unsuited:
        return
    rotated = context.asked.rotation or rotate(context.model)
    context.rotated, view = rotated, views.rotated_loadings(context.model, rotated)
    reading = Message(
        "The first components, turned so that each loads on few columns. They give the same reconstruction, and are"
        " often easier to name."
    )
    yield Figure("rotated-loadings", view.caption, reading, _loading_chart(view))
    yield from (Paragraph(quoting(note)) for note in rotated.notes)
    yield _sorted_table(fit, rotated)
    yield by_component(
        "rotated-loadings",
        Message("Rotated loadings as a table"),
        rotated.loadings,
        _COLUMN,
        _loading_text(fit),
        folded=True,
        meaning=Message("The rotation is {method}.", method=rotated.method),
    )
    if is_oblique(rotated):
        title = Message("Correlations of the rotated components")
        yield by_component("rotated-correlations", title, rotated.correlations, Message("Component"), two_decimals)


def _sorted_table(fit: FittedState, rotated: Rotation) -> Grid:
    table, text = rotated.table(), two_decimals if fit.scaling.standardised else rounded
    meaning = sentences(
        Message("The rotation is {method}.", method=rotated.method), cutoff_remark(rotated, DEFAULT_CUTOFF)
    )
    title = Message("Sorted for a paper")
    grid = by_component("rotated-table", title, table.iloc[:, :-1], _COLUMN, text, meaning=meaning)
    shares = dict(zip(map(printable, table.index), table.iloc[:, -1], strict=True))
    return replace(
        grid,
        header=[*grid.header, Message("communality")],
        rows=[[*row, number(shares[str(row[0].text)], two_decimals)] for row in grid.rows],
        uncut=grid.uncut
        and saved_table(
            *grid.uncut["columns"], (Message("communality"), table.iloc[:, -1].to_numpy()), notes=[meaning]
        ),
    )
