"""What the steps that users list in `steps` have in common: a spelling, and a function of the values."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, NoReturn

import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse, to_host
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import is_finite
from eigenlens._prepare.steps.base import Step
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.wording import clipped, shown_label

Learner = Callable[[Dataset], "Transform"]


@dataclass(frozen=True)
class Spelling:
    """`log2:1@income,area` has the name log2, the numbers (1,) and the columns "income,area"."""

    text: str
    name: str
    numbers: tuple[float, ...]
    columns: str | None

    def refuse(self, usage: str) -> NoReturn:
        raise DataError(f"{option('steps', clipped(self.text))} is not valid. {usage}")

    def settings(self, usage: str, *defaults: float | None, whole: bool = False, columns: bool = False) -> list[float]:
        """The numbers, with defaults for those left off. A default of None marks one that must be given."""
        given = [*self.numbers, *defaults[len(self.numbers) :]]
        numbers = [number for number in given if number is not None and math.isfinite(number)]
        if len(numbers) != len(defaults) or len(given) > len(defaults):
            self.refuse(usage)
        if (whole and any(number % 1 for number in numbers)) or (self.columns is not None and not columns):
            self.refuse(usage)
        return numbers


class Transform(Step):
    # The names that it goes by in `steps`.
    names: ClassVar[tuple[str, ...]]
    # Whether what it does to one row depends on the other training rows.
    learns_from_rows: ClassVar[bool] = False
    # Whether it can pass over the columns that code categories.
    suits_categories: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def planned(cls, spelling: Spelling) -> Learner:
        """Checks the spelling before any row is read, and returns what learns the step from the training rows."""

    @property
    @abstractmethod
    def spelling(self) -> str: ...


class UnitTransform(Transform):
    """After it the values are no longer the data's own."""

    @property
    def ignores_unit(self) -> bool:
        """Whether a row comes out the same if all its cells are multiplied by one number."""
        return False


class ValueTransform(UnitTransform):
    """Changes each row's values by that row alone, in float64. A gap stays a gap."""

    @abstractmethod
    def changed(self, values: Matrix) -> Matrix:
        """A new matrix. Where the step is undefined it holds infinity or NaN, which `refuse` then explains."""

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        """Raise for the first cell that had a value and has none now."""
        raise DataError(f"{table.place(row, table.names[column])} is too large for the step {self.spelling}.")

    @property
    def keeps_sparse(self) -> bool:
        return False

    @property
    def uses_partial_rows(self) -> bool:
        """Whether a gap alters what becomes of the row's other cells."""
        return False

    def apply(self, rows: Dataset) -> Dataset:
        return replace(self._checked(rows).then(self._on_table), missing=rows.missing)

    def _checked(self, rows: Dataset) -> Dataset:
        head = rows.head
        if is_sparse(head.values) and not self.keeps_sparse and rows.held is not None:
            job = f"The step {self.spelling} fills in the zeros of a sparse matrix, which"
            require_memory(8 * len(rows.held) * len(head.names), rows.memory, job, "use steps that keep them")
        if not (self.uses_partial_rows and rows.missing.found):
            return rows
        template = "In rows with gaps, the step {step} works from the cells that are present."
        return rows.noting("step_with_gaps", template, step=self.spelling)

    def on_array(self, values: Array) -> Array | None:
        with np.errstate(all="ignore"):
            changed = self.changed(np.atleast_2d(values)).reshape(values.shape)
        return changed if np.isfinite(changed).all() else None

    def _on_table(self, table: Table) -> Table:
        values = table.values if is_sparse(table.values) and self.keeps_sparse else to_host(table.values)
        if not len(table):
            return replace(table, values=values.astype(np.float64))
        with np.errstate(all="ignore"):
            changed = self.changed(values)
        if (cell := _first_lost_cell(values, changed)) is not None:
            self.refuse(table, *cell)
        return replace(table, values=changed)


def with_cells(matrix: Matrix, cells: Array) -> Matrix:
    """A sparse matrix with new values in the same places."""
    return type(matrix)((cells, matrix.indices, matrix.indptr), shape=matrix.shape, copy=False)


def cell_of(table: Table, row: int, column: int) -> float:
    return float(to_host(table.values[row : row + 1, :])[0, column])


def without_row(table: Table, row: int) -> str:
    """Advice for a row that a step cannot take."""
    label = table.line_numbers[row] if table.labels is None else shown_label(table.labels[row])
    return f"Remove the row, or leave it out of a fit with {option('drop_rows', str(label))}."


def _first_lost_cell(before: Matrix, after: Matrix) -> tuple[int, int] | None:
    if is_finite(after):
        return None
    if is_sparse(after):
        rows = np.repeat(np.arange(after.shape[0]), np.diff(after.indptr))
        lost = np.flatnonzero(~np.isfinite(after.data) & ~np.isnan(before @ np.zeros(before.shape[1]))[rows])
        return (int(rows[lost[0]]), int(after.indices[lost[0]])) if len(lost) else None
    lost = ~np.isfinite(after) & ~np.isnan(to_host(before))
    return divmod(int(lost.argmax()), lost.shape[1]) if lost.any() else None
