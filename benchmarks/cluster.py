"""Dask: beside dask-ml on threads, and on a local cluster with more data than memory. Needs dask-ml."""

import logging
import time

import dask
import dask.array as da
import numpy as np
from measure import duration, header, interleaved, row
from workloads import WORKLOADS, exact_eigenvalues, simulate

import eigenlens as el


def run() -> None:
    from dask_ml.decomposition import PCA
    from distributed import Client, LocalCluster

    values = simulate(WORKLOADS["tall"])
    chunked, exact = da.from_array(values, chunks=(50_000, 100), name=False), exact_eigenvalues(values, False, 10)
    with dask.config.set(scheduler="threads"):
        (us, them), (model, peer) = interleaved(
            [lambda: el.fit(chunked, 10, scale=False), lambda: PCA(10, random_state=0).fit(chunked)]
        )
    errors = (
        f"{np.abs(found[:10] / exact - 1).max():.0e}"
        for found in (model.variance["eigenvalue"].to_numpy(), peer.explained_variance_)
    )
    header("Workload", "eigenlens", "dask-ml", "Ratio", "Our error", "Their error")
    row("500,000 x 100, k=10, threads", duration(us), duration(them), f"{them / us:.1f}x", *errors)

    limit, workers = 1_000_000_000, 2
    local = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=limit,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.ERROR,
    )
    with local, Client(local):
        deviations = np.linspace(10, 1, 100)
        large = (
            da.random.default_rng(0).standard_normal((4 * workers * limit // 800, 100), chunks=(100_000, 100))
            * deviations
            + 1e9
        )
        start = time.perf_counter()
        large.sum().compute()
        making = time.perf_counter() - start
        model = el.fit(large, 10, scale=False)
        total = time.perf_counter() - start - making
    off = np.abs(model.variance["eigenvalue"].to_numpy() / deviations**2 - 1).max()
    print(
        f"\n{large.nbytes / 1e9:.0f} GB on {workers} workers limited to {limit / 1e9:.0f} GB each: {duration(total)}"
        f" ({large.nbytes / total / workers / 1e6:.0f} MB/s a worker), of which making the data takes"
        f" {duration(making)}. Eigenvalues are within {off:.1e} of the population's; sampling alone gives about"
        f" {3 * (2 / len(large)) ** 0.5:.1e}."
    )
