"""What compressing images costs a new image, and what it saves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens._analysis.reconstruction_error import held_out_rmse
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.sample_rows import shown_rows

_FEWEST_IMAGES, _MOST_IMAGES = 10, 2000
_ONE_HELD_OUT_IN = 5
_BYTES_PER_NUMBER = 4


@dataclass(frozen=True)
class HeldOutError:
    fitted: Array  # RMSE per pixel with 1, 2, ... components
    held_out: Array
    legend: tuple[Message, Message]
    x_title: Message
    y_title: Message
    caption: Caption
    reading: Message


@dataclass(frozen=True)
class Storage:
    kept: int
    original: int  # how many numbers the images are
    stored: int  # and how many their scores, the components and the mean are

    @property
    def ratio(self) -> float:
        return self.original / self.stored

    @property
    def message(self) -> Message:
        return Message(
            "Storage: the images are {original:count} numbers. Their scores, the {kept:# component|# components} and"
            " the mean are {stored:count}, a ratio of {ratio:rough} to 1. With {size}-byte numbers against 1-byte"
            " pixels it is {byte_ratio:rough} to 1.",
            original=self.original,
            kept=self.kept,
            stored=self.stored,
            ratio=self.ratio,
            size=_BYTES_PER_NUMBER,
            byte_ratio=self.ratio / _BYTES_PER_NUMBER,
        )


def held_out_error(model: Model) -> HeldOutError | None:
    """From a second fit that leaves some images out. None if there are too few to spare any."""
    fit = state_of(model)
    values = shown_rows(model, _MOST_IMAGES, extremes=False).values
    if len(values) < _FEWEST_IMAGES:
        return None
    held = np.random.default_rng(0).permutation(len(values)) % _ONE_HELD_OUT_IN == 0
    seen, unseen = values[~held], values[held]
    fitted, held_out = held_out_rmse(fit, seen, unseen)
    count = len(fitted)
    return HeldOutError(
        fitted=fitted,
        held_out=held_out,
        legend=(
            Message("{count:count} fitted images", count=len(seen)),
            Message("{count:count} held-out images", count=len(unseen)),
        ),
        x_title=Message("components"),
        y_title=Message("RMSE per pixel"),
        caption=captioned(
            Message("Error on fitted and held-out images"),
            Message("From a second fit that left a fifth of the images out."),
        ),
        reading=Message(
            "With {count:# component|# components} the error is {fitted:rounded} on fitted images and"
            " {held_out:rounded} on held-out ones. The second is what to expect of a new image.",
            count=count,
            fitted=fitted[-1],
            held_out=held_out[-1],
        ),
    )


def storage(model: Model) -> Storage:
    images, pixels, kept = state_of(model).scaling.n_rows, len(model.columns), model.n_components
    return Storage(kept, original=images * pixels, stored=images * kept + kept * pixels + pixels)
