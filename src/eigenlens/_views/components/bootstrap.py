"""How far another sample would move the shares and the loadings."""

from __future__ import annotations

from dataclasses import dataclass

from eigenlens._analysis.components.bootstrap import Stability, stability
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState, component_names
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.select_columns import shown_columns
from eigenlens._views.shared.terms import component_name, first_components_remark, name_with_shape
from eigenlens._views.summary.methods_paragraph import bootstrap_method

_DRAWS = 200
# Each draw is a fit, so a wider table gets fewer rows: up to so many columns, so many rows.
_ROWS_BY_WIDTH = ((20, 20_000), (200, 4000), (1000, 300))
_SHOWN_COLUMNS, _SHOWN_COMPONENTS = 20, 3


@dataclass(frozen=True)
class Intervals:
    estimate: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class LoadingIntervals:
    components: list[Intervals]  # each over the shown columns
    titles: list[Message]
    labels: list[Label]
    bounds: tuple[Message, Message]  # their names
    x_title: Message
    caption: Caption


@dataclass(frozen=True)
class SamplingError:
    shares: Intervals  # over the components
    names: list[Message]
    header: tuple[Message, ...]  # of a table of the names and shares
    loadings: LoadingIntervals
    message: Message
    method: Message


def sampling_error(model: Model, sample: Model) -> SamplingError | None:
    """`sample` is the same fit over a fair sample of its rows. None for images and very wide tables."""
    fit = state_of(model)
    max_rows = next((rows for width, rows in _ROWS_BY_WIDTH if len(fit.columns) <= width), None)
    if not fit.layout.named or max_rows is None:
        return None
    found = stability(sample, draws=_DRAWS, max_rows=max_rows)
    share_title = Message("Share of the {variance}", variance=fit.variance_name)
    return SamplingError(
        shares=Intervals(*(found.shares[name].to_numpy() for name in ("share", "low", "high"))),
        names=[component_name(k) for k in range(len(found.shares))],
        header=(Message("Component"), share_title, *_bounds(found.level)),
        loadings=_loading_intervals(fit, found),
        method=bootstrap_method(found),
        message=Message(
            "Another sample would give somewhat different components. {notes}",
            notes=sentences(*map(quoting, found.notes)),
        ),
    )


def _bounds(level: float) -> tuple[Message, Message]:
    return (
        Message("lower bound at {level:exact percent}", level=level),
        Message("upper bound at {level:exact percent}", level=level),
    )


def _loading_intervals(fit: FittedState, found: Stability) -> LoadingIntervals:
    shown, count = shown_columns(fit, _SHOWN_COLUMNS), min(len(found.shares), _SHOWN_COMPONENTS)
    parts = [found.loadings.loc[name].iloc[shown.positions] for name in component_names(count)]
    return LoadingIntervals(
        components=[Intervals(*(part[name].to_numpy() for name in ("loading", "low", "high"))) for part in parts],
        titles=[name_with_shape(fit, k) for k in range(count)],
        labels=shown.labels,
        bounds=_bounds(found.level),
        x_title=Message("loading"),
        caption=captioned(
            Message("Loadings with {level:exact percent} intervals", level=found.level),
            shown.remark,
            first_components_remark(count, len(found.shares)),
        ),
    )
