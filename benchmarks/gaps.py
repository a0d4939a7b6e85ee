"""Tables with gaps: the default fit, which chooses a rank, beside one given that rank; and rolling windows."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import duration, header, interleaved, row
from tasks import factors

import eigenlens as el

TRENDING = Path(__file__).resolve().parents[2] / "shared/faults/files/trending_ragged_gaps.csv"


def with_gaps(values: np.ndarray, share: float) -> np.ndarray:
    return np.where(np.random.default_rng(1).random(values.shape) < share, np.nan, values)


def economic_series(months: int = 730, count: int = 127, drivers: int = 8) -> np.ndarray:
    """Simulated trending series, moved by common random walks and their own slow noise. Five start late."""
    rng = np.random.default_rng(0)
    common = (0.1 + rng.standard_normal((months, drivers))).cumsum(axis=0) / np.arange(1, drivers + 1)
    own = pd.DataFrame(rng.standard_normal((months, count))).ewm(alpha=0.2).mean().to_numpy()
    values = (common @ rng.standard_normal((drivers, count)) + 3 * own) * rng.lognormal(0, 2, count)
    for column, start in enumerate((300, 110, 90, 40, 15)):
        values[:start, column] = np.nan
    return values


def run() -> None:
    tables = {
        "2,000 x 200, 3 factors, 5 % gaps": with_gaps(factors(2000, 200, 3), 0.05),
        "100,000 x 50, 5 factors, 5 % gaps": with_gaps(factors(100_000, 50), 0.05),
        "730 x 127 trending, 8 factors, 0.6 % gaps": economic_series(),
    }
    if TRENDING.exists():
        tables["240 x 48 trending, with ragged starts"] = pd.read_csv(TRENDING, index_col=0)
    header("Table", "Rank chosen", "Converged", "Default fit", "With that rank given", "Ratio")
    for title, values in tables.items():
        notes = {note.code: note.message for note in el.fit(values).notes}
        rank = int(re.findall(r"rank (\d+)", notes["imputed"])[0])
        (chosen, given), _ = interleaved([partial(el.fit, values), partial(el.fit, values, rank)])
        converged = "no" if "not_converged" in notes else "yes"
        row(title, rank, converged, duration(chosen), duration(given), f"{chosen / given:.1f}")

    header("Windows of 250 over 2,000 x 10, k=3", "Without gaps", "With 0.1 %", "With 2 %")
    days = pd.bdate_range("2000-01-03", periods=2000)
    for title, values in {"3 factors": factors(2000, 10, 3), "Noise alone": factors(2000, 10, 0)}.items():
        frames = [pd.DataFrame(with_gaps(values, share), days) for share in (0, 0.001, 0.02)]
        (whole, *others), _ = interleaved([partial(el.rolling, frame, 250) for frame in frames])
        row(title, duration(whole), *(f"{duration(seconds)} ({seconds / whole:.0f} times)" for seconds in others))
