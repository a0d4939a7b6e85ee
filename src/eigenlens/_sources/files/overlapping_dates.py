"""Dated files whose periods overlap, as two downloads of one series do."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from eigenlens._table.table import Array, Table

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # an odd number, as in Fibonacci hashing


class Overlap:
    """Remembers a hash of each earlier row's date, and of the whole row."""

    def __init__(self, date: Hashable) -> None:
        self._date = date
        self._earlier: list[tuple[Array, Array]] = []  # runs of both hashes, each sorted
        self._current: list[tuple[Array, Array]] = []

    def end_file(self) -> None:
        runs, self._current = self._current, []
        # Merging only runs of a like length keeps many files from costing their count squared.
        while runs and self._earlier and len(self._earlier[-1][0]) <= 2 * sum(len(dates) for dates, _ in runs):
            runs.append(self._earlier.pop())
        self._earlier += [_merged(runs)] if runs else []

    def without_repeats(self, table: Table) -> Table:
        """Files about different places share their dates too, but agree only in a few common rows, such as zeros."""
        if self._date in table.findings.faults or not isinstance(table.values, np.ndarray):
            return table
        cells, offsets = table.column(self._date), table.findings.utc_offsets.get(self._date)
        dates = _hashed(cells if offsets is None else cells - offsets)
        numbers = _hashed(table.values[:, [name != self._date for name in table.names]])
        contents = numbers @ np.cumprod(np.full(numbers.shape[1], _MIXER))
        for name, cells in table.others.items():
            contents = contents if name == self._date else contents * _MIXER + _hashed(cells)
        rows = contents * _MIXER + dates
        self._current.append((dates, rows))
        if not self._earlier:
            return table
        shared = np.any([_among(dates, known) for known, _ in self._earlier], axis=0)
        if not shared.any():
            return table
        repeated = np.any([_among(rows, known) for _, known in self._earlier], axis=0)
        if len(np.unique(contents[repeated])) <= (shared & ~repeated).sum():
            return table
        template = "{origin} overlaps an earlier file, and the rows that are in both count once."
        kept = table.take(np.flatnonzero(~repeated)).noting("overlap", template, origin=table.origin)
        if (revised := np.flatnonzero(shared & ~repeated)).size:
            template = "{place} has the date of a row in an earlier file, with other values. Both are kept."
            return kept.noting("revised_rows", template, place=table.place(int(revised[0])))
        return kept


def _hashed(cells: Array) -> Array:
    """Equal cells get equal hashes, within one process."""
    if cells.dtype.kind == "O":
        bits = np.fromiter((hash(str(cell)) for cell in cells.tolist()), np.int64, len(cells))
    elif cells.dtype.kind == "M":
        bits = cells.astype("M8[ns]")
    else:
        bits = np.where(np.isnan(cells), np.inf, cells.astype(np.float64) + 0.0)
    mixed = bits.view(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 32)) * _MIXER
    return mixed ^ (mixed >> 32)


def _merged(hashes: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    dates, rows = (np.sort(np.concatenate(parts), kind="stable") for parts in zip(*hashes, strict=True))
    return dates, rows


def _among(hashes: Array, known: Array) -> Array:
    if not len(known):
        return np.zeros(len(hashes), bool)
    return known[np.minimum(np.searchsorted(known, hashes), len(known) - 1)] == hashes
