"""Positions that the first components do not move."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from eigenlens._analysis.covariance import covariance_times
from eigenlens._analysis.rates.risk_units import on_basis
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, has_fitted_rows, state_of
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import counted, listed

# Past this condition number, the weights would be mostly rounding and noise.
_SINGULAR = 1e8
# Legs that carry so many times the target's risk between them mostly cancel each other.
_FRAGILE = 4


def hedge(model: Model, target: Hashable, using: Hashable | Iterable[Hashable]) -> pd.Series:
    """Weights, with `target` at 1, of a position that the first `len(using)` components do not move.

    The weights multiply moves in the columns, so for yields they are shares of DV01, not of face value.
    `.attrs["remaining_risk"]` is the position's standard deviation as a share of the target's own.
    """
    fit = state_of(model)
    fit.layout.require_numbers("A hedge is")
    at, legs = fit.position(target), fit.positions(using)
    if not legs or len({at, *legs}) <= len(legs):
        raise DataError(
            f"The hedge is singular: {option('using')} needs one or more different columns, none of them the target."
        )
    moves = fit.moves[:, : fit.count(len(legs))]
    names = [fit.columns[leg] for leg in legs]
    if len(legs) > fit.rank or _is_singular(fit.directions[legs, : len(legs)]):
        raise DataError(
            f"The hedge is singular: {listed(names)} cannot offset the first {counted(len(legs), 'component')}, since "
            f"they move alike or not at all.\nPass columns that lie further apart to {option('using')}."
        )
    position = np.zeros(len(fit.columns))
    position[at], position[legs] = 1.0, np.linalg.solve(moves[legs].T, -moves[at])
    weights = pd.Series(position[[at, *legs]], [fit.columns[at], *names], name="weight")
    own = fit.scaling.spread[at]
    if not own:
        return on_basis(weights, fit)
    gross, fragile, left = np.abs(position[legs]) @ fit.scaling.spread[legs] / own, None, None
    if gross > _FRAGILE:
        fragile = Message(
            "The hedge is ill-conditioned: {names:list} carry {gross:.1f} times the risk of the target and mostly"
            " cancel each other, so a small change in the fit would change the weights a lot. Use columns that move"
            " less alike.",
            names=names,
            gross=gross,
        )
    if fit.holds_all or has_fitted_rows(model):
        variance = float(position @ covariance_times(model, position[:, None])[:, 0])
        share = max(variance, 0.0) ** 0.5 / float(own)
        weights.attrs["remaining_risk"] = share
        template = "The risk that remains, as a standard deviation, is {share:whole percent} of that of {name} alone."
        left = Message(template, share=share, name=fit.columns[at])
    return on_basis(weights, fit, left, fragile)


def _is_singular(matrix: Array) -> bool:
    return bool(np.linalg.svd(matrix, compute_uv=False)[-1] < 1 / _SINGULAR)
