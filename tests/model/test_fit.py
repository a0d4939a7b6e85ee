import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sparse
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_up_to_sign, by_svd, codes, factor_data, note

import eigenlens as el

X = factor_data(60, 5) * [1, 2, 5, 10, 0.1] + 7
FRAME = pd.DataFrame(X, columns=list("abcde"))
DAYS = pd.bdate_range("2024-01-01", periods=60)


def eigenvalues(model):
    return model.variance["eigenvalue"].to_numpy()


@pytest.mark.parametrize(
    "data",
    [
        X,
        X.tolist(),
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.astype(str),
        pl.from_pandas(FRAME),
        pl.from_pandas(FRAME).lazy(),
        pa.table(FRAME),
        sparse.coo_array(X),
        FRAME.to_dict("list"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_container_gives_the_same_fit(data):
    np.testing.assert_allclose(eigenvalues(el.fit(data)), by_svd(X, scale=True)[0], rtol=1e-11)


@given(scale=st.booleans(), whiten=st.booleans(), ddof=st.integers(0, 1), k=st.integers(1, 5), seed=st.integers(0, 99))
def test_members_agree_with_their_definitions(scale, whiten, ddof, k, seed):
    frame = pd.DataFrame(factor_data(30, 5, seed=seed) * [1, 2, 5, 10, 0.1] + 7, columns=list("abcde"))
    model, (values, vectors) = el.fit(frame, k, scale=scale, whiten=whiten, ddof=ddof), by_svd(frame, scale, ddof)
    scale_by = frame.std(ddof=ddof).to_numpy() if scale else 1
    standardised = (frame - frame.mean()).to_numpy() / scale_by
    assert_same_up_to_sign(model.loadings, vectors[:, :k] * values[:k] ** 0.5, 1e-8)
    assert_same_up_to_sign(model.scores, standardised @ vectors[:, :k] / (values[:k] ** 0.5 if whiten else 1), 1e-8)
    np.testing.assert_allclose(model.correlations, np.corrcoef(frame.T, model.scores.T)[:5, 5:], atol=1e-9)
    rebuilt = standardised @ vectors[:, :k] @ vectors[:, :k].T
    np.testing.assert_allclose(model.reconstruct(standardized=True), rebuilt, atol=1e-9)
    np.testing.assert_allclose(
        model.inverse_transform(model.scores), rebuilt * scale_by + frame.mean().to_numpy(), atol=1e-9
    )
    np.testing.assert_allclose(model.reconstruct(n_components=2) + model.residuals(n_components=2), frame, atol=1e-9)
    np.testing.assert_allclose(model.prepared(standardized=True), standardised, atol=1e-12)
    assert (model.directions.to_numpy()[model.directions.abs().to_numpy().argmax(axis=0), range(k)] > 0).all()


def test_how_many_are_kept():
    one_factor = factor_data(100, 6, factors=1, noise=0.01)
    assert [
        el.fit(one_factor, **options).n_components for options in ({}, {"variance": 0.9}, {"n_components": "all"})
    ] == [2, 1, 6]
    assert el.fit(factor_data(100, 6, factors=1, noise=0)).n_components == 1
    assert el.fit(factor_data(5, 300), "all").n_components == 4


def test_a_wide_model_holds_only_the_kept_components():
    model = el.fit(factor_data(30, 201), 3)
    assert len(model.variance) == 3
    with pytest.raises(el.DataError, match="holds 3"):
        model.reconstruct(n_components=4)


def test_new_rows_are_matched_by_name():
    model = el.fit(FRAME)
    shuffled = FRAME[list("edcba")].rename(columns={"a": " A "}).assign(extra="x")
    pd.testing.assert_frame_equal(model.transform(shuffled), model.scores)
    np.testing.assert_allclose(model.transform(X[3]), model.scores.iloc[3])
    np.testing.assert_allclose(model.transform(FRAME.iloc[3]), model.scores.iloc[[3]])
    with pytest.raises(el.DataError, match='no column "c"'):
        model.transform(FRAME.drop(columns="c"))
    with pytest.raises(el.DataError, match="4 numeric columns"):
        model.transform(X[:, :4])


def test_columns_of_an_array_are_chosen_by_position():
    model = el.fit(X, columns=np.array([4, 1, 2]))
    np.testing.assert_allclose(model.transform(X), model.scores)
    np.testing.assert_allclose(model.transform(X[:, [4, 1, 2]]), model.scores)


def test_a_model_is_immutable():
    model = el.fit(FRAME)
    with pytest.raises(AttributeError):
        model.n_components = 1
    directions = model.directions
    directions.iloc[:] = 0
    assert model.directions.abs().to_numpy().min() > 0


def test_roles_are_guessed_and_noted():
    frame = FRAME.assign(
        number=np.arange(1001, 1061),
        name=[f"s{row}" for row in range(60)],
        site=list("xyz") * 20,
        flat=0.1,
        rare=[1.0, 2.5] + [np.nan] * 58,
    )
    model = el.fit(frame)
    assert model.columns == [*"abcde", "flat"]
    assert list(model.scores.index[:2]) == ["s0", "s1"]
    assert {"index", "identifier", "groups", "constant_columns", "sparse_columns"} <= set(codes(model))
    assert not model.directions.loc["flat"].any()
    assert el.fit(frame, columns=["number", "a"]).columns == ["number", "a"]


@pytest.mark.parametrize(
    ("kind", "take"),
    [("diff", pd.DataFrame.diff), ("relative", pd.DataFrame.pct_change), ("log", lambda frame: np.log(frame).diff())],
)
def test_changes_follow_the_dates(kind, take):
    levels = (FRAME + 100).set_index(DAYS)
    model = el.fit(levels.sample(frac=1, random_state=0), changes=kind)
    np.testing.assert_allclose(model.prepared(), take(levels).iloc[1:], atol=1e-13)
    assert list(model.transform(levels.iloc[:5]).index) == list(DAYS[1:5])
    with pytest.raises(el.DataError, match="at least 2"):
        model.transform(levels.iloc[:1])


def test_changes_skip_a_long_break_and_note_file_order():
    broken = FRAME.set_index(DAYS.where(np.arange(60) < 30, DAYS + pd.Timedelta(days=100)))
    assert el.fit(broken, changes="diff").n_rows == 58
    assert "file_order" in codes(el.fit(FRAME, changes="diff"))


def test_weights():
    counts = np.arange(60) % 3
    repeated = el.fit(np.repeat(X, counts, axis=0), 3, whiten=True)
    weighted = el.fit(FRAME.assign(w=counts), 3, weights="w", whiten=True)
    np.testing.assert_allclose(weighted.transform(X), repeated.transform(X), atol=1e-10)
    fractions = np.linspace(0.1, 0.9, 60)
    expected = np.linalg.eigvalsh(np.cov(X.T, aweights=fractions, ddof=0) * 60 / 59)[::-1]
    np.testing.assert_allclose(eigenvalues(el.fit(X, weights=fractions, scale=False)), expected, rtol=1e-10)


def test_a_series_of_weights_follows_the_frames_own_index():
    frame = FRAME.assign(id=np.arange(60)[::-1], w=np.arange(60.0))
    by_name = el.fit(frame, index="id", weights="w")
    by_series = el.fit(frame, index="id", weights=frame["w"], exclude="w")
    with pytest.raises(el.DataError, match="another order"):
        el.fit(frame, weights=frame["w"][::-1])
    np.testing.assert_allclose(eigenvalues(by_series), eigenvalues(by_name))


def test_transpose_with_groups():
    upright = FRAME.T.rename(columns=lambda row: f"s{row}").reset_index(names="gene")
    model = el.fit(upright, transpose=True, exclude="s0", groups=["x", "y"] * 29 + ["x"])
    np.testing.assert_allclose(eigenvalues(model), by_svd(X[1:], scale=True)[0], rtol=1e-10)
    assert model.columns == list("abcde")
    assert el.describe_groups(model).sizes.tolist() == [30, 29]
    np.testing.assert_allclose(model.transform(upright), model.scores)


def test_align_to():
    first = el.fit(FRAME, 3)
    flipped = FRAME * np.where(FRAME.columns == first.directions["PC1"].abs().idxmax(), -1, 1)
    assert ((el.fit(flipped, 3, align_to=first).directions * first.directions).sum() > 0).all()
    assert (el.fit(flipped, 3).directions * first.directions).sum()["PC1"] < 0


def test_scaling_advice_and_auto():
    lopsided = FRAME.assign(d=FRAME["d"] * 100)
    assert note(el.fit(lopsided, scale=False), "dominant_column").startswith("d alone")
    assert el.fit(lopsided, scale="auto").to_dict()["scaled"]
    assert not el.fit(FRAME / FRAME.std(), scale="auto").to_dict()["scaled"]


@pytest.mark.parametrize(
    "values", [factor_data(40, 8, noise=0), factor_data(40, 8, noise=0) * 1e-20, factor_data(8, 300, noise=0)]
)
def test_whitened_null_directions_score_zero(values):
    model = el.fit(values, 6, whiten=True, scale=False)
    np.testing.assert_allclose(model.scores.std(axis=0, ddof=1), [1, 1, 1, 0, 0, 0], atol=1e-9)
    assert "null_components" in codes(model)


def test_ties_and_trends_are_noted():
    assert "tied_cut" in codes(el.fit(np.vstack([np.eye(4), -np.eye(4)]), 2))
    walks = pd.DataFrame(
        np.random.default_rng(0).standard_normal((500, 8)).cumsum(axis=0), pd.bdate_range("2020-01-01", periods=500)
    )
    assert "trending_levels" in codes(el.fit(walks))
    assert "trending_levels" not in codes(el.fit(walks, changes="diff"))


def test_a_mask_means_gaps_and_the_input_is_unchanged():
    masked = np.ma.masked_array(X.copy(), np.eye(60, 5, dtype=bool))
    np.testing.assert_allclose(eigenvalues(el.fit(masked, missing="drop")), by_svd(X[5:], scale=True)[0], rtol=1e-10)
    assert "imputed" in codes(el.fit(masked))
    np.testing.assert_array_equal(masked.data, X)


@pytest.mark.parametrize("memory", [None, "8kB"])
def test_an_array_that_loses_rows_warns(memory):
    model = el.fit(np.where(np.eye(60, 5), np.nan, X), missing="drop", memory=memory)
    with pytest.warns(UserWarning, match="fewer rows"):
        assert len(model.scores) == 55


def changed(row, column, value):
    frame = FRAME.copy()
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("absent.csv", {}, "absent.csv: no such file"),
        (pd.DataFrame({"a": list("xyz")}), {}, "no numeric column"),
        (X[:1], {}, "at least 2 rows"),
        (np.ones((5, 3)), {}, "all rows are equal"),
        (changed(4, "b", np.inf), {}, 'row 4, column "b" is infinite'),
        (X + 1j, {}, "complex"),
        (FRAME.assign(a=1j), {}, '"a" holds complex'),
        (X, {"n_components": 6}, "at most 5"),
        (X, {"n_components": 0.5}, "`variance`"),
        (X, {"n_components": 2, "variance": 0.5}, "not both"),
        (changed(9, "c", 0), {"changes": "relative"}, 'row 9, column "c" is 0'),
        (changed(9, "c", -1) + [99, 99, 0, 99, 99], {"changes": "log"}, "above zero"),  # noqa: RUF005
        (FRAME.set_index(DAYS[np.arange(60) // 2]), {"changes": "diff"}, "repeats the date"),
        (changed(2, "e", np.nan), {"missing": "error"}, 'row 2, column "e" is empty'),
        (X, {"weights": -np.ones(60)}, "not negative"),
        (X * 1e160, {}, "too large"),
        (X * 1e-170, {}, "too small"),
        (np.arange(12).reshape(6, 2) + 2**60, {}, "beyond 2\\^53"),
        (FRAME, {"columns": ["a", "z"]}, 'no column "z"'),
        (factor_data(400, 400), {"n_components": "all", "memory": "1MB"}, "needs about .*\n.*`memory`"),
        (X, {"columns": [False, True, True, True, True]}, "by its name"),
        (X[:, 0], {}, "rows and columns"),
        (None, {}, "not a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(data, options, message):
    with pytest.raises(el.DataError, match=message):
        el.fit(data, **options)


def test_importing_and_help_load_nothing_heavy():
    script = "import sys, eigenlens, eigenlens._cli.app; print({'numpy', 'pandas', 'scipy', 'rich'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.strip()
        == "set()"
    )


def test_users_text_stays_text_in_the_summary():
    model = el.fit(FRAME.rename(columns={"a": "\x1b[31m<b>"}), 5)
    assert "\x1b" not in model.summary()
    assert "&lt;b&gt;" in model._repr_html_()
