"""What every section of the report works from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from eigenlens._analysis.rotation import Method
from eigenlens._analysis.tasks import TaskRule
from eigenlens._core.backend import Array
from eigenlens._model.fitted import Fit
from eigenlens._model.model import Model, fit_of, rows_of
from eigenlens._text.messages import Message
from eigenlens._views.explorer import Explorer, explorer
from eigenlens._views.rows import fair_sample
from eigenlens._views.steering import steering

# Rules and intervals refit many times, so they work on a sample of no more cells than this, and no fewer rows.
_REFITTED_CELLS, _FEWEST_REFITTED = 100_000, 1000


@dataclass
class Subject:
    """The model, and what the sections add for the page's script and its methods."""

    model: Model
    rotation: Method | None
    tasks: Sequence[TaskRule] = ()
    data: dict[str, Any] = field(default_factory=dict)
    rotated_by: str | None = None  # the rotation that is shown
    methods: list[Message] = field(default_factory=list)  # of the further analyses that are shown

    @property
    def fit(self) -> Fit:
        return fit_of(self.model)

    @property
    def images(self) -> bool:
        return self.fit.recipe.image_shape is not None

    @cached_property
    def explorer(self) -> Explorer:
        return explorer(self.model)

    @cached_property
    def steering(self) -> Message | None:
        return steering(self.model)

    @property
    def weights(self) -> Array:
        """Of the explorer's rows."""
        return rows_of(self.model).weights_of(self.explorer.rows.table)

    @cached_property
    def sampled(self) -> Model:
        return fair_sample(self.model, max(_REFITTED_CELLS // len(self.fit.columns), _FEWEST_REFITTED))
