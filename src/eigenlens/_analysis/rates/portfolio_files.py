"""A portfolio in a file or a frame: names beside signed amounts, or amounts under a header of names."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._prepare.recipe import run
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.match_labels import as_texts
from eigenlens._prepare.rows.multiply import multiplied
from eigenlens._prepare.steps.rows.filter import Where, conditions_of
from eigenlens._sources.dates.spellings import looks_like_date
from eigenlens._sources.open import open_source
from eigenlens._table.column_names import Names
from eigenlens._table.last_digit import last_digit
from eigenlens._table.maturity_names import tenor
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import option, options_of, spells_flags
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting
from eigenlens._text.wording import in_sentence, listed, quoted

# A heading that declares another quantity than the argument's.
_OTHER_QUANTITY = {
    "dv01": re.compile(r"(?i)^(?!.*v ?01).*(notional|nominal|exposure)"),
    "exposures": re.compile(r"(?i)[dp]v ?01"),
}
_MOST_ROUNDING = 0.01  # of a total
_MOST_ROWS = 100  # among which a total is sought anywhere, and not only at the end


@dataclass(frozen=True)
class Portfolio:
    """A table that holds more than names and signed amounts, and what to do with the rest. Pass it as a portfolio.

    Args:
        data: A file, a frame or the result of `read`.
        amounts: The column that holds them. Other columns of numbers are then ignored.
        where: The rows to add up, such as {"desk": ["Rates", "Swaps"]}.
        exclude: Columns that make no difference, so that rows are added up whatever they hold there.
    """

    data: Any
    amounts: Hashable | None = None
    where: Mapping[Hashable, Any] | str | Iterable[str] | None = None
    exclude: Hashable | Iterable[Hashable] | None = None

    __module__ = "eigenlens"


@options_of("book")
def read_book(book: Portfolio, fit: FittedState, argument: str) -> tuple[list[tuple[Hashable, float]], list[Message]]:
    """The names with their amounts, and how they were read."""
    try:
        table, told = _chosen_rows(book, fit)
        wide = book.amounts is None and table.findings.headed and any(_is_position(fit, name) for name in table.names)
        amounts, remarks = (
            _under_names(table, told) if wide else _beside_names(table, told, fit, book.amounts, argument)
        )
    except DataError as error:  # its advice on reading would be taken for the rows, and not for the portfolio
        mend = option("decimal", error.options["decimal"]) if "decimal" in error.options else None
        advice = f"Read the portfolio's file with {mend}." if mend else "Correct the portfolio's file."
        raise DataError(f"{str(error).splitlines()[0]}\n{advice}") if error.options else error from None
    empty, others = amounts.columns[amounts.isna().all()], [name for name in amounts if not _is_position(fit, name)]
    if headings := [name for name in empty if name and name in others]:
        raise DataError(
            f"{table.origin} has {quoted(headings[0])} without an amount, which may head a section.\nRemove it."
        )
    if len(empty := empty.difference([""], sort=False)):
        remarks.append(Message("Left out of the portfolio, as empty: {names:list}.", names=list(empty)))
    amounts = amounts.dropna(axis=1, how="all").fillna(0)
    held = amounts.drop(columns=others, errors="ignore").to_numpy()
    totals = [
        name for name in amounts if name in others and _sums(amounts[[name]].sum().to_numpy(), held[held != 0][:, None])
    ]
    amounts = amounts.drop(columns=totals)
    if not book.where and (row := _total_row(amounts, table.origin)) is not None:
        amounts, totals = amounts.drop(index=row), [*totals, row]
    if amounts.empty or "" in amounts:
        raise DataError(f"{table.origin} has no amounts, or one without a name that is no total of the others.")
    if len(amounts) > 1:
        remarks.append(Message("The portfolio is the sum of {rows:list}.", rows=list(amounts.index)))
    if shown := [name or Message("a row without a name") for name in totals]:
        remarks.append(Message("Left out of the portfolio, as {names:a total|totals}: {names:list}.", names=shown))
    return list(amounts.sum().items()), [*map(quoting, table.notes), *remarks]


def _chosen_rows(book: Portfolio, fit: FittedState) -> tuple[Table, list[Hashable]]:
    """With the columns that the user has spoken for."""
    source, conditions = open_source(book.data), conditions_of(book.where)
    source = source.reopened(replace(source.options, keeps_summaries=True)) if source.has_lines else source
    rows = multiplied(loaded(Dataset.of(source, fit.request.memory, training=True), "Reading the portfolio"))
    table = rows.head
    if table.labels is not None and (table.labels.dtype.kind not in "iu" or len(table.all_names) == 1):
        index = {table.labels.name or "index": as_texts(table.labels)}
        table = replace(table, others=index | dict(table.others), order=[*index, *table.all_names], row_names=None)
    names, rows = Names(table.all_names, table.origin), rows.only(table)
    columns = [names.find(typed, f"{option('where')} names") for typed in conditions]
    for name in (
        name
        for name in columns
        if ((as_texts(table.label_column(name)) == "") & ~np.isnan(table.values).all(axis=1)).any()
    ):
        raise DataError(f"{table.origin} has amounts with nothing under {quoted(name)}.\nFill it in every row.")
    chosen = run([Where.learned_from(rows, *pair) for pair in zip(columns, conditions.values(), strict=True)], rows)
    return chosen.head, [*columns, *names.find_all(book.exclude, "exclude")]


def _under_names(table: Table, told: list[Hashable]) -> tuple[pd.DataFrame, list[Message]]:
    """Several rows are added up if the user says so, or if a further row is their total."""
    untold, labels = _untold(table, told), _row_labels(table, table.others)
    rows = labels if labels.is_unique else [f"row {line}" for line in table.line_numbers]
    amounts = pd.DataFrame({name: table.column(name) for name in table.names if name not in told}, rows)
    settled = len(table) == 1 or (not told and _total_row(amounts.fillna(0), table.origin) is not None)
    _refuse_further(table, untold[settled:])
    if not (settled or told):
        raise DataError(f"{table.origin} has several rows of amounts, and nothing says that they add up.\nKeep one.")
    alone = [Message("The portfolio is the row {name:quoted}, as it stands.", name=labels[0])] if untold else []
    return amounts, [] if len(table) > 1 else alone


def _beside_names(
    table: Table, told: list[Hashable], fit: FittedState, named: Hashable | None, argument: str
) -> tuple[pd.DataFrame, list[Message]]:
    """Turned to the other form, with a row for each value of the columns that the user spoke for."""
    column = None if named is None else Names(table.names, table.origin).find(named, f"{option('amounts')} names")
    free = [name for name in (*table.others, *table.names) if name != column and name not in told]
    key = max(free, key=lambda name: any(_is_position(fit, cell) for cell in _names(table, name, fit)), default=None)
    numeric = [name for name in free if name != key and name not in table.others]
    how = f"{option('amounts')}.{_in_python()}"
    if key is None or (column is None and len(numeric) != 1):
        cause = f"should have one column of names and one of amounts, but has {listed(map(quoted, table.all_names))}"
        raise DataError(f"{table.origin} {cause}.\nName the column of amounts with {how}")
    if _is_position(fit, key):  # a row with a faulty amount can pass for the header
        raise DataError(f"{table.origin} has {listed(map(quoted, table.names))} beside {quoted(key)}, for an amount.")
    _refuse_further(table, _untold(table, [key, *told]))
    if column is None and _OTHER_QUANTITY[argument].search(str(column := numeric[0])):
        cause = f"has the column {quoted(column)}, which {option(argument)} would read in the wrong units"
        raise DataError(f"{table.origin} {cause}.\nIf they are right, name it with {how}")
    names = pd.Index(_names(table, key, fit), dtype=object)
    bare = [name for name in names if tenor(name, bare=True) and not _is_position(fit, name)]
    if bare and fit.layout.maturities is not None:
        raise DataError(f"{table.origin} has the maturity {quoted(bare[0])}, in no unit.\nWrite it as in 2Y or 24M.")
    remarks = [] if names.is_unique else [Message("Amounts under one name were added up.")]
    if table.findings.headed and str(column).casefold() != argument:
        remarks.insert(0, Message("The portfolio is the column {name:quoted}, as it stands.", name=column))
    cells = pd.Series(table.column(column), [_row_labels(table, told), names])
    return cells.groupby(level=[0, 1]).sum(min_count=1).unstack()[names.unique()], remarks


def _names(table: Table, column: Hashable, fit: FittedState) -> list[str]:
    """Bare numbers take the unit that their heading states, as in "maturity (months)"."""
    cells = [] if column in table.findings.faults else list(as_texts(table.label_column(column)))
    units = [word for word in re.findall(r"[^\W\d_]+", str(column)) if tenor(f"1{word}", bare=False)]
    stated = fit.layout.maturities is not None and len(units) == 1
    return [f"{cell} {units[0]}" if stated and re.fullmatch(r"[\d.]+", cell) else cell for cell in cells]


def _is_position(fit: FittedState, name: Hashable) -> bool:
    return fit.has_column(name) or (fit.layout.maturities is not None and bool(tenor(name, bare=False)))


def _untold(table: Table, told: list[Hashable]) -> list[Hashable]:
    """The columns of text that could change the meaning of an amount. One date throughout cannot."""
    values = {name: set(as_texts(cells)) - {""} for name, cells in table.others.items() if name not in told}
    return [name for name, cells in values.items() if len(cells) > 1 or not all(map(looks_like_date, cells))]


def _refuse_further(table: Table, columns: list[Hashable]) -> None:
    if columns:
        values = listed(map(quoted, filter(None, dict.fromkeys(as_texts(table.others[columns[0]])))))
        raise DataError(
            f"{table.origin} has the further column {quoted(columns[0])}, with {values}. That could change what the"
            " amounts mean, as days, currencies or sides would.\nThe amounts must carry their own signs. Choose the"
            f" rows to add up with {option('where')}, or add them all with"
            f" {option('exclude', columns[0])}.{_in_python()}"
        )


def _row_labels(table: Table, columns: Iterable[Hashable]) -> pd.Index:
    texts = [as_texts(table.others[name]) for name in columns if name in table.others]
    return pd.Index([" ".join(cells[row] for cells in texts).strip() for row in range(len(table))], dtype=object)


def _total_row(amounts: pd.DataFrame, origin: str) -> Hashable | None:
    """The one that sums the others, whatever it is called. A subtotal, or a sum that chance could give, is refused."""
    rows, total = amounts.to_numpy(), None
    for at in np.flatnonzero(rows.any(axis=1)).tolist() if len(rows) <= _MOST_ROWS else [len(rows) - 1]:
        whole, telling = _sums(rows[at], np.delete(rows, at, axis=0)), np.count_nonzero(rows[at]) > 1
        if whole and telling and len(rows) > 2:
            total = amounts.index[at]
        elif whole or (telling and any(_sums(rows[at], rows[start:at]) for start in range(at - 1))):
            raise DataError(
                f"In {in_sentence(origin)}, {quoted(amounts.index[at])} may be a total of other rows.\nName the rows to"
                f" add up with {option('where')}.{_in_python()}"
            )
    return total


def _sums(total: Array, parts: Array) -> bool:
    """Each part may have been rounded to its last digit."""
    rounding = np.minimum(
        len(parts) / 2 * last_digit(np.append(parts, total)).min(), _MOST_ROUNDING * np.abs(total).max()
    )
    return bool(len(parts) and (np.abs(total - parts.sum(axis=0)) <= rounding + 1e-9 * np.abs(total)).all())


def _in_python() -> str:
    return "" if spells_flags() else " Such options go to eigenlens.Portfolio(data, ...)."
