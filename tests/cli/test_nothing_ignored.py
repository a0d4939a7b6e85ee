"""Every flag of every command changes what the command gives, or is refused."""

import numpy as np
import pandas as pd
import pytest
import typer.main
from support import factor_data

import eigenlens as el
from eigenlens._cli.commands import application

N = 90
COMMANDS = typer.main.get_command(application()).commands
# Each command with what it needs. A second line for one is the same command over a saved model.
LINES = [
    "fit t.csv --scores out.csv",
    "fit t.csv --json",
    "inspect t.csv",
    "transform m.pca t.csv",
    "reconstruct m.pca t.csv",
    "outliers m.pca t.csv",
    "blame m.pca t.csv",
    "rolling t.csv --window 60 -o out.csv",
    "plot scores m.pca t.csv -o out.png --dpi 40",
    "plot scree m.pca -o out.png --dpi 40",
    "animate basis m.pca t.csv -o out.gif --frames 2 --show 2Y,5Y",
    "hedge m.pca --target 5Y --using 2Y",
    "risk m.pca --exposures 2Y=1",
    "value-at-risk m.pca --exposures 2Y=1",
    "shock m.pca --components PC1=1",
    "history m.pca t.csv --exposures 2Y=1",
    "tutorial -o out.html",
]
# A value for each flag that bears on the files below, or that cannot go with them.
TYPED = """
    --n-components 1 --variance 0.9999 --categorical desk --halflife 9 --align-to flipped.pca --device abacus
    --columns 2Y,5Y,7Y,10Y --exclude 7Y --index desk --groups 7Y --supplementary 7Y --weights 7Y --annotations sheet.csv
    --where desk=x --drop-rows 2020-01-05 --since 2020-01-09 --until 2020-03-20 --every week --pivot desk --steps log
    --changes relative --missing error --ddof 0 --memory none --sheet 2 --separator ; --decimal , --encoding utf-16
    --header-row 3 --skip-rows 5,90 --missing-values 3.5 --levels x,y --date-format %q --resize 9 --column-names a,b
    --workers 0 --language klingon --save new.pca --scores new.csv --rotated-scores new.csv
    --export new.xlsx --report new.html --predict desk --recall 0.5 --rotate varimax --cutoff 0.5 --output new.txt
    --dtype float32 --alpha 0.3 --calibration other.csv --of t2 --window 50 --width 89mm --dpi 50 --components PC2=1
    --show 7Y,10Y --view panels --color 2Y --shape 2Y --labels none --palette Set2 --rows 1 --count 2 --thumbnails .
    --row 1 --frames 3 --target 7Y --using 10Y --dv01 5 --exposures 5Y=2 --book-sheet 2 --book-decimal , --level 0.9
    --horizon 4 --given 2Y=1 --replay 2020-01-05 --plot new.png --weighting relative --subject desk
    --dim time --column-weights 2Y=3 --drop-rows-from list.txt --reverse 2Y --clusters 2 --ellipses hull
    --multiply 2 --book-amounts a --book-where a=b --book-exclude a --variable a --n-observations 50
"""
VALUES = dict(zip(TYPED.split()[::2], TYPED.split()[1::2], strict=True))
# These matter only for a cell such as <0.01 or 30 mg, without which the file below would not be read at all.
FOR_ODD_CELLS = {"--below-limit": ("half", "<0.1"), "--strip-suffixes": (None, "3.4 pc")}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    days = pd.date_range("2020-01-01", periods=N, name="day")
    table = pd.DataFrame(3 + 0.02 * factor_data(N, 5).cumsum(axis=0), days, ["1Y", "2Y", "5Y", "7Y", "10Y"]).round(3)
    table.iloc[[7, 88], 1], table.iloc[20, 0] = 3.5, np.nan
    table = table.assign(desk=["x", "x", "y"] * (N // 3), year=2000 + np.arange(N) % 7)
    table.to_csv("t.csv"), table.iloc[::-1].set_axis(days).to_csv("other.csv")
    pd.DataFrame({"arm": ["u", "v"] * (N // 2)}, days).to_csv("sheet.csv")
    (tmp_path / "list.txt").write_text("2020-01-05\n2020-01-06\n")
    el.fit("t.csv", 2, changes="diff", exclude="year").save("m.pca")
    el.fit(table[["2Y", "5Y", "year"]] * [1, -1, 1], "all").save("flipped.pca")
    return tmp_path


def outcome(cli, folder, words):
    ran = cli(*words)
    written = [path for path in sorted(folder.iterdir()) if path.stem in ("out", "new")]
    contents = [(path.name, path.read_bytes()) for path in written]
    for path in written:
        path.unlink()
    return ran.code, ran.out, ran.err, contents


@pytest.mark.parametrize("line", LINES)
def test_every_flag_acts_or_is_refused(cli, files, line):
    words, ignored, text = line.split(), [], (files / "t.csv").read_text()
    plain = outcome(cli, files, words)
    assert plain[0] == 0, plain[2]
    for parameter in COMMANDS[words[0]].params:
        flag = (parameter.secondary_opts or parameter.opts)[-1]
        # The tests of Dask give --scheduler a cluster.
        if (
            not flag.startswith("--")
            or parameter.hidden
            or flag == "--scheduler"
            or (parameter.is_flag and flag in words)
        ):
            continue
        before = plain
        value, cell = FOR_ODD_CELLS.get(flag) or (None if parameter.is_flag else VALUES[flag], None)
        if cell and "t.csv" in words:
            (files / "t.csv").write_text(text.replace(",3.5,", f",{cell},"))
            before = outcome(cli, files, words)
        if outcome(cli, files, [*words, flag, *filter(None, [value])]) == before:
            ignored.append(flag)
        (files / "t.csv").write_text(text)
    assert ignored == []


def test_every_command_is_tried():
    assert {line.split()[0] for line in LINES} == COMMANDS.keys() - {"demo", "app"}


@pytest.mark.parametrize("flags", [["--no-scale", "--robust"], ["-k", "2"], ["--scale", "pareto"]])
def test_flags_of_a_fit_are_refused_beside_a_saved_model(cli, flags):
    ran = cli("plot", "scores", "m.pca", "t.csv", "-o", "out.png", *flags)
    assert (ran.code, "cannot act on a saved model" in ran.err) == (2, True)


@pytest.mark.parametrize("flags", [["--auto-scale"], ["--scale", "auto", "--no-scale"], ["--scale=banana"]])
def test_scaling_is_asked_for_in_one_way(cli, flags):
    assert cli("fit", "t.csv", *flags).code == 2
