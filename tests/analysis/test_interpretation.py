import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from statsmodels.multivariate.pca import PCA as StatsmodelsPCA
from support import assert_same_up_to_sign, codes, factor_data

import eigenlens as el


@pytest.mark.parametrize("name", ["champions", "iris", "wine", "decathlon", "decathlon_weighted", "decathlon_indsup"])
def test_factominer(data_file, reference, name):
    expected = reference(f"factominer_{name}")
    path = data_file("tables/champions.tsv" if name == "champions" else f"tables/{name.split('_')[0]}.csv")
    table = pd.read_csv(path, sep="\t" if name == "champions" else ",", index_col=0)
    passive = [row - 1 for row in expected["arguments"].get("ind.sup", [])]
    options = {"supplementary": ["Rank", "Points"]} if "decathlon" in name else {}
    model = el.fit(
        table.drop(table.index[passive]), "all", ddof=0, weights=expected["arguments"].get("row.w"), **options
    )
    signs = np.sign((model.loadings.to_numpy() * expected["var"]["coord"]["values"]).sum(axis=0))
    groups, levels = el.describe_groups(model), expected["quali.sup"]["coord"]["rows"]
    pairs = [
        (model.loadings * signs, expected["var"]["coord"]),
        (model.scores * signs, expected["ind"]["coord"]),
        (el.contributions(model), expected["var"]["contrib"]),
        (el.contributions(model, of="rows"), expected["ind"]["contrib"]),
        (el.cos2(model), expected["var"]["cos2"]),
        (el.cos2(model, of="rows"), expected["ind"]["cos2"]),
        (groups.centroids.loc[levels] * signs, expected["quali.sup"]["coord"]),
        (groups.v_test.loc[levels] * signs, expected["quali.sup"]["v.test"]),
        (groups.eta2, expected["quali.sup"]["eta2"]),
    ]
    if options:
        pairs.append((el.supplementary(model) * signs, expected["quanti.sup"]["cor"]))
    if passive:
        pairs += [
            (model.transform(table.iloc[passive]) * signs, expected["ind.sup"]["coord"]),
            (el.cos2(model, "rows", table.iloc[passive]), expected["ind.sup"]["cos2"]),
        ]
    for found, matrix in pairs:
        np.testing.assert_allclose(found, matrix["values"], atol=1e-8)


def test_the_summary_names_the_contrast(shared):
    assert (
        "PC1 separates most of 射手 (high) from most of 鬥士 and 坦克 (low)"
        in el.fit(shared / "tables/champions.tsv").summary()
    )


@pytest.mark.parametrize("name", ["harman5", "wine"])
def test_rotation_and_adequacy(data_file, reference, name):
    expected, path = reference(f"rotation_{name}"), data_file(f"tables/{name}.csv")
    model = el.fit(path, expected["k"])
    for method, key in (("varimax", "varimax_converged"), ("promax", "promax_from_converged_varimax")):
        rotated, order = el.rotate(model, method), np.argsort(expected[key]["ss_loadings"])[::-1]
        assert_same_up_to_sign(rotated.loadings, np.array(expected[key]["loadings"]["values"])[:, order], 1e-6)
        np.testing.assert_allclose(rotated.variance, np.array(expected[key]["ss_loadings"])[order], atol=1e-6)
        scores = rotated.transform(path)
        np.testing.assert_allclose(scores.cov(), rotated.correlations, atol=1e-9)
        np.testing.assert_allclose(scores @ rotated.loadings.T, model.reconstruct(standardized=True), atol=1e-9)
    np.testing.assert_allclose(
        rotated.correlations.abs(), np.abs(expected[key]["phi"]["values"])[np.ix_(order, order)], atol=1e-6
    )
    found = el.adequacy(model)
    np.testing.assert_allclose(
        [found.kmo, *found.kmo_by_column], [expected["kmo"], *expected["kmo_per_variable"]], rtol=1e-9
    )
    np.testing.assert_allclose(
        [found.chi_square, found.df, found.p_value], list(expected["bartlett"].values()), rtol=1e-7
    )


def test_varimax_leaves_a_symmetric_start():
    loadings = el.rotate(el.fit(factor_data(200, 2, factors=1, noise=1), 2)).loadings.abs()
    assert loadings.max().min() > 0.9


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("ddof", [0, 1])
def test_other_tools_numbers(scale, ddof):
    values = factor_data(50, 5) * [1, 2, 3, 4, 5]
    model = el.fit(values, "all", scale=scale, ddof=ddof, whiten=True)
    prepared = StandardScaler(with_std=scale).fit_transform(values)
    sklearn, statsmodels = PCA().fit(prepared), StatsmodelsPCA(values, standardize=scale)
    expected = {
        "sklearn": (sklearn.explained_variance_, sklearn.components_.T, sklearn.transform(prepared)),
        "statsmodels": (statsmodels.eigenvals, statsmodels.loadings, statsmodels.factors),
    }
    for tool, (eigenvalues, loadings, scores) in expected.items():
        found = el.translate(model, to=tool)
        np.testing.assert_allclose(found.eigenvalues, eigenvalues, rtol=1e-9)
        assert_same_up_to_sign(found.loadings, loadings)
        assert_same_up_to_sign(found.scores, scores)


def test_translating_to_r(data_file, reference):
    path, prcomp, factominer = (
        data_file("tables/wine.csv"),
        reference("prcomp_wine")["correlation"],
        reference("factominer_wine"),
    )
    assert_same_up_to_sign(el.translate(el.fit(path, "all", ddof=0), "prcomp").scores, prcomp["x"]["values"])
    found = el.translate(el.fit(path, "all"), "factominer")
    assert_same_up_to_sign(found.scores, factominer["ind"]["coord"]["values"])
    assert_same_up_to_sign(found.loadings, factominer["var"]["coord"]["values"])


def test_the_rules_disagree_on_the_treasury_data(treasury):
    rules = el.choose_components(treasury)
    assert rules["n_components"][["80 %", "90 %", "95 %", "Kaiser", "parallel analysis"]].tolist() == [2, 2, 3, 2, 1]
    assert "Kaiser and the 90 % rule also keep PC2, the slope" in " ".join(rules.attrs["notes"])


@pytest.mark.parametrize("shape", [(300, 20), (40, 300)])
def test_the_rules_find_a_planted_rank(shape):
    counts = el.choose_components(el.fit(factor_data(*shape, factors=4, noise=0.5), scale=False))["n_components"]
    assert set(counts.filter(["parallel analysis", "cross-validation", "Minka"])) == {4}
    assert el.choose_components(el.fit(factor_data(*shape, factors=0)))["n_components"]["parallel analysis"] == 0


def test_bootstrap_intervals_cover_the_truth():
    rng, deviations = np.random.default_rng(0), np.array([3, 1.7, 0.8, 0.5])
    turn = np.linalg.qr(rng.standard_normal((4, 4)))[0]
    shares, loadings = [], []
    for _ in range(60):
        found = el.stability(el.fit(rng.standard_normal((200, 4)) * deviations @ turn.T, 2, scale=False), draws=150)
        estimate = found.loadings["loading"].to_numpy().reshape(2, 4)
        truth = (turn * deviations).T[:2]
        truth = (truth * np.sign((truth * estimate).sum(axis=1, keepdims=True))).ravel()
        loadings += list((found.loadings["low"] <= truth) & (truth <= found.loadings["high"]))
        share = (deviations**2 / (deviations**2).sum())[:2]
        shares += list((found.shares["low"] <= share) & (share <= found.shares["high"]))
    assert 0.88 <= np.mean(shares) < 1
    assert 0.88 <= np.mean(loadings) < 0.99


def test_a_series_is_drawn_in_blocks_with_dates_or_without():
    values = np.repeat(factor_data(100, 4), 10, axis=0)
    dated = pd.DataFrame(values, pd.date_range("2020-01-01", periods=1000))
    plain, *in_blocks = (
        el.stability(model, draws=100).shares.eval("high - low").iloc[0]
        for model in (el.fit(values, 2, independent=True), el.fit(values, 2), el.fit(dated, 2))
    )
    assert min(in_blocks) > 1.8 * plain


def test_each_columns_fit():
    frame = pd.DataFrame(factor_data(50, 4) * [1, 5, 9, 2], columns=list("abcd"))
    model = el.fit(frame[:30], 2)
    found, squares = el.reconstruction_error(model, frame[30:], by="column"), (model.residuals(frame[30:]) ** 2).sum()
    np.testing.assert_allclose(found["squared_error"], squares)
    np.testing.assert_allclose(found["share_recovered"], 1 - squares / ((frame[30:] - frame[:30].mean()) ** 2).sum())


def test_undefined_statistics_say_so():
    with pytest.raises(el.DataError, match="one component"):
        el.rotate(el.fit(factor_data(30, 4), 1))
    with pytest.raises(el.DataError, match="singular"):
        el.adequacy(el.fit(factor_data(30, 6, noise=0)))
    assert "group_of_one" in codes(el.describe_groups(el.fit(factor_data(30, 4), groups=["a"] * 29 + ["b"])))


def test_groups_without_centring():
    labels = np.arange(90) % 3
    model = el.fit(factor_data(90, 5) + 10, 2, center=False, groups=labels)
    scores = pd.DataFrame(model.scores)
    np.testing.assert_allclose(
        el.describe_groups(model).eta2.iloc[0], scores.groupby(labels).transform("mean").var() / scores.var()
    )
