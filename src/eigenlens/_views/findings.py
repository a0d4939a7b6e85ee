"""What stands out about the groups and the supplementary columns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.diagnostics.supplementary import Grouping
from eigenlens._model.model import Model, diagnostics_of, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.terms import component_name

_LEADING_COMPONENTS = 3
# A component separates groups if they account for this share of its variance,
_TELLING_SHARE = 0.2
# and a group's mean lies this many standard errors from the mean of all.
_TELLING_V_TEST = 2
_MOST_SUPPLEMENTARY = 8


@dataclass(frozen=True)
class Contrast:
    """A component that sets some groups apart."""

    column: Hashable
    component: int  # from 0
    high: list[Hashable]  # the groups well above the mean, the clearest first
    low: list[Hashable]
    eta2: float  # the share of the component's variance that lies between the groups

    @property
    def message(self) -> Message:
        if self.high and self.low:
            sides = Message("{high:medium list} (high) against {low:medium list} (low)", high=self.high, low=self.low)
        elif self.high:
            sides = Message("{high:medium list} (high) against the rest", high=self.high)
        else:
            sides = Message("{low:medium list} (low) against the rest", low=self.low)
        return Message(
            "{component} sets {sides}; {column} accounts for {eta2:whole percent} of its variance.",
            component=component_name(self.component),
            sides=sides,
            column=self.column,
            eta2=self.eta2,
        )


@dataclass(frozen=True)
class NoContrast:
    column: Hashable

    @property
    def message(self) -> Message:
        return Message("The leading components do not separate the groups of {column}.", column=self.column)


@dataclass(frozen=True)
class StrongestCorrelation:
    """Of a supplementary column with the kept components."""

    column: Hashable
    component: int  # from 0
    r: float

    @property
    def message(self) -> Message:
        return Message(
            "{column} (not fitted) correlates most with {component}, r = {r:.2f}.",
            column=self.column,
            component=component_name(self.component),
            r=self.r,
        )


@dataclass(frozen=True)
class NoCorrelation:
    column: Hashable

    @property
    def message(self) -> Message:
        return Message("{column} (not fitted) does not vary, so it has no correlations.", column=self.column)


Finding: TypeAlias = Contrast | NoContrast | StrongestCorrelation | NoCorrelation


def findings(model: Model) -> list[Finding]:
    fit = fit_of(model)
    measured = diagnostics_of(model).supplementary
    found: list[Finding] = []
    for column, grouping in measured.groups.items():
        contrasts = _contrasts(column, grouping, min(fit.kept, _LEADING_COMPONENTS))
        found += contrasts
        if not contrasts and len(grouping.levels) > 1:
            found.append(NoContrast(column))
    for column, correlations in list(measured.correlations.items())[:_MOST_SUPPLEMENTARY]:
        found.append(_strongest(column, correlations))
    return found


def _contrasts(column: Hashable, grouping: Grouping, count: int) -> list[Contrast]:
    def beyond_chance(v_test: Array) -> list[Hashable]:
        return [grouping.levels[at] for at in np.argsort(-v_test) if v_test[at] > _TELLING_V_TEST]

    return [
        Contrast(column, k, beyond_chance(v_test), beyond_chance(-v_test), float(grouping.eta2[k]))
        for k, v_test in enumerate(grouping.v_test.T[:count])
        if grouping.eta2[k] >= _TELLING_SHARE and np.abs(v_test).max() > _TELLING_V_TEST
    ]


def _strongest(column: Hashable, correlations: Array) -> StrongestCorrelation | NoCorrelation:
    if np.isnan(correlations).all():
        return NoCorrelation(column)
    k = int(np.nanargmax(np.abs(correlations)))
    return StrongestCorrelation(column, k, float(correlations[k]))
