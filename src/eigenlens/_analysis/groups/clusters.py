"""Clusters of the rows on their components."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from eigenlens._analysis.groups.overall import column_sums
from eigenlens._arguments import is_count
from eigenlens._core.backend import Array, to_host
from eigenlens._core.projection import Projection
from eigenlens._core.statistics import clustering
from eigenlens._errors import DataError
from eigenlens._model.attach_series import FROM_THE_DATA, with_series
from eigenlens._model.model import Model, is_weighted, rows_of, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.row_results import RowResult
from eigenlens._prepare.rows import sampling
from eigenlens._table.table import Table
from eigenlens._text.advice import option, options_of
from eigenlens._text.messages import Message, told_apart
from eigenlens._text.wording import quoted, short_labels_among

# Ward's method takes time and memory as the square of the rows, and choosing the count repeats it forty times.
_WARD_ROWS, _JUDGED_ROWS = 3_000, 1_000
_FINISH_ROWS, _MOST_CELLS = 50_000, 20_000_000
_MOST_TRIED, _MOST_ASKED, _ROWS_A_CLUSTER = 10, 100, 3
# A cluster is described by the columns whose mean lies so many standard deviations from that of all rows.
_NOTABLE, _MOST_NAMED, _NAME_LENGTH = 0.5, 4, 32


@dataclass(frozen=True)
class Clusters:
    members: pd.Series
    profiles: pd.DataFrame  # columns by clusters: each mean, in standard deviations from that of all rows
    sizes: Array
    notes: list[Message]  # the verdict, and then a line for each cluster
    method: Message


def clusters(model: Model, count: int | None = None, *, seed: int = 0) -> pd.Series:
    """Each fitted row's cluster, from 1 along PC1, by Ward's method on the kept components with a k-means finish.

    Without a `count` it chooses one, and puts all the rows in cluster 1 if it finds no real clusters.
    `.attrs["notes"]` says which, and describes each cluster by its columns.
    """
    found = clusters_of(model, count, seed)
    return with_notes(found.members, found.notes)


def clusters_of(model: Model, count: int | None = None, seed: int = 0) -> Clusters:
    fit, rows, rng = state_of(model), rows_of(model), sampling.seeded(seed)
    scoring = fit.projection(min(fit.kept, fit.rank))
    sample = sampling.sample(rows, int(np.clip(_MOST_CELLS // len(fit.columns), _JUDGED_ROWS, _FINISH_ROWS)))
    values = sample.values[rows.weights_of(sample) > 0]
    points = scoring.scores(values)
    with options_of("clusters"):
        if count is not None and not (is_count(count, 1) and count <= min(len(points), _MOST_ASKED)):
            most = min(len(points), _MOST_ASKED)
            raise DataError(f"{option('count')} takes a number of clusters from 1 to {most}, not {quoted(count)}.")
    order = np.arange(len(points)) if len(points) <= _JUDGED_ROWS else rng.permutation(len(points))[:_WARD_ROWS]
    first, judged = points[order], _spread_out(values[order[:_JUDGED_ROWS]], fit.layout.n_numeric, seed)
    chosen, real = _counts(scoring.scores(judged), count, rng)
    centres = clustering.k_means(
        points, clustering.centres_at(clustering.ward_tree(first), first, count or chosen or 1)
    )
    centres = centres[np.argsort(centres[:, 0], kind="stable")]
    members = RowResult(rows, partial(_members, scoring, centres), ["cluster"]).as_one_frame()["cluster"]
    members.attrs = {FROM_THE_DATA: True}
    profiles, sizes = _profiles(model, members), np.bincount(members, minlength=len(centres) + 1)[1:]
    notes = [_verdict(len(centres), count, chosen, real, len(scoring.backward))]
    if len(centres) > 1:
        notes += [_described(fit.columns, profiles[k].to_numpy(), k, int(sizes[k - 1])) for k in profiles]
    notes += _cautions(model, len(points), len(sample))
    return Clusters(members, profiles, sizes, notes, _method(len(scoring.backward), count))


def _spread_out(values: Array, n_numeric: int, seed: int) -> Array:
    """Answers of yes or no lie in clumps whatever they say, so each is spread evenly over its half of the scale."""
    low, high = values.min(axis=0), values.max(axis=0)
    binary = ((values == low) | (values == high)).all(axis=0) & (np.arange(len(low)) < n_numeric)
    if not binary.any():
        return values
    return values + sampling.seeded(seed).uniform(-0.5, 0.5, values.shape) * (high * 1.0 - low) * binary


def _counts(points: Array, asked: int | None, rng: np.random.Generator) -> tuple[int | None, bool]:
    """The count that the rows suggest, or None if they are too few; and whether the one asked for is real too."""
    most = min(max(_MOST_TRIED, asked or 0), len(points) // _ROWS_A_CLUSTER)
    if most < 2:
        return None, False
    tree = clustering.ward_tree(points)
    gaps = clustering.Gaps.of(points, tree, most, rng)
    real = clustering.real_counts(points, tree, gaps)
    return gaps.best_of(real), asked in real


def _members(scoring: Projection, centres: Array, table: Table) -> Array:
    return clustering.nearest(to_host(scoring.scores(table.values)), centres)[:, None] + 1


def _profiles(model: Model, members: pd.Series) -> pd.DataFrame:
    fit, (clustered, name) = state_of(model), with_series(model, members, "by")
    levels = np.unique(members).tolist()
    deviations = np.sqrt(fit.scaling.variances)
    sums = column_sums(clustered, name, levels)
    apart = (sums.means - sums.sums.sum(axis=0) / sums.weights.sum()) / np.where(deviations > 0, deviations, np.inf)
    return pd.DataFrame(apart.T, fit.column_index(), levels)


def _verdict(count: int, asked: int | None, chosen: int | None, real: bool, components: int) -> Message:
    if chosen is None:
        template = "There are too few rows to tell whether they form real clusters."
    elif chosen == 1 and count == 1:
        template = (
            "No real clusters were found: no grouping of the rows beats a cut through one cloud, so all are in one."
        )
    elif chosen == 1:
        template = "No real clusters were found: these {count} may be only parts of one cloud, with arbitrary borders."
    elif asked is None or count == chosen:
        template = "The rows form {count} clusters on {components:# component|# components}, and thin out between them."
    elif real:
        template = "The rows thin out between these {count} clusters. Left to itself, the method chooses {chosen}."
    elif count == 1:
        template = "The rows form {chosen} clusters, though one was asked for."
    else:
        template = "The rows form {chosen} clusters. Some borders between these {count} may be arbitrary."
    return Message(template, count=count, chosen=chosen, components=components)


def _described(names: list[object], apart: Array, number: int, size: int) -> Message:
    order, sides = np.argsort(-np.abs(apart), kind="stable"), []
    for sign in (1, -1):
        if not len(found := order[sign * apart[order] >= _NOTABLE]):
            continue
        labels = short_labels_among(names, found[:_MOST_NAMED], _NAME_LENGTH)
        items = [
            Message("{name} ({apart:+.1f} SD)", name=name, apart=apart[at])
            for name, at in zip(told_apart(labels), found, strict=False)
        ]
        listing = Message("{labels:items}", labels=items)
        if more := len(found) - len(labels):
            listing = Message("{listing} and {more:count} more", listing=listing, more=more)
        sides.append(Message("high {columns}" if sign > 0 else "low {columns}", columns=listing))
    how = sides or [Message("within half a standard deviation of the mean in every column")]
    return Message("Cluster {number} ({rows:# row|# rows}): {how:clauses}.", number=number, rows=size, how=how)


def _cautions(model: Model, n_points: int, n_sampled: int) -> Iterator[Message]:
    fit = state_of(model)
    if n_points > _JUDGED_ROWS:
        yield Message(
            "The count was judged on {judged:count} of the rows, Ward's method ran on {ward:count} and k-means on"
            " {finish:count}. Each row then went to the nearest centre.",
            judged=_JUDGED_ROWS,
            ward=min(n_points, _WARD_ROWS),
            finish=n_points,
        )
    if n_points < n_sampled:
        yield Message("Rows without weight in the fit did not shape the clusters, and went to the nearest one.")
    if is_weighted(model):
        yield Message("The weights of the rows count in the means of the clusters, but not in finding them.")
    if fit.layout.categories:
        yield Message("Rows that share their categories lie together, so categories alone can make clusters.")


def _method(components: int, asked: int | None) -> Message:
    template = (
        "Observations were clustered by Ward's method on {components:# component|# components}, and the clusters"
        " refined by k-means."
    )
    if asked is None:
        template = (
            "Observations were clustered by Ward's method on {components:# component|# components}, and the clusters"
            " refined by k-means; their number was chosen by the gap statistic (Tibshirani, Walther and Hastie, 2001)."
        )
    return Message(template, components=components)
