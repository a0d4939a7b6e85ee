"""The first half of preparation: the table's shape, its columns' roles and the rows to fit. No cell is searched yet."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._options import Options
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.columns.column_weights import column_weights
from eigenlens._prepare.columns.guess_roles import JUDGED_ROWS, guess_labelling, late_groups
from eigenlens._prepare.columns.roles import NamedColumns, decide_roles
from eigenlens._prepare.columns.subjects import SUBJECT_BY_ROW
from eigenlens._prepare.new_rows.settled import Unsettled
from eigenlens._prepare.recipe import run
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.read_dates import period_text
from eigenlens._prepare.rows.sample_sheet import Annotations, annotate
from eigenlens._prepare.rows.sampling import rows_at
from eigenlens._prepare.rows.weights_and_groups import is_by_row, names_columns, with_groups, with_weights
from eigenlens._prepare.rules.builder import RecipeBuilder
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._prepare.steps.reshape.pivot import Pivot
from eigenlens._prepare.steps.reshape.pivot_guess import plan_pivot, varies_within_rows
from eigenlens._prepare.steps.reshape.transpose import Transpose
from eigenlens._prepare.steps.rows.filter import Between, DropRows, Where, conditions_of
from eigenlens._table.column_names import Names
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import as_list


def label_columns(options: Options) -> list[Any]:
    groups = options.groups if isinstance(options.groups, str | list | tuple) else None
    subject = None if is_by_row(options.subject) else options.subject
    named = options.index, options.pivot, groups, subject, options.categorical, conditions_of(options.where)
    return [name for names in named for name in as_list(names)]


def refuse_reshaping_a_field(builder: RecipeBuilder) -> RecipeBuilder:
    given = [name for name in ("pivot", "transpose", "columns", "categorical") if name in builder.options.given]
    if given and builder.rows.source.field is not None:
        raise DataError(
            f"{option(given[0])} cannot act on a field, whose columns are its cells.\n{option('dim')} chooses its rows,"
            " and xarray's sel a region."
        )
    return builder


def pivot(builder: RecipeBuilder) -> RecipeBuilder:
    if builder.options.pivot is None:
        return builder
    builder = builder.loaded(Pivot.needs_all_rows)
    every_row, builder = builder.rows.head, _where_before_reshaping(builder).loaded(Pivot.needs_all_rows)
    rows, recipe = builder.rows, builder.recipe
    step, notes = plan_pivot(rows.head, builder.options, rows.source.options.date_format)
    for kept in recipe.steps:
        if isinstance(kept, Where) and varies_within_rows(every_row, (step.key, *step.further_keys), kept.column):
            recipe = recipe.replacing(kept, replace(kept, picks_cells=True))
    return replace(builder, recipe=recipe).then(step).noting(notes)


def transpose(builder: RecipeBuilder) -> RecipeBuilder:
    if not builder.options.transpose:
        return builder
    builder = _where_before_reshaping(builder.loaded(Transpose.needs_all_rows)).loaded(Transpose.needs_all_rows)
    rows, named = builder.rows, builder.named
    upright = NamedColumns(named.columns, named.exclude, named.index, groups=())
    chosen, notes = decide_roles(rows.head, rows.source, upright, _guesses(builder), announce_index=False)
    exclude = Names(rows.head.all_names, rows.head.origin).find_all(named.exclude, "exclude")
    checked = replace(_under_check(builder, rows.head, chosen.apply(rows), chosen), will_turn=True)
    step = Transpose(tuple(exclude), chosen.index, chosen.selection(rows))
    return replace(builder, checked=(checked,)).then(step).noting(notes)


def attach_row_values(builder: RecipeBuilder) -> RecipeBuilder:
    weights, groups = builder.options.weights, builder.options.groups
    if isinstance(weights, float):
        raise DataError(f"{option('weights')} takes a column name, or one weight for each row.")
    if is_by_row(weights):
        builder = replace(builder, rows=with_weights(builder.rows, weights))
    if is_by_row(subject := builder.options.subject):
        builder = replace(builder, rows=with_groups(builder.rows, SUBJECT_BY_ROW, subject, "subject"))
    if not is_by_row(groups) or names_columns(groups, builder.original):
        return builder
    name = getattr(groups, "name", None) or "group"
    return replace(builder, rows=with_groups(builder.rows, name, groups), hints=replace(builder.hints, group=name))


def attach_annotations(builder: RecipeBuilder) -> RecipeBuilder:
    rows, head, named, found = builder.rows, builder.rows.head, builder.named, Annotations()
    if rows.source.annotated:
        found = Annotations.among({name: cells for name, cells in head.others.items() if name != builder.hints.group})
    if builder.options.annotations is not None:
        names = Names(head.all_names, head.origin)
        index = None if named.index is None else names.find(named.index, f"{option('index')} names")
        if index is None and _guesses(builder):
            # `exclude` and `columns` may name annotations too, which are not here yet.
            spoken_for = {*names.split(named.exclude)[0], *names.split(named.columns)[0]}
            free = [name for name in head.all_names if name not in spoken_for]
            index = guess_labelling(head, free, rows.source.options.date_format).index
        rows, from_sheet = annotate(rows, builder.options.annotations, index)
        found = found.merge(from_sheet)
    return replace(builder, rows=rows, hints=replace(builder.hints, annotations=found))


def where(builder: RecipeBuilder) -> RecipeBuilder:
    conditions, head = _unmet_conditions(builder), builder.rows.head
    if conditions and _guesses(builder):
        # A running count no longer looks like one once rows are gone.
        free = [name for name in head.names if name not in head.others]
        identifiers = guess_labelling(head, free, builder.rows.source.options.date_format).identifiers
        builder = replace(builder, hints=replace(builder.hints, identifiers=frozenset(identifiers)))
    return _meeting(replace(builder, before_where=builder.rows), conditions) if conditions else builder


def choose_columns(builder: RecipeBuilder) -> RecipeBuilder:
    rows, head, hints, named, guess = builder.rows, builder.rows.head, builder.hints, builder.named, _guesses(builder)
    if guess and builder.recipe.find(Where) and rows.table is None:  # the first batch may have lost all its rows
        head = rows_at(rows, np.arange(JUDGED_ROWS))
    if guess and named.groups is None:
        hints = replace(hints, late_groups=late_groups(rows, head))
    hints = replace(hints, independent=builder.options.independent or builder.options.changes is not None)
    step, notes = decide_roles(head, rows.source, named, guess, hints)
    if builder.options.matrix is False:
        notes.append(Note("matrix", "The table is taken as rows, and no matrix was looked for."))
    return replace(builder, as_read=head).then(step).noting(notes)


def weigh_columns(builder: RecipeBuilder) -> RecipeBuilder:
    source = builder.rows.source
    shape = None if builder.options.transpose else source.image_shape
    weights = column_weights(builder.options.column_weights, builder.recipe.roles, shape, source.field)
    return builder if weights is None else replace(builder, column_weights=weights).noting([weights.note])


def drop_rows(builder: RecipeBuilder) -> RecipeBuilder:
    labels = as_list(builder.options.drop_rows)
    if not labels:
        return builder
    every_row = builder.rows if builder.before_where is None else run([builder.recipe.roles], builder.before_where)
    return builder.then(DropRows.learned_from(every_row, labels))


def between_dates(builder: RecipeBuilder) -> RecipeBuilder:
    step = period(builder.options)
    return builder if step is None else builder.then(step)


def keep_for_checks(builder: RecipeBuilder) -> RecipeBuilder:
    assert builder.as_read is not None
    checked = _under_check(builder, builder.as_read, builder.rows, builder.recipe.roles)
    builder = replace(builder, unsettled=Unsettled.of(checked, builder.rows))
    if builder.rows.source.image_shape is not None or not builder.recipe.roles.columns:
        return builder
    return replace(builder, checked=(*builder.checked, replace(checked, was_turned=bool(builder.checked))))


def _under_check(builder: RecipeBuilder, as_read: Table, rows: Dataset, roles: ChooseColumns) -> TableUnderCheck:
    named, spoken_for = (
        builder.named,
        {roles.date, roles.subject, *roles.categorical, *builder.hints.added, *builder.hints.settled},
    )
    if as_read.others:
        names = Names(list(as_read.others), as_read.origin)
        spoken_for |= {own for given in (named.exclude, named.groups, named.index) for own in names.split(given)[0]}
    has_lines = rows.source.has_lines and _guesses(builder)
    return TableUnderCheck(rows, as_read, roles, named.columns is not None, has_lines, frozenset(spoken_for)).detached()


def period(options: Options) -> Between | None:
    since, until = period_text(options.since, "since"), period_text(options.until, "until")
    return None if since is None and until is None else Between(since, until)


def _where_before_reshaping(builder: RecipeBuilder) -> RecipeBuilder:
    """The conditions on columns of the table as it stands. The others wait for the annotations."""
    names, conditions = _choosable(builder.rows.head), _unmet_conditions(builder)
    return _meeting(builder, {column: values for column, values in conditions.items() if names.get(column) is not None})


def _unmet_conditions(builder: RecipeBuilder) -> dict[Hashable, list[Any]]:
    met = Names([step.column for step in builder.recipe.steps if isinstance(step, Where)], builder.original.origin)
    conditions = conditions_of(builder.options.where)
    return {column: values for column, values in conditions.items() if met.get(column) is None}


def _meeting(builder: RecipeBuilder, conditions: Mapping[Hashable, list[Any]]) -> RecipeBuilder:
    """Each value must be somewhere in the table, though perhaps only in rows that another condition leaves out."""
    rows = builder.rows
    for typed, values in conditions.items():
        step = Where.learned_from(rows, _choosable(rows.head).find(typed, f"{option('where')} names"), values)
        settled = (step.column,) if len(step.values) == 1 else ()
        builder = replace(builder.then(step), hints=replace(builder.hints, settled=(*builder.hints.settled, *settled)))
    return builder


def _choosable(head: Table) -> Names:
    """The columns, and the row labels by the name of their index."""
    label_name = None if head.labels is None else head.labels.name
    return Names(list(dict.fromkeys([*head.names, *head.others, *filter(None, [label_name])])), head.origin)


def _guesses(builder: RecipeBuilder) -> bool:
    """Whether a column could be a label or a date. In an array or a reshaped table, all are measurements."""
    reshaped = any(step.note_if_already_reshaped is not None for step in builder.recipe.steps)
    return builder.rows.source.kind == "table" and not reshaped
