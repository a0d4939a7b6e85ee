"""A recipe while it is being learned from the training rows, one rule after another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from eigenlens._errors import DataError, OrderError
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.doubts.rules import remedy_for_order
from eigenlens._prepare.doubts.suspect import Suspect
from eigenlens._prepare.options import Options
from eigenlens._prepare.recipe import Recipe, run
from eigenlens._prepare.roles import Known
from eigenlens._prepare.steps.step import Step
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Draft:
    """A recipe so far, and the training rows as it leaves them."""

    recipe: Recipe
    rows: Dataset
    options: Options  # those that are still to be acted on
    known: Known = field(default_factory=Known)
    # Steps learn from only this many of the first rows, so that in a rolling fit no later row decides anything.
    learning_rows: int | None = None
    before_where: Dataset | None = None  # the rows as they were, if `where` has left some out
    as_read: Table | None = None  # the first rows, before the columns were chosen
    suspects: tuple[Suspect, ...] = ()  # the table as it is to be searched for doubts; twice if it was transposed
    halflife: float | None = None  # of the rows' weights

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
        every = self.rows.whole("A rolling fit")
        return every.then(lambda table: table.take(slice(0, min(len(table), self.learning_rows or 0))), copies=False)


Rule = Callable[[Draft], Draft]


def learn(draft: Draft, rules: Sequence[Rule]) -> Draft:
    for rule in rules:
        try:
            draft = rule(draft)
        except OrderError as error:
            if error.fix or not draft.suspects or not (fix := remedy_for_order(draft.suspects[-1])):
                raise
            raise DataError(str(error), fix=fix) from None
    return draft
