"""Choosing the columns to analyse, and those that label, date, group and weight the rows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from eigenlens._core.backend import Array
from eigenlens._prepare.columns.match_columns import Selection, select_fitted, select_new
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.base import Constants, Label, Record, Step, label, labels
from eigenlens._table.table import LabelRow, Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt


@dataclass(frozen=True)
class ChooseColumns(Step):
    columns: Sequence[Hashable]
    # Where the source had no names of its own: its count of numeric columns, and which of them were used.
    width: int | None = None
    positions: Sequence[int] | None = None
    reordered: bool = False  # the columns were put in order of maturity
    index: Hashable | None = None
    date: Hashable | None = None
    dated: bool = False  # the rows had dates, in a column or in a frame's index
    groups: tuple[Hashable, ...] = ()
    supplementary: tuple[Hashable, ...] = ()
    weights: Hashable | None = None
    too_empty: int = 0  # how many columns were left out for their gaps
    categorical: tuple[Hashable, ...] = ()  # they stay beside the numbers until a later step codes them
    subject: Hashable | None = None  # it matters to the fitted rows alone
    unused: tuple[Hashable, ...] = ()  # those that the user's options left without a role
    # Columns that new data may lack, with the value to assume. They follow from the fit, and are not saved.
    constants: Constants = field(default_factory=dict)

    def apply(self, rows: Dataset) -> Dataset:
        chosen = self.selection(rows).apply(rows)
        if isinstance(self.columns, range) and rows.source.paths and rows.source.kind == "table":
            chosen = chosen.then(_silent_on_made_up_names, copies=False).noting(
                "numbered_columns", "The model's columns have no names, so results number them from 0."
            )
        if not rows.head.findings.label_rows:
            return chosen
        return replace(
            chosen,
            notes=(*chosen.notes, *(_label_row_note(row, rows.training) for row in rows.head.findings.label_rows)),
        )

    @property
    def label_columns(self) -> tuple[Hashable, ...]:
        return (self.index, *self.groupings)

    @property
    def groupings(self) -> tuple[Hashable, ...]:
        """The columns that sort the rows into groups, fitted or not."""
        return (*self.groups, *self.categorical)

    def selection(self, rows: Dataset) -> Selection:
        if rows.training:
            return select_fitted(rows.head, self)
        return select_new(rows.head, self, rows.source.options.date_format, guess=rows.source.kind == "table")

    def keeping(self, kept: Sequence[int]) -> ChooseColumns:
        """Without the other columns, which new data then need not have."""
        return replace(
            self,
            columns=[self.columns[at] for at in kept],
            positions=None if self.positions is None else [self.positions[at] for at in kept],
        )

    def on_array(self, values: Array) -> Array | None:
        in_order = isinstance(self.positions, range | None) and not self.reordered
        return values if in_order and values.shape[-1] == len(self.columns) else None

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        return self.columns

    def describe(self) -> Message | None:
        if not self.too_empty:
            return None
        return Message("Variables with more than half of their values missing were excluded.")

    def record(self) -> ColumnsRecord:
        whole_array = isinstance(self.columns, range)
        return ColumnsRecord(
            names=None if whole_array else labels(self.columns),
            width=self.width,
            positions=None if whole_array or self.positions is None else list(self.positions),
            reordered=self.reordered,
            index=label(self.index),
            date=label(self.date),
            dated=self.dated,
            groups=labels(self.groups),
            supplementary=labels(self.supplementary),
            weights=label(self.weights),
            too_empty=self.too_empty,
            categorical=labels(self.categorical),
            subject=label(self.subject),
            unused=labels(self.unused),
        )


def _silent_on_made_up_names(table: Table) -> Table:
    return replace(table, notes=tuple(note for note in table.notes if note.code != "no_header"))


def _label_row_note(row: LabelRow, training: bool) -> Note:
    template = "Row {line} labels the columns, as in {example:quoted}, and was skipped."
    doubtful = training and row.under_header
    if doubtful:
        template = (
            "Row {line} labels the columns, as in {example:quoted}, and was skipped. If the columns are the samples, it"
            " holds their groups."
        )
    example = next(iter(row.labels.values()), "")
    return doubt("label_row", {"transpose": True} if doubtful else {}, template, line=row.line, example=example)


class ColumnsRecord(Record, frozen=True, tag="columns"):
    names: list[Label] | None  # None for all the columns of an array
    width: int | None
    positions: list[int] | None
    reordered: bool
    index: Label
    date: Label
    dated: bool
    groups: list[Label]
    supplementary: list[Label]
    weights: Label
    too_empty: int
    categorical: list[Label] = msgspec.field(default_factory=list)
    subject: Label = None
    unused: list[Label] = msgspec.field(default_factory=list)

    def __post_init__(self) -> None:
        if self.names is None:
            sound = self.width is not None and self.positions is None
        elif self.width is None or self.positions is None:
            sound = self.width is None and self.positions is None
        else:
            sound = len(self.positions) == len(self.names) and all(0 <= at < self.width for at in self.positions)
        if not sound:
            raise ValueError("the positions do not match the columns")

    def step(self) -> ChooseColumns:
        every = range(self.width or 0)
        return ChooseColumns(
            every if self.names is None else self.names,
            width=self.width,
            positions=every if self.names is None else self.positions,
            reordered=self.reordered,
            index=self.index,
            date=self.date,
            dated=self.dated,
            groups=tuple(self.groups),
            supplementary=tuple(self.supplementary),
            weights=self.weights,
            too_empty=self.too_empty,
            categorical=tuple(self.categorical),
            subject=self.subject,
            unused=tuple(self.unused),
        )
