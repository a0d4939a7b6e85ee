"""The rows on the components."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import Caption, captioned, sentences
from eigenlens._views.groups import Groups, row_groups
from eigenlens._views.plane import Plane, plane_of, scores_on
from eigenlens._views.rows import NamedRows, ShownRows, shown_rows
from eigenlens._views.terms import component_label, shares_remark
from eigenlens._views.thumbnails import Thumbnail, place_thumbnails

# Up to this many rows all have labels. Of more, only the farthest few do.
_ALL_LABELLED, _FARTHEST_LABELLED = 35, 5
_ELLIPSE_SHARE = 0.95
_FEWEST_FOR_ELLIPSE = 5
_ELLIPSE_POINTS = 100
_TINY = 1e-300  # keeps a component with no variance from dividing by zero
_EXPLORER_ROWS = 6000
_EXPLORER_FEWEST, _EXPLORER_MOST = 4, 10  # components


@dataclass(frozen=True)
class Scores:
    plane: Plane
    points: Array  # (rows, 2)
    groups: Groups
    ellipses: dict[int, Array]  # outlines, by the position of their group
    named: NamedRows | None
    thumbnails: list[Thumbnail]
    caption: Caption


@dataclass(frozen=True)
class ScoreExplorer:
    """Several components, of which the reader chooses two."""

    scores: Array  # (rows, components)
    titles: list[Message]
    labels: list[str]
    groups: Groups
    remark: Message


def scores(
    model: Model,
    components: Sequence[int] = (1, 2),
    groups: Hashable | None = None,
    ellipses: bool = True,
    thumbnails: str | os.PathLike[str] | bool | None = None,
) -> Scores:
    fit = fit_of(model)
    plane, rows = plane_of(fit, components), shown_rows(model)
    points = scores_on(plane, fit, rows.values, fit.whiten)
    grouped, title = row_groups(fit, rows, groups), Message("Scores")

    folder = Path(thumbnails) if isinstance(thumbnails, str | os.PathLike) else None
    if folder is not None or (fit.recipe.image_shape and thumbnails is not False):
        pictures = place_thumbnails(fit, rows, points, folder)
        cut = Message(
            "Pictures stand on {shown:count} of the {total:count} points.", shown=len(pictures), total=len(points)
        )
        caption = captioned(title, shares_remark(fit), rows.remark, cut if len(pictures) < len(points) else None)
        return Scores(plane, points, grouped, {}, None, pictures, caption)

    outlines = _ellipses(points, grouped, rows) if ellipses else {}
    caption = captioned(title, _ellipse_remark(grouped) if outlines else None, shares_remark(fit), rows.remark)
    named = rows.named(_farthest(points)) if rows.labelled else None
    return Scores(plane, points, grouped, outlines, named, [], caption)


def _ellipses(points: Array, groups: Groups, rows: ShownRows) -> dict[int, Array]:
    fair = [mask & rows.random for mask in groups.masks]
    return {
        number: normal_ellipse(points[mask]) for number, mask in enumerate(fair) if mask.sum() >= _FEWEST_FOR_ELLIPSE
    }


def normal_ellipse(points: Array, share: float = _ELLIPSE_SHARE) -> Array:
    """The outline that holds `share` of a normal distribution with these points' mean and covariance."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_POINTS)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(-2 * np.log(1 - share))
    return points.mean(axis=0) + (circle * np.sqrt(variances.clip(0))) @ axes.T


def _ellipse_remark(groups: Groups) -> Message:
    if len(groups.labels) > 1:
        template = "Each ellipse encloses {share:exact percent} of its group, if they are normally distributed."
    else:
        template = "The ellipse encloses {share:exact percent} of the rows, if they are normally distributed."
    return Message(template, share=_ELLIPSE_SHARE)


def _farthest(points: Array) -> Array:
    distances = ((points / (points.std(axis=0) + _TINY)) ** 2).sum(axis=1)
    order = np.argsort(-distances)
    return order if len(points) <= _ALL_LABELLED else order[:_FARTHEST_LABELLED]


def score_explorer(model: Model) -> ScoreExplorer:
    fit = fit_of(model)
    if fit.rank < 2:
        raise DataError("A map of the rows needs two components.")
    rows = shown_rows(model, _EXPLORER_ROWS)
    count = min(fit.rank, max(fit.kept, _EXPLORER_FEWEST), _EXPLORER_MOST)
    return ScoreExplorer(
        scores=fit.projection(count).scores(rows.values),
        titles=[component_label(fit, k) for k in range(count)],
        labels=rows.labels,
        groups=row_groups(fit, rows),
        remark=sentences(shares_remark(fit), rows.remark),
    )
