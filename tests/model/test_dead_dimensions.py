"""A dimension of an embedding that never fires must not be scaled up to the size of the others."""

import numpy as np
import pandas as pd
import pytest
from support import by_svd, codes, factor_data, note

import eigenlens as el


def embeddings(rows, columns, dead=1e-31):
    values = 0.02 * factor_data(rows, columns, factors=8, noise=2)
    values[:, 7] *= dead
    return values


@pytest.mark.parametrize(("rows", "columns"), [(500, 48), (40, 300), (1500, 1500)], ids=["tall", "wide", "square"])
@pytest.mark.parametrize("dead", [1e-7, 1e-31, 1e-90])
def test_it_has_no_weight(rows, columns, dead):
    values = embeddings(rows, columns, dead)
    model = el.fit(values, 3)
    expected = np.linalg.eigvalsh(np.corrcoef(np.delete(values, 7, axis=1).T))[::-1]
    np.testing.assert_allclose(model.variance["eigenvalue"][:3], expected[:3], rtol=1e-9)
    np.testing.assert_allclose(model.transform(values[:5] + 1e-7), model.scores[:5], atol=1e-3)
    assert "column 7 is a dead dimension" in note(model, "dead_columns")
    assert "`scale=False`" in note(model, "dead_columns")
    assert "constant_columns" not in codes(model)


def test_it_stays_dead_when_saved_rolled_or_screened(tmp_path):
    frame = pd.DataFrame(embeddings(200, 40)).add_prefix("dim_")
    el.fit(frame, 3).save(tmp_path / "m.pca")
    found = el.outliers(el.load(tmp_path / "m.pca"), frame + 1e-9)
    assert found["outlier"].mean() < 0.05
    assert not found["reason"].str.contains("dim_7 ").any()
    shares = el.rolling(frame, 150, 2).shares.iloc[0]
    np.testing.assert_allclose(shares, el.fit(frame.drop(columns="dim_7")[:150], 2).variance["share"][:2])


def test_an_unscaled_fit_is_not_advised_to_scale():
    model = el.fit(embeddings(500, 48), 3, scale=False)
    assert "do not need scaling" in note(model, "scaling")


@pytest.mark.parametrize("kind", ["narrow", "named", "mixed units"])
def test_a_small_unit_elsewhere_is_still_standardised(kind):
    values = embeddings(300, 10 if kind == "narrow" else 40, 1e-9)
    if kind == "mixed units":
        values *= 10.0 ** (np.arange(40) % 5)
    data = pd.DataFrame(values, columns=[chr(200 + at) for at in range(40)]) if kind == "named" else values
    np.testing.assert_allclose(el.fit(data, 3).variance["eigenvalue"], by_svd(values, scale=True)[0], rtol=1e-9)
