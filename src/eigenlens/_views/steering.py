"""Whether a few rows steer a plain fit, as a robust fit of a sample shows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.bulk import find_bulk
from eigenlens._errors import DataError
from eigenlens._model.model import Model, fit_of, rows_of
from eigenlens._text.messages import Message
from eigenlens._views.rows import shown_rows
from eigenlens._views.terms import component_name

_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 100_000, 200, 1500
# In a smaller table, chance alone can give a few rows much of a component.
_FEWEST_ROWS = 20
_JUDGED_COMPONENTS = 3
_MOST_STEERING_ROWS = 0.25
# Rows steer a component if they give half of its variance; or a good part of it, and it turns far without them.
_MOST_OF_IT, _GOOD_PART, _FAR_DEGREES = 0.5, 0.25, 30
# In either case they give at least this many times their due.
_UNDUE = 2.5


def steering(model: Model) -> Message | None:
    """None if none do, and for a fit that is robust already or has categories."""
    fit = fit_of(model)
    most = int(np.clip(_SAMPLED_CELLS // len(fit.columns), _FEWEST_SAMPLED, _MOST_SAMPLED))
    if fit.trust is not None or fit.categories or fit.scaling.n_rows < _FEWEST_ROWS:
        return None
    rows = shown_rows(model, most, extremes=False)
    weights = rows_of(model).weights_of(rows.table)
    values, weights = rows.values[weights > 0], weights[weights > 0]
    count = min(fit.kept, fit.rank, _JUDGED_COMPONENTS)
    request = replace(fit.request, count=fit.kept, share=None, scale=fit.scaling.scaled)
    try:
        trusted = find_bulk(values, request).holds(values)
        robust = solve(Blocks.of(values, weights * trusted), replace(request, count=count))
    except DataError:  # too few rows, or too few that differ
        return None
    squares = weights[:, None] * fit.projection(count).scores(values) ** 2
    parts = squares[~trusted].sum(axis=0) / np.maximum(squares.sum(axis=0), np.finfo(float).tiny)
    cosines = np.abs((robust.vectors[:, :count] * fit.directions[:, :count]).sum(axis=0))
    degrees, due = np.degrees(np.arccos(np.minimum(cosines, 1.0))), weights[~trusted].sum() / weights.sum()
    steered = ((parts > _MOST_OF_IT) | ((parts > _GOOD_PART) & (degrees > _FAR_DEGREES))) & (parts > _UNDUE * due)
    if not steered.any() or np.mean(~trusted) > _MOST_STEERING_ROWS:
        return None
    k = int(steered.argmax())
    among = Message("a sample of {rows:count}" if rows.sampled else "the {rows:count}", rows=len(values))
    return Message(
        "A few rows are steering this fit. A robust fit sets aside {count:count} of {among}, which {count:gives|give}"
        " {part:whole percent} of the variance of {name}; without {count:it|them} it turns by {degrees:.0f}°. --robust"
        " fits the bulk of the rows.",
        count=int(np.count_nonzero(~trusted)),
        among=among,
        part=float(parts[k]),
        name=component_name(k),
        degrees=float(degrees[k]),
    )
