"""Factor analysis of mixed data and multiple correspondence analysis, against FactoMineR and against NumPy."""

import json
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_up_to_sign, codes, note, small_batches

import eigenlens as el
from eigenlens._views.score_plot.biplot import biplot


@pytest.fixture(scope="module")
def poison(shared):
    return pd.read_csv(shared / "tables/poison.csv", index_col=0)


@pytest.fixture(scope="module")
def famd(shared, poison):
    return el.fit(shared / "tables/poison.csv", 5, categorical=list(poison.columns[4:]), ddof=0)


def survey(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    trait = rng.standard_normal(rows)

    def answers(words):
        return np.array(words)[pd.qcut(trait + 0.5 * rng.standard_normal(rows), len(words), labels=False)]

    numbers = {"income": np.exp(trait + 0.4 * rng.standard_normal(rows)), "age": 40 + 9 * rng.standard_normal(rows)}
    words = {"car": answers(["no", "yes"]), "home": answers(["room", "flat", "house"]), "club": answers(list("ABCD"))}
    return pd.DataFrame(numbers | words)


WORDS = ["car", "home", "club"]


def by_hand(table, categorical, weights=None):
    """The eigenvalues, from the definition."""
    table = table if weights is None else table.loc[table.index.repeat(weights)]
    numbers = table.drop(columns=categorical).to_numpy(float)
    coded = pd.get_dummies(table[categorical].astype(str)).to_numpy(float)
    parts = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0), (coded - coded.mean(0)) / np.sqrt(coded.mean(0))
    values = np.linalg.svd(np.hstack(parts), compute_uv=False) ** 2 / len(table)
    return values[: numbers.shape[1] + coded.shape[1] - len(categorical)]


def test_famd_equals_factominer(famd, reference):
    expected = {name: np.array(part["values"]) for name, part in reference("famd_poison").items() if name != "version"}
    np.testing.assert_allclose(famd.variance["eigenvalue"][:5], expected["eig"][:, 0], rtol=1e-10)
    np.testing.assert_allclose(100 * famd.variance["share"][:5], expected["eig"][:, 1], rtol=1e-10)
    assert_same_up_to_sign(famd.scores, expected["scores"])
    contributions = el.contributions(famd)
    assert list(contributions.index) == reference("famd_poison")["contributions"]["rows"]
    np.testing.assert_allclose(contributions, expected["contributions"], atol=1e-9)
    centroids = el.describe_groups(famd).centroids.droplevel("column")
    assert_same_up_to_sign(centroids.loc[reference("famd_poison")["categories"]["rows"]], expected["categories"])


def test_mca_equals_factominer(poison, reference):
    model, expected = el.fit(poison.iloc[:, 4:], "all", categorical="text", ddof=0), reference("mca_poison")
    np.testing.assert_allclose(model.variance["eigenvalue"] / 11, np.array(expected["eig"]["values"])[:, 0], rtol=1e-10)
    scores = np.array(expected["scores"]["values"])
    assert_same_up_to_sign(model.scores.iloc[:, : scores.shape[1]] / 11**0.5, scores)
    assert "multiple correspondence analysis" in note(model, "categories")
    assert "null_components" not in codes(model)


def test_categories_are_described_as_their_rows_are(famd, poison):
    described, scores = el.describe_groups(famd, by="Cheese"), famd.scores
    np.testing.assert_allclose(described.centroids, scores.groupby(poison["Cheese"]).mean(), atol=1e-10)
    assert described.sizes.to_dict() == poison["Cheese"].value_counts().to_dict()
    between = scores.groupby(poison["Cheese"]).transform("mean").var() / scores.var()
    np.testing.assert_allclose(described.eta2.loc["Cheese"], between, atol=1e-10)
    assert "fitted_categories" in codes(described)
    parts = el.contributions(famd, "categories")
    np.testing.assert_allclose(parts.filter(like="Cheese=", axis=0).sum(), el.contributions(famd).loc["Cheese"])
    whole = el.fit(poison, "all", categorical="text")
    np.testing.assert_allclose(el.cos2(whole).sum(axis=1), 1)


@pytest.mark.parametrize("rotation", [None, "oblimin"])
def test_a_biplot_draws_each_category_at_the_mean_of_its_rows(famd, poison, rotation):
    view = biplot(famd, rotation=rotation)
    assert view.arrows.labels == ["Age", "Time"]
    point = view.categories.points[view.categories.labels.index("Fever=Fever_y")]
    np.testing.assert_allclose(point, view.points[poison["Fever"] == "Fever_y"].mean(axis=0), atol=1e-10)


@given(st.integers(0, 1000), st.integers(12, 80), st.booleans(), st.booleans())
def test_any_table_gives_the_definitions_eigenvalues(seed, rows, numbers, weighted):
    table = survey(rows, seed) if numbers else survey(rows, seed)[WORDS]
    weights = np.random.default_rng(seed).integers(1, 4, rows) if weighted else None
    model = el.fit(table, "all", categorical=WORDS, weights=weights)
    np.testing.assert_allclose(model.variance["eigenvalue"], by_hand(table, WORDS, weights), atol=1e-10)


def test_more_categories_than_rows():
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(40, 150))).add_prefix("snp")
    model = el.fit(table, 4, categorical=list(table.columns))
    np.testing.assert_allclose(model.variance["eigenvalue"][:4], by_hand(table, list(table.columns))[:4], rtol=1e-9)


def test_reconstruction_gives_the_likeliest_category():
    table = survey()
    model = el.fit(table, 2, categorical=WORDS, steps="log@income")
    pd.testing.assert_frame_equal(model.reconstruct(n_components="all"), table, check_dtype=False)
    rough = model.reconstruct()
    assert 0.75 < (rough["car"] == table["car"]).mean() < 1
    pd.testing.assert_frame_equal(model.inverse_transform(model.scores), rough, check_dtype=False)


def test_a_step_passes_over_the_categories():
    table = survey()
    logged = table.assign(income=np.log(table["income"]), age=np.log(table["age"]))
    found = el.fit(table, "all", categorical=WORDS, steps="log").variance["eigenvalue"]
    np.testing.assert_allclose(found, by_hand(logged, WORDS), atol=1e-10)


def test_an_unseen_or_missing_category_is_a_gap_with_a_note(tmp_path):
    table = survey()
    el.fit(table, 2, categorical=WORDS).save(tmp_path / "m.pca")
    model, new = el.load(tmp_path / "m.pca"), table.iloc[[0, 0, 0, 0]].reset_index(drop=True)
    new["home"] = [new["home"][0], f" {new['home'][0].upper()}", "castle", None]
    scores = model.transform(new)
    np.testing.assert_allclose(scores.iloc[1], scores.iloc[0])
    np.testing.assert_allclose(scores.iloc[2], scores.iloc[3])
    assert np.isfinite(scores).all(axis=None)
    assert any('"castle" did not occur' in said for said in scores.attrs["notes"])
    assert el.impute(model, new)["home"].isin(["room", "flat", "house"]).all()
    with pytest.raises(el.DataError, match='no column "home"'):
        model.transform(new.drop(columns="home"))


def test_gaps_among_the_fitted_categories():
    table = survey(600)
    gappy = table.assign(car=table["car"].mask(table.index % 10 == 0))
    model = el.fit(gappy, categorical=WORDS)
    assert "60 empty cells (2.0 %)" in note(model, "imputed")
    assert (el.impute(model)["car"] == table["car"])[::10].mean() > 0.7
    dropped = el.fit(gappy, "all", categorical=WORDS, missing="drop")
    np.testing.assert_allclose(dropped.variance["eigenvalue"], by_hand(gappy.dropna(), WORDS), atol=1e-10)
    assert "car has the most gaps" in note(dropped, "dropped_rows")


def test_codes_truth_values_and_arrays(write):
    table = survey()
    coded = table.assign(car=table["car"] == "yes", home=table["home"].map({"room": 1, "flat": 2, "house": 10}))
    coded["club"] = table["club"].map(dict(zip("ABCD", range(4), strict=True)))
    path = write(coded.to_csv(index=False))
    for data, names in ((coded, WORDS), (path, "car,home,club"), (coded.to_numpy(float), [2, 3, 4])):
        model = el.fit(data, "all", categorical=names)
        np.testing.assert_allclose(model.variance["eigenvalue"], by_hand(table, WORDS), atol=1e-10)
        np.testing.assert_allclose(model.transform(data), model.scores, atol=1e-10)
    np.testing.assert_allclose(el.fit(path, categorical=WORDS).transform(coded), el.fit(path, categorical=WORDS).scores)
    assert el.fit(coded, categorical=WORDS).columns[4:7] == ["home=1", "home=2", "home=10"]


@pytest.mark.parametrize("columns", [["income", "age", *WORDS], WORDS], ids=["mixed", "categories alone"])
def test_every_route_gives_one_answer(tmp_path, columns):
    table = survey(900)[columns].sort_values("club")  # so that the first batches lack some categories
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_parquet(tmp_path / "t.parquet", index=False, row_group_size=100)
    with small_batches():
        for data in (table, tmp_path / "t.csv", tmp_path / "t.parquet", dd.from_pandas(table, 4, sort=False)):
            model = el.fit(data, "all", categorical=WORDS)
            np.testing.assert_allclose(model.variance["eigenvalue"], by_hand(table, WORDS), atol=1e-10)
            assert len(model.reconstruct()) == len(table)


def test_a_saved_model_is_whole(famd, shared, tmp_path):
    famd.save(tmp_path / "m.pca")
    for loaded in (el.load(tmp_path / "m.pca"), pickle.loads(pickle.dumps(el.load(tmp_path / "m.pca")))):
        assert loaded.summary() == famd.summary()
        np.testing.assert_allclose(loaded.transform(shared / "tables/poison.csv"), famd.scores, atol=1e-12)
        pd.testing.assert_frame_equal(el.describe_groups(loaded).v_test, el.describe_groups(famd).v_test)


def test_the_command_line(cli, shared, tmp_path):
    source, outputs = shared / "tables/poison.csv", ("--report", tmp_path / "r.html", "--export", tmp_path / "r.xlsx")
    extras = ("--choose", "--rotate", "varimax", "--save", tmp_path / "m.pca")
    ran = cli("fit", source, "--categorical", "text", "--groups", "Sick,Sex", *outputs, *extras)
    assert "55 rows x 2 columns of numbers and 11 of categories" in ran.out
    assert "Factor analysis of mixed data" in (tmp_path / "r.html").read_text()
    assert cli("reconstruct", tmp_path / "m.pca", source).out.splitlines()[1].endswith("Cheese_y,Icecream_y")
    assert "Fish=Fish_n" in json.dumps(json.loads(cli("fit", source, "--categorical", "Fish", "--json").out)["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"robust": True}, "`robust` cannot go with"),
        ({"scale": False}, "centred and standardised"),
        ({"changes": "diff"}, "`changes` cannot go with"),
        ({"steps": "snv"}, "only logs and roots"),
        ({"groups": "car"}, "another role"),
        ({"n_components": 9}, "at most 8"),
        ({"categorical": "income"}, "a different value in every row"),
        ({"categorical": "hom"}, 'Did you mean "home"'),
    ],
)
def test_refused_options(options, cause):
    with pytest.raises(el.DataError, match=cause):
        el.fit(survey(), **{"categorical": WORDS} | options)


def test_thousands_of_categories_are_refused():
    table = survey(6000).assign(postcode=np.arange(6000) % 3000)
    with pytest.raises(el.DataError, match='"postcode" has more categories than the limit of 1,000'):
        el.fit(table, categorical=["car", "postcode"])


def test_analyses_without_a_meaning_say_so(famd, tmp_path):
    for ask in (
        lambda: el.hedge(famd, "Age", "Time"),
        lambda: el.risk(famd, {"Age": 1}),
        lambda: el.shock(famd, [1]),
        lambda: el.adequacy(famd),
        lambda: el.translate(famd, "prcomp"),
        lambda: el.tutorial(famd, tmp_path / "t.html"),
    ):
        with pytest.raises(el.DataError, match="undefined for a fit with categories"):
            ask()
