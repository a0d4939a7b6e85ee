"""The tables of a composite index, of clusters, and of the other analyses that may be asked for."""

from __future__ import annotations

import numpy as np
import pandas as pd

from eigenlens._analysis.components.bootstrap import Stability
from eigenlens._analysis.components.choose_components import RULE_NAMES
from eigenlens._analysis.composite.index import Composite
from eigenlens._analysis.composite.rank_moves import LEVEL
from eigenlens._analysis.groups.clusters import Clusters
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting
from eigenlens._text.wording import printable, shown_label
from eigenlens._views.paper.table import PaperTable

_MOST_PARTS = 5


def ranking(found: Composite, most_rows: int, parts: bool = True) -> PaperTable:
    """The best first. `parts` adds the components' scores, if they are few."""
    order = np.argsort(found.ranking["rank"].to_numpy(), kind="stable")[:most_rows]
    scores = found.components.iloc[order, : None if parts and found.components.shape[1] <= _MOST_PARTS else 0]
    ranks, notes = found.ranking.iloc[order], [found.formula]
    if "rank_low" in ranks:
        template = "Best and worst bound the middle {level:exact percent} of a row's ranks under the bootstrap."
        notes.append(Message(template, level=LEVEL))
    if len(order) < len(found.ranking):
        notes.append(
            Message("Shows the first {shown:count} of {total:count} rows.", shown=len(order), total=len(found.ranking))
        )
    headings = [Message("Composite score"), Message("Rank"), Message("Best"), Message("Worst")][: ranks.shape[1]]
    return PaperTable(
        "ranking",
        Message("Composite Scores and Ranks"),
        Message("Row") if ranks.index.name in (None, "row", "") else printable(ranks.index.name),
        [printable(shown_label(label)) for label in ranks.index],
        [*scores.columns, *headings],
        np.hstack([scores.to_numpy(), ranks.to_numpy(float)]),
        [3] * (scores.shape[1] + 1) + [0] * (ranks.shape[1] - 1),
        notes,
    )


def weights(found: Composite) -> PaperTable:
    notes = [Message("The composite score is the sum of the standardised variables times these weights.")]
    if found.reversed:
        notes.append(Message("{names:full list} {names:is|are} negated first.", names=found.reversed))
    values = found.weights.to_numpy()
    shares = 100 * values / np.abs(values).sum()
    return PaperTable(
        "weights",
        Message("Weights in the Composite Score"),
        Message("Variable"),
        list(map(printable, found.weights.index)),
        [Message("Weight"), Message("% of all weight")],
        np.column_stack([values, shares]),
        [3, 1],
        notes,
    )


def cluster_profiles(found: Clusters) -> PaperTable:
    values = np.vstack([found.sizes[found.sizes > 0], found.profiles.to_numpy()])
    return PaperTable(
        "clusters",
        Message("Cluster Profiles"),
        Message("Variable"),
        [Message("Number of rows"), *map(printable, found.profiles.index)],
        [Message("Cluster {number}", number=number) for number in found.profiles],
        values,
        [[0]] + [[2]] * len(found.profiles),
        [
            Message("Each number is a cluster's mean, in standard deviations from the mean of all rows."),
            Message("The data made the clusters, so their differences are not tested."),
        ],
    )


def rules(found: pd.DataFrame) -> PaperTable:
    labels = [RULE_NAMES.get(rule, rule) for rule in found.index]
    counts = found[["n_components"]].to_numpy(float)
    return PaperTable(
        "rules", Message("What each rule would keep"), Message("Rule"), labels, [Message("Keeps")], counts, 0
    )


def share_intervals(found: Stability) -> PaperTable:
    return PaperTable(
        "share-intervals",
        Message("Intervals for the shares"),
        Message("Component"),
        list(found.shares.index),
        [Message("% of Variance"), Message("low"), Message("high")],
        100 * found.shares.to_numpy(),
        1,
        list(map(quoting, found.notes)),
    )
