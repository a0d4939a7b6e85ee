"""Whether the columns suit PCA at all."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens._analysis.covariance import correlation_matrix
from eigenlens._core.backend import Array
from eigenlens._core.chance.noise import LEVEL
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.chance.sphericity import bartlett_statistic
from eigenlens._errors import DataError
from eigenlens._model.evidence import effective_rows_remark
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, note_of, quoting

# KMO compares the correlations with the partial ones. Columns that are correlated only in pairs score low.
_KMO_VERDICTS = (
    (0.7, Message("the correlations are mostly shared among several columns")),
    (0.5, Message("the correlations are partly shared among several columns")),
    (0.0, Message("the correlations are weak, or peculiar to pairs of columns")),
)


@dataclass(frozen=True)
class Adequacy:
    """The Kaiser-Meyer-Olkin measure, and Bartlett's test that the columns are uncorrelated."""

    kmo: float
    kmo_by_column: pd.Series
    chi_square: float
    df: int
    p_value: float
    notes: tuple[Note, ...] = ()  # on what the test allows for

    def __str__(self) -> str:
        verdict = next(verdict for least, verdict in _KMO_VERDICTS if self.kmo >= least)
        if np.isnan(self.p_value):
            return str(
                sentences(
                    Message("KMO is {kmo:.2f}: {verdict}.", kmo=self.kmo, verdict=verdict), *map(quoting, self.notes)
                )
            )
        if self.df == 1:
            verdict = Message("it always is for two columns")
        elif self.p_value >= LEVEL:
            verdict = Message("it says nothing here, since the correlations may be chance")
        template = (
            "KMO is {kmo:.2f}: {verdict}. Bartlett's test of no correlation gives χ²({df}) = {chi_square:,.1f},"
            " {p:p value}."
        )
        found = Message(template, kmo=self.kmo, verdict=verdict, df=self.df, chi_square=self.chi_square, p=self.p_value)
        return str(sentences(found, *map(quoting, self.notes)))


def adequacy(model: Model) -> Adequacy:
    """Whether the columns are related enough for components to summarise them. Constant columns are left out."""
    from scipy.special import chdtrc

    fit = state_of(model)
    fit.layout.require_numbers("KMO and Bartlett's test are")
    varying, count = fit.scaling.spread > 0, fit.scaling.count
    width = int(varying.sum())
    if width < 2 or not fit.request.center:
        raise DataError(
            "KMO and Bartlett's test are undefined here: they need a centred fit of at least 2 columns that vary."
        )
    correlation = correlation_matrix(model, np.flatnonzero(varying)) if count > width else np.zeros((1, 1))
    values = np.linalg.eigvalsh(correlation)
    if values[0] <= 1e-12 * values[-1]:
        raise DataError(
            "KMO and Bartlett's test are undefined: the correlation matrix is singular.\nSome columns are combinations"
            " of others, or there are no more rows than columns."
        )
    inverse = np.linalg.inv(correlation)
    apart = 1 - np.eye(width)
    plain, partial = (
        (correlation * apart) ** 2,
        (inverse * apart) ** 2 / np.outer(inverse.diagonal(), inverse.diagonal()),
    )
    both = (plain + partial).sum(axis=0)
    if not both.sum():
        raise DataError("KMO is undefined: the columns are exactly uncorrelated.")
    chi_square, df = (
        bartlett_statistic(_log_determinant(fit, values), width, fit.evidence.rows),
        width * (width - 1) // 2,
    )
    chi_square = np.nan if fit.n_rows is None else chi_square
    by_column = pd.Series(plain.sum(axis=0) / np.where(both > 0, both, np.nan), fit.column_index()[varying], name="kmo")
    return Adequacy(
        float(plain.sum() / both.sum()),
        by_column,
        chi_square,
        df,
        float(chdtrc(df, np.maximum(chi_square, 0.0))),
        tuple(_notes(fit, bartlett_statistic(float(np.log(values).sum()), width, RowSpectrum.equal(count).less_one()))),
    )


def _log_determinant(fit: FittedState, values: Array) -> float:
    """Of the correlations, which have these eigenvalues unless gaps were estimated."""
    plain = fit.evidence.mean_filled
    if plain is None or len(plain.eigenvalues) < len(values):
        return float(np.log(values).sum())
    smallest = np.finfo(float).eps * plain.eigenvalues[0]
    logs = np.log(np.maximum(plain.eigenvalues[: len(values)], smallest))
    return float(logs.sum() - np.log(plain.variances[plain.variances > 0]).sum())


def _notes(fit: FittedState, textbook: float) -> Iterator[Note]:
    if fit.n_rows is None:
        yield Note("matrix", "Bartlett's test needs the number of rows behind the matrix, as `n_observations`.")
    if (remark := effective_rows_remark(fit.evidence, fit.scaling.count)) is not None:
        yield note_of("effective_rows", remark)
        template = (
            "Bartlett's χ² allows for that. The usual formula takes the rows as equal and independent, and gives"
            " {textbook:,.1f}."
        )
        yield Note("textbook_bartlett", template, textbook=textbook)
    plain = fit.evidence.mean_filled
    if plain is not None and len(plain.eigenvalues) >= np.count_nonzero(fit.scaling.spread):
        yield Note("mean_filled", "The test puts each gap at its column's mean, since estimates add correlation.")
    elif fit.imputer is not None:
        yield Note("estimated_cells", "Estimated cells add correlation, so the p-value is too small.")
