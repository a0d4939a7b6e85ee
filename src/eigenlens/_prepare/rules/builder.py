"""A recipe while it is being learned from the training rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from eigenlens._core.statistics.scaling import Scaled
from eigenlens._errors import DataError
from eigenlens._options import Options
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.columns.column_weights import ColumnWeights
from eigenlens._prepare.columns.layout import ColumnLayout, layout_of
from eigenlens._prepare.columns.roles import NamedColumns, RoleHints
from eigenlens._prepare.columns.square_matrix import square_matrix
from eigenlens._prepare.columns.subjects import SUBJECT_BY_ROW
from eigenlens._prepare.columns.valid_matrix import SquareMatrix
from eigenlens._prepare.new_rows.settled import Unsettled
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.weights_and_groups import is_by_row
from eigenlens._prepare.steps.base import Step
from eigenlens._prepare.steps.reshape.pivot import Pivot
from eigenlens._prepare.steps.reshape.transpose import Transpose
from eigenlens._table.column_names import Names
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import as_list


@dataclass(frozen=True)
class RecipeBuilder:
    """A recipe so far, and the training rows as it leaves them."""

    options: Options
    rows: Dataset
    original: Table  # the first rows, as they were read
    # Steps learn from only this many of the first rows, so that in a rolling fit no later row decides anything.
    learning_rows: int | None = None
    recipe: Recipe = field(default_factory=Recipe)
    hints: RoleHints = field(default_factory=RoleHints)
    before_where: Dataset | None = None  # the rows as they were, if `where` has left some out
    as_read: Table | None = None  # the first rows, before the columns were chosen
    # The table as it is to be searched for doubts; twice if it was transposed.
    checked: tuple[TableUnderCheck, ...] = ()
    unsettled: Unsettled | None = None
    column_weights: ColumnWeights | None = None
    masked: tuple[int, ...] = ()  # the cells of a grid that are not analysed

    def then(self, step: Step) -> RecipeBuilder:
        return replace(self, recipe=Recipe((*self.recipe.steps, step)), rows=run([step], self.rows))

    def noting(self, notes: Sequence[Note]) -> RecipeBuilder:
        return replace(self, rows=replace(self.rows, notes=(*self.rows.notes, *notes)))

    def loaded(self, job: str) -> RecipeBuilder:
        return replace(self, rows=loaded(self.rows, job))

    def square_matrix(self) -> SquareMatrix | None:
        """If the table is no rows at all, but their correlations or covariances."""
        options = self.options
        if options.matrix is False:
            if options.n_observations is not None:
                raise DataError(
                    f"{option('n_observations')} is for a matrix, so it cannot go with {option('matrix', False)}."
                )
            return None
        declared = bool(options.matrix or options.n_observations)
        return square_matrix(self.rows, declared, narrowed=options.columns is not None or options.exclude is not None)

    @cached_property
    def layout(self) -> ColumnLayout:
        return layout_of(self.recipe, self.rows.source.image_shape, self.masked, self.rows.source.field)

    @property
    def scale(self) -> Scaled | Literal["auto"]:
        """Scaling would blow up the noise of a dark pixel or an empty baseline, so it is not done unasked."""
        if self.options.scale is not None:
            return self.options.scale
        return self.rows.source.image_shape is None and not self.layout.is_spectrum

    @property
    def examples(self) -> Dataset:
        """The rows to learn from."""
        if self.learning_rows is None:
            return self.rows
        every = loaded(self.rows, "A rolling fit")
        return every.then(lambda table: table.take(slice(0, min(len(table), self.learning_rows or 0))), copies=False)

    @property
    def named(self) -> NamedColumns:
        """The options that name columns of the table as it now stands.

        `columns`, `index` and `exclude` are of the table before it is reshaped, except that `exclude` may also name
        the columns that a pivot makes.
        """
        options = self.options
        columns, exclude, index = options.columns, options.exclude, options.index
        if self.recipe.find(Transpose):
            columns = exclude = index = None
        elif self.recipe.find(Pivot):
            columns, exclude, index = None, Names(self.original.all_names, self.original.origin).split(exclude)[1], None
        groups = options.groups if self.hints.group is None else None
        weights = None if is_by_row(options.weights) else options.weights
        categorical = as_list(options.categorical) or None
        subject = SUBJECT_BY_ROW if is_by_row(options.subject) else options.subject
        return NamedColumns(columns, exclude, index, groups, options.supplementary, weights, categorical, subject)


Rule = Callable[[RecipeBuilder], RecipeBuilder]
