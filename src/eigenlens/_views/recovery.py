"""How the error falls as components are added: the numbers behind the report's sliders."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenlens._analysis.recovery import ESTIMATES_COUNTED, ErrorSums, error_sums
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, fit_of, rows_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import Label, sentences
from eigenlens._views.columns import shown_columns
from eigenlens._views.images import Gallery, gallery
from eigenlens._views.rows import shown_rows
from eigenlens._views.units import IN_ORIGINAL_UNITS, steps_remark, values_name

# A slider goes this far even if fewer components are kept.
_TABLE_COMPONENTS, _IMAGE_COMPONENTS = 40, 64
# The page holds the scores of every component on a table's slider.
_MOST_TABLE_COMPONENTS = 100
_SLIDER_ROWS, _SLIDER_COLUMNS = 1500, 30
_GALLERY_STOPS = 12


@dataclass(frozen=True)
class Recovery:
    recovered: Array  # the share of the variance that 1, 2, ... components give back
    rmse: Array  # per cell, likewise
    units: Message
    message: Message  # about the kept components


@dataclass(frozen=True)
class ColumnSlider:
    """With k components, the columns are rebuilt as means + scores[:, :k] @ directions[:, :k].T."""

    start: int  # a count of components
    values: Array  # (rows, columns)
    values_name: Message
    means: Array  # (columns,)
    directions: Array  # (columns, components), with the scaling undone
    scores: Array  # (rows, components)
    recovered: Array  # (components,)
    rmse: Array
    units: Message
    column_labels: list[Label]
    row_labels: list[str]
    dates: Array | None
    remark: Message


@dataclass(frozen=True)
class GallerySlider:
    counts: list[int]  # of components, at each stop
    start: int  # a position in `counts`
    gallery: Gallery
    recovered: Array  # (stops,)
    rmse: Array
    units: Message


def recovery(model: Model, sample: Model) -> Recovery:
    """`sample` is the same fit over a fair sample of its rows."""
    fit = fit_of(model)
    reach = _IMAGE_COMPONENTS if fit.recipe.image_shape else _TABLE_COMPONENTS
    rows, projection = rows_of(sample), fit.projection(min(len(fit.eigenvalues), max(fit.kept, reach)))
    errors = rows.fold(partial(error_sums, projection, rows.weight_factor), ErrorSums.merge).by_count(
        fit.request.center
    )
    recovered, rmse = errors["share_recovered"].to_numpy(), errors["rmse"].to_numpy()
    units = fit.recipe.units(IN_ORIGINAL_UNITS)
    kept = Message(
        "With {kept:# component|# components}, {share:percent} of the {quantity} {units} is recovered, and the typical"
        " cell is off by {rmse:rounded} (RMSE).",
        kept=fit.kept,
        share=recovered[fit.kept - 1],
        quantity=Message("variance" if fit.request.center else "sum of squares"),
        units=units,
        rmse=rmse[fit.kept - 1],
    )
    sampled = Message("These figures are from a sample of the rows.") if shown_rows(model).sampled else None
    return Recovery(recovered, rmse, units, sentences(kept, sampled, ESTIMATES_COUNTED if fit.imputer else None))


def column_slider(model: Model, errors: Recovery) -> ColumnSlider:
    fit = fit_of(model)
    rows, shown = shown_rows(model, _SLIDER_ROWS), shown_columns(fit, _SLIDER_COLUMNS)
    count = min(len(errors.rmse), max(_TABLE_COMPONENTS, min(fit.kept, _MOST_TABLE_COMPONENTS)))
    scaling = fit.scaling
    return ColumnSlider(
        start=min(fit.kept, count),
        values=rows.values[:, shown.positions],
        values_name=values_name(fit),
        means=scaling.centre[shown.positions],
        directions=fit.directions[shown.positions, :count] * scaling.scale[shown.positions, None],
        scores=fit.projection(count).scores(rows.values),
        recovered=errors.recovered[:count],
        rmse=errors.rmse[:count],
        units=errors.units,
        column_labels=shown.labels,
        row_labels=rows.labels,
        dates=rows.dates if rows.all_dated else None,
        remark=sentences(steps_remark(fit), shown.remark, rows.remark),
    )


def gallery_slider(model: Model, errors: Recovery) -> GallerySlider:
    most = len(errors.rmse)
    kept = min(model.n_components, most)
    counts = sorted({*np.geomspace(1, most, _GALLERY_STOPS).round().astype(int).tolist(), kept})
    stops = np.array(counts) - 1
    return GallerySlider(
        counts, counts.index(kept), gallery(model, counts), errors.recovered[stops], errors.rmse[stops], errors.units
    )
