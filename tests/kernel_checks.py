"""Each kernel beside NumPy, on awkward arrays drawn from a seed.

As a script, it runs them on the library at a given path, in each build that the processor has.
"""

import importlib.util
import os
import sys

import ml_dtypes
import numpy as np
import scipy.sparse

from eigenlens._core import kernels
from eigenlens._core.backend import HOST
from eigenlens._core.blocks import Block
from eigenlens._core.kernels import dense, sparse, strips

# On either side of a vector, a tile, a panel, and the rows that are summed before a flush.
HEIGHTS = (1, 2, 3, 5, 15, 16, 17, 63, 64, 65, 130, 2049, 4097)
LAYOUTS = (
    np.ascontiguousarray,
    np.asfortranarray,
    lambda values: np.repeat(values, 2, axis=1)[:, ::2],
    lambda values: values[::-1, ::-1].copy()[::-1, ::-1],
    lambda values: np.hstack([values, values])[:, : values.shape[1]],
    lambda values: values.astype(values.dtype.newbyteorder()),
    lambda values: np.frombuffer(b" " + values.tobytes(), values.dtype, offset=1).reshape(values.shape),
)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-13 * (1 + np.abs(expected).max()))


def some_weights(rng, rows):
    return (None, np.ones(rows)) if rng.random() < 0.5 else (rng.integers(0, 4, 2 * rows)[::2] / 2,) * 2


def check_dense(seed):
    rng = np.random.default_rng(seed)
    rows, width, count = rng.choice(HEIGHTS), rng.integers(1, 60), rng.integers(1, 33)
    values = (10 * rng.standard_normal((rows, width))).astype(rng.choice([np.float32, np.float64, np.int16]))
    given, weights = some_weights(rng, rows)
    block = Block(LAYOUTS[seed % len(LAYOUTS)](values), given, HOST)
    origin, forward, bias = rng.standard_normal(width), rng.standard_normal((width, count)), rng.standard_normal(count)
    shifted = values - origin

    cross, sums = dense.shifted_cross(block, origin)
    assert_close(cross, shifted.T * weights @ shifted)
    assert_close(sums, weights @ shifted)

    scores, single = np.empty((rows, count)), np.empty((rows, count), np.float32)
    dense.write_scores(block, origin, forward, bias, scores)
    dense.write_scores(block, origin, forward, bias, single)
    assert_close(scores, shifted @ forward - bias)
    np.testing.assert_array_equal(single, scores.astype(np.float32))

    weighted = weights[:, None] * (shifted @ forward - bias)[:, :8]
    total, sums = dense.there_and_back(block, origin, forward[:, :8], bias[:8])
    assert_close(total, weighted.T @ shifted)
    assert_close(sums, weighted.sum(axis=0))


def check_strips(seed):
    """The values are such that every type holds them, their differences and their products exactly."""
    rng = np.random.default_rng(seed)
    rows, count = rng.choice([1, 3, 16, 17, 25, 255, 256, 257, 530, 1025]), rng.choice([1, 5, 16, 17, 33, 48, 49, 70])
    width = rng.choice([rng.integers(1, 110), rng.choice([255, 256, 258, 390, 450])], p=[0.85, 0.15])
    kind = rng.choice([np.float64, np.float32, np.float16, ml_dtypes.bfloat16, np.uint8, np.int16])
    values, layout = rng.integers(0, 100, (rows, width)), LAYOUTS[seed % len(LAYOUTS)]
    stored = values.astype(kind)
    given = None if rng.random() < 0.5 else (rng.integers(0, 3, 2 * rows)[::2] / 2) ** 2
    block = Block(stored if kind is ml_dtypes.bfloat16 and layout is LAYOUTS[5] else layout(stored), given, HOST)
    weights, origin = np.ones(rows) if given is None else given, rng.integers(0, 100, width)
    shifted, forward, bias = 1.0 * values - origin, rng.integers(-9, 9, (width, count)), rng.integers(0, 9, count) / 2
    for precision in (np.float64, np.float32):
        cross, sums, squares = strips.shifted_cross(block, origin.astype(precision))
        np.testing.assert_array_equal(cross, shifted.T * weights @ shifted)
        np.testing.assert_array_equal(sums, weights @ shifted)
        scores = np.empty((rows, count), precision)
        strips.write_scores(block, origin, forward, bias, scores)
        np.testing.assert_array_equal(scores, shifted @ forward - bias)
    np.testing.assert_array_equal(squares, cross.diagonal())

    pixels = rng.choice(np.array([0, 1, 127, 128, 200, 255], np.uint8), (rows, width))
    cross, sums = strips.byte_cross(Block(layout(pixels), None, HOST))
    np.testing.assert_array_equal(cross, (pixels.T - 128.0) @ (pixels - 128.0))
    np.testing.assert_array_equal(sums, (pixels - 128.0).sum(axis=0))


def untidy_rows(rng, rows, width):
    """Some rows are empty, and the cells of the others come in any order and may name a column twice."""
    lengths = rng.integers(0, 12, rows) * (rng.random(rows) < rng.choice([0, 0.5, 1]))
    index_type, cell_type = rng.choice([np.int32, np.int64]), rng.choice([np.float32, np.float64, np.int8])
    matrix = scipy.sparse.csr_array((rows, width), dtype=cell_type)
    matrix.indptr = np.append(0, lengths.cumsum()).astype(index_type)
    matrix.indices = rng.integers(width, size=lengths.sum()).astype(index_type)
    matrix.data = (3 * rng.standard_normal(lengths.sum())).astype(cell_type)
    values = np.zeros((rows, width))
    np.add.at(values, (np.repeat(np.arange(rows), lengths), matrix.indices), matrix.data)
    return matrix, values


def check_sparse(seed):
    rng = np.random.default_rng(seed)
    rows, width, count = rng.choice(HEIGHTS), rng.integers(1, 60), rng.integers(1, 10)
    matrix, values = untidy_rows(rng, rows, width)
    given, weights = some_weights(rng, rows)
    origin = rng.standard_normal(width) * (rng.random(width) < 0.2)
    shifted = values - origin

    cross, sums = sparse.shifted_cross(Block(matrix, given, HOST), origin)
    assert_close(cross, shifted.T * weights @ shifted)
    assert_close(sums, weights @ shifted)

    span, vectors, offsets = slice(rows // 3, rows), rng.standard_normal((width, count)), rng.standard_normal(count)
    checked = sparse.CheckedRows.of(matrix).rows(span)
    scores, total = checked.there_and_back(vectors, offsets, None if given is None else given[span])
    expected = weights[span, None] * (values[span] @ vectors + offsets)
    assert_close(scores, expected)
    assert_close(total, values[span].T @ expected)


if __name__ == "__main__":
    kernels.compiled = importlib.util.module_from_spec(importlib.util.spec_from_file_location("_compiled", sys.argv[1]))
    for build in "012":
        os.environ["BEST_BUILD"] = build
        for seed in range(100):
            check_dense(seed)
            check_sparse(seed)
            check_strips(seed)
        print(kernels.compiled.instructions())
