"""What stands out about the groups and the supplementary columns.

How strong an association is, and how good the evidence for it is, are separate questions. The evidence decides whether
anything is claimed, and the strength and the groups' own ranges decide what.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eigenlens._analysis.associations import INDEPENDENCE, SIGNIFICANT, Tests, association_tests
from eigenlens._core.backend import Array
from eigenlens._model.diagnostics.supplementary import BULK_DEVIATIONS, Grouping
from eigenlens._model.model import Model, diagnostics_of, fit_of
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels
from eigenlens._views.terms import component_name

_MOST_FINDINGS = 5
# An association that accounts for this much of a variance and is still not significant lacks rows, not strength.
_STRONG_SHARE = 0.5
_NAME_LENGTH = 40


@dataclass(frozen=True)
class Contrast:
    """A component on which the groups differ beyond chance."""

    column: Hashable
    component: int  # from 0
    high: list[str]  # the highest first
    low: list[str]  # the lowest first
    separate: bool  # each of `high` lies clear of each of `low`; otherwise no two groups do
    eta2: float  # the share of the component's variance that lies between the groups
    p_adjusted: float

    @property
    def message(self) -> Message:
        if self.separate:
            template = "{component} separates {high:short list} (high) from {low:short list} (low); {evidence}."
        else:
            template = (
                "On {component} the groups differ but overlap, from {low:list} (lowest) to {high:list} (highest);"
                " {evidence}."
            )
        evidence = Message(
            "{column:clipped} accounts for {eta2:whole percent} of its variance (adjusted {p:p value})",
            column=self.column,
            eta2=self.eta2,
            p=self.p_adjusted,
        )
        return Message(
            template, component=component_name(self.component), high=self.high, low=self.low, evidence=evidence
        )


@dataclass(frozen=True)
class Correlation:
    """Of a supplementary column with a component, beyond chance."""

    column: Hashable
    component: int  # from 0
    r: float
    p_adjusted: float

    @property
    def message(self) -> Message:
        return Message(
            "{column:clipped} (not fitted) correlates with {component}, r = {r:.2f} (adjusted {p:p value}).",
            column=self.column,
            component=component_name(self.component),
            r=self.r,
            p=self.p_adjusted,
        )


@dataclass(frozen=True)
class More:
    """The significant associations that are not listed."""

    count: int

    @property
    def message(self) -> Message:
        return Message(
            "{count:# more association has|# more associations have} an adjusted p under {level:g}; the associations"
            " figure and table show all.",
            count=self.count,
            level=SIGNIFICANT,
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


Finding: TypeAlias = Contrast | Correlation | More | TooFewRows | NoEvidence | Untestable | Caution


def findings(model: Model) -> list[Finding]:
    """The strongest few significant associations, then a line for each kind of column that has none."""
    fit, measured = fit_of(model), diagnostics_of(model).supplementary
    if not measured.groups and not measured.correlations:
        return []
    tests = association_tests(model)
    grouped = np.array([name in measured.groups for name in tests.columns])
    shares = np.where(grouped[:, None], tests.strength, tests.strength**2)
    significant = tests.p_adjusted < SIGNIFICANT
    found: list[Finding] = []
    for at, k in _strongest(shares, significant):
        name, strength, p_adjusted = tests.columns[at], float(tests.strength[at, k]), float(tests.p_adjusted[at, k])
        if grouped[at]:
            high, low, separate = _sides(measured.groups[name], k, fit.eigenvalues[k])
            found.append(Contrast(name, k, high, low, separate, strength, p_adjusted))
        else:
            found.append(Correlation(name, k, strength, p_adjusted))
    if more := int(significant.sum()) - len(found):
        found.append(More(more))
    if found and fit.recipe.roles.dated:
        found.append(Caution(INDEPENDENCE))
    one_level = np.array([name in measured.groups and len(measured.groups[name].levels) < 2 for name in tests.columns])
    return [*found, *_undecided(tests, shares, grouped, ~significant.any(axis=1) & ~one_level)]


def _strongest(shares: Array, significant: Array) -> list[tuple[int, int]]:
    """(column, component) pairs, the strongest first. Each column's best is chosen before any column's second."""
    strength = np.where(significant, shares, -1.0)
    rank_in_column = np.argsort(np.argsort(-strength, axis=1, kind="stable"), axis=1)
    pairs = [(int(at), int(k)) for at, k in np.argwhere(significant)]
    chosen = sorted(pairs, key=lambda pair: (rank_in_column[pair], -strength[pair]))[:_MOST_FINDINGS]
    return sorted(chosen, key=lambda pair: -strength[pair])


def _sides(grouping: Grouping, k: int, variance: float) -> tuple[list[str], list[str], bool]:
    """The high groups, the low ones, and whether they lie clear of each other."""
    centroids, names = grouping.centroids[:, k], short_labels(grouping.levels, _NAME_LENGTH)
    if grouping.bulk is None:  # a version 1 file has only the spread of all groups together
        reach = BULK_DEVIATIONS * (variance * max(1 - grouping.eta2[k], 0.0)) ** 0.5
        starts, ends = centroids - reach, centroids + reach
    else:
        starts, ends = grouping.bulk[:, :, k]
    ascending = np.argsort(centroids, kind="stable")
    if starts.max() <= ends.min():
        return [names[ascending[-1]]], [names[ascending[0]]], False
    # Cut where the most pairs of groups lie clear on either side, and among such cuts in the widest gap.
    cuts, ordered_starts = np.sort(ends), np.sort(starts)
    first_above = np.searchsorted(ordered_starts, cuts, side="right")
    pairs = np.arange(1, len(cuts) + 1) * (len(cuts) - first_above)
    gaps = np.append(ordered_starts, -np.inf)[first_above] - cuts
    cut = cuts[np.lexsort((gaps, pairs))[-1]]
    high = [names[at] for at in ascending[::-1] if starts[at] > cut]
    return high, [names[at] for at in ascending if ends[at] <= cut], True


def _undecided(tests: Tests, shares: Array, grouped: Array, open_columns: Array) -> Iterator[Finding]:
    def named(chosen: Array) -> list[Hashable]:
        return [tests.columns[at] for at in np.flatnonzero(open_columns & chosen)]

    tested = ~np.isnan(tests.p_value).all(axis=1)
    flat = ~grouped & np.isnan(shares).all(axis=1)
    known = np.nan_to_num(shares)
    strong = tested & (known.max(axis=1) >= _STRONG_SHARE)
    if columns := named(strong):
        best = known[tests.columns.index(columns[0])]
        yield TooFewRows(columns, float(best.max()), int(best.argmax()))
    if columns := named(~tested & ~flat):
        yield TooFewRows(columns, np.nan, 0)
    if columns := named(tested & ~strong):
        yield NoEvidence(columns)
    if columns := named(flat):
        yield Untestable(columns)
