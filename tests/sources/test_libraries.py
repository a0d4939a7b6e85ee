"""Files and frames of other programs are read as those programs read them."""

import datetime
import decimal
import gzip
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import scipy.io
import scipy.sparse
import sklearn
import xarray
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from support import by_svd, codes, factor_data, note

import eigenlens as el

X = factor_data(60, 3)
ABC = list("abc")
FRAME = pd.DataFrame(X, columns=ABC)
SITES = list("xyz") * 20


def assert_holds(model, values=X):
    np.testing.assert_allclose(model.prepared(), values, rtol=1e-13)


def write_arff(frame, path):
    attributes = "".join(f"@attribute {name} real\n" for name in ABC)
    rows = "".join(f"{a!r},{b!r},{c!r},{site},'row {a}','2024-01-01'\n" for a, b, c, site in frame.values.tolist())
    others = "@attribute site {x,y,z}\n@attribute 'a note' string\n@attribute day date 'yyyy-MM-dd'\n"
    path.write_text(f"% Simulated\n@relation test\n{attributes}{others}@data\n{rows}")


WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": lambda frame, path: frame.astype({"site": "category"}).to_stata(path, write_index=False),
    "xpt": pyreadstat.write_xport,
    "arff": write_arff,
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, double_precision=15),
    "json": lambda frame, path: frame.to_json(path, orient="records", double_precision=15),
    "jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True, double_precision=15),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_statistical_formats(tmp_path, ending):
    path = tmp_path / f"t.{ending}"
    WRITERS[ending](FRAME.assign(site=SITES), path)
    model = el.fit(path)
    np.testing.assert_allclose(model.prepared(), X, atol=1e-14)
    assert (model.columns, el.describe_groups(model).sizes.tolist()) == (ABC, [20, 20, 20])
    path.write_bytes(path.read_bytes()[:70])
    with pytest.raises(el.DataError, match="cannot be read as"):
        el.fit(path)


def test_value_labels_are_groups_or_ratings(tmp_path):
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (60, 3)), columns=ABC)
    labels = {name: {1: "no", 2: "maybe", 3: "yes"} for name in ABC} | {"sex": {1: "male", 2: "female"}}
    coded = ratings.assign(sex=[1, 2] * 30, a=[9, *ratings["a"][1:]])
    pyreadstat.write_sav(coded, tmp_path / "t.sav", variable_value_labels=labels, missing_ranges={"a": [9]})
    model = el.fit(tmp_path / "t.sav", missing="drop")
    assert_holds(model, ratings[1:])
    assert sorted(el.describe_groups(model).sizes.to_dict().values()) == [29, 30]
    assert "female" in str(el.describe_groups(model).sizes)


def test_matrix_market(tmp_path):
    sparse = scipy.sparse.random(60, 8, density=0.4, random_state=0)
    scipy.io.mmwrite(tmp_path / "s.mtx", sparse)
    scipy.io.mmwrite(tmp_path / "d.mtx", sparse.toarray())
    (tmp_path / "s.mtx.gz").write_bytes(gzip.compress((tmp_path / "s.mtx").read_bytes()))
    for name in ("s.mtx", "d.mtx", "s.mtx.gz"):
        found = el.fit(tmp_path / name, "all", scale=False).variance["eigenvalue"]
        np.testing.assert_allclose(found, by_svd(sparse.toarray())[0])
    for ending in (b"1.5e", b"1\0\n"):
        (tmp_path / "cut.mtx").write_bytes(b"%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 " + ending)
        with pytest.raises(el.DataError, match="cannot be read as Matrix Market"):
            el.fit(tmp_path / "cut.mtx")
    (tmp_path / "vast.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{10**13} 5 1\n1 1 2\n")
    with pytest.raises(el.DataError, match="needs about"):
        el.fit(tmp_path / "vast.mtx")


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.random.default_rng(0).permutation(9000)[:60], name="customer"),
        pd.Index(np.random.default_rng(0).uniform(size=60), name="depth"),
        pd.MultiIndex.from_arrays([np.arange(60) % 7, np.arange(60) ** 2]),
        pd.period_range("2000-01", periods=60, freq="M", name="month")[::-1],
        pd.date_range("2024", periods=60, freq="200ns")[::-1],
    ],
    ids=["whole", "decimal", "two levels", "periods", "nanoseconds"],
)
def test_a_parquet_files_index_is_no_variable(tmp_path, index):
    FRAME.set_axis(index).to_parquet(tmp_path / "t.parquet")
    dated = isinstance(index, pd.PeriodIndex | pd.DatetimeIndex)
    for data in (tmp_path / "t.parquet", FRAME.set_axis(index)):
        assert_holds(el.fit(data, changes="diff"), np.diff(X[::-1] if dated else X, axis=0))


def test_a_partitioned_folder(tmp_path):
    FRAME.assign(site=["x", "y/z", "w"] * 20).to_parquet(tmp_path / "d", partition_cols=["site"])
    (tmp_path / "d/_temporary/0").mkdir(parents=True)
    FRAME.to_parquet(tmp_path / "d/_temporary/0/part.parquet")
    for data in (tmp_path / "d", tmp_path / "d/**/*.parquet"):
        model = el.fit(data)
        assert (model.n_rows, "stray_files" in codes(model)) == (len(pd.read_parquet(tmp_path / "d")), True)
        assert el.fit(data, where={"site": "y/z"}).n_rows == 20
    assert el.fit(tmp_path / "d/_temporary").n_rows == 60


def test_times_keep_their_order_over_a_change_of_clock():
    times = pd.date_range("2024-11-03 03:00", periods=60, freq="7min", tz="UTC").tz_convert("America/New_York")
    for data in (FRAME.assign(t=times), pa.table(FRAME.assign(t=times))):
        assert_holds(el.fit(data, changes="diff"), np.diff(X, axis=0))


def test_frames_backed_by_arrow():
    days = pd.date_range("2024", periods=60)[::-1]
    for index in (days.strftime("%Y-%m-%d"), days, [datetime.date(*day.timetuple()[:3]) for day in days]):
        frame = pa.table(FRAME.assign(day=index)).to_pandas(types_mapper=pd.ArrowDtype)
        for data in (frame, frame.set_index("day")):
            assert_holds(el.fit(data, changes="diff"), np.diff(X[::-1], axis=0))


def test_vectors_and_records_become_columns(tmp_path):
    records = [dict(zip("xyz", row, strict=True)) for row in X.tolist()]
    assert_holds(el.fit(pa.table({"e": pa.FixedShapeTensorArray.from_numpy_ndarray(X)})))
    for cells in (X.tolist(), records):
        table = pa.table({"e": [None, *cells[1:]]})
        pq.write_table(table, tmp_path / "t.parquet")
        table.to_pandas().to_json(tmp_path / "t.jsonl", orient="records", lines=True, double_precision=15)
        for data in (table, table.to_pandas(), tmp_path / "t.parquet", tmp_path / "t.jsonl"):
            np.testing.assert_allclose(el.fit(data).prepared(), X[1:], atol=1e-14)


def test_a_column_of_vectors_is_named_whole_and_tuples_are_labels():
    assert el.fit(FRAME.assign(e=X.tolist()), exclude="e").columns == ABC
    assert len(el.describe_groups(el.fit(FRAME.assign(e=[(1, 2), (3, 4)] * 30), groups="e")).sizes) == 2


def test_vectors_in_later_batches(tmp_path):
    def fitted(later):
        first = pa.table({"e": X.tolist()})
        with pa.ipc.new_file(tmp_path / "t.arrow", first.schema) as file:
            file.write_table(first)
            file.write_table(pa.table({"e": later}, first.schema))
        return el.fit(tmp_path / "t.arrow")

    assert (fitted([None, [1, 2, 3]]).n_rows, fitted([None]).n_rows) == (61, 60)
    for later in ([[1, 2]], [[1, 2, 3, 4]], [[1], [1, 2, 3]]):
        with pytest.raises(el.DataError, match="differ in length"):
            fitted(later)


def test_dask_reads_text_and_decimals_as_pandas_does():
    frame = FRAME.assign(a=X[:, 0].astype(str), b=[decimal.Decimal(cell) for cell in X[:, 1]], site=SITES)
    model = el.fit(dd.from_pandas(frame, npartitions=3))
    assert model.columns == ABC
    np.testing.assert_allclose(model.variance["eigenvalue"], by_svd(X, scale=True)[0])


def test_xarray_and_metadata_routing():
    expected = el.PCA(2).fit_transform(X)
    np.testing.assert_allclose(el.PCA(2).fit_transform(xarray.DataArray(X)), expected)
    np.testing.assert_allclose(el.fit(xarray.DataArray(X), 2, scale=False).scores, expected)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(el.PCA(2), Ridge().set_fit_request(sample_weight=True))
        pipeline.fit(X, X[:, 0], sample_weight=np.arange(60.0))
    np.testing.assert_allclose(pipeline[0].transform(X), expected)


def test_groups_with_pandas_own_gap_and_a_pickled_device():
    model = el.fit(FRAME, groups=pd.Series(["a", None, "b"] * 20, dtype="string"), device="cpu")
    assert el.describe_groups(pickle.loads(pickle.dumps(model))).sizes.tolist() == [20, 20]
    assert el.plots.scores(model).axes


DATED = FRAME.set_axis(pd.date_range("2024-01-01", periods=60, name="date"))


def test_overlapping_downloads_count_once(write):
    paths = [write(part.to_csv(), f"{at}.csv") for at, part in enumerate([DATED[:30], DATED[20:50], DATED[10:]])]
    assert_holds(el.fit(paths))
    revised = DATED[20:].copy()
    revised.iloc[9] += 1
    model = el.fit([paths[0], write(revised.to_csv())])
    assert (model.n_rows, "row 11" in note(model, "revised_rows")) == (61, True)


def test_places_that_share_dates_and_a_few_values_stay_whole(write):
    rain = DATED.mul(np.arange(60) % 5 == 0, axis=0).abs()
    assert el.fit([write(rain.to_csv(), "1.csv"), write((2 * rain).to_csv(), "2.csv")]).n_rows == 120


def test_a_join_keeps_text_columns(write):
    paths = [write(DATED[["a"]].assign(site=SITES)[3:].to_csv(), "1.csv"), write(DATED[["b", "c"]].to_csv(), "2.csv")]
    assert el.describe_groups(el.fit(paths, missing="drop")).sizes.tolist() == [19, 19, 19]
