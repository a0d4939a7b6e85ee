"""How much the shares and loadings would change with another sample."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens._arguments import check_count, check_probability
from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.matching import best_matches
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.state import component_names
from eigenlens._prepare.rows import sampling
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

_MOST_ROWS = 20_000
_FEWEST_ROWS = 8
_FEWEST_DRAWS = 20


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
    fit, rng = state_of(model), sampling.seeded(seed)
    check_probability(level, "level", 0.95)
    check_count(draws, "draws", _FEWEST_DRAWS)
    check_count(max_rows, "max_rows", _FEWEST_ROWS)
    rows, n_rows = rows_of(model), fit.scaling.n_rows
    sample = sampling.sample(rows, max_rows)
    if len(sample) < _FEWEST_ROWS:
        raise DataError(f"Bootstrap intervals are undefined for fewer than {_FEWEST_ROWS} rows.")
    dated = sample.dates is not None and len(sample) == n_rows
    sample = sample.by_date() if dated else sample
    weights, count = rows.weights_of(sample), min(fit.kept, fit.rank)
    # Two spare components, since a kept one may change places with its neighbour.
    request = fit.refit_options(min(count + 2, *sample.values.shape))
    reference, block = fit.directions[:, :count], round(len(sample) ** (1 / 3)) if dated else 1

    def measured(drawn: Array) -> Array:
        return _matched(solve(Blocks.of(sample.values, drawn), request), reference)

    def draw() -> Array:
        if dated or (weights % 1).any():
            return weights * _repeats(len(sample), block, rng)
        return rng.multinomial(int(weights.sum()), weights / weights.sum()).astype(
            np.float64
        )  # as if rows were repeated

    estimate = _matched(fit.decomposition, reference)
    centre = estimate if len(sample) == n_rows else measured(weights)
    results = np.array([measured(draw()) for _ in range(draws)])
    low, high = (
        estimate
        + (np.quantile(results, [(1 - level) / 2, (1 + level) / 2], axis=0) - centre) * (len(sample) / n_rows) ** 0.5
    )

    drawn = Message("blocks of {block} consecutive rows", block=block) if dated else Message("single rows")
    template = "{level:exact percent} intervals from {draws:count} draws of {drawn}."
    notes = [Note("bootstrap", template, level=level, draws=draws, drawn=drawn)]
    if len(sample) < n_rows:
        notes.append(
            Note(
                "sampled",
                "The draws came from a sample of {sampled:count} rows, taken as independent; the intervals are narrowed"
                " to all {rows:count}.",
                sampled=len(sample),
                rows=n_rows,
            )
        )
    if fit.imputer is not None:
        notes.append(
            Note("estimated_cells", "Estimated cells are drawn as if measured, so the intervals are too narrow.")
        )
    names = component_names(count)
    index = pd.MultiIndex.from_product([names, fit.column_index().to_flat_index()], names=["component", "column"])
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
    overlap = reference.T @ fitted.vectors
    ours, theirs = np.arange(len(overlap)), best_matches(np.abs(overlap))
    values = fitted.values[theirs]
    return np.vstack(
        [
            values / (fitted.total or 1.0),
            fitted.vectors[:, theirs] * np.copysign(np.sqrt(values), overlap[ours, theirs]),
        ]
    )
