"""False alarms on simulated normal rows, after a fit whose gaps were estimated."""

import numpy as np
import pandas as pd
import pytest
from support import factor_data

import eigenlens as el


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def beyond(found, statistic):
    return (found[statistic] > found[f"{statistic}_limit"]).mean()


@pytest.mark.parametrize(("rows", "columns", "kept"), [(300, 10, 3), (1000, 20, 3), (60, 200, 3), (400, 20, 2)])
@pytest.mark.parametrize("share", [0.1, 0.4])
def test_one_percent_of_ordinary_rows_exceed_the_limit_for_q(rows, columns, kept, share):
    rates = []
    for seed in range(3):
        values = factor_data(rows + 2000, columns, noise=0.5, seed=seed)
        gappy = with_gaps(values, share, seed)
        model = el.fit(gappy[:rows], kept)
        rates.append([beyond(el.outliers(model, new[rows:]), "q") for new in (values, gappy)])
    whole, incomplete = np.mean(rates, axis=0)
    assert 0.003 <= whole <= 0.03
    assert 0.003 <= incomplete <= 0.03


def test_t2_allows_for_components_that_the_estimates_lack():
    values = factor_data(3500, 20, noise=1.5)
    model = el.fit(with_gaps(values[:500], 0.4))
    assert model.n_components > 8
    assert 0.003 <= beyond(el.outliers(model, values[500:]), "t2") <= 0.04


def test_a_saved_model_sets_the_same_limit_for_each_row(tmp_path):
    gappy = with_gaps(factor_data(260, 12, factors=5) * 0.7 ** np.arange(12), 0.2)
    model = el.fit(gappy[:200], variance=0.6)
    model.save(tmp_path / "m.pca")
    found = el.outliers(model, gappy[200:])
    pd.testing.assert_frame_equal(el.outliers(el.load(tmp_path / "m.pca"), gappy[200:]), found)
    complete = ~np.isnan(gappy[200:]).any(axis=1)
    assert found["q_limit"][complete].nunique() == 1
    assert (found["q_limit"][~complete] < found["q_limit"][complete].iloc[0]).all()


@pytest.mark.parametrize("kind", ["normal", "a few faults", "heavy"])
def test_the_note_says_when_tails_are_heavy(kind, tmp_path):
    values, rng = factor_data(500, 10), np.random.default_rng(1)
    if kind == "heavy":
        values /= np.sqrt(rng.chisquare(5, (500, 1)) / 5)
    if kind == "a few faults":
        values[:10] += 6 * rng.standard_normal((10, 10))
    el.fit(values, 3).save(tmp_path / "m.pca")
    for found in (el.outliers(el.fit(values, 3)), el.outliers(el.load(tmp_path / "m.pca"), values[:5])):
        assert ("heavy tails, so chance flags more" in found.attrs["notes"][0]) == (kind == "heavy")


def test_one_gap_hardly_moves_the_limit_even_beside_outliers():
    values = factor_data(600, 10)
    values[:3, 0] += 4
    whole = el.outliers(el.fit(values, 3))["q_limit"].iloc[0]
    values[100, 4] = np.nan
    assert el.outliers(el.fit(values, 3))["q_limit"].iloc[0] == pytest.approx(whole, rel=0.05)
