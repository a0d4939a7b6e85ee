"""Deciding, from a table's first rows, what each column is for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.recipe import WEIGHT, Recipe
from eigenlens._model.tenors import same_maturity, tenors
from eigenlens._sources.dates import clock_column, is_date_column
from eigenlens._sources.names import Names, loosely
from eigenlens._sources.source import Source
from eigenlens._sources.table import UNNAMED, Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import agreeing, listed, quoted

# The same rows decide whether a file is loaded or streamed.
_JUDGED_ROWS = 1000
_MOST_GROUPS = 50
_ID_NAME = re.compile(r"(?i:^(id|sample|subject|specimen|obs|no\.?|nr\.?)$|[ _.]id$|^id[ _.])|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Choices:
    """The columns that the user named."""

    columns: Any = None
    exclude: Any = None
    index: Any = None
    groups: Any = None
    supplementary: Any = None
    weights: Hashable | None = None


@dataclass(frozen=True)
class Labelling:
    index: Hashable | None
    date: Hashable | None
    identifiers: tuple[Hashable, ...]  # numeric columns that are not measurements


def shown_name(name: Hashable) -> str:
    return "the unnamed first column" if name == UNNAMED else str(name)


def has_own_dates(table: Table, date_format: str | None = None) -> bool:
    """Whether a frame's index holds dates."""
    labels = table.labels
    if labels is None or labels.nlevels > 1:
        return False
    if hasattr(labels, "to_timestamp") or labels.dtype.kind == "M":
        return True
    return labels.dtype.kind == "O" and is_date_column(labels[:200].to_numpy(object), labels.name, date_format)


def guess_labelling(table: Table, free: Sequence[Hashable], date_format: str | None) -> Labelling:
    """Which of the `free` columns date, name or merely count the rows."""
    head = table.take(slice(0, min(len(table), _JUDGED_ROWS)))
    numeric = [name for name in free if name not in head.others and name not in head.faults]
    texts = [name for name in free if name in head.others]
    date = None
    if not has_own_dates(head, date_format):
        candidates = texts + [name for name in numeric[:3] + numeric[-3:] if isinstance(name, str)]
        date = next((name for name in candidates if is_date_column(head.column(name), name, date_format)), None)
    identifiers = _identifiers(head, [name for name in numeric if name != date])
    if date is not None or (head.labels is not None and head.labels.dtype.kind not in "iu"):
        return Labelling(date, date, identifiers)
    distinct = [
        name for name in texts if _levels(head.others[name]) > 0.9 * len(head) - 1 and not _is_group(head.others[name])
    ]
    ranked = [name for name in texts if name == UNNAMED] + distinct + list(identifiers)
    return Labelling(ranked[0] if ranked else None, None, identifiers)


def _identifiers(head: Table, names: Sequence[Hashable]) -> tuple[Hashable, ...]:
    """The unnamed first column, running counts, and columns called ID that hold distinct whole numbers."""
    if not isinstance(head.values, np.ndarray) or not names:
        return ()
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(head.values.astype(np.float64), axis=0)
        if head.parts is not None:
            steps = steps[np.diff(head.parts) == 0]  # each stacked file may count afresh
        whole = (head.values % 1 == 0).all(axis=0)
        # A few rows may have been deleted, but a count never repeats or turns back.
        rising = (steps >= 1).all(axis=0) & (5 * (steps == 1).sum(axis=0) >= 4 * len(steps))
        falling = (steps == -1).all(axis=0) & (len(steps) >= 9)
    # In a very wide table of few rows, some measurement runs 1, 2, 3 by chance.
    plausible = np.arange(len(whole)) < (2 if len(whole) > 3 ** min(len(steps), 20) else len(whole))
    counts = {
        head.names[at] for at in np.flatnonzero(whole & (rising | falling) & plausible & (len(steps) >= 2)).tolist()
    }
    for at in np.flatnonzero(whole).tolist():
        if _ID_NAME.search(str(head.names[at])) and len(np.unique(head.values[:, at])) == len(head):
            counts.add(head.names[at])
    return tuple(name for name in names if name in counts or name == UNNAMED)


def _levels(cells: Array) -> int:
    return len(set(cells.tolist()) - {None})


def _is_group(cells: Array) -> bool:
    return cells.dtype.kind == "O" and 2 <= _levels(cells) <= min(_MOST_GROUPS, max(2 * len(cells) // 3, 1))


def decide_roles(head: Table, source: Source, choices: Choices, guess: bool) -> tuple[Recipe, list[Note]]:
    """`guess` is false where every column is a measurement, as in an array."""
    positional = isinstance(head.names, range) or any(note.code == "no_header" for note in head.notes)
    if not guess and all(choice is None for choice in vars(choices).values()):
        return _all_columns(head, positional), []
    names = Names([*head.names, *head.others], head.origin, same_maturity)
    asked = None if choices.columns is None else names.find_all(choices.columns, "--columns")
    excluded = names.find_all(choices.exclude, "--exclude")
    index = None if choices.index is None else names.find(choices.index, "--index names")
    groups = names.find_all(choices.groups, "--groups")
    supplementary = names.find_all(choices.supplementary, "--supplementary")
    weights = None if choices.weights is None else names.find(choices.weights, "--weights names")
    for name in [*(asked or []), *supplementary, *([] if weights is None else [weights])]:
        if name in head.others:
            row = int(np.argmax([cell is not None for cell in head.others[name]]))
            raise DataError(
                f"{head.place(row, name)}: {quoted(head.others[name][row])} is not a number, and nor is most of the"
                " column.\nName numeric columns only."
            )

    if both := set(groups) & {*supplementary, weights}:
        raise DataError(f"{listed(both)} cannot be both a group and a number. Leave it out of --groups.")
    taken = {*excluded, *groups, *supplementary, weights}
    notes: list[Note] = []
    date, identifiers = None, set()
    if guess:
        spoken_for = taken | set(asked or ())
        labelling = guess_labelling(
            head, [name for name in head.all_names if name not in spoken_for], source.options.date_format
        )
        date, identifiers = labelling.date, set(labelling.identifiers) - {index}
        if asked is None and not set(head.names) - taken - identifiers - {index, date}:
            identifiers = set()  # they are all the table has
        elif index is None and labelling.index is not None:
            index = labelling.index
            notes.append(Note("index", f"Rows are labelled by {shown_name(index)}; --index chooses another column."))
        if identifiers and asked is None:
            ordered = [shown_name(name) for name in head.names if name in identifiers]
            verb = agreeing(len(ordered), "numbers the rows, so it is", "number the rows, so they are")
            notes.append(
                Note("identifier", f"{listed(ordered)} {verb} not analysed; --columns can include any column.")
            )
    unused = {WEIGHT, date, None if date is None else clock_column(head, date), index} | taken
    spare = [name for name in head.others if name not in unused]
    if choices.groups is None:
        groups = [name for name in spare if _is_group(head.others[name][:_JUDGED_ROWS]) or source.image_shape]
        if groups:
            notes.append(Note("groups", f"Rows are grouped by {listed(groups)}; --groups chooses other columns."))
    if (ignored := [shown_name(name) for name in spare if name not in groups]) and asked is None:
        notes.append(
            Note(
                "text_columns",
                f"{listed(ignored)} {agreeing(len(ignored), 'holds', 'hold')} text or dates, and"
                f" {agreeing(len(ignored), 'is', 'are')} not analysed.",
            )
        )
    notes += [note for name in groups if name in head.others for note in _lookalike_groups(name, head.others[name])]

    left_out = taken | identifiers | {index, date}
    columns = [name for name in (head.names if asked is None else asked) if name not in left_out]
    if not columns:
        hint = (
            "Check --separator, --decimal and --header-row."
            if source.paths and not head.names
            else "Choose some with --columns."
        )
        raise DataError(
            f"{head.origin} has no numeric column to analyse among {listed(map(quoted, head.all_names))}.\n{hint}"
        )
    dated = date is not None or has_own_dates(head, source.options.date_format)
    years = tenors(columns, dated)
    reordered = years is not None and bool((np.diff(years) < 0).any())
    if years is not None and reordered:
        columns = [columns[at] for at in np.argsort(years)]
        notes.append(Note("maturities", "The columns are maturities, and were put in order from the shortest."))
    at = {name: position for position, name in enumerate(head.names)}
    return (
        Recipe(
            columns,
            width=len(head.names) if positional else None,
            positions=[at[name] for name in columns] if positional else None,
            reordered=reordered,
            index=index,
            date=date,
            dated=dated,
            groups=tuple(groups),
            supplementary=tuple(supplementary),
            weights=weights,
        ),
        notes,
    )


def _all_columns(head: Table, positional: bool) -> Recipe:
    width = len(head.names)
    return Recipe(
        head.names,
        width=width if positional else None,
        positions=range(width) if positional else None,
        dated=has_own_dates(head),
        groups=tuple(name for name in head.others if name != WEIGHT),
    )


def _lookalike_groups(name: Hashable, cells: Array) -> list[Note]:
    levels = [level for level in Counter(cells[:100_000].tolist()) if isinstance(level, str)]
    keys = Counter(loosely(level).rstrip(".") for level in levels)
    alike = [quoted(level) for level in levels if keys[loosely(level).rstrip(".")] > 1]
    return (
        [Note("similar_groups", f"In {name}, {listed(alike)} look alike but count as different groups.")]
        if alike
        else []
    )
