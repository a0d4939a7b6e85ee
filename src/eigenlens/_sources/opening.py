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
from eigenlens._sources.formats.annotated import anndata_source, h5ad_file
from eigenlens._sources.formats.arrays import array_source, is_anndata, is_lazy
from eigenlens._sources.formats.frames import frame_table, is_frame
from eigenlens._sources.formats.images import IMAGE_SUFFIXES, ImageFiles
from eigenlens._sources.formats.npy import array_file
from eigenlens._sources.formats.whole_files import WHOLE_FILE_SUFFIXES, WholeFile, matrix_market_file
from eigenlens._sources.options import ReadOptions
from eigenlens._sources.paths import distinct_names, find_files
from eigenlens._sources.source import InMemory, Source
from eigenlens._text.notes import Note
from eigenlens._text.wording import printable

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COLUMNAR = (".parquet", ".pq", ".arrow", ".feather", ".ipc", ".arrows")
_TABLES = (*_WORKBOOKS, *_COLUMNAR, ".csv", ".tsv", ".dat", ".gz", ".npy", ".npz", ".h5ad")
# These are read from a folder only if it has none of the above, beside which they are usually logs or copies.
_OTHER_TABLES = {*WHOLE_FILE_SUFFIXES, ".mtx"} - {".json"}


def open_source(data: Any, options: ReadOptions | None = None) -> Source:
    """A Source is returned as it is, and takes no options."""
    options = options or ReadOptions()
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        data = [data]
    if isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data):
        return _standard_input(options) if list(data) == ["-"] else _files(data, options)
    if is_lazy(data):
        from eigenlens._sources.formats.cluster import dask_source

        return dask_source(data, options)
    if is_anndata(data):
        return anndata_source(data, options)
    if _is_records(data):
        data = _as_frame(data)
    if is_frame(data):
        source = InMemory(partial(frame_table, data), options)
        source.borrowed = isinstance(source.resident.values, np.ndarray) and not source.resident.values.flags.owndata
        return source
    return array_source(data, options)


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
    from eigenlens._sources.combined import Combined

    template = "Skipped {count:# file|# files} in folders whose names start with _, as work in progress does."
    return Combined(parts, (Note("stray_files", template, count=len(aside)),) if aside else ())


def _file(path: Path, options: ReadOptions, origin: str | None = None) -> Source:
    try:
        with path.open("rb") as file:
            magic = file.read(8)
    except OSError as error:
        raise DataError(f"Cannot read {printable(path)}: {error.strerror}.") from None
    suffix = path.suffix.lower()
    if not magic:
        raise DataError(f"{origin or printable(path.name)} is empty.")
    if suffix == ".pca":
        raise DataError(f"{printable(path.name)} is a saved model, where data was expected.")
    if suffix in (".npy", ".npz") or magic.startswith(b"\x93NUMPY"):
        return array_file(path, options, origin)
    if suffix == ".h5ad":
        return h5ad_file(path, options, origin)
    plain_suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if plain_suffix == ".mtx" or magic.startswith(b"%%Matrix"):
        return matrix_market_file(path, options, origin)
    if plain_suffix in WHOLE_FILE_SUFFIXES:
        return WholeFile(path, options, origin)
    # Downloads called .xls are often text, so a workbook is known by its first bytes.
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from eigenlens._sources.formats.workbook import Workbook

        return Workbook(path, options, origin)
    if suffix in _COLUMNAR or magic.startswith((b"PAR1\x15", b"ARROW1")):
        from eigenlens._sources.formats.columnar import ColumnarFile

        return ColumnarFile(path, options, origin)
    from eigenlens._sources.text.delimited import DelimitedFile

    return DelimitedFile(path, options, origin)


def _standard_input(options: ReadOptions) -> Source:
    """Copied to a temporary file, since a fit may need two passes."""
    if sys.stdin is None:
        raise DataError("Standard input is closed.")
    with tempfile.NamedTemporaryFile(prefix="eigenlens-", delete=False) as copy:
        path = Path(copy.name)
        try:
            shutil.copyfileobj(sys.stdin.buffer, copy)
            copy.flush()
            source = _file(path, options, "Standard input")
        except BaseException:
            copy.close()
            path.unlink()
            raise
    weakref.finalize(source, path.unlink, missing_ok=True)
    return source
