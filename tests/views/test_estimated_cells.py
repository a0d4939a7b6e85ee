"""An estimate is never shown as a measurement."""

import numpy as np
import pandas as pd
import pytest
from support import LAB, factor_data

import eigenlens as el
from eigenlens._views.data.columns import pairs, series
from eigenlens._views.data.spectra import spectra
from eigenlens._views.outliers.outlier_map import outlier_map
from eigenlens._views.reconstruction import parity, reconstruction
from eigenlens._views.score_plot.scores import scores

TABLE = pd.DataFrame(factor_data(60, 4, factors=2), columns=list("abcd"))
TABLE = TABLE.mask(np.random.default_rng(0).random(TABLE.shape) < 0.1)


@pytest.fixture(scope="module", params=["loaded", "streamed"])
def model(request, tmp_path_factory):
    TABLE.to_csv(path := tmp_path_factory.mktemp("gaps") / "t.csv", index=False)
    return el.fit(path, 2, memory="20kB" if request.param == "streamed" else None)


def test_figures_of_cells_leave_them_out(model):
    columns = reconstruction(model).columns
    rebuilt = np.column_stack([column.original for column in columns])
    for values in (
        series(model).values,
        pairs(model).values,
        spectra(model).values,
        parity(model, view="panels").original,
        rebuilt,
    ):
        np.testing.assert_allclose(values, TABLE)
    error = TABLE["a"].to_numpy() - model.reconstruct()["a"].to_numpy()
    assert columns[0].rmse == pytest.approx(np.sqrt(np.nanmean(error**2)))
    assert f"{TABLE.isna().sum().sum()} estimated cells are left out." in map(str, series(model).caption.remarks)


def test_figures_of_rows_mark_them(model):
    incomplete = TABLE.isna().any(axis=1).tolist()
    assert scores(model).marks.hollow.tolist() == outlier_map(model).hollow.tolist() == incomplete
    assert (el.plots.scores(model).axes[0].collections[0].get_facecolors()[:, 3] == 0).tolist() == incomplete


def test_exports_list_them_or_leave_them_empty(cli, tmp_path):
    book, saved, left = (tmp_path / name for name in ("r.xlsx", "m.pca", "r.csv"))
    assert not cli("fit", LAB, "--export", book, "--save", saved).code
    table = pd.read_csv(LAB, index_col=0).drop(columns="Site")
    listed = pd.read_excel(book, "estimated cells").set_index(["SampleID", "column"])["estimate"]
    gaps = table.isna().stack()
    assert listed.index.tolist() == gaps[gaps].index.tolist()
    np.testing.assert_allclose(listed, el.impute(el.fit(LAB)).stack()[listed.index])
    assert not cli("reconstruct", saved, LAB, "--residuals", "-o", left).code
    pd.testing.assert_frame_equal(pd.read_csv(left, index_col=0).isna(), table.isna())
