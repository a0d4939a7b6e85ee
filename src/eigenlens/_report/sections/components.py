"""The sections on what the components are made of."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from eigenlens._analysis.rotation import rotate
from eigenlens._model.fitted import Fit
from eigenlens._report.charts import components as charts
from eigenlens._report.charts.matrices import heatmap
from eigenlens._report.parts import Cell, Figure, Grid, Paragraph, Part, Pictures
from eigenlens._report.pictures import picture_address
from eigenlens._report.subject import Subject
from eigenlens._report.tables import by_component, number, two_decimals
from eigenlens._text.messages import Message
from eigenlens._text.wording import percent, rounded
from eigenlens._views import loadings as views
from eigenlens._views.arrows import correlation_circle
from eigenlens._views.captions import quoting
from eigenlens._views.columns import column_axis
from eigenlens._views.images import eigenimages
from eigenlens._views.meanings import meanings
from eigenlens._views.terms import first_components_remark

_MOST_ROTATED_UNASKED, _MOST_MEANINGS = 12, 50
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


def the_components(subject: Subject) -> Iterator[Part]:
    model, fit = subject.model, subject.fit
    if subject.images:
        view = eigenimages(model)
        reading = Message("Early components usually hold broad light and shape, and later ones detail.")
        shown = [(item.title, picture_address(item.picture)) for item in (view.mean, *view.components)]
        yield Pictures(view.caption, reading, shown)
        return
    yield Paragraph(_CENTRED if fit.request.center else _UNCENTRED)
    yield _meanings(subject)
    if fit.tenors is not None:
        moves = views.moves(model)
        reading = Message("How far each maturity moves when a component moves by one standard deviation.")
        yield Figure("moves", moves.caption, reading, charts.curves(moves))
    loadings = views.loadings(model)
    spec = charts.curves(loadings) if isinstance(loadings, views.Curves) else heatmap(loadings)
    yield Figure("loadings", loadings.caption, LOADINGS_READING, spec)
    yield by_component(
        "loadings", Message("Loadings as a table"), model.loadings, _COLUMN, _loading_text(fit), folded=True
    )
    if len(fit.eigenvalues) > 1 and column_axis(fit) is None:
        circle, parts = correlation_circle(model), views.contributions(model)
        reading = Message(
            "Long arrows that point the same way are correlated columns; opposite ones are negatively correlated."
        )
        yield Figure("correlation-circle", circle.caption, reading, charts.correlation_circle(circle))
        reading = Message("The stronger the colour, the more of the component that column supplies.")
        yield Figure("contributions", parts.caption, reading, heatmap(parts))


def _meanings(subject: Subject) -> Grid:
    fit, found = subject.fit, meanings(subject.model, _MOST_MEANINGS)
    rows = [
        [Cell(each.name), number(value), number(each.share, percent), number(total, percent), Cell(each.message or "")]
        for each, value, total in zip(found, fit.eigenvalues, fit.shares.cumsum(), strict=False)
    ]
    header = [Message("Component"), Message("Eigenvalue"), Message("Share"), Message("Cumulative"), Message("Meaning")]
    return Grid(
        "components", Message("The kept components"), header, rows, first_components_remark(len(rows), fit.kept)
    )


def _loading_text(fit: Fit) -> Callable[[float], str]:
    return "{:z.3f}".format if fit.scaling.standardised else rounded


def rotation(subject: Subject) -> Iterator[Part]:
    fit = subject.fit
    unsuited = subject.images or column_axis(fit) is not None or fit.kept > _MOST_ROTATED_UNASKED
    if subject.rotation is None and unsuited:
        return
    rotated = rotate(subject.model, subject.rotation or "varimax")
    subject.rotated_by, view = rotated.method, views.rotated_loadings(subject.model, rotated)
    reading = Message(
        "The kept components, turned so that each loads on few columns. They give the same reconstruction, and are"
        " often easier to name."
    )
    yield Figure("rotated-loadings", view.caption, reading, heatmap(view))
    yield from (Paragraph(quoting(note)) for note in rotated.notes)
    yield by_component(
        "rotated-loadings",
        Message("Rotated loadings as a table"),
        rotated.loadings,
        _COLUMN,
        _loading_text(fit),
        folded=True,
    )
    if rotated.method == "promax":
        title = Message("Correlations of the rotated components")
        yield by_component("rotated-correlations", title, rotated.correlations, Message("Component"), two_decimals)
