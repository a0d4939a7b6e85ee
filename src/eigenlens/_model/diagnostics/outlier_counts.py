"""What the limits say about the fitted rows as a whole: how many they flag, and whether a few dominate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.limits.heavy_tails import are_skewed, far_in_own_tail, has_heavy_tails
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
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, note_of, quoting
from eigenlens._text.wording import shown_label

# The summary screens the rows only where that costs about nothing, and where there are enough to judge.
_SUMMARISED_CELLS, _FEWEST_SCREENED = 2_000_000, 5
# The tails of a larger table are judged from its first rows, which takes no pass.
_TAIL_ROWS = 1000
# Later components may consist of a few outliers, or lack the variance of estimated cells, unless they are significant.
_TAIL_COMPONENTS = 2
# Rows dominate if at most so many, and at most one in twenty, give over half of a variance.
_MOST_DOMINANT, _ROWS_FOR_EACH_DOMINANT = 3, 20
_COMPONENTS_SEARCHED = 10
# The summary speaks of outliers only if chance would give so many, or any one so far out, less often than this.
_RARELY = 0.05
_NAMED_ROWS = 5

Law = Callable[[], ResidualLaw | None]  # of the fitted rows' Q, which is found only if it is needed


@dataclass(frozen=True)
class Screening:
    """What is said about the fitted rows, for a table small enough to screen unasked."""

    count: Note | None = None  # of the outliers, if chance does not explain them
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
    # A rare category lies far out by design, so no number of such rows means anything.
    judged = limits.tests and not fit.layout.categories
    count = _beyond_chance(fit, table, t2, q, limits, heavy_tails) if judged else None
    return Screening(count, tuple(_dominance_notes(fit, table, rows.weights_of(table))))


def _beyond_chance(
    fit: FittedState, table: Table, t2: Array, q: Array, limits: Limits, heavy_tails: Callable[[], bool]
) -> Note | None:
    """The count, if it is too high for chance, and the rows that chance would not put so far out."""

    def excesses(limits: Limits) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num([t2 / limits.t2, q / limits.q_by_row(table)])

    n_rows, flagged = len(table), int(np.count_nonzero(excesses(limits).max(axis=0) > 1))
    if not flagged:
        return None
    rare = _RARELY / (limits.tests * n_rows)
    far, count = excesses(Limits.of(fit, limits.law, rare, new=False)), None
    # The normal law does not say how many such rows chance flags, so they are judged by their own spread.
    if heavy_tails() or are_skewed(table.values):
        far = np.where([far_in_own_tail(each, rare) for each in far], far, 0.0)
    elif _chance_of_so_many(fit, flagged, n_rows, limits) < _RARELY:
        count = quoting(chance_note(flagged, n_rows, limits, heavy_tails=False))
    order = np.argsort(-far.max(axis=0))[: np.count_nonzero(far.max(axis=0) > 1)]
    if not len(order):
        return None if count is None else note_of("outliers", count)
    rows = [shown_label(label) for label in row_labels(table)[order]]
    template = "{rows:Row|Rows} {rows:list} {rows:is an outlier|are outliers}, too far out for chance."
    farthest = Message(template, rows=rows)
    if count is not None:
        farthest = Message("The farthest {rows:is|are} {rows:list}.", rows=rows[:_NAMED_ROWS])
    return note_of("outliers", sentences(count, farthest))


def _chance_of_so_many(fit: FittedState, flagged: int, n_rows: int, limits: Limits) -> float:
    from scipy.special import betainc

    # False alarms among dependent rows come in runs, and rows of little weight have some, so each says less.
    worth = min((fit.evidence.rows.freedom + 1) / n_rows, 1.0)
    return float(betainc(worth * flagged, worth * (n_rows - flagged) + 1, 1 - (1 - limits.alpha) ** limits.tests))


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
    most = min(fit.kept, fit.rank)
    for count in {min(most, _TAIL_COMPONENTS), *([] if gaps.any() else [min(most, fit.evidence.n_significant) or 1])}:
        t2, _ = distances(replace(fit.decomposition, kept=count), table.values)
        if has_heavy_tails(t2, partial(t2_limit_of, fit, count, new=False)):
            return True
    if law is None or not has_residuals(fit):
        return False
    _, q = distances(fit.decomposition, table.values)
    effect = GapEffect.of(fit.decomposition, fit.filler)
    return has_heavy_tails(q, lambda alpha: effect.limits(law, alpha, table.estimated_cells))


def _dominance_notes(fit: FittedState, table: Table, weights: Array) -> Iterator[Note]:
    parts, count = (weights / fit.scaling.divisor)[:, None], min(fit.kept, fit.rank, _COMPONENTS_SEARCHED)
    of_components = parts * fit.projection(count).scores(table.values) ** 2 / fit.eigenvalues[:count]
    if found := _dominance(table, of_components, component_names(count)):
        yield Note("dominant_rows", "{finding} that component.", finding=found)
    if fit.layout.named and len(fit.columns) <= HOLD_ALL_COLUMNS:
        variances = np.where(fit.scaling.variances > 0, fit.scaling.variances, 1.0)
        measured = np.where(table.estimated_cells, 0.0, fit.scaling.standardise(table.values))
        of_columns = (parts * measured**2 / variances)[:, : fit.layout.n_numeric]
        if of_columns.size and (
            found := _dominance(table, of_columns, list(map(fit.layout.name, range(len(fit.columns)))))
        ):
            yield Note("dominant_cells", "{finding} that column's scale.", finding=found)


def _dominance(table: Table, shares: Array, names: Sequence[object]) -> Message | None:
    """`shares` is each row's part in each of the named variances."""
    from scipy.special import betainccinv

    n_rows = len(table)
    few = min(_MOST_DOMINANT, max(n_rows // _ROWS_FOR_EACH_DOMINANT, 1))
    # Among few rows, chance alone often gives one of them half.
    by_chance = (1 - 1 / n_rows) * betainccinv(0.5, (n_rows - 2) / 2, _RARELY / (n_rows * shares.shape[1]))
    tops = np.sort(shares, axis=0)[::-1][:few].cumsum(axis=0)
    worst = int(tops[-1].argmax())
    if tops[-1, worst] <= (max(by_chance, 0.5) if n_rows < _ROWS_FOR_EACH_DOMINANT else 0.5):
        return None
    needed = int(np.argmax(tops[:, worst] > 0.5)) + 1
    return Message(
        "{rows:Row|Rows} {rows:list} {rows:gives|give} {share:whole percent} of the variance of {name}, and so"
        " {rows:dominates|dominate}",
        rows=[shown_label(label) for label in row_labels(table)[np.argsort(-shares[:, worst])[:needed]]],
        share=float(tops[needed - 1, worst]),
        name=names[worst],
    )
