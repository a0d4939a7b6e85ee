"""NetCDF files, and xarray's Datasets."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenlens._sources.files.opening import require_extra
from eigenlens._sources.formats.variables.variable import Variable


def netcdf_variables(path: Path, origin: str) -> dict[str, Variable]:
    require_extra("fields", origin, "xarray", "netCDF4")
    import xarray as xr

    # The store opens the file again whenever values are read.
    with closing(xr.backends.NetCDF4DataStore.open(str(path))) as store:
        variables = dataset_variables(xr.open_dataset(store, decode_timedelta=False, cache=False))
    return {name: replace(variable, release=store.close) for name, variable in variables.items()}


def dataset_variables(dataset: Any) -> dict[str, Variable]:
    """Those of numbers, other than the bounds of a coordinate's cells."""
    bounds = {each.attrs.get("bounds") for each in dataset.variables.values()}
    return {
        str(name): Variable.holding(array)
        for name, array in dataset.data_vars.items()
        if array.dtype.kind in "biuf" and array.ndim > 1 and name not in bounds
    }
