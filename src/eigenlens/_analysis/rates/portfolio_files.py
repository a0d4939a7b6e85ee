"""A portfolio in a file or a frame: a column of names beside one of amounts, or rows of amounts under the names."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.match_labels import as_texts
from eigenlens._sources.open import open_source
from eigenlens._table.column_names import loosely
from eigenlens._table.maturity_names import tenor
from eigenlens._table.table import Table
from eigenlens._table.totals import bears_out, statistic_mentioned
from eigenlens._text.advice import option, options_of
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting
from eigenlens._text.wording import listed, quoted

_AMOUNTS = {
    "dv01": re.compile(r"[dp]v ?01|bpv", re.IGNORECASE),
    "exposures": re.compile(r"exposure|weight", re.IGNORECASE),
}
_ANY_AMOUNT = re.compile(r"amount|risk|delta|position|total|金额", re.IGNORECASE)
_NOT_A_DV01 = re.compile(r"notional|nominal|face|market|price|duration|yield|coupon", re.IGNORECASE)
_NAMES = re.compile(r"tenor|maturit|term|key.?rate|bucket|years|column|期限", re.IGNORECASE)
_SIDE = re.compile(r"long|short|buy|sell|bought|sold|pay(er)?|rec(eiver?)?|[lsb]|多|空", re.IGNORECASE)
_AS_OF = re.compile(r"((as.?of|cob|valuation|position|report|risk).?)?date|as.?of|cob|日期", re.IGNORECASE)

IsTotal = Callable[[object], bool]


@options_of("book")
def read_book(book: Any, fit: FittedState, argument: str) -> tuple[list[tuple[Hashable, float]], list[Message]]:
    """The names with their amounts, and how they were read."""
    try:
        table = open_source(book).load(fit.request.memory, "Reading the portfolio")
        _refuse_several_days(table)
        is_total = partial(_is_total, set(map(loosely, fit.columns)))
        if _has_names_in_header(table):
            pairs, remarks = _under_names(table, is_total)
        else:
            pairs, remarks = _beside_names(table, argument, is_total)
    except DataError as error:
        raise _with_advice_for_a_book(error) from None
    if empty := [name for name, amount in pairs if np.isnan(amount)]:
        remarks.append(Message("Left out of the portfolio, as empty: {names:list}.", names=list(dict.fromkeys(empty))))
    held = [(name, amount) for name, amount in pairs if not np.isnan(amount)]
    if not held:
        raise DataError(f"{table.origin} holds no amounts.")
    if len(dict(held)) < len(held):
        remarks.append(Message("Amounts under one name were added up."))
    return held, [*map(quoting, table.notes), *remarks]


def _with_advice_for_a_book(error: DataError) -> DataError:
    """Advice on reading would be taken for the rows, and not for the portfolio."""
    cause = str(error).partition("\n")[0]
    if "decimal" in error.options:
        return DataError(f"{cause}\nRead the portfolio's file with {option('decimal', error.options['decimal'])}.")
    return DataError(f"{cause}\nCorrect the portfolio's file.") if error.options else error


def _has_names_in_header(table: Table) -> bool:
    headings = any(pattern.search(str(name)) for pattern in _AMOUNTS.values() for name in table.names)
    names = [name for name in table.names if not _says_total(name)]
    of_maturities = all(tenor(name, bare=False) for name in names)
    return table.findings.headed and len(names) > 1 and not headings and (len(table) == 1 or of_maturities)


def _under_names(table: Table, is_total: IsTotal) -> tuple[list[tuple[Hashable, float]], list[Message]]:
    totals = _called_totals(table, is_total)
    totals &= not totals.all()  # a row of totals alone is the book
    names = [name for name in table.names if not is_total(name)]
    pairs = [(name, float(amount)) for name in names for amount in _amounts(table, name)[~totals]]
    return pairs, _totals_remark(table, totals)


def _beside_names(table: Table, argument: str, is_total: IsTotal) -> tuple[list[tuple[Hashable, float]], list[Message]]:
    column = _column_of_amounts(table, argument)
    names, amounts = _names(table, column), _amounts(table, column)
    totals, nameless = _called_totals(table, is_total), (names == "") & ~np.isnan(amounts)
    for row in np.flatnonzero(nameless & ~totals).tolist():
        if not bears_out("total", amounts[[row]], [amounts[:row][~totals[:row], None]]):
            raise DataError(f"{table.place(row)} has an amount but no name.\nName it, or remove the row.")
        totals[row] = True
    held = ~totals & (names != "")
    _refuse_unsigned(table, amounts[held])
    remarks = _totals_remark(table, totals)
    if table.findings.headed and str(column).casefold() != argument:
        remarks.insert(0, Message("The portfolio is the column {name:quoted}, as it stands.", name=column))
    return list(zip(names[held], amounts[held].tolist(), strict=True)), remarks


def _amounts(table: Table, column: Hashable) -> Array:
    if column in table.findings.faults:
        raise table.findings.faults[column].error()
    return table.column(column)


def _is_total(columns: set[str], name: object) -> bool:
    """A column of the model, such as Total phenols, is none."""
    return _says_total(name) and loosely(str(name)) not in columns


def _says_total(name: object) -> bool:
    return statistic_mentioned(str(name)) == "total" or loosely(str(name)) == "net"


def _called_totals(table: Table, is_total: IsTotal) -> Array:
    texts = [*table.others.values(), *([] if table.labels is None else [table.labels])]
    return np.array([any(is_total(cells[row]) for cells in texts) for row in range(len(table))], bool)


def _totals_remark(table: Table, totals: Array) -> list[Message]:
    lines = table.line_numbers[totals].tolist()
    template = "Left out of the portfolio, as {lines:a total|totals}: {lines:row|rows} {lines:list}."
    return [Message(template, lines=lines)] if lines else []


def _refuse_several_days(table: Table) -> None:
    for name in table.all_names:
        if _AS_OF.fullmatch(str(name)) and len(set(as_texts(table.label_column(name))) - {""}) > 1:
            raise DataError(
                f"{table.origin} has several dates under {quoted(name)}, so it may hold the books of several days.\n"
                "Keep one day's rows, or rename the column if all the rows are held together."
            )


def _refuse_unsigned(table: Table, amounts: Array) -> None:
    for name, cells in table.others.items():
        sides = set(as_texts(cells)) - {""}
        if len(sides) > 1 and all(map(_SIDE.fullmatch, sides)) and not (amounts < 0).any():
            raise DataError(
                f"{table.origin} has {listed(map(quoted, sorted(sides)))} under {quoted(name)}, but no amount is"
                " negative.\nGive each amount its sign: a short position has a negative DV01."
            )


def _column_of_amounts(table: Table, argument: str) -> Hashable:
    usable = [name for name in table.names if "limit" not in str(name).casefold()]
    named = [name for name in usable if _AMOUNTS[argument].search(str(name))]
    others = [name for name in usable if not _NAMES.search(str(name))]
    if argument == "dv01":
        others = [name for name in others if not _NOT_A_DV01.search(str(name))]
    if not table.findings.headed and not table.others and len(others) == 2:  # years, and then amounts
        others = others[1:]
    found = named or others
    if len(found) > 1:  # as of several desks
        found = [name for name in found if _says_total(name)]
    if len(found) != 1:
        raise DataError(
            f"{table.origin} should have one column for {option(argument)}, but its columns are"
            f" {listed(map(quoted, table.all_names))}.\n"
            f"Call just one of them {argument}, or add a column Total."
        )
    for other_argument, pattern in _AMOUNTS.items():
        if not named and other_argument != argument and pattern.search(str(found[0])):
            raise DataError(
                f"{table.origin} has the column {quoted(found[0])}, which {option(argument)} would read in the wrong"
                f" units.\nPass it to {option(other_argument)}, or call the column {argument}."
            )
    # In a table of one numeric column, a row with a faulty amount can pass for the header.
    below_other_rows = table.findings.headed and table.line_numbers[0] > 2
    if below_other_rows and not named and not _ANY_AMOUNT.search(str(found[0])):
        raise DataError(
            f"{table.origin} has {quoted(found[0])} above its amounts, which is neither a number nor a usual heading.\n"
            f"Correct the cell, or call the column {argument}."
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
