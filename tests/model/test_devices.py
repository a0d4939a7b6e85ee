"""The array-API path: on the CPU everywhere, and on CUDA where there is one."""

import importlib
import importlib.util
import pickle
import traceback
import warnings
from contextlib import contextmanager

import array_api_strict
import numpy as np
import pytest
from support import by_svd, factor_data, with_spectrum

import eigenlens as el
from eigenlens._core.backend import Backend, to_host

CASES = {
    "covariance": (factor_data(500, 12) + 1e6, 4),
    "gram": (factor_data(30, 400) + 1e6, 4),
    "lanczos": (factor_data(1500, 1500) + 1e6, 3),
}


@pytest.fixture
def torch(needs):
    needs(importlib.util.find_spec("torch"), "PyTorch is not installed")
    return importlib.import_module("torch")


@pytest.fixture(
    params=[
        "strict",
        "torch",
        pytest.param("torch cuda", marks=pytest.mark.gpu),
        pytest.param("cupy", marks=pytest.mark.gpu),
    ]
)
def put(request):
    if request.param == "strict":
        return array_api_strict.asarray
    if request.param == "cupy":
        return pytest.importorskip("cupy", reason="GPU test: CuPy is not installed").asarray
    torch, device = request.getfixturevalue("torch"), "cuda" if "cuda" in request.param else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("GPU test: no CUDA device")
    return lambda values: torch.asarray(values, device=device)


@pytest.mark.parametrize("solver", CASES)
def test_each_solver_on_the_device(put, solver, tmp_path):
    values, count = CASES[solver]
    model, host, array = el.fit(put(values), count), el.fit(values, count), put(values)
    assert model.solver.name == solver
    np.testing.assert_allclose(model.variance, host.variance, rtol=1e-9)
    for found, expected in (
        (model.scores, host.scores),
        (model.transform(array), host.scores),
        (model.residuals(), host.residuals()),
    ):
        assert (type(found), found.device) == (type(array), array.device)
        np.testing.assert_allclose(to_host(found), expected, atol=1e-6)
    model.save(tmp_path / "m.pca")
    np.testing.assert_allclose(el.load(tmp_path / "m.pca").transform(values), host.scores, atol=1e-6)


@pytest.mark.parametrize("shape", [(200, 12), (13, 300)])
def test_the_accuracy_pass_weights_and_float32(put, shape):
    singular = np.geomspace(1, 1e-6, 12)
    np.testing.assert_allclose(
        el.fit(put(with_spectrum(*shape, singular)), 12, scale=False).variance["eigenvalue"], singular**2, rtol=1e-9
    )
    single, weights = (factor_data(*shape) + 1000).astype(np.float32), np.arange(shape[0]) % 3
    pca = el.PCA(3).fit(put(single), sample_weight=weights)
    np.testing.assert_allclose(pca.explained_variance_, by_svd(np.repeat(single, weights, axis=0))[0][:3], rtol=1e-5)
    assert pca.transform(put(single)).dtype == put(single).dtype


def test_gaps_on_a_device(put):
    values = factor_data(100, 6)
    values[3, 2] = np.nan
    np.testing.assert_allclose(to_host(el.fit(put(values), 2).scores), el.fit(values, 2).scores, atol=1e-8)


@pytest.mark.parametrize("device", ["cpu:0", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_host_data_streams_through_a_device(torch, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("GPU test: no CUDA device")
    values = factor_data(3000, 12)
    np.testing.assert_allclose(el.fit(values, 3, device=device).scores, el.fit(values, 3).scores, atol=1e-10)


def test_an_unknown_device_is_explained():
    with pytest.raises(el.DataError, match="`device`"):
        el.fit(factor_data(10, 3), device="abacus")


def test_gap_codes_weights_and_one_row_on_a_device(put):
    values = factor_data(60, 3)
    values[3, 1] = -999
    model = el.fit(el.read(values, missing_values=-999), 2)
    np.testing.assert_allclose(to_host(model.transform(put(values))), model.transform(values), atol=1e-12)
    np.testing.assert_allclose(to_host(model.transform(put(values[0]))), model.transform(values[0]), atol=1e-12)
    on_device = el.fit(put(values), 2)
    np.testing.assert_allclose(to_host(pickle.loads(pickle.dumps(on_device)).scores), to_host(on_device.scores))


def test_tensors_that_need_gradients_or_are_sparse(torch):
    values = torch.tensor(factor_data(60, 3))
    assert el.fit(values, weights=torch.ones(60, requires_grad=True)).n_rows == 60
    with warnings.catch_warnings(action="ignore"), pytest.raises(el.DataError, match="sparse tensor"):
        el.fit(values.to_sparse_csr())


@pytest.mark.parametrize("case", ["covariance", "gram", "streamed"])
def test_every_product_runs_with_its_device_current(torch, monkeypatch, case):
    """CuPy needs that for a second GPU. PyTorch stands in for it, and reports any work outside the context."""
    depth, outside = [], set()
    harmless = {"__get__", "__getitem__", "__len__", "detach", "cpu", "numpy", "dim", "zeros", "reshape"}

    @contextmanager
    def active(backend):
        depth.append(not backend.on_host)
        try:
            yield
        finally:
            depth.pop()

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), options=None):
            if not any(depth) and function.__name__ not in harmless:
                outside.add(f"{function.__name__} in {[frame.name for frame in traceback.extract_stack()[-6:-1]]}")
            return function(*arguments, **options or {})

    monkeypatch.setattr(Backend, "active", active)
    values = CASES.get(case, CASES["covariance"])[0]
    data = values if case == "streamed" else torch.tensor(values)
    with Watch():
        model = el.fit(data, 3, exclude=1, device="cpu:0" if case == "streamed" else None)
        model.summary(), model.inverse_transform(model.scores), model.transform(data), el.outliers(model, data)
        model.reconstruct(data), model.residuals(standardized=True), model.prepared(), el.cos2(model, "rows")
        estimator = el.PCA(3).fit(data)
        estimator.inverse_transform(estimator.transform(data)), el.PCA(3).partial_fit(data)
    assert not outside, "\n".join(outside)
