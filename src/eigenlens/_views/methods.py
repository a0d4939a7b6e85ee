"""A methods paragraph to paste into a paper."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._model.model import Model, state_of
from eigenlens._model.recipe import WEIGHT
from eigenlens._model.state import State
from eigenlens._text.messages import Message
from eigenlens._views.captions import sentences
from eigenlens._views.terms import basis_name, variance_name

_MOST_LISTED_SHARES = 6
_SOLVERS = {
    "covariance": "Components were obtained by eigendecomposition of the {matrix} matrix.",
    "gram": (
        "Components were obtained by eigendecomposition of the matrix of inner products between rows, which has the"
        " eigenvalues of the {matrix} matrix."
    ),
    "lanczos": "Components were obtained by block Lanczos iteration on the {matrix} matrix.",
}
# By whether the columns were centred, and whether they were scaled.
_TREATMENTS = {
    (True, True): "Variables were centred and scaled to unit variance (divisor {divisor}).",
    (True, False): "Variables were centred but not scaled (divisor {divisor}).",
    (False, True): "Variables were not centred, but were scaled to unit root mean square (divisor {divisor}).",
    (False, False): "Variables were not centred or scaled (divisor {divisor}).",
}
_CONVENTIONS = Message(
    "Loadings are eigenvectors multiplied by the square root of their eigenvalue. The sign of each component is"
    " arbitrary."
)


def methods_paragraph(model: Model, version: str) -> Message:
    state = state_of(model)
    return sentences(
        _size(state, version), *_preparation(state), _treatment(state), _solver(state), _retained(state), _CONVENTIONS
    )


def _size(state: State, version: str) -> Message:
    counts = {"rows": state.fitted.scaling.n_rows, "columns": len(state.recipe.columns)}
    if state.recipe.image_shape:
        size = Message("{rows:# image|# images} of {columns:# pixel value|# pixel values}", **counts)
    else:
        size = Message("{rows:# observation|# observations} of {columns:# variable|# variables}", **counts)
    return Message(
        "Principal component analysis was performed on {size} with eigenlens {version}.", size=size, version=version
    )


def _preparation(state: State) -> Iterator[Message]:
    codes = {note.code for note in state.notes}
    if "sparse_columns" in codes:
        yield Message("Variables with more than half of their values missing were excluded.")
    if "dropped_rows" in codes:
        yield Message("Observations with missing values were excluded.")
    if state.recipe.changes:
        yield Message("The analysis used {basis} between consecutive observations.", basis=basis_name(state))
    if state.fitted_imputer is not None:
        yield Message(
            "Missing values were imputed by regularised iterative PCA of rank {rank} (Josse and Husson, 2012).",
            rank=state.fitted_imputer.basis.shape[1],
        )
    if WEIGHT in state.rows(fill=False).head.others:
        yield Message("Observations were weighted.")


def _treatment(state: State) -> Message:
    divisor = Message("n − {ddof:g}", ddof=state.request.ddof) if state.request.ddof else Message("n")
    return Message(_TREATMENTS[state.request.center, state.fitted.scaling.scaled], divisor=divisor)


def _solver(state: State) -> Message:
    if not state.request.center:
        matrix = Message("second-moment")
    elif state.fitted.scaling.scaled:
        matrix = Message("correlation")
    else:
        matrix = Message("covariance")
    return Message(_SOLVERS[state.fitted.solver], matrix=matrix)


def _retained(state: State) -> Message:
    kept, target = state.kept, state.request.share
    choice = Message("{kept:# component|# components}", kept=kept)
    if target is not None:
        choice = Message("{choice}, the fewest to reach {target:exact percent}", choice=choice, target=target)
        if state.request.fewest > 1:
            choice = Message("{choice} with a minimum of two", choice=choice)
    shares = state.shares[:kept]
    amount = Message("{share:percent} of the {variance}", share=shares.sum(), variance=variance_name(state))
    if 1 < kept <= _MOST_LISTED_SHARES:
        amount = Message("{amount} ({shares:percent list})", amount=amount, shares=shares.tolist())
    return Message(
        "We retained {choice}; {kept:it accounts|they account} for {amount}.", choice=choice, kept=kept, amount=amount
    )
