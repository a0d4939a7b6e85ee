"""How strongly each group and supplementary column goes with each component, and whether chance could explain it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.share_test import share_p_value
from eigenlens._errors import DataError
from eigenlens._model.attach_sample_sheet import with_annotations
from eigenlens._model.diagnostics.group_statistics import Grouping, Supplementary
from eigenlens._model.model import Model, state_of, supplementary_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.state import FittedState, component_names
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANT = 0.05
_UNEVEN_VARIANCES = 2


@dataclass(frozen=True)
class Tests:
    """Each array is (columns, kept components). NaN marks a test that is undefined."""

    columns: list[Hashable]  # the group columns, then the numeric ones
    strength: Array
    p_value: Array
    p_adjusted: Array
    spare: Array  # (columns,): the degrees of freedom for error, at the least
    notes: tuple[Message, ...]
    design: tuple[Message, ...]  # those of the notes that are about subjects, series and confounding
    cautions: tuple[Message, ...]  # those of the notes that weaken the evidence


def associations(model: Model, *, annotations: Any = None) -> pd.DataFrame:
    """By (column, component): the `strength`, its `p_value`, and `p_adjusted` by Holm's method over the whole table.

    For a group column the strength is η², tested by one-way analysis of variance. For a numeric one it is the
    correlation r, tested by t. Each uses the rows where its column has a value, and allows for their weights,
    subjects and autocorrelation.

    Args:
        annotations: A further sample sheet, as for `fit`.
    """
    import pandas as pd

    tests = association_tests(with_annotations(model, annotations))
    pairs = [(name, component) for name in tests.columns for component in component_names(model.n_components)]
    frame = pd.DataFrame(
        {name: getattr(tests, name).ravel() for name in ("strength", "p_value", "p_adjusted")},
        pd.MultiIndex.from_tuples(pairs, names=["column", "component"]),
    )
    with_notes(frame, tests.notes)
    return frame


def association_tests(model: Model) -> Tests:
    fit, found = state_of(model), supplementary_of(model)
    if not found.groups and not found.correlations:
        raise DataError(
            f"The model has no groups and no supplementary columns. Pass {option('annotations')}, or name some."
        )
    strengths = {name: _eta2(grouping) for name, grouping in found.groups.items()} | found.correlations
    tests = [_test(found, name, strength) for name, strength in strengths.items()]
    # The scores of a null component are rounding, which can line up with anything.
    null = np.arange(fit.kept) >= fit.rank
    strength, p_value = (np.where(null, np.nan, parts) for parts in (list(strengths.values()), [p for p, _ in tests]))
    notes = [Message("The strength is η² for a group column, and the correlation r for a numeric one.")]
    if np.isnan(p_value).any():
        notes.append(Message("A test is undefined where there are too few rows, or where something does not vary."))
    adjusted = _holm(p_value.ravel()).reshape(p_value.shape)
    uneven = [
        name
        for (name, grouping), significant in zip(found.groups.items(), adjusted < SIGNIFICANT, strict=False)
        if (significant & _small_groups_vary_more(grouping)).any()
    ]
    cautions = tuple(_cautions(fit, found.effective_share, uneven))
    design, spare = tuple(map(quoting, found.cautions)), np.array([freedom for _, freedom in tests])
    return Tests(list(strengths), strength, p_value, adjusted, spare, (*notes, *design, *cautions), design, cautions)


def _cautions(fit: FittedState, evidence: float, uneven: list[Hashable]) -> Iterator[Message]:
    if fit.recipe.roles.subject is None and evidence < 1 - 1e-9:
        template = "With their uneven weights, the rows count as {rows:count} in the tests."
        yield Message(template, rows=round(evidence * fit.scaling.count))
    elif fit.recipe.roles.subject is None and not np.isclose(
        fit.scaling.count, fit.scaling.n_rows - (fit.robust_result.set_aside if fit.robust_result else 0)
    ):
        template = (
            "Whole weights count as repeats, so the tests assume {rows:count} independent rows. If the weights are no"
            " repeats, the p-values are too small."
        )
        yield Message(template, rows=round(fit.scaling.count))
    if fit.recipe.roles.subject in fit.recipe.roles.groups:
        template = "{name:clipped} itself is tested on the rows, which count as {rows:count}."
        yield Message(template, name=fit.recipe.roles.subject, rows=round(evidence * fit.scaling.count))
    if uneven:
        template = (
            "The small groups of {columns:medium list} vary more than the large ones, which makes a p-value too small:"
            " they may differ in spread alone."
        )
        yield Message(template, columns=uneven)


def _small_groups_vary_more(grouping: Grouping) -> Array:
    """By component: whether the pooled variance is far below the one that Brown and Forsythe's (1974) test uses."""
    weights, levels = grouping.weights, len(grouping.levels)
    if weights.sum() <= levels or levels < 2:
        return np.zeros(len(grouping.eta2), bool)
    squares = grouping.extents[2] * weights[:, None]
    own = (1 - weights / weights.sum()) @ (squares / np.maximum(weights - 1, 1)[:, None]) / (levels - 1)
    return own > _UNEVEN_VARIANCES * squares.sum(axis=0) / (weights.sum() - levels)


def _eta2(grouping: Grouping) -> Array:
    """Among the rows that have a group."""
    weights = grouping.weights
    with np.errstate(divide="ignore", invalid="ignore"):
        between = weights @ (grouping.centroids - weights @ grouping.centroids / weights.sum()) ** 2
        return between / (between + grouping.within)


def _test(found: Supplementary, name: Hashable, strength: Array) -> tuple[Array, float]:
    """The p-value by component, and the fewest degrees of freedom for error."""
    dependence = found.dependence.get(name)
    if dependence is not None and dependence.p_values is not None:
        return dependence.p_values, dependence.spare_subjects or 0.0
    if name in found.groups:
        share, levels, weight = strength, len(found.groups[name].levels), float(found.groups[name].weights.sum())
    else:
        share, levels, weight = strength**2, 2, found.weights[name]
    effects = np.ones(len(share)) if dependence is None else dependence.design_effects
    spare = (found.effective_share * weight - 1) / effects - (levels - 1)
    return share_p_value(share, levels - 1, spare), float(spare.min())


def _holm(p_values: Array) -> Array:
    """Holm's (1979) step-down adjustment, over the tests that are defined."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1.0)
    return adjusted
