"""On a real cluster of worker processes, on loopback."""

import json
import logging
import os
import pickle
import socket
import sys
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import factor_data, with_spectrum

import eigenlens as el

X = factor_data(4000, 8)
UNEVEN = ((1, 0, 1500, 499, 2000), (5, 3))


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=logging.CRITICAL
    )
    with cluster, Client(cluster) as connected:
        yield connected


def assert_same_fit(found, expected, rtol=1e-12):
    assert (found.n_rows, found.n_components) == (expected.n_rows, expected.n_components)
    np.testing.assert_allclose(found.variance, expected.variance, rtol=rtol)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_uneven_empty_and_unknown_chunks(client, offset):
    array = da.from_array(X + offset, UNEVEN)
    assert_same_fit(el.fit(array), el.fit(X + offset))
    assert_same_fit(el.fit(array[array[:, 0] > offset]), el.fit((X + offset)[X[:, 0] + offset > offset]))


def test_results_stay_lazy(client):
    array, local = da.from_array(X, UNEVEN), el.fit(X, 3)
    model = el.fit(array, 3)
    for found, expected in (
        (model.scores, local.scores),
        (model.reconstruct(array), local.reconstruct()),
        (model.residuals(), local.residuals()),
    ):
        assert (type(found), found.shape) == (da.Array, expected.shape)
        np.testing.assert_allclose(found.compute(), expected, atol=1e-10)
    flags = el.outliers(model)
    assert isinstance(flags, dd.DataFrame)
    assert flags.compute()["outlier"].to_dict() == el.outliers(local)["outlier"].to_dict()
    np.testing.assert_allclose(el.PCA(3).fit_transform(array).compute(), el.PCA(3).fit_transform(X), atol=1e-10)


def test_weights_and_the_accuracy_pass(client):
    weights, singular = np.linspace(0.1, 2, 4000), np.geomspace(1, 1e-6, 8)
    assert_same_fit(el.fit(da.from_array(X, UNEVEN), weights=weights), el.fit(X, weights=weights))
    model = el.fit(da.from_array(with_spectrum(4000, 8, singular), UNEVEN), 8, scale=False)
    np.testing.assert_allclose(model.variance["eigenvalue"], singular**2, rtol=1e-9)


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_frames_with_groups_weights_and_gaps(client, missing):
    frame = pd.DataFrame(X, columns=list("abcdefgh")).assign(site=list("xy") * 2000, w=np.arange(4000) % 3)
    frame.loc[2500::50, "c"] = np.nan
    found, expected = (el.fit(data, 3, weights="w", missing=missing) for data in (dd.from_pandas(frame, 3), frame))
    assert_same_fit(found, expected, 1e-12 if missing == "drop" else 1e-9)
    np.testing.assert_allclose(el.describe_groups(found).v_test, el.describe_groups(expected).v_test, atol=1e-7)
    pd.testing.assert_frame_equal(found.scores.compute(), expected.scores, atol=1e-7)


def test_wide_data_uses_distributed_products(client):
    values = factor_data(100, 9000)
    model = el.fit(da.from_array(values, (40, -1)), 3)
    assert model.solver.name == "lanczos"
    assert_same_fit(model, el.fit(values, 3))


def test_no_rows_reach_the_client(client):
    sizes, gather = [], client.get

    def recording(*arguments, **options):
        result = gather(*arguments, **options)
        sizes.append(len(pickle.dumps(result)))
        return result

    with dask.config.set(scheduler=recording):
        el.fit(da.random.default_rng(0).standard_normal((40_000, 8), chunks=(2000, 8)))
    assert 0 < sum(sizes) < 3000


def test_a_worker_stops_in_mid_fit(client, tmp_path):
    marker = str(tmp_path / "stopped")

    def stop_once(block, block_id=None):
        if block_id[0] == 5 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return block

    model = el.fit(da.from_array(X + 1e9, (400, -1)).map_blocks(stop_once, meta=X[:0]))
    assert Path(marker).exists()
    assert_same_fit(model, el.fit(X + 1e9))


def test_what_cannot_run_is_refused(client):
    with pytest.raises(el.DataError, match="cannot run on Dask"):
        el.fit(da.from_array(X), changes="diff")


def test_the_report_works_from_a_sample(tmp_path):
    with dask.config.set(scheduler="threads"):
        el.report(el.fit(da.from_array(factor_data(25_000, 3), (9000, -1))), tmp_path / "r.html")
    assert "of the 25,000 rows" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_command_line_on_a_running_cluster(client, cli, tmp_path):
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    for part in range(4):
        frame.iloc[1000 * part : 1000 * (part + 1)].to_parquet(tmp_path / f"{part}.parquet", index=False)
    files, flags, local = tmp_path / "*.parquet", ("--scheduler", client.scheduler.address), el.fit(frame)
    fitted = cli("fit", files, "--json", "--save", tmp_path / "m.pca", *flags)
    np.testing.assert_allclose(json.loads(fitted.out)["eigenvalues"], local.variance["eigenvalue"], rtol=1e-12)
    assert cli("transform", tmp_path / "m.pca", files, "-o", tmp_path / "scores", *flags).code == 0
    assert len(list((tmp_path / "scores").iterdir())) == 4
    np.testing.assert_allclose(pd.read_parquet(tmp_path / "scores"), local.scores, atol=1e-10)


def test_no_scheduler_and_no_extra(cli, write, monkeypatch):
    path = write("a,b\n1,5\n4,2\n2,2\n")
    monkeypatch.setattr("eigenlens._cli.inputs._CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held by this test, and not listening
        assert (
            "No Dask scheduler answered"
            in cli("fit", path, "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}").err
        )
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "dask extra" in cli("fit", path, "--workers", 1).err
