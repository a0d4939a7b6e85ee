"""The Word chapter, and the same tables in the workbook and the report."""

import json
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from support import LAB, ROOT, assert_same_up_to_sign, factor_data

import eigenlens as el

R = json.loads((ROOT / "tests/references/thesis.json").read_text())
HAN = re.compile("[\u4e00-\u9fff]")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_wine(as_frame=True).data.to_csv("wine.csv", index=False)


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def numbers(table):
    return [[float(text.replace("−", "-")) for text in row[1:]] for row in cells(table)[1:]]


def texts(document, style=None):
    return [each.text.replace("\xa0", " ") for each in document.paragraphs if style in (None, each.style.name)]


def test_the_chapter_has_the_tables_figures_and_results(cli):
    assert not cli("fit", "wine.csv", "-k", "kaiser", "--rotate", "varimax", "--export", "r.docx").code
    document = docx.Document("r.docx")
    assert texts(document, "Caption") == [
        "Table 1. KMO and Bartlett's Test",
        "Table 2. Communalities",
        "Table 3. Total Variance Explained",
        "Figure 1. Scree plot",
        "Table 4. Component Matrix",
        "Table 5. Rotated Component Matrix",
        "Table 6. Component Score Coefficient Matrix",
        "Figure 2. Scores",
    ]
    assert [row[1] for row in cells(document.tables[0])] == ["Value", "0.779", "1317.181", "78", "< 0.001"]
    assert_same_up_to_sign(numbers(document.tables[4]), R["varimax"]["loadings"], 5.1e-4)
    assert len(document.inline_shapes) == 2
    for table in document.tables:
        assert [rule.tag.rpartition("}")[2] for rule in table._tbl.xpath("w:tblPr/w:tblBorders/*")] == ["top", "bottom"]
        assert len(table._tbl.xpath("w:tr[w:tc/w:tcPr/w:tcBorders]")) == len(
            table._tbl.xpath("w:tr[w:trPr/w:tblHeader]")
        )
    said = " ".join(texts(document))
    for words in ("was significant, χ²(78) = 1,317.18", "66.5 % of the standardised", "33.4 %, 20.5 % and 12.6 %"):
        assert words in said


def test_noise_is_not_called_suitable(cli):
    pd.DataFrame(np.random.default_rng(1).standard_normal((60, 6)), columns=list("abcdef")).to_csv("t.csv", index=False)
    assert not cli("fit", "t.csv", "--export", "r.docx").code
    said = " ".join(texts(docx.Document("r.docx")))
    for words in ("below the usual minimum", "was not significant", "no component stood clear of chance"):
        assert words in said


@pytest.mark.parametrize(("language", "font"), [("en", None), ("zh", "SimSun"), ("zh-TW", "PMingLiU")])
def test_word_the_workbook_and_the_report_show_the_same_tables(cli, needs, language, font):
    flags = ["--rotate", "oblimin", "--composite", "--clusters", "--language", language, "--report", "r.html"]
    assert not cli("fit", "wine.csv", "-k", 3, *flags, "--export", "r.docx", "--export", "r.xlsx").code
    document, book = docx.Document("r.docx"), openpyxl.load_workbook("r.xlsx")
    sheet = list(book["tables"].values)
    page = unescape(Path("r.html").read_text(encoding="utf-8"))
    titles = [re.sub(r"^\S+ \d+\W+", "", text) for text in texts(document, "Caption") if text[0] in "T表"]
    for title, table in zip(titles[:8], document.tables, strict=False):
        assert bool(HAN.search(title)) == bool(font)
        assert f"<summary>{title}</summary>" in page
        first = [row[0] for row in sheet].index(title) + 1
        last = cells(table)[-1]
        stored = sheet[first + len(table.rows) - 1]
        assert stored[0] == last[0]
        assert last[1] == "< 0.001" or float(last[1].replace("−", "-")) == pytest.approx(stored[1], abs=5.1e-4)
    assert list(pd.read_excel("r.xlsx", index_col=0)) == ["eigenvalue", "share", "cumulative"]
    assert not font or document.styles["Normal"].element.xpath("w:rPr/w:rFonts/@w:eastAsia") == [font]
    needs(shutil.which("soffice"), "LibreOffice is not installed")
    office = ["soffice", f"-env:UserInstallation={Path('office').resolve().as_uri()}", "--headless"]
    subprocess.run([*office, "--convert-to", "txt:Text (encoded):UTF8", "r.docx"], check=True, capture_output=True)
    assert titles[2] in Path("r.txt").read_text(encoding="utf-8")


def test_users_text_stays_text(cli):
    names = ["<w:p>&amp;", "=1+1", "bell\x07", "{count}", "\uffff"]
    pd.DataFrame(factor_data(30, 5), columns=names).to_parquet("t.parquet")
    assert not cli("fit", "t.parquet", "--export", "r.docx", "--export", "r.xlsx").code
    assert [row[0] for row in cells(docx.Document("r.docx").tables[1])[1:]] == [
        *names[:2],
        "bell\\x07",
        "{count}",
        "\ufffd",
    ]
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook("r.xlsx")["tables"] for cell in row)


@pytest.mark.parametrize(
    ("shape", "flags", "words"),
    [
        ((20, 300), [], "The standard tables are left out"),
        ((90, 30), ["-k", "all"], "Shows the first 27 of 30 columns."),
        ((8, 12), [], "KMO and Bartlett's test are undefined"),
        ((30, 1), [], "1 component was extracted"),
    ],
)
def test_what_a_chapter_lacks_is_said(cli, shape, flags, words):
    np.save("t.npy", factor_data(*shape))
    assert not cli("fit", "t.npy", *flags, "--export", "r.docx").code
    assert words in " ".join(texts(docx.Document("r.docx")))


def test_a_matrix_and_categories_have_a_chapter(cli):
    pd.read_csv("wine.csv").corr().to_csv("c.csv")
    assert not cli("fit", "c.csv", "-k", 3, "--n-observations", 178, "--export", "c.docx").code
    assert_same_up_to_sign(numbers(docx.Document("c.docx").tables[3]), R["none"]["loadings"], 5.1e-4)
    assert not cli(
        "fit", LAB, "--categorical", "Site", "--rotate", "promax", "--cutoff", 0.3, "--export", "l.docx"
    ).code
    assert "undefined for categories" in " ".join(texts(docx.Document("l.docx")))


def test_the_provinces_are_ranked(cli, shared):
    path = shared / "untidy/china_urban_consumption_gbk.csv"
    ran = cli("fit", path, "--index", "area", "--exclude", "序号,s", "-k", 2, "--composite", "--scores", "s.csv")
    assert re.search(r"上海 +5\.\d+ +1 +1 +1\n北京", ran.out)
    ranks = pd.read_csv("s.csv", index_col=0)["rank"]
    assert (ranks.idxmin(), sorted(ranks)) == ("上海", list(range(1, 32)))


def test_ranks_clusters_and_the_test_reach_programs(cli, lab):
    found = json.loads(cli("fit", LAB, "--composite", "--reverse", "pH,O2", "--clusters", "--permanova", "--json").out)
    assert [row["rank"] for row in found["composite"]["rows"]] == el.composite(lab, reverse=["pH", "O2"])[
        "rank"
    ].tolist()
    assert [row["cluster"] for row in found["clusters"]["rows"]] == el.clusters(lab).tolist()
    assert found["permanova"]["Site"]["f"] == pytest.approx(el.describe_groups(lab).overall.f)
    assert "--clusters takes a number" in cli("fit", LAB, "--clusters", 0).err
    assert "needs groups" in cli("fit", "wine.csv", "--permanova").err
