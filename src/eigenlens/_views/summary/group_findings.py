"""What stands out about the groups and the supplementary columns.

How strong an association is, and how good the evidence for it is, are separate questions. The evidence decides whether
anything is claimed, and the strength and the groups' own ranges decide what.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eigenlens._analysis.groups.associations import SIGNIFICANT, Tests, association_tests
from eigenlens._analysis.groups.separation import Sides, sides
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, diagnostics_of, state_of
from eigenlens._text.messages import Message, sentences
from eigenlens._views.shared.terms import component_name

_MOST_FINDINGS = 5
# An association that accounts for this much of a variance and is still not significant lacks rows, not strength.
_STRONG_SHARE = 0.5
_NEGLIGIBLE_SHARE = 0.01
_FEWEST_SPARE_ROWS = 4  # with fewer, only a nearly perfect association could be significant
_VERDICTS = {
    "all": "{component} separates {high:short list} (high) from {low:short list} (low); {evidence}.",
    "bulk": "{component} separates most of {high:short list} (high) from most of {low:short list} (low); {evidence}.",
    "nothing": (
        "On {component} the groups differ but overlap, from {low:list} (lowest) to {high:list} (highest); {evidence}."
    ),
}


@dataclass(frozen=True)
class Contrast:
    """A component on which the groups differ beyond chance."""

    column: Hashable
    component: int  # from 0
    sides: Sides
    eta2: float  # the share of the component's variance that lies between the groups
    p_adjusted: float
    others: list[int]  # the further components on which they do

    @property
    def message(self) -> Message:
        evidence = Message(
            "{column:clipped} accounts for {eta2:whole percent} of its variance (adjusted {p:p value})",
            column=self.column,
            eta2=self.eta2,
            p=self.p_adjusted,
        )
        sides, component = self.sides, component_name(self.component)
        said = Message(_VERDICTS[sides.clear], component=component, high=sides.high, low=sides.low, evidence=evidence)
        return sentences(said, _also(self.others))


@dataclass(frozen=True)
class Correlation:
    """Of a supplementary column with a component, beyond chance."""

    column: Hashable
    component: int  # from 0
    r: float
    p_adjusted: float
    others: list[int]

    @property
    def message(self) -> Message:
        said = Message(
            "{column:clipped} (not fitted) correlates with {component}, r = {r:.2f} (adjusted {p:p value}).",
            column=self.column,
            component=component_name(self.component),
            r=self.r,
            p=self.p_adjusted,
        )
        return sentences(said, _also(self.others))


def _also(components: list[int]) -> Message | None:
    names = list(map(component_name, components))
    return Message("It also goes with {names:short list}.", names=names) if names else None


@dataclass(frozen=True)
class More:
    """The columns with a significant association that are not listed."""

    count: int

    @property
    def message(self) -> Message:
        return Message(
            "{count:# more column has|# more columns have} an adjusted p under {level:g}; the associations figure and"
            " table show all.",
            count=self.count,
            level=SIGNIFICANT,
        )


@dataclass(frozen=True)
class Negligible:
    columns: list[Hashable]

    @property
    def message(self) -> Message:
        return Message(
            "{columns:medium list} {columns:is|are} associated with a component beyond chance, but negligibly:"
            " {columns:it accounts|each accounts} for under {share:exact percent} of its variance.",
            columns=self.columns,
            share=_NEGLIGIBLE_SHARE,
        )


@dataclass(frozen=True)
class TooFewRows:
    columns: list[Hashable]
    share: float  # the most of a component's variance that the first column accounts for; NaN if that says nothing
    component: int

    @property
    def message(self) -> Message:
        if np.isnan(self.share):
            return Message("There are too few rows to test {columns:medium list}.", columns=self.columns)
        return Message(
            "There are too few rows to test {columns:medium list} with any power: {first:clipped} accounts for"
            " {share:whole percent} of the variance of {component}, but so could chance.",
            columns=self.columns,
            first=self.columns[0],
            share=self.share,
            component=component_name(self.component),
        )


@dataclass(frozen=True)
class NoEvidence:
    columns: list[Hashable]

    @property
    def message(self) -> Message:
        template = "There is no evidence that the kept components are associated with {columns:alternatives}."
        return Message(template, columns=self.columns)


@dataclass(frozen=True)
class Untestable:
    """Numeric columns without two different values."""

    columns: list[Hashable]

    @property
    def message(self) -> Message:
        template = "{columns:medium list} (not fitted) {columns:does|do} not vary, so there is no correlation to give."
        return Message(template, columns=self.columns)


@dataclass(frozen=True)
class Caution:
    message: Message


Finding: TypeAlias = Contrast | Correlation | More | Negligible | TooFewRows | NoEvidence | Untestable | Caution


def findings(model: Model) -> list[Finding]:
    """A line for each of the columns that go most with a component, then one for each kind that does not."""
    measured = diagnostics_of(model).supplementary
    if not measured.groups and not measured.correlations:
        return []
    tests = association_tests(model)
    levels = np.array([len(measured.groups[name].levels) if name in measured.groups else 0 for name in tests.columns])
    shares = np.where(levels[:, None] > 0, tests.strength, tests.strength**2)
    significant = tests.p_adjusted < SIGNIFICANT
    found: list[Finding] = []
    telling = np.where(significant & (shares >= _NEGLIGIBLE_SHARE), shares, 0.0)
    # That subjects differ is no news, so their column comes last.
    is_subject = np.array([name == state_of(model).recipe.roles.subject for name in tests.columns])
    listed = [at for at in np.lexsort((-telling.max(axis=1), is_subject)) if telling[at].any()]
    for at in listed[:_MOST_FINDINGS]:
        k, *others = np.argsort(-telling[at], kind="stable")[: np.count_nonzero(telling[at])].tolist()
        name, strength, p_adjusted = tests.columns[at], float(tests.strength[at, k]), float(tests.p_adjusted[at, k])
        if levels[at]:
            found.append(Contrast(name, k, sides(measured.groups[name], k), strength, p_adjusted, sorted(others)))
        else:
            found.append(Correlation(name, k, strength, p_adjusted, sorted(others)))
    if more := len(listed) - len(found):
        found.append(More(more))
    if (slight := significant.any(axis=1) & ~telling.any(axis=1)).any():
        found.append(Negligible([tests.columns[at] for at in np.flatnonzero(slight)]))
    cautions = (*tests.design, *(tests.cautions if found else ()))
    return [*found, *_undecided(tests, shares, levels), *([Caution(sentences(*cautions))] if cautions else ())]


def _undecided(tests: Tests, shares: Array, levels: Array) -> Iterator[Finding]:
    """`levels` is 0 for a numeric column."""
    undecided = ~(tests.p_adjusted < SIGNIFICANT).any(axis=1) & (levels != 1)

    def named(chosen: Array) -> list[Hashable]:
        return [tests.columns[at] for at in np.flatnonzero(undecided & chosen)]

    tested, known = ~np.isnan(tests.p_value).all(axis=1), np.nan_to_num(shares)
    flat = (levels == 0) & np.isnan(shares).all(axis=1)
    strong, few = tested & (known.max(axis=1) >= _STRONG_SHARE), tests.spare < _FEWEST_SPARE_ROWS
    if columns := named(strong):
        best = known[tests.columns.index(columns[0])]
        yield TooFewRows(columns, float(best.max()), int(best.argmax()))
    if columns := named((few | ~tested) & ~strong & ~flat):
        yield TooFewRows(columns, np.nan, 0)
    if columns := named(tested & ~strong & ~few):
        yield NoEvidence(columns)
    if columns := named(flat):
        yield Untestable(columns)
