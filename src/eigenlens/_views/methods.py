"""A methods paragraph to paste into a paper."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._model.fitted import Fit
from eigenlens._model.model import Model, diagnostics_of, fit_of, rows_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import sentences

_MOST_LISTED_SHARES = 6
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
_CONVENTIONS = Message(
    "Loadings are eigenvectors multiplied by the square root of their eigenvalue. The sign of each component is"
    " arbitrary."
)


def methods_paragraph(model: Model, version: str) -> Message:
    fit, weighted = fit_of(model), rows_of(model).head.weights is not None
    return sentences(
        _size(fit, version),
        _span(diagnostics_of(model).span),
        *_preparation(fit, weighted),
        _treatment(fit),
        _solver(fit),
        _retained(fit),
        _CONVENTIONS,
    )


def _size(fit: Fit, version: str) -> Message:
    counts = {"rows": fit.scaling.n_rows, "columns": len(fit.columns)}
    if fit.recipe.image_shape:
        size = Message("{rows:# image|# images} of {columns:# pixel value|# pixel values}", **counts)
    else:
        size = Message("{rows:# observation|# observations} of {columns:# variable|# variables}", **counts)
    return Message(
        "Principal component analysis was performed on {size} with eigenlens {version}.", size=size, version=version
    )


def _span(span: tuple[str, str] | None) -> Message | None:
    return (
        None if span is None else Message("The observations run from {first} to {last}.", first=span[0], last=span[1])
    )


def _preparation(fit: Fit, weighted: bool) -> Iterator[Message]:
    yield from filter(None, (step.describe() for step in fit.recipe.steps))
    if fit.imputer is not None:
        yield Message(
            "Missing values were imputed by regularised iterative PCA of rank {rank} (Josse and Husson, 2012).",
            rank=fit.imputer.basis.shape[1],
        )
    if weighted:
        yield Message("Observations were weighted.")


def _treatment(fit: Fit) -> Message:
    divisor = Message("n − {ddof:g}", ddof=fit.request.ddof) if fit.request.ddof else Message("n")
    return Message(_TREATMENTS[fit.request.center, fit.scaling.method], divisor=divisor)


def _solver(fit: Fit) -> Message:
    if not fit.request.center:
        matrix = Message("second-moment")
    elif fit.scaling.standardised:
        matrix = Message("correlation")
    else:
        matrix = Message("covariance")
    return Message(_SOLVERS[fit.decomposition.solver], matrix=matrix)


def _retained(fit: Fit) -> Message:
    kept, target = fit.kept, fit.request.share
    choice = Message("{kept:# component|# components}", kept=kept)
    if target is not None:
        choice = Message("{choice}, the fewest to reach {target:exact percent}", choice=choice, target=target)
        if fit.request.fewest > 1:
            choice = Message("{choice} with a minimum of two", choice=choice)
    shares = fit.shares[:kept]
    amount = Message("{share:percent} of the {variance}", share=shares.sum(), variance=fit.variance_name)
    if 1 < kept <= _MOST_LISTED_SHARES:
        amount = Message("{amount} ({shares:percent list})", amount=amount, shares=shares.tolist())
    return Message(
        "We retained {choice}; {kept:it accounts|they account} for {amount}.", choice=choice, kept=kept, amount=amount
    )
