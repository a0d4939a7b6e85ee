"""Fits of simulated arrays in memory, beside scikit-learn."""

import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sparse
from measure import duration, header, in_fresh_process, interleaved, megabytes, row
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eigenlens as el


@dataclass(frozen=True)
class Workload:
    name: str
    rows: int
    columns: int
    count: int | None
    targets: tuple[float, ...]  # plain, then standardised
    dtype: str = "float64"
    decay: float = 1.0  # eigenvalue j is j to the minus this
    peer_solver: str = "auto"


WORKLOADS = (
    Workload("narrow", 2_000_000, 20, 5, (2, 8)),
    Workload("tall", 500_000, 100, 10, (1.7, 5)),
    Workload("embeddings", 200_000, 768, 64, (1.15, 2.5), "float32"),
    Workload("images", 147, 43_200, 108, (20, 20), "uint8"),
    Workload("wide", 1000, 50_000, 50, (2.5, 4)),
    Workload("square-fast", 5000, 5000, 20, (2,), decay=2, peer_solver="arpack"),
    Workload("square-slow", 5000, 5000, 20, (1.5,), decay=0.1, peer_solver="arpack"),
    Workload("all", 5000, 1000, None, (3, 3)),
    Workload("sparse", 50_000, 20_000, 50, (2,), "sparse"),
    Workload("small", 248, 8, None, (2,)),
)


def simulate(work: Workload) -> Any:
    """Data with a power-law spectrum along random directions, and means a few deviations from zero."""
    rng, size = np.random.default_rng(0), min(work.rows, work.columns)
    if work.dtype == "sparse":
        return sparse.random_array((work.rows, work.columns), density=0.01, format="csr", rng=rng)
    left = rng.standard_normal((work.rows, size))
    if work.rows < 10 * size:
        left = np.linalg.qr(left)[0] * work.rows**0.5
    right = np.linalg.qr(rng.standard_normal((work.columns, size)))[0]
    values = left @ (right * np.arange(1, size + 1) ** (-work.decay / 2)).T
    values /= values[:100].std()
    if work.dtype == "uint8":
        return (128 + 40 * values).clip(0, 255).astype(np.uint8)
    values += rng.uniform(-3, 3, work.columns)
    return values.astype(work.dtype, copy=False)


def exact_eigenvalues(values: Any, scale: bool, count: int) -> Any:
    """Without eigenlens: two-pass centring in float64 and LAPACK, or ARPACK to machine precision for sparse data."""
    n, p = values.shape
    if sparse.issparse(values):
        mean = values.mean(axis=0)
        covariance = LinearOperator((p, p), lambda v: (values.T @ (values @ v) - n * mean * (mean @ v)) / (n - 1))
        return np.sort(eigsh(covariance, count, return_eigenvectors=False))[::-1]
    centred = values - values.mean(axis=0, dtype=np.float64)
    if scale:
        centred /= centred.std(axis=0, ddof=1)
    return np.linalg.eigvalsh(centred.T @ centred if n > p else centred @ centred.T)[::-1][:count] / (n - 1)


def ours(work: Workload, values: Any, scale: bool) -> Any:
    if work.name == "small":
        return el.PCA().fit(values).explained_variance_
    return el.fit(values, work.count or "all", scale=scale)


def peer(work: Workload, scale: bool) -> Any:
    pca = PCA(work.count, svd_solver=work.peer_solver, random_state=0)
    return make_pipeline(StandardScaler(), pca) if scale else pca


def theirs(work: Workload, values: Any, scale: bool) -> Any:
    fitted = peer(work, scale).fit(values)
    # StandardScaler divides by n, and PCA by n - 1.
    return fitted[-1].explained_variance_ * (1 - 1 / work.rows) if scale else fitted.explained_variance_


def _loaded(fit: Callable[..., Any], work: Workload, path: Path, scale: bool) -> Callable[[], None]:
    values = pickle.loads(path.read_bytes())
    fit(replace(work, count=2), values[:300, :300], scale)  # so that imports are not counted

    def job() -> None:
        fit(work, values, scale)

    return job


def extra_memory(fit: Callable[..., Any], work: Workload, values: Any, scale: bool) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "values.pickle"
        path.write_bytes(pickle.dumps(values, protocol=5))
        _, before, peak, _ = in_fresh_process(_loaded, fit, work, path, scale)
    return peak - before


@cache
def machine_rates() -> tuple[float, dict[str, float]]:
    """Bytes read a second, and operations a second in a matrix product of each precision, on all cores."""
    long, square = np.ones((100_000, 1000)), np.ones((3000, 3000))
    single = square.astype(np.float32)
    seconds, _ = interleaved([lambda: long @ long[0], lambda: square @ square, lambda: single @ single], 3)
    return long.nbytes / seconds[0], {"float64": 5.4e10 / seconds[1], "float32": 5.4e10 / seconds[2]}


def floor(work: Workload, values: Any, solver: str) -> float:
    """The least time for the solver's unavoidable products, or for reading the data as often as it must."""
    bandwidth, rates = machine_rates()
    size = values.data.nbytes + values.indices.nbytes if work.dtype == "sparse" else values.nbytes
    cells, short, count = work.rows * work.columns, min(work.rows, work.columns), work.count or work.columns
    if solver == "lanczos":
        return passes(work, values) * size / bandwidth
    operations = cells * short + (2 * cells * count if solver == "gram" else 0)
    return max(size / bandwidth, operations / rates.get(work.dtype, rates["float64"]))


def passes(work: Workload, values: Any) -> int:
    """How often a Lanczos fit reads the data."""
    from unittest.mock import patch

    from eigenlens._core.solvers import lanczos

    build, count = lanczos.covariance_product, [1]

    def counting(*arguments: Any) -> Any:
        product, magnification = build(*arguments)
        return lambda vectors: (count.append(1), product(vectors))[1], magnification

    with patch.object(lanczos, "covariance_product", counting):
        ours(work, values, False)
    return len(count)


def run(names: list[str], quick: bool) -> None:
    chosen = [work for work in WORKLOADS if work.name in names]
    details = []
    header("Workload", "Scaled", "eigenlens", "scikit-learn", "Ratio", "Target", "Our error", "Their error")
    for work in chosen:
        values = simulate(work)
        for scale, target in zip((False, True), work.targets, strict=False):
            calls = 200 if work.name == "small" else 1
            (us, them), (model, found) = interleaved(
                [partial(fit, work, values, scale) for fit in (ours, theirs)], calls=calls
            )
            ours_found = model if work.name == "small" else model.variance["eigenvalue"].to_numpy()[: len(found)]
            exact = exact_eigenvalues(values, scale, len(found))
            errors = (f"{np.abs(eigenvalues / exact - 1).max():.0e}" for eigenvalues in (ours_found, found))
            row(
                work.name,
                "yes" if scale else "no",
                duration(us),
                duration(them),
                f"{them / us:.2f}x",
                f"{target}x",
                *errors,
            )
            if not scale and not quick:
                details.append(_details(work, values, us, "covariance" if work.name == "small" else model.solver.name))
    if details:
        header(
            "Workload",
            "Solver",
            "fit_transform",
            "Time / floor",
            "Data",
            "Our extra memory",
            "Theirs",
            "A tenth of the size",
        )
        for cells in details:
            row(*cells)


def _details(work: Workload, values: Any, seconds: float, solver: str) -> list[str]:
    rivals = [lambda: el.PCA(work.count).fit_transform(values), lambda: peer(work, False).fit_transform(values)]
    (us, them), _ = interleaved(rivals, 4, 200 if work.name == "small" else 1)
    size = values.data.nbytes + values.indices.nbytes if work.dtype == "sparse" else values.nbytes
    memory = [extra_memory(fit, work, values, False) for fit in (ours, theirs)]
    tenth = (
        values[: work.rows // 10]
        if work.rows >= work.columns
        else np.ascontiguousarray(values[:, : work.columns // 10])
    )
    (small,), _ = interleaved([lambda: ours(work, tenth, False)], 1)
    return [
        work.name,
        solver,
        f"{them / us:.2f}x",
        f"{seconds / floor(work, values, solver):,.1f}",
        megabytes(size),
        f"{megabytes(memory[0])} ({100 * memory[0] / size:.1f} %)" if size > 1e6 else megabytes(memory[0]),
        megabytes(memory[1]),
        f"{duration(small)}, {megabytes(extra_memory(ours, work, tenth, False))}",
    ]
