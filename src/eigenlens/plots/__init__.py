"""Figures of a Model.

Each function returns a Matplotlib Figure in the fonts, sizes and colours of rcParams, which it leaves as they were.
A new figure is pyplot's current one, so `plt.show()` shows it and `plt.close()` frees it. One that has a single panel
takes `ax=`. Where a figure selects columns or samples rows, it says so.

`bare=True` leaves off the title and the caption, and `ax=` the caption. The figure, or the axes that were given, then
has their text as `.caption`.
"""

from eigenlens.plots._components import associations, choice, contributions, loadings, moves, scree
from eigenlens.plots._data import pairs, series, spectra, spread
from eigenlens.plots._heatmaps import correlation, covariance, equation
from eigenlens.plots._images import eigenimages, gallery
from eigenlens.plots._outliers import blame, monitor, outliers
from eigenlens.plots._reconstruction import parity, reconstruction
from eigenlens.plots._score_plot import biplot, correlation_circle, scores
from eigenlens.plots._time import history, rolling, scores_over_time

__all__ = [
    "associations", "biplot", "blame", "choice", "contributions", "correlation", "correlation_circle", "covariance",
    "eigenimages", "equation", "gallery", "history", "loadings", "monitor", "moves", "outliers", "pairs", "parity",
    "reconstruction", "rolling", "scores", "scores_over_time", "scree", "series", "spectra", "spread",
]  # fmt: skip
