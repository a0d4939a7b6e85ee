"""A position through time."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.rates.portfolio_input import Holdings, book_of
from eigenlens._analysis.rates.risk_units import on_basis, remarks_on_rows
from eigenlens._core.backend import to_host
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._prepare.rows.loading import loaded
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._text.messages import Message


def history(
    model: Model, exposures: Holdings | None = None, data: Any = None, *, dv01: Holdings | None = None
) -> pd.DataFrame:
    """By date: a position's `level`, its `change` from the row before, and the level's `z_score`.

    The level is the exposures times the columns' levels, even if the model is of their differences. The z-score sets it
    against the mean and standard deviation up to that date, so no later row has any effect.

    Args:
        exposures: As for `risk`, or the weights from `hedge`. Likewise `dv01`.
        data: The rows, if not the fitted ones. A loaded model needs them.
    """
    fit = state_of(model)
    fit.layout.require_numbers("A position's history is")
    book, rows = book_of(fit, exposures, dv01), loaded(rows_of(model, data), "A position's history")
    # A profit on relative changes has no level but its running total.
    running = fit.recipe.changes in ("relative", "log")
    table = (rows.head if running or rows.before_changes is None else rows.before_changes).by_date()
    held = np.flatnonzero(book.exposures)
    cells = np.where(table.estimated_cells[:, held], np.nan, to_host(table.values[:, held]))
    values = pd.Series(cells @ book.exposures[held], row_labels(table, from_file=bool(rows.source.paths))).dropna()
    if not len(held) or not len(values):
        raise DataError("The position has no history: it holds nothing, or no row has a value for all of its columns.")
    level = values.cumsum() if running else values
    spread = level.expanding().std()
    z_score = (level - level.expanding().mean()) / spread.where(spread > 0)
    frame = pd.DataFrame({"level": level, "change": values if running else level.diff(), "z_score": z_score})
    left_out = len(table) - len(values)
    remarks = [
        Message("The level is the running total of the profit.") if running else None,
        Message("The level is in {unit}, and rises with a profit.", unit=book.unit) if book.is_dv01 else None,
        Message("Each z-score sets the level against its mean and standard deviation up to that date."),
        Message("Left out {count:# row|# rows} with a gap in the position.", count=left_out) if left_out else None,
        *book.remarks,
        *remarks_on_rows(rows),
    ]
    return on_basis(frame, fit, *remarks, unit=book.unit).rename_axis(values.index.names)
