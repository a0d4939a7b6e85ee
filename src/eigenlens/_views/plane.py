"""The plane of two components, on which the scores, the biplot and the correlation circle lie."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import State
from eigenlens._text.messages import Message
from eigenlens._text.wording import quoted
from eigenlens._views.projection import plain_scores
from eigenlens._views.terms import component_label


@dataclass(frozen=True)
class Plane:
    components: list[int]  # two positions, from 0
    titles: tuple[Message, Message]


def plane_of(state: State, components: Sequence[int]) -> Plane:
    """Of two components that are counted from 1."""
    if len(state.fitted.values) < 2:
        raise DataError(
            "This figure needs two components, and the model holds one. Fit with n_components (-k) of 2 or more."
        )
    if len(components) != 2 or components[0] == components[1]:
        raise DataError(f"--components takes two different numbers, such as 1,3, not {quoted(components)}.")
    across, up = state.count(components[0], 1) - 1, state.count(components[1], 1) - 1
    return Plane([across, up], (component_label(state, across), component_label(state, up)))


def scores_on(plane: Plane, state: State, values: Array) -> Array:
    return plain_scores(state, values, max(plane.components) + 1)[:, plane.components]
