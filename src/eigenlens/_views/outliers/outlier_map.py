"""Rows that lie too far along the components (T²) or from them (Q), as a map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._analysis.outliers.influence import influence
from eigenlens._analysis.outliers.screen import Distances, Screen
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, rows_of, screened, state_of
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.provenance import new_rows_remark, shows_new_rows
from eigenlens._views.shared.sample_rows import NamedRows, ShownRows, shown_rows
from eigenlens._views.shared.terms import component_name

_MOST_NAMED, _ALL_NAMED = 8, 15
# Where a row lies this many times past a limit, a linear axis would squeeze the others into a corner.
_ROOT_SCALE_FROM = 5
KINDS = (Message("within both limits"), Message("beyond T²"), Message("beyond Q"), Message("beyond both"))
T2_TITLE, Q_TITLE = Message("T²: along the components"), Message("Q: away from the components")
GAPS_REMARK = Message("Hollow points are rows with estimated cells, whose limit for Q is lower than the line.")
_SAMPLED_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 100_000, 200, 1500
# In a smaller table, chance alone can give a few rows much of a component.
_FEWEST_ROWS = 20


@dataclass(frozen=True)
class OutlierMap:
    points: Array  # (rows, 2): T² and Q
    limits: tuple[float, float]  # for a row without gaps
    q_limits: Array  # (rows,)
    kinds: Array  # (rows,): positions in KINDS
    hollow: Array  # (rows,): those with estimated cells
    root_scales: tuple[bool, bool]
    named: NamedRows  # the worst first
    limit_label: Message
    x_title: Message
    y_title: Message
    caption: Caption


def outlier_map(model: Model, alpha: float = DEFAULT_ALPHA, calibration: Any = None) -> OutlierMap:
    return outlier_map_of(
        model, shown_rows(screened(model)), Screen.of(model, alpha, shows_new_rows(model), calibration)
    )


def outlier_map_of(model: Model, rows: ShownRows, screen: Screen, still: bool = True) -> OutlierMap:
    """A `still` picture needs labels and root scales, where the reader of a page can point and zoom."""
    if screen.cautions:
        raise DataError(screen.cautions[0].message)
    found, hollow = screen.measure(rows.table), rows.incomplete
    worst, flagged = np.argsort(-found.excess)[:_MOST_NAMED], int(found.flagged.sum())
    rooted = still and found.t2_excess.max() > _ROOT_SCALE_FROM, still and found.q_excess.max() > _ROOT_SCALE_FROM
    caption = captioned(
        Message("Outliers"),
        limits_remark(screen),
        new_rows_remark(model),
        GAPS_REMARK if hollow.any() else None,
        Message("The {count} farthest are labelled.", count=_MOST_NAMED) if still and flagged > _MOST_NAMED else None,
        rows.remark,
    )
    return OutlierMap(
        points=np.column_stack([found.t2, found.q]),
        limits=(screen.limits.t2, screen.limits.q),
        q_limits=found.q_limit,
        kinds=kinds_of(found),
        hollow=hollow,
        root_scales=(bool(rooted[0]), bool(rooted[1])),
        named=_named(rows, np.argsort(-found.excess), worst[found.flagged[worst]]),
        limit_label=Message("limit at alpha = {alpha:g}", alpha=screen.limits.alpha),
        x_title=_axis_title(T2_TITLE, rooted[0]),
        y_title=_axis_title(Q_TITLE, rooted[1]),
        caption=caption,
    )


def limits_remark(screen: Screen) -> Message:
    alpha = screen.limits.alpha
    if screen.calibration is not None:
        template = "Each limit is exceeded by {alpha:exact percent} of {rows:count} ordinary rows that were not fitted."
        return Message(template, alpha=alpha, rows=screen.calibration.n_rows)
    return sentences(
        Message("An ordinary, normally distributed row exceeds each limit with probability {alpha:g}.", alpha=alpha),
        *map(quoting, screen.basis),
        Message("The fitted rows have heavy tails, so chance flags more.") if screen.heavy_tails else None,
        None
        if screen.autocorrelation is None
        else Message("The fitted rows are autocorrelated, so false alarms come in runs."),
    )


def kinds_of(found: Distances) -> Array:
    """Each row's position in KINDS."""
    return (found.t2_excess > 1) + 2 * (found.q_excess > 1)


def root_ticks(end: float) -> list[float]:
    """Round values that lie about evenly on a square-root axis."""
    places = np.linspace(0, 0.92, 7) ** 2 * end
    return sorted({tick for place in places if (tick := float(f"{place:.1g}")) <= end})


def _axis_title(axis: Message, rooted: bool) -> Message:
    return Message("{axis}, on a square-root scale", axis=axis) if rooted else axis


def influence_remark(model: Model) -> Message | None:
    """None if none do, and for a fit that is robust already or has categories."""
    fit = state_of(model)
    most = int(np.clip(_SAMPLED_CELLS // len(fit.columns), _FEWEST_SAMPLED, _MOST_SAMPLED))
    if fit.robust_result is not None or fit.layout.categories or fit.scaling.n_rows < _FEWEST_ROWS:
        return None
    rows = shown_rows(model, most, extremes=False)
    found = influence(fit, rows.values, rows_of(model).weights_of(rows.table))
    if found is None:
        return None
    among = Message("a sample of {rows:count}" if rows.sampled else "the {rows:count}", rows=found.n_rows)
    return Message(
        "A few rows are steering this fit. A robust fit sets aside {count:count} of {among}, which {count:gives|give}"
        " {part:whole percent} of the variance of {name}; without {count:it|them} it turns by {degrees:.0f}°."
        " `robust=True` fits the bulk of the rows.",
        count=found.count,
        among=among,
        part=found.part,
        name=component_name(found.component),
        degrees=found.degrees,
    )


def _named(rows: ShownRows, every: Array, flagged: Array) -> NamedRows:
    """A bare number would pass for a value, so only a flagged row shows its number, and says what that is."""
    if not rows.table.is_numbered:
        return rows.named(every if len(every) <= _ALL_NAMED else flagged)
    return NamedRows(flagged, [Message("row {label:label}", label=rows.labels[row]) for row in flagged])
