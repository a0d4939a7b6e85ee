"""The components of a gridded field as maps, each beside its series."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, has_rows, state_of
from eigenlens._table.field import Field
from eigenlens._text.messages import Message
from eigenlens._text.wording import clipped
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import new_rows_remark
from eigenlens._views.shared.sample_rows import RowAxis, shown_rows
from eigenlens._views.shared.terms import component_label, first_components_remark, shares_remark
from eigenlens._views.shared.units import basis_remark

_MOST_MAPS = 4
# A region beyond these ratios of height to width is stretched to fill its panel.
_FLATTEST, _TALLEST = 0.15, 2.0


@dataclass(frozen=True)
class MapAxis:
    dim: str
    order: Array  # the positions along the dimension, from the left or the bottom
    places: Array  # in that order
    title: str


@dataclass(frozen=True)
class FieldMap:
    title: Message
    values: Array  # (up, across) from the bottom left, or (across,) for a field of one dimension
    limit: float  # of its colours, on both sides of zero
    series: Array | None  # in standard deviations


@dataclass(frozen=True)
class FieldMaps:
    across: MapAxis
    up: MapAxis | None
    in_degrees: bool  # so that the two have one scale
    maps: list[FieldMap]
    units: Label
    along: RowAxis | None  # a loaded model has no series
    caption: Caption


def field_maps(model: Model, most_cells: int = 2_000_000, most: int | None = None) -> FieldMaps:
    fit = state_of(model)
    field, count = fit.layout.field, min(fit.kept, fit.rank, _MOST_MAPS, most or _MOST_MAPS)
    assert field is not None
    dims = _plane(field)
    step = math.ceil((math.prod(field.sizes[dim] for dim in dims) / most_cells) ** (1 / len(dims)))
    axes = [_axis(field, dim, kind, step) for dim, kind in zip(dims, ("longitude", "latitude"), strict=False)]
    rows = shown_rows(model) if has_rows(model) else None
    series = None if rows is None else fit.projection(count, whiten=True).scores(rows.values)
    maps = []
    for k, moves in enumerate(fit.layout.fold(fit.moves[:, :count].T)):
        values, layer = _strongest_layer(field, moves, dims)
        title = component_label(fit, k)
        title = Message("{component}, at {place:commas}", component=title, place=layer) if layer else title
        values = values[np.ix_(*(axis.order for axis in reversed(axes)))]
        maps.append(FieldMap(title, values, float(np.nanmax(np.abs(moves))), None if series is None else series[:, k]))
    units = clipped(field.units) if field.units and fit.recipe.keeps_units else Message("change")
    caption = captioned(
        Message("The components as maps"),
        Message("Each shows how the field changes when its score rises by one standard deviation."),
        None if rows is None else Message("The series are the scores, in standard deviations."),
        Message("Grey cells are masked.") if len(fit.columns) < math.prod(field.shape) and len(dims) > 1 else None,
        Message("Each is drawn at the place where it is strongest.") if layer else None,
        Message("Only one cell in {step} is drawn along each side.", step=step) if step > 1 else None,
        basis_remark(fit),
        shares_remark(fit),
        first_components_remark(count, fit.kept),
        new_rows_remark(model),
        None if rows is None else rows.remark,
    )
    in_degrees = dims == [field.geographic("longitude"), field.geographic("latitude")]
    in_degrees = in_degrees and _FLATTEST < np.ptp(axes[1].places) / np.ptp(axes[0].places) < _TALLEST
    along = None if rows is None else rows.along
    return FieldMaps(axes[0], axes[1] if len(axes) > 1 else None, in_degrees, maps, units, along, caption)


def _plane(field: Field) -> list[str]:
    """The dimensions that run across and up: east and north if there are such, and otherwise the last two."""
    long = [dim for dim, size in field.sizes.items() if size > 1] or list(field.sizes)
    east, north = (_changing_most(field, kind) for kind in ("longitude", "latitude"))
    others = [dim for dim in reversed(long) if dim not in (east, north)]
    if east is None and north is None and {"x", "y"} <= set(others):
        return ["x", "y"]
    across = east or (others.pop(0) if others else north)
    up = north if north not in (None, across) else next(iter(others), None)
    return [dim for dim in (across, up) if dim is not None]


def _slopes(field: Field, kind: str) -> dict[str, float]:
    """The usual step in latitude or longitude along each dimension that it varies on."""
    if (name := field.geographic(kind)) is None:
        return {}
    own = field.coordinates[name]
    steps = {dim: np.diff(own.values.astype(float), axis=at) for at, dim in enumerate(own.dims) if field.sizes[dim] > 1}
    return {dim: float(np.nanmedian(each)) for dim, each in steps.items()}


def _changing_most(field: Field, kind: str) -> str | None:
    slopes = _slopes(field, kind)
    return max(slopes, key=lambda dim: abs(slopes[dim]), default=None)


def _axis(field: Field, dim: str, kind: str, step: int) -> MapAxis:
    places, own = field.along(dim), field.coordinates.get(dim)
    if own is None or places.dtype.kind not in "iuf" or len(np.unique(places)) < len(places):
        # The cells of a curved grid are counted, from the west or the south.
        order = np.arange(len(places))[:: -1 if _slopes(field, kind).get(dim, 0) < 0 else 1]
        return MapAxis(dim, order[::step], np.arange(len(places))[::step], clipped(dim))
    if dim == field.geographic("longitude"):
        places = np.unwrap(places.astype(float), period=360)  # a region may lie across the date line
    order, units = np.argsort(places)[::step], own.attrs.get("units", "").replace("_", " ")
    return MapAxis(dim, order, places[order], clipped(f"{dim}, {units}" if units else dim))


def _strongest_layer(field: Field, cells: Array, dims: list[str]) -> tuple[Array, list[str]]:
    """Of a field with further dimensions, such as depth; and where that layer is."""
    names = list(field.sizes)
    further = [dim for dim in names if dim not in dims]
    cells = cells.transpose([names.index(dim) for dim in (*further, *reversed(dims))])
    strength = np.nansum(cells**2, axis=tuple(range(len(further), cells.ndim)))
    at = np.unravel_index(strength.argmax(), strength.shape)
    return cells[at], [field.place(dim, int(own)) for dim, own in zip(further, at, strict=True) if field.sizes[dim] > 1]
