"""How the error falls as components are added: the numbers behind the report's sliders."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._analysis.recovery import CATEGORIES_COUNTED, ESTIMATES_COUNTED
from eigenlens._core.backend import Array
from eigenlens._text.messages import Message, sentences
from eigenlens._views.explorer import Explorer
from eigenlens._views.units import IN_ORIGINAL_UNITS


@dataclass(frozen=True)
class Recovery:
    """With 1, 2, ... components."""

    recovered: Array  # the share of the variance; NaN where there is none
    rmse: Array


def table_recovery(view: Explorer, weights: Array) -> Recovery:
    """Of all the columns together, in their units. `weights` are those of the rows."""
    weights, backward = weights * view.rows.random, view.projection.backward
    centred, weighted = view.projection.centred(view.rows.values), view.scores * weights[:, None]
    total = weights @ np.einsum("ij,ij->i", centred, centred)
    # |X − SB|² = |X|² − 2·tr(SᵀXBᵀ) + tr(SᵀS·BBᵀ), for each leading block of S and B.
    shared = np.einsum("ik,ik->k", weighted, centred @ backward.T).cumsum()
    rebuilt = (weighted.T @ view.scores * (backward @ backward.T)).cumsum(axis=0).cumsum(axis=1).diagonal()
    left = total - 2 * shared + rebuilt
    left[left < 64 * np.spacing(total)] = 0.0  # the rounding of that difference
    return Recovery(1 - left / total, np.sqrt(left / weights.sum() / centred.shape[1]))


def column_recovery(view: Explorer, weights: Array) -> Recovery:
    """(components, shown columns), over the measured cells."""
    positions = view.columns.positions
    counted = (weights * view.rows.random)[:, None] * ~view.rows.estimated[:, positions]
    left = view.rows.values[:, positions] - view.fit.scaling.centre[positions]
    squares = [np.einsum("ij,ij,ij->j", counted, left, left)]
    for scores, direction in zip(view.scores.T, view.projection.backward[:, positions], strict=True):
        left -= scores[:, None] * direction
        squares.append(np.einsum("ij,ij,ij->j", counted, left, left))
    total, *rest = squares
    varies, cells = (view.fit.scaling.spread[positions] > 0) & (total > 0), counted.sum(axis=0)
    return Recovery(1 - rest / np.where(varies, total, np.nan), np.sqrt(rest / np.where(cells > 0, cells, np.nan)))


def recovery_message(view: Explorer, whole: Recovery) -> Message:
    fit, count = view.fit, min(view.fit.kept, view.count)
    found = Message(
        "With {count:# component|# components}, {share:percent} of the {quantity} {units} is recovered over all the"
        " columns, and the RMSE of a cell is {rmse:rounded}.",
        count=count,
        share=whole.recovered[count - 1],
        quantity=quantity_name(view),
        units=fit.recipe.units(IN_ORIGINAL_UNITS),
        rmse=whole.rmse[count - 1],
    )
    sampled = Message("These figures are from a sample of the rows.") if view.rows.sampled else None
    return sentences(
        found, sampled, ESTIMATES_COUNTED if fit.imputer else None, CATEGORIES_COUNTED if fit.categories else None
    )


def quantity_name(view: Explorer) -> Message:
    return Message("variance" if view.fit.request.center else "sum of squares")
