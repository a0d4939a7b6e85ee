"""`TablePCA`, and the way from an estimator or a saved model to the figures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import LAB, LAB_NEXT, factor_data

import eigenlens as el


@pytest.fixture(scope="module")
def lab():
    return pd.read_csv(LAB)


@parametrize_with_checks([el.TablePCA()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array-API check skips
    check(estimator)


@pytest.mark.parametrize("options", [{}, {"robust": True}, {"categorical": "Site"}, {"steps": ["log@Ca,Mg"]}])
def test_it_is_the_fit_of_its_own_rows_alone(lab, options):
    train, test = lab[::2], lab[1::2]
    found = el.TablePCA(3, **options).set_output(transform="pandas").fit(train).transform(test)
    with pytest.warns(UserWarning, match="gaps"):
        expected = el.fit(train, 3, **options).transform(test)
    pd.testing.assert_frame_equal(found, expected.set_axis(test.index), check_column_type=False)


def test_every_row_gets_finite_scores(lab):
    estimator, new = el.TablePCA(3, categorical="Site").fit(lab), lab.head(3).copy()
    new.iloc[0, 1:], new.loc[1, "Site"] = np.nan, "Mars"
    with pytest.warns(UserWarning, match="Mars"):
        scores = estimator.transform(new)
    assert np.isfinite(scores).all()
    np.testing.assert_array_equal(scores[0], 0)


def test_a_grid_search_tunes_its_options(lab):
    grid = {"tablepca__n_components": [1, 3], "tablepca__scale": [True, False]}
    search = GridSearchCV(make_pipeline(el.TablePCA(), LogisticRegression()), grid, cv=3, error_score="raise")
    search.fit(lab.drop(columns="Site"), lab["Site"])
    assert search.best_params_["tablepca__n_components"] == 3
    assert list(search.best_estimator_[0].get_feature_names_out()) == ["PC1", "PC2", "PC3"]


@pytest.mark.parametrize("options", [{"changes": "diff"}, {"missing": "drop"}, {"transpose": True}, {"since": 2020}])
def test_options_that_change_the_rows_are_refused(lab, options):
    with pytest.raises(el.DataError, match="one row for each"):
        el.TablePCA(**options).fit(lab)


@pytest.mark.parametrize("shape", [(300, 6), (3000, 40), (30, 400)])
@pytest.mark.parametrize("estimator", [el.PCA(2), el.TablePCA(2), el.TablePCA(2, robust=True)], ids=repr)
def test_a_pickle_holds_no_row(estimator, shape):
    values = factor_data(*shape)
    shipped = pickle.dumps(estimator.fit(values))
    assert not any(row[:5].tobytes() in shipped for row in values)
    assert not any(column[:5].tobytes() in shipped for column in values.T)
    np.testing.assert_array_equal(pickle.loads(shipped).transform(values), estimator.transform(values))


@pytest.mark.parametrize("scale", [False, True])
def test_to_sklearn_keeps_the_kind_of_output(scale):
    table = pd.DataFrame(factor_data(50, 4), columns=list("abcd"))
    estimator = el.PCA(2, scale=scale).set_output(transform="pandas").fit(table)
    pd.testing.assert_frame_equal(estimator.to_sklearn().transform(table), estimator.transform(table))


@pytest.mark.parametrize("shape", [(200, 5), (40, 300)])
def test_the_model_of_a_plain_estimator_is_that_of_fit(shape, tmp_path):
    values = factor_data(*shape)
    model, fitted = el.PCA(2, scale=True, whiten=True).fit(values).model_, el.fit(values, 2, whiten=True)
    model.save(tmp_path / "m.pca")
    np.testing.assert_allclose(el.load(tmp_path / "m.pca").transform(values), fitted.scores, atol=1e-9)
    pd.testing.assert_frame_equal(el.outliers(model.with_data(values)), el.outliers(fitted))


@pytest.mark.parametrize("options", [{}, {"robust": True, "drop_rows": "S001", "missing": "drop"}])
def test_a_loaded_model_knows_its_own_rows_again(options, tmp_path):
    fitted = el.fit(LAB, **options)
    fitted.save(tmp_path / "m.pca")
    again = el.load(tmp_path / "m.pca").with_data(LAB)
    assert again.summary() == fitted.summary()
    pd.testing.assert_frame_equal(el.outliers(again), el.outliers(fitted))
    pd.testing.assert_frame_equal(el.stability(again, draws=50).shares, el.stability(fitted, draws=50).shares)


@pytest.mark.filterwarnings("ignore:1 row with gaps")
def test_other_rows_are_shown_as_new_and_never_tested_as_the_fitted_ones():
    model = el.fit(LAB)
    new = model.with_data(LAB_NEXT)
    pd.testing.assert_frame_equal(el.outliers(new), el.outliers(model, LAB_NEXT))
    page = el.report(new).html
    assert "are of 24 other rows" in page
    assert "PERMANOVA" not in page
    with pytest.raises(el.DataError, match="rows that were fitted"):
        el.stability(new)
