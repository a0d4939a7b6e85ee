"""A portfolio in a file or a frame: a column of names beside one of amounts, or one row under the names."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.labels import as_texts
from eigenlens._prepare.maturities import tenor
from eigenlens._sources.opening import open_source
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import said
from eigenlens._text.wording import listed, quoted

_AMOUNTS = {
    "--dv01": re.compile(r"[dp]v ?01|bpv", re.IGNORECASE),
    "--exposures": re.compile(r"exposure|weight", re.IGNORECASE),
}
_NAMES = re.compile(r"tenor|maturit|term|key.?rate|bucket|years|column|期限", re.IGNORECASE)
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|net|合计|总计)\W*", re.IGNORECASE)


def read_book(book: Any, memory: int, flag: str) -> tuple[list[tuple[Hashable, float]], list[Message]]:
    """The names with their amounts, and what was guessed."""
    table = open_source(book).load(memory, "Reading the portfolio")
    remarks = [Message("{note}", note=said(note)) for note in table.notes]
    if _is_one_row_of_amounts(table):
        pairs = [(name, float(table.column(name)[0])) for name in table.names]
    else:
        amounts = _column_of_amounts(table, flag)
        names, cells = _names(table, amounts), table.column(amounts)
        if (lacking := np.flatnonzero((names == "") & ~np.isnan(cells))).size:
            raise DataError(f"{table.place(int(lacking[0]))} has an amount but no name.\nName it, or remove the row.")
        pairs = [(name, float(cell)) for name, cell in zip(names, cells, strict=True) if name]
    held = [(name, cell) for name, cell in pairs if not np.isnan(cell) and not _TOTAL.fullmatch(str(name))]
    if left_out := [name for name, cell in pairs if np.isnan(cell) or _TOTAL.fullmatch(str(name))]:
        remarks.append(Message("Left out of the portfolio, as empty or a total: {names:list}.", names=left_out))
    return held, remarks


def _is_one_row_of_amounts(table: Table) -> bool:
    headings = any(pattern.search(str(name)) for pattern in _AMOUNTS.values() for name in table.names)
    return len(table) == 1 and table.headed and len(table.names) > 1 and not headings


def _column_of_amounts(table: Table, flag: str) -> Hashable:
    named = [name for name in table.names if _AMOUNTS[flag].search(str(name))]
    others = [name for name in table.names if not _NAMES.search(str(name))]
    if not table.headed and not table.others and len(others) == 2:  # years, and then amounts
        others = others[1:]
    found = named or others
    if len(found) != 1:
        raise DataError(
            f"{table.origin} should have one column of amounts, but its columns are"
            f" {listed(map(quoted, table.all_names))}.\nCall one of them {flag.removeprefix('--')}."
        )
    for other_flag, pattern in _AMOUNTS.items():
        if not named and other_flag != flag and pattern.search(str(found[0])):
            raise DataError(
                f"{table.origin} has the column {quoted(found[0])}, which {flag} would read in the wrong units.\n"
                f"Pass it to {other_flag}, or call the column {flag.removeprefix('--')}."
            )
    return found[0]


def _names(table: Table, amounts: Hashable) -> Any:
    columns = {name: as_texts(table.label_column(name)) for name in table.all_names if name != amounts}
    if not columns and table.labels is not None:
        return as_texts(table.labels)
    texts = [name for name in columns if name in table.others]
    for found in (
        [name for name in columns if _NAMES.search(str(name))],
        [name for name in texts if tenor(columns[name][0], bare=False)],
        texts,
        list(columns),
    ):
        if len(found) == 1:
            return columns[found[0]]
    raise DataError(f"{table.origin} should have one column of names beside its amounts.\nCall it maturity or column.")
