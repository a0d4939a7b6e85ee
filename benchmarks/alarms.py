"""How many ordinary new rows exceed a 1 % limit for Q, after a fit of simulated normal data with gaps."""

import numpy as np
from measure import header, row

import eigenlens as el

SEEDS, NEW_ROWS, FACTORS = 6, 3000, 3
# Rows, columns, and components to keep.
SHAPES = ((500, 8, 3), (2000, 20, 3), (500, 20, 2), (500, 20, 6), (60, 200, 3), (40, 500, 3))


def rates(rows: int, columns: int, kept: int, share: float, seed: int) -> list[float]:
    """Of whole new rows, and of new rows with gaps."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((rows + NEW_ROWS, FACTORS)) @ rng.standard_normal((FACTORS, columns))
    values += 0.5 * rng.standard_normal(values.shape)
    gappy = np.where(rng.random(values.shape) < share, np.nan, values)
    model = el.fit(gappy[:rows], kept)
    return [el.outliers(model, new[rows:]).eval("q > q_limit").mean() for new in (values, gappy)]


def run() -> None:
    header("Fit", "10 % gaps, whole rows", "Rows with gaps", "40 % gaps, whole rows", "Rows with gaps")
    for rows, columns, kept in SHAPES:
        found = [np.mean([rates(rows, columns, kept, share, seed) for seed in range(SEEDS)], 0) for share in (0.1, 0.4)]
        row(f"{rows:,} x {columns}, k={kept}", *(f"{100 * rate:.1f} %" for rate in np.ravel(found)))
