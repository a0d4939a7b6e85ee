"""What all views call the components, the variance and the analysed numbers."""

from __future__ import annotations

from eigenlens._model.fitted import Fit
from eigenlens._text.messages import Message

_SHAPES = {"level": Message("level"), "slope": Message("slope"), "curvature": Message("curvature")}


def shares_remark(fit: Fit) -> Message:
    return Message("Percentages are of the {variance}.", variance=fit.variance_name)


def shape_name(fit: Fit, k: int) -> Message | None:
    """What a component does to a curve, if it has one of the usual shapes."""
    return _SHAPES.get(fit.shapes[k])


def component_name(k: int) -> Message:
    """Of the component at position `k`, from 0."""
    return Message("PC{number}", number=k + 1)


def name_with_shape(fit: Fit, k: int) -> Message:
    shape = shape_name(fit, k)
    return component_name(k) if shape is None else Message("{name}, {shape}", name=component_name(k), shape=shape)


def component_label(fit: Fit, k: int) -> Message:
    return Message("{name} ({share:percent})", name=name_with_shape(fit, k), share=fit.shares[k])
