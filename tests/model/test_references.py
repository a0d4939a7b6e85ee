"""R's answers and the worked examples."""

import numpy as np
import pytest
from support import assert_same_up_to_sign

import eigenlens as el

FILES = {
    "champions": ("tables/champions.tsv", {}),
    "gasoline_nir": ("tables/gasoline_nir.csv", {"exclude": "octane"}),
    "iris": ("tables/iris.csv", {}),
    "treasury_2022": ("treasury/fred_2022.csv", {"changes": "relative"}),
    "usarrests": ("tables/usarrests.csv", {}),
    "wine": ("tables/wine.csv", {}),
}


@pytest.mark.parametrize("kind", ["correlation", "covariance"])
@pytest.mark.parametrize("name", FILES)
def test_prcomp(data_file, reference, name, kind):
    expected, (path, options) = reference(f"prcomp_{name}")[kind], FILES[name]
    count = len(expected["rotation"]["columns"])
    model = el.fit(data_file(path), count, scale=kind == "correlation", **options)
    np.testing.assert_allclose(model.variance["eigenvalue"] ** 0.5, expected["sdev"][:count], rtol=1e-9)
    np.testing.assert_allclose(model.variance["share"], expected["ratio"][:count], rtol=1e-9)
    np.testing.assert_allclose(model.mean, expected["center"], rtol=1e-12)
    np.testing.assert_allclose(model.scale, expected["scale"] or 1, rtol=1e-12)
    assert_same_up_to_sign(model.directions, expected["rotation"]["values"], 1e-8)
    assert_same_up_to_sign(model.scores, expected["x"]["values"], 1e-7)


def test_treasury_2022(treasury):
    np.testing.assert_allclose(treasury.variance["eigenvalue"][:2], [6.19819963, 1.16487298], atol=1e-8)
    errors = el.reconstruction_error(treasury)
    np.testing.assert_allclose(errors["rmse"][:4], [0.01694249, 0.01013153, 0.00590139, 0.00335626], atol=1e-8)
    assert round(100 * errors.loc[2, "share_recovered"], 1) == 89.7
    assert "92.0 % of the standardised variance (89.7 % in original units)" in treasury.summary()


def test_twenty_points_in_a_plane():
    rng = np.random.RandomState(1)
    model = el.fit((rng.rand(2, 2) @ rng.normal(scale=5, size=(2, 20))).T, scale=False)
    assert model.prepared().cov().iloc[0, 1] == pytest.approx(3.2674855699470435, rel=1e-12)
    np.testing.assert_allclose(model.variance["eigenvalue"], [14.178112970574709, 0.5022557352608235], rtol=1e-12)
    np.testing.assert_allclose(model.directions["PC1"], [0.9691343893461757, 0.24653303102548982], rtol=1e-12)
    first = [3.1770374623550697, 0.5342997709752265, 5.990473504119727, -6.531040433594949]
    np.testing.assert_allclose(model.scores[:4, 0], first, rtol=1e-12)
    errors = el.reconstruction_error(model).loc[1, ["squared_error", "distance_sum"]]
    np.testing.assert_allclose(errors, [9.542858969955642, 12.084120788039439], rtol=1e-12)
