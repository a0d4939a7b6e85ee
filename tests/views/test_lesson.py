"""The lesson's numbers are right, and its Python prints them."""

import html
import re
import runpy

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from support import ROOT

import eigenlens as el
from eigenlens._tutorial.lesson.build import lesson

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
NOTEBOOK = ROOT / "examples/tutorial.ipynb"


def numbers_in(text):
    return NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text.replace("−", "-")))


def stated(taught):
    return {
        topic.name: [float(number) for _, text in topic.numbers for number in numbers_in(text)]
        for chapter in taught.chapters
        for topic in chapter.topics
    }


def assert_code_prints_the_numbers(chapters, capsys, names):
    for topic in (topic for chapter in chapters for topic in chapter.topics):
        exec(topic.python, names)
        printed = np.array(numbers_in(capsys.readouterr().out), float)
        for number in (number for _, text in topic.numbers for number in numbers_in(text)):
            digits, _, power = number.partition("e")
            last_digit = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
            assert np.abs(printed - float(number)).min() <= 0.51 * last_digit, (topic.name, number, printed)


def test_the_twenty_points_give_the_known_figures():
    numbers = stated(lesson(None))
    assert numbers["covariance"][0] == 3.27
    assert numbers["stretch"] == [14.18, 0.5, 0.97, 0.25]
    assert {12.08, 11.89} <= set(numbers["squares"])


def test_the_treasury_file_gives_its_lesson(treasury):
    assert stated(lesson(treasury))["shares"][:3] == [8, 77.477, 92.038]


def test_the_code_prints_the_numbers(capsys):
    assert_code_prints_the_numbers(lesson(None).chapters, capsys, {})


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((40, 5), {}),
        ((40, 2), {"scale": False, "ddof": 0}),
        ((40, 5), {"scale": "pareto", "whiten": True}),
        ((40, 5), {"steps": ["log"]}),
        ((40, 5), {"n_components": 1}),
        ((12, 2100), {"n_components": 3}),
    ],
)
@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame])
def test_the_code_prints_the_numbers_of_any_table(shape, options, kind, capsys):
    data = kind(np.random.default_rng(0).lognormal(size=shape))
    algebra = lesson(el.fit(data, **options)).chapters[1]
    assert_code_prints_the_numbers([algebra], capsys, {"np": np, "el": el, "data": data})


def test_the_page_repeats_the_command_in_python(cli, tmp_path, capsys):
    page = tmp_path / "lesson.html"
    assert cli("tutorial", ROOT / "examples/lab.csv", "--exclude", "pH", "--missing", "drop", "-o", page).code == 0
    blocks = map(html.unescape, re.findall(r"<code>(.*?)</code>", page.read_text(encoding="utf-8"), re.DOTALL))
    exec(next(block for block in blocks if "model = " in block), {"el": el})
    complete = pd.read_csv(ROOT / "examples/lab.csv").drop(columns="pH").dropna().select_dtypes("number")
    assert capsys.readouterr().out.split() == list(map(str, complete.shape))


def test_the_lesson_tells_of_doubts_and_constant_columns(cli, write, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(20, 1, (60, 3)), columns=[*"abc"]).assign(still=5)
    table.loc[::9, ["a", "b"]] = -999
    page = tmp_path / "lesson.html"
    assert "may stand for a gap" in cli("tutorial", write(table.to_csv(index=False)), "-o", page).err
    said = page.read_text(encoding="utf-8")
    assert "may stand for a gap" in said
    assert "still is constant" in said


def test_each_exercise_can_be_done(capsys):
    names, chapters = {}, lesson(None).chapters
    for chapter in chapters:
        assert_code_prints_the_numbers([chapter], capsys, names)
        exec(chapter.solution, names)
        answered = np.array(numbers_in(str(chapter.answer)), float)
        for number in numbers_in(capsys.readouterr().out):
            assert np.abs(answered - float(number)).min() < 0.051, chapter.name
    x, y = eval(re.search(r"el\.fit\(.*\)", str(chapters[0].exercise))[0], names).directions["PC1"]
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(29.24, abs=0.005)
    assert any("n − 1 components" in str(text) for topic in chapters[2].topics for text in topic.text)


def test_a_word_is_explained_before_it_is_used():
    geometry, algebra, _ = lesson(None).chapters
    first = next(str(text) for topic in geometry.topics for text in topic.text if "variance" in str(text).lower())
    assert "Variance measures" in first
    assert "standardised" not in " ".join(map(str, algebra.topics[0].text))


def test_the_exercise_is_answered_beyond_the_kept_components():
    data = np.random.default_rng(0).normal(size=(15, 400))
    variances = np.linalg.svd(data - data.mean(axis=0), compute_uv=False) ** 2
    needed = np.searchsorted(variances.cumsum() / variances.sum(), 0.95) + 1
    assert str(lesson(el.fit(data, 3, scale=False)).chapters[1].answer).startswith(f"It takes {needed},")


def test_what_cannot_be_taught_is_refused(cli, tmp_path):
    page = tmp_path / "lesson.html"
    assert "--weights" in cli("tutorial", ROOT / "examples/lab.csv", "--weights", "Ca", "-o", page).err
    for flags in (["--robust"], ["--halflife", "30"]):
        assert f"Leave out {flags[0]}." in cli("tutorial", ROOT / "examples/lab.csv", *flags, "-o", page).err
    assert "centred" in cli("tutorial", ROOT / "examples/lab.csv", "--no-center", "-o", page).err
    assert "need a FILE" in cli("tutorial", "--no-scale", "-o", page).err
    assert not page.exists()


def test_the_notebook_is_the_lesson_and_runs(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    made = runpy.run_path(str(ROOT / "docs/make_notebook.py"))["notebook"]()
    assert [cell.source for cell in notebook.cells] == [cell.source for cell in made.cells]
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())]
    assert shown.count("image/gif") == 7
    assert shown.count("image/png") == 8


def test_the_lesson_describes_a_component_that_the_summary_does_not(tmp_path):
    noise = np.random.default_rng(0).standard_normal((100, 40))
    assert "PC1 reads: high columns" in el.tutorial(el.fit(noise), tmp_path / "t.html").read_text(encoding="utf-8")
