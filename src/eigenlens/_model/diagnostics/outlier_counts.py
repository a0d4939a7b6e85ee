"""What the limits say about the fitted rows as a whole: how many they flag, and whether a few dominate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.limits.heavy_tails import has_heavy_tails
from eigenlens._core.limits.t2_and_q import ResidualLaw, distances, tall_law
from eigenlens._core.missing.limits import GapEffect
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA, Limits, has_residuals, t2_limit_of
from eigenlens._model.state import FittedState, component_names
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.sampling import sample
from eigenlens._prepare.rows.solver_blocks import corner
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, note_of
from eigenlens._text.wording import shown_label

# The summary screens the rows only where that costs about nothing, and where there are enough to judge.
_SUMMARISED_CELLS, _FEWEST_SCREENED = 2_000_000, 10
# The tails of a larger table are judged from its first rows, which takes no pass.
_TAIL_ROWS = 1000
# Later components may consist of a few outliers, or lack the variance of estimated cells.
_TAIL_COMPONENTS = 2
# Rows dominate if at most so many, and at most one in twenty, give over half of a variance.
_MOST_DOMINANT, _ROWS_FOR_EACH_DOMINANT = 3, 20
_COMPONENTS_SEARCHED = 10

Law = Callable[[], ResidualLaw | None]  # of the fitted rows' Q, which is found only if it is needed


@dataclass(frozen=True)
class Screening:
    """What is said about the fitted rows, for a table small enough to screen unasked."""

    count: Note | None = None  # of the outliers, against what chance would give
    dominance: tuple[Note, ...] = ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.dominance if self.count is None else (self.count, *self.dominance)


def chance_note(flagged: int, n_rows: int, limits: Limits, heavy_tails: bool) -> Note:
    template = (
        "{flagged:count} of {rows:# row|# rows} {flagged:is an outlier|are outliers} at alpha = {alpha:g}; chance alone"
        " would flag about {expected:rough} in normally distributed data."
    )
    expected = n_rows * (1 - (1 - limits.alpha) ** limits.tests)
    count = Message(template, flagged=flagged, rows=n_rows, alpha=limits.alpha, expected=expected)
    if heavy_tails:
        count = Message("{count} The fitted rows have heavy tails, so chance flags more.", count=count)
    return note_of("outliers", count)


def screen_fitted_rows(fit: FittedState, rows: Dataset, law: Law, heavy_tails: Callable[[], bool]) -> Screening:
    n_rows = fit.scaling.n_rows
    if n_rows * len(fit.columns) > _SUMMARISED_CELLS or n_rows < _FEWEST_SCREENED:
        return Screening()
    table, limits = sample(fit.filled(rows), n_rows), Limits.of(fit, law(), DEFAULT_ALPHA, new=False)
    t2, q = distances(fit.decomposition, table.values)
    flagged = int(((t2 > limits.t2) | (q > limits.q_by_row(table))).sum())
    count = chance_note(flagged, n_rows, limits, heavy_tails()) if limits.tests else None
    return Screening(count, tuple(_dominance_notes(fit, table, rows.weights_of(table))))


def fitted_rows_have_heavy_tails(fit: FittedState, rows: Dataset, law: Law) -> bool:
    n_rows, width = fit.scaling.n_rows, len(fit.columns)
    if n_rows * width <= _SUMMARISED_CELLS:
        every = sample(fit.filled(rows), n_rows)
        return _heavy_tails(fit, every.take(np.flatnonzero(rows.weights_of(every))), law())
    if fit.robust_result is not None:  # its first rows would include those that it set aside
        return False
    first = corner(rows, min(_TAIL_ROWS, _SUMMARISED_CELLS // width), width)
    table = Table(fit.filler.fill(first), fit.columns, estimated=np.isnan(first))
    return _heavy_tails(fit, table, tall_law(fit.decomposition, fit.request.center))


def _heavy_tails(fit: FittedState, table: Table, law: ResidualLaw | None) -> bool:
    """In T² or in Q. Rows with many gaps have small ones, and the mixture would pass for heavy tails."""
    gaps = table.estimated_cells.sum(axis=1)
    if gaps.any():
        table = table.take(np.flatnonzero(gaps <= np.median(gaps)))
    count = min(fit.kept, fit.rank, _TAIL_COMPONENTS)
    t2, _ = distances(replace(fit.decomposition, kept=count), table.values)
    if has_heavy_tails(t2, lambda alpha: t2_limit_of(fit, count, alpha, new=False)):
        return True
    if law is None or not has_residuals(fit):
        return False
    _, q = distances(fit.decomposition, table.values)
    effect = GapEffect.of(fit.decomposition, fit.filler)
    return has_heavy_tails(q, lambda alpha: effect.limits(law, alpha, table.estimated_cells))


def _dominance_notes(fit: FittedState, table: Table, weights: Array) -> Iterator[Note]:
    if len(table) < _ROWS_FOR_EACH_DOMINANT:
        return
    parts, count = (weights / fit.scaling.divisor)[:, None], min(fit.kept, fit.rank, _COMPONENTS_SEARCHED)
    of_components = parts * fit.projection(count).scores(table.values) ** 2 / fit.eigenvalues[:count]
    if found := _dominance(table, of_components, component_names(count)):
        yield Note("dominant_rows", "{finding} that component.", finding=found)
    if fit.layout.named and len(fit.columns) <= HOLD_ALL_COLUMNS:
        variances = np.where(fit.scaling.variances > 0, fit.scaling.variances, 1.0)
        measured = np.where(table.estimated_cells, 0.0, fit.scaling.standardise(table.values))
        of_columns = (parts * measured**2 / variances)[:, : fit.layout.n_numeric]
        if of_columns.size and (found := _dominance(table, of_columns, fit.columns)):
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
