"""What every step offers the runner and the model file."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar

import msgspec
import numpy as np

from eigenlens._core.backend import Array
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

# A name as JSON can hold it.
Label = str | int | float | bool | None
Constants = Mapping[Hashable, float]
Undo = Callable[[Array], Array]


class Step(ABC):
    """A small frozen object that is learned from the training rows and applied to any rows.

    The defaults are the safe ones: a step that overrides nothing else is never skipped or assumed harmless.
    """

    # What to call the step in a refusal, if it needs all rows at once; None if it takes a batch at a time.
    needs_all_rows: ClassVar[str | None] = None
    # For a step that reshapes the table: what to say if new data has that shape already.
    note_if_already_reshaped: ClassVar[Note | None] = None

    @abstractmethod
    def apply(self, rows: Dataset) -> Dataset: ...

    @abstractmethod
    def record(self) -> Record:
        """The step as it is saved."""

    @property
    def label_columns(self) -> tuple[Hashable, ...]:
        """Those whose cells it takes as labels, which must be read as they were typed."""
        return ()

    def on_array(self, values: Array) -> Array | None:
        """The step on a few unlabelled new rows, or None to have them take the general route."""
        return None

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        """Raises ValueError for columns that the step cannot have been learned on, as in a damaged file."""
        return columns

    def undoing(self, columns: Sequence[Hashable]) -> Undo | None:
        """What takes rows of these analysed columns back to the units they had before the step; None if nothing can."""
        return None

    def weights_before(self, weights: Array) -> Array | None:
        """Given a matrix to multiply rows by after the step, the one for rows before it; None unless it is linear."""
        return None

    def constants_before(self, constants: Constants) -> Constants:
        """Given columns that are constant after the step, those that must have been constant before it."""
        return {}

    def describe(self) -> Message | None:
        """A sentence for the methods paragraph, if the step deserves one."""
        return None


class RowStep(Step):
    """Chooses or orders rows, and changes no cell."""

    def weights_before(self, weights: Array) -> Array:
        return weights


class TrainingStep(RowStep):
    """Chooses or weighs the training rows, and lets a bare array of new ones pass."""

    def on_array(self, values: Array) -> Array:
        return values

    def undoing(self, columns: Sequence[Hashable]) -> Undo:
        return unchanged

    def constants_before(self, constants: Constants) -> Constants:
        return constants


class Record(msgspec.Struct, frozen=True, tag_field="step", forbid_unknown_fields=True):
    """A step in the model file. Its fields are the file's, and stay as they are whatever becomes of the step's."""

    def step(self) -> Step:
        raise NotImplementedError


def unchanged(values: Array) -> Array:
    return values


def label(name: Any) -> Label:
    """Names that JSON cannot hold, such as dates and tuples, become the text that they are matched by."""
    name = name.item() if isinstance(name, np.generic) else name
    plain = (
        name is None or type(name) is str or isinstance(name, int) or (isinstance(name, float) and math.isfinite(name))
    )
    return name if plain else str(name)


def labels(names: Sequence[Any]) -> list[Label]:
    return [label(name) for name in names]
