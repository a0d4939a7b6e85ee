"""`eigenlens inspect`."""

import json

import numpy as np
import pytest
import scipy.sparse
from support import LAB, small_batches

TEXT = """A title
name,site,Year,a,b,rare,note
p,x,1990,1.5,4,,one
q,y,1994,,7,,two
r,x,1994,-2.25,1,,three
s,y,1999,3,9,5,four
t,x,1992,0.5,2,,five
Source: simulated
"""


def test_roles_types_gaps_ranges_skipped_rows_and_doubts(cli, write):
    found = json.loads(cli("inspect", write(TEXT), "--json").out)
    assert [list(column.values()) for column in found["columns"]] == [
        ["name", "labels", "text", 0, None, None],
        ["site", "group", "text", 0, None, None],
        ["Year", "analysed", "whole numbers", 0, 1990, 1999],
        ["a", "analysed", "numbers", 1, -2.25, 3],
        ["b", "analysed", "whole numbers", 0, 1, 9],
        ["rare", "too empty", "whole numbers", 4, 5, 5],
        ["note", "not used", "text", 0, None, None],
    ]
    assert (found["n_rows"], found["lines"], found["error"]) == (5, [3, 7], None)
    assert {"title_rows", "footnotes"} <= {note["code"] for note in found["notes"]}
    shown = cli("inspect", write(TEXT)).out
    assert shown.startswith("Doubt: Year") and "-2.25 to 3" in shown
    assert cli("inspect", write(TEXT), "--strict").code == 2


def test_a_table_that_cannot_be_fitted_is_still_shown(cli, write):
    ran = cli("inspect", write(TEXT.replace("0.5", "<1")))
    assert (ran.code, "Try: --below-limit half" in ran.out, "numbers and text" in ran.out) == (0, True, True)


def test_a_streamed_file_shows_the_same(cli):
    loaded = cli("inspect", LAB).out
    with small_batches():
        assert cli("inspect", LAB).out == loaded


@pytest.mark.parametrize("sparse", [False, True])
def test_arrays(cli, tmp_path, sparse):
    values = np.arange(700).reshape(7, 100) % 9
    path = tmp_path / ("a.npz" if sparse else "a.npy")
    scipy.sparse.save_npz(path, scipy.sparse.csr_array(values)) if sparse else np.save(path, values)
    assert "and 40 more" in cli("inspect", path).out
    assert [column["max"] for column in json.loads(cli("inspect", path, "--json").out)["columns"]] == values.max(
        0
    ).tolist()
