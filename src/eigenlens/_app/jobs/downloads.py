"""The files that a reader takes away. Each is written as the command line writes it."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from eigenlens._analysis.outliers.screen import Screen
from eigenlens._app.jobs.analysis import Analysis
from eigenlens._app.jobs.commands import fit_words
from eigenlens._app.jobs.pictures import choices, draw
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import has_rows, rows_of, screened
from eigenlens._text.wording import quoted


def offers(analysis: Analysis) -> dict[str, Any]:
    """What there is to take from this analysis."""
    if analysis.ask.model is not None:
        return {"files": ["scores", "outliers", "chart"], **choices(analysis)}
    rows = ["scores", *(["rotated"] if analysis.ask.extras.rotation else [])] if has_rows(analysis.model) else []
    return {"files": ["word", "workbook", "report", *rows, "model"], **choices(analysis)}


def write(analysis: Analysis) -> Iterator[dict[str, Any]]:
    what, folder = analysis.ask.what, Path(analysis.job.output)
    said = {}
    if what == "tutorial":
        from eigenlens._tutorial.page import tutorial

        tutorial(None, folder / "eigenlens-tutorial.html")
    elif what in ("picture", "preview"):
        said = draw(analysis, folder, preview=what == "preview")
    elif what == "data":
        _data(analysis, folder)
    elif what in _WRITERS:
        ending, writer = _WRITERS[what]
        writer(analysis, folder / f"{analysis.stem}{ending}")
    else:
        raise DataError(f"There is no download called {quoted(what)}.")
    yield {"file": folder.name, **said}


def _data(analysis: Analysis, folder: Path) -> None:
    """Of an example or of pasted cells, for which the reader has no file."""
    path = Path(analysis.files.paths[0])
    if path.is_dir():
        shutil.make_archive(str(folder / path.name), "zip", path.parent, path.name)
    else:
        shutil.copy(path, folder)


def _word(analysis: Analysis, path: Path) -> None:
    from eigenlens._word.chapter import export_document

    export_document(analysis.further, path, analysis.ask.dismissed)


def _workbook(analysis: Analysis, path: Path) -> None:
    from eigenlens._export.excel_results import export_workbook

    export_workbook(analysis.further, path)


def _report(analysis: Analysis, path: Path) -> None:
    from eigenlens._report.pages.report import report_of

    report_of(analysis.further, None, (fit_words(analysis), Path(path.name))).save(path)


def _scores(analysis: Analysis, path: Path) -> None:
    from eigenlens._export.scores import export_scores

    export_scores(analysis.further, path, ())


def _rotated(analysis: Analysis, path: Path) -> None:
    from eigenlens._analysis.components.rotation import rotate, rotated_rows
    from eigenlens._export.row_writers import write_result

    write_result(rotated_rows(analysis.further.rotation or rotate(analysis.model)), path, ())


def _outliers(analysis: Analysis, path: Path) -> None:
    from eigenlens._export.row_writers import write_result

    write_result(Screen.of(analysis.saved, DEFAULT_ALPHA, True).result(rows_of(screened(analysis.model))), path, ())


def _chart(analysis: Analysis, path: Path) -> None:
    from eigenlens._report.pages.control_chart import monitoring_page

    page = monitoring_page(analysis.model, analysis.model_name, Screen.of(analysis.saved, DEFAULT_ALPHA, True))
    path.write_text(page, encoding="utf-8", errors="replace")


_WRITERS: dict[str, tuple[str, Callable[[Analysis, Path], None]]] = {
    "word": ("-pca.docx", _word),
    "workbook": ("-pca.xlsx", _workbook),
    "report": ("-pca.html", _report),
    "scores": ("-scores.csv", _scores),
    "rotated": ("-rotated-scores.csv", _rotated),
    "model": (".pca", lambda analysis, path: analysis.model.save(path)),
    "outliers": ("-outliers.csv", _outliers),
    "chart": ("-control-chart.html", _chart),
}
