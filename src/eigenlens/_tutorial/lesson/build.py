"""The three chapters, and the fits that they speak of."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, replace

from eigenlens import _datasets
from eigenlens._analysis.reconstruction_error import ErrorSums, error_sums
from eigenlens._errors import DataError
from eigenlens._model.fit.fit import fit
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.python_call import python_call
from eigenlens._text.wording import listed
from eigenlens._tutorial.lesson.chapter1_geometry import geometry
from eigenlens._tutorial.lesson.chapter2_algebra import REBUILT, SIMULATED_CURVE, algebra
from eigenlens._tutorial.lesson.chapter3_images import pictures
from eigenlens._tutorial.lesson.structure import Chapter

TITLE = Message("Principal components, from twenty points to eigen-images")
OPENING = Message(
    "A table with many columns often says the same few things many times over. Principal component analysis, or PCA,"
    " finds those few things. This lesson needs only means and a little geometry. Each step ends with the Python that"
    " gives its numbers; run the steps in order."
)
_ROUNDING = 1e-11  # of the largest spread
_SIMULATED = Message("The table here is simulated: the daily changes of interest rates at ten maturities.")
_NOT_IMAGES = Message(
    "This lesson does not use your images. This part needs a table with named columns, so it uses simulated daily"
    " changes of interest rates, and the next has handwritten digits."
)


@dataclass(frozen=True)
class Lesson:
    chapters: list[Chapter]
    plane: Model
    table: Model
    wines: Model
    digits: Model


def lesson(model: Model | None, call: str | None = None) -> Lesson:
    """`call` is the Python that makes the reader's model, where it is known better than the model knows it."""
    if model is None or state_of(model).layout.grid:
        origin = _SIMULATED if model is None else _NOT_IMAGES
        table, source = fit(_datasets.simulated_curve(), 3, changes="diff"), textwrap.dedent(SIMULATED_CURVE).strip()
    else:
        state_of(model).layout.require_numbers("The tutorial is")
        _check_teachable(model)
        table, origin = model, Message("The table here is your own.")
        source = f"model = {call or python_call(state_of(model).files, state_of(model).options)}"
    own, rows = state_of(table), rows_of(table)
    projection = own.projection(min(REBUILT, own.rank))
    # The lesson's code works on the prepared table, so its estimated cells count and no step is undone.
    sums = rows.fold(lambda part: error_sums(projection, 1.0, None, replace(part, estimated=None)), ErrorSums.merge)
    rmse = (sums.squares[1:].sum(axis=1) / sums.cells.sum()) ** 0.5
    rmse[rmse < _ROUNDING * own.scaling.spread.max()] = 0
    plane, wines, digits = _datasets.twenty_points(), _datasets.wines(), _datasets.digits()
    return Lesson(
        [geometry(plane), algebra(table, source, rmse, origin), pictures(wines, digits)], plane, table, wines, digits
    )


def _check_teachable(model: Model) -> None:
    if rows_of(model).head.weights is not None:
        options = state_of(model).options
        given = [name for name in ("robust", "halflife", "weights") if options.get(name, False) is not False]
        advice = f"Leave out {listed(map(option, given))}." if given else "The file declares weights of its own."
        raise DataError(f"The lesson's formulas are for rows of equal weight. {advice}")
    if not state_of(model).request.center:
        raise DataError(f"The lesson's formulas are for centred columns. Leave out {option('center', False)}.")
    if state_of(model).rank < 2:
        raise DataError(
            "The lesson needs two components. Give it two columns that vary, and keep at least 2 with"
            f" {option('n_components')}."
        )
