"""The tables of a paper on one sheet, one under another, in the reader's language."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from eigenlens._text.messages import sentences
from eigenlens._text.wording import display_width
from eigenlens._views.paper.table import PaperTable

_LABEL_WIDTHS, _NUMBER_WIDTH = (14, 60), 14
_P_VALUE = '[<0.001]"< 0.001";0.000'


def write_tables(book: Any, tables: Sequence[PaperTable]) -> None:
    sheet, line = book.add_worksheet("tables"), 0

    @cache
    def style(**look: Any) -> Any:
        return book.add_format(look)

    longest = max(display_width(str(label)) for table in tables for label in table.labels)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, min(max(longest + 1, _LABEL_WIDTHS[0]), _LABEL_WIDTHS[1]))
    sheet.set_column(1, max(len(table.headings) for table in tables), _NUMBER_WIDTH)
    for table in tables:
        sheet.write_string(line, 0, str(table.title), style(bold=True))
        line += 1
        if table.above:
            cells = ["", *(each for label, span in table.spans for each in (str(label), *[""] * (span - 1)))]
            for column, text in enumerate(cells):
                _write_text(sheet, line, column, text, style(top=2, align="center_across" if column else "left"))
            line += 1
        for column, heading in enumerate([table.corner, *table.headings]):
            look = style(top=0 if table.above else 2, bottom=1, align="right" if column else "left")
            _write_text(sheet, line, column, str(heading), look)
        decimals, p_values = table.each(table.decimals), table.each(table.p_values)
        for row, label in enumerate(table.labels):
            line, rule = line + 1, 2 if row == len(table.labels) - 1 else 0
            _write_text(sheet, line, 0, str(label), style(bottom=rule))
            for column, value in enumerate(table.values[row].tolist()):
                bold = table.bold is not None and bool(table.bold[row, column])
                look = style(
                    bottom=rule,
                    bold=bold,
                    num_format=_P_VALUE if p_values[row, column] else _format(decimals[row, column]),
                )
                if math.isfinite(value):
                    sheet.write_number(line, column + 1, value, look)
                else:
                    sheet.write_blank(line, column + 1, None, look)
        sheet.write_string(line + 1, 0, str(sentences(*table.notes)), style(font_size=9))
        line += 3


def _write_text(sheet: Any, line: int, column: int, text: str, look: Any) -> None:
    (sheet.write_string if text else sheet.write_blank)(line, column, text, look)


def _format(decimals: int | None) -> str:
    return "General" if decimals is None else f"0.{'0' * decimals}".rstrip(".")
