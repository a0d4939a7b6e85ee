"""A date keeps its own calendar day, and one date or name is one however it is spelled."""

import numpy as np
import pandas as pd
import pytest
from support import codes, factor_data, small_batches

import eigenlens as el

DAYS = pd.date_range("2024-01-01", periods=200, name="date")
TABLE = pd.DataFrame(factor_data(200, 4).cumsum(axis=0).round(3), DAYS, ["2Y", "5Y", "10Y", "30Y"])


def saved_as(table, path):
    table.reset_index().to_parquet(path) if path.suffix == ".parquet" else table.to_csv(path)
    return path


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York", "Asia/Kolkata", "Europe/London"])
@pytest.mark.parametrize("options", [{"every": "month", "changes": "diff"}, {"since": "2024-02", "until": "2024-03"}])
@pytest.mark.parametrize("kind", ["csv", "parquet", "format"])
def test_a_zone_moves_no_day(tmp_path, zone, options, kind):
    path = saved_as(TABLE.tz_localize(zone), tmp_path / f"a.{kind.replace('format', 'csv')}")
    found = el.fit(path, **options, date_format="%Y-%m-%d %H:%M:%S%z" if kind == "format" else None).prepared()
    expected = el.fit(TABLE, **options).prepared()
    assert list(found.index) == list(expected.index)
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_hour_that_comes_twice_keeps_its_order(tmp_path, kind):
    hours = TABLE.set_axis(pd.date_range("2024-10-24", periods=200, freq="h", tz="Europe/Berlin", name="date"))
    found = el.fit(saved_as(hours[::-1], tmp_path / f"a.{kind}"), changes="diff").prepared()
    np.testing.assert_allclose(found, hours.diff()[1:])
    assert list(found.index) == list(hours.index.tz_localize(None)[1:])


@pytest.mark.parametrize("closes", [(0, 0), (15, 16)])
@pytest.mark.parametrize("kind", ["csv", "parquet", "long"])
def test_daily_series_of_two_markets_meet_on_their_days(tmp_path, closes, kind):
    markets = [
        TABLE[[name]].shift(freq=f"{hour}h").tz_localize(zone)
        for name, hour, zone in zip(TABLE, closes, ["Asia/Tokyo", "America/New_York"], strict=False)
    ]
    if kind == "long":
        pd.concat(market.melt(ignore_index=False) for market in markets).to_csv(tmp_path / "long.csv")
        model = el.fit(tmp_path / "long.csv", pivot="variable")
    else:
        model = el.fit([saved_as(market, tmp_path / f"{at}.{kind}") for at, market in enumerate(markets)])
    np.testing.assert_allclose(model.prepared(), TABLE[["2Y", "5Y"]])


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_hourly_series_of_two_zones_meet_at_their_instants(tmp_path, kind):
    hours = TABLE.set_axis(pd.date_range("2024-01-01", periods=200, freq="h", tz="UTC", name="date"))
    files = [
        saved_as(hours[[name]].tz_convert(zone), tmp_path / f"{name}.{kind}")
        for name, zone in (("2Y", "Asia/Tokyo"), ("5Y", "America/New_York"))
    ]
    np.testing.assert_allclose(el.fit(files).prepared(), hours[["2Y", "5Y"]])


def test_new_times_in_utc_take_the_zone_of_the_fit(tmp_path):
    tokyo = TABLE.tz_localize("Asia/Tokyo")
    el.fit(saved_as(tokyo, tmp_path / "a.csv"), 2, every="month", changes="diff").save(tmp_path / "m.pca")
    model = el.load(tmp_path / "m.pca")
    expected = model.transform(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(model.transform(saved_as(tokyo.tz_convert("UTC"), tmp_path / "b.csv")), expected)
    np.testing.assert_allclose(model.transform(tokyo.tz_convert("UTC")), expected)


SPELLINGS = ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d %b %Y", "%Y%m%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT00:00+09:00", "xlsx"]


@pytest.mark.parametrize("first", SPELLINGS[:3])
@pytest.mark.parametrize("second", SPELLINGS)
def test_an_overlap_counts_once_in_any_spelling(tmp_path, first, second):
    TABLE[:120].to_csv(tmp_path / "a.csv", date_format=first)
    other = tmp_path / ("b.xlsx" if second == "xlsx" else "b.csv")
    TABLE[80:].to_excel(other) if second == "xlsx" else TABLE[80:].to_csv(other, date_format=second)
    for files in ([tmp_path / "a.csv", other], [other, tmp_path / "a.csv"]):
        with small_batches():
            found = el.fit(files).prepared().sort_index()
        assert list(found.index) == list(DAYS)
        np.testing.assert_allclose(found, TABLE)


def test_one_file_settles_the_order_of_day_and_month_for_the_others(write):
    files = [write(TABLE[at : at + 1].to_csv(date_format="%d/%m/%Y"), f"{at:02}.csv") for at in range(15)]
    assert list(el.fit(files).scores.index) == list(DAYS[:15])


@pytest.mark.parametrize("later", ["10y", "10 Y", "10 Yr", "120M"])
def test_a_name_that_goes_on_in_another_spelling_is_one_column(later):
    long = TABLE.reset_index().melt("date", var_name="tenor")
    long.loc[(long["date"] > "2024-03") & (long["tenor"] == "10Y"), "tenor"] = later
    model = el.fit(long, pivot="tenor")
    np.testing.assert_allclose(model.prepared(), TABLE)
    assert "same_name" in codes(model)


def test_names_that_stand_side_by_side_stay_apart():
    long = TABLE.set_axis(["Cat", "CAT", "US10Y", "DE10Y"], axis=1).reset_index().melt("date", var_name="name")
    assert sorted(el.fit(long, pivot="name").columns) == ["CAT", "Cat", "DE10Y", "US10Y"]


def test_a_pivoted_model_keeps_the_order_of_day_and_month(write):
    long = TABLE.melt(ignore_index=False, var_name="tenor")
    model = el.fit(write(long.to_csv(date_format="%d/%m/%Y")), pivot="tenor")
    new = write(long.loc[["2024-04-03"]].to_csv(date_format="%d/%m/%Y"), "new.csv")
    assert list(model.transform(new).index) == [pd.Timestamp("2024-04-03")]


def test_a_stacked_file_is_read_by_the_interval_and_marks_of_the_first(write):
    table = (2000 + 10 * TABLE[:42]).round(0).assign(x=0.5)
    cells = table.map(lambda cell: f"{cell:,g}".translate(str.maketrans(",.", ".,"))).assign(x=["0,5"] * 37 + ["1"] * 5)
    first = write(cells[:40].to_csv(sep=";", date_format="%m/%d/%Y"), "a.csv")
    found = el.fit([first, write(cells[37:].to_csv(sep=";", date_format="%d/%m/%Y"), "b.csv")]).prepared()
    assert list(found.index) == list(table.index)
    np.testing.assert_allclose(found["2Y"], table["2Y"])
