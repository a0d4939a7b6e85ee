"""Control charts, the columns behind an alarm, and limits that are calibrated."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text
from scipy.signal import lfilter
from support import by_svd, factor_data

import eigenlens as el
from eigenlens._analysis.outliers.runs import runs_of_alarms


@pytest.fixture(scope="module")
def plant(shared):
    """The model, a normal run, and one with a fault from row 161."""
    folder = shared / "process"
    return el.fit(np.loadtxt(folder / "d00.dat").T, 11), folder / "d00_te.dat", folder / "d01_te.dat"


def said(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text)).replace("\n", " ")


@given(seed=st.integers(0, 99), count=st.integers(1, 5), scale=st.booleans())
def test_the_parts_add_up_to_the_statistic(seed, count, scale):
    fitted, new = np.split(factor_data(70, 7, seed=seed) * np.arange(1, 8), [60])
    model, (values, vectors) = el.fit(fitted, count, scale=scale), by_svd(fitted, scale)
    rows, vectors = (new - fitted.mean(axis=0)) / (fitted.std(axis=0, ddof=1) if scale else 1), vectors[:, :count]
    np.testing.assert_allclose(el.blame(model, new), (rows - rows @ vectors @ vectors.T) ** 2, atol=1e-9)
    parts = el.blame(model, new, of="t2")
    assert (parts >= 0).all(axis=None)
    np.testing.assert_allclose(parts.sum(axis=1), ((rows @ vectors) ** 2 / values[:count]).sum(axis=1))


def test_a_row_with_gaps_adds_up_too():
    model, new = el.fit(factor_data(200, 8), 3), factor_data(200, 8)[:9] + np.eye(9, 8)
    new[::2, 3] = np.nan
    for of in ("q", "t2"):
        np.testing.assert_allclose(el.blame(model, new, of).sum(axis=1), el.outliers(model, new)[of])


def test_the_chart_shows_the_fault_and_names_its_columns(plant):
    model, normal, faulty = plant
    figure = el.plots.monitor(model, faulty, calibration=normal)
    finding = "began at row 163, and lasts to the end. Of its T², 57 % comes from the columns 0 and 43."
    assert finding in said(figure).replace("\xa0", " ")
    np.testing.assert_allclose(figure.axes[1].lines[0].get_ydata(), el.outliers(model, faulty)["q"])
    # The fault is in the ratio of two feeds, and the loop answers through the flow of the first and its valve.
    worst = el.blame(model, faulty, "t2").iloc[300:].mean().nlargest(2)
    assert set(worst.index) == {0, 43}
    bars = el.plots.blame(model, faulty, row=400).axes[0].patches
    np.testing.assert_allclose([bar.get_width() for bar in bars], el.blame(model, faulty, "t2").iloc[399].nlargest(12))


def test_calibrated_limits_are_quantiles_of_the_ordinary_rows(plant):
    model, normal, faulty = plant
    plain = el.outliers(model, normal)
    assert plain["outlier"].mean() == pytest.approx(0.0875)
    assert "autocorrelated" in " ".join(plain.attrs["notes"])
    found = el.outliers(model, faulty, calibration=normal)
    for of in ("t2", "q"):
        assert (plain[of] > found[f"{of}_limit"].iloc[0]).sum() == 9  # 1 % of 960
    assert found["outlier"].iloc[:160].mean() < 0.02
    assert found["outlier"].iloc[160:].mean() > 0.99


def test_calibration_holds_for_heavy_tails():
    values = factor_data(24_000, 8) * np.random.default_rng(1).lognormal(0, 0.5, (24_000, 1))
    model, ordinary, new = el.fit(values[:2000], 3), values[2000:6000], values[6000:]
    rates = [
        (found["q"] > found["q_limit"]).mean()
        for found in (el.outliers(model, new), el.outliers(model, new, calibration=ordinary))
    ]
    assert rates[0] > 0.03, "the usual limit should fail on these tails"
    assert rates[1] == pytest.approx(0.01, abs=0.004)
    with pytest.raises(el.DataError, match="at least 99 rows"):
        el.outliers(model, new, calibration=ordinary[:50])


@pytest.mark.parametrize("memory", [0, 0.8])
def test_autocorrelation_is_noted_and_saved(memory, tmp_path):
    values = lfilter([1], [1, -memory], factor_data(600, 6), axis=0)
    el.fit(values, 3).save(tmp_path / "model.pca")
    notes = " ".join(el.outliers(el.load(tmp_path / "model.pca"), values[:20]).attrs["notes"])
    assert ("autocorrelated" in notes) == bool(memory)


def test_the_outlier_map_takes_new_rows(plant):
    model, _, faulty = plant
    drawn = np.ma.concatenate([points.get_offsets() for points in el.plots.outliers(model, faulty).axes[0].collections])
    assert set(drawn[:, 1].compressed().round(6)) - {0.0} == set(el.outliers(model, faulty)["q"].round(6))


def test_the_report_of_new_rows(cli, plant, tmp_path):
    model, normal, faulty = plant
    model.save(saved := tmp_path / "plant.pca")
    page = tmp_path / "run.html"
    assert cli("outliers", saved, faulty, "--calibration", normal, "--report", page).code == 0
    assert all(part in page.read_text(encoding="utf-8") for part in ("began at row 163", "figure-blame-q"))
    assert cli("blame", saved, faulty, "-o", tmp_path / "parts.npy").code == 0
    np.testing.assert_allclose(np.load(tmp_path / "parts.npy").sum(axis=1), el.outliers(model, faulty)["q"])


def test_what_the_limits_cannot_see_is_named():
    fitted = pd.DataFrame(factor_data(100, 5), columns=list("abcde")).assign(valve=0.0)
    notes = " ".join(el.outliers(el.fit(fitted, 2), fitted.assign(valve=100.0, c=np.nan)).attrs["notes"])
    assert "valve was constant when fitted, and has changed" in notes
    assert "c has the most gaps" in notes


def test_no_line_crosses_an_outage():
    rows = pd.DataFrame(factor_data(100, 5), pd.date_range("2024-03-10", periods=100, freq="min"), list("abcde"))
    heights = el.plots.monitor(el.fit(rows, 2), rows.drop(rows.index[40:70])).axes[0].lines[0].get_ydata()
    assert np.flatnonzero(np.isnan(heights)).tolist() == [40]


def test_a_normal_row_inside_a_fault_does_not_move_its_start():
    names = [f"Reactor two, cooling water return line, temperature at the valve, sensor {at}" for at in range(6)]
    rows = pd.DataFrame(factor_data(900, 6), pd.date_range("2024-01-01", periods=900, freq="h"), names)
    model, new = el.fit(rows[:600], 2), rows[600:].copy()
    new.iloc[100:200, 4] += 8 * rows.iloc[:, 4].std()
    new.iloc[113] = rows[:600].mean()
    text = said(el.plots.monitor(model, new))
    assert f"began at row {new.index[100]}, and ended at {new.index[199]}. 1 row within it is no alarm." in text
    assert names[4] in text
    assert names[4] in said(el.plots.blame(model, new))


def test_runs_are_found_where_a_fault_begins_and_rarely_by_chance():
    rng = np.random.default_rng(0)
    assert np.mean([bool(runs_of_alarms(rng.random(1000) < 0.05)) for _ in range(1000)]) < 0.01
    faults = (np.r_[rng.random(200) < 0.02, rng.random(800) < 0.7] for _ in range(1000))
    assert np.mean([abs(max(runs_of_alarms(alarms), key=len).start - 200) <= 5 for alarms in faults]) > 0.94


@given(st.lists(st.booleans(), max_size=80))
def test_runs_are_apart_and_hold_every_long_streak(alarms):
    runs, flagged = runs_of_alarms(np.array(alarms, bool)), np.array(alarms, bool)
    assert all(flagged[run[0]] and flagged[run[-1]] and flagged[list(run)].mean() > 1 / 3 for run in runs)
    assert all(first.stop < second.start for first, second in itertools.pairwise(runs))
    assert runs or "11111" not in "".join(str(int(alarm)) for alarm in alarms)


def test_sensors_without_names_have_one_numbering(cli, shared, plant, tmp_path):
    faulty, model = plant[2], el.fit(shared / "process/d00.dat", 11, transpose=True)
    assert set(el.blame(model, faulty, "t2").iloc[300:].mean().nlargest(2).index) == {"V1", "V44"}
    model.save(tmp_path / "m.pca")
    named = pd.DataFrame(np.loadtxt(faulty)).add_prefix("sensor ")
    for new in (faulty, named, named.to_numpy()):
        np.testing.assert_allclose(el.load(tmp_path / "m.pca").transform(new), plant[0].transform(faulty), atol=1e-9)
    plant[0].save(tmp_path / "array.pca")
    notes = cli("outliers", tmp_path / "array.pca", faulty).err
    assert "number them from 0" in notes
    assert "V1" not in notes
