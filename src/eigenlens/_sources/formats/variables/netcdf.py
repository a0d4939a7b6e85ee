"""NetCDF files, and xarray's Datasets."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from eigenlens._sources.files.opening import require_extra
from eigenlens._sources.formats.variables.variable import Variable


def netcdf_variables(path: Path, origin: str) -> dict[str, Variable]:
    require_extra("fields", origin, "xarray", "netCDF4")
    import xarray as xr

    # xarray opens it again when values are read.
    with xr.open_dataset(path, engine="netcdf4", decode_timedelta=False, cache=False) as dataset:
        return dataset_variables(dataset)


def dataset_variables(dataset: Any) -> dict[str, Variable]:
    """Those of numbers, other than the bounds of a coordinate's cells."""
    bounds = {each.attrs.get("bounds") for each in dataset.variables.values()}
    return {
        str(name): Variable.holding(array)
        for name, array in dataset.data_vars.items()
        if array.dtype.kind in "biuf" and array.ndim > 1 and name not in bounds
    }
