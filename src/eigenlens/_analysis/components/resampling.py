"""Which rows must stay together when some are left out or drawn again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.dependence import common_memory, inflation
from eigenlens._errors import DataError
from eigenlens._model.model import Model, diagnostics_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.subjects import subject_numbers
from eigenlens._table.table import Table
from eigenlens._text.messages import Message

# Undated rows are left out in runs only if each is much like the one before.
_TWIN_CORRELATION = 0.7
_FEWEST_SUBJECTS = 4
_JUDGED_COMPONENTS = 3
_MOST_MISSED = 0.75


def subjects_of(model: Model, table: Table) -> Array | None:
    """Each row's, numbered from 0. None unless there are several."""
    subject = state_of(model).recipe.roles.subject
    numbers = subject_numbers(table, subject) if subject in table.others else None
    return numbers if numbers is not None and numbers.any() else None


def in_series(model: Model) -> bool:
    """Whether neighbouring rows may be alike."""
    fit = state_of(model)
    if fit.evidence.independent:
        return False
    return bool(fit.recipe.roles.dated or fit.evidence.autocorrelation or diagnostics_of(model).autocorrelation)


def folds_of(model: Model, table: Table, count: int, rng: np.random.Generator) -> Array:
    """Each row's fold. A subject lies in one, and a series is cut into runs, or a row's twin would give it away."""
    if (subjects := subjects_of(model, table)) is not None:
        return (rng.permutation(subjects.max() + 1) % count)[subjects]
    fit = state_of(model)
    in_runs = in_series(model) and (fit.recipe.roles.dated or fit.evidence.autocorrelation > _TWIN_CORRELATION)
    places = np.arange(len(table)) if in_runs else rng.permutation(len(table))
    return places * count // len(table)


@dataclass(frozen=True)
class Scheme:
    """How a bootstrap draws the rows."""

    draw: Callable[[np.random.Generator], Array]  # gives each row's weight
    units: Message
    freedom: float  # of the variance that the draws show
    widening: float  # the true standard error over theirs
    narrowing: float  # from the rows that are drawn to all that were fitted


def scheme_for(model: Model, sample: Table, weights: Array) -> Scheme:
    fit, n_rows = state_of(model), len(sample)
    part = n_rows / fit.scaling.n_rows
    if (subjects := subjects_of(model, sample)) is not None:
        count = int(subjects.max()) + 1
        if count < _FEWEST_SUBJECTS:
            raise DataError(f"Bootstrap intervals are undefined for fewer than {_FEWEST_SUBJECTS} subjects.")
        freedom = max(_kish(np.bincount(subjects, weights)) - 1, 1.0)
        # Fewer rows of the same subjects are nearly as good as all.
        repeats, alike = fit.scaling.n_rows / max(fit.evidence.n_subjects, 1) - 1, fit.evidence.intraclass**2
        return Scheme(
            lambda rng: weights * _repeats(count, 1, rng)[subjects],
            Message("whole subjects"),
            freedom,
            (1 + 1 / freedom) ** 0.5,
            (part * (1 + repeats * alike) / (1 + part * repeats * alike)) ** 0.5,
        )
    effective = _kish(weights) if (weights % 1).any() else float(weights.sum())
    if in_series(model):
        return _blocks(fit, sample, weights, min(effective, n_rows))

    def draw(rng: np.random.Generator) -> Array:
        if (weights % 1).any():
            return weights * _repeats(n_rows, 1, rng)
        return rng.multinomial(int(weights.sum()), weights / weights.sum()).astype(np.float64)  # they are repeats

    freedom = max(effective - 1, 1.0)
    return Scheme(draw, Message("single rows"), freedom, (1 + 1 / freedom) ** 0.5, part**0.5)


def _blocks(fit: FittedState, sample: Table, weights: Array, effective: float) -> Scheme:
    """Of the length that suits a first-order series (Carlstein, 1986): here, the products of the leading scores."""
    n_rows, part = len(sample), len(sample) / fit.scaling.n_rows
    scores = fit.projection(min(fit.kept, fit.rank, _JUDGED_COMPONENTS)).scores(sample.values)[weights > 0]
    most = max(inflation(common_memory(score[:, None] - score.mean(), dated=True)) for score in scores.T)
    memory = (most - 1) / (most + 1)
    reach = 2 * memory / (1 - memory**2)
    length = round(max(min(max((1.5 * n_rows * reach**2) ** (1 / 3), 3 * reach), n_rows / 4), n_rows ** (1 / 3)))
    freedom = max(1.5 * effective / length - 1, 1.0)
    # The ends of the blocks cut through some of the dependence, and the draws miss that share of the variance.
    missed = min(reach * (1 - memory**length) / length + length / n_rows, _MOST_MISSED)
    whole = memory**part  # a sample's rows lie farther apart than the fitted ones
    return Scheme(
        lambda rng: weights * _repeats(n_rows, length, rng),
        Message("blocks of {block} consecutive rows", block=length),
        freedom,
        (1 - missed) ** -0.5,
        min(part * (1 + whole) / (1 - whole) / most, 1.0) ** 0.5,
    )


def _kish(weights: Array) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def _repeats(n_rows: int, block: int, rng: np.random.Generator) -> Array:
    """How often each row is drawn. Blocks wrap round, so that the first and last rows are as likely as any."""
    rows = (rng.integers(0, n_rows, -(-n_rows // block))[:, None] + np.arange(block)).ravel()[:n_rows] % n_rows
    return np.bincount(rows, minlength=n_rows).astype(np.float64)
