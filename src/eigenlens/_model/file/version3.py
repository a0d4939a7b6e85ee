"""The document of format version 3. Each step declares its own record, in `_prepare.steps`."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from eigenlens._model.file import version2
from eigenlens._model.file.version1 import Count, Label, Part, Size
from eigenlens._prepare.columns.layout import AlongAxis, ColumnLayout, Kind, OnField, OnGrid, WithCategories, YieldCurve
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.reshape.one_hot import Categories
from eigenlens._table import field as places

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e300)]


class Note(Part, frozen=True):
    code: str
    message: str
    wording: version2.Wording | None
    options: dict[str, Any]


class Coordinate(Part, frozen=True):
    dims: tuple[str, ...]
    dtype: Annotated[
        str, msgspec.Meta(pattern=r"^(u?int(8|16|32|64)|float(32|64)|bool|str|(datetime|timedelta)64\[\w+\])$")
    ]
    values: list[Label]  # flattened, with None for NaN, and times as counts of their unit
    attrs: dict[str, str]

    @classmethod
    def of(cls, own: places.Coordinate) -> Coordinate:
        values = own.values.ravel() if own.values.dtype.kind in "biufMm" else np.array(list(map(str, own.values.flat)))
        dtype = "str" if values.dtype.kind == "U" else values.dtype.name.replace("float16", "float32")
        cells = (values.astype(np.int64) if values.dtype.kind in "Mm" else values).tolist()
        known = [None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in cells]
        return cls(own.dims, dtype, known, dict(own.attrs))


class Field(Part, frozen=True):
    sizes: dict[str, Count]
    coordinates: dict[str, Coordinate]
    row_dim: str
    row_axis: Annotated[int, msgspec.Meta(ge=0)]
    name: str | None
    units: str

    @classmethod
    def of(cls, own: places.Field) -> Field:
        coordinates = {name: Coordinate.of(each) for name, each in own.coordinates.items()}
        return cls(dict(own.sizes), coordinates, own.row_dim, own.row_axis, own.name, own.units)

    def field(self) -> places.Field:
        coordinates = {
            name: places.Coordinate(
                each.dims, np.array(each.values, each.dtype).reshape([self.sizes[dim] for dim in each.dims]), each.attrs
            )
            for name, each in self.coordinates.items()
        }
        return places.Field(self.sizes, coordinates, self.row_dim, self.row_axis, self.name, self.units)


class Layout(Part, frozen=True, omit_defaults=True):
    """The categories are those of their step."""

    kind: Kind
    positions: tuple[float, ...] = ()  # along an axis, in its `unit`; of a curve, in years
    unit: str = ""
    shape: Annotated[tuple[Count, ...], msgspec.Meta(max_length=3)] = ()  # of a grid
    masked: tuple[Annotated[int, msgspec.Meta(ge=0)], ...] = ()  # the cells of a grid that are not analysed
    field: Field | None = None

    @classmethod
    def of(cls, layout: ColumnLayout) -> Layout:
        if layout.field is not None:
            return cls("field", field=Field.of(layout.field))
        if isinstance(layout, AlongAxis):
            return cls(layout.kind, tuple(layout.positions.tolist()), layout.unit)
        return cls("grid", shape=layout.shape, masked=layout.masked) if isinstance(layout, OnGrid) else cls(layout.kind)

    def layout(self, recipe: Recipe) -> ColumnLayout:
        names, coding = recipe.columns, recipe.find(Categories)
        found, width = ColumnLayout(names) if coding is None else WithCategories(names, coding), len(names)
        if self.kind == "grid" and len(self.shape) > 1 and max(self.masked, default=0) < math.prod(self.shape):
            found, width = OnGrid(names, self.shape, self.masked), math.prod(self.shape) - len(set(self.masked))
        elif self.field is not None and math.prod(self.field.sizes.values()) == recipe.roles.width:
            found = OnField.of(names, self.field.field())
        elif self.kind in ("axis", "curve"):
            along = YieldCurve if self.kind == "curve" else AlongAxis
            found, width = along(names, np.array(self.positions), self.unit), len(self.positions)
        if found.kind != self.kind or width != len(names) or bool(found.categories) != (coding is not None):
            raise ValueError("the steps do not give the columns that were fitted")
        return found


class Reading(version2.Reading, frozen=True):
    multiply: Positive | None = None
    variable: str | None = None
    sections: bool | None = None
    dim: str | None = None


class Settled(Part, frozen=True):
    decimal: Literal[".", ","] | None = None
    separator: str | None = None
    date_order: str | None = None
    utc_offset: Annotated[int, msgspec.Meta(ge=-86_400, le=86_400)] | None = None
    interval: Positive | None = None
    n_ranges: Count | None = None  # columns of the array `ranges`
    levels: bool = False


class Matrix(Part, frozen=True):
    kind: Literal["correlation", "covariance"]
    counted: bool


class Group(Part, frozen=True):
    name: Label
    levels: list[Label]
    within: list[Size | None]


class Evidence(Part, frozen=True):
    row_sizes: Annotated[list[Positive], msgspec.Meta(min_length=1, max_length=1000)]
    row_counts: list[Positive]
    n_significant: Annotated[int, msgspec.Meta(ge=0)] | None  # None if it is to be found from the held components
    at_least: bool = False
    autocorrelation: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    n_subjects: Annotated[int, msgspec.Meta(ge=0)] = 0
    intraclass: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0
    n_mean_filled: Count | None = None  # eigenvalues

    def __post_init__(self) -> None:
        if len(self.row_sizes) != len(self.row_counts):
            raise ValueError("the sizes and counts of the rows do not agree")


class Dependence(Part, frozen=True):
    """Of the test of one group or supplementary column. Each list is by component."""

    name: Label
    design_effects: list[Positive]
    p_values: list[Size | None] | None
    spare_subjects: Size | None


class Diagnostics(Part, frozen=True):
    groups: list[Group]
    supplementary: list[Label]
    supplementary_weights: list[Size]
    cautions: list[Note]  # about the tests of those two
    effective_share: Size
    dependence: list[Dependence]
    residual_law: tuple[float, float, float | None] | None
    restored: tuple[Size, Size] | None
    outliers: Note | None
    dominance: list[Note]
    heavy_tails: bool
    autocorrelation: Size | None
    span: tuple[str, str] | None
    lost: list[Literal["supplementary", "residual_law", "screening", "span"]]
    row_checksums: list[Annotated[int, msgspec.Meta(ge=0, lt=2**32)]] = msgspec.field(default_factory=list)


class Document(version2.Numbers, frozen=True):
    format_version: Literal[3]
    reading: Reading
    layout: Layout
    count_given: bool
    evidence: Evidence
    options: dict[str, Any]
    not_saved: list[str]  # options whose values are not in the file
    diagnostics: Diagnostics
    notes: list[Note]
    robust: version2.Robust | None
    settled: Settled = Settled()
    matrix: Matrix | None = None
    weighted_columns: bool = False
