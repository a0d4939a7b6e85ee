"""The rows on the components."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice, check_switch
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA, t2_limit_of
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._views.score_plot.axes import Plane, plane_of, scores_on
from eigenlens._views.score_plot.colour_and_shape import Marks, row_marks
from eigenlens._views.score_plot.groups import FEW_GROUPS, Groups
from eigenlens._views.score_plot.point_labels import named_points, with_asked_rows
from eigenlens._views.score_plot.thumbnails import Thumbnail, place_thumbnails
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.provenance import new_rows_remark, shows_new_rows
from eigenlens._views.shared.sample_rows import NamedRows, ShownRows, shown_rows
from eigenlens._views.shared.terms import shares_remark

_ELLIPSE_SHARE = 0.95
_FEWEST_FOR_ELLIPSE, _NEVER_TANGLED = 5, 4
_AROUND = np.linspace(0, 2 * np.pi, 100)
_CIRCLE = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])
_LIMIT_REMARK = Message(
    "The ellipse is the model's limit for T² on these two components, at alpha = {alpha:g}.", alpha=DEFAULT_ALPHA
)


@dataclass(frozen=True)
class Scores:
    plane: Plane
    points: Array  # (rows, 2)
    marks: Marks
    ellipses: dict[int, Array]  # outlines, by the position of their group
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
    ellipses: bool | None = None,
    thumbnails: str | os.PathLike[str] | bool | None = None,
) -> Scores:
    check_choice(ellipses, (None, True, False), "ellipses")
    if not isinstance(thumbnails, str | os.PathLike):
        check_switch(thumbnails, "thumbnails")
    fit = state_of(model)
    if thumbnails is True and not fit.layout.grid:
        raise DataError(f"The rows are not images, so {option('thumbnails')} takes a folder of pictures.")
    plane, (rows, asked) = plane_of(fit, components), with_asked_rows(model, shown_rows(model), labels)
    points, marks = scores_on(plane, fit, rows.values, fit.whiten), row_marks(fit, rows, color, shape)

    folder = Path(thumbnails) if isinstance(thumbnails, str | os.PathLike) else None
    pictures, pictures_remark = [], None
    if folder is not None or (fit.layout.grid and thumbnails is not False):
        pictures = place_thumbnails(fit, rows, points, folder)
        asked = "none" if isinstance(asked, str) and asked == "auto" else asked
        if len(pictures) < len(points):
            template = "Pictures stand on {shown:count} of the {total:count} points."
            pictures_remark = Message(template, shown=len(pictures), total=len(points))

    new = shows_new_rows(model)
    limit = _limit_ellipse(fit, plane) if ellipses is not False and new else None
    outlines = _ellipses(points, marks.colours, rows) if ellipses is not False and not new and not pictures else {}
    tangled = ellipses is None and _are_tangled(outlines)
    outlines = {} if tangled else outlines
    named, named_remark = named_points(rows, points, asked)
    caption = captioned(
        Message("Whitened scores" if fit.whiten else "Scores"),
        new_rows_remark(model),
        _ellipse_remark(marks.colours) if outlines else None,
        Message("The groups overlap too much for ellipses; `ellipses=True` draws them.") if tangled else None,
        None if limit is None else _LIMIT_REMARK,
        marks.remark,
        named_remark,
        shares_remark(fit),
        rows.remark,
        pictures_remark,
    )
    return Scores(plane, points, marks, outlines, limit, named, pictures, caption)


def _ellipses(points: Array, groups: Groups, rows: ShownRows) -> dict[int, Array]:
    """None for the rows that are left over from the groups, and none at all where they would be a tangle."""
    fair = [mask & rows.random for mask in groups.masks[: len(groups.levels)]]
    if len(fair) > FEW_GROUPS:
        return {}
    return {
        number: normal_ellipse(points[mask]) for number, mask in enumerate(fair) if mask.sum() >= _FEWEST_FOR_ELLIPSE
    }


def _are_tangled(outlines: dict[int, Array]) -> bool:
    """Whether there are many, and each holds the centre of another, on average."""
    centres, held = np.array([outline[:-1].mean(axis=0) for outline in outlines.values()]), 0
    for centre, outline in zip(centres, outlines.values(), strict=True):
        coordinates = (centres - centre) @ np.linalg.pinv(np.linalg.lstsq(_CIRCLE, outline - centre)[0])
        held += int((np.linalg.norm(coordinates, axis=1) < 1).sum()) - 1
    return len(outlines) > _NEVER_TANGLED and held >= len(outlines)


def normal_ellipse(points: Array, share: float = _ELLIPSE_SHARE) -> Array:
    """The outline that holds `share` of a normal distribution with these points' mean and covariance."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    return points.mean(axis=0) + (_CIRCLE * np.sqrt(-2 * np.log(1 - share) * variances.clip(0))) @ axes.T


def _limit_ellipse(fit: FittedState, plane: Plane) -> Array | None:
    limit = t2_limit_of(fit, 2, DEFAULT_ALPHA, new=True)
    if np.isnan(limit) or max(plane.components) >= fit.rank:
        return None
    return _CIRCLE * np.sqrt(limit * (1.0 if fit.whiten else fit.eigenvalues[plane.components]))


def _ellipse_remark(groups: Groups) -> Message:
    if groups.column:
        template = "Each ellipse holds {share:exact percent} of a normal distribution fitted to its group's points."
    else:
        template = "The ellipse holds {share:exact percent} of a normal distribution fitted to the points."
    return Message(template, share=_ELLIPSE_SHARE)
