"""`eigenlens.read`, and the forms that its arguments may take."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Hashable, Iterable
from numbers import Real
from pathlib import Path
from typing import Any, cast

from eigenlens._arguments import check_text, checked_options, is_count, listing_options
from eigenlens._errors import DataError
from eigenlens._options import OF_READ, Options
from eigenlens._sources.formats.images import MOST_PIXELS
from eigenlens._sources.open import open_source
from eigenlens._sources.read_options import ReadOptions, ResizeBy, Skip
from eigenlens._sources.source import Source
from eigenlens._text.advice import option, split_list
from eigenlens._text.wording import as_list, printable, quoted

_MEANT_FOR = {
    "sheet": "workbooks",
    "variable": "R, MATLAB, HDF5, NetCDF, safetensors and .npz files",
    "dim": "xarray's arrays and NetCDF files",
    "resize": "image files",
    "column_names": "arrays and sparse matrices",
    "missing_values": "tables and arrays",
    **dict.fromkeys(["separator", "encoding"], "text files"),
    **dict.fromkeys(["header_row", "skip_rows", "sections"], "text files and workbooks"),
}


@listing_options(OF_READ)
def read(path: Any, **options: Any) -> Source:
    """Say how to read a file, where the guesses would be wrong. Pass the result wherever data is taken.

    Args:
        path: A file, a folder, a glob, several of those, an open file, or "-" for standard input. Also data in memory.
    """
    return open_data(path, checked_options(options, OF_READ, "read"))


def open_data(data: Any, options: Options) -> Source:
    """An option that can mean nothing for this data is refused."""
    if options.given.keys().isdisjoint(OF_READ):
        return open_source(data)
    reading = _parsed(options)
    source = data.reopened(reading.over(data.options)) if isinstance(data, Source) else open_source(data, reading)
    for name in (name for name in reading.as_options() if name not in source.takes):
        cause = f"{option(name)} is for {_MEANT_FOR.get(name, 'tables')}, so it cannot act on this data."
        raise DataError(
            f"{cause} Leave rows out by label, with {option('drop_rows')}." if name == "skip_rows" else cause
        )
    return source


def _parsed(options: Options) -> ReadOptions:
    for name in (
        "separator",
        "encoding",
        "date_format",
        "variable",
        "dim",
        *([] if is_count(options.sheet) else ["sheet"]),
    ):
        check_text(getattr(options, name), name)
    size, resize_by = _resizing(options.resize)
    return ReadOptions(
        sheet=options.sheet,
        variable=options.variable,
        dim=options.dim,
        sections=bool(options.sections) or None,
        separator=options.separator,
        decimal=options.decimal,
        encoding=options.encoding,
        header_row=_header_rows(options.header_row),
        skip_rows=_skips(options.skip_rows),
        missing_values=tuple(dict.fromkeys(str(value).strip() for value in as_list(options.missing_values))),
        levels=_scales(options.levels),
        below_limit=options.below_limit,
        strip_suffixes=bool(options.strip_suffixes) or None,
        date_format=options.date_format,
        multiply=_factor(options.multiply),
        resize=size,
        resize_by=resize_by,
        column_names=_names(options.column_names),
    )


def _factor(given: Any) -> float | None:
    if given is not None and (
        isinstance(given, bool) or not isinstance(given, Real) or not 0 < float(given) < math.inf
    ):
        raise DataError(f"{option('multiply')} takes a number above zero, such as 0.01, not {quoted(given)}.")
    return None if given is None else float(given)


def _header_rows(given: Any) -> int | tuple[int, ...] | None:
    if given is None:
        return None
    rows = as_list(given)
    if not rows or not all(is_count(row, int(len(rows) > 1)) for row in rows):
        raise DataError(
            f"{option('header_row')} counts from 1, and is 0 for a file without a header. Several are given as 1,2."
        )
    return int(rows[0]) if len(rows) == 1 else tuple(sorted(set(map(int, rows))))


def _skips(given: Any) -> tuple[Skip, ...]:
    if isinstance(given, range) and given.step == 1 and given:
        given = f"{given[0]}-{given[-1]}"
    skips = []
    for part in (part.strip() for item in as_list(given) for part in str(item).split(",")):
        match = re.fullmatch(r"(\d{1,15})(?:\s*-\s*(\d{0,15}))?", part)
        skip = Skip(0, 0)
        if match:
            skip = Skip(int(match[1]), None if match[2] == "" else int(match[2] or match[1]))
        if skip.first < 1 or (skip.last is not None and skip.last < skip.first):
            raise DataError(
                f"{option('skip_rows')} takes line numbers from 1, such as 2,3 or 5-9 or 63- for the rest, not"
                f" {quoted(part)}."
            )
        skips.append(skip)
    return tuple(dict.fromkeys(skips))


def _scales(given: Any) -> tuple[tuple[str, ...], ...] | None:
    if given is None:
        return None
    items = split_list(given) if isinstance(given, str) else as_list(given)
    several = bool(items) and all(isinstance(item, list | tuple) for item in items)
    scales = tuple(tuple(str(word).strip() for word in words) for words in (items if several else [items]))
    for words in scales:
        if len(words) < 2 or not all(words) or len(set(map(str.casefold, words))) < len(words):
            raise DataError(
                f"{option('levels')} takes two or more different words from the lowest, such as low,medium,high."
            )
    return tuple(dict.fromkeys(scales))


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
                f"{option('column_names')} cannot read {printable(given)}:"
                f" {getattr(error, 'strerror', 'it is not UTF-8')}."
            ) from None
    names = tuple(given.tolist() if hasattr(given, "tolist") else given) if isinstance(given, Iterable) else None
    if names is None or not all(isinstance(name, Hashable) for name in names):
        raise DataError(f"{option('column_names')} takes a list of names, or a file of them, not {quoted(given)}.")
    return names


def _resizing(resize: str | int | tuple[int, int] | None) -> tuple[tuple[int, int] | None, ResizeBy | None]:
    if resize is None:
        return None, None
    pattern = r"[(\[]?\s*(\d+)\s*(?:[x×,]\s*(\d+))?\s*[)\]]?(?:[:, ]\s*(stretch|crop|pad))?"
    match = re.fullmatch(pattern, str(resize).lower())
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if match is None or not 0 < size[0] * size[1] <= MOST_PIXELS:
        raise DataError(
            f"{option('resize')} takes a width and height such as 64x48, 64x48:crop or 64x48:pad, of at most"
            f" {MOST_PIXELS:,} pixels, not {quoted(resize)}."
        )
    return size, cast(ResizeBy | None, match[3])
