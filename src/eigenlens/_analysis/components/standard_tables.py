"""The tables that a thesis reports, in the order and under the headings of SPSS."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens._analysis.components.adequacy import adequacy
from eigenlens._analysis.components.rotation import (
    COMMUNALITY,
    Method,
    Rotation,
    is_oblique,
    rotation_of,
    structure_of,
    sums_of_squares,
    turn_of,
)
from eigenlens._core.backend import Array
from eigenlens._core.projection import Projection
from eigenlens._errors import ChangedError, DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.noted_results import with_notes
from eigenlens._model.state import FittedState, component_names
from eigenlens._text.messages import Message
from eigenlens._text.notes import quoting

_ADEQUACY = (
    Message("Kaiser-Meyer-Olkin Measure of Sampling Adequacy"),
    Message("Bartlett's Test of Sphericity: Approx. Chi-Square"),
    Message("Bartlett's Test of Sphericity: df"),
    Message("Bartlett's Test of Sphericity: Sig."),
)
_STAGES = (
    Message("Initial Eigenvalues"),
    Message("Extraction Sums of Squared Loadings"),
    Message("Rotation Sums of Squared Loadings"),
)
_MEASURES = (Message("Total"), Message("% of Variance"), Message("Cumulative %"))
_COMMUNALITIES = (Message("Initial"), Message("Extraction"))
_VALUE, _COMPONENT = Message("Value"), Message("Component")
# The frames are for programs, and stay in English. A view words their headings with this.
HEADINGS = {each.template: each for each in (*_ADEQUACY, *_STAGES, *_MEASURES, *_COMMUNALITIES, _VALUE, _COMPONENT)}

_METHODS = {
    "varimax": Message("Rotation method: varimax with Kaiser normalisation."),
    "promax": Message("Rotation method: promax of power 4, from varimax with Kaiser normalisation, as R computes it."),
    "oblimin": Message("Rotation method: direct oblimin (delta = 0) with Kaiser normalisation."),
}
_EXTRACTION = Message("Extraction method: principal component analysis.")


@dataclass(frozen=True)
class NotedFrame:
    frame: pd.DataFrame
    notes: tuple[Message, ...]


def tables(model: Model, rotation: Method | Rotation | None = None) -> dict[str, pd.DataFrame]:
    """The frames `adequacy`, `communalities`, `variance` (in percent), `loadings` and `coefficients`.

    A rotation adds `rotated`, and an oblique one `structure` and `correlations`. All are then of the components that
    were rotated. Each frame has its footnotes in `.attrs["notes"]`.
    """
    found = standard_tables(model, None if rotation is None else rotation_of(model, rotation))
    for each in found.values():
        with_notes(each.frame, each.notes)
    return {name: each.frame for name, each in found.items()}


def extracted(model: Model, rotation: Rotation | None) -> FittedState:
    """The fit, with only those components kept that the tables are of."""
    return state_of(model) if rotation is None else state_of(model).keeping(len(turn_of(rotation)))


def standard_tables(model: Model, rotation: Rotation | None) -> dict[str, NotedFrame]:
    fit = extracted(model, rotation)
    count = Message("{count:# component was|# components were} extracted.", count=fit.kept)
    units = () if fit.is_of_correlations else (Message("Loadings are in the analysed units, and are no correlations."),)
    found = {
        "adequacy": _adequacy(model),
        "communalities": _communalities(fit),
        "variance": _variance(fit, rotation),
        "loadings": NotedFrame(fit.by_column(fit.loadings), (_EXTRACTION, count, *units)),
    }
    if rotation is not None:
        method = _METHODS[rotation.method]
        found["rotated"] = NotedFrame(
            rotation.loadings.copy(), (method, *units, *rotation_remarks(state_of(model), rotation))
        )
        if is_oblique(rotation):
            found["structure"] = NotedFrame(structure_of(rotation), (method, *units))
            found["correlations"] = NotedFrame(rotation.correlations.copy(), (method,))
    return found | {"coefficients": _coefficients(fit, rotation)}


def rotation_remarks(fit: FittedState, rotation: Rotation) -> Iterator[Message]:
    """Its notes as a paper can print them, without advice."""
    count = len(turn_of(rotation))
    if count < fit.kept:
        yield Message("The first {count} of the {kept} kept components were rotated.", count=count, kept=fit.kept)
    noisy = fit.n_rows is not None and fit.evidence.n_significant < count
    yield from (quoting(note) for note in rotation.notes if noisy or note.code != "rotated_count")


def _adequacy(model: Model) -> NotedFrame:
    try:
        found = adequacy(model)
        values, notes = [found.kmo, found.chi_square, found.df, found.p_value], tuple(map(quoting, found.notes))
    except ChangedError:
        raise
    except DataError as error:
        values, notes = [np.nan] * len(_ADEQUACY), (_why_undefined(state_of(model), error),)
    return NotedFrame(
        pd.DataFrame({_VALUE.template: values}, [each.template for each in _ADEQUACY], dtype=float), notes
    )


def _why_undefined(fit: FittedState, error: DataError) -> Message:
    """An error is in English, so the usual causes are worded again."""
    if fit.layout.categories:
        return Message("KMO and Bartlett's test are undefined for categories.")
    if fit.request.center and fit.holds_all and fit.rank < np.count_nonzero(fit.scaling.spread):
        return Message(
            "KMO and Bartlett's test are undefined, since some columns are combinations of others or there are too few"
            " rows."
        )
    return Message("{note}", note=str(error).replace("\n", " "))


def _communalities(fit: FittedState) -> NotedFrame:
    shares = np.column_stack([fit.scaling.spread > 0, (fit.correlations**2).sum(axis=1)])
    frame = pd.DataFrame(shares, fit.column_index(), [each.template for each in _COMMUNALITIES])
    return NotedFrame(frame, (_EXTRACTION, COMMUNALITY))


def _variance(fit: FittedState, rotation: Rotation | None) -> NotedFrame:
    def stage(heading: Message, sums: Array, add_up: bool = True) -> dict[tuple[str, str], pd.Series]:
        percent = 100 * sums / fit.decomposition.total
        measures = (sums, percent, np.minimum(percent.cumsum(), 100.0)) if add_up else (sums,)
        return {
            (heading.template, name.template): pd.Series(each) for name, each in zip(_MEASURES, measures, strict=False)
        }

    columns = stage(_STAGES[0], fit.eigenvalues) | stage(_STAGES[1], fit.eigenvalues[: fit.kept])
    notes = [_EXTRACTION]
    if not fit.is_of_correlations:
        notes.append(Message("Percentages are of the {variance}.", variance=fit.variance_name))
    if not fit.holds_all:
        notes.append(Message("The later eigenvalues were not computed."))
    if rotation is not None:
        columns |= stage(_STAGES[2], sums_of_squares(rotation), not is_oblique(rotation))
        if is_oblique(rotation):
            template = (
                "The rotated components are correlated, so their sums of squared structure loadings overlap, and do not"
                " add up to a total variance."
            )
            notes.append(Message(template))
    numbers = pd.RangeIndex(1, len(fit.eigenvalues) + 1, name=_COMPONENT.template)
    return NotedFrame(pd.DataFrame(columns).set_axis(numbers), tuple(notes))


def _coefficients(fit: FittedState, rotation: Rotation | None) -> NotedFrame:
    scoring = Projection.of(fit.decomposition, fit.kept, whiten=True)
    names, notes = component_names(fit.kept), [_EXTRACTION]
    if rotation is not None:
        scoring, names, notes = (
            scoring.turned(turn_of(rotation)),
            rotation.loadings.columns,
            [_METHODS[rotation.method]],
        )
    template = "The standardised columns times these coefficients give scores of unit variance."
    if not fit.request.center:
        template = "Each column over its root mean square, times these coefficients, gives scores of mean square 1."
    frame = pd.DataFrame(scoring.forward * fit.scaling.spread[:, None], fit.column_index(), names)
    return NotedFrame(frame, (*notes, Message(template)))
