"""Where a model's rows came from."""

from __future__ import annotations

from pathlib import Path

from eigenlens._model.model import Model, state_of


def source_paths(model: Model) -> tuple[Path, ...]:
    """The files that were read, which no output may overwrite."""
    return state_of(model).paths
