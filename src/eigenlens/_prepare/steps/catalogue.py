"""Every kind of step. A new one is a file in this folder and a line here."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

from eigenlens._errors import DataError
from eigenlens._prepare.steps import (
    categories,
    changes,
    chosen_rows,
    columns,
    date_order,
    every,
    fading,
    incomplete,
    logs_and_roots,
    pivot,
    row_centring,
    row_size,
    savitzky_golay,
    size_factors,
    top,
    transpose,
)
from eigenlens._prepare.steps.step import Record, Step
from eigenlens._prepare.steps.transform import Learner, Spelling, Transform
from eigenlens._text.advice import option
from eigenlens._text.wording import clipped, listed, quoted

RECORDS: dict[type[Step], type[Record]] = {
    pivot.Pivot: pivot.PivotRecord,
    transpose.Transpose: transpose.TransposeRecord,
    chosen_rows.Where: chosen_rows.WhereRecord,
    columns.ChooseColumns: columns.ColumnsRecord,
    chosen_rows.DropRows: chosen_rows.DropRowsRecord,
    chosen_rows.Between: chosen_rows.BetweenRecord,
    categories.Categories: categories.CategoriesRecord,
    incomplete.IncompleteRows: incomplete.IncompleteRecord,
    date_order.SortByDate: date_order.SortRecord,
    every.Every: every.EveryRecord,
    logs_and_roots.LogOrRoot: logs_and_roots.LogOrRootRecord,
    row_size.Total: row_size.TotalRecord,
    row_size.Length: row_size.LengthRecord,
    row_centring.StandardNormalVariate: row_centring.SnvRecord,
    row_centring.CentredLogRatio: row_centring.ClrRecord,
    size_factors.SizeFactors: size_factors.SizeFactorsRecord,
    savitzky_golay.SavitzkyGolay: savitzky_golay.SavgolRecord,
    top.Top: top.TopRecord,
    changes.Changes: changes.ChangesRecord,
    fading.Fading: fading.FadingRecord,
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
