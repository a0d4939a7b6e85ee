import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import by_svd, factor_data
from threadpoolctl import threadpool_info

from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.solvers.solve import solve
from eigenlens._core.statistics.moments import Moments, moments_of

pytestmark = pytest.mark.usefixtures("either_path")


@given(cuts=st.lists(st.integers(0, 80), max_size=6), offset=st.sampled_from([0.0, 1e9]), seed=st.integers(0, 99))
def test_merging_any_split_gives_the_moments_of_the_whole(cuts, offset, seed):
    values = factor_data(80, 4, seed=seed) + offset
    merged = functools.reduce(Moments.merge, (moments_of(Blocks.of(part)) for part in np.split(values, sorted(cuts))))
    assert merged.n_rows == merged.count == 80
    np.testing.assert_allclose(merged.scatter / 79, np.cov((values - offset).T), atol=1e-13)
    np.testing.assert_allclose(merged.origin - offset + merged.offset, (values - offset).mean(axis=0), atol=1e-14)


def test_an_origin_sampled_from_unusual_rows_is_replaced():
    values = factor_data(63_000, 3)
    values[::1000] += 1e5
    expected = np.cov(values.T)
    np.testing.assert_allclose(moments_of(Blocks.of(values)).scatter / 62_999, expected, rtol=2e-14)


def test_concurrent_fits_agree_and_restore_the_thread_limit():
    values = factor_data(60_000, 20)
    before = [pool["num_threads"] for pool in threadpool_info()]
    with ThreadPoolExecutor(6) as pool:
        fits = list(pool.map(lambda _: solve(Blocks.of(values), SolverOptions(5)), range(24)))
    assert [pool["num_threads"] for pool in threadpool_info()] == before
    for fitted in fits:
        np.testing.assert_allclose(
            fitted.values, by_svd(values)[0] if fitted is fits[0] else fits[0].values, rtol=1e-12
        )
