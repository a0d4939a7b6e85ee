"""AnnData, against scanpy. Both cap pandas, so these tests have an environment of their own."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy
from scipy import sparse
from support import assert_same_up_to_sign, factor_data

import eigenlens as el

RECIPE = {"steps": ["total:10000", "log:1", "top:60"], "scale": False}


def cells(form=sparse.csr_matrix):
    counts = np.random.default_rng(0).poisson(np.exp(factor_data(150, 200) / 2 - 1)).astype(np.float64)
    obs = pd.DataFrame(
        {"kind": pd.Categorical(np.resize(["T", "B", "NK"], 150)), "depth": counts.sum(axis=1)},
        [f"cell{number}" for number in range(150)],
    )
    return anndata.AnnData(form(counts), obs, pd.DataFrame(index=[f"gene{number}" for number in range(200)]))


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_the_single_cell_recipe_equals_scanpy(form, tmp_path):
    data, theirs = cells(form), cells()
    scanpy.pp.normalize_total(theirs, target_sum=10_000)
    scanpy.pp.log1p(theirs)
    theirs = theirs[:, np.sort(np.argsort(-theirs.X.toarray().var(axis=0))[:60])].copy()
    scanpy.pp.pca(theirs, 3, dtype="float64")
    data.write_h5ad(tmp_path / "cells.h5ad")
    for given in (data, tmp_path / "cells.h5ad", anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")):
        model = el.fit(given, 3, **RECIPE)
        assert model.columns == list(theirs.var_names)
        assert list(model.scores.index) == list(data.obs_names)
        assert_same_up_to_sign(model.scores, theirs.obsm["X_pca"], atol=1e-7)
        assert set(el.associations(model).index.get_level_values(0)) == {"kind", "depth"}
    assert (sparse.csr_matrix(data.X) != cells().X).nnz == 0


def test_new_cells_are_matched_by_gene_name(tmp_path):
    model = el.fit(cells(), 3, **RECIPE)
    model.save(tmp_path / "m.pca")
    pd.testing.assert_frame_equal(el.load(tmp_path / "m.pca").transform(cells()[:9, ::-1]), model.scores[:9])


def test_the_command_line_chooses_cells_and_writes_a_report(cli, tmp_path):
    cells().write_h5ad(tmp_path / "cells.h5ad")
    ran = cli("fit", tmp_path / "cells.h5ad", "--where", "kind=T,B", "--step", "log:1", "--report", tmp_path / "r.html")
    assert "100 rows x 200 columns" in ran.out and "grouped by kind (2)" in ran.out


def test_what_cannot_be_fitted_is_refused(write):
    with pytest.raises(el.DataError, match=r"not an \.h5ad file"):
        el.fit(write("a,b\n1,2\n", "cells.h5ad"))
    with pytest.raises(el.DataError, match="has no X"):
        el.fit(anndata.AnnData(obs=cells().obs))


def test_repeated_gene_names_are_made_distinct():
    repeated = cells()
    repeated.var_names = ["gene1", *repeated.var_names[1:]]
    assert el.fit(repeated, 2).columns[:2] == ["gene1", "gene1 (2)"]
