"""How far the ranks of a composite index move with another sample, or another count of components."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._analysis.components.resampling import scheme_for
from eigenlens._analysis.composite.formula import Method
from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.solvers.solve import solve
from eigenlens._errors import DataError
from eigenlens._model.model import Model, fitted_rows_of, rows_of, state_of
from eigenlens._prepare.rows import sampling
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._table.table import Table
from eigenlens._text.messages import Message

_MOST_ROWS, _MOST_CELLS, _FEWEST_SAMPLED = 20_000, 1_000_000, 200
_DRAWS, _FEWEST_ROWS = 200, 8
LEVEL = 0.95
# Scores that differ by less than this share of their range differ by rounding, and are tied.
_TIED = 1e-12


@dataclass(frozen=True)
class RankMoves:
    bounds: Array | None  # (2, rows): the best and worst likely rank of every row, unless a sample was used
    notes: list[Message]


def ranks_of(scores: Array) -> Array:
    """From 1 for the highest. Tied rows share the better rank."""
    order = np.argsort(-scores, kind="stable")
    starts = np.diff(scores[order], prepend=np.inf) < -_TIED * np.ptp(scores)
    ranks = np.empty(len(scores), np.int64)
    ranks[order] = np.maximum.accumulate(np.where(starts, np.arange(1, len(scores) + 1), 0))
    return ranks


def rank_moves(model: Model, method: Method, seed: int) -> RankMoves:
    fit, rows, rng = state_of(model), rows_of(model), sampling.seeded(seed)
    sample = sampling.sample(rows, int(np.clip(_MOST_CELLS // len(fit.columns), _FEWEST_SAMPLED, _MOST_ROWS)))
    centred = np.asarray(sample.values, np.float64) - fit.scaling.centre

    def ranked(fitted: Decomposition, count: int = method.count) -> Array:
        return ranks_of(centred @ replace(method, count=min(count, fitted.rank)).formula(fitted).coefficients)

    ranks, bounds = ranked(fit.decomposition), None
    try:
        units, refits = _refits(model, sample, method.count, rng)
        drawn = np.array([ranked(fitted) for fitted in refits])
        low, high = np.quantile(drawn, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0, method="nearest")
        bounds = np.array([np.minimum(low, ranks), np.maximum(high, ranks)])
        notes = [_by_bootstrap(sample, bounds, units)]
    except DataError:
        notes = [Message("There are too few rows or subjects for the bootstrap to show how far the ranks could move.")]
    for count in (method.count - 1, method.count + 1):
        if 1 <= count <= fit.rank:
            notes.append(_by_count(sample, ranks, ranked(fit.decomposition, count), count))
    if len(sample) == fit.scaling.n_rows:
        return RankMoves(bounds, notes)
    sampled = Message("How far the ranks move was measured within a sample of {rows:count} rows.", rows=len(sample))
    return RankMoves(None, [sampled, *notes])


def _refits(
    model: Model, sample: Table, count: int, rng: np.random.Generator
) -> tuple[Message, Iterator[Decomposition]]:
    if len(sample) < _FEWEST_ROWS:
        raise DataError("Too few rows.")
    dated = sample.by_date()
    scheme, request = (
        scheme_for(model, dated, fitted_rows_of(model).weights_of(dated)),
        state_of(model).refit_options(count),
    )
    return scheme.units, (solve(Blocks.of(dated.values, scheme.draw(rng)), request) for _ in range(_DRAWS))


def _by_bootstrap(sample: Table, bounds: Array, units: Message) -> Message:
    spans = bounds[1] - bounds[0] + 1
    values = {"draws": _DRAWS, "units": units, "level": LEVEL}
    if spans.max() == 1:
        template = (
            "When the weights are found again from {draws} bootstrap draws of {units}, each row keeps its rank in"
            " about {level:exact percent} of them or more."
        )
        return Message(template, **values)
    widest = int(spans.argmax())
    return Message(
        "When the weights are found again from {draws} bootstrap draws of {units}, the {level:exact percent} range of a"
        " typical row's rank covers {span:# place|# places}. The widest is that of {row}, from {low:count} to"
        " {high:count}.",
        **values,
        span=round(float(np.median(spans))),
        row=_named(sample, widest),
        low=int(bounds[0, widest]),
        high=int(bounds[1, widest]),
    )


def _by_count(sample: Table, ranks: Array, others: Array, count: int) -> Message:
    moves = np.abs(others - ranks)
    if not moves.any():
        return Message("With {count:# component|# components} the ranks are the same.", count=count)
    most = int(moves.argmax())
    return Message(
        "With {count:# component|# components}, {moved:count} of the {rows:count} ranks change. The largest move is"
        " that of {row}, from {rank:count} to {other:count}.",
        count=count,
        moved=int(np.count_nonzero(moves)),
        rows=len(ranks),
        row=_named(sample, most),
        rank=int(ranks[most]),
        other=int(others[most]),
    )


def _named(table: Table, row: int) -> Message:
    return Message("row {label:label}" if table.is_numbered else "{label:label}", label=row_labels(table)[row])
