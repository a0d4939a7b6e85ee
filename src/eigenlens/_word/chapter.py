"""What the Word document holds, and in what order."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from eigenlens import plots
from eigenlens._analysis.further import Further
from eigenlens._model.model import diagnostics_of, has_rows, input_paths, state_of
from eigenlens._output import PathLike, replacing
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._version import __version__
from eigenlens._views.paper import further_tables
from eigenlens._views.paper.results import further_methods, group_results, results
from eigenlens._views.paper.standard_tables import MOST_COLUMNS, paper_tables
from eigenlens._views.paper.table import PaperTable
from eigenlens._views.summary.headline import describe_columns, doubts, further_notes
from eigenlens._views.summary.methods_paragraph import bootstrap_method, methods_paragraph
from eigenlens._word.document import Document
from eigenlens._word.three_line_table import add_table
from eigenlens.plots._helpers.figure import Drawing, set_width
from eigenlens.plots._helpers.saving import picture_bytes
from eigenlens.plots._helpers.showing import off_screen

_MOST_ROWS, _MOST_ACROSS, _MOST_RANKED = MOST_COLUMNS + 1, 27, 400
_FIGURE_WIDTH, _DPI = 135, 300  # millimetres


@off_screen()
def export_document(asked: Further, path: PathLike, dismissed: Collection[str] = ()) -> None:
    """`dismissed` holds the English of the doubts that the author has already checked."""
    model, document = asked.model, Document(Message("Principal component analysis"))
    if found := [doubt for doubt in doubts(model) if doubt.message not in dismissed]:
        _section(document, Message("Check first"), found, "Heading 1")
    further = [*further_methods(asked), *([] if asked.intervals is None else [bootstrap_method(asked.intervals)])]
    methods = methods_paragraph(model, __version__, asked.rotation, further, screened=False)
    _section(document, Message("Methods"), [methods], "Heading 1")
    _section(document, Message("Results"), results(asked), "Heading 1")
    _add_components(document, asked)
    _add_rows(document, asked)
    notes = [describe_columns(model), *map(quoting, (*further_notes(model), *diagnostics_of(model).screening.notes))]
    _section(document, Message("Notes for the author"), list(filter(None, notes)), "Heading 1")
    with replacing(path, input_paths(model)) as draft:
        document.word.save(str(draft))


def _add_components(document: Document, asked: Further) -> None:
    scree = plots.scree(asked.model, view="eigenvalues", bare=True)
    if (width := len(asked.model.columns)) > MOST_COLUMNS:
        template = (
            "The standard tables are left out, since there are {count:count} variables. The workbook has the loadings."
        )
        document.paragraph(Message(template, count=width))
        _add_figure(document, scree)
    for table in paper_tables(asked.model, asked.rotation, asked.cutoff) if width <= MOST_COLUMNS else ():
        _add_cut(document, table)
        if table.name == "variance":
            _add_figure(document, scree)
    if asked.rules is not None:
        _add_cut(document, further_tables.rules(asked.rules))
    if asked.intervals is not None:
        _add_cut(document, further_tables.share_intervals(asked.intervals))


def _add_rows(document: Document, asked: Further) -> None:
    mapped = has_rows(asked.model) and len(state_of(asked.model).eigenvalues) > 1
    if mapped:
        _add_figure(document, plots.scores(asked.model, bare=True))
    _section(document, Message("Groups"), group_results(asked))
    if (composite := asked.composite) is not None:
        _section(document, Message("Composite index"), [sentences(composite.formula, *composite.notes)])
        _add_cut(document, further_tables.weights(composite))
        add_table(document, further_tables.ranking(composite, _MOST_RANKED))
    if (clusters := asked.clusters) is not None:
        _section(document, Message("Clusters"), [sentences(*clusters.notes)])
        if len(clusters.sizes) > 1:
            _add_cut(document, further_tables.cluster_profiles(clusters))
        if len(clusters.sizes) > 1 and mapped:
            figure = plots.scores(asked.model, color=clusters.members, ellipses="hull", bare=True)
            _add_figure(document, figure, Message("Clusters"))


def _section(document: Document, heading: Message, paragraphs: Iterable[object], style: str = "Heading 2") -> None:
    for number, words in enumerate(paragraphs):
        if not number:
            document.paragraph(heading, style)
        document.paragraph(words)


def _add_cut(document: Document, table: PaperTable) -> None:
    add_table(document, table.cut(_MOST_ROWS, _MOST_ACROSS))


def _add_figure(document: Document, figure: Any, title: Message | None = None) -> None:
    assert isinstance(figure, Drawing)
    set_width(figure, _FIGURE_WIDTH / 25.4)
    document.figure(
        picture_bytes(figure, "png", _DPI), _FIGURE_WIDTH, title or figure.words.title, figure.words.remarks
    )
