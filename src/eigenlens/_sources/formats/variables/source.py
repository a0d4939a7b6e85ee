"""The source of one variable of a file."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.file_source import FileSource
from eigenlens._sources.files.opening import explaining
from eigenlens._sources.formats.arrays import array_source, check_shape
from eigenlens._sources.formats.dataframes import frame_table, is_frame
from eigenlens._sources.formats.fields import FieldArray, is_field, is_xarray
from eigenlens._sources.formats.npy import SlicedArray
from eigenlens._sources.formats.variables.hdf5 import hdf5_variables
from eigenlens._sources.formats.variables.matlab import matlab_variables
from eigenlens._sources.formats.variables.netcdf import netcdf_variables
from eigenlens._sources.formats.variables.r_data import r_variables
from eigenlens._sources.formats.variables.tensors import npz_variables, safetensors_variables
from eigenlens._sources.formats.variables.variable import Variable, chosen
from eigenlens._sources.read_options import FOR_CELLS, FOR_FIELDS, ReadOptions
from eigenlens._sources.source import InMemory, Source
from eigenlens._table.table import Array, Table
from eigenlens._text.wording import quoted

_FORMATS: dict[str, tuple[str, Callable[[Path, str], dict[str, Variable]]]] = {
    **dict.fromkeys([".rds", ".rdata", ".rda"], ("R data", r_variables)),
    **dict.fromkeys([".h5", ".hdf5", ".hdf", ".he5"], ("HDF5", hdf5_variables)),
    **dict.fromkeys([".nc", ".nc4", ".netcdf"], ("NetCDF", netcdf_variables)),
    ".mat": ("MATLAB data", matlab_variables),
    ".safetensors": ("safetensors", safetensors_variables),
    ".npz": ("NumPy arrays", npz_variables),
}
VARIABLE_SUFFIXES = tuple(_FORMATS)


def _of_chosen(name: str) -> Any:
    return property(lambda file: getattr(file._chosen, name))


class VariableFile(FileSource):
    """It chooses its variable only when that is needed, since a saved model may yet say which."""

    _name: str
    _variable: Variable

    @property
    def _format(self) -> tuple[str, Callable[[Path, str], dict[str, Variable]]]:
        return _FORMATS.get(self.path.suffix.lower(), _FORMATS[".npz"])

    @cached_property
    def _chosen(self) -> Source:
        kind, read = self._format
        with self._stamps.unchanged(self.paths), explaining(self.origin, kind):
            variables = read(self.path, self.origin)
            name = self._name = chosen(variables, self.options.variable, self.origin)
            variable, origin = variables[name], self.origin if len(variables) == 1 else f"{self.origin}, {quoted(name)}"
            self._variable = variable
            if variable.whole is None:
                return _InSlices(self.path, self.options, origin, variable, kind)
            if is_frame(value := variable.whole()):
                return InMemory(partial(frame_table, value, origin=origin, first_line=1), self.options)
            with closing(variable):
                read_as = FieldArray if is_xarray(value) and is_field(value, self.options) else array_source
                return read_as(value, self.options, origin)

    def applicable(self, options: ReadOptions) -> ReadOptions:
        return options.only((FOR_FIELDS | FOR_CELLS | {"variable"}) - {"column_names"})

    kind, returns_arrays, image_shape = map(_of_chosen, ["kind", "returns_arrays", "image_shape"])
    n_rows, size, field = map(_of_chosen, ["n_rows", "size", "field"])

    @property
    def takes(self) -> frozenset[str]:  # type: ignore[override]
        return self._chosen.takes | {"variable"}

    def streams(self, memory: int) -> bool:
        return self._chosen.streams(memory)

    def load(self, memory: int, why: str) -> Table:
        with self._stamps.unchanged(self.paths), explaining(self.origin, self._format[0]):
            return self._finished(self._chosen.load(memory, why))

    def batches(self) -> Iterator[Table]:
        return map(self._finished, self._chosen.tables())

    def _finished(self, table: Table) -> Table:
        self._variable.close()
        if self.options.variable is not None or self._name == self.path.stem:
            return table
        return table.noting("variable", "Read {name:quoted} from {origin}.", name=self._name, origin=self.origin)


class _InSlices(SlicedArray):
    def __init__(self, path: Path, options: ReadOptions, origin: str, variable: Variable, kind: str) -> None:
        super().__init__(path, options, origin)
        assert variable.rows is not None
        self._slice, self._format = variable.rows, kind
        check_shape(variable.shape, origin)
        require_memory(8 * math.prod(variable.shape[1:]), memory_limit(None), f"A row of {origin}")
        self._set_shape(variable.shape, self._rows(0, 1).itemsize)

    def _rows(self, start: int, count: int) -> Array:
        with explaining(self.origin, self._format):
            return self._slice(slice(start, start + count))
