"""Whether the fitted rows are repeats of subjects or a series, and how strongly."""

from __future__ import annotations

from functools import partial

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.dependence import (
    block_levels,
    common_memory,
    inflation,
    intraclass_correlation,
    less_level_means,
    outlasts_groups,
    slow_means,
)
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._model.evidence import Evidence
from eigenlens._prepare.columns.subjects import subject_numbers, with_known_subject
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.sampling import first_rows
from eigenlens._prepare.rows.solver_blocks import glance, thinned
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._table.row_names import numbered
from eigenlens._table.table import Table

_GLANCED_ROWS, _SUBJECT_ROWS, _GLANCED_COLUMNS = 1000, 200_000, 64
# With fewer steps, a column may run one way by chance.
_FEWEST_SORTED_STEPS = 10
_LEAST_KNOWN = 0.5


def telling_rows(rows: Dataset, roles: ChooseColumns) -> Table:
    """Those that show it. They are taken at once, since the data may change."""
    if roles.subject is not None:
        return first_rows(rows, _SUBJECT_ROWS, partial(thinned, n_columns=_GLANCED_COLUMNS))
    table, ours = rows.table, not rows.inputs.may_change
    small = table is not None and len(table) <= _GLANCED_ROWS and len(table.names) <= _GLANCED_COLUMNS
    if table is not None and small and ours and isinstance(table.values, np.ndarray) and table.values.dtype == float:
        return table  # a copy would be a tenth of so small a fit
    return glance(rows, _GLANCED_ROWS, _GLANCED_COLUMNS)


def row_dependence(table: Table, roles: ChooseColumns, n_rows: int) -> Evidence:
    """Of the telling rows, for a fit of `n_rows`. Weights, gaps and the test are left to the caller."""
    if table.weights is not None:
        table = table.take(np.flatnonzero(table.weights > 0))
    if roles.subject is not None:
        n_all, table = len(table), with_known_subject(table, roles.subject)
        n_rows = n_rows if n_rows > _SUBJECT_ROWS else max(n_all, 2)
    if len(table) < 2:
        return Evidence(RowSpectrum.equal(n_rows - 1))
    return _in_order(table.by_date(), roles, n_rows) if roles.subject is None else _repeated(table, roles, n_rows)


def _repeated(table: Table, roles: ChooseColumns, n_rows: int) -> Evidence:
    centred, subjects = _centred(table.values), subject_numbers(table, roles.subject)
    intraclass = max(intraclass_correlation(each, subjects) for each in (centred, _less_first_component(centred)))
    repeats, scale = np.bincount(subjects), n_rows / len(table)
    # Rows that were not seen are of further subjects, and rows with no subject are more repeats of the known ones.
    more, longer = (scale, 1.0) if n_rows > _SUBJECT_ROWS else (1.0, scale)
    rows = RowSpectrum.of_subjects(repeats * longer, intraclass)
    rows = RowSpectrum.of(rows.sizes, rows.counts * more)
    return Evidence(rows, n_subjects=round(len(repeats) * more), intraclass=intraclass)


def _in_order(table: Table, roles: ChooseColumns, n_rows: int) -> Evidence:
    """Undated rows are often listed group by group, named or not, or sorted by a column. Neither is memory."""
    centred, means, within = _centred(table.values), 1.0, np.ones(len(table) - 1, bool)
    if not roles.dated and any(common_memory(centred, False)) and (blocks := block_levels(centred)) is not None:
        first = less_level_means(centred - _less_first_component(centred, fewest=0), blocks)
        forgetful = not any(common_memory(first, False, blocks.max() + 1))
        return Evidence(RowSpectrum.equal(n_rows - 1), independent=forgetful)
    for name in () if roles.dated else roles.groups:
        if name in table.others:
            levels = numbered(table.others[name])[0] + 1
            centred, means = less_level_means(centred, levels), means + slow_means(levels)
            within &= np.diff(levels) == 0
    if not roles.dated and (key := _sorting_column(table, roles, within)) is not None:
        rest = centred - key @ np.linalg.lstsq(key, centred)[0]
        if not any(common_memory(rest * (rest.std(axis=0) > 0.1 * centred.std(axis=0)), False, means)):
            return Evidence(RowSpectrum.equal(n_rows - 1), independent=True)
    # A gap is at its column's mean here, and so hides its part of the memory.
    known = max(float(np.isfinite(table.values).mean()), _LEAST_KNOWN)
    found = (0.0, 0.0) if roles.categorical and not roles.dated else common_memory(centred, roles.dated, means, known)
    if means > 1 and outlasts_groups(found, len(table), means):
        centred, means = _centred(table.values), 1.0
        found = max(found, common_memory(centred, True, means, known), key=inflation)
    if any(found):
        found = max(found, common_memory(_less_first_component(centred), True, means, known), key=inflation)
    return Evidence(RowSpectrum.of_series(n_rows, found[0] * known, found[1]), autocorrelation=found[0])


def _sorting_column(table: Table, roles: ChooseColumns, within: Array) -> Array | None:
    """One that runs one way within the groups, by uneven steps as a clock does not; less the means of its runs."""
    numbers = np.column_stack([table.values, *(table.others[name] for name in roles.supplementary)]).astype(np.float64)
    if np.count_nonzero(within) < _FEWEST_SORTED_STEPS:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.diff(numbers, axis=0)[within]
        one_way = ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)) & ~np.isclose(steps, steps[0], atol=0).all(
            axis=0
        )
    if not (one_way := one_way & (np.count_nonzero(steps, axis=0) >= _FEWEST_SORTED_STEPS)).any():
        return None
    return less_level_means(_centred(numbers[:, one_way]), np.append(0, np.cumsum(~within)))


def _less_first_component(centred: Array, fewest: int = 3) -> Array:
    """A strong component is one series among the many that are averaged, and its luck would stand for them all."""
    first = np.linalg.eigh(centred.T @ centred)[1][:, -1:]
    return centred - centred @ first @ first.T if centred.shape[1] >= fewest else centred


def _centred(values: Array) -> Array:
    """With zeros for the gaps, and no value over 1 in size."""
    known = np.isfinite(values)
    shifted = np.where(known, values - np.fmax.reduce(values), 0.0)
    centred = known * (shifted - shifted.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    largest = np.abs(centred).max(axis=0)
    return centred / np.where(largest > 0, largest, 1.0)
