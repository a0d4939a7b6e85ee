"""Each column's part in a row's T² or Q."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array, to_host
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._model.model import Model, rows_of, screened, state_of
from eigenlens._model.row_results import RowResult
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._table.table import Table

Statistic = Literal["q", "t2"]


def blame(model: Model, data: Any = None, of: Statistic = "q") -> pd.DataFrame:
    """Rows by columns: each column's part in the row's `"q"` or `"t2"`. A row sums to its statistic in `outliers`.

    No part is negative. A part in Q is the column's squared residual, after any scaling.
    """
    return blamed_rows(state_of(model), rows_of(screened(model), data), of).collect()


def blamed_rows(fit: FittedState, rows: Dataset, of: Any) -> RowResult:
    check_choice(of, ("q", "t2"), "of")
    return RowResult(rows, partial(parts_of, fit.screened.decomposition, of), fit.column_index(), as_frame=True)


def parts_of(fitted: Decomposition, of: Statistic, table: Table) -> Array:
    """The complete decomposition of Alcala and Qin (2011): the squares of a vector whose length is the distance."""
    count = min(fitted.kept, fitted.rank)
    vectors, rows = fitted.vectors[:, :count], fitted.scaling.standardise(np.asarray(to_host(table.values), np.float64))
    scores = rows @ vectors
    return (rows - scores @ vectors.T if of == "q" else scores / np.sqrt(fitted.values[:count]) @ vectors.T) ** 2
