"""Error rates of PERMANOVA, of the confidence ellipse and of the count of clusters, on simulated tables."""

from collections import Counter

import numpy as np
from matplotlib.path import Path
from scipy.signal import lfilter

import eigenlens as el
from eigenlens._views.score_plot.scores import scores

RNG = np.random.default_rng(0)
MIXING = np.eye(5) + 0.5


def noise(rows):
    return RNG.standard_normal((rows, 5)) @ MIXING


def alike(kind):
    """A fit of groups whose true mean is zero."""
    groups = np.repeat(["a", "b"], [40, 20])
    if kind == "independent":
        return el.fit(noise(60), 2, groups=groups)
    if kind == "survey weights":
        return el.fit(noise(60), 2, groups=groups, weights=RNG.lognormal(0, 0.6, 60) * np.where(groups == "a", 1, 3))
    if kind in ("subjects in groups", "paired"):
        subjects = np.repeat(np.arange(15), 4)
        groups = groups if kind == "subjects in groups" else np.tile(["a", "b"], 30)
        return el.fit(noise(15)[subjects] + 0.5 * noise(60), 2, groups=groups, subject=subjects)
    if kind == "series":
        return el.fit(lfilter([1], [1, -0.7], noise(250), axis=0)[50:], 2, groups=np.repeat(["a", "b"], [130, 70]))
    return el.fit(noise(60) * np.where(groups == "a", 1, 3)[:, None], 2, groups=groups)


def error_rates(kind, runs):
    found = Counter()
    for _ in range(runs):
        model = alike(kind)
        test = el.describe_groups(model).overall
        found["p < 0.05"] += test.p_value < 0.05
        found["and no word of spread"] += test.p_value < 0.05 and "may be the cause" not in str(test)
        if (line := scores(model, ellipses="mean").outlines.lines.get(0)) is not None:
            found["ellipse misses"] += not Path(line).contains_point(model.transform(np.zeros(5)))
    return {name: count / runs for name, count in found.items()}


def blobs(rows, columns, count, apart):
    centres = np.linalg.qr(RNG.standard_normal((columns, columns)))[0][:count] * apart / 2**0.5
    return centres[RNG.integers(count, size=rows)] + RNG.standard_normal((rows, columns))


def arch(rows):
    gradient = RNG.random((rows, 1))
    return np.exp(-((gradient - np.linspace(0, 1, 8)) ** 2) / 0.05) + 0.05 * RNG.standard_normal((rows, 8))


CLOUDS = {
    "normal": (1, noise),
    "uniform": (1, lambda rows: RNG.random((rows, 2))),
    "log-normal": (1, lambda rows: np.exp(0.5 * noise(rows))),
    "arch": (1, arch),
    "2 clusters, 4 SD apart": (2, lambda rows: blobs(rows, 5, 2, 4)),
    "3 clusters, 5 SD apart": (3, lambda rows: blobs(rows, 6, 3, 5)),
    "5 clusters, 8 SD apart": (5, lambda rows: blobs(rows, 10, 5, 8)),
}


def run(runs=400):
    print("\n| Rows | p < 0.05 | And no word of spread | The 95 % ellipse misses the mean |\n|---|---|---|---|")
    for kind in ("independent", "survey weights", "subjects in groups", "paired", "series", "unequal spread"):
        print(f"| {kind} |", *(f"{100 * rate:.1f} % |" for rate in error_rates(kind, runs).values()), flush=True)
    print("\n| Cloud | 30 rows | 100 rows | 400 rows |\n|---|---|---|---|")
    for name, (count, draw) in CLOUDS.items():
        right = [
            np.mean([el.clusters(el.fit(draw(n))).max() == count for _ in range(runs // 4)]) for n in (30, 100, 400)
        ]
        print(f"| {name} |", *(f"{100 * share:.0f} % |" for share in right), flush=True)
