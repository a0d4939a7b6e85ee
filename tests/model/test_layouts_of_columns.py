"""What the columns are is settled once by the fit, and saved."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import factor_data

import eigenlens as el
from eigenlens._model.model import state_of
from eigenlens._prepare.columns.layout import OnGrid

VALUES = factor_data(30, 6)


@pytest.mark.parametrize(
    ("data", "options", "kind"),
    [
        (VALUES, {}, "plain"),
        (VALUES, {"exclude": 2}, "plain"),
        (pd.DataFrame(VALUES, columns=[f"{900 + 2 * at} nm" for at in range(6)]), {}, "axis"),
        (pd.DataFrame(VALUES, columns=["3M", "6M", "1Y", "2Y", "5Y", "10Y"]), {}, "curve"),
        (VALUES.reshape(30, 2, 3), {}, "grid"),
        (VALUES.reshape(30, 2, 3), {"steps": "top:4"}, "plain"),
        (pd.DataFrame({"a": VALUES[:, 0], "k": list("xyz") * 10}), {"categorical": "k"}, "mixed"),
        (pd.DataFrame({"j": list("uv") * 15, "k": list("xyz") * 10}), {"categorical": "text"}, "categories"),
    ],
)
def test_the_layout_is_saved(tmp_path, data, options, kind):
    model = el.fit(data, 2, **options)
    model.save(tmp_path / "m.pca")
    fitted, loaded = state_of(model).layout, state_of(el.load(tmp_path / "m.pca")).layout
    assert fitted.kind == loaded.kind == kind
    assert (fitted.shape, str(fitted.axis), fitted.categories) == (loaded.shape, str(loaded.axis), loaded.categories)


def test_a_masked_grid_comes_back_with_its_holes_from_a_model_without_rows(tmp_path):
    plain = el.fit(VALUES, 2)
    el.Model(replace(state_of(plain), layout=OnGrid(range(6), (2, 4), masked=(0, 5)))).save(tmp_path / "m.pca")
    model = el.load(tmp_path / "m.pca")
    expected = np.insert(plain.reconstruct(), [0, 4], np.nan, axis=1).reshape(30, 2, 4)
    np.testing.assert_allclose(model.inverse_transform(plain.scores), expected)
    np.testing.assert_allclose(model.reconstruct(VALUES), expected)
    assert str(state_of(model).layout.name(4)) == "pixel 1,2"
