"""Rows and columns on the plane of two components."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.patches import Circle

from eigenlens._core.backend import Array
from eigenlens._model.annotating import with_annotations
from eigenlens._model.model import Model
from eigenlens._views import arrows as arrow_views
from eigenlens._views.arrows import Arrows
from eigenlens._views.groups import Groups
from eigenlens._views.plane import Plane
from eigenlens._views.scores import Scores
from eigenlens._views.scores import scores as scores_view
from eigenlens.plots._marks import SpacedLabels, legend, origin_lines, points
from eigenlens.plots._style import FAINT, GREEN, INK, MUTED, PALETTE, describe, panel, styled

_ROOM_FOR_LABELS = 1.4  # in lengths of their arrows
_THUMBNAIL_POINTS = 20


@styled
def scores(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    groups: Hashable | None = None,
    ellipses: bool = True,
    thumbnails: str | os.PathLike[str] | bool | None = None,
    annotations: Any = None,
    ax: Axes | None = None,
) -> Figure:
    """The rows on two components, on equal axes and coloured by group.

    Images are drawn as thumbnails unless `thumbnails=False`. For a table, `thumbnails` is a folder of pictures named
    by row label. `groups` chooses among several group columns, and `annotations` adds those of a sample sheet.
    """
    view = scores_view(with_annotations(model, annotations), components, groups, ellipses, thumbnails)
    figure, axes = _plane(view.plane, ax, view.points)
    _rows_by_group(axes, view.points, view.groups)
    _thumbnails(axes, view)
    for number, outline in view.ellipses.items():
        axes.plot(*outline.T, color=PALETTE[number % len(PALETTE)], linewidth=0.8, alpha=0.8)
    if view.named is not None:
        SpacedLabels(axes, view.points[view.named.rows], view.named.labels, MUTED, 7.5)
    return describe(figure, view.caption, ax)


@styled
def biplot(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    columns: Any = None,
    groups: Hashable | None = None,
    annotations: Any = None,
    ax: Axes | None = None,
) -> Figure:
    """Scores as points and loadings as arrows, all stretched by one stated factor."""
    view = arrow_views.biplot(with_annotations(model, annotations), components, columns, groups)
    figure, axes = _plane(view.plane, ax, np.vstack([view.points, _ROOM_FOR_LABELS * view.arrows.tips]))
    _rows_by_group(axes, view.points, view.groups, alpha=0.55)
    _arrows(axes, view.arrows, INK)
    if view.named is not None:
        SpacedLabels(axes, view.points[view.named.rows], view.named.labels, PALETTE[0], 7.5)
    return describe(figure, view.caption, ax)


@styled
def correlation_circle(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    columns: Any = None,
    annotations: Any = None,
    ax: Axes | None = None,
) -> Figure:
    """Each column's correlations with two components, as an arrow in the unit circle."""
    view = arrow_views.correlation_circle(with_annotations(model, annotations), components, columns)
    figure, axes = _plane(view.plane, ax, np.array([[-1.1, -1.03], [1.1, 1.03]]))
    axes.add_patch(Circle((0, 0), 1, fill=False, color=MUTED, linewidth=0.7))
    axes.set(xticks=[-1, -0.5, 0, 0.5, 1], yticks=[-1, -0.5, 0, 0.5, 1])
    _arrows(axes, view.arrows, INK)
    if view.supplementary is not None:
        _arrows(axes, view.supplementary, GREEN)
    return describe(figure, view.caption, ax)


def _plane(plane: Plane, ax: Axes | None, extent: Array) -> tuple[Figure, Axes]:
    wide, high = np.ptp(extent, axis=0)
    figure, axes = panel(ax, 6.6, float(np.clip(1.4 + 5.0 * high / (wide or 1.0), 4.2, 6.4)))
    origin_lines(axes)
    axes.update_datalim(extent)
    axes.margins(0.07)
    axes.set(xlabel=str(plane.titles[0]), ylabel=str(plane.titles[1]))
    axes.set_aspect("equal", adjustable="datalim")
    return figure, axes


def _rows_by_group(ax: Axes, places: Array, groups: Groups, alpha: float = 0.85) -> None:
    handles = points(ax, places[:, 0], places[:, 1], groups.masks, alpha=alpha)
    if groups.column:
        legend(ax, handles, groups.labels, groups.column)


def _arrows(ax: Axes, arrows: Arrows, colour: str) -> None:
    drawn = np.flatnonzero(np.abs(arrows.tips).sum(axis=1) > 0)  # a constant column has no arrow
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 8}
    for tip in arrows.tips[drawn]:
        ax.annotate("", tip, (0, 0), arrowprops=style, zorder=4, in_layout=False)
    SpacedLabels(ax, arrows.tips[drawn], [arrows.labels[at] for at in drawn], colour, arrows=True)


def _thumbnails(ax: Axes, view: Scores) -> None:
    grouped = len(view.groups.labels) > 1
    for thumbnail in view.thumbnails:
        colour = PALETTE[view.groups.member[thumbnail.row] % len(PALETTE)] if grouped else FAINT
        image = OffsetImage(thumbnail.picture, zoom=_THUMBNAIL_POINTS / max(thumbnail.picture.shape[:2]))
        border = {"edgecolor": colour, "linewidth": 1.2}
        ax.add_artist(AnnotationBbox(image, view.points[thumbnail.row], pad=0.04, bboxprops=border, in_layout=False))
