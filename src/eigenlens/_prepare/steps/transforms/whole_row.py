"""Steps that measure each row as a whole. They estimate its gaps first, and pass over a row that has no measure."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, ClassVar, Self

import msgspec
import numpy as np

from eigenlens._core.backend import Array, Matrix, is_sparse, to_host
from eigenlens._core.missing.imputation import Imputer
from eigenlens._core.missing.row_scale import NormalisedRows
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset, take_rows
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.missing_counts import is_finite
from eigenlens._prepare.rows.sampling import quick_sample, sample
from eigenlens._prepare.steps.transforms.base import ValueTransform
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.wording import shown_label

_SAMPLED_CELLS, _FEWEST_SAMPLED_ROWS, _MOST_SAMPLED_ROWS = 50_000, 30, 1000


@dataclass(frozen=True, eq=False)
class WholeRow(ValueTransform):
    """Takes a row x, as `cells` gives it, to a·x + b."""

    stretches: ClassVar[bool] = True  # a is not always 1
    shifts: ClassVar[bool] = False  # b is not always 0
    # What a row is like if the step cannot take it.
    when_undefined: ClassVar[Message]

    usual: NormalisedRows | None = field(default=None, kw_only=True)  # how the training rows came out

    def cells(self, values: Matrix) -> Matrix:
        return values

    @abstractmethod
    def normalised(self, cells: Matrix, /) -> Matrix:
        """From the cells that are present."""

    @abstractmethod
    def undefined(self, values: Matrix) -> Array:
        """(rows,): which have values, but nothing to be measured by."""

    @property
    def ignores_unit(self) -> bool:
        return True

    @property
    def uses_partial_rows(self) -> bool:
        return self.usual is None

    def learned_from(self, rows: Dataset) -> Self:
        if is_sparse(rows.head.values):
            return self
        with np.errstate(all="ignore"):
            cells = np.asarray(self.cells(to_host(_examples(rows).values)), np.float64)
            cells = cells[np.isfinite(self.normalised(cells)).any(axis=1)]
            return replace(self, usual=NormalisedRows.learned_from(cells, self.normalised, self.stretches, self.shifts))

    def changed(self, values: Matrix) -> Matrix:
        cells = self.cells(values)
        changed = self.normalised(cells)
        if self.usual is None or is_sparse(cells) or is_finite(changed):
            return changed
        gappy = np.flatnonzero(np.isnan(cells).any(axis=1) & np.isfinite(changed).any(axis=1))
        whole = self.normalised(self.usual.completed(cells[gappy].astype(np.float64), self.stretches, self.shifts))
        changed[gappy] = np.where(np.isnan(cells[gappy]) | ~np.isfinite(whole), changed[gappy], whole)
        return changed

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        if self.usual is not None and len(self.usual.imputer.centre) != len(columns):
            raise ValueError("the usual rows of a step have other columns")
        return columns

    def apply(self, rows: Dataset) -> Dataset:
        rows = self._checked(rows)
        if not rows.training:
            return replace(rows.then(partial(self._passing_over, False)), missing=rows.missing)
        first = rows.head.take(slice(0, min(len(rows.head), _MOST_SAMPLED_ROWS)))
        if len(first) and self._undefined_rows(first).all():
            self.refuse(first, 0, 0)
        # A cluster's results keep the lengths of their chunks only if no row can go.
        if rows.distributed and not rows.fold(self._has_undefined_rows, operator.or_):
            return replace(rows.then(self._on_table), missing=rows.missing)
        return rows.filtered(partial(self._passing_over, True)).knowing(dropped=True)

    def _undefined_rows(self, table: Table) -> Array:
        with np.errstate(all="ignore"):
            return self.undefined(
                table.values if is_sparse(table.values) and self.keeps_sparse else to_host(table.values)
            )

    def _has_undefined_rows(self, table: Table) -> bool:
        return bool(self._undefined_rows(table).any())

    def _passing_over(self, training: bool, table: Table) -> Table:
        """Such a row is left out of a fit, and is empty among new rows."""
        try:
            return self._on_table(table)
        except DataError:
            if not (undefined := self._undefined_rows(table)).any():
                raise
        done = self._on_table(take_rows(table, np.flatnonzero(~undefined)))
        names = list(map(shown_label, row_labels(table)[undefined]))
        if training:
            template = (
                "Left out {names:the row|the rows} {names:list}, since the step {step} cannot take one that {why}."
            )
        else:
            template = (
                "There is no result for {names:the row|the rows} {names:list}, since the step {step} cannot take one"
                " that {why}."
            )
            done = replace(table, values=_with_empty_rows(done.values, undefined))
        return done.noting("undefined_rows", template, names=names, step=self.spelling, why=self.when_undefined)


class UsualRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rank: Annotated[int, msgspec.Meta(ge=0, le=100)]
    noise: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    numbers: bytes  # little-endian float32: for each column its centre, its scale and its row of the basis

    @classmethod
    def of(cls, usual: NormalisedRows | None) -> UsualRecord | None:
        if usual is None:
            return None
        numbers = np.column_stack([usual.imputer.centre, usual.imputer.scale, usual.imputer.basis])
        return cls(usual.imputer.basis.shape[1], usual.noise, numbers.astype("<f4").tobytes())


def usual_rows(saved: UsualRecord | None) -> NormalisedRows | None:
    if saved is None:
        return None
    numbers = np.frombuffer(saved.numbers, "<f4").reshape(-1, saved.rank + 2).astype(float)
    if not np.isfinite(numbers).all() or (numbers[:, 1] <= 0).any():
        raise ValueError("the usual rows of a step are not valid")
    return NormalisedRows(Imputer(numbers[:, 0], numbers[:, 1], numbers[:, 2:]), saved.noise)


def _examples(rows: Dataset) -> Table:
    """A further pass is made for them only if the fit itself has gaps to estimate."""
    count = int(np.clip(_SAMPLED_CELLS // len(rows.head.names), _FEWEST_SAMPLED_ROWS, _MOST_SAMPLED_ROWS))
    return quick_sample(rows, count) if rows.missing.absent else sample(rows, count)


def _with_empty_rows(values: Matrix, empty: Array) -> Matrix:
    if is_sparse(values):
        from scipy.sparse import csr_array, vstack

        values = vstack([values, csr_array(np.full((1, values.shape[1]), np.nan))], format="csr")
    else:
        values = np.vstack([values, np.full(values.shape[1], np.nan)])
    return values[np.where(empty, values.shape[0] - 1, np.cumsum(~empty) - 1)]
