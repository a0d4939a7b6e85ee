"""Choosing the points that carry their row's label."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.steps.rows.filter import labelled_as
from eigenlens._table.table import concatenate
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import as_list
from eigenlens._views.shared.sample_rows import NamedRows, ShownRows

# Up to this many rows all have labels. Of more, only the farthest few do.
_ALL_LABELLED, _FARTHEST_LABELLED = 50, 8
MOST_LABELS = 500
_RULES = ("auto", "all", "none")


def with_asked_rows(model: Model, rows: ShownRows, labels: Any) -> tuple[ShownRows, Array | str]:
    """The rows, with any named ones that the sample missed; and the positions of the named ones, or the rule."""
    if isinstance(labels, bool | None):
        raise DataError(f'{option("labels")} takes "auto", "all", "none" or row labels, not {labels}.')
    if isinstance(labels, str) and labels in _RULES:
        _check_count(len(rows.table) if labels == "all" else 0)
        return rows, labels
    if not (typed := as_list(labels)):
        return rows, "none"
    asked = labelled_as(rows_of(model), typed, "labels")
    _check_count(len(asked))
    missed = np.flatnonzero(~row_labels(asked).isin(row_labels(rows.table)))
    if len(missed):
        table = concatenate([rows.table, asked.take(missed)])
        rows = replace(rows, table=table, random=np.append(rows.random, np.zeros(len(missed), bool)))
    return rows, np.flatnonzero(row_labels(rows.table).isin(row_labels(asked)))


def named_points(rows: ShownRows, points: Array, asked: Array | str) -> tuple[NamedRows, Message | None]:
    """The outermost first, and a remark if they were chosen for it."""
    deviations = points.std(axis=0)
    distances = ((points / np.where(deviations > 0, deviations, 1.0)) ** 2).sum(axis=1)
    order = np.argsort(-distances, kind="stable")
    if not isinstance(asked, str):
        return rows.named(order[np.isin(order, asked)]), None
    if asked == "auto" and rows.table.is_numbered:
        return rows.named(order[:0]), None
    if asked == "auto" and len(points) > _ALL_LABELLED:
        remark = Message("The {count} outermost rows are labelled.", count=_FARTHEST_LABELLED)
        return rows.named(order[:_FARTHEST_LABELLED]), remark
    return rows.named(order[: 0 if asked == "none" else None]), None


def _check_count(count: int) -> None:
    if count > MOST_LABELS:
        raise DataError(
            f"A figure has room for {MOST_LABELS} labels, not {count:,}. Name some rows with {option('labels')}."
        )
