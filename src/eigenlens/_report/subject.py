"""What every section of the report works from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from eigenlens._model.dataset import Dataset
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens._report.parts import Panel
from eigenlens._sources.source import InMemory
from eigenlens._views.rows import shown_rows


@dataclass
class Subject:
    """The model, and the data that the page's script will need."""

    model: Model
    rotation: Literal["varimax", "promax"] | None
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def state(self) -> State:
        return state_of(self.model)

    @property
    def images(self) -> bool:
        return self.state.recipe.image_shape is not None

    @cached_property
    def sampled(self) -> Model:
        """The same fit over a fair sample of its rows, so that costly statistics do not grow with the data."""
        rows, dataset = shown_rows(self.state, extremes=False), self.state.rows(fill=False)
        return Model(
            replace(
                self.state,
                dataset=Dataset(InMemory(rows.table), rows.table, weight_factor=dataset.weight_factor, complete=True),
            )
        )

    def panel(self, name: str, data: Any, reading: str) -> Panel:
        self.data[name] = data
        return Panel(name, reading)
