"""Everything behind a Model. The layers above work from this, so the Model's own surface stays small."""

from __future__ import annotations

import numbers
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._core.backend import HOST, Array, Backend, to_host
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, Decomposition, Request
from eigenlens._core.statistics.imputation import Imputer
from eigenlens._core.statistics.moments import moments_of
from eigenlens._errors import DataError
from eigenlens._model.dataset import Dataset
from eigenlens._model.gaps import is_finite
from eigenlens._model.new_data import prepare_new
from eigenlens._model.recipe import Recipe
from eigenlens._model.tenors import curve_shapes, same_maturity, tenors
from eigenlens._sources.names import Names
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted


@dataclass(frozen=True, eq=False)
class State:
    fitted: Decomposition
    recipe: Recipe
    request: Request
    whiten: bool
    notes: tuple[Note, ...]
    fitted_imputer: Imputer | None  # the one that filled the fitted rows
    dataset: Dataset | None  # None once loaded from a file
    backend: Backend | None = None  # the device that host data is streamed through
    foreign_rows: bool = False  # the dataset holds new rows, to be drawn with a saved model
    # Statistics of the fitted rows, by name: worked out when first needed, and saved with the model.
    memo: dict[str, Any] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.fitted.kept

    @property
    def paths(self) -> tuple[Path, ...]:
        return () if self.dataset is None else self.dataset.source.paths

    @property
    def variance_name(self) -> str:
        """What the shares are shares of."""
        quantity = "variance" if self.request.center else "sum of squares"
        return f"standardised {quantity}" if self.fitted.scaling.scaled else f"{quantity} in original units"

    @property
    def shares(self) -> Array:
        return self.fitted.values / self.fitted.total

    @property
    def loadings(self) -> Array:
        return self.fitted.vectors[:, : self.kept] * np.sqrt(self.fitted.values[: self.kept])

    @property
    def correlations(self) -> Array:
        deviations = np.sqrt(self.fitted.scaling.variances)
        return np.clip(self.loadings / np.where(deviations > 0, deviations, 1.0)[:, None], -1, 1)

    @property
    def moves(self) -> Array:
        """How far one standard deviation of each held component moves each column, in the data's units."""
        return self.fitted.vectors * np.sqrt(self.fitted.values) * self.fitted.scaling.scale[:, None]

    @cached_property
    def tenors(self) -> Array | None:
        return tenors(self.recipe.columns, self.recipe.dated)

    @cached_property
    def shapes(self) -> list[str]:
        """ "level", "slope", "curvature" or "" for each held component."""
        named = [] if self.tenors is None else curve_shapes(self.fitted.vectors[:, : min(4, self.fitted.rank)])
        return named + [""] * (len(self.fitted.values) - len(named))

    @cached_property
    def projection(self) -> Projection:
        return Projection.of(self.fitted, self.kept, self.whiten)

    @cached_property
    def imputer(self) -> Imputer:
        return self.fitted_imputer or Imputer.of(self.fitted, self.kept)

    def count(self, n_components: Any, least: int = 0) -> int:
        """A number of components that the model can answer for; None means the kept ones."""
        held = len(self.fitted.values)
        if n_components is None or (isinstance(n_components, str) and n_components == "all"):
            return self.kept if n_components is None else held
        if isinstance(n_components, bool) or not isinstance(n_components, numbers.Integral) or n_components < least:
            raise DataError(f'n_components (-k) takes a count from {least} or "all", not {quoted(n_components)}.')
        if int(n_components) > held:
            reason = (
                "the data has no more"
                if len(self.recipe.columns) <= HOLD_ALL_COLUMNS
                else "fit again with a larger n_components (-k)"
            )
            raise DataError(f"{n_components} components were asked for, but the model holds {held}: {reason}.")
        return int(n_components)

    def rows(self, data: Any = None, fill: bool = True) -> Dataset:
        """The fitted rows or new ones, prepared, and with their gaps estimated unless `fill` is false."""
        if data is not None:
            dataset = prepare_new(data, self.recipe, self.request.memory)
        elif self.dataset is None:
            raise DataError(
                "A loaded model holds no rows, and this needs them. Fit the data again, or pass it where it is taken."
            )
        else:
            dataset = self.dataset
        return dataset if dataset.complete or not fill else dataset.then(partial(filled, imputer=self.imputer))

    def standardised(self, table: Table) -> Array:
        return self.fitted.scaling.standardise(table.values)

    def sample(self, count: int) -> Table:
        """At most `count` of the fitted rows, always the same ones, with their gaps estimated."""
        rows = self.rows(fill=False)
        sample = rows.sample(count)
        return sample if rows.complete else filled(sample, self.imputer)

    def with_missing(self, missing: str) -> State:
        return replace(self, recipe=replace(self.recipe, missing=missing))

    def correlation_matrix(self, columns: Array) -> Array:
        covariance = self.covariance_matrix(columns)
        deviations = np.sqrt(covariance.diagonal())
        deviations = np.where(deviations > 0, deviations, np.inf)
        return covariance / deviations / deviations[:, None]

    def covariance_matrix(self, columns: Array) -> Array:
        """Of some columns, in the data's units."""
        fitted, scaling = self.fitted, self.fitted.scaling
        if fitted.moments is not None and self.request.center:
            varying = scaling.spread[columns] > 0
            return fitted.moments.scatter[np.ix_(columns, columns)] * np.outer(varying, varying) / scaling.divisor
        if len(self.recipe.columns) <= HOLD_ALL_COLUMNS:
            return self.moves[columns] @ self.moves[columns].T
        rows = self.rows().then(
            lambda table: replace(table, values=to_host(table.values)[:, columns], names=list(columns))
        )
        return moments_of(rows.blocks(HOST)).scatter / scaling.divisor

    def position(self, name: Hashable) -> int:
        """Of a column, by its name or, on a curve, by any spelling of its maturity."""
        return self.recipe.columns.index(self._names.find(name, "was asked for"))

    def positions(self, names: Any) -> list[int]:
        if isinstance(names, str) and self._names.get(names) is None:
            names = names.split(",")
        return [
            self.position(name) for name in (names if np.iterable(names) and not isinstance(names, str) else [names])
        ]

    @cached_property
    def _names(self) -> Names:
        return Names(self.recipe.columns, "The model", same_maturity)

    def column_index(self) -> Any:
        import pandas as pd

        names = self.recipe.columns
        return pd.RangeIndex(len(names)) if isinstance(names, range) else pd.Index(list(names))

    def by_column(self, matrix: Array) -> Any:
        """A frame of columns by components."""
        import pandas as pd

        return pd.DataFrame(matrix, self.column_index(), component_names(matrix.shape[1]), copy=True)


def component_names(count: int) -> list[Hashable]:
    return [f"PC{number}" for number in range(1, count + 1)]


def filled(table: Table, imputer: Imputer) -> Table:
    if is_finite(table.values):
        return table
    values = imputer.fill(table.values)
    values[np.isnan(to_host(table.values)).all(axis=1)] = np.nan
    return replace(table, values=values)
