"""However the rows arrive, the answer is the same."""

import tempfile
import tracemalloc
import warnings
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_same_up_to_sign, by_svd, factor_data, small_batches

import eigenlens as el
from eigenlens._views.shared.sample_rows import shown_rows

NAMES = list("abcdef")


@st.composite
def analyses(draw):
    """Training rows, new rows, and options that name columns by position."""
    values = factor_data(260, 6, seed=draw(st.integers(0, 99))) * [1, 2, 5, 1, 0.1, 3] + 60
    options = {
        "n_components": draw(st.integers(1, 3)),
        "scale": draw(st.sampled_from([True, False, "auto", "pareto"])),
        "center": draw(st.booleans()),
        "whiten": draw(st.booleans()),
        "ddof": draw(st.integers(0, 1)),
        "missing": draw(st.sampled_from(["impute", "drop"])),
    }
    options |= draw(st.sampled_from([{}, {"exclude": [2]}, {"columns": [4, 0, 3, 1]}, {"supplementary": [1]}]))
    if draw(st.booleans()):
        values[:, 5] = np.resize(draw(st.sampled_from([[1, 2, 3], [0.5, 1.25]])), 260)
        options["weights"] = 5
    if draw(st.booleans()):
        values[[7, 150, 233, 245], [0, 3, 4, 0]] = np.nan
        options["center"] = True  # without centring, the estimates take thousands of rounds
    options["changes"] = draw(st.sampled_from([None, None, "diff", "log"]))
    options["steps"] = draw(st.sampled_from([None, None, ["log"], ["size-factors", "sqrt"], ["length", "top:3"]]))
    if options["steps"] and "top:3" in options["steps"]:
        options["n_components"] = 1
    return values[:240], values[240:], options


def by_name(options):
    def named(at):
        return [NAMES[position] for position in at] if isinstance(at, list) else NAMES[at]

    return options | {
        key: named(options[key]) for key in options.keys() & {"columns", "exclude", "supplementary", "weights"}
    }


def answers(model, new):
    judged = el.outliers(model, new)
    found = (model.transform(new), model.reconstruct(new), judged[["t2", "q", "t2_limit", "q_limit"]])
    return [model.variance, model.directions, *(np.asarray(dask.compute(part)[0]) for part in found)]


@settings(max_examples=25)
@given(analyses())
def test_every_route_gives_the_same_answer(analysis):
    train, new, options = analysis
    frame, new_frame, named = pd.DataFrame(train, columns=NAMES), pd.DataFrame(new, columns=NAMES), by_name(options)
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(), dask.config.set(scheduler="sync"):
        warnings.filterwarnings("ignore", "Rows with gaps were left out")
        csv, new_csv, npy, saved = (Path(name) / file for file in ("t.csv", "n.csv", "t.npy", "m.pca"))
        frame.to_csv(csv, index=False)
        new_frame.to_csv(new_csv, index=False)
        np.save(npy, train)

        model = el.fit(train, **options)
        model.save(saved)
        routes = {
            "saved": answers(el.load(saved), new),
            "frame": answers(el.fit(frame, **named), new_frame),
            "loaded file": answers(el.fit(csv, **named), new_csv),
        }
        if not options["changes"]:
            routes["Dask array"] = answers(
                el.fit(da.from_array(train, (100, 6)), **options), da.from_array(new, (7, 6))
            )
            routes["Dask frame"] = answers(el.fit(dd.from_pandas(frame, 3), **named), dd.from_pandas(new_frame, 2))
        with small_batches():
            routes["streamed file"] = answers(el.fit(csv, **named), new_csv)
            routes["streamed array file"] = answers(el.fit(npy, **options), new)
            routes["large array"] = answers(el.fit(train, **options), new)
        for route, found in routes.items():
            for actual, expected in zip(found, answers(model, new), strict=True):
                np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-7, err_msg=route)


def dated_routes(tmp_path, values):
    """The same dated rows, fitted from a frame, two differently named files and Dask."""
    frame = pd.DataFrame(values, pd.date_range("2020-01-01", periods=len(values), name="date"), NAMES)
    for name in ("one.csv", "other name.csv"):
        frame.to_csv(tmp_path / name)
    yield el.fit(frame, 2)
    yield el.fit(tmp_path / "one.csv", 2)
    yield el.fit(dd.from_pandas(frame, 3), 2)
    with small_batches():
        yield el.fit(tmp_path / "other name.csv", 2)


@pytest.mark.parametrize("max_rows", [100, 1000])
def test_samples_and_the_bootstrap_do_not_depend_on_the_route(tmp_path, max_rows):
    models = dated_routes(tmp_path, np.repeat(factor_data(60, 6), 10, axis=0))
    first, *others = (el.stability(model, draws=20, max_rows=max_rows) for model in models)
    assert "blocks of" in first.notes[0].message
    if max_rows == 1000:  # each row stands ten times over, and a block must span that
        assert int(first.notes[0].message.split("blocks of ")[1].split()[0]) >= 10
    for other in others:
        np.testing.assert_allclose(other.loadings, first.loadings, atol=1e-9)
        assert other.notes == first.notes


def test_figures_and_summaries_do_not_depend_on_the_route(tmp_path, monkeypatch):
    monkeypatch.setattr("eigenlens._views.shared.sample_rows._POOL_ROWS", 250)
    first, *others = (
        (shown_rows(model).dates, model.summary().partition("rows are outliers")[0][-4:])
        for model in dated_routes(tmp_path, factor_data(600, 6))
    )
    assert 250 < len(first[0]) < 600
    for dates, flagged in others:
        np.testing.assert_array_equal(dates, first[0])
        assert flagged == first[1] != ""


def test_the_limit_for_q_of_wide_streamed_rows_comes_from_rows_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr("eigenlens._model.diagnostics.outlier_limits._MOST_SAMPLED", 20)
    monkeypatch.setattr("eigenlens._model.diagnostics.outlier_limits._FEWEST_SAMPLED", 20)
    frame = pd.DataFrame(factor_data(60, 30)).add_prefix("x")
    frame.to_csv(tmp_path / "wide.csv", index=False)
    with small_batches():
        streamed = el.outliers(el.fit(tmp_path / "wide.csv", 3), frame)
    np.testing.assert_allclose(streamed["q_limit"], el.outliers(el.fit(frame, 3), frame)["q_limit"])


def test_files_of_one_name_in_two_folders_are_two_files(write):
    table = pd.DataFrame(factor_data(60, 3), columns=list("abc")).assign(run=np.tile(np.arange(1, 31), 2))
    paths = [write(table[start : start + 30].to_csv(index=False), f"{start}/data.csv") for start in (0, 30)]
    assert el.fit(paths).columns == list("abc")
    write("a,b,c,run\n1,2,3,1\n4,oops,6,2\n7,8,8,3\n", "30/data.csv")
    with pytest.raises(el.DataError, match=r"30/data\.csv, row 3"):
        el.fit(paths)


def test_rolling_treats_images_as_fit_does():
    images = np.random.default_rng(0).random((40, 3, 3)) * np.arange(1, 10).reshape(3, 3)
    values = by_svd(images.reshape(40, 9))[0]
    assert el.rolling(images, 40, 2).shares.iloc[0].max() == pytest.approx(values[0] / values.sum())


@pytest.mark.parametrize("shape", [(300, 20), (300, 201), (50, 201)])
@pytest.mark.parametrize("center", [False, True])
def test_covariances_are_the_same_at_any_width(shape, center):
    values = factor_data(*shape) + 10
    about = values[:, :3] - values[:, :3].mean(axis=0) * center
    figure = el.plots.covariance(el.fit(values, 2, center=center, scale=False), columns=[0, 1, 2])
    np.testing.assert_allclose(figure.axes[0].images[0].get_array(), about.T @ about / (len(values) - 1))


@pytest.mark.parametrize("weights", [np.full(500, 10.5), np.tile([0.5, 1.5], 250), np.tile([1.0, 3.0], 250)])
@pytest.mark.parametrize("lazy", [False, True])
def test_partial_fit_carries_on_from_a_weighted_fit(weights, lazy):
    first, second = factor_data(500, 5), 3 * factor_data(500, 5, seed=1)
    pca = el.PCA(2).fit(da.from_array(first, 100) if lazy else first, sample_weight=weights)
    pca.partial_fit(second, sample_weight=np.full(500, 2.0))
    every = np.concatenate([weights, np.full(500, 2.0)])
    count = 1000 if (every % 1).any() else every.sum()
    covariance = np.cov(np.vstack([first, second]).T, aweights=every, ddof=0) * count / (count - 1)
    np.testing.assert_allclose(pca.explained_variance_, np.linalg.eigvalsh(covariance)[::-1][:2])


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("memory", [None, "30kB"])
def test_array_files_in_either_order_and_of_images(tmp_path, order, memory):
    images = np.array(factor_data(200, 12).reshape(200, 3, 4), ">f8", order=order)
    np.save(tmp_path / "images.npy", images)
    with small_batches():
        model = el.fit(tmp_path / "images.npy", 3, memory=memory)
    assert_same_up_to_sign(model.directions, by_svd(images.reshape(200, 12))[1][:, :3])


@pytest.mark.parametrize("shape", [(400_000, 20), (200, 40_000)])
def test_excluding_a_column_does_not_copy_a_large_array(shape):
    values = factor_data(*shape)
    el.fit(values[:50, :10], 2, exclude=[3])  # so that imports are not counted
    tracemalloc.start()
    model = el.fit(values, 2, exclude=[3])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 3
    expected = el.fit(np.delete(values, 3, axis=1), 2)
    np.testing.assert_allclose(model.variance, expected.variance, rtol=1e-10)
    np.testing.assert_allclose(model.scores, expected.scores, atol=1e-8)
