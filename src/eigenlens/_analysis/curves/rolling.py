"""PCA on a window that moves through time."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import Request
from eigenlens._core.solvers.windows import WindowFits, Windows, fit_windows, track
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit, require_memory
from eigenlens._model.changes import in_date_order, take_changes
from eigenlens._model.dataset import Dataset
from eigenlens._model.fitting import Columns
from eigenlens._model.gaps import usable_rows
from eigenlens._model.preparation import prepare_fit
from eigenlens._model.recipe import WEIGHT, Recipe
from eigenlens._model.results import row_labels
from eigenlens._model.roles import Choices
from eigenlens._model.state import component_names
from eigenlens._sources.opening import open_source
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import agreeing, counted, listed, quoted, shown_label

_SHARP_TURN = 30.0  # degrees


@dataclass(frozen=True, repr=False)
class Rolling:
    """The first three are dated by each window's last row; the next two by the row that is judged."""

    shares: pd.DataFrame
    directions: pd.DataFrame  # rows are (date, column), so `.loc[date]` is like `Model.directions`
    drift: pd.DataFrame  # degrees turned since the window before; 0 for the first
    residuals: pd.DataFrame  # in the data's units, by the window that ends just before the row
    z_scores: pd.DataFrame  # residuals over the spread of that window's own; for yields, high is cheap
    basis: str  # "levels", "differences" and so on
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return (
            f"<Rolling PCA on {self.basis}: {counted(len(self.shares), 'window')},"
            f" {counted(self.shares.shape[1], 'component')}>"
        )


def rolling(
    data: Any,
    window: int,
    n_components: int = 3,
    *,
    expanding: bool = False,
    halflife: float | None = None,
    scale: bool | Literal["auto"] | None = None,
    center: bool = True,
    ddof: int = 1,
    columns: Columns = None,
    exclude: Columns = None,
    index: Hashable | None = None,
    groups: Any = None,
    supplementary: Columns = None,
    weights: Any = None,
    transpose: bool = False,
    changes: Literal["diff", "relative", "log"] | None = None,
    missing: Literal["impute", "drop", "error"] = "impute",
    memory: str | int | None = None,
) -> Rolling:
    """Fit every run of `window` rows in date order, and judge each row by the window before it.

    `expanding` makes `window` the length of the first window and keeps all earlier rows. `halflife` halves a row's
    weight every so many rows. The other arguments are those of `fit`.
    """
    check_choice(scale, (None, True, False, "auto"), "--scale")
    for value, flag in ((window, "--window"), (n_components, "n_components (-k)")):
        if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < 1:
            raise DataError(f"{flag} takes a count from 1, not {quoted(value)}.")
    if not 0 <= ddof < window:
        raise DataError(f"--ddof takes a number from 0 to below the window, not {ddof}.")
    if halflife is not None and not (isinstance(halflife, numbers.Real) and 1 <= float(halflife) < np.inf):
        raise DataError(f"--halflife takes a number of rows from 1, not {halflife}.")
    request = Request(
        int(n_components),
        center=bool(center),
        scale=True if scale is None else scale,
        ddof=ddof,
        memory=memory_limit(memory),
    )
    choices = Choices(columns, exclude, index, groups, supplementary, weights)
    dataset, recipe = prepare_fit(open_source(data), choices, transpose, changes, missing, request.memory, ordered=True)
    table = _prepared(dataset, recipe, window, columns is not None)
    windows = Windows(int(window), expanding, halflife, missing == "drop", columns is not None)
    return roll(table, windows, request, recipe.basis, dataset.notes)


def roll(table: Table, windows: Windows, request: Request, basis: str, notes: tuple[Note, ...] = ()) -> Rolling:
    """Of rows that are prepared and in order."""
    count, width = request.count or 1, len(table.names)
    if windows.length > len(table):
        raise DataError(
            f"The window of {windows.length:,} rows is longer than the {len(table):,} rows of {basis} in"
            f" {table.origin}.\nLower --window."
        )
    if count > width:
        raise DataError(
            f"{count} components were asked for, but there {agreeing(width, 'is', 'are')} {counted(width, 'column')}."
            " Lower n_components (-k)."
        )
    if windows.length <= max(count, request.ddof):
        raise DataError(
            f"A window of {counted(windows.length, 'row')} is too short for {counted(count, 'component')}.\nRaise"
            f" --window to at least {count + 1}, or lower n_components (-k)."
        )
    require_memory(
        8 * (len(table) * width * (4 * count + 8) + 16 * width**2),
        request.memory,
        "A rolling fit of this size",
        "choose fewer columns",
    )
    fits = fit_windows(np.asarray(to_host(table.values), dtype=np.float64), table.others.get(WEIGHT), windows, request)
    labels = row_labels(table)[windows.length - 1 :]
    if not fits.solved.any():
        raise DataError(
            f"No window of {table.origin} has {counted(count, 'component')} with any variance. Lower n_components (-k)."
        )
    shares, directions, drift, swaps = track(fits.shares[fits.solved], fits.directions[fits.solved])
    dates, names, column_index = labels[fits.solved], component_names(count), pd.Index(list(table.names))
    judged = fits.solved[:-1]
    directions = np.where(fits.absent[fits.solved, :, None], np.nan, directions)
    return Rolling(
        pd.DataFrame(shares, dates, names),
        pd.DataFrame(
            directions.reshape(-1, count),
            pd.MultiIndex.from_product([dates.to_flat_index(), column_index.to_flat_index()]),
            names,
        ),
        pd.DataFrame(drift, dates, names),
        pd.DataFrame(fits.residuals[:-1][judged], labels[1:][judged], column_index),
        pd.DataFrame(fits.z_scores[:-1][judged], labels[1:][judged], column_index),
        basis,
        (
            Note("basis", f"The windows are of {basis}."),
            *table.notes,
            *notes,
            *_turn_notes(dates, drift, swaps),
            *_gap_notes(fits, labels, table),
        ),
    )


def _prepared(dataset: Dataset, recipe: Recipe, window: int, named: bool) -> Table:
    """Nothing here lets a later row decide anything about an earlier one."""
    table = in_date_order(usable_rows(dataset.weighted().head, "impute"), "windows")
    values = to_host(table.values)
    first = np.isnan(values[: window + bool(recipe.changes)])
    absent = 2 * first.sum(axis=0) > len(first)
    if absent.any() and not absent.all() and not named:
        names = listed([table.names[at] for at in np.flatnonzero(absent).tolist()])
        table = replace(
            table, values=values[:, ~absent], names=[table.names[at] for at in np.flatnonzero(~absent).tolist()]
        )
        table = table.noting(
            "sparse_columns",
            f"Left out {names}, more than half empty in the first window; --columns can include any column.",
        )
    before = len(table)
    # With changes, an incomplete row goes before they are taken, as in `fit`. Otherwise each window drops its own.
    table = usable_rows(table, "impute" if recipe.missing == "drop" and not recipe.changes else recipe.missing)
    if before > len(table) and recipe.missing == "drop":
        table = table.noting(
            "dropped_rows",
            f"Left out {counted(before - len(table), 'row')} with gaps; the last row kept is"
            f" {shown_label(row_labels(table)[-1]) if len(table) else 'none'}.",
        )
    if recipe.changes:
        table = replace(table, notes=tuple(note for note in table.notes if note.code != "file_order"))
        table = usable_rows(take_changes(table, recipe, usual_of=window), "impute")
    return table


def _some(dates: Any) -> str:
    return (
        listed([shown_label(date) for date in dates[:4]], 3)
        if len(dates) <= 4
        else f"{', '.join(map(shown_label, dates[:3]))} and {len(dates) - 3:,} more"
    )


def _turn_notes(dates: Any, drift: Array, swaps: Array) -> Iterator[Note]:
    if swaps.any():
        yield Note(
            "swap",
            f"Components swapped places in size at {_some(dates[swaps])}. Each is followed by its direction, so the"
            " shares are not always in order.",
        )
    for k in np.flatnonzero((drift > _SHARP_TURN).any(axis=0)).tolist():
        yield Note(
            "sharp_turn",
            f"PC{k + 1} made a sharp turn, over {_SHARP_TURN:g}° in one step, at"
            f" {_some(dates[drift[:, k] > _SHARP_TURN])}.",
        )


def _gap_notes(fits: WindowFits, labels: Any, table: Table) -> Iterator[Note]:
    for column in np.flatnonzero(fits.absent.any(axis=0)).tolist():
        when = labels[fits.absent[:, column]]
        yield Note(
            "absent_column",
            f"{table.names[column]} has too few values in {counted(len(when), 'window')} between {shown_label(when[0])}"
            f" and {shown_label(when[-1])}. It is left out of them, and its results there are NaN.",
        )
    if gappy := [table.names[at] for at in np.flatnonzero(np.isnan(to_host(table.values)).any(axis=0)).tolist()]:
        yield Note(
            "gaps", f"There are gaps in {listed(gappy)}. Each window deals with its own, and a gap's residual is NaN."
        )
    if not fits.solved.all():
        yield Note(
            "skipped_windows",
            f"The windows ending {_some(labels[~fits.solved])} have too few rows or columns that vary, and are left"
            " out.",
        )
    if (np.isnan(fits.z_scores) & ~np.isnan(fits.residuals)).any():
        yield Note(
            "no_residual",
            "Where the components leave a column no residual in its window, its z-score is undefined and NaN. Keep"
            " fewer components.",
        )
