"""Finding a recipe's columns in a table, and taking them out."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, backend_of, is_host, is_sparse, to_host
from eigenlens._errors import DataError
from eigenlens._model.recipe import WEIGHT, Recipe
from eigenlens._model.roles import guess_labelling
from eigenlens._sources.dates import is_date_column
from eigenlens._sources.names import Names, refuse_duplicates
from eigenlens._sources.table import UNNAMED, Table
from eigenlens._text.wording import counted, listed, quoted


@dataclass(frozen=True)
class Selection:
    """Where the recipe's columns are in one particular source."""

    columns: Sequence[Hashable]
    positions: Sequence[int]
    index: Hashable | None
    date: Hashable | None
    extras: Mapping[Hashable, Hashable]  # the recipe's name for a group, supplementary or weight column -> the source's
    groups: tuple[Hashable, ...]

    def __call__(self, table: Table) -> Table:
        for name in (table.names[at] for at in self.positions) if table.faults else ():
            if name in table.faults:
                raise DataError(table.faults[name])
        others = {name: table.column(own) for name, own in self.extras.items()}
        others |= {name: as_labels(others[name]) for name in self.groups if name in others}
        labels = table.labels if self.index is None else _index(table, self.index)
        return replace(
            table,
            values=_columns(table.values, self.positions),
            names=self.columns,
            others=others,
            order=None,
            faults={},
            labels=labels,
        )

    def copies(self, width: int) -> bool:
        return self.positions != range(width) and list(self.positions) != list(range(width))


def as_labels(cells: Array) -> Array:
    """Any column as objects, with whole numbers as integers and None for gaps."""
    if cells.dtype.kind != "f":
        return cells.astype(str).astype(object) if cells.dtype.kind == "M" else cells.astype(object, copy=False)
    return np.array(
        [None if np.isnan(cell) else int(cell) if cell.is_integer() else cell for cell in cells.tolist()], dtype=object
    )


def _index(table: Table, name: Hashable) -> Any:
    import pandas as pd

    cells = table.column(name)
    if cells.dtype.kind == "f" and (np.abs(cells) < 2**63).all() and (cells % 1 == 0).all():
        cells = cells.astype(np.int64)
    return pd.Index(cells, name=None if name == UNNAMED else name)


def _columns(values: Any, positions: Sequence[int]) -> Any:
    first, count = positions[0], len(positions)
    if positions == range(first, first + count) or list(positions) == list(range(first, first + count)):
        return values if count == values.shape[1] else values[:, first : first + count]
    if is_host(values):
        return values[:, list(positions)]
    backend = backend_of(values)
    return backend.xp.take(values, backend.xp.asarray(list(positions), device=backend.device), axis=1)


def select_for_fit(head: Table, recipe: Recipe) -> Selection:
    positions = recipe.positions
    if positions is None:
        at = {name: position for position, name in enumerate(head.names)}
        positions = [at[name] for name in recipe.columns]
    extras = {
        name: name for name in (*recipe.groups, *recipe.supplementary) if name in head.others or name in head.names
    }
    if recipe.weights is not None:
        extras[WEIGHT] = recipe.weights
    elif WEIGHT in head.others:
        extras[WEIGHT] = WEIGHT
    return Selection(recipe.columns, positions, recipe.index, recipe.date, extras, recipe.groups)


def select_new(head: Table, recipe: Recipe, date_format: str | None) -> Selection:
    """By name where both the fitted and the new data have names, and otherwise by position."""
    if isinstance(head.names, range):
        extras = {name: name for name in recipe.groups if name in head.others}
        return Selection(
            recipe.columns, _by_position(head, recipe, range(len(head.names))), None, None, extras, recipe.groups
        )
    names = Names(head.all_names, head.origin)
    if recipe.width is not None:
        labelling = guess_labelling(head, head.all_names, date_format)
        measured = [at for at, name in enumerate(head.names) if name not in (*labelling.identifiers, labelling.date)]
        every = len(head.names) in (recipe.width, len(recipe.columns))
        positions = _by_position(head, recipe, range(len(head.names)) if every else measured)
    else:
        positions = _by_name(head, recipe, names)
    extras = {
        name: own
        for name in (*recipe.groups, *recipe.supplementary)
        if (own := names.get(name)) is not None and own not in head.faults
    }
    used = {head.names[at] for at in positions} | set(extras.values())
    labelling = guess_labelling(head, [name for name in head.all_names if name not in used], date_format)
    index, date = (None if name is None else names.get(name) for name in (recipe.index, recipe.date))
    if date is None or not is_date_column(head.column(date), date, date_format):
        date = labelling.date
    return Selection(
        recipe.columns, positions, labelling.index if index is None else index, date, extras, recipe.groups
    )


def _by_name(head: Table, recipe: Recipe, names: Names) -> list[int]:
    at = {name: position for position, name in enumerate(head.names)}
    found = [names.get(name) for name in recipe.columns]
    if absent := [name for name, own in zip(recipe.columns, found, strict=True) if own is None]:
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
    return [at[own] for own in found]


def _by_position(head: Table, recipe: Recipe, available: Sequence[int]) -> Sequence[int]:
    if recipe.reordered:
        raise DataError(
            "The model put its columns in order of maturity, so an array's order would be a guess.\nPass a frame with"
            " column names."
        )
    if len(available) == recipe.width and recipe.positions is not None:
        return available if recipe.positions == range(len(available)) else [available[at] for at in recipe.positions]
    if len(available) == len(recipe.columns):
        return available
    raise DataError(
        f"{head.origin} has {counted(len(available), 'numeric column')}, but the model was fitted on"
        f" {len(recipe.columns):,}."
    )


def transposed(table: Table, selection: Selection) -> Table:
    """The selected columns as rows, and the row labels as column names."""
    import pandas as pd

    chosen = selection(table)
    if chosen.labels is None:
        names: Sequence[Hashable] = range(len(chosen))
    else:
        names = [
            f"row {line}" if pd.isna(label) else label
            for label, line in zip(chosen.labels, chosen.line_numbers, strict=True)
        ]
        refuse_duplicates(names, f"{table.origin}, transposed")
    values = chosen.values.T.tocsr() if is_sparse(chosen.values) else chosen.values.T
    labels = None if isinstance(chosen.names, range) else pd.Index(list(chosen.names))
    notes = tuple(note for note in table.notes if note.code != "no_header" or chosen.labels is None)
    return Table(values, names, (f"{table.origin}, transposed",), labels=labels, notes=notes)


def with_row_values(table: Table, name: Hashable, given: Any, flag: str) -> Table:
    """Attach weights or groups that were passed as one value for each row."""
    if hasattr(given, "reindex") and given.index.is_unique and len(given) == len(table):
        if table.labels is not None and given.index.isin(table.labels).all():
            given = given.reindex(table.labels)
        elif table.labels is None and not isinstance(table.names, range) and _is_shuffled(given.index):
            raise DataError(f"{flag} is a Series in another order than the rows.\nPass its sort_index() or to_numpy().")
    cells = np.asarray(to_host(given) if hasattr(given, "device") else given)
    if np.ma.is_masked(given):
        raise DataError(f"{flag} has masked values. Give one for every row.")
    if cells.shape != (len(table),):
        raise DataError(
            f"{flag} has the shape {cells.shape}, but {table.origin} has {counted(len(table), 'row')}. Give one value a"
            " row, or a column name."
        )
    if name == WEIGHT and cells.dtype.kind not in "biuf":
        raise DataError("weights must be numbers, or the name of a column.")
    return replace(
        table, others={**table.others, name: cells.astype(np.float64) if name == WEIGHT else as_labels(cells)}
    )


def _is_shuffled(index: Any) -> bool:
    return not index.is_monotonic_increasing and bool(index.isin(range(len(index))).all())
