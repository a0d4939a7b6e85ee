"""How large the components are."""

from __future__ import annotations

from dataclasses import dataclass

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import Caption, captioned
from eigenlens._views.terms import shares_remark

_USUAL_COUNT = 30
_BEYOND_KEPT = 10  # enough to see the eigenvalues level off


@dataclass(frozen=True)
class Scree:
    eigenvalues: Array
    cumulative: Array  # of their shares
    kept: int
    target: float | None  # the share that the kept components were to reach
    kept_label: Message
    caption: Caption
    x_title: Message
    eigenvalue_title: Message
    cumulative_title: Message


def scree(model: Model) -> Scree:
    fit = fit_of(model)
    kept, target = fit.kept, fit.request.share
    count = min(len(fit.eigenvalues), max(_USUAL_COUNT, kept + _BEYOND_KEPT))
    cumulative = fit.shares.cumsum()[:count]
    # Centring costs the rows one dimension.
    free_rows = fit.scaling.n_rows - (1 if fit.request.center else 0)
    possible = min(len(fit.columns), free_rows)
    cut = Message("Shows the first {shown:count} of {total:count} components.", shown=count, total=possible)
    return Scree(
        eigenvalues=fit.eigenvalues[:count],
        cumulative=cumulative,
        kept=kept,
        target=target,
        kept_label=Message("{kept} kept: {share:percent}", kept=kept, share=cumulative[kept - 1]),
        caption=captioned(
            Message("How much each component holds"),
            shares_remark(fit),
            None
            if target is None
            else Message("The dashed line is the target of {share:exact percent}.", share=target),
            cut if count < possible else None,
        ),
        x_title=Message("component"),
        eigenvalue_title=Message("eigenvalue"),
        cumulative_title=Message("cumulative share"),
    )
