"""Rows that lie too far along the components (T²) or too far from them (Q), and why."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.outliers.calibration import Calibration, calibrated
from eigenlens._analysis.outliers.reasons import Reasons
from eigenlens._arguments import check_probability
from eigenlens._core.backend import Array, to_host
from eigenlens._core.limits.t2_and_q import distances
from eigenlens._model.diagnostics.outlier_counts import chance_note
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA, Limits, has_residuals
from eigenlens._model.model import Model, diagnostics_of, has_fitted_rows, rows_of, screened, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.row_results import RowResult
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

COLUMNS = ["t2", "q", "t2_limit", "q_limit", "outlier", "reason"]
_ROUGH_LIMITS = Note("rough_limits", "With categories the limits are rough, and rows of a rare one tend to pass them.")


def outliers(model: Model, data: Any = None, alpha: float = DEFAULT_ALPHA, *, calibration: Any = None) -> pd.DataFrame:
    """By row: `t2`, `q`, their limits, whether it is an `outlier` by either, and the `reason`.

    They rest on the components that stand clear of chance, unless the fit was given a count.
    An ordinary, normally distributed row exceeds each limit with probability `alpha`; one with gaps has a lower
    `q_limit`. `.attrs["notes"]` says how many flags chance alone would give, whether a few rows dominate the fit, and
    whether a limit is undefined. For the rows of a robust fit, `trusted` says which had a part in it.

    `calibration` is a table of ordinary rows that were not fitted. Each limit is then set where a share `alpha` of them
    exceed it, which suits rows that are not normal or not independent.
    """
    screen = Screen.of(model, alpha, data is not None, calibration)
    frame = screen.result(rows_of(screened(model), data)).for_caller()
    if isinstance(frame, pd.DataFrame):
        said = screen.notes(int(frame["outlier"].sum()), int(frame["t2"].count()))
        further = dominance_notes(model) if data is None and has_fitted_rows(model) else frame.attrs.get("notes", [])
        with_notes(frame, [*said, *further])
    return frame


def dominance_notes(model: Model) -> tuple[Note, ...]:
    return diagnostics_of(model).screening.dominance


@dataclass(frozen=True)
class Distances:
    """By row."""

    t2: Array
    q: Array
    q_limit: Array
    t2_excess: Array  # the statistic over its limit; 0 where that is undefined
    q_excess: Array

    @property
    def excess(self) -> Array:
        return np.maximum(self.t2_excess, self.q_excess)

    @property
    def flagged(self) -> Array:
        return self.excess > 1


@dataclass(frozen=True)
class Screen:
    """The limits of one model at one alpha. It holds no rows, so it can be sent to workers."""

    limits: Limits
    reasons: Reasons
    heavy_tails: bool
    cautions: tuple[Note, ...]  # of limits that are undefined
    basis: tuple[Note, ...]  # if the limits rest on fewer components than were kept
    fitted_weight: float  # by which the weights of the rows are multiplied if they were fitted, and otherwise 0
    marks_trust: bool  # the rows are those that a robust fit chose among
    autocorrelation: float | None
    calibration: Calibration | None

    @classmethod
    def of(cls, model: Model, alpha: float, new: bool, ordinary: Any = None) -> Screen:
        fit, diagnostics = state_of(model).screened, diagnostics_of(model)
        check_probability(alpha, "alpha", 0.01)
        new = new or not rows_of(model).training  # which says so, if there are no rows
        fitted_weight = 0.0 if new else rows_of(model).weight_factor
        limits = Limits.of(fit, diagnostics.new_row_law if new else diagnostics.fitted_row_law, alpha, new)
        calibration = None if ordinary is None else calibrated(model, limits, ordinary)
        limits = limits if calibration is None else calibration.limits
        cautions = tuple(_undefined(fit, limits, "new_row_law" in diagnostics.lost))
        reasons = Reasons(fit.decomposition, fit.recipe, fit.layout, fit.request.center)
        marks_trust = fit.robust_result is not None and not new
        template = (
            "T² and Q rest on {count:# component|# components} of the {kept} kept; `n_components` sets another count."
        )
        fewer = fit.kept < model.n_components
        basis = (Note("screened_with", template, count=fit.kept, kept=model.n_components),) if fewer else ()
        return cls(
            limits,
            reasons,
            diagnostics.heavy_tails,
            cautions,
            basis,
            fitted_weight,
            marks_trust,
            diagnostics.autocorrelation,
            calibration,
        )

    def result(self, rows: Dataset) -> RowResult:
        return RowResult(self.noting(rows), self.judge, [*COLUMNS, *["trusted"] * self.marks_trust], as_frame=True)

    def noting(self, rows: Dataset) -> Dataset:
        """With notes on what the limits cannot see."""
        if self.calibration is not None:
            self.calibration.check_monitored(rows)
        return rows.then(self.reasons.noting_moved_constants, copies=False)

    def notes(self, flagged: int, n_rows: int) -> list[Note]:
        if self.calibration is not None:
            count = Note(
                "outliers",
                "{flagged:count} of {rows:# row|# rows} {flagged:is an outlier|are outliers} at alpha = {alpha:g}, by"
                " limits calibrated on {ordinary:count} ordinary rows; chance alone would flag about"
                " {expected:rough}.",
                flagged=flagged,
                rows=n_rows,
                alpha=self.limits.alpha,
                ordinary=self.calibration.n_rows,
                expected=n_rows * self.calibration.chance,
            )
            return [count, *self.cautions, *self.basis]
        rough = [_ROUGH_LIMITS] if self.reasons.fitted.scaling.categories else []
        return [
            chance_note(flagged, n_rows, self.limits, self.heavy_tails),
            *self.cautions,
            *rough,
            *self._in_runs(),
            *self.basis,
        ]

    def _in_runs(self) -> Iterator[Note]:
        if self.autocorrelation is not None:
            yield Note(
                "autocorrelated",
                "The fitted rows are autocorrelated: a leading score correlates at {r:.2f} with that of the row before."
                " The limits assume independent rows, so false alarms may be more frequent and come in runs."
                " `calibration` sets them on other ordinary rows.",
                r=self.autocorrelation,
            )

    def measure(self, table: Table) -> Distances:
        return self.against_limits(table, *distances(self.reasons.fitted, table.values))

    def against_limits(self, table: Table, t2: Array, q: Array) -> Distances:
        q_limit = self.limits.q_by_row(table)
        with np.errstate(divide="ignore", invalid="ignore"):
            return Distances(t2, q, q_limit, np.nan_to_num(t2 / self.limits.t2), np.nan_to_num(q / q_limit))

    def judge(self, table: Table) -> pd.DataFrame:
        values = np.asarray(to_host(table.values), dtype=np.float64)
        found, estimated = self.measure(replace(table, values=values)), table.estimated_cells
        reasons, weights = np.full(len(values), "", dtype=object), weights_of(table, 1.0) * self.fitted_weight
        for row in np.flatnonzero(found.flagged | self.reasons.moved_constants(values).any(axis=1)):
            excesses = found.t2_excess[row], found.q_excess[row]
            reasons[row] = str(self.reasons.for_row(values[row], estimated[row], weights[row], *excesses))
        reasons[np.isnan(found.t2)] = str(Message("not scored"))
        t2_limit = np.full(len(values), self.limits.t2)
        columns = [found.t2, found.q, t2_limit, found.q_limit, found.flagged, pd.Series(reasons, dtype=str)]
        frame = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
        return frame.assign(trusted=weights_of(table, 1.0) > 0) if self.marks_trust else frame


def _undefined(fit: FittedState, limits: Limits, law_was_lost: bool) -> Iterator[Note]:
    if np.isnan(limits.q):
        if law_was_lost:
            why = Message("the fitted rows had changed or gone when the model was saved; fit it again")
        elif has_residuals(fit):
            why = Message("too few rows show how large it gets")
        else:
            why = Message("the kept components leave no residual; keep fewer")
        yield Note("no_limit", "The limit for Q is undefined: {why}.", why=why)
    if np.isnan(limits.t2):
        yield Note("no_limit", "The limit for T² is undefined: there are too few rows for so many components.")
