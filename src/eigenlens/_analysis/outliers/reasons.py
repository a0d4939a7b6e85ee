"""Why a row is an outlier, in its own cells and units. Only measured cells are quoted.

A cell that breaks the pattern is set against what is "expected" from the rest of its row. A cell of a row that is an
extreme case of the pattern is set against its column's "mean".
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.limits.cell_faults import CellJudge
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
_SAME_VALUE, _ROUNDING = 1e-6, 1e-13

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

    def for_row(self, row: Array, estimated: Array, weight: float, t2_excess: float, q_excess: float) -> Message:
        """An excess is a statistic over its limit. `weight` is the row's in the fit."""
        cells = self._at_fault(row, estimated, weight, t2_excess, q_excess) if max(t2_excess, q_excess) > 1 else []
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

    @cached_property
    def _judge(self) -> CellJudge:
        return CellJudge(self.fitted)

    def _at_fault(
        self, row: Array, estimated: Array, weight: float, t2_excess: float, q_excess: float
    ) -> list[Message]:
        """First the cells that the rest of the row cannot explain, and then those that still make it extreme."""
        scaling = self.fitted.scaling
        standardised = scaling.standardise(row)
        found = self._judge.faults(standardised, estimated, weight, _MOST_CELLS)

        def against_the_rest(cells: dict[int, float]) -> list[Message]:
            return [self._cell(_EXPECTED, at, row[at], row[at] - by * scaling.scale[at]) for at, by in cells.items()]

        if t2_excess > 1 and not found.sure:
            return self._extreme(row, standardised, estimated)
        cells = against_the_rest(found.cells)
        if not found.sure:
            return [Message("{cells:clauses} (no one cell explains the row)", cells=cells)] if cells else []
        if found.rivals:
            rivals = [Message("or {cell}", cell=cell) for cell in against_the_rest(found.rivals)]
            cells[0] = Message("{cells:clauses} (the fault cannot be placed)", cells=[cells[0], *rivals])
        if t2_excess > 1 and t2_excess * self._t2(found.corrected) > self._t2(standardised):
            quoted = np.isin(np.arange(len(row)), [*found.cells, *found.rivals])
            cells += self._extreme(row, found.corrected, estimated | quoted)
        return cells

    def _t2(self, standardised: Array) -> float:
        return float(((standardised @ self._vectors) ** 2 / self.fitted.values[: self._vectors.shape[1]]).sum())

    def _extreme(self, row: Array, standardised: Array, passed_over: Array) -> list[Message]:
        vectors = self._vectors
        parts = standardised * (vectors @ (standardised @ vectors / self.fitted.values[: vectors.shape[1]]))
        order = [
            at for at in np.argsort(np.where(passed_over, np.inf, -parts))[:_MOST_CELLS].tolist() if not passed_over[at]
        ]
        template = (_MEAN if self.recipe.undo is None else _UNDONE_MEAN) if self.centred else _UNCENTRED
        telling = [at for at in order if at == order[0] or parts[at] >= _TELLING_PART * parts[order[0]]]
        return [self._cell(template, at, row[at], self.fitted.scaling.centre[at]) for at in telling]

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
