"""Finding a correlation or covariance matrix in a table: whole or as a triangle, and perhaps beside means."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.columns.valid_matrix import SLACK, SquareMatrix, asymmetry, valid_matrix
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._table.column_names import loosely
from eigenlens._table.row_names import cells_of
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import in_sentence

# A published table may have a few further rows or columns, such as the means.
_MOST_FURTHER, _GLANCE = 5, 50
_NUMBERED = re.compile(r"\(?(\d+)[.)]?\s*(.*)")
_LEAST_RELIABILITY, _MOST_GAP_IN_SPREADS = 0.5, 0.02


@dataclass(frozen=True)
class _Block:
    """Rows and columns that may pair off. A triangle without its diagonal needs no column for its last row."""

    rows: Sequence[int]
    columns: Sequence[int]
    by_label: bool

    def cells(self, table: Table, count: int | None = None) -> Array:
        rows, columns = self.rows[:count], self.columns[:count]
        cells = np.full((len(rows), len(rows)), np.nan)
        cells[:, : len(columns)] = table.values[np.ix_(rows, columns)]
        return cells


def square_matrix(rows: Dataset, declared: bool, narrowed: bool) -> SquareMatrix | None:
    """None for a table of rows. The user may have `declared` it a matrix, or `narrowed` it to some columns."""
    if _may_be_square(rows, narrowed, declared):
        table = loaded(rows, "A matrix").head
        blocks = sorted(_blocks(table, narrowed), key=lambda block: -len(block.rows))
        plain = [block for block in blocks if _is_recognised(block, table)]
        for block in (plain or [block for block in blocks if declared and _is_plain(block, table)])[:1]:
            return _matrix(block, table, narrowed, sure=declared or block.by_label)
    if declared:
        raise DataError(
            f"No correlation or covariance matrix was found in {in_sentence(rows.head.origin)}.\nOne has a row for each"
            f" column, in the same order or under the same name. Leave other columns out with {option('exclude')}."
        )
    return None


def _may_be_square(rows: Dataset, narrowed: bool, declared: bool) -> bool:
    if rows.held is None or not isinstance(rows.held.values, np.ndarray) or rows.source.image_shape:
        return False
    further = len(rows.held) - len(rows.head.names)
    if rows.source.kind == "array":  # a glance spares a large one from being copied
        count = min(len(rows.head), len(rows.head.names), _GLANCE)
        return not further and (declared or _is_symmetric(_as_triangle(rows.head.values[:count, :count])))
    return abs(further) <= _MOST_FURTHER or (narrowed and 0 < further < len(rows.source.head.names))


def _blocks(table: Table, narrowed: bool) -> Iterator[_Block]:
    height, width = len(table), len(table.names)
    if table.row_names is not None and table.row_names.dtype.kind not in "iuM":
        columns = {_key(name): at for at, name in enumerate(table.names)}
        places = [columns.get(_key(label), columns.get(_number(label))) for label in cells_of(table.row_names)]
        pairs = sorted((column, row) for row, column in enumerate(places) if column is not None)
        if len(dict(pairs)) == len(pairs) >= max(2, width - _MOST_FURTHER, width // 2 + 1):
            own_columns, own_rows = (list(part) for part in zip(*pairs, strict=True))
            lacks_diagonal = np.isnan(table.values[own_rows, own_columns]).all() and max(own_rows) + 1 < height
            last = [max(own_rows) + 1] if lacks_diagonal and not narrowed else []
            yield _Block([*own_rows, *last], own_columns, True)
    for count in (height, height - 1):
        for start in dict.fromkeys([0, width - count]) if 1 < count <= width else ():
            yield _Block(range(height), range(start, start + count), False)


def _is_plain(block: _Block, table: Table) -> bool:
    return block.by_label or len(block.rows) == len(block.columns) == len(table.names)


def _is_recognised(block: _Block, table: Table) -> bool:
    """Labels that name the columns say much, and so does a diagonal of ones. Without both it must be symmetric."""
    cells = _as_triangle(block.cells(table, _GLANCE if not block.by_label else None))
    varying = _varying(cells)
    cells = cells[np.ix_(varying, varying)]
    diagonal, apart = cells.diagonal(), cells[~np.eye(len(cells), dtype=bool)]
    if len(cells) < 3 - block.by_label or not np.nan_to_num(apart).any():
        return False
    bounded, symmetric = np.nanmax(np.abs(cells)) <= 1 + SLACK, _is_symmetric(cells)
    if np.isnan(diagonal).all():  # a whole table of distances or flows has such a diagonal too
        return bool(bounded and np.isnan(cells * cells.T).all() and 2 * (~np.isnan(apart)).sum() == len(apart))
    if (np.abs(diagonal - 1) <= SLACK).all() and not np.isin(apart, (0, 1)).all():
        return bool(symmetric or (bounded and block.by_label))
    positive = (diagonal > 0).all() and _is_plain(block, table)
    return bool(symmetric and (positive or _has_reliabilities(cells, as_in_a_paper=True)))


def _is_symmetric(cells: Array) -> bool:
    """Rows far from zero equal their mirror image to many digits, so the spread of the cells is a yardstick too."""
    known = cells[np.isfinite(cells)]
    with np.errstate(all="ignore"):
        gap = np.nan_to_num(np.abs(cells - cells.T)).mean()
        return bool(known.size and asymmetry(cells).max() <= 1 and gap <= _MOST_GAP_IN_SPREADS * known.std())


def _matrix(block: _Block, table: Table, narrowed: bool, sure: bool) -> SquareMatrix | None:
    cells, names, notes = _as_triangle(block.cells(table)), _names(block, table), []
    further: list[Hashable] = [name for at, name in enumerate(table.names) if at not in block.columns]
    if len(block.rows) < len(table) and not narrowed:
        further += np.delete(cells_of(table.row_names), block.rows).tolist()
    if further:
        template = "{names:list} {names:is|are} no part of the matrix, and {names:was|were} left out."
        notes.append(Note("matrix", template, names=further))
    if len(varying := _varying(cells)) < len(cells):
        template = "{names:list} {names:has|have} no variance in the matrix, and {names:was|were} left out."
        notes.append(Note("matrix", template, names=[name for at, name in enumerate(names) if at not in varying]))
        cells, names = cells[np.ix_(varying, varying)], [names[at] for at in varying]
    if _has_reliabilities(cells, as_in_a_paper=bool(further) or names[0] not in table.names):
        notes.append(Note("matrix", "The diagonal seems to hold reliabilities, as in a paper, and was taken as 1."))
        np.fill_diagonal(cells, np.nan)
    matrix = valid_matrix(cells, names, notes, table.origin, sure)
    return matrix and replace(matrix, beside=tuple(further))


def _names(block: _Block, table: Table) -> list[Hashable] | range:
    """Those of the columns, unless they are numbers or short forms of the rows' labels."""
    names = [table.names[at] for at in block.columns]
    if table.row_names is None or table.row_names.dtype.kind != "O":
        return table.names if isinstance(table.names, range) else [*names, "last row"][: len(block.rows)]
    labels = [str(label) for label in cells_of(table.row_names)[list(block.rows)]]
    alike = sum(_key(name) == _key(label) for name, label in zip(names, labels, strict=False))
    if len(set(labels)) < len(labels) or 2 * alike > len(names):
        return [*names, *labels[len(names) :]]
    bare = [_NUMBERED.sub(r"\2", label) if _number(label) == str(at) else label for at, label in enumerate(labels, 1)]
    return list(bare if all(bare) and len(set(bare)) == len(bare) else labels)


def _as_triangle(cells: Array) -> Array:
    """With gaps for the zeros that np.tril leaves."""
    cells, upper = np.array(cells, float), ~np.tri(len(cells), dtype=bool)
    for side in (upper, upper.T):
        other = cells[side.T]
        if len(cells) > 2 and not cells[side].any() and other.astype(bool).mean() > 0.5 and (other % 1).any():
            cells[side] = np.nan
    return cells


def _varying(cells: Array) -> list[int]:
    """A constant column has no correlations, and its covariances are zero."""
    filled = np.nan_to_num(cells) != 0
    return np.flatnonzero(filled.any(axis=0) | filled.any(axis=1)).tolist()


def _has_reliabilities(cells: Array, as_in_a_paper: bool) -> bool:
    """Papers put them in brackets, which are read as a minus sign. Bare, they could be variances."""
    diagonal = cells.diagonal()[~np.isnan(cells.diagonal())]
    plausible = len(diagonal) and np.nanmax(np.abs(cells)) <= 1 and np.abs(diagonal).min() >= _LEAST_RELIABILITY
    return bool(plausible and (diagonal < 1 - SLACK).any() and (as_in_a_paper or (diagonal < 0).all()))


def _key(name: Hashable) -> str:
    """R writes "body mass" as body.mass in a header, and 2nd as X2nd."""
    return re.sub(r"^x(?=\d)|[.()-](?!\d)", "", loosely(name))


def _number(label: Hashable) -> str:
    """Papers number the rows, as in "1. Age", and head the columns by those numbers."""
    return found[1] if (found := _NUMBERED.fullmatch(str(label))) else str(label)
