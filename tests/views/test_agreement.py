"""A number is the same in the function, the figure, the page and the workbook, and equals NumPy's."""

import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text
from support import factor_data

import eigenlens as el
from eigenlens._analysis.further import Further

N = 120
TABLE = pd.DataFrame(
    np.exp(0.3 * factor_data(N, 4, factors=2)), pd.date_range("2020-01-01", periods=N, name="day"), list("abcd")
)
WEIGHTS = np.where(np.arange(N) < 20, 30, 1)
SPOILT = TABLE.assign(a=TABLE["a"] + 15 * (np.arange(N) < 10))
GAPPY = TABLE.mask(np.random.default_rng(1).random(TABLE.shape) < 0.08)
CASES = {
    "plain": (TABLE, {}),
    "whitened": (TABLE, {"whiten": True}),
    "weights": (SPOILT, {"weights": WEIGHTS}),
    "robust": (SPOILT, {"robust": True}),
    "halflife": (SPOILT, {"halflife": 15}),
    "logs": (TABLE, {"steps": "log"}),
    "a one-way step": (TABLE, {"steps": "snv"}),
    "missing": (GAPPY, {}),
    "everything": (GAPPY, {"steps": "log", "weights": WEIGHTS, "halflife": 40}),
}


def page_data(model):
    for packed in re.findall(r">(H4sI[\w+/=]+)<", el.report(model).html):
        if (content := gzip.decompress(base64.b64decode(packed))).startswith(b"{"):
            return json.loads(content)
    raise AssertionError("the page holds no data")


def texts(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.findobj(Text))


@pytest.fixture(scope="module", params=CASES)
def case(request):
    data, options = CASES[request.param]
    model = el.fit(data, 2, **options)
    weights = np.ones(N) * options.get("weights", 1) * 0.5 ** (np.arange(N)[::-1] / options.get("halflife", np.inf))
    weights = weights * el.outliers(model).get("trusted", 1)
    return model, model.prepared() if options.get("steps") == "snv" else data, np.asarray(weights), page_data(model)


def test_the_share_recovered(case):
    model, data, weights, page = case
    values, measured = data.to_numpy(), data.notna().to_numpy() * weights[:, None]
    left = np.nansum(measured * (values - model.reconstruct().to_numpy()) ** 2, axis=0)
    means = np.nansum(measured * values, axis=0) / measured.sum(axis=0)
    # With gaps the fitted mean has the estimates in it, and is what no component gives.
    means = means if "steps" in model.options else model.mean.to_numpy()
    shares, rmse = 1 - left / np.nansum(measured * (values - means) ** 2, axis=0), np.sqrt(left / measured.sum(axis=0))

    found = el.reconstruction_error(model, by="column")
    np.testing.assert_allclose(found[["share_recovered", "rmse"]].T, [shares, rmse], rtol=1e-9)
    np.testing.assert_allclose(page["recovery"]["shares"][1], shares, atol=1e-5)
    np.testing.assert_allclose(page["recovery"]["rmse"][1], rmse, rtol=1e-6)
    for figure in (el.plots.reconstruction(model), el.plots.parity(model, view="panels")):
        shown = dict(re.findall(r"\b([a-d]): (?:over )?(-?\d+) %", texts(figure)))
        np.testing.assert_allclose([int(shown[name]) for name in "abcd"], np.minimum(100 * shares, 99.5), atol=0.51)


def test_scores_over_time(case):
    model, _, _, page = case
    drawn = [ax.lines[-1].get_ydata() for ax in el.plots.scores_over_time(model).axes]
    np.testing.assert_allclose(drawn, model.scores.T, atol=1e-12)
    on_page = [trace["y"] for trace in page["charts"]["scores-over-time"]["data"]]
    np.testing.assert_allclose(on_page, model.scores.T, atol=1e-3)


def test_the_outlier_map(case):
    model, _, _, page = case
    judged, chart = el.outliers(model), page["charts"]["outlier-map"]
    points = np.vstack([dots.get_offsets() for dots in el.plots.outliers(model).axes[0].collections[:-1]])
    np.testing.assert_allclose(np.sort(points, axis=0), np.sort(judged[["t2", "q"]], axis=0), atol=1e-12)
    flagged = [row for trace in chart["data"] if trace["name"] != "within both limits" for row in trace["only"]]
    assert sorted(flagged) == np.flatnonzero(judged["outlier"]).tolist()
    limits = chart["layout"]["shapes"][0]["x0"], chart["layout"]["shapes"][1]["y0"]
    assert limits == pytest.approx(judged[["t2_limit", "q_limit"]].max().tolist())


def test_the_workbook(case, tmp_path):
    from eigenlens._export.excel_results import export_workbook

    model = case[0]
    export_workbook(Further(model), tmp_path / "r.xlsx")
    sheets, judged = pd.read_excel(tmp_path / "r.xlsx", None, index_col=0), el.outliers(model)
    for name in ("variance", "loadings", "scores"):
        np.testing.assert_allclose(sheets[name], getattr(model, name), atol=1e-12)
    np.testing.assert_allclose(sheets["outliers"]["q"].astype(float), judged["q"][judged["outlier"]])


@pytest.mark.parametrize("name", ["plain", "weights", "halflife", "logs"])
def test_rolling_shares(name):
    data, options = CASES[name]
    on_page = [trace["y"] for trace in page_data(el.fit(data, 2, **options))["charts"]["rolling-shares"]["data"][:2]]
    np.testing.assert_allclose(on_page, 100 * el.rolling(data, N // 4, 2, **options).shares.T, atol=0.01)


def test_a_rolling_fit_keeps_its_basis_in_any_language():
    with el.language("zh"):
        result = el.rolling(TABLE, 50, 2, changes="diff")
    assert result.basis == "differences"
    assert "Rolling fits of differences" in texts(el.plots.rolling(result))


@given(seed=st.integers(0, 99), width=st.integers(2, 7), scale=st.booleans(), center=st.booleans())
def test_the_errors_for_every_count_are_those_of_a_reconstruction(seed, width, scale, center):
    values = factor_data(25, width, seed=seed) * 10.0 ** np.arange(width) + 50
    weights = np.random.default_rng(seed).integers(0, 4, 25)
    model = el.fit(values, "all", scale=scale, center=center, weights=weights)
    for count, found in el.reconstruction_error(model).iterrows():
        squares, size = (values - model.reconstruct(n_components=count)) ** 2, np.abs(values).max()
        assert found["squared_error"] == pytest.approx(weights @ squares.sum(axis=1), rel=1e-7, abs=1e-20 * size**2)
        assert found["distance_sum"] == pytest.approx(weights @ squares.sum(axis=1) ** 0.5, rel=1e-7, abs=1e-10 * size)
