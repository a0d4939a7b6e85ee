"""Untidy text files give the numbers of a clean one, or a message that names the cause."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import codes, note

import eigenlens as el
from eigenlens._sources.formats.csv.chunks import detect_encoding

NUMBERS = [[1250.5, -2.25, 30], [2300.25, 4.5, 10], [980.0, -1.75, 25], [15000.75, 3.0, 41], [410.5, 0.5, 18]]
BODY = "x1,1250.5,-2.25,30\nx2,2300.25,4.5,10\nx3,980.0,-1.75,25\nx4,15000.75,3.0,41\nx5,410.5,0.5,18\n"
CLEAN = "name,a,b,c\n" + BODY
SEMICOLONS = CLEAN.replace(",", ";")


def table(path, **options):
    return el.fit(el.read(path, **options), missing="drop").prepared()


FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "aligned": "  " + CLEAN.replace(",", "    "),
    "semicolons with points": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": "\n".join(
        '"' + line.replace(";", '","') + '"' for line in SEMICOLONS.replace(".", ",").split()
    ),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"').replace("15000.75", '"15,000.75"'),
    "thousands points": SEMICOLONS.replace(".", ",").replace("15000", "15.000").replace("980,0", "980"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("15000", "15\u202f000"),
    "signs": CLEAN.replace("-2.25", "−2.25")
    .replace("-1.75", "(1.75)")
    .replace("980.0", "$980.0")
    .replace(",30", ",30 %")
    .replace("410.5", "410.5 $"),
    "full-width digits": CLEAN.replace("4.5", "４.５"),
    "title": "Survey, spring round\n\nExported:,2024-05-01\nRows,5\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "footnotes": CLEAN + "\nSource: our own survey, 2024\n* provisional\n",
    "totals": CLEAN + "Total,19942,4,124\n",
    "empty rows": CLEAN.replace("x3", "\n,,,\n   \nx3") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on the data only": "name,a,b,c\n" + BODY.replace("\n", ",\n"),
    "units row": "name,a,b,c\n,mg/L,mg/L,%\n" + BODY,
    "units row with dashes": "name,a,b,c\n,-,mg,-\n" + BODY,
    "two header rows": ",Group 1,,Group 2\n" + CLEAN,
    "repeated header": CLEAN.replace("x4", "name,a,b,c\nx4"),
    "unnamed first cell": '"",a,b,c\n' + BODY,
    "absent first cell": "a,b,c\n" + BODY,
    "absent first cell, aligned": ("a,b,c\n" + BODY).replace(",", " "),
    "stray spaces": CLEAN.replace(",", " , "),
    "a trailing minus": CLEAN.replace("-2.25", "2.25-"),
    "a comment mark before the header": "# " + CLEAN.replace(",", " "),
    "a title in aligned text": "A title of just four\n\n" + ("a,b,c\n" + BODY).replace(",", " "),
    "code fence": "```csv\n" + CLEAN + "```\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_untidy_forms(write, form):
    found = table(write(FORMS[form]))
    assert (list(found.columns), list(found.index)) == (["a", "b", "c"], ["x1", "x2", "x3", "x4", "x5"])
    assert found.to_numpy().tolist() == NUMBERS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-16", ["温度", "é", "c"]),
        ("gbk", ["食品支出", "衣着消费", "居住面积"]),
        ("big5", ["攻擊距離", "生命回復", "移動速度"]),
        ("shift-jis", ["平均気温", "降水量", "データの数"]),
        ("gbk", ["身高", "体重", "年龄"]),
        ("cp1251", ["Рост", "Вес", "Возраст"]),
        ("cp949", ["평균기온", "강수량", "일조시간"]),
        ("cp1252", ["T °C", "Cu µg/l", "Débit"]),
        ("cp1252", ["año", "m²", "Größe"]),
        ("cp1252", ["Cu µg/l", "b", "c"]),
        ("cp1252", ["Cond µS", "Côte °C", "Süd"]),
        ("gbk", ["省份", "b", "c"]),
        ("utf-8", ["€", "£", "½"]),
        ("utf-32", ["温度", "b", "c"]),
        ("cp1250", ["Długość", "Szerokość", "Głębokość"]),
        ("cp1254", ["Ağırlık", "Yükseklik", "Genişlik"]),
        ("cp1253", ["Βάρος", "Ύψος", "Ηλικία"]),
        ("shift-jis", ["データ", "b", "c"]),
        ("cp1252", ["Température", "Humidité", "Durée €"]),
    ],
)
def test_encodings(write, encoding, names):
    model = el.fit(write(f"name,{','.join(names)}\n{BODY}", encoding=encoding))
    assert model.columns == names
    assert ("`encoding`" in note(model, "encoding")) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("gap", ["", ".", "-", "NA", "N/A", "n/a", "ND", "#N/A", "nan", "-999", "-999.0", "<LOD"])
def test_gaps(write, gap):
    assert table(write(CLEAN.replace("1250.5", gap)), missing_values=[-999, "<lod"]).to_numpy().tolist() == NUMBERS[1:]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("", ["V2", "V3", "V4"]),
        ("sample,900,902,904\n", ["900", "902", "904"]),
        (",0.5,1,30\n", ["0.5", "1", "30"]),
        ('name,"Mass\n(kg)",b,c\n', ["Mass (kg)", "b", "c"]),
    ],
)
def test_headers(write, header, names):
    found = table(write(header + BODY))
    assert (list(found.columns), found.to_numpy().tolist()) == (names, NUMBERS)


def test_a_header_of_numbers_over_numbers_alone(write):
    rows = np.random.default_rng(0).uniform(1, 5, (20, 5)).round(3)
    body = "\n".join(",".join(map(str, row)) for row in rows)
    assert (
        table(write("0.5,1,2,5,10\n" + body)).shape
        == table(write("0,1,2,3,4\n" + body)).shape
        == table(write(body)).shape
        == (20, 5)
    )
    assert table(write(body), header_row=1).shape == (19, 5)
    assert table(write("0,1,2,3,4\n" + body), header_row=0).shape == (21, 5)


def test_gzip_and_standard_input(write, monkeypatch):
    assert table(write(gzip.compress(CLEAN.encode()), "t.csv.gz")).to_numpy().tolist() == NUMBERS
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert table("-").to_numpy().tolist() == NUMBERS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("980.0", "12.5 kg"), 'table.csv, row 4, column "a": "12.5 kg" is not a number'),
        (CLEAN.replace("1250.5", "about 9"), 'row 2, column "a": "about 9"'),
        (CLEAN.replace("410.5", "oops"), 'row 6, column "a": "oops"'),
        (SEMICOLONS.replace("980.0", "980,5"), '"980,5" is not a number with a decimal point'),
        ("a;b\n11.158;4\n950;7\n12.300;5\n", '"11.158" could be 11.158 or 11158.*\n.*`decimal='),
        (CLEAN.replace("980.0", "980,5"), "row 4 has 5 cells"),
        (CLEAN.replace(",", " ").replace("980.0", ""), "row 4 has 3 cells"),
        (CLEAN.replace("x2", '"x2'), "row 3: a quote is never closed"),
        (CLEAN.replace("x2", "x" * 200_000), "limit of 131,072"),
        ("a,b\n", "no rows"),
        ("\n\n", "is empty"),
        (b"", "is empty"),
        (bytes(range(32)) * 9, "neither text nor.*\nSave its table as CSV, in UTF-8, or as a workbook or Parquet.$"),
        (gzip.compress(CLEAN.encode())[:-20], "Cannot read"),
        ("1," * 1_000_001 + "\n", "limit of 1,000,000"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_faults_are_named(write, content, message):
    with pytest.raises(el.DataError, match=message):
        el.fit(write(content))


def test_a_fault_is_mended_by_the_flags_it_names(write):
    assert el.fit(write(CLEAN.replace("980.0", "12.5 kg")), exclude=" A").columns == ["b", "c"]
    path = write("a;b\n11.158;4\n950;7\n12.300;5\n")
    assert [table(path, decimal=mark).iloc[0, 0] for mark in ".,"] == [11.158, 11158]


DAYS = pd.DatetimeIndex(["1999-12-02", "2000-01-03", "2000-01-31", "2000-02-01", "2000-03-14"])


def dated(texts):
    return "Date,a,b\n" + "".join(f'"{text}",{row[0]},{row[1]}\n' for text, row in zip(texts, NUMBERS, strict=False))


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%m/%d/%y",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y%m%d",
        "%Y-%m-%dT00:00:00Z",
        "%m/%d/%Y 12:00 AM",
    ],
)
def test_date_spellings(write, spelling):
    assert list(table(write(dated(DAYS.strftime(spelling)))).index) == list(DAYS)


def test_serial_dates_and_two_digit_years(write):
    assert list(table(write(dated((DAYS - pd.Timestamp("1899-12-30")).days))).index) == list(DAYS)
    assert list(table(write(dated(["1/31/62", "1/31/80", "1/31/99", "1/31/10", "1/31/24"]))).index.year) == [
        1962,
        1980,
        1999,
        2010,
        2024,
    ]


def test_dates_that_read_two_ways(write):
    monthly = el.fit(
        write(dated(["01/11/2023", "01/12/2023", "01/01/2024", "01/02/2024", "01/03/2024"])), changes="diff"
    )
    assert list(monthly.scores.index.month) == [12, 1, 2, 3]
    assert "`date_format=" in note(monthly, "date_order")
    shuffled = write(dated(["03/01/2024", "01/02/2024", "02/05/2024", "04/03/2024", "01/04/2024"]))
    with pytest.raises(el.DataError, match=r"sort both ways.\n.*`date_format="):
        el.fit(shuffled, changes="diff")
    assert "dates_as_text" in codes(el.fit(shuffled))
    assert list(el.fit(el.read(shuffled, date_format="%d/%m/%Y"), changes="diff").scores.index.month) == [2, 3, 4, 5]


@pytest.mark.parametrize("separator", [",", ";"])
def test_surprises_late_in_a_file(write, separator):
    rows = [[f"{row % 97}00000", f"{row * row % 89}000000", f"{row % 13}00000"] for row in range(120_000)]
    rows[59_000][0], rows[60_000][1] = "2.5" if separator == "," else "2,5", "NA"

    def path():
        return write("\n".join(separator.join(row) for row in [["a", "b", "c"], *rows]))

    found = table(path())
    assert (len(found), found.loc[59_002, "a"]) == (119_999, 2.5)
    rows[100_000][2] = "?!"
    with pytest.raises(el.DataError, match='row 100002, column "c"'):
        table(path())


@given(
    cells=st.lists(
        st.tuples(*[st.floats(-1e9, 1e9).filter(lambda x: abs(x) > 1e-9)] * 3, st.text("ab ,;\"'\n=é", max_size=5)),
        min_size=4,
        max_size=30,
        unique_by=lambda row: row[0],
    ),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n"]),
    title=st.booleans(),
)
def test_what_csv_writes_is_read_back(tmp_path_factory, cells, separator, mark, ending, title):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=ending)
        writer.writerows([["A title"], []] * title + [["a", "b", "c", "note"]])
        writer.writerows([*(f"{number:.17e}".replace(".", mark) for number in row[:3]), "n" + row[3]] for row in cells)
    found = el.fit(path, columns="a,b,c", scale=False).prepared()
    assert found.to_numpy().tolist() == [list(row[:3]) for row in cells]


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,3988,0.8,24.8\nSD,6190,2.9,11.7",
        "Min,410.5,-2.25,10\nMax,15000.75,4.5,41",
        ",19942,4,124",
        "\nUpdated,2024",
    ],
)
def test_summaries_below_the_table_are_left_out(write, footer):
    assert table(write(CLEAN + footer)).to_numpy().tolist() == NUMBERS


def test_a_row_called_total_that_is_no_total_stays(write):
    model = el.fit(write(CLEAN + "Total,700,2,33"))
    assert (model.n_rows, "row 7" in note(model, "total_row")) == (6, True)
    assert not any(found.fix for found in model.notes)


@pytest.mark.parametrize("cells", ["<0.1,<0.5,<2", "pending,pending,pending", "BDL,,BDL"])
def test_a_first_or_last_row_of_words_is_a_fault(write, cells):
    for content, line in ((f"name,a,b,c\nx0,{cells}\n{BODY}", 2), (f"{CLEAN}x6,{cells}", 7)):
        with pytest.raises(el.DataError, match=f'row {line}, column "a"'):
            el.fit(write(content))


def test_more_headers_and_separators(write):
    assert list(
        table(write("country,2021,2022,2023\nFR,4500,5100,3000\nDE,6200,7100,4000\nIT,900,1050,1200")).columns
    ) == ["2021", "2022", "2023"]
    assert table(write(CLEAN.replace(",", " ").replace(".", ","))).to_numpy().tolist() == NUMBERS
    assert el.fit(write("1.5,,\n2.5,3,7\n3.1,5,3\n4,4,1"), 1).n_rows == 4
    with pytest.raises(el.DataError, match="has 2 cells, but the rows have 4"):
        el.fit(write("x,y\n1,5,2,5\n2,5,1,1\n4,1,3,3"))


@pytest.mark.parametrize(
    "texts", [["24-01-15", "24-01-16", "24-02-05"], ["Jan 15", "Jan 22", "Feb 05"], [202311, 202312, 202401]]
)
def test_short_dates_keep_their_order(write, texts):
    assert el.fit(write(dated(texts)), changes="diff").prepared()["b"].tolist() == [6.75, -6.25]


def test_years_sort_the_rows(write):
    model = el.fit(write(dated([2020, 2010, 2005]).replace("Date", "Year")), changes="diff")
    assert model.prepared()["b"].to_dict() == {2010: 6.25, 2020: -6.75}


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=32), min_size=1), min_size=1, max_size=4))
@example(["Ã©", "Â°C"])
@example(["\ufeffa", "BMé"])
def test_valid_utf8_is_never_taken_for_a_code_page(tmp_path, names):
    (tmp_path / "t.csv").write_text(f"name,{','.join(names)}\n{BODY}", encoding="utf-8")
    assert detect_encoding(tmp_path / "t.csv", "t.csv") == "utf-8"
