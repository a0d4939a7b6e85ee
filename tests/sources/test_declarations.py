"""What a file declares is true: its dates, weights, ratings and orientation."""

import gzip
import io
import struct

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from openpyxl import load_workbook
from scipy import io as sio
from scipy import sparse
from support import factor_data, note

import eigenlens as el

TABLE = pd.DataFrame(factor_data(24, 3).round(3), columns=list("abc"))
MONTHS = pd.date_range("2010-01-01", periods=24, freq="MS")
IDS = 1234567890123456789 + 7 * np.arange(24)


def dates_of(path):
    model = el.fit(path)
    assert model.columns == list("abc")
    return list(model.scores.index)


@pytest.mark.parametrize(
    ("unit", "step"), [("tm", "MS"), ("tq", "QS"), ("th", "6MS"), ("ty", "YS"), ("tw", "7D"), ("td", "D")]
)
def test_stata_dates(tmp_path, unit, step):
    dates = pd.date_range("2010-01-01", periods=24, freq=step)
    TABLE.assign(w=dates).to_stata(tmp_path / "t.dta", convert_dates={"w": unit}, write_index=False)
    assert dates_of(tmp_path / "t.dta") == list(dates)


@pytest.mark.parametrize(
    ("suffix", "shown_as", "start", "unit"),
    [
        *(("sav", shown_as, "1582-10-14", "s") for shown_as in ("MOYR8", "QYR8", "WKYR10", "ADATE10")),
        *(("xpt", shown_as, "1960-01-01", "D") for shown_as in ("MONYY7", "YYQ6", "WORDDATE18", "DDMMYYS10")),
        ("xpt", "DTDATE9", "1960-01-01", "s"),
    ],
)
def test_spss_and_sas_dates(tmp_path, suffix, shown_as, start, unit):
    counts = (MONTHS.to_numpy().astype("M8[s]") - np.datetime64(start)) / np.timedelta64(1, unit)
    write = pyreadstat.write_sav if suffix == "sav" else pyreadstat.write_xport
    write(TABLE.assign(w=counts), tmp_path / f"t.{suffix}", variable_format={"w": shown_as})
    assert dates_of(tmp_path / f"t.{suffix}") == list(MONTHS)


@pytest.mark.parametrize(
    ("declared", "spelling"), [("yyyyMMdd", "%Y%m%d"), ('"dd/MM/yyyy"', "%d/%m/%Y"), ("", "%Y-%m-%dT%H:%M:%S")]
)
def test_arff_dates_and_decimals(write, declared, spelling):
    header = f"@relation r\n@attribute a integer\n@attribute b real\n@attribute c real\n@attribute w date {declared}\n"
    path = write(
        f"{header}@data\n" + TABLE.assign(w=MONTHS.strftime(spelling)).to_csv(header=False, index=False), "t.arff"
    )
    assert dates_of(path) == list(MONTHS)
    np.testing.assert_allclose(el.fit(path).mean, TABLE.mean())


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize(
    "form", [{"orient": "records", "lines": True}, {"orient": "records"}, {"orient": "split"}, {"orient": "index"}, {}]
)
def test_pandas_json_dates(tmp_path, form):
    TABLE.assign(w=MONTHS).to_json(tmp_path / "t.json", date_format="epoch", **form)
    assert dates_of(tmp_path / "t.json") == list(MONTHS)
    if form.get("orient") != "records":
        TABLE.set_axis(MONTHS).to_json(tmp_path / "t.json", date_format="epoch", **form)
        assert dates_of(tmp_path / "t.json") == list(MONTHS)


def test_a_json_line_that_is_cut_is_named(write):
    with pytest.raises(el.DataError, match="line 25 is cut short"):
        el.fit(write(TABLE.to_json(orient="records", lines=True) + '{"a": 1, "b', "t.jsonl"))


@pytest.mark.parametrize(("text", "place"), [("x", 5), ("x" * 20, 7), ("x" * 300, 42)])
def test_the_spss_case_weight(tmp_path, text, place):
    weights, path = np.linspace(0.2, 3, 24), tmp_path / "t.sav"
    pyreadstat.write_sav(TABLE.assign(remark=text, w=weights, d=TABLE["a"] ** 2), path)
    content = bytearray(path.read_bytes())
    assert struct.unpack("<i", content[68:72]) == (place + 1,)  # the runs of eight bytes in a case
    content[76:80] = struct.pack("<i", place)
    path.write_bytes(content)
    np.testing.assert_allclose(el.fit(path).mean[:3], np.average(TABLE, axis=0, weights=weights))
    np.testing.assert_allclose(el.fit(path, exclude="w").mean[:3], TABLE.mean())


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_items_with_their_own_labels_are_ratings_and_sex_is_a_group(tmp_path, suffix):
    rng = np.random.default_rng(0)
    items = pd.DataFrame(rng.integers(1, 6, (60, 4)), columns=list("pqrs"))
    labels = {name: {code: f"{name} {code}" for code in range(1, 6)} for name in items} | {"sex": {1: "f", 2: "m"}}
    labels["s"][9] = "Not applicable"
    getattr(pyreadstat, f"write_{suffix}")(
        items.assign(sex=rng.integers(1, 3, 60)), tmp_path / f"t.{suffix}", variable_value_labels=labels
    )
    model = el.fit(tmp_path / f"t.{suffix}", encoding="latin-1")
    assert (model.columns, sorted(el.describe_groups(model).sizes.index.get_level_values(-1))) == (
        list(items),
        ["f", "m"],
    )


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "frame", "csv"])
def test_ids_of_19_digits_stay_apart(cli, tmp_path, kind):
    table, path = TABLE.assign(id=pd.array([*IDS[:-1], None], "Int64")), tmp_path / f"t.{kind}"
    if kind == "parquet":
        pq.write_table(pa.Table.from_pandas(table).replace_schema_metadata(), path)
    elif kind != "frame":
        table.to_csv(path, index=False) if kind == "csv" else table.to_json(path, orient="records", lines=True)
    labels = el.fit(table if kind == "frame" else path, index="id").scores.index
    assert list(map(str, labels[:-1])) == list(map(str, IDS[:-1]))
    TABLE.assign(tweet=IDS).to_parquet(tmp_path / "whole.parquet")
    cli("fit", tmp_path / "whole.parquet", "--scores", tmp_path / "s.xlsx")
    assert [cell.value for cell in load_workbook(tmp_path / "s.xlsx").active["A"][1:]] == list(map(str, IDS))


def test_hidden_rows_and_columns_are_mentioned(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([list(TABLE), *TABLE.to_numpy()]):
            sheet.write_row(line, 0, row)
        sheet.set_row(4, options={"hidden": True}), sheet.set_column(1, 1, options={"hidden": True})
    said = note(el.fit(tmp_path / "t.xlsx"), "hidden_cells")
    assert "filters out row 5," in said and "hides b," in said


def test_a_lock_file_and_brackets_break_no_glob(tmp_path):
    (folder := tmp_path / "runs [2024]").mkdir()
    for name in ("jan", "feb"):
        TABLE.to_excel(folder / f"{name}.xlsx", index=False)
    (folder / "~$jan.xlsx").write_bytes(b"\x05Alice\0\0")
    assert el.fit(f"{folder}/*.xlsx").n_rows == el.fit(list(folder.iterdir())).n_rows == 48


@pytest.mark.parametrize(
    ("prefix", "features", "end"), [("", "features", ".gz"), ("", "genes", ""), ("GSM1_", "features", ".gz")]
)
def test_10x_counts_have_a_row_for_each_cell(tmp_path, prefix, features, end):
    counts = np.random.default_rng(0).poisson(1, (30, 12))
    sio.mmwrite(matrix := io.BytesIO(), sparse.coo_array(counts))
    kinds = ["\tGene Expression"] * 28 + ["\tAntibody Capture"] * 2 if features == "features" else [""] * 30
    parts = {
        "matrix.mtx": matrix.getvalue(),
        f"{features}.tsv": "".join(f"E{at}\tG{at}{kind}\n" for at, kind in enumerate(kinds)).encode(),
        "barcodes.tsv": "".join(f"AC{at}-1\n" for at in range(12)).encode(),
    }
    for name, content in parts.items():
        (tmp_path / f"{prefix}{name}{end}").write_bytes(gzip.compress(content) if end else content)
    genes = 28 if features == "features" else 30
    for path in (tmp_path, tmp_path / f"{prefix}matrix.mtx{end}"):
        found = el.fit(path, 2).prepared()
        np.testing.assert_array_equal(found, counts[:genes].T)
        assert (found.index[1], found.columns[2]) == ("AC1-1", "G2")


def test_vectors_go_back_to_parquet_as_one_column(cli, tmp_path):
    vectors = factor_data(40, 6)
    pd.DataFrame({"doc": [f"d{at}" for at in range(40)], "emb": list(vectors)}).to_parquet(
        path := tmp_path / "t.parquet"
    )
    cli("fit", path, "-k", 2, "--save", tmp_path / "m.pca")
    cli("transform", tmp_path / "m.pca", path, "-o", tmp_path / "out.parquet", "--dtype", "float32")
    found = pq.read_table(tmp_path / "out.parquet")
    assert found.column_names == ["doc", "emb"] and found.schema.field("emb").type.value_type == pa.float32()
    np.testing.assert_allclose(found["emb"].to_pylist(), el.fit(vectors, 2).scores, atol=1e-6)


def test_an_undeclared_category_with_a_percent_sign_is_named(tmp_path):
    (tmp_path / "t.arff").write_text("@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n1,x\n2,'5%s'\n")
    with pytest.raises(el.DataError, match="5%s not found in nominal declaration, at line 6"):
        el.fit(tmp_path / "t.arff")
