"""The explorer's rows, as the page's script takes them."""

from __future__ import annotations

from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._prepare.rows.match_labels import as_texts, row_labels
from eigenlens._prepare.steps.transforms.log_sqrt import LogOrRoot
from eigenlens._report.charts.common import short, times
from eigenlens._report.data.explorer import Explorer
from eigenlens._views.outliers.outlier_map import KINDS, kinds_of
from eigenlens._views.score_plot.groups import Groups
from eigenlens._views.score_plot.outlines import Units, design_effect, evidence_remark
from eigenlens._views.shared.captions import whole

_VALUE_DIGITS, _TYPED_DIGITS = 6, 12
_NOISE = 2e-14  # that undoing a log leaves


def _as_typed(values: Array) -> Array:
    """A number that has few digits keeps them all, however it compares with its column. Others are cut."""
    with np.errstate(all="ignore"):
        size = np.floor(np.log10(np.abs(values)))
        typed = _rounded(values, _TYPED_DIGITS - 1 - size)
        cut = _rounded(values, _VALUE_DIGITS - 1 - np.minimum(size, np.floor(np.log10(values.std()))))
        return np.where(np.abs(typed - values) <= _NOISE * np.abs(values), typed, cut)


def _rounded(values: Array, decimals: Array) -> Array:
    """Only whole powers of ten are exact, so it never multiplies by a tenth. Zeros stay as they are."""
    power = 10.0 ** np.abs(decimals)
    found = np.where(decimals > 0, np.rint(values * power) / power, np.rint(values / power) * power)
    return np.where(np.isfinite(found), found, values)


def _evidence(view: Explorer, units: Units, groups: Groups) -> dict[str, Any]:
    """What the confidence ellipses of these groups rest on."""
    effect = design_effect(view.model, groups)
    worth = [units.worth(mask & (units.weights > 0), effect) for mask in groups.masks[: len(groups.levels)]]
    return {"worth": worth, "remark": evidence_remark(units, effect)}


def row_data(view: Explorer) -> dict[str, Any]:
    rows, positions, scaling = view.rows, view.columns.positions, view.fit.scaling
    channels: dict[str, Any] = {f"score{k}": short(scores) for k, scores in enumerate(view.scores.T)}
    channels |= {f"value{at}": _as_typed(values) for at, values in enumerate(rows.values[:, positions].T)}
    if (undo := view.fit.recipe.undo) is not None:
        channels |= {f"cell{at}": _as_typed(cells) for at, cells in enumerate(undo(rows.values)[:, positions].T)}
    channels |= {f"extra{at}": shades.values for at, shades in enumerate(view.supplementary)}
    channels |= {"t2": short(view.distances.t2), "q": short(view.distances.q)}
    if rows.dates is not None:
        channels["along"] = times(rows.dates)
    undone = [step for step in reversed(view.fit.recipe.steps) if isinstance(step, LogOrRoot) and undo]
    keys, units = as_texts(row_labels(rows.table)), Units.of(view.model, rows)
    return {
        "labels": rows.labels,
        # What --drop-rows takes, where that is not the label as it is shown.
        "keys": {row: key for row, (key, label) in enumerate(zip(keys, rows.labels, strict=True)) if key != label},
        "total": rows.n_rows,
        "channels": channels,
        "dated": rows.all_dated,
        "incomplete": np.flatnonzero(rows.incomplete),
        "kinds": {row: KINDS[kind] for row, kind in enumerate(kinds_of(view.distances).tolist()) if kind},
        "reasons": view.reasons,
        "groupings": [
            {"name": groups.column, "labels": groups.labels, "wholeLabels": list(map(whole, groups.labels))}
            | {"member": groups.member, "evidence": _evidence(view, units, groups)}
            for groups in view.groupings
        ],
        "evidence": _evidence(view, units, Groups.single(len(rows.table))),
        "units": {
            "numbers": units.numbers if units.of_subjects else None,
            "weights": None if (units.weights == 1).all() else units.weights,
            "extreme": np.flatnonzero(~rows.random),
        },
        "extras": [shades.title for shades in view.supplementary],
        "components": {
            "titles": view.titles,
            "kept": min(view.fit.kept, view.count),
            "deviations": np.sqrt(view.components.values[: view.count]),
        },
        "columns": {
            "names": view.columns.labels,
            "wholeNames": list(map(whole, view.columns.labels)),
            "prepared": view.fit.recipe.stays_prepared,
            "undo": [
                [[step.function, step.offset] for step in undone if name in (step.columns or [name])]
                for name in (view.fit.columns[at] for at in positions)
            ],
            "total": len(view.fit.columns),
            "means": scaling.centre[positions],
            "spreads": scaling.spread[positions],
            "scales": scaling.scale[positions],
            "backward": [short(weights, _VALUE_DIGITS) for weights in view.projection.backward[:, positions].T],
            "estimated": [np.flatnonzero(column) for column in rows.estimated[:, positions].T],
        },
    }
