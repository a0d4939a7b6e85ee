"""Everything that is said can be said in Chinese, and nothing that programs read changes with it."""

import json
import re

import polib
import pytest
import templates
import traditional
from matplotlib.text import Text
from support import ROOT

import eigenlens as el
from eigenlens._text.languages import spaced_as_chinese
from eigenlens._text.messages import Message
from eigenlens._text.notes import worded_note
from eigenlens.plots._helpers.showing import off_screen

HAN = re.compile("[\u4e00-\u9fff]")
# Names of people, programs, methods and flags.
AS_THEY_ARE = re.compile(
    r"--[a-z-]+( [a-z][\w:-]*)?|eigenlens( rolling)?|Plotly|JavaScript|WebGL|AnnData|NaN|float64|npy|varimax|promax"
    r"|Kaiser|Minka|Bartlett|Holm|Hotelling|Lanczos|Savitzky-Golay|Josse and Husson|Anders and Huber|Alpaydin|Kaynak"
    r"|Forina|Python|points|oblimin|Pagès|Hubert|Rousseeuw|Vanden Branden|Dobriban|Owen"
    r"|Anderson|Ward|Tibshirani|Walther|Hastie|Word|Excel|Stata|Windows|Ctrl|Promax"
)


def english_in(text):
    return re.findall(r"[A-Za-z][a-z]{2,}", AS_THEY_ARE.sub("", re.sub(r"`[^`]+`|\w+=\S+", "", text)))


def placeholders(template):
    """A field that only picks between two words may be dropped, and one that counts may have other words."""
    fields = templates.FIELD.findall(template)
    return {(name, "#" if "#" in style else style) for name, style in fields if "#" in style or "|" not in style}


def by_template(entries):
    return {entry.msgid: entry.msgstr for entry in entries.translated_entries()}


@pytest.fixture(scope="module")
def catalogue():
    return by_template(polib.pofile(templates.SIMPLIFIED))


def test_every_message_is_translated(catalogue):
    found, unresolved = templates.extracted()
    assert unresolved == []
    assert set(found) ^ set(catalogue) == set(), "Run python tests/templates.py, and translate what it adds."
    wording = {
        text: templates.FIELD.sub(lambda field: field[2] if "|" in (field[2] or "") else "", text)
        for text in catalogue.values()
    }
    assert [text for text, words in wording.items() if english_in(words)] == []


def test_the_traditional_catalogue_follows_the_simplified_one():
    saved = by_template(polib.pofile(templates.TRADITIONAL))
    assert saved == by_template(traditional.derived(polib.pofile(templates.SIMPLIFIED))), (
        "Run python tests/templates.py."
    )
    text = " ".join(saved.values())
    assert not re.findall(".?[行列].?", re.sub("進行|平行|另行|執行|橫列|排列|序列|並列|列出|所列|陣列", "", text))
    assert not re.findall("方差|概率|數據|文件|變量", text)
    "".join(HAN.findall(text)).encode("big5")  # which has no Simplified characters


def test_the_taiwanese_table_in_its_own_terms(cli, shared, tmp_path):
    said = cli("fit", shared / "tables/champions.tsv", "--language", "zh-TW", "--report", tmp_path / "r.html").out
    assert "147 筆 × 11 欄" in said
    assert "變異數" in said
    assert 'lang="zh-Hant-TW"' in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", [templates.SIMPLIFIED, templates.TRADITIONAL], ids=["zh", "zh-TW"])
def test_no_placeholder_is_lost_or_invented(path):
    for english, chinese in by_template(polib.pofile(path)).items():
        assert placeholders(chinese) == placeholders(english), english
        assert dict(templates.FIELD.findall(chinese)).keys() <= dict(templates.FIELD.findall(english)).keys(), english
        assert sorted(re.findall(r"--[a-z-]+", chinese)) == sorted(re.findall(r"--[a-z-]+", english)), english


def test_chinese_is_spaced_only_beside_other_script():
    assert (
        spaced_as_chinese(["按 ", "类型", " 分组，按", "Site", "分组。", " ", "PC1", " ", "x"])
        == "按类型分组，按 Site 分组。PC1 x"
    )


@pytest.fixture
def chinese_table(write):
    """With gaps, a constant column and a code for a gap, so that there is much to say."""
    header, *rows = (ROOT / "examples/lab.csv").read_text(encoding="utf-8").splitlines()
    names = ",".join(f"列{number}" for number in range(header.count(",") + 1))
    body = re.sub(r"[A-Z][a-z]+", lambda site: f"地点{site[0][0]}", "\n".join(rows)).replace(",,", ",-9999,", 3)
    return write(f"{names}\n{body}\n", "表.csv")


def test_the_command_line_says_it_all_in_chinese(cli, chinese_table, tmp_path):
    report = tmp_path / "report.html"
    extras = ["--choose", "--stability", "--rotate", "promax", "--report", report]
    fitted, inspected = (
        cli("fit", chinese_table, "--language", "zh", *extras),
        cli("--language", "zh", "inspect", chinese_table),
    )
    assert "个主成分保留了" in fitted.out
    assert "存疑" in inspected.out
    page = report.read_text(encoding="utf-8")
    assert 'lang="zh-Hans"' in page
    prose = re.sub(r"<(script|style).*?</\1>|<[^>]*>|&\w+;", " ", page, flags=re.DOTALL)
    assert set(english_in(fitted.out + inspected.out + prose)) == {"csv"}
    assert "components keep" in cli("fit", chinese_table).out


def test_figures_are_in_chinese(chinese_table):
    model = el.fit(el.read(chinese_table, missing_values=["-9999"]))
    drawable = sorted(set(el.plots.__all__) - {"moves", "eigenimages", "gallery"})
    needs = {"choice": {"recall": 0.9}}
    results = {"history": el.history(model, {"列2": 1}), "rolling": el.rolling(model.prepared(), 100)}
    with el.language("zh"), off_screen():
        figures = {name: getattr(el.plots, name)(results.get(name, model), **needs.get(name, {})) for name in drawable}
    texts = {name: [text.get_text() for text in figure.findobj(Text)] for name, figure in figures.items()}
    assert {name: english_in(" ".join(said)) for name, said in texts.items()} == {name: [] for name in drawable}
    assert all(HAN.search("".join(said)) for said in texts.values())


def test_json_and_repr_stay_in_english(cli, chinese_table, treasury):
    assert (
        cli("inspect", chinese_table, "--json", "--language", "zh").out == cli("inspect", chinese_table, "--json").out
    )
    english, moves = repr(treasury), el.shock(treasury, {"slope": 2})
    with el.language("zh"):
        assert repr(treasury) == english
        assert el.shock(treasury, {"斜率": 2}).equals(moves)


def test_what_programs_read_stays_the_same(chinese_table, tmp_path):
    def results(name):
        model = el.fit(chinese_table, changes="diff")
        model.save(tmp_path / name)
        risk = el.risk(model, {"列2": 1})
        loaded = el.load(tmp_path / name)
        return json.dumps(model.to_dict()), loaded.notes, risk.to_json(), risk.index.name, risk.attrs["basis"]

    with el.language("zh"):
        chinese = results("zh.pca")
    assert chinese == results("en.pca")
    assert el.load(tmp_path / "zh.pca").summary() == el.load(tmp_path / "en.pca").summary()
    with el.language("zh"):
        assert set(english_in(el.load(tmp_path / "en.pca").summary())) <= {"csv"}


@pytest.mark.parametrize("wording", [None, Message("{count:>999}", count=1), Message("Wrote {path}.", other=1)])
def test_a_note_that_cannot_be_translated_keeps_its_words(wording):
    with el.language("zh"):
        assert str(worded_note("old", "As it was saved.", wording)) == "As it was saved."


def test_reasons_are_in_chinese_for_many_rows(write):
    rows = "".join(f"{n % 7},{n % 7 + n % 3 / 10},{n % 5 + 90 * (n % 9000 == 1)}\n" for n in range(200_000))
    with el.language("zh"):
        found = el.outliers(el.fit(write("a,b,c\n" + rows), memory="40MB"))
    reasons = found["reason"][found["outlier"]]
    assert len(reasons) >= 23
    assert english_in(" ".join(reasons)) == []


def test_names_with_commas_of_their_own_are_quoted_in_lists():
    assert str(Message("{names:list}", names=["Cost, net", "Size"])) == '"Cost, net" and "Size"'
    assert str(Message("{names:list}", names=["1,000 m", "Size"])) == "1,000 m and Size"
    with el.language("zh"):
        assert str(Message("{names:items}", names=["1、好用", "2、方便"])) == '"1、好用"、"2、方便"'
