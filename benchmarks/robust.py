"""A robust fit beside robpy's ROBPCA and scikit-learn's MinCovDet, with a fifth of the rows in a cluster."""

import warnings
from functools import partial

import numpy as np
from measure import duration, header, interleaved, row
from robpy.pca import ROBPCA
from scipy.linalg import subspace_angles
from sklearn.covariance import MinCovDet

import eigenlens as el

COUNT = 5


def contaminated(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The simulated table, and the plane of its sound rows."""
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.standard_normal((columns, COUNT + 1)))[0]
    values = rng.standard_normal((rows, COUNT)) * np.linspace(6, 3, COUNT) @ axes[:, :COUNT].T
    values[: rows // 5] = 12 * axes[:, COUNT]
    return values + 0.5 * rng.standard_normal((rows, columns)), axes[:, :COUNT]


def by_eigenlens(values: np.ndarray, robust: bool = True) -> np.ndarray:
    return el.fit(values, COUNT, scale=False, robust=robust).directions.to_numpy()


def by_robpy(values: np.ndarray) -> np.ndarray:
    return ROBPCA(n_components=COUNT, random_seed=0).fit(values).components_


def by_mincovdet(values: np.ndarray) -> np.ndarray:
    covariance = MinCovDet(support_fraction=0.75, random_state=0).fit(values).covariance_
    return np.linalg.eigh(covariance)[1][:, -COUNT:]


def run() -> None:
    warnings.simplefilter("ignore")
    fits = {
        "eigenlens": by_eigenlens,
        "robpy": by_robpy,
        "MinCovDet": by_mincovdet,
        "eigenlens, not robust": partial(by_eigenlens, robust=False),
    }
    header("Table", "Fit", "Time", "Against ours", "Angle to the true plane")
    for rows, columns, names in ((10_000, 50, fits), (1_000_000, 50, ("eigenlens", "eigenlens, not robust"))):
        values, plane = contaminated(rows, columns)
        times, planes = interleaved([partial(fits[name], values) for name in names])
        for name, seconds, found in zip(names, times, planes, strict=True):
            angle = np.degrees(subspace_angles(found, plane).max())
            row(f"{rows:,} x {columns}", name, duration(seconds), f"{seconds / times[0]:.3g}x", f"{angle:.1f}°")
