"""Gridded fields: an xarray DataArray, whose rows are one of its dimensions and whose columns are its cells."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._sources.formats.arrays import array_table
from eigenlens._sources.read_options import FOR_FIELDS, ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names, loosely
from eigenlens._table.field import Coordinate, Field
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import option
from eigenlens._text.wording import in_sentence, listed, quoted

_BATCH_CELLS = 1 << 22
_KEPT_ATTRIBUTES = ("units", "standard_name", "long_name", "axis", "positive")
# Coordinates are the same if they differ by less than this share of their size, as they do once saved in float32.
_SAME_PLACE = 1e-6


def is_xarray(data: object) -> bool:
    return any(kind.__module__.startswith("xarray.") for kind in type(data).__mro__)


def is_field(array: Any, options: ReadOptions) -> bool:
    """A table of rows that are no times is a plain array, and so is one whose dimensions have no names."""
    if not hasattr(array, "coords") or options.dim is not None or options.like is not None:
        return hasattr(array, "coords")
    named = array.dims != tuple(f"dim_{axis}" for axis in range(array.ndim))
    return bool(_times(array)) or (array.ndim > 2 and named)


def field_source(array: Any, options: ReadOptions, origin: str = "The data") -> Source:
    if array.chunks is None:
        return FieldArray(array, options, origin)
    from eigenlens._sources.formats.dask import dask_source

    rows, field = _arranged(array, options, origin)
    whole_rows = rows.data.rechunk({0: "auto"} | dict.fromkeys(range(1, rows.ndim), -1))
    cells = (whole_rows if math.prod(rows.data.numblocks[1:]) > 1 else rows.data).reshape(len(rows), -1)
    source, labels = dask_source(cells, options), _labels(rows)
    source.to_tables = partial(_with_labels, source.to_tables, labels)
    source.head = replace(source.head, row_names=None if labels is None else labels[:0])
    source.field, source.image_shape, source.returns_arrays = field, field.shape, False
    source.row_labels, source.reopen = labels, partial(field_source, array, origin=origin)
    return source


class FieldArray(Source):
    """In memory, or read a slice at a time from its file."""

    kind, takes = "array", FOR_FIELDS

    def __init__(self, array: Any, options: ReadOptions, origin: str) -> None:
        self._given, self.options, self._origin = array, options, origin
        self._array, self.field = _arranged(array, options, origin)
        self.image_shape, self.n_rows, self._labels = self.field.shape, len(self._array), _labels(self._array)
        self.may_change = array.variable._in_memory

    @cached_property
    def resident(self) -> Table | None:
        return self._read(slice(0, len(self._array))) if self.may_change else None

    @property
    def size(self) -> int:
        return int(self._array.nbytes)

    def streams(self, memory: int) -> bool:
        return not self.can_load(memory)

    def load(self, memory: int, why: str) -> Table:
        require_memory(self.size, memory, why)
        return self.resident or self._read(slice(0, len(self._array)))

    def tables(self) -> Iterator[Table]:
        step = _BATCH_CELLS // math.prod(self._array.shape[1:]) + 1
        return (self._read(slice(start, start + step)) for start in range(0, max(len(self._array), 1), step))

    def reopened(self, options: ReadOptions) -> FieldArray:
        return FieldArray(self._given, options, self._origin)

    def _read(self, rows: slice) -> Table:
        table = array_table(self._array[rows].to_numpy(), self.options, self._origin)
        labels = None if self._labels is None else self._labels[rows]
        return replace(table, places=replace(table.places, lines=rows.start), row_names=labels)


def _with_labels(
    to_tables: Callable[[Any, int], Iterator[Table]], labels: Any, block: Any, number: int
) -> Iterator[Table]:
    for table in to_tables(block, number):
        yield table if labels is None else replace(table, row_names=labels[table.line_numbers])


def _labels(rows: Any) -> Any:
    labels = rows.indexes.get(rows.dims[0])
    return None if labels is None else labels.to_flat_index().rename(rows.dims[0])


def _arranged(array: Any, options: ReadOptions, origin: str) -> tuple[Any, Field]:
    """With its rows first, and its cells in the order of any model's."""
    if options.like is None:
        dim = _row_dimension(array, options.dim, origin)
        others = [each for each in array.dims if each != dim]
    else:
        array, dim = aligned(array, options.like, origin)
        others = list(options.like.sizes)
        _check_units(str(array.attrs.get("units", "")), options, origin)
    rows = array.transpose(dim, *others)
    if rows.ndim < 2 or not math.prod(rows.shape[1:]):
        raise DataError(f"{origin} has no cells beside its dimension {quoted(dim)}, and PCA needs rows and columns.")
    return rows, _field_of(rows, array.dims.index(dim))


def _check_units(units: str, options: ReadOptions, origin: str) -> None:
    expected = options.like.units if options.like else ""
    if units and expected and loosely(units) != loosely(expected) and options.multiply is None:
        raise DataError(
            f"{origin} is in {quoted(units)}, but the field that it is to match is in {quoted(expected)}.\n"
            f"Convert it or, if those are one unit, pass {option('multiply', 1)}."
        )


def _field_of(rows: Any, row_axis: int) -> Field:
    coordinates = {name: each for name, each in _coordinates(rows).items() if str(rows.dims[0]) not in each.dims}
    sizes, name = {str(dim): rows.sizes[dim] for dim in rows.dims[1:]}, rows.name and str(rows.name)
    return Field(sizes, coordinates, str(rows.dims[0]), row_axis, name, str(rows.attrs.get("units", "")))


def _coordinates(array: Any) -> dict[str, Coordinate]:
    """A stacked dimension is known by its levels alone."""
    return {
        str(name): Coordinate(
            tuple(map(str, each.dims)),
            each.to_numpy(),
            {key: str(each.attrs[key]) for key in _KEPT_ATTRIBUTES if key in each.attrs},
        )
        for name, each in array.coords.items()
        if not (name in array.dims and array.get_index(name).nlevels > 1)
    }


def _times(array: Any) -> list[str]:
    def is_time(dim: str) -> bool:
        index, declared = array.indexes.get(dim), array[dim].attrs
        dated = index is not None and (index.dtype.kind == "M" or hasattr(index, "calendar"))
        return dated or str(dim).lower() in ("time", "year") or declared.get("axis") == "T"

    return [dim for dim in array.dims if is_time(dim) and (array.sizes[dim] > 1 or array.ndim < 4)]


def _row_dimension(array: Any, wanted: str | None, origin: str) -> Any:
    dims = listed(map(quoted, array.dims))
    if wanted is not None:
        if (dim := Names(list(array.dims), origin).get(wanted)) is None:
            raise DataError(f"{origin} has no dimension {quoted(wanted)}. {option('dim')} takes one of {dims}.")
        return dim
    if len(times := _times(array)) == 1:
        return times[0]
    spatial = [each.dims for name, each in _coordinates(array).items() if each.is_geographic(name)]
    free = [
        dim for dim in array.dims if not any(dim in each for each in spatial) and str(dim).lower() not in ("x", "y")
    ]
    if not times and len(free) == 1 and array.ndim > 2:
        return free[0]
    raise DataError(
        f"{origin} has the dimensions {dims}, and {'several' if times else 'none'} of them hold times.\nSay which one"
        " the rows lie along.",
        options={"dim": (times or free or array.dims)[0]},
    )


def aligned(array: Any, like: Field, origin: str) -> tuple[Any, Any]:
    """On the same cells in the same order, and the dimension of its rows. A single map is one row."""
    rest = [dim for dim in array.dims if dim not in like.sizes]
    if len(rest) > 1 or any(array.sizes.get(dim) != size for dim, size in like.sizes.items()):
        raise DataError(
            f"{origin} has the dimensions {_sizes(array.sizes)}, but the field that it is to match has"
            f" {_sizes(like.sizes)} beside its rows.\nBring it to the same grid first."
        )
    for dim in like.sizes:
        if dim in like.coordinates and dim in array.coords:
            order = _matching(array[dim].to_numpy(), like.along(dim), 360 * (dim == like.geographic("longitude")))
            if order is None:
                raise _elsewhere(dim, origin)
            array = array if (order == np.arange(len(order))).all() else array.isel({dim: order})
    for name, own in like.coordinates.items():
        shared = own.dims and name not in like.sizes and name in array.coords and set(array[name].dims) == set(own.dims)
        if shared and not _same(array[name].transpose(*own.dims).to_numpy(), own.values):
            raise _elsewhere(name, origin)
    return (array, rest[0]) if rest else (array.expand_dims(like.row_dim), like.row_dim)


def _matching(given: Array, fitted: Array, period: float) -> Array | None:
    """The place in `given` of each fitted one."""
    if given.dtype.kind not in "iuf" or fitted.dtype.kind not in "iuf":
        given, fitted = given.astype(str), fitted.astype(str)
    elif period:
        given, fitted = given % period, fitted % period
    order = np.argsort(given, kind="stable")[np.argsort(np.argsort(fitted, kind="stable"))]
    return order if _same(given[order], fitted) else None


def _same(given: Array, fitted: Array) -> bool:
    if given.dtype.kind != "f" and fitted.dtype.kind != "f":
        return bool((given.astype(str) == fitted.astype(str)).all())
    reach = _SAME_PLACE * np.nanmax(np.abs(fitted), initial=0)
    return given.dtype.kind in "iuf" and np.allclose(given, fitted, 0, reach, equal_nan=True)


def _sizes(sizes: Any) -> str:
    return listed(f"{dim} ({size:,})" for dim, size in sizes.items())


def _elsewhere(name: str, origin: str) -> DataError:
    return DataError(
        f"The coordinate {quoted(name)} of {in_sentence(origin)} is not that of the field that it is to match.\n"
        "Bring it to the same grid first."
    )
