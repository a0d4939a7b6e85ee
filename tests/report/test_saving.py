"""What a reader takes away from a page is whole, and can be understood without it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import chart, drawn, find, saved_table, saved_words
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from support import LAB, by_svd, factor_data

import eigenlens as el

LONG = "Concentration of dissolved organic carbon in the sample, reading {} of the day"


def numbers(table):
    return table.drop(columns="Notes", errors="ignore")


def in_a_shell(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        command, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=True
    ).stdout


def test_the_control_chart_opens_with_the_answer_and_saves_every_alarm(open_page, shared, cli, tmp_path):
    train, faulty = np.loadtxt(shared / "process/d00.dat").T, np.loadtxt(shared / "process/d01_te.dat")
    el.fit(shared / "process/d00.dat", 11, transpose=True).save(tmp_path / "plant.pca")
    cli("outliers", tmp_path / "plant.pca", shared / "process/d01_te.dat", "--report", tmp_path / "run.html")
    page = open_page(tmp_path / "run.html")
    expect(page.locator(".headline")).to_be_in_viewport(ratio=1)
    expect(page.locator(".headline")).to_contain_text("began at row 163, and lasts to the end")
    expect(page.locator(".headline")).to_contain_text("V1 and V44")
    assert "column 43" not in page.locator("body").inner_text()
    figure = chart(page, "control")
    assert drawn(figure, "layout.shapes.map(({x0, x1}) => [x0, x1])") == [[163, 960]]

    variances, directions = np.linalg.eigh(np.corrcoef(train.T))
    scores = (faulty - train.mean(axis=0)) / train.std(axis=0, ddof=1) @ directions
    every = saved_table(figure, index_col="Row")
    np.testing.assert_allclose(every["T²"], (scores**2 / variances)[:, -11:].sum(axis=1), rtol=1e-6)
    np.testing.assert_allclose(every["Q"], (scores**2)[:, :-11].sum(axis=1), rtol=1e-6)
    alarms = saved_table(page.locator("#table-outliers"))
    assert alarms["Row"].tolist() == every.index[every["alarm"]].tolist()
    assert len(alarms) == alarms["Reason"].count() == 810


def test_charts_of_a_curve_are_saved_in_its_own_terms(open_page, treasury):
    page = open_page(treasury)
    loadings = saved_table(chart(page, "loadings"), index_col=0)
    assert loadings.index.tolist() == list(treasury.columns)
    assert loadings["maturity, in years"].tolist() == [0.5, 1, 2, 5, 7, 10, 20, 30]
    np.testing.assert_allclose(loadings.filter(regex="^PC.*loading$"), treasury.loadings)
    rolled = numbers(saved_table(chart(page, "rolling-shares"), index_col="date"))
    assert {"PC1: share, %", "PC1: drift, degrees"} <= set(rolled.columns)
    last = np.linalg.eigvalsh(treasury.prepared().tail(62).corr())[-1] / 8
    assert rolled["PC1: share, %"].iloc[-1] == pytest.approx(100 * last, abs=1e-3)
    low, estimate, high = (
        saved_table(chart(page, "loading-intervals")).filter(regex=f"^PC1.*{name}").squeeze()
        for name in ("lower bound at 95 %", "loading", "upper bound at 95 %")
    )
    assert ((low < estimate) & (estimate < high)).all()

    scene = saved_table(chart(page, "scenes"), index_col="Row")
    pair = treasury.prepared()[scene.columns[:2]]
    np.testing.assert_allclose(scene.iloc[:, :2], pair)
    assert np.corrcoef(scene.filter(like="of these two").T)[0, 1] == pytest.approx(0, abs=1e-9)
    for name in ("pairs", "series", "rebuilt", "scenes"):
        assert "Values are relative changes." in saved_table(chart(page, name))["Notes"][0]
    cells = saved_table(chart(page, "equation-decomposition")).query("matrix == 'P: correlations'")
    np.testing.assert_allclose(cells["Value"], treasury.prepared().corr().to_numpy().ravel())


def test_a_file_has_whole_names_and_true_sizes(open_page):
    table = pd.DataFrame(1e-6 * factor_data(40, 4), columns=[LONG.format(number) for number in range(4)])
    page = open_page(el.fit(table, 2, scale=False))
    loadings = numbers(saved_table(chart(page, "loadings"), index_col=0))
    variances, directions = by_svd(table.to_numpy())[:2]
    np.testing.assert_allclose(loadings.abs(), np.abs(directions * variances**0.5)[:, :2])
    assert loadings.index.tolist() == list(table)
    assert list(numbers(saved_table(chart(page, "pairs"), index_col=0))) == list(table)[:2]


def test_a_cut_table_is_saved_whole_or_says_what_it_lacks(open_page):
    wide = el.fit(factor_data(30, 700), 14)
    holder = open_page(wide).locator("#table-loadings")
    holder.locator("summary").click()
    np.testing.assert_allclose(saved_table(holder, index_col=0), wide.loadings)
    page = open_page(el.fit(factor_data(60_000, 6), 3))
    assert "of the 60,000 rows" in saved_table(chart(page, "scores"))["Notes"][0]
    page.get_by_label("Select", exact=True).select_option("the outliers")
    expect(page.locator("#selection")).to_contain_text("others like these stay in the fit")
    assert "Shows the 100 farthest" in saved_table(page.locator("#table-outliers"))["Notes"][0]


def test_a_picture_states_its_scale_its_cuts_and_its_k(open_page):
    names = [f"assay {number}" for number in range(17)]
    model = el.fit(pd.DataFrame(factor_data(60, 17), columns=names), 2)
    page = open_page(model)
    figure = chart(page, "scores")
    figure.get_by_role("button", name="Arrows").click()
    assert "Arrows are loadings × " in saved_words(figure)
    assert f"Left out: {(model.loadings**2).sum(axis=1).idxmin()}." in saved_words(figure)
    figure = chart(page, "rebuilt")
    for count in (1, 4):
        figure.get_by_label("Components").fill(str(count))
        assert f"assay 0, rebuilt with k = {count}" in saved_words(figure)


def test_the_command_of_the_demo_fits_again(open_page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("demo")
    page = open_page(tmp_path / "eigenlens-wine.html")
    page.get_by_label("Select", exact=True).select_option("cultivar: cultivar 1")
    wine = load_wine()
    share = np.linalg.eigvalsh(np.corrcoef(wine.data[wine.target > 0].T))[-1] / 13
    assert f"{100 * share:.3f} %" in in_a_shell(page.locator(".command").inner_text())


def test_thousands_of_rows_are_left_out_by_a_list(open_page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = ['a "b"', "c,d", "=1", "样本", *(f"patient sample {row}" for row in range(5996))]
    table = pd.DataFrame(factor_data(6000, 3), pd.Index(labels, name="id"), list("abc"))
    table.assign(arm=["x"] * 4000 + ["y"] * 2000).to_csv("t.csv")
    cli("fit", "t.csv", "--report", "my report.html")
    page = open_page(tmp_path / "my report.html")
    page.get_by_label("Select", exact=True).select_option("arm: x")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the list").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    command = page.locator(".command").inner_text()
    assert len(command) < 200
    assert in_a_shell(command).startswith("2,000 rows x 3 columns")
    assert "patient sample 3000" not in (tmp_path / "my report-refit.html").read_text()


@pytest.mark.parametrize("steps", [None, "log", "log10:1@income", "sqrt"])
def test_a_card_shows_the_cells_of_the_file(open_page, steps):
    table = pd.DataFrame(np.exp(factor_data(80, 3) / 3).round(3) + 1, columns=["income", "area", "age"])
    table.loc[[3, 4], "income"] = 12.5, 98_765_432.1
    model = el.fit(table, 2, steps=steps)
    page = open_page(model)
    for row, typed in ((3, "12.5"), (4, "98765432.1")):
        card = find(page, str(row))
        expect(card.locator("tbody tr").first.locator("td").nth(1)).to_have_text(typed)
        cells = saved_table(card, index_col=0)
        assert cells["Value"].tolist() == table.loc[row].tolist()
    np.testing.assert_allclose(cells["Rebuilt"], model.reconstruct().loc[4], rtol=1e-3)


def test_a_file_says_what_its_numbers_are(open_page, lab):
    page = open_page(lab)
    assert "v-tests" in saved_table(page.locator("#table-groups-1"))["Notes"][0]
    assert "varimax" in saved_table(page.locator("#table-rotated-table"))["Notes"][0]
    assert "lower bound at 95 %" in saved_table(page.locator("#table-share-intervals"))
    rows = saved_table(chart(page, "scores"))
    assert rows["has estimated cells"].tolist() == pd.read_csv(LAB).isna().any(axis=1).tolist()


def test_a_card_tells_rebuilt_from_expected(open_page):
    card = find(open_page(el.fit(LAB)), "S008")
    expect(card.locator(".flagged")).to_contain_text("expected")
    expect(card.locator(".remark")).to_contain_text("an expected value, which comes from the other cells alone")
