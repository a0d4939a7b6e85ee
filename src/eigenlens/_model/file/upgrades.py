"""Bringing the documents of earlier format versions up to date. Whatever they lack is filled in here, and only here."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._model.file import version1, version2, version3
from eigenlens._model.file.arrays import Arrays
from eigenlens._options import DECLARED, DEFAULTS, TYPES
from eigenlens._prepare.columns.layout import layout_of
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.base import Record
from eigenlens._prepare.steps.reshape.choose_columns import ColumnsRecord
from eigenlens._prepare.steps.reshape.pivot import Pivot
from eigenlens._prepare.steps.reshape.transpose import Transpose, TransposeRecord
from eigenlens._prepare.steps.rows.filter import Between, DropRows, Where
from eigenlens._prepare.steps.rows.missing import IncompleteRecord, IncompleteRows
from eigenlens._prepare.steps.time.changes import Changes, ChangesRecord
from eigenlens._prepare.steps.time.halflife import HalfLifeWeights
from eigenlens._prepare.steps.time.resample import Every
from eigenlens._prepare.steps.time.sort import SortRecord
from eigenlens._table.intervals import DAY
from eigenlens._text.advice import combined, option, spelled_as_keywords, split_list
from eigenlens._text.messages import Message
from eigenlens._text.notes import in_english

# Version 2 wrote flags in its templates.
_FLAGS_IN_TEMPLATES = {
    "--step total:10000 --step log:1": "`steps=['total:10000', 'log:1']`",
    "--step size-factors --step log2:1": "`steps=['size-factors', 'log2:1']`",
    "--step log.": "`steps='log'`.",
    "--no-scale": "`scale=False`",
    "--scale": "`scale=True`",
}
_FLAG = re.compile(r'--([a-z-]+)(?: (drop|diff|log|NA|","))?')
_UNCOUNTED_GAPS = Message("The model file has no counts of gaps in numeric columns, so the tests assume none.")
_SERIES = Message("The tests take the rows to be independent; in a series, chance gives smaller p-values.")


def to_version2(old: version1.Document, _: Arrays) -> version2.Document:
    """The arrays keep their names and shapes."""
    recipe, shape = old.recipe, old.recipe.image_shape
    resize = (shape[1], shape[0]) if shape and recipe.resized else None
    changed: dict[str, Any] = {
        "format_version": 2,
        "scaling": "standard" if old.scaled else "none",
        "reading": version2.Reading(missing_values=tuple(recipe.missing_values), resize=resize),
        "image_shape": shape,
        "steps": _steps(recipe, old.n_columns),
        "diagnostics": version2.Diagnostics(
            [version2.Group(name, levels) for name, levels in zip(recipe.groups, old.group_levels, strict=True)],
            recipe.supplementary,
            old.residual_law,
            outliers=next(
                (version2.Note(note.code, note.message) for note in old.screening if note.code == "outliers"), None
            ),
            dominance=[version2.Note(note.code, note.message) for note in old.screening if note.code != "outliers"],
            span=None,
            supplementary_weights=[None] * len(recipe.supplementary),
            lost=[],
        ),
        "notes": [version2.Note(note.code, note.message) for note in old.notes],
    }
    return version2.Document(**_shared_fields(old, version2.Document) | changed)


def _steps(recipe: version1.Recipe, n_columns: int) -> list[Record]:
    """Version 1 kept no counts of what was left out, and no usual interval."""
    columns = ColumnsRecord(
        names=recipe.columns,
        width=n_columns if recipe.columns is None else recipe.width,
        positions=recipe.positions,
        reordered=recipe.reordered,
        index=recipe.index,
        date=recipe.date,
        dated=recipe.dated,
        groups=recipe.groups,
        supplementary=recipe.supplementary,
        weights=recipe.weights,
        too_empty=0,
    )
    steps: list[Record] = [TransposeRecord(recipe.exclude)] if recipe.transpose else []
    steps += [columns, IncompleteRecord(recipe.missing, in_sequence=recipe.changes is not None, dropped=0)]
    if recipe.changes is not None:
        steps += [SortRecord("changes"), ChangesRecord(recipe.changes, None, recipe.supplementary)]
    return steps


def to_version3(old: version2.Document, arrays: Arrays) -> version3.Document:
    recipe, was = Recipe(tuple(record.step() for record in old.steps)), old.diagnostics
    uncounted = None in was.supplementary_weights
    cautions = {"uncounted_gaps": _UNCOUNTED_GAPS} if uncounted else {}
    cautions |= {"series": _SERIES} if recipe.roles.dated else {}
    diagnostics: dict[str, Any] = _shared_fields(was, version3.Diagnostics) | {
        "groups": [_group(old, arrays, number) for number in range(len(was.groups))],
        "supplementary_weights": [
            old.total_weight if weight is None else weight for weight in was.supplementary_weights
        ],
        "cautions": [
            version3.Note(code, in_english(said), version2.Wording(said.template, {}), {})
            for code, said in cautions.items()
        ],
        "dependence": [],
        "outliers": was.outliers and _note(was.outliers),
        "dominance": list(map(_note, was.dominance)),
    }
    layout = layout_of(recipe, old.image_shape)
    if old.image_shape and layout.grid is None:
        raise ValueError("the steps do not give the columns that were fitted")
    # Weights that were given as an array show only in their sum.
    set_aside = old.robust.set_aside if old.robust else 0
    unexplained = not math.isclose(old.total_weight, old.n_rows - set_aside) or bool(old.robust and old.robust.weighted)
    changed: dict[str, Any] = {
        "format_version": 3,
        "reading": version3.Reading(**msgspec.structs.asdict(old.reading)),
        "settled": _settled(old, arrays, recipe, layout.maturities is not None),
        "layout": version3.Layout.of(layout),
        "count_given": True,  # it screens with all its kept components, as it always has
        "evidence": _evidence(old, recipe),
        "options": _options(old, recipe),
        "not_saved": ["weights"]
        if unexplained and recipe.roles.weights is None and not recipe.find(HalfLifeWeights)
        else [],
        "diagnostics": version3.Diagnostics(**diagnostics),
        "notes": list(map(_note, old.notes)),
    }
    return version3.Document(**_shared_fields(old, version3.Document) | changed)


def _settled(old: version2.Document, arrays: Arrays, recipe: Recipe, is_curve: bool) -> version3.Settled:
    """From the options that were given, the means and spreads, and what the step `changes` kept of the levels."""
    centre, spread = arrays.get("mean", old.n_columns), arrays.get("spread", old.n_columns)
    changes, width, ranges = recipe.find(Changes), len(recipe.roles.columns), None
    if recipe.analyses_cells_as_read and old.centered:
        ranges = [centre - 3 * spread, centre + 3 * spread, np.hypot(centre, spread / 2), np.zeros(width)]
    elif changes is not None and changes.size and not recipe.changes_units:
        least, typical = (changes.size / 4, changes.size) if is_curve else (-4 * changes.size, np.nan)
        ranges = [np.full(width, value) for value in (least, 4 * changes.size, typical, 0.0)]
    if ranges is not None:
        arrays.added["ranges"] = np.stack(ranges)
    usual = None if changes is None else changes.usual_seconds
    days = (usual or 0) / DAY
    is_even = any(abs(days / length - 1) < 0.05 for length in (1 / 1440, 1 / 24, 1, 7, 30.5, 91.5, 365))
    far = np.abs(centre[spread > 0]) > 3 * spread[spread > 0]
    return version3.Settled(
        decimal=old.reading.decimal,
        separator=old.reading.separator,
        interval=usual if is_even else None,
        n_ranges=None if ranges is None else width,
        levels=bool(2 * far.sum() > len(far)) or any(note.code == "trending_levels" for note in old.notes),
    )


def _evidence(old: version2.Document, recipe: Recipe) -> version3.Evidence:
    """From what was saved of the weights and the autocorrelation."""
    rows = RowSpectrum.equal(old.total_weight * (old.diagnostics.effective_share or 1.0))
    if (fading := recipe.find(HalfLifeWeights)) is not None:
        ages, step = np.linspace(0, min(old.n_rows, 40 * fading.halflife), 1000, endpoint=False, retstep=True)
        rows = RowSpectrum.of(0.5 ** (ages / fading.halflife), np.full(len(ages), step))
    rows = rows.less_one() if old.centered else rows
    if autocorrelation := min(old.diagnostics.autocorrelation or 0.0, 0.999):
        rows = rows.times(RowSpectrum.of_series(old.n_rows, autocorrelation, autocorrelation))
    return version3.Evidence(rows.sizes.tolist(), rows.counts.tolist(), None, autocorrelation=autocorrelation)


def _shared_fields(old: Any, new: Any) -> dict[str, Any]:
    return {name: getattr(old, name) for name in {*new.__struct_fields__} & {*old.__struct_fields__}}


def _group(old: version2.Document, arrays: Arrays, number: int) -> version3.Group:
    """Version 1 knew only η², which gives the spread within all the groups together if every row had one."""
    group, kept, name = old.diagnostics.groups[number], old.n_components, f"groups{number}"
    weights, eta2 = arrays.get(f"{name}_weights", len(group.levels)), arrays.get(f"{name}_eta2", kept, finite=False)
    squares = arrays.get("eigenvalues", old.n_held)[:kept] * (old.total_weight - old.ddof)
    squares *= 1 - np.clip(np.nan_to_num(eta2), 0, 1)
    if not group.has_extents:
        pooled = squares / max(old.total_weight - len(weights), 1) * (1 - 1 / np.maximum(weights, 1))[:, None]
        arrays.added[f"{name}_extents"] = np.stack(np.broadcast_arrays(-np.inf, np.inf, pooled))
    within = squares.tolist() if np.isclose(weights.sum(), old.total_weight) else [None] * kept
    return version3.Group(group.name, group.levels, [*(group.within or within)])


def _note(old: version2.Note) -> version3.Note:
    wording = old.wording and version2.Wording(**_with_options(msgspec.to_builtins(old.wording)))
    return version3.Note(old.code, old.message, wording, _advice(old.fix))


def _with_options(value: Any) -> Any:
    """So that the catalogue still knows the templates."""
    if not isinstance(value, dict):
        return list(map(_with_options, value)) if isinstance(value, list) else value
    template = value["template"]
    for flags, options in _FLAGS_IN_TEMPLATES.items():
        template = template.replace(flags, options)
    with spelled_as_keywords():
        template = _FLAG.sub(lambda flag: option(flag[1].replace("-", "_"), flag[2] and flag[2].strip('"')), template)
    return {"template": template, "values": {name: _with_options(part) for name, part in value["values"].items()}}


def _advice(words: Sequence[str]) -> dict[str, Any]:
    pieces, rest = [], list(words)
    while rest:
        flag, attached, text = rest.pop(0).partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        value: Any = TYPES[name] is bool or (text if attached else rest.pop(0))
        if name in ("missing_values", "levels"):
            value = split_list(value) if name == "missing_values" else [split_list(value)]
        elif DECLARED[name].several or name == "header_row":
            value = int(value) if name == "header_row" else [value]
        pieces.append({name: value})
    return combined(*pieces)


def _options(old: version2.Document, recipe: Recipe) -> dict[str, Any]:
    """Those that repeat what the steps did, since what was asked for was not kept."""
    roles = recipe.roles
    options: dict[str, Any] = {
        "n_components": old.n_components,
        "scale": {"none": False, "standard": True}.get(old.scaling, old.scaling),
        "center": old.centered,
        "ddof": old.ddof,
        "whiten": old.whiten,
        "robust": old.robust is not None,
        "columns": None if isinstance(roles.columns, range) else list(roles.columns),
        "index": roles.index,
        "groups": list(roles.groups) or None,
        "supplementary": list(roles.supplementary) or None,
        "weights": roles.weights,
        "categorical": list(roles.categorical) or None,
        "steps": [step.spelling for step in recipe.transforms] or None,
        "changes": recipe.changes,
    }
    for step in recipe.steps:
        match step:
            case Pivot():
                keys = None if step.key is None else [step.key, *step.further_keys]
                options |= {"pivot": step.column, "columns": [step.value], "index": keys}
            case Transpose():
                options |= {"transpose": True, "exclude": list(step.exclude) or None}
                options |= {} if "pivot" in options else {"columns": None, "index": step.index}
            case Where():
                options["where"] = {**options.get("where", {}), str(step.column): list(step.values)}
            case DropRows():
                options["drop_rows"] = list(step.labels)
            case Between():
                options |= {"since": step.since, "until": step.until}
            case Every():
                options["every"] = step.period
            case IncompleteRows():
                options["missing"] = step.missing
            case HalfLifeWeights():
                options["halflife"] = step.halflife
    return {
        name: value for name, value in options.items() if value != DEFAULTS[name]
    } | old.reading.options().as_options()
