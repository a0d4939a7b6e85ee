"""The first half of preparation: the table's shape, its columns' roles and the rows to fit. No cell is searched yet."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._arguments import as_list
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._prepare.annotations import Annotations, annotate
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.dating import period_text
from eigenlens._prepare.doubts.suspect import Suspect
from eigenlens._prepare.labelling import JUDGED_ROWS, guess_labelling, late_groups
from eigenlens._prepare.labels import keeping_labels
from eigenlens._prepare.learning import Draft, Rule, learn
from eigenlens._prepare.long_tables import plan_pivot, varies_within_rows
from eigenlens._prepare.options import Options, conditions_of
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.roles import Known, decide_roles
from eigenlens._prepare.row_values import is_by_row, names_columns, with_groups, with_weights
from eigenlens._prepare.sampling import rows_at
from eigenlens._prepare.steps.catalogue import planned_steps
from eigenlens._prepare.steps.chosen_rows import Between, DropRows, Where
from eigenlens._prepare.steps.columns import ChooseColumns
from eigenlens._prepare.steps.pivot import Pivot
from eigenlens._prepare.steps.transpose import Transpose
from eigenlens._sources.names import Names
from eigenlens._sources.opening import open_source
from eigenlens._sources.table import Table


def arranged(data: Any, options: Options, categorical: Any = None) -> Draft:
    # Mistyped options are refused before a large file is read.
    planned_steps(options["steps"])
    _period(options)
    source = keeping_labels(open_source(data), [*_label_columns(options), *as_list(categorical)])
    rows = Dataset.of(source, memory_limit(options["memory"]), training=True)
    if not len(rows.head) and not source.distributed:
        raise DataError(f"{rows.head.origin} has no rows of data.")
    return learn(Draft(Recipe((), source.options), rows, options, Known(categorical=categorical)), _RULES)


def _label_columns(options: Options) -> list[Any]:
    groups = options["groups"] if isinstance(options["groups"], str | list | tuple) else None
    return [options["index"], options["pivot"], *as_list(groups), *conditions_of(options["where"])]


def _pivot(draft: Draft) -> Draft:
    """`where`, `columns` and `index` are of the long table. `exclude` may be of either."""
    if draft.options["pivot"] is None:
        return draft
    draft = replace(draft, rows=draft.rows.whole(Pivot.job_on_all_rows))
    every_row, draft = draft.rows.head, _where_before_reshaping(draft)
    rows, recipe = draft.rows.whole(Pivot.job_on_all_rows), draft.recipe
    step, exclude, notes = plan_pivot(rows.head, draft.options, rows.source.options.date_format)
    for where in recipe.steps:
        if isinstance(where, Where) and varies_within_rows(every_row, (step.key, *step.further_keys), where.column):
            recipe = recipe.replacing(where, replace(where, picks_cells=True))
    options = draft.options | {"columns": None, "index": None, "exclude": exclude}
    return replace(draft, recipe=recipe, rows=rows, options=options).then(step).noting(notes)


def _transpose(draft: Draft) -> Draft:
    """`columns`, `exclude` and `index` are of the table as it stands, and the other roles of the turned one."""
    if not draft.options["transpose"]:
        return draft
    draft = _where_before_reshaping(replace(draft, rows=draft.rows.whole(Transpose.job_on_all_rows)))
    rows, options = draft.rows.whole(Transpose.job_on_all_rows), draft.options
    chosen, notes = decide_roles(rows.head, rows.source, _about_columns(options), _guesses(draft), announce_index=False)
    exclude = Names(rows.head.all_names, rows.head.origin).find_all(options["exclude"], "--exclude")
    upright = _suspect(replace(draft, as_read=rows.head), chosen.apply(rows), chosen)
    turned = replace(
        draft,
        rows=rows,
        options=options | {"columns": None, "exclude": None, "index": None},
        suspects=(replace(upright, will_turn=True),),
    )
    return turned.then(Transpose(tuple(exclude), chosen.index, chosen.selection(rows))).noting(notes)


def _attach_row_values(draft: Draft) -> Draft:
    rows, options, known = draft.rows, draft.options, draft.known
    weights, groups = options["weights"], options["groups"]
    if isinstance(weights, float):
        raise DataError("weights takes a column name, or one weight for each row.")
    if is_by_row(weights):
        rows, options = with_weights(rows, weights), options | {"weights": None}
    if is_by_row(groups) and not names_columns(groups, rows.source.head):
        name = getattr(groups, "name", None) or "group"
        rows, options, known = with_groups(rows, name, groups), options | {"groups": None}, replace(known, group=name)
    return replace(draft, rows=rows, options=options, known=known)


def _annotate(draft: Draft) -> Draft:
    rows, head, options, found = draft.rows, draft.rows.head, draft.options, Annotations()
    if rows.source.annotated:
        found = Annotations.among({name: cells for name, cells in head.others.items() if name != draft.known.group})
    if options["annotations"] is not None:
        names = Names(head.all_names, head.origin)
        index = None if options["index"] is None else names.find(options["index"], "--index names")
        if index is None and _guesses(draft):
            # `exclude` and `columns` may name annotations too, which are not here yet.
            spoken_for = {*names.split(options["exclude"])[0], *names.split(options["columns"])[0]}
            free = [name for name in head.all_names if name not in spoken_for]
            index = guess_labelling(head, free, rows.source.options.date_format).index
        rows, from_sheet = annotate(rows, options["annotations"], index)
        found = found.merge(from_sheet)
    return replace(draft, rows=rows, known=replace(draft.known, annotations=found))


def _where(draft: Draft) -> Draft:
    conditions, head = conditions_of(draft.options["where"]), draft.rows.head
    if conditions and _guesses(draft):
        # A running count no longer looks like one once rows are gone.
        free = [name for name in head.names if name not in head.others]
        identifiers = guess_labelling(head, free, draft.rows.source.options.date_format).identifiers
        draft = replace(draft, known=replace(draft.known, identifiers=frozenset(identifiers)))
    return _meeting(replace(draft, before_where=draft.rows), conditions) if conditions else draft


def _choose_columns(draft: Draft) -> Draft:
    rows, head, guess = draft.rows, draft.rows.head, _guesses(draft)
    if guess and rows.chosen and rows.table is None:  # the first batch may have lost all its rows
        head = rows_at(rows, np.arange(JUDGED_ROWS))
    known = draft.known
    if guess and draft.options["groups"] is None:
        known = replace(known, late_groups=late_groups(rows, head))
    step, notes = decide_roles(head, rows.source, draft.options, guess, known)
    whole_images = draft.recipe.find(Transpose) is None and len(step.columns) == len(head.names)
    recipe = replace(draft.recipe, image_shape=rows.source.image_shape if whole_images else None)
    return replace(draft, recipe=recipe, as_read=head).then(step).noting(notes)


def _drop_rows(draft: Draft) -> Draft:
    labels = as_list(draft.options["drop_rows"])
    if not labels:
        return draft
    every_row = draft.rows if draft.before_where is None else run([draft.recipe.roles], draft.before_where)
    return draft.then(DropRows.learned_from(every_row, labels))


def _between(draft: Draft) -> Draft:
    step = _period(draft.options)
    return draft if step is None else draft.then(step)


def _keep_for_doubts(draft: Draft) -> Draft:
    if draft.rows.source.image_shape is not None or not draft.recipe.roles.columns:
        return draft
    suspect = replace(_suspect(draft, draft.rows, draft.recipe.roles), was_turned=bool(draft.suspects))
    return replace(draft, suspects=(*draft.suspects, suspect))


def _suspect(draft: Draft, rows: Dataset, roles: ChooseColumns) -> Suspect:
    assert draft.as_read is not None
    options, spoken_for = draft.options, {roles.date, *roles.categorical, *draft.known.added, *draft.known.settled}
    if draft.as_read.others:
        names = Names(list(draft.as_read.others), draft.as_read.origin)
        spoken_for |= {own for role in ("exclude", "groups", "index") for own in names.split(options.get(role))[0]}
    has_lines = rows.source.has_lines and _guesses(draft)
    return Suspect(
        rows, draft.as_read, roles, options["columns"] is not None, has_lines, frozenset(spoken_for)
    ).detached()


def _period(options: Options) -> Between | None:
    since, until = period_text(options["since"], "--since"), period_text(options["until"], "--until")
    return None if since is None and until is None else Between(since, until)


def _where_before_reshaping(draft: Draft) -> Draft:
    """The conditions on columns of the table as it stands. The others wait for the annotations."""
    names, conditions = _choosable(draft.rows.head), conditions_of(draft.options["where"])
    now = {column: values for column, values in conditions.items() if names.get(column) is not None}
    later = {column: values for column, values in conditions.items() if column not in now}
    return replace(_meeting(draft, now), options=draft.options | {"where": later})


def _meeting(draft: Draft, conditions: Mapping[Hashable, list[Any]]) -> Draft:
    """Each value must be somewhere in the table, though perhaps only in rows that another condition leaves out."""
    rows = draft.rows
    for typed, values in conditions.items():
        step = Where.learned_from(rows, _choosable(rows.head).find(typed, "--where names"), values)
        settled = (step.column,) if len(step.values) == 1 else ()
        draft = replace(draft.then(step), known=replace(draft.known, settled=(*draft.known.settled, *settled)))
    return draft


def _choosable(head: Table) -> Names:
    """The columns, and the row labels by the name of their index."""
    label_name = None if head.labels is None else head.labels.name
    return Names(list(dict.fromkeys([*head.names, *head.others, *filter(None, [label_name])])), head.origin)


def _about_columns(options: Options) -> Options:
    return Options(columns=options["columns"], exclude=options["exclude"], index=options["index"], groups=())


def _guesses(draft: Draft) -> bool:
    """Whether a column could be a label or a date. In an array or a reshaped table, all are measurements."""
    reshaped = any(step.already_done is not None for step in draft.recipe.steps)
    return draft.rows.source.kind == "table" and not reshaped


_RULES: tuple[Rule, ...] = (
    _pivot,
    _transpose,
    _attach_row_values,
    _annotate,
    _where,
    _choose_columns,
    _drop_rows,
    _between,
    _keep_for_doubts,
)
