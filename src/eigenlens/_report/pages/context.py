"""What every section of the report works from."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._analysis.components.rotation import Rotation
from eigenlens._analysis.further import Further
from eigenlens._analysis.reconstruction_error import Recovery, recovery
from eigenlens._model.attach_series import with_series
from eigenlens._model.model import Model, has_fitted_rows, has_rows, rows_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._report.data.explorer import Explorer, explorer
from eigenlens._text.messages import Message
from eigenlens._views.outliers.outlier_map import influence_remark
from eigenlens._views.shared.sample_rows import fair_sample

# Rules and intervals refit many times, so they work on a sample of no more cells than this, and no fewer rows.
_REFITTED_CELLS, _FEWEST_REFITTED = 100_000, 1000


@dataclass
class ReportContext:
    """The model, and what the sections add for the page's script and its methods."""

    asked: Further
    data: dict[str, Any] = field(default_factory=dict)
    rotated: Rotation | None = None  # the rotation that is shown
    # Each is by section: how its analysis was done, and why it is undefined.
    methods: dict[str, Message] = field(default_factory=dict)
    undefined: dict[str, Message] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.asked.model

    @property
    def fit(self) -> FittedState:
        return state_of(self.model)

    @cached_property
    def explorer(self) -> Explorer:
        clusters = self.asked.clusters
        members = clusters.members.rename(str(Message("cluster"))) if clusters and len(clusters.sizes) > 1 else None
        return explorer(with_series(self.model, members, "by")[0])

    @cached_property
    def influence_remark(self) -> Message | None:
        return influence_remark(self.model) if has_fitted_rows(self.model) else None

    @cached_property
    def recovery(self) -> Recovery:
        """Over the explorer's fair sample, since the rows that were added for being extreme would inflate the error."""
        rows = self.explorer.rows
        fair = rows.table if rows.random.all() else rows.table.take(np.flatnonzero(rows.random))
        return recovery(self.fit, rows_of(self.model).only(fair), self.explorer.projection)

    @cached_property
    def sampled(self) -> Model:
        if not has_rows(self.model):
            return self.model
        return fair_sample(self.model, max(_REFITTED_CELLS // len(self.fit.columns), _FEWEST_REFITTED))
