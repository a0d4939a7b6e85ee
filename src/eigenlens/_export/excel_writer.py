"""Writing frames to a workbook. Text is always written as text, so a label such as =1+1 is never a formula."""

from __future__ import annotations

import datetime
import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from eigenlens._errors import DataError
from eigenlens._export.excel_tables import write_tables
from eigenlens._text.notes import Note
from eigenlens._views.paper.table import PaperTable

MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_383
_MOST_DIGITS = 10**15  # Excel keeps no more, so a longer id is written as text
_NARROWEST_LABEL, _WIDEST_LABEL, _MEASURED_LABELS = 22, 110, 500


def notes_sheet(notes: Iterable[Note]) -> pd.DataFrame:
    return pd.DataFrame([(note.code, str(note)) for note in notes], columns=["code", "message"]).set_index("code")


def write_sheets(
    path: Path,
    sheets: Mapping[str, Iterable[pd.DataFrame]],
    for_paper: str | None = None,
    tables: Sequence[PaperTable] = (),
) -> None:
    """Each sheet from frames that follow one another. The book opens at `for_paper`, which shows two decimals.

    Any `tables` share the second sheet.
    """
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(str(path), {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        styles = {
            "header": book.add_format({"bold": True, "bottom": 1}),
            "date": book.add_format({"num_format": "yyyy-mm-dd", "align": "left"}),
            "time": book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss", "align": "left"}),
            "rounded": book.add_format({"num_format": "0.00"}),
        }
        try:
            for name, frames in sheets.items():
                sheet = book.add_worksheet(name)
                _write_sheet(sheet, frames, styles | {"number": styles["rounded"] if name == for_paper else None})
                if name == for_paper:
                    sheet.activate()
                if tables and len(book.worksheets()) == 1:
                    write_tables(book, tables)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None


def check_sheet_size(n_rows: int, n_columns: int) -> None:
    """The header takes one of a sheet's rows, and the labels one of its columns."""
    if n_rows > MOST_ROWS or n_columns > _MOST_COLUMNS:
        raise DataError(
            f"A sheet holds at most {MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns of numbers. Write CSV or Parquet"
            " instead."
        )


def _write_sheet(sheet: Any, frames: Iterable[pd.DataFrame], styles: dict[str, Any]) -> None:
    line = 0
    for frame in frames:
        check_sheet_size(max(line - 1, 0) + len(frame), frame.shape[1] + frame.index.nlevels - 1)
        levels = frame.index.nlevels
        if not line:
            sheet.freeze_panes(1, levels)
            longest = (
                max((len(str(label)) for label in frame.index[:_MEASURED_LABELS]), default=0) if levels == 1 else 0
            )
            sheet.set_column(0, levels - 1, min(max(longest + 1, _NARROWEST_LABEL), _WIDEST_LABEL))
            for column, name in enumerate([*frame.index.names, *frame.columns]):
                sheet.write_string(0, column, "" if name is None else str(name), styles["header"])
                if column >= levels:
                    sheet.set_column(column, column, 100 if name in ("message", "reason", "purpose") else 13)
            line = 1
        for label, *cells in frame.itertuples(name=None):
            for column, cell in enumerate([*(label if levels > 1 else [label]), *cells]):
                if isinstance(cell, bool):
                    sheet.write_boolean(line, column, cell)
                elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < _MOST_DIGITS):
                    if math.isfinite(cell):
                        sheet.write_number(line, column, cell, styles["number"])
                elif isinstance(cell, pd.Timestamp) and cell.year >= 1900:
                    sheet.write_datetime(
                        line,
                        column,
                        cell.tz_localize(None),
                        styles["date" if cell.time() == datetime.time() else "time"],
                    )
                elif cell is not None and cell is not pd.NaT:
                    sheet.write_string(line, column, str(cell))
            line += 1
