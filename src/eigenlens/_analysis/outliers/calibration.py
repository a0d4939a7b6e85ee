"""Limits for T² and Q that are read off ordinary rows which the fit has not seen."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.limits.t2_and_q import distances
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import Limits
from eigenlens._model.diagnostics.row_checksums import checksums, share_among
from eigenlens._model.model import Model, diagnostics_of, rows_of, screened, state_of
from eigenlens._model.row_results import undone
from eigenlens._model.state import FittedState
from eigenlens._prepare.new_rows.prepare import advice_for_read
from eigenlens._prepare.rows.dataset import Dataset, pieces
from eigenlens._prepare.rows.sampling import rows_at, sample
from eigenlens._text.advice import option
from eigenlens._text.wording import counted, in_sentence

# Between two ordinary rows that are next in size, T² or Q does not leap so many times over.
_LEAP = 8
# Nor is a limit, or the middle row, so many times the fit's own limit.
_HIGHEST_LIMIT, _HIGHEST_MIDDLE = 20, 3
_MOST_FITTED, _MOST_MONITORED = 0.2, 0.5
_JUDGED_ROWS, _MOST_SEARCHED_CELLS = 200, 2_000_000


@dataclass(frozen=True)
class Calibration:
    limits: Limits
    checksums: Array  # of its rows
    chance: float  # that such a row passes either limit

    @property
    def n_rows(self) -> int:
        return len(self.checksums)

    def check_monitored(self, rows: Dataset) -> None:
        some = rows.head if rows.held is None else sample(rows, _JUDGED_ROWS)
        if share_among(checksums(next(pieces(some))).tolist(), self.checksums) > _MOST_MONITORED:
            raise DataError(
                f"{option('calibration')} holds the very rows that are to be judged, so a fault in them would set its"
                " own limit.\nPass other rows, from a time when all was well."
            )


def calibrated(model: Model, limits: Limits, data: Any) -> Calibration:
    """Q is measured against its usual limit, which allows for gaps. If that is undefined, it stays so."""
    fit, rows, parts, marks, total = state_of(model).screened, rows_of(screened(model), data), [], [], np.zeros(1)
    for table in rows.tables(split=True):
        t2, q = distances(fit.decomposition, table.values)
        with np.errstate(divide="ignore", invalid="ignore"):
            parts.append(np.column_stack([t2, np.nan_to_num(q / limits.q_by_row(table))]))
        marks.append(checksums(table))
        total = total + np.nansum(to_host(table.values), axis=0, dtype=np.float64)
    every = np.concatenate(parts)
    scored = ~np.isnan(every[:, 0])
    found, sums = every[scored], np.concatenate(marks)[scored]
    _refuse_fitted(model, rows, sums, total / max(len(found), 1))
    if len(found) < (needed := math.ceil(1 / limits.alpha) - 1):
        raise DataError(
            f"Limits at alpha = {limits.alpha:g} need at least {counted(needed, 'row')} to be calibrated on, and"
            f" {rows.head.origin} has {len(found):,}.\nPass more ordinary rows, or raise {option('alpha')}."
        )
    # The value at (n + 1)(1 - alpha) among n is the one that a new row exceeds with probability alpha.
    ends: Array = np.quantile(found, 1 - limits.alpha, axis=0, method="weibull")
    t2_limit, q_factor = ends.tolist()
    with advice_for_read():
        _refuse_unusual(fit, rows, every / [limits.t2, 1.0], ends / [limits.t2, 1.0])
    chance = float(np.mean((found > ends).any(axis=1)))
    return Calibration(
        replace(limits, t2=t2_limit, q=limits.q * q_factor, q_factor=q_factor), sums, max(chance, limits.alpha)
    )


def _refuse_fitted(model: Model, rows: Dataset, sums: Array, means: Array) -> None:
    scaling = state_of(model).scaling
    fitted = share_among(diagnostics_of(model).row_checksums, sums) * scaling.n_rows
    same_means = (
        len(sums) == scaling.n_rows
        and (np.abs(means - scaling.centre) <= 1e-6 * scaling.spread + 1e-12 * np.abs(means)).all()
    )
    if same_means or fitted > _MOST_FITTED * len(sums):
        raise DataError(
            f"{option('calibration')} needs ordinary rows that were not fitted, and {in_sentence(rows.head.origin)}"
            " holds fitted ones, whose limits would be too low.\nPass other rows, from a time when all was well."
        )


def _refuse_unusual(fit: FittedState, rows: Dataset, excess: Array, ends: Array) -> None:
    """`excess` has each row's T² and Q over the fit's own limits, and `ends` has the calibrated limits likewise."""
    for statistic, end in zip(excess.T, ends.tolist(), strict=True):
        ordered = np.sort(statistic[~np.isnan(statistic)])
        if not len(ordered) or not end > 1:
            continue
        upper = np.maximum(np.append(ordered[len(ordered) // 2 :][ordered[len(ordered) // 2 :] < end], end), 1)
        if end > _HIGHEST_LIMIT or upper[0] > _HIGHEST_MIDDLE or (upper[1:] > _LEAP * upper[:-1]).any():
            raise _unusual_rows(fit, rows, statistic, end)


def _unusual_rows(fit: FittedState, rows: Dataset, excess: Array, end: float) -> DataError:
    """It names the cell that lies farthest out, and advises on it if its value recurs as a code does."""
    worst, scaling = rows_at(rows, np.array([np.nanargmax(excess)])), fit.scaling
    deviations = np.abs(worst.values[0] - scaling.centre) / np.where(scaling.spread > 0, scaling.spread, np.inf)
    column = int(np.nanargmax(deviations))
    cause = (
        f"{option('calibration')} needs ordinary rows, but these would make a limit {end:,.0f} times the fit's own,"
        f" and so hide faults. The most unusual cell is in {in_sentence(worst.place(0, worst.names[column]))}."
    )
    levels = rows.before_changes or sample(rows, _MOST_SEARCHED_CELLS // len(worst.names) + 1)
    as_read = not fit.recipe.stays_prepared and not (fit.recipe.changes and fit.recipe.changes_units)
    cells = undone(fit, to_host(levels.values))[:, column] if as_read else np.empty(0)
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) > 2 and counts[at := int(np.argmax(np.abs(values - np.median(values))))] > 1:
        code = float(f"{values[at] / (rows.source.options.multiply or 1):.12g}")
        advice = {"missing_values": [int(code) if code.is_integer() else code]}
        return DataError(f"{cause}\nRemove such rows or, if {code:g} stands for a gap, say so.", options=advice)
    return DataError(f"{cause}\nRemove such rows, or pass others from a time when all was well.")
