"""Hedges, risk and shocks, in the data's own units whether or not the fit was scaled."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS
from eigenlens._errors import DataError
from eigenlens._model.dataset import weights_of
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State, component_names
from eigenlens._sources.names import Names
from eigenlens._sources.table import Table
from eigenlens._text.wording import counted, listed, quoted

Amounts: TypeAlias = Mapping[Any, float] | pd.Series | Sequence[float] | Array
Labelled = TypeVar("Labelled", pd.Series, pd.DataFrame)

# Past this condition number, the weights would be mostly rounding and noise.
_SINGULAR = 1e8


def hedge(model: Model, target: Hashable, using: Hashable | Iterable[Hashable]) -> pd.Series:
    """Weights, with `target` at 1, of a position that the first `len(using)` components do not move.

    The weights multiply moves in the columns, so for yields they are shares of DV01, not of face value.
    """
    state = state_of(model)
    at, legs = state.position(target), state.positions(using)
    if not legs or len({at, *legs}) <= len(legs):
        raise DataError("The hedge is singular: --using needs one or more different columns, none of them the target.")
    moves = state.moves[:, : state.count(len(legs))]
    names = [state.recipe.columns[leg] for leg in legs]
    if len(legs) > state.fitted.rank or _is_singular(state.fitted.vectors[legs, : len(legs)]):
        raise DataError(
            f"The hedge is singular: {listed(names)} cannot offset the first {counted(len(legs), 'component')}, since "
            "they move alike or not at all.\nPass columns that lie further apart to --using."
        )
    weights = np.linalg.solve(moves[legs].T, -moves[at])
    return _on_basis(pd.Series([1.0, *weights], [state.recipe.columns[at], *names], name="weight"), state)


def risk(model: Model, exposures: Amounts, n_components: int | None = None) -> pd.DataFrame:
    """A portfolio's `variance` and `share` by component. With the last row, "remainder", they sum to wᵀΣw.

    `exposures` is the profit from a rise of 1 in each column, by name or for every column in order.
    """
    state = state_of(model)
    weights, count = _by_column(state, exposures, "--exposures"), state.count(n_components)
    variances = (weights @ state.moves) ** 2
    if len(weights) <= HOLD_ALL_COLUMNS:
        remainder = variances[count:].sum()
    else:
        remainder = max(
            float(weights @ _covariance_times(state, weights[:, None])[:, 0]) - variances[:count].sum(), 0.0
        )
    parts = np.append(variances[:count], remainder)
    if not parts.sum():
        raise DataError(
            "The portfolio has no variance, so it has no shares: every exposure is zero or to a constant column."
        )
    return _on_basis(
        pd.DataFrame({"variance": parts, "share": parts / parts.sum()}, [*component_names(count), "remainder"]), state
    )


def shock(
    model: Model, components: Amounts | None = None, *, given: Amounts | None = None, exposures: Amounts | None = None
) -> pd.DataFrame:
    """Each column's `move` from the mean in a scenario and, with `exposures`, its `exposure` and `pnl`.

    Args:
        components: Standard deviations by component, such as `{"PC1": 2}`, `{"slope": -1}` or `[2, -1]`.
        given: Moves of some columns, such as `{"10Y": 0.25}`. The others make their likeliest move.
        exposures: The profit from a rise of 1 in each column. `.pnl.sum()` is the portfolio's.
    """
    state = state_of(model)
    if (components is None) == (given is None):
        raise DataError("A shock takes either --components, in standard deviations, or --given moves of some columns.")
    if components is not None:
        move = state.moves @ _by_component(state, components)
    else:
        amounts = _by_column(state, given, "--given")
        fixed = [state.position(name) for name, _ in _named(given)] or list(range(len(amounts)))
        units = np.zeros((len(amounts), len(fixed)))
        units[fixed, np.arange(len(fixed))] = 1.0
        covariances, spread = _covariance_times(state, units), state.fitted.scaling.spread[fixed]
        if not spread.all() or np.linalg.cond(covariances[fixed] / np.outer(spread, spread)) > 1e12:
            raise DataError(
                "The --given columns never moved apart in the data, or never moved, so no move is likeliest. Give"
                " fewer."
            )
        move = covariances @ np.linalg.solve(covariances[fixed], amounts[fixed])
        move[fixed] = amounts[fixed]
    frame = pd.DataFrame({"move": move}, state.column_index())
    if exposures is not None:
        frame["exposure"] = _by_column(state, exposures, "--exposures")
        frame["pnl"] = frame["exposure"] * move + 0.0
    return _on_basis(frame, state)


def basis_note(state: State) -> str:
    return (
        f"Based on {state.recipe.basis}"
        + (", not levels" if state.recipe.changes else ", not changes")
        + ", in the data's own units."
    )


def _on_basis(result: Labelled, state: State) -> Labelled:
    result.attrs.update(basis=state.recipe.basis, notes=[basis_note(state)])
    result.index.name = f"on {state.recipe.basis}"
    return result


def _is_singular(matrix: Array) -> bool:
    return bool(np.linalg.svd(matrix, compute_uv=False)[-1] < 1 / _SINGULAR)


def _named(amounts: Any) -> list[tuple[Hashable, Any]]:
    return list(amounts.items()) if hasattr(amounts, "items") else []


def _numbers(amounts: Any, flag: str) -> Array:
    try:
        numbers = np.array(
            [amount for _, amount in amounts.items()] if hasattr(amounts, "items") else amounts,
            dtype=np.float64,
            ndmin=1,
        )
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise DataError(f"{flag} takes finite numbers, by name or in order, not {quoted(amounts)}.")
    return numbers


def _by_column(state: State, amounts: Any, flag: str) -> Array:
    numbers, full = _numbers(amounts, flag), np.zeros(len(state.recipe.columns))
    if hasattr(amounts, "items"):
        np.add.at(full, np.array([state.position(name) for name, _ in amounts.items()], dtype=int), numbers)
        return full
    if len(numbers) != len(full):
        raise DataError(
            f"{flag} has {counted(len(numbers), 'value')}, but the model has {counted(len(full), 'column')}. Give them"
            " by name."
        )
    return numbers


def _by_component(state: State, amounts: Any) -> Array:
    numbers, full = _numbers(amounts, "--components"), np.zeros(len(state.fitted.values))
    if not hasattr(amounts, "items"):
        full[: state.count(len(numbers))] = numbers
        return full
    known: dict[Hashable, int] = {name: k for k, name in enumerate(component_names(len(full)))}
    known |= {shape: k for k, shape in enumerate(state.shapes) if shape}
    names = Names(list(known), "The model")
    for (name, _), number in zip(amounts.items(), numbers, strict=True):
        if (found := names.get(f"PC{name}" if str(name).isdecimal() else name)) is None:
            shapes = listed(f"PC{k + 1} is {shape}" for k, shape in enumerate(state.shapes) if shape)
            raise DataError(
                f"No component is called {quoted(name)}. There are PC1 to"
                f" PC{len(full)}{'; ' + shapes if shapes else ''}."
            )
        full[known[found]] += number
    return full


def _covariance_times(state: State, vectors: Array) -> Array:
    """Σ·vectors in the data's units: from the eigenpairs if all are held, and otherwise from the rows."""
    scaling = state.fitted.scaling
    if len(state.fitted.values) >= min(len(vectors), scaling.n_rows - state.request.center):
        return state.moves @ (state.moves.T @ vectors)
    rows = state.rows()
    factor = rows.weight_factor

    def step(table: Table) -> Array:
        centred = to_host(table.values) - scaling.centre
        return centred.T @ (centred @ vectors * weights_of(table, factor)[:, None])

    return rows.fold(step, operator.add) / scaling.divisor
