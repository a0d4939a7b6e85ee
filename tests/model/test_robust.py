"""A robust fit sets aside the rows that are known to be faulty, and is the plain fit of the others."""

import json

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.linalg import subspace_angles
from support import assert_same_up_to_sign, by_svd, factor_data, note, small_batches

import eigenlens as el
from eigenlens._views.outliers.outlier_map import influence_remark


def set_aside(model):
    judged = el.outliers(model)
    judged = judged.compute() if hasattr(judged, "compute") else judged
    return list(judged.index[~judged["trusted"]])


def degrees(first, second):
    return np.degrees(subspace_angles(np.asarray(first), np.asarray(second)).max())


def with_cluster(rows, columns, spread=0.3, distance=8.0, share=0.2, seed=0):
    """The first rows lie in a cluster off the plane of the others. Returns the table, their count and the plane."""
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.standard_normal((columns, 4)))[0]
    plane, count = axes[:, :3], int(share * rows)
    values = rng.standard_normal((rows, 3)) * [5, 4, 3] @ plane.T + 0.3 * rng.standard_normal((rows, columns))
    values[:count] = distance * axes[:, 3] + spread * rng.standard_normal((count, columns))
    return values, count, plane


@pytest.fixture(scope="module")
def process(shared):
    normal, faulty = np.loadtxt(shared / "process/d00.dat").T, np.loadtxt(shared / "process/d01_te.dat")
    return np.vstack([normal[:450], faulty[200:250]])


@pytest.mark.parametrize("scale", [True, False])
def test_hawkins_bradu_and_kass(shared, scale):
    model = el.fit(shared / "tables/hbk.csv", 2, scale=scale, robust=True)
    assert set_aside(model) == list(range(1, 15))
    assert el.outliers(model)["outlier"].loc[:14].all()
    assert "set aside 14 rows: 1, 2, 3," in note(model, "robust")


@pytest.mark.parametrize("scale", [True, False])
def test_the_spectra_with_alcohol(shared, scale):
    altered = [25, 26, 36, 37, 38, 39]
    plain, robust = (el.fit(shared / "tables/octane.csv", 2, scale=scale, robust=robust) for robust in (False, True))
    assert el.outliers(plain)["outlier"].loc[altered].sum() <= 1
    assert el.outliers(robust)["outlier"].loc[altered].all()
    assert set_aside(robust) == altered


def test_a_fault_in_the_plant(process):
    clean, plain, robust = el.fit(process[:450], 11), el.fit(process, 11), el.fit(process, 11, robust=True)
    assert el.outliers(robust)["outlier"][450:].all()
    assert el.outliers(robust)["outlier"][:450].mean() < 0.05
    assert degrees(plain.directions[["PC1"]], clean.directions[["PC1"]]) > 60
    assert degrees(robust.directions[["PC1"]], clean.directions[["PC1"]]) < 3


@pytest.mark.parametrize("shape", [(500, 10), (1000, 50), (100, 400), (20_000, 12)])
@pytest.mark.parametrize("spread", [0.01, 0.3, 1.0])
@pytest.mark.parametrize("options", [{"scale": False}, {}], ids=["unscaled", "scaled"])
def test_a_fifth_of_the_rows_in_a_cluster(shape, spread, options):
    values, count, _ = with_cluster(*shape, spread, distance=8 if shape[1] < 100 else 16)
    model = el.fit(values, 3, robust=True, **options)
    flagged = el.outliers(model)["outlier"].to_numpy()
    assert flagged[:count].all()
    assert flagged[count:].mean() < 0.05
    assert degrees(model.directions, by_svd(values[count:], scale=not options)[1][:, :3]) < 2


@pytest.mark.parametrize("shape", [(60, 5), (2000, 20), (80, 300)])
def test_clean_data_nearly_gives_the_plain_fit(shape):
    values = factor_data(*shape)
    plain, robust = el.fit(values, 3), el.fit(values, 3, robust=True)
    assert len(set_aside(robust)) <= max(0.01 * len(values), 1)
    np.testing.assert_allclose(robust.variance["eigenvalue"][:3], plain.variance["eigenvalue"][:3], rtol=0.03)
    assert degrees(robust.directions, plain.directions) < 1.5


@given(st.integers(0, 1000), st.sampled_from([1.0, 1e3, 1e12]))
def test_it_is_the_exact_fit_of_the_trusted_rows_in_any_order(seed, wildness):
    values, count, _ = with_cluster(120, 6, seed=seed, share=0.1, distance=20)
    values[:count] *= wildness
    model, order = el.fit(values, 3, robust=True), np.random.default_rng(seed).permutation(len(values))
    aside = set_aside(model)
    assert set(range(count)) <= set(aside)
    eigenvalues, directions = by_svd(np.delete(values, aside, axis=0), scale=True)
    np.testing.assert_allclose(model.variance["eigenvalue"], eigenvalues, rtol=1e-9)
    assert_same_up_to_sign(model.directions, directions[:, :3], 1e-8)
    assert sorted(order[set_aside(el.fit(values[order], 3, robust=True))]) == aside


def test_every_route_gives_one_answer(tmp_path):
    values, count, _ = with_cluster(900, 8)
    expected = el.fit(values, 3, robust=True)
    np.save(tmp_path / "rows.npy", values)
    pd.DataFrame(values).add_prefix("x").to_csv(tmp_path / "rows.csv", index=False)
    with small_batches():
        routes = tmp_path / "rows.npy", tmp_path / "rows.csv", da.from_array(values, (200, 8)), sparse.csr_array(values)
        for data in (values, *routes):
            model = el.fit(data, 3, robust=True)
            np.testing.assert_allclose(model.variance["eigenvalue"][:3], expected.variance["eigenvalue"][:3], rtol=1e-9)
            assert len(set_aside(model)) == len(set_aside(expected)) >= count


def test_with_gaps():
    values, count, _ = with_cluster(400, 12, distance=20)
    gappy = np.where(np.random.default_rng(1).random(values.shape) < 0.05, np.nan, values)
    model = el.fit(gappy, 3, scale=False, robust=True)
    assert set(range(count)) <= set(set_aside(model))
    assert len(set_aside(model)) < count + 10
    assert degrees(model.directions, by_svd(values[count:])[1][:, :3]) < 1


def test_with_weights():
    values, count, _ = with_cluster(300, 8)
    weights = np.random.default_rng(0).integers(1, 4, len(values))
    model = el.fit(values, 3, robust=True, weights=weights)
    trusted = el.outliers(model)["trusted"].to_numpy()
    assert not trusted[:count].any()
    expected = by_svd(np.repeat(values[trusted], weights[trusted], axis=0), scale=True)[0]
    np.testing.assert_allclose(model.variance["eigenvalue"], expected, rtol=1e-9)
    assert "Rows are weighted." in model.summary()


def test_a_saved_model_screens_new_rows(tmp_path):
    values, count, _ = with_cluster(1000, 10)
    model = el.fit(values[::2], 3, robust=True)
    model.save(tmp_path / "m.pca")
    loaded = el.load(tmp_path / "m.pca")
    assert loaded.summary() == model.summary()
    assert "The fit is robust" in loaded.summary()
    assert "weight" not in loaded.summary().split("\n\n")[0]
    flagged = el.outliers(loaded, values[1::2])["outlier"]
    assert flagged[: count // 2].all()
    assert flagged[count // 2 :].mean() < 0.05


def test_the_report_says_when_rows_steer_the_plain_fit(process, shared, tmp_path):
    assert "A robust fit sets aside 5" in str(influence_remark(el.fit(process)))
    assert "sets aside 14 of the 75" in str(influence_remark(el.fit(shared / "tables/hbk.csv")))
    for clean in (process[:450], shared / "tables/wine.csv", shared / "tables/iris.csv", factor_data(40, 300)):
        assert influence_remark(el.fit(clean)) is None
    page = el.report(el.fit(process), tmp_path / "plain.html").read_text()
    assert "A few rows are steering this fit" in page
    page = el.report(el.fit(process, robust=True), tmp_path / "robust.html").read_text()
    assert "ROBPCA" in page
    assert not any(words in page for words in ("steering", "stayed in the fit", "Observations were weighted"))


def test_the_flag(cli, shared):
    fit = json.loads(cli("fit", shared / "tables/hbk.csv", "--robust", "-k", 2, "--json").out)
    assert any("set aside 14 rows" in found["message"] for found in fit["notes"])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (factor_data(7, 3), "at least 8 rows"),
        (np.ones((20, 3)), "rows are equal"),
        (np.vstack([np.ones((18, 3)), factor_data(2, 3)]), "Three quarters of the rows are equal"),
    ],
)
def test_refusals(values, cause):
    with pytest.raises(el.DataError, match=cause):
        el.fit(values, robust=True)
