"""Whether the columns suit PCA at all."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens._analysis.covariance import correlation_matrix
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._text.messages import Message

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

    def __str__(self) -> str:
        if self.df == 1:
            verdict = Message("it always is for two columns")
        else:
            verdict = next(verdict for least, verdict in _KMO_VERDICTS if self.kmo >= least)
        template = (
            "KMO is {kmo:.2f}: {verdict}. Bartlett's test of no correlation gives χ²({df}) = {chi_square:,.1f},"
            " {p:p value}."
        )
        return str(
            Message(template, kmo=self.kmo, verdict=verdict, df=self.df, chi_square=self.chi_square, p=self.p_value)
        )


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
    chi_square, df = float(-(count - 1 - (2 * width + 5) / 6) * np.log(values).sum()), width * (width - 1) // 2
    by_column = pd.Series(plain.sum(axis=0) / np.where(both > 0, both, np.nan), fit.column_index()[varying], name="kmo")
    return Adequacy(float(plain.sum() / both.sum()), by_column, chi_square, df, float(chdtrc(df, max(chi_square, 0.0))))
