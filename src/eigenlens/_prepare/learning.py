"""Learning a recipe from the training rows: one rule after another, each adding at most one step."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.gaps import Census
from eigenlens._prepare.options import Options
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.roles import decide_roles
from eigenlens._prepare.row_values import is_by_row, names_columns, with_groups, with_weights
from eigenlens._prepare.steps.changes import Changes
from eigenlens._prepare.steps.date_order import SortByDate
from eigenlens._prepare.steps.incomplete import IncompleteRows
from eigenlens._prepare.steps.step import Step
from eigenlens._prepare.steps.transpose import Transpose
from eigenlens._sources.names import Names
from eigenlens._sources.source import Source
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Draft:
    """A recipe so far, and the training rows as it leaves them."""

    recipe: Recipe
    rows: Dataset
    options: Options
    # Steps learn from only this many of the first rows, so that in a rolling fit no later row decides anything.
    learning_rows: int | None = None

    def then(self, step: Step) -> Draft:
        recipe = replace(self.recipe, steps=(*self.recipe.steps, step))
        return replace(self, recipe=recipe, rows=run([step], self.rows))

    def noting(self, notes: Sequence[Note]) -> Draft:
        return replace(self, rows=replace(self.rows, notes=(*self.rows.notes, *notes)))

    @property
    def examples(self) -> Dataset:
        """The rows to learn from."""
        if self.learning_rows is None:
            return self.rows
        first = self.rows.whole("A rolling fit")
        return first.then(lambda table: table.take(slice(0, self.learning_rows)), copies=False)


Rule = Callable[[Draft], Draft]


def learn(draft: Draft, rules: Sequence[Rule]) -> Draft:
    for rule in rules:
        draft = rule(draft)
    return draft


def arranged(source: Source, options: Options) -> Draft:
    """The source with its columns chosen and its rows labelled. No cell has been searched yet."""
    rows = Dataset.of(source, memory_limit(options["memory"]), training=True)
    if not len(rows.head) and not source.distributed:
        raise DataError(f"{rows.head.origin} has no rows of data.")
    return learn(Draft(Recipe((), source.options), rows, options), ARRANGING)


def transpose(draft: Draft) -> Draft:
    """`columns`, `exclude` and `index` are of the table as it stands, and the other roles of the turned one."""
    options = draft.options
    if not options["transpose"]:
        return draft
    rows = draft.rows.whole(Transpose.job_on_all_rows)
    head, upright = rows.head, Options(columns=options["columns"], exclude=options["exclude"], index=options["index"])
    chosen, notes = decide_roles(
        head, rows.source, upright | {"groups": ()}, guess=rows.source.kind == "table", announce_index=False
    )
    exclude = Names(head.all_names, head.origin).find_all(options["exclude"], "--exclude")
    turned = replace(draft, rows=rows, options=options | {"columns": None, "exclude": None, "index": None})
    return turned.then(Transpose(tuple(exclude), chosen.selection(rows))).noting(notes)


def choose_columns(draft: Draft) -> Draft:
    rows, options, head = draft.rows, draft.options, draft.rows.head
    weights, groups = options["weights"], options["groups"]
    if isinstance(weights, float):
        raise DataError("weights takes a column name, or one weight for each row.")
    if is_by_row(weights):
        rows, options = with_weights(rows, weights), options | {"weights": None}
    attached: tuple[Hashable, ...] = ()
    if is_by_row(groups) and not names_columns(groups, rows.source.head):
        name = getattr(groups, "name", None) or "group"
        rows, options, attached = with_groups(rows, name, groups), options | {"groups": ()}, (name,)
    upright = draft.recipe.find(Transpose) is None
    step, notes = decide_roles(head, rows.source, options, guess=upright and rows.source.kind == "table")
    step = replace(step, groups=tuple(dict.fromkeys([*step.groups, *attached])))
    whole_images = upright and len(step.columns) == len(head.names)
    recipe = replace(draft.recipe, image_shape=rows.source.image_shape if whole_images else None)
    return replace(draft, recipe=recipe, rows=rows).then(step).noting(notes)


def leave_out_empty_columns(draft: Draft) -> Draft:
    """Those more than half empty, unless the user named them or they are pixels."""
    if draft.rows.complete or draft.options["columns"] is not None or draft.recipe.image_shape:
        return draft
    if draft.learning_rows is None:
        draft = replace(draft, rows=draft.rows.counted())
    census, roles = _census(draft.examples), draft.recipe.roles
    too_empty = 2 * census.gaps > census.n_rows
    if too_empty.all() and draft.learning_rows is None:
        raise DataError(
            f"{draft.rows.head.origin}: every column is more than half empty.\nName the ones to analyse with --columns."
        )
    if too_empty.all() or not too_empty.any():
        return draft
    kept = np.flatnonzero(~too_empty).tolist()
    narrowed = roles.keeping(kept)
    note = _empty_columns_note(
        [roles.columns[at] for at in np.flatnonzero(too_empty).tolist()], draft.learning_rows is None
    )
    rows = draft.rows.with_columns(kept, narrowed.columns)
    return replace(draft, recipe=draft.recipe.replacing(roles, narrowed), rows=rows).noting([note])


def settle_incomplete_rows(draft: Draft) -> Draft:
    missing, dropped = draft.options["missing"], 0
    if not draft.rows.complete:
        draft = replace(draft, rows=draft.rows.counted())
        dropped = _census(draft.rows).n_incomplete if missing == "drop" else 0
    return draft.then(IncompleteRows(missing, draft.options["changes"] is not None, dropped))


def sort_for_changes(draft: Draft) -> Draft:
    if draft.options["changes"] is None:
        return draft
    return replace(draft, rows=draft.rows.whole(Changes.job_on_all_rows)).then(SortByDate("changes"))


def take_changes(draft: Draft) -> Draft:
    kind = draft.options["changes"]
    if kind is None:
        return draft
    table: Table = draft.examples.whole(Changes.job_on_all_rows).head
    return draft.then(Changes.learned_from(table, kind, draft.recipe.roles.supplementary))


def _census(rows: Dataset) -> Census:
    census = rows.counted().census
    assert census is not None
    return census


def _empty_columns_note(names: list[Hashable], in_all_rows: bool) -> Note:
    if in_all_rows:
        return Note(
            "sparse_columns",
            "{names:list} {names:is more than half empty, and was|are more than half empty, and were} left out;"
            " --columns can include any column.",
            names=names,
        )
    template = "Left out {names:list}, more than half empty in the first window; --columns can include any column."
    return Note("sparse_columns", template, names=names)


# The order of preparation.
ARRANGING: tuple[Rule, ...] = (transpose, choose_columns)
CLEANING: tuple[Rule, ...] = (leave_out_empty_columns, settle_incomplete_rows, sort_for_changes, take_changes)
