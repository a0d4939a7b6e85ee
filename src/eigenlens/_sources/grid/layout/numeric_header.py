"""Telling a header of maturities, wavelengths or years from a first row of data."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from eigenlens._sources.grid.cells.classify import Readings, Row, shown
from eigenlens._table.row_names import label_form
from eigenlens._table.table import Array, runs_one_way

_HEADER_WORD = re.compile(
    r"(?i)(sample|row|obs|subject)?[ _]?(id|name|label|sample|index"
    r"|date|time|years?|months?|maturity|tenor|wavelength|nm)|.*:"
)
_FIRST_YEAR, _LAST_YEAR, _MOST_YEARS_APART = 1800, 2100, 10
_ENOUGH_ROWS_FOR_A_RANGE = 6
_MANY_NAMES, _RISING_BY_CHANCE, _RARELY = 10, 4, 0.05


def numbers_name_columns(grid: list[Row], readings: Readings, row: int, numeric: Array) -> bool:
    if row + 1 >= len(grid):
        return False
    numbers = np.where(np.isnan(readings.point[row:]), readings.comma[row:], readings.point[row:])
    corner = int(readings.gap[row + 1 :].all(axis=0).argmin())
    columns = numeric & ~np.isnan(numbers[0]) & ~np.isnan(numbers[1:]).all(axis=0)
    names, body, word_in_corner = numbers[0, columns], numbers[1:, columns], bool(readings.text[row, corner])
    if _HEADER_WORD.fullmatch(shown(grid[row][corner])) or (word_in_corner and numeric[corner] and len(body) > 1):
        return len(set(names)) == len(names)
    if len(body) < 2:
        return len(names) > _MANY_NAMES and _evenly_spaced(names) and not _evenly_spaced(body[0])
    if word_in_corner and _are_sample_numbers(names, body, [shown(cells[corner]) for cells in grid[row:]]):
        return True
    if len(names) < 2 or not runs_one_way(names):
        return False
    if not grid[row][corner].strip() and not readings.gap[row + 1 :, corner].any():
        return True
    with np.errstate(all="ignore"):
        far, from_zero = lie_far(names, body), np.array_equal(names, np.arange(len(names)))
        from_one = word_in_corner and np.array_equal(names, np.arange(len(names)) + 1)
        return bool(
            _are_years(names, body)
            or (_are_rounder(names, body) and (len(names) > 2 or from_zero))
            or (_are_more_even(names, body) and (from_zero or from_one or far.any()))
            or (far.all() and len(body) >= _ENOUGH_ROWS_FOR_A_RANGE)
        )


def _are_sample_numbers(names: Array, body: Array, labels: list[str]) -> bool:
    """Distinct whole numbers after a word, as in gene,101,102, that show some trait which hardly any other row has."""
    if len(names) < 2 or (names % 1).any() or names.min() < 0 or len(set(names)) < len(names):
        return False
    rows = np.vstack([names, body])
    steps = np.diff(rows, axis=1)
    rising: Any = (steps > 0).all(axis=1)
    forms = [(label_form(label), label.islower()) for label in labels]
    odd_label = len(set(forms[1:])) == 1 and forms[0] != forms[1]
    if len(body) < _MANY_NAMES and not odd_label and not (steps[0] == 1).all():
        return False
    traits: list[Any] = [
        rising & (2 * (steps == 1).sum(axis=1) >= steps.shape[1]),
        rising & (len(names) > _RISING_BY_CHANCE),
        (rows % 1 == 0).all(axis=1) & (len(names) > 3 or odd_label),
    ]
    return any(has[0] and has[1:].mean() <= _RARELY for has in traits) or bool(
        odd_label and (rising[0] and rising[1:].mean() < 0.5)
    )


def lie_far(numbers: Array, body: Array) -> Array:
    """Further from their columns' values than those span."""
    lowest, highest = np.fmin.reduce(body), np.fmax.reduce(body)
    with np.errstate(all="ignore"):
        return ~((numbers >= 2 * lowest - highest) & (numbers <= 2 * highest - lowest))


def _are_years(names: Array, body: Array) -> bool:
    def are_close(numbers: Array) -> Array:
        return np.abs(np.diff(numbers)).max(axis=-1) <= _MOST_YEARS_APART

    years = ((names % 1 == 0) & (names >= _FIRST_YEAR) & (names <= _LAST_YEAR)).all()
    return bool(years and are_close(names) and not are_close(body).any())


def _are_rounder(names: Array, body: Array) -> bool:
    """All are whole quarters, and few of the values are."""
    return bool((names * 4 % 1 == 0).all() and (body * 4 % 1 == 0).mean() < 1 / 4)


def _are_more_even(names: Array, body: Array) -> bool:
    return len(names) > 2 and _evenly_spaced(names) and not _evenly_spaced(body[0])


def _evenly_spaced(numbers: Array) -> bool:
    return bool(np.allclose(np.diff(numbers), numbers[1] - numbers[0]))
