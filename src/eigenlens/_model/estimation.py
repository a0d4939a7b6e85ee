"""Solving the prepared rows, with their gaps estimated and the core's refusals put in the user's terms."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import HOST, is_sparse
from eigenlens._core.blocks import Block, Blocks
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, Decomposition, Request
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.gap_rank import choose_rank
from eigenlens._core.statistics.imputation import Imputer, column_means, impute
from eigenlens._core.statistics.scaling import (
    NotFiniteError,
    OutOfRangeError,
    TooFewRowsError,
    check_count,
    original_starts,
)
from eigenlens._errors import DataError
from eigenlens._model.fitted import Trust
from eigenlens._model.mixed import with_categories, without_idle_components
from eigenlens._model.trusting import with_outliers_set_aside
from eigenlens._prepare.cleaning import CLEANING, may_hide_gaps
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.gaps import Census, is_finite
from eigenlens._prepare.learning import Draft, learn
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.row_values import weighted
from eigenlens._prepare.sampling import sample
from eigenlens._text.wording import listed, quoted

# The rank for imputing is chosen on a sample of about this many cells, and no fewer rows than this.
_CHOOSING_CELLS, _FEWEST_CHOOSING_ROWS = 200_000, 200
_ROWS_GLANCED_AT = 64
# From this many rows for each column, the one-pass solver's matrices take under a quarter of the data's memory.
_BATCHED_FROM = 20
# Sparse rows this full and this narrow, as `top` leaves them, are solved in one pass as fast as by Lanczos.
_BATCHED_DENSITY, _WIDEST_BATCHED_SPARSE = 0.05, 3000


@dataclass(frozen=True)
class Estimate:
    recipe: Recipe
    rows: Dataset
    decomposition: Decomposition
    imputer: Imputer | None
    trust: Trust | None


def estimate(draft: Draft, request: Request, robust: bool) -> Estimate:
    """Most data has no gaps, so the fit is tried first and the cells are searched only if a sum is not finite."""
    if not robust and _worth_trying_unsearched(draft):
        try:
            return _estimated(learn(replace(draft, rows=replace(draft.rows, complete=True)), CLEANING), request, robust)
        except NotFiniteError:
            pass
    try:
        return _estimated(learn(draft, CLEANING), request, robust)
    except NotFiniteError:
        raise DataError(
            f"{draft.rows.head.origin} has values too large to square in float64. Change the units."
        ) from None


def _worth_trying_unsearched(draft: Draft) -> bool:
    """Not if a gap could fail to reach the sums, or if one is already in sight."""
    head = draft.rows.head
    glanced = len(head) if draft.rows.held is None else min(len(head), _ROWS_GLANCED_AT)
    return draft.halflife is None and not may_hide_gaps(draft.options) and is_finite(head.values[:glanced, :])


def _estimated(draft: Draft, request: Request, robust: bool) -> Estimate:
    rows, recipe, request = draft.rows, draft.recipe, with_categories(request, draft.recipe)
    census = None if rows.complete else rows.counted().census
    if census is None or not census.gaps.any():
        rows, trust = _weighed(_within_reach(replace(rows, complete=True)), request, robust)
        return Estimate(recipe, rows, _solved(rows, rows.blocks(), request), None, trust)
    if (empty := np.flatnonzero(census.gaps == census.n_rows)).size:
        raise DataError(
            f"{rows.head.origin}: {listed([recipe.columns[at] for at in empty.tolist()])} has no"
            f" {'changes' if recipe.changes else 'values'} to analyse.\nPass --exclude, or leave it out of --columns."
        )
    # Every round is a pass that copies its rows: at once where they fit, which also parses a file only once.
    fits = not rows.distributed and 4 * rows.size <= rows.memory
    rows, trust = _weighed(rows.whole("Estimating gaps") if fits else rows, request, robust)
    blocks = rows.blocks(in_batches=not fits)
    rows, imputer = _imputed(rows, blocks, request, census)
    return Estimate(recipe, rows, _solved(rows, blocks.map(imputer.fill), request), imputer, trust)


def _weighed(rows: Dataset, request: Request, robust: bool) -> tuple[Dataset, Trust | None]:
    if not robust:
        return weighted(rows), None
    trusting, trust = with_outliers_set_aside(weighted(rows), request)
    # A weight that is worked out on each pass would keep the solvers for wide data from reaching the cells.
    return _within_reach(trusting) if rows.complete else trusting, trust


def _within_reach(rows: Dataset) -> Dataset:
    """Rows in memory are prepared a batch at a time, unless a solver of many passes will need them whole."""
    if rows.held is None or rows.is_addressable:
        return rows
    head, width = rows.head, len(rows.head.names)
    if is_sparse(head.values):
        full_enough = head.values.nnz >= _BATCHED_DENSITY * len(head) * width
        one_pass = full_enough and width <= min(len(rows.held), _WIDEST_BATCHED_SPARSE)
    else:
        one_pass = width <= HOLD_ALL_COLUMNS or len(rows.held) >= _BATCHED_FROM * width
    return rows if one_pass or 2 * rows.size > rows.memory else rows.whole("Preparing the rows")


def _solved(rows: Dataset, blocks: Blocks, request: Request) -> Decomposition:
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


def _imputed(rows: Dataset, blocks: Blocks, request: Request, census: Census) -> tuple[Dataset, Imputer]:
    width = len(census.gaps)
    check_count(census.n_rows, np.inf, request.ddof)
    request.most(census.n_rows, width)
    start = column_means(blocks)
    if request.count is not None and request.count < min(width - len(request.categories), census.n_rows - 1):
        rank = request.count
    else:
        some = sample(replace(rows, known_rows=census.n_rows), max(_CHOOSING_CELLS // width, _FEWEST_CHOOSING_ROWS))
        rank = choose_rank(Block(some.values, rows.weights_of(some), HOST), request, start)
    gaps = census.gaps[original_starts(width, request.categories)]
    outcome, cells = impute(blocks, request, rank, start), int(gaps.sum())
    rows = rows.noting(
        "imputed",
        "{cells:# empty cell|# empty cells} ({share:percent}) {cells:was|were} estimated at rank {rank}, which"
        " overstates the shares; --missing drop leaves {cells:its|their} {rows:# row|# rows} out instead.",
        cells=cells,
        share=cells / census.n_rows / len(gaps),
        rank=rank,
        rows=census.n_incomplete,
    )
    if not outcome.converged:
        rows = rows.noting(
            "not_converged",
            "The estimates of the gaps did not converge in {rounds:count} rounds. Keep fewer components, or exclude the"
            " emptiest columns.",
            rounds=outcome.rounds,
        )
    return rows, outcome.imputer
