"""How many components to keep."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens._analysis.components.choose_by_task import TaskRule, task_rules
from eigenlens._analysis.components.resampling import folds_of
from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks
from eigenlens._core.chance.component_tests import horn_count, independent_variances, kaiser_count
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.limits.t2_and_q import spectrum
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.minka import minka_rank
from eigenlens._model.evidence import effective_rows_remark
from eigenlens._model.model import Model, has_fitted_rows, rows_for_covariances, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.maturities import SHAPE_NAMES
from eigenlens._prepare.rows.sampling import sample, seeded
from eigenlens._text.messages import Message

_FOLDS = 7
_SAMPLED_CELLS = 4_000_000
_MOST_CROSS_VALIDATED = 100
RULE_NAMES = {
    name.template: name
    for name in (
        Message("parallel analysis"),
        Message("cross-validation"),
        Message("prediction"),
        Message("neighbours"),
    )
}
_PURPOSES = {
    "80 %": "A compact picture: the fewest components that keep 80 % of the {variance}.",
    "90 %": "The usual compromise: the fewest that keep 90 % of the {variance}.",
    "95 %": "Compression with little loss: the fewest that keep 95 % of the {variance}.",
    "Kaiser": "A quick screen: components that hold more variance than the average column.",
    "parallel analysis": "A strict test for structure: components larger than unrelated columns would give.",
    "cross-validation": "Prediction and filling gaps: the count that best predicts left-out cells.",
    "Minka": "Signal against equal noise in every column: the count of greatest Bayesian evidence.",
}


def choose_components(
    model: Model, *, predict: Hashable | None = None, recall: float | None = None, seed: int = 0
) -> pd.DataFrame:
    """`n_components` by each common rule, with the rule's `purpose`.

    `.attrs["notes"]` explains why the rules disagree, and names any rule that is undefined here.
    `.attrs["curves"]` holds, for each of the two rules below, its measure by the number of components.

    Args:
        predict: A supplementary or group column. It adds the rule "prediction", by the cross-validated error.
        recall: A share, such as 0.9. It adds the rule "neighbours", by how many of a row's nearest the scores keep.
    """
    return with_task_rules(_general_rules(model, seed), task_rules(model, predict, recall, seed))


def with_task_rules(general: pd.DataFrame, tasks: Sequence[TaskRule]) -> pd.DataFrame:
    frame = general.copy()
    for task in tasks:
        if task.count is not None:
            frame.loc[task.name] = [task.count, str(task.purpose)]
    apart = [str(Message("The other rules know nothing of the task."))] if tasks else []
    with_notes(frame, [*(task.finding for task in tasks), *apart, *general.attrs["notes"]])
    frame.attrs["curves"] = {task.name: task.curve for task in tasks}
    return frame


def _general_rules(model: Model, seed: int) -> pd.DataFrame:
    fit, rng = state_of(model), seeded(seed)
    fitted, notes = fit.decomposition, []
    values, n_rows, width = spectrum(fitted, fit.request.center), round(fitted.scaling.count), len(fitted.vectors)
    most_rows = 20_000 if width <= 200 else int(np.clip(_SAMPLED_CELLS // width, 200, 1000))
    rows = some = None
    if has_fitted_rows(model) or values is None:
        every = rows_for_covariances(model)
        some = sample(every, most_rows).by_date()
        rows = fit.scaling.standardise(some.values) * np.sqrt(every.weights_of(some))[:, None]
    if values is None:
        assert rows is not None
        n_rows = round(n_rows * len(rows) / fitted.scaling.n_rows)
        values = np.linalg.eigvalsh(rows @ rows.T)[::-1].clip(0) / (n_rows - fit.request.ddof)
    if rows is not None and len(rows) < fitted.scaling.n_rows:
        notes.append(Message("Rules that need the rows used a sample of {rows:count}.", rows=len(rows)))
    variances = independent_variances(fitted.scaling, fitted.scaling.variances)
    values = values[: len(variances)]
    rank = fitted.rank if len(fitted.values) >= len(values) else int(np.count_nonzero(values > 1e-13 * values[0]))

    counts = {f"{share} %": SolverOptions(share=share / 100).kept(values, values.sum(), rank) for share in (80, 90, 95)}
    counts["Kaiser"] = kaiser_count(values, variances)
    if fit.n_rows is None:
        return _table(
            counts, fit, [Message("The other rules need the number of rows behind the matrix, as `n_observations`.")]
        )
    worth, plain = fit.evidence.rows, fit.evidence.mean_filled
    if thinned := round(fitted.scaling.count) > n_rows:
        worth = RowSpectrum.equal(min(n_rows - 1, worth.freedom))
    if plain is None or thinned:
        counts["parallel analysis"] = horn_count(values, variances, worth, rng)
    else:
        own = independent_variances(fitted.scaling, plain.variances)
        counts["parallel analysis"] = horn_count(plain.eigenvalues, own, worth, rng)
        notes.append(Message("Parallel analysis puts each gap at its column's mean, since estimates add correlation."))
    notes += filter(None, [effective_rows_remark(fit.evidence, fitted.scaling.count)])
    if fit.layout.categories:
        notes.append(Message("Cross-validation is left out, since one category's cell follows from the others'."))
    elif fit.matrix is not None:
        notes.append(Message("Cross-validation is left out, since a matrix has no rows."))
    elif rows is None or some is None or len(rows) < 5 or len(variances) < 2:
        notes.append(
            Message(
                "Cross-validation is left out: it needs at least 5 rows and 2 columns, and a loaded model holds no"
                " rows."
            )
        )
    else:
        counts["cross-validation"] = _cross_validated(rows, fit, folds_of(model, some, _FOLDS, rng))
        if counts["cross-validation"] == _MOST_CROSS_VALIDATED:
            template = "Cross-validation was still improving at {most}, the most that it tries."
            notes.append(Message(template, most=_MOST_CROSS_VALIDATED))
    if n_rows > len(variances) == len(values):
        counts["Minka"] = minka_rank(values, max(fit.evidence.rows.freedom + fit.request.center, 2.0), rank)
    else:
        notes.append(Message("Minka's rule is left out: it needs every eigenvalue, from more rows than columns."))

    return _table(counts, fit, notes)


def _table(counts: dict[str, int], fit: FittedState, notes: list[Message]) -> pd.DataFrame:
    purposes = [str(Message(_PURPOSES[rule], variance=fit.variance_name)) for rule in counts]
    frame = pd.DataFrame(
        {"n_components": list(counts.values()), "purpose": purposes}, pd.Index(list(counts), name="rule")
    )
    with_notes(frame, [*_disagreements(counts, fit), *notes])
    return frame


def _cross_validated(rows: Array, fit: FittedState, folds: Array) -> int:
    """Each cell of a left-out row is predicted from the row's other cells (Bro, Kjeldahl, Smilde and Kiers, 2008)."""
    most = max(
        1,
        min(
            int(np.count_nonzero(fit.scaling.spread)) - 1,
            len(rows) - int(np.bincount(folds).max()) - 2,
            _MOST_CROSS_VALIDATED,
        ),
    )
    errors = np.zeros(most + 1)
    request = replace(fit.request, count=most, share=None, scale=False, column_weights=None)  # the rows have had both
    for fold in np.unique(folds):
        refit = solve(Blocks.of(rows[folds != fold]), request)
        left, leverage = rows[folds == fold] - refit.scaling.centre, np.zeros(rows.shape[1])
        errors[0] += (left**2).sum()
        for k, direction in enumerate(refit.vectors[:, :most].T, 1):
            left -= np.outer(left @ direction, direction)
            leverage += direction**2
            errors[k] += (left**2).sum(axis=0) @ np.maximum(1 - leverage, 1e-12) ** -2.0
    return int(np.argmax(errors <= errors.min() + 1e-12 * errors[0]))


def _disagreements(counts: dict[str, int], fit: FittedState) -> list[Message]:
    fewest, most = min(counts.values()), max(counts.values())
    if fewest == most:
        return [Message("Every rule keeps {count:# component|# components}.", count=most)]
    template = "The rules keep from {fewest} to {most} components, because they ask different questions."
    said = [Message(template, fewest=fewest, most=most)]
    if "parallel analysis" not in counts:
        return said
    strict, looser = (
        counts["parallel analysis"],
        [rule for rule in ("Kaiser", "90 %") if counts[rule] > counts["parallel analysis"]],
    )
    if not strict:
        said.append(
            Message(
                "The first component is no larger than unrelated columns would give, so there may be no structure to"
                " find."
            )
        )
    elif looser:
        who = [Message("the 90 % rule") if rule == "90 %" else rule for rule in looser]
        shape = fit.shapes[strict] if strict < len(fit.shapes) else ""
        template = "PC{number}, the {shape}, which a hedge or a risk report needs" if shape else "PC{number}"
        further = Message(template, number=strict + 1, shape=SHAPE_NAMES.get(shape))
        template = (
            "Parallel analysis keeps {strict}, while {who:list} also {who:keeps|keep} {further}. Large first components"
            " leave little variance for the next, so it can be real and still be no larger than chance."
        )
        said.append(Message(template, strict=strict, who=who, further=further))
    if counts.get("Minka", 0) > counts["90 %"]:
        said.append(
            Message("Minka's rule keeps more because it counts whatever differs from equal noise, however small.")
        )
    return said
