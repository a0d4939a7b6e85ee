"""Between the classes in memory and the newest schema. Every field is named on both sides, so either can change."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.solvers.decomposition import Decomposition, Request
from eigenlens._core.statistics.imputation import Imputer
from eigenlens._core.statistics.limits import ResidualLaw
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._memory import memory_limit
from eigenlens._model.diagnostics.screening import Screening
from eigenlens._model.diagnostics.sets import Stored
from eigenlens._model.diagnostics.supplementary import Grouping, Supplementary
from eigenlens._model.file import version2 as schema
from eigenlens._model.file.archive import Archive, open_archive, write_archive
from eigenlens._model.file.version1 import Solver
from eigenlens._model.fitted import Fit, Trust
from eigenlens._output import PathLike
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.categories import Categories
from eigenlens._prepare.steps.step import label, labels
from eigenlens._sources.options import ReadOptions, Skip
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, worded_note, wording_of

# Each diagnostic's name in memory, and in the file.
_LOSABLE: dict[Any, Any] = {
    "supplementary": "supplementary",
    "new_row_law": "residual_law",
    "screening": "screening",
    "span": "span",
}


def save(fit: Fit, diagnostics: Stored, path: PathLike, inputs: Iterable[Path]) -> None:
    write_archive(path, _document(fit, diagnostics), _arrays(fit, diagnostics.supplementary), inputs)


def load(path: PathLike) -> tuple[Fit, Stored]:
    with open_archive(path) as archive:
        return _fit(archive), _diagnostics(archive)


def _document(fit: Fit, diagnostics: Stored) -> schema.Document:
    scaling, reading, law = fit.scaling, fit.recipe.reading, diagnostics.new_row_law
    supplementary, screening, trust = diagnostics.supplementary, diagnostics.screening, fit.trust
    return schema.Document(
        format="eigenlens",
        format_version=2,
        n_rows=int(scaling.n_rows),
        n_columns=len(fit.columns),
        n_held=len(fit.eigenvalues),
        n_components=int(fit.kept),
        rank=int(fit.rank),
        next_eigenvalue=float(fit.decomposition.following),
        total_weight=float(scaling.count),
        ddof=float(fit.request.ddof),
        centered=fit.request.center,
        scaling=scaling.method,
        whiten=fit.whiten,
        target_share=fit.request.share,
        rounding=scaling.rounding,
        solver=Solver(fit.decomposition.solver, float(fit.decomposition.error)),
        reading=schema.Reading(
            sheet=reading.sheet,
            separator=reading.separator,
            decimal=reading.decimal,  # type: ignore[arg-type]
            encoding=reading.encoding,
            header_row=reading.header_row,
            missing_values=reading.missing_values,
            date_format=reading.date_format,
            resize=reading.resize,
            resize_by=reading.resize_by,
            skip_rows=tuple((first, last, checksum) for first, last, checksum in reading.skip_rows),
            levels=reading.levels,
            column_scales=reading.column_scales,
            below_limit=reading.below_limit,
            strip_suffixes=reading.strip_suffixes,
        ),
        image_shape=None if fit.recipe.image_shape is None else list(fit.recipe.image_shape),
        steps=[step.record() for step in fit.recipe.steps],
        imputer_rank=None if fit.imputer is None else fit.imputer.basis.shape[1],
        diagnostics=schema.Diagnostics(
            groups=[_saved_group(name, grouping) for name, grouping in supplementary.groups.items()],
            supplementary=labels(list(supplementary.correlations)),
            residual_law=None if law is None else (law.mean, law.second, law.third),
            outliers=None if screening.count is None else _saved_note(screening.count),
            dominance=[_saved_note(note) for note in screening.dominance],
            span=diagnostics.span,
            supplementary_weights=[supplementary.weights.get(name) for name in supplementary.correlations],
            lost=[_LOSABLE[part] for part in diagnostics.lost],
            restored=None if law is None else law.restored,
            effective_share=supplementary.effective_share,
            heavy_tails=diagnostics.heavy_tails,
            autocorrelation=diagnostics.autocorrelation,
        ),
        notes=[_saved_note(note) for note in fit.notes],
        robust=None if trust is None else schema.Robust(trust.set_aside, trust.n_components, trust.weighted),
    )


def _saved_group(name: Any, grouping: Grouping) -> schema.Group:
    within = None if grouping.within is None else grouping.within.tolist()
    return schema.Group(label(name), labels(grouping.levels), within, has_extents=grouping.extents is not None)


def _arrays(fit: Fit, supplementary: Supplementary) -> dict[str, Array]:
    arrays = {
        "eigenvalues": fit.eigenvalues,
        "directions": fit.directions,
        "mean": fit.scaling.centre,
        "mean_remainder": fit.scaling.remainder,
        "spread": fit.scaling.spread,
    }
    if (imputer := fit.imputer) is not None:
        arrays |= {"imputer_centre": imputer.centre, "imputer_scale": imputer.scale, "imputer_basis": imputer.basis}
    for number, grouping in enumerate(supplementary.groups.values()):
        arrays |= {
            f"groups{number}_sizes": grouping.sizes,
            f"groups{number}_weights": grouping.weights,
            f"groups{number}_centroids": grouping.centroids,
            f"groups{number}_v_test": grouping.v_test,
            f"groups{number}_eta2": grouping.eta2,
        }
        if grouping.extents is not None:
            arrays[f"groups{number}_extents"] = grouping.extents
    if supplementary.correlations:
        arrays["supplementary"] = np.array(list(supplementary.correlations.values()))
    return arrays


def _fit(archive: Archive) -> Fit:
    saved, width = archive.document, archive.document.n_columns
    recipe = _recipe(saved)
    coding = recipe.find(Categories)
    decomposition, imputer = _decomposition(archive, () if coding is None else coding.sizes), None
    if saved.imputer_rank is not None:
        imputer = Imputer(
            centre=archive.array("imputer_centre", width),
            scale=archive.array("imputer_scale", width),
            basis=archive.array("imputer_basis", width, saved.imputer_rank),
        )
    request = Request(
        count=None if saved.target_share else saved.n_components,
        share=saved.target_share,
        center=saved.centered,
        scale=decomposition.scaling.scaled,
        ddof=saved.ddof,
        memory=memory_limit(None),
        categories=decomposition.scaling.categories,
    )
    robust, notes = saved.robust, tuple(map(_note, saved.notes))
    trust = None if robust is None else Trust(robust.set_aside, robust.n_components, robust.weighted)
    return Fit(recipe, decomposition, request, saved.whiten, imputer, notes, trust=trust)


def _decomposition(archive: Archive, categories: tuple[int, ...]) -> Decomposition:
    saved, width = archive.document, archive.document.n_columns
    centre, remainder, spread = (archive.array(name, width) for name in ("mean", "mean_remainder", "spread"))
    values = archive.array("eigenvalues", saved.n_held)
    if (values < 0).any() or not values[: saved.rank].all() or (spread < 0).any() or not spread.any():
        raise ValueError("the eigenvalues or spreads are not valid")
    scaling = Scaling(
        n_rows=saved.n_rows,
        count=saved.total_weight,
        divisor=saved.total_weight - saved.ddof,
        centre=centre,
        remainder=remainder,
        spread=spread,
        scaled="pareto" if saved.scaling == "pareto" else saved.scaling == "standard",
        rounding=saved.rounding,
        categories=categories,
    )
    return Decomposition(
        scaling,
        values,
        vectors=archive.array("directions", width, saved.n_held),
        kept=saved.n_components,
        rank=saved.rank,
        following=saved.next_eigenvalue,
        solver=saved.solver.name,
        error=saved.solver.error_estimate,
    )


def _recipe(saved: schema.Document) -> Recipe:
    reading = ReadOptions(
        sheet=saved.reading.sheet,
        separator=saved.reading.separator,
        decimal=saved.reading.decimal,
        encoding=saved.reading.encoding,
        header_row=saved.reading.header_row,
        missing_values=saved.reading.missing_values,
        date_format=saved.reading.date_format,
        resize=saved.reading.resize,
        resize_by=saved.reading.resize_by,
        skip_rows=tuple(Skip(*skip) for skip in saved.reading.skip_rows),
        levels=saved.reading.levels,
        column_scales=saved.reading.column_scales,
        below_limit=saved.reading.below_limit,
        strip_suffixes=saved.reading.strip_suffixes,
    )
    shape = None if saved.image_shape is None else tuple(saved.image_shape)
    recipe = Recipe(tuple(record.step() for record in saved.steps), reading, shape)
    if len(recipe.columns) != saved.n_columns or (shape is not None and math.prod(shape) != saved.n_columns):
        raise ValueError("the steps do not give the columns that were fitted")
    coding = recipe.find(Categories)
    if recipe.roles.categorical != (() if coding is None else coding.columns):
        raise ValueError("the categories do not match the columns")
    return recipe


def _diagnostics(archive: Archive) -> Stored:
    saved, kept = archive.document.diagnostics, archive.document.n_components
    groups: dict[Any, Grouping] = {}
    for number, group in enumerate(saved.groups):
        count = len(group.levels)
        groups[group.name] = Grouping(
            list(group.levels),
            sizes=archive.array(f"groups{number}_sizes", count),
            weights=archive.array(f"groups{number}_weights", count),
            centroids=archive.array(f"groups{number}_centroids", count, kept, finite=False),
            v_test=archive.array(f"groups{number}_v_test", count, kept, finite=False),
            eta2=archive.array(f"groups{number}_eta2", kept, finite=False),
            within=None if group.within is None else np.reshape(group.within, kept),
            extents=archive.array(f"groups{number}_extents", 3, count, kept) if group.has_extents else None,
        )
    names = saved.supplementary
    correlations = archive.array("supplementary", len(names), kept, finite=False) if names else ()
    weights: dict[Any, float] = {
        name: weight for name, weight in zip(names, saved.supplementary_weights, strict=True) if weight is not None
    }
    return Stored(
        Supplementary(groups, dict(zip(names, correlations, strict=True)), weights, saved.effective_share),
        new_row_law=None if saved.residual_law is None else ResidualLaw(*saved.residual_law, saved.restored),
        screening=Screening(
            None if saved.outliers is None else _note(saved.outliers),
            tuple(map(_note, saved.dominance)),
        ),
        span=saved.span,
        heavy_tails=saved.heavy_tails,
        autocorrelation=saved.autocorrelation,
        lost=tuple(part for part, name in _LOSABLE.items() if name in saved.lost),
    )


def _saved_note(note: Note) -> schema.Note:
    wording = wording_of(note)
    return schema.Note(
        note.code, note.message, None if wording is None else schema.Wording(**_saved_value(wording)), note.fix
    )


def _saved_value(value: Any) -> Any:
    if isinstance(value, Message):
        return {"template": value.template, "values": {name: _saved_value(part) for name, part in value.values.items()}}
    return [_saved_value(item) for item in value] if isinstance(value, list) else label(value)


def _note(saved: schema.Note) -> Note:
    wording = None if saved.wording is None else _value(msgspec.to_builtins(saved.wording))
    return worded_note(saved.code, saved.message, wording, saved.fix)


def _value(saved: Any) -> Any:
    if isinstance(saved, dict):
        return Message(saved["template"], **{name: _value(part) for name, part in saved["values"].items()})
    return [_value(item) for item in saved] if isinstance(saved, list) else saved
