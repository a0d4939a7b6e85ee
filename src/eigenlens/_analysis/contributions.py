"""Columns, rows and groups against the components, as FactoMineR defines them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._errors import DataError
from eigenlens._model.categories import category_groupings
from eigenlens._model.fitted import Fit, component_names
from eigenlens._model.model import Model, fit_of, rows_of, supplementary_of
from eigenlens._model.results import RowResult
from eigenlens._prepare.dataset import weights_of
from eigenlens._table.column_names import Names
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note

Side = Literal["columns", "rows", "categories"]


def contributions(model: Model, of: Side = "columns") -> pd.DataFrame:
    """Each column's or row's part in each component's variance, in percent. A column's categories add up."""
    check_choice(of, get_args(Side), "of")
    fit = fit_of(model)
    if of != "rows":
        parts = 100 * fit.directions[:, : fit.kept] ** 2
        return fit.by_variable(fit.layout.by_variable(parts)) if of == "columns" else _of_categories(fit, parts)
    rows, white = rows_of(model), fit.projection(fit.kept, whiten=True)
    factor = rows.weight_factor

    def compute(table: Table) -> Array:
        return 100 * weights_of(table, factor)[:, None] * to_host(white.scores(table.values)) ** 2 / fit.scaling.divisor

    return RowResult(rows, compute, component_names(fit.kept), as_frame=True).collect()


def cos2(model: Model, of: Side = "columns", data: Any = None) -> pd.DataFrame:
    """How much of each column or row each component shows, from 0 to 1. `data` gives rows projected afterwards."""
    check_choice(of, get_args(Side), "of")
    fit = fit_of(model)
    if of != "rows" and data is not None:
        raise DataError('cos2 takes data only with of="rows".')
    if of == "categories":
        return _of_categories(fit, fit.correlations**2)
    if of == "columns":
        variances = fit.scaling.variances[:, None]
        shown, whole = (fit.layout.by_variable(parts) for parts in (fit.correlations**2 * variances, variances))
        return fit.by_variable(shown / np.where(whole > 0, whole, np.inf))
    projection = fit.projection(fit.kept)

    def compute(table: Table) -> Array:
        lengths = (fit.scaling.standardise(table.values) ** 2).sum(axis=1, keepdims=True)
        return to_host(projection.scores(table.values)) ** 2 / np.where(lengths > 0, lengths, np.inf)

    return RowResult(rows_of(model, data), compute, component_names(fit.kept), as_frame=True).collect()


def _of_categories(fit: Fit, matrix: Array) -> pd.DataFrame:
    if not fit.layout.categories:
        raise DataError(f"The model has no categories. Name their columns with {option('categorical')} when fitting.")
    return fit.by_column(matrix).iloc[fit.layout.n_numeric :]


def supplementary(model: Model) -> pd.DataFrame:
    """The correlation of each supplementary column with each component, over the rows where it has a value."""
    fit = fit_of(model)
    found = supplementary_of(model).correlations
    if not found:
        raise DataError(
            f"The model has no supplementary columns. Name them with {option('supplementary')} when fitting."
        )
    return pd.DataFrame(list(found.values()), list(found), component_names(fit.kept))


@dataclass(frozen=True)
class GroupDescription:
    centroids: pd.DataFrame  # each group's mean score, unwhitened
    v_test: pd.DataFrame  # the centroid in standard errors; beyond ±2 is unlikely by chance
    eta2: pd.DataFrame  # the share of each component's variance that lies between groups, by group column
    sizes: pd.Series
    notes: tuple[Note, ...]


def describe_groups(model: Model, by: Hashable | None = None) -> GroupDescription:
    """Where each group lies on the components. With several group columns and no `by`, rows are (column, group).

    Fitted columns of categories are described too, after the groups.
    """
    fit = fit_of(model)
    found = supplementary_of(model).groups | dict(category_groupings(fit))
    if not found:
        raise DataError(f"The model has no groups. Name a column of categories with {option('groups')} when fitting.")
    if by is not None:
        name = Names(list(found), "The list of groups").find(by, "`by` names")
        found = {name: found[name]}
    keys = [(name, level) for name, grouping in found.items() for level in grouping.levels]
    index = (
        pd.MultiIndex.from_tuples(keys, names=["column", "group"])
        if len(found) > 1
        else pd.Index([level for _, level in keys], name=next(iter(found)))
    )
    names = component_names(fit.kept)
    centroids, v_test, sizes = (
        np.concatenate([getattr(grouping, part) for grouping in found.values()])
        for part in ("centroids", "v_test", "sizes")
    )
    notes = []
    if lone := [level for (_, level), size in zip(keys, sizes, strict=True) if size == 1]:
        notes.append(
            Note(
                "group_of_one",
                "{levels:list}: a group of one row has no spread, and its v-test only restates that row's score.",
                levels=lone,
            )
        )
    if whole := [name for name, grouping in found.items() if len(grouping.levels) == 1]:
        notes.append(Note("one_group", "{names:list} has one group, so its v-test is undefined.", names=whole))
    if fitted := [name for name in found if name in fit.layout.categories]:
        template = "{names:list} helped to make the components, so {names:its|their} v-tests describe and do not test."
        notes.append(Note("fitted_categories", template, names=fitted))
    return GroupDescription(
        pd.DataFrame(centroids, index, names),
        pd.DataFrame(v_test, index, names),
        pd.DataFrame([grouping.eta2 for grouping in found.values()], list(found), names),
        pd.Series(sizes.astype(int), index, name="rows"),
        tuple(notes),
    )
