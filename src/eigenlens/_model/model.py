"""The public face of a fit."""

from __future__ import annotations

import warnings
from collections.abc import Hashable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, overload

import numpy as np

from eigenlens._arguments import check_switch
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.diagnostics import Diagnostics, Measured, Stored
from eigenlens._model.diagnostics.group_statistics import Supplementary
from eigenlens._model.noted_results import warn_of, with_notes
from eigenlens._model.row_results import (
    prepared_rows,
    reconstructed_rows,
    residual_rows,
    score_rows,
    undone,
    wants_float32,
)
from eigenlens._model.state import FittedState, component_names
from eigenlens._model.to_matrix import as_matrix
from eigenlens._options import copied
from eigenlens._output import PathLike
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import without_empty_rows
from eigenlens._prepare.steps.time.halflife import HalfLifeWeights
from eigenlens._sources.formats.arrays import is_lazy, numeric_array
from eigenlens._sources.formats.dataframes import frame_table, is_frame
from eigenlens._sources.read_options import ReadOptions
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.languages import ENGLISH, speaking
from eigenlens._text.notes import Note, as_json
from eigenlens._text.wording import counted, listed, percent

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import DTypeLike

Count = int | Literal["all"] | None

# A service scores a row at a time. Up to this many cells, building a table around them would be most of the cost.
_FEW_CELLS = 1 << 14
_LOST = {
    "supplementary": "its groups and supplementary columns",
    "new_row_law": "the limit for Q",
    "screening": "the count of outliers",
    "span": "its first and last dates",
}


@dataclass(frozen=True)
class Solver:
    """Which solver made a Model, and how exact it expects the result to be."""

    name: str
    error_estimate: float  # the relative error of the worst kept eigenvalue


class Model:
    """Principal components and the recipe that led to them. Made by `fit` or `load`, and immutable.

    Wherever `data=None` is taken it means the fitted rows, of which the Model keeps no copy if they are many.
    New data is matched by column name and prepared as the fitted data was.
    """

    __module__ = "eigenlens"
    _fit: FittedState
    _rows: Dataset | None  # None once loaded from a file
    _diagnostics: Diagnostics

    def __init__(
        self, fit: FittedState, rows: Dataset | None = None, diagnostics: Diagnostics | None = None, /
    ) -> None:
        measured = Stored() if rows is None else Measured(fit, rows)
        vars(self).update(_fit=fit, _rows=rows, _diagnostics=diagnostics or measured)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Model is immutable. Fit again with other arguments.")

    @property
    def n_rows(self) -> int | None:
        """How many rows were analysed. For a correlation or covariance matrix it is `n_observations`, or else None."""
        return self._fit.n_rows

    @property
    def columns(self) -> list[Hashable]:
        """The names of the analysed columns; positions for an array. Each category is one, such as `Sex=F`."""
        return list(self._fit.columns)

    @property
    def n_components(self) -> int:
        """How many components are kept."""
        return self._fit.kept

    @property
    def n_significant(self) -> int | None:
        """How many components stand clear of chance; it may be 0. It is None if `n_rows` is.

        Unless a count or a share was given, only these are described, screened with and rotated. A large fit of over
        200 columns tests only the components that it kept.
        """
        return None if self.n_rows is None else self._fit.evidence.n_significant

    @property
    def mean(self) -> pd.Series:
        """What is subtracted from each column, after any steps; zeros with `center=False`, and NaN for a matrix."""
        centre = self._fit.scaling.centre * (1.0 if self._fit.matrix is None else np.nan)
        return self._fit.by_column(centre[:, None]).iloc[:, 0].rename("mean")

    @property
    def scale(self) -> pd.Series:
        """What each column is divided by, which allows for any weight of its own; 1 if it is unscaled or constant."""
        return self._fit.by_column(self._fit.scaling.scale[:, None]).iloc[:, 0].rename("scale")

    @property
    def variance(self) -> pd.DataFrame:
        """`eigenvalue`, `share` and `cumulative` share of every component held, kept or not."""
        import pandas as pd

        values, shares = self._fit.eigenvalues, self._fit.shares
        columns = {"eigenvalue": values, "share": shares, "cumulative": np.minimum(shares.cumsum(), 1.0)}
        return pd.DataFrame(columns, index=component_names(len(values)), copy=True)

    @property
    def directions(self) -> pd.DataFrame:
        """The unit eigenvectors V, columns by components. Many textbooks call these loadings."""
        return self._fit.by_column(self._fit.directions[:, : self._fit.kept])

    @property
    def loadings(self) -> pd.DataFrame:
        """V·√λ: each direction times its component's standard deviation."""
        return self._fit.by_column(self._fit.loadings)

    @property
    def correlations(self) -> pd.DataFrame:
        """The correlation of each column with each score; 0 for a constant column."""
        return self._fit.by_column(self._fit.correlations)

    @property
    def notes(self) -> tuple[Note, ...]:
        """The doubts, then the decisions that bear on the result.

        Each has a stable `code` and a `message`, and a doubt has the `options` that settle it.
        """
        return self._fit.notes

    @property
    def options(self) -> dict[str, Any]:
        """What was asked for, so that `fit(data, **model.options)` repeats the fit."""
        return copied(self._fit.options)

    @property
    def solver(self) -> Solver:
        """The solver's `name`, and its `error_estimate`: the relative error of the worst kept eigenvalue."""
        return Solver(self._fit.decomposition.solver, self._fit.decomposition.error)

    @property
    def scores(self) -> pd.DataFrame | Any:
        """The fitted rows' coordinates on the kept components, computed each time they are asked for."""
        return score_rows(rows_of(self), self._fit.scoring, device=self._fit.device).collect()

    @overload
    def transform(self, data: Array, dtype: DTypeLike | None = None) -> Array: ...
    @overload
    def transform(self, data: pd.DataFrame | Any, dtype: Any = None) -> pd.DataFrame | Any: ...
    def transform(self, data: Any, dtype: Any = None) -> Any:
        """The scores of new rows: a frame for a table or file, an array for an array, one row for one row.

        They are float64. `dtype="float32"` halves their size, and rows of float32 or less are then centred and
        multiplied in float32, which is quicker.
        """
        fit, single = self._fit, wants_float32(dtype)
        few = type(data) is np.ndarray and data.dtype.kind == "f" and data.ndim in (1, 2) and data.size <= _FEW_CELLS
        if few and (values := fit.few_rows_prepared(data)) is not None:
            return fit.scoring.scores(values).astype(np.float32 if single else np.float64, copy=False)
        scores = score_rows(rows_of(self, data), fit.scoring, single=single, device=fit.device).for_caller()
        is_array = hasattr(scores, "__dlpack__") and not is_frame(scores)
        one_row = is_array and scores.shape[0] == 1 and (data.ndim if hasattr(data, "ndim") else np.ndim(data)) == 1
        return scores[0, :] if one_row else scores

    def inverse_transform(self, scores: Any) -> pd.DataFrame | Any:
        """Rows from scores on the first components, in the units of `reconstruct`."""
        fit, labels = self._fit, None
        if is_lazy(scores):
            raise DataError("inverse_transform does not take a Dask collection. Use reconstruct, which stays lazy.")
        if framed := is_frame(scores):
            table = frame_table(scores, ReadOptions(), "The scores")
            names, labels, scores = Names(table.names, "The scores"), table.labels, table.values
            if any(names.get(name) is not None for name in component_names(len(fit.eigenvalues))):
                wanted = component_names(len(table.names))
                scores = scores[:, [table.names.index(names.find(name, "is needed")) for name in wanted]]
        values = numeric_array(scores, "The scores")
        if values.ndim not in (1, 2):
            raise DataError(f"The scores have the shape {tuple(values.shape)}, but should be rows by components.")
        rows = undone(fit, fit.projection(fit.count(int(values.shape[-1]), 1), fit.whiten).restore(values))
        if framed and (field := fit.layout.field) is not None:
            return field.like_the_data(fit.layout.fold(rows), labels, not fit.recipe.stays_prepared)
        if (folded := fit.layout.fold(rows)) is not rows or not framed:
            return folded.set_axis(labels) if is_frame(folded) and labels is not None else folded
        import pandas as pd

        frame = pd.DataFrame(rows, labels, fit.column_index(), copy=False)
        if fit.recipe.stays_prepared:
            with_notes(frame, [fit.recipe.units_remark])
        return frame

    def reconstruct(
        self, data: Any = None, n_components: Count = None, standardized: bool = False
    ) -> pd.DataFrame | Any:
        """The rows as the first components give them. Images keep their shape, and a category is the likeliest one.

        They are in the data's units, with logs and roots undone. After a step that cannot be undone they are in the
        units of `prepared`, and a warning says so.
        """
        check_switch(standardized, "standardized")
        return reconstructed_rows(self._fit, rows_of(self, data), n_components, standardized).for_caller()

    def residuals(self, data: Any = None, n_components: Count = None, standardized: bool = False) -> pd.DataFrame | Any:
        """The rows less their reconstruction. Where there was a gap, it is the residual of the estimate."""
        check_switch(standardized, "standardized")
        return residual_rows(self._fit, rows_of(self, data), n_components, standardized).for_caller()

    def prepared(self, data: Any = None, standardized: bool = False) -> pd.DataFrame:
        """The table as analysed, with its gaps estimated, so that `.cov()` and `.corr()` give its matrices."""
        check_switch(standardized, "standardized")
        return prepared_rows(self._fit, rows_of(self, data), standardized).for_caller()

    def with_data(self, data: Any) -> Model:
        """The same fit over these rows, so that a loaded model or an estimator's has every figure and the report.

        If they are the rows that were fitted, the result is as the fit was. Any others are shown as new rows.
        """
        from eigenlens._model.fit.recognise_rows import over_fitted_rows

        if data is None:
            raise DataError("with_data needs rows: a file, a frame or an array.")
        new = with_data(self, data)
        if (own := over_fitted_rows(new, data)) is None:
            warn_of(rows_of(new).all_notes, new_rows=True, stacklevel=2)
        return own or new

    def summary(self) -> str:
        """What was analysed, what each component means, and every note."""
        from eigenlens._views.summary.summary import summarise

        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        """The fit as JSON can hold it: eigenvalues and shares of every component held, directions of the kept ones."""
        fit = self._fit
        return {
            "n_rows": self.n_rows,
            "columns": [str(name) for name in fit.columns],
            "n_components": fit.kept,
            "n_significant": self.n_significant,
            "scaled": bool(fit.scaling.scaled),
            "scaling": fit.scaling.method,
            "whitened": fit.whiten,
            "steps": [step.spelling for step in fit.recipe.transforms],
            "eigenvalues": fit.eigenvalues.tolist(),
            "shares": fit.shares.tolist(),
            "directions": fit.directions[:, : fit.kept].T.tolist(),
            "solver": asdict(self.solver),
            "notes": list(map(as_json, fit.notes)),
        }

    def to_matrix(self) -> tuple[Array, Array]:
        """`(W, b)`, with which the scores of complete rows are `X @ W + b`. Raises if a step is not linear.

        X has the columns of the array that was fitted. For a table it has the analysed columns in the model's order,
        with those that `top` went on to leave out.
        """
        return as_matrix(self._fit)

    def save(self, path: PathLike) -> None:
        """Write the model, without its rows, to a file that `load` reads."""
        from eigenlens._model.file import save_load

        diagnostics = self._diagnostics.stored()
        save_load.save(self._fit, diagnostics, path, input_paths(self))
        if diagnostics.lost:
            warnings.warn(
                "The fitted rows had changed or gone before they could be measured, so the model was saved without"
                f" {listed(_LOST[part] for part in diagnostics.lost)}. It scores new rows as before.",
                stacklevel=2,
            )

    @speaking(ENGLISH)
    def __repr__(self) -> str:
        fit = self._fit
        source = f"{counted(fit.scaling.n_rows, 'row')} x" if fit.matrix is None else f"a {fit.matrix.kind} matrix of"
        size = f"{source} {counted(len(fit.columns), 'column')}"
        return (
            f"<Model of {size}: {counted(fit.kept, 'component')}, {percent(fit.shares[: fit.kept].sum())} of the"
            f" {fit.variance_name}>"
        )

    def _repr_html_(self) -> str:
        from eigenlens._report.pages.model_card import model_card

        return model_card(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.summary())


def without_rows(model: Model) -> Model:
    """As it would be once saved and loaded."""
    fit = state_of(model)
    alone = replace(
        fit,
        decomposition=replace(fit.decomposition, moments=None),
        early_notes=fit.notes,
        later_notes=tuple,
        later_evidence=fit.evidence.itself,
        later_settled=fit.settled.itself,
    )
    return Model(alone, None, model._diagnostics.stored())


def load(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote. It can score new data, but holds no rows of its own."""
    from eigenlens._model.file import save_load

    fit, diagnostics = save_load.load(path)
    return Model(fit, None, diagnostics)


def state_of(model: Model) -> FittedState:
    if not isinstance(model, Model):
        raise DataError(f"A Model from eigenlens.fit or eigenlens.load is needed here, not {type(model).__name__}.")
    return model._fit


def diagnostics_of(model: Model) -> Diagnostics:
    state_of(model)
    return model._diagnostics


def supplementary_of(model: Model) -> Supplementary:
    """For a question about the groups or the supplementary columns."""
    diagnostics = diagnostics_of(model)
    if "supplementary" in diagnostics.lost:
        raise DataError(
            f"The model was saved without {_LOST['supplementary']}, since its rows had changed or gone. Fit it again."
        )
    return diagnostics.supplementary


def has_rows(model: Model) -> bool:
    state_of(model)
    return model._rows is not None


def has_fitted_rows(model: Model) -> bool:
    return model._rows is not None and model._rows.training


def fitted_rows_of(model: Model) -> Dataset:
    """For a question about the fit itself, which other rows cannot answer."""
    if not (rows := rows_of(model)).training:
        raise DataError("This needs the rows that were fitted, and the model has been given others.")
    return rows


def is_weighted(model: Model) -> bool:
    """Whether the user gave the rows weights. Those of 0 and 1 that a robust fit gives do not count."""
    fit = state_of(model)
    if fit.robust_result is not None:
        return fit.robust_result.weighted
    by_recipe = fit.recipe.roles.weights is not None or fit.recipe.find(HalfLifeWeights) is not None
    return by_recipe or (model._rows is not None and model._rows.head.weights is not None)


def input_paths(model: Model) -> tuple[Path, ...]:
    """The files that no output may replace."""
    if (matrix := state_of(model).matrix) is not None:
        return matrix.paths
    return (
        ()
        if model._rows is None
        else (*model._rows.source.paths, *model._rows.source.opened_from, *model._rows.inputs.side_paths)
    )


def rows_of(model: Model, data: Any = None) -> Dataset:
    """The model's own rows or new ones: prepared, and with their gaps estimated."""
    fit, own = state_of(model), model._rows
    fit.require_means()
    if data is not None:
        return fit.filled(fit.prepare(data))
    if own is None:
        raise DataError(
            "This model holds no rows, and this needs them. Give it some with `with_data`, or fit the data again."
        )
    return fit.filled(own)


def rows_for_covariances(model: Model) -> Dataset:
    """The rows, for a question about all the variance when the fit holds only its kept components."""
    fit = state_of(model)
    if model._rows is None or not model._rows.training:
        raise DataError(
            f"This needs the covariances of the columns. The saved model has {len(fit.columns):,} columns, and so holds"
            f" only its {counted(len(fit.eigenvalues), 'kept component')}, and no rows.\n"
            f"Ask a fresh fit of the data, or save a fit with {option('n_components', 'all')}."
        )
    return rows_of(model)


def screened(model: Model) -> Model:
    """For screening rows. Estimates of their gaps from further components would add to their residuals."""
    fit = state_of(model).screened
    return model if fit.kept == model.n_components else Model(fit, model._rows, model._diagnostics)


def with_data(model: Model, data: Any) -> Model:
    """Over the new rows that can be scored, or as it is for None."""
    if data is None:
        return model
    return with_rows(model, state_of(model).prepare(data).filtered(without_empty_rows))


def with_rows(model: Model, rows: Dataset) -> Model:
    """The same fit and diagnostics, with a sample or new rows in place of its own."""
    return Model(state_of(model), rows, model._diagnostics)
