"""The sentences that open a summary: what was analysed, how much was kept, and how much stands clear of chance."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby

import numpy as np

from eigenlens._model.diagnostics.group_statistics import Grouping
from eigenlens._model.evidence import effective_rows_remark
from eigenlens._model.model import Model, diagnostics_of, is_weighted, state_of
from eigenlens._model.state import FittedState, GivenMatrix
from eigenlens._prepare.steps.time.halflife import HalfLifeWeights
from eigenlens._table.table import UNNAMED
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note
from eigenlens._text.wording import clipped
from eigenlens._views.shared.units import IN_ORIGINAL_UNITS

# The codes of the notes whose facts the headline gives.
_IN_HEADLINE = ("index", "groups", "changes")
_LONGEST_LISTED_RUN, _MOST_LETTERS = 8, 240
# By whether the columns were centred, and how they were scaled.
_TREATMENTS = {
    (True, "standard"): Message("standardised"),
    (True, "pareto"): Message("centred and Pareto-scaled"),
    (True, "none"): Message("centred but not scaled"),
    (False, "standard"): Message("scaled but not centred"),
    (False, "pareto"): Message("Pareto-scaled but not centred"),
    (False, "none"): Message("neither centred nor scaled"),
}


def describe_data(model: Model, treatment: bool = True) -> Message:
    """`treatment` says whether the columns were centred and scaled."""
    fit = state_of(model)
    if fit.matrix is not None:
        return _describe_matrix(fit, fit.matrix)
    how = _TREATMENTS[fit.request.center, fit.scaling.method]
    roles = _roles(fit, diagnostics_of(model).supplementary.groups)
    span, steps = diagnostics_of(model).span, [step.spelling for step in fit.recipe.transforms]
    return sentences(
        Message("{size}, {treatment}." if treatment else "{size}.", size=_size(fit), treatment=how),
        Message("Rows {roles:commas}.", roles=roles) if roles else None,
        _weighting(model),
        Message("Scores are whitened.") if fit.whiten else None,
        None if span is None else Message("The dates run from {first} to {last}.", first=span[0], last=span[1]),
        Message("Prepared by {steps:# step|# steps}: {steps:full list}.", steps=steps) if steps else None,
    )


def _describe_matrix(fit: FittedState, matrix: GivenMatrix) -> Message:
    size = Message("A {kind} matrix of {columns:# column|# columns}", kind=matrix.name, columns=len(fit.columns))
    return sentences(
        Message("{size}." if fit.n_rows is None else "{size}, from {rows:count} rows.", size=size, rows=fit.n_rows),
        Message("It was standardised to correlations.")
        if matrix.kind == "covariance" and fit.is_of_correlations
        else None,
    )


def describe_columns(model: Model) -> Message | None:
    """No rule can be sure what a column is, so the reader sees them. The notes name those that a guess set aside."""
    fit = state_of(model)
    roles, plain = fit.recipe.roles, not isinstance(fit.columns, range) and fit.layout.named
    aside = [name for name in (*roles.supplementary, roles.weights, *roles.unused) if name not in (None, UNNAMED)]
    return (
        sentences(
            Message("Analysed: {names}.", names=_in_brief(fit.layout.variables)) if plain else None,
            Message("Set aside: {names}.", names=_in_brief(aside)) if aside else None,
        )
        if plain or aside
        else None
    )


def _in_brief(names: Sequence[Hashable]) -> Message:
    """A run of names that differ only by a number shows its ends, so that one odd column among 400 is seen."""
    parts: list[tuple[Message | str, int]] = []
    for _, alike in groupby(names, lambda name: re.sub(r"\d+(\.\d+)?", "#", str(name))):
        run = [clipped(name) for name in alike]
        ends = Message("{first} to {last} ({count:count})", first=run[0], last=run[-1], count=len(run))
        parts += [(ends, len(run))] if len(run) > _LONGEST_LISTED_RUN else [(name, 1) for name in run]
    count = max(int(np.searchsorted(np.cumsum([len(str(part)) + 2 for part, _ in parts]), _MOST_LETTERS)), 1)
    shown, more = [part for part, _ in parts[:count]], sum(size for _, size in parts[count:])
    return Message("{names:commas} and {more:count} more" if more else "{names:commas}", names=shown, more=more)


def _weighting(model: Model) -> Message | None:
    fit = state_of(model)
    if fit.robust_result is not None:
        trusted = fit.scaling.n_rows - fit.robust_result.set_aside
        template = "The fit is robust, and rests on {count:count} of the rows."
        return sentences(
            Message(template, count=trusted), Message("Rows are weighted.") if is_weighted(model) else None
        )
    if abs(fit.scaling.count - fit.scaling.n_rows) > 0.5:
        return Message("Their weights count as {count:count} rows.", count=round(fit.scaling.count))
    return Message("Rows are weighted.") if is_weighted(model) else None


def _size(fit: FittedState) -> Message:
    size = fit.layout.size(fit.scaling.n_rows)
    if fit.recipe.changes or (fit.recipe.roles.dated and fit.layout.field is None and not fit.layout.categories):
        return Message("{size} of {basis}", size=size, basis=fit.recipe.basis)
    return size


def _roles(fit: FittedState, groupings: Mapping[Hashable, Grouping]) -> list[Message]:
    roles, index = [], fit.recipe.roles.index
    if index == UNNAMED:
        roles.append(Message("labelled by the unnamed first column"))
    elif index is not None:
        roles.append(Message("labelled by {column:clipped}", column=index))
    groups = [
        Message("{column} ({levels})", column=name, levels=len(grouping.levels)) for name, grouping in groupings.items()
    ]
    if groups:
        roles.append(Message("grouped by {groups:list}", groups=groups))
    return roles


def describe_kept(model: Model) -> Message:
    fit = state_of(model)
    kept, scaling = fit.kept, fit.scaling
    values = {"kept": kept, "share": fit.shares[:kept].sum(), "variance": fit.variance_name}
    if not scaling.scaled or fit.layout.categories or fit.is_of_given_correlations:
        return Message("{kept:# component keeps|# components keep} {share:percent} of the {variance}.", **values)
    return Message(
        "{kept:# component keeps|# components keep} {share:percent} of the {variance} ({unscaled:percent} {units}).",
        unscaled=(fit.moves[:, :kept] ** 2).sum() / (scaling.spread**2).sum(),
        units=fit.recipe.units(IN_ORIGINAL_UNITS),
        **values,
    )


def describe_significant(model: Model) -> Message | None:
    fit = state_of(model)
    if fit.scaling.dimensions < 2:
        return None
    if fit.n_rows is None:
        return Message("Nothing is tested, since the number of rows behind it is not known; `n_observations` gives it.")
    count = fit.evidence.n_significant
    if not count:
        template = "No component stands clear of chance: they show no structure beyond what unrelated columns would."
    elif fit.evidence.at_least:
        template = "At least {count:# component stands|# components stand} clear of chance."
    elif fit.matrix is None and fit.screened.kept == fit.interpreted < fit.kept:
        template = (
            "Only {count:# component stands|# components stand} clear of chance, and {count:is|are} interpreted and"
            " used to find outliers."
        )
    else:
        template = "{count:# component stands|# components stand} clear of chance."
    means = (
        Message("Without centring, the columns' means count as structure.")
        if count and not fit.request.center
        else None
    )
    # The note on a half-life has its effective count already.
    told = fit.recipe.find(HalfLifeWeights) is not None and not fit.evidence.autocorrelation
    rows = None if told else effective_rows_remark(fit.evidence, fit.scaling.count)
    return sentences(Message(template, count=count), means, rows)


def further_notes(model: Model) -> list[Note]:
    """Those that are no doubts, and do not repeat the headline."""
    return [note for note in model.notes if not note.fix and note.code not in _IN_HEADLINE]


def doubts(model: Model) -> list[Note]:
    return [note for note in model.notes if note.fix]
