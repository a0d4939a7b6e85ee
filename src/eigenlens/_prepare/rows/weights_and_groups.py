"""Weights and groups that are given as one value for each row, and the checks on weights."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.loading import loaded
from eigenlens._table.table import Table, as_labels
from eigenlens._text.advice import option
from eigenlens._text.wording import counted, in_sentence

Attach = Callable[[Table, Array], Table]

# The bits of a float64 above these are its exponent and three more, which makes eight bins to a doubling.
_BITS_WITHIN_BIN = 49


def is_by_row(argument: Any) -> bool:
    return bool(getattr(argument, "shape", ())) or (isinstance(argument, Iterable) and not isinstance(argument, str))


def names_columns(groups: Any, head: Table) -> bool:
    """Whether `groups` lists columns, and not a group for each row."""
    if not isinstance(groups, list | tuple):
        return False
    return len(groups) < 3 or (len(set(map(str, groups))) == len(groups) and len(groups) <= len(head.all_names))


def with_weights(rows: Dataset, given: Any) -> Dataset:
    return _attached(rows, given, "weights", _attach_weights)


def with_groups(rows: Dataset, name: Hashable, given: Any, argument: str = "groups") -> Dataset:
    return _attached(rows, given, argument, partial(_attach_groups, name))


@dataclass(frozen=True)
class WeightTotals:
    total: float = 0.0
    count: int = 0
    fractional: bool = False
    # By the lower edge of a narrow bin: the sum of its weights and of their squares, in units of that edge.
    bins: Mapping[float, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, weights: Array) -> WeightTotals:
        positive = weights[weights > np.finfo(float).tiny].astype(np.float64)
        codes = positive.view(np.int64) >> _BITS_WITHIN_BIN
        ratios, first = positive / (codes << _BITS_WITHIN_BIN).view(np.float64), int(codes.min(initial=1 << 20))
        sums = np.column_stack([np.bincount(codes - first, ratios), np.bincount(codes - first, ratios**2)])
        used = np.flatnonzero(sums[:, 0])
        bins = dict(zip(((used + first) << _BITS_WITHIN_BIN).view(np.float64).tolist(), sums[used], strict=True))
        return cls(float(weights.sum()), len(weights), bool((np.floor(weights) != weights).any()), bins)

    def merge(self, other: WeightTotals) -> WeightTotals:
        bins = {**self.bins, **{edge: sums + self.bins.get(edge, 0.0) for edge, sums in other.bins.items()}}
        fractional = self.fractional or other.fractional
        return WeightTotals(self.total + other.total, self.count + other.count, fractional, bins)

    @property
    def factor(self) -> float:
        """Whole numbers count rows. Other weights are brought to mean 1."""
        return self.count / self.total if self.fractional else 1.0

    def applied_to(self, rows: Dataset, relative: bool) -> Dataset:
        """`relative` says that even whole weights are no repeats."""
        if not self.bins or not (relative or self.fractional):
            return replace(rows, weight_factor=1.0, weight_spectrum=None)
        edges = sorted(self.bins)
        sums, squares = np.array([self.bins[edge] for edge in edges]).T
        spectrum = RowSpectrum.of(edges * (squares / sums), sums**2 / squares)
        return replace(rows, weight_factor=self.count / self.total, weight_spectrum=spectrum)


def weight_totals(rows: Dataset) -> WeightTotals:
    """Raises for a weight that is not valid."""
    return WeightTotals() if rows.head.weights is None else rows.fold(_checked_totals, WeightTotals.merge, split=False)


def _attached(rows: Dataset, given: Any, argument: str, attach: Attach) -> Dataset:
    if rows.source.distributed:
        return replace(rows, source=rows.source.with_cells(given, attach))  # type: ignore[attr-defined]
    rows = loaded(rows, "Passing weights or groups as an array")
    return rows.then(lambda table: attach(table, _in_row_order(table, given, argument)), copies=False)


def _attach_weights(table: Table, cells: Array) -> Table:
    if cells.dtype.kind not in "biuf":
        raise DataError("weights must be numbers, or the name of a column.")
    return replace(table, weights=cells.astype(np.float64))


def _attach_groups(name: Hashable, table: Table, cells: Array) -> Table:
    import pandas as pd

    return replace(table, others={**table.others, name: np.where(pd.isna(cells), None, as_labels(cells))})  # type: ignore[call-overload]


def _in_row_order(table: Table, given: Any, argument: str) -> Array:
    if hasattr(given, "reindex") and given.index.is_unique and len(given) == len(table):
        if table.labels is not None and given.index.isin(table.labels).all():
            given = given.reindex(table.labels)
        elif table.labels is None and not isinstance(table.names, range) and _is_shuffled(given.index):
            raise DataError(
                f"{option(argument)} is a Series in another order than the rows.\nPass its sort_index() or to_numpy()."
            )
    if np.ma.is_masked(given):
        raise DataError(f"{option(argument)} has masked values. Give one for every row.")
    try:
        cells = np.asarray(to_host(given) if hasattr(given, "device") else given)
    except ValueError:
        raise DataError(f"{option(argument)} takes one value a row, or a column name.") from None
    if cells.shape != (len(table),):
        raise DataError(
            f"{option(argument)} has the shape {cells.shape}, but {in_sentence(table.origin)} has"
            f" {counted(len(table), 'row')}. Give one value a row, or a column name."
        )
    return cells


def _is_shuffled(index: Any) -> bool:
    return not index.is_monotonic_increasing and bool(index.isin(range(len(index))).all())


def _checked_totals(table: Table) -> WeightTotals:
    weights = table.weights
    assert weights is not None
    invalid = ~(np.isfinite(weights) & (weights >= 0))
    if invalid.any() and (invalid := invalid & ~np.isnan(to_host(table.values)).all(axis=1)).any():
        row = int(invalid.argmax())
        raise DataError(
            f"{table.place(row)}: the weight is {'empty' if np.isnan(weights[row]) else weights[row]}.\nWeights must be"
            " finite and not negative."
        )
    return WeightTotals.of(weights[np.isfinite(weights)])
