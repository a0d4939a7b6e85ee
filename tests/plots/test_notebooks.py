"""Figures, pages and notes, in a real kernel and beside pyplot."""

import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image
from support import LAB

import eigenlens as el

# Each cell, and how many pictures it shows.
FIGURES = {
    "el.plots.scree(m)": 1,
    "el.plots.scree(m);": 1,
    "figure = el.plots.scree(m)": 1,
    "figure": 1,
    "el.plots.scree(m); plt.show()": 1,
    "el.plots.scree(m); el.plots.scores(m)": 2,
    "_, ax = plt.subplots(); el.plots.scores(m, ax=ax)": 1,
    "for _ in range(2): display(el.plots.scree(m))": 2,
    "plt.plot([1, 2]);": 1,
}
OTHERS = ("m", "el.report(m)", "el.animate(m, 'sweep', frames=4)", "el.outliers(m)", "el.clusters(m)")


@pytest.fixture(scope="module")
def shown():
    start = f"import eigenlens as el, matplotlib.pyplot as plt; m = el.fit({str(LAB)!r})"
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, (start, *FIGURES, *OTHERS))))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND", raising=False)
        NotebookClient(book, timeout=120).execute()
    return {cell.source: [output.get("data", {}) for output in cell.outputs] for cell in book.cells}


def test_each_figure_is_shown_once(shown):
    assert {cell: sum("image/png" in data for data in shown[cell]) for cell in FIGURES} == FIGURES


def test_a_model_a_report_a_scene_and_notes_show_inline(shown):
    model, report, scene, outliers, clusters = (shown[cell][0]["text/html"] for cell in OTHERS)
    assert all(part in model for part in ("<table", "<img", "high Mg"))
    assert "<iframe" in report
    assert "data:image/gif" in scene
    assert "chance alone would flag" in outliers
    assert "clusters" in clusters.partition("</table>")[2]


def test_pyplot_saves_and_closes_the_figure(tmp_path):
    figure = el.plots.scree(el.fit(LAB))
    assert plt.gcf() is figure
    plt.savefig(tmp_path / "f.png")
    assert np.asarray(Image.open(tmp_path / "f.png").convert("L")).std() > 10
    plt.close(figure)
    assert not plt.get_fignums()


def test_commands_never_touch_pyplot(tmp_path):
    commands = [["plot", "scree", str(LAB), "-o", "f.png"], ["fit", str(LAB), "--export", "r.docx"]]
    code = (
        "import contextlib, sys\nfrom eigenlens._cli import main\n"
        f"for sys.argv[1:] in {commands!r}:\n    with contextlib.suppress(SystemExit): main()\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert {path.name for path in tmp_path.iterdir()} == {"f.png", "r.docx"}


def test_what_bears_on_new_rows_is_a_warning_at_the_callers_line(recwarn):
    table = pd.read_csv(LAB).dropna()
    model = el.fit(table)
    model.transform(table)
    assert not recwarn
    for ask in (model.transform, model.reconstruct, lambda rows: el.outliers(model, rows)):
        with pytest.warns(UserWarning, match="scored from the cells present") as raised:
            ask(table.assign(Ca=np.nan))
        assert raised[0].filename == __file__
