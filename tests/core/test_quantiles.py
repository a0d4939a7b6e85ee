import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from eigenlens._core.statistics.quantiles import beta_above, beta_tail, chi_square_above

SHAPES = st.floats(-0.5, 4).map(lambda power: 10**power)
ALPHAS = st.floats(-12, -0.01).map(lambda power: 10**power)


@settings(max_examples=150)
@given(freedom=SHAPES, alpha=ALPHAS)
def test_chi_square_quantiles_equal_scipy(freedom, alpha):
    assert chi_square_above(freedom, alpha) == pytest.approx(stats.chi2.isf(alpha, freedom), rel=1e-10, abs=0)


@settings(max_examples=150)
@given(a=SHAPES, b=SHAPES, alpha=ALPHAS)
def test_beta_quantiles_equal_scipy(a, b, alpha):
    assert beta_above(a, b, alpha) == pytest.approx(stats.beta.isf(alpha, a, b), rel=1e-9, abs=0)


@settings(max_examples=150)
@given(a=SHAPES, b=SHAPES, x=st.floats(0, 1))
def test_beta_tails_equal_scipy(a, b, x):
    assert beta_tail(a, b, x) == pytest.approx(stats.beta.sf(x, a, b), rel=1e-9, abs=1e-250)


def test_an_undefined_share_has_an_undefined_tail():
    assert np.isnan(beta_tail(2, 3, np.nan))
