"""The second half of preparation: missing values, the listed steps, changes and weights."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._options import Options
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.missing_counts import MissingCounts
from eigenlens._prepare.rows.multiply import multiplied
from eigenlens._prepare.rows.solver_blocks import within_solvers_reach
from eigenlens._prepare.rows.take_columns import with_columns
from eigenlens._prepare.rows.weights_and_groups import weight_totals
from eigenlens._prepare.rules.builder import RecipeBuilder
from eigenlens._prepare.steps.registry import planned_steps
from eigenlens._prepare.steps.reshape.one_hot import Categories
from eigenlens._prepare.steps.rows.missing import IncompleteRows
from eigenlens._prepare.steps.time.changes import Changes
from eigenlens._prepare.steps.time.halflife import HalfLifeWeights
from eigenlens._prepare.steps.time.resample import Every
from eigenlens._prepare.steps.time.sort import SortByDate
from eigenlens._text.advice import option
from eigenlens._text.notes import Note, doubt
from eigenlens._text.wording import listed

# From this mean, whole weights are more likely to stand for a population than to count repeats.
_CENSUS_WEIGHT = 10


def may_hide_gaps(options: Options) -> bool:
    """Whether a step could keep a gap from reaching the fit's sums, or trip over a row that is to be dropped."""
    return _in_sequence(options) or options.steps is not None


def multiply(builder: RecipeBuilder) -> RecipeBuilder:
    return builder if builder.rows.source.options.multiply is None else replace(builder, rows=multiplied(builder.rows))


def mask_empty_cells(builder: RecipeBuilder) -> RecipeBuilder:
    """Those of a grid that never have a value, as land has no sea-surface temperature."""
    if builder.rows.missing.absent or builder.layout.grid is None:
        return builder
    builder, counts = _with_gaps_counted(builder)
    if not (empty := counts.gaps == counts.n_rows).any():
        return builder
    if empty.all():
        raise DataError(f"{builder.rows.head.origin} has no values to analyse.")
    template = "{count:# cell is|# cells are} always missing, and {count:was|were} left out as a mask."
    masked = _without_columns(builder, empty, Note("mask", template, count=int(empty.sum())))
    complete = builder.learning_rows is None and not counts.n_empty and not counts.gaps[~empty].any()
    return replace(masked, rows=masked.rows.knowing(absent=complete))


def leave_out_weightless_columns(builder: RecipeBuilder) -> RecipeBuilder:
    columns = builder.recipe.roles.columns
    if builder.column_weights is None or (weights := builder.column_weights.of(columns)) is None:
        return builder
    if np.isnan(weights).any():
        raise DataError(
            f"{builder.layout.name(int(np.isnan(weights).argmax()))} has values, but its weight is missing.\nGive it"
            f" one in {option('column_weights')}, or 0 to leave it out."
        )
    if not weights.any():
        raise DataError(f"Every column that has values has a weight of 0 in {option('column_weights')}.")
    if weights.all():
        return builder
    template = "{count:# column has|# columns have} a weight of 0, and {count:was|were} left out."
    return _without_columns(builder, weights == 0, Note("weightless", template, count=int((weights == 0).sum())))


def _without_columns(builder: RecipeBuilder, unwanted: Array, note: Note, too_empty: int = 0) -> RecipeBuilder:
    roles, kept = builder.recipe.roles, np.flatnonzero(~unwanted).tolist()
    narrowed, masked = replace(roles.keeping(kept), too_empty=too_empty), builder.masked
    if builder.layout.grid is not None and roles.positions is not None:
        masked = tuple(sorted([*masked, *np.array(roles.positions)[unwanted].tolist()]))
    rows, recipe = with_columns(builder.rows, kept, narrowed.columns), builder.recipe.replacing(roles, narrowed)
    return replace(builder, recipe=recipe, rows=rows, masked=masked).noting([note])


def leave_out_empty_columns(builder: RecipeBuilder) -> RecipeBuilder:
    """Those more than half empty, unless the user named them or they are pixels."""
    named = builder.named.columns is not None
    if builder.rows.missing.absent or named or not builder.recipe.roles.columns or not builder.layout.named:
        return builder
    builder, counts = _with_gaps_counted(builder)
    roles = builder.recipe.roles
    too_empty = 2 * counts.gaps > counts.n_rows
    if too_empty.all() and builder.learning_rows is None:
        raise DataError(
            f"{builder.rows.head.origin}: every column is more than half empty.\nName the ones to analyse with"
            f" {option('columns')}."
        )
    if too_empty.all() or not too_empty.any():
        return builder
    note = _empty_columns_note(
        [roles.columns[at] for at in np.flatnonzero(too_empty).tolist()], builder.learning_rows is None
    )
    return _without_columns(builder, too_empty, note, int(too_empty.sum()))


def code_categories(builder: RecipeBuilder) -> RecipeBuilder:
    columns = builder.recipe.roles.categorical
    return builder.then(Categories.learned_from(builder.rows, columns)) if columns else builder


def settle_incomplete_rows(builder: RecipeBuilder) -> RecipeBuilder:
    missing, dropped = builder.options.missing, 0
    if not builder.rows.missing.absent:
        builder = replace(builder, rows=builder.rows.counted())
        dropped = _missing_counts(builder.rows).n_incomplete if missing == "drop" else 0
    return builder.then(IncompleteRows(missing, _in_sequence(builder.options), dropped))


def sort_by_date(builder: RecipeBuilder) -> RecipeBuilder:
    if not _in_sequence(builder.options):
        return builder
    if builder.options.every is not None:
        return builder.loaded(Every.needs_all_rows).then(SortByDate("periods"))
    return builder.loaded(Changes.needs_all_rows).then(SortByDate("changes"))


def keep_ends_of_periods(builder: RecipeBuilder) -> RecipeBuilder:
    period = builder.options.every
    return builder if period is None else builder.then(Every(period))


def apply_listed_steps(builder: RecipeBuilder) -> RecipeBuilder:
    learners = planned_steps(builder.options.steps)
    if learners:
        weight_totals(builder.rows)  # which checks the weights before a step learns by them
    for learner in learners:
        step = learner(builder.examples)
        if builder.recipe.roles.categorical and not step.suits_categories:
            raise DataError(
                f"The step {step.spelling} cannot go with {option('categorical')}; only logs and roots can."
            )
        builder = builder.then(step)
    return builder


def take_changes(builder: RecipeBuilder) -> RecipeBuilder:
    kind = builder.options.changes
    if kind is None:
        return builder
    builder = builder.loaded(Changes.needs_all_rows)
    return builder.then(Changes.learned_from(builder.examples.head, kind, builder.recipe.roles.supplementary))


def weigh_by_halflife(builder: RecipeBuilder) -> RecipeBuilder:
    halflife = builder.options.halflife
    return builder if halflife is None else builder.then(HalfLifeWeights(float(halflife)))


def count_missing_values(builder: RecipeBuilder) -> RecipeBuilder:
    if builder.rows.missing.absent:
        return builder
    rows = builder.rows.counted()
    counts = _missing_counts(rows)
    if counts.gaps.any() and (empty := np.flatnonzero(counts.gaps == counts.n_rows)).size:
        raise DataError(
            f"{rows.head.origin}: {listed([builder.recipe.columns[at] for at in empty.tolist()])} has no"
            f" {'changes' if builder.recipe.changes else 'values'} to analyse.\nPass {option('exclude')}, or leave it"
            f" out of {option('columns')}."
        )
    return replace(builder, rows=rows.knowing(absent=not counts.gaps.any()))


def load_if_solver_needs_it(builder: RecipeBuilder) -> RecipeBuilder:
    return replace(builder, rows=within_solvers_reach(builder.rows))


def rescale_weights(builder: RecipeBuilder) -> RecipeBuilder:
    rows, weighting = builder.rows, builder.options.weighting
    if rows.head.weights is None:
        return builder
    totals = weight_totals(rows)
    if weighting == "repeats" and totals.fractional:
        raise DataError(f"{option('weighting', weighting)} needs whole weights, and no {option('halflife')}.")
    builder = replace(builder, rows=totals.applied_to(rows, weighting == "relative"))
    if weighting is not None or totals.fractional or totals.total < _CENSUS_WEIGHT * totals.count:
        return builder
    template = (
        "The weights are large whole numbers, so every test takes these {rows:count} rows for {total:count} independent"
        " ones. That is wrong for a survey's weights or for populations; if they are repeats, `weighting='repeats'`"
        " says so."
    )
    note = doubt("large_weights", {"weighting": "relative"}, template, rows=totals.count, total=round(totals.total))
    return builder.noting([note])


def sort_for_windows(builder: RecipeBuilder) -> RecipeBuilder:
    """Empty rows go first, since they may have no date."""
    return builder.loaded(SortByDate.needs_all_rows).then(IncompleteRows("impute")).then(SortByDate("windows"))


def settle_incomplete_rows_for_windows(builder: RecipeBuilder) -> RecipeBuilder:
    """Before steps or changes, an incomplete row goes as it does in `fit`. Otherwise each window drops its own."""
    if builder.options.missing == "drop" and not may_hide_gaps(builder.options):
        return builder
    settled = settle_incomplete_rows(builder)
    rows = loaded(settled.rows, SortByDate.needs_all_rows)
    if rows.n_rows < builder.rows.n_rows:
        rows = rows.noting("dropped_rows", "The last row kept is {last:label}.", last=row_labels(rows.head)[-1])
    return replace(settled, rows=rows)


def _in_sequence(options: Options) -> bool:
    return options.changes is not None or options.every is not None


def _with_gaps_counted(builder: RecipeBuilder) -> tuple[RecipeBuilder, MissingCounts]:
    """In the rows to learn from. If those are all the rows, later rules need not count again."""
    if builder.learning_rows is None:
        builder = replace(builder, rows=builder.rows.counted())
    return builder, _missing_counts(builder.examples)


def _missing_counts(rows: Dataset) -> MissingCounts:
    counts = rows.counted().missing.counts
    assert counts is not None
    return counts


def _empty_columns_note(names: list[Hashable], in_all_rows: bool) -> Note:
    if in_all_rows:
        return Note(
            "sparse_columns",
            "{names:list} {names:is more than half empty, and was|are more than half empty, and were} left out;"
            " `columns` can include any column.",
            names=names,
        )
    template = "Left out {names:list}, more than half empty in the first window; `columns` can include any column."
    return Note("sparse_columns", template, names=names)
