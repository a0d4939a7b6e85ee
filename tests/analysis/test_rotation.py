"""Oblimin, communalities, the table for a paper, and rotated figures."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.multivariate.factor_rotation import rotate_factors
from support import assert_same_up_to_sign, factor_data

import eigenlens as el
from eigenlens._views.components.loadings import loadings
from eigenlens._views.score_plot.biplot import biplot


@pytest.fixture(scope="module")
def wine(data_file):
    return el.fit(data_file("tables/wine.csv"), 3, exclude="cultivar")


def test_oblimin_equals_gparotation(wine, reference):
    rotated, expected = el.rotate(wine, "oblimin"), reference("oblimin_wine")
    pattern, correlations = (np.array(expected[name]["values"]) for name in ("pattern", "correlations"))
    order = np.argsort(-(pattern**2).sum(axis=0))
    assert_same_up_to_sign(rotated.loadings, pattern[:, order], 1e-6)
    signs = np.sign((rotated.loadings.to_numpy() * pattern[:, order]).sum(axis=0))
    np.testing.assert_allclose(rotated.correlations * np.outer(signs, signs), correlations[order][:, order], atol=1e-6)
    np.testing.assert_allclose(rotated.transform().corr(), rotated.correlations, atol=1e-10)


@given(st.integers(0, 1000), st.integers(2, 5), st.booleans())
def test_oblimin_converges_to_a_point_that_statsmodels_cannot_better(seed, count, scale):
    model = el.fit(factor_data(100, 14, count, seed=seed), count, scale=scale)
    rotated, lengths = el.rotate(model, "oblimin"), np.linalg.norm(model.loadings, axis=1, keepdims=True)
    assert not rotated.notes
    pattern = rotated.loadings.to_numpy()
    np.testing.assert_allclose(
        pattern @ rotated.correlations.to_numpy() @ pattern.T, model.loadings @ model.loadings.T, atol=1e-9
    )
    axes = np.linalg.inv(np.linalg.lstsq(model.loadings, pattern)[0]).T
    theirs = rotate_factors(model.loadings.to_numpy() / lengths, "oblimin", 0, "oblique", T=axes)[0]
    np.testing.assert_allclose(theirs * lengths, pattern, atol=1e-6)


@pytest.mark.parametrize("scale", [True, False])
def test_a_communality_is_the_share_that_the_scores_explain(scale):
    values = factor_data(60, 7) * np.arange(1, 8)
    model = el.fit(values, 2, scale=scale)
    centred = values - values.mean(axis=0)
    explained = 1 - np.linalg.lstsq(model.scores, centred)[1] / (centred**2).sum(axis=0)
    np.testing.assert_allclose(el.rotate(model, "promax").communalities, explained)


def test_the_table_is_sorted_and_blanked(wine):
    rotated = el.rotate(wine)
    table = rotated.table(0.4)
    full = rotated.loadings.loc[table.index]
    assert list(table.columns) == ["RC1", "RC2", "RC3", "communality"]
    pd.testing.assert_frame_equal(table.iloc[:, :3], full.where(full.abs() >= 0.4))
    keys = list(zip(full.abs().idxmax(axis=1), -full.abs().max(axis=1), strict=True))
    assert keys == sorted(keys)
    assert sorted(table.index) == sorted(wine.columns)
    assert "under 0.4 are left blank" in table.attrs["notes"][0]


def test_figures_take_a_rotation(wine, lab):
    rotated = el.rotate(wine, "oblimin")
    np.testing.assert_allclose(loadings(wine, rotation="oblimin").cells.values, rotated.loadings)
    view = biplot(wine, (1, 3), rotation=rotated)
    np.testing.assert_allclose(view.points, rotated.transform()[["RC1", "RC3"]], atol=1e-10)
    np.testing.assert_allclose(view.arrows.tips / view.factor, rotated.loadings[["RC1", "RC3"]])
    assert el.plots.biplot(wine, rotation="varimax").axes[0].get_xlabel() == "RC1"
    with pytest.raises(el.DataError, match="3 rotated components"):
        el.plots.biplot(wine, (1, 4), rotation="varimax")
    with pytest.raises(el.DataError, match="another model"):
        el.plots.loadings(lab, rotation=rotated)


def test_the_command_line(cli, shared, tmp_path):
    source, book = shared / "tables/harman5.csv", tmp_path / "r.xlsx"
    ran = cli("fit", source, "-k", 2, "--rotate", "oblimin", "--cutoff", 0.5, "--export", book)
    assert "Loadings under 0.5 are left blank" in ran.out
    assert "nan" not in ran.out
    expected = el.rotate(el.fit(source, 2), "oblimin").table(0.5)
    np.testing.assert_allclose(pd.read_excel(book, "oblimin table", index_col=0), expected)
    assert cli("plot", "loadings", source, "-k", 2, "--rotate", "promax", "-o", tmp_path / "l.png").code == 0
    assert cli("fit", source, "--cutoff", 0.3).err.endswith("Try: --rotate varimax\n")
