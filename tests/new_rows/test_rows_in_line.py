"""One row comes out for each that goes in, and a step of the whole row is not misled by a gap."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import codes, factor_data

import eigenlens as el

FRAME = pd.DataFrame(10 + factor_data(60, 4), columns=list("abcd"))
PARTS = np.exp(0.15 * factor_data(2200, 8) + [5, 2, 2, 2, 2, 2, 2, 2])


@pytest.mark.parametrize("options", [{}, {"missing": "drop"}, {"steps": "snv"}, {"categorical": "kind"}])
def test_every_result_keeps_the_rows_in_line(options, write):
    table = FRAME.assign(kind=["x", "y"] * 30)
    model, new = el.fit(table, 2, **options), table[:8].copy()
    new.iloc[3], new.iloc[5, 1] = np.nan, np.nan
    empty = [at == 3 or (at == 5 and "missing" in options) for at in range(8)]
    for rows in (new, write(new.rename(index="S{}".format).to_csv())):
        for result in (
            model.transform(rows),
            model.reconstruct(rows),
            model.residuals(rows),
            el.outliers(model, rows)[["t2", "q"]],
            el.blame(model, rows),
            el.cos2(model, "rows", rows),
            el.rotate(model).transform(rows),
        ):
            assert result.isna().all(axis=1).tolist() == empty
        assert f"of {8 - sum(empty)} rows" in el.outliers(model, rows).attrs["notes"][0]
        assert np.isfinite(el.reconstruction_error(model, data=rows).to_numpy()).all()


@pytest.mark.parametrize("last", ["#3,0.5,0.4,,0.6", "#3,0.5,,,", "#3,,,,", "#3,0.5,0.4", "\n#3,0.5,0.4,,0.6"])
@pytest.mark.parametrize("lead", ["#", "*", "Note", "S"])
def test_a_last_row_labelled_like_the_others_is_data(write, last, lead):
    text = f"id,a,b,c,d\n#1,1.1,0.9,1.2,1.0\n#2,0.2,0.1,0.3,0.2\n{last}\n".replace("#", lead)
    model = el.fit(FRAME - 10, 2)
    assert list(model.transform(write(text)).index) == [f"{lead}{number}" for number in (1, 2, 3)]
    assert len(model.transform(write(text + "Source: the 2024 survey,,,,\n* rounded,,,,\n"))) == 3


@pytest.mark.parametrize("steps", ["total:100", "length", "clr", "snv", ["total:100", "log"], ["log", "snv"]])
@pytest.mark.parametrize("sizes", [0, 1.5])
def test_a_gap_under_a_step_of_the_whole_row(steps, sizes, tmp_path):
    rows = PARTS * np.exp(sizes * np.random.default_rng(0).standard_normal((2200, 1)))
    whole, gappy, new = rows[:200], rows[:200].copy(), rows[200:].copy()
    gappy[::20, 0] = new[np.arange(2000), np.arange(2000) % 8] = np.nan
    expected, found = el.fit(whole, 3, steps=steps), el.fit(gappy, 3, steps=steps)
    np.testing.assert_allclose(found.variance["share"][:3], expected.variance["share"][:3], atol=0.015)
    expected.save(tmp_path / "m.pca")
    flagged = el.outliers(el.load(tmp_path / "m.pca"), new)["outlier"].mean()
    assert flagged < el.outliers(expected, rows[200:])["outlier"].mean() + 0.02
    np.testing.assert_allclose(el.load(tmp_path / "m.pca").transform(new), expected.transform(new), atol=1e-9)


@pytest.mark.parametrize(("step", "value"), [("snv", 0.1), ("total", 0), ("length", 0), ("clr", 0)])
def test_a_row_that_a_step_cannot_take_stops_nothing(step, value):
    table = FRAME.copy()
    table.iloc[4] = value
    model, expected = el.fit(table, 2, steps=step), el.fit(table.drop(index=4), 2, steps=step)
    pd.testing.assert_frame_equal(model.scores, expected.scores)
    assert "undefined_rows" in codes(model)
    scores = model.transform(table)
    assert scores.loc[4].isna().all() and "no result for the row 4" in scores.attrs["notes"][0]
    np.testing.assert_allclose(scores.drop(index=4), expected.scores)
    assert np.isnan(model.transform(table.to_numpy()[4])).all()


def test_an_empty_cell_among_sparse_counts_stops_nothing():
    counts = np.random.default_rng(0).poisson(1.0, (40, 12)).astype(float)
    counts[7] = 0
    model = el.fit(sparse.csr_array(counts), 2, steps=["total:100", "log:1"])
    scores = model.transform(sparse.csr_array(counts))
    expected = el.fit(np.delete(counts, 7, axis=0), 2, steps=["total:100", "log:1"]).scores
    np.testing.assert_allclose(np.delete(scores, 7, axis=0), expected, atol=1e-9)
    assert np.isnan(scores[7]).all()


def test_a_step_that_can_take_no_row_is_refused():
    with pytest.raises(el.DataError, match="one value throughout"):
        el.fit(np.arange(9.0)[:, None] * np.ones(3), steps="snv")
