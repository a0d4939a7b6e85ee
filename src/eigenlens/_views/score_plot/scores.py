"""The rows on the components."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._arguments import check_switch
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA, t2_limit_of
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._views.score_plot.axes import Plane, plane_of, scores_on
from eigenlens._views.score_plot.colour_and_shape import Marks, row_marks
from eigenlens._views.score_plot.outlines import CIRCLE, Ellipses, Outlines, check_outlines, outlines
from eigenlens._views.score_plot.point_labels import named_points, with_asked_rows
from eigenlens._views.score_plot.thumbnails import Thumbnail, place_thumbnails
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.provenance import new_rows_remark, shows_new_rows
from eigenlens._views.shared.sample_rows import NamedRows, shown_rows
from eigenlens._views.shared.terms import shares_remark

_LIMIT_REMARK = Message(
    "The ellipse is the model's limit for T² on these two components, at alpha = {alpha:g}.", alpha=DEFAULT_ALPHA
)


@dataclass(frozen=True)
class Scores:
    plane: Plane
    points: Array  # (rows, 2)
    marks: Marks
    outlines: Outlines
    limit: Array | None  # for new rows, the outline of the model's limit for T²
    named: NamedRows
    thumbnails: list[Thumbnail]
    caption: Caption


def scores(
    model: Model,
    components: Sequence[int] = (1, 2),
    color: Hashable | None = None,
    shape: Hashable | None = None,
    labels: Any = "auto",
    ellipses: Ellipses = None,
    thumbnails: str | os.PathLike[str] | bool | None = None,
    level: float | None = None,
) -> Scores:
    check_outlines(ellipses, level)
    if not isinstance(thumbnails, str | os.PathLike):
        check_switch(thumbnails, "thumbnails")
    fit = state_of(model)
    if thumbnails is True and not fit.layout.is_picture:
        raise DataError(f"The rows are not images, so {option('thumbnails')} takes a folder of pictures.")
    plane, (rows, asked) = plane_of(fit, components), with_asked_rows(model, shown_rows(model), labels)
    points, marks = scores_on(plane, fit, rows.values, fit.whiten), row_marks(fit, rows, color, shape)

    folder = Path(thumbnails) if isinstance(thumbnails, str | os.PathLike) else None
    pictures, pictures_remark = [], None
    if folder is not None or (fit.layout.is_picture and thumbnails is not False):
        pictures = place_thumbnails(fit, rows, points, folder)
        asked = "none" if isinstance(asked, str) and asked == "auto" else asked
        if len(pictures) < len(points):
            template = "Pictures stand on {shown:count} of the {total:count} points."
            pictures_remark = Message(template, shown=len(pictures), total=len(points))

    # New rows are set against the model's limit, unless an outline is named.
    limited = shows_new_rows(model) and ellipses in (None, True) and level is None
    limit = _limit_ellipse(fit, plane) if limited else None
    unwanted = limited or (bool(pictures) and ellipses is None and level is None)
    lines = outlines(model, rows, points, marks.colours, False if unwanted else ellipses, level)
    named, named_remark = named_points(rows, points, asked)
    caption = captioned(
        Message("Whitened scores" if fit.whiten else "Scores"),
        new_rows_remark(model),
        lines.remark,
        None if limit is None else _LIMIT_REMARK,
        marks.remark,
        named_remark,
        shares_remark(fit),
        rows.remark,
        pictures_remark,
    )
    return Scores(plane, points, marks, lines, limit, named, pictures, caption)


def _limit_ellipse(fit: FittedState, plane: Plane) -> Array | None:
    limit = t2_limit_of(fit, 2, DEFAULT_ALPHA, new=True)
    if np.isnan(limit) or max(plane.components) >= fit.rank:
        return None
    return CIRCLE * np.sqrt(limit * (1.0 if fit.whiten else fit.eigenvalues[plane.components]))
