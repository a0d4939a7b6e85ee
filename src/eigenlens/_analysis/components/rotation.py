"""Turning the kept components so that each loads on few columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice, check_number
from eigenlens._core.backend import Array
from eigenlens._core.solvers.solve import signs
from eigenlens._core.statistics import rotations
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.row_results import RowResult, score_rows
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note

Method = Literal["varimax", "promax", "oblimin"]
METHODS = get_args(Method)
DEFAULT_CUTOFF = 0.3
COMMUNALITY = Message("The communality is the share of a column's variance that the components hold.")


class Rotation:
    """Rotated components RC1, RC2, ..., in order of variance. After promax or oblimin, `loadings` is the pattern."""

    def __init__(self, model: Model, method: str, turn: Array, converged: bool) -> None:
        self._model, self._turn, fit = model, turn, state_of(model).keeping(len(turn))
        names = [f"RC{number + 1}" for number in range(len(turn))]
        self.method = method
        self.loadings: pd.DataFrame = fit.by_column(fit.loadings @ turn).set_axis(names, axis=1)
        # Sums of squared loadings, as R reports them. For correlated components they overlap, and need not add up.
        self.variance: pd.Series = (self.loadings**2).sum().rename("variance")
        self.correlations = pd.DataFrame(np.linalg.inv(turn.T @ turn), names, names)
        # The share of each column's variance that the rotated components hold, which no rotation changes.
        self.communalities = pd.Series((fit.correlations**2).sum(axis=1), self.loadings.index, name="communality")
        template = "The rotation did not converge in {sweeps:count} sweeps."
        unsettled = () if converged else (Note("not_converged", template, sweeps=rotations.MOST_SWEEPS),)
        self.notes: tuple[Note, ...] = (*_count_notes(state_of(model), len(turn)), *unsettled)

    def transform(self, data: Any = None) -> Any:
        """Scores of unit variance on the rotated components, for new rows or the fitted ones."""
        return rotated_rows(self, data).collect()

    def table(self, cutoff: float = DEFAULT_CUTOFF) -> pd.DataFrame:
        """The loadings and communalities for a paper, with the columns sorted by the component they load on most.

        A loading is NaN if it is under `cutoff` in size, counted in its column's standard deviations. A category's
        loadings are given in those units, so that they compare with the loadings of the numbers.
        """
        check_number(cutoff, "cutoff")
        deviations = np.sqrt(state_of(self._model).scaling.variances)
        sizes = np.abs(self.loadings.to_numpy()) / np.where(deviations > 0, deviations, np.inf)[:, None]
        homes = np.where(deviations > 0, sizes.argmax(axis=1), sizes.shape[1])
        units = np.where(deviations > 0, deviations, 1)[:, None] if state_of(self._model).scaling.categories else 1
        table = (self.loadings / units).where(sizes >= cutoff).assign(communality=self.communalities)
        table = table.iloc[np.lexsort((-sizes.max(axis=1), homes))]
        with_notes(table, [cutoff_remark(self, cutoff)])
        return table

    def __repr__(self) -> str:
        return f"{self.method} loadings\n{self.loadings.round(3)}"


def _count_notes(fit: FittedState, count: int) -> Iterator[Note]:
    clear = fit.evidence.n_significant
    if clear < count:
        template = (
            "{count} components were rotated, but {clear:# stands|# stand} clear of chance, so the rest may be noise."
        )
        yield Note("rotated_count", template, count=count, clear=clear)
    elif count < fit.kept:
        template = "The {count} components that stand clear of chance were rotated; `n_components` sets another count."
        yield Note("rotated_count", template, count=count)


def cutoff_remark(rotation: Rotation, cutoff: float, communalities: bool = True) -> Message:
    scaling = state_of(rotation._model).scaling
    unit_variances = scaling.categories or np.isin(scaling.variances, (0, 1)).all()
    size = Message("{cutoff:g}" if unit_variances else "{cutoff:g} of their column's standard deviation", cutoff=cutoff)
    return sentences(
        Message("Loadings under {size} are left blank.", size=size) if cutoff else None,
        COMMUNALITY if communalities else None,
        Message("A category is shown as a standardised column of 0 and 1.") if scaling.categories else None,
    )


def is_oblique(rotation: Rotation) -> bool:
    return rotation.method != "varimax"


def turn_of(rotation: Rotation) -> Array:
    """The rotated loadings are the model's times this."""
    return rotation._turn


def structure_of(rotation: Rotation) -> pd.DataFrame:
    """The columns' covariances with the rotated scores. After varimax these are the loadings."""
    return rotation.loadings @ rotation.correlations


def sums_of_squares(rotation: Rotation) -> Array:
    """Of the structure, as SPSS reports them: the variance that each component would hold alone."""
    return (structure_of(rotation).to_numpy() ** 2).sum(axis=0)


def rotation_of(model: Model, rotation: Method | Rotation) -> Rotation:
    """As a figure takes it: by name, or ready made."""
    if not isinstance(rotation, Rotation):
        return rotate(model, rotation)
    if not np.array_equal(state_of(rotation._model).loadings, state_of(model).loadings):
        raise DataError('The rotation is of another model. Pass its name, such as "varimax".')
    return rotation


def rotated_rows(rotation: Rotation, data: Any = None) -> RowResult:
    fit = state_of(rotation._model)
    turned = fit.projection(len(rotation._turn), whiten=True).turned(rotation._turn)
    return score_rows(rows_of(rotation._model, data), turned, rotation.loadings.columns)


def rotate(model: Model, method: Method = "varimax") -> Rotation:
    """Rotate the loadings, with Kaiser normalisation. Varimax keeps them uncorrelated; the others do not.

    Unless the fit was given a count, the components are those that stand clear of chance, and at least two.
    """
    check_choice(method, METHODS, "method")
    fit = state_of(model)
    if fit.kept < 2:
        raise DataError(f"Rotation is undefined for one component. Keep at least 2 with {option('n_components')}.")
    fit = fit.keeping(max(fit.interpreted, 2))
    if fit.rank < fit.kept:
        raise DataError(
            f"Rotation is undefined for components without variance. Keep at most {fit.rank} with"
            f" {option('n_components')}."
        )
    return Rotation(model, method, *sorted_turn(fit.loadings / np.sqrt(fit.eigenvalues[0]), method))


def sorted_turn(loadings: Array, method: str) -> tuple[Array, bool]:
    """And whether it converged."""
    turn, converged = getattr(rotations, method)(loadings)
    turn = turn[:, np.argsort(-((loadings @ turn) ** 2).sum(axis=0), kind="stable")]
    return turn * signs(loadings @ turn), converged
