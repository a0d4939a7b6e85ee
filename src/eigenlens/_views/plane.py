"""The plane of two components, on which the scores, the biplot and the correlation circle lie."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.fitted import Fit
from eigenlens._text.messages import Message
from eigenlens._text.wording import quoted
from eigenlens._views.terms import component_label


@dataclass(frozen=True)
class Plane:
    components: list[int]  # two positions, from 0
    titles: tuple[Message, Message]


def plane_of(fit: Fit, components: Sequence[int]) -> Plane:
    """Of two components that are counted from 1."""
    if len(fit.eigenvalues) < 2:
        raise DataError(
            "This figure needs two components, and the model holds one. Fit with n_components (-k) of 2 or more."
        )
    pair = list(components) if isinstance(components, Iterable) and not isinstance(components, str) else []
    numbers = [fit.count(number, 1) for number in pair] if len(pair) == 2 else []
    if len(set(numbers)) != 2:
        raise DataError(f"--components takes two different numbers, such as 1,3, not {quoted(components)}.")
    across, up = numbers[0] - 1, numbers[1] - 1
    return Plane([across, up], (component_label(fit, across), component_label(fit, up)))


def scores_on(plane: Plane, fit: Fit, values: Array, whiten: bool = False) -> Array:
    return fit.projection(max(plane.components) + 1, whiten).scores(values)[:, plane.components]
