"""Spreading a long table, which has one number in each row, into a wide one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import as_texts
from eigenlens._prepare.rows.read_dates import ReadDates
from eigenlens._prepare.steps.base import Label, Record, Step, label, labels
from eigenlens._sources.dates.date_column import is_date_column
from eigenlens._sources.dates.time_zones import BY_DAY, matching_dates
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.column_names import Names, loosely
from eigenlens._table.maturity_names import tenor
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Array, Table, as_labels, picked
from eigenlens._text.advice import Advice, option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted, shown_label


@dataclass(frozen=True)
class Pivot(Step):
    """Columns are sorted by name, and dated rows by date. A pair that the long table lacks is a gap."""

    needs_all_rows = "Pivoting"
    note_if_already_reshaped = Note("not_pivoted", "The new data is already wide, so it was not pivoted.")

    column: Hashable  # whose values become the columns
    value: Hashable  # which holds the numbers
    key: Hashable | None  # whose values become the rows; None for a frame's own index
    carried: tuple[Hashable, ...] = ()  # further columns that have one value for each row
    further_keys: tuple[Hashable, ...] = ()  # where one column does not tell the rows apart, as with country and year

    def apply(self, rows: Dataset) -> Dataset:
        head = rows.head
        names = Names(head.all_names, head.origin)
        column, value = (names.find(name, "the model needs") for name in (self.column, self.value))
        in_index = self.key is None or (names.get(self.key) is None and head.labels is not None)
        key = None if in_index else names.find(self.key, "the model needs")
        carried = tuple(own for name in self.carried if (own := names.get(name)) is not None)
        further = tuple(names.find(name, "the model needs") for name in self.further_keys)
        return rows.then(partial(Pivot(column, value, key, carried, further)._wide, rows), copies=False)

    @property
    def label_columns(self) -> tuple[Hashable, ...]:
        return (self.column, self.key, *self.further_keys)

    def _wide(self, rows: Dataset, table: Table) -> Table:
        import pandas as pd

        cells = table.column(self.value)
        if cells.dtype.kind not in "biuf":
            raise DataError(f"{table.origin}: {quoted(self.value)} holds text, and {option('pivot')} spreads numbers.")
        names = as_labels(table.label_column(self.column))
        keys, table = self._keys(table, rows.source.options, pd.factorize(names)[0])
        placed = self._placed_rows(table, cells, pd.isna(keys), pd.isna(names))
        names, respelled = _in_one_spelling(names, pd.factorize(keys)[0], by_maturity=True)
        if keys.dtype.kind == "O" and self.key is not None:
            merged, more = _in_one_spelling(keys.to_numpy(object, na_value=None), pd.factorize(names)[0])
            keys, respelled = pd.Index(merged, name=keys.name) if more else keys, respelled + more
        if respelled:
            table = table.noting("same_name", "Spellings of one name were put together: {pairs:list}.", pairs=respelled)
        row_codes, row_keys = pd.factorize(keys[placed], sort=keys.dtype.kind == "M")
        columns = sorted(set(names[placed]), key=lambda name: (isinstance(name, str), name))
        column_codes = pd.Index(columns, dtype=object).get_indexer(names[placed])
        self._refuse_repeats(table.take(placed), keys[placed], row_codes * len(columns) + column_codes)
        require_memory(
            8 * len(row_keys) * len(columns), rows.memory, f"A table of {len(row_keys):,} x {len(columns):,}"
        )

        values = np.full((len(row_keys), len(columns)), np.nan)
        values[row_codes, column_codes] = cells[placed]
        others = {name: _first_known(table.column(name)[placed], row_codes) for name in self.carried}
        note = Note(
            "pivot",
            "Spread {value:clipped} into {columns:# column|# columns}, one for each {column:clipped}, with a row for"
            " each {key}.",
            value=self.value,
            columns=len(columns),
            column=self.column,
            key=keys.name or Message("label"),
        )
        row_labels, origin = row_keys.rename(keys.name), f"{table.origin}, pivoted"
        return Table(
            values,
            columns,
            RowPlaces((origin,), lines=1),
            others,
            [*columns, *others],
            table.findings.for_reshaped(columns, [self.value]),
            (*table.notes, note),
            row_labels,
        )

    def _keys(self, table: Table, options: ReadOptions, series: Array) -> tuple[Any, Table]:
        """Each row's key, as a date if it is one, and the table with what reading the dates found."""
        import pandas as pd

        dating = ReadDates(self.key, options.date_format, habits=options.habits)
        if self.key is None:
            if table.labels is None:
                raise DataError(f"{table.origin} has no index to tell its rows by, as the fitted frame had.")
            dated = dating(table)
            if dated.dates is None or dated.row_names is table.row_names:
                return dated.labels.to_flat_index(), replace(table, notes=dated.notes)
        elif self.further_keys:
            return _joined_keys(table, (self.key, *self.further_keys)), table
        else:
            cells = table.label_column(self.key)
            keys = pd.Index(cells if cells.dtype.kind == "M" else as_labels(cells).tolist(), name=self.key)
            if not is_date_column(pd.unique(cells), self.key, options.date_format):
                return keys, table
            dated = dating(replace(table, row_names=keys))
        if dated.date_fault:
            raise dated.date_fault.error()
        assert dated.dates is not None
        dates, by_day = matching_dates(dated.dates, dated.utc_offsets, series)
        notes = (*dated.notes, BY_DAY) if by_day else dated.notes
        return pd.DatetimeIndex(dates, name=dated.labels.name), replace(table, notes=notes, findings=dated.findings)

    def _placed_rows(self, table: Table, cells: Array, no_key: Array, no_name: Array) -> Array:
        for name, empty in ((self.key, no_key), (self.column, no_name)):
            if (homeless := empty & ~np.isnan(cells)).any():
                raise DataError(
                    f"{table.place(int(homeless.argmax()), name)} is empty, so its {self.value} has no place in the"
                    " wide table.\nFill the cell, or remove the row."
                )
        if (no_key | no_name).all():
            raise DataError(f"{table.origin} has no rows of data.")
        return np.flatnonzero(~(no_key | no_name))

    def _refuse_repeats(self, table: Table, keys: Any, places: Array) -> None:
        order = np.argsort(places, kind="stable")
        repeats = np.flatnonzero(np.diff(places[order]) == 0)
        if len(repeats):
            earliest = repeats[order[repeats + 1].argmin()]
            first, second = order[earliest : earliest + 2].tolist()
            name = as_labels(table.label_column(self.column))[second]
            raise DataError(
                f"{table.place(second)} repeats the pair {quoted(shown_label(keys[second]))}, {quoted(name)} of row"
                f" {table.line_numbers[first]}, so {option('pivot')} has two numbers for one cell.\nRemove one, choose"
                f" rows with {option('where')}, or name the column that tells rows apart with {option('index')}.",
                options=self._with_another_key(table, places),
            )

    def _with_another_key(self, table: Table, places: Array) -> Advice:
        """If a column that repeats, such as the country beside the year, would tell all the rows apart."""
        import pandas as pd

        if self.key is None:
            return {}
        keys = (self.key, *self.further_keys)
        for name in (
            name for name in table.all_names if name not in (*keys, self.column, self.value, *table.findings.faults)
        ):
            codes, distinct = pd.factorize(table.label_column(name), use_na_sentinel=False)
            repeats = 2 * len(distinct) <= len(table)
            if repeats and len(np.unique(places * len(distinct) + codes)) == len(table):
                return {"index": [name, *keys]}
        return {}

    def describe(self) -> Message:
        template = "The values of {value} were arranged with one variable for each {column}."
        return Message(template, value=self.value, column=self.column)

    def record(self) -> PivotRecord:
        return PivotRecord(
            label(self.column),
            label(self.value),
            label(self.key),
            labels(self.carried),
            tuple(labels(self.further_keys)),
        )


class PivotRecord(Record, frozen=True, tag="pivot"):
    column: Label
    value: Label
    key: Label
    carried: list[Label]
    further_keys: tuple[Label, ...] = ()

    def step(self) -> Pivot:
        return Pivot(self.column, self.value, self.key, tuple(self.carried), self.further_keys)


def _in_one_spelling(names: Array, others: Array, by_maturity: bool = False) -> tuple[Array, list[Message]]:
    """10y becomes 10Y, unless both stand beside one of the `others`, as the genes Cat and CAT may."""
    import pandas as pd

    codes, distinct = pd.factorize(names)
    firsts: dict[Hashable, int] = {}
    kinds = [_maturity_or_name(name) if by_maturity else loosely(name) for name in distinct]
    merged = np.array([*(firsts.setdefault(kind, code) for code, kind in enumerate(kinds)), -1])
    if len(firsts) == len(distinct):
        return names, []
    cells = pd.DataFrame({"name": codes, "merged": merged[codes], "other": others}).drop_duplicates()
    clashing = cells.loc[cells.duplicated(["merged", "other"]), "merged"]
    merged = np.where(np.isin(merged, clashing), np.append(np.arange(len(distinct)), -1), merged)
    changed = np.flatnonzero(merged[:-1] != np.arange(len(distinct)))
    pairs = [Message("{own} as {name}", own=distinct[code], name=distinct[merged[code]]) for code in changed]
    return picked(distinct, merged[codes]), pairs


def _maturity_or_name(name: Hashable) -> Hashable:
    """US10Y and DE10Y are two series, so only a bare maturity counts as one."""
    return (str(name).strip()[:1].isdigit() and tenor(name, bare=False)) or loosely(name)


def _joined_keys(table: Table, keys: Sequence[Hashable]) -> Any:
    """Such as "France 2020", with None where a part is missing."""
    import pandas as pd

    parts = zip(*(as_texts(table.label_column(key)) for key in keys), strict=True)
    return pd.Index(
        [" ".join(row) if all(row) else None for row in parts], dtype=object, name=" and ".join(map(str, keys))
    )


def _first_known(cells: Array, row_codes: Array) -> Array:
    import pandas as pd

    known = np.flatnonzero(~pd.isna(cells))[::-1]
    chosen = np.unique(row_codes, return_index=True)[1]
    chosen[row_codes[known]] = known
    return cells[chosen]
