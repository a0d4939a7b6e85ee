"""What a finished fit has to say about itself."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from eigenlens._core.solvers.decomposition import Decomposition, promise
from eigenlens._core.statistics.scaling import UNLIKE_SPREADS, Scaling
from eigenlens._model.recipe import Recipe
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import agreeing, clipped, counted, listed, percent, rounded


def fit_notes(fitted: Decomposition, recipe: Recipe, head: Table, whiten: bool) -> Iterator[Note]:
    scaling, names = fitted.scaling, recipe.columns
    if not scaling.spread.all():
        constant = np.flatnonzero(scaling.spread == 0)
        which = (
            counted(len(constant), "pixel")
            if recipe.image_shape
            else listed([_name(names, at) for at in constant.tolist()])
        )
        yield Note(
            "constant_columns",
            f"{which} {agreeing(len(constant), 'is constant and has', 'are constant and have')} no weight.",
        )
    if recipe.image_shape is None:
        if len(names) > 1:
            yield scaling_advice(scaling, names)
        yield from _trending(head, recipe)
    if (coarse := np.abs(scaling.centre) > 2**53).any() and (
        coarse := coarse & (scaling.spread > 0) & (np.abs(scaling.centre) > 1e6 * scaling.spread)
    ).any():
        yield Note(
            "coarse_values",
            f"{_name(names, int(coarse.argmax()))} lies beyond 2^53, where float64 rounds whole numbers; subtract an"
            " offset first.",
        )
    if fitted.rank < fitted.kept:
        null = (
            f"PC{fitted.kept} has" if fitted.kept == fitted.rank + 1 else f"PC{fitted.rank + 1} to PC{fitted.kept} have"
        )
        effect = "whitened scores there are 0" if whiten else "such directions are arbitrary"
        yield Note(
            "null_components", f"The data has rank {fitted.rank}: {null} no variance beyond rounding, and {effect}."
        )
    yield from _ties(fitted)
    if fitted.error > promise(scaling.rounding):
        yield Note(
            "accuracy",
            f"The smallest kept eigenvalue may be off by {fitted.error:.0e} of its size, more than the usual"
            f" {promise(scaling.rounding):.0e}. Keeping fewer components, or standardising, helps.",
        )


def _name(names: Sequence[Hashable], position: int) -> str:
    name = names[position]
    return clipped(name) if isinstance(name, str) else f"column {name}"


def scaling_advice(scaling: Scaling, names: Sequence[Hashable]) -> Note:
    spread = scaling.spread
    widest, narrowest = int(spread.argmax()), int(np.where(spread > 0, spread, np.inf).argmin())
    extremes = (
        f"from {rounded(spread[narrowest])} ({_name(names, narrowest)}) to {rounded(spread[widest])}"
        f" ({_name(names, widest)})"
    )
    unlike = spread[widest] > UNLIKE_SPREADS * spread[narrowest]
    if scaling.scaled:
        if unlike:
            return Note(
                "scaling",
                f"Standard deviations run {extremes}, so standardising matters: it gives each column equal weight.",
            )
        return Note(
            "scaling", f"Standard deviations are alike, {extremes}; if the columns share a unit, --no-scale keeps it."
        )
    share = spread[widest] ** 2 / (spread**2).sum()
    if unlike and share > (0.5 if len(spread) > 2 else 0.9):
        return Note(
            "dominant_column",
            f"{_name(names, widest)} alone has {percent(share)} of the variance and dominates the unscaled fit. Unless"
            " that is meant, standardise with --scale.",
        )
    if unlike:
        return Note(
            "scaling",
            f"Standard deviations run {extremes}, and unscaled the wider columns count for more; --scale evens them"
            " out.",
        )
    return Note("scaling", f"Standard deviations are alike, {extremes}, so the columns do not need scaling.")


def _ties(fitted: Decomposition) -> Iterator[Note]:
    kept = min(fitted.kept, fitted.rank)
    values = np.append(fitted.values[:kept], fitted.value_after(kept))
    gaps = 1 - values[1:] / values[:-1]
    cut = gaps[-1] <= max(1e-8, 10 * fitted.error)
    if cut:
        yield Note(
            "tied_cut",
            f"PC{kept} and PC{kept + 1} are tied, so keeping {kept} picks an arbitrary direction from the tie. Keep"
            " more or fewer.",
        )
    # An eigenvalue's sampling error is about λ·√(2/n) (North, Bell, Cahalan and Moeng, 1982).
    close = np.flatnonzero(gaps[: kept - cut] < (2 / fitted.scaling.count) ** 0.5) + 1
    if len(close):
        runs = np.split(close, np.flatnonzero(np.diff(close) > 1) + 1)
        sets = [f"PC{run[0]} {'and' if len(run) == 1 else 'to'} PC{run[-1] + 1}" for run in runs]
        others = f" So are {'; '.join(sets[1:4])}{' and more' if len(sets) > 4 else ''}." if len(sets) > 1 else ""
        yield Note(
            "close_components",
            f"{sets[0]} are nearly tied: read them {'as a pair' if len(runs[0]) == 1 else 'together'}.{others}",
        )


def _trending(head: Table, recipe: Recipe) -> Iterator[Note]:
    if recipe.changes or len(head) < 30 or not isinstance(head.values, np.ndarray):
        return
    rows = head.values[:1000, :12].astype(np.float64)
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < 30:
        return
    # Von Neumann's ratio is 2 for independent rows, and near 0 for a series that wanders.
    steps, spread = (np.diff(rows, axis=0) ** 2).mean(axis=0), rows.var(axis=0)
    if 2 * np.count_nonzero(steps < (0.3 if recipe.dated else 0.1) * spread) > rows.shape[1]:
        yield Note(
            "trending_levels",
            "These are levels of trending series, which inflates PC1: eight unrelated random walks give it about 65 % "
            "of the variance unscaled, and 50 % standardised. --changes diff analyses the moves instead.",
        )
