"""One table of hard cases, crossed with every solver, with and without the compiled kernels."""

import mpmath
import numpy as np
import pytest
import scipy.sparse as sparse
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_up_to_sign, by_svd, factor_data, with_spectrum

from eigenlens._core.backend import EPS
from eigenlens._core.blocks import Blocks
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.solvers.solve import solve, solve_covariance, solve_gram, solve_lanczos
from eigenlens._errors import DataError

pytestmark = pytest.mark.usefixtures("either_path")

SOLVERS = {
    "covariance": (solve_covariance, np.asarray),
    "gram": (solve_gram, np.asarray),
    "lanczos": (solve_lanczos, np.asarray),
    "sparse covariance": (solve_covariance, sparse.csr_array),
    "sparse lanczos": (solve_lanczos, sparse.csr_array),
}


@pytest.fixture(params=SOLVERS)
def run(request):
    solver, store = SOLVERS[request.param]
    return lambda values, count=None, weights=None, **options: solver(
        Blocks.of(store(values), weights), SolverOptions(count, **options)
    )


def check(fitted, exact, tolerance=1e-9, reference_error=2e-14):
    """Within tolerance, and the estimate is neither ten times too hopeful nor outside the promise."""
    errors = np.abs(fitted.values[: fitted.kept] / exact[: fitted.kept] - 1)
    assert errors.max() <= tolerance
    assert errors.max() <= 10 * fitted.error + reference_error
    assert fitted.error <= tolerance
    vectors = fitted.vectors[:, : fitted.kept]
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(fitted.kept), atol=1e-10)


def exact_eigenvalues(values):
    with mpmath.workdps(60):
        matrix = mpmath.matrix(values.tolist())
        centred = matrix - mpmath.ones(len(values), len(values)) * matrix / len(values)
        found = mpmath.eigsy(centred.T * centred / (len(values) - 1), eigvals_only=True)
        return np.sort([float(value) for value in found])[::-1]


BASE = factor_data(300, 120, factors=6)
ROWS = np.arange(300.0)[:, None]
OFFSET_CASES = {
    "plain": BASE,
    "offset 1e6": BASE + 1e6,
    "offset 1e9": BASE + 1e9,
    "one column at 1e9": BASE + 1e9 * (np.arange(120) == 7),
    "drifting": BASE + 30 * ROWS,
    "units of 1e-20": BASE * 1e-20,
    "units of 1e60": BASE * 1e60,
    "wide": factor_data(40, 500) + 1e6,
    "pixels": (BASE * 12 + 128).clip(0, 255).astype(np.uint8),
    "many columns at 1e9": factor_data(700, 210, factors=6) + 1e9,
    "many columns, by column, drifting": np.asfortranarray(factor_data(300, 210, factors=6) + 30 * ROWS),
    "fortran": np.asfortranarray(BASE),
    "strided": BASE[::-2, ::2],
    "slow decay": with_spectrum(400, 300, np.arange(1, 301) ** -0.05),
}


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("case", OFFSET_CASES)
def test_equals_the_svd(run, case, scale):
    values = OFFSET_CASES[case].view()
    values.flags.writeable = False
    fitted = run(values, 10, scale=scale)
    exact, directions = by_svd(values, scale)
    reference_error = 4 * EPS * np.sqrt(exact[0] / exact[9]) + 1e-14
    check(fitted, exact, reference_error=reference_error)
    assert_same_up_to_sign(fitted.vectors[:, :10], directions[:, :10], atol=1e-8)
    closest = (1 - exact[1:11] / exact[:10]).min()
    assert_same_up_to_sign(fitted.vectors[:, :10], directions[:, :10], atol=(fitted.error + reference_error) / closest)


def test_float32_with_an_offset(run):
    values = (factor_data(6000, 12) + 1000).astype(np.float32)
    values = values[:500] if run(values[:20], 1).solver == "gram" else values
    check(run(values, 8), by_svd(values)[0], 1e-5)


@pytest.mark.parametrize("noise", [0.3, 1e-2])
def test_float32_with_a_million_rows(noise):
    values = (factor_data(1_000_000, 6, noise=noise) + 1000).astype(np.float32)
    check(solve(Blocks.of(values), SolverOptions(6)), by_svd(values)[0], 1e-5)


@pytest.mark.parametrize("width", [6, 100])
@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_float32_whose_squares_leave_its_range(unit, width):
    values = (factor_data(6000, width) * unit).astype(np.float32)
    check(solve(Blocks.of(values), SolverOptions(6)), by_svd(values)[0], 1e-5)


@pytest.mark.parametrize("shape", [(200_000, 30), (40_000, 70)])
def test_float32_of_few_levels(shape):
    values = np.where(factor_data(*shape) > 0, 0.1, 0.7).astype(np.float32)
    check(solve(Blocks.of(values), SolverOptions(30)), by_svd(values)[0], 1e-5)


def test_long_sums_of_two_levels():
    """They round the same way each time. The expected values come from exact counts."""
    flags = np.random.default_rng(0).random((200_000, 150), np.float32) > 0.4
    together = np.dot(flags.T.astype(np.float32), flags.astype(np.float32)).astype(np.int64)
    scatter = (len(flags) * together - np.outer(together.diagonal(), together.diagonal())) / len(flags)
    exact = np.linalg.eigvalsh(scatter / (len(flags) - 1))[::-1] * (0.7 - 0.1) ** 2
    check(solve(Blocks.of(np.where(flags, 0.1, 0.7)), SolverOptions(3)), exact)


@pytest.mark.parametrize("kind", [np.float32, np.float16, np.float64, np.uint8])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_columns_of_any_type_and_order(kind, order, weighted):
    """The rows are sorted, so a typical one is far from most."""
    values = np.asarray(np.sort(factor_data(9000, 161) * 5 + 128, axis=0).astype(kind), order=order)
    weights = np.random.default_rng(0).integers(0, 3, 9000) if weighted else np.ones(9000, int)
    fitted = solve_covariance(Blocks.of(values, 1.0 * weights if weighted else None), SolverOptions(8))
    check(fitted, by_svd(values.repeat(weights, axis=0))[0], 1e-9 if kind in (np.float64, np.uint8) else 1e-5, 1e-12)


@pytest.mark.parametrize(
    "leading",
    [1 / np.arange(1, 41), [3, *[2] * 9, 1.5], 0.1 ** np.arange(0, 6, 0.3), [0.0101]],
    ids=lambda own: len(own),
)
def test_a_few_eigenpairs_of_a_large_matrix(leading):
    """A power law, repeated values, a range that needs the second pass, and a spectrum too flat to iterate on."""
    singular = np.concatenate([leading, np.linspace(0.9, 0.8, 710 - len(leading)) * leading[-1]])
    check(solve_covariance(Blocks.of(with_spectrum(720, 710, singular)), SolverOptions(15)), singular**2, 1e-9, 1e-11)


def test_float32_refines_only_the_leading_directions():
    values = with_spectrum(6000, 250, 0.7 ** np.arange(250)).astype(np.float32)
    check(solve_covariance(Blocks.of(values), SolverOptions(14)), by_svd(values)[0], 1e-5)


@pytest.mark.parametrize("smallest", [1e-4, 1e-7, 1e-10])
def test_small_singular_values_are_as_good_as_an_svd(run, smallest):
    values = with_spectrum(60, 24, np.geomspace(1, smallest, 24))
    fitted, exact = run(values, 24), exact_eigenvalues(values)
    errors = np.abs(fitted.values / exact - 1)
    assert (errors <= np.maximum(1e-9, 2 * EPS * np.sqrt(exact[0] / exact))).all()
    assert errors.max() <= 10 * fitted.error
    assert fitted.rank == 24


def test_a_first_row_far_from_the_rest(run):
    values = factor_data(60, 8)
    values[0] += 1e7
    fitted, exact = run(values, 8), exact_eigenvalues(values)
    errors = np.abs(fitted.values / exact - 1)
    assert errors.max() <= max(1e-9, 2 * EPS * np.sqrt(exact[0] / exact[-1]))
    assert errors.max() <= 10 * fitted.error


def test_a_timestamp_beside_small_columns(run):
    values = factor_data(60, 8)
    values[:, 3] = 1.7e9 + 86400 * np.arange(60)
    fitted, exact = run(values, 5), exact_eigenvalues(values)
    errors = np.abs(fitted.values[:5] / exact[:5] - 1)
    assert errors.max() <= min(1e-9, 10 * fitted.error + 1e-15)


@pytest.mark.parametrize("copies", [2, 3, 9, 20])
def test_repeated_eigenvalues_are_all_found(run, copies):
    singular = np.concatenate([[3.0], np.full(copies, 2.0), np.linspace(1.9, 0.1, 299 - copies)])
    check(run(with_spectrum(400, 300, singular), copies + 4), singular**2)


def test_identical_sparse_blocks():
    block = sparse.random_array((200, 150), density=0.05, rng=0)
    matrix = sparse.block_diag([block] * 4, format="csr")
    check(solve_lanczos(Blocks.of(matrix), SolverOptions(12)), by_svd(matrix.toarray())[0])


@pytest.mark.parametrize("scale", [False, True])
def test_sparse_with_one_full_offset_column(scale):
    values = sparse.random_array((900, 400), density=0.03, rng=1).toarray()
    values[:, 5] = 1e9 + np.random.default_rng(0).standard_normal(900)
    check(solve_lanczos(Blocks.of(sparse.csr_array(values)), SolverOptions(8, scale=scale)), by_svd(values, scale)[0])


@pytest.mark.parametrize("solver", [solve_covariance, solve_lanczos])
@pytest.mark.parametrize("scale", [False, True])
def test_mostly_empty_columns_beside_full_and_constant_ones(solver, scale):
    values = sparse.random_array((5000, 220), density=0.03, rng=1).toarray()
    values[:, :2] = np.array([1e9, -3]) + factor_data(5000, 2)
    fitted = solver(
        Blocks.of(sparse.csr_array(np.column_stack([values, np.full(5000, 0.1)]))), SolverOptions(8, scale=scale)
    )
    check(fitted, by_svd(values, scale)[0])


@pytest.mark.parametrize("density", [0.01, 0.1, 0.3])
@pytest.mark.parametrize("count", [1, 2, 10])
def test_lanczos_directions_of_sparse_noise(density, count):
    """Neighbouring eigenvalues differ by about 1 %, which makes the directions a hundred times the less sure."""
    matrix = sparse.random_array((1000, 300), density=density, format="csr", rng=count)
    found = solve_lanczos(Blocks.of(matrix), SolverOptions(count)).vectors
    assert_same_up_to_sign(found[:, :count], by_svd(matrix.toarray())[1][:, :count], atol=1e-11)


@pytest.mark.parametrize("shape", [(40, 3000), (1100, 1200), (5000, 230)])
def test_pixels_at_the_ends_of_their_range(shape):
    """The sums are as large as they can be, and the variance is a tiny part of them."""
    values = (np.random.default_rng(0).random(shape) < 0.01).astype(np.uint8)
    values[:, ::2] = 255 - values[:, ::2]
    solver = solve_gram if shape[0] < shape[1] else solve_covariance
    check(solver(Blocks.of(values), SolverOptions(20)), by_svd(values)[0], 1e-12)


def test_lanczos_restarts_when_memory_is_short():
    singular = np.arange(1, 501) ** -0.05
    blocks = Blocks.of(with_spectrum(600, 500, singular))
    check(solve_lanczos(blocks, SolverOptions(10, memory=700_000)), singular**2)


def test_rank_deficient_data(run):
    fitted = run(factor_data(50, 30, factors=4, noise=0) + 1000, 9)
    assert fitted.rank == 4
    np.testing.assert_allclose(fitted.vectors.T @ fitted.vectors, np.eye(fitted.vectors.shape[1]), atol=1e-9)


def test_which_columns_are_constant(run):
    rng = np.random.default_rng(0)
    clock = 1.7e15 + np.round(400 * rng.standard_normal(50))
    wobble = np.where(rng.random(50) < 0.5, 0.3, 0.1 + 0.2)
    values = np.column_stack([np.full(50, 0.1), wobble, np.zeros(50), clock, rng.standard_normal((50, 2))])
    fitted = run(values, 3, scale=True)
    assert (fitted.scaling.spread > 0).tolist() == [False, False, False, True, True, True]
    assert not fitted.vectors[:3, :3].any()
    check(fitted, by_svd(values[:, 3:], scale=True)[0])


def test_two_standardised_columns_have_one_sign_pattern(run):
    rng = np.random.default_rng(0)
    values = factor_data(30, 2, factors=1)
    patterns = {tuple(np.sign(run(rng.permutation(values), 2, scale=True).vectors).ravel()) for _ in range(40)}
    assert len(patterns) == 1


def test_a_share_that_is_met_exactly(run):
    rng = np.random.default_rng(0)
    values = np.vstack([np.diag([3.0, 3, 1, 1]), -np.diag([3.0, 3, 1, 1])]) * 0.1
    assert {run(rng.permutation(values), share=0.9).kept for _ in range(20)} == {2}
    assert run(values, share=1 - 2**-53).kept == 4


@pytest.mark.parametrize("share", [0.3, 0.9])
def test_a_share_to_keep(run, share):
    singular = np.arange(1, 301) ** -0.6
    fitted = run(with_spectrum(400, 300, singular), share=share)
    assert fitted.kept == np.argmax(np.cumsum(singular**2) >= share * np.sum(singular**2)) + 1
    check(fitted, singular**2)


@pytest.mark.parametrize("unit", [1e-170, 1e-150, 1e150, 1e160])
@pytest.mark.parametrize("scale", [False, True])
def test_extreme_units_are_refused(run, unit, scale):
    values = factor_data(20, 4)
    values[:, 1] = np.resize([0, 0, unit, -unit], 20)
    with pytest.raises(DataError, match="square"):
        run(values, 2, scale=scale)


def test_an_integer_weight_repeats_the_row(run):
    weights = np.random.default_rng(0).integers(0, 4, 300)
    values = BASE + 100
    check(run(values, 6, weights.astype(float), scale=True), by_svd(np.repeat(values, weights, axis=0), True)[0])


def test_without_centring(run):
    values = BASE + 3
    check(run(values, 6, center=False), np.linalg.svd(values, compute_uv=False) ** 2 / 299)


@pytest.mark.parametrize(
    ("shape", "count", "name"), [((3000, 50), 5, "covariance"), ((50, 3000), 5, "gram"), ((1500, 1500), 3, "lanczos")]
)
def test_the_choice_of_solver_is_deterministic(shape, count, name):
    blocks = Blocks.of(factor_data(*shape))
    first, second = solve(blocks, SolverOptions(count)), solve(blocks, SolverOptions(count))
    assert first.solver == name
    assert np.array_equal(first.vectors, second.vectors)


def test_only_the_needed_eigenpairs_of_a_large_matrix():
    values = factor_data(1600, 1500)
    exact = np.linalg.eigvalsh(np.cov(values.T))[::-1]
    check(solve_covariance(Blocks.of(values), SolverOptions(20)), exact, reference_error=1e-12)


@given(
    solver=st.sampled_from(sorted(SOLVERS)),
    rows=st.integers(3, 60),
    columns=st.integers(1, 40),
    offset=st.sampled_from([0, 1e3, 1e9]),
    scale=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_shape_equals_the_svd(solver, rows, columns, offset, scale, seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((rows, columns)) * 10.0 ** rng.uniform(-1, 1, columns) + offset
    run, store = SOLVERS[solver]
    fitted = run(Blocks.of(store(values)), SolverOptions(int(rng.integers(1, min(rows - 1, columns) + 1)), scale=scale))
    check(fitted, by_svd(values, scale)[0], reference_error=1e-12)
