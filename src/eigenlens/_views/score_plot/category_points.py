"""The categories of a fit as points, each at the mean of its rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.categories import centroids
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences
from eigenlens._views.score_plot.axes import Plane
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.select_columns import column_labels

_MOST_CATEGORIES = 30


@dataclass(frozen=True)
class CategoryPoints:
    points: Array  # (categories, 2)
    labels: list[Label]
    remark: Message


def category_points(fit: FittedState, plane: Plane, asked: Array | None = None) -> CategoryPoints | None:
    """Those among the `asked` columns or, of many, those that weigh most on the plane. None if there are none."""
    first = fit.layout.n_numeric
    present = first + np.flatnonzero(fit.scaling.centre[first:] > 0)
    if asked is None:
        weights = (plane.loadings[present] ** 2).sum(axis=1)
        shown = np.sort(present[np.argsort(-weights, kind="stable")[:_MOST_CATEGORIES]])
    else:
        shown = np.intersect1d(asked, present)
    if not len(shown):
        return None
    cut = Message(
        "Shows the {shown} of {total:count} categories that weigh most here.", shown=len(shown), total=len(present)
    )
    remark = sentences(
        Message("Each labelled square is a category, at the mean of its rows."),
        cut if asked is None and len(shown) < len(present) else None,
    )
    points = centroids(fit, len(plane.from_scores))[shown - first] @ plane.from_scores
    return CategoryPoints(points, column_labels(fit, shown), remark)
