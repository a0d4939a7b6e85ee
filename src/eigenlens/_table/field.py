"""Where the cells of a gridded field lie. It holds no values, and needs xarray only to label some."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlens._table.table import Array

# By the CF conventions, a coordinate is known by its standard name or its units. Many files give only its name.
_MARKS = {"latitude": ("lats?|latitud\\w*|[纬緯]度", "north"), "longitude": ("lons?|longitud\\w*|[经經]度", "east")}


@dataclass(frozen=True, eq=False)
class Coordinate:
    dims: tuple[str, ...]
    values: Array
    attrs: Mapping[str, str] = field(default_factory=dict)

    def is_geographic(self, name: str, *kinds: str) -> bool:
        """Whether it is a "latitude" or a "longitude", or one of `kinds`, that varies."""
        units = self.attrs.get("units", "").lower().replace("degrees", "degree").replace("_", "")
        return bool(self.dims and self.values.dtype.kind in "iuf") and any(
            self.attrs.get("standard_name") == kind
            or units in (f"degree{direction}", f"degree{direction[0]}")
            or any(re.fullmatch(names, word) for word in re.findall(r"[^\W\d_]+", name.lower()))
            for kind, (names, direction) in _MARKS.items()
            if kind in (kinds or _MARKS)
        )


@dataclass(frozen=True, eq=False)
class Field:
    sizes: Mapping[str, int]  # of the dimensions of one row, in the order in which its cells are columns
    coordinates: Mapping[str, Coordinate]
    row_dim: str
    row_axis: int = 0  # where that stood among the dimensions
    name: str | None = None
    units: str = ""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.sizes.values())

    def geographic(self, which: str) -> str | None:
        """The name of the coordinate that is the "latitude" or the "longitude", if it varies."""
        return next((name for name, each in self.coordinates.items() if each.is_geographic(name, which)), None)

    def at_every_cell(self, name: str) -> Array:
        own = self.coordinates[name]
        values = own.values.transpose([own.dims.index(dim) for dim in self.sizes if dim in own.dims])
        lengths = [size if dim in own.dims else 1 for dim, size in self.sizes.items()]
        return np.broadcast_to(values.reshape(lengths), self.shape)

    def along(self, dim: str) -> Array:
        """The dimension's own coordinate, or else its positions."""
        own = self.coordinates.get(dim)
        return own.values if own is not None and own.dims == (dim,) else np.arange(self.sizes[dim])

    def place(self, dim: str, position: int) -> str:
        at = self.along(dim)[position]
        return f"{dim} {at:g}" if isinstance(at, np.floating) else f"{dim} {at}"

    def cell_names(self, cells: Sequence[Any]) -> list[str]:
        """Such as "lat 10, lon 200", for these positions in the flattened grid."""
        found = zip(self.sizes.items(), np.unravel_index(np.array(cells), self.shape), strict=True)
        parts = [
            np.array([self.place(dim, at) for at in range(size)])[own].tolist()
            for (dim, size), own in found
            if size > 1
        ]
        return list(map(", ".join, zip(*parts, strict=True))) if parts else list(map(str, cells))

    def labelled(self, maps: Any, dim: str, labels: Any, name: str | None, units: str) -> Any:
        """A DataArray of maps, which follow one another along `dim`."""
        import xarray as xr

        coords: dict[str, Any] = {key: (each.dims, each.values, each.attrs) for key, each in self.coordinates.items()}
        coords |= {} if labels is None else {dim: (dim, np.asarray(labels))}
        return xr.DataArray(maps, coords, (dim, *self.sizes), name, {"units": units} if units else None)

    def like_the_data(self, maps: Any, labels: Any, in_own_units: bool = True) -> Any:
        order = list(self.sizes)
        order.insert(self.row_axis, self.row_dim)
        return self.labelled(maps, self.row_dim, labels, self.name, self.units * in_own_units).transpose(*order)
