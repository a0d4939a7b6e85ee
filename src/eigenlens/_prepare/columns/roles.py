"""Deciding what each column is for: as the user said and, where they did not, by a few small rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.checks.text_columns import numbers_with_units, ratings_in_words
from eigenlens._prepare.columns.guess_roles import guess_labelling, is_group
from eigenlens._prepare.columns.maturities import same_maturity, tenors
from eigenlens._prepare.columns.subjects import SUBJECT_BY_ROW, nested_column
from eigenlens._prepare.rows.read_dates import has_own_dates
from eigenlens._prepare.rows.sample_sheet import Annotations
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._sources.dates.date_column import clock_column
from eigenlens._sources.source import Source
from eigenlens._table.column_names import Names, loosely
from eigenlens._table.table import UNNAMED, Table
from eigenlens._text.advice import combined, option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import as_list, listed, quoted

EVERY_TEXT = "text"
_ROWS_SEARCHED_FOR_LOOKALIKES = 100_000


@dataclass(frozen=True)
class NamedColumns:
    """The options that name columns, as the user gave them."""

    columns: Any = None
    exclude: Any = None
    index: Any = None
    groups: Any = None
    supplementary: Any = None
    weights: Any = None
    categorical: Any = None
    subject: Any = None


@dataclass(frozen=True)
class Roles:
    """The columns that have a role so far. `columns` and `groups` are None until they are named or guessed."""

    columns: Sequence[Hashable] | None = None
    exclude: Sequence[Hashable] = ()
    index: Hashable | None = None
    groups: Sequence[Hashable] | None = None
    supplementary: Sequence[Hashable] = ()
    weights: Hashable | None = None
    categorical: Sequence[Hashable] = ()
    subject: Hashable | None = None
    date: Hashable | None = None
    identifiers: frozenset[Hashable] = field(default_factory=frozenset)
    index_guessed: bool = False

    @property
    def taken(self) -> set[Hashable | None]:
        """Those that cannot be analysed as numbers, whatever else they look like."""
        return {*self.exclude, *(self.groups or ()), *self.supplementary, self.weights, *self.categorical}


@dataclass(frozen=True)
class RoleHints:
    """What earlier rules have found out about some columns."""

    group: Hashable | None = None  # the name of the groups that were given as one value for each row
    annotations: Annotations = field(default_factory=Annotations)
    identifiers: frozenset[Hashable] = frozenset()
    independent: bool = False  # no subject is to be guessed
    settled: tuple[Hashable, ...] = ()  # `where` left one value in these, so they group nothing
    late_groups: frozenset[Hashable] = frozenset()  # the first rows have only one of their values

    @property
    def added(self) -> set[Hashable | None]:
        return {self.group, *self.annotations.names}


def shown_name(name: Hashable) -> Hashable | Message:
    return Message("the unnamed first column") if name == UNNAMED else name


def decide_roles(
    head: Table,
    source: Source,
    given: NamedColumns,
    guess: bool,
    hints: RoleHints | None = None,
    announce_index: bool = True,
) -> tuple[ChooseColumns, list[Note]]:
    """`guess` is false where every column is a measurement, as in an array."""
    hints = hints or RoleHints()
    if not guess and not head.others and all(names is None for names in vars(given).values()):
        return _all_columns(head), []
    names = Names([*head.names, *head.others], head.origin, same_maturity)
    every_text = _means_every_text(given.categorical, names)
    named, declared = _named_roles(names, given), head.findings.weights_name
    spoken_for = {*named.taken, *(named.columns or ()), named.index, named.subject}
    if (
        weighed := declared is not None
        and named.weights is None
        and head.weights is None
        and declared not in spoken_for
    ):
        named = replace(named, weights=declared)
    if not every_text:
        named = _with_categories(named, hints, names.find_all(given.categorical, "categorical"))
    _refuse_text_for_numbers(head, named)
    _refuse_two_roles(named)
    roles = _with_labelling(head, named, hints, every_text, source.options.date_format) if guess else named
    numbers = [
        name
        for name in hints.annotations.numbers
        if name not in {*roles.taken, roles.index, roles.subject, *hints.settled}
    ]
    roles = replace(roles, supplementary=[*roles.supplementary, *numbers])
    if every_text:
        roles = _with_categories(roles, hints, _text_columns(head, roles, hints))
    spare = _spare_text_columns(head, roles, hints)
    if named.groups is None:
        roles = replace(roles, groups=_guessed_groups(head, spare, hints, of_images=source.image_shape is not None))
    unused = [name for name in spare if name not in (roles.groups or ())]
    groups = tuple(dict.fromkeys([*(roles.groups or ()), *filter(None, [hints.group])]))
    nested = None
    if roles.subject is None and not hints.independent:
        labelling = [roles.index] if roles.index in head.others and roles.index != roles.date else []
        if nested := nested_column(head, groups, [*unused, *labelling]):
            roles = replace(roles, subject=nested[0])
    columns = _measurements(head, roles, from_file=bool(source.paths))
    dated = roles.date is not None or has_own_dates(head, source.options.date_format)
    ordered = _in_order_of_maturity(columns, dated)

    notes = [
        *(_index_note(roles) if announce_index else ()),
        *_identifier_note(head, roles),
        *(_groups_note(roles) if named.groups is None else ()),
        *([nested[1]] if nested else ()),
        *_ignored_text_note(unused, roles),
        *_lookalike_groups_notes(head, roles),
    ]
    if weighed:
        template = "The file declares {name:clipped} to be its case weight; `exclude` fits without it."
        notes.append(Note("case_weight", template, name=declared))
    if ordered != columns:
        notes.append(Note("maturities", "The columns are maturities, and were put in order from the shortest."))
    at = {name: position for position, name in enumerate(head.names)}
    step = ChooseColumns(
        ordered,
        width=len(head.names) if head.positional else None,
        positions=[at[name] for name in ordered] if head.positional else None,
        reordered=ordered != columns,
        index=roles.index,
        date=roles.date,
        dated=dated,
        groups=groups,
        supplementary=tuple(roles.supplementary),
        weights=roles.weights,
        categorical=tuple(roles.categorical),
        subject=roles.subject,
    )
    used = {*columns, *step.label_columns, *roles.supplementary, roles.weights, roles.date, roles.subject}
    left_out = roles.exclude if roles.columns is None else head.all_names
    return replace(step, unused=tuple(name for name in left_out if name not in used)), notes


def _all_columns(head: Table) -> ChooseColumns:
    width = len(head.names)
    return ChooseColumns(
        head.names,
        width=width if head.positional else None,
        positions=range(width) if head.positional else None,
        dated=has_own_dates(head),
    )


def _named_roles(names: Names, given: NamedColumns) -> Roles:
    def one(role: str) -> Hashable | None:
        wanted = getattr(given, role)
        return None if wanted is None else names.find(wanted, f"{option(role)} names")

    def several(role: str) -> list[Hashable] | None:
        wanted = getattr(given, role)
        return None if wanted is None else names.find_all(wanted, role)

    return Roles(
        columns=several("columns"),
        exclude=several("exclude") or (),
        index=one("index"),
        groups=several("groups"),
        supplementary=several("supplementary") or (),
        weights=one("weights"),
        subject=one("subject"),
    )


def _means_every_text(categorical: Any, names: Names) -> bool:
    return [loosely(name) for name in as_list(categorical)] == [EVERY_TEXT] and names.get(EVERY_TEXT) is None


def _text_columns(head: Table, roles: Roles, hints: RoleHints) -> list[Hashable]:
    spare = _spare_text_columns(head, roles, hints)
    found = [
        name for name in spare if head.others[name].dtype.kind == "O" and name not in {*hints.added, roles.subject}
    ]
    if not found:
        raise DataError(
            f"{head.origin} has no text column without another role. Name the columns for {option('categorical')}."
        )
    return found


def _with_categories(roles: Roles, hints: RoleHints, categorical: list[Hashable]) -> Roles:
    categorical = [name for name in categorical if name not in roles.exclude]
    for name in categorical:
        if name in hints.added:
            raise DataError(
                f"{quoted(name)} is an annotation, and these are never fitted. Leave it out of {option('categorical')}."
            )
        if name in (roles.index, roles.weights, *roles.supplementary, *(roles.groups or ())):
            raise DataError(
                f"{quoted(name)} has another role, and cannot be fitted as well. Leave it out of"
                f" {option('categorical')}, or of the other option.\nA figure can be coloured by a fitted column of"
                " categories too."
            )
    columns = None if roles.columns is None else [name for name in roles.columns if name not in categorical]
    return replace(roles, categorical=categorical, columns=columns)


def _refuse_text_for_numbers(head: Table, roles: Roles) -> None:
    for name in [*(roles.columns or ()), *roles.supplementary, roles.weights]:
        if name in head.others and head.others[name].dtype.kind in "iuf":
            if name in (roles.columns or ()):
                raise DataError(
                    f"{quoted(name)} is an annotation, and these are never fitted. Leave it out of {option('columns')}."
                )
        elif name in head.others:
            row = int(np.argmax([cell is not None for cell in head.others[name]]))
            raise DataError(
                f"{head.place(row, name)}: {quoted(head.others[name][row])} is not a number, and nor is most of the"
                " column.\nName numeric columns only."
            )


def _refuse_two_roles(roles: Roles) -> None:
    if roles.subject is not None and roles.subject in (
        *(roles.columns or ()),
        *roles.categorical,
        *roles.supplementary,
        roles.weights,
    ):
        raise DataError(f"{quoted(roles.subject)} has another role, and cannot be the {option('subject')} as well.")
    if both := set(roles.groups or ()) & {*roles.supplementary, roles.weights}:
        raise DataError(f"{listed(both)} cannot be both a group and a number. Leave it out of {option('groups')}.")


def _with_labelling(head: Table, roles: Roles, hints: RoleHints, every_text: bool, date_format: str | None) -> Roles:
    """With the date, the identifiers and, unless it was named, the column of labels."""
    spoken_for = roles.taken | set(roles.columns or ()) | hints.added
    found = guess_labelling(head, [name for name in head.all_names if name not in spoken_for], date_format)
    identifiers = (hints.identifiers - spoken_for | set(found.identifiers)) - {roles.index, found.date}
    nothing_else = roles.columns is None and not roles.categorical and not every_text
    if nothing_else and not set(head.names) - roles.taken - identifiers - {roles.index, found.date}:
        return replace(roles, date=found.date)  # what look like identifiers are all the table has
    index = found.index
    if index is None and head.labels is None:
        index = next((name for name in head.names if name in identifiers), None)
    if roles.index is None and index is not None:
        roles = replace(roles, index=index, index_guessed=True)
    return replace(roles, date=found.date, identifiers=identifiers)


def _spare_text_columns(head: Table, roles: Roles, hints: RoleHints) -> list[Hashable]:
    clock = None if roles.date is None else clock_column(head, roles.date)
    used = roles.taken | {roles.index, roles.date, clock, hints.group, SUBJECT_BY_ROW, *hints.settled}
    return [name for name in head.others if name not in used]


def _guessed_groups(head: Table, spare: list[Hashable], hints: RoleHints, of_images: bool) -> list[Hashable]:
    """Those of a sample sheet, and the table's own unless the user gave groups another way."""
    grouping = [name for name in spare if of_images or name in hints.late_groups or is_group(head.others[name])]
    own = [name for name in grouping if name not in hints.added]
    return [*(name for name in hints.annotations.groups if name in spare), *(own if hints.group is None else ())]


def _measurements(head: Table, roles: Roles, from_file: bool) -> list[Hashable]:
    left_out = roles.taken | roles.identifiers | {roles.index, roles.date, roles.subject}
    columns = [name for name in (head.names if roles.columns is None else roles.columns) if name not in left_out]
    if not columns and not roles.categorical:
        misread = from_file and not head.names
        hint = (
            (f"Check {option('separator')}, {option('decimal')} and {option('header_row')}.")
            if misread
            else f"Choose some with {option('columns')}."
        )
        spare = [name for name in head.others if name not in roles.exclude]
        if sum(is_group(head.others[name]) for name in spare) > 1:
            hint += f" To analyse categories, pass {option('categorical')} text."
        doubts = [*ratings_in_words(head, spare), *numbers_with_units(head, spare)]
        raise DataError(
            f"{head.origin} has no numeric column to analyse among {listed(map(quoted, head.all_names))}.\n"
            + (" ".join(note.message for note in doubts) or hint),
            options=combined(*(note.options for note in doubts)),
        )
    return columns


def _in_order_of_maturity(columns: list[Hashable], dated: bool) -> list[Hashable]:
    years = tenors(columns, dated)
    return columns if years is None else [columns[at] for at in np.argsort(years)]


def _index_note(roles: Roles) -> Iterator[Note]:
    if roles.index_guessed:
        template = "Rows are labelled by {name}; `index` chooses another column."
        yield Note("index", template, name=shown_name(roles.index))


def _identifier_note(head: Table, roles: Roles) -> Iterator[Note]:
    if roles.identifiers and roles.columns is None:
        yield Note(
            "identifier",
            "{names:list} {names:numbers the rows, so it is|number the rows, so they are} not analysed; `columns` can"
            " include any column.",
            names=[
                Message("The unnamed first column") if name == UNNAMED else name
                for name in head.names
                if name in roles.identifiers
            ],
        )


def _groups_note(roles: Roles) -> Iterator[Note]:
    if roles.groups:
        yield Note("groups", "Rows are grouped by {names:list}; `groups` chooses other columns.", names=roles.groups)


def _ignored_text_note(unused: list[Hashable], roles: Roles) -> Iterator[Note]:
    ignored = [shown_name(name) for name in unused if name != roles.subject]
    if ignored and roles.columns is None:
        template = "{names:list} {names:holds|hold} text or dates, and {names:is|are} not analysed."
        yield Note("text_columns", template, names=ignored)


def _lookalike_groups_notes(head: Table, roles: Roles) -> Iterator[Note]:
    for name in [*(roles.groups or ()), *roles.categorical]:
        cells = head.others[name][:_ROWS_SEARCHED_FOR_LOOKALIKES].tolist() if name in head.others else []
        keys = {level: loosely(level).rstrip(".") for level in dict.fromkeys(cells) if isinstance(level, str)}
        uses = Counter(keys.values())
        if alike := [level for level, key in keys.items() if uses[key] > 1]:
            template = "In {name}, {levels:quoted list} look alike but count as different groups."
            yield Note("similar_groups", template, name=name, levels=alike)
