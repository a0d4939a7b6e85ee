"""R, MATLAB, HDF5, safetensors and .npz files. R itself wrote the simulated files in fixtures/r."""

import importlib.util

import h5py
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from scipy import io as sio
from scipy import sparse
from support import ROOT, by_svd, factor_data, small_batches

import eigenlens as el

R = ROOT / "tests/fixtures/r"
VALUES = pd.read_csv(R / "values.csv", index_col=0)
X = factor_data(200, 5)


@pytest.mark.parametrize(
    ("name", "options", "first_label"),
    [
        ("frame.rds", {}, pd.Timestamp("2024-01-01")),
        ("tibble.rds", {"exclude": "n"}, pd.Timestamp("2024-02-01")),
        ("matrix.rds", {}, "s1"),
        ("workspace.RData", {"variable": "plots"}, pd.Timestamp("2024-01-01")),
        ("workspace.RData", {"variable": "study/counts"}, "s1"),
        ("bare.rds", {}, 0),
        ("series.rds", {}, None),
        ("sparse.rds", {}, 0),
    ],
)
def test_r(name, options, first_label):
    found = el.fit(R / name, **options).prepared()
    np.testing.assert_allclose(found, VALUES)
    assert first_label is None or found.index[0] == first_label
    assert first_label == 0 or list(found) == list(VALUES)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_r_columns_of_matrices_and_ordered_factors():
    np.testing.assert_allclose(el.fit(R / "nested.rds").prepared(), VALUES)
    assert el.fit(R / "ordered.rds").prepared()["q"].tolist() == [2, 1, 3, 1]


def write_arrays(path, arrays):
    if path.suffix == ".safetensors":
        save_file(arrays, path)
    elif path.suffix == ".npz":
        np.savez(path, **arrays)
    elif path.name == "old.mat":
        sio.savemat(path, arrays, do_compression=True)
    else:
        with h5py.File(path, "w", userblock_size=512) as file:
            for name, values in arrays.items():
                file[name] = values.T if path.suffix == ".mat" else values
                file[name].attrs.update({"MATLAB_class": np.bytes_("double")} if path.suffix == ".mat" else {})
        if path.suffix == ".mat":
            with path.open("r+b") as file:
                file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return path


@pytest.mark.parametrize("name", ["t.safetensors", "t.npz", "old.mat", "new.mat", "t.h5"])
def test_the_only_table_is_taken_and_one_of_several_is_chosen(tmp_path, name):
    expected = by_svd(X, scale=True)[0]
    with small_batches():
        alone = el.fit(write_arrays(tmp_path / name, {"X": X, "y": np.arange(200.0)}))
        np.testing.assert_allclose(alone.variance["eigenvalue"], expected)
    path = write_arrays(tmp_path / name, {"other": X[:50, :3] ** 2, "X": X})
    with pytest.raises(el.DataError, match=r'several tables.*"other" \(50 x 3\)') as refusal:
        el.fit(path)
    el.fit(path, **refusal.value.options).save(tmp_path / "m.pca")
    model = el.load(tmp_path / "m.pca")
    np.testing.assert_allclose(model.transform(path), model.transform(X), atol=1e-12)
    np.testing.assert_allclose(model.transform(write_arrays(path, {"Z": X})), model.transform(X), atol=1e-12)
    with pytest.raises(el.DataError, match='no table "nope"'):
        el.fit(path, variable="nope")


@pytest.mark.parametrize("kind", [np.float16, ml_dtypes.bfloat16])
def test_half_precision(tmp_path, kind):
    found = el.fit(write_arrays(tmp_path / "t.safetensors", {"e": X.astype(kind)}), scale=False)
    np.testing.assert_allclose(found.variance["eigenvalue"], by_svd(X.astype(kind).astype(float))[0], rtol=1e-5)


def test_a_matlab_struct_and_a_sparse_matrix(tmp_path):
    sio.savemat(tmp_path / "t.mat", {"study": {"data": X, "name": "simulated"}, "S": sparse.csc_array(X)})
    for variable in ("study/data", "S"):
        np.testing.assert_allclose(el.fit(tmp_path / "t.mat", variable=variable).prepared(), X)


def test_what_an_hdf5_file_declares(tmp_path):
    packed = np.where(np.eye(200, 5), -32768, (100 * X).round()).astype(">i2")
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["run/packed"] = packed
        file["run/packed"].attrs.update(_FillValue=np.int16(-32768), scale_factor=0.01, add_offset=7.0)
        file["records"] = np.rec.fromarrays([[b"r%d" % at for at in range(200)], *X.T], names=["id", *"abcde"])
    found = el.fit(tmp_path / "t.h5", variable="/run/packed", missing="drop").prepared()
    np.testing.assert_allclose(found, X[5:].round(2) + 7)
    assert el.fit(tmp_path / "t.h5", variable="records").prepared().loc["r3", "b"] == X[3, 1]


def test_10x_counts_in_hdf5(tmp_path):
    counts = sparse.csc_array(np.random.default_rng(0).poisson(1, (30, 12)))
    with h5py.File(tmp_path / "t.h5", "w") as file:
        for part in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{part}"] = getattr(counts, part)
        file["matrix/barcodes"], file["matrix/features/feature_type"] = (
            [b"c%d" % at for at in range(12)],
            [b"Gene Expression"] * 30,
        )
        file["matrix/features/id"] = file["matrix/features/name"] = [b"g%d" % at for at in range(30)]
    np.testing.assert_array_equal(el.fit(tmp_path / "t.h5", 2).prepared(), counts.toarray().T)


def test_a_missing_library_is_named_with_its_command(monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "rdata" else find(name))
    with pytest.raises(el.DataError, match=r'pip install "\.\[formats\]"'):
        el.fit(R / "frame.rds")
