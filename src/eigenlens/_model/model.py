"""The public face of a fit."""

from __future__ import annotations

import html
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np

from eigenlens._core.backend import backend_of
from eigenlens._errors import DataError
from eigenlens._model.results import rows_of, scores_of
from eigenlens._model.state import State, component_names
from eigenlens._model.storage import load_state, save_state
from eigenlens._output import PathLike
from eigenlens._sources.formats.arrays import numeric_array
from eigenlens._sources.formats.frames import frame_table, is_frame
from eigenlens._sources.names import Names
from eigenlens._sources.source import ReadOptions
from eigenlens._text.notes import Note
from eigenlens._text.wording import counted, percent

if TYPE_CHECKING:
    import pandas as pd

Count = int | Literal["all"] | None


@dataclass(frozen=True)
class Solver:
    name: str
    error_estimate: float  # the relative error of the worst kept eigenvalue


class Model:
    """Principal components and the recipe that led to them. Made by `fit` or `load`, and immutable.

    Wherever `data=None` is taken it means the fitted rows, which the Model refers to without a copy. New data is
    matched by column name and prepared as the fitted data was.
    """

    __module__ = "eigenlens"
    _state: State

    def __init__(self, state: State, /) -> None:
        object.__setattr__(self, "_state", state)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Model is immutable. Fit again with other arguments.")

    @property
    def n_rows(self) -> int:
        """How many rows were analysed."""
        return self._state.fitted.scaling.n_rows

    @property
    def columns(self) -> list[Hashable]:
        """The names of the analysed columns; positions for an array."""
        return list(self._state.recipe.columns)

    @property
    def n_components(self) -> int:
        """How many components are kept."""
        return self._state.kept

    @property
    def mean(self) -> pd.Series:
        """What is subtracted from each column; zeros with `center=False`."""
        return self._state.by_column(self._state.fitted.scaling.centre[:, None]).iloc[:, 0].rename("mean")

    @property
    def scale(self) -> pd.Series:
        """What each column is divided by; 1 if it is unscaled or constant."""
        return self._state.by_column(self._state.fitted.scaling.scale[:, None]).iloc[:, 0].rename("scale")

    @property
    def variance(self) -> pd.DataFrame:
        """`eigenvalue`, `share` and `cumulative` share of every component held, kept or not."""
        import pandas as pd

        values, shares = self._state.fitted.values, self._state.shares
        columns = {"eigenvalue": values, "share": shares, "cumulative": np.minimum(shares.cumsum(), 1.0)}
        return pd.DataFrame(columns, index=component_names(len(values)), copy=True)

    @property
    def directions(self) -> pd.DataFrame:
        """The unit eigenvectors V, columns by components. Many textbooks call these loadings."""
        return self._state.by_column(self._state.fitted.vectors[:, : self._state.kept])

    @property
    def loadings(self) -> pd.DataFrame:
        """V·√λ: each direction times its component's standard deviation."""
        return self._state.by_column(self._state.loadings)

    @property
    def correlations(self) -> pd.DataFrame:
        """The correlation of each column with each score; 0 for a constant column."""
        return self._state.by_column(self._state.correlations)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Every guess, decision and warning, each with a stable `code` and a `message`."""
        return self._state.notes

    @property
    def solver(self) -> Solver:
        """The solver's `name`, and its `error_estimate`: the relative error of the worst kept eigenvalue."""
        return Solver(self._state.fitted.solver, self._state.fitted.error)

    @property
    def scores(self) -> Any:
        """The fitted rows' coordinates on the kept components, computed each time they are asked for."""
        return scores_of(self._state, None).collect()

    def transform(self, data: Any) -> Any:
        """The scores of new rows: a frame for a table or file, an array for an array, one row for one row."""
        state, recipe = self._state, self._state.recipe
        # A service scores one row at a time, and should not pay for preparing what needs no preparation.
        if (
            type(data) is np.ndarray
            and data.dtype.kind == "f"
            and data.ndim in (1, 2)
            and data.size <= 1 << 14
            and data.shape[-1] == len(recipe.columns)
            and isinstance(recipe.positions, range | None)
            and not (recipe.changes or recipe.missing_values or recipe.transpose or recipe.reordered)
            and np.isfinite(data).all()
        ):
            return state.projection.scores(data)
        scores = scores_of(state, data).collect()
        return scores[0] if isinstance(scores, np.ndarray) and np.ndim(data) == 1 and len(scores) == 1 else scores

    def inverse_transform(self, scores: Any) -> Any:
        """Rows in the data's units, from scores on the first components."""
        from eigenlens._core.projection import Projection

        state, labels = self._state, None
        if hasattr(scores, "__dask_graph__"):
            raise DataError("inverse_transform does not take a Dask collection. Use reconstruct, which stays lazy.")
        if framed := is_frame(scores):
            table = frame_table(scores, ReadOptions(), "The scores")
            names, labels, scores = Names(table.names, "The scores"), table.labels, table.values
            if any(names.get(name) is not None for name in component_names(len(state.fitted.values))):
                wanted = component_names(len(table.names))
                scores = scores[:, [table.names.index(names.find(name, "is needed")) for name in wanted]]
        values = numeric_array(scores, "The scores")
        if values.ndim not in (1, 2):
            raise DataError(f"The scores have the shape {tuple(values.shape)}, but should be rows by components.")
        rows = Projection.of(state.fitted, state.count(int(values.shape[-1]), 1), state.whiten).restore(values)
        if state.recipe.image_shape:
            return backend_of(rows).xp.reshape(rows, (*rows.shape[:-1], *state.recipe.image_shape))
        if not framed:
            return rows
        import pandas as pd

        return pd.DataFrame(rows, labels, state.column_index(), copy=False)

    def reconstruct(self, data: Any = None, n_components: Count = None, standardized: bool = False) -> Any:
        """The rows as the first components give them, in the data's units. Images keep their shape."""
        return rows_of(self._state, data, "reconstruction", n_components, standardized).collect()

    def residuals(self, data: Any = None, n_components: Count = None, standardized: bool = False) -> Any:
        """The rows less their reconstruction."""
        return rows_of(self._state, data, "residual", n_components, standardized).collect()

    def prepared(self, data: Any = None, standardized: bool = False) -> pd.DataFrame:
        """The table as analysed, so that `.cov()` and `.corr()` give its matrices."""
        return rows_of(self._state, data, "prepared", standardized=standardized).collect()

    def summary(self) -> str:
        """What was analysed, what each component means, and every note."""
        from eigenlens._views.summary import summarise

        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        """The fit as JSON can hold it: eigenvalues and shares of every component held, directions of the kept ones."""
        state = self._state
        return {
            "n_rows": self.n_rows,
            "columns": [str(name) for name in state.recipe.columns],
            "n_components": state.kept,
            "scaled": bool(state.fitted.scaling.scaled),
            "eigenvalues": state.fitted.values.tolist(),
            "shares": state.shares.tolist(),
            "directions": state.fitted.vectors[:, : state.kept].T.tolist(),
            "solver": asdict(self.solver),
            "notes": [{"code": note.code, "message": note.message} for note in state.notes],
        }

    def save(self, path: PathLike) -> None:
        """Write the model, without its rows, to a file that `load` reads."""
        save_state(self._state, path)

    def __repr__(self) -> str:
        state = self._state
        size = f"{counted(self.n_rows, 'row')} x {counted(len(state.recipe.columns), 'column')}"
        return (
            f"<Model of {size}: {counted(state.kept, 'component')}, {percent(state.shares[: state.kept].sum())} of the"
            f" {state.variance_name}>"
        )

    def _repr_html_(self) -> str:
        return (
            '<pre class="tex2jax_ignore mathjax_ignore" style="white-space:'
            f' pre-wrap">{html.escape(self.summary())}</pre>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.summary())


def load(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote. It can score new data, but holds no rows of its own."""
    return Model(load_state(path))


def state_of(model: Model) -> State:
    if not isinstance(model, Model):
        raise DataError(f"A Model from eigenlens.fit or eigenlens.load is needed here, not {type(model).__name__}.")
    return model._state
