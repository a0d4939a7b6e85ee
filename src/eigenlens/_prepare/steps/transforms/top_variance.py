"""Keeping the columns of most variance."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import msgspec
import numpy as np

from eigenlens._core.backend import Array, is_sparse, to_host
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._prepare.rows.missing_counts import usable_rows
from eigenlens._prepare.rows.take_columns import with_columns
from eigenlens._prepare.steps.base import Constants, Record, Undo, unchanged
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, Transform, with_cells
from eigenlens._table.table import Table
from eigenlens._text.messages import Message


@dataclass(frozen=True)
class Top(Transform):
    names = ("top",)
    learns_from_rows = True

    count: int  # as asked for
    positions: tuple[int, ...]  # in the columns' own order
    out_of: int

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        usage = "Write top:N, with a count from 1, such as top:500."
        (count,) = spelling.settings(usage, None, whole=True)
        if count < 1:
            spelling.refuse(usage)
        return partial(cls._learned_from, int(count))

    @classmethod
    def _learned_from(cls, count: int, rows: Dataset) -> Top:
        variances = rows.fold(_Spreads.of, _Spreads.merge, split=not is_sparse(rows.head.values)).variances
        kept = np.sort(np.argsort(-variances, kind="stable")[:count])
        return cls(count, tuple(kept.tolist()), len(variances))

    @property
    def spelling(self) -> str:
        return f"top:{self.count}"

    def apply(self, rows: Dataset) -> Dataset:
        if len(self.positions) == self.out_of:
            template = "The step {step} keeps every column, since there are only {count:count}."
            return (
                rows.noting("top_keeps_all", template, step=self.spelling, count=self.out_of) if rows.training else rows
            )
        narrowed = with_columns(rows, self.positions, self.columns_after(rows.head.names))
        if rows.missing.absent or not rows.training:
            return narrowed
        return narrowed.filtered(partial(usable_rows, missing="impute")).knowing(dropped=True)

    def on_array(self, values: Array) -> Array:
        return values[..., self.positions]

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        if len(columns) != self.out_of:
            raise ValueError("top expects another count of columns")
        return columns if len(self.positions) == self.out_of else [columns[at] for at in self.positions]

    def undoing(self, columns: Sequence[Hashable]) -> Undo:
        return unchanged

    def weights_before(self, weights: Array) -> Array:
        before = np.zeros((self.out_of, weights.shape[1]))
        before[list(self.positions)] = weights
        return before

    def constants_before(self, constants: Constants) -> Constants:
        return constants

    def describe(self) -> Message | None:
        if len(self.positions) == self.out_of:
            return None
        template = "Of {out_of:count} variables, the {count:count} of greatest variance {count:was|were} then kept."
        return Message(template, out_of=self.out_of, count=len(self.positions))

    def record(self) -> TopRecord:
        return TopRecord(self.count, self.positions, self.out_of)


class TopRecord(Record, frozen=True, tag="top"):
    count: int
    positions: tuple[Annotated[int, msgspec.Meta(ge=0)], ...]
    out_of: int

    def step(self) -> Top:
        return Top(self.count, self.positions, self.out_of)


@dataclass(frozen=True)
class _Spreads:
    """By column, of the cells that are present. `Moments` has one count for all columns, and so cannot hold gaps."""

    rows: Array
    weight: Array
    mean: Array
    squares: Array  # about the mean

    @classmethod
    def of(cls, table: Table) -> _Spreads:
        weights, width = weights_of(table, 1.0), len(table.names)
        if is_sparse(table.values):
            matrix, weight = table.values, np.full(width, weights.sum())
            mean = _ratio(matrix.T @ weights, weight)
            squares = with_cells(matrix, np.square(matrix.data, dtype=np.float64)).T @ weights - weight * mean**2
            return cls(np.full(width, float(np.count_nonzero(weights))), weight, mean, squares)
        values = np.asarray(to_host(table.values), dtype=np.float64)
        present = ~np.isnan(values)
        weight = weights @ present
        mean = _ratio(weights @ np.where(present, values, 0.0), weight)
        return cls(
            (weights > 0) @ present.astype(float), weight, mean, weights @ np.where(present, values - mean, 0.0) ** 2
        )

    def merge(self, other: _Spreads) -> _Spreads:
        weight, gap = self.weight + other.weight, other.mean - self.mean
        share = _ratio(other.weight, weight)
        squares = self.squares + other.squares + gap**2 * self.weight * share
        return _Spreads(self.rows + other.rows, weight, self.mean + gap * share, squares)

    @property
    def variances(self) -> Array:
        return _ratio(self.squares * self.rows, self.weight * (self.rows - 1))


def _ratio(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
