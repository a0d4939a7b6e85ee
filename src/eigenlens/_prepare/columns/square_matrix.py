"""Recognising a table that is a correlation or covariance matrix, whole or as a triangle."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._table.column_names import loosely
from eigenlens._table.last_digit import last_digit
from eigenlens._table.row_names import cells_of
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

# A published table may have a few further rows or columns, such as the means.
_MOST_FURTHER, _GLANCE = 5, 50
_ASYMMETRY, _VISIBLE = 0.0011, 1e-9
_NUMBERED = re.compile(r"\(?(\d+)[.)]?\s*(.*)")
# How far below zero an eigenvalue of the correlations may lie: always, and at most for coarse rounding.
_ALWAYS_ALLOWED, _MOST_ALLOWED = 0.01, 0.1


@dataclass(frozen=True)
class SquareMatrix:
    values: Array  # symmetric, with no negative eigenvalue
    names: list[Hashable] | range
    is_correlation: bool
    notes: tuple[Note, ...]


def square_matrix(rows: Dataset, declared: bool, narrowed: bool) -> SquareMatrix | None:
    """None for a table of rows. The user may have `declared` it a matrix, or `narrowed` it to some columns."""
    found = _square(rows, narrowed) if _may_be_square(rows, narrowed) else None
    if found is not None:
        cells, names, labelled, notes = found
        if declared or _is_recognised(cells, labelled):
            return _completed(cells, names, notes, rows.head.origin, refuses=declared or labelled)
    if declared:
        raise DataError(
            f"{rows.head.origin} is no correlation or covariance matrix, which has a row for each column, under its"
            f" name.\nLeave out {option('n_observations')} and {option('matrix')} to fit its rows."
        )
    return None


def _may_be_square(rows: Dataset, narrowed: bool) -> bool:
    if rows.held is None or not isinstance(rows.held.values, np.ndarray) or rows.source.image_shape:
        return False
    further = len(rows.held) - len(rows.head.names)
    return abs(further) <= _MOST_FURTHER or (narrowed and 0 < further < len(rows.source.head.names))


def _square(rows: Dataset, narrowed: bool) -> tuple[Array, list[Hashable] | range, bool, list[Note]] | None:
    """The cells with the rows in the order of the columns, their names, and whether the labels showed that order."""
    head, width = rows.head, len(rows.head.names)
    if head.row_names is None or (head.row_names.dtype.kind in "iu" and len(rows.held or ()) == width):
        # A glance spares a large array of rows from being copied.
        corner = head.values[:_GLANCE, :_GLANCE]
        may_be = len(rows.held or ()) == width and _misses(corner[: min(corner.shape), : min(corner.shape)]).max() <= 1
        names = head.names if isinstance(head.names, range) else list(head.names)
        return (np.array(loaded(rows, "A matrix").head.values, float), names, False, []) if may_be else None
    table = loaded(rows, "A matrix").head if _names_match(head) else None
    if table is None:
        return None
    labels, columns = list(cells_of(table.row_names)), {_key(name): at for at, name in enumerate(table.names)}
    places = [columns.get(_key(label), columns.get(_number(label))) for label in labels]
    pairs = sorted((column, row) for row, column in enumerate(places) if column is not None)
    if len(pairs) < max(2, width - _MOST_FURTHER, width // 2 + 1) or len(dict(pairs)) < len(pairs):
        return None
    own_columns, own_rows = (list(part) for part in zip(*pairs, strict=True))
    cells = np.array(table.values[:, own_columns], float)
    # A triangle without its diagonal needs no column for its last row.
    last = max(own_rows) + 1
    if not narrowed and last < len(table) and np.isnan(cells[own_rows].diagonal()).all():
        own_rows, cells = [*own_rows, last], np.column_stack([cells, np.full(len(cells), np.nan)])
    numbered = all(_key(labels[row]) != _key(table.names[column]) for column, row in pairs)
    names = (
        [_NUMBERED.sub(r"\2", str(labels[row])) or labels[row] for row in own_rows]
        if numbered
        else [*(table.names[at] for at in own_columns), *(labels[row] for row in own_rows[len(pairs) :])]
    )
    further = [name for at, name in enumerate(table.names) if at not in own_columns]
    further += [] if narrowed else [label for row, label in enumerate(labels) if row not in own_rows]
    template = "{names:list} {names:is|are} no part of the matrix, and {names:was|were} left out."
    return cells[own_rows], names, True, [Note("matrix", template, names=further)] if further else []


def _names_match(head: Table) -> bool:
    keys = set(map(_key, head.names))
    return any(_key(label) in keys or _number(label) in keys for label in cells_of(head.row_names[:_GLANCE]))


def _key(name: Hashable) -> str:
    """R writes "body mass" as body.mass in a header."""
    return loosely(
        re.sub(r"[.()]", "", name) if isinstance(name, str) and not re.fullmatch(r"\d+\.\d+", name) else name
    )


def _number(label: Hashable) -> str:
    """Papers number the rows, as in "1. Age", and head the columns by those numbers."""
    return found[1] if (found := _NUMBERED.fullmatch(str(label))) else str(label)


def _misses(cells: Array) -> Array:
    """How far each cell is from its mirror image, in units of what rounding explains."""
    with np.errstate(all="ignore"):
        sizes = np.sqrt(np.abs(np.nan_to_num(np.outer(cells.diagonal(), cells.diagonal()), nan=1.0)))
        return np.nan_to_num(np.abs(cells - cells.T) / (_ASYMMETRY * sizes + 1e-300))


def _is_recognised(cells: Array, labelled: bool) -> bool:
    """Labels that name the columns and a diagonal of ones each say much. Without both it must be symmetric too."""
    diagonal, apart = cells.diagonal(), ~np.eye(len(cells), dtype=bool)
    bounded = np.nanmax(np.abs(cells), initial=0) <= 1 + _ASYMMETRY
    if np.isnan(diagonal).all():  # a whole table of distances or flows has such a diagonal too
        return labelled and bounded and bool(np.isnan(cells * cells.T).all())
    if labelled and (np.abs(diagonal - 1) <= _ASYMMETRY).all() and not np.isin(cells[apart], (0, 1)).all():
        return bool(bounded or _misses(cells).max() <= 1)
    informative = len(cells) > 2 - labelled and np.nan_to_num(cells[apart]).any()
    return bool(informative and (diagonal > 0).all() and _misses(cells).max() <= 1)


def _completed(
    cells: Array, names: list[Hashable] | range, notes: list[Note], origin: str, refuses: bool
) -> SquareMatrix | None:
    """`refuses` says that it is surely meant for a matrix, so that a fault in it is an error."""
    if np.isnan(cells.diagonal()).all():
        np.fill_diagonal(cells, 1.0)
    is_correlation = bool((np.abs(cells.diagonal() - 1) <= _ASYMMETRY).all())
    values = np.where(np.isnan(cells), cells.T, np.where(np.isnan(cells.T), cells, (cells + cells.T) / 2))
    cause, faulty = None, (_misses(cells) > 1) | ~np.isfinite(values) | np.diag(~(values.diagonal() > 0))
    if faulty.any():
        row, column = divmod(int(faulty.argmax()), len(cells))
        pair = f"{quoted(names[row])} and {quoted(names[column])}"
        cause = (
            f"it gives {pair} as both {cells[row, column]:g} and {cells[column, row]:g}"
            if _misses(cells)[row, column] > 1
            else f"it has no valid value for {pair}"
        )
    else:
        spread = np.sqrt(values.diagonal())
        eigenvalues, directions = np.linalg.eigh(values / np.outer(spread, spread))
        least = float(eigenvalues[0])
        if least < -1e-12 * len(cells):
            rounding = len(cells) / 2 * last_digit(values[:_GLANCE, :_GLANCE]).min() / values.diagonal().min()
            if -least > np.clip(rounding, _ALWAYS_ALLOWED, _MOST_ALLOWED):
                cause = f"no rows could give it: its correlations have an eigenvalue of {least:.3g}, far below zero"
            mended = (directions * eigenvalues.clip(0)) @ directions.T
            values = mended * np.outer(*[spread / np.sqrt(mended.diagonal())] * 2)
            template = (
                "The matrix has an eigenvalue of {least:.2g}, as rounding can cause. Negative ones were set to 0, and"
                " the diagonal was restored."
            )
            notes = [*notes, Note("indefinite", template, least=least)] if least < -_VISIBLE else notes
    if cause is None:
        return SquareMatrix(values, names, is_correlation, tuple(notes))
    if refuses or is_correlation:
        raise DataError(
            f"{origin} looks like a {'correlation' if is_correlation else 'covariance'} matrix, but {cause}.\nCheck its"
            f" cells and their signs. To fit it as rows, pass {option('matrix', False)}."
        )
    return None
