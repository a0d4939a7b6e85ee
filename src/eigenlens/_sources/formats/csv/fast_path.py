"""The fast path: PyArrow reads a piece of full rows and plain numbers.

It guesses nothing, and gives up on any piece that the general rules could read otherwise.
"""

from __future__ import annotations

import codecs
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eigenlens._sources.formats.csv.arrow import strings
from eigenlens._sources.grid.cells.classify import GAPS
from eigenlens._sources.grid.to_table import GridReader
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.table import Array, Table

# PyArrow pays for each column, so wider rows are faster through the general reader.
_WIDEST = 5000
# Threads parse blocks that stay in their caches, unless so few rows would make the columns the cost.
_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN = 1 << 20, 2000


def read_clean(piece: bytes, separator: str, reader: GridReader, options: ReadOptions) -> Table | None:
    cells = clean_cells(piece, separator, reader, options)
    return None if cells is None else reader.table(*cells, 0)


def clean_cells(
    piece: bytes, separator: str, reader: GridReader, options: ReadOptions
) -> tuple[Array, dict[int, Any]] | None:
    """The numbers, and the cells of the text columns and the typed ones. Each line is a row."""
    mark, layout = reader.numbers.marks.shared, reader.layout
    if layout.width > _WIDEST or layout.scales or not separator.isascii() or not reader.numeric_positions:
        return None
    if mark is None or mark == separator or (mark == "," and b"." in piece) or _has_odd_quotes(piece, separator):
        return None
    # PyArrow passes over a byte-order mark, and reads 0x10 as a whole number.
    if piece.startswith(codecs.BOM_UTF8) or (not mark and (b"0x" in piece or b"0X" in piece)):
        return None
    piece = _single_spaced(piece) if separator == " " else piece
    # Until a decimal has settled the mark, the first one must reach the general rules.
    number = pa.float64() if mark else pa.int64()
    try:
        columns = _parsed(piece, separator, reader, number, mark, options.missing_values)
        values = _numbers(columns, reader, number, mark)
    except pa.ArrowInvalid:
        return None
    unread = sorted(set(range(layout.width)) - set(layout.positions.tolist()))
    if any(pc.max(pc.binary_length(columns[at])).as_py() for at in unread) or _holds_other_rows(values, reader):
        return None
    if b'"' in piece and piece.count(b"\n") != len(values):  # a quoted cell spans lines
        return None
    texts = {at: columns[at].combine_chunks() for at in (*reader.text_positions, *reader.typed)}
    return reader.numbers.without_missing(values), texts


def _has_odd_quotes(piece: bytes, separator: str) -> bool:
    """PyArrow and `csv` agree only on quotes that enclose a whole cell."""
    if b'"' not in piece:
        return False
    codes = np.frombuffer(b"\n" + piece + b"\n", np.uint8)
    quotes, edges = np.flatnonzero(codes == ord('"')), [ord(separator), ord("\n"), ord('"')]
    outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    return bool(len(quotes) % 2 or not np.isin(outside, edges).all())


def _single_spaced(piece: bytes) -> bytes:
    codes = np.frombuffer(b"\n" + piece.replace(b"\t", b" "), np.uint8)
    spaces = codes == ord(" ")
    kept = codes[1:][~(spaces[1:] & (spaces[:-1] | (codes[:-1] == ord("\n"))))]
    return kept.tobytes().replace(b" \n", b"\n")


def _parsed(
    piece: bytes, separator: str, reader: GridReader, number: Any, mark: str, missing_values: tuple[str, ...]
) -> Any:
    numeric, width = set(reader.numeric_positions) - set(reader.typed), reader.layout.width
    kinds = {str(at): number if at in numeric else pa.large_string() for at in range(width)}
    return pa.csv.read_csv(
        pa.BufferReader(piece),
        pa.csv.ReadOptions(column_names=list(kinds), block_size=max(_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * width)),
        pa.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        pa.csv.ConvertOptions(column_types=kinds, null_values=[*GAPS, *missing_values], decimal_point=mark or "."),
    )


def _numbers(columns: Any, reader: GridReader, number: Any, mark: str) -> Array:
    for at in reader.typed:
        cells = pc.replace_substring(columns[at], ",", ".") if mark == "," else columns[at]
        gaps = pc.is_in(cells, strings(GAPS))
        columns = columns.set_column(at, str(at), pc.if_else(gaps, pa.nulls(1, cells.type)[0], cells).cast(number))
    values, start = np.empty((len(columns), len(reader.numeric_positions)), order="F"), 0
    for batch in columns.select(reader.numeric_positions).to_batches():
        values[start : start + len(batch)] = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy()
        start += len(batch)
    return values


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
