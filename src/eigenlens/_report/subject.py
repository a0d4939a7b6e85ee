"""What every section of the report works from."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from eigenlens._model.fitted import Fit
from eigenlens._model.model import Model, fit_of
from eigenlens._report.parts import Panel
from eigenlens._text.messages import Message
from eigenlens._views.rows import fair_sample


@dataclass
class Subject:
    """The model, and the data that the page's script will need."""

    model: Model
    rotation: Literal["varimax", "promax"] | None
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
    def sampled(self) -> Model:
        return fair_sample(self.model)

    def panel(self, name: str, data: Any, reading: str) -> Panel:
        self.data[name] = data
        return Panel(name, reading)
