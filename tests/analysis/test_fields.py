"""Gridded fields, against the eofs package and xarray's own arithmetic."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from eofs.examples import example_data_path
from eofs.standard import Eof
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress

import eigenlens as el
from eigenlens._views.images.field_maps import field_maps

SST = example_data_path("sst_ndjfm_anom.nc")


@pytest.fixture(scope="module")
def sst():
    return xr.load_dataset(SST)["sst"]


@pytest.fixture(scope="module")
def solver(sst):
    return Eof(sst.to_numpy(), np.sqrt(np.cos(np.deg2rad(sst["latitude"].to_numpy().astype(float))))[:, None])


def seasonal(times=None, strength=3.0):
    times = pd.date_range("2000-01", periods=96, freq="MS") if times is None else times
    rng, cycle = np.random.default_rng(0), strength * np.sin(np.array([time.month for time in times]) * np.pi / 6)
    values = 280 + rng.standard_normal((len(times), 4, 5)) + cycle[:, None, None]
    return xr.DataArray(values, {"time": times, "lat": [90.0, 45, 0, -45], "lon": np.arange(5.0)}, attrs={"units": "K"})


@pytest.mark.parametrize(
    "form",
    [
        lambda field: SST,
        lambda field: field,
        lambda field: field.to_dataset(),
        lambda field: field.to_dataset().chunk(time=20),
        lambda field: field.transpose("latitude", "longitude", "time"),
        lambda field: field.chunk(time=7),
        lambda field: field.chunk(latitude=5),
        lambda field: field.stack(cell=["latitude", "longitude"]),
        lambda field: field.expand_dims(depth=[0.0], axis=1),
        lambda field: field.drop_vars("time").rename(time="member"),
    ],
)
def test_every_form_of_the_sea_surface_example_matches_eofs(sst, solver, form):
    model = el.fit(form(sst), 3)
    np.testing.assert_allclose(100 * model.variance["share"][:3], [48.986, 12.919, 7.131], atol=5e-4)
    np.testing.assert_allclose(model.variance["eigenvalue"][:3], solver.eigenvalues(3), rtol=1e-9)
    np.testing.assert_allclose(np.abs(np.asarray(model.scores)), np.abs(solver.pcs(npcs=3)), atol=1e-7)
    assert {"latitude", "mask"} <= {note.code for note in model.notes}


def test_patterns_and_reconstructions_keep_their_coordinates_and_mask(sst, solver, tmp_path):
    turned = sst.transpose("longitude", "time", "latitude")
    el.fit(turned, 3).save(tmp_path / "m.pca")
    model = el.load(tmp_path / "m.pca")
    for view, expected in {
        "directions": solver.eofs(neofs=3),
        "moves": solver.eofsAsCovariance(3),
        "correlations": solver.eofsAsCorrelation(3),
    }.items():
        maps = el.patterns(model, view=view).transpose("component", "latitude", "longitude")
        np.testing.assert_allclose(np.abs(maps), np.abs(expected), atol=1e-5)
        xr.testing.assert_equal(maps["latitude"], sst["latitude"])
    weights = np.sqrt(np.cos(np.deg2rad(sst["latitude"].astype(float))))
    expected = sst.copy(data=solver.reconstructedField(3)) + sst.mean("time")
    xr.testing.assert_allclose(model.reconstruct(turned), expected.transpose(*turned.dims))
    xr.testing.assert_allclose(model.inverse_transform(model.transform(sst)), expected.transpose(*turned.dims))
    np.testing.assert_allclose(el.fit(sst, 3, column_weights=weights).variance, model.variance)


def test_a_lazy_field_stays_lazy(sst):
    options = {"n_components": 2, "steps": "detrend", "since": 1970}
    with pytest.warns(UserWarning, match="prepared units"):
        lazy, eager = el.fit(sst.chunk(time=9), **options).reconstruct(), el.fit(sst, **options).reconstruct()
    assert lazy.chunks is not None
    xr.testing.assert_allclose(lazy.compute(), eager)


def test_a_new_field_is_matched_by_its_coordinates_or_refused(sst, tmp_path):
    model = el.fit(sst, 3)
    shuffled = sst.isel(latitude=slice(None, None, -1)).transpose("longitude", "latitude", "time")
    shuffled = shuffled.assign_coords(longitude=(shuffled["longitude"] + 180) % 360 - 180).sortby("longitude")
    shuffled.to_netcdf(tmp_path / "new.nc")
    for new in (shuffled, tmp_path / "new.nc", shuffled.chunk(time=20)):
        np.testing.assert_allclose(np.asarray(model.transform(new)), model.scores, atol=1e-9)
    np.testing.assert_allclose(model.transform(sst.isel(time=3)), model.scores[3:4])
    for other in (sst.assign_coords(latitude=sst["latitude"] + 1), sst.isel(longitude=slice(1, None))):
        with pytest.raises(el.DataError, match="same grid"):
            model.transform(other)


def test_files_are_stacked_on_one_grid(sst, tmp_path):
    sst[:20].to_netcdf(tmp_path / "a.nc")
    sst[20:].isel(latitude=slice(None, None, -1)).to_netcdf(tmp_path / "b.nc")
    pd.testing.assert_frame_equal(el.fit(tmp_path / "*.nc", 3).scores, el.fit(sst, 3).scores)


def test_rows_that_are_not_told_by_time_are_asked_for():
    cube = xr.DataArray(np.random.default_rng(0).standard_normal((5, 6, 7)), dims=["a", "b", "c"])
    with pytest.raises(el.DataError, match="Say which one") as raised:
        el.fit(cube)
    assert "dim" in raised.value.options
    assert el.fit(cube, 2, dim="c").scores.shape == (7, 2)


def test_a_pole_is_reconstructed():
    field = seasonal()
    xr.testing.assert_allclose(el.fit(field, "all").reconstruct(), field)


def test_a_plain_stack_of_images_can_have_a_mask(sst):
    rebuilt = el.fit(sst.to_numpy(), "all").reconstruct()
    np.testing.assert_allclose(rebuilt, sst, atol=1e-9)


@pytest.mark.parametrize("calendar", ["standard", "360_day", "noleap"])
def test_seasons_get_advice_that_works(calendar, tmp_path):
    start = "2000-01-30" if calendar == "standard" else "0001-01-30"
    field = seasonal(xr.date_range(start, periods=96, freq="30D", calendar=calendar))
    (advice,) = (note for note in el.fit(field).notes if note.code == "seasonal_cycle")
    el.fit(field[:72], **advice.options).save(tmp_path / "m.pca")
    model = el.load(tmp_path / "m.pca")
    expected = field.groupby("time.month") - field[:72].groupby("time.month").mean()
    np.testing.assert_allclose(model.prepared(field), expected.to_numpy().reshape(96, -1), atol=1e-10)
    assert "seasonal_cycle" not in [note.code for note in model.notes]
    el.plots.eigenimages(model.with_data(field[:72])).savefig(tmp_path / "f.png")


def test_random_walks_are_seldom_taken_for_seasons():
    rng, months = np.random.default_rng(0), pd.date_range("2000-01", periods=36, freq="MS")
    walks = (pd.DataFrame(rng.standard_normal((36, 4)).cumsum(axis=0), months) for _ in range(100))
    assert sum(note.code == "seasonal_cycle" for walk in walks for note in el.fit(walk).notes) <= 1


def test_detrend_takes_each_columns_line_through_its_own_dates(tmp_path):
    rng = np.random.default_rng(0)
    days = np.sort(rng.choice(4000, 60, replace=False))
    table = pd.DataFrame(rng.standard_normal((60, 3)) + np.outer(days, [0.01, -0.02, 0]), columns=list("abc"))
    table.loc[[3, 40], "b"] = np.nan
    table.assign(date=pd.Timestamp("2001") + pd.to_timedelta(days, "D")).to_csv(tmp_path / "t.csv", index=False)
    prepared = el.fit(tmp_path / "t.csv", steps="detrend").prepared()
    for name, cells in table.items():
        known = cells.notna().to_numpy()
        line = linregress(days[known], cells[known])
        np.testing.assert_allclose(
            prepared[name][known], (cells - line.intercept - line.slope * days)[known], atol=1e-9
        )
    with pytest.raises(el.DataError, match="no dates, which the step detrend needs"):
        el.fit(table, steps="detrend")


@given(st.sampled_from([(40, 5), (20, 300), (900, 260)]), st.sampled_from([True, False, "pareto"]), st.integers(0, 99))
def test_column_weights_apply_after_scaling_in_every_solver(shape, scale, seed):
    rng = np.random.default_rng(seed)
    values, weights = rng.standard_normal(shape) * rng.uniform(1, 9, shape[1]) + 5, rng.uniform(0.1, 3, shape[1])
    spread = values.std(axis=0, ddof=1) ** {True: 1, False: 0, "pareto": 0.5}[scale]
    left, singular, right = np.linalg.svd((values - values.mean(axis=0)) / spread * weights, full_matrices=False)
    model = el.fit(values, 3, scale=scale, column_weights=weights)
    np.testing.assert_allclose(model.variance["eigenvalue"][:3], singular[:3] ** 2 / (shape[0] - 1), rtol=1e-9)
    rebuilt = (left[:, :3] * singular[:3]) @ right[:3] / weights * spread + values.mean(axis=0)
    np.testing.assert_allclose(model.reconstruct(), rebuilt, atol=1e-6)


def test_column_weights_by_name_in_a_table_and_its_windows():
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((60, 4)), columns=["a", "b,c", "d", "e"])
    by_hand = (table * [2, 0.5, 1, 0]).drop(columns="e")
    for weights in ({"a": 2, "b,c": 0.5, "e": 0}, "a=2,b,c=0.5,e=0", [2, 0.5, 1, 0]):
        given_here = {"scale": False, "column_weights": weights}
        pd.testing.assert_frame_equal(el.fit(table, **given_here).variance, el.fit(by_hand, scale=False).variance)
    np.testing.assert_allclose(
        el.rolling(table, 30, 2, **given_here).shares, el.rolling(by_hand, 30, 2, scale=False).shares
    )
    for wrong in ([1, 2], {"z": 1}, [-1, 1, 1, 1], 0, "a", [1, np.nan, 1, 1]):
        with pytest.raises(el.DataError):
            el.fit(table, column_weights=wrong)


def test_maps_have_north_at_the_top_and_east_at_the_right_however_the_field_is_stored(sst):
    upright = field_maps(el.fit(sst, 1))
    stored = sst.isel(latitude=slice(None, None, -1)).transpose("longitude", "latitude", "time")
    wrapped = stored.assign_coords(longitude=(stored["longitude"] + 180) % 360 - 180)
    for field in (stored, wrapped):
        view = field_maps(el.fit(field, 1))
        np.testing.assert_allclose(view.maps[0].values, upright.maps[0].values)
        np.testing.assert_array_equal(view.up.places, np.sort(sst["latitude"]))
    np.testing.assert_array_equal(upright.along.places, sst["time"])
    ax = el.plots.eigenimages(el.fit(stored, 1)).axes[0]
    assert ax.get_ylim()[0] < ax.get_ylim()[1]
    assert sum(ax.collections[0].get_clim()) == 0


@pytest.mark.parametrize(
    ("steps", "column"),
    [
        ("detrend", lambda dates: 271.35),
        ("detrend", lambda dates: 0.37 * (dates - dates[40]).days),
        ("anomaly", lambda dates: 1.1 * dates.month),
        ("anomaly,detrend", lambda dates: 271.35),
    ],
)
def test_a_column_that_a_step_takes_whole_is_constant_and_not_noise(steps, column):
    dates = pd.date_range("2000", periods=96, freq="MS")
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((96, 3)), dates, list("abc"))
    found, without = (el.fit(each, 2, steps=steps) for each in (table.assign(z=column(dates)), table))
    pd.testing.assert_frame_equal(found.scores, without.scores)


def test_every_rule_for_the_count_takes_the_weights_once():
    rng, weights = np.random.default_rng(0), np.array([1, 2, 0.5, 3, 1])
    table = pd.DataFrame(
        rng.standard_normal((96, 2)) @ rng.standard_normal((2, 5)) + 0.4 * rng.standard_normal((96, 5))
    )
    found, by_hand = el.fit(table, 2, scale=False, column_weights=weights), el.fit(table * weights, 2, scale=False)
    pd.testing.assert_series_equal(*(el.choose_components(each)["n_components"] for each in (found, by_hand)))
    pd.testing.assert_frame_equal(*(el.stability(each, draws=50).shares for each in (found, by_hand)))
    pd.testing.assert_frame_equal(*(el.outliers(each).iloc[:, :5] for each in (found, by_hand)))


def test_a_field_that_declares_other_units_is_refused():
    field = seasonal()
    model, named_otherwise = el.fit(field, 2), field.assign_attrs(units="kelvin")
    with pytest.raises(el.DataError, match='is in "degC"'):
        model.transform((field - 273.15).assign_attrs(units="degC"))
    np.testing.assert_allclose(model.transform(el.read(named_otherwise, multiply=1)), model.scores)


def test_annual_means_can_be_detrended():
    annual = seasonal().groupby("time.year").mean()
    expected = annual - xr.polyval(annual["year"], annual.polyfit("year", 1)["polyfit_coefficients"])
    # The years differ in length by a day.
    np.testing.assert_allclose(
        el.fit(annual, steps="detrend").prepared(), expected.to_numpy().reshape(8, -1), atol=2e-3
    )


@pytest.mark.parametrize("method", ["varimax", "promax"])
def test_rotated_components_are_maps_and_tables_name_the_cells(sst, method):
    rotated = el.rotate(el.fit(sst, 3), method)
    assert rotated.loadings.index[0] == "latitude -22.5, longitude 117.5"
    expected = xr.corr(sst, xr.DataArray(rotated.transform(sst)["RC2"]), "time")
    np.testing.assert_allclose(el.patterns(rotated, view="correlations").sel(component="RC2"), expected, atol=1e-9)


@pytest.mark.parametrize("memory", [None, "6MB"])
def test_a_file_is_streamed_if_need_be_and_never_left_open(memory, tmp_path):
    rng, times = np.random.default_rng(0), pd.date_range("1900", periods=3000, freq="MS")
    field = xr.DataArray(rng.standard_normal((3000, 12, 15)), {"time": times, "lat": np.arange(12.0), "lon": range(15)})
    field.to_netcdf(tmp_path / "f.nc")
    model = el.fit(tmp_path / "f.nc", 2, steps="anomaly", memory=memory)
    np.testing.assert_allclose(model.scores, el.fit(field, 2, steps="anomaly").scores, atol=1e-7)
    field.to_netcdf(tmp_path / "f.nc")


@pytest.mark.parametrize("name", ["nav_lat", "LAT_0", "纬度", "latitud"])
def test_a_latitude_is_known_under_other_names_and_its_absence_is_said(name):
    field = seasonal()
    pd.testing.assert_frame_equal(el.fit(field.rename(lat=name)).variance, el.fit(field).variance)
    assert "No coordinate was recognised as a latitude" in el.fit(field.rename(lat="plateau")).summary()


def test_the_report_draws_a_long_thin_grid():
    places = {"time": pd.date_range("2000", periods=8), "lat": [0.0, 5], "lon": np.linspace(0, 300, 16_000)}
    field = xr.DataArray(np.random.default_rng(0).standard_normal((8, 2, 16_000)), places)
    assert "Only one cell in 2 is drawn" in el.report(el.fit(field, 1)).html
