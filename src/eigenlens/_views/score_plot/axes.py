"""The plane of two components, on which the scores, the biplot and the correlation circle lie."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import quoted
from eigenlens._views.shared.terms import component_label


@dataclass(frozen=True)
class Plane:
    components: list[int]  # two positions, from 0
    titles: tuple[Message, Message]
    loadings: Array  # (columns, 2)
    from_scores: Array  # (leading components, 2): it takes their unwhitened scores to the plane


def plane_of(fit: FittedState, components: Sequence[int]) -> Plane:
    """Of two components that are counted from 1."""
    pair = _positions(fit, components)
    titles = component_label(fit, pair[0]), component_label(fit, pair[1])
    loadings = fit.directions[:, pair] * np.sqrt(fit.eigenvalues[pair])
    return Plane(pair, titles, loadings, np.eye(max(pair) + 1)[:, pair])


def rotated_plane(fit: FittedState, components: Sequence[int], turn: Array) -> Plane:
    """Of two rotated components, whose scores have unit variance."""
    pair = _positions(fit, components)
    if max(pair) >= len(turn):
        raise DataError(
            f"There are {len(turn)} rotated components, so {option('components')} cannot name {max(pair) + 1}."
        )
    across, up = (Message("RC{number}", number=k + 1) for k in pair)
    from_scores = np.linalg.inv(turn).T / np.sqrt(fit.eigenvalues[: len(turn), None])
    return Plane(pair, (across, up), fit.loadings[:, : len(turn)] @ turn[:, pair], from_scores[:, pair])


def _positions(fit: FittedState, components: Sequence[int]) -> list[int]:
    if len(fit.eigenvalues) < 2:
        raise DataError(
            f"This figure needs two components, and the model holds one. Fit with {option('n_components')} of 2 or"
            " more."
        )
    pair = list(components) if isinstance(components, Iterable) and not isinstance(components, str) else []
    numbers = [fit.count(number, 1) for number in pair] if len(pair) == 2 else []
    if len(set(numbers)) != 2:
        raise DataError(f"{option('components')} takes two different numbers, such as 1,3, not {quoted(components)}.")
    return [number - 1 for number in numbers]


def scores_on(plane: Plane, fit: FittedState, values: Array, whiten: bool = False) -> Array:
    return fit.projection(len(plane.from_scores), whiten).scores(values) @ plane.from_scores
