"""What repeats and autocorrelation do to the tests of groups and supplementary columns."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._core.chance.dependence import less_level_means, level_means, series_design_effect
from eigenlens._core.chance.share_test import share_p_value
from eigenlens._core.projection import Projection
from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.subjects import SUBJECT_BY_ROW, subject_numbers, with_known_subject
from eigenlens._prepare.rows.dataset import Dataset, weights_of
from eigenlens._prepare.rows.sampling import first_rows
from eigenlens._table.row_names import gaps_among, numbered
from eigenlens._table.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

_SERIES_ROWS, _SUBJECT_CELLS = 10_000, 10_000_000
# Beyond so many cells of indicators, the first levels stand for the rest.
_INDICATOR_CELLS = 20_000_000
_SERIES_LEVELS = 20
# Two group columns are confounded from this Cramér's V, if chance does not explain it.
_CONFOUNDED, _COMPARED_COLUMNS, _MOST_CROSSED_CELLS = 0.7, 20, 1_000_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Dependence:
    """Of one column's tests. The arrays are by component."""

    design_effects: Array  # how many times the variance of a group's mean exceeds that for independent rows
    p_values: Array | None = None  # of the test of the subjects, which replaces that of the rows
    spare_subjects: float | None = None  # its degrees of freedom for error


def measure_dependence(fit: FittedState, rows: Dataset) -> tuple[dict[Hashable, Dependence], tuple[Note, ...]]:
    """For the columns that are affected, with what is to be said of the tests."""
    roles = fit.recipe.roles
    most = _SERIES_ROWS if roles.subject is None else _SUBJECT_CELLS // fit.kept
    table = first_rows(fit.filled(rows), most, partial(_scored, fit.projection(fit.kept)))
    table = table.take(np.flatnonzero(weights_of(table, 1.0) > 0))
    found, notes = _of_series(fit, table) if roles.subject is None else _of_subjects(fit, table)
    if found and roles.subject is not None and rows.n_rows > most:
        notes.append(Note("subjects", "They use the first {rows:count} rows.", rows=most))
    return found, (*_confounded(table, [name for name in roles.groups if name != roles.subject]), *notes)


def _tested(fit: FittedState, table: Table) -> Iterator[tuple[Hashable, Table, bool]]:
    """Each column, the rows where it has a value, and whether it holds groups."""
    roles = fit.recipe.roles
    for name in (*roles.groups, *roles.supplementary):
        known = table.take(np.flatnonzero(~gaps_among(table.others[name])))
        if name != roles.subject and len(known) > 1:
            yield name, known, name in roles.groups


def _of_subjects(fit: FittedState, every: Table) -> tuple[dict[Hashable, Dependence], list[Note]]:
    subject = fit.recipe.roles.subject
    table = with_known_subject(every, subject)
    count = int(subject_numbers(table, subject).max(initial=-1)) + 1
    if count in (0, len(every)):  # nothing is repeated
        return {}, []
    found = {
        name: _by_subject(known, _predictor(known.others[name], is_group), subject)
        for name, known, is_group in _tested(fit, table)
    }
    notes = []
    if found and count > 1:
        template = "The tests rest on the {count:count} subjects{column}, not on the rows."
        column = "" if subject == SUBJECT_BY_ROW else Message(" of {name:clipped}", name=subject)
        notes.append(Note("subjects", template, count=count, column=column))
    if found and len(table) < len(every):
        template = "The tests leave out {rows:# row|# rows} with no subject."
        notes.append(Note("subjects", template, rows=len(every) - len(table)))
    return found, notes


def _of_series(fit: FittedState, table: Table) -> tuple[dict[Hashable, Dependence], list[Note]]:
    roles = fit.recipe.roles
    if fit.evidence.independent:
        return {}, []
    # Undated rows may be listed by any of the group columns, which is no memory.
    for name in () if roles.dated or fit.evidence.autocorrelation else roles.groups:
        table = replace(table, values=less_level_means(table.values, numbered(table.others[name])[0] + 1))
    effects = {
        name: _in_series(known.values, known.others[name], is_group, fit)
        for name, known, is_group in _tested(fit, table)
    }
    found = {name: Dependence(own) for name, own in effects.items() if own.max() > 1}
    if not found:
        return {}, []
    template = (
        "The rows are autocorrelated, so the tests of {names:medium list} count them as fewer, down to {count:count}."
    )
    least = 1 + (fit.scaling.count - 1) / max(own.max() for own in effects.values())
    return found, [Note("autocorrelated", template, names=list(found), count=round(least))]


def _scored(projection: Projection, table: Table) -> Table:
    scores = np.asarray(to_host(projection.scores(table.values)), np.float64)
    return replace(table, values=scores, names=range(scores.shape[1]), estimated=None)


def _predictor(cells: Array, is_group: bool, most_levels: int | None = None) -> Array:
    """Centred: the numbers, or a column of 0 and 1 for each group."""
    if is_group:
        levels, names = numbered(cells)
        count = min(len(names), most_levels or max(_INDICATOR_CELLS // len(cells), 2))
        values = (levels[:, None] == np.arange(count)).astype(np.float64)
    else:
        values = (cells - cells[0]).astype(np.float64)[:, None]
    return values - values.mean(axis=0)


def _in_series(scores: Array, cells: Array, is_group: bool, fit: FittedState) -> Array:
    """The memory is that of what the column leaves, or rows listed group by group would pass for a series."""
    predictor, scores = _predictor(cells, is_group, _SERIES_LEVELS), scores - scores.mean(axis=0)
    signs = fit.recipe.roles.dated, fit.evidence.autocorrelation > 0
    if is_group:
        levels, names = numbered(cells)
        return series_design_effect(scores, less_level_means(scores, levels), predictor, len(names), *signs)
    basis = _basis(predictor, float(np.linalg.norm(predictor)))
    return series_design_effect(scores, scores - basis @ (basis.T @ scores), predictor, 2, *signs)


def _by_subject(table: Table, predictor: Array, subject: Hashable) -> Dependence:
    """One test compares the subjects' means, and one their rows with those means. A column may allow either or both."""
    subjects, weights = subject_numbers(table, subject), weights_of(table, 1.0)
    totals, size = np.bincount(subjects, weights), float(np.linalg.norm(predictor))
    scores = table.values - weights @ table.values / weights.sum()
    means, usual = (level_means(values, subjects, weights) for values in (scores, predictor))
    # A subject weighs as its average row does, however many rows it has.
    own, within = totals / np.bincount(subjects), (predictor - usual[subjects], scores - means[subjects])
    between = usual - own @ usual / own.sum(), means - own @ means / own.sum()
    tests = [_test(*between, own, 1, size), _test(*within, weights, len(totals), size)]
    p_values = np.array([p_value for p_value, _ in tests])
    combined = np.minimum(np.fmin.reduce(p_values) * (~np.isnan(p_values)).sum(axis=0), 1.0)
    squares = weights @ scores**2
    effects = (totals @ means**2 / max(len(totals) - 1, 1)) / (np.where(squares > 0, squares, 1.0) / (len(table) - 1))
    share_between = 1 - (within[0] ** 2).sum() / (size**2 or 1.0)
    return Dependence(1 + share_between * np.maximum(effects - 1, 0), combined, max(spare for _, spare in tests))


def _test(predictor: Array, scores: Array, weights: Array, n_means: int, size: float) -> tuple[Array, float]:
    """The p-value by component, and the degrees of freedom for error."""
    roots = np.sqrt(weights / weights.mean())[:, None]
    basis, scores = _basis(predictor * roots, size), scores * roots
    spare = (len(weights) - n_means + 1) * weights.mean() ** 2 / (weights**2).mean() - 1 - basis.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        share = ((basis.T @ scores) ** 2).sum(axis=0) / (scores**2).sum(axis=0)
    return share_p_value(share, basis.shape[1], spare), max(float(spare), 0.0) if basis.shape[1] else 0.0


def _basis(predictor: Array, size: float) -> Array:
    """Orthonormal columns for those of its directions that are more than the rounding of something of this size."""
    vectors, lengths, _ = np.linalg.svd(predictor, full_matrices=False)
    return vectors[:, lengths > _ROUNDING * size]


def _confounded(table: Table, groups: list[Hashable]) -> Iterator[Note]:
    from scipy.special import chdtrc

    levels = {name: numbered(table.others[name])[0] for name in groups[:_COMPARED_COLUMNS]}
    pairs = []
    for one, other in combinations(levels, 2):
        known = (levels[one] >= 0) & (levels[other] >= 0)
        across, down = (np.unique(levels[name][known], return_inverse=True)[1] for name in (one, other))
        shape = int(across.max(initial=0)) + 1, int(down.max(initial=0)) + 1
        if min(shape) < 2 or shape[0] * shape[1] > _MOST_CROSSED_CELLS:
            continue
        counts = np.bincount(across * shape[1] + down, minlength=shape[0] * shape[1]).reshape(shape)
        phi2 = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
        cramer2, p_value = phi2 / (min(shape) - 1), chdtrc((shape[0] - 1) * (shape[1] - 1), phi2 * len(across))
        if cramer2 >= _CONFOUNDED**2 and p_value < 0.05:
            template = "{one:clipped} is confounded with {other:clipped}"
            if cramer2 < 1 - _ROUNDING:
                template = "{one:clipped} is largely confounded with {other:clipped}"
            pairs.append(Message(template, one=one, other=other))
    if pairs:
        yield Note("confounded", "{pairs:list}, so a difference may be due to either.", pairs=pairs)
