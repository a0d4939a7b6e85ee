"""A robust fit: the rows outside the bulk get a weight of zero, and the exact solver does the rest."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._core.robust.robpca import RobpcaRule, robpca
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._model.state import RobustResult
from eigenlens._prepare.rows.dataset import Dataset, pieces, weights_of
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.sampling import sample
from eigenlens._prepare.rows.solver_blocks import within_solvers_reach
from eigenlens._prepare.rows.weights_and_groups import WeightTotals
from eigenlens._table.table import Table
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, note_of
from eigenlens._text.wording import shown_label

_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 4_000_000, 400, 3000
_NAMED_ROWS = 15
# From this share of the rows, more may be faulty than the method can withstand.
_NEAR_BREAKDOWN = 0.22


def with_outliers_set_aside(rows: Dataset, request: SolverOptions) -> tuple[Dataset, RobustResult]:
    """The weights of `rows` have been checked, and their gaps counted."""
    most = int(np.clip(_SAMPLED_CELLS // len(rows.head.names), _FEWEST_SAMPLED, _MOST_SAMPLED))
    some = sample(rows, most)
    bulk = robpca(some.values[weights_of(some, 1.0) > 0], request, has_gaps=not rows.missing.absent)
    tally = rows.fold(partial(_Tally.of, bulk, bool(rows.source.paths)), _Tally.merge)
    trusting = replace(
        tally.trusted.applied_to(rows.then(partial(_reweighted, bulk), copies=False), rows.weight_spectrum is not None),
        missing=rows.missing,
        notes=(*rows.notes, _note(tally, len(some) if len(some) == most else None)),
    )
    # A weight that is worked out on each pass would keep the solvers for wide data from reaching the cells.
    return within_solvers_reach(trusting), RobustResult(
        tally.set_aside, bulk.fitted.kept, weighted=some.weights is not None
    )


def _reweighted(bulk: RobpcaRule, table: Table) -> Table:
    trusted = np.concatenate([bulk.holds(piece.values) for piece in pieces(table)])
    return replace(table, weights=weights_of(table, 1.0) * trusted)


@dataclass(frozen=True)
class _Tally:
    trusted: WeightTotals
    set_aside: int
    labels: tuple[Any, ...]  # of the first rows that were set aside

    @classmethod
    def of(cls, bulk: RobpcaRule, from_file: bool, table: Table) -> _Tally:
        weights = weights_of(table, 1.0)
        outside = ~bulk.holds(table.values) & (weights > 0)
        labels = tuple(row_labels(table, from_file)[outside][:_NAMED_ROWS])
        return cls(WeightTotals.of(weights[~outside]), int(outside.sum()), labels)

    def merge(self, other: _Tally) -> _Tally:
        labels = (*self.labels, *other.labels)[:_NAMED_ROWS]
        return _Tally(self.trusted.merge(other.trusted), self.set_aside + other.set_aside, labels)


def _note(tally: _Tally, sampled: int | None) -> Note:
    count, total = tally.set_aside, tally.set_aside + tally.trusted.count
    if not count:
        return Note("robust", "The robust fit trusted every row, and so equals the plain one.")
    found = Message(
        "The robust fit set aside {count:# row|# rows} ({share:percent}).", count=count, share=count / total
    )
    if count <= _NAMED_ROWS:
        found = Message(
            "The robust fit set aside {rows:# row|# rows}: {rows:full list}.", rows=list(map(shown_label, tally.labels))
        )
    scored = Message(
        "{count:It is|They are} still scored and screened, but {count:has|have} no part in the means, components or"
        " tests.",
        count=count,
    )
    basis = Message("The bulk was found on a sample of {rows:count}, and every row was judged by it.", rows=sampled)
    strained = Message("The method withstands up to a quarter, so check whether the rows are of two kinds.")
    return note_of(
        "robust",
        sentences(
            found,
            scored,
            basis if sampled and sampled < total else None,
            strained if count > _NEAR_BREAKDOWN * total else None,
        ),
    )
