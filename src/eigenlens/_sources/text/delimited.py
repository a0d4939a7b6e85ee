"""CSV, TSV and space-aligned text.

Python's `csv` and the rules in `cells` read the first and last rows, and any batch with something unusual in it.
Polars reads the clean batches between them, under a fixed schema so that it guesses nothing.
"""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenlens._errors import DataError
from eigenlens._sources.files import FileSource
from eigenlens._sources.source import MOST_CELL_LENGTH, MOST_COLUMNS, ReadOptions, read_ahead
from eigenlens._sources.table import Table
from eigenlens._sources.text.cells import GAPS, Row, read_cells
from eigenlens._sources.text.grid import GridReader, is_blank
from eigenlens._sources.text.layout import find_layout
from eigenlens._sources.text.lines import detect_encoding, is_gzipped, pieces
from eigenlens._text.wording import quoted

_SEPARATORS = ("\t", ";", "|", ",", " ")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "comma": ",", "semicolon": ";"}
_PIECE_BYTES = 12_000_000
# The general reader holds each cell as a Python string, so it takes fewer at a time.
_GENERAL_BATCH_CELLS = 300_000
# Polars pays for each column, so wider rows are faster through the general reader.
_WIDEST_FAST = 5000


class DelimitedFile(FileSource):
    def __init__(self, path: Path, options: ReadOptions, origin: str | None = None) -> None:
        super().__init__(path, options, origin)
        separator = _SEPARATOR_NAMES.get((options.separator or "").lower(), options.separator)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise DataError(f'--separator takes one character, "tab" or "space", not {quoted(separator)}.')
        self._given_separator = separator

    @property
    def size(self) -> int:
        self.verify()
        return self.path.stat().st_size * (4 if is_gzipped(self.path) else 1)

    def applicable(self, options: ReadOptions) -> ReadOptions:
        # Nearly any bytes are valid in a legacy encoding, which would garble Unicode text without an error.
        with suppress(DataError):
            if options.encoding and detect_encoding(self.path, self.origin, for_ascii="ascii").startswith("utf"):
                options = replace(options, encoding=None)
        return replace(options, sheet=None, resize=None)

    @cached_property
    def _encoding(self) -> str:
        return self.options.encoding or detect_encoding(self.path, self.origin)

    @cached_property
    def _start(self) -> tuple[str, GridReader, Table]:
        """The separator, a reader that has seen the first piece, and that piece's rows."""
        piece, last = next(pieces(self.path, self.origin, self._encoding, _PIECE_BYTES))
        text = piece.decode()
        separator = self._given_separator or _guess_separator(text, self.origin)
        rows, lines = self._split(text, separator, 0)
        layout = find_layout(rows, lines, self.origin, self.options)
        reader = GridReader(layout, self.origin, self.options, separator)
        table = reader.read(rows[layout.first_row :], lines[layout.first_row :], first=True, last=last)
        if not self.options.encoding and not codecs.lookup(self._encoding).name.startswith("utf"):
            template = "{origin} was read as {encoding}; if names look wrong, pass --encoding."
            table = table.noting("encoding", template, origin=self.origin, encoding=self._encoding)
        return separator, reader, table

    def batches(self) -> Iterator[Table]:
        separator, reader, head = self._start
        yield head
        line = 0
        for number, (piece, last) in enumerate(
            read_ahead(pieces(self.path, self.origin, self._encoding, _PIECE_BYTES))
        ):
            table = None if last or not number else _read_clean(piece, separator, reader, self.options)
            if table is not None:
                yield replace(table, lines=line + 1)
                line += len(table)
                continue
            if number:
                rows, lines = self._split(piece.decode(), separator, line)
                # The last piece is read in one, since its footnotes and totals are found from the end.
                step = max(1, len(rows) if last else _GENERAL_BATCH_CELLS // reader.layout.width)
                for start in range(0, len(rows), step):
                    yield reader.read(rows[start : start + step], lines[start : start + step], first=False, last=last)
            line += piece.count(b"\n")

    def _split(self, text: str, separator: str, lines_before: int) -> tuple[list[Row], list[int]]:
        """The rows that are not blank, and their line numbers."""
        rows, lines, line = [], [], lines_before + 1
        records = _records(text, separator)
        try:
            for row in records:
                if (
                    not is_blank(row)
                    and not row[0].startswith("```")
                    and not (line == 1 and row[0].lower().startswith("sep="))
                ):
                    rows.append(row)
                    lines.append(line)
                if records.line_num - (line - lines_before) > 0 and any(
                    cell.count("\n") > 1 and cell.count(separator) > max(len(row), 2) * 2 and separator != " "
                    for cell in row
                ):
                    raise csv.Error
                line = lines_before + records.line_num + 1
        except csv.Error:
            raise DataError(
                f"{self.origin}, row {line}: a quote is never closed, or a cell is longer than the limit of "
                f"{MOST_CELL_LENGTH:,} characters.\nCorrect the row."
            ) from None
        return rows, lines


def _records(text: str, separator: str) -> Any:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    return csv.reader(io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True)


def _guess_separator(text: str, origin: str) -> str:
    """The one that splits the rows evenly into cells, the most of which are numbers.

    `csv.Sniffer` looks only at evenness, so it takes the commas of `1,5;2,5` and fails on titles and aligned text.
    """
    if declared := re.match(r'"?sep=(.)', text, re.IGNORECASE):
        return declared[1]
    lines = [line for line in text[:4_000_000].split("\n")[:300] if line.strip()]
    if lines and max(lines[0].count(separator) for separator in _SEPARATORS[:4]) > MOST_COLUMNS:
        raise DataError(f"{origin} has more columns than the limit of {MOST_COLUMNS:,}. Save it as .npy instead.")
    sample = "\n".join(line[:5000] for line in lines)

    def merit(separator: str) -> float:
        try:
            rows = list(_records(sample, separator))
        except csv.Error:
            return 0.0
        width = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
        if not width:
            return 0.0
        even = [
            row
            for row in rows
            if len(row) > 1 and abs(len(row) - width[0][0]) <= (1 if len(sample) < 5000 * len(lines) / 2 else 5000)
        ]
        cells = pl.Series([cell for row in even for cell in row], dtype=pl.String)
        readings = read_cells(cells)
        # A separator that is left inside many cells was the real one.
        stronger = _SEPARATORS[: _SEPARATORS.index(separator)]
        broken = sum(any(other in cell for other in stronger) for row in even for cell in row) / len(even)
        if separator == ",":  # "1,5 2,5" is two numbers, not three
            broken += int(cells.str.contains(r"^\d+ +-?\d{1,2}$").sum()) / len(even)
        elif separator == " " and readings.number.mean() > 0.5 and not re.search(r"\D,|,\D", sample):
            broken = sum(any(other in cell for other in stronger[:-1]) for row in even for cell in row) / len(even)
        return (
            len(even)
            / len(rows)
            * (1 + readings.number.mean() / 4)
            * (0.2 if broken > 0.5 else 1)
            * (0.8 if separator == " " else 1)
        )

    merits = [merit(separator) for separator in _SEPARATORS]
    return _SEPARATORS[int(np.argmax(merits))] if max(merits) > 0.1 else ","


def _read_clean(piece: bytes, separator: str, reader: GridReader, options: ReadOptions) -> Table | None:
    """A piece of full rows and plain numbers, or None if it holds anything else."""
    mark, width = reader.numbers.plain_mark, reader.layout.width
    if width > _WIDEST_FAST or not separator.isascii() or (mark != "." and b"." in piece) or mark == separator:
        return None
    if separator == " ":
        lines = pl.Series([piece.decode()]).str.replace_all(r"[ \t]+", " ").str.replace_all(r"(?m)^ | $", "")
        piece = lines[0].encode()
    numeric, textual = ([str(at) for at in part] for part in (reader.numeric_positions, reader.text_positions))
    schema = {str(at): pl.String() for at in range(width)} | dict.fromkeys(numeric, pl.Float64())
    # Gap words cost time on every cell, so they are tried only when a plain read fails.
    for gaps in (
        ([], [*GAPS, *options.missing_values])
        if not textual
        else ([], dict.fromkeys(numeric, "NA"), dict.fromkeys(numeric, "."))
    ):
        try:
            frame = pl.read_csv(
                piece,
                has_header=False,
                separator=separator,
                schema=schema,
                decimal_comma=mark == ",",
                null_values=gaps or None,
            )
            break
        except pl.exceptions.PolarsError:
            continue
    else:
        return None
    unread = frame.drop(numeric + textual)
    if any(column.null_count() < len(frame) for column in unread):
        return None
    # Polars fills short and blank rows with nulls, and a quoted cell may span lines.
    if frame[str(width - 1)].null_count() and piece.count(separator.encode()) != len(frame) * (width - 1):
        return None
    if b'"' in piece and piece.count(b"\n") != len(frame):
        return None
    values = reader.numbers.without_missing(frame.select(numeric).to_numpy()) if numeric else np.empty((len(frame), 0))
    return reader.table(values, [frame[name] for name in textual], 0)
