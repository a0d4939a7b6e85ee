"""Hedges, risk and shocks, in the units that were analysed, whether or not the fit was scaled."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.categories import refuse_categories
from eigenlens._model.covariance import covariance_times
from eigenlens._model.fitted import Fit, component_names
from eigenlens._model.model import Model, fit_of
from eigenlens._prepare.maturities import SHAPE_NAMES
from eigenlens._sources.names import Names
from eigenlens._text.languages import ENGLISH, speaking
from eigenlens._text.messages import Message
from eigenlens._text.wording import counted, listed, quoted

Amounts: TypeAlias = Mapping[Any, float] | pd.Series | Sequence[float] | Array
Labelled = TypeVar("Labelled", pd.Series, pd.DataFrame)

# Past this condition number, the weights would be mostly rounding and noise.
_SINGULAR = 1e8


def hedge(model: Model, target: Hashable, using: Hashable | Iterable[Hashable]) -> pd.Series:
    """Weights, with `target` at 1, of a position that the first `len(using)` components do not move.

    The weights multiply moves in the columns, so for yields they are shares of DV01, not of face value.
    """
    fit = fit_of(model)
    refuse_categories(fit, "A hedge is")
    at, legs = fit.position(target), fit.positions(using)
    if not legs or len({at, *legs}) <= len(legs):
        raise DataError("The hedge is singular: --using needs one or more different columns, none of them the target.")
    moves = fit.moves[:, : fit.count(len(legs))]
    names = [fit.columns[leg] for leg in legs]
    if len(legs) > fit.rank or _is_singular(fit.directions[legs, : len(legs)]):
        raise DataError(
            f"The hedge is singular: {listed(names)} cannot offset the first {counted(len(legs), 'component')}, since "
            "they move alike or not at all.\nPass columns that lie further apart to --using."
        )
    weights = np.linalg.solve(moves[legs].T, -moves[at])
    return _on_basis(pd.Series([1.0, *weights], [fit.columns[at], *names], name="weight"), fit)


def risk(model: Model, exposures: Amounts, n_components: int | None = None) -> pd.DataFrame:
    """A portfolio's `variance` and `share` by component. With the last row, "remainder", they sum to wᵀΣw.

    `exposures` is the profit from a rise of 1 in each column, by name or for every column in order.
    """
    fit = fit_of(model)
    refuse_categories(fit, "A portfolio's risk is")
    weights, count = _by_column(fit, exposures, "--exposures"), fit.count(n_components)
    variances = (weights @ fit.moves) ** 2
    if fit.holds_all:
        remainder = variances[count:].sum()
    else:
        remainder = max(float(weights @ covariance_times(model, weights[:, None])[:, 0]) - variances[:count].sum(), 0.0)
    parts = np.append(variances[:count], remainder)
    if not parts.sum():
        raise DataError(
            "The portfolio has no variance, so it has no shares: every exposure is zero or to a constant column."
        )
    return _on_basis(
        pd.DataFrame({"variance": parts, "share": parts / parts.sum()}, [*component_names(count), "remainder"]), fit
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
    fit = fit_of(model)
    refuse_categories(fit, "A shock is")
    if (components is None) == (given is None):
        raise DataError("A shock takes either --components, in standard deviations, or --given moves of some columns.")
    if components is not None:
        move = fit.moves @ _by_component(fit, components)
    else:
        amounts = _by_column(fit, given, "--given")
        fixed = [fit.position(name) for name, _ in _named(given)] or list(range(len(amounts)))
        units = np.zeros((len(amounts), len(fixed)))
        units[fixed, np.arange(len(fixed))] = 1.0
        covariances, spread = covariance_times(model, units), fit.scaling.spread[fixed]
        if not spread.all() or np.linalg.cond(covariances[fixed] / np.outer(spread, spread)) > 1e12:
            raise DataError(
                "The --given columns never moved apart in the data, or never moved, so no move is likeliest. Give"
                " fewer."
            )
        move = covariances @ np.linalg.solve(covariances[fixed], amounts[fixed])
        move[fixed] = amounts[fixed]
    frame = pd.DataFrame({"move": move}, fit.column_index())
    if exposures is not None:
        frame["exposure"] = _by_column(fit, exposures, "--exposures")
        frame["pnl"] = frame["exposure"] * move + 0.0
    return _on_basis(frame, fit)


def basis_note(fit: Fit) -> str:
    recipe = fit.recipe
    basis = Message("{basis}, not levels" if recipe.changes else "{basis}, not changes", basis=recipe.basis)
    if recipe.changes_units:
        return str(Message("Based on {basis}. {units}", basis=basis, units=recipe.units_remark))
    return str(Message("Based on {basis}, in the data's own units.", basis=basis))


def _on_basis(result: Labelled, fit: Fit) -> Labelled:
    with speaking(ENGLISH):  # programs read it
        basis = str(fit.recipe.basis)
    result.attrs.update(basis=basis, notes=[basis_note(fit)])
    result.index.name = f"on {basis}"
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


def _by_column(fit: Fit, amounts: Any, flag: str) -> Array:
    numbers, full = _numbers(amounts, flag), np.zeros(len(fit.columns))
    if hasattr(amounts, "items"):
        np.add.at(full, np.array([fit.position(name) for name, _ in amounts.items()], dtype=int), numbers)
        return full
    if len(numbers) != len(full):
        raise DataError(
            f"{flag} has {counted(len(numbers), 'value')}, but the model has {counted(len(full), 'column')}. Give them"
            " by name."
        )
    return numbers


def _by_component(fit: Fit, amounts: Any) -> Array:
    numbers, full = _numbers(amounts, "--components"), np.zeros(len(fit.eigenvalues))
    if not hasattr(amounts, "items"):
        full[: fit.count(len(numbers))] = numbers
        return full
    known: dict[Hashable, int] = {name: k for k, name in enumerate(component_names(len(full)))}
    known |= {name: k for k, shape in enumerate(fit.shapes) if shape for name in (shape, str(SHAPE_NAMES[shape]))}
    names = Names(list(known), "The model")
    for (name, _), number in zip(amounts.items(), numbers, strict=True):
        if (found := names.get(f"PC{name}" if str(name).isdecimal() else name)) is None:
            shapes = listed(f"PC{k + 1} is {shape}" for k, shape in enumerate(fit.shapes) if shape)
            raise DataError(
                f"No component is called {quoted(name)}. There are PC1 to"
                f" PC{len(full)}{'; ' + shapes if shapes else ''}."
            )
        full[known[found]] += number
    return full
