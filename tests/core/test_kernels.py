import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import kernel_checks
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sparse
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_up_to_sign, by_svd, factor_data

import eigenlens as el
from eigenlens._core import kernels
from eigenlens._core.backend import HOST
from eigenlens._core.blocks import Block
from eigenlens._core.kernels import strips


@given(seed=st.integers(0, 10**6))
def test_the_dense_kernels_equal_numpy(compiled, seed):
    kernel_checks.check_dense(seed)


@given(seed=st.integers(0, 10**6))
def test_the_sparse_kernels_equal_numpy(compiled, seed):
    kernel_checks.check_sparse(seed)


@given(seed=st.integers(0, 10**6))
def test_the_kernels_for_many_columns_equal_numpy(compiled, seed):
    kernel_checks.check_strips(seed)


@pytest.mark.parametrize("kind", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_every_value_of_sixteen_bits_is_widened(compiled, kind, precision):
    """Each row holds one value in one of 64 columns, so that it passes through the vector instructions."""
    every = np.arange(1 << 16, dtype=np.uint16).view(kind)
    values, scores = np.zeros((len(every), 64), kind), np.empty((len(every), 1), precision)
    values[np.arange(len(every)), np.arange(len(every)) % 64] = every
    strips.write_scores(Block(values, None, HOST), np.zeros(64), np.ones((64, 1)), np.zeros(1), scores)
    np.testing.assert_array_equal(scores[:, 0], every.astype(np.float32))


@pytest.mark.parametrize("kind", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize(
    "options",
    [{}, {"steps": ["log"]}, {"steps": ["length"]}, {"changes": "diff"}, {"missing_values": [340]}],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:.*rows with gaps")
def test_narrow_floats_give_what_their_float32_copy_gives(either_path, kind, options):
    values = (300 + 10 * factor_data(4200, 70)).astype(kind)
    narrow, wide = (el.fit(rows, 4, **options) for rows in (values, values.astype(np.float32)))
    np.testing.assert_allclose(narrow.variance["eigenvalue"][:4], wide.variance["eigenvalue"][:4], rtol=1e-6)
    np.testing.assert_allclose(narrow.transform(values), wide.transform(values.astype(np.float32)), atol=1e-4)
    assert narrow.summary() == wide.summary()


@pytest.mark.parametrize("kind", [np.float32, np.float16, np.uint8])
@pytest.mark.parametrize("order", ["C", "F"])
def test_float32_scores_are_centred_first(either_path, kind, order):
    offset = {np.float32: 1e5, np.float16: 1000, np.uint8: 200}[kind]
    values = np.asarray((offset + 2 * factor_data(3000, 300)).astype(kind), order=order)
    model = el.fit(values, 40, scale=False)
    expected = (values - values.mean(axis=0, dtype=np.float64)) @ model.directions.to_numpy()
    scores = model.transform(values, "float32")
    assert scores.dtype == np.float32
    np.testing.assert_allclose(scores, expected, atol=1e-6 * np.abs(expected).max())
    np.testing.assert_allclose(model.transform(values), expected, atol=1e-8)


def test_every_build_under_the_sanitizers(compiled, needs, tmp_path):
    needs(sys.platform == "linux" and shutil.which("gcc"), "the sanitizers are run with GCC on Linux")
    library, source = tmp_path / "sanitized.so", Path(kernels.__file__).with_name("module.c")
    flags = ["-shared", "-fPIC", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    chooser, headers = '-DBEST_ALLOWED=atoi(getenv("BEST_BUILD"))', sysconfig.get_path("include")
    subprocess.run(["gcc", *flags, chooser, "-I", headers, source, "-o", library], check=True)
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    # Python itself leaves memory unfreed at exit.
    surroundings = os.environ | {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}
    ran = subprocess.run(
        [sys.executable, kernel_checks.__file__, library], env=surroundings, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.split()[::2] == ["portable", compiled.instructions()]


@pytest.mark.parametrize(
    "arguments",
    [
        (np.ones((5, 3)), np.zeros(2), None, np.zeros((4, 3))),
        (np.ones((5, 3)), np.zeros(3), np.ones(4), np.zeros((4, 3))),
        (np.ones((5, 3)), np.zeros(3), None, np.zeros((3, 3))),
        (np.ones((5, 3)), np.zeros(3), None, np.zeros((4, 3), np.float32)),
        (np.ones((5, 3), int), np.zeros(3), None, np.zeros((4, 3))),
        (np.ones(3), np.zeros(3), None, np.zeros((4, 3))),
    ],
)
def test_an_array_that_does_not_fit_is_refused(compiled, arguments):
    with pytest.raises(ValueError, match="does not fit"):
        compiled.dense_cross(*arguments)


@pytest.mark.parametrize("shape", [(4, 3), (49, 48)])
def test_a_result_without_its_padding_is_refused(compiled, shape):
    with pytest.raises(ValueError, match="does not fit"):
        compiled.strip_cross(np.ones((5, 3)), np.zeros(3), None, np.zeros(shape))
    with pytest.raises(ValueError, match="does not fit"):
        compiled.strip_scores(np.ones((5, 3)), np.zeros(3), np.zeros(shape), np.zeros(2), np.zeros((5, 2)))


def _set(part, place, value):
    return lambda matrix: getattr(matrix, part).__setitem__(place, value)


DAMAGE = {
    "index too large": _set("indices", 5, 10**6),
    "index negative": _set("indices", 5, -1),
    "pointer falls": _set("indptr", 5, 10**6),
    "pointer negative": _set("indptr", 0, -4),
    "pointer past the cells": _set("indptr", -1, 10**6),
    "few pointers": lambda matrix: setattr(matrix, "indptr", matrix.indptr[:-3]),
    "few indices": lambda matrix: setattr(matrix, "indices", matrix.indices[:-3]),
}


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_sparse_matrix_is_refused(either_path, layout, damage):
    matrix = sparse.random_array((300, 250), density=0.05, format=layout, rng=0)
    model, estimator = el.fit(matrix, 2), el.PCA(2).fit(matrix)
    DAMAGE[damage](matrix)
    for use in (el.fit, model.transform, el.PCA(2).fit, estimator.transform):
        with pytest.raises(ValueError, match="damaged sparse matrix"):
            use(matrix)


@pytest.mark.parametrize("width", [7, 260])
def test_unsorted_and_repeated_cells_are_summed_and_left_as_they_were(either_path, width):
    rng = np.random.default_rng(0)
    indices, cells = rng.integers(width, size=6000), rng.standard_normal(6000)
    matrix = sparse.csr_array((cells.copy(), indices.copy(), np.arange(0, 6001, 10)), (600, width))
    values = matrix.toarray()
    np.testing.assert_allclose(el.fit(matrix, 3).variance["eigenvalue"][:3], by_svd(values, True)[0][:3], rtol=1e-12)
    assert np.array_equal(matrix.indices, indices) and np.array_equal(matrix.data, cells)


@pytest.mark.parametrize("store", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-3)])
def test_scores_of_thin_data(either_path, store, dtype, tolerance):
    values = (factor_data(70_001, 9) + 1000).astype(dtype)
    scores = np.asarray(el.fit(store(values), 3, scale=False).transform(store(values)))
    expected = (values - values.mean(axis=0, dtype=np.float64)) @ by_svd(values)[1][:, :3]
    assert_same_up_to_sign(scores, expected, atol=tolerance)


def test_the_version_names_the_path(either_path, cli):
    said = "no compiled kernels" if either_path is None else f"{either_path.instructions()} kernels"
    assert cli("--version").out == f"eigenlens {el.__version__} ({said})\n"
