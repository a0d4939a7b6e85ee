"""The rows that the report holds. Every chart of rows is drawn from them, so a row that is picked shows on all."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenlens._analysis.components.extra_components import with_further_components
from eigenlens._analysis.outliers.screen import Distances, Screen
from eigenlens._core.backend import Array
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._table.table import Table
from eigenlens._text.messages import Message, sentences
from eigenlens._views.score_plot.colour_and_shape import Shades, shades_of
from eigenlens._views.score_plot.groups import Groups, group_columns, row_groups
from eigenlens._views.shared.provenance import hollow_remark
from eigenlens._views.shared.sample_rows import LEADERS, ShownRows, row_pool, sample_of
from eigenlens._views.shared.select_columns import ShownColumns, shown_columns
from eigenlens._views.shared.terms import component_label, component_name, shares_remark

# How many numbers the page may hold. A table that must be sampled anyway gets fewer, which keeps the page quick.
_NUMBERS, _NUMBERS_OF_A_SAMPLE, _NUMBERS_FOR_COLUMNS = 1_000_000, 300_000, 250_000
_MOST_SAMPLED_ROWS, _MOST_IMAGES = 6000, 2000
_USUAL_COLUMNS, _MOST_COLUMNS = 60, 3000
# Sliders go past the kept components: to twice as many, within these counts.
_FEWEST_COMPONENTS, _MOST_COMPONENTS, _MOST_IMAGE_COMPONENTS = 20, 100, 300


@dataclass(frozen=True)
class Explorer:
    model: Model
    rows: ShownRows
    columns: ShownColumns  # none, for images
    components: Decomposition  # the fit's, and perhaps further ones
    count: int  # of the components that the page holds
    screen: Screen
    flagged: int  # among all the rows, not only these

    @property
    def fit(self) -> FittedState:
        return state_of(self.model)

    @cached_property
    def projection(self) -> Projection:
        return Projection.of(self.components, self.count)

    @cached_property
    def scores(self) -> Array:
        """(rows, count), before any whitening."""
        return self.projection.scores(self.rows.values)

    @property
    def titles(self) -> list[Message]:
        held, shares = len(self.fit.eigenvalues), self.components.values / self.components.total
        return [
            component_label(self.fit, k)
            if k < held
            else Message("{name} ({share:percent})", name=component_name(k), share=shares[k])
            for k in range(self.count)
        ]

    @cached_property
    def distances(self) -> Distances:
        return self.screen.measure(self.rows.table)

    @cached_property
    def worst(self) -> Array:
        """The positions of the flagged rows, the farthest first."""
        return np.argsort(-self.distances.excess, kind="stable")[: self.distances.flagged.sum()]

    @cached_property
    def reasons(self) -> dict[int, str]:
        reasons = self.screen.judge(self.rows.table.take(self.worst))["reason"]
        return dict(zip(self.worst.tolist(), reasons, strict=True))

    @property
    def groupings(self) -> list[Groups]:
        return [row_groups(self.fit, self.rows, name) for name in group_columns(self.fit, self.rows)]

    @property
    def supplementary(self) -> list[Shades]:
        names = (name for name in self.fit.recipe.roles.supplementary if name in self.rows.table.others)
        return [shades_of(self.fit, self.rows, name) for name in names]

    @property
    def gaps_remark(self) -> Message | None:
        """For a chart whose columns the reader chooses, so that no count would stay true."""
        return (
            Message("Estimated cells are left out.") if self.rows.estimated[:, self.columns.positions].any() else None
        )

    @property
    def remark(self) -> Message:
        held = len(self.fit.eigenvalues)
        from_sample = Message("Components after PC{held} were found from that sample.", held=held)
        cut = Message(
            "The page holds the first {count} of the {kept} kept components.", count=self.count, kept=self.fit.kept
        )
        return sentences(
            shares_remark(self.fit),
            Message("Scores are shown before whitening.") if self.fit.whiten else None,
            hollow_remark(self.rows.incomplete),
            self.rows.remark,
            from_sample if self.rows.sampled and self.count > held else None,
            cut if self.count < self.fit.kept else None,
        )


def explorer(model: Model) -> Explorer:
    fit, screen = state_of(model), Screen.of(model, DEFAULT_ALPHA, new=False)
    images, (pool, flagged) = not fit.layout.named, _surveyed(model, screen)
    count = int(np.clip(2 * fit.kept, _FEWEST_COMPONENTS, _MOST_IMAGE_COMPONENTS if images else _MOST_COMPONENTS))
    each_row = min(count, len(fit.columns)) + (0 if images else min(len(fit.columns), _USUAL_COLUMNS))
    rows = pool
    if pool.sampled or len(pool.table) > (_MOST_IMAGES if images else _NUMBERS // each_row):
        most = min(_NUMBERS_OF_A_SAMPLE // each_row, _MOST_IMAGES if images else _MOST_SAMPLED_ROWS)
        excess = screen.measure(pool.table).excess
        rows = sample_of(pool, most, np.argsort(-excess, kind="stable")[: min(LEADERS, flagged)])
    room = int(np.clip(_NUMBERS_FOR_COLUMNS // (len(rows.table) + count), _USUAL_COLUMNS, _MOST_COLUMNS))
    columns = ShownColumns(np.arange(0), [], False, None) if images else shown_columns(fit, room)
    components = with_further_components(model, rows.table, rows.random, count)
    return Explorer(model, rows, columns, components, min(count, components.rank), screen, flagged)


def _surveyed(model: Model, screen: Screen) -> tuple[ShownRows, int]:
    """The pool of rows and the count of all outliers, in one pass where that is possible."""
    counts: list[int] = []

    def observe(table: Table, t2: Array, q: Array) -> None:
        counts.append(int(screen.against_limits(table, t2, q).flagged.sum()))

    def count(table: Table) -> int:
        return int(screen.measure(table).flagged.sum())

    pool = row_pool(model, observe)
    if not pool.sampled:
        return pool, count(pool.table)
    return pool, sum(counts) if counts else rows_of(model).fold(count, int.__add__)
