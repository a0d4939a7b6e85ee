"""Noticing data that would be better analysed after a step. Only the first rows and columns are looked at."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core.backend import Array, is_host, is_sparse
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.row_sums import row_sums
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


def step_advice(recipe: Recipe, rows: Dataset) -> Iterator[Note]:
    if recipe.changes or recipe.transforms or recipe.image_shape or not is_host(rows.head.values):
        return
    corner = rows.corner(_ROWS, _COLUMNS)
    # Bytes are pixels or quantised vectors.
    if corner.dtype.itemsize > 1 and len(corner):
        counts = [] if recipe.roles.categorical else _counts(rows, corner)
        yield from counts or _skewed(recipe, corner.astype(np.float64, copy=False), rows.n_rows)


def _counts(rows: Dataset, corner: Array) -> list[Note]:
    head = rows.head
    if len(head.names) < _FEWEST_COUNT_COLUMNS or not _are_whole(corner[0]):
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
        " measure only their size. --step total:10000 --step log:1 evens them out; for sequencing depth, use --step"
        " size-factors --step log2:1.",
        least=totals.min(),
        most=totals.max(),
    )
    return [note]


def _are_whole(cells: Array) -> bool:
    return not ((cells < 0) | (cells % 1 > 0)).any()


def _skewed(recipe: Recipe, corner: Array, n_rows: int) -> list[Note]:
    if len(corner) < _FEWEST_ROWS:
        return []
    lowest = np.fmin.reduce(corner)
    positive = np.flatnonzero(lowest >= 0)
    if not len(positive):
        return []
    skews = _skewness(corner[:, positive])
    strong = positive[skews > _STRONG_SKEW]
    offset = float((lowest[strong] == 0).any())
    helped = strong[np.abs(_skewness(np.log(corner[:, strong] + offset))) < _SKEW_LEFT * skews[skews > _STRONG_SKEW]]
    if not len(helped):
        return []
    names, step = [recipe.columns[at] for at in helped.tolist()], "log:1" if offset else "log"
    all_positive = len(positive) == corner.shape[1] and (offset or lowest.all())
    if len(helped) > _MOST_NAMED and not all_positive:
        step += "@COLUMNS"
    elif len(helped) <= _MOST_NAMED and len(helped) < len(recipe.columns):
        step += "@" + ",".join(map(str, names))
    note = Note(
        "skewed_columns",
        "{names:list} {names:is|are} strongly skewed{where}, so a few large values weigh most. --step {step:word}"
        " analyses {names:its log|their logs} instead.",
        names=[name if isinstance(name, str) else Message("column {name}", name=name) for name in names],
        where=_judged_part(corner, n_rows, len(recipe.columns)),
        step=step,
    )
    return [note]


def _judged_part(corner: Array, n_rows: int, width: int) -> Message:
    if corner.shape[1] < width:
        return Message(
            " among the first {rows:count} rows and {columns} columns", rows=len(corner), columns=corner.shape[1]
        )
    return Message(" in the first {rows:count} rows" if len(corner) < n_rows else "", rows=len(corner))


def _skewness(columns: Array) -> Array:
    """Of the cells that are present; 0 for a constant column."""
    present = ~np.isnan(columns)
    counts = np.maximum(present.sum(axis=0), 1)
    with np.errstate(all="ignore"):
        centred = np.where(present, columns - np.nansum(columns, axis=0) / counts, 0.0)
        squares = centred * centred
        skews = (squares * centred).sum(axis=0) / counts / (squares.sum(axis=0) / counts) ** 1.5
    return np.where(np.isfinite(skews), skews, 0.0)
