import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_up_to_sign, codes, factor_data, note

import eigenlens as el
from eigenlens._datasets import simulated_curve
from eigenlens._prepare.columns.maturities import tenors

CURVE = simulated_curve(140)
BUTTERFLY = {"2Y": -0.484, "5Y": 1, "10Y": -0.635}


@pytest.mark.parametrize(
    "names",
    [
        ["6 Mo", "2 Yr", "10Y"],
        ["DGS6MO", "DGS2", "DGS10"],
        ["0.5", "2", "10"],
        ["6个月", "2年", "10年"],
        ["RIFLGFCM06_N.B", "RIFLGFCY02_N.B", "RIFLGFCY10_N.B"],
    ],
)
def test_maturities_are_recognised(names):
    assert tenors(names, dated=True).tolist() == [0.5, 2, 10]


def test_order_and_shapes():
    model = el.fit(CURVE.iloc[:, ::-1], 3, changes="diff", scale=False)
    assert model.columns == list(CURVE.columns)
    assert all(f"{shape}:" in model.summary() for shape in ("level", "slope", "curvature"))
    assert "level:" not in el.fit(CURVE * np.resize([1, -1], 10), 3, changes="diff").summary()
    assert tenors(["100m", "400m", "800m"], dated=False) is None


def test_hedge_and_risk_on_2022(shared):
    model = el.fit(shared / "treasury/fred_2022.csv", 3, changes="diff", scale=False)
    assert el.hedge(model, "5Y", ["2Y", "10Y"]).round(3).to_dict() == {"DGS5": 1, "DGS2": -0.484, "DGS10": -0.635}
    assert (
        round(100 * model.variance["cumulative"]["PC3"]),
        round(100 * el.risk(model, BUTTERFLY)["share"][:3].sum()),
    ) == (97, 12)


@pytest.mark.parametrize("scale", [False, True])
def test_portfolios_are_in_the_datas_units(scale):
    model, changes = el.fit(CURVE, 3, changes="diff", scale=scale), CURVE.diff().iloc[1:]
    weights = el.hedge(model, "5Y", ["2Y", "10Y"])
    np.testing.assert_allclose(model.scores.iloc[:, :2].corrwith(changes[weights.index] @ weights), 0, atol=1e-10)
    risk = el.risk(model, BUTTERFLY)
    assert risk["variance"].sum() == pytest.approx((changes[list(BUTTERFLY)] @ pd.Series(BUTTERFLY)).var(), rel=1e-10)
    assert (risk.index[-1], risk.attrs["basis"]) == ("remainder", "differences")
    scenario = el.shock(model, given={"10Y": 0.25}, exposures={"5Y": -100})
    np.testing.assert_allclose(scenario["move"], 0.25 * changes.cov()["10Y"] / changes["10Y"].var())
    assert scenario["pnl"].sum() == pytest.approx(-100 * scenario["move"]["5Y"])
    expected = model.inverse_transform(np.array([2 * model.scores["PC1"].std()])) - model.mean
    np.testing.assert_allclose(el.shock(model, {"level": 2})["move"], expected)


def test_risk_of_a_wide_model():
    values, weights = factor_data(40, 250), np.linspace(-1, 1, 250)
    assert el.risk(el.fit(values, 2), weights)["variance"].sum() == pytest.approx((values @ weights).var(ddof=1))


def test_singular_hedges_and_unknown_columns():
    model = el.fit(CURVE.assign(copy=CURVE["2Y"]), changes="diff")
    for using in (["2Y", "copy"], ["2Y", "2Y"], ["5Y"]):
        with pytest.raises(el.DataError, match="singular"):
            el.hedge(model, "5Y", using)
    with pytest.raises(el.DataError, match='no column "gold"'):
        el.risk(model, {"gold": 1})


def assert_window(result, data, end, window, rows, **options):
    model = el.fit(data.iloc[rows], 2, **options)
    order = np.argsort(-result.shares.loc[data.index[end]].to_numpy())
    np.testing.assert_allclose(
        result.shares.loc[data.index[end]].to_numpy()[order], model.variance["share"][:2], rtol=1e-8
    )
    assert_same_up_to_sign(result.directions.loc[data.index[end]].dropna().to_numpy()[:, order], model.directions, 1e-6)
    if end + 1 < len(data) and data.iloc[end + 1].notna().all():
        residual = model.residuals(data.iloc[[end + 1]]).iloc[0]
        np.testing.assert_allclose(result.residuals.loc[data.index[end + 1]].dropna(), residual, atol=1e-6)


@given(
    window=st.integers(5, 70),
    end=st.integers(0, 69),
    expanding=st.booleans(),
    halflife=st.sampled_from([None, 3.0, 40.0]),
    scale=st.sampled_from([True, False, "auto"]),
    offset=st.sampled_from([0, 1e8]),
    center=st.booleans(),
)
def test_each_window_equals_a_fit(window, end, expanding, halflife, scale, offset, center):
    data = pd.DataFrame(factor_data(140, 5) * [1, 1, 1, 2, 2] + offset * center, CURVE.index)
    end += window - 1
    rows = slice(0 if expanding else end - window + 1, end + 1)
    weights = halflife and 0.5 ** (np.arange(rows.stop - rows.start)[::-1] / halflife)
    result = el.rolling(data, window, 2, expanding=expanding, halflife=halflife, scale=scale, center=center)
    assert_window(result, data, end, window, rows, scale=scale, weights=weights, center=center)


def test_a_z_score_sets_the_residual_against_the_earlier_ones():
    result = el.rolling(CURVE, 40, scale=False)
    residuals = result.residuals.to_numpy()
    np.testing.assert_allclose(result.z_scores.iloc[70], residuals[70] / np.sqrt((residuals[30:70] ** 2).mean(axis=0)))
    np.testing.assert_array_equal(result.actual, CURVE.iloc[40:])
    np.testing.assert_allclose(result.actual - result.fitted, residuals, atol=1e-12)


@pytest.mark.parametrize(
    ("window", "options"), [(12, {}), (30, {}), (250, {}), (30, {"expanding": True}), (60, {"halflife": 10})]
)
def test_about_one_z_score_in_twenty_is_beyond_two(window, options):
    z_scores = el.rolling(factor_data(3000, 8), window, **options).z_scores.to_numpy()
    assert 0.04 < np.mean(np.abs(z_scores) > 2) < 0.065


@pytest.mark.parametrize("missing", ["impute", "drop"])
def test_gaps_are_decided_within_each_window(missing):
    data = pd.DataFrame(factor_data(140, 5), CURVE.index)
    data.iloc[50, 1] = data.iloc[110:, 4] = np.nan
    result = el.rolling(data, 30, 2, missing=missing)
    for end in (40, 49, 55, 80, 115, 139):
        assert_window(result, data, end, 30, slice(end - 29, end + 1), missing=missing)
    assert note(result, "absent_column").startswith("4 has too few values")


@given(
    window=st.integers(20, 60),
    end=st.integers(0, 39),
    share=st.sampled_from([0.01, 0.1]),
    expanding=st.booleans(),
    halflife=st.sampled_from([None, 40.0]),
    scale=st.booleans(),
    missing=st.sampled_from(["impute", "drop"]),
)
def test_each_window_with_gaps_equals_a_fit(window, end, share, expanding, halflife, scale, missing):
    values, end = factor_data(100, 6, factors=2) + 1000, end + window - 1
    values[np.random.default_rng(end).random(values.shape) < share] = np.nan
    data, rows = pd.DataFrame(values, CURVE.index[:100]), slice(0 if expanding else end - window + 1, end + 1)
    weights = halflife and 0.5 ** (np.arange(rows.stop - rows.start)[::-1] / halflife)
    result = el.rolling(data, window, 2, expanding=expanding, halflife=halflife, scale=scale, missing=missing)
    assert_window(result, data, end, window, rows, scale=scale, weights=weights, missing=missing)


@pytest.mark.parametrize("options", [{}, {"changes": "diff"}, {"expanding": True, "halflife": 20}, {"missing": "drop"}])
def test_later_rows_change_nothing_earlier(options):
    data, last = CURVE.copy(), CURVE.index[89]
    data.iloc[[45, 70], 3] = np.nan
    altered = data.copy()
    altered.iloc[90:] = 50 * factor_data(50, 10)
    altered.iloc[130::4, 2] = altered.iloc[91:120:2, 5] = np.nan
    results = [el.rolling(table, 40, **options) for table in (data, altered, data.iloc[:90])]
    for part in ("shares", "directions", "drift", "residuals", "z_scores"):
        for other in results[1:]:
            np.testing.assert_array_equal(getattr(other, part).loc[:last], getattr(results[0], part).loc[:last])


def test_components_are_followed_through_a_swap():
    pattern = np.tile([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 0.1], [0, 0, -0.1]], (30, 1))
    result = el.rolling(
        pattern * np.where(np.arange(180)[:, None] < 90, [3, 2, 1], [2, 3, 1]), 30, 2, scale=False, center=False
    )
    assert (result.shares["PC1"].iloc[0] > 0.6, result.shares["PC1"].iloc[-1] < 0.4) == (True, True)
    assert result.drift.to_numpy().max() < 1e-6
    assert "swap" in codes(result)


def test_drift_is_the_angle_turned():
    result = el.rolling(CURVE, 40, changes="diff")
    before, after = (result.directions.loc[date] for date in result.shares.index[-2:])
    np.testing.assert_allclose(result.drift.iloc[-1], np.degrees(np.arccos((before * after).sum())), atol=1e-5)


@pytest.mark.parametrize(
    ("window", "options", "message"),
    [(141, {}, "longer than"), (3, {}, "too short"), (30, {"columns": ["4Y"]}, "no column")],
)
def test_impossible_windows(window, options, message):
    with pytest.raises(el.DataError, match=message):
        el.rolling(CURVE, window, **options)
