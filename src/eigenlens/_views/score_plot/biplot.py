"""The columns as arrows on two components: the biplot and the correlation circle."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._analysis.components.rotation import Method, Rotation, is_oblique, rotation_of, turn_of
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, diagnostics_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels
from eigenlens._views.score_plot.axes import Plane, plane_of, rotated_plane, scores_on
from eigenlens._views.score_plot.category_points import CategoryPoints, category_points
from eigenlens._views.score_plot.colour_and_shape import Marks, row_marks
from eigenlens._views.score_plot.outlines import Ellipses, Outlines, check_outlines, outlines
from eigenlens._views.score_plot.point_labels import named_points, with_asked_rows
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import new_rows_remark
from eigenlens._views.shared.sample_rows import SHORT_LABEL_LENGTH, NamedRows, shown_rows
from eigenlens._views.shared.select_columns import ShownColumns, column_labels, shown_columns
from eigenlens._views.shared.terms import shares_remark, uncentred_remark

_MOST_ARROWS, _MOST_SUPPLEMENTARY = 16, 6
_MANY_ARROWS = 3 * _MOST_ARROWS
_BIPLOT_ROWS = 5000
# The longest arrow reaches about as far as this share of the points.
_REACHED_SHARE = 0.95


@dataclass(frozen=True)
class Arrows:
    tips: Array  # (columns, 2); zero for a constant column
    labels: list[Label]


@dataclass(frozen=True)
class Biplot:
    plane: Plane
    points: Array  # (rows, 2)
    marks: Marks
    named: NamedRows
    outlines: Outlines
    arrows: Arrows  # the loadings times `factor`
    factor: float
    categories: CategoryPoints | None
    caption: Caption


@dataclass(frozen=True)
class CorrelationCircle:
    plane: Plane
    arrows: Arrows
    supplementary: Arrows | None
    caption: Caption


def biplot(
    model: Model,
    components: Sequence[int] = (1, 2),
    columns: Any = None,
    color: Hashable | None = None,
    shape: Hashable | None = None,
    labels: Any = "auto",
    rotation: Method | Rotation | None = None,
    ellipses: Ellipses = None,
    level: float | None = None,
) -> Biplot:
    check_outlines(ellipses, level)
    fit, rotated = state_of(model), None if rotation is None else rotation_of(model, rotation)
    plane = plane_of(fit, components) if rotated is None else rotated_plane(fit, components, turn_of(rotated))
    rows, asked = with_asked_rows(model, shown_rows(model, _BIPLOT_ROWS), labels)
    points, loadings = scores_on(plane, fit, rows.values), plane.loadings
    shown, categories = _arrows_and_categories(fit, plane, columns)
    factor = _stretch(points, loadings[shown.positions])
    marks, (named, named_remark) = row_marks(fit, rows, color, shape), named_points(rows, points, asked)
    lines = outlines(model, rows, points, marks.colours, ellipses or level is not None, level)
    what = Message("scores before whitening" if fit.whiten else "scores")
    template = "Points are {what}, and arrows are loadings × {factor:g}." if shown.labels else "Points are {what}."
    title = Message("Biplot")
    if rotated is not None:
        title = Message("Biplot after {method} rotation", method=rotated.method)
        what = Message("scores of unit variance")
    return Biplot(
        plane=plane,
        points=points,
        marks=marks,
        named=named,
        outlines=lines,
        arrows=Arrows(factor * loadings[shown.positions], shown.labels),
        factor=factor,
        categories=categories,
        caption=captioned(
            title,
            Message(template, what=what, factor=factor),
            None if categories is None else categories.remark,
            lines.remark,
            new_rows_remark(model),
            marks.remark,
            named_remark,
            shares_remark(fit) if rotated is None else _correlated_remark(rotated, plane),
            shown.remark,
            rows.remark,
        ),
    )


def _arrows_and_categories(fit: FittedState, plane: Plane, columns: Any) -> tuple[ShownColumns, CategoryPoints | None]:
    if not fit.layout.categories:
        return _arrow_columns(fit, plane.loadings, columns), None
    first, asked = fit.layout.n_numeric, None if columns is None else np.array(fit.positions(columns))
    longest = np.argsort(-np.linalg.norm(plane.loadings[:first], axis=1), kind="stable")[:_MOST_ARROWS]
    numeric = np.sort(longest) if asked is None else asked[asked < first]
    cut = Message("Shows the {shown} longest of {total:count} arrows.", shown=len(numeric), total=first)
    remark = cut if asked is None and len(numeric) < first else None
    return ShownColumns(numeric, column_labels(fit, numeric), False, remark), category_points(fit, plane, asked)


def _correlated_remark(rotation: Rotation, plane: Plane) -> Message | None:
    template = "The two components correlate at {r:.2f}, though they are drawn at right angles."
    return Message(template, r=rotation.correlations.iat[*plane.components]) if is_oblique(rotation) else None


def _stretch(points: Array, tips: Array) -> float:
    """Rounded to one digit, since the caption states it."""
    reach = np.quantile(np.linalg.norm(points, axis=1), _REACHED_SHARE)
    longest = np.linalg.norm(tips, axis=1).max(initial=0.0) or 1.0
    return float(f"{reach / longest:.1g}") or 1.0


def correlation_circle(model: Model, components: Sequence[int] = (1, 2), columns: Any = None) -> CorrelationCircle:
    fit = state_of(model)
    plane, deviations = plane_of(fit, components), np.sqrt(fit.scaling.variances)
    tips = plane.loadings / np.where(deviations > 0, deviations, np.inf)[:, None]
    shown, supplementary = _arrow_columns(fit, tips, columns), _supplementary_arrows(model, plane)
    caption = captioned(
        Message("Correlation circle"),
        Message("Arrows are correlations with the two components; one that reaches the circle is fully shown by them."),
        uncentred_remark(fit),
        None if supplementary is None else _supplementary_remark(model, supplementary),
        shares_remark(fit),
        shown.remark,
    )
    return CorrelationCircle(plane, Arrows(tips[shown.positions], shown.labels), supplementary, caption)


def _supplementary_arrows(model: Model, plane: Plane) -> Arrows | None:
    # Their correlations are known for the kept components only.
    if max(plane.components) >= model.n_components:
        return None
    every = diagnostics_of(model).supplementary.correlations.items()
    shown = sorted(every, key=lambda item: -np.nansum(item[1][plane.components] ** 2))[:_MOST_SUPPLEMENTARY]
    if not shown:
        return None
    tips = np.nan_to_num([correlations[plane.components] for _, correlations in shown])
    return Arrows(tips, list(short_labels([name for name, _ in shown], SHORT_LABEL_LENGTH)))


def _supplementary_remark(model: Model, arrows: Arrows) -> Message:
    shown, total = len(arrows.tips), len(diagnostics_of(model).supplementary.correlations)
    if shown == total:
        return Message("Coloured arrows are columns that were not fitted.")
    template = "Coloured arrows are the {shown} longest of the {total:count} columns that were not fitted."
    return Message(template, shown=shown, total=total)


def _arrow_columns(fit: FittedState, tips: Array, columns: Any) -> ShownColumns:
    lengths, why = np.linalg.norm(tips, axis=1), Message("with the longest arrows")
    if len(tips) > _MANY_ARROWS:
        # The longest of many arrows all point one way, so each direction first gets its own longest.
        sectors = np.round(np.arctan2(tips[:, 1], tips[:, 0]) / np.pi * _MOST_ARROWS) % (2 * _MOST_ARROWS)
        by_length = np.argsort(-lengths)
        longest_in_sector = by_length[np.unique(sectors[by_length], return_index=True)[1]]
        lengths[longest_in_sector] += lengths.max()
        why = Message("with the longest arrows in their direction")
    # Maturities are spaced evenly instead, to show the whole curve.
    return shown_columns(fit, _MOST_ARROWS, columns, lengths if fit.layout.maturities is None else None, why)
