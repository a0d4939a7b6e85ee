"""The third chapter: classes that show in the scores, and images as rows."""

from __future__ import annotations

from eigenlens._model.model import Model, diagnostics_of, state_of
from eigenlens._text.messages import Message
from eigenlens._text.wording import percent, rounded
from eigenlens._tutorial.lesson.structure import Chapter, Topic
from eigenlens._views.images.compression import storage
from eigenlens._views.scenes.shapes import fixed

_EXERCISE_IMAGES = 20


def pictures(wines: Model, digits: Model) -> Chapter:
    kept, pixels = digits.n_components, len(digits.columns)
    most = _EXERCISE_IMAGES - 1
    return Chapter(
        "pictures",
        Message("Classes and pictures"),
        Message(
            "Two real sets, both from the UCI repository, show what the scores are good for: Italian wines (Forina et"
            " al.) and handwritten digits (Alpaydin and Kaynak)."
        ),
        [_classes(wines), _eigenimages(digits), _compression(digits)],
        Message(
            "You have only {images} of these images. How many components rebuild them all exactly, and does that save"
            " space?",
            images=_EXERCISE_IMAGES,
        ),
        Message(
            "{most}, since {images} centred points span at most {most} dimensions, however many pixels they have. It"
            " saves nothing: the scores, the components and the mean are {stored:count} numbers, and the images only"
            " {original:count}. Components pay when many rows share them, as {rows:count} share {kept} above.",
            most=most,
            images=_EXERCISE_IMAGES,
            stored=_EXERCISE_IMAGES * most + most * pixels + pixels,
            original=_EXERCISE_IMAGES * pixels,
            rows=digits.n_rows,
            kept=kept,
        ),
        f'few = el.fit(images[:{_EXERCISE_IMAGES}], "all")\nn, k = len(few.scores), few.n_components\n'
        "print(k, n * k + k * p + p, n * p)",
    )


def _classes(wines: Model) -> Topic:
    (grouping,) = diagnostics_of(wines).supplementary.groups.values()
    text = [
        Message(
            "Each of {rows} wines has {columns} chemical measurements, and comes from one of three cultivars. PCA is"
            " given only the measurements. Show the cultivars one at a time, and each has its own region of the first"
            " two scores.",
            rows=wines.n_rows,
            columns=len(wines.columns),
        ),
        Message(
            "That is not guaranteed. PCA finds the largest differences, which need not be those between your classes."
            " η² says how much of a component's variance lies between them."
        ),
    ]
    numbers = [
        (Message("the share of PC1 and PC2"), percent(state_of(wines).shares[:2].sum())),
        (Message("η² on PC1 and PC2"), ", ".join(map(fixed, grouping.eta2[:2]))),
    ]
    code = """
        from sklearn.datasets import load_digits, load_wine

        wine = load_wine(as_frame=True)
        wines = el.fit(wine.data, groups=wine.target + 1)
        print(100 * wines.variance["cumulative"]["PC2"], el.associations(wines)["strength"].to_numpy()[:2])
        el.plots.biplot(wines)
    """
    formula = r"\eta^2 = \frac{\sum_g n_g \bar{s}_g^2}{\sum_i s_i^2}"
    return Topic("classes", Message("Groups, one at a time"), text, [formula], numbers, code)


def _eigenimages(digits: Model) -> Topic:
    text = [
        Message(
            "An image is a row too: write its pixels one after another. A component then has one weight for each"
            " pixel, so it can be folded back into a picture, an eigen-image. Pixels share one unit, so they are not"
            " standardised."
        ),
        Message(
            "Every image is the mean image plus some amount of each eigen-image, and those amounts are its scores."
        ),
    ]
    numbers = [
        (Message("pixels in an image"), str(len(digits.columns))),
        (Message("the share of PC1"), percent(state_of(digits).shares[0])),
    ]
    code = """
        images = load_digits().images
        digits = el.fit(images)
        print(len(digits.columns), 100 * digits.variance["share"]["PC1"])
        el.plots.eigenimages(digits)
    """
    formula = r"\mathbf{x} = \mu + s_1 \mathbf{v}_1 + s_2 \mathbf{v}_2 + \cdots"
    return Topic("eigenimages", Message("Eigen-images"), text, [formula], numbers, code)


def _compression(digits: Model) -> Topic:
    fit, size = state_of(digits), storage(digits)
    text = [
        Message(
            "Stop that sum early, and you have a blurred image from a few numbers. To count the saving fairly,"
            " remember that the eigen-images and the mean must be stored as well."
        ),
        Message(
            "The sum becomes exact sooner than you might think. Two points always lie on a line, and three in a plane."
            " Likewise n rows never need more than n − 1 components, however many columns they have."
        ),
    ]
    numbers = [
        (Message("components kept, k"), str(fit.kept)),
        (Message("their share"), percent(fit.shares[: fit.kept].sum())),
        (Message("how many times fewer numbers"), rounded(size.ratio)),
    ]
    code = """
        n, p, k = len(digits.scores), len(digits.columns), digits.n_components
        print(k, 100 * digits.variance["cumulative"].iloc[k - 1], n * p / (n * k + k * p + p))
        el.plots.gallery(digits, [1, 5, k])
    """
    return Topic("compression", Message("Rebuilding images"), text, [r"\frac{np}{nk + kp + p}"], numbers, code)
