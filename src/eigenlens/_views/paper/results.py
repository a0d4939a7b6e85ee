"""The results of a fit, as the paragraphs of a paper."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._analysis.components.adequacy import adequacy
from eigenlens._analysis.components.rotation import Rotation, is_oblique, sums_of_squares
from eigenlens._analysis.components.standard_tables import extracted
from eigenlens._analysis.further import Further
from eigenlens._analysis.groups.overall import overall_finding
from eigenlens._core.backend import Array
from eigenlens._core.chance.noise import LEVEL
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences, told_apart
from eigenlens._text.notes import quoting
from eigenlens._text.wording import clipped
from eigenlens._views.paper.standard_tables import MOST_COLUMNS
from eigenlens._views.summary.group_findings import More, findings

# In standard deviations of a column: a loading that marks a component, and one that is worth a word beside another.
_MARKING, _CROSSING = 0.5, 0.4
_LOW_COMMUNALITY, _USUAL_KMO = 0.4, 0.6
_MOST_DESCRIBED, _MOST_NAMED = 8, 8


def results(asked: Further) -> list[Message]:
    """Of the components."""
    model, fit = asked.model, extracted(asked.model, asked.rotation)
    first = sentences(*_adequacy(model), _extraction(state_of(model), fit), _significant(state_of(model)))
    second = [*_rotation(fit, asked.rotation), *_markers(fit, asked.rotation), *_communalities(fit)]
    return [first, sentences(*second)]


def group_results(asked: Further) -> list[Message]:
    found = [each.message for each in findings(asked.model) if not isinstance(each, More)]
    return [*map(overall_finding, asked.overall_tests), *([sentences(*found)] if found else [])]


def further_methods(asked: Further) -> Iterator[Message]:
    if any(not np.isnan(test.p_value) for test in asked.overall_tests):
        yield Message(
            "Groups were also compared by PERMANOVA (Anderson, 2001) on the Euclidean distances between the analysed"
            " observations."
        )
    yield from (each.method for each in (asked.composite, asked.clusters) if each is not None)


def _adequacy(model: Model) -> Iterator[Message]:
    if len(model.columns) > MOST_COLUMNS:
        return
    try:
        found = adequacy(model)
    except DataError:  # the table says why
        return
    template = "The Kaiser-Meyer-Olkin measure of sampling adequacy was {kmo:.3f}."
    if found.kmo < _USUAL_KMO:
        template = (
            "The Kaiser-Meyer-Olkin measure of sampling adequacy was {kmo:.3f}, below the usual minimum of {least}."
        )
    yield Message(template, kmo=found.kmo, least=_USUAL_KMO)
    if not np.isnan(found.p_value):
        template = "Bartlett's test of sphericity was significant, χ²({df}) = {chi_square:,.2f}, {p:p value}."
        if found.p_value >= LEVEL:
            template = (
                "Bartlett's test of sphericity was not significant, χ²({df}) = {chi_square:,.2f}, {p:p value}, so the"
                " correlations may be due to chance."
            )
        yield Message(template, df=found.df, chi_square=found.chi_square, p=found.p_value)


def _extraction(whole: FittedState, fit: FittedState) -> Message:
    template = "{count:# component was|# components were} extracted, accounting for {share:percent} of the {variance}."
    if fit.kept < whole.kept:
        template = (
            "Of the {kept} retained components, the first {count} were extracted for rotation, accounting for"
            " {share:percent} of the {variance}."
        )
    share = fit.shares[: fit.kept].sum()
    return Message(template, count=fit.kept, kept=whole.kept, share=share, variance=fit.variance_name)


def _significant(fit: FittedState) -> Message | None:
    if fit.n_rows is None or fit.scaling.dimensions < 2:
        return None
    if not (count := fit.evidence.n_significant):
        return Message("By parallel analysis, no component stood clear of chance.")
    template = "By parallel analysis, {count:# component|# components} stood clear of chance."
    if fit.evidence.at_least:
        template = "By parallel analysis, at least {count:# component|# components} stood clear of chance."
    return Message(template, count=count)


def _rotation(fit: FittedState, rotation: Rotation | None) -> Iterator[Message]:
    if rotation is None:
        return
    if is_oblique(rotation):
        between = rotation.correlations.to_numpy()[np.triu_indices(fit.kept, 1)]
        template = (
            "After {method} rotation, the correlations between the components ranged from {low:.2f} to {high:.2f}."
        )
        if len(between) == 1:
            template = "After {method} rotation, the two components correlated at {low:.2f}."
        yield Message(template, method=rotation.method, low=between.min(), high=between.max())
    else:
        shares = sums_of_squares(rotation) / fit.decomposition.total
        yield Message("After varimax rotation, they accounted for {shares:percent list}.", shares=shares.tolist())


def _markers(fit: FittedState, rotation: Rotation | None) -> Iterator[Message]:
    if not fit.layout.named:
        return
    deviations = np.sqrt(fit.scaling.variances)
    loadings = fit.loadings if rotation is None else rotation.loadings.to_numpy()
    loadings = loadings / np.where(deviations > 0, deviations, np.inf)[:, None]
    for k, own in enumerate(loadings.T[:_MOST_DESCRIBED]):
        name = Message("PC{number}" if rotation is None else "RC{number}", number=k + 1)
        marking = np.argsort(-np.abs(own), kind="stable")[: np.count_nonzero(np.abs(own) >= _MARKING)]
        if len(marking):
            yield Message("{name} was marked by {columns}.", name=name, columns=_with_values(fit, marking, own))
        else:
            yield Message("No variable had a loading of {least} or more on {name}.", name=name, least=_MARKING)
    if not fit.is_of_correlations:
        yield Message("These loadings are given in standard deviations of their variable.")
    crossing = np.flatnonzero((np.abs(loadings) >= _CROSSING).sum(axis=1) > 1)
    if rotation is not None and len(crossing):
        template = "{names:list} had a loading of {least} or more on several components."
        yield Message(template, names=[fit.columns[at] for at in crossing], least=_CROSSING)
    yield from (quoting(note) for note in fit.notes if note.code == "close_components" and rotation is None)


def _communalities(fit: FittedState) -> Iterator[Message]:
    shares, varying = (fit.correlations**2).sum(axis=1), np.flatnonzero(fit.scaling.spread)
    yield Message("Communalities ranged from {low:.2f} to {high:.2f}.", low=shares[varying].min(), high=shares.max())
    low = varying[np.argsort(shares[varying], kind="stable")][: np.count_nonzero(shares[varying] < _LOW_COMMUNALITY)]
    if len(low) and fit.layout.named:
        template = "The components held under {least:exact percent} of the variance of {columns}."
        yield Message(template, least=_LOW_COMMUNALITY, columns=_with_values(fit, low, shares))


def _with_values(fit: FittedState, columns: Array, values: Array) -> Message:
    names = told_apart(_set_off(fit.columns[at]) for at in columns[:_MOST_NAMED])
    items = [
        Message("{name} ({value})", name=name, value=f"{values[at]:.2f}".replace("-", "−"))
        for name, at in zip(names, columns, strict=False)
    ]
    listing, more = Message("{labels:items}", labels=items), len(columns) - len(items)
    return Message("{listing} and {more:count} more", listing=listing, more=more) if more else listing


def _set_off(name: object) -> str:
    """A survey's items are sentences, which would run into ours."""
    return f"“{clipped(name)}”" if " " in clipped(name) else clipped(name)
