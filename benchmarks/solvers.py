"""Fits of simulated arrays in memory, beside scikit-learn."""

import pickle
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sparse
from measure import duration, header, in_fresh_process, interleaved, megabytes, row
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workloads import WORKLOADS, Workload, exact_eigenvalues, for_peer, simulate, size_of, worst_error

import eigenlens as el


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


def _corner(values: Any, rows: int, columns: int) -> Any:
    part = getattr(values, "iloc", values)[:rows, :columns]
    return np.ascontiguousarray(part) if isinstance(part, np.ndarray) else part


def _loaded(fit: Callable[..., Any], work: Workload, path: Path, scale: bool) -> Callable[[], None]:
    values = pickle.loads(path.read_bytes())
    fit(replace(work, count=2), _corner(values, 300, 300), scale)  # so that imports are not counted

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
    size = size_of(values)
    cells, short, count = work.rows * work.columns, min(work.rows, work.columns), work.count or work.columns
    if solver == "lanczos":
        return passes(work, values) * size / bandwidth
    if sparse.issparse(values):
        return max(size / bandwidth, (np.diff(values.indptr) ** 2.0).sum() / rates["float64"])
    crossing = cells * short / rates["float32" if work.kind in ("float32", "float16", "uint8") else "float64"]
    return max(size / bandwidth, crossing + (2 * cells * count / rates["float64"] if solver == "gram" else 0))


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
    chosen = [work for work in WORKLOADS.values() if work.name in names]
    details = []
    header("Workload", "Scaled", "eigenlens", "scikit-learn", "Ratio", "Our error", "Their error")
    for work in chosen:
        values = simulate(work)
        converted = for_peer(work, values)
        for scale in (False, True) if work.also_scaled else (False,):
            calls = 200 if work.name == "small" else 1
            (us, them), (model, found) = interleaved(
                [partial(ours, work, values, scale), partial(theirs, work, converted, scale)], calls=calls
            )
            ours_found = model if work.name == "small" else model.variance["eigenvalue"]
            exact = exact_eigenvalues(values, scale, len(found))
            errors = (worst_error(eigenvalues, exact) for eigenvalues in (ours_found, found))
            row(
                work.name,
                "yes" if scale else "no",
                duration(us),
                duration(them),
                f"{them / us:.2f}x",
                *errors,
            )
            if not scale and not quick:
                details.append(_details(work, values, us, "covariance" if work.name == "small" else model.solver.name))
    if details:
        header(
            "Workload",
            "Solver",
            "fit_transform",
            "transform",
            "Time / floor",
            "Data",
            "Our extra memory",
            "Theirs",
            "A tenth of the size",
        )
        for cells in details:
            row(*cells)


def _details(work: Workload, values: Any, seconds: float, solver: str) -> list[str]:
    converted, calls = for_peer(work, values), 200 if work.name == "small" else 1
    rivals = [lambda: el.PCA(work.count).fit_transform(values), lambda: peer(work, False).fit_transform(converted)]
    (us, them), _ = interleaved(rivals, 4, calls)
    scoring = ""
    if work.kind == "float32":
        model, fitted = ours(work, values, False), peer(work, False).fit(values)
        (own, other), _ = interleaved([lambda: model.transform(values, "float32"), lambda: fitted.transform(values)], 4)
        scoring = f"{other / own:.2f}x"
    size = size_of(values)
    memory = [extra_memory(ours, work, values, False), extra_memory(theirs, work, converted, False)]
    rows, columns = work.rows, work.columns
    tenth = _corner(values, rows // 10, columns) if rows >= columns else _corner(values, rows, columns // 10)
    (small,), _ = interleaved([lambda: ours(work, tenth, False)], 1)
    return [
        work.name,
        solver,
        f"{them / us:.2f}x",
        scoring,
        f"{seconds / floor(work, values, solver):,.1f}",
        megabytes(size),
        f"{megabytes(memory[0])} ({100 * memory[0] / size:.1f} %)" if size > 1e6 else megabytes(memory[0]),
        megabytes(memory[1]),
        f"{duration(small)}, {megabytes(extra_memory(ours, work, tenth, False))}",
    ]
