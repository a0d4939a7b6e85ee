"""How much the shares and loadings would change with another sample."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens._analysis.components.resampling import scheme_for
from eigenlens._arguments import check_count, check_probability
from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.matching import best_matches
from eigenlens._errors import DataError
from eigenlens._model.model import Model, fitted_rows_of, state_of
from eigenlens._model.state import FittedState, component_names
from eigenlens._prepare.rows import sampling
from eigenlens._table.table import Table
from eigenlens._text.notes import Note

_MOST_ROWS = 20_000
_FEWEST_ROWS = 8
_FEWEST_DRAWS = 20
_COMPLETIONS = 20
_NOTABLE_BIAS = 0.1


@dataclass(frozen=True)
class Stability:
    """What `stability` gives: the `shares` and `loadings`, each with the `low` and `high` ends of its interval."""

    shares: pd.DataFrame  # `share`, `low` and `high` by component
    loadings: pd.DataFrame  # `loading`, `low` and `high` by (component, column)
    level: float
    notes: tuple[Note, ...]


def stability(
    model: Model, *, draws: int = 500, level: float = 0.95, seed: int = 0, max_rows: int = _MOST_ROWS
) -> Stability:
    """Bootstrap intervals for the kept shares and loadings.

    Each draw's components are matched to the model's and given their signs. A subject's rows are drawn together, and
    a series in blocks as long as its memory. Beyond `max_rows`, a sample is resampled and the intervals narrowed to
    the full size.
    """
    from scipy.special import ndtri, stdtrit

    fit, rng = state_of(model), sampling.seeded(seed)
    check_probability(level, "level", 0.95)
    check_count(draws, "draws", _FEWEST_DRAWS)
    check_count(max_rows, "max_rows", _FEWEST_ROWS)
    rows, n_rows = fitted_rows_of(model), fit.scaling.n_rows
    sample = sampling.sample(rows, max_rows).by_date()
    if len(sample) < _FEWEST_ROWS:
        raise DataError(f"Bootstrap intervals are undefined for fewer than {_FEWEST_ROWS} rows.")
    weights, count = rows.weights_of(sample), min(fit.kept, fit.rank)
    scheme, completed = scheme_for(model, sample, weights), _completion(fit, sample, weights, rng)
    # Two spare components, since a kept one may change places with its neighbour.
    request, reference = fit.refit_options(min(count + 2, *sample.values.shape)), fit.directions[:, :count]

    def measured(drawn: Array) -> Array:
        return _matched(solve(Blocks.of(completed(), drawn), request), reference)

    estimate, gaps = _matched(fit.decomposition, reference), float(sample.estimated_cells.mean())
    centre = np.mean([measured(weights) for _ in range(_COMPLETIONS if gaps else 1)], axis=0)
    results = np.array([measured(scheme.draw(rng)) for _ in range(draws)])
    tails, mean = [(1 - level) / 2, (1 + level) / 2], results.mean(axis=0)
    # Percentiles are too close when there are few units, as normal limits are beside Student's (Hesterberg, 2015).
    widening = scheme.widening * stdtrit(scheme.freedom, tails[1]) / ndtri(tails[1]) / (1 - gaps) ** 0.5
    # A draw overstates a share about as much as the rows do, so that is taken off. Loadings keep their percentiles.
    bias = (mean - centre) * scheme.narrowing**2
    bias[0] *= -1
    middle = (centre if len(sample) == n_rows else estimate) + bias
    low, high = middle + (np.quantile(results, tails, axis=0, method="weibull") - mean) * widening * scheme.narrowing
    low, high = np.minimum(low, estimate), np.maximum(high, estimate)
    low[0], high[0] = low[0].clip(0, None), high[0].clip(None, max(estimate[0].max(), 1.0))

    template = "{level:exact percent} intervals from {draws:count} draws of {drawn}."
    notes = [Note("bootstrap", template, level=level, draws=draws, drawn=scheme.units)]
    if len(sample) < n_rows:
        template = (
            "The draws came from a sample of {sampled:count} rows; the intervals are narrowed to all {rows:count}."
        )
        notes.append(Note("sampled", template, sampled=len(sample), rows=n_rows))
    if gaps:
        notes.append(Note("estimated_cells", "Each draw adds to an estimated cell an error of the usual size."))
    if -bias[0, 0] > _NOTABLE_BIAS * estimate[0, 0]:
        notes.append(Note("biased_shares", "So few rows overstate the first shares, and the intervals allow for that."))
    if (clear := fit.evidence.n_significant) < count and not fit.evidence.at_least:
        template = "From PC{first} on, the components do not stand clear of chance, and their intervals say little."
        notes.append(Note("noise_intervals", template, first=clear + 1))
    names = component_names(count)
    index = pd.MultiIndex.from_product([names, fit.column_index().to_flat_index()], names=["component", "column"])
    shares = pd.DataFrame({"share": estimate[0], "low": low[0], "high": high[0]}, names)
    loadings = pd.DataFrame(
        {"loading": estimate[1:].T.ravel(), "low": low[1:].T.ravel(), "high": high[1:].T.ravel()}, index
    )
    return Stability(shares, loadings, level, tuple(notes))


def _completion(fit: FittedState, sample: Table, weights: Array, rng: np.random.Generator) -> Callable[[], Array]:
    """It gives the rows with a fresh error in each estimated cell, since bare estimates lie too near the components."""
    gaps, imputer = sample.estimated_cells, fit.imputer
    if imputer is None or not gaps.any():
        return lambda: sample.values
    standardised, basis = (sample.values - imputer.centre) / imputer.scale, imputer.basis
    errors = (standardised - standardised @ basis @ basis.T) / np.maximum(1 - (basis**2).sum(axis=1), 1e-6)
    known = weights[:, None] * ~gaps
    sizes = imputer.scale * np.sqrt((known * errors**2).sum(axis=0) / np.maximum(known.sum(axis=0), 1e-300))
    return lambda: sample.values + gaps * sizes * rng.standard_normal(gaps.shape)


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
