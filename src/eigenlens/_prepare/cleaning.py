"""The second half of preparation: the rules for gaps, the listed steps, and changes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.gaps import Census
from eigenlens._prepare.learning import Draft, Rule
from eigenlens._prepare.options import Options
from eigenlens._prepare.row_values import weight_totals
from eigenlens._prepare.steps.catalogue import planned_steps
from eigenlens._prepare.steps.categories import Categories
from eigenlens._prepare.steps.changes import Changes
from eigenlens._prepare.steps.date_order import SortByDate
from eigenlens._prepare.steps.every import Every
from eigenlens._prepare.steps.fading import Fading
from eigenlens._prepare.steps.incomplete import IncompleteRows
from eigenlens._text.notes import Note


def may_hide_gaps(options: Options) -> bool:
    """Whether a step could keep a gap from reaching the fit's sums, or trip over a row that is to be dropped."""
    return _in_sequence(options) or options["steps"] is not None


def leave_out_empty_columns(draft: Draft) -> Draft:
    """Those more than half empty, unless the user named them or they are pixels."""
    named = draft.options["columns"] is not None
    if draft.rows.complete or named or draft.recipe.image_shape or not draft.recipe.roles.columns:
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


def _code_categories(draft: Draft) -> Draft:
    columns = draft.recipe.roles.categorical
    return draft.then(Categories.learned_from(draft.rows, columns)) if columns else draft


def settle_incomplete_rows(draft: Draft) -> Draft:
    missing, dropped = draft.options["missing"], 0
    if not draft.rows.complete:
        draft = replace(draft, rows=draft.rows.counted())
        dropped = _census(draft.rows).n_incomplete if missing == "drop" else 0
    return draft.then(IncompleteRows(missing, _in_sequence(draft.options), dropped))


def _sort(draft: Draft) -> Draft:
    if not _in_sequence(draft.options):
        return draft
    if draft.options["every"] is not None:
        return replace(draft, rows=draft.rows.whole(Every.job_on_all_rows)).then(SortByDate("periods"))
    return replace(draft, rows=draft.rows.whole(Changes.job_on_all_rows)).then(SortByDate("changes"))


def keep_ends_of_periods(draft: Draft) -> Draft:
    period = draft.options["every"]
    return draft if period is None else draft.then(Every(period))


def apply_listed_steps(draft: Draft) -> Draft:
    learners = planned_steps(draft.options["steps"])
    if learners:
        weight_totals(draft.rows)  # which checks the weights before a step learns by them
    for learner in learners:
        step = learner(draft.examples)
        if draft.recipe.roles.categorical and not step.suits_categories:
            raise DataError(f"The step {step.spelling} cannot go with --categorical; only logs and roots can.")
        draft = draft.then(step)
    if draft.recipe.image_shape and len(draft.recipe.columns) < len(draft.recipe.roles.columns):
        return replace(draft, recipe=replace(draft.recipe, image_shape=None))  # some pixels are no picture
    return draft


def take_changes(draft: Draft) -> Draft:
    kind = draft.options["changes"]
    if kind is None:
        return draft
    draft = replace(draft, rows=draft.rows.whole(Changes.job_on_all_rows))
    return draft.then(Changes.learned_from(draft.examples.head, kind, draft.recipe.roles.supplementary))


def _fade(draft: Draft) -> Draft:
    return draft if draft.halflife is None else draft.then(Fading(float(draft.halflife)))


def _in_sequence(options: Options) -> bool:
    return options["changes"] is not None or options["every"] is not None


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


CLEANING: tuple[Rule, ...] = (
    leave_out_empty_columns,
    _code_categories,
    settle_incomplete_rows,
    _sort,
    keep_ends_of_periods,
    apply_listed_steps,
    take_changes,
    _fade,
)
