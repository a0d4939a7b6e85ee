"""Whether each fitted row resembles the one before it, as the readings of a process do."""

from __future__ import annotations

from eigenlens._core.chance.dependence import autocorrelations
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.solver_blocks import corner

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 30, 1000, 2_000_000
_COMPONENTS = 3
# A correlation counts from this size, if it is also so many standard errors from zero.
_NOTABLE, _STANDARD_ERRORS = 0.3, 4


def notable_autocorrelation(fit: FittedState, rows: Dataset) -> float | None:
    """The highest correlation of a leading score with that of the row before. Only the first rows are read."""
    roles, width = fit.recipe.roles, len(fit.columns)
    listed_by_group = (roles.groupings or roles.subject is not None) and not roles.dated
    if listed_by_group or fit.evidence.independent:
        return None
    first = corner(rows, min(_MOST_ROWS, _MOST_CELLS // width), width)
    if len(first) < _FEWEST_ROWS:
        return None
    scores = fit.projection(min(fit.kept, fit.rank, _COMPONENTS)).scores(fit.filler.fill(first))
    highest = float(autocorrelations(scores - scores.mean(axis=0), 1).max())
    return highest if highest > max(_NOTABLE, _STANDARD_ERRORS / len(first) ** 0.5) else None
