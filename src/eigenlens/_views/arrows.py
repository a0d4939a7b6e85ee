"""The columns as arrows on two components: the biplot and the correlation circle."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.fitted import Fit
from eigenlens._model.model import Model, diagnostics_of, fit_of
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels
from eigenlens._views.captions import Caption, Label, captioned
from eigenlens._views.columns import ShownColumns, shown_columns
from eigenlens._views.marks import Marks, row_marks
from eigenlens._views.naming import named_points, with_asked_rows
from eigenlens._views.plane import Plane, plane_of, scores_on
from eigenlens._views.provenance import new_rows_remark
from eigenlens._views.rows import SHORT_LABEL_LENGTH, NamedRows, shown_rows
from eigenlens._views.terms import shares_remark, uncentred_remark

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
    arrows: Arrows  # the loadings times `factor`
    factor: float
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
) -> Biplot:
    fit = fit_of(model)
    plane, (rows, asked) = plane_of(fit, components), with_asked_rows(model, shown_rows(model, _BIPLOT_ROWS), labels)
    points, loadings = scores_on(plane, fit, rows.values), _loadings_on(plane, fit)
    shown = _arrow_columns(fit, loadings, columns)
    factor = _stretch(points, loadings[shown.positions])
    marks, (named, named_remark) = row_marks(fit, rows, color, shape), named_points(rows, points, asked)
    what = Message("scores before whitening" if fit.whiten else "scores")
    return Biplot(
        plane=plane,
        points=points,
        marks=marks,
        named=named,
        arrows=Arrows(factor * loadings[shown.positions], shown.labels),
        factor=factor,
        caption=captioned(
            Message("Biplot"),
            Message("Points are {what}, and arrows are loadings × {factor:g}.", what=what, factor=factor),
            new_rows_remark(model),
            marks.remark,
            named_remark,
            shares_remark(fit),
            shown.remark,
            rows.remark,
        ),
    )


def _stretch(points: Array, tips: Array) -> float:
    """Rounded to one digit, since the caption states it."""
    reach = np.quantile(np.linalg.norm(points, axis=1), _REACHED_SHARE)
    longest = np.linalg.norm(tips, axis=1).max() or 1.0
    return float(f"{reach / longest:.1g}") or 1.0


def correlation_circle(model: Model, components: Sequence[int] = (1, 2), columns: Any = None) -> CorrelationCircle:
    fit = fit_of(model)
    plane, deviations = plane_of(fit, components), np.sqrt(fit.scaling.variances)
    tips = _loadings_on(plane, fit) / np.where(deviations > 0, deviations, np.inf)[:, None]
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


def _loadings_on(plane: Plane, fit: Fit) -> Array:
    return fit.directions[:, plane.components] * np.sqrt(fit.eigenvalues[plane.components])


def _arrow_columns(fit: Fit, tips: Array, columns: Any) -> ShownColumns:
    lengths, why = np.linalg.norm(tips, axis=1), Message("with the longest arrows")
    if len(tips) > _MANY_ARROWS:
        # The longest of many arrows all point one way, so each direction first gets its own longest.
        sectors = np.round(np.arctan2(tips[:, 1], tips[:, 0]) / np.pi * _MOST_ARROWS) % (2 * _MOST_ARROWS)
        by_length = np.argsort(-lengths)
        longest_in_sector = by_length[np.unique(sectors[by_length], return_index=True)[1]]
        lengths[longest_in_sector] += lengths.max()
        why = Message("with the longest arrows in their direction")
    # Maturities are spaced evenly instead, to show the whole curve.
    return shown_columns(fit, _MOST_ARROWS, columns, lengths if fit.tenors is None else None, why)
