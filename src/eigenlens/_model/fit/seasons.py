"""Noticing that PC1 is mostly the cycle of the seasons."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._errors import ChangedError
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.sampling import quick_sample, sample
from eigenlens._prepare.steps.transforms.anomaly_detrend import Anomaly, months_of
from eigenlens._text.notes import Note, doubt

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 2000, 120, 10_000_000
_FEWEST_JUDGED, _MOST_OF_IT = 8, 0.5


def seasonal_advice(fit: FittedState, rows: Dataset) -> Iterator[Note]:
    if not fit.recipe.roles.dated or fit.recipe.find(Anomaly) or fit.layout.categories:
        return
    count = int(np.clip(_MOST_CELLS // len(fit.columns), _FEWEST_ROWS, _MOST_ROWS))
    try:
        if fit.layout.field is not None:  # its first batch may be only a few days
            some = sample(fit.filled(rows), count)
        else:
            rows.verify()
            some = quick_sample(fit.filled(rows), count)
    except ChangedError:
        return
    if (dates := rows.pending.with_dates_read(some).dates) is None:
        return
    scores = to_host(fit.projection(1).scores(some.values))[:, 0]
    known = ~np.isnat(dates) & np.isfinite(scores)
    if (share := _predicted_by_month(scores[known], dates[known])) > _MOST_OF_IT:
        template = (
            "PC1 is mostly the cycle of the seasons: the calendar month alone predicts about {share:percent} of it."
            " Unless that is the subject, subtract each month's mean."
        )
        yield doubt("seasonal_cycle", {"steps": ["anomaly"]}, template, share=share)


def _predicted_by_month(scores: Array, dates: Array) -> float:
    """From the same month of the other years, so that a slow drift does not pass for a cycle."""
    months, own = months_of(dates), np.unique(dates.astype("M8[M]"), return_inverse=True)[1]
    others = np.bincount(months)[months] - np.bincount(own)[own]
    sums, judged = np.bincount(months, scores)[months] - np.bincount(own, scores)[own], others > 0
    if np.count_nonzero(judged) < max(_FEWEST_JUDGED, len(scores) / 2) or not scores[judged].var():
        return 0.0
    return float(1 - ((scores[judged] - sums[judged] / others[judged]) ** 2).mean() / scores[judged].var())
