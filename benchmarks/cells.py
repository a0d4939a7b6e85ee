"""The single-cell recipe on simulated counts, beside scanpy; and the cost of steps on dense rows."""

from collections.abc import Callable

import anndata
import numpy as np
import scanpy
from measure import duration, header, in_fresh_process, interleaved, megabytes, row
from scipy import sparse

import eigenlens as el

CELLS, GENES, KINDS = 30_000, 20_000, 60
TOTAL, KEPT_GENES, COMPONENTS = 10_000, 2000, 50
_CELLS_A_BATCH = 500


def simulated_counts() -> anndata.AnnData:
    """Poisson counts of cells of several kinds, sequenced to unequal depths."""
    rng = np.random.default_rng(0)
    profiles = rng.lognormal(0, 1.5, GENES) * rng.lognormal(0, 0.7, (KINDS, GENES))
    profiles /= profiles.sum(axis=1, keepdims=True)
    batches = []
    for _ in range(CELLS // _CELLS_A_BATCH):
        depths = rng.lognormal(np.log(1500), 0.4, (_CELLS_A_BATCH, 1))
        counts = rng.poisson(depths * profiles[rng.integers(KINDS, size=_CELLS_A_BATCH)])
        batches.append(sparse.csr_matrix(counts.astype(np.float32)))
    return anndata.AnnData(sparse.vstack(batches, format="csr"))


def by_eigenlens(cells: anndata.AnnData) -> np.ndarray:
    model = el.fit(cells, COMPONENTS, scale=False, steps=[f"total:{TOTAL}", "log:1", f"top:{KEPT_GENES}"])
    model.scores  # noqa: B018 (scanpy computes them too)
    return model.variance["eigenvalue"].to_numpy()[:COMPONENTS]


def by_scanpy(cells: anndata.AnnData) -> np.ndarray:
    # eigenlens leaves its input as it was, and so must the peer.
    cells = cells.copy()
    scanpy.pp.normalize_total(cells, target_sum=TOTAL)
    scanpy.pp.log1p(cells)
    variances = np.asarray(cells.X.multiply(cells.X).mean(0) - np.square(cells.X.mean(0))).ravel()
    scanpy.pp.pca(cells, COMPONENTS, mask_var=variances >= np.sort(variances)[-KEPT_GENES])
    return np.asarray(cells.uns["pca"]["variance"])


def _warmed_up(analyse: Callable[[anndata.AnnData], np.ndarray]) -> Callable[[], np.ndarray]:
    cells = simulated_counts()
    analyse(cells[:_CELLS_A_BATCH].copy())
    return lambda: analyse(cells)


def _dense_fit(shape: tuple[int, int], steps: list[str]) -> Callable[[], int]:
    data = np.random.default_rng(0).lognormal(size=shape)
    el.fit(data[:50, :50], 5, steps=steps)
    return lambda: el.fit(data, 5, steps=steps).n_rows


def run() -> None:
    cells = simulated_counts()
    seconds, (ours, theirs) = interleaved([lambda: by_eigenlens(cells), lambda: by_scanpy(cells)], seconds=30)
    peaks = [in_fresh_process(_warmed_up, analyse) for analyse in (by_eigenlens, by_scanpy)]
    header("Data", "eigenlens", "scanpy", "Our extra memory", "Theirs", "Largest difference in an eigenvalue")
    row(
        megabytes(cells.X.data.nbytes + cells.X.indices.nbytes),
        duration(seconds[0]),
        f"{duration(seconds[1])} ({seconds[1] / seconds[0]:.2f}x)",
        *(megabytes(peak - before) for _, before, peak, _ in peaks),
        f"{np.abs(theirs / ours - 1).max():.0e}",
    )

    header("Dense rows", "Without steps", "With `total:1`, `log`", "Data", "Extra memory with the steps")
    for shape in ((500_000, 100), (2_000_000, 100), (500, 100_000)):
        plain, (taken, before, peak, _) = (in_fresh_process(_dense_fit, shape, s) for s in ([], ["total:1", "log"]))
        size = 8 * shape[0] * shape[1]
        row(
            f"{shape[0]:,} x {shape[1]:,}",
            duration(plain[0]),
            duration(taken),
            megabytes(size),
            f"{megabytes(peak - before)} ({100 * (peak - before) / size:.0f} %)",
        )
