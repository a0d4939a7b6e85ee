"""Completing a correlation or covariance matrix, and checking that some rows could have given it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._errors import DataError
from eigenlens._table.last_digit import last_digit
from eigenlens._table.table import Array
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

SLACK = 0.0011  # between two correlations that were rounded from one
# How far below zero an eigenvalue of the correlations may lie: unremarked, always, and at most for coarse rounding.
_UNREMARKED, _ALWAYS_ALLOWED, _MOST_ALLOWED = 1e-9, 0.01, 0.1
_JUDGED_FOR_DIGITS = 50


@dataclass(frozen=True)
class SquareMatrix:
    values: Array  # symmetric, with no negative eigenvalue
    names: list[Hashable] | range
    is_correlation: bool
    notes: tuple[Note, ...]
    beside: tuple[Hashable, ...] = ()  # further columns and rows of the table, such as the means


def asymmetry(cells: Array) -> Array:
    """How far each cell is from its mirror image, in units of what rounding explains."""
    with np.errstate(all="ignore"):
        sizes = np.sqrt(np.abs(np.nan_to_num(np.outer(cells.diagonal(), cells.diagonal()), nan=1.0)))
        return np.nan_to_num(np.abs(cells - cells.T) / (SLACK * sizes + 1e-300))


def valid_matrix(
    cells: Array, names: list[Hashable] | range, notes: list[Note], origin: str, sure: bool
) -> SquareMatrix | None:
    """A fault is an error if the table is `sure` to be meant for a matrix, as one with a diagonal of ones is."""
    if np.isnan(cells.diagonal()).all():
        np.fill_diagonal(cells, 1.0)
    is_correlation = bool((np.abs(cells.diagonal() - 1) <= SLACK).all())
    values = np.where(np.isnan(cells), cells.T, np.where(np.isnan(cells.T), cells, (cells + cells.T) / 2))
    if (cause := _faulty_cell(cells, values, names)) is None:
        spread = np.sqrt(values.diagonal())
        eigenvalues, directions = np.linalg.eigh(values / np.outer(spread, spread))
        if (least := float(eigenvalues[0])) >= -_UNREMARKED:
            return SquareMatrix(values, names, is_correlation, tuple(notes))
        digit = last_digit(values[:_JUDGED_FOR_DIGITS, :_JUDGED_FOR_DIGITS]).min() / values.diagonal().min()
        if -least <= np.clip(len(cells) * digit / 2, _ALWAYS_ALLOWED, _MOST_ALLOWED):
            mended = (directions * eigenvalues.clip(0)) @ directions.T
            factors = spread / np.sqrt(mended.diagonal())
            template = (
                "The matrix has an eigenvalue of {least:.2g}, as rounding can cause. Negative ones were set to 0, and"
                " the diagonal was restored."
            )
            notes = [*notes, Note("indefinite", template, least=least)]
            return SquareMatrix(mended * np.outer(factors, factors), names, is_correlation, tuple(notes))
        cause = f"no rows could give it: its correlations have an eigenvalue of {least:.3g}, far below zero"
    if not (sure or is_correlation):
        return None
    raise DataError(
        f"{origin} looks like a {'correlation' if is_correlation else 'covariance'} matrix, but {cause}.\nCheck its"
        f" cells and their signs. If it is a table of rows, pass {option('matrix', False)}."
    )


def _faulty_cell(cells: Array, values: Array, names: list[Hashable] | range) -> str | None:
    uneven = asymmetry(cells) > 1
    if not (faulty := uneven | ~np.isfinite(values) | np.diag(~(values.diagonal() > 0))).any():
        return None
    row, column = divmod(int(faulty.argmax()), len(cells))
    pair = (
        f"the variance of {quoted(names[row])}"
        if row == column
        else f"{quoted(names[row])} and {quoted(names[column])}"
    )
    if uneven[row, column]:
        return f"it gives {pair} as both {cells[row, column]:g} and {cells[column, row]:g}"
    return f"it has no valid value for {pair}"
