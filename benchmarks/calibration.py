"""How often each test, limit and interval errs on simulated tables, and how often it finds what is there."""

import itertools
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import eigenlens as el

# Rows, columns, and the rows of each subject where rows are repeated.
SHAPES = {"tall": (300, 8, 5), "small": (24, 6, 3), "wide": (24, 100, 3)}
TAILS = ("normal", "heavy")
GAPS = {"complete": 0.0, "gaps": 0.2}
ROWS = ("equal", "weighted", "repeated", "autocorrelated")
LOADING, INTRACLASS, MEMORY, HEAVY_FREEDOM = 0.7, 0.7, 0.8, 5
LEVEL, FAULT, NEW_ROWS, FAULTY, DRAWS = 0.05, 4.0, 100, 5, 100
TABLES = 200

# Each measure of error, with the measure of power that stands beside it.
TESTS = {
    "n_significant": "finds the factor",
    "parallel": "parallel finds it",
    "Bartlett": "Bartlett finds it",
    "group": "finds a group",
    "number": "finds a number",
}
LIMITS = {"T²": "T² finds a row", "Q": "Q finds a row", "robust": "robust finds a row"}
INTERVALS = {"share": "share width", "loading": "loading width"}


@dataclass(frozen=True)
class Cell:
    shape: str
    tails: str
    gaps: str
    rows: str

    def noise(self, rng: np.random.Generator, *size: int) -> np.ndarray:
        if self.tails == "normal":
            return rng.standard_normal(size)
        return rng.standard_t(HEAVY_FREEDOM, size) * (1 - 2 / HEAVY_FREEDOM) ** 0.5

    def columns(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Unrelated, with a variance of 1."""
        n_rows, _, repeats = SHAPES[self.shape]
        values = self.noise(rng, n_rows, count)
        if self.rows == "repeated":
            own = np.repeat(self.noise(rng, n_rows // repeats, count), repeats, axis=0)
            return INTRACLASS**0.5 * own + (1 - INTRACLASS) ** 0.5 * values
        for at in range(1, n_rows if self.rows == "autocorrelated" else 0):
            values[at] = MEMORY * values[at - 1] + (1 - MEMORY**2) ** 0.5 * values[at]
        return values

    def fit(self, rng: np.random.Generator, values: np.ndarray, others: dict | None = None, **options) -> el.Model:
        """Nothing is declared but the weights: subjects and autocorrelation are left to be found."""
        n_rows, _, repeats = SHAPES[self.shape]
        table = pd.DataFrame(np.where(rng.random(values.shape) < GAPS[self.gaps], np.nan, values))
        table.columns = [f"item {at + 1}" for at in range(values.shape[1])]
        options["columns"] = list(table)
        table = table.assign(arm=np.repeat(["first", "second"], n_rows // 2), **(others or {}))
        if self.rows == "repeated":
            table["subject"] = [f"subject {at // repeats}" for at in range(n_rows)]
        if self.rows == "weighted":
            options["weights"] = rng.lognormal(0, 0.8, n_rows)
        return el.fit(table, **options)


CELLS = [Cell(*choice) for choice in itertools.product(SHAPES, TAILS, GAPS, ROWS)]


def with_factor(columns: np.ndarray) -> np.ndarray:
    """The first column becomes a factor of the others."""
    return LOADING * columns[:, :1] + (1 - LOADING**2) ** 0.5 * columns[:, 1:]


def structure_found(model: el.Model) -> list[float]:
    rules = el.choose_components(model)["n_components"]
    found = [model.n_significant > 0, rules["parallel analysis"] > 0, np.nan]
    with suppress(el.DataError):  # it is undefined for wide data
        found[2] = el.adequacy(model).p_value < LEVEL
    return found


def try_unrelated(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    model = cell.fit(rng, cell.columns(rng, SHAPES[cell.shape][1]))
    return dict(zip(TESTS, structure_found(model), strict=False))


def try_one_factor(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    """`arm` and `outside` have nothing to do with it. `side` and `twin` follow it, with as much noise again."""
    _, width, repeats = SHAPES[cell.shape]
    columns, (outside, error) = cell.columns(rng, width + 1), cell.columns(rng, 2).T
    twin = columns[:, 0] + error
    usual = twin.reshape(-1, repeats).mean(axis=1).repeat(repeats) if cell.rows == "repeated" else twin
    others = {"outside": outside, "twin": twin, "side": np.where(usual > np.median(usual), "high", "low")}
    model = cell.fit(rng, with_factor(columns), others, supplementary=["outside", "twin"])
    found = el.associations(model).xs("PC1", level="component")["p_value"] < LEVEL
    return {
        **dict(zip(TESTS.values(), [*structure_found(model), found["side"], found["twin"]], strict=True)),
        "counts too many": model.n_significant > 1,
        "group": found["arm"],
        "number": found["outside"],
        **alarms(model, with_factor(cell.noise(rng, NEW_ROWS, width + 1))),
        **coverage(model),
    }


def alarms(model: el.Model, new: np.ndarray) -> dict[str, float]:
    """A faulty row lies far along the factor, or has a tenth of its cells shifted."""
    shifted = FAULT * (np.arange(new.shape[1]) < max(new.shape[1] // 10, 1))
    rows = pd.DataFrame(np.vstack([new, new[:FAULTY] + FAULT * LOADING, new[:FAULTY] + shifted]), columns=model.columns)
    found = el.outliers(model, rows, alpha=LEVEL)
    t2, q = ((found[name] > found[f"{name}_limit"]).to_numpy() for name in ("t2", "q"))
    return {
        "T²": t2[:NEW_ROWS].mean(),
        "Q": q[:NEW_ROWS].mean(),
        LIMITS["T²"]: t2[NEW_ROWS:-FAULTY].mean(),
        LIMITS["Q"]: q[-FAULTY:].mean(),
    }


def coverage(model: el.Model) -> dict[str, float]:
    found, width = el.stability(model, draws=DRAWS), len(model.columns)
    share, (low, high) = (1 + (width - 1) * LOADING**2) / width, found.shares.loc["PC1", ["low", "high"]]
    loadings = found.loadings.loc["PC1"]
    loading = share**0.5 * np.sign(loadings["loading"].sum())
    return {
        "share": low <= share <= high,
        "loading": ((loadings["low"] <= loading) & (loading <= loadings["high"])).mean(),
        "share width": high - low,
        "loading width": (loadings["high"] - loadings["low"]).mean(),
    }


def try_robust(cell: Cell, rng: np.random.Generator) -> dict[str, float]:
    """The first row has noise added, of four deviations in every cell."""
    values = with_factor(cell.columns(rng, SHAPES[cell.shape][1] + 1))
    values[0] += FAULT * rng.standard_normal(values.shape[1])
    aside = ~el.outliers(cell.fit(rng, values, robust=True))["trusted"].to_numpy()
    return {"robust": aside[1:].mean(), LIMITS["robust"]: aside[0]}


def rates(cell: Cell, tables: int = TABLES, trials: tuple = (try_unrelated, try_one_factor, try_robust)) -> pd.Series:
    found = []
    with threadpool_limits(1):
        for number, trial in enumerate(trials):
            rng = np.random.default_rng([CELLS.index(cell), number])
            count = tables // 5 if trial is try_robust else tables  # it is slow, and judges many rows each time
            found.append(pd.DataFrame([trial(cell, rng) for _ in range(count)], dtype=float).mean())
    return pd.concat(found)


def misses(name: str, rate: float) -> bool:
    if name in INTERVALS:
        return rate < 0.88
    # These two should be rare, and have no level of 5 %.
    return rate > 0.1 or (rate < 0.02 and name not in ("robust", "counts too many"))


def shown(found: pd.Series, name: str, beside: str | None) -> str:
    if np.isnan(found[name]):
        return "undefined"
    rate = f"{100 * found[name]:.1f}"
    rate = f"**{rate}**" if misses(name, found[name]) else rate
    return rate if beside is None else f"{rate} / {100 * found[beside]:.0f}"


def run(tables: int = TABLES) -> None:
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(rates, CELLS, [tables] * len(CELLS)))
    for measures in (TESTS | {"counts too many": None}, LIMITS | INTERVALS):
        print("\n| Table | " + " | ".join(measures) + " |\n|" + "---|" * (len(measures) + 1))
        for cell, found in zip(CELLS, results, strict=True):
            print(
                f"| {', '.join(astuple(cell))} | " + " | ".join(shown(found, *pair) for pair in measures.items()) + " |"
            )
