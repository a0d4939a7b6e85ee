"""The composite index, against the textbook's steps done by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import by_svd, factor_data, small_batches

import eigenlens as el


def regions(seed=0, rows=30):
    values = factor_data(rows, 6, 2, 0.5, seed) + 2 * np.random.default_rng(seed).standard_normal((rows, 1))
    return pd.DataFrame(values, [f"region {at}" for at in range(rows)], list("abcdef"))


def standardised(table, reverse=()):
    return (table - table.mean()) / table.std() * [-1 if name in reverse else 1 for name in table]


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(1, 4), st.sets(st.sampled_from("abcdef"), max_size=3))
def test_it_is_the_weighted_sum_of_the_turned_components(seed, count, reverse):
    table = regions(seed)
    negated = standardised(table, reverse)
    values, vectors = (part[..., :count] for part in by_svd(negated))
    expected = negated @ (vectors * np.sign(vectors.sum(axis=0))) @ (values / values.sum())
    found = el.composite(el.fit(table, count), reverse=sorted(reverse))
    np.testing.assert_allclose(found["score"], expected, atol=1e-9)
    assert found["rank"].tolist() == expected.rank(ascending=False).tolist()
    np.testing.assert_allclose(negated @ pd.Series(found.attrs["weights"]), expected, atol=1e-9)
    assert ((found["rank_low"] <= found["rank"]) & (found["rank"] <= found["rank_high"])).all()


def test_a_rotation_brings_its_scores_and_sums_of_squares():
    table = regions()
    rotated = el.rotate(el.fit(standardised(table, "b"), 3))
    expected = rotated.transform() * np.sign(rotated.loadings.sum()) @ (rotated.variance / rotated.variance.sum())
    np.testing.assert_allclose(el.composite(el.fit(table, 3), "varimax", "b")["score"], expected, atol=1e-8)


def test_a_column_that_counts_against_its_direction_is_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((40, 1)) * [1, 1, 1, -1] + 0.3 * rng.standard_normal((40, 4)))
    model = el.fit(table.set_axis(["income", "schools", "doctors", "smog"], axis=1), 1)

    def said(reverse):
        return [note for note in el.composite(model, reverse=reverse).attrs["notes"] if "against" in note]

    assert said(None) == ["smog counts against its direction: a higher value lowers the score."]
    assert said("smog") == []
    assert said(["smog", "doctors"])[0].startswith("doctors counts against its direction: less is said to be better")


def test_the_move_with_another_count_is_that_of_another_fit():
    table = regions(3)
    two, three = (el.composite(el.fit(table, count)) for count in (2, 3))
    moves = (two["rank"] - three["rank"]).abs()
    row = moves.idxmax()
    expected = (
        f"With 3 components, {(moves > 0).sum()} of the 30 ranks change. The largest move is that of {row}, from"
        f" {two['rank'][row]} to {three['rank'][row]}."
    )
    assert expected in two.attrs["notes"]


def test_ranks_move_more_where_the_columns_agree_less():
    def span(noise):
        rng = np.random.default_rng(0)
        found = el.composite(el.fit(rng.standard_normal((30, 1)) + noise * rng.standard_normal((30, 6)), 2))
        return (found["rank_high"] - found["rank_low"]).median()

    assert span(0.02) == 0
    assert span(3) > 8


def test_equal_rows_share_a_rank_and_the_frame_is_an_ordinary_one():
    table = regions()
    table.iloc[1] = table.iloc[0]
    found = el.composite(el.fit(table, 2))
    assert found["rank"].iloc[0] == found["rank"].iloc[1]
    assert found.nlargest(1, "score")["rank"].item() == 1


def test_a_large_file_is_ranked_whole_and_its_moves_on_a_sample(tmp_path, monkeypatch):
    monkeypatch.setattr("eigenlens._analysis.composite.rank_moves._MOST_ROWS", 250)
    (table := regions(rows=600)).to_csv(tmp_path / "t.csv")
    with small_batches():
        found = el.composite(el.fit(tmp_path / "t.csv", 2))
    assert list(found) == ["score", "rank"]
    assert found["rank"].tolist() == el.composite(el.fit(table, 2))["rank"].tolist()
    assert any("sample of 250 rows" in note for note in found.attrs["notes"])


def test_what_is_undefined_is_refused():
    with pytest.raises(el.DataError, match="no column"):
        el.composite(el.fit(regions()), reverse="z")
    with pytest.raises(el.DataError, match="center=False"):
        el.composite(el.fit(regions(), center=False))
