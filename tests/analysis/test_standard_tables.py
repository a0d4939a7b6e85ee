"""The tables of a thesis, against psych."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from support import ROOT, assert_same_up_to_sign, factor_data

import eigenlens as el

R = json.loads((ROOT / "tests/references/thesis.json").read_text())
WINE = load_wine(as_frame=True).data
ROTATED = "Rotation Sums of Squared Loadings"


def test_the_unrotated_tables_are_those_of_psych():
    found = el.tables(el.fit(WINE, 3))
    assert list(found) == ["adequacy", "communalities", "variance", "loadings", "coefficients"]
    expected = [R["kmo"], R["bartlett"]["chisq"], R["bartlett"]["df"], R["bartlett"]["p.value"]]
    np.testing.assert_allclose(found["adequacy"]["Value"], expected, atol=1e-6)
    np.testing.assert_allclose(
        found["communalities"], np.column_stack([[1] * 13, R["none"]["communalities"]]), atol=1e-7
    )
    values = np.array(R["none"]["values"])
    initial = np.column_stack([values, values / 0.13, values.cumsum() / 0.13])
    np.testing.assert_allclose(found["variance"]["Initial Eigenvalues"], initial, atol=1e-6)
    np.testing.assert_allclose(found["variance"].iloc[:, 3:].dropna(), initial[:3], atol=1e-6)
    for name in ("loadings", "coefficients"):
        assert_same_up_to_sign(found[name], R["none"][name], 1e-7)


# psych starts promax from a varimax that stops early.
@pytest.mark.parametrize(("method", "error"), [("varimax", 1e-6), ("oblimin", 1e-6), ("promax", 5e-3)])
def test_the_rotated_tables_are_those_of_psych(method, error):
    found, expected = el.tables(el.fit(WINE, 3), method), R[method]
    assert_same_up_to_sign(found["rotated"], expected["loadings"], error)
    assert_same_up_to_sign(found["coefficients"], expected["coefficients"], error)
    sums = (np.array(expected["structure"]) ** 2).sum(axis=0)
    np.testing.assert_allclose(found["variance"][ROTATED, "Total"].dropna(), sums, atol=5 * error)
    oblique = method != "varimax"
    assert ("structure" in found, "correlations" in found) == (oblique, oblique)
    assert ("Cumulative %" in found["variance"][ROTATED]) != oblique
    assert any("do not add up" in note for note in found["variance"].attrs["notes"]) == oblique
    if oblique:
        assert_same_up_to_sign(found["structure"], expected["structure"], error)


@given(st.integers(0, 999), st.sampled_from([True, False, "pareto"]), st.sampled_from([None, "varimax", "oblimin"]))
def test_the_coefficients_give_scores_of_unit_variance(seed, scale, rotation):
    values = pd.DataFrame(factor_data(40, 6, seed=seed) * np.arange(1, 7) + 50)
    model = el.fit(values, 3, scale=scale)
    scores = ((values - values.mean()) / values.std()) @ el.tables(model, rotation)["coefficients"]
    np.testing.assert_allclose(scores.std(), 1)
    same = el.translate(model, "spss").scores if rotation is None else el.rotate(model, rotation).transform()
    np.testing.assert_allclose(scores, same, atol=1e-9)


def test_every_table_is_of_the_components_that_were_rotated():
    model = el.fit(WINE)
    found = el.tables(model, "varimax")
    assert model.n_components == 8
    assert {found[name].shape[1] for name in ("loadings", "rotated", "coefficients")} == {3}
    np.testing.assert_allclose(found["communalities"]["Extraction"], R["varimax"]["communalities"], atol=1e-7)
    assert "The first 3 of the 8 kept components were rotated." in found["rotated"].attrs["notes"]


def test_a_matrix_and_a_loaded_model_give_the_same_tables(tmp_path):
    model = el.fit(WINE, 3)
    model.save(tmp_path / "m.pca")
    for other in (el.load(tmp_path / "m.pca"), el.fit(WINE.corr(), 3, n_observations=178)):
        for found, expected in zip(
            el.tables(other, "promax").values(), el.tables(model, "promax").values(), strict=True
        ):
            pd.testing.assert_frame_equal(found, expected, atol=1e-8)


def test_an_undefined_test_leaves_the_other_tables():
    found = el.tables(el.fit(WINE.assign(twin=2 * WINE["ash"]), 3))
    assert found["adequacy"]["Value"].isna().all()
    assert "combinations of others" in found["adequacy"].attrs["notes"][0]
    assert found["loadings"].notna().all(axis=None)
