"""Columns of categories as numbers: a column of 0 and 1 for each category, after the numeric columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import widened
from eigenlens._prepare.rows.match_labels import positions_in
from eigenlens._prepare.steps.base import Constants, Label, Record, Step, label, labels
from eigenlens._table.column_names import Category, natural_order, refuse_duplicates
from eigenlens._table.row_names import numbered
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import quoted

MOST_IN_A_COLUMN, MOST_IN_ALL = 1000, 5000
Counts = dict[Hashable, Counter[Any]]


@dataclass(frozen=True)
class Categories(Step):
    columns: tuple[Hashable, ...]
    levels: tuple[tuple[Label, ...], ...]  # of each column

    @classmethod
    def learned_from(cls, rows: Dataset, columns: Sequence[Hashable]) -> Categories:
        _counts(columns, rows.head)  # which refuses a column of too many before a long file is read
        counts = rows.fold(partial(_counts, columns), partial(_merged, rows.head.origin), split=False)
        for column, found in counts.items():
            if len(found) == found.total() != 1:
                fault = "has a different value in every row" if found else "is empty"
                raise DataError(
                    f"{rows.head.origin}: {quoted(column)} {fault}, so it has no categories to analyse.\nLeave it out"
                    f" of {option('categorical')}."
                )
        return cls(tuple(columns), tuple(_distinct(counts[column]) for column in columns))

    @cached_property
    def names(self) -> list[Category]:
        """Of the columns of 0 and 1."""
        return [Category(column, level) for column, levels in self._pairs for level in levels]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.levels))

    def spans(self, width: int) -> dict[Hashable, slice]:
        """Where each column's categories lie among so many analysed columns."""
        edges = list(accumulate(self.sizes, initial=width - len(self.names)))
        return dict(zip(self.columns, map(slice, edges, edges[1:]), strict=False))

    def apply(self, rows: Dataset) -> Dataset:
        refuse_duplicates([*rows.head.names, *self.names], rows.head.origin)
        return widened(rows, self._encoded, len(self.names))

    def _encoded(self, table: Table) -> Table:
        """A gap, or a category that the fit did not see, leaves all its column's cells to be estimated."""
        values = np.zeros((len(table), len(table.names) + len(self.names)))
        values[:, : len(table.names)] = to_host(table.values)
        for (column, levels), span in zip(self._pairs, self.spans(values.shape[1]).values(), strict=True):
            places, present = numbered(table.others[column])
            known = _places_among(levels, present)
            places = np.append(known, -1)[places]
            values[np.arange(len(table)), span.start + np.maximum(places, 0)] = 1.0
            values[places < 0, span] = np.nan
            if unseen := [str(cell) for cell, place in zip(present, known, strict=True) if place < 0]:
                template = (
                    "In {column}, {unseen:quoted list} did not occur in the fitted rows, and {unseen:counts|count} as a"
                    " gap."
                )
                table = table.noting("unseen_categories", template, column=column, unseen=unseen)
        return replace(table, values=values, names=[*table.names, *self.names])

    def likeliest(self, values: Array) -> Iterator[tuple[Hashable, Array]]:
        """Each column's categories, from rows of the analysed columns. None stands for an empty row."""
        for (column, levels), span in zip(self._pairs, self.spans(values.shape[1]).values(), strict=True):
            places = np.where(np.isnan(values[:, span.start]), -1, values[:, span].argmax(axis=1))
            yield column, np.array([*levels, None], object)[places]

    @property
    def _pairs(self) -> Iterator[tuple[Hashable, tuple[Label, ...]]]:
        return zip(self.columns, self.levels, strict=True)

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        return [*columns, *self.names]

    def constants_before(self, constants: Constants) -> Constants:
        return {name: value for name, value in constants.items() if not isinstance(name, Category)}

    def describe(self) -> Message:
        template = (
            "{columns:# categorical variable was|# categorical variables were} coded as {count:count} indicators, each"
            " centred and divided by the square root of its category's share of the observations."
        )
        return Message(template, columns=self.columns, count=len(self.names))

    def record(self) -> CategoriesRecord:
        return CategoriesRecord(labels(self.columns), [list(levels) for levels in self.levels])


class CategoriesRecord(Record, frozen=True, tag="categories"):
    names: list[Label]
    levels: list[list[Label]]

    def __post_init__(self) -> None:
        distinct = all(0 < len(levels) == len(set(map(str, levels))) for levels in self.levels)
        if not distinct or len(self.names) != len(self.levels):
            raise ValueError("the categories are not valid")

    def step(self) -> Categories:
        return Categories(tuple(self.names), tuple(map(tuple, self.levels)))


def _counts(columns: Sequence[Hashable], table: Table) -> Counts:
    counts = {column: Counter(table.others[column].tolist()) for column in columns}
    for found in counts.values():
        del found[None]
    return _within_limits(table.origin, counts)


def _merged(origin: str, first: Counts, second: Counts) -> Counts:
    return _within_limits(origin, {column: found + second[column] for column, found in first.items()})


def _within_limits(origin: str, counts: Counts) -> Counts:
    widest = max(counts, key=lambda column: len(counts[column]))
    advice = f"Pool the rare ones, or leave the column out of {option('categorical')}."
    if len(counts[widest]) > MOST_IN_A_COLUMN:
        raise DataError(
            f"{origin}: {quoted(widest)} has more categories than the limit of {MOST_IN_A_COLUMN:,}.\n{advice}"
        )
    if sum(map(len, counts.values())) > MOST_IN_ALL:
        raise DataError(
            f"{origin}: the columns have more categories in all than the limit of {MOST_IN_ALL:,}; {quoted(widest)} has"
            f" the most.\n{advice}"
        )
    return counts


def _distinct(found: Counter[Any]) -> tuple[Label, ...]:
    """One batch of a file may give 1 as a number, and another as text."""
    return tuple(sorted({str(level): label(level) for level in found}.values(), key=natural_order))


def _places_among(levels: Sequence[Label], cells: Sequence[Any]) -> Array:
    """-1 for a cell that is none of them, even without regard to case and spaces."""
    keys, texts = (np.array([str(label(cell)) for cell in group], object) for group in (levels, cells))
    return positions_in(keys, texts)
