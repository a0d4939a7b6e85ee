"""Limits for T² and Q that are read off ordinary rows which the fit has not seen."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.limits.t2_and_q import distances
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import Limits
from eigenlens._model.model import Model, input_paths, rows_of, screened, state_of
from eigenlens._text.advice import option
from eigenlens._text.wording import counted


@dataclass(frozen=True)
class Calibration:
    limits: Limits
    n_rows: int
    chance: float  # that such a row passes either limit


def calibrated(model: Model, limits: Limits, data: Any) -> Calibration:
    """Q is measured against its usual limit, which allows for gaps. If that is undefined, it stays so."""
    rows, parts = rows_of(screened(model), data), []
    if {path.resolve() for path in rows.source.paths} & {path.resolve() for path in input_paths(model)}:
        raise DataError(
            f"{option('calibration')} needs ordinary rows that were not fitted, and this is the fitted file."
        )
    for table in rows.tables(split=True):
        t2, q = distances(state_of(model).screened.decomposition, table.values)
        with np.errstate(divide="ignore", invalid="ignore"):
            parts.append(np.column_stack([t2, np.nan_to_num(q / limits.q_by_row(table))])[~np.isnan(t2)])
    found = np.concatenate(parts)
    if len(found) < (needed := math.ceil(1 / limits.alpha) - 1):
        raise DataError(
            f"Limits at alpha = {limits.alpha:g} need at least {counted(needed, 'row')} to be calibrated on, and"
            f" {rows.head.origin} has {len(found):,}.\nPass more ordinary rows, or raise {option('alpha')}."
        )
    # The value at (n + 1)(1 - alpha) among n is the one that a new row exceeds with probability alpha.
    ends: Array = np.quantile(found, 1 - limits.alpha, axis=0, method="weibull")
    t2_limit, q_factor = ends.tolist()
    chance = float(np.mean((found > ends).any(axis=1)))
    return Calibration(
        replace(limits, t2=t2_limit, q=limits.q * q_factor, q_factor=q_factor), len(found), max(chance, limits.alpha)
    )
