"""`where`, `drop_rows`, `since`, `until` and `every`, against pandas."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_up_to_sign, by_svd, factor_data, note, small_batches

import eigenlens as el

NAMES = list("abcd")
SAMPLES = pd.DataFrame(factor_data(300, 4), columns=NAMES).assign(
    id=[f"S{number:03}" for number in range(300)],
    site=np.repeat(["North", "South", "East, upper"], 100),
    batch=np.resize([1, 2, 3], 300),
)
DAILY = pd.DataFrame(factor_data(900, 4), pd.bdate_range("2019-06-03", periods=900, name="date"), NAMES)


def routes(frame, path, **options):
    frame.to_csv(path, index=frame.index.name is not None)
    yield el.fit(frame, 2, **options)
    yield el.fit(path, 2, **options)
    yield el.fit(dd.from_pandas(frame, 4), 2, **options)
    with small_batches():
        yield el.fit(path, 2, **options)


def assert_fitted_on(model, rows):
    assert model.n_rows == len(rows)
    np.testing.assert_allclose(model.variance["eigenvalue"], by_svd(rows[NAMES], scale=True)[0])


@pytest.mark.parametrize(
    ("options", "query"),
    [
        ({"where": {"site": ["North", "South"]}}, "site != 'East, upper'"),
        ({"where": "SITE=north, south"}, "site != 'East, upper'"),
        ({"where": "site=East, upper"}, "site == 'East, upper'"),
        ({"where": {"site": "South", "batch": [1, 3.0]}}, "site == 'South' and batch != 2"),
        ({"where": ["batch=2", "id=S001,S004,S007,S010,S013,S000"]}, "batch == 2 and id < 'S014'"),
        ({"drop_rows": ["S003", "s299"]}, "id not in ['S003', 'S299']"),
        ({"drop_rows": "S000,S100,S101", "where": "site=South"}, "site == 'South' and id > 'S101'"),
    ],
)
def test_chosen_rows_are_fitted_and_new_rows_are_not_filtered(tmp_path, options, query):
    for model in routes(SAMPLES, tmp_path / "t.csv", columns=NAMES, **options):
        assert_fitted_on(model, SAMPLES.query(query))
        model.save(tmp_path / "m.pca")
        for scorer in (model, el.load(tmp_path / "m.pca")):
            assert len(scorer.transform(SAMPLES)) == len(scorer.transform(SAMPLES[NAMES])) == 300


def test_where_on_a_number_equals_a_filtered_frame():
    model = el.fit(SAMPLES, where={"batch": 2})
    pd.testing.assert_frame_equal(model.loadings, el.fit(SAMPLES.query("batch == 2")).loadings)
    assert note(model, "where") == "Kept the 100 of 300 rows where batch is 2."


def test_a_bad_cell_in_a_row_that_is_left_out_does_not_trouble_a_step():
    frame = np.exp(SAMPLES[NAMES]).set_index(SAMPLES["id"])
    frame.loc["S005", "a"] = 0
    assert_fitted_on(el.fit(frame, steps="log", drop_rows="S005"), SAMPLES.drop(index=5))


def test_rows_of_an_array_are_dropped_by_position():
    assert_fitted_on(el.fit(SAMPLES[NAMES].to_numpy(), drop_rows=[0, 7]), SAMPLES.drop(index=[0, 7]))


@pytest.mark.parametrize(
    ("since", "until"),
    [("2020-01-02", "2021-03-05"), ("2020-02", None), (None, 2020), (pd.Timestamp("2020-05-04"), "2020-11")],
)
def test_dates_are_inclusive_and_the_span_is_stated(tmp_path, since, until):
    rows = DAILY.loc[since : until and str(until)]
    for model in routes(DAILY, tmp_path / "t.csv", since=since, until=until):
        assert_fitted_on(model, rows)
        model.save(tmp_path / "m.pca")
        span = f"from {rows.index[0]:%Y-%m-%d} to {rows.index[-1]:%Y-%m-%d}"
        assert span in model.summary() and span in el.load(tmp_path / "m.pca").summary()
        assert len(model.transform(DAILY)) == 900


def test_until_takes_in_the_whole_of_its_day():
    hourly = DAILY.set_index(pd.date_range("2024-01-01", periods=900, freq="h"))
    assert el.fit(hourly, until="2024-01-02").n_rows == 48


@given(st.sampled_from(["week", "month", "quarter"]), st.integers(0, 99))
def test_every_keeps_the_last_row_of_each_period_in_any_file_order(period, seed):
    shuffled = DAILY.sample(600, random_state=seed)
    rows = shuffled.sort_index()
    rows = rows.groupby(rows.index.to_period(period[0].upper())).tail(1)
    model = el.fit(shuffled, 2, every=period)
    pd.testing.assert_frame_equal(model.prepared(), rows, check_freq=False, check_index_type=False)
    np.testing.assert_allclose(model.transform(shuffled), model.scores)


def test_weekly_changes_of_the_treasury_curve(shared):
    path = shared / "treasury/h15_1962_2024.csv"
    model = el.fit(path, 3, since="2010-01-01", every="week", changes="diff", scale=False)
    daily = pd.read_csv(path, skiprows=5, index_col=0, parse_dates=True, na_values="ND").loc["2010":].dropna(how="all")
    changes = daily.groupby(daily.index.to_period("W")).tail(1).diff().iloc[1:][model.columns]
    eigenvalues, directions = by_svd(changes)
    np.testing.assert_allclose(model.variance["eigenvalue"], eigenvalues)
    assert_same_up_to_sign(model.scores, (changes - changes.mean()) @ directions[:, :3])
    said = [found.code for found in model.notes]
    assert said.index("period") < said.index("empty_rows") < said.index("every")


def test_rolling_takes_the_same_choices():
    rows = DAILY.loc["2020":]
    expected = el.rolling(rows.groupby(rows.index.to_period("W")).tail(1), 30, changes="diff")
    found = el.rolling(DAILY, 30, since=2020, every="week", changes="diff")
    pd.testing.assert_frame_equal(found.shares, expected.shares)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (SAMPLES, {"where": "site=Nort"}, r'(?s)"Nort".*North'),
        (SAMPLES, {"where": "place=North"}, 'no column "place"'),
        (SAMPLES, {"where": "site"}, "such as site=A,B"),
        (SAMPLES, {"where": {"site": "North", "id": "S200"}}, "no row that meets every condition"),
        (SAMPLES, {"drop_rows": "S999"}, '"S999"'),
        (SAMPLES, {"drop_rows": list(SAMPLES["id"])}, "leaves no row"),
        (SAMPLES, {"since": 2020}, "`since` and `until` need"),
        (SAMPLES, {"every": "week"}, "`every` needs"),
        (DAILY, {"since": 2030}, "No row .* Its rows run from 2019-06-03 to 2022-11-11.\nChange `since`"),
        (DAILY, {"since": 2021, "until": 2020}, "No row"),
        (DAILY, {"since": "soon"}, "`since`"),
        (DAILY, {"every": "fortnight"}, "`every`"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(data, options, message):
    with pytest.raises(el.DataError, match=message):
        el.fit(data, **options)
