"""The rows with their missing values filled in."""

from __future__ import annotations

from typing import Any

from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.row_results import completed_rows


def impute(model: Model, data: Any = None) -> Any:
    """The rows with each gap estimated from the rest of its row, in the units of `Model.reconstruct`."""
    fit = state_of(model)
    rows = rows_of(model) if data is None else fit.filled(fit.prepare(data, keep_gaps=True))
    return completed_rows(fit, rows).collect()
