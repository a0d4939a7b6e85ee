"""The matrices that the reader of the second chapter moves between."""

from __future__ import annotations

import numpy as np

from eigenlens._model.model import Model, state_of
from eigenlens._text.messages import Message
from eigenlens._views.components.equation import scaled_covariances
from eigenlens._views.shared.captions import Label, captioned
from eigenlens._views.shared.heatmap import Cells, Heatmap, shortened
from eigenlens._views.shared.select_columns import shown_columns
from eigenlens._views.shared.terms import component_name, first_components_remark

_MOST_COLUMNS, _MOST_LAYERS = 13, 8


def layers(model: Model) -> list[Heatmap]:
    """P as its first 1, 2, ... components give it, and last P itself, all on one scale."""
    fit = state_of(model)
    shown = shown_columns(fit, _MOST_COLUMNS)
    whole, loadings = (
        shortened(scaled_covariances(model, shown.positions)),
        fit.directions[shown.positions] * np.sqrt(fit.eigenvalues),
    )
    limit, found = float(np.abs(whole.values).max()), []
    for count in range(1, min(fit.rank, _MOST_LAYERS) + 1):
        cells = Cells(loadings[:, :count] @ loadings[:, :count].T / 10.0**whole.power, whole.power)
        found.append((cells, Message("P from {count:# component|# components}", count=count)))
    found.append((whole, Message("P itself")))
    return [
        Heatmap(cells, shown.labels, shown.labels, limit, title, captioned(cells.titled(title), shown.remark))
        for cells, title in found
    ]


def score_covariances(model: Model) -> Heatmap:
    fit = state_of(model)
    count = min(len(fit.eigenvalues), _MOST_COLUMNS)
    cells, title = shortened(np.diag(fit.eigenvalues[:count])), Message("The covariances of the scores, Λ")
    names: list[Label] = [component_name(k) for k in range(count)]
    caption = captioned(cells.titled(title), first_components_remark(count, len(fit.eigenvalues)))
    return Heatmap(cells, names, names, None, title, caption)
