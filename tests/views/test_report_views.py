"""The numbers that only the report shows."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same_up_to_sign, by_svd, factor_data, small_batches

import eigenlens as el
from eigenlens._analysis.further import Further
from eigenlens._datasets import simulated_curve
from eigenlens._model.model import rows_of
from eigenlens._report.data.explorer import explorer
from eigenlens._report.pages.context import ReportContext
from eigenlens._views.images.compression import held_out_error, storage
from eigenlens._views.images.eigenimages import gallery, pixel_range
from eigenlens._views.score_plot.thumbnails import with_room
from eigenlens._views.time.rolling import rolling_fit

PIXELS = np.random.default_rng(1).integers(0, 256, (50, 16)).astype(float)


def rebuilt(rows, fitted, count):
    kept = by_svd(fitted)[1][:, :count]
    return fitted.mean(axis=0) + (rows - fitted.mean(axis=0)) @ kept @ kept.T


def rmse(rows, fitted, count):
    return np.sqrt(np.mean((rows - rebuilt(rows, fitted, count)) ** 2))


@pytest.fixture(scope="module")
def images():
    return el.fit(PIXELS.reshape(50, 4, 4), 3)


def test_the_sliders_errors_are_those_of_a_reconstruction():
    values = factor_data(60, 4) * [1, 10, 100, 3] + 7
    found = ReportContext(Further(el.fit(values, 2, scale=True))).recovery
    whole, by_column = found.overall(slice(1, None)), found.by_column(slice(1, None))
    standardised = (values - values.mean(axis=0)) / values.std(axis=0)
    for count in range(1, 5):
        error = (standardised - rebuilt(standardised, standardised, count)) * values.std(axis=0)
        assert whole.rmse[count - 1] == pytest.approx(np.sqrt(np.mean(error**2)), abs=1e-9)
        assert whole.share[count - 1] == pytest.approx(1 - error.var(axis=0).sum() / values.var(axis=0).sum())
        np.testing.assert_allclose(by_column.share[count - 1], 1 - error.var(axis=0) / values.var(axis=0))


def test_a_wide_fit_gets_further_components():
    values = factor_data(30, 400)
    view = explorer(el.fit(values, 2, scale=False))
    eigenvalues, directions = by_svd(values)
    np.testing.assert_allclose(view.components.values, eigenvalues[:20])
    assert_same_up_to_sign(view.scores, (values - values.mean(axis=0)) @ directions[:, :20], 1e-7)


def test_a_streamed_file_is_read_once_more(tmp_path, monkeypatch):
    np.save(tmp_path / "large.npy", factor_data(50_000, 5))
    with small_batches():
        model, passes = el.fit(tmp_path / "large.npy", 2), []
        model.summary()
        source = type(rows_of(model).source)
        for name in ("tables", "shares", "fold"):
            real = getattr(source, name)
            monkeypatch.setattr(source, name, lambda *given, real=real: passes.append(real) or real(*given))
        el.report(model, tmp_path / "report.html")
        assert len(passes) == 1
        assert explorer(model).flagged == el.outliers(model)["outlier"].sum()


def test_held_out_images_take_no_part_in_the_second_fit(images):
    view, held = held_out_error(images), np.random.default_rng(0).permutation(50) % 5 == 0
    assert view.fitted == pytest.approx([rmse(PIXELS[~held], PIXELS[~held], count) for count in (1, 2, 3)])
    assert view.held_out == pytest.approx([rmse(PIXELS[held], PIXELS[~held], count) for count in (1, 2, 3)])
    assert held_out_error(el.fit(PIXELS[:9].reshape(9, 4, 4), 3)) is None


def test_storage(images):
    assert storage(images).ratio == PIXELS.size / (images.scores.size + images.directions.size + images.mean.size)


def test_gallery(images):
    view = gallery(images, 2)
    np.testing.assert_allclose(255 * view.originals.pictures[-1][..., 0].ravel(), PIXELS[-1])
    np.testing.assert_allclose(
        255 * view.rebuilt[0].pictures[-1][..., 0].ravel(), rebuilt(PIXELS[-1], PIXELS, 2).clip(0, 255)
    )


@pytest.mark.parametrize(
    ("pixels", "expected"), [([0.1, 0.9], (0, 1)), ([3, 200], (0, 255)), ([0, 16], (0, 16)), ([-2, 100], (-2, 100))]
)
def test_black_and_white(pixels, expected):
    assert pixel_range(np.array(pixels)) == expected


def test_thumbnails_do_not_overlap_and_the_outermost_win():
    points = np.array([[9.9, 0], [10, 0], [0, 0], [-5, 0]])
    assert with_room(points, np.array([True, True, True, False])) == [1, 2]


def test_the_rolling_fit_ends_on_the_last_window():
    curve = simulated_curve(201)
    view, changes = rolling_fit(el.fit(curve, 3, changes="diff", scale=False)).shares, curve.diff().dropna()
    values = by_svd(changes.iloc[-50:])[0]
    dates = view.lines.along.places
    assert (view.lines.caption.title.values["window"], len(dates), dates[-1]) == (50, 151, curve.index[-1])
    assert view.lines.panels[0].values[-1] == pytest.approx(100 * values[:3] / values.sum())


def test_views_through_time_need_dates_and_enough_rows(lab):
    assert rolling_fit(lab) is None
    assert rolling_fit(el.fit(simulated_curve(60), 3)) is None


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_windows_follow_the_dates_when_another_column_labels_the_rows(step):
    days = pd.date_range("2024-01-01", periods=120)
    table = pd.DataFrame(factor_data(120, 5), columns=list("abcde")).assign(date=days)
    named = el.fit(table.assign(sample=[f"s{row}" for row in range(120)])[::step], 2, index="sample")
    lines = rolling_fit(named).shares.lines
    assert list(lines.along.places) == list(days[29:].to_numpy())
    np.testing.assert_allclose(lines.panels[0].values, 100 * el.rolling(table, 30, 2).shares)
    assert "rolling-shares" in el.report(named).html


def test_windows_keep_the_order_of_the_hour_that_comes_twice():
    times = pd.date_range("2024-10-26 12:00", periods=120, freq="15min", tz="Europe/London")
    table = pd.DataFrame(factor_data(120, 5), columns=list("abcde")).assign(time=times)
    shares = rolling_fit(el.fit(table, 2)).shares.lines.panels[0].values
    np.testing.assert_allclose(shares, 100 * el.rolling(table.drop(columns="time"), 30, 2).shares)
