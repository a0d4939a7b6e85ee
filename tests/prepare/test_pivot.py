"""Long tables, against pandas's pivot."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import codes, factor_data

import eigenlens as el

DATES = pd.bdate_range("2024-01-01", periods=50, name="date")
WIDE = pd.DataFrame(np.exp(factor_data(50, 4).cumsum(axis=0) / 40), DATES, ["AAA", "BBB", "CCC", "DDD"])
LONG = WIDE.reset_index().melt("date", var_name="ticker", value_name="close").assign(volume=np.arange(200) ** 2 % 97)


@given(st.integers(0, 99), st.integers(0, 6), st.sampled_from([None, "log"]))
def test_a_long_table_in_any_order_equals_the_wide_one(seed, absent, changes):
    long = LONG.sample(200 - absent, random_state=seed)
    model = el.fit(long, 2, pivot="ticker", columns="close", changes=changes)
    expected = el.fit(long.pivot(index="date", columns="ticker", values="close"), 2, changes=changes)
    pd.testing.assert_frame_equal(model.scores, expected.scores, check_freq=False, check_index_type=False)


def test_a_saved_model_takes_long_and_wide_rows(cli, tmp_path):
    LONG.to_csv(tmp_path / "prices.csv", index=False, date_format="%d/%m/%Y")
    flags = ["--pivot", "Ticker", "--columns", "close", "--changes", "log", "--save", tmp_path / "m.pca"]
    assert "49 rows x 4 columns" in cli("fit", tmp_path / "prices.csv", *flags).out
    model, expected = el.load(tmp_path / "m.pca"), el.fit(np.log(WIDE).diff().dropna()).scores
    for new in (tmp_path / "prices.csv", LONG[::-1], LONG.set_index("date"), WIDE):
        np.testing.assert_allclose(model.transform(new), expected, atol=1e-9)


def test_samples_keep_what_is_known_about_them():
    wide = pd.DataFrame(factor_data(12, 3), columns=["Ca", "Mg", "Na"])
    wide = wide.assign(sample=[f"s{number}" for number in range(12)], site=list("xyz") * 4)
    long = wide.melt(["sample", "site"], var_name="analyte").assign(unit=np.repeat(["mg", "g", "mg"], 12))
    model, expected = el.fit(long, pivot="analyte"), el.fit(wide)
    pd.testing.assert_frame_equal(model.scores, expected.scores)
    pd.testing.assert_frame_equal(el.associations(model), el.associations(expected))
    assert "pivot_columns" in codes(model)


def test_where_picks_among_several_numbers_for_a_cell_in_new_data_too():
    both = pd.concat([LONG.assign(field="close"), LONG.assign(field="open", close=LONG["close"] ** 2)])
    model = el.fit(both, 2, pivot="ticker", columns="close", where={"field": "close"}, exclude="DDD")
    np.testing.assert_allclose(model.transform(both), el.fit(WIDE.drop(columns="DDD"), 2).scores)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (
            lambda long: pd.concat([long, long[7:8]]),
            {"columns": "close"},
            'row 202 repeats the pair "2024-01-10", "AAA" of row 9',
        ),
        (lambda long: long, {}, "several numbers .* close and volume.\nName one"),
        (lambda long: long, {"columns": "close,volume"}, "the one number to spread"),
        (
            lambda long: long.assign(ticker=long["ticker"].drop(3)),
            {"columns": "close"},
            'row 5, column "ticker" is empty',
        ),
        (lambda long: long.rename(columns={"ticker": "name"}), {}, 'no column "ticker"'),
    ],
)
def test_bad_long_tables(write, change, options, message):
    with pytest.raises(el.DataError, match=message):
        el.fit(write(change(LONG).to_csv(index=False)), pivot="ticker", **options)
