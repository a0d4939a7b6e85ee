"""What each component means, by the columns that drive it or follow it closely."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message
from eigenlens._text.wording import printable, short_labels_among
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.select_columns import CLOSE_CORRELATION
from eigenlens._views.shared.terms import component_name, shape_name

# A loading is large when it is at least this fraction of the component's largest.
_LARGE = 0.6
_NAMED_COLUMNS = 5
_NAMED_RUNS = 3
_NAME_LENGTH = 32


@dataclass(frozen=True)
class Meaning:
    name: Message
    share: float
    high: Array  # positions of the columns at the positive pole, the largest first
    low: Array  # likewise, negative
    message: Message | None  # none for pixels and embeddings, which have no names worth listing


def meanings(model: Model, most: int) -> list[Meaning]:
    """Of the first kept components."""
    fit = state_of(model)
    correlations, found = fit.correlations, []
    for k in range(min(fit.kept, most)):
        high, low = poles(fit.directions[:, k], correlations[:, k])
        found.append(Meaning(component_name(k), fit.shares[k], high, low, _worded(fit, k, high, low)))
    return found


def poles(direction: Array, correlations: Array) -> tuple[Array, Array]:
    """Positions of the columns on the positive side and on the negative one, the largest loading first."""
    sizes = np.abs(direction)
    large = np.flatnonzero((sizes >= _LARGE * sizes.max()) | (np.abs(correlations) >= CLOSE_CORRELATION))
    large = large[np.argsort(-sizes[large], kind="stable")]
    return large[direction[large] > 0], large[direction[large] < 0]


def _worded(fit: FittedState, k: int, high: Array, low: Array) -> Message | None:
    if k >= fit.rank:
        return Message("no variance")
    if k >= fit.interpreted and not fit.shapes[k]:
        return Message("not clear of chance")
    if not fit.layout.named or fit.layout.is_embedding(fit.scaling.spread):
        return None
    return by_its_columns(fit, k, high, low)


def by_its_columns(fit: FittedState, k: int, high: Array, low: Array) -> Message:
    names, ordered, sides = fit.columns, fit.layout.ordered, []
    if len(high):
        sides.append(Message("high {columns}", columns=_columns(names, high, ordered)))
    if len(low):
        sides.append(Message("low {columns}", columns=_columns(names, low, ordered)))
    shape = shape_name(fit, k)
    if shape is None:
        return Message("{sides:clauses}", sides=sides)
    return Message("{shape}: {sides:clauses}", shape=shape, sides=sides)


def _columns(names: Sequence[Hashable], chosen: Array, ordered: bool) -> Message:
    if len(chosen) == len(names) > 2:
        return Message("in every column")
    return _as_runs(names, np.sort(chosen)) if ordered else _as_list(names, chosen)


def _as_runs(names: Sequence[Hashable], chosen: Array) -> Message:
    """The longest runs of neighbouring columns, in the columns' order."""
    runs = sorted(np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1), key=len, reverse=True)
    spans: list[Label] = []
    for run in sorted(runs[:_NAMED_RUNS], key=min):
        labels = [printable(names[at]) for at in run]
        spans += [Message("{first} to {last}", first=labels[0], last=labels[-1])] if len(run) > 2 else labels
    if len(runs) > _NAMED_RUNS:
        return Message("{spans:items} and more", spans=spans)
    return Message("{spans:items}", spans=spans)


def _as_list(names: Sequence[Hashable], chosen: Array) -> Message:
    # "and 1 more" would take as much room as the name.
    named = chosen[:_NAMED_COLUMNS] if len(chosen) > _NAMED_COLUMNS + 1 else chosen
    labels = short_labels_among(names, named, _NAME_LENGTH)
    if isinstance(names[0], int):
        listing = Message("{labels:column|columns} {labels:items}", labels=labels)
    else:
        listing = Message("{labels:items}", labels=labels)
    if len(named) < len(chosen):
        return Message("{listing} and {more:count} more", listing=listing, more=len(chosen) - len(named))
    return listing
