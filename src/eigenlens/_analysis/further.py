"""The analyses that may be asked for beside a fit. The terminal, the workbook, Word and the report all show these."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from eigenlens._analysis.components.bootstrap import Stability, stability
from eigenlens._analysis.components.choose_by_task import TaskRule, task_rules
from eigenlens._analysis.components.choose_components import choose_components, with_task_rules
from eigenlens._analysis.components.rotation import Rotation, rotate
from eigenlens._analysis.composite.index import Composite, composite_of
from eigenlens._analysis.groups.clusters import Clusters, clusters_of
from eigenlens._analysis.groups.overall import OverallTest, overall_test
from eigenlens._model.model import Model, has_fitted_rows, state_of

_MOST_TESTED = 3


@dataclass(frozen=True)
class Further:
    model: Model
    rules: pd.DataFrame | None = None
    tasks: Sequence[TaskRule] = ()
    rotation: Rotation | None = None
    cutoff: float | None = None
    intervals: Stability | None = None
    composite: Composite | None = None
    clusters: Clusters | None = None

    @cached_property
    def overall_tests(self) -> list[OverallTest]:
        """Of the first few group columns."""
        roles = state_of(self.model).recipe.roles
        names = [name for name in roles.groups if name != roles.subject] if has_fitted_rows(self.model) else []
        return [overall_test(self.model, name, 0) for name in names[:_MOST_TESTED]]

    @property
    def by_row(self) -> dict[str, Any]:
        """The columns that go beside the scores."""
        found: dict[str, pd.Series] = {}
        if self.composite is not None:
            found |= {"composite": self.composite.ranking["score"], "rank": self.composite.ranking["rank"]}
        if self.clusters is not None:
            found["cluster"] = self.clusters.members
        return {name: column.to_numpy() for name, column in found.items()}


def further(
    model: Model,
    *,
    choose: bool = False,
    predict: Hashable | None = None,
    recall: float | None = None,
    rotation: Any = None,
    cutoff: float | None = None,
    intervals: bool = False,
    composite: bool = False,
    reverse: Any = None,
    clusters: int | Literal["auto"] | None = None,
) -> Further:
    tasks, rotated = task_rules(model, predict, recall), None if rotation is None else rotate(model, rotation)
    return Further(
        model,
        with_task_rules(choose_components(model), tasks) if choose or tasks else None,
        tasks,
        rotated,
        cutoff,
        stability(model) if intervals else None,
        composite_of(model, rotated, reverse) if composite else None,
        None if clusters is None else clusters_of(model, None if clusters == "auto" else clusters),
    )
