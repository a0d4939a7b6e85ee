"""A model outside eigenlens: as a matrix, as scikit-learn's own classes, and as ONNX."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from support import LAB, LAB_NEXT, factor_data

import eigenlens as el

ROWS, NEW = factor_data(80, 12) + 50, factor_data(9, 12, seed=1) + 50


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": False, "center": False},
        {"scale": "pareto", "whiten": True},
        {"steps": ["savgol:5:2:1", "top:7"]},
        {"columns": [7, 2, 3, 9]},
        {"robust": True},
    ],
    ids=str,
)
def test_the_matrix_gives_the_scores(options):
    model = el.fit(ROWS, 3, **options)
    weights, offset = model.to_matrix()
    np.testing.assert_allclose(NEW @ weights + offset, model.transform(NEW), atol=1e-10)
    weights[:] = 0
    assert model.transform(NEW).all()


def test_the_matrix_of_a_table_follows_its_analysed_columns(lab):
    (weights, offset), new = lab.to_matrix(), pd.read_csv(LAB_NEXT).dropna()
    np.testing.assert_allclose(new[lab.columns] @ weights + offset, lab.transform(new), atol=1e-10)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"steps": "log"}, "the step log"),
        ({"changes": "diff"}, "taking changes"),
        ({"categorical": [12]}, "categories"),
    ],
)
def test_no_matrix_is_given_for_what_is_not_linear(options, cause):
    model = el.fit(np.column_stack([ROWS, 1 + np.arange(80) % 2]), 2, **options)
    with pytest.raises(el.DataError, match=cause):
        model.to_matrix()


@pytest.mark.parametrize("dtype", ["float32", np.float32, np.dtype("f4")])
def test_scores_in_float32(dtype, lab):
    model, many = el.fit(ROWS, 3), np.tile(NEW, (500, 1))
    for rows in (NEW[0], NEW, many):
        np.testing.assert_array_equal(
            model.transform(rows, dtype=dtype), model.transform(rows).astype("f4"), strict=True
        )
    assert set(lab.transform(LAB_NEXT, dtype=dtype).dtypes) == {np.dtype("f4")}
    assert model.transform(NEW.astype("f4"), dtype="float64").dtype == np.float64
    with pytest.raises(el.DataError, match="`dtype`"):
        model.transform(NEW, dtype=int)


def test_the_flag_for_float32(cli, tmp_path, lab):
    lab.save(tmp_path / "m.pca")
    for name in ("s.npy", "s.parquet", "s.csv", "s.xlsx"):
        assert cli("transform", tmp_path / "m.pca", LAB, "--dtype", "float32", "-o", tmp_path / name).code == 0
    expected = lab.transform(LAB).to_numpy("f4")
    np.testing.assert_array_equal(np.load(tmp_path / "s.npy"), expected, strict=True)
    np.testing.assert_array_equal(pd.read_parquet(tmp_path / "s.parquet").iloc[:, 1:].to_numpy(), expected, strict=True)
    np.testing.assert_allclose(pd.read_excel(tmp_path / "s.xlsx", index_col=0), expected, rtol=1e-7)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("whiten", [False, True])
def test_scikit_learn_and_onnx_give_the_same_scores(needs, scale, whiten):
    try:
        import onnxruntime
        import skl2onnx
    except ImportError as error:  # skl2onnx trails the releases of scikit-learn
        needs(False, str(error))
    ours = el.PCA(3, whiten=whiten, scale=scale).fit(ROWS)
    theirs, scores = ours.to_sklearn(), ours.transform(NEW)
    assert b"eigenlens" not in pickle.dumps(theirs)
    np.testing.assert_allclose(theirs.transform(NEW), scores, atol=1e-10)
    np.testing.assert_allclose(theirs.inverse_transform(scores), ours.inverse_transform(scores), atol=1e-10)
    session = onnxruntime.InferenceSession(skl2onnx.to_onnx(theirs, NEW.astype("f4")).SerializeToString())
    np.testing.assert_allclose(session.run(None, {"X": NEW.astype("f4")})[0], scores, atol=1e-4)


def test_the_converted_estimator_is_as_if_scikit_learn_had_fitted_it():
    frame = pd.DataFrame(ROWS).add_prefix("x")
    converted, fitted = el.PCA(3).fit(frame).to_sklearn(), decomposition.PCA(3).fit(frame)
    assert type(converted) is decomposition.PCA
    assert list(converted.feature_names_in_) == list(frame.columns)
    np.testing.assert_allclose(converted.transform(frame), fitted.transform(frame), atol=1e-8)
    np.testing.assert_allclose(converted.score(frame), fitted.score(frame))


def test_a_whitened_null_direction_still_scores_zero():
    rows = np.column_stack([ROWS[:, :2], ROWS[:, :2].sum(axis=1)])
    assert not el.PCA(3, whiten=True).fit(rows).to_sklearn().transform(NEW[:, :3])[:, 2].any()
