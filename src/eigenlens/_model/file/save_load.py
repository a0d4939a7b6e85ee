"""Between the classes in memory and the newest schema. Every field is named on both sides, so either can change."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import ResidualLaw
from eigenlens._core.missing.imputation import Imputer
from eigenlens._core.solvers.decomposition import Decomposition, SolverOptions
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._memory import memory_limit
from eigenlens._model.diagnostics.dependent_rows import Dependence
from eigenlens._model.diagnostics.diagnostics import Stored
from eigenlens._model.diagnostics.group_statistics import Grouping, Supplementary
from eigenlens._model.diagnostics.outlier_counts import Screening
from eigenlens._model.evidence import Evidence, MeanFilled, tested_on_held
from eigenlens._model.file import version3 as schema
from eigenlens._model.file.archive import open_archive, write_archive
from eigenlens._model.file.arrays import Arrays
from eigenlens._model.file.version1 import Solver
from eigenlens._model.file.version2 import Robust, Wording
from eigenlens._model.state import FittedState, GivenMatrix, RobustResult
from eigenlens._options import NotSaved
from eigenlens._output import PathLike
from eigenlens._prepare.new_rows.settled import Settled
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.rows.weights_and_groups import is_by_row
from eigenlens._prepare.steps.base import label, labels
from eigenlens._prepare.steps.reshape.one_hot import Categories
from eigenlens._table.column_ranges import ColumnRanges
from eigenlens._table.habits import Habits
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, in_keywords, worded_note, wording_of
from eigenlens._text.wording import as_list

# Each diagnostic's name in memory, and in the file.
_LOSABLE: dict[Any, Any] = {
    "supplementary": "supplementary",
    "new_row_law": "residual_law",
    "screening": "screening",
    "span": "span",
}


def save(fit: FittedState, diagnostics: Stored, path: PathLike, inputs: Iterable[Path]) -> None:
    write_archive(path, _document(fit, diagnostics), _arrays(fit, diagnostics.supplementary), inputs)


def load(path: PathLike) -> tuple[FittedState, Stored]:
    with open_archive(path) as (document, arrays):
        return _fit(document, arrays), _diagnostics(document, arrays)


def _document(fit: FittedState, diagnostics: Stored) -> schema.Document:
    scaling, law, options = fit.scaling, diagnostics.new_row_law, _saved_options(fit)
    supplementary, screening, robust_result = diagnostics.supplementary, diagnostics.screening, fit.robust_result
    return schema.Document(
        format="eigenlens",
        format_version=3,
        n_rows=int(scaling.n_rows),
        n_columns=len(fit.columns),
        n_held=len(fit.eigenvalues),
        n_components=int(fit.kept),
        rank=int(fit.rank),
        next_eigenvalue=float(fit.decomposition.next_eigenvalue),
        total_weight=float(scaling.count),
        ddof=float(fit.request.ddof),
        centered=fit.request.center,
        scaling=scaling.method,
        whiten=fit.whiten,
        target_share=fit.request.share,
        rounding=scaling.rounding,
        solver=Solver(fit.decomposition.solver, float(fit.decomposition.error)),
        reading=schema.Reading.of(fit.reading),
        layout=schema.Layout.of(fit.layout),
        settled=_saved_settled(fit.settled),
        matrix=None if fit.matrix is None else schema.Matrix(fit.matrix.kind, fit.matrix.counted),
        weighted_columns=scaling.column_weights is not None,
        count_given=fit.count_given,
        evidence=_saved_evidence(fit.evidence),
        options={name: value for name, value in options.items() if value is not None},
        not_saved=[name for name, value in options.items() if value is None],
        steps=[step.record() for step in fit.recipe.steps],
        imputer_rank=None if fit.imputer is None else fit.imputer.basis.shape[1],
        diagnostics=schema.Diagnostics(
            groups=[_saved_group(name, grouping) for name, grouping in supplementary.groups.items()],
            supplementary=labels(list(supplementary.correlations)),
            residual_law=None if law is None else (law.mean, law.second, law.third),
            outliers=None if screening.count is None else _saved_note(screening.count),
            dominance=[_saved_note(note) for note in screening.dominance],
            span=diagnostics.span,
            supplementary_weights=[supplementary.weights[name] for name in supplementary.correlations],
            cautions=[_saved_note(note) for note in supplementary.cautions],
            lost=[_LOSABLE[part] for part in diagnostics.lost],
            restored=None if law is None else law.restored,
            effective_share=supplementary.effective_share,
            dependence=[_saved_dependence(*each) for each in supplementary.dependence.items()],
            heavy_tails=diagnostics.heavy_tails,
            autocorrelation=diagnostics.autocorrelation,
            row_checksums=list(diagnostics.row_checksums),
        ),
        notes=[_saved_note(note) for note in fit.notes],
        robust=None
        if robust_result is None
        else Robust(robust_result.set_aside, robust_result.n_components, robust_result.weighted),
    )


def _saved_group(name: Any, grouping: Grouping) -> schema.Group:
    return schema.Group(label(name), labels(grouping.levels), _with_none_for_nan(grouping.within))


def _with_none_for_nan(numbers: Array) -> list[float | None]:
    return [None if math.isnan(number) else number for number in numbers.tolist()]


def _saved_dependence(name: Any, found: Dependence) -> schema.Dependence:
    p_values = None if found.p_values is None else _with_none_for_nan(found.p_values)
    return schema.Dependence(label(name), found.design_effects.tolist(), p_values, found.spare_subjects)


def _saved_settled(settled: Settled) -> schema.Settled:
    n_ranges = None if settled.ranges is None else len(settled.ranges.low)
    return schema.Settled(**asdict(settled.habits), n_ranges=n_ranges, levels=settled.levels)


def _saved_evidence(found: Evidence) -> schema.Evidence:
    return schema.Evidence(
        row_sizes=found.rows.sizes.tolist(),
        row_counts=found.rows.counts.tolist(),
        n_significant=found.n_significant,
        at_least=found.at_least,
        autocorrelation=found.autocorrelation,
        n_subjects=found.n_subjects,
        intraclass=found.intraclass,
        n_mean_filled=None if found.mean_filled is None else len(found.mean_filled.eigenvalues),
    )


def _arrays(fit: FittedState, supplementary: Supplementary) -> dict[str, Array]:
    arrays = {
        "eigenvalues": fit.eigenvalues,
        "directions": fit.directions,
        "mean": fit.scaling.centre,
        "mean_remainder": fit.scaling.remainder,
        "spread": fit.scaling.spread,
    }
    if fit.scaling.column_weights is not None:
        arrays["column_weights"] = fit.scaling.column_weights
    if (imputer := fit.imputer) is not None:
        arrays |= {"imputer_centre": imputer.centre, "imputer_scale": imputer.scale, "imputer_basis": imputer.basis}
    if (ranges := fit.settled.ranges) is not None:
        arrays["ranges"] = np.stack([ranges.low, ranges.high, ranges.typical, ranges.percents])
    if (plain := fit.evidence.mean_filled) is not None:
        arrays |= {"mean_filled_eigenvalues": plain.eigenvalues, "mean_filled_variances": plain.variances}
    for number, grouping in enumerate(supplementary.groups.values()):
        arrays |= {
            f"groups{number}_sizes": grouping.sizes,
            f"groups{number}_weights": grouping.weights,
            f"groups{number}_centroids": grouping.centroids,
            f"groups{number}_v_test": grouping.v_test,
            f"groups{number}_eta2": grouping.eta2,
            f"groups{number}_extents": grouping.extents,
        }
    if supplementary.correlations:
        arrays["supplementary"] = np.array(list(supplementary.correlations.values()))
    return arrays


def _fit(saved: schema.Document, arrays: Arrays) -> FittedState:
    recipe, width = _recipe(saved), saved.n_columns
    layout = saved.layout.layout(recipe)
    decomposition, imputer = _decomposition(saved, arrays, layout.category_counts), None
    if saved.imputer_rank is not None:
        imputer = Imputer(
            centre=arrays.get("imputer_centre", width),
            scale=arrays.get("imputer_scale", width),
            basis=arrays.get("imputer_basis", width, saved.imputer_rank),
        )
    request = SolverOptions(
        count=None if saved.target_share else saved.n_components,
        share=saved.target_share,
        center=saved.centered,
        scale=decomposition.scaling.scaled,
        ddof=saved.ddof,
        memory=memory_limit(None),
        categories=decomposition.scaling.categories,
        column_weights=decomposition.scaling.column_weights,
    )
    robust, notes = saved.robust, tuple(map(_note, saved.notes))
    robust_result = None if robust is None else RobustResult(robust.set_aside, robust.n_components, robust.weighted)
    options = saved.options | dict.fromkeys(saved.not_saved, NotSaved())
    reading = saved.reading.options()
    evidence = _evidence(saved.evidence, arrays, width)
    tested = saved.evidence.n_significant is not None
    return FittedState(
        recipe,
        layout,
        decomposition,
        request,
        saved.whiten,
        imputer,
        notes,
        robust_result=robust_result,
        reading=reading,
        options=options,
        count_given=saved.count_given,
        matrix=None if saved.matrix is None else GivenMatrix(saved.matrix.kind, saved.matrix.counted),
        later_settled=_settled(saved.settled, arrays, recipe, layout.maturities is not None).itself,
        later_evidence=evidence.itself if tested else partial(tested_on_held, evidence, decomposition),
    )


def _settled(saved: schema.Settled, arrays: Arrays, recipe: Recipe, one_unit: bool) -> Settled:
    habits = Habits(saved.decimal, saved.separator, saved.date_order, saved.utc_offset, saved.interval)
    if saved.n_ranges is None:
        return Settled(habits, None, saved.levels)
    low, high, typical, percents = arrays.get("ranges", 4, len(recipe.roles.columns), finite=False)
    if not np.isin(percents, (0, 1, 100)).all():
        raise ValueError("the ranges are not valid")
    return Settled(habits, ColumnRanges(low, high, typical, percents, one_unit), saved.levels)


def _evidence(saved: schema.Evidence, arrays: Arrays, width: int) -> Evidence:
    mean_filled = None
    if saved.n_mean_filled is not None:
        values = arrays.get("mean_filled_eigenvalues", saved.n_mean_filled)
        mean_filled = MeanFilled(values, arrays.get("mean_filled_variances", width))
    return Evidence(
        rows=RowSpectrum(np.array(saved.row_sizes), np.array(saved.row_counts)),
        n_significant=saved.n_significant or 0,
        at_least=saved.at_least,
        autocorrelation=saved.autocorrelation,
        n_subjects=saved.n_subjects,
        intraclass=saved.intraclass,
        mean_filled=mean_filled,
    )


def _decomposition(saved: schema.Document, arrays: Arrays, categories: tuple[int, ...]) -> Decomposition:
    width = saved.n_columns
    centre, remainder, spread = (arrays.get(name, width) for name in ("mean", "mean_remainder", "spread"))
    values = arrays.get("eigenvalues", saved.n_held)
    if (values < 0).any() or not values[: saved.rank].all() or (spread < 0).any() or not spread.any():
        raise ValueError("the eigenvalues or spreads are not valid")
    weights = arrays.get("column_weights", width) if saved.weighted_columns else None
    if weights is not None and (weights <= 0).any():
        raise ValueError("the weights of the columns are not valid")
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
        column_weights=weights,
    )
    return Decomposition(
        scaling,
        values,
        vectors=arrays.get("directions", width, saved.n_held),
        kept=saved.n_components,
        rank=saved.rank,
        next_eigenvalue=saved.next_eigenvalue,
        solver=saved.solver.name,
        error=saved.solver.error_estimate,
    )


def _recipe(saved: schema.Document) -> Recipe:
    recipe = Recipe(tuple(record.step() for record in saved.steps))
    if len(recipe.columns) != saved.n_columns:
        raise ValueError("the steps do not give the columns that were fitted")
    coding = recipe.find(Categories)
    if recipe.roles.categorical != (() if coding is None else coding.columns):
        raise ValueError("the categories do not match the columns")
    return recipe


def _diagnostics(document: schema.Document, arrays: Arrays) -> Stored:
    saved, kept = document.diagnostics, document.n_components
    groups: dict[Any, Grouping] = {}
    for number, group in enumerate(saved.groups):
        count = len(group.levels)
        groups[group.name] = Grouping(
            list(group.levels),
            sizes=arrays.get(f"groups{number}_sizes", count),
            weights=arrays.get(f"groups{number}_weights", count),
            centroids=arrays.get(f"groups{number}_centroids", count, kept, finite=False),
            v_test=arrays.get(f"groups{number}_v_test", count, kept, finite=False),
            eta2=arrays.get(f"groups{number}_eta2", kept, finite=False),
            within=np.array(group.within, float).reshape(kept),
            extents=arrays.get(f"groups{number}_extents", 3, count, kept, finite=False),
        )
    names = saved.supplementary
    correlations = arrays.get("supplementary", len(names), kept, finite=False) if names else ()
    weights: dict[Any, float] = dict(zip(names, saved.supplementary_weights, strict=True))
    cautions = tuple(map(_note, saved.cautions))
    dependence: dict[Any, Dependence] = {
        each.name: Dependence(
            np.array(each.design_effects).reshape(kept),
            None if each.p_values is None else np.array(each.p_values, float).reshape(kept),
            each.spare_subjects,
        )
        for each in saved.dependence
    }
    return Stored(
        Supplementary(
            groups, dict(zip(names, correlations, strict=True)), weights, saved.effective_share, cautions, dependence
        ),
        new_row_law=None if saved.residual_law is None else ResidualLaw(*saved.residual_law, saved.restored),
        screening=Screening(
            None if saved.outliers is None else _note(saved.outliers),
            tuple(map(_note, saved.dominance)),
        ),
        span=saved.span,
        heavy_tails=saved.heavy_tails,
        autocorrelation=saved.autocorrelation,
        row_checksums=tuple(saved.row_checksums),
        lost=tuple(part for part, name in _LOSABLE.items() if name in saved.lost),
    )


def _saved_note(note: Note) -> schema.Note:
    wording = wording_of(note)
    return schema.Note(
        note.code,
        in_keywords(note),
        None if wording is None else Wording(**_saved_value(wording)),
        _plain(note.options),
    )


def _saved_value(value: Any) -> Any:
    if isinstance(value, Message):
        return {"template": value.template, "values": {name: _saved_value(part) for name, part in value.values.items()}}
    if isinstance(value, dict):
        return {"options": _plain(value)}
    return [_saved_value(item) for item in value] if isinstance(value, list) else label(value)


def _note(saved: schema.Note) -> Note:
    wording = None if saved.wording is None else _value(msgspec.to_builtins(saved.wording))
    return worded_note(saved.code, saved.message, wording, saved.options)


def _value(saved: Any) -> Any:
    if isinstance(saved, dict) and "options" in saved:
        return saved["options"]
    if isinstance(saved, dict):
        return Message(saved["template"], **{name: _value(part) for name, part in saved["values"].items()})
    return [_value(item) for item in saved] if isinstance(saved, list) else saved


def _saved_options(fit: FittedState) -> dict[str, Any]:
    """With None for what the file is not to hold: rows of data, other models, and places on this machine."""
    n_groups = len(fit.recipe.roles.groups)

    def is_kept(name: str, value: Any) -> bool:
        if name == "annotations" or (name == "column_names" and isinstance(value, str | os.PathLike)):
            return isinstance(value, str | os.PathLike) and not Path(value).is_absolute()
        if name == "column_weights":
            return isinstance(value, dict | list | tuple | str | int | float)
        by_row = is_by_row(value) and (
            name in ("weights", "subject") or (name == "groups" and len(as_list(value)) > n_groups)
        )
        return name != "align_to" and not by_row and not isinstance(value, NotSaved)

    return {name: _plain(value) if is_kept(name, value) else None for name, value in fit.options.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    return list(map(_plain, as_list(value))) if is_by_row(value) else label(value)
