"""The test behind both analysis of variance and a correlation."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array


def share_p_value(share: Array, between: float, within: Array | float) -> Array:
    """The chance of explaining at least this share of a variance, with these degrees of freedom; NaN with too few.

    Under normality the share follows a Beta law.
    """
    from scipy.special import betaincc

    defined = (between >= 1) & (np.asarray(within) >= 1 - 1e-9)
    return np.where(defined, betaincc(max(between, 1) / 2, np.maximum(within, 1) / 2, np.clip(share, 0, 1)), np.nan)
