"""How much the fitted rows can show, and how many components they support."""

from __future__ import annotations

from dataclasses import dataclass, replace

from eigenlens._core.backend import Array
from eigenlens._core.chance.component_tests import significant_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._text.messages import Message

# A smaller loss of rows is not worth a sentence.
_NOTABLE_SHARE = 0.95


@dataclass(frozen=True)
class MeanFilled:
    """Of the table with each gap at its column's mean. Unlike the estimates, that invents no correlation."""

    eigenvalues: Array  # all, or those that were found
    variances: Array  # (columns,)


@dataclass(frozen=True)
class Evidence:
    rows: RowSpectrum  # less the row that centring uses up
    n_significant: int = 0
    at_least: bool = False  # the later components were not found, and may be significant too
    autocorrelation: float = 0.0  # that the columns have in common
    n_subjects: int = 0
    intraclass: float = 0.0
    mean_filled: MeanFilled | None = None
    independent: bool = False  # the user said so, or the rows are only sorted. It matters to the rows, and is not saved

    def itself(self) -> Evidence:
        return self


def tested_on_held(evidence: Evidence, fitted: Decomposition) -> Evidence:
    """For a model that has no rows to find further components in."""
    count = significant_count(fitted, evidence.rows)
    return replace(evidence, n_significant=count, at_least=count == len(fitted.values) and fitted.next_eigenvalue > 0)


def effective_rows_remark(evidence: Evidence, count: float) -> Message | None:
    """`count` is the sum of the weights."""
    rows = round(evidence.rows.freedom + 1)
    if rows >= _NOTABLE_SHARE * count:
        return None
    if evidence.intraclass:
        template = "As repeats of {subjects:count} subjects, the rows count as about {rows:count}."
        return Message(template, subjects=evidence.n_subjects, rows=rows)
    if evidence.autocorrelation:
        return Message("The rows are autocorrelated, and count as about {rows:count}.", rows=rows)
    return Message(
        "With their weights and gaps, the rows count as about {rows:count}."
        if evidence.rows.is_equal
        else "With their uneven weights, the rows count as about {rows:count}.",
        rows=rows,
    )
