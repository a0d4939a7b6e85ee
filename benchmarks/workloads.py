"""The simulated arrays that are fitted, and their exact eigenvalues."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sparse
from scipy.optimize import brentq
from scipy.sparse.linalg import LinearOperator, eigsh

_CELL_FACTORS, _CELLS_A_BATCH = 30, 1000


@dataclass(frozen=True)
class Workload:
    name: str
    rows: int
    columns: int
    count: int | None
    kind: str = "float64"  # a dtype, or "frame", "sparse" or "cells"
    also_scaled: bool = False
    decay: float = 1.0  # eigenvalue j is j to the minus this
    density: float = 1.0
    peer_solver: str = "auto"
    peer_kind: str | None = None  # what the peer's data is converted to before the clock starts


WORKLOADS = {
    work.name: work
    for work in (
        Workload("thin", 5_000_000, 8, 3, also_scaled=True),
        Workload("narrow", 2_000_000, 20, 5, also_scaled=True),
        Workload("frame", 2_000_000, 20, 5, "frame"),
        Workload("tall", 500_000, 100, 10, also_scaled=True),
        Workload("embeddings", 200_000, 768, 64, "float32", also_scaled=True),
        Workload("embeddings-384", 500_000, 384, 64, "float32"),
        Workload("embeddings-1536", 100_000, 1536, 64, "float32"),
        Workload("embeddings-float16", 200_000, 768, 64, "float16", peer_kind="float32"),
        Workload("middle", 100_000, 500, 20),
        Workload("pixels", 70_000, 784, 50, "uint8", peer_kind="float32"),
        Workload("images", 147, 43_200, 108, "uint8", also_scaled=True),
        Workload("wide", 1000, 50_000, 50, also_scaled=True),
        Workload("square-fast", 5000, 5000, 20, decay=2, peer_solver="arpack"),
        Workload("square-slow", 5000, 5000, 20, decay=0.1, peer_solver="arpack"),
        Workload("all", 5000, 1000, None, also_scaled=True),
        Workload("sparse", 50_000, 20_000, 50, "sparse", density=0.01),
        Workload("cells-tall", 100_000, 2000, 50, "cells", density=0.09),
        Workload("cells-square", 20_000, 15_000, 50, "cells", density=0.06),
        Workload("small", 248, 8, None),
    )
}


def simulate(work: Workload) -> Any:
    """Dense data has a power-law spectrum along random directions, and means a few deviations from zero."""
    rng, size = np.random.default_rng(0), min(work.rows, work.columns)
    if work.kind == "sparse":
        return sparse.random_array((work.rows, work.columns), density=work.density, format="csr", rng=rng)
    if work.kind == "cells":
        return _log_counts(work, rng)
    left = rng.standard_normal((work.rows, size))
    if work.rows < 10 * size:
        left = np.linalg.qr(left)[0] * work.rows**0.5
    right = np.linalg.qr(rng.standard_normal((work.columns, size)))[0]
    values = left @ (right * np.arange(1, size + 1) ** (-work.decay / 2)).T
    values /= values[:100].std()
    if work.kind == "uint8":
        return (128 + 40 * values).clip(0, 255).astype(np.uint8)
    values += rng.uniform(-3, 3, work.columns)
    return pd.DataFrame(np.asfortranarray(values)) if work.kind == "frame" else values.astype(work.kind, copy=False)


def for_peer(work: Workload, values: Any) -> Any:
    return values if work.peer_kind is None else values.astype(work.peer_kind)


def _log_counts(work: Workload, rng: np.random.Generator) -> Any:
    """Single cells: log(1 + Poisson counts) in float32, whose rates have log-normal column means and 30 factors."""
    means = rng.lognormal(0, 1.5, work.columns)
    loadings = (
        0.4 * rng.standard_normal((_CELL_FACTORS, work.columns)) / np.arange(1, _CELL_FACTORS + 1)[:, None] ** 0.5
    )

    def rates() -> Any:
        return means * np.exp(rng.standard_normal((_CELLS_A_BATCH, _CELL_FACTORS)) @ loadings)

    trial = rates()[:100]
    depth = brentq(lambda depth: -np.expm1(-depth * trial).mean() - work.density, 0, 10)
    batches = (np.log1p(rng.poisson(depth * rates()), dtype=np.float32) for _ in range(work.rows // _CELLS_A_BATCH))
    return sparse.vstack(list(map(sparse.csr_array, batches)), format="csr")


def size_of(values: Any) -> int:
    return values.data.nbytes + values.indices.nbytes if sparse.issparse(values) else np.asarray(values).nbytes


def exact_eigenvalues(values: Any, scale: bool, count: int) -> Any:
    """Without eigenlens: two-pass centring in float64 and LAPACK, or ARPACK to machine precision for sparse data."""
    n, p = values.shape
    if sparse.issparse(values):
        values = values.astype(np.float64)
        mean = values.mean(axis=0)
        covariance = LinearOperator((p, p), lambda v: (values.T @ (values @ v) - n * mean * (mean @ v)) / (n - 1))
        return np.sort(eigsh(covariance, count, return_eigenvectors=False))[::-1]
    values = np.asarray(values)
    centred = values - values.mean(axis=0, dtype=np.float64)
    if scale:
        centred /= centred.std(axis=0, ddof=1)
    return np.linalg.eigvalsh(centred.T @ centred if n > p else centred @ centred.T)[::-1][:count] / (n - 1)


def worst_error(found: Any, exact: Any) -> str:
    return f"{np.abs(np.asarray(found)[: len(exact)] / exact - 1).max():.0e}"
