"""What a fit found: all that is needed to score new rows, and nothing of the rows it saw."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from eigenlens._arguments import is_count
from eigenlens._core.backend import Array, Backend, is_sparse, to_host
from eigenlens._core.missing.imputation import Imputer
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, Decomposition, SolverOptions
from eigenlens._core.statistics.curve_shapes import Shape
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._errors import DataError
from eigenlens._model.evidence import Evidence
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.columns.maturities import looks_like_percent, same_maturity
from eigenlens._prepare.new_rows.prepare import prepare_new
from eigenlens._prepare.new_rows.settled import Settled
from eigenlens._prepare.recipe import Recipe, run_on_array
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import is_finite
from eigenlens._prepare.steps.time.changes import Changes
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.column_names import Names
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubts_first
from eigenlens._text.wording import quoted

MatrixKind = Literal["correlation", "covariance"]

# With more components than this allows, a faulty row could hide in one of its own.
_ROWS_PER_SCREENED = 3


@dataclass(frozen=True)
class RobustResult:
    """What a robust fit did with the rows."""

    set_aside: int
    n_components: int  # by which the rows were judged
    weighted: bool  # the rows had weights of their own


@dataclass(frozen=True)
class GivenMatrix:
    """What was fitted in place of rows."""

    kind: MatrixKind
    counted: bool  # the number of rows behind it is known
    paths: tuple[Path, ...] = ()  # not saved

    @property
    def name(self) -> Message:
        return Message("correlation") if self.kind == "correlation" else Message("covariance")

    def refusal(self) -> DataError:
        return DataError(
            f"The model was fitted to a {self.kind} matrix, so it has no rows, and no means to score any by.\nFit the"
            " rows themselves for this."
        )


@dataclass(frozen=True, eq=False)
class FittedState:
    """The fields are what is saved. Everything else is derived from them."""

    recipe: Recipe
    layout: ColumnLayout
    decomposition: Decomposition
    request: SolverOptions = field(default_factory=SolverOptions)
    whiten: bool = False
    imputer: Imputer | None = None  # the one that filled the fitted rows, if they had gaps
    early_notes: tuple[Note, ...] = ()
    # Doubts and advice can take longer than a small fit, so they wait until the notes are asked for.
    later_notes: Callable[[], Iterable[Note]] = tuple
    robust_result: RobustResult | None = None  # of a robust fit
    reading: ReadOptions = field(default_factory=ReadOptions)  # for new data
    options: dict[str, Any] = field(default_factory=dict)  # what was asked for
    count_given: bool = True  # so all the kept components are interpreted, screened with and rotated
    later_evidence: Callable[[], Evidence] = field(kw_only=True)
    later_settled: Callable[[], Settled] = Settled  # for new rows
    matrix: GivenMatrix | None = None
    # These two are not saved.
    files: str | list[str] | None = None  # as the user named them
    device: Backend | None = None

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return doubts_first([*self.early_notes, *self.later_notes()], self.options | self.reading.as_options())

    @cached_property
    def evidence(self) -> Evidence:
        return self.later_evidence()

    @cached_property
    def settled(self) -> Settled:
        return self.later_settled()

    @property
    def n_rows(self) -> int | None:
        return self.scaling.n_rows if self.matrix is None or self.matrix.counted else None

    @property
    def is_of_given_correlations(self) -> bool:
        """Whether the columns' own units are unknown."""
        return self.matrix is not None and self.matrix.kind == "correlation"

    def require_means(self) -> None:
        if self.matrix is not None:
            raise self.matrix.refusal()

    @property
    def interpreted(self) -> int:
        """How many components are described, screened with and rotated. It may be 0."""
        return self.kept if self.count_given else min(self.evidence.n_significant, self.kept)

    @cached_property
    def screened(self) -> FittedState:
        """With only the components that T² and Q rest on kept. Every fit has at least one."""
        if self.count_given:
            return self
        return self.keeping(max(min(self.interpreted, self.scaling.n_rows // _ROWS_PER_SCREENED), 1))

    def keeping(self, count: int) -> FittedState:
        """As if this count had been given."""
        return replace(self, decomposition=replace(self.decomposition, kept=count), count_given=True)

    @property
    def columns(self) -> Any:
        return self.recipe.columns

    @property
    def scaling(self) -> Scaling:
        return self.decomposition.scaling

    @property
    def eigenvalues(self) -> Array:
        """(held,)"""
        return self.decomposition.values

    @property
    def directions(self) -> Array:
        """(columns, held)"""
        return self.decomposition.vectors

    @property
    def kept(self) -> int:
        return self.decomposition.kept

    @property
    def rank(self) -> int:
        return self.decomposition.rank

    @property
    def holds_all(self) -> bool:
        """Whether the held components carry all the variance, and so give the covariance matrix."""
        return len(self.eigenvalues) >= min(self.scaling.dimensions, self.scaling.n_rows - self.request.center)

    @property
    def shares(self) -> Array:
        return self.eigenvalues / self.decomposition.total

    @property
    def is_of_correlations(self) -> bool:
        """Whether every analysed column has a variance of 1, as a category has not."""
        return self.scaling.standardised and not self.layout.categories

    @property
    def loadings(self) -> Array:
        """V·√λ of the kept components."""
        return self.directions[:, : self.kept] * np.sqrt(self.eigenvalues[: self.kept])

    @property
    def correlations(self) -> Array:
        deviations = np.sqrt(self.scaling.variances)
        return np.clip(self.loadings / np.where(deviations > 0, deviations, 1.0)[:, None], -1, 1)

    @property
    def moves(self) -> Array:
        """How far one standard deviation of each held component moves each column, before scaling."""
        return self.directions * np.sqrt(self.eigenvalues) * self.scaling.scale[:, None]

    @property
    def quantity(self) -> Message:
        return Message("variance") if self.request.center else Message("sum of squares")

    @property
    def variance_name(self) -> Message:
        """What the shares are shares of."""
        if self.scaling.column_weights is not None:
            return Message("weighted {quantity}", quantity=self.quantity)
        if self.scaling.scaled:
            template = "standardised {quantity}" if self.scaling.standardised else "Pareto-scaled {quantity}"
            return Message(template, quantity=self.quantity)
        return Message(
            "{quantity} {units}", quantity=self.quantity, units=self.recipe.units(Message("in original units"))
        )

    @cached_property
    def named_components(self) -> dict[str, Shape]:
        """Those of a curve that are its level, slope and curvature."""
        return self.layout.shapes_of(self.directions[:, : self.rank])

    @cached_property
    def shapes(self) -> list[str]:
        """For each held component: "level", "slope", "curvature" or nothing."""
        names = {shape.component: name for name, shape in self.named_components.items()}
        return [names.get(k, "") for k in range(len(self.eigenvalues))]

    @property
    def level_size(self) -> float | None:
        """The largest typical value of a column before any changes were taken, if that is known."""
        changes = self.recipe.find(Changes)
        return float(np.hypot(self.scaling.centre, self.scaling.spread).max()) if changes is None else changes.size

    @property
    def in_percent(self) -> bool:
        """Whether the analysed numbers look like yields in percent, or their differences, and so can be shown in bp."""
        size = self.level_size
        return (
            self.layout.maturities is not None
            and self.recipe.keeps_units
            and size is not None
            and looks_like_percent(size)
        )

    def projection(self, count: int, whiten: bool = False) -> Projection:
        """Rows to their scores on the first components, and back."""
        self.require_means()
        return Projection.of(self.decomposition, count, whiten)

    def refit_options(self, count: int | None) -> SolverOptions:
        """For fitting some of the rows again, scaled as all of them were."""
        return replace(self.request, count=count, share=None, scale=self.scaling.scaled)

    @cached_property
    def scoring(self) -> Projection:
        """The projection that gives the Model's own scores."""
        return self.projection(self.kept, self.whiten)

    def prepare(self, data: Any, memory: int | None = None, keep_gaps: bool = False) -> Dataset:
        """New rows, through the recipe. `keep_gaps` overrides a rule to drop or refuse incomplete rows."""
        self.require_means()
        recipe = self._recipe_for_new_data
        return prepare_new(
            data,
            recipe.keeping_gaps() if keep_gaps else recipe,
            self.reading,
            self.layout,
            self.settled,
            memory or self.request.memory,
        )

    def few_rows_prepared(self, values: Array) -> Array | None:
        """The short path for a small array; None if it needs the general one, as rows of an unusual size do."""
        if self.reading.missing_values or self.reading.multiply is not None:
            return None
        least, most = self._usual_squares
        return (
            run_on_array(self.recipe, values)
            if least <= np.vdot(values, values) / max(values.size, 1) <= most
            else None
        )

    @cached_property
    def _usual_squares(self) -> tuple[float, float]:
        ranges = self.settled.ranges
        if ranges is None or self.recipe.ignores_unit or not np.isfinite(ranges.typical).any():
            return 0.0, np.inf
        square = float(np.nanmean(ranges.typical**2))
        return square / 100, square * 100

    def filled(self, rows: Dataset) -> Dataset:
        """With each gap estimated from the rest of its row."""
        if rows.missing.absent:
            return rows
        return rows.then(partial(_filled, self.filler)).knowing(absent=True)

    @cached_property
    def filler(self) -> Imputer:
        """What estimates the gaps of any rows."""
        return self.imputer or Imputer.of(self.decomposition, self.kept)

    @cached_property
    def _recipe_for_new_data(self) -> Recipe:
        constant = np.flatnonzero(self.scaling.spread == 0).tolist()
        return self.recipe.knowing({self.columns[at]: float(self.scaling.centre[at]) for at in constant})

    def count(self, n_components: Any, least: int = 0) -> int:
        """A number of components that the model can answer for; None means the kept ones."""
        held = len(self.eigenvalues)
        if n_components is None or (isinstance(n_components, str) and n_components == "all"):
            return self.kept if n_components is None else held
        if not is_count(n_components, least):
            raise DataError(
                f'{option("n_components")} takes a count from {least} or "all", not {quoted(n_components)}.'
            )
        if int(n_components) > held:
            narrow = len(self.columns) <= HOLD_ALL_COLUMNS
            reason = "the data has no more" if narrow else f"fit again with a larger {option('n_components')}"
            raise DataError(f"{n_components} components were asked for, but the model holds {held}: {reason}.")
        return int(n_components)

    def position(self, name: Hashable) -> int:
        """Of a column, by its name or, on a curve, by any spelling of its maturity."""
        return self.columns.index(self._names.find(name, "was asked for"))

    def has_column(self, name: Hashable) -> bool:
        return self._names.get(name) is not None

    def positions(self, names: Any) -> list[int]:
        if isinstance(names, str) and self._names.get(names) is None:
            names = names.split(",")
        several = np.iterable(names) and not isinstance(names, str)
        return [at for name in (names if several else [names]) for at in self._positions_of(name)]

    def _positions_of(self, name: Hashable) -> Iterable[int]:
        """A column of categories stands for them all."""
        coded = Names(list(self.layout.categories), "The model").get(name) if isinstance(name, Hashable) else None
        return [self.position(name)] if coded is None else range(len(self.columns))[self.layout.categories[coded]]

    @cached_property
    def _names(self) -> Names:
        return Names(self.columns, "The model", same_maturity)

    def column_index(self) -> Any:
        return _index(self.layout.headings)

    def by_column(self, matrix: Array) -> Any:
        """A frame of columns by components."""
        import pandas as pd

        return pd.DataFrame(matrix, self.column_index(), component_names(matrix.shape[1]), copy=True)

    def by_variable(self, matrix: Array) -> Any:
        """Likewise, for a matrix that has one row for all the categories of a column."""
        import pandas as pd

        return pd.DataFrame(matrix, _index(self.layout.variables), component_names(matrix.shape[1]), copy=True)


def component_names(count: int) -> list[Hashable]:
    return [f"PC{number}" for number in range(1, count + 1)]


def _filled(imputer: Imputer, table: Table) -> Table:
    if is_sparse(table.values) or is_finite(table.values):
        return table
    values, gaps = imputer.fill(table.values), np.isnan(to_host(table.values))
    values[gaps.all(axis=1)] = np.nan
    return replace(table, values=values, estimated=gaps)


def _index(names: Sequence[Hashable]) -> Any:
    import pandas as pd

    return pd.RangeIndex(len(names)) if isinstance(names, range) else pd.Index(list(names))
