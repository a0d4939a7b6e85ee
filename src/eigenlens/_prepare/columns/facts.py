"""What each column of a table holds, gathered in one pass."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, is_sparse, to_host
from eigenlens._errors import Fault
from eigenlens._table.table import Table
from eigenlens._text.wording import shown_label

MOST_LEVELS = 1000


@dataclass(frozen=True)
class _Texts:
    gaps: int
    levels: dict[str, None]  # the first ones
    ends: tuple[str, str] | None  # the first and last cells

    @classmethod
    def of(cls, cells: Array) -> _Texts:
        import pandas as pd

        filled = pd.Series(cells).dropna()
        ends = (shown_label(filled.iloc[0]), shown_label(filled.iloc[-1])) if len(filled) else None
        return cls(len(cells) - len(filled), dict.fromkeys(map(shown_label, filled.unique()[: MOST_LEVELS + 1])), ends)

    def merge(self, later: _Texts) -> _Texts:
        ends = (self.ends[0], later.ends[1]) if self.ends and later.ends else self.ends or later.ends
        return _Texts(self.gaps + later.gaps, dict.fromkeys(islice(self.levels | later.levels, MOST_LEVELS + 1)), ends)


@dataclass(frozen=True)
class ColumnFacts:
    n_rows: int
    lines: tuple[int, int] | None
    gaps: Array  # by numeric column, as are the next three
    least: Array
    most: Array
    fractional: Array
    texts: dict[Hashable, _Texts]
    faults: dict[Hashable, Fault]

    @classmethod
    def of(cls, table: Table) -> ColumnFacts:
        lines = (int(table.line_numbers[0]), int(table.line_numbers[-1])) if len(table) else None
        texts = {name: _Texts.of(cells) for name, cells in table.others.items()}
        gaps, least, most, fractional = (
            _about_sparse(table.values) if is_sparse(table.values) else _about_dense(to_host(table.values))
        )
        return cls(len(table), lines, gaps, least, most, fractional, texts, dict(table.findings.faults))

    def merge(self, later: ColumnFacts) -> ColumnFacts:
        return ColumnFacts(
            self.n_rows + later.n_rows,
            (self.lines[0], later.lines[1]) if self.lines and later.lines else self.lines or later.lines,
            self.gaps + later.gaps,
            np.minimum(self.least, later.least),
            np.maximum(self.most, later.most),
            self.fractional | later.fractional,
            {name: texts.merge(later.texts[name]) for name, texts in self.texts.items()},
            later.faults | self.faults,
        )


def _about_dense(values: Array) -> tuple[Any, ...]:
    if values.dtype.kind != "f":
        values = values.astype(np.float32 if values.itemsize < 4 else np.float64)
    gaps = np.isnan(values)
    least, most = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return gaps.sum(axis=0), least, most, (values > np.floor(values)).any(axis=0)


def _about_sparse(values: Any) -> tuple[Any, ...]:
    width = values.shape[1]
    fractional = np.bincount(values.indices[values.data > np.floor(values.data)], minlength=width) > 0
    least, most = (extremes.toarray().ravel() for extremes in (values.min(axis=0), values.max(axis=0)))
    return np.zeros(width, int), least, most, fractional
