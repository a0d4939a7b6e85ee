"""How strongly each group and supplementary column goes with each component, as a heatmap."""

from __future__ import annotations

import numpy as np

from eigenlens._analysis.groups.associations import SIGNIFICANT, association_tests
from eigenlens._model.model import Model, state_of, supplementary_of
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels
from eigenlens._views.shared.captions import Label, captioned
from eigenlens._views.shared.heatmap import Cells, Heatmap
from eigenlens._views.shared.provenance import fitted_statistics_remark
from eigenlens._views.shared.select_columns import NAME_LENGTH
from eigenlens._views.shared.terms import component_heads, first_components_remark, shares_remark

_MOST_COLUMNS, _MOST_COMPONENTS = 36, 10


def associations(model: Model) -> Heatmap:
    fit, tests, groups = state_of(model), association_tests(model), supplementary_of(model).groups
    count, total = min(fit.kept, _MOST_COMPONENTS), len(tests.columns)
    least_p = np.nan_to_num(tests.p_value, nan=1.0).min(axis=1)
    shown = np.sort(np.argsort(least_p, kind="stable")[:_MOST_COLUMNS])
    names = [tests.columns[at] for at in shown]
    labels: list[Label] = [
        Message("{column} (η²)" if name in groups else "{column} (r)", column=label)
        for name, label in zip(names, short_labels(names, NAME_LENGTH), strict=True)
    ]
    cut = Message("Shows the {shown} of {total:count} columns with the smallest p.", shown=len(shown), total=total)
    caption = captioned(
        Message("What goes with each component"),
        Message("A star marks p under {level:g}, after Holm's adjustment.", level=SIGNIFICANT),
        *tests.notes,
        fitted_statistics_remark(model),
        shares_remark(fit),
        cut if len(shown) < total else None,
        first_components_remark(count, fit.kept),
    )
    starred = tests.p_adjusted[shown, :count] < SIGNIFICANT
    cells = Cells(tests.strength[shown, :count])
    return Heatmap(cells, labels, component_heads(fit, count), 1.0, Message("strength"), caption, starred)
