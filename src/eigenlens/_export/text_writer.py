"""Frames as CSV that a spreadsheet opens as they are meant. PyArrow's own writer would put quotes around all text."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens._core.blocks import spans
from eigenlens._core.threads import thread_map, thread_spans

# A spreadsheet would run text that starts like this. A plain number is safe.
_FORMULA = r"^[\s\pZ\v\x{85}]*[=+\-@]"
_NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"
_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class _Style:
    separator: str
    has_times: bool
    on_terminal: bool


def write_text(frames: Iterable[pd.DataFrame], file: IO[bytes], separator: str, on_terminal: bool) -> None:
    """A file with more than ASCII in it starts with the byte-order mark, without which Excel misreads it."""
    plain = True
    for number, frame in enumerate(frames):
        has_times = frame.attrs.get("has_times")
        if has_times is None:
            dates = (cells.dropna() for _, cells in frame.select_dtypes(["datetime", "datetimetz"]).items())
            has_times = any((cells != cells.dt.normalize()).any() for cells in dates)
        style = _Style(separator, has_times, on_terminal)
        header = [] if number else [_lines([(pa.array(list(frame.columns)), frame.shape[1])], style)]
        for text in chain(header, _rows(frame, style)):
            plain = plain and text.isascii()
            file.write(text)
    if not (plain or on_terminal):
        _put_first(codecs.BOM_UTF8, file)


def _rows(frame: pd.DataFrame, style: _Style) -> Iterator[bytes]:
    """Neighbouring columns of floats are spelled as one array, so that wide rows cost no more than their cells."""
    runs, start = [], 0
    for dtype, run in groupby(frame.dtypes):
        columns = frame.iloc[:, start : (start := start + len(list(run)))]
        if isinstance(dtype, np.dtype) and dtype.kind == "f":
            runs.append(columns.to_numpy())
        else:
            if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype) or dtype.kind == "m":
                columns = columns.astype("string")
            elif isinstance(dtype, pd.DatetimeTZDtype):
                columns = columns.apply(lambda times: times.dt.tz_localize(None))
            runs += [pa.table({"cells": cells})[0].combine_chunks() for _, cells in columns.items()]

    def lines(span: slice) -> bytes:
        return _lines(
            [
                (pa.array(run[span].ravel(), from_pandas=True), run.shape[1])
                if isinstance(run, np.ndarray)
                else (run[span], 1)
                for run in runs
            ],
            style,
        )

    for batch in spans(len(frame), _CELLS_AT_ONCE // frame.shape[1] + 1):
        count = batch.stop - batch.start
        shares = thread_spans(count, count * frame.shape[1])
        yield from thread_map(lines, [slice(batch.start + own.start, batch.start + own.stop) for own in shares])


def _lines(runs: list[tuple[Any, int]], style: _Style) -> bytes:
    """Each run of columns comes row by row, with its width."""

    def joined(cells: Any, width: int, mark: str) -> Any:
        return pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width), cells), mark)

    parts = [joined(_spelled(cells, style).fill_null(""), width, style.separator) for cells, width in runs]
    rows = pc.binary_join_element_wise(*parts, style.separator)
    return joined(rows, len(rows), "\n")[0].as_buffer().to_pybytes() + b"\n"


def _spelled(column: Any, style: _Style) -> Any:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):
        # Arrow's strftime needs a database of time zones, which Windows may lack.
        text = (column if style.has_times else column.cast(pa.date32())).cast(pa.string())
        return pc.replace_substring_regex(text, r"\.0+$|(\.(?:\d{3})+?)(?:000)+$", r"\1")
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type):  # 1.0 stays a decimal, so that the column is read back as one type
        numbers = column.to_numpy(zero_copy_only=False)
        whole = (numbers == np.trunc(numbers)) & np.isfinite(numbers)
        return pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0") if whole.any() else text
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return text
    if style.on_terminal:
        text = pc.replace_substring_regex(text, r"[\x00-\x1f\x7f-\x9f]", " ")
    risky = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, f'["\r\n{style.separator}]'), quoted, text)


def _put_first(start: bytes, file: IO[bytes]) -> None:
    """Moves the contents along, from the end."""
    for span in reversed(list(spans(file.tell(), _CELLS_AT_ONCE))):
        file.seek(span.start)
        piece = file.read(span.stop - span.start)
        file.seek(span.start + len(start))
        file.write(piece)
    file.seek(0)
    file.write(start)
