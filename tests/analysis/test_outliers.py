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
