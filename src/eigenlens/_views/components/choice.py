"""How well a task is done with each number of components."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._analysis.components.choose_by_task import TaskRule, task_rules
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, captioned

# A curve is shown to this many times the count that its rule keeps, and at least this far.
_PAST_THE_COUNT, _FEWEST_SHOWN = 4, 20


@dataclass(frozen=True)
class TaskCurve:
    counts: Array
    values: Array
    chosen: tuple[int, float] | None
    goal: float
    legend: tuple[Message, Message]  # for the chosen point, and the line of the goal
    x_title: Message
    y_title: Message
    caption: Caption


def task_curve(rule: TaskRule) -> TaskCurve:
    tried = max(rule.curve)
    last = tried if rule.count is None else max(_PAST_THE_COUNT * rule.count, _FEWEST_SHOWN)
    shown = {count: value for count, value in rule.curve.items() if count <= last}
    cut = Message("Shows up to {shown} components of the {tried} that were tried.", shown=max(shown), tried=tried)
    return TaskCurve(
        counts=np.array(list(shown)),
        values=np.array(list(shown.values())),
        chosen=None if rule.count is None else (rule.count, rule.curve[rule.count]),
        goal=rule.goal,
        legend=(Message("the rule keeps {count}", count=rule.count), Message("good enough")),
        x_title=Message("number of components"),
        y_title=rule.measure,
        caption=captioned(
            Message("How many components the task needs"), rule.purpose, rule.finding, cut if last < tried else None
        ),
    )


def choice(model: Model, predict: Hashable | None, recall: float | None) -> TaskCurve:
    if (predict is None) == (recall is None):
        raise DataError(
            f"This figure takes either {option('predict')}, with a column, or {option('recall')}, with a share"
            " such as 0.9."
        )
    return task_curve(*task_rules(model, predict, recall))
