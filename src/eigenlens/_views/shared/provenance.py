"""Remarks on where a view's numbers come from: estimated cells, and the fitted rows as against new ones."""

from __future__ import annotations

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, has_rows, rows_of, state_of
from eigenlens._text.messages import Message, sentences


def shows_new_rows(model: Model) -> bool:
    return has_rows(model) and not rows_of(model).training


def fitted_statistics_remark(model: Model) -> Message | None:
    """For a statistic of the columns that the fit measured."""
    parts = []
    if shows_new_rows(model):
        parts.append(Message("These figures are the saved model's, and not of the file that was given with it."))
    if state_of(model).imputer is not None:
        parts.append(Message("Estimated cells count as data here."))
    return sentences(*parts) if parts else None


def new_rows_remark(model: Model) -> Message | None:
    if not shows_new_rows(model):
        return None
    return Message("The rows are projected on the components of a saved model.")


def left_out_remark(estimated: Array) -> Message | None:
    """`estimated` marks the shown cells."""
    if not estimated.any():
        return None
    return Message("{count:# estimated cell is|# estimated cells are} left out.", count=int(estimated.sum()))


def hollow_remark(estimated_rows: Array) -> Message | None:
    return Message("Hollow points are rows with estimated cells.") if estimated_rows.any() else None
