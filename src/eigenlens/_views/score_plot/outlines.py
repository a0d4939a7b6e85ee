"""A line round each group: the ellipse of its points, the confidence ellipse of its mean, or its hull."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from eigenlens._arguments import check_choice, check_probability
from eigenlens._core.backend import Array
from eigenlens._core.chance.dependence import level_means
from eigenlens._errors import DataError
from eigenlens._model.model import Model, diagnostics_of, rows_of, state_of
from eigenlens._prepare.columns.subjects import subject_numbers
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences
from eigenlens._views.score_plot.groups import FEW_GROUPS, Groups
from eigenlens._views.shared.sample_rows import ShownRows

Kind = Literal["data", "mean", "hull"]
Ellipses = bool | Kind | None

USUAL_LEVEL = 0.95
# Of points or, for a mean, of independent units. Unasked, an ellipse needs more.
FEWEST, _FEWEST_UNASKED = 3, 5
_NEVER_TANGLED = 4
_AROUND = np.linspace(0, 2 * np.pi, 100)
CIRCLE = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])


@dataclass(frozen=True)
class Outlines:
    lines: dict[int, Array] = field(default_factory=dict)  # closed, by the position of their group
    centres: dict[int, Array] = field(default_factory=dict)  # of the ellipses of means
    remark: Message | None = None


@dataclass(frozen=True)
class Units:
    """What the shown rows are worth as evidence of a mean."""

    numbers: Array  # (rows,): of each one's subject, or its own
    weights: Array  # (rows,); 0 for one that was added to the sample for being extreme
    of_subjects: bool
    repeats: bool  # a weight is a count of rows

    @classmethod
    def of(cls, model: Model, rows: ShownRows) -> Units:
        subject, source = state_of(model).recipe.roles.subject, rows_of(model)
        nested = subject in rows.table.others
        numbers = subject_numbers(rows.table, subject) if nested else np.arange(len(rows.table))
        repeats = source.weight_spectrum is None and not nested
        return cls(numbers, source.weights_of(rows.table) * rows.random, nested, repeats)

    def gathered(self, points: Array, mask: Array) -> tuple[Array, Array]:
        """A point and a weight for each unit among these rows. A subject weighs as its average row does."""
        own = np.unique(self.numbers[mask], return_inverse=True)[1]
        return level_means(points[mask], own, self.weights[mask]), np.bincount(own, self.weights[mask]) / np.bincount(
            own
        )

    def worth(self, mask: Array, design_effect: float) -> float:
        """How many independent rows these count as."""
        if not mask.any():
            return 0.0
        weights = self.gathered(np.zeros((len(mask), 1)), mask)[1]
        return float(weights.sum() if self.repeats else weights.sum() ** 2 / (weights @ weights)) / design_effect


def design_effect(model: Model, groups: Groups) -> float:
    """Of a series, on the component that remembers most. Subjects are allowed for by their means."""
    fit = state_of(model)
    if fit.recipe.roles.subject is not None:
        return 1.0
    if (own := diagnostics_of(model).supplementary.dependence.get(groups.name)) is not None:
        return float(own.design_effects.max())
    memory = 0.0 if groups.column else fit.evidence.autocorrelation
    return (1 + memory) / (1 - memory)


def check_outlines(ellipses: Ellipses, level: float | None) -> None:
    check_choice(ellipses, (None, True, False, *get_args(Kind)), "ellipses")
    if level is not None:
        check_probability(level, "level", USUAL_LEVEL)
        if ellipses is False:
            raise DataError(f"{option('level')} cannot act without ellipses.")


def outlines(
    model: Model, rows: ShownRows, points: Array, groups: Groups, ellipses: Ellipses, level: float | None
) -> Outlines:
    """For None, ellipses of the data unless they would be a tangle."""
    kind, asked = ellipses if isinstance(ellipses, str) else "data", ellipses is not None or level is not None
    if ellipses is False or (not asked and len(groups.levels) > FEW_GROUPS):
        return Outlines()
    units, lines, centres, left_out = Units.of(model, rows), {}, {}, []
    effect, share = design_effect(model, groups) if kind == "mean" else 1.0, level or USUAL_LEVEL
    for number, members in enumerate(groups.masks[: len(groups.levels)]):
        mask = members & (units.weights > 0 if kind == "mean" else rows.random | (kind == "hull" and level is None))
        count = units.worth(mask, effect) if kind == "mean" else mask.sum()
        if count < (FEWEST if asked else _FEWEST_UNASKED):
            left_out += [groups.labels[number]] * bool(asked and members.any())
        elif kind == "mean":
            centres[number], lines[number] = _mean_ellipse(*units.gathered(points, mask), count, share)
        else:
            lines[number] = normal_ellipse(points[mask], share) if kind == "data" else _hull(points[mask], level)
    if not asked and _are_tangled(lines):
        return Outlines(remark=Message("The groups overlap too much for ellipses; `ellipses=True` draws them."))
    template = "There are too few independent rows for an outline of {names:list}."
    lacking = Message(
        template if groups.column else "There are too few independent rows for an outline.", names=left_out
    )
    said = [
        *(_remarks(kind, level, bool(groups.column), units, effect) if lines else ()),
        *([lacking] if left_out else ()),
    ]
    return Outlines(lines, centres, sentences(*said) if said else None)


def normal_ellipse(points: Array, share: float = USUAL_LEVEL) -> Array:
    """The outline that holds `share` of a normal distribution with these points' mean and covariance."""
    return _ellipse(points.mean(axis=0), np.cov(points.T), -2 * np.log(1 - share))


def _mean_ellipse(points: Array, weights: Array, count: float, level: float) -> tuple[Array, Array]:
    """Hotelling's region. F with two degrees of freedom in its numerator has its quantile in closed form."""
    mean, covariance = np.average(points, axis=0, weights=weights), np.cov(points.T, ddof=0, aweights=weights)
    return mean, _ellipse(mean, covariance, (1 - level) ** (-2 / (count - 2)) - 1)


def _ellipse(centre: Array, covariance: Array, squared_radius: float) -> Array:
    variances, axes = np.linalg.eigh(covariance)
    return centre + (CIRCLE * np.sqrt(squared_radius * variances.clip(0))) @ axes.T


def _hull(points: Array, share: float | None) -> Array:
    """With a share, of the points that lie nearest their mean by Mahalanobis distance."""
    from scipy.spatial import ConvexHull

    if share is not None:
        centred = points - points.mean(axis=0)
        distances = (centred @ np.linalg.pinv(np.cov(points.T)) * centred).sum(axis=1)
        points = points[np.argsort(distances, kind="stable")[: max(int(np.ceil(share * len(points) - 1e-9)), FEWEST)]]
    corners = ConvexHull(points, qhull_options="QJ").vertices  # QJ lets the points lie on one line
    return points[[*corners, corners[0]]]


def _are_tangled(lines: dict[int, Array]) -> bool:
    """Whether there are many, and each holds the centre of another, on average."""
    centres, held = np.array([outline[:-1].mean(axis=0) for outline in lines.values()]), 0
    for centre, outline in zip(centres, lines.values(), strict=True):
        coordinates = (centres - centre) @ np.linalg.pinv(np.linalg.lstsq(CIRCLE, outline - centre)[0])
        held += int((np.linalg.norm(coordinates, axis=1) < 1).sum()) - 1
    return len(lines) > _NEVER_TANGLED and held >= len(lines)


def _remarks(kind: str, level: float | None, grouped: bool, units: Units, effect: float) -> list[Message]:
    template = "Each ellipse holds {share:exact percent} of a normal distribution fitted to its group's points."
    if kind == "mean":
        template = "Each ellipse is the {share:exact percent} confidence region of its group's mean, marked by a cross."
        if not grouped:
            template = "The ellipse is the {share:exact percent} confidence region of the mean, marked by a cross."
    elif kind == "hull" and level is None:
        template = "Each outline is the convex hull of its group." if grouped else "The outline is the convex hull."
    elif kind == "hull":
        template = "Each outline is the convex hull of the central {share:exact percent} of its group."
        if not grouped:
            template = "The outline is the convex hull of the central {share:exact percent} of the points."
    elif not grouped:
        template = "The ellipse holds {share:exact percent} of a normal distribution fitted to the points."
    said = [Message(template, share=level or USUAL_LEVEL)]
    return said + ([*filter(None, [evidence_remark(units, effect)])] if kind == "mean" else [])


def evidence_remark(units: Units, effect: float) -> Message | None:
    if units.of_subjects:
        return Message("It rests on the means of the subjects.")
    return Message("It allows for the rows' autocorrelation.") if effect > 1 else None
