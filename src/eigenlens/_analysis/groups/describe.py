"""Where the groups and the supplementary columns lie on the components."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from eigenlens._analysis.groups.overall import OverallTest, overall_test
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.attach_series import FROM_THE_DATA, with_series
from eigenlens._model.categories import category_groupings
from eigenlens._model.model import Model, state_of, supplementary_of
from eigenlens._model.state import component_names
from eigenlens._prepare.rows.sampling import seeded
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.notes import Note


def supplementary(model: Model) -> pd.DataFrame:
    """The correlation of each supplementary column with each component, over the rows where it has a value."""
    fit = state_of(model)
    found = supplementary_of(model).correlations
    if not found:
        raise DataError(
            f"The model has no supplementary columns. Name them with {option('supplementary')} when fitting."
        )
    return pd.DataFrame(list(found.values()), list(found), component_names(fit.kept))


@dataclass(frozen=True)
class GroupDescription:
    """What `describe_groups` gives: the groups' `centroids`, `v_test` and `sizes`, and each column's `eta2`."""

    centroids: pd.DataFrame  # each group's mean score, unwhitened
    v_test: pd.DataFrame  # the centroid in standard errors; beyond ±2 is unlikely by chance
    eta2: pd.DataFrame  # the share of each component's variance that lies between groups, by group column
    sizes: pd.Series
    notes: tuple[Note, ...]
    _test: Callable[[], OverallTest | None] = field(repr=False, compare=False)

    @cached_property
    def overall(self) -> OverallTest | None:
        """A permutation test of `by`, or else of the first group column. It needs the rows, and runs when first read.

        It is None for fitted categories, which helped to make the distances.
        """
        return self._test()


def describe_groups(model: Model, by: Hashable | pd.Series | Array | None = None, *, seed: int = 0) -> GroupDescription:
    """Where each group lies on the components. With several group columns and no `by`, rows are (column, group).

    Fitted columns of categories are described too, after the groups.

    Args:
        by: A group column, or a Series of groups such as `clusters` gives.
        seed: Of the permutations in `.overall`.
    """
    seeded(seed)  # a bad one is refused now
    clustered = bool(getattr(by, "attrs", {}).get(FROM_THE_DATA))
    model, by = with_series(model, by, "by", as_groups=True)
    fit = state_of(model)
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
    measured = supplementary_of(model)
    dependent = [name for name in found if name in measured.dependence]
    # Memory in a few components of an ordinary table is no reason to leave the figures that other programs give.
    corrected = fit.recipe.roles.dated or fit.recipe.roles.subject is not None or fit.evidence.autocorrelation
    for name in dependent if corrected else ():
        effects = measured.dependence[name].design_effects
        found[name] = replace(found[name], v_test=found[name].v_test / np.sqrt(effects))
    centroids, v_test, sizes = (
        np.concatenate([getattr(grouping, part) for grouping in found.values()])
        for part in ("centroids", "v_test", "sizes")
    )
    notes = []
    if measured.effective_share < 1 - 1e-9:
        v_test = v_test * measured.effective_share**0.5
    if dependent and not corrected:
        template = (
            "The v-tests of {names:list} take the rows to be independent, and some components are autocorrelated."
        )
        notes.append(Note("autocorrelated", template, names=dependent))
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
    if clustered:
        template = "The data made these clusters, so their v-tests describe and do not test, and they get no p-value."
        notes.append(Note("clusters", template))
    # That subjects differ is no news, so their column comes last.
    tested = sorted(
        (name for name in found if name in measured.groups), key=lambda name: name == fit.recipe.roles.subject
    )
    return GroupDescription(
        pd.DataFrame(centroids, index, names),
        pd.DataFrame(v_test, index, names),
        pd.DataFrame([grouping.eta2 for grouping in found.values()], list(found), names),
        pd.Series(sizes.astype(int), index, name="rows"),
        tuple(notes),
        partial(overall_test, model, tested[0], seed, clustered) if tested else type(None),
    )
