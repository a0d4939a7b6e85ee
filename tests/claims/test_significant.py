"""How many components stand clear of chance, and what rests on that count."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import codes, factor_data, note, with_spectrum

import eigenlens as el
from eigenlens._core.chance.noise import largest_eigenvalue, simulated_eigenvalues
from eigenlens._core.chance.row_spectrum import RowSpectrum


def scales(seed=0, n_rows=300):
    """Three simulated scales of five items."""
    rng = np.random.default_rng(seed)
    items = 3 + 0.8 * np.repeat(rng.standard_normal((n_rows, 3)), 5, axis=1) + 0.8 * rng.standard_normal((n_rows, 15))
    return pd.DataFrame(items.round().clip(1, 5), columns=[f"Q{at + 1}" for at in range(15)])


def test_unrelated_columns_are_not_given_meanings():
    summaries = [el.fit(np.random.default_rng(seed).standard_normal((200, 10))).summary() for seed in range(40)]
    silent = [text for text in summaries if "no structure" in text]
    assert len(silent) >= 36
    assert not any("high" in text for text in silent)


@pytest.mark.parametrize("changes", ["relative", "diff"])
def test_the_treasury_curve_keeps_its_level_and_slope(shared, changes):
    model = el.fit(shared / "treasury/fred_2022.csv", changes=changes)
    assert el.choose_components(model)["n_components"]["parallel analysis"] <= 2 <= model.n_significant
    assert "slope: high" in model.summary()


@pytest.mark.parametrize(("n_rows", "width", "rank"), [(200, 10, 3), (50, 400, 3), (300, 1000, 5), (50_000, 12, 3)])
@pytest.mark.parametrize("kept", [None, 1])
def test_a_known_rank_is_found_whatever_is_kept(n_rows, width, rank, kept):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((n_rows, rank)) @ rng.standard_normal((rank, width))
    assert el.fit(values + 0.7 * rng.standard_normal(values.shape), kept).n_significant == rank


def test_a_large_wide_fit_says_that_it_tested_only_what_it_kept(monkeypatch):
    monkeypatch.setattr("eigenlens._model.fit.significance._FURTHER_BUDGET", 0)
    assert "At least 2 components stand" in el.fit(factor_data(100, 300), 2).summary()


def test_three_scales_are_rotated_and_screened_as_three(tmp_path):
    model, three = el.fit(scales()), el.fit(scales(), 3)
    assert (model.n_components > 10, model.n_significant) == (True, 3)
    new = scales(1).mask(np.random.default_rng(2).random((300, 15)) < 0.1)
    model.save(tmp_path / "m.pca")
    for each in (model, el.load(tmp_path / "m.pca")):
        pd.testing.assert_frame_equal(el.rotate(each).table(), el.rotate(three).table())
        pd.testing.assert_frame_equal(el.outliers(each, new), el.outliers(three, new))
        pd.testing.assert_frame_equal(el.blame(each, new), el.blame(three, new))
    pd.testing.assert_frame_equal(el.rotate(model).transform(), el.rotate(three).transform())
    assert "rest on 3 components" in " ".join(el.outliers(model).attrs["notes"])
    assert el.plots.biplot(model, rotation="varimax") is not None


@pytest.mark.parametrize("given", [{"n_components": 6}, {"variance": 0.9}])
def test_a_count_that_was_given_is_used(given):
    model = el.fit(scales(), **given)
    assert el.rotate(model).loadings.shape[1] == model.n_components
    assert el.outliers(model)["t2"].sum() == pytest.approx(299 * model.n_components)
    assert "the rest may be noise" in el.rotate(model).notes[0].message


@pytest.mark.parametrize("width", [12, 300])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_keeping_by_a_rule(width, gaps):
    values = factor_data(60, width, noise=1.5)
    values[np.random.default_rng(0).random(values.shape) < gaps] = np.nan
    kaiser, parallel = el.fit(values, "kaiser"), el.fit(values, "parallel")
    assert kaiser.n_components == (np.linalg.eigvalsh(kaiser.prepared().corr()) > 1).sum()
    assert parallel.n_components == el.choose_components(parallel)["n_components"]["parallel analysis"]
    assert el.fit(values, **parallel.options).n_components == parallel.n_components


def test_a_rule_that_keeps_nothing_says_so():
    model = el.fit(np.random.default_rng(1).standard_normal((100, 6)), "parallel")
    assert (model.n_components, "none_by_rule" in codes(model)) == (1, True)


def test_whole_weights_test_as_the_repeated_rows_do():
    values, repeats = factor_data(40, 8, noise=2), np.arange(40) % 4 + 1
    weighted, repeated = el.fit(values, weights=repeats), el.fit(values.repeat(repeats, 0), independent=True)
    assert weighted.n_significant == repeated.n_significant
    assert el.adequacy(weighted).chi_square == pytest.approx(el.adequacy(repeated).chi_square)


@pytest.mark.parametrize(("n_rows", "width"), [(12, 300), (80, 80), (2000, 60)])
@pytest.mark.parametrize("halflife", [np.inf, 0.2])
def test_the_limits_for_noise_match_plain_simulation(n_rows, width, halflife):
    rng, weights = np.random.default_rng(0), 0.5 ** (np.arange(n_rows) / (halflife * n_rows))

    def first():
        covariance = np.cov(rng.standard_normal((width, n_rows)), aweights=weights)
        return np.linalg.eigvalsh(covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2)))[-1]

    expected, rows = (
        np.quantile([first() for _ in range(100)], 0.95),
        RowSpectrum.of(weights, np.ones(n_rows)).less_one(),
    )
    # The theory is for large matrices, and errs on the safe side for a few uneven rows.
    assert 0.96 < largest_eigenvalue(np.ones(width), rows) / expected < (1.04 if rows.freedom > 10 else 1.1)
    drawn = simulated_eigenvalues(np.ones(width), rows, 200, rng)[:, 0]
    assert np.quantile(drawn, 0.95) == pytest.approx(expected, rel=0.04)


@given(st.lists(st.floats(1e-4, 1e4), min_size=2, max_size=60))
def test_pooling_weights_keeps_kishs_count(weights):
    weights = np.array(weights)
    rows = RowSpectrum.of(weights, np.ones(len(weights)))
    assert rows.freedom == pytest.approx(weights.sum() ** 2 / (weights @ weights))
    assert (rows.sizes @ rows.counts, rows.less_one().sizes @ rows.less_one().counts) == pytest.approx((1, 1))


def test_a_clear_component_of_wide_data_is_not_tied_but_two_equal_ones_are():
    values = np.random.default_rng(0).standard_normal((8, 2000))
    values[::2, :400] += 2
    assert "close_components" not in codes(el.fit(values))
    values[:4, 400:800] += 2
    assert "PC1 and PC2 are nearly tied" in el.fit(values).summary()


@pytest.mark.parametrize("name", ["{} nm", "{}", "X{}", "{} cm-1"])
def test_spectra_are_not_scaled_unasked(name):
    rng, at = np.random.default_rng(0), np.arange(400)
    values = rng.random((40, 3)) @ np.exp(-(((at - np.array([[80], [200], [310]])) / 3) ** 2))
    table = pd.DataFrame(values + 0.005 * rng.standard_normal((40, 400)), columns=map(name.format, 900 + 2 * at))
    assert el.fit(table).n_components == el.fit(table).n_significant == 3
    assert "standardising matters" not in el.fit(table).summary() + el.fit(table, scale=True).summary()


@pytest.mark.parametrize("names", [range(1960, 2020), [f"day {at}" for at in range(5, 65)]])
def test_years_and_days_are_no_spectrum(names):
    assert el.fit(pd.DataFrame(factor_data(30, 60), columns=list(map(str, names)))).to_dict()["scaled"]


@pytest.mark.parametrize("name", [None, "emb_{}", "pixel{}"])
@pytest.mark.parametrize("scale", [True, False])
def test_embeddings_get_neither_meanings_nor_advice_to_standardise(name, scale):
    values = factor_data(200, 64, noise=1) * np.linspace(1, 4, 64)
    table = values if name is None else pd.DataFrame(values, columns=[name.format(at + 1) for at in range(64)])
    summary = el.fit(table, scale=scale).summary()
    assert "share one unit" in summary
    assert not any(words in summary for words in ("high", "standardising matters", "scale=True"))


def test_a_long_run_of_close_components_is_not_called_tied_from_end_to_end():
    slow = el.fit(with_spectrum(200, 30, 0.97 ** np.arange(30)), 20, scale=False)
    assert note(slow, "close_components").endswith("each is tied only with its neighbours.")
    pair = el.fit(with_spectrum(200, 5, [3, 2.98, 1, 0.5, 0.2]), 3, scale=False)
    assert note(pair, "close_components") == "PC1 and PC2 are nearly tied: read them as a pair."
