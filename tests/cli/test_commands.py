import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from support import LAB, LAB_NEXT, ROOT

import eigenlens as el

CASES = ROOT.parent / "shared/data/cases.json"


@pytest.fixture
def saved(lab, tmp_path):
    lab.save(tmp_path / "lab.pca")
    return tmp_path / "lab.pca"


@pytest.mark.parametrize("name", json.loads(CASES.read_text(encoding="utf-8")) if CASES.exists() else ["all"])
def test_real_files(shared, cli, name):
    case = json.loads(CASES.read_text(encoding="utf-8"))[name]
    found = json.loads(cli("fit", *(shared / file for file in case["files"]), *case["options"], "-k", 3, "--json").out)
    assert (found["n_rows"], len(found["columns"])) == (case["n_rows"], case["n_columns"])
    np.testing.assert_allclose(found["shares"][:3], case["shares"], rtol=1e-9)


def test_the_treasury_summary(shared, cli):
    printed = cli("fit", shared / "treasury/fred_2022.csv", "--changes", "relative").out
    assert "77.477 %" in printed
    assert "92.038 %" in printed


READERS = {
    ".csv": lambda path: pd.read_csv(path, index_col=0),
    ".parquet": lambda path: pd.read_parquet(path).set_index("SampleID"),
    ".npy": np.load,
    ".xlsx": lambda path: pd.read_excel(path, index_col=0),
}


@pytest.mark.parametrize("suffix", READERS)
def test_outputs_match_the_library(cli, lab, saved, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert cli("transform", saved, LAB_NEXT, "-o", path).code == 0
    np.testing.assert_allclose(READERS[suffix](path), lab.transform(LAB_NEXT), atol=1e-12)
    assert cli("reconstruct", saved, LAB_NEXT, "-k", 1, "-o", path).code == 0
    np.testing.assert_allclose(READERS[suffix](path), lab.reconstruct(LAB_NEXT, 1), rtol=1e-12)


def test_streamed_output_keeps_every_row(cli, tmp_path):
    values = np.random.default_rng(0).standard_normal((300_000, 8))
    np.save(tmp_path / "in.npy", values)
    cli("fit", tmp_path / "in.npy", "-k", 2, "--save", tmp_path / "m.pca", "--memory", "5MB")
    cli("transform", tmp_path / "m.pca", tmp_path / "in.npy", "-o", tmp_path / "out.npy", "--memory", "5MB")
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), el.fit(values, 2).scores, atol=1e-9)


def test_outliers_go_to_standard_output_and_notes_do_not(cli, saved):
    ran = cli("outliers", saved, LAB_NEXT)
    assert pd.read_csv(io.StringIO(ran.out), index_col=0).loc["S128", "reason"].startswith("Ca ")
    assert "chance alone" in ran.err


def test_formulas_stay_text(cli, write, tmp_path):
    path = write("name,=a,b,c\n=1+1,1,5,2\n@x,4,2,2\n-5 y,2,2,7\nplain,7,1,1\n")
    assert (
        cli(
            "fit",
            path,
            "--scores",
            tmp_path / "s.csv",
            "--export",
            tmp_path / "r.xlsx",
            "--rotate",
            "varimax",
            "--choose",
        ).code
        == 0
    )
    with (tmp_path / "s.csv").open() as file:
        assert [row[0] for row in csv.reader(file)] == ["name", "'=1+1", "'@x", "'-5 y", "plain"]
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert {"variance", "loadings", "scores", "notes", "outliers", "how many", "varimax loadings"} <= set(
        book.sheetnames
    )
    assert [(book[sheet]["A2"].value, book[sheet]["A2"].data_type) for sheet in ("scores", "loadings")] == [
        ("=1+1", "s"),
        ("=a", "s"),
    ]


def test_bad_input_exits_2_and_changes_nothing(cli, write, tmp_path):
    content = "a,b\n1,5\n4,2\n2,2\n"
    path = write(content)
    for arguments in (
        ["absent.csv"],
        [path, "--scores", path],
        [path, "-k", "many"],
        [path, "--changes", "up"],
        [path, "--save", tmp_path / "no/m.pca"],
    ):
        ran = cli("fit", *arguments)
        assert (ran.code, ran.out) == (2, "")
        assert 0 < len(ran.err.splitlines()) <= 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", content)]


def test_an_interrupt_leaves_the_old_output(cli, saved, write, monkeypatch):
    def interrupted(result):
        yield pd.DataFrame({"PC1": [1.0]})
        raise KeyboardInterrupt

    monkeypatch.setattr("eigenlens._model.row_results.RowResult.frames_to_write", interrupted)
    old = write("old", "out/scores.csv")
    assert cli("transform", saved, LAB, "-o", old).code == 130
    assert [(file.name, file.read_text()) for file in old.parent.iterdir()] == [("scores.csv", "old")]


def test_plot_at_a_printed_width(cli, saved, tmp_path):
    assert cli("plot", "scree", saved, "-o", tmp_path / "f.png", "--width", "89mm", "--dpi", 254).code == 0
    assert Image.open(tmp_path / "f.png").width in (889, 890)
    assert cli("plot", "correlation-circle", saved, "-o", tmp_path / "f.svg").code == 0
    assert "holds no rows" in cli("plot", "scores", saved, "-o", tmp_path / "g.png").err


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_that_is_not_utf8(write):
    path, (ours, theirs) = write("温度,b\n1,5\n4,2\n2,2\n"), os.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    subprocess.run([sys.executable, "-m", "eigenlens", "fit", path], stdout=theirs, env=environment, check=True)
    assert b"\\u6e29" in os.read(ours, 1 << 16)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only(write):
    path = write("a,b\n" + "1.5,5.25\n4.5,2.125\n2.5,2.75\n" * 150_000)
    script = "import eigenlens._cli.terminal as t, eigenlens._cli as c; t._QUIET_SECONDS = 0; c.main()"
    command, (ours, theirs) = [sys.executable, "-c", script, "fit", path], os.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    os.write(theirs, b".")
    assert b"Reading table.csv" in os.read(ours, 1 << 16)
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_scale_auto(cli, write):
    path = write("a,b\n1,5\n4,2\n2,2\n")
    assert [json.loads(cli("fit", path, "--json", *flags).out)["scaled"] for flags in ([], ["--scale", "auto"])] == [
        True,
        False,
    ]


def test_help_leads_with_the_usual_flags_and_omits_none(cli):
    text = cli("fit", "--help").out
    usual = text.split("Usual options:")[1].split("\n\n")[0]
    assert ("--report" in usual, "--encoding" in usual) == (True, False)
    assert "\nOptions:" not in text, "every flag of fit has a heading"
    pinned = (ROOT / "tests/public_interface.txt").read_text().split("$ fit files ")[1].splitlines()[0]
    assert [flag for flag in pinned.split() if flag not in text] == []


def test_help_groups_the_commands_with_those_for_rates_last(cli):
    sections = [part.splitlines() for part in cli("--help").out.strip().split("\n\n")[-4:]]
    names = [[line.split()[0] for line in lines[1:] if line[2] != " "] for lines in sections]
    assert (sections[0][0], names[0][0]) == ("Start here:", "app")
    assert names[-1] == ["rolling", "hedge", "risk", "value-at-risk", "shock", "history"]
