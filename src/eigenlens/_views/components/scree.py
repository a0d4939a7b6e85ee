"""How large the components are."""

from __future__ import annotations

from dataclasses import dataclass

from eigenlens._analysis.components.extra_components import with_further_components
from eigenlens._core.backend import Array
from eigenlens._core.chance.component_tests import independent_variances
from eigenlens._model.model import Model, has_rows, state_of
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.provenance import shows_new_rows
from eigenlens._views.shared.sample_rows import shown_rows
from eigenlens._views.shared.terms import first_components_remark

_USUAL_COUNT = 30
_BEYOND_KEPT = 10  # enough to see the eigenvalues level off
_CHEAP_PRODUCTS = 2e9  # multiply-adds, about a tenth of a second


@dataclass(frozen=True)
class Eigenvalues:
    values: Array
    kept: int
    average: float  # of the columns' variances, which is Kaiser's line
    legend: tuple[Message, Message, Message]  # for the kept ones, the others and the line
    x_title: Message
    y_title: Message
    caption: Caption


@dataclass(frozen=True)
class Scree:
    shares: Array
    cumulative: Array
    total: float  # of the eigenvalues
    kept: int
    target: float | None  # the share that the kept components were to reach
    caption: Caption
    x_title: Message
    y_title: Message
    legend: tuple[Message, Message]  # for the bars and the line
    target_label: Message | None

    @property
    def kept_label(self) -> Message:
        return Message("{kept} kept: {share:percent}", kept=self.kept, share=self.cumulative[self.kept - 1])


def _shares(model: Model, count: int) -> Array:
    """A wide fit holds only its kept components. With few rows, the others cost little to find."""
    fit = state_of(model)
    cheap = fit.scaling.n_rows**2 * len(fit.columns) <= _CHEAP_PRODUCTS
    if fit.holds_all or not cheap or not has_rows(model) or shows_new_rows(model) or shown_rows(model).sampled:
        return fit.shares
    rows = shown_rows(model)
    return with_further_components(model, rows.table, rows.random, count).values / fit.decomposition.total


def _shown_shares(model: Model) -> tuple[Array, Message | None]:
    """And a remark, if there are more."""
    fit = state_of(model)
    # Centring costs the rows one dimension, and each set of categories one, since it sums to 1.
    n_rows = fit.scaling.n_rows - (0 if fit.robust_result is None else fit.robust_result.set_aside)
    free_rows = n_rows - (1 if fit.request.center else 0)
    possible = min(fit.scaling.dimensions, free_rows)
    most = min(max(possible, fit.kept), max(_USUAL_COUNT, fit.kept + _BEYOND_KEPT))
    shares = _shares(model, most)[:most]
    return shares, first_components_remark(len(shares), possible)


def eigenvalues(model: Model) -> Eigenvalues:
    fit, (shares, cut) = state_of(model), _shown_shares(model)
    average = float(independent_variances(fit.scaling, fit.scaling.variances).mean())
    line = Message("Kaiser's line, at {average:rounded}", average=average)
    rule = Message("Kaiser's rule keeps the components above the line, which hold more than the average column.")
    return Eigenvalues(
        values=shares * fit.decomposition.total,
        kept=fit.kept,
        average=average,
        legend=(Message("kept"), Message("not kept"), line),
        x_title=Message("component"),
        y_title=Message("eigenvalue"),
        caption=captioned(Message("Scree plot"), rule, cut),
    )


def scree(model: Model) -> Scree:
    fit, (shares, cut) = state_of(model), _shown_shares(model)
    kept, target = fit.kept, fit.request.share
    count, cumulative = len(shares), shares.cumsum()
    return Scree(
        shares=shares,
        cumulative=cumulative,
        total=fit.decomposition.total,
        kept=kept,
        target=target,
        caption=captioned(
            Message("How much each component holds"),
            Message("Pale bars were not kept.") if count > kept else None,
            cut,
        ),
        x_title=Message("component"),
        y_title=Message("share of the {variance}", variance=fit.variance_name),
        legend=(Message("each component"), Message("cumulative")),
        target_label=None if target is None else Message("target of {share:exact percent}", share=target),
    )
