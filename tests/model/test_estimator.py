import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import by_svd, factor_data, with_spectrum

import eigenlens as el

X = factor_data(200, 8) + 5
ATTRIBUTES = (
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
    "mean_",
    "noise_variance_",
    "n_components_",
    "n_samples_",
    "n_features_in_",
)


@parametrize_with_checks([el.PCA(), el.PCA(1, scale=True, whiten=True)])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array-API check skips
    check(estimator)


@pytest.mark.parametrize("values", [X, factor_data(20, 300)], ids=["tall", "wide"])
@pytest.mark.parametrize("n_components", [0, 3, 0.8])
def test_equals_the_full_solver(values, n_components):
    ours, theirs = (
        el.PCA(n_components, svd_solver="randomized").fit(values),
        PCA(n_components, svd_solver="full").fit(values),
    )
    for name in ATTRIBUTES:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, err_msg=name)
    for name in ("transform", "score_samples"):
        np.testing.assert_allclose(getattr(ours, name)(values), getattr(theirs, name)(values), atol=1e-8)
    np.testing.assert_allclose(ours.get_covariance(), theirs.get_covariance(), atol=1e-9)
    np.testing.assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-8)


def test_the_interface_is_a_superset():
    assert PCA().get_params().items() <= el.PCA().get_params().items()
    assert not {name for name in dir(PCA().fit(X)) if not name.startswith("_")} - set(dir(el.PCA().fit(X)))
    assert el.PCA().fit(factor_data(20, 300)).components_.shape == (20, 300)


def test_names_frames_and_float32():
    frame = pd.DataFrame(X, columns=list("abcdefgh")).astype(np.float32)
    pca = el.PCA(2).set_output(transform="pandas")
    scores = pca.fit_transform(frame)
    assert (list(scores.columns), list(pca.feature_names_in_)) == (["pca0", "pca1"], list("abcdefgh"))
    assert {*scores.dtypes, pca.components_.dtype, pca.inverse_transform(scores).dtype} == {np.dtype("float32")}


def test_in_a_grid_search():
    search = GridSearchCV(make_pipeline(el.PCA(scale=True), LogisticRegression()), {"pca__n_components": [1, 5]})
    assert search.fit(*load_wine(return_X_y=True)).best_params_ == {"pca__n_components": 5}


def test_offsets_and_sparse_input():
    np.testing.assert_allclose(el.PCA().fit(X + 1e9).explained_variance_, by_svd(X + 1e9)[0], rtol=1e-9)
    matrix = sparse.random_array((300, 250), density=0.05, rng=0)
    np.testing.assert_allclose(
        el.PCA(5).fit_transform(matrix), PCA(5, svd_solver="full").fit_transform(matrix.toarray()), atol=1e-7
    )


@given(
    cuts=st.sets(st.integers(2, 199), max_size=5), seed=st.integers(0, 99), scale=st.booleans(), weighted=st.booleans()
)
def test_partial_fit_equals_fit(cuts, seed, scale, weighted):
    rng, values, pca = np.random.default_rng(seed), X + 1e9, el.PCA(3, scale=scale)
    weights = rng.uniform(0.1, 3, 200) if weighted else None
    for rows in np.split(rng.permutation(200), [1, *sorted(cuts)]):
        pca.partial_fit(values[rows], sample_weight=weights[rows] if weighted else None)
    whole = el.PCA(3, scale=scale).fit(values, sample_weight=weights)
    for name in ATTRIBUTES:
        np.testing.assert_allclose(getattr(pca, name), getattr(whole, name), rtol=1e-11, atol=1e-11, err_msg=name)


@pytest.mark.parametrize("seed", range(5))
def test_mle_matches_and_ignores_units(seed):
    values = factor_data(80, 10, factors=2 + seed, noise=0.9, seed=seed)
    assert {el.PCA("mle").fit(values * unit).n_components_ for unit in (1, 1e-12, 1e12)} == {
        PCA("mle").fit(values).n_components_
    }


def test_partial_fit_carries_on_from_a_weighted_fit():
    pca = el.PCA().fit(X[:90], sample_weight=np.full(90, 10.5)).partial_fit(X[90:], sample_weight=np.full(110, 10.5))
    np.testing.assert_allclose(pca.explained_variance_, by_svd(X)[0])


def test_mle_with_ties():
    assert el.PCA("mle").fit(with_spectrum(200, 7, np.array([5.0, 5, 5, 1, 1, 1, 1]))).n_components_ == 3


def test_whitening_and_scaling_keep_the_likelihood():
    np.testing.assert_allclose(el.PCA(3, whiten=True).fit(X).score_samples(X), PCA(3).fit(X).score_samples(X))
    np.testing.assert_allclose(el.PCA(scale=True).fit(X).score_samples(X), PCA().fit(X).score_samples(X))


def test_score_samples_builds_no_square_matrix():
    values = factor_data(12, 300_000)  # its square would take 720 GB
    assert np.isfinite(el.PCA(3).fit(values).score_samples(values[:2])).all()
