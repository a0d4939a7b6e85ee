"""Smoothing or differentiating along each row, by a polynomial fitted in a moving window."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.blocks import spans
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.steps.base import Record
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, ValueTransform
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import counted, in_sentence

# Beyond this degree the fitted polynomials are mostly rounding.
_HIGHEST_DEGREE = 12
# The filter's matrix is made so many rows at a time.
_UNIT_ROWS = 256
_USAGE = (
    "Write savgol:WINDOW:DEGREE:DERIVATIVE, such as savgol:15:2:1. The degree is below the window and at most"
    f" {_HIGHEST_DEGREE}, and the derivative is at most the degree."
)


@dataclass(frozen=True)
class SavitzkyGolay(ValueTransform):
    """Columns count as evenly spaced, so a derivative is per column."""

    names = ("savgol",)

    window: int
    degree: int
    derivative: int

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        window, degree, derivative = map(int, spelling.settings(_USAGE, None, 2, 0, whole=True))
        if not _is_sound(window, degree, derivative):
            spelling.refuse(_USAGE)
        return cls(window, degree, derivative)._checked_on

    def _checked_on(self, rows: Dataset) -> SavitzkyGolay:
        if (width := len(rows.head.names)) < self.window:
            raise DataError(
                f"The window of {self.spelling} is longer than the rows of {in_sentence(rows.head.origin)}, which have"
                f" {counted(width, 'column')}.\nChoose a window of at most {width}, or pass {option('transpose')} if"
                " each spectrum is a column."
            )
        return self

    @property
    def spelling(self) -> str:
        return f"savgol:{self.window}:{self.degree}:{self.derivative}"

    @property
    def uses_partial_rows(self) -> bool:
        return True

    def changed(self, values: Array) -> Array:
        from scipy.signal import savgol_filter

        gaps = np.isnan(values)
        rows = _bridged(values, gaps) if gaps.any() else np.asarray(values, dtype=np.float64)
        filtered = savgol_filter(rows, self.window, self.degree, self.derivative, axis=1)
        filtered[gaps] = np.nan
        return filtered

    def weights_before(self, weights: Array) -> Array:
        width = len(weights)
        unit_rows = (np.eye(span.stop - span.start, width, span.start) for span in spans(width, _UNIT_ROWS))
        return np.vstack([self.changed(rows) @ weights for rows in unit_rows])

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        if len(columns) < self.window:
            raise ValueError("the window of savgol is longer than the rows")
        return columns

    def describe(self) -> Message:
        if self.derivative:
            template = (
                "Each observation was replaced by its Savitzky-Golay derivative of order {derivative} (window of"
                " {window} points, polynomial of degree {degree})."
            )
        else:
            template = (
                "Each observation was smoothed by a Savitzky-Golay filter (window of {window} points, polynomial of"
                " degree {degree})."
            )
        return Message(template, window=self.window, degree=self.degree, derivative=self.derivative)

    def record(self) -> SavgolRecord:
        return SavgolRecord(self.window, self.degree, self.derivative)


class SavgolRecord(Record, frozen=True, tag="savgol"):
    window: int
    degree: int
    derivative: int

    def __post_init__(self) -> None:
        if not _is_sound(self.window, self.degree, self.derivative):
            raise ValueError("the settings of savgol are not valid")

    def step(self) -> SavitzkyGolay:
        return SavitzkyGolay(self.window, self.degree, self.derivative)


def _is_sound(window: int, degree: int, derivative: int) -> bool:
    return 0 <= derivative <= degree < window and degree <= _HIGHEST_DEGREE


def _bridged(values: Array, gaps: Array) -> Array:
    """With straight lines across the gaps, so that one gap does not blank a whole window."""
    rows, places = np.nan_to_num(values.astype(np.float64)), np.arange(values.shape[1])
    for row in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)):
        rows[row, gaps[row]] = np.interp(places[gaps[row]], places[~gaps[row]], rows[row, ~gaps[row]])
    return rows
