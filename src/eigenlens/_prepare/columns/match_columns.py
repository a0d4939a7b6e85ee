"""Finding a model's columns in one particular table, and taking them out."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from eigenlens._core.backend import is_sparse, to_host
from eigenlens._errors import DataError, error_for
from eigenlens._prepare.columns.guess_roles import guess_labelling
from eigenlens._prepare.columns.maturities import column_of_maturity, tenors
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.read_dates import ReadDates
from eigenlens._prepare.rows.row_dates import with_dates
from eigenlens._prepare.rows.take_columns import TakeColumns, with_columns
from eigenlens._sources.dates.date_column import clock_column, is_date_column
from eigenlens._table.column_names import Names
from eigenlens._table.row_names import RowNames
from eigenlens._table.table import UNNAMED, Table, as_labels
from eigenlens._text.messages import Message
from eigenlens._text.wording import counted, listed, quoted

if TYPE_CHECKING:
    from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns


@dataclass(frozen=True)
class Selection:
    columns: Sequence[Hashable]
    positions: Sequence[int]  # among the table's numeric columns, followed by the `assumed` ones
    index: Hashable | None = None
    date: Hashable | None = None
    # The model's name for each group, column of categories and supplementary column, and the table's.
    groups: Mapping[Hashable, Hashable] = field(default_factory=dict)
    supplementary: Mapping[Hashable, Hashable] = field(default_factory=dict)
    weights: Hashable | None = None
    assumed: Mapping[Hashable, float] = field(default_factory=dict)  # constant columns that the table lacks
    respelled: Mapping[Hashable, Hashable] = field(default_factory=dict)  # the table's names for the model's maturities

    def apply(self, rows: Dataset) -> Dataset:
        options = rows.source.options
        dating = ReadDates(self.date, options.date_format, self.index == self.date, options.habits)
        if self.date is None and self.index is not None:  # a frame's own index may hold dates, and is about to go
            rows = rows.then(dating, copies=False).then(self.labelled, copies=False)
        else:
            rows = with_dates(rows.then(self.labelled, copies=False), dating)
        if self.assumed:
            rows = rows.then(self._with_assumed).noting(
                "absent_constants",
                "The new data lacks {names:list}, which {names:was|were} constant when fitted and {names:is|are} taken"
                " to be so still.",
                names=list(self.assumed),
            )
        if self.respelled:
            pairs = [Message("{own} as {name}", own=own, name=name) for name, own in self.respelled.items()]
            rows = rows.noting("same_maturity", "Columns were matched by maturity: {pairs:list}.", pairs=pairs)
        return with_columns(rows, self.positions, self.columns)

    def taken_from(self, table: Table) -> Table:
        """The columns and labels alone."""
        return TakeColumns(self.positions, self.columns)(self.labelled(table))

    def labelled(self, table: Table) -> Table:
        """With its labels and weights, and only those other columns that have a role. No value is copied."""
        if table.findings.faults:
            used = (table.names[at] for at in self.positions if at < len(table.names))
            if error := error_for(
                {name: table.findings.faults[name] for name in used if name in table.findings.faults}
            ):
                raise error
        timing = [] if self.date is None else [self.date, clock_column(table, self.date)]
        others = {name: table.column(name) for name in timing if name is not None}
        order = list(others)  # the time of day is known by following the date
        others |= {name: table.column(own) for name, own in self.supplementary.items()}
        others |= {name: as_labels(table.label_column(own)) for name, own in self.groups.items()}
        return replace(
            table,
            others=others,
            order=order or None,
            row_names=table.row_names if self.index is None else _index(table, self.index),
            weights=table.weights if self.weights is None else table.column(self.weights).astype(np.float64),
            findings=replace(table.findings, faults={}, typed={}, percents=self._percents(table)),
        )

    def _percents(self, table: Table) -> dict[Hashable, float]:
        """Under the model's names."""
        percents = table.findings.percents
        pairs = zip(self.columns, self.positions, strict=True) if percents else ()
        own = {name: table.names[at] for name, at in pairs if at < len(table.names)}
        return {name: percents[found] for name, found in own.items() if found in percents}

    def _with_assumed(self, table: Table) -> Table:
        constants = np.tile(list(self.assumed.values()), (len(table), 1))
        if is_sparse(table.values):
            from scipy.sparse import hstack

            values = hstack([table.values, constants], format="csr")
        else:
            values = np.hstack([to_host(table.values), constants])
        return replace(table, values=values, names=[*table.names, *self.assumed])


def _index(table: Table, name: Hashable) -> RowNames:
    cells = table.label_column(name)
    if cells.dtype.kind == "f" and (np.abs(cells) < 2**63).all() and (cells % 1 == 0).all():
        cells = cells.astype(np.int64)
    return RowNames(cells, None if name == UNNAMED else name)


def select_fitted(head: Table, wanted: ChooseColumns) -> Selection:
    """In the table that the roles were decided on."""
    positions = wanted.positions
    if positions is None:
        at = {name: position for position, name in enumerate(head.names)}
        positions = [at[name] for name in wanted.columns]
    labelling = wanted.groupings if wanted.subject is None else (*wanted.groupings, wanted.subject)
    groups, supplementary = ({name: name for name in names} for names in (labelling, wanted.supplementary))
    return Selection(wanted.columns, positions, wanted.index, wanted.date, groups, supplementary, wanted.weights)


def select_new(head: Table, wanted: ChooseColumns, date_format: str | None, guess: bool) -> Selection:
    """By name where both the fitted and the new data have names, and otherwise by position.

    `guess` says whether one of the other columns could hold labels or dates.
    """
    if isinstance(head.names, range):
        if wanted.categorical and len(head.names) != wanted.width:
            raise DataError(
                f"{head.origin} lacks the model's columns of categories. Give it the fitted data's columns."
            )
        groups = {name: name for name in wanted.groupings if name in (*head.others, *wanted.categorical)}
        return Selection(wanted.columns, _by_position(head, wanted, range(len(head.names))), groups=groups)
    names, assumed, respelled = Names(head.all_names, head.origin), {}, {}
    if wanted.width is None:
        respelled = _respelled_maturities(head, wanted, names)
        columns = [respelled.get(name, name) for name in wanted.columns]
        assumed = {
            name: wanted.constants[name] for name in columns if name in wanted.constants and names.get(name) is None
        }
        positions = _by_name(head, columns, names, list(assumed))
    else:
        positions = _by_position(head, wanted, _measured(head, wanted, date_format))
    unreadable = set(head.findings.faults) - {
        names.get(name) for name in wanted.groups if names.get(name) in head.findings.typed
    }
    groups, supplementary = (
        {name: own for name in role if (own := names.get(name)) is not None and own not in unreadable}
        for role in (wanted.groups, wanted.supplementary)
    )
    groups |= {name: names.find(name, "the model needs") for name in wanted.categorical}
    used = {head.names[at] for at in positions if at < len(head.names)} | {*groups.values(), *supplementary.values()}
    keeps_labels = (
        head.labels is not None and head.labels.dtype.kind == "O" and (wanted.index, wanted.date) == (None, None)
    )
    free = [name for name in head.all_names if name not in used] if guess and not keeps_labels else []
    labelling = guess_labelling(head, free, date_format)
    index, date = (None if name is None else names.get(name) for name in (wanted.index, wanted.date))
    if date is None or date in head.findings.faults or not is_date_column(head.column(date), date, date_format):
        date = labelling.date
    index = labelling.index if index is None else index
    return Selection(
        wanted.columns, positions, index, date, groups, supplementary, assumed=assumed, respelled=respelled
    )


def _respelled_maturities(head: Table, wanted: ChooseColumns, names: Names) -> dict[Hashable, Hashable]:
    """For each column of a curve that the table lacks, the one that has its maturity under another name."""
    absent = {name for name in wanted.columns if names.get(name) is None}
    years = tenors(wanted.columns, wanted.dated) if absent and head.findings.headed else None
    if years is None:
        return {}
    found = (
        (name, column_of_maturity(maturity, head.all_names))
        for name, maturity in zip(wanted.columns, years, strict=True)
        if name in absent
    )
    return {name: own for name, own in found if own is not None}


def _measured(head: Table, wanted: ChooseColumns, date_format: str | None) -> Sequence[int]:
    """The positions of a named table's numeric columns, less its identifiers if there are too many."""
    if len(head.names) in (wanted.width, len(wanted.columns)):
        return range(len(head.names))
    labelling = guess_labelling(head, head.all_names, date_format)
    return [at for at, name in enumerate(head.names) if name not in (*labelling.identifiers, labelling.date)]


def _by_name(head: Table, columns: Sequence[Hashable], names: Names, assumed: list[Hashable]) -> Sequence[int]:
    optional = set(assumed)
    found = [name if name in optional else names.get(name) for name in columns]
    if absent := [name for name, own in zip(columns, found, strict=True) if own is None]:
        if len(absent) == 1:
            names.find(absent[0], "the model needs")
        raise DataError(
            f"{head.origin} lacks the columns {listed(map(quoted, absent))}, which the model needs.\nIts columns are"
            f" {listed(head.all_names, 12)}."
        )
    if len(set(found)) < len(found):
        raise DataError(
            f"{head.origin} has one column for names that the model tells apart by case or spaces. Spell them exactly."
        )
    for own in found:
        if own in head.others:
            row = int(np.argmax([cell is not None for cell in head.others[own]]))
            raise DataError(
                f"{head.place(row, own)}: {quoted(head.others[own][row])} is not a number.\nCorrect the cell."
            )
    at = {name: position for position, name in enumerate([*head.names, *assumed])}
    return [at[own] for own in found]


def _by_position(head: Table, wanted: ChooseColumns, available: Sequence[int]) -> Sequence[int]:
    if wanted.reordered:
        raise DataError(
            "The model put its columns in order of maturity, so an array's order would be a guess.\nPass a frame with"
            " column names."
        )
    if len(available) == wanted.width and wanted.positions is not None:
        return available if wanted.positions == range(len(available)) else [available[at] for at in wanted.positions]
    if len(available) == len(wanted.columns):
        return available
    raise DataError(
        f"{head.origin} has {counted(len(available), 'numeric column')}, but the model was fitted on"
        f" {len(wanted.columns):,}."
    )
