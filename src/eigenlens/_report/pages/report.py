"""The report as one HTML file."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import overload

from eigenlens._analysis.components.choose_by_task import task_rules
from eigenlens._analysis.components.rotation import METHODS, Method, rotation_of
from eigenlens._analysis.further import Further
from eigenlens._arguments import check_choice, check_text
from eigenlens._model.model import Model, input_paths, rows_of
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._report.html.bundle import plotly_script
from eigenlens._report.html.render import rendered
from eigenlens._report.pages.context import ReportContext
from eigenlens._report.pages.report_parts import methods, opening_figure, overview, written
from eigenlens._report.sections import sections_for
from eigenlens._text.advice import spelled
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting
from eigenlens._text.wording import byte_size, printable
from eigenlens._version import __version__
from eigenlens._views.summary.headline import (
    doubts,
)


@dataclass(frozen=True, repr=False)
class Report:
    """A report that is not in a file yet. It shows itself in a notebook."""

    html: str
    _inputs: tuple[Path, ...] = ()

    def save(self, path: PathLike) -> Path:
        """Write the page as one HTML file, and return its path."""
        target = check_target(path, self._inputs)
        with replacing(target, self._inputs) as draft:
            draft.write_text(self.html, encoding="utf-8")
        return target

    def __repr__(self) -> str:
        return f"<Report of {byte_size(len(self.html))}>"

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles and script apart from the notebook's.
        frame = 'title="Report" sandbox="allow-scripts allow-downloads" style="width: 100%; height: 80vh; border: 0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


@overload
def report(
    model: Model,
    path: None = None,
    *,
    title: str | None = None,
    rotate: Method | None = None,
    predict: Hashable | None = None,
    recall: float | None = None,
) -> Report: ...
@overload
def report(
    model: Model,
    path: PathLike,
    *,
    title: str | None = None,
    rotate: Method | None = None,
    predict: Hashable | None = None,
    recall: float | None = None,
) -> Path: ...
def report(
    model: Model,
    path: PathLike | None = None,
    *,
    title: str | None = None,
    rotate: Method | None = None,
    predict: Hashable | None = None,
    recall: float | None = None,
) -> Report | Path:
    """One HTML page that explains the fit, works offline and makes no request. It holds rows of the data.

    Args:
        path: The file to write, which is returned. Without one, the result is a Report.
        title: The heading; by default the name of the data's file.
        rotate: The rotation to show; by default varimax, where the columns are not curves or pixels.
        predict: A column to predict, which adds that rule of `choose_components` and its curve.
        recall: A share of neighbours to keep, likewise.
    """
    if path is not None:
        check_target(path, input_paths(model))
    check_choice(rotate, (None, *METHODS), "rotate")
    asked = Further(model, tasks=task_rules(model, predict, recall), rotation=rotate and rotation_of(model, rotate))
    page = report_of(asked, title)
    return page if path is None else page.save(path)


def report_of(asked: Further, title: str | None, command: tuple[Sequence[str], Path] | None = None) -> Report:
    """`command` has the arguments of the command line that made the model, and the file that they name for this."""
    check_text(title, "title")
    model, context = asked.model, ReportContext(asked)
    of_rows = context.fit.matrix is None
    with ThreadPoolExecutor(1) as background:
        compressing = background.submit(plotly_script)  # zlib lets other threads run
        first = opening_figure(context, command)
        sections = [section for name in sections_for(context.fit) if (section := written(context, name)).parts]
        compressing.result()
    origin: str | Message = Message("Principal components")
    if paths := input_paths(model):
        origin = rows_of(model).head.origin if of_rows else paths[0].name
    footer = Message(
        "Made by eigenlens {version}, with charts by Plotly. The estimated relative error of the kept eigenvalues is"
        " {error:.0e}.",
        version=__version__,
        error=model.solver.error_estimate,
    )
    page = rendered(
        "report" if of_rows else "matrix",
        sections,
        context.data,
        title=printable(title or origin),
        map=first,
        doubts=[(printable(quoting(note)), spelled(note.options)) for note in doubts(model)],
        overview=overview(context),
        undefined=list(context.undefined.values()),
        methods=methods(context),
        footer=footer,
    )
    # A file's name need not be valid Unicode.
    return Report(page.encode(errors="replace").decode(), input_paths(model))
