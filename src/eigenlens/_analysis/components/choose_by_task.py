"""How many components a task needs: predicting a column, or finding a row's nearest neighbours."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from eigenlens._analysis.components.resampling import folds_of, subjects_of
from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.solvers.solve import solve
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.sampling import sample, seeded
from eigenlens._table.column_names import Names
from eigenlens._table.row_names import gaps_among, numbered
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import quoted

NEIGHBOURS = 10
_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 10_000_000, 500, 20_000
_FOLDS, _FEWEST_TO_PREDICT, _USUAL_MOST = 10, 10, 100
_MOST_GROUPS = 200
# One row in so many is held out to search for its neighbours among the others.
_ROWS_PER_QUERY, _MOST_QUERIES, _FEWEST_TO_SEARCH = 5, 500, 30
_CURVE_POINTS = 25
# Distances this close are tied. The variance within groups is padded by as much, in case they have none.
_TIE = 1e-9


@dataclass(frozen=True)
class TaskRule:
    name: str
    count: int | None  # None if no count does what was asked
    purpose: Message
    measure: Message  # what the curve is of
    curve: dict[int, float]  # by the number of components
    goal: float  # the value that the count is the first to reach
    finding: Message


def task_rules(model: Model, predict: Hashable | None, recall: float | None, seed: int = 0) -> list[TaskRule]:
    if recall is not None and (isinstance(recall, bool) or not isinstance(recall, numbers.Real) or not 0 < recall <= 1):
        raise DataError(f"{option('recall')} takes a share above 0 and up to 1, such as 0.9, not {quoted(recall)}.")
    return [
        *([] if predict is None else [_prediction(model, predict, seeded(seed))]),
        *([] if recall is None else [_neighbours(model, recall, seeded(seed))]),
    ]


def _fitted_sample(model: Model) -> tuple[Table, Array, Message | None]:
    """Rows that had a part in the fit, their weights, and a remark if they are not all."""
    fit, rows = state_of(model), rows_of(model)
    some = sample(rows, int(np.clip(_SAMPLED_CELLS // len(fit.columns), _FEWEST_SAMPLED, _MOST_SAMPLED)))
    remark = Message("This is from a sample of {rows:count} rows.", rows=len(some)) if len(some) < rows.n_rows else None
    some = some.take(np.flatnonzero(rows.weights_of(some))).by_date()
    return replace(some, values=np.asarray(some.values, np.float64)), rows.weights_of(some), remark


def _refit(fit: FittedState, values: Array, weights: Array, count: int | None) -> Decomposition:
    return solve(Blocks.of(values, weights), fit.refit_options(count))


def _prediction(model: Model, column: Hashable, rng: np.random.Generator) -> TaskRule:
    fit, (table, weights, sampled) = state_of(model), _fitted_sample(model)
    name = _target(fit, table, column)
    known = ~gaps_among(table.others[name])
    table, weights, is_group = table.take(np.flatnonzero(known)), weights[known], name in fit.recipe.roles.groups
    target = numbered(table.others[name])[0] if is_group else table.others[name].astype(np.float64)
    if len(target) < _FEWEST_TO_PREDICT or not np.ptp(target):
        raise DataError(f"Predicting {quoted(name)} needs at least {_FEWEST_TO_PREDICT} rows, in which it varies.")
    if is_group and target.max() >= _MOST_GROUPS:
        raise DataError(f"{quoted(name)} has more groups to predict than the limit of {_MOST_GROUPS}.")
    folds = folds_of(model, table, _FOLDS, rng)
    most = min(max(_USUAL_MOST, fit.kept), fit.scaling.dimensions, len(target) - np.bincount(folds).max() - 2)
    if most < 1:
        raise DataError(f"Predicting {quoted(name)} needs more subjects.")
    losses = np.empty((len(target), most + 1))
    for fold in np.unique(folds):
        held, taught = folds == fold, folds != fold
        refit = _refit(fit, table.values[taught], weights[taught], most)
        scores = Projection.of(refit, most, whiten=True).scores(table.values)
        scores -= np.average(scores[taught], axis=0, weights=weights[taught])
        guesses = (_classified if is_group else _regressed)(
            scores[taught], target[taught], weights[taught], scores[held]
        )
        losses[held] = guesses != target[held, None] if is_group else (guesses - target[held, None]) ** 2
    means = np.average(losses, axis=0, weights=weights)
    best = int(means.argmin())
    subjects = subjects_of(model, table)
    own = losses[:, best] if subjects is None else np.bincount(subjects, losses[:, best]) / np.bincount(subjects)
    allowed = means[best] + own.std() / len(own) ** 0.5 + _TIE * means[0]
    count = int(np.argmax(means <= allowed))
    errors, goal = (means, allowed) if is_group else (np.sqrt(means), allowed**0.5)
    measure = Message("share of {name:clipped} misclassified" if is_group else "RMSE of {name:clipped}", name=name)
    finding = Message(
        "The cross-validated {measure} is {none:rounded} with no component, {kept_error:rounded} with the"
        " {kept:# kept one|# kept ones}, and least, {least:rounded}, with {best}.",
        measure=measure,
        none=errors[0],
        kept=min(fit.kept, most),
        kept_error=errors[min(fit.kept, most)],
        least=errors[best],
        best=best,
    )
    steepest = int(np.diff(errors).argmin()) + 1
    fall = Message(
        "It falls most with component {step}, from {before:rounded} to {after:rounded}.",
        step=steepest,
        before=errors[steepest - 1],
        after=errors[steepest],
    )
    cut = Message("No more than {most} were tried.", most=most) if best == most < fit.scaling.dimensions else None
    shared = Message("Steps and gaps were learned once, on all the rows.") if _learned_beyond_folds(fit) else None
    purpose = Message("Predicting {name:clipped}: the fewest within a standard error of the least error.", name=name)
    curve = dict(enumerate(errors.tolist()))
    said = sentences(finding, fall if 0 < steepest < count else None, cut, shared, sampled)
    return TaskRule("prediction", count, purpose, measure, curve, float(goal), said)


def _learned_beyond_folds(fit: FittedState) -> bool:
    return fit.imputer is not None or any(step.learns_from_rows for step in fit.recipe.transforms)


def _target(fit: FittedState, table: Table, column: Hashable) -> Hashable:
    if not isinstance(column, Hashable):
        raise DataError(f"{option('predict')} takes the name of a column.")
    roles = fit.recipe.roles
    passive = [name for name in (*roles.supplementary, *roles.groups) if name in table.others]
    name = Names([*passive, *roles.columns, *roles.categorical], "The model").find(column, f"{option('predict')} names")
    if name not in passive:
        raise DataError(
            f"{quoted(name)} is fitted, so the components have seen what they are to predict.\nSet it aside when"
            " fitting.",
            options={"groups" if name in roles.categorical else "supplementary": [name]},
        )
    return name


def _regressed(scores: Array, target: Array, weights: Array, new: Array) -> Array:
    """(new rows, counts from 0): least squares on the first scores. One triangular factor serves every count."""
    mean, factor = np.average(target, weights=weights), _factor(scores, weights)
    slopes = np.linalg.solve(factor, scores.T @ (weights * (target - mean)) / weights.sum())
    return mean + np.pad(np.cumsum(np.linalg.solve(factor, new.T).T * slopes, axis=1), [(0, 0), (1, 0)])


def _classified(scores: Array, target: Array, weights: Array, new: Array) -> Array:
    """Likewise, by linear discriminant analysis."""
    groups, member = np.unique(target, return_inverse=True)
    shares = (member[:, None] == np.arange(len(groups))) * weights[:, None]
    sizes = shares.sum(axis=0)
    centres = shares.T @ scores / sizes[:, None]
    factor = _factor(scores - centres[member], weights)
    fits = np.tile(np.log(sizes), (len(new), 1))
    guesses = [fits.argmax(axis=1)]
    for own, theirs in zip(np.linalg.solve(factor, new.T), np.linalg.solve(factor, centres.T), strict=True):
        fits -= (own[:, None] - theirs) ** 2 / 2
        guesses.append(fits.argmax(axis=1))
    return groups[np.column_stack(guesses)]


def _factor(scores: Array, weights: Array) -> Array:
    return np.linalg.cholesky(scores.T * weights @ scores / weights.sum() + _TIE * np.eye(scores.shape[1]))


def _neighbours(model: Model, goal: float, rng: np.random.Generator) -> TaskRule:
    fit, (table, weights, sampled) = state_of(model), _fitted_sample(model)
    if len(table) < _FEWEST_TO_SEARCH:
        raise DataError(
            f"The recall of neighbours needs at least {_FEWEST_TO_SEARCH} rows, and there are {len(table)}."
        )
    asking = rng.permutation(len(table)) < min(len(table) // _ROWS_PER_QUERY, _MOST_QUERIES)
    refit = _refit(fit, table.values[~asking], weights[~asking], None)
    recall = _recall_by_count(refit, table.values, asking, fit.whiten)
    tried = np.unique(np.geomspace(1, refit.rank, _CURVE_POINTS).round().astype(int)).tolist()
    curve = {count: recall(count) for count in (*tried, min(fit.kept, refit.rank))}
    enough = min((count for count in curve if curve[count] >= goal), default=None)
    if enough is not None:
        too_few = max((count for count in curve if count < enough), default=0)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            curve[middle] = recall(middle)
            too_few, enough = (too_few, middle) if curve[middle] >= goal else (middle, enough)
    kept = min(fit.kept, refit.rank)
    finding = Message(
        "With {kept:# component|# components}, the scores keep {share:whole percent} of a held-out row's {count}"
        " nearest neighbours among {rows:count} rows, by distance in the columns as analysed.",
        kept=kept,
        share=curve[kept],
        count=NEIGHBOURS,
        rows=int(np.count_nonzero(~asking)),
    )
    unmet = Message("No count reaches {goal:exact percent}, since whitening changes the distances.", goal=goal)
    return TaskRule(
        "neighbours",
        enough,
        Message("Search: the fewest that keep {goal:exact percent} of the nearest neighbours.", goal=goal),
        Message("recall of the {count} nearest neighbours", count=NEIGHBOURS),
        dict(sorted(curve.items())),
        goal,
        sentences(finding, unmet if enough is None else None, sampled),
    )


def _recall_by_count(refit: Decomposition, values: Array, asking: Array, whiten: bool) -> Callable[[int], float]:
    """A row that ties with the last true neighbour counts as one."""
    truth = _squared_distances(refit.scaling.standardise(values), asking)
    last = np.partition(truth, NEIGHBOURS - 1, axis=1)[:, NEIGHBOURS - 1, None]
    is_neighbour = truth <= last + _TIE * refit.total
    scores = Projection.of(refit, refit.rank, whiten).scores(values)

    @cache
    def recall(count: int) -> float:
        found = np.argpartition(_squared_distances(scores[:, :count], asking), NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
        return float(np.take_along_axis(is_neighbour, found, axis=1).mean())

    return recall


def _squared_distances(points: Array, asking: Array) -> Array:
    """From each asking row to each other row, less the asking row's own squared length."""
    others = points[~asking]
    return (others**2).sum(axis=1) - 2 * points[asking] @ others.T
