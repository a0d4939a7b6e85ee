import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import factor_data

import eigenlens as el


def test_tennessee_eastman(shared, reference):
    expected, model = reference("mdatools_process"), el.fit(shared / "process/d00.dat", 11, transpose=True)
    for name in ("train", "d00_te", "d01_te"):
        found = el.outliers(model, None if name == "train" else shared / f"process/{name}.dat")
        np.testing.assert_allclose(found["t2"], expected[name]["T2"], rtol=1e-8)
        np.testing.assert_allclose(found["q"], expected[name]["Q"], rtol=1e-8)
        np.testing.assert_allclose(found["q_limit"], expected["limits"]["jm_0.01"]["Q"], rtol=1e-8)
    np.testing.assert_allclose(found["t2_limit"], expected["limits"]["jm_0.01"]["T2"] * 501 / 500, rtol=1e-8)
    assert found["outlier"].iloc[160:].mean() > 0.99
    np.testing.assert_allclose(el.outliers(model)["t2_limit"], 499**2 / 500 * stats.beta.ppf(0.99, 5.5, 244))


@pytest.mark.parametrize(("rows", "columns", "kept"), [(248, 8, 2), (40, 200, 5), (60, 400, 20)])
@pytest.mark.parametrize("scale", [False, True])
def test_false_alarms_on_new_rows(rows, columns, kept, scale):
    alarms = []
    for seed in range(12):
        values = factor_data(rows + 400, columns, factors=min(kept, 5), noise=1, seed=seed)
        found = el.outliers(el.fit(values[:rows], kept, scale=scale), values[rows:], alpha=0.05)
        alarms.append((found["q"] > found["q_limit"]).mean())
    assert 0.02 <= np.mean(alarms) <= 0.09


def test_the_reason_is_in_the_users_units():
    frame = pd.DataFrame(80 + 5 * factor_data(200, 8, factors=2, noise=0.1), columns=["Ca", *"bcdefgh"])
    row = frame.iloc[[0]] + np.eye(8)[0] * 24
    found, expected = map(
        float, re.fullmatch(r"Ca (\S+), expected (\S+)", el.outliers(el.fit(frame, 2), row)["reason"].iloc[0]).groups()
    )
    assert (found, expected) == (pytest.approx(row.iloc[0, 0], abs=0.5), pytest.approx(frame.iloc[0, 0], abs=1.5))


def test_notes_on_chance_dominance_and_undefined_limits():
    values = factor_data(200, 5)
    values[17, 2] += 500
    notes = " ".join(el.outliers(el.fit(values, 2, scale=False)).attrs["notes"])
    assert "chance alone would flag about 4" in notes
    assert "Row 17 gives 99 % of the variance of PC1" in notes
    everything = el.outliers(el.fit(values, "all"))
    assert everything["q_limit"].isna().all()
    assert "Q is undefined" in " ".join(everything.attrs["notes"])


def test_a_cell_far_along_a_component_is_named():
    values = factor_data(200, 6, factors=2)
    values[:, 0] = np.random.default_rng(1).standard_normal(200)
    row = values[:1] + [90, 0, 0, 0, 0, 2]  # noqa: RUF005
    assert el.outliers(el.fit(values, 3), row)["reason"].iloc[0].startswith("column 0:")


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_limits_follow_the_units(unit):
    values = factor_data(200, 6)
    limits = [
        el.outliers(el.fit(values * factor, 2, scale=False))["q_limit"].iloc[0] / factor**2 for factor in (1, unit)
    ]
    assert limits[1] == pytest.approx(limits[0])


def test_rows_of_no_weight_set_no_limit():
    values = factor_data(40, 210)
    padded = el.fit(np.vstack([values, 50 * values[::-1, ::-1]]), 2, weights=np.repeat([1, 0], 40))
    assert el.outliers(padded)["q_limit"].iloc[0] == pytest.approx(
        el.outliers(el.fit(values, 2))["q_limit"].iloc[0], rel=0.02
    )


def stations(rng):
    return pd.DataFrame(rng.standard_normal((200, 1)) + 0.1 * rng.standard_normal((200, 4)), columns=list("NSEW"))


@pytest.mark.parametrize("row", [[9, 9, np.nan, np.nan], [3, -3, np.nan, np.nan], [9, np.nan, np.nan, np.nan]])
def test_a_reason_quotes_only_measured_cells(row):
    table = stations(np.random.default_rng(0))
    table.iloc[5] = row
    reason = el.outliers(el.fit(table, 1))["reason"].iloc[5]
    quoted = re.findall(r"([NSEW]) (\S+),", reason)
    assert quoted
    assert all(float(value) == table.loc[5, name] for name, value in quoted)
    assert reason.endswith(f"({np.isnan(row).sum()} other cells were estimated)")


def test_no_yield_is_quoted_before_its_series_starts(shared):
    model = el.fit(shared / "treasury/h15_1962_2024.csv", 2, until=1990, changes="diff", columns=H15)
    early = el.outliers(model).query("outlier").loc[:"1976", "reason"]
    assert len(early) > 20
    assert not early.str.contains("Y30").any()


H15 = [f"RIFLGFCY{years:02}_N.B" for years in (1, 3, 5, 10, 30)]


def test_mean_and_expected_are_two_things():
    table = 50 + stations(np.random.default_rng(0))
    model, new = el.fit(table, 1), pd.DataFrame([[58, 58, 58, 58], [51, 51, 51, 49]], columns=list("NSEW"))
    extreme, broken = el.outliers(model, new)["reason"]
    name, mean = re.match(r"(\w) 58, mean (\S+?);", extreme).groups()
    assert float(mean) == pytest.approx(table[name].mean(), abs=0.05)
    assert "expected" not in extreme
    assert float(re.fullmatch(r"W 49, expected (\S+)", broken)[1]) == pytest.approx(51, abs=0.1)
    assert "mean" not in el.outliers(el.fit(table - 50, 1, center=False), new - 50)["reason"].iloc[0]
    assert "back-transformed mean" in el.outliers(el.fit(table, 1, steps="log"), new)["reason"].iloc[0]
