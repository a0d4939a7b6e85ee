"""A table in the style of journals: a rule above, one under the headings and one below."""

from __future__ import annotations

from typing import Any

import numpy as np
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm

from eigenlens._text.messages import Message
from eigenlens._text.wording import display_width
from eigenlens._views.paper.table import PaperTable
from eigenlens._word.document import TEXT_WIDTH, Document, as_text, element

_MOST_ACROSS = 9
# A table of up to so many rows is kept on one page.
_UNBROKEN_ROWS = 18
# In millimetres: a letter, a cell's margins, and the narrowest and widest column of labels.
_LETTER, _MARGINS, _LABELS = 1.8, 2.6, (20, 100)
_THICK, _THIN = 12, 6  # eighths of a point


def add_table(document: Document, view: PaperTable) -> None:
    """A wide one is continued below, under the same number."""
    document.caption("Table", view.title).paragraph_format.keep_with_next = True
    n_columns = len(view.headings)
    across = -(-n_columns // -(-n_columns // _MOST_ACROSS))
    for start in range(0, n_columns, across):
        if start:
            document.paragraph(Message("(continued)"), "Table Text").paragraph_format.keep_with_next = True
        _add_block(document, view.part(slice(None), slice(start, start + across)))
    document.notes(view.notes)


def _add_block(document: Document, view: PaperTable) -> None:
    header = [[view.corner, *view.headings]]
    header = [[""] * len(header[0]), *header] if view.above else header
    lines = [*header, *([label, *texts] for label, texts in zip(view.labels, view.texts, strict=True))]
    table, widths = document.word.add_table(0, len(lines[0])), _widths(view)
    table.alignment, table.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    rules = element("tblBorders", _rule("top", _THICK), _rule("bottom", _THICK))
    margins = element("tblCellMar", *(element(side, w=60, type="dxa") for side in ("left", "right")))
    table._tbl.tblPr.xpath("w:tblLayout")[0].addprevious(rules)
    table._tbl.tblPr.xpath("w:tblLayout")[0].addnext(margins)
    style = document.word.styles["Table Text"].style_id
    for at, line in enumerate(lines):
        row, heads = table.add_row(), at < len(header)
        row._tr.get_or_add_trPr().extend([element("cantSplit"), *([element("tblHeader")] if heads else [])])
        stays = len(lines) <= _UNBROKEN_ROWS or at <= len(header) or at >= len(lines) - 2
        for place, (cell, words) in enumerate(zip(row.cells, line, strict=True)):
            bold = not heads and place > 0 and view.bold is not None and bool(view.bold[at - len(header), place - 1])
            _fill(cell, words, style, place > 0, stays, bold)
            if at == len(header) - 1:
                _underline(cell)
    start = 1
    for label, span in view.spans:
        cell = table.cell(0, start).merge(table.cell(0, start + span - 1))
        cell.paragraphs[0].add_run(as_text(label))
        cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        _underline(cell)
        start += span


def _fill(cell: Any, words: object, style: str, is_number: bool, stays: bool, bold: bool) -> None:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style  # by its id, since looking up a name for each cell takes most of the time
    paragraph.paragraph_format.keep_with_next = stays or None
    if is_number:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if text := as_text(words):
        paragraph.add_run(text).bold = bold or None


def _underline(cell: Any) -> None:
    cell._tc.get_or_add_tcPr().append(element("tcBorders", _rule("bottom", _THIN)))
    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM


def _rule(side: str, size: int) -> Any:
    return element(side, val="single", sz=size, space=0, color="000000")


def _widths(view: PaperTable) -> list[float]:
    """The labels get what they need, and the numbers share the rest as their longest words require."""

    def room(texts: list[str]) -> float:
        return _MARGINS + _LETTER * max(map(display_width, texts), default=0)

    needs = np.array(
        [
            room([*texts, *(word[:3] if display_width(word) > len(word) else word for word in str(heading).split())])
            for heading, *texts in zip(view.headings, *view.texts, strict=True)
        ]
    )
    labels = min(room([str(view.corner), *map(str, view.labels)]), _LABELS[1], TEXT_WIDTH - float(needs.sum()))
    labels = max(labels, _LABELS[0], min(TEXT_WIDTH / (len(needs) + 1), TEXT_WIDTH - float(needs.sum())))
    return [labels, *(needs * (TEXT_WIDTH - labels) / needs.sum()).tolist()]
