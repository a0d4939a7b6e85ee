"""Data that changes under a model gives an error or the fitted numbers, and never others. A fit can always be saved."""

import os

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sparse
from PIL import Image
from support import factor_data

import eigenlens as el
from eigenlens._sources.source import progress

CHANGED = "has changed"


def grouped_file(tmp_path, rows=2000, seed=0):
    table = pd.DataFrame(factor_data(rows, 4, seed=seed).round(3), columns=list("abcd"))
    table.assign(site=np.resize(["x", "y"], rows)).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def test_a_small_array_is_copied(tmp_path):
    values = factor_data(40, 30)
    untouched, model = el.fit(values.copy(), 3), el.fit(values, 3)
    values[:] = factor_data(40, 30, seed=1)
    np.testing.assert_array_equal(model.scores, untouched.scores)
    for fit, name in ((model, "a.pca"), (untouched, "b.pca")):
        fit.save(tmp_path / name)
    assert (tmp_path / "a.pca").read_bytes() == (tmp_path / "b.pca").read_bytes()


def one_cell(values):
    values[12_345, 3] += 1


def shuffled(values):
    np.random.default_rng(0).shuffle(values)


def a_gap(values):
    values[12_345, 3] = np.nan


def rescaled(values):
    values *= 1.001


@pytest.mark.parametrize("change", [one_cell, shuffled, a_gap, rescaled])
@pytest.mark.parametrize("options", [{}, {"exclude": [1]}, {"center": False}])
def test_a_large_array_is_watched(change, options):
    values = factor_data(100_000, 8) + 1e6 * options.get("center", True)
    model = el.fit(values, 2, **options)
    assert len(model.scores) == len(values)
    change(values)
    for use in (lambda: model.scores, lambda: el.outliers(model), lambda: el.plots.scores(model)):
        with pytest.raises(el.DataError, match=CHANGED):
            use()


@pytest.mark.parametrize("kind", ["float32", "gaps", "weights", "sparse", "frame", "wide", "dask"])
def test_every_kind_of_large_data_is_watched_without_false_alarms(kind):
    values, options = factor_data(*((100, 8000) if kind == "wide" else (100_000, 8))), {}
    if kind == "gaps":
        values[::9, 2] = np.nan
    elif kind == "weights":
        options = {"weights": np.linspace(0.1, 2, len(values))}
    values = values.astype(np.float32) + 50 if kind == "float32" else values
    wrap = {"sparse": sparse.csr_array, "frame": lambda rows: pd.DataFrame(rows, copy=False)}.get(kind, np.asarray)
    data = da.zeros(values.shape).map_blocks(lambda _: values, dtype=float) if kind == "dask" else wrap(values)
    model = el.fit(data, 2, **options)
    assert len(el.reconstruction_error(model, n_components=2)) == 2
    (data.data if kind == "sparse" else values)[:50] *= 30
    with pytest.raises(el.DataError, match=CHANGED):
        el.reconstruction_error(model)


def test_a_model_whose_large_array_changed_is_saved_without_what_needed_the_rows(tmp_path):
    values = factor_data(100, 8000)
    model, new = el.fit(values, 3), values[:2].copy()
    values[:] = 0
    with pytest.warns(UserWarning, match="saved without the limit for Q"):
        model.save(tmp_path / "m.pca")
    loaded = el.load(tmp_path / "m.pca")
    np.testing.assert_allclose(loaded.transform(new), model.transform(new))
    judged = el.outliers(loaded, new)
    assert judged["q_limit"].isna().all()
    assert "had changed or gone when the model was saved" in " ".join(judged.attrs["notes"])


def test_a_model_is_saved_after_its_file_is_gone(tmp_path):
    path = grouped_file(tmp_path)
    asked, unasked = (el.fit(path, 2, memory="400kB") for _ in range(2))
    summary = asked.summary()
    path.unlink()
    asked.save(tmp_path / "whole.pca")
    assert el.load(tmp_path / "whole.pca").summary() == summary
    with pytest.warns(UserWarning, match="saved without its groups"):
        unasked.save(tmp_path / "part.pca")
    loaded = el.load(tmp_path / "part.pca")
    np.testing.assert_array_equal(loaded.directions, unasked.directions)
    assert "2,000 rows" in loaded.summary()
    with pytest.raises(el.DataError, match="saved without its groups"):
        el.describe_groups(loaded)


def test_a_report_does_not_hide_a_changed_file(tmp_path):
    model = el.fit(grouped_file(tmp_path), 2, memory="400kB")
    model.summary(), el.plots.scores(model)
    grouped_file(tmp_path, 2100)
    with pytest.raises(el.DataError, match=CHANGED):
        el.report(model, tmp_path / "r.html")
    assert not (tmp_path / "r.html").exists()


@pytest.mark.parametrize(
    ("shape", "memory"), [((5000, 4), "800kB"), ((40, 20_000), "20MB")], ids=["streamed", "mapped"]
)
@pytest.mark.parametrize("rows_after", [1.0, 0.1])
def test_a_large_array_file_that_is_written_again(tmp_path, shape, memory, rows_after):
    path = tmp_path / "x.npy"
    np.save(path, factor_data(*shape))
    model, before = el.fit(path, 2, memory=memory), path.stat()
    rows = factor_data(int(rows_after * shape[0]), shape[1], seed=1)
    if os.name == "nt" and shape[1] > shape[0]:  # Windows itself guards a mapped file
        with pytest.raises(OSError):
            np.save(path, rows)
        return
    np.save(path, rows)
    if os.name != "nt":  # where Python sees no time of the last change
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # as `cp -p` would
    with pytest.raises(el.DataError, match=CHANGED):
        _ = model.scores


@pytest.mark.parametrize("name", ["x.npy", "x.csv"])
def test_new_permissions_or_a_new_link_are_no_change(tmp_path, name):
    path, values = tmp_path / name, factor_data(5000, 4)
    np.save(path, values) if name == "x.npy" else np.savetxt(path, values, delimiter=",")
    model = el.fit(path, 2, memory="800kB")
    path.chmod(0o600)
    os.link(path, tmp_path / "backup")
    np.testing.assert_allclose(model.scores, el.fit(values, 2).scores, atol=1e-9)


def test_a_small_file_may_change_once_it_is_read(tmp_path):
    np.save(tmp_path / "x.npy", factor_data(500, 4))
    model = el.fit(tmp_path / "x.npy", 2)
    np.save(tmp_path / "x.npy", np.zeros((3, 3)))
    np.testing.assert_allclose(model.scores, el.fit(factor_data(500, 4), 2).scores)


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_file_that_is_rewritten_during_a_pass(tmp_path, monkeypatch, name):
    monkeypatch.setattr("eigenlens._sources.formats.csv.source._PIECE_BYTES", 20_000)
    monkeypatch.setattr("eigenlens._sources.formats.csv.chunks._FIRST_PIECE", 20_000)
    monkeypatch.setattr("eigenlens._sources.formats.parquet._BATCH_CELLS", 2000)
    path = tmp_path / name

    def write(rows, seed):
        table = pd.DataFrame(factor_data(rows, 4, seed=seed), columns=list("abcd"))
        table.to_csv(path, index=False) if name.endswith("csv") else table.to_parquet(path, row_group_size=500)

    write(5000, 0)
    token = progress.set(lambda _, share: 0.5 < share < 0.7 and write(4000, 1))
    try:
        with pytest.raises(el.DataError, match=CHANGED):
            el.fit(path, memory="400kB")
    finally:
        progress.reset(token)


def test_streamed_images_that_change(tmp_path):
    def save(number, seed):
        pixels = np.random.default_rng(seed).integers(0, 255, (4, 4), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")

    for number in range(700):
        save(number, number)
    model = el.fit(tmp_path, 2, memory="20kB")
    save(5, 1000)
    with pytest.raises(el.DataError, match=r"5\.png has changed"):
        el.reconstruction_error(model)
