"""One test of whether groups differ, over all the analysed columns."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from eigenlens._analysis.groups.associations import SIGNIFICANT
from eigenlens._core.backend import Array
from eigenlens._core.chance import permanova
from eigenlens._core.chance.permanova import GroupSums, Shuffle
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._model.model import Model, fitted_rows_of, rows_of, state_of, supplementary_of
from eigenlens._prepare.columns.subjects import with_known_subject
from eigenlens._prepare.rows import sampling
from eigenlens._prepare.rows.dataset import weights_of
from eigenlens._table.row_names import numbered
from eigenlens._table.table import Table
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, quoting

PERMUTATIONS = 999
# Independent rows give F the same law however many they are, so a few thousand show it. Dependent rows do not.
_MOST_PERMUTED, _MOST_DEPENDENT, _FEWEST_SAMPLED, _MOST_CELLS = 5_000, 50_000, 500, 2_000_000
_UNEQUAL_SPREADS = 1.2
# With each group's own spread allowed for, an F so many times the largest permuted one is due to position.
_PLAINLY = 2


@dataclass(frozen=True)
class OverallTest:
    """PERMANOVA of one group column, on the Euclidean distances between the analysed rows."""

    column: Hashable
    r2: float  # the share of all the variance that lies between the groups
    f: float
    p_value: float
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        return str(overall_finding(self))


def overall_finding(test: OverallTest) -> Message:
    values = {"column": test.column, "r2": test.r2, "f": test.f, "p": test.p_value, "draws": PERMUTATIONS}
    template = (
        "Over all the analysed columns, the groups of {column:clipped} differ (PERMANOVA: R² = {r2:.3f}, pseudo-F ="
        " {f:.2f}, p = {p:.3f}, from {draws} permutations)."
    )
    if np.isnan(test.r2):
        template = "{column:clipped} has too few groups or rows for an overall test."
    elif np.isnan(test.p_value):
        template = "The groups of {column:clipped} account for {r2:percent} of the variance of the analysed columns."
    elif test.p_value >= SIGNIFICANT:
        template = (
            "Over all the analysed columns, there is no evidence that the groups of {column:clipped} lie apart"
            " (PERMANOVA: R² = {r2:.3f}, pseudo-F = {f:.2f}, p = {p:.3f}, from {draws} permutations)."
        )
    return sentences(Message(template, **values), *map(quoting, test.notes))


def column_sums(model: Model, name: Hashable, levels: list[Hashable]) -> GroupSums:
    """Of the columns as they were analysed, for these levels of a group column."""
    rows = rows_of(model)
    return rows.fold(partial(_sums, state_of(model).scaling, name, levels, rows.weight_factor), GroupSums.merge)


def overall_test(model: Model, name: Hashable, seed: int, made_from_rows: bool = False) -> OverallTest:
    measured, rows = supplementary_of(model), fitted_rows_of(model)
    grouping, rng = measured.groups[name], sampling.seeded(seed)
    n_rows = float((grouping.weights if rows.weight_spectrum is None else grouping.sizes).sum())
    if not 1 < len(grouping.levels) < n_rows:
        return OverallTest(name, np.nan, np.nan, np.nan, ())
    every = column_sums(model, name, grouping.levels)
    if made_from_rows:
        return OverallTest(name, every.r2, np.nan, np.nan, ())
    dependent = name in measured.dependence
    design = (_dependent_design if dependent else _free_design)(model, name, every, rng)
    if not 1 < len(np.unique(design.groups)) < len(design.groups):
        return OverallTest(name, np.nan, np.nan, np.nan, design.notes)
    permuted = design.permuted_f(design.values, rng)
    sums, f = (design.sums, permuted[0]) if dependent else (every, every.f(n_rows))
    p_value = permanova.p_value(f, permuted[1:])
    notes = [*design.notes, *_spread_notes(design, grouping.levels, permuted, p_value, rng)]
    if p_value >= SIGNIFICANT and permanova.p_value(permuted.max(), permuted[1:]) >= SIGNIFICANT:
        notes.append(Note("few_permutations", "The groups can be arranged in so few ways that p could not be small."))
    return OverallTest(name, sums.r2, float(f), p_value, tuple(notes))


@dataclass(frozen=True)
class _Design:
    """The rows that are permuted, and how."""

    values: Array
    groups: Array
    weights: Array
    shuffle: Shuffle
    carry: bool = True
    notes: tuple[Note, ...] = ()

    @property
    def sums(self) -> GroupSums:
        lengths = (self.values**2).sum(axis=1)
        return GroupSums.of(self.values, lengths, self.groups, self.weights, int(self.groups.max()) + 1)

    def permuted_f(self, values: Array, rng: np.random.Generator) -> Array:
        return permanova.permuted_f(values, self.groups, self.weights, self.shuffle, PERMUTATIONS, rng, self.carry)


def _free_design(model: Model, name: Hashable, every: GroupSums, rng: np.random.Generator) -> _Design:
    rows, levels = rows_of(model), supplementary_of(model).groups[name].levels
    table = _sample(model, name, _MOST_PERMUTED)
    weights, notes = rows.weights_of(table), []
    if rows.weight_spectrum is None and (weights != 1).any():  # they are repeats
        copies = rng.multivariate_hypergeometric(
            whole := weights.round().astype(np.int64), min(int(whole.sum()), _MOST_PERMUTED)
        )
        table = table.take(np.repeat(np.arange(len(table)), copies))
        weights = np.ones(len(table))
    values, groups = state_of(model).scaling.standardise(table.values), _places(table, name, levels)
    if every.weights.sum() > weights.sum() * (1 + 1e-9):
        template = "F is of all the rows, and is set against permutations of a sample of {rows:count}."
        notes.append(Note("sampled", template, rows=len(table)))
    return _Design(values, groups, weights, permanova.freely(len(table)), notes=tuple(notes))


def _dependent_design(model: Model, name: Hashable, every: GroupSums, rng: np.random.Generator) -> _Design:
    fit, levels = state_of(model), supplementary_of(model).groups[name].levels
    table, subject = _sample(model, name, _MOST_DEPENDENT), fit.recipe.roles.subject
    table = table.by_date() if subject is None else with_known_subject(table, subject)
    groups, weights = _places(table, name, levels), rows_of(model).weights_of(table)
    if subject is None:
        shuffle = permanova.by_shifts(len(table))
        notes = [Note("autocorrelated", "The rows are autocorrelated, so their groups were shifted and not shuffled.")]
    else:
        subjects, names = numbered(table.others[subject])
        shuffle = permanova.by_subjects(subjects, groups)
        template = "The {count:count} subjects were permuted whole."
        if len(np.unique(subjects * len(levels) + groups)) > len(names):
            template = "The rows of a subject in several groups were permuted within it, and other subjects whole."
        notes = [Note("subjects", template, count=len(names))]
    if every.weights.sum() > weights.sum() * (1 + 1e-9):
        notes.append(Note("sampled", "The test is of {rows:count} of the rows.", rows=len(table)))
    return _Design(fit.scaling.standardise(table.values), groups, weights, shuffle, False, tuple(notes))


def _sample(model: Model, name: Hashable, most: int) -> Table:
    """Of the rows that have a group and a weight."""
    rows, levels = rows_of(model), supplementary_of(model).groups[name].levels
    table = sampling.sample(rows, int(np.clip(_MOST_CELLS // len(model.columns), _FEWEST_SAMPLED, most)))
    return table.take(np.flatnonzero((_places(table, name, levels) >= 0) & (rows.weights_of(table) > 0)))


def _places(table: Table, name: Hashable, levels: list[Hashable]) -> Array:
    """Of each row's group among the levels, or -1."""
    own, names = numbered(table.others[name])
    places = {level: place for place, level in enumerate(levels)}
    return np.array([*(places.get(each, -1) for each in names), -1])[own]


def _sums(scaling: Scaling, name: Hashable, levels: list[Hashable], weight_factor: float, table: Table) -> GroupSums:
    values, groups = scaling.standardise(table.values), _places(table, name, levels)
    weights = weights_of(table, weight_factor) * (groups >= 0)
    return GroupSums.of(values, np.einsum("ij,ij->i", values, values), groups.clip(0), weights, len(levels))


def _spread_notes(
    design: _Design, levels: list[Hashable], permuted: Array, p_value: float, rng: np.random.Generator
) -> Iterator[Note]:
    """By the distances of the rows from their group's centre (Anderson, 2006)."""
    sums, sizes = design.sums, np.bincount(design.groups)
    several = np.flatnonzero(sizes > 1)
    # A small group lies closer to its own centre than to the true one.
    unshrunk = sizes / np.maximum(sizes - 1, 1)
    variances = sums.within / np.where(sums.weights > 0, sums.weights, np.inf) * unshrunk
    if len(several) < 2:
        return
    wide, tight = several[variances[several].argmax()], several[variances[several].argmin()]
    if variances[wide] <= _UNEQUAL_SPREADS**2 * variances[tight]:
        return
    shuffling = design.shuffle, PERMUTATIONS, rng, design.carry
    of_spread = permanova.permuted_spread_f(design.values, design.groups, design.weights, *shuffling)
    if (spread_p := permanova.p_value(of_spread[0], of_spread[1:])) >= SIGNIFICANT:
        return
    # What the sum of squares between the groups would be if only their spreads differed (Anderson and others, 2017).
    expected = float(((sums.weights / np.maximum(sizes, 1)) * (1 - sums.weights / sums.weights.sum())) @ variances)
    template = (
        "They do differ in spread (p = {p:.3f}): {wide:clipped} is the most scattered, and {tight:clipped} the least."
    )
    if p_value < SIGNIFICANT and sums.between > _PLAINLY * expected * permuted[1:].max():
        template = (
            "{wide:clipped} is more scattered than {tight:clipped} (p = {p:.3f}), but that cannot explain so large a"
            " difference."
        )
    elif p_value < SIGNIFICANT:
        template = (
            "Unequal spread, and not position, may be the cause: {wide:clipped} is more scattered than {tight:clipped}"
            " (p = {p:.3f})."
        )
    yield Note("unequal_spread", template, p=spread_p, wide=levels[wide], tight=levels[tight])
