"""What the analysed columns are: plain, along an axis, a grid, a field, or categories.

A layout knows nothing of the rows. It names, folds and groups the columns, so that higher layers need not ask which
kind they have. Wording that differs by kind is looked up under `kind`.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from eigenlens._core.backend import Array, Matrix, backend_of, to_host
from eigenlens._core.statistics.curve_shapes import Shape, curve_shapes
from eigenlens._core.statistics.scaling import original_starts, shares_unit
from eigenlens._errors import DataError
from eigenlens._prepare.columns.maturities import axis_positions, is_spectral_axis, tenors
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.reshape.one_hot import Categories
from eigenlens._prepare.steps.reshape.transpose import Transpose
from eigenlens._table.column_names import are_dimensions
from eigenlens._table.field import Field
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels_among

Kind = Literal["plain", "axis", "curve", "grid", "field", "mixed", "categories"]
Axis = tuple[Array, "str | Message"]  # each column's place, and the title of the axis

# Only so many leading components can be a curve's level, slope or curvature.
_SHAPED_COMPONENTS = 4


@dataclass(frozen=True, eq=False)
class ColumnLayout:
    """Plain columns, each a measurement of its own."""

    names: Sequence[Hashable]

    # Neighbours measure the same thing in one unit, so an even spread of them shows the whole.
    ordered: ClassVar[bool] = False
    # A sentence about one column means something to the user, as one about a pixel does not.
    named: ClassVar[bool] = True

    @property
    def kind(self) -> Kind:
        return "plain"

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one row, as the user gives it."""
        return (len(self.names),)

    def fold(self, rows: Matrix) -> Matrix:
        """Rows of the analysed columns, in the user's shape."""
        return rows

    @property
    def grid(self) -> OnGrid | None:
        return None

    @property
    def is_picture(self) -> bool:
        return self.kind == "grid"

    @property
    def field(self) -> Field | None:
        return None

    @property
    def headings(self) -> Sequence[Hashable]:
        """For a table of results."""
        return self.names

    def name(self, position: int) -> str | Message:
        """For a sentence."""
        name = self.names[position]
        return name if isinstance(name, str) else Message("column {name}", name=name)

    def labels(self, positions: Iterable[int], length: int = 60) -> list[str | Message]:
        """For a figure."""
        return list(short_labels_among(self.names, positions, length))

    def size(self, n_rows: int) -> Message:
        return Message("{rows:# row|# rows} x {columns:# column|# columns}", rows=n_rows, columns=len(self.names))

    @property
    def axis(self) -> Axis | None:
        return None

    @property
    def is_spectrum(self) -> bool:
        return False

    def is_embedding(self, spread: Array) -> bool:
        """Whether the columns are dimensions of one thing, whose numbers tell a reader nothing."""
        return self.kind == "plain" and are_dimensions(self.names) and (shares_unit(spread) or _is_pixel(self.names[0]))

    @property
    def maturities(self) -> Array | None:
        """In years."""
        return None

    def shapes_of(self, directions: Array) -> dict[str, Shape]:
        """The components that have a usual name."""
        return {}

    @property
    def categories(self) -> dict[Hashable, slice]:
        """Where each column of categories lies among the analysed columns. They come after the numbers."""
        return {}

    @property
    def category_counts(self) -> tuple[int, ...]:
        return tuple(span.stop - span.start for span in self.categories.values())

    @property
    def n_numeric(self) -> int:
        return len(self.names) - sum(self.category_counts)

    @property
    def variables(self) -> Sequence[Hashable]:
        """The columns as the user has them, with the categories of each taken as one."""
        return self.headings

    def by_variable(self, matrix: Array) -> Array:
        """With the rows of each column's categories added up."""
        return matrix

    def require_numbers(self, what: str) -> None:
        """`what` starts a sentence, such as "A hedge is"."""


@dataclass(frozen=True, eq=False)
class AlongAxis(ColumnLayout):
    """Such as wavelengths."""

    positions: Array
    unit: str = ""
    ordered = True

    @property
    def kind(self) -> Kind:
        return "axis"

    @property
    def axis(self) -> Axis:
        return self.positions, self.unit

    @property
    def is_spectrum(self) -> bool:
        return self.kind == "axis" and is_spectral_axis(self.positions, self.unit)


class YieldCurve(AlongAxis):
    @property
    def kind(self) -> Kind:
        return "curve"

    @property
    def axis(self) -> Axis:
        return self.positions, Message("{axis}, years", axis=Message("maturity"))

    @property
    def maturities(self) -> Array:
        return self.positions

    def shapes_of(self, directions: Array) -> dict[str, Shape]:
        return curve_shapes(directions[:, :_SHAPED_COMPONENTS])


@dataclass(frozen=True, eq=False)
class OnGrid(ColumnLayout):
    """Such as pixels. The cells that are `masked` are not analysed, and come back as NaN."""

    lengths: tuple[int, ...]
    masked: tuple[int, ...] = ()  # positions in the flattened grid
    ordered, named = True, False

    @property
    def kind(self) -> Kind:
        return "grid"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.lengths

    @property
    def grid(self) -> OnGrid:
        return self

    @cached_property
    def _cells(self) -> Array:
        return np.delete(np.arange(math.prod(self.lengths)), list(self.masked))

    def fold(self, rows: Matrix) -> Matrix:
        if self.masked:
            rows, analysed = np.full((*rows.shape[:-1], math.prod(self.lengths)), np.nan), to_host(rows)
            rows[..., self._cells] = analysed
        return backend_of(rows).xp.reshape(rows, (*rows.shape[:-1], *self.lengths))

    def name(self, position: int) -> Message:
        place = np.unravel_index(self._cells[position], self.lengths)
        return Message("pixel {place}", place=",".join(map(str, place)))

    def labels(self, positions: Iterable[int], length: int = 60) -> list[str | Message]:
        return list(map(self.name, positions))

    def size(self, n_rows: int) -> Message:
        return Message("{rows:# image|# images} of {shape:dimensions} pixels", rows=n_rows, shape=self.shape)


@dataclass(frozen=True, eq=False, kw_only=True)
class OnField(OnGrid):
    """A grid whose cells have coordinates. Each column is named by its position in the flattened grid."""

    places: Field

    @classmethod
    def of(cls, names: Sequence[Hashable], field: Field) -> OnField:
        masked = np.delete(np.arange(math.prod(field.shape)), np.array(names))
        return cls(names, field.shape, tuple(masked.tolist()), places=field)

    @property
    def kind(self) -> Kind:
        return "field"

    @property
    def field(self) -> Field:
        return self.places

    @cached_property
    def headings(self) -> Sequence[Hashable]:
        """Coordinates that repeat tell no cell from another."""
        found = self.places.cell_names(self.names)
        return found if len(set(found)) == len(found) else self.names

    def name(self, position: int) -> Message:
        return Message("{place:commas}", place=self.places.cell_names([self.names[position]]))

    def size(self, n_rows: int) -> Message:
        return Message("{rows:# map|# maps} of {shape:dimensions} cells", rows=n_rows, shape=self.shape)


@dataclass(frozen=True, eq=False)
class WithCategories(ColumnLayout):
    """Any numbers, and then a column of 0 and 1 for each category."""

    coding: Categories

    @property
    def kind(self) -> Kind:
        return "mixed" if self.n_numeric else "categories"

    @property
    def categories(self) -> dict[Hashable, slice]:
        return self.coding.spans(len(self.names))

    @property
    def variables(self) -> Sequence[Hashable]:
        return [*self.names[: self.n_numeric], *self.coding.columns]

    def by_variable(self, matrix: Array) -> Array:
        return np.add.reduceat(matrix, original_starts(len(matrix), self.coding.sizes))

    def size(self, n_rows: int) -> Message:
        template = "{rows:# row|# rows} x {coded:# column|# columns} of categories"
        if self.n_numeric:
            template = "{rows:# row|# rows} x {numeric:# column|# columns} of numbers and {coded:count} of categories"
        return Message(template, rows=n_rows, numeric=self.n_numeric, coded=len(self.categories))

    def fold(self, rows: Matrix) -> Any:
        """A frame, with the likeliest category in each column."""
        import pandas as pd

        values = np.atleast_2d(to_host(rows))
        numbers = zip(self.names[: self.n_numeric], values.T, strict=False)
        return pd.DataFrame({**dict(numbers), **dict(self.coding.likeliest(values))})

    def require_numbers(self, what: str) -> None:
        advice = f"Fit the numbers alone, without {option('categorical')}."
        raise DataError(f"{what} undefined for a fit with categories.\n{advice}")


def _is_pixel(name: Hashable) -> bool:
    """The pixels at the edge of a picture hardly vary, so their spreads do not show that they share a unit."""
    return str(name).lower().startswith(("pix", "px"))


def layout_of(
    recipe: Recipe, image_shape: Sequence[int] | None, masked: tuple[int, ...] = (), field: Field | None = None
) -> ColumnLayout:
    """`image_shape` is that of the rows as they were read. Some of an image's pixels are no picture."""
    names = recipe.columns
    if (coding := recipe.find(Categories)) is not None:
        return WithCategories(names, coding)
    if field is not None:
        return OnField.of(names, field)
    if image_shape and math.prod(image_shape) == len(names) + len(masked) and recipe.find(Transpose) is None:
        return OnGrid(names, tuple(image_shape), masked)
    if (years := tenors(names, recipe.roles.dated)) is not None:
        return YieldCurve(names, years)
    axis = (
        axis_positions(names) if recipe.roles.width is None else None
    )  # the numbers of an array's columns are no axis
    return ColumnLayout(names) if axis is None else AlongAxis(names, *axis)
