"""The order in which a table is prepared. Each rule learns one step from the rows, or does nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from eigenlens._errors import DataError, OrderError
from eigenlens._memory import memory_limit
from eigenlens._options import Options
from eigenlens._prepare.checks.run import remedy_for_order
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import keeping_labels
from eigenlens._prepare.rules import arranging, processing
from eigenlens._prepare.rules.builder import RecipeBuilder, Rule
from eigenlens._prepare.steps.registry import planned_steps
from eigenlens._prepare.steps.time.sort import SortByDate
from eigenlens._sources.source import Source
from eigenlens._text.advice import on_top_of

# The table's shape, its columns' roles, and the rows to fit. No cell is searched yet.
_ARRANGING: tuple[Rule, ...] = (
    arranging.refuse_reshaping_a_field,
    arranging.pivot,
    arranging.transpose,
    arranging.attach_row_values,
    arranging.attach_annotations,
    arranging.where,
    arranging.choose_columns,
    arranging.weigh_columns,
    arranging.drop_rows,
    arranging.between_dates,
    arranging.keep_for_checks,
)
# What is done to the cells. Last come the rules that ready the rows for the solver.
_PROCESSING: tuple[Rule, ...] = (
    processing.multiply,
    processing.mask_empty_cells,
    processing.leave_out_weightless_columns,
    processing.leave_out_empty_columns,
    processing.code_categories,
    processing.settle_incomplete_rows,
    processing.sort_by_date,
    processing.keep_ends_of_periods,
    processing.apply_listed_steps,
    processing.take_changes,
    processing.weigh_by_halflife,
    processing.count_missing_values,
    processing.load_if_solver_needs_it,
    processing.rescale_weights,
)
# The same for a rolling fit, in which each window deals with its own missing values and weights.
_PROCESSING_FOR_WINDOWS: tuple[Rule, ...] = (
    processing.multiply,
    processing.sort_for_windows,
    processing.mask_empty_cells,
    processing.leave_out_weightless_columns,
    processing.leave_out_empty_columns,
    processing.settle_incomplete_rows_for_windows,
    processing.keep_ends_of_periods,
    processing.apply_listed_steps,
    processing.take_changes,
)


def arrange(source: Source, options: Options, learning_rows: int | None = None) -> RecipeBuilder:
    # Mistyped options are refused before a large file is read.
    planned_steps(options.steps)
    arranging.period(options)
    labelled = keeping_labels(source, arranging.label_columns(options))
    rows = Dataset.of(labelled, memory_limit(options.memory), training=True)
    if not len(rows.head) and not source.distributed:
        raise DataError(f"{rows.head.origin} has no rows of data.")
    return _learn(RecipeBuilder(options, rows, rows.head, learning_rows), _ARRANGING)


def process(arranged: RecipeBuilder, assume_complete: bool = False) -> RecipeBuilder:
    if assume_complete:
        arranged = replace(arranged, rows=arranged.rows.knowing(absent=True))
    return _learn(arranged, _PROCESSING)


def process_for_windows(arranged: RecipeBuilder) -> RecipeBuilder:
    return _learn(arranged, _PROCESSING_FOR_WINDOWS).loaded(SortByDate.needs_all_rows)


def _learn(builder: RecipeBuilder, rules: Sequence[Rule]) -> RecipeBuilder:
    for rule in rules:
        try:
            builder = rule(builder)
        except OrderError as error:
            if error.options or not builder.checked or not (advice := remedy_for_order(builder.checked[-1])):
                raise
            raise DataError(str(error), options=advice) from None
    return builder


@contextmanager
def advising(options: Options, source: Source) -> Iterator[None]:
    """The advice of an error keeps what the user has given already."""
    try:
        yield
    except DataError as error:
        error.options = on_top_of(options.given | source.options.as_options(), error.options)
        raise
