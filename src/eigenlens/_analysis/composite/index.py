"""A composite index of the rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.components import rotation as rotations
from eigenlens._analysis.components.standard_tables import extracted, rotation_remarks
from eigenlens._analysis.composite.formula import Formula, Method
from eigenlens._analysis.composite.rank_moves import rank_moves, ranks_of
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.row_results import score_rows
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import as_list

# Loadings whose sum is under this share of their sizes give a component's sign by little more than chance.
_CANCELLING = 0.1
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Composite:
    ranking: pd.DataFrame
    components: pd.DataFrame  # F1, F2, ...: the scores as they are turned
    weights: pd.Series
    reversed: list[Hashable]
    formula: Message
    method: Message
    notes: list[Message]


def composite(
    model: Model, rotation: rotations.Method | rotations.Rotation | None = None, reverse: Any = None, *, seed: int = 0
) -> pd.DataFrame:
    """Each fitted row's `score`, and its `rank` from 1 for the highest.

    Each kept component is turned so that its loadings add up to a positive number, and weighed by its part of the kept
    variance. `rank_low` and `rank_high` bound the rank under the bootstrap, for all but a large table.

    `.attrs` has the `formula`, the `notes`, and the `weights`: the score is their sum over the standardised columns,
    once those in `reverse` are negated.

    Args:
        rotation: As for `rotate`. The rotated scores and their sums of squared loadings are then used.
        reverse: The columns in which less is better.
    """
    found = composite_of(model, None if rotation is None else rotations.rotation_of(model, rotation), reverse, seed)
    found.ranking.attrs = {
        "weights": found.weights.to_dict(),  # a Series here would make pandas fail when it compares two frames' attrs
        "formula": str(found.formula),
    }
    return with_notes(found.ranking, found.notes)


def composite_of(model: Model, rotation: rotations.Rotation | None, reverse: Any, seed: int = 0) -> Composite:
    fit = extracted(model, rotation)
    fit.layout.require_numbers("A composite index is")
    if not fit.request.center:
        raise DataError(f"A composite index is undefined for a fit with {option('center', False)}.")
    senses = np.ones(len(fit.columns))
    senses[[at for names in as_list(reverse) for at in fit.positions(names)]] = -1
    method = Method(min(fit.kept, fit.rank), None if rotation is None else rotation.method, senses, fit.whiten)
    formula, names = method.formula(fit.decomposition), [f"F{k + 1}" for k in range(method.count)]
    components = score_rows(rows_of(model), formula.scoring, names).as_one_frame() * formula.signs
    scores = components.to_numpy() @ formula.parts
    ranking = pd.DataFrame({"score": scores, "rank": ranks_of(scores)}, components.index)
    moves = rank_moves(model, method, seed)
    if moves.bounds is not None:
        ranking["rank_low"], ranking["rank_high"] = moves.bounds
    weights = pd.Series(formula.coefficients * fit.scaling.spread * senses, fit.column_index(), name="weight")
    negated = [fit.columns[at] for at in np.flatnonzero(senses < 0)]
    notes = [*_cautions(state_of(model), rotation, formula, weights, negated), *moves.notes]
    return Composite(
        ranking, components, weights, negated, _worded(formula, rotation), _described(method, negated), notes
    )


def _worded(formula: Formula, rotation: rotations.Rotation | None) -> Message:
    terms = " + ".join(f"{part:.3f} × F{k + 1}" for k, part in enumerate(formula.parts))
    name = "PC{number}" if rotation is None else "RC{number}"
    sources = [
        Message("F{number} = {sign}{name}", number=k + 1, sign="−" * int(sign < 0), name=Message(name, number=k + 1))
        for k, sign in enumerate(formula.signs)
    ]
    return Message("Composite score = {terms}, where {sources:commas}.", terms=terms, sources=sources)


def _described(method: Method, negated: list[Hashable]) -> Message:
    template = (
        "The composite index is the sum of the scores on {count:# component|# components}, weighted by their shares of"
        " the retained variance, with each component oriented so that its loadings have a positive sum."
    )
    if method.rotation is not None:
        template = (
            "The composite index is the sum of the {count} rotated scores, weighted by their shares of the sums of"
            " squared loadings, with each component oriented so that its loadings have a positive sum."
        )
    said = Message(template, count=method.count)
    if not negated:
        return said
    template = "{said} For this, {names:full list} {names:was|were} negated, since less is better."
    return Message(template, said=said, names=negated)


def _cautions(
    fit: FittedState, rotation: rotations.Rotation | None, formula: Formula, weights: pd.Series, negated: list[Hashable]
) -> Iterator[Message]:
    against = weights.index[weights < -_ROUNDING * weights.abs().max()]
    if lowering := [name for name in against if name not in negated]:
        template = (
            "{names:list} {names:counts against its|count against their} direction: a higher value lowers the score."
        )
        yield Message(template, names=lowering)
    if raising := [name for name in against if name in negated]:
        template = (
            "{names:list} {names:counts against its|count against their} direction: less is said to be better, but a"
            " higher value raises the score."
        )
        yield Message(template, names=raising)
    if cancelling := [f"F{k + 1}" for k in np.flatnonzero(formula.balance < _CANCELLING)]:
        template = "The loadings of {names:list} nearly cancel, so which end counts as high is close to arbitrary."
        yield Message(template, names=cancelling)
    if rotation is not None:
        yield from rotation_remarks(fit, rotation)
    elif (clear := fit.evidence.n_significant) < len(formula.parts):
        template = "The score draws on {count:# component|# components}, but {clear:# stands|# stand} clear of chance."
        yield Message(template, count=len(formula.parts), clear=clear)
    if fit.scaling.scaled is not True:
        yield Message("The columns were not standardised, so those with large numbers weigh most.")
    if fit.imputer is not None:
        yield Message("The scores of rows with gaps rest in part on estimates.")
