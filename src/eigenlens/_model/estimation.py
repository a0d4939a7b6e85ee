"""Solving a Dataset, with its gaps estimated and the core's refusals put in the user's terms."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.backend import HOST, Backend, to_host
from eigenlens._core.blocks import Block
from eigenlens._core.solvers.decomposition import Decomposition, Request
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.imputation import Imputer, choose_rank, column_means, impute
from eigenlens._core.statistics.scaling import NotFiniteError, OutOfRangeError, check_count
from eigenlens._errors import DataError
from eigenlens._model.cleaning import clean
from eigenlens._model.dataset import Dataset
from eigenlens._model.gaps import Census, is_finite
from eigenlens._model.recipe import Recipe
from eigenlens._sources.table import concatenate
from eigenlens._text.wording import agreeing, counted, percent, quoted

# The rank for imputing is chosen on a sample of about this many cells.
_CHOOSING_CELLS = 200_000


def estimate(
    dataset: Dataset, recipe: Recipe, request: Request, named: bool, backend: Backend | None
) -> tuple[Decomposition, Dataset, Recipe, Imputer | None]:
    """Most data has no gaps, so the fit is tried first and the cells are searched only if a sum is not finite."""
    head = dataset.head
    if not recipe.changes and is_finite(
        head.values[: min(len(head), 64 if dataset.table is not None else len(head)), :]
    ):
        try:
            dataset = dataset.weighted()
            return _solved(dataset, recipe, request, backend), replace(dataset, complete=True), recipe, None
        except NotFiniteError:
            pass
    dataset, recipe, census = clean(dataset, recipe, named, request.memory)
    dataset, imputer = dataset.weighted(), None
    try:
        if not dataset.complete:
            dataset, imputer = _imputed(dataset, request, census, backend)
        return _solved(dataset, recipe, request, backend, imputer), dataset, recipe, imputer
    except NotFiniteError:
        raise DataError(f"{head.origin} has values too large to square in float64. Change the units.") from None


def _solved(
    dataset: Dataset, recipe: Recipe, request: Request, backend: Backend | None, imputer: Imputer | None = None
) -> Decomposition:
    origin, blocks = dataset.head.origin, dataset.blocks(backend)
    try:
        fitted = solve(blocks if imputer is None else blocks.map(imputer.fill), request)
    except OutOfRangeError as error:
        raise DataError(f"{origin}, column {quoted(recipe.columns[error.args[1]])}: {error}") from None
    except NotFiniteError:
        raise
    except DataError as error:
        raise (
            error if str(error).startswith(origin) or not dataset.source.paths else DataError(f"{origin}: {error}")
        ) from None
    if not fitted.rank:
        raise DataError(f"{origin}: all rows are equal, so there is no variance to analyse.")
    return fitted


def _imputed(dataset: Dataset, request: Request, census: Census, backend: Backend | None) -> tuple[Dataset, Imputer]:
    check_count(census.n_rows, np.inf, request.ddof)
    source, width = dataset.source, len(census.gaps)
    request.most(census.n_rows, width)
    if (
        dataset.table is None
        and source.resident is None
        and not source.distributed
        and 4 * source.size <= request.memory
    ):
        # Every round is a pass, so a file that fits is parsed only once.
        dataset = replace(dataset, table=concatenate(list(dataset.tables())), steps=())
    blocks = dataset.blocks(backend)
    start = column_means(blocks)
    if request.count is not None and request.count < min(width, census.n_rows - 1):
        rank = request.count
    else:
        sample = dataset.sample(max(_CHOOSING_CELLS // width, 200))
        rank = choose_rank(Block(to_host(sample.values), dataset.weights_of(sample), HOST), request, start)
    outcome = impute(blocks, request, rank, start)
    cells = int(census.gaps.sum())
    dataset = dataset.noting(
        "imputed",
        f"{counted(cells, 'empty cell')} ({percent(cells / census.n_rows / width)}) {agreeing(cells, 'was', 'were')} "
        f"estimated at rank {rank}, which overstates the shares; --missing drop leaves "
        f"{agreeing(cells, 'its', 'their')} {counted(census.n_incomplete, 'row')} out instead.",
    )
    if not outcome.converged:
        dataset = dataset.noting(
            "not_converged",
            f"The estimates of the gaps did not converge in {outcome.rounds:,} rounds. Keep fewer components, or"
            " exclude the emptiest columns.",
        )
    return dataset, outcome.imputer
