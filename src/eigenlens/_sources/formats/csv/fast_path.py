"""The fast path: polars reads a piece of full rows and plain numbers.

It guesses nothing, and gives up on any piece that the general rules could read otherwise.
"""

from __future__ import annotations

import multiprocessing
import os
import sys
from typing import Any

import numpy as np

from eigenlens._sources.grid.cells.classify import GAPS
from eigenlens._sources.grid.to_table import GridReader
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.table import Array, Table

# Polars pays for each column, so wider rows are faster through the general reader.
_WIDEST = 5000


class _Polars:
    """Its threads do not survive a fork, and a child that inherits it would wait for them for ever."""

    usable = not (
        "polars" in sys.modules and multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork"
    )

    @classmethod
    def after_fork(cls) -> None:
        cls.usable = "polars" not in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Polars.after_fork)


def read_clean(piece: bytes, separator: str, reader: GridReader, options: ReadOptions) -> Table | None:
    mark = reader.numbers.marks.shared
    if not _Polars.usable or reader.layout.width > _WIDEST or reader.layout.scales or not separator.isascii():
        return None
    if mark is None or mark == separator or (mark == "," and b"." in piece) or _has_odd_quotes(piece, separator):
        return None
    piece = _single_spaced(piece) if separator == " " else piece
    frame = _parsed(piece, separator, reader, mark, options.missing_values)
    if frame is None or not _has_full_rows(frame, piece, separator, reader):
        return None
    values = _numbers(frame, reader, mark)
    if values is None or _holds_other_rows(values, reader):
        return None
    texts = {at: frame[str(at)].to_arrow() for at in (*reader.text_positions, *reader.typed)}
    return reader.table(reader.numbers.without_missing(values), texts, 0)


def _has_odd_quotes(piece: bytes, separator: str) -> bool:
    """Polars and `csv` agree only on quotes that enclose a whole cell."""
    if b'"' not in piece:
        return False
    codes = np.frombuffer(b"\n" + piece + b"\n", np.uint8)
    quotes, edges = np.flatnonzero(codes == ord('"')), [ord(separator), ord("\n"), ord('"')]
    outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    return bool(len(quotes) % 2 or not np.isin(outside, edges).all())


def _single_spaced(piece: bytes) -> bytes:
    import polars as pl

    return pl.Series([piece.decode()]).str.replace_all(r"[ \t]+", " ").str.replace_all(r"(?m)^ | $", "")[0].encode()


def _parsed(piece: bytes, separator: str, reader: GridReader, mark: str, missing_values: tuple[str, ...]) -> Any:
    import polars as pl

    numeric = [str(at) for at in reader.numeric_positions if at not in reader.typed]
    # Until a decimal has settled the mark, the first one must reach the general rules.
    schema = {str(at): pl.String() for at in range(reader.layout.width)}
    kinds = schema | dict.fromkeys(numeric, pl.Float64() if mark else pl.Int64())
    # Gap words cost time on every cell, so they are tried only when a plain read fails. In text they are no gaps.
    attempts: list[Any] = [None, [*GAPS, *missing_values]]
    if len(numeric) < len(schema):
        attempts = [None, dict.fromkeys(numeric, "NA"), dict.fromkeys(numeric, ".")]
    for gaps in attempts:
        try:
            return pl.read_csv(
                piece, has_header=False, separator=separator, schema=kinds, decimal_comma=mark == ",", null_values=gaps
            )
        except pl.exceptions.PolarsError:
            continue
    return None


def _has_full_rows(frame: Any, piece: bytes, separator: str, reader: GridReader) -> bool:
    """Polars fills short and blank rows with nulls, and a quoted cell may span lines."""
    width, quoted = reader.layout.width, b'"' in piece
    unread = frame.drop(map(str, reader.layout.positions))
    if any(column.null_count() < len(frame) for column in unread) or (quoted and piece.count(b"\n") != len(frame)):
        return False
    if not frame[str(width - 1)].null_count():
        return True
    texts = (frame[str(at)] for at in reader.text_positions if quoted)
    within_cells = sum(cells.str.count_matches(separator, literal=True).sum() for cells in texts)
    return bool(piece.count(separator.encode()) - within_cells == len(frame) * (width - 1))


def _numbers(frame: Any, reader: GridReader, mark: str) -> Array | None:
    import polars as pl

    if not reader.numeric_positions:
        return None
    numbers = frame.select(map(str, reader.numeric_positions)) if len(reader.numeric_positions) < frame.width else frame
    if reader.typed:
        try:
            numbers = numbers.cast({str(at): pl.Float64 if mark == "." else pl.Int64 for at in reader.typed})
        except pl.exceptions.PolarsError:
            return None
    return np.asarray(numbers.to_numpy(), np.float64)


def _holds_other_rows(values: Array, reader: GridReader) -> bool:
    """A row without numbers may be blank or a title, and one with the header's numbers may be the header."""
    if np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any():
        return True
    header = reader.header_readings
    for numbers in header.comma if reader.numbers.marks.shared == "," else header.point:
        known = np.flatnonzero(~np.isnan(numbers))
        if (
            len(known)
            and (values[values[:, known[0]] == numbers[known[0]]][:, known] == numbers[known]).all(axis=1).any()
        ):
            return True
    return False
