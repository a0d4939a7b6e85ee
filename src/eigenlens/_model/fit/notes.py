"""What a finished fit has to say about itself."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core.solvers.decomposition import Decomposition, tolerance
from eigenlens._core.statistics.scaling import UNLIKE_SPREADS, Scaling, dead_columns
from eigenlens._model.fit.famd import category_notes
from eigenlens._model.fit.suggest_steps import step_advice
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.solver_blocks import corner
from eigenlens._table.column_names import are_numbered
from eigenlens._table.table import EXACT_INTEGERS
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

# A trend is looked for in so many rows and columns, and needs this many complete rows to show.
_TREND_ROWS, _TREND_COLUMNS, _FEWEST_TREND_ROWS = 1000, 12, 30
# By whether the columns were standardised, and whether their spreads are unlike.
_SCALING_ADVICE = {
    (True, True): "{spreads} run {extremes}, so standardising matters: it gives each column equal weight.",
    (True, False): "{spreads} are alike, {extremes}; if the columns share a unit, `scale=False` keeps it.",
    (False, True): (
        "{spreads} run {extremes}, and unscaled the wider columns count for more; `scale=True` evens them out."
    ),
    (False, False): "{spreads} are alike, {extremes}, so the columns do not need scaling.",
}
# By whether the columns were standardised.
_SPECTRUM_ADVICE = {
    False: "The columns are a spectrum, so they were not scaled; `scale=True` would magnify the baseline's noise.",
    True: "The columns are a spectrum, and standardising magnifies the baseline's noise; `scale=False` does not.",
}
_EMBEDDING_ADVICE = {
    False: "The columns appear to share one unit, as an embedding's do, so they do not need scaling.",
    True: "The columns appear to share one unit, as an embedding's do; `scale=False` keeps it, and the distances.",
}
_CURVE_ADVICE = "{spreads} run {extremes}. Each maturity was given equal weight; `scale=False` keeps their one unit."
_TRENDING_SERIES = Message("These look like levels of trending series, which inflates PC1")
_SLOW_ROWS = Message(
    "Each row is much like the one before, as in a sorted table or in trending series. A trend would inflate PC1"
)
_PARETO_ADVICE = "{spreads} run {extremes}. Pareto scaling weights each column by that figure, not by its square."


def fit_notes(
    fitted: Decomposition, recipe: Recipe, layout: ColumnLayout, rows: Dataset, centred: bool, whiten: bool
) -> Iterator[Note]:
    yield from _constant_columns(fitted.scaling, layout)
    if layout.categories:
        yield from category_notes(fitted.scaling, layout)
    elif layout.named:
        if fitted.scaling.dead or np.count_nonzero(fitted.scaling.spread) > 1:
            yield scaling_advice(fitted.scaling, layout, centred)
        yield from _trending(rows, recipe)
    elif fitted.scaling.dead:
        yield _dead_note(fitted.scaling, layout)
    yield from _coarse_values(fitted.scaling, layout)
    yield from null_components(fitted, whiten)
    if fitted.error > tolerance(fitted.scaling.rounding):
        yield Note(
            "accuracy",
            "The smallest kept eigenvalue may be off by {error:.0e} of its size, more than the usual {promise:.0e}."
            " Keeping fewer components, or standardising, helps.",
            error=fitted.error,
            promise=tolerance(fitted.scaling.rounding),
        )
    if layout.named:
        yield from step_advice(recipe, layout, rows)


def _constant_columns(scaling: Scaling, layout: ColumnLayout) -> Iterator[Note]:
    constant = [at for at in np.flatnonzero(scaling.spread == 0).tolist() if at not in scaling.dead]
    if constant and layout.named:
        template = "{names:list} {names:is constant and has|are constant and have} no weight."
        yield Note("constant_columns", template, names=list(map(layout.name, constant)))
    elif constant:
        template = "{count:# pixel is constant and has|# pixels are constant and have} no weight."
        if not layout.is_picture:
            template = "{count:# cell is constant and has|# cells are constant and have} no weight."
        yield Note("constant_columns", template, count=len(constant))


def _name(layout: ColumnLayout, position: int) -> str | Message:
    name = layout.name(position)
    return layout.labels([position])[0] if isinstance(name, str) else name


def _dead_note(scaling: Scaling, layout: ColumnLayout) -> Note:
    template = (
        "{names:list} {names:is a dead dimension|are dead dimensions}, varying over 100,000 times less than most, and"
        " {names:has|have} no weight. The other columns appear to share one unit, as an embedding's do, so"
        " {advice}."
    )
    advice = Message("they are better left unscaled, with `scale=False`" if scaling.scaled else "they were not scaled")
    return Note("dead_columns", template, names=list(map(layout.name, scaling.dead)), advice=advice)


def scaling_advice(scaling: Scaling, layout: ColumnLayout, centred: bool) -> Note:
    if scaling.dead:
        return _dead_note(scaling, layout)
    spread = scaling.spread
    dead = dead_columns(spread).tolist() if are_numbered(layout.names) else []
    if dead:
        template = (
            "{names:list} hardly {names:varies|vary}, and the other columns appear to share one unit, so the columns"
            " do not need scaling."
        )
        return Note("scaling", template, names=list(map(layout.name, dead)))
    if scaling.method != "pareto" and (layout.is_spectrum or layout.is_embedding(spread)):
        return Note("scaling", (_SPECTRUM_ADVICE if layout.is_spectrum else _EMBEDDING_ADVICE)[scaling.standardised])
    widest, narrowest = int(spread.argmax()), int(np.where(spread > 0, spread, np.inf).argmin())
    unlike = bool(spread[widest] > UNLIKE_SPREADS * spread[narrowest])
    share = spread[widest] ** 2 / (spread**2).sum()
    if not scaling.changes_units and unlike and share > (0.5 if len(spread) > 2 else 0.9):
        return Note(
            "dominant_column",
            "{name} alone has {share:percent} of the {quantity} and dominates the unscaled fit. Unless that is meant,"
            " standardise with `scale=True`.",
            name=_name(layout, widest),
            share=share,
            quantity=Message("variance" if centred else "sum of squares"),
        )
    extremes = Message(
        "from {least:rounded} ({narrowest}) to {most:rounded} ({widest})",
        least=spread[narrowest],
        narrowest=_name(layout, narrowest),
        most=spread[widest],
        widest=_name(layout, widest),
    )
    template = _PARETO_ADVICE if scaling.method == "pareto" else _SCALING_ADVICE[scaling.standardised, unlike]
    if unlike and scaling.standardised and layout.maturities is not None:
        template = _CURVE_ADVICE
    if scaling.column_weights is not None:
        template = "{spreads} run {extremes}, before any scaling or weights."
    spreads = Message("Standard deviations" if centred else "Root mean squares")
    return Note("scaling", template, spreads=spreads, extremes=extremes)


def _coarse_values(scaling: Scaling, layout: ColumnLayout) -> Iterator[Note]:
    size = np.abs(scaling.centre)
    coarse = (size > EXACT_INTEGERS) & (scaling.spread > 0) & (size > 1e6 * scaling.spread)
    if coarse.any():
        template = "{name} lies beyond 2^53, where float64 rounds whole numbers; subtract an offset first."
        yield Note("coarse_values", template, name=_name(layout, int(coarse.argmax())))


def null_components(fitted: Decomposition, whiten: bool) -> Iterator[Note]:
    if fitted.rank < fitted.kept:
        first, last = fitted.rank + 1, fitted.kept
        yield Note(
            "null_components",
            "The data has rank {rank}: {which} no variance beyond rounding, and {effect}.",
            rank=fitted.rank,
            which=Message("PC{last} has" if first == last else "PC{first} to PC{last} have", first=first, last=last),
            effect=Message("whitened scores there are 0" if whiten else "such directions are arbitrary"),
        )


def _trending(dataset: Dataset, recipe: Recipe) -> Iterator[Note]:
    if recipe.changes or not isinstance(dataset.head.values, np.ndarray):
        return
    rows = corner(dataset, _TREND_ROWS, _TREND_COLUMNS).astype(np.float64)
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < _FEWEST_TREND_ROWS:
        return
    # Von Neumann's ratio is 2 for independent rows, and near 0 for a series that wanders.
    steps, spread = (np.diff(rows, axis=0) ** 2).mean(axis=0), rows.var(axis=0)
    if 2 * np.count_nonzero(steps < (0.3 if recipe.roles.dated else 0.1) * spread) > rows.shape[1]:
        yield Note(
            "trending_levels",
            "{finding}: eight unrelated random walks give it about 65 % of the variance unscaled, and 50 %"
            " standardised. `changes='diff'` analyses the moves instead.",
            finding=_TRENDING_SERIES if recipe.roles.dated else _SLOW_ROWS,
        )
