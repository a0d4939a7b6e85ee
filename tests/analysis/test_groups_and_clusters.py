"""The overall test of groups, clusters, and a Series as a column."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from support import LAB, ROOT, codes, factor_data, small_batches

import eigenlens as el

IRIS, WINE = load_iris(as_frame=True), load_wine(as_frame=True)


def overall(values, groups, **options):
    return el.describe_groups(el.fit(values, groups=groups, **options)).overall


@pytest.fixture
def few_permutations(monkeypatch):
    monkeypatch.setattr("eigenlens._analysis.groups.overall.PERMUTATIONS", 99)


def test_permanova_is_that_of_vegan():
    expected = json.loads((ROOT / "tests/references/thesis.json").read_text())["permanova"]
    found = overall(IRIS.data, IRIS.target_names[IRIS.target])
    assert (found.r2, found.f, found.p_value) == pytest.approx((expected["r2"], expected["f"], 0.001))
    assert "may be the cause" not in str(found)


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([3, 30]))
def test_it_is_of_the_distances_between_the_rows_that_have_a_group(seed, width):
    values = factor_data(14, width, seed=seed)
    groups = np.array([*"aaaabbbbbccc", None, None], object)
    total = (pdist(values[:12]) ** 2).sum() / 12
    within = sum((pdist(values[groups == name]) ** 2).sum() / (groups == name).sum() for name in "abc")
    found = overall(values, groups, scale=False, independent=True)
    assert (found.r2, found.f) == pytest.approx((1 - within / total, (total - within) / 2 / (within / 9)))


def test_whole_weights_are_repeats_and_the_seed_decides():
    values, groups, weights = factor_data(20, 4), np.tile(["a", "b"], 10), np.tile([1, 2, 3, 1], 5)
    weighted = overall(values, groups, weights=weights)
    model = el.fit(values.repeat(weights, axis=0), groups=groups.repeat(weights), independent=True)
    first, again, other = (el.describe_groups(model, seed=seed).overall for seed in (0, 0, 1))
    assert (weighted.r2, weighted.f) == pytest.approx((first.r2, first.f))
    assert weighted.p_value == pytest.approx(first.p_value, abs=0.06)
    assert first.p_value == again.p_value != other.p_value


@pytest.mark.usefixtures("few_permutations")
def test_subjects_are_permuted_whole():
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(12), 5)
    tables = [rng.standard_normal((12, 4))[subjects] + 0.3 * rng.standard_normal((60, 4)) for _ in range(60)]
    groups = np.where(subjects < 6, "a", "b")
    assert np.mean([overall(each, groups, subject=subjects).p_value < 0.05 for each in tables]) < 0.12
    assert np.mean([overall(each, groups, independent=True).p_value < 0.05 for each in tables[:10]]) > 0.6
    paired = np.tile(list("aabbb"), 12)
    assert overall(tables[0] + 0.3 * (paired == "a")[:, None], paired, subject=subjects).p_value < 0.05


def test_a_design_that_cannot_give_a_small_p_says_so():
    found = overall(factor_data(6, 4) + np.repeat([0, 50], 3)[:, None], list("aaabbb"))
    assert found.p_value == pytest.approx(0.1, abs=0.03)
    assert "few_permutations" in codes(found)


@pytest.mark.usefixtures("few_permutations")
def test_unequal_spread_is_named_as_a_cause():
    rng, groups = np.random.default_rng(0), np.repeat(["tight", "wide"], [50, 10])
    found = [
        overall(rng.standard_normal((60, 5)) * np.where(groups == "wide", 4, 1)[:, None], groups) for _ in range(20)
    ]
    fooled = [str(each) for each in found if each.p_value < 0.05]
    assert len(fooled) > 8
    assert all("Unequal spread, and not position, may be the cause: wide is more" in each for each in fooled)


def test_a_large_table_keeps_its_power(monkeypatch):
    monkeypatch.setattr("eigenlens._analysis.groups.overall._MOST_PERMUTED", 500)
    rng = np.random.default_rng(0)
    groups = rng.choice(["a", "b"], 40_000)
    found = overall(rng.standard_normal((40_000, 3)) + 0.05 * (groups == "a")[:, None], groups)
    assert found.p_value == 0.001
    assert codes(found) == ["sampled"]


def test_clusters_are_wards_with_a_k_means_finish():
    model = el.fit(WINE.data, 3)
    ward = AgglomerativeClustering(4).fit_predict(model.scores)
    expected = KMeans(4, init=model.scores.groupby(ward).mean(), n_init=1, tol=0).fit_predict(model.scores)
    found = el.clusters(model, 4)
    assert adjusted_rand_score(found, expected) == 1
    assert model.scores["PC1"].groupby(found).mean().is_monotonic_increasing


def test_the_count_is_chosen_and_each_cluster_described():
    found = el.clusters(el.fit(WINE.data))
    assert found.nunique() == 3
    assert adjusted_rand_score(found, WINE.target) > 0.85
    apart = ((WINE.data - WINE.data.mean()) / WINE.data.std()).groupby(found).mean().loc[3]
    assert (
        f"Cluster 3 ({(found == 3).sum()} rows): high {apart.idxmax()} ({apart.max():+.1f} SD)"
        in found.attrs["notes"][3]
    )


@pytest.mark.parametrize("draw", ["standard_normal", "random", "standard_exponential"])
def test_one_cloud_has_no_real_clusters(draw):
    model = el.fit(getattr(np.random.default_rng(0), draw)((200, 4)) @ (np.eye(4) + 0.5))
    for count in (None, 3):
        found = el.clusters(model, count)
        assert found.nunique() == (count or 1)
        assert found.attrs["notes"][0].startswith("No real clusters")


def test_many_rows_are_all_placed_from_a_sample(tmp_path):
    values, truth = make_blobs(6000, 5, centers=4, random_state=1)
    np.save(tmp_path / "t.npy", values)
    with small_batches():
        model = el.fit(tmp_path / "t.npy", 3)
        found = el.clusters(model)
        assert el.describe_groups(model, by=found).sizes.tolist() == found.value_counts().sort_index().tolist()
    assert adjusted_rand_score(found, truth) > 0.99
    assert "1,000 of the rows" in found.attrs["notes"][-1]


def test_clusters_get_no_p_value(lab):
    found = el.clusters(lab, 3)
    described = el.describe_groups(lab, by=found)
    np.testing.assert_allclose(described.centroids, lab.scores.groupby(found).mean())
    assert np.isnan(described.overall.p_value)
    assert "clusters" in codes(described)
    assert el.describe_groups(lab, by=pd.Series(found.to_dict())).overall.p_value < 0.01


@pytest.mark.parametrize("labels", ["unique", "repeated", "none"])
def test_a_series_reaches_its_own_rows(tmp_path, labels):
    table = pd.read_csv(LAB).dropna().reset_index(drop=True)
    table["SampleID"] = table["SampleID"].str[:3] if labels == "repeated" else table["SampleID"]
    (table.drop(columns="SampleID") if labels == "none" else table).to_csv(tmp_path / "t.csv", index=False)
    model = el.fit(tmp_path / "t.csv", 2, **({} if labels == "none" else {"index": "SampleID"}))
    sites = table["Site"].set_axis(model.scores.index)
    expected = el.describe_groups(model, "Site").centroids.to_numpy()
    for given_as in (table["Site"], sites, *([] if labels == "repeated" else [sites[::-1]])):
        np.testing.assert_allclose(el.describe_groups(model, by=given_as).centroids, expected)
    with pytest.raises(el.DataError, match="cannot be matched"):
        el.describe_groups(model, by=table["Site"][:-1])


@pytest.mark.parametrize("count", [0, 2.5, "three", 500])
def test_a_bad_count_is_refused(lab, count):
    with pytest.raises(el.DataError, match="from 1 to 100"):
        el.clusters(lab, count)


@pytest.mark.parametrize(("count", "size"), [(4, 3), (20, 3)])
def test_small_groups_of_one_spread_are_seldom_said_to_differ_in_it(count, size, monkeypatch):
    monkeypatch.setattr("eigenlens._analysis.groups.overall.PERMUTATIONS", 99)
    rng, groups = np.random.default_rng(0), np.repeat([f"g{at}" for at in range(count)], size)
    found = [overall(rng.standard_normal((len(groups), 5)), groups) for _ in range(60)]
    assert sum(note.code == "unequal_spread" for each in found for note in each.notes) <= 7


def test_unrelated_answers_of_yes_or_no_form_no_clusters_and_related_ones_do():
    rng = np.random.default_rng(0)
    for width in (2, 4, 6):
        assert el.clusters(el.fit(pd.DataFrame(rng.integers(1, 3, (200, width))))).nunique() == 1
    camps = np.repeat([0, 1], 100)[:, None] ^ (rng.random((200, 12)) < 0.1)
    assert el.clusters(el.fit(pd.DataFrame(camps), 2)).nunique() == 2


def test_an_array_follows_the_order_of_rows_whose_dates_replaced_their_index():
    table = IRIS.data.assign(day=pd.date_range("2024-01-01", periods=75).repeat(2)[::-1])
    model = el.fit(table)
    with pytest.raises(el.DataError, match="to_numpy"):
        el.plots.scores(model, color=IRIS.target)
    expected = model.scores.groupby(IRIS.target.to_numpy()).mean()
    np.testing.assert_allclose(el.describe_groups(model, IRIS.target.to_numpy()).centroids, expected)
    with pytest.raises(el.DataError, match="each of the 150 rows"):
        el.plots.scores(model, color=IRIS.target.to_numpy()[1:])
