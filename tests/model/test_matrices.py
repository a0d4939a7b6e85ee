"""A correlation or covariance matrix gives what its rows give."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import codes, factor_data

import eigenlens as el

ROWS = pd.DataFrame(factor_data(150, 6, 2, 0.8) * [1, 2, 30, 4, 5, 6], columns=["age", "body mass", "c", "d", "e", "f"])
R = ROWS.corr().round(3)
LOWER = np.tri(6, dtype=bool)
NUMBERED = R.set_axis([f"{at}. {name}" for at, name in enumerate(R, 1)]).set_axis(range(1, 7), axis=1)
FORMS = {
    "whole": R.to_csv(),
    "lower": R.where(LOWER).to_csv(),
    "upper": R.where(LOWER.T).to_csv(sep=";", decimal=","),
    "ragged": "\n".join(line.rstrip(",") for line in R.where(LOWER).to_csv().splitlines()),
    "dashes": R.where(~LOWER.T).astype(object).mask(np.eye(6, dtype=bool), "—").to_csv(),
    "no diagonal": R.where(~LOWER.T).iloc[:, :-1].to_csv(),
    "as in a paper": NUMBERED.where(~LOWER.T)
    .iloc[:, :-1]
    .assign(M=ROWS.mean().to_numpy(), SD=ROWS.std().to_numpy())
    .to_csv(index_label="Variable"),
    "as R writes it": R.rename(columns={"body mass": "body.mass"}).to_csv(index_label=False),
    "rows in another order": R[::-1].to_csv(),
    "short heads": R.set_axis(list("UVWXYZ"), axis=1).to_csv(),
    "one label misspelt": R.rename({"c": "see"}).to_csv(),
    "a constant": ROWS.assign(k=1.0).corr().round(3).to_csv(),
    "zeros above": R.where(LOWER, 0).to_csv(),
    "reliabilities": R.where(LOWER).astype(object).mask(np.eye(6, dtype=bool), "(.85)").to_csv(),
    "bare reliabilities": NUMBERED.where(LOWER)
    .mask(np.eye(6, dtype=bool), 0.85)
    .assign(M=ROWS.mean().to_numpy())
    .to_csv(),
    "printed": "\n".join(line.rstrip() for line in R.where(LOWER).to_csv(sep=" ").splitlines()),
    "printed with no names": "\n".join(" ".join(map(str, row[:at])) for at, row in enumerate(R.to_numpy(), 1)),
    "no labels": R.to_csv(index=False),
    "no names": R.to_csv(index=False, header=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_matrixs_own_eigenvalues(write, form):
    model = el.fit(write(FORMS[form]))
    np.testing.assert_allclose(model.variance["eigenvalue"], np.linalg.eigvalsh(R)[::-1])
    assert (model.n_rows, model.n_significant) == (None, None)
    assert form.endswith("no names") or [name.replace(".", " ") for name in model.columns] == list(R)


@given(st.integers(0, 999), st.integers(3, 12), st.booleans(), st.booleans())
def test_it_agrees_with_the_rows(seed, width, scale, as_array):
    rows = pd.DataFrame(factor_data(60, width, seed=seed) * np.arange(1, width + 1)).add_prefix("v")
    found = el.fit(rows.cov().to_numpy() if as_array else rows.cov(), 2, scale=scale, n_observations=60)
    expected = el.fit(rows, 2, scale=scale, independent=True)
    np.testing.assert_allclose(found.variance, expected.variance, rtol=1e-8)
    np.testing.assert_allclose(found.loadings, expected.loadings, atol=1e-7)
    assert (found.n_rows, found.n_significant) == (60, expected.n_significant)
    assert el.adequacy(found).chi_square == pytest.approx(el.adequacy(expected).chi_square)


def test_wine(data_file, tmp_path):
    wine = el.fit(data_file("tables/wine.csv"), "kaiser")
    el.fit(wine.prepared().corr(), "kaiser").save(tmp_path / "m.pca")
    model = el.load(tmp_path / "m.pca")
    assert (model.n_rows, round(model.variance["share"].iloc[0], 3)) == (None, 0.362)
    np.testing.assert_allclose(el.rotate(model).loadings, el.rotate(wine).loadings, atol=1e-6)
    assert el.adequacy(model).kmo == pytest.approx(el.adequacy(wine).kmo) and np.isnan(el.adequacy(model).p_value)
    assert "parallel analysis" not in el.choose_components(model).index


def test_some_columns_take_their_own_rows():
    for chosen in ({"columns": ["age", "c", "f"]}, {"exclude": ["body mass", "d", "e"]}):
        expected = np.linalg.eigvalsh(R.loc[["age", "c", "f"], ["age", "c", "f"]])[::-1]
        np.testing.assert_allclose(el.fit(R, **chosen).variance["eigenvalue"], expected)


@pytest.mark.parametrize("count", [None, 150])
def test_what_is_said_and_written_has_no_rows_in_it(cli, write, tmp_path, count):
    given = ["--n-observations", count] if count else []
    outputs = ["--export", tmp_path / "r.xlsx", "--report", tmp_path / "r.html"]
    ran = cli("fit", write(FORMS["lower"]), *given, "--choose", "--rotate", "oblimin", *outputs)
    sheets, page = pd.read_excel(tmp_path / "r.xlsx", None), (tmp_path / "r.html").read_text(encoding="utf-8")
    assert {"loadings", "correlation", "oblimin table"} <= set(sheets) and not {"scores", "covariance"} & set(sheets)
    for text in (ran.out, page.partition("<script")[0], " ".join(sheets["notes"]["message"])):
        assert "orrelation matrix" in text and "1,000,000" not in text and "utlier" not in text
        assert ("χ²(15)" in text) == bool(count)


def test_whatever_needs_rows_says_so(cli, write, tmp_path):
    model = el.fit(R)
    for ask in (
        el.outliers,
        el.stability,
        el.plots.scores,
        el.Model.to_matrix,
        lambda model: model.transform(ROWS.to_numpy()),
    ):
        with pytest.raises(el.DataError, match="fitted to a correlation matrix"):
            ask(model)
    with pytest.raises(el.DataError, match="has no rows for `robust`"):
        el.fit(R, robust=True)
    assert cli("fit", write(R.to_csv()), "--save", tmp_path / "m.pca", "--scores", tmp_path / "s.csv").code == 2
    assert not (tmp_path / "m.pca").exists()


def test_rounding_is_forgiven_and_a_wrong_sign_is_not():
    singular = ROWS.assign(g=ROWS["d"] + ROWS["e"], h=ROWS["age"] - ROWS["f"], i=ROWS.sum(axis=1)).corr()
    assert np.linalg.eigvalsh(singular.round(2))[0] < -1e-4
    model = el.fit(singular.round(2))
    assert "indefinite" in codes(model)
    np.testing.assert_allclose(model.variance["eigenvalue"], np.linalg.eigvalsh(singular)[::-1], atol=0.02)
    impossible = pd.DataFrame([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], list("abc"), list("abc"))
    with pytest.raises(el.DataError, match="far below zero"):
        el.fit(impossible)
    with pytest.raises(el.DataError, match=r'"age" and "c" as both'):
        el.fit(R + 0.05 * (np.eye(6, k=2) * np.eye(6)[0][:, None]))
    with pytest.raises(el.DataError, match="higher rank than 3 rows"):
        el.fit(R, n_observations=3)
    assert el.fit(impossible, matrix=False).n_rows == 3


def test_square_tables_of_rows_stay_rows():
    flows = pd.DataFrame(np.random.default_rng(0).poisson(20, (6, 6)), list(R), list(R))
    for table in (flows, (flows + flows.T).mask(np.eye(6, dtype=bool), 0), factor_data(6, 6), np.eye(5)):
        assert el.fit(table).n_rows == len(table)
    with pytest.raises(el.DataError, match="No correlation or covariance matrix"):
        el.fit(ROWS, n_observations=150)


@pytest.mark.parametrize("centre", [1.0, 1e6])
@pytest.mark.parametrize("size", [4, 60])
def test_a_square_table_far_from_zero_is_no_matrix(centre, size):
    noise = np.random.default_rng(size).normal(size=(size, size))
    expected = np.linalg.eigvalsh(np.corrcoef(noise.T))[::-1][:2]
    model = el.fit(centre * (1 + 1e-4 * noise), 2, scale=True)
    np.testing.assert_allclose(model.variance["eigenvalue"][:2], expected, rtol=1e-6)
