"""DESeq2's correction for sequencing depth (Anders and Huber, 2010)."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, NoReturn

import msgspec
import numpy as np

from eigenlens._core.backend import Array, Matrix, to_host
from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._prepare.steps.base import Record
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, without_row
from eigenlens._prepare.steps.transforms.normalise_rows import RowDivision
from eigenlens._prepare.steps.transforms.row_sums import has_values
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message


@dataclass(frozen=True, eq=False)
class SizeFactors(RowDivision):
    """Divides a row by the median of its ratios to the training rows' geometric means."""

    names = ("size-factors",)
    learns_from_rows = True
    when_undefined = Message("has no count in the columns that are compared")

    references: Array  # positions of the columns that were above zero in every training row
    log_means: Array  # of those columns

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        spelling.settings("Write size-factors, with nothing after it.")
        return cls._learned_from

    @classmethod
    def _learned_from(cls, rows: Dataset) -> SizeFactors:
        sums, weights = rows.fold(_log_sums, operator.add)
        references = np.flatnonzero(np.isfinite(sums) & (weights > 0))
        if not len(references):
            raise DataError(
                f"{rows.head.origin}: every column has a zero in some row, so size-factors has no geometric mean to"
                f" compare rows with.\nUse {option('steps', 'total:10000')} instead."
            )
        return cls(references, sums[references] / weights[references])

    @property
    def spelling(self) -> str:
        return "size-factors"

    def divisors(self, values: Matrix) -> Array:
        ratios = np.log(to_host(values[:, self.references]), dtype=np.float64) - self.log_means
        usable = np.isfinite(ratios)
        if usable.all():
            return np.exp(np.median(ratios, axis=1))
        return np.exp(
            [np.median(row[known]) if known.any() else np.nan for row, known in zip(ratios, usable, strict=True)]
        )

    @property
    def uses_partial_rows(self) -> bool:
        return False  # any of the ratios estimate their median

    def undefined(self, values: Matrix) -> Array:
        return np.isnan(self.divisors(values)) & has_values(values)

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        raise DataError(
            f"{table.place(row)} has no count above zero in the columns that size-factors compares.\n"
            + without_row(table, row)
        )

    def columns_after(self, columns: Sequence[Hashable]) -> Sequence[Hashable]:
        if self.references.max() >= len(columns):
            raise ValueError("size-factors refers to a column that is not there")
        return columns

    def describe(self) -> Message:
        return Message(
            "Each observation was divided by its median-of-ratios size factor (Anders and Huber, 2010), computed from"
            " the {count:# variable|# variables} without a zero.",
            count=len(self.references),
        )

    def record(self) -> SizeFactorsRecord:
        return SizeFactorsRecord(self.references.tolist(), self.log_means.tolist())


class SizeFactorsRecord(Record, frozen=True, tag="size-factors"):
    positions: Annotated[list[Annotated[int, msgspec.Meta(ge=0)]], msgspec.Meta(min_length=1)]
    log_means: list[float]

    def __post_init__(self) -> None:
        if len(self.positions) != len(self.log_means) or not np.isfinite(self.log_means).all():
            raise ValueError("the means of size-factors are not valid")

    def step(self) -> SizeFactors:
        return SizeFactors(np.array(self.positions), np.array(self.log_means))


def _log_sums(table: Table) -> Array:
    """By column: the weighted sum of the logs that are present, which a zero makes infinite, and their weight."""
    values, weights = to_host(table.values), weights_of(table, 1.0)
    if (negative := values < 0).any():
        row, column = divmod(int(negative.argmax()), negative.shape[1])
        raise DataError(
            f"{table.place(row, table.names[column])} is {values[row, column]:g}, and size-factors needs counts, which"
            " are never negative.\nPass the raw counts, and list size-factors before any log."
        )
    values, weights = values[weights > 0], weights[weights > 0]
    present = ~np.isnan(values)
    with np.errstate(divide="ignore"):
        logs = np.where(present, np.log(values, dtype=np.float64), 0.0)
    return np.stack([(logs * weights[:, None]).sum(axis=0), weights @ present])
