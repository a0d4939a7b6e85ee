"""The numbers behind the figures, against NumPy, pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import assert_same_up_to_sign, by_svd, factor_data

import eigenlens as el
from eigenlens._report.data.explorer import explorer
from eigenlens._views.components.equation import equation
from eigenlens._views.components.loadings import contributions, loadings
from eigenlens._views.components.scree import scree
from eigenlens._views.data.columns import pairs, series, spread
from eigenlens._views.data.correlation import correlation, covariance
from eigenlens._views.data.spectra import spectra
from eigenlens._views.outliers.outlier_map import outlier_map
from eigenlens._views.reconstruction import parity, reconstruction
from eigenlens._views.score_plot.biplot import biplot, correlation_circle
from eigenlens._views.score_plot.scores import scores

# Columns of unlike mean and spread, so that a forgotten centre or scale shows.
TABLE = pd.DataFrame(
    factor_data(80, 5) * [1, 30, 0.2, 4, 2] + [5, -200, 1, 40, 0], [f"r{row}" for row in range(80)], list("abcde")
)
both_scalings = pytest.mark.parametrize("scale", [True, False])


def prepared(scale, table=TABLE):
    return ((table - table.mean()) / (table.std() if scale else 1)).to_numpy()


def rebuilt(scale, count):
    kept = by_svd(TABLE, scale)[1][:, :count]
    return (
        pd.DataFrame(prepared(scale) @ kept @ kept.T, columns=TABLE.columns) * (TABLE.std() if scale else 1)
        + TABLE.mean()
    )


def matrix(cells):
    return cells.values * 10.0**cells.power


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=1e-9)


@both_scalings
def test_scree(scale):
    view, values = scree(el.fit(TABLE, variance=0.99, scale=scale)), by_svd(TABLE, scale)[0]
    cumulative = values.cumsum() / values.sum()
    close(view.shares, values / values.sum())
    close(view.cumulative, cumulative)
    assert (view.kept, view.target) == (np.searchsorted(cumulative, 0.99) + 1, 0.99)


@both_scalings
def test_loadings_and_contributions(scale):
    model, (values, vectors) = el.fit(TABLE, 3, scale=scale), by_svd(TABLE, scale)
    assert_same_up_to_sign(matrix(loadings(model).cells), (vectors * np.sqrt(values))[:, :3])
    close(matrix(contributions(model).cells), 100 * vectors[:, :3] ** 2)


@both_scalings
def test_covariance_and_correlation(scale):
    model = el.fit(TABLE, 2, scale=scale)
    close(matrix(covariance(model).cells), TABLE.cov())
    close(matrix(correlation(model).cells), TABLE.corr())
    chosen = covariance(model, ["d", "b"])
    close(matrix(chosen.cells), TABLE[["d", "b"]].cov())
    assert chosen.row_labels == chosen.column_labels == ["d", "b"]


def test_small_covariances_state_their_power_of_ten():
    small = TABLE[["a", "e"]] / TABLE[["a", "e"]].std() * 0.02
    view = covariance(el.fit(small, scale=False))
    close(view.cells.values, small.cov() * 1e4)
    assert str(view.caption.title) == "Covariance of the columns (×10⁻⁴)"


def test_covariance_of_a_wide_table_is_of_the_columns_it_names():
    wide = pd.DataFrame(factor_data(20, 3000)).add_prefix("gene")
    view = covariance(el.fit(wide, 2, scale=False))
    assert len(view.row_labels) == 30
    close(matrix(view.cells), wide[view.row_labels].cov())


@both_scalings
def test_each_equation_multiplies_out(scale):
    view, (values, vectors) = equation(el.fit(TABLE, 3, scale=scale)), by_svd(TABLE, scale)
    terms = {name: [matrix(term.cells) for term in line.terms] for name, line in view.identities.items()}
    assert view.exact

    p, v, eigenvalues, v_transposed = terms["decomposition"]
    close(p, TABLE.corr() if scale else TABLE.cov())
    close(eigenvalues, np.diag(values))
    assert_same_up_to_sign(v, vectors)
    close(v @ eigenvalues @ v_transposed, p)

    y, z, v = terms["scores"]
    close(z, prepared(scale)[:6])
    close(y, z @ v)
    assert y.shape == (6, 3)

    v_transposed, p, v, diagonal = terms["diagonal"]
    close(v_transposed @ p @ v, np.diag(values))
    close(diagonal, np.diag(values))


def test_an_equation_that_leaves_columns_out_is_approximate():
    view = equation(el.fit(factor_data(40, 20), 2), "decomposition")
    assert not view.exact
    assert {name: line.signs for name, line in view.identities.items()} == {"decomposition": ("≈", "×", "×")}


@both_scalings
def test_the_data_as_it_is_standardised_and_rebuilt(scale):
    model = el.fit(TABLE, 3, scale=scale)
    close(pairs(model).values, TABLE)
    close(pairs(model, view="standardized").values, prepared(True))
    close(pairs(model, ["e", "b"], "reconstruction", 2).values, rebuilt(scale, 2)[["e", "b"]])
    close(series(model, ["c"]).values, TABLE[["c"]])
    close(series(model, view="standardized").values, prepared(True))
    close(spread(model).deviations, TABLE.std())


@both_scalings
def test_reconstruction(scale):
    view, expected = reconstruction(el.fit(TABLE, 3, scale=scale), 2), rebuilt(scale, 2)
    assert [column.label for column in view.columns] == list(TABLE)
    for column in view.columns:
        error = TABLE[column.label].to_numpy() - expected[column.label].to_numpy()
        close(column.original, TABLE[column.label])
        close(column.rebuilt, expected[column.label])
        close(column.error, error)
        close(column.rmse, np.sqrt(np.mean(error**2)))
        close(column.recovered, 1 - error.var() / TABLE[column.label].var(ddof=0))


def test_a_constant_column_has_no_share_to_recover():
    (column,) = reconstruction(el.fit(TABLE.assign(f=3.0), 2), columns=["f"]).columns
    assert (column.recovered, column.rmse) == (None, 0)


def test_parity_standardises_only_unlike_columns_of_a_scaled_fit():
    view = parity(el.fit(TABLE, 2, scale=True))
    assert view.standardised
    close(view.original, prepared(True))
    close(view.rebuilt, (rebuilt(True, 2) - TABLE.mean()) / TABLE.std())

    for scale, columns in ((False, list(TABLE)), (True, ["b"])):
        view = parity(el.fit(TABLE, 3, scale=scale), 1, columns)
        assert not view.standardised
        close(view.original, TABLE[columns])
        close(view.rebuilt, rebuilt(scale, 1)[columns])


@pytest.mark.parametrize("whiten", [False, True])
def test_scores(whiten):
    view = scores(el.fit(TABLE, 3, scale=True, whiten=whiten), (3, 1))
    expected = prepared(True) @ by_svd(TABLE, True)[1][:, [2, 0]]
    standardised = expected / expected.std(axis=0, ddof=1)
    assert_same_up_to_sign(view.points, standardised if whiten else expected)
    assert view.named.labels == list(TABLE.index[np.argsort(-(standardised**2).sum(axis=1))[:8]])


def test_each_group_has_its_own_ellipse_unless_it_is_tiny():
    sites = np.array(["x", "y"] * 38 + ["z"] * 4)
    view = scores(el.fit(TABLE.assign(site=sites), 2))
    assert [view.marks.colours.labels[number] for number in view.marks.colours.member] == list(sites)
    assert list(view.outlines.lines) == [0, 1]
    own = view.points[sites == "y"]
    offsets = view.outlines.lines[1] - own.mean(axis=0)
    close((offsets @ np.linalg.inv(np.cov(own.T)) * offsets).sum(axis=1), stats.chi2.ppf(0.95, 2))


def test_the_smallest_of_many_groups_are_pooled():
    sites = [f"s{number}" for number in range(9)] * 8 + ["t", "u", "v", "w"] * 2
    groups = scores(el.fit(TABLE.assign(site=sites), 2, groups="site"), shape="site", color="a").marks.shapes
    assert np.bincount(groups.member).tolist() == [8] * 10
    assert str(groups.labels[-1]) == "4 other groups"


@both_scalings
def test_biplot(scale):
    view, (values, vectors) = biplot(el.fit(TABLE, 2, scale=scale)), by_svd(TABLE, scale)
    assert_same_up_to_sign(view.points, prepared(scale) @ vectors[:, :2])
    # A loading is the covariance of a column with a score of unit variance, so the signs must agree too.
    covariances = np.cov(prepared(scale).T, view.points.T)[:5, 5:]
    close(view.arrows.tips, view.factor * covariances / np.sqrt(values[:2]))
    assert f"× {view.factor:g}." in str(view.caption.remarks[0])


@both_scalings
def test_correlation_circle(scale):
    model = el.fit(TABLE, 3, scale=scale, supplementary="e")
    view = correlation_circle(model, (1, 3))
    expected = np.corrcoef(TABLE.T, model.scores[["PC1", "PC3"]].T)[:5, 5:]
    close(view.arrows.tips, expected[:4])
    close(view.supplementary.tips, expected[4:])
    assert (view.arrows.labels, view.supplementary.labels) == (list("abcd"), ["e"])


def test_outliers():
    values = factor_data(300, 6, factors=2)
    values[3] *= 6 / np.abs(values[3]).max() * values.std()  # along the pattern
    values[7, 0] += 5  # against it
    table = pd.DataFrame(values, [f"r{row}" for row in range(300)])
    model, (eigenvalues, vectors) = el.fit(table, 2, scale=False), by_svd(values)
    coordinates = prepared(False, table) @ vectors
    t2, q = (coordinates[:, :2] ** 2 / eigenvalues[:2]).sum(axis=1), (coordinates[:, 2:] ** 2).sum(axis=1)

    view = outlier_map(model)
    t2_limit, q_limit = view.limits
    close(view.points, np.column_stack([t2, q]))
    close(t2_limit, 299**2 / 300 * stats.beta.ppf(0.99, 2 / 2, (300 - 2 - 1) / 2))
    close(q_limit, el.outliers(model)["q_limit"].iloc[0])
    excess = pd.Series(np.maximum(t2 / t2_limit, q / q_limit), table.index)
    worst = list(excess[excess > 1].sort_values(ascending=False).index)
    assert {"r3", "r7"} <= set(worst)
    assert (view.kinds > 0).tolist() == (excess > 1).tolist()
    assert view.named.labels == worst[:8]

    held = explorer(model)
    assert held.flagged == len(worst)
    assert [held.rows.labels[row] for row in held.worst] == worst


def test_spectra_are_the_prepared_rows_over_their_wavelengths():
    rows = np.random.default_rng(0).uniform(1, 2, (12, 8))
    wavelengths = np.arange(1400, 1000, -50)
    view = spectra(el.fit(pd.DataFrame(rows, columns=[f"{nm} nm" for nm in wavelengths]), steps="log"))
    np.testing.assert_allclose(view.values, np.log(rows))
    assert (view.positions.tolist(), view.descending) == (wavelengths.tolist(), True)
    assert str(view.y_title) == "prepared value"


@pytest.mark.parametrize(("steps", "word"), [(None, "original"), ("log", "original"), ("snv", "prepared")])
def test_values_beside_their_reconstruction_are_called_what_they_are(steps, word):
    model = el.fit(np.random.default_rng(0).uniform(1, 2, (20, 4)), 2, steps=steps)
    assert f"against the {word}" in str(parity(model).caption.title)
    assert str(reconstruction(model).legend[0]) == word
