"""HDF5 files, of which MATLAB's newest are one kind."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.files.opening import require_extra
from eigenlens._sources.formats.variables.variable import Variable


def hdf5_variables(path: Path, origin: str) -> dict[str, Variable]:
    require_extra("formats", origin, "h5py")
    import h5py

    found: dict[str, Variable] = {}

    def visit(name: str, item: Any) -> None:
        if "pandas_type" in item.attrs:
            raise DataError(f"{origin} is a pandas store, whose columns only pandas can name.\nSave it as Parquet.")
        # A dataset whose bytes lie in other files could read any file on the machine.
        if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual or name.startswith("#"):
            return
        if item.dtype.names and item.ndim == 1:
            found[name] = Variable((len(item), len(item.dtype.names)), partial(_records, path, name))
        elif item.dtype.kind in "biuf" and item.ndim > 1 and item.attrs.get("MATLAB_class") != b"char":
            shape = item.shape[::-1] if "MATLAB_class" in item.attrs else item.shape
            found[name] = Variable(shape, rows=partial(_rows, path, name))

    with h5py.File(path, "r") as file:
        file.visititems(visit)
    return found


def _rows(path: Path, name: str, rows: slice) -> Any:
    import h5py

    with h5py.File(path, "r") as file:
        item = file[name]
        # MATLAB stores an array by columns, so HDF5 sees it turned over.
        values = item[..., rows].T if "MATLAB_class" in item.attrs else item[rows]
        if codes := [item.attrs[key] for key in ("_FillValue", "missing_value") if key in item.attrs]:
            values = np.where(np.isin(values, np.hstack(codes)), np.nan, values)
        if "scale_factor" in item.attrs or "add_offset" in item.attrs:
            values = values * np.float64(item.attrs.get("scale_factor", 1)) + item.attrs.get("add_offset", 0)
        return values


def _records(path: Path, name: str) -> Any:
    import h5py
    import pandas as pd

    with h5py.File(path, "r") as file:
        records = file[name][()]
    columns = {field: records[field].astype(records.dtype[field].newbyteorder("=")) for field in records.dtype.names}
    return pd.DataFrame(
        {
            field: np.strings.decode(cells.astype(bytes)) if cells.dtype.kind in "SO" else cells
            for field, cells in columns.items()
        }
    )
