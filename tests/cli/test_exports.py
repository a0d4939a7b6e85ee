import numpy as np
import pandas as pd
import pytest
from support import LAB, factor_data, small_batches

import eigenlens as el
from eigenlens._views.summary.methods_paragraph import methods_paragraph


def test_rotated_scores(cli, lab, tmp_path):
    plain, rotated, book = (tmp_path / name for name in ("s.csv", "r.csv", "r.xlsx"))
    assert "holds the unrotated scores" in cli("fit", LAB, "--rotate", "promax", "--scores", plain).err
    np.testing.assert_allclose(pd.read_csv(plain, index_col=0), lab.scores)
    assert not cli("fit", LAB, "--rotate", "promax", "--rotated-scores", rotated, "--export", book).code
    scores = pd.read_csv(rotated, index_col=0)
    assert list(scores) == ["RC1", "RC2", "RC3"]
    # Rotated scores times rotated loadings are the same reconstruction.
    np.testing.assert_allclose(
        scores @ el.rotate(lab, "promax").loadings.T, lab.reconstruct(standardized=True), atol=1e-9
    )
    np.testing.assert_allclose(pd.read_excel(book, "promax scores", index_col=0), scores)
    assert "rotated by promax" in pd.read_excel(book, "notes", index_col=0).loc["methods", "message"]
    assert cli("fit", LAB, "--rotated-scores", rotated).err.endswith("Try: --rotate varimax\n")


def test_the_workbook_has_both_matrices(cli, tmp_path):
    table = pd.DataFrame(factor_data(50, 4) * [1, 10, 100, 5], columns=list("abcd"))
    table.to_csv(tmp_path / "t.csv", index=False)
    assert not cli("fit", tmp_path / "t.csv", "--export", tmp_path / "r.xlsx").code
    sheets = pd.read_excel(tmp_path / "r.xlsx", None, index_col=0)
    np.testing.assert_allclose(sheets["covariance"], table.cov())
    np.testing.assert_allclose(sheets["correlation"], table.corr())
    np.save(tmp_path / "wide.npy", factor_data(5, 700))
    assert not cli("fit", tmp_path / "wide.npy", "--export", tmp_path / "w.xlsx").code
    assert "are left out" in pd.read_excel(tmp_path / "w.xlsx", "notes", index_col=0).loc["matrices", "message"]


@pytest.mark.parametrize(
    ("reading", "options", "said"),
    [
        ({}, {"whiten": True}, "whitened"),
        ({}, {}, "1 variable was constant"),
        ({}, {"supplementary": "Temp"}, "Temp took no part in the fit"),
        ({}, {}, "groups of Site by one-way analysis of variance"),
        ({"below_limit": "half"}, {}, "half the limit"),
        ({"missing_values": -999}, {}, "-999 were taken as missing"),
    ],
)
def test_the_methods_state_what_was_done(reading, options, said):
    assert said in str(methods_paragraph(el.fit(el.read(LAB, **reading), **options), "1"))


@pytest.mark.parametrize("label", ["plain", "样品"])
def test_a_csv_has_the_mark_that_excel_needs_only_beyond_ascii(cli, write, tmp_path, label):
    labels = [*(f"s{row}" for row in range(899)), label]
    path = write(pd.DataFrame(factor_data(900, 3), pd.Index(labels, name="id"), list("abc")).to_csv())
    with small_batches():
        assert cli("fit", path, "--scores", tmp_path / "s.csv").code == 0
    assert (tmp_path / "s.csv").read_bytes().startswith(b"id," if label.isascii() else b"\xef\xbb\xbfid,")
    found = pd.read_csv(tmp_path / "s.csv", index_col="id")
    assert list(found.index) == labels
    np.testing.assert_allclose(found, el.fit(path).scores, atol=1e-10)
