import datetime
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sparse
import xlwt
from support import by_svd, codes, factor_data, note

import eigenlens as el

X = factor_data(40, 4) + 20
FRAME = pd.DataFrame(X, columns=list("abcd"))


def assert_fits(model, values, rtol=1e-12):
    np.testing.assert_allclose(
        model.variance["eigenvalue"], by_svd(values, scale=True)[0][: len(model.variance)], rtol=rtol
    )


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for (row, column), cell in np.ndenumerate(np.array([list("abcd"), *X.tolist()], dtype=object)):
        sheet.write(row, column, cell)
    book.save(path)


WRITERS = {
    "t.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "t.ods": FRAME.to_excel,
    "t.xls": write_xls,
    "text.xls": lambda path: FRAME.to_csv(path, sep="\t"),
    "t.parquet": FRAME.set_axis([f"r{row}" for row in range(40)]).to_parquet,
    "vectors.parquet": pl.DataFrame({"text": [f"r{row}" for row in range(40)], "embedding": X}).write_parquet,
    "t.arrow": FRAME.to_feather,
    "t.arrows": pl.from_pandas(FRAME).write_ipc_stream,
    "t.npy": lambda path: np.save(path, X),
    "t.npz": lambda path: sparse.save_npz(path, sparse.csc_array(X)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format(tmp_path, write, name):
    WRITERS[name](tmp_path / name)
    assert_fits(el.fit(tmp_path / name), X)
    if name != "text.xls":
        with pytest.raises(el.DataError, match="cut"):
            el.fit(write((tmp_path / name).read_bytes()[:200], f"cut-{name}"))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_sheets_are_chosen_and_listed(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx",
        about=[["Made in", 2024]],
        May=[list("abcd"), *X[:20].tolist()],
        June=[list("abcd"), *X[20:].tolist()],
    )
    assert_fits(el.fit(path), X[:20])
    assert note(el.fit(path), "sheet").startswith('Read the sheet "May". There is data on "June"')
    assert_fits(el.fit(el.read(path, sheet="june")), X[20:])
    with pytest.raises(el.DataError, match="no sheet"):
        el.fit(el.read(path, sheet="July"))


def test_workbook_cells(tmp_path):
    rows = [
        ["Day", "a", "b"],
        *([datetime.date(2024, 1, day), 11.158 + day % 3, f"{day * day},5"] for day in range(1, 9)),
    ]
    found = el.fit(workbook(tmp_path / "t.xlsx", data=rows)).prepared()
    assert found.loc["2024-01-03"].tolist() == [11.158, 9.5]
    rows[6][1] = "12.5 kg"
    with pytest.raises(el.DataError, match=r'row 7, column "a": "12\.5 kg"'):
        el.fit(workbook(tmp_path / "t.xlsx", data=rows))


def test_vast_workbooks_are_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    for number in range(1, 301):
        book.active.cell(3000 * number, 50 * number, 1)
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(el.DataError, match="empty cells among its others, needs about"):
        el.fit(tmp_path / "far.xlsx")
    monkeypatch.setattr("eigenlens._sources.formats.excel.MOST_UNPACKED", 1_000_000)
    with zipfile.ZipFile(tmp_path / "far.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2_000_000))
    with pytest.raises(el.DataError, match="unpacks to"):
        el.fit(tmp_path / "far.xlsx")


def test_files_with_the_same_columns_are_stacked(tmp_path):
    FRAME[:15].to_csv(tmp_path / "1.csv", index=False)
    FRAME[15:][list("dcba")].rename(columns=str.upper).to_csv(tmp_path / "2.csv", index=False, sep=";")
    assert_fits(el.fit(tmp_path / "*.csv"), X)
    FRAME.drop(columns="b").to_csv(tmp_path / "3.csv", index=False)
    with pytest.raises(el.DataError, match='lacks "b"'):
        el.fit(tmp_path / "*.csv")


def test_files_that_share_only_dates_are_joined(tmp_path):
    dated = FRAME.set_axis(pd.date_range("2024-01-01", periods=40, name="DATE"))
    dated[["a", "b"]][2:].to_csv(tmp_path / "1.csv")
    dated[["c", "d"]][::-1].rename_axis("observation_date").to_csv(tmp_path / "2.csv", date_format="%d/%m/%Y")
    model = el.fit([tmp_path / "1.csv", tmp_path / "2.csv"], missing="drop")
    assert_fits(model, X[2:])
    assert "joined" in codes(model)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.txt", "t.parquet"])
@pytest.mark.parametrize("order", [1, -1])
def test_streaming_gives_the_in_memory_answer(tmp_path, monkeypatch, name, order):
    monkeypatch.setattr("eigenlens._sources.formats.csv.source._PIECE_BYTES", 200_000)
    monkeypatch.setattr("eigenlens._sources.formats.csv.chunks._FIRST_PIECE", 100_000)
    monkeypatch.setattr("eigenlens._sources.formats.parquet._BATCH_CELLS", 9000)
    values = (factor_data(12_000, 4) + np.linspace(0, 9, 12_000)[:, None] + 1e9)[::order]
    frame, path = pd.DataFrame(values, columns=list("abcd")).assign(site=["x", "y z", "x\ny"] * 4000), tmp_path / name
    if name == "t.txt":
        frame = frame.assign(site=list("xyz") * 4000)
    frame.to_parquet(path) if "parquet" in name else frame.to_csv(path, index=False, sep=" " if "txt" in name else ",")
    streamed, loaded = el.fit(path, 2, memory="1MB"), el.fit(frame, 2)
    assert streamed._rows.held is None
    assert_fits(streamed, values)
    np.testing.assert_allclose(streamed.scores, loaded.scores, atol=1e-9)
    np.testing.assert_allclose(el.describe_groups(streamed).eta2, el.describe_groups(loaded).eta2, atol=1e-9)
    with pytest.raises(el.DataError, match=r"Taking changes needs .*\n.*`memory`"):
        el.fit(path, changes="diff", memory="100kB")
    path.write_bytes(b"changed")
    with pytest.raises(el.DataError, match="has changed"):
        _ = streamed.scores


@pytest.mark.parametrize("shape", [(60, 20_000), (900, 900)])
def test_wide_and_square_mapped_files_go_in_passes(tmp_path, shape):
    values = factor_data(*shape)
    np.save(tmp_path / "t.npy", values)
    assert_fits(el.fit(tmp_path / "t.npy", 3, memory="2MB"), values, 1e-9)


def test_an_object_that_is_not_understood_is_refused_without_being_searched():
    class Endless:
        def __len__(self):
            return 10**9

        def __getitem__(self, position):
            raise AssertionError("searched")

    for data in (Endless(), [Endless()], {1, 2}, object()):
        with pytest.raises(el.DataError, match="is not a"):
            el.fit(data)


def test_an_h5ad_file_names_the_extra_that_it_needs(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(el.DataError, match="needs the anndata extra"):
        el.fit(write(b"\x89HDF\r\n\x1a\n", "cells.h5ad"))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", "CF")
def test_a_streamed_array_is_never_mapped_and_a_cut_one_is_refused(tmp_path, monkeypatch, version, order):
    path, values = tmp_path / "x.npy", np.asarray(factor_data(5000, 4), order=order)
    with path.open("wb") as file:
        np.lib.format.write_array(file, values, version)
    monkeypatch.setattr("mmap.mmap", None)
    np.testing.assert_allclose(el.fit(path, 2, memory="800kB").scores, el.fit(values, 2).scores, atol=1e-9)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(el.DataError, match="shorter than its header says"):
        el.fit(path)
