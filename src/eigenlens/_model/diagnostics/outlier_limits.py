"""Limits for T² and Q, and what they say about the fitted rows as a whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import HOST, Array
from eigenlens._core.blocks import Block
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS
from eigenlens._core.statistics.limits import ResidualLaw, distances, held_out_law, is_tall, t2_limit, tall_law
from eigenlens._model.fitted import Fit, component_names
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.labels import row_labels
from eigenlens._prepare.sampling import sample
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import shown_label

DEFAULT_ALPHA = 0.01
_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 20_000_000, 200, 5000
# The summary screens the rows only where that costs about nothing, and where there are enough to judge.
_SUMMARISED_CELLS, _FEWEST_SCREENED = 2_000_000, 10
# Rows dominate if at most so many, and at most one in twenty, give over half of a variance.
_MOST_DOMINANT, _ROWS_FOR_EACH_DOMINANT = 3, 20
_COMPONENTS_SEARCHED = 10


def has_residuals(fit: Fit) -> bool:
    if len(fit.eigenvalues) > fit.kept:
        return fit.rank > fit.kept
    return fit.rank == fit.kept and fit.decomposition.following > 1e-14 * fit.eigenvalues[0]


def fitted_row_law(fit: Fit, rows: Dataset) -> ResidualLaw | None:
    """None where Q is undefined, since the kept components leave nothing."""
    if not has_residuals(fit):
        return None
    if (law := tall_law(fit.decomposition, fit.request.center)) is not None:
        return law
    some = sample(fit.filled(rows), _sample_size(fit))
    # The floor keeps a sample whose weights are all zero from having no average.
    return ResidualLaw.matching(distances(fit.decomposition, some.values)[1], rows.weights_of(some) + 1e-300)


def new_row_law(fit: Fit, rows: Dataset) -> ResidualLaw | None:
    """Also None where too few rows show how large Q gets."""
    if not has_residuals(fit) or is_tall(fit.decomposition):
        return fitted_row_law(fit, rows)
    filled, n_rows = fit.filled(rows), fit.scaling.n_rows
    block = filled.blocks().whole
    fits_here = 2 * 8 * n_rows * len(fit.columns) <= rows.memory and not rows.distributed
    if block is None and (fits_here or n_rows <= _sample_size(fit)):
        every = sample(filled, n_rows)
        block = Block(every.values, rows.weights_of(every), HOST)
    return fitted_row_law(fit, rows) if block is None else held_out_law(block, fit.decomposition, fit.request)


def _sample_size(fit: Fit) -> int:
    return int(np.clip(_SAMPLED_CELLS // len(fit.columns), _FEWEST_SAMPLED, _MOST_SAMPLED))


def limits(fit: Fit, law: ResidualLaw | None, alpha: float, new: bool) -> tuple[float, float]:
    """What T² and Q of an ordinary row each exceed with probability alpha; NaN where undefined."""
    scaling, count = fit.scaling, min(fit.kept, fit.rank)
    t2 = t2_limit(count, scaling.count, alpha, new) if scaling.count > count else np.nan
    return t2 * scaling.divisor / (scaling.count - 1), np.nan if law is None else law.limit(alpha)


def chance_note(flagged: int, n_rows: int, alpha: float, tests: int) -> Note:
    return Note(
        "outliers",
        "{flagged:count} of {rows:# row|# rows} {flagged:is an outlier|are outliers} at alpha = {alpha:g}; chance alone"
        " would flag about {expected:rough}.",
        flagged=flagged,
        rows=n_rows,
        alpha=alpha,
        expected=n_rows * (1 - (1 - alpha) ** tests),
    )


@dataclass(frozen=True)
class Screening:
    """What is said about the fitted rows, for a table small enough to screen unasked."""

    count: Note | None = None  # of the outliers, against what chance would give
    dominance: tuple[Note, ...] = ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.dominance if self.count is None else (self.count, *self.dominance)


def screen_fitted_rows(fit: Fit, rows: Dataset, law: Callable[[], ResidualLaw | None]) -> Screening:
    n_rows = fit.scaling.n_rows
    if n_rows * len(fit.columns) > _SUMMARISED_CELLS or n_rows < _FEWEST_SCREENED:
        return Screening()
    table = sample(fit.filled(rows), n_rows)
    bounds, (t2, q) = limits(fit, law(), DEFAULT_ALPHA, new=False), distances(fit.decomposition, table.values)
    flagged, tests = int(((t2 > bounds[0]) | (q > bounds[1])).sum()), int(np.isfinite(bounds).sum())
    count = chance_note(flagged, n_rows, DEFAULT_ALPHA, tests) if tests else None
    return Screening(count, tuple(_dominance_notes(fit, table, rows.weights_of(table))))


def _dominance_notes(fit: Fit, table: Table, weights: Array) -> Iterator[Note]:
    if len(table) < _ROWS_FOR_EACH_DOMINANT:
        return
    parts, count = (weights / fit.scaling.divisor)[:, None], min(fit.kept, fit.rank, _COMPONENTS_SEARCHED)
    of_components = parts * fit.projection(count).scores(table.values) ** 2 / fit.eigenvalues[:count]
    if found := _dominance(table, of_components, component_names(count)):
        yield Note("dominant_rows", "{finding} that component.", finding=found)
    if fit.recipe.image_shape is None and len(fit.columns) <= HOLD_ALL_COLUMNS:
        variances = np.where(fit.scaling.variances > 0, fit.scaling.variances, 1.0)
        if found := _dominance(table, parts * fit.scaling.standardise(table.values) ** 2 / variances, fit.columns):
            yield Note("dominant_cells", "{finding} that column's scale.", finding=found)


def _dominance(table: Table, shares: Array, names: Sequence[object]) -> Message | None:
    """`shares` is each row's part in each of the named variances."""
    few = min(_MOST_DOMINANT, len(table) // _ROWS_FOR_EACH_DOMINANT)
    tops = np.sort(shares, axis=0)[::-1][:few].cumsum(axis=0)
    worst = int(tops[-1].argmax())
    if tops[-1, worst] <= 0.5:
        return None
    needed = int(np.argmax(tops[:, worst] > 0.5)) + 1
    return Message(
        "{rows:Row|Rows} {rows:list} {rows:gives|give} {share:whole percent} of the variance of {name}, and so"
        " {rows:dominates|dominate}",
        rows=[shown_label(label) for label in row_labels(table)[np.argsort(-shares[:, worst])[:needed]]],
        share=float(tops[needed - 1, worst]),
        name=names[worst],
    )
