"""Rows that lie too far along the components (T²) or too far from them (Q), and why."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._arguments import check_probability
from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.statistics.limits import distances
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA, chance_note, has_residuals, limits
from eigenlens._model.model import Model, diagnostics_of, fit_of, rows_of
from eigenlens._model.results import RowResult
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.recipe import Recipe
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import rounded

COLUMNS = ["t2", "q", "t2_limit", "q_limit", "outlier", "reason"]
_MOST_REASONS = 3


def outliers(model: Model, data: Any = None, alpha: float = DEFAULT_ALPHA) -> pd.DataFrame:
    """By row: `t2`, `q`, their limits, whether it is an `outlier` by either, and the `reason`.

    An ordinary row exceeds each limit with probability `alpha`. `.attrs["notes"]` says how many flags chance alone
    would give, whether a few rows dominate the fit, and whether a limit is undefined.
    """
    screen = Screen.of(model, alpha, new=data is not None)
    frame = screen.result(rows_of(model, data)).collect()
    if isinstance(frame, pd.DataFrame):
        said = screen.notes(int(frame["outlier"].sum()), len(frame))
        further = dominance_notes(model) if data is None else frame.attrs.get("notes", [])
        frame.attrs["notes"] = [str(note) for note in (*said, *further)]
    return frame


def dominance_notes(model: Model) -> tuple[Note, ...]:
    return diagnostics_of(model).screening.dominance


@dataclass(frozen=True)
class Screen:
    """The limits of one model at one alpha. It holds no rows, so it can be sent to workers."""

    fitted: Decomposition
    recipe: Recipe
    alpha: float
    t2_limit: float
    q_limit: float
    why_no_q_limit: Message

    @classmethod
    def of(cls, model: Model, alpha: float, new: bool) -> Screen:
        fit, diagnostics = fit_of(model), diagnostics_of(model)
        check_probability(alpha, "--alpha", 0.01)
        if not new:
            rows_of(model)  # which says so, if there are none
        law = diagnostics.new_row_law if new else diagnostics.fitted_row_law
        if "new_row_law" in diagnostics.lost:
            why = Message("the fitted rows had changed or gone when the model was saved; fit it again")
        elif has_residuals(fit):
            why = Message("too few rows show how large it gets")
        else:
            why = Message("the kept components leave no residual; keep fewer")
        return cls(fit.decomposition, fit.recipe, alpha, *limits(fit, law, alpha, new), why)

    def result(self, rows: Dataset) -> RowResult:
        return RowResult(rows, self.judge, COLUMNS, as_frame=True)

    def notes(self, flagged: int, n_rows: int) -> list[Note]:
        said = [chance_note(flagged, n_rows, self.alpha, int(np.isfinite([self.t2_limit, self.q_limit]).sum()))]
        if np.isnan(self.q_limit):
            said.append(Note("no_limit", "The limit for Q is undefined: {why}.", why=self.why_no_q_limit))
        if np.isnan(self.t2_limit):
            said.append(
                Note("no_limit", "The limit for T² is undefined: there are too few rows for so many components.")
            )
        return said

    def judge(self, table: Table) -> pd.DataFrame:
        values = np.asarray(to_host(table.values), dtype=np.float64)
        t2, q = distances(self.fitted, values)
        flagged = (t2 > self.t2_limit) | (q > self.q_limit)
        reasons = np.full(len(values), "", dtype=object)
        vectors = self.fitted.vectors[:, : min(self.fitted.kept, self.fitted.rank)]
        unexplained = 1 - (vectors**2).sum(axis=1)
        for row in np.flatnonzero(flagged):
            excess = {False: t2[row] / self.t2_limit, True: q[row] / self.q_limit}
            expected: dict[int, float] = {}
            for breaks_pattern in sorted((test for test in excess if excess[test] > 1), key=lambda test: -excess[test]):
                found = self._expected(values[row], vectors, unexplained, breaks_pattern)
                expected |= found if breaks_pattern else {at: found[at] for at in found if at not in expected}
            reasons[row] = "; ".join(self._cell(at, values[row, at], value) for at, value in expected.items())
        if self.recipe.image_shape is None:
            # A column that was constant has no weight in T² or Q, so a change in it is only mentioned.
            constant, centre = np.flatnonzero(self.fitted.scaling.spread == 0)[:20], self.fitted.scaling.centre
            for row, at in np.argwhere(
                np.abs(values[:, constant] - centre[constant]) > 1e-6 * np.abs(centre[constant])
            ):
                moved = (
                    self._cell(constant[at], values[row, constant[at]], centre[constant[at]])
                    + " (constant when fitted)"
                )
                reasons[row] = "; ".join(filter(None, [reasons[row], moved]))
        if self.recipe.stays_prepared:
            reasons[reasons != ""] += " (in the prepared units)"
        columns = [
            t2,
            q,
            np.full(len(q), self.t2_limit),
            np.full(len(q), self.q_limit),
            flagged,
            pd.Series(reasons, dtype=str),
        ]
        return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))

    def _expected(self, row: Array, vectors: Array, unexplained: Array, breaks_pattern: bool) -> dict[int, float]:
        """Cells that break the pattern, against what the rest of the row implies; or extreme ones, against the mean."""
        scaling = self.fitted.scaling
        standardised = scaling.standardise(row)
        if breaks_pattern:
            # Correct the cell that lowers Q most, and go on while the row would still be flagged.
            residual = standardised - vectors @ (standardised @ vectors)
            excess: dict[int, float] = {}
            while len(excess) < _MOST_REASONS and residual @ residual > self.q_limit:
                column = int((residual**2 / np.maximum(unexplained, 1e-6)).argmax())
                if column in excess:
                    break
                excess[column] = residual[column] / max(unexplained[column], 1e-6)
                residual += excess[column] * (vectors @ vectors[column])
                residual[column] -= excess[column]
            expected = {column: row[column] - amount * scaling.scale[column] for column, amount in excess.items()}
        else:
            parts = standardised * (vectors @ (standardised @ vectors / self.fitted.values[: vectors.shape[1]]))
            expected = {
                int(column): scaling.centre[column]
                for column in np.argsort(-parts)[:_MOST_REASONS]
                if parts[column] >= parts.max() / 2
            }
        return expected

    def _cell(self, column: int, found: float, expected: float) -> str:
        name = self.recipe.columns[column]
        if self.recipe.image_shape:
            name = f"pixel {tuple(int(at) for at in np.unravel_index(column, self.recipe.image_shape))}"
        elif not isinstance(name, str):
            name = f"column {name}:"
        if (undo := self.recipe.undo) is not None:
            both = np.zeros((2, len(self.recipe.columns)))
            both[:, column] = found, expected
            found, expected = undo(both)[:, column]
        # Enough digits to show the difference, even beside a large mean.
        digits = int(
            np.clip(2 + np.log10(max(abs(found), abs(expected), 1e-300) / (abs(found - expected) or 1.0)), 3, 15)
        )
        return f"{name} {rounded(found, digits)}, expected {rounded(expected, digits)}"
