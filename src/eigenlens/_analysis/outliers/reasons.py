"""Why a row is an outlier, in its own cells and units. Only measured cells are quoted.

A cell that breaks the pattern is set against what is "expected" from the rest of its row. A cell of a row that is an
extreme case of the pattern is set against its column's "mean".
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.statistics.scaling import dead_spread
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import pieces
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.wording import rounded

_MOST_CELLS = 3
_MOST_CONSTANTS = 20
# A cell is quoted if it gives at least this part of what the first gives to T².
_TELLING_PART = 0.5
# Below these, a difference is rounding.
_SAME_VALUE, _NO_RESIDUAL, _ROUNDING = 1e-6, 1e-6, 1e-13

_EXPECTED = "{column} {found}, expected {other}"
_MEAN = "{column} {found}, mean {other}"
# The mean of logs is not the log of the mean.
_UNDONE_MEAN = "{column} {found}, back-transformed mean {other}"
_UNCENTRED = "{column} {found}, far from {other}"
_CONSTANT = "{column} {found}, was {other} (constant when fitted)"


@dataclass(frozen=True)
class Reasons:
    fitted: Decomposition
    recipe: Recipe
    layout: ColumnLayout
    centred: bool

    def for_row(self, row: Array, estimated: Array, t2_excess: float, q_excess: float, q_limit: float) -> Message:
        """An excess is a statistic over its limit. The cells of the larger come first."""
        broken = self._against_the_rest(row, estimated, q_limit) if q_excess > 1 else {}
        extreme = [at for at in self._extreme(row, estimated) if at not in broken] if t2_excess > 1 else []
        by_q = [self._cell(_EXPECTED, at, row[at], expected) for at, expected in broken.items()]
        against_mean = _MEAN if self.recipe.undo is None else _UNDONE_MEAN
        against_centre = against_mean if self.centred else _UNCENTRED
        by_t2 = [self._cell(against_centre, at, row[at], self.fitted.scaling.centre[at]) for at in extreme]
        cells = by_t2 + by_q if t2_excess > q_excess else by_q + by_t2
        cells += [self._cell(_CONSTANT, at, row[at], self.fitted.scaling.centre[at]) for at in self._moved(row)]
        reason = Message("{cells:clauses}", cells=cells)
        if self.recipe.changes:
            reason = Message("{reason} ({basis})", reason=reason, basis=self.recipe.basis)
        if self.recipe.stays_prepared:
            reason = Message("{reason} (in the prepared units)", reason=reason)
        if estimated.any():
            template = "{reason} ({count:# other cell was|# other cells were} estimated)"
            reason = Message(template, reason=reason, count=int(estimated.sum()))
        return reason

    def moved_constants(self, values: Array) -> Array:
        """(rows, constants). A column that was constant has no weight in T² or Q, so a change is only mentioned."""
        scaling = self.fitted.scaling
        centre = scaling.centre[self._constants]
        allowed = _SAME_VALUE * np.abs(centre) + self._dead_spread
        return np.abs(values[..., self._constants] - centre) > allowed

    def noting_moved_constants(self, table: Table) -> Table:
        if not len(self._constants) or not len(table):
            return table
        # In pieces, since a sparse table may not fit in memory once it is dense.
        by_piece = [self.moved_constants(to_host(piece.values)).any(axis=0) for piece in pieces(table)]
        moved = self._constants[np.any(by_piece, axis=0)]
        if not len(moved):
            return table
        template = (
            "{names:list} {names:was|were} constant when fitted, and {names:has|have} changed. That counts in neither"
            " T² nor Q, so it raises no alarm."
        )
        return table.noting("moved_constants", template, names=[self.recipe.columns[at] for at in moved])

    def _moved(self, row: Array) -> list[int]:
        return self._constants[self.moved_constants(row)].tolist()

    @cached_property
    def _constants(self) -> Array:
        return np.flatnonzero(self.fitted.scaling.spread == 0)[: _MOST_CONSTANTS if self.layout.named else 0]

    @cached_property
    def _dead_spread(self) -> float:
        return dead_spread(self.fitted.scaling.spread) if self.recipe.numbered_columns else 0.0

    @cached_property
    def _vectors(self) -> Array:
        return self.fitted.vectors[:, : min(self.fitted.kept, self.fitted.rank)]

    def _extreme(self, row: Array, estimated: Array) -> list[int]:
        standardised, vectors = self.fitted.scaling.standardise(row), self._vectors
        parts = standardised * (vectors @ (standardised @ vectors / self.fitted.values[: vectors.shape[1]]))
        parts[estimated] = -np.inf
        first, *others = np.argsort(-parts)[:_MOST_CELLS].tolist()
        return [first, *(at for at in others if parts[at] >= _TELLING_PART * parts[first])]

    def _against_the_rest(self, row: Array, estimated: Array, q_limit: float) -> dict[int, float]:
        """Correct the cell that lowers Q most, and go on while the row would still be flagged."""
        scaling, vectors = self.fitted.scaling, self._vectors
        standardised = scaling.standardise(row)
        if np.count_nonzero(~estimated) > vectors.shape[1] and estimated.any():
            # The estimates follow any faulty cell, so the row is judged on the components' measured part alone.
            vectors, standardised = np.linalg.qr(vectors * ~estimated[:, None])[0], standardised * ~estimated
        residual = standardised - vectors @ (standardised @ vectors)
        unexplained = np.maximum(1 - (vectors**2).sum(axis=1), _NO_RESIDUAL)
        excess: dict[int, float] = {}
        while not excess or (len(excess) < _MOST_CELLS and residual @ residual > q_limit):
            column = int(np.where(estimated, -1.0, residual**2 / unexplained).argmax())
            if column in excess:
                break
            excess[column] = residual[column] / unexplained[column]
            residual += excess[column] * (vectors @ vectors[column])
            residual[column] -= excess[column]
        return {column: row[column] - amount * scaling.scale[column] for column, amount in excess.items()}

    def _cell(self, template: str, column: int, found: float, other: float) -> Message:
        if (undo := self.recipe.undo) is not None:
            both = np.zeros((2, len(self.recipe.columns)))
            both[:, column] = found, other
            found, other = undo(both)[:, column]
        if abs(other) < _ROUNDING * abs(found):
            other = 0.0
        digits = _digits_to_tell_apart(found, other)
        return Message(template, column=self._name(column), found=rounded(found, digits), other=rounded(other, digits))

    def _name(self, column: int) -> Message | str:
        name = self.layout.names[column]
        if not self.layout.named:
            return Message("{name}:", name=self.layout.name(column))
        is_number = not isinstance(name, str) or name.replace(".", "", 1).isdecimal()
        return Message("column {name}:", name=name) if is_number else str(name)


def _digits_to_tell_apart(first: float, second: float) -> int:
    """Three, or more beside a large mean."""
    size, difference = max(abs(first), abs(second)), abs(first - second)
    return int(np.clip(2 + np.log10(size / difference), 3, 15)) if difference else 3
