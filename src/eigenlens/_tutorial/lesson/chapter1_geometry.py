"""The first chapter: PCA on twenty points in a plane, where all of it can be seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.model import Model
from eigenlens._text.messages import Message
from eigenlens._tutorial.lesson.structure import Chapter, Topic
from eigenlens._views.scenes.shapes import fixed
from eigenlens._views.scenes.two_columns import Pair, rotation

_DOUBLED = "el.fit(points * [1, 2], scale=False)"


@dataclass(frozen=True)
class Line:
    """Through the centre of some points."""

    degrees: float
    squared_error: float
    distance_sum: float

    @classmethod
    def at(cls, points: Array, angle: float) -> Line:
        errors = points @ rotation(angle)[:, 1]
        return cls(float(np.degrees(angle)), float(errors @ errors), float(np.abs(errors).sum()))


def centred_pair(model: Model) -> Pair:
    return Pair(model.prepared(standardized=True).to_numpy())


def nearest_line(pair: Pair) -> Line:
    """That of the least sum of distances, which always passes through one of the points."""
    angles = np.arctan2(pair.points[:, 1], pair.points[:, 0]) % np.pi
    return min((Line.at(pair.points, angle) for angle in angles), key=lambda line: line.distance_sum)


def _numbers(values: Array) -> str:
    return ", ".join(map(fixed, values))


def geometry(model: Model) -> Chapter:
    pair = centred_pair(model)
    topics = [make(pair) for make in (_basis, _projection, _error, _squares, _covariance, _decorrelation, _map)]
    doubled = Pair(pair.points * [1, 2])
    return Chapter(
        "geometry",
        Message("The geometry"),
        Message(
            "Here are twenty simulated samples, each with two measurements, x and y. Suppose that you may keep only one"
            " number for each sample. Which number loses least? PCA answers that, and with two columns you can watch it"
            " do so."
        ),
        topics,
        Message(
            "Someone doubles every y, as a change of unit might. Does PC1 keep its direction? Guess, then run"
            " {code} and look at its directions.",
            code=_DOUBLED,
        ),
        Message(
            "No. It turns from {before}° to {after}°, towards y, because y now has four times the variance. PCA knows"
            " nothing of units, which is why the next part begins by asking whether to standardise.",
            before=fixed(np.degrees(pair.angle)),
            after=fixed(np.degrees(doubled.angle)),
        ),
        f'x, y = {_DOUBLED}.directions["PC1"]\nprint(np.degrees(np.arctan2(y, x)))',
    )


def _basis(pair: Pair) -> Topic:
    text = [
        Message(
            "Draw each sample as a point, and move the cloud so that its mean is at the origin. That is called"
            " centring. A point's two numbers say how many steps to take along two arrows of length 1. The two arrows"
            " are a basis, and the numbers are coordinates."
        ),
        Message(
            "Nothing forces the arrows to run along x and y. Another basis gives the same point other coordinates,"
            " and PCA is a way to choose the basis."
        ),
    ]
    numbers = [
        (Message("the first point, along x and y"), _numbers(pair.points[0])),
        (Message("the same point, along PC1 and PC2"), _numbers(pair.points[0] @ pair.directions)),
    ]
    code = """
        import numpy as np
        import eigenlens as el

        rng = np.random.RandomState(1)
        points = (rng.rand(2, 2) @ rng.normal(scale=5, size=(2, 20))).T
        plane = el.fit(points, scale=False)
        X = points - points.mean(axis=0)
        V = plane.directions.to_numpy()  # its columns are PC1 and PC2
        print(X[0], X[0] @ V)
    """
    formula = r"\mathbf{p} = x\,\mathbf{e}_1 + y\,\mathbf{e}_2 = s_1\,\mathbf{v}_1 + s_2\,\mathbf{v}_2"
    return Topic("basis", Message("Points and bases"), text, [formula], numbers, code)


def _projection(pair: Pair) -> Topic:
    direction = pair.directions[:, 0]
    text = [
        Message(
            "To keep one number, choose a unit vector v and drop every point straight onto its line. A point's place"
            " on the line is its score. It is the dot product of the point with v, so a score is just a weighted sum"
            " of the columns."
        ),
        Message(
            "Here x has about {ratio:.0f} times the weight of y. The weights have one sign, since the two columns"
            " rise together.",
            ratio=direction[0] / direction[1],
        ),
        Message(
            "A good line keeps the points apart. Variance measures that: square each score's distance from the mean,"
            " add them up, and divide by n − 1, one less than the number of points. Its square root is the standard"
            " deviation."
        ),
    ]
    numbers = [
        (Message("the vector v"), _numbers(direction)),
        (Message("the first four scores"), _numbers(pair.points[:4] @ direction)),
    ]
    code = """
        v = V[:, 0]
        scores = X @ v
        print(v, scores[:4])
    """
    return Topic(
        "projection", Message("Projection"), text, [r"s = \mathbf{p} \cdot \mathbf{v} = x\,v_x + y\,v_y"], numbers, code
    )


def _error(pair: Pair) -> Topic:
    text = [
        Message(
            "From its score you can rebuild a point, but only as far as the line. The distance that is left is its"
            " reconstruction error."
        ),
        Message(
            "By Pythagoras, a point's squared score and squared error add up to its squared distance from the centre,"
            " which no line can change. So the line that spreads the scores most also has the least squared error. It"
            " is the first principal component, PC1."
        ),
    ]
    numbers = [
        (Message("variance of the scores"), fixed(pair.variances[0])),
        (Message("sum of squared errors"), fixed(Line.at(pair.points, pair.angle).squared_error)),
    ]
    code = """
        rebuilt = np.outer(scores, v)
        errors = np.linalg.norm(X - rebuilt, axis=1)
        print(scores.var(ddof=1), (errors**2).sum())
    """
    formula = r"\sum_i |\mathbf{p}_i|^2 = \sum_i s_i^2 + \sum_i |\mathbf{p}_i - s_i\,\mathbf{v}|^2"
    return Topic("sweep", Message("Reconstruction error"), text, [formula], numbers, code)


def _squares(pair: Pair) -> Topic:
    first, near = Line.at(pair.points, pair.angle), nearest_line(pair)
    text = [
        Message(
            "It is tempting to say that PC1 is the line nearest to the points. Try it. The plain distances add up to"
            " {first} at PC1, but to only {near} on a line about a degree away.",
            first=fixed(first.distance_sum),
            near=fixed(near.distance_sum),
        ),
        Message(
            "What PC1 minimises is the sum of the squares. Squaring makes a far point count for much more, which is"
            " why a few outliers can turn a component."
        ),
    ]
    numbers = []
    for line in (first, near):
        degrees = fixed(line.degrees)
        numbers.append((Message("sum of distances at {degrees}°", degrees=degrees), fixed(line.distance_sum)))
        numbers.append((Message("sum of squared errors at {degrees}°", degrees=degrees), fixed(line.squared_error)))
    code = f"""
        for degrees in ({first.degrees:.3f}, {near.degrees:.3f}):
            angle = np.radians(degrees)
            errors = X @ [-np.sin(angle), np.cos(angle)]
            print(np.abs(errors).sum(), (errors**2).sum())
    """
    formula = r"\mathbf{v}_1 = \underset{|\mathbf{v}| = 1}{\mathrm{argmin}} \sum_i d_i^2"
    return Topic("squares", Message("Squares, not distances"), text, [formula], numbers, code)


def _covariance(pair: Pair) -> Topic:
    text = [
        Message(
            "The cloud leans because x and y vary together, and covariance measures that. It is positive when they tend"
            " to be high together, negative when one is high as the other is low, and near zero when there is no such"
            " straight-line tendency."
        ),
        Message(
            "A column's covariance with itself is its variance. The covariance matrix C holds them all, with the"
            " variances on its diagonal."
        ),
    ]
    numbers = [
        (Message("covariance of x and y"), fixed(pair.covariance[0, 1])),
        (Message("variances of x and y"), _numbers(pair.covariance.diagonal())),
    ]
    code = """
        C = X.T @ X / (len(X) - 1)
        print(C)
    """
    formula = r"\mathrm{cov}(x, y) = \frac{1}{n - 1} \sum_i (x_i - \bar{x})(y_i - \bar{y})"
    return Topic("covariance", Message("Covariance"), text, [formula], numbers, code)


def _decorrelation(pair: Pair) -> Topic:
    seen = pair.covariance_in(pair.angle)
    text = [
        Message(
            "Covariance depends on the basis. In the basis of PC1 and PC2 it is zero, so neither score can be"
            " predicted from the other by a straight line. The matrix V has those two vectors as its columns, and"
            " multiplying by it only turns the cloud."
        ),
        Message(
            "Uncorrelated is weaker than independent. Points on a circle have no covariance, yet x tells you a great"
            " deal about y."
        ),
    ]
    numbers = [
        (Message("covariance of the scores"), fixed(seen[0, 1])),
        (Message("variances of the scores"), _numbers(seen.diagonal())),
    ]
    code = """
        Y = X @ V
        print(np.cov(Y.T).round(2))
    """
    return Topic("decorrelation", Message("Decorrelation"), text, [r"Y = XV, \quad V^{T} V = I"], numbers, code)


def _map(pair: Pair) -> Topic:
    text = [
        Message(
            "Nobody finds PC1 by trying every line. Multiply a vector by C, and it usually turns. Two directions only"
            " stretch: they are the eigenvectors of C, and they are PC1 and PC2."
        ),
        Message(
            "How much each stretches is its eigenvalue, which is also the variance of its scores. So PCA is the"
            " search for the eigenvectors of the covariance matrix."
        ),
    ]
    numbers = [
        (Message("eigenvalues"), _numbers(pair.variances)),
        (Message("the first eigenvector"), _numbers(pair.directions[:, 0])),
    ]
    code = """
        print(np.linalg.eigvalsh(C)[::-1])
        print(C @ v / plane.variance["eigenvalue"]["PC1"])  # v again
    """
    formulas = [r"C\,\mathbf{v} = \lambda\,\mathbf{v}, \quad C = V \Lambda V^{T}"]
    return Topic("stretch", Message("The covariance matrix as a map"), text, formulas, numbers, code)
