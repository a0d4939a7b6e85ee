"""Rows on the components, and back. Every view gets its scores and reconstructions here."""

from __future__ import annotations

from eigenlens._core.backend import Array
from eigenlens._core.projection import Projection
from eigenlens._model.state import State


def plain_scores(state: State, values: Array, count: int) -> Array:
    """On the first `count` components, and never whitened."""
    return Projection.of(state.fitted, count).scores(values)


def reconstructed(state: State, values: Array, count: int) -> Array:
    projection = Projection.of(state.fitted, count)
    return projection.restore(projection.scores(values))
