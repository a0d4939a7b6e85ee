"""Limits for T² and Q, and what they say about the fitted rows as a whole."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core.backend import HOST, Array, to_host
from eigenlens._core.blocks import Block
from eigenlens._core.statistics.limits import ResidualLaw, distances, held_out_law, is_tall, t2_limit, tall_law
from eigenlens._model.results import row_labels
from eigenlens._model.state import State, filled
from eigenlens._sources.table import Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import agreeing, counted, listed, percent, rounded, shown_label

DEFAULT_ALPHA = 0.01
_SAMPLED_CELLS = 20_000_000
# The summary screens the rows only where that costs about nothing.
_SUMMARISED_CELLS = 2_000_000


def has_residuals(state: State) -> bool:
    fitted = state.fitted
    if len(fitted.values) > state.kept:
        return fitted.rank > state.kept
    return fitted.rank == state.kept and fitted.following > 1e-14 * fitted.values[0]


def residual_law(state: State, new: bool) -> ResidualLaw | None:
    """None where Q is undefined, since the kept components leave nothing, or too few rows show how large it gets."""
    key = "new_law" if new else "fitted_law"
    if key not in state.memo:
        state.memo[key] = (
            (tall_law(state.fitted, state.request.center) or _measured_law(state, new))
            if has_residuals(state)
            else None
        )
    return state.memo[key]


def _measured_law(state: State, new: bool) -> ResidualLaw | None:
    if new and not is_tall(state.fitted) and state.rows(fill=False).table is not None:
        whole = state.rows().blocks(state.backend).whole
        assert whole is not None
        return held_out_law(whole, state.fitted, state.request)
    rows, sample = (
        state.rows(fill=False),
        state.sample(min(5000, max(200, _SAMPLED_CELLS // len(state.recipe.columns)))),
    )
    if new and not is_tall(state.fitted) and len(sample) == state.fitted.scaling.n_rows:
        return held_out_law(Block(sample.values, rows.weights_of(sample), HOST), state.fitted, state.request)
    return ResidualLaw.matching(distances(state.fitted, sample.values)[1], rows.weights_of(sample) + 1e-300)


def limits(state: State, alpha: float, new: bool) -> tuple[float, float]:
    """What T² and Q of an ordinary row each exceed with probability alpha; NaN where undefined."""
    scaling, law = state.fitted.scaling, residual_law(state, new)
    count = min(state.kept, state.fitted.rank)
    t2 = t2_limit(count, scaling.count, alpha, new) if scaling.count > count else np.nan
    return t2 * scaling.divisor / (scaling.count - 1), np.nan if law is None else law.limit(alpha)


def chance_note(flagged: int, n_rows: int, alpha: float, tests: int) -> Note:
    expected = n_rows * (1 - (1 - alpha) ** tests)
    return Note(
        "outliers",
        f"{flagged:,} of {counted(n_rows, 'row')} {agreeing(flagged, 'is an outlier', 'are outliers')} at alpha ="
        f" {alpha:g}; chance alone would flag about {rounded(expected, 2)}.",
    )


def screening_notes(state: State) -> list[Note]:
    """The count of outliers and any rows that dominate, for a table small enough to screen unasked."""
    if "screening" not in state.memo:
        table = state.rows(fill=False).table
        notes = []
        if table is not None and len(table) * len(table.names) <= _SUMMARISED_CELLS and len(table) >= 10:
            table = filled(table, state.imputer)
            bounds = limits(state, DEFAULT_ALPHA, new=False)
            t2, q = distances(state.fitted, to_host(table.values))
            if tests := int(np.isfinite(bounds).sum()):
                notes.append(
                    chance_note(int(((t2 > bounds[0]) | (q > bounds[1])).sum()), len(table), DEFAULT_ALPHA, tests)
                )
            notes += dominance_notes(state, table)
        state.memo["screening"] = notes
    return state.memo["screening"]


def dominance_notes(state: State, table: Table) -> Iterator[Note]:
    """Where at most three rows, and under 5 % of all, give over half of a component's or a column's variance."""
    fitted, rows = state.fitted, state.rows(fill=False)
    few = min(3, max(1, fitted.scaling.n_rows // 20), len(table))
    standardised = state.standardised(table) * np.sqrt(rows.weights_of(table) / fitted.scaling.divisor)[:, None]
    count = min(state.kept, fitted.rank, 10)
    shares: list[tuple[str, Array, list[str]]] = [
        (
            "dominant_rows",
            (standardised @ fitted.vectors[:, :count]) ** 2 / fitted.values[:count],
            [f"PC{k + 1}" for k in range(count)],
        )
    ]
    if state.recipe.image_shape is None and len(table.names) <= 200:
        variances = fitted.scaling.variances
        shares.append(
            (
                "dominant_cells",
                standardised**2 / np.where(variances > 0, variances, 1.0),
                [str(name) for name in table.names],
            )
        )
    for code, parts, names in shares if fitted.scaling.n_rows >= 20 else ():
        tops = np.sort(parts, axis=0)[::-1][:few].cumsum(axis=0)
        worst = int(tops[-1].argmax())
        if tops[-1, worst] > 0.5:
            needed = int(np.argmax(tops[:, worst] > 0.5)) + 1
            labels = [shown_label(label) for label in row_labels(table)[np.argsort(-parts[:, worst])[:needed]]]
            effect = "that component" if code == "dominant_rows" else "that column's scale"
            who = f"{agreeing(needed, 'Row', 'Rows')} {listed(labels)} {agreeing(needed, 'gives', 'give')}"
            yield Note(
                code,
                f"{who} {percent(tops[needed - 1, worst], 0)} of the variance of {names[worst]}, and so"
                f" {agreeing(needed, 'dominates', 'dominate')} {effect}.",
            )
