"""What fitting columns of categories asks of the other options, of the solver and of the notes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._errors import DataError
from eigenlens._options import Options
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._text.advice import option
from eigenlens._text.notes import Note

# A category of a smaller share can make a component by itself (Le Roux and Rouanet, 2010).
_RARE_SHARE = 0.05
# In a column of many categories all are small, so one is rare only under this part of an even share.
_PART_OF_EVEN_SHARE = 0.5


def check_options_for_categories(options: Options) -> None:
    if options.robust:
        raise DataError(
            f"{option('robust')} cannot go with {option('categorical')}, since it would take every rare category for"
            " an outlier.\nFit the numbers robustly, and leave the rows that it sets aside out of this fit with"
            f" {option('drop_rows')}."
        )
    if options.changes is not None:
        raise DataError(
            f"{option('changes')} cannot go with {option('categorical')}, since a category has no difference from"
            " the last."
        )
    if options.scale not in (None, True) or not options.center:
        raise DataError(
            f"{option('categorical')} needs the columns centred and standardised, which is what balances numbers"
            " against categories.\nLeave out the options for scaling and centring."
        )


def without_idle_components(fitted: Decomposition) -> Decomposition:
    """A column's categories sum to 1, so each such column gives one component that never has any variance."""
    most = fitted.scaling.dimensions
    if len(fitted.values) <= most:
        return fitted
    kept, rank = min(fitted.kept, most), min(fitted.rank, most)
    return replace(fitted, values=fitted.values[:most], vectors=fitted.vectors[:, :most], kept=kept, rank=rank)


def category_notes(scaling: Scaling, layout: ColumnLayout) -> Iterator[Note]:
    template = (
        "This is a factor analysis of mixed data: each column, of numbers or of categories, can add up to 1 to a"
        " component's eigenvalue."
    )
    if not layout.n_numeric:
        template = (
            "This is a multiple correspondence analysis. Its shares are small by nature, since each category adds to"
            " the total variance."
        )
    yield Note("categories", template)
    shares = scaling.centre[layout.n_numeric :]
    even = 1 / np.repeat(scaling.categories, scaling.categories)
    rare = np.flatnonzero((shares > 0) & (shares < np.minimum(_RARE_SHARE, _PART_OF_EVEN_SHARE * even)))
    if len(rare):
        yield Note(
            "rare_categories",
            "{names:list} {names:holds|each hold} under {share:exact percent} of the rows. A rare category can make a"
            " component by itself; pool it with another if it does.",
            names=[layout.names[layout.n_numeric + at] for at in rare.tolist()],
            share=_RARE_SHARE,
        )
