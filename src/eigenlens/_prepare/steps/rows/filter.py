"""Choosing the rows to fit: by a column's values, by label, or by date. New rows are never filtered."""

from __future__ import annotations

import difflib
import operator
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset, take_rows
from eigenlens._prepare.rows.loading import gathered
from eigenlens._prepare.rows.match_labels import as_texts, is_among, loose_keys, row_labels
from eigenlens._prepare.rows.read_dates import calendar_dates, period_of
from eigenlens._prepare.rows.row_dates import date_span, dated
from eigenlens._prepare.steps.base import Label, Record, TrainingStep, label
from eigenlens._table.column_names import Names
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import as_list, in_sentence, listed, quoted

# An error suggests from among this many of a column's first values.
_VALUES_KEPT = 2000

_MOST_DESCRIBED = 30  # labels, in the methods


class RowChoice(TrainingStep):
    @abstractmethod
    def keeps(self, date_format: str | None, table: Table) -> Array: ...

    @abstractmethod
    def note(self, kept: int, total: int) -> Note: ...

    @abstractmethod
    def nothing_left(self, rows: Dataset) -> str:
        """The error for a choice that keeps no row."""

    def apply(self, rows: Dataset) -> Dataset:
        return self._applied(rows) if rows.training else rows

    def _applied(self, rows: Dataset) -> Dataset:
        kept, total = rows.fold(partial(self._counts, rows.source.options.date_format), operator.add, split=False)
        if not kept:
            raise DataError(self.nothing_left(rows))
        chosen = rows if kept == total else rows.filtered(partial(self._chosen, rows.source.options.date_format))
        return replace(chosen, notes=(*chosen.notes, self.note(int(kept), int(total))))

    def _counts(self, date_format: str | None, table: Table) -> Array:
        return np.array([np.count_nonzero(self.keeps(date_format, table)), len(table)])

    def _chosen(self, date_format: str | None, table: Table) -> Table:
        return take_rows(table, np.flatnonzero(self.keeps(date_format, table)))


@dataclass(frozen=True)
class Where(RowChoice):
    column: Hashable
    values: tuple[str, ...]  # as the table spells them
    # In a long table it may say which of several numbers a cell is to hold, and new data needs that too.
    picks_cells: bool = False

    @classmethod
    def learned_from(cls, rows: Dataset, column: Hashable, typed: Sequence[object]) -> Where:
        return cls(column, _spelled_as_in(rows, column, typed, "where"))

    def apply(self, rows: Dataset) -> Dataset:
        if rows.training or not self.picks_cells:
            return super().apply(rows)
        own = Names(rows.head.all_names, rows.head.origin).get(self.column)
        return rows if own is None else replace(self, column=own)._applied(rows)

    def keeps(self, date_format: str | None, table: Table) -> Array:
        return is_among(_texts(self.column, date_format, table), self.values)

    def note(self, kept: int, total: int) -> Note:
        template = "Kept the {kept:count} of {total:count} rows where {column:clipped} is {values:alternatives}."
        return Note("where", template, kept=kept, total=total, column=self.column, values=list(self.values))

    def nothing_left(self, rows: Dataset) -> str:
        return (
            f"{rows.head.origin} has no row that meets every condition: none of the rest has"
            f" {listed(map(quoted, self.values), last='or')} in {quoted(self.column)}.\nChange {option('where')}."
        )

    def describe(self) -> Message:
        template = "Only rows whose {column} was {values:alternatives} were used."
        return Message(template, column=self.column, values=list(self.values))

    def record(self) -> WhereRecord:
        return WhereRecord(label(self.column), self.values, self.picks_cells)


@dataclass(frozen=True)
class DropRows(RowChoice):
    labels: tuple[str, ...]

    @classmethod
    def learned_from(cls, rows: Dataset, typed: Sequence[object]) -> DropRows:
        return cls(_spelled_as_in(rows, None, typed, "drop_rows"))

    def keeps(self, date_format: str | None, table: Table) -> Array:
        return ~is_among(_texts(None, date_format, table), self.labels)

    def note(self, kept: int, total: int) -> Note:
        template = "Left out {labels:list} as asked, which leaves {kept:# row|# rows} of {total:count}."
        return Note("drop_rows", template, kept=kept, total=total, labels=list(self.labels))

    def nothing_left(self, rows: Dataset) -> str:
        return f"{option('drop_rows')} leaves no row of {in_sentence(rows.head.origin)}.\nName fewer."

    def describe(self) -> Message:
        if len(self.labels) > _MOST_DESCRIBED:
            return Message("The observations with {count:count} chosen labels were excluded.", count=len(self.labels))
        template = "The {labels:observation|observations} {labels:full list} {labels:was|were} excluded."
        return Message(template, labels=list(self.labels))

    def record(self) -> DropRowsRecord:
        return DropRowsRecord(self.labels)


@dataclass(frozen=True)
class Between(RowChoice):
    """Both ends are included whole, so until="2020" runs to the end of that year."""

    since: str | None
    until: str | None

    def apply(self, rows: Dataset) -> Dataset:
        return super().apply(dated(rows, "Choosing rows by date")) if rows.training else rows

    def keeps(self, date_format: str | None, table: Table) -> Array:
        dates = calendar_dates(table, f"{option('since')} and {option('until')} need")
        kept = ~np.isnat(dates)
        if self.since is not None:
            kept &= dates >= period_of(self.since, "since")[0]
        if self.until is not None:
            kept &= dates < period_of(self.until, "until")[1]
        return kept

    @property
    def _period(self) -> Message:
        if self.since is not None and self.until is not None:
            return Message("from {since} to {until}", since=self.since, until=self.until)
        return (
            Message("from {since} on", since=self.since) if self.since else Message("up to {until}", until=self.until)
        )

    def note(self, kept: int, total: int) -> Note:
        template = "Kept the {kept:count} of {total:count} rows dated {period}."
        return Note("period", template, kept=kept, total=total, period=self._period)

    def nothing_left(self, rows: Dataset) -> str:
        span = date_span(rows)
        runs = "" if span is None else f" Its rows run from {span[0]} to {span[1]}."
        return (
            f"No row of {in_sentence(rows.head.origin)} is dated {self._period}.{runs}\nChange {option('since')} or"
            f" {option('until')}."
        )

    def describe(self) -> Message:
        return Message("Only observations dated {period} were used.", period=self._period)

    def record(self) -> BetweenRecord:
        return BetweenRecord(self.since, self.until)


class WhereRecord(Record, frozen=True, tag="where"):
    column: Label
    values: tuple[str, ...]
    picks_cells: bool

    def step(self) -> Where:
        return Where(self.column, self.values, self.picks_cells)


class DropRowsRecord(Record, frozen=True, tag="drop-rows"):
    labels: tuple[str, ...]

    def step(self) -> DropRows:
        return DropRows(self.labels)


class BetweenRecord(Record, frozen=True, tag="between"):
    since: str | None
    until: str | None

    def step(self) -> Between:
        return Between(self.since, self.until)


def _texts(column: Hashable | None, date_format: str | None, table: Table) -> Array:
    """Of a column or, where the table has none of that name, of the row labels."""
    in_table = column in table.others or (column is not None and column in table.names)
    return as_texts(table.label_column(column) if in_table else row_labels(table), date_format)


@dataclass(frozen=True)
class _Found:
    alike: dict[str, str]  # values that match a typed one loosely, each with its loose key
    first: dict[str, None]

    @classmethod
    def of(cls, keys: set[str], column: Hashable | None, date_format: str | None, table: Table) -> _Found:
        distinct = np.array(list(dict.fromkeys(_texts(column, date_format, table))), dtype=object)
        loose = loose_keys(distinct)
        alike = is_among(loose, keys)
        return cls(dict(zip(distinct[alike], loose[alike], strict=True)), dict.fromkeys(distinct[:_VALUES_KEPT]))

    def merge(self, other: _Found) -> _Found:
        return _Found(
            self.alike | other.alike, self.first if len(self.first) >= _VALUES_KEPT else self.first | other.first
        )


def labelled_as(rows: Dataset, typed: Sequence[object], argument: str) -> Table:
    """The rows with these labels, in the order typed."""
    if not all(isinstance(label, Hashable) and not isinstance(label, slice) for label in typed):
        raise DataError(f"{option(argument)} takes a list of row labels, not {quoted(typed[0])}.")
    labels, date_format = _spelled_as_in(rows, None, typed, argument), rows.source.options.date_format
    texts = partial(_texts, None, date_format)
    found = gathered(rows, partial(_among, texts, labels))
    found = found if rows.pending.dating is None else rows.pending.dating(found)
    order = {label: number for number, label in enumerate(labels)}
    found = found.take(np.argsort([order[text] for text in texts(found)], kind="stable"))
    return replace(found, values=to_host(found.values))


def _among(texts: Callable[[Table], Array], labels: Sequence[str], table: Table) -> Table:
    return take_rows(table, np.flatnonzero(is_among(texts(table), labels)))


def _spelled_as_in(rows: Dataset, column: Hashable | None, typed: Sequence[object], argument: str) -> tuple[str, ...]:
    """The table's own spellings of the typed values. Text that is no value itself may be a comma-separated list."""
    date_format = rows.source.options.date_format

    def texts(values: Sequence[object]) -> list[str]:
        return [as_texts([value], date_format)[0] for value in values]

    choices = [(whole, texts([part.strip() for part in whole.split(",") if part.strip()])) for whole in texts(typed)]
    every = list(dict.fromkeys(text for whole, parts in choices for text in (whole, *parts)))
    keys = dict(zip(every, loose_keys(every), strict=True))
    found = rows.fold(partial(_Found.of, set(keys.values()), column, date_format), _Found.merge, split=False)

    def matches(text: str) -> list[str]:
        return [text] if text in found.alike else [own for own, key in found.alike.items() if key == keys[text]]

    wanted = [text for whole, parts in choices for text in ([whole] if matches(whole) or not parts else parts)]
    for text in wanted:
        if not matches(text):
            raise DataError(_absent(rows, column, text, [value for value in found.first if value], argument))
    return tuple(dict.fromkeys(own for text in wanted for own in matches(text)))


def _absent(rows: Dataset, column: Hashable | None, text: str, values: list[str], argument: str) -> str:
    what = f"the label {quoted(text)}" if column is None else f"{quoted(text)} in the column {quoted(column)}"
    among = "" if rows.pending.keeps_rows else " among the rows chosen so far"
    close = difflib.get_close_matches(text, values, 1, 0.75)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"There are {listed(values, 8)}."
    return f"No row of {in_sentence(rows.head.origin)}{among} has {what}, which {option(argument)} names.\n{hint}"


def conditions_of(where: Any) -> dict[Hashable, list[Any]]:
    """The values wanted in each column, from a mapping or from texts such as `site=A,B`."""
    conditions: dict[Hashable, list[Any]] = {}
    for item in where.items() if isinstance(where, Mapping) else as_list(where):
        column, values = item if isinstance(where, Mapping) else str(item).partition("=")[::2]
        if not (isinstance(where, Mapping) or isinstance(item, str)) or as_list(values) in ([], [""]):
            raise DataError(f"{option('where')} takes a column and its values, such as site=A,B, not {quoted(item)}.")
        conditions.setdefault(column, []).extend(as_list(values))
    return conditions
