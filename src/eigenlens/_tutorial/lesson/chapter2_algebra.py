"""The second chapter: the same ideas as matrices, on a table of any width."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import as_doubt, quoting, suggestion
from eigenlens._text.wording import percent, rounded
from eigenlens._tutorial.lesson.structure import Chapter, Topic
from eigenlens._views.components.scree import scree
from eigenlens._views.shared.select_columns import column_labels
from eigenlens._views.shared.terms import component_name
from eigenlens._views.shared.units import scaling_explained
from eigenlens._views.summary.describe_components import by_its_columns, meanings
from eigenlens._views.summary.headline import describe_data, doubts, further_notes

# How many components have their numbers listed, and how many are rebuilt from.
_LISTED, REBUILT = 3, 4
_EXERCISE_SHARE = 0.95
# Beyond so many columns, the lesson's code does not form P.
_WIDEST_MATRIX = 2000
_SOLUTION = f"""variances = np.linalg.svd(Z, compute_uv=False) ** 2
cumulative = variances.cumsum() / variances.sum()
k = (cumulative < {_EXERCISE_SHARE}).sum() + 1
print(k, 100 * cumulative[k - 1])"""
SIMULATED_CURVE = """
    import pandas as pd

    # Simulated yields: a level, a slope and a curvature that wander at random, plus noise.
    names = ["3M", "6M", "1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "20Y", "30Y"]
    t = np.array([0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30]) / 2
    slope = (1 - np.exp(-t)) / t
    rng = np.random.default_rng(7)
    moves = rng.standard_t(8, (750, 3)) * [0.045, 0.05, 0.1]
    moves[:, 1] -= 0.5 * moves[:, 0]
    factors = np.array([4.5, -1.0, 0.5]) + moves.cumsum(axis=0)
    yields = factors @ [np.ones(10), slope, slope - np.exp(-t)] + 0.003 * rng.standard_normal((750, 10))
    curve = pd.DataFrame(yields.round(3), pd.bdate_range("2021-01-04", periods=750), names)
    model = el.fit(curve, 3, changes="diff")
"""


@dataclass(frozen=True)
class _Table:
    model: Model
    source: str  # the Python that makes `model`
    rmse: Array  # with 1, 2, ... components

    @cached_property
    def fit(self) -> FittedState:
        return state_of(self.model)

    @property
    def count(self) -> int:
        """Of the components whose numbers are listed."""
        return min(_LISTED, self.fit.rank)

    @property
    def divisor(self) -> str:
        return f"n - {self.fit.request.ddof:g}" if self.fit.request.ddof else "n"


def _numbers(values: Array) -> str:
    return ", ".join(rounded(value, 4).replace("-", "−") for value in values)


def algebra(model: Model, source: str, rmse: Array, origin: Message) -> Chapter:
    """`origin` says what the table is."""
    table = _Table(model, source, rmse)
    topics = [
        make(table) for make in (_table, _standardising, _decomposition, _scores, _diagonal, _shares, _rebuilding)
    ]
    opening = Message("With more than three columns nothing can be drawn whole, but the algebra stays the same.")
    question = Message(
        "From the shares above: how many components keep {share:exact percent} of the {variance}? And what is the error"
        " if you keep them all?",
        share=_EXERCISE_SHARE,
        variance=table.fit.variance_name,
    )
    return Chapter(
        "algebra",
        Message("The algebra"),
        sentences(opening, origin),
        topics,
        question,
        _answer(scree(model).cumulative),
        _SOLUTION,
    )


def _answer(cumulative: Array) -> Message:
    count = int(np.searchsorted(cumulative, _EXERCISE_SHARE)) + 1
    if count <= len(cumulative):
        found = Message(
            "It takes {count}, which {count:keeps|keep} {share:percent}.", count=count, share=cumulative[count - 1]
        )
    else:
        template = "It takes more than the {count} that are shown, which {count:keeps|keep} {share:percent}."
        found = Message(template, count=len(cumulative), share=cumulative[-1])
    return sentences(found, Message("With all of them there is no error, since the data has then only been turned."))


def _table(table: _Table) -> Topic:
    fit = table.fit
    text = [
        sentences(
            Message(
                "Call the table X. It has n rows and p columns, so each row is a point in p dimensions. Look at the"
                " columns two at a time: wherever the cloud is narrow, one column nearly repeats the other, and PCA"
                " has something to condense."
            ),
            describe_data(table.model, treatment=False),
        ),
        *(sentences(as_doubt(note), suggestion(note)) for note in doubts(table.model)),
    ]
    if notes := [note for note in further_notes(table.model) if note.code != "dominant_column"]:
        text.append(sentences(*map(quoting, notes)))
    numbers = [(Message("rows, n"), str(fit.scaling.n_rows)), (Message("columns, p"), str(len(fit.columns)))]
    code = f"{table.source}\nX = model.prepared().to_numpy()\nn, p = X.shape\nprint(n, p)"
    return Topic(
        "table",
        Message("The table"),
        text,
        [r"X = (x_{ij}), \quad i = 1 \ldots n, \quad j = 1 \ldots p"],
        numbers,
        code,
    )


def _standardising(table: _Table) -> Topic:
    fit, spread = table.fit, table.fit.scaling.spread
    widest, narrowest = int(spread.argmax()), int(np.where(spread > 0, spread, np.inf).argmin())
    names = column_labels(fit, [narrowest, widest])
    text = [
        Message(
            "PCA seeks variance, so a column with large numbers would win by its unit alone. Standardising subtracts"
            " each column's mean and divides by its standard deviation. Do it when the units differ, or when the"
            " deviations differ for a reason that does not interest you. Beware that one outlier can inflate a"
            " deviation."
        ),
        sentences(
            scaling_explained(fit),
            Message("The result is Z. D is the diagonal matrix of what each column was divided by."),
            None if spread.all() else Message("A constant column has nothing to divide by. It is all zeros in Z."),
            *(quoting(note) for note in table.model.notes if note.code == "dominant_column"),
        ),
    ]
    numbers = [
        (Message("the smallest spread above zero, of {column}", column=names[0]), _numbers(spread[[narrowest]])),
        (Message("the largest spread, of {column}", column=names[1]), _numbers(spread[[widest]])),
    ]
    code = f"""
        mean, D = model.mean.to_numpy(), model.scale.to_numpy()
        Z = (X - mean) / D
        spreads = np.sqrt(((X - mean) ** 2).sum(axis=0) / ({table.divisor}))
        print(spreads[[{narrowest}, {widest}]])
        el.plots.spread(model)
    """
    return Topic(
        "standardising", Message("Whether to standardise"), text, [r"Z = (X - \mu^{T})\,D^{-1}"], numbers, code
    )


def _decomposition(table: _Table) -> Topic:
    fit = table.fit
    if fit.scaling.standardised:
        what = Message(
            "P is the covariance matrix of Z. Since the columns were standardised, it is also the correlation matrix"
            " of X."
        )
    else:
        what = Message(
            "P is the covariance matrix of Z. It would be the correlation matrix of X if the columns had been"
            " standardised."
        )
    text = [
        what,
        Message(
            "P is symmetric, so it splits into eigenvectors V, at right angles to each other, and eigenvalues Λ, from"
            " the largest down. Each component adds one layer to P, and the first layer holds the most."
        ),
    ]
    if len(fit.columns) <= _WIDEST_MATRIX:
        code = f"P = Z.T @ Z / ({table.divisor})\nprint(np.linalg.eigvalsh(P)[::-1][:{table.count}])"
    else:
        code = "# P would be huge. The singular values of Z give the same eigenvalues.\n"
        code += f"print(np.linalg.svd(Z, compute_uv=False)[:{table.count}] ** 2 / ({table.divisor}))"
    formulas = [
        rf"P = \frac{{Z^{{T}} Z}}{{{table.divisor}}}",
        r"P = V \Lambda V^{T} = \lambda_1 \mathbf{v}_1 \mathbf{v}_1^{T}"
        r" + \lambda_2 \mathbf{v}_2 \mathbf{v}_2^{T} + \cdots",
    ]
    numbers = [(Message("the first eigenvalues"), _numbers(fit.eigenvalues[: table.count]))]
    return Topic(
        "decomposition",
        Message("The decomposition"),
        text,
        formulas,
        numbers,
        f'{code}\nel.plots.equation(model, view="decomposition")',
    )


def _scores(table: _Table) -> Topic:
    fit, (first,) = table.fit, meanings(table.model, 1)
    at = int(np.abs(fit.directions[:, 0]).argmax())
    (name,) = column_labels(fit, [at])
    text = [
        Message(
            "Loadings describe columns, and scores describe rows. A column of V is the recipe for one component."
            " Multiplied by the root of its eigenvalue it gives the loadings, which also show the component's size."
            " Many books call V itself the loadings, so check which is meant."
        ),
        Message(
            "Applying the recipes to the rows gives the scores Y. The sign of a whole component is arbitrary, and"
            " programs differ in it. Here {component} reads: {meaning}.",
            component=first.name,
            meaning=by_its_columns(fit, 0, first.high, first.low),
        ),
    ]
    numbers = [
        (Message("the weight of {column} in PC1", column=name), _numbers(fit.directions[at, :1])),
        (Message("its loading"), _numbers(fit.loadings[at, :1])),
    ]
    code = f"""
        V = model.directions.to_numpy()
        Y = Z @ V
        print(V[{at}, 0], model.loadings.iloc[{at}, 0])
        el.plots.loadings(model)
    """
    formulas = [r"\mathbf{l}_k = \mathbf{v}_k \sqrt{\lambda_k}, \quad Y = ZV"]
    return Topic("scores", Message("Loadings and scores"), text, formulas, numbers, code)


def _diagonal(table: _Table) -> Topic:
    count = min(table.count, table.fit.kept)
    text = [
        Message(
            "Now do to Y what was done to Z. Off the diagonal everything is zero, just as the covariance vanished in"
            " the plane. On the diagonal stand the eigenvalues: each is the variance of one component's scores."
        )
    ]
    formula = rf"\frac{{Y^{{T}} Y}}{{{table.divisor}}} = V^{{T}} P V = \Lambda"
    code = f"""
        diagonal = Y.T @ Y / ({table.divisor})
        print(diagonal[:{count}, :{count}].round(12))
    """
    numbers = [(Message("the diagonal begins"), _numbers(table.fit.eigenvalues[:count]))]
    return Topic("diagonal", Message("The scores are uncorrelated"), text, [formula], numbers, code)


def _shares(table: _Table) -> Topic:
    fit = table.fit
    text = [
        Message(
            "Turning a cloud does not change its total variance, so the eigenvalues add up to the diagonal of P. An"
            " eigenvalue over that total is its component's share. It is usual to keep components until the shares"
            " reach 80 or 90 %, but the right number depends on what they are for."
        )
    ]
    numbers = [(Message("the total"), _numbers(np.array([fit.decomposition.total])))]
    numbers += [
        (Message("the share up to {component}", component=component_name(k)), percent(share, 3))
        for k, share in enumerate(fit.shares.cumsum()[: table.count])
    ]
    code = f"""
        total = (Z**2).sum() / ({table.divisor})
        print(total, 100 * model.variance["eigenvalue"].to_numpy()[:{table.count}].cumsum() / total)
        el.plots.scree(model)
    """
    formula = (
        r"\frac{\lambda_1 + \cdots + \lambda_k}{\lambda_1 + \cdots + \lambda_p},"
        r" \quad \sum_j \lambda_j = \mathrm{trace}(P)"
    )
    return Topic("shares", Message("Shares of the variance"), text, [formula], numbers, code)


def _rebuilding(table: _Table) -> Topic:
    rmse = table.rmse
    text = [
        Message(
            "To go back, undo each move in turn. A row was shifted, scaled and projected onto k components; now scale"
            " it back and shift it back. Only the projection loses anything."
        ),
        Message(
            "With one component every rebuilt row lies on one line, so each pair of rebuilt columns is a straight"
            " line too. Each further component gives back some of what was lost."
        ),
        Message(
            "The root mean squared error, or RMSE, says how much is still lost. Square each cell's error, take the"
            " mean, and then the root."
        ),
    ]
    numbers = [
        (Message("RMSE with {count:# component|# components}", count=count), _numbers(np.array([error])))
        for count, error in enumerate(rmse, 1)
    ]
    code = f"""
        # One component by hand, and then any number by the model.
        rebuilt = np.outer(Y[:, 0], V[:, 0]) * D + mean
        print(np.sqrt(((X - rebuilt) ** 2).mean()))
        for k in range(2, {len(rmse) + 1}):
            errors = np.asarray(model.residuals(n_components=k, standardized=True)) * D
            print(np.sqrt((errors**2).mean()))
        el.plots.reconstruction(model, 1)
    """
    formula = r"\hat{X} = Z V_k V_k^{T} D + \mu^{T}"
    return Topic("rebuilding", Message("Reconstruction"), text, [formula], numbers, code)
