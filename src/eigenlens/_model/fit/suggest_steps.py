"""Noticing data that would be better analysed after a step. Only the first rows and columns are looked at."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core.backend import Array, is_host, is_sparse
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.solver_blocks import corner
from eigenlens._prepare.steps.transforms.row_sums import row_sums
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

_ROWS, _COLUMNS, _FEWEST_ROWS = 1000, 100, 20
# A normal sample of 20 rows almost never has this skewness.
_STRONG_SKEW = 1.5
# The log must remove most of it. One far row in an ordinary column is skewed on any scale.
_SKEW_LEFT = 0.4
_MOST_NAMED = 6
# Counts are many columns of whole numbers, and reach higher than the answers on a rating scale.
_FEWEST_COUNT_COLUMNS, _HIGHEST_RATING = 20, 20
_UNLIKE_TOTALS = 2
_CELLS_TOTALLED = 1 << 20


def step_advice(recipe: Recipe, layout: ColumnLayout, rows: Dataset) -> Iterator[Note]:
    if recipe.changes or recipe.transforms or not is_host(rows.head.values):
        return
    first_cells = corner(rows, _ROWS, _COLUMNS)
    # Bytes are pixels or quantised vectors.
    if first_cells.dtype.itemsize > 1 and len(first_cells):
        counts = [] if layout.categories else _counts(rows, first_cells)
        yield from counts or _skewed(layout, first_cells.astype(np.float64, copy=False), rows.n_rows)


def _counts(rows: Dataset, first_cells: Array) -> list[Note]:
    head = rows.head
    if len(head.names) < _FEWEST_COUNT_COLUMNS or not _are_whole(first_cells[0]):
        return []
    values = head.values[: min(len(head), _ROWS, max(_CELLS_TOTALLED // len(head.names), _FEWEST_ROWS)), :]
    cells = values.data if is_sparse(values) else np.nan_to_num(values)
    if not _are_whole(cells) or cells.max(initial=0) <= _HIGHEST_RATING:
        return []
    totals = row_sums(values)
    totals, largest_column = totals[totals > 0], row_sums(values.T).max()
    if totals.max() < _UNLIKE_TOTALS * totals.min() or 2 * largest_column > totals.sum():
        return []
    note = Note(
        "unlike_totals",
        "The rows look like counts, with totals as different as {least:rounded} and {most:rounded}, so a component may"
        " measure only their size. `steps=['total:10000', 'log:1']` evens them out; for sequencing depth, use"
        " `steps=['size-factors', 'log2:1']`.",
        least=totals.min(),
        most=totals.max(),
    )
    return [note]


def _are_whole(cells: Array) -> bool:
    return not ((cells < 0) | (cells % 1 > 0)).any()


def _skewed(layout: ColumnLayout, first_cells: Array, n_rows: int) -> list[Note]:
    if len(first_cells) < _FEWEST_ROWS:
        return []
    lowest = np.fmin.reduce(first_cells)
    positive = np.flatnonzero(lowest >= 0)
    if not len(positive):
        return []
    skews = _skewness(first_cells[:, positive])
    strong = positive[skews > _STRONG_SKEW]
    offset = float((lowest[strong] == 0).any())
    helped = strong[
        np.abs(_skewness(np.log(first_cells[:, strong] + offset))) < _SKEW_LEFT * skews[skews > _STRONG_SKEW]
    ]
    if not len(helped):
        return []
    names, step = [layout.names[at] for at in helped.tolist()], "log:1" if offset else "log"
    all_positive = len(positive) == first_cells.shape[1] and (offset or lowest.all())
    if len(helped) > _MOST_NAMED and not all_positive:
        step += "@COLUMNS"
    elif len(helped) <= _MOST_NAMED and len(helped) < len(layout.names):
        step += "@" + ",".join(map(str, names))
    note = Note(
        "skewed_columns",
        "{names:list} {names:is|are} strongly skewed{where}, so a few large values weigh most. {step:option}"
        " analyses {names:its log|their logs} instead.",
        names=list(map(layout.name, helped.tolist())),
        where=_judged_part(first_cells, n_rows, len(layout.names)),
        step={"steps": [step]},
    )
    return [note]


def _judged_part(first_cells: Array, n_rows: int, width: int) -> Message:
    if first_cells.shape[1] < width:
        return Message(
            " among the first {rows:count} rows and {columns} columns",
            rows=len(first_cells),
            columns=first_cells.shape[1],
        )
    return Message(" in the first {rows:count} rows" if len(first_cells) < n_rows else "", rows=len(first_cells))


def _skewness(columns: Array) -> Array:
    """Of the cells that are present; 0 for a constant column."""
    present = ~np.isnan(columns)
    counts = np.maximum(present.sum(axis=0), 1)
    with np.errstate(all="ignore"):
        centred = np.where(present, columns - np.nansum(columns, axis=0) / counts, 0.0)
        squares = centred * centred
        skews = (squares * centred).sum(axis=0) / counts / (squares.sum(axis=0) / counts) ** 1.5
    return np.where(np.isfinite(skews), skews, 0.0)
