"""Rows and columns on the plane of two components."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.patches import Circle

from eigenlens._core.backend import Array
from eigenlens._model.attach_sample_sheet import with_annotations
from eigenlens._model.attach_series import is_series, with_series
from eigenlens._model.model import Model
from eigenlens._views.score_plot import biplot as arrow_views
from eigenlens._views.score_plot.axes import Plane
from eigenlens._views.score_plot.biplot import Arrows
from eigenlens._views.score_plot.outlines import Ellipses, Outlines
from eigenlens._views.score_plot.scores import Scores
from eigenlens._views.score_plot.scores import scores as scores_view
from eigenlens._views.shared.sample_rows import NamedRows
from eigenlens.plots._helpers.figure import describe, panel
from eigenlens.plots._helpers.label_placement import SpacedLabels, Tag
from eigenlens.plots._helpers.legends_and_lines import origin_lines
from eigenlens.plots._helpers.scatter import PointStyle
from eigenlens.plots._helpers.style import colour, faint, ink, mixed, muted, size, styled

if TYPE_CHECKING:
    import pandas as pd

_ROOM_FOR_LABELS = 1.3  # in lengths of their arrows
_MARGIN = 0.08  # of the extent, for labels
_THUMBNAIL_POINTS = 20
_FADED = 0.35  # the points, among which the small ellipse of a mean would be lost
# With more labels than this, they are smaller and the figure is larger.
_MANY_LABELS = 25


@styled
def scores(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    color: Hashable | pd.Series | Array | None = None,
    shape: Hashable | pd.Series | Array | None = None,
    labels: Any = "auto",
    palette: Any = None,
    ellipses: Ellipses = None,
    level: float | None = None,
    thumbnails: str | os.PathLike[str] | bool | None = None,
    annotations: Any = None,
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """The rows on two components, on equal axes.

    Args:
        color: A column to colour by: of groups, of numbers or of dates. By default it is the first group column. It
            may be a Series, such as `clusters` gives.
        shape: A column of groups to shape the points by. By default the shapes follow the colours.
        labels: "auto" labels every row of a small table and the outermost of a large one; or "all", "none" or a list.
        palette: A colour map or its name, a list of colours, or a dict from each group to its colour.
        ellipses: "data" or True for the ellipse of each group's points, "mean" for the confidence ellipse of its mean,
            or "hull". By default each group has the first, unless five or more would be tangled.
        level: Of the ellipses; 0.95 by default. A hull has all the points, or else this share of them.
        thumbnails: A folder of pictures named by row label. Images are drawn as pictures unless this is False.
        annotations: A sample sheet, whose columns can then be named.
    """
    annotated, color, shape = _with_columns(model, annotations, color, shape)
    view = scores_view(annotated, components, color, shape, labels, ellipses, thumbnails, level)
    style = PointStyle.of(view.marks, palette)
    outlines = [*view.outlines.lines.values(), *([] if view.limit is None else [view.limit])]
    figure, axes = _plane(view.plane, ax, np.vstack([view.points, *outlines]), len(view.named.labels))
    radius = style.draw(axes, view.points, alpha=_FADED if view.outlines.centres else 0.85)
    style.explain(axes)
    _thumbnails(axes, view, style)
    _outlines(axes, view.outlines, style)
    if view.limit is not None:
        axes.plot(*view.limit.T, color=muted(), linewidth=0.9, linestyle="--")
    radius = 0.6 * _THUMBNAIL_POINTS if view.thumbnails else radius
    SpacedLabels(axes, _row_tags(view.named, view.points, style), view.points, radius, outlines)
    return describe(figure, view.caption, ax)


@styled
def biplot(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    columns: Any = None,
    color: Hashable | pd.Series | Array | None = None,
    shape: Hashable | pd.Series | Array | None = None,
    labels: Any = "auto",
    palette: Any = None,
    annotations: Any = None,
    rotation: Any = None,
    ellipses: Ellipses = None,
    level: float | None = None,
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """Scores as points and loadings as arrows, all stretched by one stated factor. Categories are squares.

    `rotation` is "varimax", "promax", "oblimin", or a result of `rotate`. The other options are as for `scores`,
    except that there are no ellipses by default.
    """
    annotated, color, shape = _with_columns(model, annotations, color, shape)
    view = arrow_views.biplot(annotated, components, columns, color, shape, labels, rotation, ellipses, level)
    style = PointStyle.of(view.marks, palette)
    squares = np.empty((0, 2)) if view.categories is None else view.categories.points
    outlines = list(view.outlines.lines.values())
    extent = np.vstack([view.points, _ROOM_FOR_LABELS * view.arrows.tips, squares, *outlines])
    figure, axes = _plane(view.plane, ax, extent, len(view.named.labels) + len(view.arrows.labels) + len(squares))
    radius = style.draw(axes, view.points, alpha=_FADED if view.outlines.centres else 0.65)
    style.explain(axes)
    _outlines(axes, view.outlines, style)
    tags = _arrows(axes, view.arrows, ink())
    if view.categories is not None:
        axes.scatter(squares[:, 0], squares[:, 1], s=size(5) ** 2, marker="s", color=ink(), linewidths=0, zorder=4)
        tags += [
            Tag(label, point, ink(), size(8)) for label, point in zip(view.categories.labels, squares, strict=True)
        ]
    SpacedLabels(
        axes, tags + _row_tags(view.named, view.points, style), np.vstack([view.points, squares]), radius, outlines
    )
    return describe(figure, view.caption, ax)


@styled
def correlation_circle(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    columns: Any = None,
    annotations: Any = None,
    ax: Axes | None = None,
    bare: bool = False,
) -> Figure:
    """Each column's correlations with two components, as an arrow in the unit circle."""
    view = arrow_views.correlation_circle(with_annotations(model, annotations), components, columns)
    figure, axes = _plane(view.plane, ax, np.array([[-1.3, -1.03], [1.3, 1.03]]))
    axes.add_patch(Circle((0, 0), 1, fill=False, color=muted(), linewidth=0.7))
    axes.set(xticks=[-1, -0.5, 0, 0.5, 1], yticks=[-1, -0.5, 0, 0.5, 1])
    tags = _arrows(axes, view.arrows, ink())
    if view.supplementary is not None:
        tags += _arrows(axes, view.supplementary, colour(0), "--")
    SpacedLabels(axes, tags, np.empty((0, 2)), radius=0)
    return describe(figure, view.caption, ax)


def _with_columns(model: Model, annotations: Any, color: Any, shape: Any) -> tuple[Model, Any, Any]:
    """With the sample sheet and any Series as columns, and the names to colour and shape by."""
    if shape is color:
        shape = None if is_series(shape) else shape
    shaped, shape = with_series(with_annotations(model, annotations), shape, "shape", as_groups=True)
    coloured, color = with_series(shaped, color, "color")
    return coloured, color, shape


def _outlines(ax: Axes, outlines: Outlines, style: PointStyle) -> None:
    for number, line in outlines.lines.items():
        own = style.colours[number]
        if (centre := outlines.centres.get(number)) is None:
            ax.plot(*line.T, color=own, linewidth=0.8, alpha=0.8)
        else:
            ax.plot(*line.T, color=mixed(own, ink(), 0.35), linewidth=size(1.1), zorder=3)
            ax.plot(*centre, "+", color=ink(), markersize=size(3.5), markeredgewidth=0.6, zorder=3)


def _plane(plane: Plane, ax: Axes | None, extent: Array, labels: int = 0) -> tuple[Figure, Axes]:
    wide, high = np.ptp(extent, axis=0)
    growth = float(np.clip((labels / _MANY_LABELS) ** 0.3, 1.0, 1.8))
    figure, axes = panel(ax, 6.6 * growth, growth * float(np.clip(1.4 + 5.0 * high / (wide or 1.0), 4.2, 6.4)))
    origin_lines(axes)
    # Equal scales may eat into margins, but not into the data's limits.
    margin = (_MARGIN if len(extent) > _MANY_LABELS else 2 * _MARGIN) * np.array([wide, high]) * (labels > 0)
    axes.update_datalim([extent.min(axis=0) - margin, extent.max(axis=0) + margin])
    axes.margins(0.04)
    axes.set(xlabel=str(plane.titles[0]), ylabel=str(plane.titles[1]))
    axes.set_aspect("equal", adjustable="datalim")
    return figure, axes


def _row_tags(named: NamedRows, points: Array, style: PointStyle) -> list[Tag]:
    """Each in its own group's colour."""
    font = size(7.5 if len(named.labels) <= _MANY_LABELS else 6.8)
    return [
        Tag(label, points[row], tuple(style.row_colours[row]) if style.scale is None else muted(), font)
        for row, label in zip(named.rows, named.labels, strict=True)
    ]


def _arrows(ax: Axes, arrows: Arrows, own_colour: Any, dash: str = "-") -> list[Tag]:
    drawn = np.flatnonzero(np.abs(arrows.tips).sum(axis=1) > 0)  # a constant column has no arrow
    # The middle of a fan is labelled first, so that the others can spread to either side.
    headings = arrows.tips[drawn] / np.linalg.norm(arrows.tips[drawn], axis=1, keepdims=True)
    drawn = drawn[np.argsort(-(np.maximum(headings @ headings.T, 0) ** 8).sum(axis=1), kind="stable")]
    style = {"arrowstyle": "-|>", "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 8}
    for tip in arrows.tips[drawn]:
        look = style | {"color": own_colour, "linestyle": dash}
        ax.annotate("", tip, (0, 0), arrowprops=look, zorder=4, in_layout=False)
    return [Tag(arrows.labels[at], arrows.tips[at], own_colour, size(8), on_arrow=True) for at in drawn]


def _thumbnails(ax: Axes, view: Scores, style: PointStyle) -> None:
    plain = not view.marks.colours.column and view.marks.shades is None
    for thumbnail in view.thumbnails:
        image = OffsetImage(thumbnail.picture, zoom=_THUMBNAIL_POINTS / max(thumbnail.picture.shape[:2]))
        border = {"edgecolor": faint() if plain else style.row_colours[thumbnail.row], "linewidth": 1.2}
        ax.add_artist(AnnotationBbox(image, view.points[thumbnail.row], pad=0.04, bboxprops=border, in_layout=False))
