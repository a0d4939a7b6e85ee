"""PCA on a window that moves through time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from eigenlens._analysis.curves.z_scores import z_scores
from eigenlens._arguments import check_count, check_number, check_switch
from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import Request
from eigenlens._core.solvers.windows import WindowFits, Windows, fit_windows, track
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._model.fitted import component_names
from eigenlens._model.fitting import with_scaling
from eigenlens._model.results import noting_units
from eigenlens._prepare.arranging import arranged
from eigenlens._prepare.cleaning import (
    apply_listed_steps,
    keep_ends_of_periods,
    leave_out_empty_columns,
    may_hide_gaps,
    settle_incomplete_rows,
    take_changes,
)
from eigenlens._prepare.doubts.rules import find_doubts, refuse_doubts
from eigenlens._prepare.labels import row_labels
from eigenlens._prepare.learning import Draft, learn
from eigenlens._prepare.maturities import looks_like_percent, tenors
from eigenlens._prepare.options import Options, checked_options, listing_options
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.row_values import weight_totals
from eigenlens._prepare.steps.changes import Changes, typical_size
from eigenlens._prepare.steps.date_order import SortByDate
from eigenlens._prepare.steps.incomplete import IncompleteRows
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubts_first
from eigenlens._text.wording import agreeing, counted, in_sentence, shown_label

_SHARP_TURN = 30.0  # degrees


@dataclass(frozen=True)
class Yields:
    """How to speak of the residuals of a curve."""

    changes: bool
    in_percent: bool

    @property
    def verdicts(self) -> tuple[Message, Message]:
        """For a residual below zero, and one above."""
        return (Message("richened"), Message("cheapened")) if self.changes else (Message("rich"), Message("cheap"))

    @property
    def reading(self) -> Message:
        if self.changes:
            return Message("For yields, above zero cheapened, and below richened.")
        return Message("For yields, above zero is cheap and below is rich.")


@dataclass(frozen=True, repr=False)
class Rolling:
    """The first three are dated by each window's last row; the others by the row that is judged."""

    shares: pd.DataFrame
    directions: pd.DataFrame  # rows are (date, column), so `.loc[date]` is like `Model.directions`
    drift: pd.DataFrame  # degrees turned since the window before; 0 for the first
    residuals: pd.DataFrame  # unscaled, by the window that ends just before the row
    z_scores: pd.DataFrame  # residuals over the root mean square of the earlier ones
    basis: str  # "levels", "differences" and so on
    notes: tuple[Note, ...]
    actual: pd.DataFrame  # the rows as analysed
    fitted: pd.DataFrame  # they less their residuals
    _yields: Yields | None = None  # if the columns are maturities

    def __repr__(self) -> str:
        return (
            f"<Rolling PCA on {self.basis}: {counted(len(self.shares), 'window')},"
            f" {counted(self.shares.shape[1], 'component')}>"
        )


@listing_options
def rolling(
    data: Any,
    window: int,
    n_components: int = 3,
    *,
    expanding: bool = False,
    halflife: float | None = None,
    **options: Unpack[Options],
) -> Rolling:
    """Fit every run of `window` rows in date order, and judge each row by the window before it.

    Args:
        expanding: Make `window` the length of the first window, and keep all earlier rows.
        halflife: Halve a row's weight every so many rows.
    """
    options = checked_options(options, "rolling")
    check_count(window, "--window", 1)
    check_count(n_components, "n_components (-k)", 1)
    check_switch(expanding, "--expanding")
    if halflife is not None:
        check_number(halflife, "--halflife", 1)
    if options["ddof"] >= window:
        raise DataError(f"--ddof takes a number from 0 to below the window, not {options['ddof']}.")
    first_window = int(window) + (options["changes"] is not None)
    draft = learn(replace(arranged(data, options), learning_rows=first_window), _RULES)
    rows, request = draft.rows.whole(SortByDate.job_on_all_rows), with_scaling(Request(int(n_components)), draft)
    weight_totals(rows)
    rows = noting_units(draft.recipe, rows) if draft.recipe.changes_units else rows
    notes = doubts_first([*rows.all_notes, *find_doubts(draft.suspects)])
    if options["strict"]:
        refuse_doubts(notes)
    table = replace(rows.head, row_names=row_labels(rows.head, from_file=bool(rows.source.paths)), notes=notes)
    windows = Windows(
        int(window), bool(expanding), halflife, options["missing"] == "drop", options["columns"] is not None
    )
    return replace(roll(table, windows, request, draft.recipe.basis), _yields=_yields(draft.recipe, table))


def yields_of(result: Rolling) -> Yields | None:
    if not isinstance(result, Rolling):
        raise DataError(f"The result of eigenlens.rolling is needed here, not {type(result).__name__}.")
    return result._yields


def _yields(recipe: Recipe, table: Table) -> Yields | None:
    if tenors(recipe.columns, recipe.roles.dated) is None:
        return None
    changes = recipe.find(Changes)
    size = typical_size(to_host(table.values)) if changes is None else changes.size
    return Yields(changes is not None, recipe.keeps_units and looks_like_percent(size or 0.0))


def _in_order(draft: Draft) -> Draft:
    """Empty rows go first, since they may have no date."""
    in_memory = replace(draft, rows=draft.rows.whole(SortByDate.job_on_all_rows))
    return in_memory.then(IncompleteRows("impute")).then(SortByDate("windows"))


def _settle_incomplete_rows(draft: Draft) -> Draft:
    """Before steps or changes, an incomplete row goes as it does in `fit`. Otherwise each window drops its own."""
    if draft.options["missing"] == "drop" and not may_hide_gaps(draft.options):
        return draft
    settled = settle_incomplete_rows(draft)
    rows = settled.rows.whole(SortByDate.job_on_all_rows)
    if rows.n_rows < draft.rows.n_rows:
        rows = rows.noting("dropped_rows", "The last row kept is {last:label}.", last=row_labels(rows.head)[-1])
    return replace(settled, rows=rows)


# Each learns from the first window alone, so that no later row decides anything about an earlier one.
_RULES = (
    _in_order,
    leave_out_empty_columns,
    _settle_incomplete_rows,
    keep_ends_of_periods,
    apply_listed_steps,
    take_changes,
)


def roll(table: Table, windows: Windows, request: Request, basis: Message) -> Rolling:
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
    values = np.asarray(to_host(table.values), dtype=np.float64)
    fits = fit_windows(values, table.weights, windows, request)
    labels = row_labels(table)[windows.length - 1 :]
    if not fits.solved.any():
        raise DataError(
            f"No window of {in_sentence(table.origin)} has {counted(count, 'component')} with any variance. Lower"
            " n_components (-k)."
        )
    shares, directions, drift, swaps = track(fits.shares[fits.solved], fits.directions[fits.solved])
    dates, names, column_index = labels[fits.solved], component_names(count), pd.Index(list(table.names))
    judged = fits.solved[:-1]
    actual, residuals, scores = (
        pd.DataFrame(part[: len(judged)][judged], labels[1:][judged], column_index)
        for part in (values[windows.length :], fits.residuals, z_scores(fits.residuals, fits.spreads, windows))
    )
    directions = np.where(fits.absent[fits.solved, :, None], np.nan, directions)
    return Rolling(
        pd.DataFrame(shares, dates, names),
        pd.DataFrame(
            directions.reshape(-1, count),
            pd.MultiIndex.from_product([dates.to_flat_index(), column_index.to_flat_index()]),
            names,
        ),
        pd.DataFrame(drift, dates, names),
        residuals,
        scores,
        str(basis),
        (
            Note("basis", "The windows are of {basis}.", basis=basis),
            *table.notes,
            *_turn_notes(dates, drift, swaps),
            *_gap_notes(fits, labels, table),
        ),
        actual,
        actual - residuals.to_numpy(),
    )


def _shown(dates: Any) -> list[str]:
    return [shown_label(date) for date in dates]


def _turn_notes(dates: Any, drift: Array, swaps: Array) -> Iterator[Note]:
    if swaps.any():
        yield Note(
            "swap",
            "Components swapped places in size at {dates:short list}. Each is followed by its direction, so the shares"
            " are not always in order.",
            dates=_shown(dates[swaps]),
        )
    for k in np.flatnonzero((drift > _SHARP_TURN).any(axis=0)).tolist():
        yield Note(
            "sharp_turn",
            "PC{number} made a sharp turn, over {degrees:g}° in one step, at {dates:short list}.",
            number=k + 1,
            degrees=_SHARP_TURN,
            dates=_shown(dates[drift[:, k] > _SHARP_TURN]),
        )


def _gap_notes(fits: WindowFits, labels: Any, table: Table) -> Iterator[Note]:
    for column in np.flatnonzero(fits.absent.any(axis=0)).tolist():
        when = labels[fits.absent[:, column]]
        yield Note(
            "absent_column",
            "{name} has too few values in {count:# window|# windows} between {first:label} and {last:label}. It is left"
            " out of them, and its results there are NaN.",
            name=table.names[column],
            count=len(when),
            first=when[0],
            last=when[-1],
        )
    if gappy := [table.names[at] for at in np.flatnonzero(np.isnan(to_host(table.values)).any(axis=0)).tolist()]:
        template = "There are gaps in {names:list}. Each window deals with its own, and a gap's residual is NaN."
        yield Note("gaps", template, names=gappy)
    if not fits.solved.all():
        template = "The windows ending {dates:short list} have too few rows or columns that vary, and are left out."
        yield Note("skipped_windows", template, dates=_shown(labels[~fits.solved]))
    if (np.isnan(fits.spreads) & ~np.isnan(fits.residuals)).any():
        yield Note(
            "no_residual",
            "Where the components leave a column no residual in its window, its z-score is undefined and NaN. Keep"
            " fewer components.",
        )
