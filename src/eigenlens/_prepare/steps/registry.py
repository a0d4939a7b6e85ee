"""Every kind of step. A new one is a file in this folder and a line here."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

from eigenlens._errors import DataError
from eigenlens._prepare.steps.base import Record, Step
from eigenlens._prepare.steps.reshape import choose_columns, one_hot, pivot, transpose
from eigenlens._prepare.steps.rows import filter, missing
from eigenlens._prepare.steps.time import changes, halflife, resample, sort
from eigenlens._prepare.steps.transforms import (
    anomaly_detrend,
    log_sqrt,
    normalise_rows,
    savitzky_golay,
    size_factors,
    snv_clr,
    top_variance,
)
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, Transform
from eigenlens._text.advice import option
from eigenlens._text.wording import clipped, listed, quoted

RECORDS: dict[type[Step], type[Record]] = {
    pivot.Pivot: pivot.PivotRecord,
    transpose.Transpose: transpose.TransposeRecord,
    filter.Where: filter.WhereRecord,
    choose_columns.ChooseColumns: choose_columns.ColumnsRecord,
    filter.DropRows: filter.DropRowsRecord,
    filter.Between: filter.BetweenRecord,
    one_hot.Categories: one_hot.CategoriesRecord,
    missing.IncompleteRows: missing.IncompleteRecord,
    sort.SortByDate: sort.SortRecord,
    resample.Every: resample.EveryRecord,
    log_sqrt.LogOrRoot: log_sqrt.LogOrRootRecord,
    normalise_rows.Total: normalise_rows.TotalRecord,
    normalise_rows.Length: normalise_rows.LengthRecord,
    snv_clr.StandardNormalVariate: snv_clr.SnvRecord,
    snv_clr.CentredLogRatio: snv_clr.ClrRecord,
    size_factors.SizeFactors: size_factors.SizeFactorsRecord,
    savitzky_golay.SavitzkyGolay: savitzky_golay.SavgolRecord,
    top_variance.Top: top_variance.TopRecord,
    anomaly_detrend.Anomaly: anomaly_detrend.AnomalyRecord,
    anomaly_detrend.Detrend: anomaly_detrend.DetrendRecord,
    changes.Changes: changes.ChangesRecord,
    halflife.HalfLifeWeights: halflife.HalfLifeRecord,
}
_BY_NAME = {name: kind for kind in RECORDS if issubclass(kind, Transform) for name in kind.names}


def planned_steps(steps: Any) -> list[Learner]:
    """What learns each of the `steps` that a user listed. Raises for one that is not valid."""
    if steps is None:
        return []
    texts = list(steps) if isinstance(steps, Iterable) and not isinstance(steps, str | set | dict) else [steps]
    for text in texts:
        if not isinstance(text, str):
            raise DataError(f'{option("steps")} takes a list of steps as text, such as "log2:1", not {quoted(text)}.')
    # After an @, commas separate columns. Before it they separate steps.
    spellings = [_spelling(part) for text in texts for part in _separated(text)]
    return [_BY_NAME[spelling.name].planned(spelling) for spelling in spellings]


def _separated(text: str) -> list[str]:
    steps, at, columns = text.partition("@")
    *first, last = steps.split(",")
    return [*first, last + at + columns]


def _spelling(text: str) -> Spelling:
    step, at, columns = text.partition("@")
    typed, *numbers = step.split(":")
    name = typed.strip().lower().replace("_", "-")
    if name not in _BY_NAME:
        close = difflib.get_close_matches(name, _BY_NAME, 1, 0.7)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise DataError(
            f"{option('steps', clipped(text))} is not a known step.\n{hint}The steps are {listed(_BY_NAME, 20)}."
        )
    try:
        return Spelling(text, name, tuple(map(float, numbers)), columns if at else None)
    except ValueError:
        raise DataError(
            f"{option('steps', clipped(text))} is not valid: only numbers follow a colon, as in log2:1."
        ) from None
