"""A methods paragraph to paste into a paper."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from eigenlens._analysis.components.bootstrap import Stability
from eigenlens._analysis.components.rotation import Rotation
from eigenlens._core.robust.robpca import CENTRAL_SHARE, FINAL_ALPHA
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.fit.count_rules import RULES
from eigenlens._model.fit.solver_options import rule_of
from eigenlens._model.model import Model, diagnostics_of, is_weighted, state_of
from eigenlens._model.state import FittedState
from eigenlens._sources.read_options import ReadOptions
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, quoting

_MOST_LISTED_SHARES = 6
_SIZES = {
    "plain": "{rows:# observation|# observations} of {columns:# variable|# variables}",
    "grid": "{rows:# image|# images} of {columns:# pixel value|# pixel values}",
    "field": "{rows:# map|# maps} of {columns:# grid cell|# grid cells}",
}
_METHODS = {
    "plain": "Principal component analysis was performed on {size} with eigenlens {version}.",
    "mixed": "Factor analysis of mixed data (Pagès, 2004) was performed on {size} with eigenlens {version}.",
    "categories": "Multiple correspondence analysis was performed on {size} with eigenlens {version}.",
}
_SOLVERS = {
    "covariance": "Components were obtained by eigendecomposition of the {matrix} matrix.",
    "gram": (
        "Components were obtained by eigendecomposition of the matrix of inner products between rows, which has the"
        " eigenvalues of the {matrix} matrix."
    ),
    "lanczos": "Components were obtained by block Lanczos iteration on the {matrix} matrix.",
}
# By whether the columns were centred, and how they were scaled.
_TREATMENTS = {
    (True, "pareto"): (
        "Variables were centred and Pareto-scaled, that is, divided by the square root of their standard deviation"
        " (divisor {divisor})."
    ),
    (True, "standard"): "Variables were centred and scaled to unit variance (divisor {divisor}).",
    (True, "none"): "Variables were centred but not scaled (divisor {divisor}).",
    (False, "pareto"): (
        "Variables were not centred, but were divided by the square root of their root mean square (divisor {divisor})."
    ),
    (False, "standard"): "Variables were not centred, but were scaled to unit root mean square (divisor {divisor}).",
    (False, "none"): "Variables were not centred or scaled (divisor {divisor}).",
}
_ROTATIONS = {
    "varimax": (
        "The first {count} components were also rotated by varimax with Kaiser normalisation; the rotated components"
        " are named RC1, RC2 and so on."
    ),
    "promax": (
        "The first {count} components were also rotated by promax of power 4, from varimax with Kaiser normalisation;"
        " the rotated components are named RC1, RC2 and so on."
    ),
    "oblimin": (
        "The first {count} components were also rotated by direct oblimin (delta = 0) with Kaiser normalisation; the"
        " rotated components are named RC1, RC2 and so on."
    ),
}
_BELOW_LIMIT = {
    "half": Message("Any value below a detection limit was replaced by half the limit."),
    "limit": Message("Any value below a detection limit was replaced by the limit."),
    "zero": Message("Any value below a detection limit was replaced by zero."),
}
_RESIZING = {
    "stretch": "Images were resized to {size:dimensions} pixels.",
    "crop": "Images were scaled and cropped about their centre to {size:dimensions} pixels.",
    "pad": "Images were scaled and padded with white to {size:dimensions} pixels.",
}
_CONVENTIONS = Message(
    "Loadings are eigenvectors multiplied by the square root of their eigenvalue. The sign of each component is"
    " arbitrary."
)


def methods_paragraph(
    model: Model, version: str, rotation: Rotation | None = None, further: Iterable[Message] = (), screened: bool = True
) -> Message:
    """`further` describes any analyses that were added to the fit. `screened` says that outliers are shown."""
    fit, weighted = state_of(model), is_weighted(model)
    return sentences(
        _size(fit, version),
        _span(diagnostics_of(model).span),
        *_reading(fit.reading),
        *_preparation(fit, weighted),
        _treatment(fit),
        _without_weight(fit),
        _solver(fit),
        _retained(fit),
        _significant(fit, screened),
        Message("Scores were whitened to unit variance.") if fit.whiten else None,
        None if rotation is None else Message(_ROTATIONS[rotation.method], count=len(rotation.variance)),
        *_passive_columns(fit, diagnostics_of(model).supplementary.cautions),
        *further,
        _CONVENTIONS,
    )


def outlier_method(fit: FittedState) -> Message:
    template = (
        "Observations were screened by Hotelling's T² and the squared residual Q, each at alpha = {alpha:g}; those that"
        " were flagged stayed in the fit."
    )
    if fit.robust_result is not None:
        template = (
            "All observations were then screened by Hotelling's T² and the squared residual Q, each at alpha ="
            " {alpha:g}."
        )
    return Message(template, alpha=DEFAULT_ALPHA)


def bootstrap_method(intervals: Stability) -> Message:
    return Message(
        "Sampling error was estimated by the bootstrap, with the shares corrected for bias: {how}",
        how=quoting(intervals.notes[0]),
    )


def _reading(options: ReadOptions) -> Iterator[Message]:
    """What the reader was told that changes a value."""
    if options.missing_values:
        yield Message("Cells that held {codes:alternatives} were taken as missing.", codes=list(options.missing_values))
    if options.multiply not in (None, 1):
        yield Message("The values were multiplied by {factor:.15g}.", factor=options.multiply)
    if options.below_limit:
        yield _BELOW_LIMIT[options.below_limit]
    for scale in options.levels or ():
        yield Message(
            "The ratings {words:full list} were coded from 1 to {count}.", words=list(scale), count=len(scale)
        )
    if options.resize:
        yield Message(_RESIZING[options.resize_by or "stretch"], size=options.resize)


def _without_weight(fit: FittedState) -> Message | None:
    count = int((fit.layout.by_variable(fit.scaling.spread) == 0).sum())
    template = "{count:# variable was|# variables were} constant, or nearly so, and had no weight."
    return Message(template, count=count) if count else None


def _passive_columns(fit: FittedState, cautions: Iterable[Note]) -> Iterator[Message]:
    if groups := list(fit.recipe.roles.groups):
        template = "The scores were compared among the groups of {names:list} by one-way analysis of variance."
        yield Message(template, names=groups)
    if numbers := list(fit.recipe.roles.supplementary):
        template = "{names:list} took no part in the fit, and {names:was|were} correlated with the scores afterwards."
        yield Message(template, names=numbers)
    if groups or numbers:
        yield from (quoting(note) for note in cautions if note.code != "confounded")
        yield Message("The p-values of these tests on the components were adjusted by Holm's method.")


def _size(fit: FittedState, version: str) -> Message:
    kind, counts = fit.layout.kind, {"rows": fit.scaling.n_rows, "columns": len(fit.layout.variables)}
    size = Message(_SIZES[kind if kind in _SIZES else "plain"], **counts)
    if fit.matrix is not None:
        size = Message("{columns:# variable|# variables}", **counts) if fit.n_rows is None else size
        size = Message("the {kind} matrix of {size}", kind=fit.matrix.name, size=size)
    return Message(_METHODS[kind if kind in _METHODS else "plain"], size=size, version=version)


def _span(span: tuple[str, str] | None) -> Message | None:
    return (
        None if span is None else Message("The observations run from {first} to {last}.", first=span[0], last=span[1])
    )


def _preparation(fit: FittedState, weighted: bool) -> Iterator[Message]:
    yield from filter(None, (step.describe() for step in fit.recipe.steps))
    if fit.imputer is not None and not fit.imputer.basis.size:
        yield Message("Missing values were replaced by the mean of their variable.")
    elif fit.imputer is not None:
        yield Message(
            "Missing values were imputed by regularised iterative PCA of rank {rank} (Josse and Husson, 2012).",
            rank=fit.imputer.basis.shape[1],
        )
    if weighted:
        yield Message("Observations were weighted.")
    if fit.robust_result is not None:
        yield Message(
            "Outliers were identified by ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005) with"
            " {components:# component|# components}, starting from the central {share:exact percent} and reweighting at"
            " alpha = {alpha:g}; {count:# observation was|# observations were} set aside.",
            components=fit.robust_result.n_components,
            share=CENTRAL_SHARE,
            alpha=FINAL_ALPHA,
            count=fit.robust_result.set_aside,
        )


def _treatment(fit: FittedState) -> Message | None:
    if fit.matrix is not None:
        return None
    divisor = Message("n − {ddof:g}", ddof=fit.request.ddof) if fit.request.ddof else Message("n")
    if fit.layout.categories:
        template = "Numeric variables were centred and scaled to unit variance (divisor {divisor})."
        return Message(template, divisor=divisor) if fit.layout.n_numeric else None
    codes = {note.code for note in fit.early_notes}
    return sentences(
        Message("Cells that were always missing were excluded.") if "mask" in codes else None,
        Message(_TREATMENTS[fit.request.center, fit.scaling.method], divisor=divisor),
        None
        if fit.scaling.column_weights is None
        else Message("Each was then weighted by the square root of the cosine of its latitude.")
        if "latitude" in codes
        else Message("Each was then multiplied by its weight."),
    )


def _solver(fit: FittedState) -> Message:
    if not fit.request.center:
        matrix = Message("second-moment")
    elif fit.is_of_correlations:
        matrix = Message("correlation")
    else:
        matrix = Message("covariance")
    return Message(_SOLVERS[fit.decomposition.solver], matrix=matrix)


def _significant(fit: FittedState, screened: bool) -> Message | None:
    if fit.n_rows is None:
        return None
    count = fit.evidence.n_significant
    found = Message(
        "Parallel analysis with deflation (after Dobriban and Owen, 2019) found {count} significant at the 5 % level.",
        count=Message("at least {count}", count=count) if fit.evidence.at_least else count,
    )
    judged = Message("Outliers were judged by {count:# component|# components}.", count=fit.screened.kept)
    return sentences(found, judged if screened and fit.matrix is None and fit.screened.kept < fit.kept else None)


def _retained(fit: FittedState) -> Message:
    kept, target = fit.kept, fit.request.share
    choice = Message("{kept:# component|# components}", kept=kept)
    if target is not None:
        choice = Message("{choice}, the fewest to reach {target:exact percent}", choice=choice, target=target)
        if 1 < fit.request.fewest <= kept:
            choice = Message("{choice} with a minimum of two", choice=choice)
    elif rule := rule_of(fit.options.get("n_components")):
        choice = Message("{choice} by {rule}", choice=choice, rule=RULES[rule])
    shares = fit.shares[:kept]
    amount = Message("{share:percent} of the {variance}", share=shares.sum(), variance=fit.variance_name)
    if 1 < kept <= _MOST_LISTED_SHARES:
        amount = Message("{amount} ({shares:percent list})", amount=amount, shares=shares.tolist())
    return Message(
        "We retained {choice}; {kept:it accounts|they account} for {amount}.", choice=choice, kept=kept, amount=amount
    )
