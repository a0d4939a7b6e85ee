"""PCA on a window that moves through time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.rolling.z_scores import z_scores
from eigenlens._arguments import check_count, check_switch, checked_options, listing_options
from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.solvers.windows import WindowFits, Windows, fit_windows, track
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._model.fit.solver_options import solver_options
from eigenlens._model.row_results import noting_units
from eigenlens._model.state import FittedState, component_names
from eigenlens._options import OF_ROLLING
from eigenlens._prepare.checks.run import find_doubts, refuse_doubts
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.columns.maturities import looks_like_percent
from eigenlens._prepare.learn import advising, arrange, process_for_windows
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._prepare.rows.weights_and_groups import weight_totals
from eigenlens._prepare.steps.time.changes import Changes, typical_size
from eigenlens._sources.read import open_data
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubts_first, in_english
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
    basis: str  # "levels", "differences" and so on, in English
    notes: tuple[Note, ...]
    actual: pd.DataFrame  # the rows as analysed
    fitted: pd.DataFrame  # they less their residuals
    _basis: Message
    _yields: Yields | None  # if the columns are maturities

    def __repr__(self) -> str:
        return (
            f"<Rolling PCA on {self.basis}: {counted(len(self.shares), 'window')},"
            f" {counted(self.shares.shape[1], 'component')}>"
        )


@listing_options(OF_ROLLING)
def rolling(data: Any, window: int, n_components: int = 3, *, expanding: bool = False, **given: Any) -> Rolling:
    """Fit every run of `window` rows in date order, and judge each row by the window before it.

    Args:
        expanding: Make `window` the length of the first window, and keep all earlier rows.
    """
    options = replace(checked_options(given, OF_ROLLING, "rolling"), n_components=n_components)
    check_count(window, "window", 1)
    check_count(n_components, "n_components", 1)
    check_switch(expanding, "expanding")
    if options.ddof >= window:
        raise DataError(f"{option('ddof')} takes a number from 0 to below the window, not {options.ddof}.")
    if options.annotations is not None and options.where is None and options.weights is None:
        raise DataError(
            f"A rolling fit uses {option('annotations')} only for {option('where')} or {option('weights')}."
        )
    source = open_data(data, options)
    with advising(options, source):
        # Steps learn from the first window alone, so that no later row decides anything about an earlier one.
        prepared = process_for_windows(arrange(source, options, int(window) + (options.changes is not None)))
        recipe, rows = prepared.recipe, prepared.rows
        weight_totals(rows)
        rows = noting_units(recipe, rows) if recipe.changes_units else rows
        asked = options.given | source.options.as_options()
        notes = doubts_first([*rows.all_notes, *find_doubts(prepared.checked)], asked)
        if options.strict:
            refuse_doubts(notes)
    table = replace(rows.head, row_names=row_labels(rows.head, from_file=bool(source.paths)), notes=notes)
    drops, named = options.missing == "drop", options.columns is not None
    windows = Windows(int(window), bool(expanding), options.halflife, drops, named)
    return roll(table, windows, solver_options(prepared), recipe, prepared.layout)


def rolled_again(fit: FittedState, table: Table, window: int, count: int) -> Rolling:
    """Of a model's prepared rows, scaled and weighted as they were in its fit."""
    return roll(table, Windows(window), fit.refit_options(count), fit.recipe, fit.layout)


def yields_of(result: Rolling) -> Yields | None:
    if not isinstance(result, Rolling):
        raise DataError(f"The result of eigenlens.rolling is needed here, not {type(result).__name__}.")
    return result._yields


def basis_of(result: Rolling) -> Message:
    return result._basis


def _yields(recipe: Recipe, layout: ColumnLayout, values: Array) -> Yields | None:
    if layout.maturities is None:
        return None
    changes = recipe.find(Changes)
    size = typical_size(values) if changes is None else changes.size
    return Yields(changes is not None, recipe.keeps_units and looks_like_percent(size or 0.0))


def roll(table: Table, windows: Windows, request: SolverOptions, recipe: Recipe, layout: ColumnLayout) -> Rolling:
    """Of rows that are prepared and in order."""
    count, width, basis = request.count or 1, len(table.names), recipe.basis
    if windows.length > len(table):
        raise DataError(
            f"The window of {windows.length:,} rows is longer than the {len(table):,} rows of {in_english(basis)} in"
            f" {table.origin}.\nLower {option('window')}."
        )
    if count > width:
        raise DataError(
            f"{count} components were asked for, but there {agreeing(width, 'is', 'are')} {counted(width, 'column')}."
            f" Lower {option('n_components')}."
        )
    if windows.length <= max(count, request.ddof):
        raise DataError(
            f"A window of {counted(windows.length, 'row')} is too short for {counted(count, 'component')}.\nRaise"
            f" {option('window')} to at least {count + 1}, or lower {option('n_components')}."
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
            f" {option('n_components')}."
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
        in_english(basis),
        (
            Note("basis", "The windows are of {basis}.", basis=basis),
            *table.notes,
            *_turn_notes(dates, drift, swaps),
            *_gap_notes(fits, labels, table),
        ),
        actual,
        actual - residuals.to_numpy(),
        basis,
        _yields(recipe, layout, values),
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
