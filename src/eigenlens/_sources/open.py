"""From what the user passed to the source that reads it."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.files.globs import distinct_names, find_files, named_files
from eigenlens._sources.files.opening import explaining, require_extra
from eigenlens._sources.formats.anndata import anndata_source, h5ad_file
from eigenlens._sources.formats.arrays import array_source, is_anndata, is_lazy
from eigenlens._sources.formats.dataframes import frame_table, is_frame
from eigenlens._sources.formats.fields import field_source, is_field, is_xarray
from eigenlens._sources.formats.images import IMAGE_SUFFIXES, ImageFiles
from eigenlens._sources.formats.matrix_market import matrix_market_file
from eigenlens._sources.formats.npy import NpyFile
from eigenlens._sources.formats.ten_x import ten_x_files, ten_x_hdf5
from eigenlens._sources.formats.variables.netcdf import dataset_variables
from eigenlens._sources.formats.variables.source import VARIABLE_SUFFIXES, VariableFile
from eigenlens._sources.formats.variables.variable import chosen
from eigenlens._sources.formats.whole_files.source import WHOLE_FILE_SUFFIXES, WholeFile
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import InMemory, Source
from eigenlens._text.notes import Note
from eigenlens._text.wording import as_list, printable

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COLUMNAR = (".parquet", ".pq", ".arrow", ".feather", ".ipc", ".arrows")
_HDF5 = (".h5", ".hdf5")
_COPIED_AT_ONCE = 1 << 20
_TABLES = (*_WORKBOOKS, *_COLUMNAR, ".csv", ".tsv", ".dat", ".gz", ".npy", ".npz", ".h5ad")
# These are read from a folder only if it has none of the above, beside which they are usually logs or copies.
_OTHER_TABLES = {*WHOLE_FILE_SUFFIXES, *VARIABLE_SUFFIXES, ".mtx"} - {".json"}


def open_source(data: Any, options: ReadOptions | None = None) -> Source:
    """A Source is returned as it is, and takes no options."""
    options = options or ReadOptions()
    if isinstance(data, Source):
        return data
    if (files := named_files(data)) is not None:
        if as_list(files) != ["-"]:
            return _files(as_list(files), options)
        if sys.stdin is None:
            raise DataError("Standard input is closed.")
        return _open_file(sys.stdin.buffer, "Standard input", options)
    if callable(getattr(data, "read", None)):
        return _open_file(data, "The data", options)
    if is_xarray(data):
        return _xarray(data, options)
    if is_lazy(data):
        from eigenlens._sources.formats.dask import dask_source

        return dask_source(data, options)
    if is_anndata(data):
        return anndata_source(data, options)
    if _is_records(data):
        data = _as_frame(data)
    if is_frame(data):
        source = InMemory(partial(frame_table, data), options)
        source.may_change = isinstance(source.resident.values, np.ndarray) and not source.resident.values.flags.owndata
        return source
    return array_source(data, options)


def _xarray(data: Any, options: ReadOptions) -> Source:
    if hasattr(data, "data_vars"):
        name = chosen(dataset_variables(data), options.variable, "The data")
        source = _xarray(data[name], options)
        source.takes |= {"variable"}
        return source
    return field_source(data, options) if is_field(data, options) else array_source(data, options)


def _is_records(data: Any) -> bool:
    """A dict of columns or of one row's values, a list of such rows, or a structured array."""
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict) or bool(getattr(getattr(data, "dtype", None), "names", None))


def _as_frame(records: Any) -> Any:
    import pandas as pd

    one_row = isinstance(records, dict) and all(map(pd.api.types.is_scalar, records.values()))
    try:
        return pd.Series(records) if one_row else pd.DataFrame(records)
    except (TypeError, ValueError, AttributeError) as error:
        raise DataError(f"The data is not a table: {printable(error)}.") from None


def _files(patterns: Sequence[str | os.PathLike[str]], options: ReadOptions) -> Source:
    found = find_files(patterns)

    def ending_in(suffixes: Any) -> list[Path]:
        return [path for path in found.files if path.suffix.lower() in suffixes]

    if matrices := [path for path in found.files if ten_x_files(path)]:
        spoken_for = {file for path in matrices for file in ten_x_files(path)}
        found.files, found.named = [path for path in found.files if path not in spoken_for], {*found.named, *matrices}
    images, tables = ending_in(IMAGE_SUFFIXES), ending_in(_TABLES)
    if images and len(images) >= len(tables):
        return ImageFiles(images, [path for path in found.files if path.suffix.lower() not in IMAGE_SUFFIXES], options)
    usable = {*found.named, *tables} or set(ending_in(_OTHER_TABLES) or ending_in([".txt"]))
    aside = usable & found.set_aside if usable - found.set_aside else set()
    paths = [path for path in dict.fromkeys(found.files) if path in usable and path not in aside]
    parts = [_file(path, options, origin) for path, origin in zip(paths, distinct_names(paths), strict=True)]
    if not parts:
        raise DataError(f"{printable(os.fspath(patterns[0]))} holds no images and no tables.")
    if len(parts) == 1 and not aside:
        return parts[0]
    from eigenlens._sources.files.combined import Combined

    template = "Skipped {count:# file|# files} in folders whose names start with _, as work in progress does."
    return Combined(parts, (Note("stray_files", template, count=len(aside)),) if aside else ())


def _file(path: Path, options: ReadOptions, origin: str | None = None) -> Source:
    try:
        with path.open("rb") as file:
            magic = file.read(8)
    except OSError as error:
        raise DataError(f"Cannot read {printable(path)}: {error.strerror}.") from None
    suffix, origin = path.suffix.lower(), origin or printable(path.name)
    if not magic:
        raise DataError(f"{origin} is empty.")
    if suffix == ".pca":
        raise DataError(f"{printable(path.name)} is a saved model, where data was expected.")
    if suffix in _HDF5:
        require_extra("formats", origin, "h5py")
        with explaining(origin, "HDF5"):
            if (counts := ten_x_hdf5(path, options, origin)) is not None:
                return counts
    if magic.startswith(b"\x93NUMPY") or (suffix == ".npy" and not magic.startswith(b"PK")):
        return NpyFile(path, options, origin)
    if suffix in (*VARIABLE_SUFFIXES, ".npy") and not (suffix == ".mat" and _is_text(path)):
        return VariableFile(path, options, origin)
    if suffix == ".h5ad":
        return h5ad_file(path, options, origin)
    plain_suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if plain_suffix == ".mtx" or magic.startswith(b"%%Matrix"):
        return matrix_market_file(path, options, origin)
    if plain_suffix in WHOLE_FILE_SUFFIXES:
        return WholeFile(path, options, origin)
    # Downloads called .xls are often text, so a workbook is known by its first bytes.
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from eigenlens._sources.formats.excel import Workbook

        return Workbook(path, options, origin)
    if suffix in _COLUMNAR or magic.startswith((b"PAR1\x15", b"ARROW1")):
        from eigenlens._sources.formats.parquet import ColumnarFile

        return ColumnarFile(path, options, origin)
    from eigenlens._sources.formats.csv.source import DelimitedFile

    return DelimitedFile(path, options, origin)


def _is_text(path: Path) -> bool:
    """Other programs also call their files .mat."""
    with path.open("rb") as file:
        return b"\0" not in file.read(_COPIED_AT_ONCE)


def _open_file(file: Any, origin: str, options: ReadOptions) -> Source:
    """Copied to a temporary file, since a fit may need two passes. The file is left where it was, if it can be."""
    name = getattr(file, "name", None)
    name = Path(name) if isinstance(name, str | os.PathLike) and Path(name).suffix else None
    folder = Path(tempfile.mkdtemp(prefix="eigenlens-"))
    path = folder / f"data{'' if name is None else name.suffix}"
    try:
        _copy(file, path)
        source = _file(path, options, origin if name is None else printable(name.name))
    except BaseException:
        shutil.rmtree(folder)
        raise
    source.opened_from = () if name is None else (name.absolute(),)
    weakref.finalize(source, shutil.rmtree, folder, ignore_errors=True)
    return source


def _copy(file: Any, path: Path) -> None:
    try:
        start = file.tell() if getattr(file, "seekable", bool)() else None
        with path.open("wb") as copy:
            while piece := file.read(_COPIED_AT_ONCE):
                # The mark settles the encoding of text that was decoded already.
                copy.write(piece if isinstance(piece, bytes) else piece.encode("utf-8" if copy.tell() else "utf-8-sig"))
        if start is not None:
            file.seek(start)
    except (OSError, ValueError) as error:
        raise DataError(f"The open file cannot be read: {printable(error)}.") from None
