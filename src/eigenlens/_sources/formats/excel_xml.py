"""What an xlsx file says that calamine does not pass on: errors, uncalculated formulas, percents and what is hidden.

Also how far each sheet reaches, since calamine allocates the whole rectangle before it can be asked.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np

from eigenlens._sources.grid.cells.errors import UNCALCULATED
from eigenlens._table.table import Array

Place = tuple[int, int]  # row and column, from 0

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s([^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.DOTALL)
_VALUE, _FORMULA = re.compile(rb"<(?:\w+:)?v>([^<]*)"), re.compile(rb"<(?:\w+:)?f[ />]")
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)\s([^<>]*?\bhidden="(?:1|true)"[^<>]*)>')
_BUILT_IN_PERCENTS = {"9", "10"}
# Below this many cells, a rectangle costs little however empty it is.
_SMALL_RECTANGLE = 200_000
_MOST_SPANNED_FOR_EACH_CELL = 10
# A few cells beyond so many empty rows or columns are strays.
_FAR_ROWS, _FAR_COLUMNS, _MOST_STRAYS = 1000, 100, 100


@dataclass
class Marks:
    texts: dict[Place, str] = field(default_factory=dict)  # what to show in place of a cell's value
    percents: set[Place] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)


class Package:
    """The parts of an xlsx file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        links = {link.get("Id"): link.get("Target", "") for link in self._elements("xl/_rels/workbook.xml.rels", "*")}
        self._members = {
            sheet.get("name", ""): posixpath.join("/xl", links.get(link, "")).lstrip("/")
            for sheet in self._elements("xl/workbook.xml", "sheets/{*}sheet")
            for key, link in sheet.attrib.items()
            if key.endswith("}id")
        }

    def _elements(self, member: str, path: str) -> list[ElementTree.Element]:
        if member not in self._archive.namelist():
            return []
        return ElementTree.fromstring(self._archive.read(member)).findall("{*}" + path)

    def _xml(self, sheet: str) -> bytes:
        return self._archive.read(self._members[sheet]) if self._members.get(sheet) in self._archive.namelist() else b""

    def without_strays(self, sheet: str) -> tuple[io.BytesIO | None, list[str], int]:
        """A copy of the file if the sheet has stray cells, their addresses, and the empty cells that the rest spans."""
        xml = self._xml(sheet)
        if not _may_be_mostly_empty(xml):
            return None, [], 0
        rows, columns = np.array([_place(cell) for cell in _FILLED_CELL.finditer(xml)]).reshape(-1, 2).T
        last_row, last_column = _end_of_table(rows, _FAR_ROWS), _end_of_table(columns, _FAR_COLUMNS)
        near = (rows <= last_row) & (columns <= last_column)
        empty = int((np.ptp(rows[near]) + 1) * (np.ptp(columns[near]) + 1) - near.sum()) if near.any() else 0
        if near.all():
            return None, [], empty
        strays = []

        def kept(cell: re.Match[bytes]) -> bytes:
            row, column = _place(cell)
            if row <= last_row and column <= last_column:
                return cell[0]
            strays.append((cell[2] + cell[3]).decode())
            return b""

        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as trimmed:
            for member in self._archive.namelist():
                own = member == self._members[sheet]
                trimmed.writestr(member, _FILLED_CELL.sub(kept, xml) if own else self._archive.read(member))
        copy.seek(0)
        return copy, strays, empty

    def marks(self, sheet: str) -> Marks:
        xml, percent_styles, marks = self._xml(sheet), set(self._percent_styles()), Marks()
        for tag, attributes in _HIDDEN.findall(xml) if b"hidden=" in xml else ():
            numbers = {key: int(number) - 1 for key, number in re.findall(rb'\b(r|min|max)="(\d{1,7})"', attributes)}
            if tag == b"row":
                marks.hidden_rows.add(numbers.get(b"r", -1))
            else:
                marks.hidden_columns.append(range(numbers.get(b"min", 0), numbers.get(b"max", -1) + 1))
        if not (percent_styles or b't="e"' in xml or _FORMULA.search(xml)):
            return marks
        results: dict[Place, bytes] = {}
        for cell in _FILLED_CELL.finditer(xml):
            attributes, value = cell[1], b"".join(_VALUE.findall(cell[4]))
            if b't="e"' in attributes:
                marks.texts[_place(cell)] = value.decode()
            elif _FORMULA.search(cell[4]) and b't="str"' not in attributes:
                results[_place(cell)] = value
            if percent_styles and (style := re.search(rb'\bs="(\d+)"', attributes)) and int(style[1]) in percent_styles:
                marks.percents.add(_place(cell))
        # Programs that cannot calculate write no result, or else 0 with a request to calculate on opening.
        asks = any(part.get("fullCalcOnLoad") in ("1", "true") for part in self._elements("xl/workbook.xml", "calcPr"))
        placeholders = {b"", b"0"} if asks and set(results.values()) <= {b"", b"0"} else {b""}
        marks.texts |= {place: UNCALCULATED for place, value in results.items() if value in placeholders}
        return marks

    def _percent_styles(self) -> Iterator[int]:
        formats = self._elements("xl/styles.xml", "numFmts/{*}numFmt")
        # A percent sign in quotes or after a backslash is only shown, and multiplies nothing.
        own = {
            code.get("numFmtId") for code in formats if "%" in re.sub(r'"[^"]*"|\\.', "", code.get("formatCode", ""))
        }
        for number, style in enumerate(self._elements("xl/styles.xml", "cellXfs/{*}xf")):
            if style.get("numFmtId") in own | _BUILT_IN_PERCENTS:
                yield number


def _place(cell: re.Match[bytes]) -> Place:
    return int(cell[3]) - 1, _column_number(cell[2]) - 1


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _may_be_mostly_empty(xml: bytes) -> bool:
    """Quick, since it looks only at the last address and at the columns beyond Z."""
    widest = max(map(_column_number, set(re.findall(rb' r="([A-Z]{2,3})\d', xml))), default=26)
    last = re.match(rb' r="[A-Z]*(\d+)', xml[xml.rfind(b' r="') :])
    rectangle = widest * int(last[1]) if last else 0
    return rectangle > max(_SMALL_RECTANGLE, _MOST_SPANNED_FOR_EACH_CELL * xml.count(b' r="'))


def _end_of_table(positions: Array, far: int) -> int:
    ordered = np.sort(positions)
    leaps = np.flatnonzero(np.diff(ordered) > far)
    leaps = leaps[len(ordered) - 1 - leaps <= np.minimum(_MOST_STRAYS, leaps)]
    return int(ordered[leaps[0]] if len(leaps) else ordered.max(initial=0))
