"""The rules for gaps and changes, applied to the rows of a fit."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._model.changes import take_changes
from eigenlens._model.dataset import Dataset
from eigenlens._model.gaps import Census, usable_rows
from eigenlens._model.recipe import Recipe
from eigenlens._sources.source import InMemory
from eigenlens._sources.table import Table
from eigenlens._text.wording import agreeing, counted, listed, percent


def clean(dataset: Dataset, recipe: Recipe, named: bool, memory: int) -> tuple[Dataset, Recipe, Census]:
    """Apply the rules for gaps, then take changes. The census is of what is left. `named` columns are never dropped."""
    table = dataset.table
    if (
        table is not None
        and not recipe.changes
        and isinstance(table.values, np.ndarray)
        and 8 * table.values.size > memory // 3
    ):
        dataset = in_batches(dataset, table)
    census = dataset.fold(Census.of, Census.merge)
    sparse = np.flatnonzero(2 * census.gaps > census.n_rows)
    if len(sparse) and not named and recipe.image_shape is None:
        names = listed([recipe.columns[at] for at in sparse.tolist()])
        if len(sparse) == len(recipe.columns):
            raise DataError(
                f"{dataset.head.origin}: every column is more than half empty.\nName the ones to analyse with"
                " --columns."
            )
        kept = np.setdiff1d(np.arange(len(recipe.columns)), sparse).tolist()
        recipe = recipe.keeping(kept)
        dataset = dataset.then(partial(_keep_columns, kept=kept, names=recipe.columns))
        verb = agreeing(len(sparse), "is more than half empty, and was", "are more than half empty, and were")
        dataset = dataset.noting("sparse_columns", f"{names} {verb} left out; --columns can include any column.")
        census = dataset.fold(Census.of, Census.merge)
    dataset = _without_unusable_rows(dataset, recipe, census)
    if recipe.missing != "impute":
        census = Census(census.n_rows - census.n_incomplete, 0, 0, np.zeros_like(census.gaps))
    if recipe.changes:
        dataset = dataset.then(partial(take_changes, recipe=recipe)).then(partial(usable_rows, missing="impute"))
        census = dataset.fold(Census.of, Census.merge)
    if census.n_rows and (empty := np.flatnonzero(census.gaps == census.n_rows)).size:
        raise DataError(
            f"{dataset.head.origin}: {listed([recipe.columns[at] for at in empty.tolist()])} has no"
            f" {'changes' if recipe.changes else 'values'} to analyse.\nPass --exclude, or leave it out of --columns."
        )
    return replace(dataset, complete=not census.gaps.any()), recipe, census


def in_batches(dataset: Dataset, table: Table) -> Dataset:
    """The same rows as a stream, so that leaving some out or filling them never copies the whole."""
    source = InMemory(table, dataset.source.kind)
    for shared in ("options", "paths", "image_shape", "returns_arrays"):
        setattr(source, shared, getattr(dataset.source, shared))
    source.head = next(source.tables())
    return replace(dataset, source=source, table=None)


def _keep_columns(table: Table, kept: list[int], names: Any) -> Table:
    return replace(table, values=table.values[:, kept], names=names)


def _without_unusable_rows(dataset: Dataset, recipe: Recipe, census: Census) -> Dataset:
    if census.n_empty:
        dataset = dataset.noting("empty_rows", f"Left out {counted(census.n_empty, 'row')} with no values.")
    if census.n_incomplete and recipe.missing == "drop":
        worst = recipe.columns[int(census.gaps.argmax())]
        share = percent(census.n_incomplete / census.n_rows)
        message = f"Left out {counted(census.n_incomplete, 'row')} with gaps ({share}); {worst} has the most gaps."
        if census.n_rows - census.n_incomplete < 2:
            raise DataError(
                f"{dataset.head.origin}: fewer than 2 rows are complete; {worst} has the most gaps.\nPass --missing"
                " impute or --exclude."
            )
        dataset = dataset.noting("dropped_rows", message)
    if not census.n_empty and not census.n_incomplete:
        return dataset
    keeps_rows = not census.n_empty and recipe.missing != "drop"
    return replace(dataset.then(partial(usable_rows, missing=recipe.missing)), keeps_rows=keeps_rows)
