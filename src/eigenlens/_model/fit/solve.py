"""Solving the prepared rows, with their gaps estimated and the core's refusals put in the user's terms."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import HOST, Array, Backend
from eigenlens._core.blocks import Block, Blocks
from eigenlens._core.missing.choose_rank import choose_rank
from eigenlens._core.missing.imputation import Imputer, column_means, impute
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.scaling import (
    OutOfRangeError,
    TooFewRowsError,
    check_count,
    original_starts,
)
from eigenlens._errors import DataError
from eigenlens._model.fit.famd import without_idle_components
from eigenlens._model.fit.robust import with_outliers_set_aside
from eigenlens._model.state import RobustResult
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.sampling import sample
from eigenlens._prepare.rows.solver_blocks import blocks_of, can_be_copied
from eigenlens._text.wording import quoted

# The rank for imputing is chosen on a sample of about this many cells, and no fewer rows than this.
_CHOOSING_CELLS, _FEWEST_CHOOSING_ROWS = 200_000, 200
_ESTIMATED = (
    "{cells:# empty cell|# empty cells} ({share:percent}) {cells:was|were} estimated at rank {rank}, which"
    " overstates the shares; `missing='drop'` leaves {cells:its|their} {rows:# row|# rows} out instead."
)
_MEAN_FILLED = (
    "{cells:# empty cell|# empty cells} ({share:percent}) {cells:was|were} estimated at rank 0, by the column's mean,"
    " since no component did better; `missing='drop'` leaves {cells:its|their} {rows:# row|# rows} out instead."
)


@dataclass(frozen=True)
class Gaps:
    """What tests need to allow for them."""

    means: Imputer
    mean_filled: Decomposition
    overlap: float  # how many times the variance of a correlation grows because gaps lie in the same rows


@dataclass(frozen=True)
class Solution:
    rows: Dataset  # with the weights and notes that solving gave them
    decomposition: Decomposition
    imputer: Imputer | None
    robust_result: RobustResult | None
    gaps: Gaps | None

    def refit(self, request: SolverOptions, count: int | None, imputer: Imputer | None) -> Decomposition:
        """The same rows, solved for this many components, with their gaps filled by `imputer`."""
        blocks = blocks_of(self.rows)
        return solve(blocks if imputer is None else blocks.map(imputer.fill), replace(request, count=count, share=None))


def solve_rows(rows: Dataset, request: SolverOptions, robust: bool, device: Backend | None) -> Solution:
    imputer, robust_result, gaps = None, None, None
    if robust:
        rows, robust_result = with_outliers_set_aside(rows, request)
    blocks = blocks_of(rows, device, in_batches=not rows.missing.absent and not can_be_copied(rows))
    if not rows.missing.absent:
        rows, imputer, gaps = _imputed(rows, blocks, request)
        blocks = blocks.map(imputer.fill)
    decomposition = _solved(rows, blocks, request)
    return Solution(rows.knowing_length(decomposition.scaling.n_rows), decomposition, imputer, robust_result, gaps)


def _solved(rows: Dataset, blocks: Blocks, request: SolverOptions) -> Decomposition:
    head = rows.head
    try:
        decomposition = solve(blocks, request)
    except OutOfRangeError as error:
        raise DataError(f"{head.origin}, column {quoted(head.names[error.args[1]])}: {error}") from None
    except TooFewRowsError as error:
        raise DataError(f"{head.origin}: {error}" if rows.source.paths else str(error)) from None
    if not decomposition.rank:
        raise DataError(f"{head.origin}: all rows are equal, so there is no variance to analyse.")
    return without_idle_components(decomposition)


def _imputed(rows: Dataset, blocks: Blocks, request: SolverOptions) -> tuple[Dataset, Imputer, Gaps]:
    counts = rows.missing.counts
    assert counts is not None
    width = len(counts.gaps)
    check_count(counts.n_rows, np.inf, request.ddof)
    request.most(counts.n_rows, width)
    start = column_means(blocks)
    some = sample(rows.knowing_length(counts.n_rows), max(_CHOOSING_CELLS // width, _FEWEST_CHOOSING_ROWS))
    if request.count is not None and request.count < min(width - len(request.categories), counts.n_rows - 1):
        rank = request.count
    else:
        rank = choose_rank(Block(some.values, rows.weights_of(some), HOST), request, start)
    gaps = counts.gaps[original_starts(width, request.categories)]
    outcome, cells = impute(blocks, request, rank, start), int(gaps.sum())
    rows = rows.noting(
        "imputed",
        _ESTIMATED if rank else _MEAN_FILLED,
        cells=cells,
        share=cells / counts.n_rows / len(gaps),
        rank=rank,
        rows=counts.n_incomplete,
    )
    if not outcome.converged:
        rows = rows.noting(
            "not_converged",
            "The estimates of the gaps did not converge in {rounds:count} rounds. Keep fewer components, or exclude the"
            " emptiest columns.",
            rounds=outcome.rounds,
        )
    mean_filled = _solved(rows, blocks.map(start.fill), request)
    return rows, outcome.imputer, Gaps(start, mean_filled, _overlap(~np.isnan(some.values)))


def _overlap(known: Array) -> float:
    """The mean, over pairs of columns, of the share of rows that have both, over the product of their own shares."""
    shares = known.mean(axis=0)
    parts, width = known[:, shares > 0] / shares[shares > 0], int(np.count_nonzero(shares))
    return max(float((parts.sum(axis=1) ** 2 - (parts**2).sum(axis=1)).mean()) / max(width * (width - 1), 1), 1.0)
