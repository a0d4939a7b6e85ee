"""How much the shares and loadings would change with another sample."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.solvers.solve import solve
from eigenlens._errors import DataError
from eigenlens._model.changes import DATE
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import component_names
from eigenlens._text.notes import Note

_MOST_ROWS = 20_000
_FEWEST_ROWS = 8


@dataclass(frozen=True)
class Stability:
    shares: pd.DataFrame  # `share`, `low` and `high` by component
    loadings: pd.DataFrame  # `loading`, `low` and `high` by (component, column)
    level: float
    notes: tuple[Note, ...]


def stability(
    model: Model, *, draws: int = 500, level: float = 0.95, seed: int = 0, max_rows: int = _MOST_ROWS
) -> Stability:
    """Bootstrap intervals for the kept shares and loadings.

    Each draw's components are matched to the model's and given their signs. Dated rows are drawn in blocks, which
    keeps their dependence. Beyond `max_rows`, a sample is resampled and the intervals narrowed to the full size.
    """
    state, rng = state_of(model), np.random.default_rng(seed)
    if not 0 < level < 1 or not isinstance(draws, int) or draws < 20:
        raise DataError("stability needs a level between 0 and 1, and at least 20 draws.")
    sample, n_rows = state.sample(max_rows), state.fitted.scaling.n_rows
    if len(sample) < _FEWEST_ROWS:
        raise DataError(f"Bootstrap intervals are undefined for fewer than {_FEWEST_ROWS} rows.")
    dated = DATE in sample.others and len(sample) == n_rows
    sample = sample.take(np.argsort(sample.others[DATE], kind="stable")) if dated else sample
    weights, count = state.rows().weights_of(sample), min(state.kept, state.fitted.rank)
    # Two spare components, since a kept one may change places with its neighbour.
    request = replace(
        state.request, count=min(count + 2, *sample.values.shape), share=None, scale=state.fitted.scaling.scaled
    )
    reference, block = state.fitted.vectors[:, :count], round(len(sample) ** (1 / 3)) if dated else 1

    def measured(drawn: Array) -> Array:
        return _matched(solve(Blocks.of(sample.values, drawn), request), reference)

    def draw() -> Array:
        if dated or (weights % 1).any():
            return weights * _repeats(len(sample), block, rng)
        return rng.multinomial(int(weights.sum()), weights / weights.sum()).astype(
            np.float64
        )  # as if rows were repeated

    estimate = _matched(state.fitted, reference)
    centre = estimate if len(sample) == n_rows else measured(weights)
    results = np.array([measured(draw()) for _ in range(draws)])
    low, high = (
        estimate
        + (np.quantile(results, [(1 - level) / 2, (1 + level) / 2], axis=0) - centre) * (len(sample) / n_rows) ** 0.5
    )

    notes = [
        Note(
            "bootstrap",
            f"{100 * level:g} % intervals from {draws:,} draws of "
            + (f"blocks of {block} consecutive rows." if dated else "single rows."),
        )
    ]
    if len(sample) < n_rows:
        notes.append(
            Note(
                "sampled",
                f"The draws came from a sample of {len(sample):,} rows, taken as independent; the intervals are"
                f" narrowed to all {n_rows:,}.",
            )
        )
    names = component_names(count)
    index = pd.MultiIndex.from_product([names, state.column_index().to_flat_index()], names=["component", "column"])
    shares = pd.DataFrame({"share": estimate[0], "low": low[0], "high": high[0]}, names)
    loadings = pd.DataFrame(
        {"loading": estimate[1:].T.ravel(), "low": low[1:].T.ravel(), "high": high[1:].T.ravel()}, index
    )
    return Stability(shares, loadings, level, tuple(notes))


def _repeats(n_rows: int, block: int, rng: np.random.Generator) -> Array:
    """How often each row is drawn. Blocks wrap round, so that the first and last rows are as likely as any."""
    rows = (rng.integers(0, n_rows, -(-n_rows // block))[:, None] + np.arange(block)).ravel()[:n_rows] % n_rows
    return np.bincount(rows, minlength=n_rows).astype(np.float64)


def _matched(fitted: Decomposition, reference: Array) -> Array:
    """The shares, with the loadings beneath them, of the components most like those of `reference`."""
    from scipy.optimize import linear_sum_assignment

    overlap = reference.T @ fitted.vectors
    ours, theirs = linear_sum_assignment(np.abs(overlap), maximize=True)
    values = fitted.values[theirs]
    return np.vstack(
        [
            values / (fitted.total or 1.0),
            fitted.vectors[:, theirs] * np.copysign(np.sqrt(values), overlap[ours, theirs]),
        ]
    )
