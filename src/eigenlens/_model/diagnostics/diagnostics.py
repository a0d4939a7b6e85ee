"""A model's diagnostics as a whole: measured on its rows when first needed, or read from its file."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

from eigenlens._core.limits.t2_and_q import ResidualLaw
from eigenlens._errors import ChangedError
from eigenlens._model.diagnostics.autocorrelation import notable_autocorrelation
from eigenlens._model.diagnostics.group_statistics import Supplementary, measure_supplementary
from eigenlens._model.diagnostics.outlier_counts import Screening, fitted_rows_have_heavy_tails, screen_fitted_rows
from eigenlens._model.diagnostics.outlier_limits import fitted_row_law, new_row_law
from eigenlens._model.diagnostics.row_checksums import sampled_checksums
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.row_dates import date_span

Part = Literal["supplementary", "new_row_law", "screening", "span"]


@dataclass(frozen=True)
class Stored:
    supplementary: Supplementary = field(default_factory=Supplementary)
    new_row_law: ResidualLaw | None = None  # of Q; None where it is undefined
    screening: Screening = field(default_factory=Screening)
    span: tuple[str, str] | None = None  # the first and last dates
    lost: tuple[Part, ...] = ()  # those that were never measured, since the rows had changed or gone
    heavy_tails: bool = False
    autocorrelation: float | None = None  # of the fitted rows, if it is notable
    row_checksums: tuple[int, ...] = ()  # of a sample of the fitted rows

    @property
    def fitted_row_law(self) -> None:
        """There are no fitted rows to judge."""

    def stored(self) -> Stored:
        return self


@dataclass(frozen=True)
class Measured:
    """Each costs a pass or some refits, which a fit should not pay for unasked."""

    fit: FittedState
    rows: Dataset
    lost: tuple[Part, ...] = ()

    @cached_property
    def supplementary(self) -> Supplementary:
        return measure_supplementary(self.fit, self.rows)

    @cached_property
    def new_row_law(self) -> ResidualLaw | None:
        return new_row_law(self.fit.screened, self.rows)

    @cached_property
    def fitted_row_law(self) -> ResidualLaw | None:
        return fitted_row_law(self.fit.screened, self.rows)

    @cached_property
    def screening(self) -> Screening:
        return screen_fitted_rows(self.fit.screened, self.rows, lambda: self.fitted_row_law, lambda: self.heavy_tails)

    @cached_property
    def heavy_tails(self) -> bool:
        try:
            return fitted_rows_have_heavy_tails(self.fit.screened, self.rows, lambda: self.fitted_row_law)
        except ChangedError:  # new rows can still be judged
            return False

    @cached_property
    def autocorrelation(self) -> float | None:
        try:
            return notable_autocorrelation(self.fit, self.rows)
        except ChangedError:
            return None

    @cached_property
    def row_checksums(self) -> tuple[int, ...]:
        try:
            return sampled_checksums(self.rows)
        except ChangedError:
            return ()

    @cached_property
    def span(self) -> tuple[str, str] | None:
        return date_span(self.rows) if self.fit.recipe.roles.dated else None

    def stored(self) -> Stored:
        """All that can still be measured."""
        parts: dict[str, Any] = {}
        lost = []
        for part in get_args(Part):
            try:
                parts[part] = getattr(self, part)
            except ChangedError:
                lost.append(part)
        return Stored(
            **parts,
            lost=tuple(lost),
            heavy_tails=self.heavy_tails,
            autocorrelation=self.autocorrelation,
            row_checksums=self.row_checksums,
        )


Diagnostics = Stored | Measured
