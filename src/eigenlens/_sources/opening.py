"""From what the user passed to the source that reads it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice, check_text, is_count
from eigenlens._errors import DataError
from eigenlens._sources.formats.annotated import anndata_source, h5ad_file
from eigenlens._sources.formats.arrays import array_source, is_anndata
from eigenlens._sources.formats.frames import frame_table, is_frame
from eigenlens._sources.formats.images import IMAGE_SUFFIXES, MOST_PIXELS, ImageFiles
from eigenlens._sources.formats.npy import array_file
from eigenlens._sources.source import InMemory, ReadOptions, Source, as_texts
from eigenlens._text.wording import printable, quoted

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COLUMNAR = (".parquet", ".pq", ".arrow", ".feather", ".ipc", ".arrows")
_TABLES = (*_WORKBOOKS, *_COLUMNAR, ".csv", ".tsv", ".dat", ".gz", ".npy", ".npz", ".h5ad")


def read(
    path: Any,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    missing_values: str | float | Iterable[str | float] | None = None,
    date_format: str | None = None,
    resize: str | int | tuple[int, int] | None = None,
    column_names: Iterable[Hashable] | str | os.PathLike[str] | None = None,
) -> Source:
    """Say how to read a file, where the guesses would be wrong. Pass the result wherever data is taken.

    Args:
        path: A file, a folder, a glob, several of those, or `"-"` for standard input. Also data in memory.
        sheet: A workbook's sheet, by name or counting from 1.
        separator: One character, `"tab"` or `"space"`.
        decimal: `"."` or `","`.
        encoding: Any that Python knows.
        header_row: The row of column names, counting from 1 as an editor does; 0 if there is none.
        missing_values: Further cells that mean a gap, such as `-999` or `"<LOD"`.
        date_format: As for `strptime`, such as `"%d/%m/%Y"`.
        resize: The size to bring images to: `"64x48"` or `(64, 48)`, width first.
        column_names: Names for the columns of an array or a sparse matrix, or a file with one on each line.
    """
    check_choice(decimal, (None, ".", ","), "--decimal")
    if header_row is not None and not is_count(header_row):
        raise DataError("--header-row counts from 1, and is 0 for a file without a header.")
    if not is_count(sheet):
        check_text(sheet, "--sheet")
    for text, flag in ((separator, "--separator"), (encoding, "--encoding"), (date_format, "--date-format")):
        check_text(text, flag)
    options = ReadOptions(
        sheet,
        separator,
        decimal,
        encoding,
        header_row,
        as_texts(missing_values),
        date_format,
        _size(resize),
        _names(column_names),
    )
    source = path.reopened(options.over(path.options)) if isinstance(path, Source) else open_source(path, options)
    if column_names is not None and not source.returns_arrays:
        raise DataError("--column-names is for arrays and sparse matrices. A table has its names in its header.")
    return source


def open_source(data: Any, options: ReadOptions | None = None) -> Source:
    """A Source is returned as it is, and takes no options."""
    options = options or ReadOptions()
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        data = [data]
    if isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data):
        return _standard_input(options) if list(data) == ["-"] else _files(data, options)
    if hasattr(data, "__dask_graph__"):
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


def _names(given: Any) -> tuple[Hashable, ...] | None:
    if given is None:
        return None
    if isinstance(given, str) and "," in given:
        return tuple(name.strip() for name in given.split(","))
    if isinstance(given, str | os.PathLike):
        try:
            return tuple(filter(None, map(str.strip, Path(given).expanduser().read_text("utf-8-sig").splitlines())))
        except (OSError, ValueError) as error:
            raise DataError(
                f"--column-names cannot read {printable(given)}: {getattr(error, 'strerror', 'it is not UTF-8')}."
            ) from None
    names = tuple(given.tolist() if hasattr(given, "tolist") else given) if isinstance(given, Iterable) else None
    if names is None or not all(isinstance(name, Hashable) for name in names):
        raise DataError(f"--column-names takes a list of names, or a file of them, not {quoted(given)}.")
    return names


def _size(resize: str | int | tuple[int, int] | None) -> tuple[int, int] | None:
    if resize is None:
        return None
    match = re.fullmatch(r"[(\[]?\s*(\d+)\s*(?:[x×,]\s*(\d+))?\s*[)\]]?", str(resize), re.IGNORECASE)
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 0 < size[0] * size[1] <= MOST_PIXELS:
        raise DataError(
            f"--resize takes a width and height such as 64x48, of at most {MOST_PIXELS:,} pixels, not {quoted(resize)}."
        )
    return size


def _files(patterns: Sequence[str | os.PathLike[str]], options: ReadOptions) -> Source:
    named, found = [], []
    for pattern in patterns:
        files, literal = _expand(os.fspath(pattern))
        named += files if literal else []
        found += files
    images = [path for path in found if path.suffix.lower() in IMAGE_SUFFIXES]
    tables = [path for path in found if path.suffix.lower() in _TABLES]
    if images and len(images) >= len(tables):
        return ImageFiles(images, [path for path in found if path.suffix.lower() not in IMAGE_SUFFIXES], options)
    usable = {*named, *tables} or {path for path in found if path.suffix.lower() == ".txt"}
    paths = [path for path in dict.fromkeys(found) if path in usable]
    parts = [_file(path, options, origin) for path, origin in zip(paths, _distinct_names(paths), strict=True)]
    if not parts:
        raise DataError(f"{printable(os.fspath(patterns[0]))} holds no images and no tables.")
    if len(parts) == 1:
        return parts[0]
    from eigenlens._sources.combined import Combined

    return Combined(parts)


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """The files' names or, if two are alike, their paths from the folder that holds them all."""
    if len({path.name for path in paths}) == len(paths):
        return [printable(path.name) for path in paths]
    root = os.path.commonpath([path.absolute().parent for path in paths])
    return [printable(path.absolute().relative_to(root).as_posix()) for path in paths]


def _expand(pattern: str) -> tuple[list[Path], bool]:
    """The files meant by a file, folder or glob, and whether it named one file."""
    path = Path(pattern).expanduser()
    try:
        if path.is_file():
            return [path], True
        if path.is_dir() and pattern:
            files = [
                file
                for file in path.rglob("*")
                if not any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts)
            ]
        elif path.exists() and pattern:
            raise DataError(
                f"{printable(pattern)} is a pipe or a device. Send it to standard input, and name the file -."
            )
        else:
            files = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207 (the pattern may be absolute)
            if not files or not pattern:
                raise DataError(
                    f"{quoted(pattern) if len(pattern) > 200 or not pattern else printable(pattern)}: no such file."
                )
    except (OSError, ValueError) as error:
        if isinstance(error, DataError):
            raise
        raise DataError(f"Cannot read {quoted(pattern)}: {getattr(error, 'strerror', None) or error}.") from None
    return sorted((file for file in files if file.is_file()), key=_natural), False


def _natural(path: Path) -> list[tuple[int, str]]:
    """Sorts face2 before face10."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", path.as_posix())]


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
