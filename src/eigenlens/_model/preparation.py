"""From a source to the Dataset of a fit: its columns chosen and its rows labelled."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._model.changes import find_dates, with_dates
from eigenlens._model.dataset import Dataset
from eigenlens._model.recipe import MISSING, WEIGHT, Recipe
from eigenlens._model.roles import Choices, decide_roles
from eigenlens._model.selection import Selection, select_for_fit, transposed, with_row_values
from eigenlens._sources.names import Names
from eigenlens._sources.source import Source
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note

# Wider files are loaded where they fit, since the solvers for wide data need many passes.
_WIDEST_STREAMED = 2000


def prepare_fit(
    source: Source,
    choices: Choices,
    transpose: bool,
    changes: str | None,
    missing: str,
    memory: int,
    ordered: bool = False,
) -> tuple[Dataset, Recipe]:
    """Columns chosen and rows labelled; `clean` does the rest. `ordered` asks for all rows at once, with dates."""
    check_choice(changes, (None, "diff", "relative", "log"), "--changes")
    check_choice(missing, MISSING, "--missing")
    if isinstance(choices.weights, float):
        raise DataError("weights takes a column name, or one weight for each row.")
    by_row: dict[Hashable, Any] = {}
    if _is_by_row(choices.weights):
        by_row[WEIGHT], choices = choices.weights, replace(choices, weights=None)
    if _is_by_row(choices.groups) and not _names_columns(choices.groups, source):
        by_row[getattr(choices.groups, "name", None) or "group"], choices = choices.groups, replace(choices, groups=())
    attached = list(by_row)
    if source.distributed:
        for name in attached:
            source = source.with_column(name, by_row.pop(name))  # type: ignore[attr-defined]
    needs = [
        (changes, "Taking changes"),
        (transpose, "Transposing"),
        (ordered, "Sorting by date"),
        (by_row, "Passing weights or groups as an array"),
    ]
    table = loaded_rows(source, memory, next((why for needed, why in needs if needed), ""))
    head = source.head if table is None else table
    if not len(head) and not source.distributed:
        raise DataError(f"{head.origin} has no rows of data.")

    exclude: tuple[Hashable, ...] = ()
    notes: list[Note] = []
    if transpose:
        upright, notes = decide_roles(
            head, source, Choices(choices.columns, choices.exclude, choices.index, groups=()), source.kind == "table"
        )
        exclude = tuple(Names(head.all_names, head.origin).find_all(choices.exclude, "--exclude"))
        head = table = transposed(head, select_for_fit(head, upright))
        notes = [note for note in notes if note.code != "index"]
        choices = Choices(groups=choices.groups, supplementary=choices.supplementary, weights=choices.weights)
    recipe, guesses = decide_roles(head, source, choices, source.kind == "table" and not transpose)
    whole_images = source.image_shape is not None and not transpose and len(recipe.columns) == len(head.names)
    recipe = replace(
        recipe,
        groups=tuple(dict.fromkeys([*recipe.groups, *(name for name in attached if name != WEIGHT)])),
        transpose=transpose,
        exclude=exclude,
        changes=changes,
        missing=missing,
        missing_values=source.options.missing_values,
        image_shape=source.image_shape if whole_images else None,
        resized=source.options.resize is not None,
    )
    for name, given in by_row.items():
        head = table = with_row_values(head, name, given, "weights" if name == WEIGHT else "groups")
    selection = select_for_fit(head, recipe)
    if (
        source.resident is not None
        and not (changes or transpose or ordered or by_row)
        and source.streams(memory)
        and selection.copies(len(head.names))
    ):
        table = None
    dataset = selected(source, table, selection, bool(changes or ordered))
    return replace(dataset, notes=(*notes, *guesses)), recipe


def _is_by_row(argument: Any) -> bool:
    return bool(getattr(argument, "shape", ())) or (isinstance(argument, Iterable) and not isinstance(argument, str))


def _names_columns(groups: Any, source: Source) -> bool:
    """Whether `groups` lists columns, and not a group for each row."""
    if not isinstance(groups, list | tuple):
        return False
    return len(groups) < 3 or (len(set(groups)) == len(groups) and len(groups) <= len(source.head.all_names))


def loaded_rows(source: Source, memory: int, needed_for: str) -> Table | None:
    """All the rows, or None if they should stream."""
    if source.resident is not None:
        if needed_for == "Taking changes":
            require_memory(32 * len(source.resident) * len(source.resident.names), memory, needed_for)
        return source.resident
    if source.streams(memory) and not needed_for:
        narrow = len(source.head.names) <= _WIDEST_STREAMED
        if narrow or 2 * source.size > memory:
            return None
    return source.load(memory, needed_for or f"Loading {source.paths[0].name}")


def selected(source: Source, table: Table | None, selection: Selection, needs_order: bool) -> Dataset:
    if table is None:
        return Dataset(source, None, (selection,))
    dates = find_dates(table, selection.date, source.options.date_format)
    return Dataset(source, with_dates(selection(table), dates, selection.index == selection.date, needs_order))
