"""Components whose eigenvalues are too close to tell their directions apart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note

_TIED_SETS_NAMED = 3
_LONGEST_TIE = 2  # steps; the ends of a longer run may lie far apart


def tie_notes(fit: FittedState) -> Iterator[Note]:
    fitted = fit.decomposition
    kept = min(fitted.kept, fitted.rank)
    values = np.append(fitted.values[:kept], fitted.value_after(kept))
    gaps = 1 - values[1:] / values[:-1]
    cut = gaps[-1] <= max(1e-8, 10 * fitted.error)
    if cut:
        yield Note(
            "tied_cut",
            "PC{kept} and PC{next} are tied, so keeping {kept} picks an arbitrary direction from the tie. Keep more or"
            " fewer.",
            kept=kept,
            next=kept + 1,
        )
    # An eigenvalue's sampling error is about λ·√(2/n) (North, Bell, Cahalan and Moeng, 1982). In wide data, the noise
    # of the many columns lifts every eigenvalue by a floor that hardly varies (Yata and Aoshima, 2012), so only the
    # part above it counts.
    count, rows = min(kept - cut, fit.interpreted), fit.evidence.rows
    left = np.maximum(fitted.total - values.cumsum()[:count], 0.0)
    floors = left / np.maximum(rows.counts.sum() - 1 - np.arange(count), 1)
    signals = np.where(np.arange(count) < fit.evidence.n_significant, 1 - floors / values[:count], 1.0)
    close = np.flatnonzero(gaps[:count] < signals * (2 / (rows.freedom + 1)) ** 0.5) + 1
    if not len(close):
        return
    runs = np.split(close, np.flatnonzero(np.diff(close) > 1) + 1)
    first, *others = (
        Message("PC{first} and PC{last}" if len(run) == 1 else "PC{first} to PC{last}", first=run[0], last=run[-1] + 1)
        for run in runs
    )
    template = "{first} are nearly tied: read them {how}."
    if len(others) > _TIED_SETS_NAMED:
        template = "{first} are nearly tied: read them {how}. So are {others:clauses} and more."
    elif others:
        template = "{first} are nearly tied: read them {how}. So are {others:clauses}."
    how = Message("as a pair" if len(runs[0]) == 1 else "together")
    parts = {"first": first, "how": how, "others": others[:_TIED_SETS_NAMED]}
    if max(map(len, runs[: _TIED_SETS_NAMED + 1])) <= _LONGEST_TIE:
        yield Note("close_components", template, **parts)
    else:
        said = Message(template, **parts)
        yield Note("close_components", "{said} In a long run, each is tied only with its neighbours.", said=said)
