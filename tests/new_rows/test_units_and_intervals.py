"""New rows in another unit or at another interval are converted or refused, and true faults still raise alarms."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, factor_data, small_batches

import eigenlens as el
from eigenlens._datasets import simulated_curve

CURVE = simulated_curve(600)
NOISE = factor_data(3000, 6)
PLANT = pd.DataFrame([50, 120, 8, 900, 33, 2500] * (1 + 0.02 * NOISE)).add_prefix("s")
SHARES = pd.DataFrame((0.3 + 0.02 * NOISE[:80, :3]).round(3), columns=list("abc")).assign(
    mass=5 + NOISE[:80, 3].round(2)
)


@pytest.fixture
def saved(tmp_path):
    def reloaded(model):
        model.save(tmp_path / "m.pca")
        return el.load(tmp_path / "m.pca")

    return reloaded


@pytest.mark.parametrize("factor", [0.001, 0.01, 100, 1000])
@pytest.mark.parametrize("table", [PLANT[:300], pd.DataFrame(NOISE[:300])], ids=["levels", "about zero"])
@pytest.mark.parametrize("options", [{}, {"changes": "diff"}, {"steps": "top:3"}])
def test_another_unit_is_refused_with_advice_that_works(saved, table, factor, options):
    model, new = saved(el.fit(table, 2, **options)), table[:40]
    for ask in (model.transform, lambda rows: el.outliers(model, rows)[["t2", "q"]]):
        for rows in (new * factor, new.to_numpy() * factor):
            with pytest.raises(el.DataError, match="another unit") as refusal:
                ask(rows)
            np.testing.assert_allclose(ask(el.read(rows, **refusal.value.options)), ask(new), atol=1e-8)
    assert np.isfinite(model.transform(el.read(new * factor, multiply=1))).all(axis=None)


@pytest.mark.parametrize("factor", [0.01, 100])
def test_every_question_about_a_curve_checks_the_unit(factor):
    model, rows = el.fit(CURVE, 3, changes="diff"), CURVE * factor
    for ask in (
        lambda: el.value_at_risk(model, dv01={"5Y": 1}, data=rows),
        lambda: el.history(model, {"5Y": 1}, rows),
        lambda: el.shock(model, replay=CURVE.index[5], data=rows),
        lambda: el.outliers(model, CURVE, calibration=rows),
        lambda: el.fit(CURVE).transform(rows.to_numpy()[0]),
    ):
        with pytest.raises(el.DataError, match="100 times"):
            ask()


def test_rates_that_rise_from_zero_are_no_other_unit(shared):
    files = sorted((shared / "treasury/fred_2015_2025").glob("*.csv"))
    model, later = el.fit(files, 3, since="2021", until="2021"), el.fit(files, since="2023", until="2023").prepared()
    assert len(model.transform(later)) == len(later)
    with pytest.raises(el.DataError, match="100 times larger"):
        model.transform(later * 100)


@pytest.mark.parametrize(
    "fault",
    [
        lambda rows: rows.assign(s2=rows["s2"] * 1000),
        lambda rows: rows.assign(s0=rows["s0"] * 100, s1=rows["s1"] * 100),
        lambda rows: rows * 0,
        lambda rows: rows * 0 - 999,
        lambda rows: rows * 0 + 32767,
        lambda rows: rows * 0 + 0.01 * np.abs(NOISE[: len(rows)]),
        lambda rows: rows + 10_000,
        lambda rows: rows * 5,
    ],
)
@pytest.mark.parametrize("count", [1, 200])
def test_a_true_fault_is_an_alarm(fault, count):
    assert el.outliers(el.fit(PLANT[:500], 3), fault(PLANT[500 : 500 + count]))["outlier"].all()


@given(st.integers(0, 999), st.integers(1, 30), st.sampled_from([0, 0.5, 2.5]), st.integers(2, 5))
def test_fitted_rows_are_never_refused(seed, count, skew, width):
    values = factor_data(200, width, factors=1, noise=0.1, seed=seed)
    values = np.exp(skew * values) if skew else values
    ordered, model = values[np.argsort(np.abs(values).sum(axis=1))], el.fit(values, 1)
    for rows in (ordered[: min(count, 9)], ordered[-count:]):
        assert np.isfinite(model.transform(rows)).all()


def test_a_shut_valve_and_a_tripped_pump_are_alarms(write):
    valve = PLANT[:200].round(1).assign(s0=PLANT["s0"].round(1).astype(str) + "%")
    assert el.outliers(el.fit(write(valve.to_csv(index=False)), 3), PLANT[200:212].assign(s0=0.5))["outlier"].all()
    flows = pd.DataFrame(100 + NOISE[:200, :4])
    for count in (1, 50):
        assert el.outliers(el.fit(flows, 2), 1 + 0.2 * NOISE[200 : 200 + count, :4])["outlier"].all()


def test_short_rates_of_three_years_stack(shared, write):
    files = [shared / f"treasury/fred_2015_2025/DGS{name}.csv" for name in ("6MO", "1", "2")]
    rates = el.fit(files, missing="drop").prepared()
    years = [write(rates.loc[year].to_csv(), f"{year}.csv") for year in ("2021", "2023")]
    assert el.fit(years).n_rows == len(el.fit(years[0]).transform(years[1])) + len(rates.loc["2021"])


@pytest.mark.parametrize("start", [100, 550])
@pytest.mark.parametrize("streamed", [False, True])
def test_a_change_of_unit_partway_is_refused(write, start, streamed):
    model, rows = el.fit(CURVE, 3), CURVE.copy()
    rows.iloc[start:] *= 100
    with small_batches() if streamed else nullcontext(), pytest.raises(el.DataError, match="partway") as refusal:
        model.transform(write(rows.round(3).to_csv()))
    assert not refusal.value.options


def test_changes_in_place_of_levels_are_not_told_to_multiply():
    with pytest.raises(el.DataError, match="as changes do") as refusal:
        el.fit(CURVE, 3, changes="diff").transform(CURVE.diff().dropna())
    assert not refusal.value.options


def test_a_step_that_removes_the_unit_takes_any():
    model = el.fit(PLANT[:200], 2, steps="snv")
    np.testing.assert_allclose(model.transform(PLANT[:20] * 1000), model.scores[:20], atol=1e-8)


def test_one_column_in_another_unit_is_pointed_out():
    scores = el.fit(PLANT[:200], 2).transform(PLANT[200:220] * [1, 1, 1000, 1, 1, 1])
    assert "s2 lies far outside" in scores.attrs["notes"][0]


def test_multiply_is_part_of_the_model(saved):
    model, plain = saved(el.fit(PLANT * 100, 2, scale=False, multiply=0.01)), el.fit(PLANT, 2, scale=False)
    weights, offset = model.to_matrix()
    for scores in (
        model.transform(PLANT[:3] * 100),
        model.transform(PLANT[:3].values * 100),
        PLANT[:3] * 100 @ weights + offset,
    ):
        np.testing.assert_allclose(scores, plain.scores[:3], atol=1e-8)


@pytest.mark.parametrize("version", ["version1", "version2"])
def test_an_older_model_checks_what_it_holds(version):
    model = el.load(ROOT / "tests/fixtures" / version / "dropped.pca")
    with pytest.raises(el.DataError, match="1,000 times larger"):
        model.transform(model.inverse_transform(pd.DataFrame(NOISE[:30, :1] / 2)) * 1000)


@pytest.fixture
def percents(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sheet.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        sheet.write_row(0, 0, list(SHARES))
        for at, name in enumerate(SHARES):
            sheet.write_column(1, at, SHARES[name], None if name == "mass" else style)
    points = (SHARES * [100, 100, 100, 1]).round(2)
    points.assign(**{name: points[name].astype(str) + " %" for name in "abc"}).to_csv(
        tmp_path / "signs.csv", index=False
    )
    points.to_csv(tmp_path / "points.csv", index=False), SHARES.to_csv(tmp_path / "fractions.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("first", ["sheet.xlsx", "signs.csv"])
@pytest.mark.parametrize("second", ["sheet.xlsx", "signs.csv", "points.csv", "fractions.csv"])
def test_percentages_come_to_one_unit(percents, saved, first, second):
    expected = el.fit(SHARES, 2)
    for one, other in ((first, second), (second, first)):
        np.testing.assert_allclose(
            saved(el.fit(percents / one, 2)).transform(percents / other), expected.scores, atol=1e-9
        )
        np.testing.assert_allclose(
            el.fit([percents / one, percents / other]).variance["share"], expected.variance["share"]
        )


def test_stacked_files_in_two_units_are_refused(write):
    files = [write(PLANT[:50].to_csv(index=False), "a.csv"), write((PLANT[50:99] * 1000).to_csv(index=False), "b.csv")]
    with pytest.raises(el.DataError, match=r"b.csv has values about 1,000 times larger than those of a.csv"):
        el.fit(files)
    assert el.fit(files, multiply=1).n_rows == 99


@pytest.mark.parametrize("period", ["W-FRI", "BME"])
def test_finer_rows_are_brought_to_the_models_interval(saved, period):
    daily = CURVE.set_axis(pd.bdate_range("2022-01-03", periods=600))
    coarse = daily.resample(period).last()
    coarse = coarse[coarse.index <= daily.index[-3]]
    model = saved(el.fit(coarse, 3, changes="diff"))
    ending_early = daily[: coarse.index[-1] + pd.Timedelta(days=4)]
    np.testing.assert_allclose(model.transform(ending_early), model.transform(coarse), atol=1e-9)
    found, expected = (el.value_at_risk(model, dv01={"5Y": 1}, data=rows) for rows in (ending_early, coarse))
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("fitted", "new", "count"), [("B", "W", 30), ("B", "W", 2), ("B", "h", 30), ("W", "MS", 3), ("W", "B", 2)]
)
def test_another_interval_is_refused(fitted, new, count):
    model = el.fit(CURVE.set_axis(pd.date_range("2010-01-04", periods=600, freq=fitted)), 3, changes="diff")
    with pytest.raises(el.DataError, match="apart"):
        model.transform(CURVE[:count].set_axis(pd.date_range("2030-01-07", periods=count, freq=new)))


def test_a_holiday_is_no_other_interval():
    easter = CURVE[:2].set_axis(pd.to_datetime(["2024-03-28", "2024-04-02"]))
    assert len(el.fit(CURVE, 3, changes="diff").transform(easter)) == 1


def test_value_at_risk_of_moves_takes_only_such_moves():
    weekly = el.fit(CURVE.resample("W").last().diff().dropna(), 3)
    with pytest.raises(el.DataError, match="1 day apart"):
        el.value_at_risk(weekly, {"5Y": 1}, data=CURVE.diff().dropna())
    with pytest.raises(el.DataError, match=r"levels|another unit"):
        el.value_at_risk(weekly, {"5Y": 1}, data=CURVE.resample("W").last())


def test_a_few_levels_are_told_from_moves_wherever_they_lie():
    refused = {"levels": 0, "moves": 0}
    for seed in range(100):
        moves = factor_data(22, 5, seed=seed)
        for kind, rows in (("moves", moves), ("levels", moves.cumsum(axis=0))):
            try:
                el.value_at_risk(el.fit(rows, 2), np.ones(5))
            except el.DataError:
                refused[kind] += 1
    assert refused["levels"] >= 95 and refused["moves"] <= 2


class TestCalibration:
    FITTED, ORDINARY, FAULTY = PLANT[:500], PLANT[500:1500], PLANT[1500:2000].add([0, 0, 1, 0, 0, 0])

    @pytest.mark.parametrize("code", [-999, 0, 99999])
    @pytest.mark.parametrize("count", [25, 600])
    @pytest.mark.parametrize("changes", [None, "diff"])
    def test_a_code_for_gaps_is_refused(self, code, count, changes):
        model, spoilt = el.fit(self.FITTED, 3, changes=changes), self.ORDINARY.copy()
        spoilt.iloc[np.random.default_rng(0).choice(1000, count, replace=False), 1] = code
        with pytest.raises(el.DataError, match=r'hide faults.*"s1"') as refusal:
            el.outliers(model, self.FAULTY, calibration=spoilt)
        assert refusal.value.options == {"missing_values": [code]}
        found = el.outliers(model, PLANT[2000:], calibration=el.read(spoilt, **refusal.value.options))
        assert 0.002 < found["outlier"].mean() < 0.06

    def test_the_fitted_rows_are_refused_in_any_form(self, saved, write):
        model = el.fit(self.FITTED, 3)
        for rows in (self.FITTED, self.FITTED[:250][::-1], PLANT[:900], write(self.FITTED.to_csv(index=False))):
            for each in (model, saved(model)):
                with pytest.raises(el.DataError, match="holds fitted ones"):
                    el.outliers(each, self.FAULTY, calibration=rows)

    def test_the_monitored_rows_are_refused(self):
        for ask in (el.outliers, el.plots.monitor):
            with pytest.raises(el.DataError, match="the very rows"):
                ask(el.fit(self.FITTED, 3), self.ORDINARY, calibration=self.ORDINARY.copy())

    def test_another_faulty_run_is_refused(self, shared):
        model = el.fit(shared / "process/d00.dat", 9, transpose=True)
        with pytest.raises(el.DataError, match="hide faults"):
            el.outliers(model, shared / "process/d00_te.dat", calibration=shared / "process/d01_te.dat")

    @pytest.mark.parametrize("kind", ["heavy tails", "few values"])
    def test_ordinary_rows_of_any_kind_are_taken(self, kind):
        for seed in range(15):
            rng = np.random.default_rng(seed)
            values = factor_data(2000, 4, 2, seed=seed)
            values = values * np.sqrt(5 / rng.chisquare(5, (2000, 1))) if kind == "heavy tails" else values.round()
            found = el.outliers(el.fit(values[:500], 2), values[1500:], calibration=values[500:1500])
            assert found["outlier"].mean() < 0.06
