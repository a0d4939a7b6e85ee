import re

import numpy as np
import pandas as pd
import pytest
from support import codes, factor_data, note

import eigenlens as el


def with_gaps(values, share=0.08, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


@pytest.mark.parametrize(("key", "scale"), [("regularized_converged", True), ("regularized_unscaled_converged", False)])
def test_missmda(shared, reference, key, scale):
    expected, model = reference("missmda_orange")[key], el.fit(shared / "tables/orange.csv", 2, scale=scale)
    np.testing.assert_allclose(el.impute(model), expected["completeObs"]["values"], atol=2e-6)
    assert "rank 2" in note(model, "imputed")


def published_round(filled, gaps, k):
    n, p = filled.shape
    mean, scale = filled.mean(axis=0), filled.std(axis=0)
    left, singular, right = np.linalg.svd((filled - mean) / scale, full_matrices=False)
    found = singular**2 / n
    noise = min(found[k], n * p / min(p, n - 1) * found[k:].sum() / ((n - 1 - k) * (p - k)))
    return np.where(gaps, (left[:, :k] * singular[:k] * (1 - noise / found[:k])) @ right[:k] * scale + mean, filled)


@pytest.mark.parametrize(("shape", "share", "k"), [((40, 6), 0.08, 2), ((60, 10), 0.3, 4), ((15, 40), 0.2, 3)])
def test_the_limit_of_the_published_iteration(shape, share, k):
    values = with_gaps(factor_data(*shape, factors=2), share)
    gaps = np.isnan(values)
    filled = np.where(gaps, np.nanmean(values, axis=0), values)
    for _ in range(3000):
        filled = published_round(filled, gaps, k)
    np.testing.assert_allclose(el.impute(el.fit(values, k)), filled, atol=1e-8)


def rank_of(model):
    return int(re.search(r"rank (\d+)", note(model, "imputed"))[1])


def test_the_rank_is_the_one_that_missmda_chooses(shared, reference):
    assert rank_of(el.fit(shared / "tables/orange.csv")) == reference("missmda_orange")["ncp_gcv"]["ncp"]


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("shape", "factors"), [((2000, 200), 3), ((300, 20), 4), ((600, 80), 12), ((60, 400), 5)])
def test_the_rank_is_the_number_of_factors(shape, factors, scale):
    assert rank_of(el.fit(with_gaps(factor_data(*shape, factors), 0.05), scale=scale)) == factors


def test_noise_has_the_lowest_rank():
    assert rank_of(el.fit(with_gaps(np.random.default_rng(0).standard_normal((300, 30))))) == 0


@pytest.mark.parametrize("k", [None, 3, 6])
def test_trending_series_that_start_late_converge_in_few_rounds(shared, monkeypatch, k):
    monkeypatch.setattr("eigenlens._core.missing.imputation.MOST_ROUNDS", 150)
    path = shared.parent / "faults/files/trending_ragged_gaps.csv"
    model, gaps = el.fit(path, k, scale=True), pd.read_csv(path, index_col=0).isna().to_numpy()
    assert "not_converged" not in codes(model)
    filled = np.asarray(el.impute(model))
    np.testing.assert_allclose(published_round(filled, gaps, rank_of(model)), filled, rtol=1e-9)


@pytest.mark.parametrize("fitted_with_gaps", [False, True])
def test_new_rows_are_scored_from_the_cells_they_have(fitted_with_gaps):
    whole = factor_data(400, 12, noise=0.05)
    model = el.fit(with_gaps(whole[:300]) if fitted_with_gaps else whole[:300], 3)
    np.testing.assert_allclose(model.transform(with_gaps(whole[300:], 0.1, 1)), model.transform(whole[300:]), atol=0.25)


def test_gaps_beside_an_offset_and_a_constant():
    values = with_gaps(np.column_stack([factor_data(80, 5), np.full(80, 0.1)]))
    near, far = el.fit(values, 2), el.fit(values + 1e6, 2)
    np.testing.assert_allclose(far.variance["eigenvalue"], near.variance["eigenvalue"], atol=1e-7)
    assert "constant_columns" in codes(near)
    assert "not_converged" not in codes(far)


def test_not_converging_is_noted(monkeypatch):
    monkeypatch.setattr("eigenlens._core.missing.imputation.MOST_ROUNDS", 2)
    assert "not_converged" in codes(el.fit(with_gaps(factor_data(40, 6)), 2))


def test_a_gap_in_levels_is_two_gaps_in_changes():
    levels = pd.DataFrame(factor_data(50, 4).cumsum(axis=0), pd.date_range("2024-01-01", periods=50))
    levels.iloc[10, 1] = np.nan
    assert note(el.fit(levels, 2, changes="diff"), "imputed").startswith("2 empty cells")
    np.testing.assert_allclose(
        el.fit(levels, changes="diff", missing="drop").prepared(), levels.dropna().diff().iloc[1:]
    )


@pytest.mark.parametrize("missing", ["impute", "drop"])
@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_streamed_gaps_give_the_in_memory_answer(tmp_path, missing, suffix):
    values, path = with_gaps(factor_data(3000, 6), 0.03), tmp_path / f"gaps{suffix}"
    np.save(path, values) if suffix == ".npy" else pd.DataFrame(values, columns=list("abcdef")).to_csv(
        path, index=False
    )
    streamed, loaded = el.fit(path, 3, missing=missing, memory="300kB"), el.fit(values, 3, missing=missing)
    assert streamed._rows.held is None
    np.testing.assert_allclose(streamed.variance, loaded.variance, rtol=1e-9)
    np.testing.assert_allclose(streamed.scores, loaded.scores, atol=1e-8)
