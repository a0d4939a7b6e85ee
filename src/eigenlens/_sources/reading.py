"""`eigenlens.read`, and the forms that its arguments may take."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

from eigenlens._arguments import as_list, check_choice, check_switch, check_text, is_count
from eigenlens._errors import DataError
from eigenlens._sources.formats.images import MOST_PIXELS
from eigenlens._sources.opening import open_source
from eigenlens._sources.options import BelowLimit, ReadOptions, ResizeBy, Skip
from eigenlens._sources.source import Source
from eigenlens._text.flags import split_list
from eigenlens._text.wording import printable, quoted


def read(
    path: Any,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | Sequence[int] | None = None,
    skip_rows: int | str | Iterable[int | str] | None = None,
    missing_values: str | float | Iterable[str | float] | None = None,
    levels: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    below_limit: BelowLimit | None = None,
    strip_suffixes: bool = False,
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
        header_row: The row of column names, counting from 1 as an editor does; 0 if there is none. The names in
            several rows, such as `[1, 2]`, are joined.
        skip_rows: Lines to ignore, counted likewise: `[2, 3]`, `"5-9"`, or `"63-"` for the rest of the file.
        missing_values: Further cells that mean a gap, such as `-999` or `"<LOD"`.
        levels: Words in order, which are read as 1, 2 and so on. A list of lists gives several scales.
        below_limit: Read a cell such as `<0.01` as `"half"` the limit, as the `"limit"` or as `"zero"`.
        strip_suffixes: Drop a unit or a flag after a number, as in `30 mg` and `104 b`.
        date_format: As for `strptime`, such as `"%d/%m/%Y"`.
        resize: The size to bring images to: `"64x48"` or `(64, 48)`, width first. An image of another shape is
            stretched; `"64x48:crop"` keeps its middle instead, and `"64x48:pad"` adds white margins.
        column_names: Names for the columns of an array or a sparse matrix, or a file with one on each line.
    """
    check_choice(decimal, (None, ".", ","), "--decimal")
    check_choice(below_limit, (None, "half", "limit", "zero"), "--below-limit")
    check_switch(strip_suffixes, "--strip-suffixes")
    if not is_count(sheet):
        check_text(sheet, "--sheet")
    for text, flag in ((separator, "--separator"), (encoding, "--encoding"), (date_format, "--date-format")):
        check_text(text, flag)
    size, resize_by = _resizing(resize)
    options = ReadOptions(
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        header_row=_header_rows(header_row),
        skip_rows=_skips(skip_rows),
        missing_values=tuple(str(value).strip() for value in as_list(missing_values)),
        levels=_scales(levels),
        below_limit=below_limit,
        strip_suffixes=bool(strip_suffixes) or None,
        date_format=date_format,
        resize=size,
        resize_by=resize_by,
        column_names=_names(column_names),
    )
    source = path.reopened(options.over(path.options)) if isinstance(path, Source) else open_source(path, options)
    if column_names is not None and not source.returns_arrays:
        raise DataError("--column-names is for arrays and sparse matrices. A table has its names in its header.")
    if options.skip_rows and not all(part.has_lines for part in getattr(source, "parts", [source])):
        raise DataError(
            "--skip-rows is for text files and workbooks. Leave rows out by their labels, with --drop-rows."
        )
    return source


def _header_rows(given: Any) -> int | tuple[int, ...] | None:
    if given is None:
        return None
    rows = as_list(given)
    if not rows or not all(is_count(row, int(len(rows) > 1)) for row in rows):
        raise DataError("--header-row counts from 1, and is 0 for a file without a header. Several are given as 1,2.")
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
                f"--skip-rows takes line numbers from 1, such as 2,3 or 5-9 or 63- for the rest, not {quoted(part)}."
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
            raise DataError("--levels takes two or more different words from the lowest, such as low,medium,high.")
    return scales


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


def _resizing(resize: str | int | tuple[int, int] | None) -> tuple[tuple[int, int] | None, ResizeBy | None]:
    if resize is None:
        return None, None
    pattern = r"[(\[]?\s*(\d+)\s*(?:[x×,]\s*(\d+))?\s*[)\]]?(?:[:, ]\s*(stretch|crop|pad))?"
    match = re.fullmatch(pattern, str(resize).lower())
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if match is None or not 0 < size[0] * size[1] <= MOST_PIXELS:
        raise DataError(
            f"--resize takes a width and height such as 64x48, 64x48:crop or 64x48:pad, of at most {MOST_PIXELS:,}"
            f" pixels, not {quoted(resize)}."
        )
    return size, cast(ResizeBy | None, match[3])
