"""Centring each row on its own mean: standard normal variates for spectra, and log-ratios for compositions."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from eigenlens._core.backend import EPS, Array
from eigenlens._errors import DataError
from eigenlens._prepare.steps.base import Record
from eigenlens._prepare.steps.transforms.base import Learner, Spelling, cell_of, without_row
from eigenlens._prepare.steps.transforms.row_sums import has_values, row_counts, row_sums
from eigenlens._prepare.steps.transforms.whole_row import UsualRecord, WholeRow, usual_rows
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message


@dataclass(frozen=True, eq=False)
class StandardNormalVariate(WholeRow):
    """(x - mean) / deviation along each row, with the divisor p - 1 (Barnes, Dhanoa and Lister, 1989)."""

    names = ("snv",)
    shifts = True
    when_undefined = Message("has one value throughout")

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        spelling.settings("Write snv, with nothing after it.")
        return cls().learned_from

    @property
    def spelling(self) -> str:
        return "snv"

    def undefined(self, values: Array) -> Array:
        return np.isnan(self.normalised(values)).all(axis=1) & has_values(values)

    def normalised(self, values: Array) -> Array:
        counts = row_counts(values)
        means = row_sums(values) / counts
        centred = values - means[:, None]
        present = centred if (counts == values.shape[1]).all() else np.nan_to_num(centred)
        deviations = np.sqrt(np.einsum("ij,ij->i", present, present) / (counts - 1))
        # A flat row keeps a trace of rounding, which must not be stretched into a spectrum.
        centred /= np.where(deviations > 8 * EPS * np.abs(means), deviations, np.nan)[:, None]
        return centred

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        raise DataError(
            f"{table.place(row)} has one value throughout, so snv has no deviation to divide it by.\n"
            + without_row(table, row)
        )

    def describe(self) -> Message:
        return Message("Each observation was brought to mean 0 and standard deviation 1 (standard normal variate).")

    def record(self) -> SnvRecord:
        return SnvRecord(UsualRecord.of(self.usual))


@dataclass(frozen=True, eq=False)
class CentredLogRatio(WholeRow):
    """The log of each part over the row's geometric mean (Aitchison, 1982)."""

    names = ("clr",)
    stretches, shifts = False, True
    when_undefined = Message("is zero throughout")

    offset: float = 0.0

    @classmethod
    def planned(cls, spelling: Spelling) -> Learner:
        (offset,) = spelling.settings("Write clr, or clr:1 to add 1 first.", 0.0)
        return cls(offset).learned_from

    @property
    def spelling(self) -> str:
        return f"clr:{self.offset:.15g}" if self.offset else "clr"

    @property
    def ignores_unit(self) -> bool:
        return not self.offset

    def cells(self, values: Array) -> Array:
        logs = np.log(np.add(values, self.offset, dtype=np.float64))
        logs[np.isinf(logs)] = np.nan  # so that only the cell at fault is lost, and not its whole row
        return logs

    def undefined(self, values: Array) -> Array:
        return ~np.nan_to_num(values + self.offset).any(axis=1) & has_values(values)

    def normalised(self, logs: Array) -> Array:
        return logs - (row_sums(logs) / row_counts(logs))[:, None]

    def refuse(self, table: Table, row: int, column: int) -> NoReturn:
        raise DataError(
            f"{table.place(row, table.names[column])} is {cell_of(table, row, column):g}, and a log-ratio needs values"
            f" above zero.\nFit with {option('steps', 'clr:1')}, or another offset that suits the units, to add it to"
            " every cell first."
        )

    def describe(self) -> Message:
        if not self.offset:
            return Message("Each observation was transformed to centred log-ratios.")
        template = "Each observation was transformed to centred log-ratios, after adding {offset:g} to every value."
        return Message(template, offset=self.offset)

    def record(self) -> ClrRecord:
        return ClrRecord(self.offset, UsualRecord.of(self.usual))


class SnvRecord(Record, frozen=True, tag="snv"):
    usual: UsualRecord | None = None

    def step(self) -> StandardNormalVariate:
        return StandardNormalVariate(usual=usual_rows(self.usual))


class ClrRecord(Record, frozen=True, tag="clr"):
    offset: float
    usual: UsualRecord | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.offset):
            raise ValueError("the offset of clr is not finite")

    def step(self) -> CentredLogRatio:
        return CentredLogRatio(self.offset, usual=usual_rows(self.usual))
