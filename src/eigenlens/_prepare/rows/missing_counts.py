"""Finding and counting gaps, and leaving out the rows that have them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array, Matrix, backend_of, is_host, is_sparse, to_host
from eigenlens._core.blocks import spans
from eigenlens._core.threads import SMALLEST_THREADED, thread_map, thread_spans
from eigenlens._errors import DataError
from eigenlens._table.column_names import original_column
from eigenlens._table.table import Table
from eigenlens._text.advice import option

_CELLS_CHECKED = 1 << 18


@dataclass(frozen=True)
class MissingCounts:
    """Of the rows that are not empty throughout."""

    n_rows: int
    n_empty: int
    n_incomplete: int
    gaps: Array  # by column

    @classmethod
    def of(cls, table: Table) -> MissingCounts:
        width = len(table.names)
        counts = cls(0, 0, 0, np.zeros(width, np.int64))
        if is_finite(table.values):
            return replace(counts, n_rows=len(table))
        refuse_infinity(table)
        for span in spans(len(table), (1 << 22) // width + 1):
            gaps = np.isnan(to_host(table.values[span, :]))
            by_row = gaps.sum(axis=1)
            empty = int((by_row == width).sum())
            counts = counts.merge(
                cls(len(gaps) - empty, empty, int(np.count_nonzero(by_row)) - empty, gaps.sum(axis=0) - empty)
            )
        return counts

    def merge(self, other: MissingCounts) -> MissingCounts:
        return MissingCounts(
            self.n_rows + other.n_rows,
            self.n_empty + other.n_empty,
            self.n_incomplete + other.n_incomplete,
            self.gaps + other.gaps,
        )


@dataclass(frozen=True)
class MissingValues:
    """What is known of those in some rows."""

    absent: bool = False  # there are none
    counts: MissingCounts | None = None
    dropped: bool = False  # rows may have been left out for them

    @property
    def found(self) -> bool:
        """False also where they have not been counted."""
        return not self.absent and self.counts is not None and self.counts.n_incomplete > 0

    def uncounted(self) -> MissingValues:
        return self if self.counts is None else replace(self, counts=None)


def is_finite(values: Matrix) -> bool:
    if not is_host(values):
        backend = backend_of(values)
        with backend.active():
            return bool(backend.xp.all(backend.xp.isfinite(values)))
    cells = values.data if is_sparse(values) else values
    if cells.dtype.kind in "biu":
        return True
    if cells.size < SMALLEST_THREADED:
        return bool(np.isfinite(cells).all())
    lines = cells.T if cells.flags.f_contiguous else cells
    step = _CELLS_CHECKED * len(lines) // lines.size

    def work(share: slice) -> bool:
        return all(np.isfinite(lines[span]).all() for span in spans(share.stop, max(step, 1), share.start))

    return all(thread_map(work, thread_spans(len(lines), lines.size)))


def refuse_infinity(table: Table) -> None:
    if is_sparse(table.values):
        cells = table.values.tocoo()
        at = int(np.argmin(np.isfinite(cells.data)))
        row, name = int(cells.row[at]), table.names[cells.col[at]]
        raise DataError(
            f"{table.place(row, name)} is {cells.data[at]}, and a sparse matrix cannot hold gaps or infinity.\nCorrect"
            " the cell."
        )
    infinite = np.isinf(to_host(table.values))
    if infinite.any():
        row, column = divmod(int(infinite.argmax()), infinite.shape[1])
        raise DataError(
            f"{table.place(row, table.names[column])} is infinite.\nCorrect the cell, or make it a gap.",
            options={"missing_values": ["inf", "-inf"]},
        )


def usable_rows(table: Table, missing: str, in_line: bool = False) -> Table:
    """Without empty rows, and without incomplete ones or with an error for them, as `missing` says.

    `in_line` leaves such rows in their places, empty.
    """
    if is_finite(table.values):
        return table
    refuse_infinity(table)
    table = replace(table, values=to_host(table.values))
    gaps = np.isnan(table.values)
    empty = gaps.all(axis=1)
    if missing == "error" and (gaps := gaps & ~empty[:, None]).any():
        row, column = divmod(int(gaps.argmax()), gaps.shape[1])
        raise DataError(
            f"{table.place(row, original_column(table.names[column]))} is empty.\nPass {option('missing', 'impute')}"
            f" to estimate gaps, or {option('missing', 'drop')} to leave their rows out.",
            options={"missing": "impute"},
        )
    dropped = gaps.any(axis=1) if missing == "drop" else empty
    if not dropped.any():
        return table
    return (
        replace(table, values=np.where(dropped[:, None], np.nan, table.values))
        if in_line
        else table.take(np.flatnonzero(~dropped))
    )


def without_empty_rows(table: Table) -> Table:
    if not is_sparse(table.values):
        return usable_rows(table, "impute")
    return table if is_finite(table.values) else table.take(np.flatnonzero(~np.isnan(table.values.sum(axis=1))))
