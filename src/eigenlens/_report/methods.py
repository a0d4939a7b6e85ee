"""A methods paragraph to paste into a paper."""

from eigenlens import __version__
from eigenlens._model.recipe import WEIGHT
from eigenlens._model.state import State
from eigenlens._text.wording import agreeing, counted, listed, percent

_SOLVERS = {
    "covariance": "eigendecomposition of the {matrix} matrix",
    "gram": (
        "eigendecomposition of the matrix of inner products between rows, which has the eigenvalues of the {matrix}"
        " matrix"
    ),
    "lanczos": "block Lanczos iteration on the {matrix} matrix",
}


def methods_paragraph(state: State) -> str:
    recipe, scaling, kept, codes = state.recipe, state.fitted.scaling, state.kept, {note.code for note in state.notes}
    unit, variable = ("image", "pixel value") if recipe.image_shape else ("observation", "variable")
    said = [
        f"Principal component analysis was performed on {counted(scaling.n_rows, unit)} of"
        f" {counted(len(recipe.columns), variable)} with eigenlens {__version__}."
    ]
    if "sparse_columns" in codes:
        said.append("Variables with more than half of their values missing were excluded.")
    if "dropped_rows" in codes:
        said.append("Observations with missing values were excluded.")
    if recipe.changes:
        said.append(f"The analysis used {recipe.basis} between consecutive observations.")
    if state.fitted_imputer is not None:
        said.append(
            f"Missing values were imputed by regularised iterative PCA of rank {state.fitted_imputer.basis.shape[1]}"
            " (Josse and Husson, 2012)."
        )
    if WEIGHT in state.rows(fill=False).head.others:
        said.append("Observations were weighted.")
    divisor = "n" if not state.request.ddof else f"n − {state.request.ddof:g}"
    if state.request.center:
        said.append(
            f"Variables were centred {'and scaled to unit variance' if scaling.scaled else 'but not scaled'} (divisor"
            f" {divisor})."
        )
    else:
        said.append(
            "Variables were not"
            f" centred{', but were scaled to unit root mean square' if scaling.scaled else ' or scaled'} (divisor"
            f" {divisor})."
        )
    matrix = "second-moment" if not state.request.center else "correlation" if scaling.scaled else "covariance"
    said.append(f"Components were obtained by {_SOLVERS[state.fitted.solver].format(matrix=matrix)}.")
    rule = ""
    if state.request.share is not None:
        rule = f", the fewest to reach {100 * state.request.share:g} %" + (
            " with a minimum of two" if state.request.fewest > 1 else ""
        )
    parts = f" ({listed([percent(share) for share in state.shares[:kept]])})" if 1 < kept <= 6 else ""
    said.append(
        f"We retained {counted(kept, 'component')}{rule}; {agreeing(kept, 'it accounts', 'they account')} for"
        f" {percent(state.shares[:kept].sum())} of the {state.variance_name}{parts}."
    )
    said.append(
        "Loadings are eigenvectors multiplied by the square root of their eigenvalue. The sign of each component is"
        " arbitrary."
    )
    return " ".join(said)
