"""How rows become the table that is analysed: a tuple of fitted steps, and the one runner that applies them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import dropwhile
from typing import TypeVar

from eigenlens._core.backend import Array
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.steps.base import Constants, Step, Undo
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._prepare.steps.rows.missing import IncompleteRows
from eigenlens._prepare.steps.time.changes import BASES, Changes
from eigenlens._prepare.steps.transforms.base import Transform, UnitTransform
from eigenlens._table.column_names import are_numbered
from eigenlens._text.messages import Message

Kind = TypeVar("Kind", bound=Step)


def run(steps: Iterable[Step], rows: Dataset) -> Dataset:
    """The runner. Training rows, new rows and rolling windows are all prepared here."""
    for step in steps:
        rows = step.apply(rows if step.needs_all_rows is None else loaded(rows, step.needs_all_rows))
    return rows


def run_on_array(recipe: Recipe, values: Array) -> Array | None:
    """The same steps on a few bare rows, without a table around them; None if they need the general route."""
    for step in recipe.steps:
        done = step.on_array(values)
        if done is None:
            return None
        values = done
    return values


def _in_turn(undos: Sequence[Undo], values: Array) -> Array:
    for undo in undos:
        values = undo(values)
    return values


@dataclass(frozen=True)
class Recipe:
    """A Model saves its recipe, and new data follows it."""

    steps: tuple[Step, ...] = ()  # exactly one is a ChooseColumns

    @cached_property
    def roles(self) -> ChooseColumns:
        (step,) = (step for step in self.steps if isinstance(step, ChooseColumns))
        return step

    @cached_property
    def columns(self) -> Sequence[Hashable]:
        """The names of those that are analysed."""
        columns: Sequence[Hashable] = ()
        for step in self.steps:
            columns = step.columns_after(columns)
        return columns

    @cached_property
    def numbered_columns(self) -> bool:
        return are_numbered(self.columns)

    @property
    def arranging(self) -> tuple[Step, ...]:
        """The first steps, which end with the model's columns found in a table."""
        return self.steps[: self.steps.index(self.roles) + 1]

    @property
    def cleaning(self) -> tuple[Step, ...]:
        """The other steps."""
        return self.steps[len(self.arranging) :]

    @property
    def changes(self) -> str | None:
        step = self.find(Changes)
        return None if step is None else step.kind

    @property
    def basis(self) -> Message:
        """What the numbers are: "levels", "differences" and so on."""
        return BASES.get(self.changes or "", Message("levels"))

    @property
    def transforms(self) -> list[Transform]:
        """The steps that the user listed."""
        return [step for step in self.steps if isinstance(step, Transform)]

    @cached_property
    def changes_units(self) -> bool:
        return any(isinstance(step, UnitTransform) for step in self.steps)

    @property
    def keeps_units(self) -> bool:
        """Whether the analysed numbers are the data's own or their differences."""
        return not self.changes_units and self.changes in (None, "diff")

    @property
    def analyses_cells_as_read(self) -> bool:
        return not (self.transforms or self.changes or self.roles.categorical)

    @property
    def ignores_unit(self) -> bool:
        """Whether the result is the same if every cell is multiplied by one number."""
        steps = [step for step in self.steps if isinstance(step, UnitTransform)]
        return steps[0].ignores_unit if steps else self.changes in ("relative", "log")

    @cached_property
    def undo(self) -> Undo | None:
        """What takes analysed rows back to the data's units. None if they never left them, or if a step is one-way."""
        later = list(dropwhile(lambda step: not isinstance(step, UnitTransform), self.steps))
        undos = [undo for step in reversed(later) if (undo := step.undoing(self.columns)) is not None]
        return partial(_in_turn, undos) if later and len(undos) == len(later) else None

    @property
    def stays_prepared(self) -> bool:
        """Whether reconstructions cannot be brought back to the data's units."""
        return self.changes_units and self.undo is None

    def units(self, own: Message) -> Message:
        """A phrase for the units of the analysed numbers; `own` if they are still the data's."""
        return Message("in the prepared units") if self.changes_units else own

    @property
    def units_remark(self) -> Message:
        steps = [step.spelling for step in self.transforms]
        return Message("Values are in the prepared units, after {steps:full list}.", steps=steps)

    def find(self, kind: type[Kind]) -> Kind | None:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def replacing(self, old: Step, new: Step) -> Recipe:
        return replace(self, steps=tuple(new if step is old else step for step in self.steps))

    def keeping_gaps(self) -> Recipe:
        """With incomplete rows kept, so that their gaps can be estimated."""
        rule = self.find(IncompleteRows)
        return self if rule is None else self.replacing(rule, replace(rule, missing="impute"))

    def knowing(self, constants: Constants) -> Recipe:
        """Given the analysed columns that proved constant, a recipe that does not need them in new data."""
        for step in reversed(self.cleaning):
            constants = step.constants_before(constants)
        return self.replacing(self.roles, replace(self.roles, constants=constants))
