"""Independent answers and small builders that the tests share."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
LAB, LAB_NEXT = ROOT / "examples/lab.csv", ROOT / "examples/lab_next.csv"


def with_spectrum(rows, columns, singular, seed=0):
    """A centred matrix whose covariance has exactly the eigenvalues `singular` squared."""
    rng = np.random.default_rng(seed)
    left = rng.standard_normal((rows, len(singular)))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    right = np.linalg.qr(rng.standard_normal((columns, len(singular))))[0]
    return (left * singular) @ right.T * np.sqrt(rows - 1)


def factor_data(rows, columns, factors=3, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((rows, factors)) @ rng.standard_normal((factors, columns))
    return signal + noise * rng.standard_normal((rows, columns))


def by_svd(values, scale=False, ddof=1):
    """Eigenvalues and directions from LAPACK's SVD of the data, centred twice so that offsets cost nothing."""
    centred = np.asarray(values, dtype=np.float64)
    centred = centred - np.median(centred, axis=0)
    centred = centred - centred.mean(axis=0)
    if scale:
        centred = centred / centred.std(axis=0, ddof=ddof)
    _, singular, directions = np.linalg.svd(centred, full_matrices=False)
    return singular**2 / (len(centred) - ddof), directions.T


def assert_same_up_to_sign(actual, expected, atol=1e-9):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual * np.sign((actual * expected).sum(axis=0)), expected, atol=atol, rtol=0)


def shell_words(line):
    """The words that a program is given when this line is typed into the system's shell."""
    if os.name != "nt":
        return shlex.split(line)
    echo = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))" {line}'
    return json.loads(subprocess.run(echo, shell=True, capture_output=True, check=True).stdout)


def codes(result):
    return [note.code for note in result.notes]


def doubts(result):
    return {found.code: list(found.fix) for found in result.notes if found.fix}


def note(result, code):
    return " ".join(found.message for found in result.notes if found.code == code)


@contextmanager
def small_batches():
    """So that a few hundred rows arrive in many pieces."""
    sizes = {
        "_sources.formats.csv.source._PIECE_BYTES": 5000,
        "_sources.formats.csv.chunks._FIRST_PIECE": 5000,
        "_sources.formats.csv.chunks._LAST_PIECE": 1000,
        "_sources.formats.npy._BATCH_BYTES": 1,
        "_sources.formats.npy._FEWEST_BATCH_ROWS": 70,
        "_sources.source.STREAM_FROM": 1,
        "_prepare.rows.dataset.SMALL": 1,
        "_prepare.rows.dataset._BATCH_CELLS": 400,
    }
    patches = [mock.patch(f"eigenlens.{name}", size) for name, size in sizes.items()]
    try:
        for patch in patches:
            patch.start()
        yield
    finally:
        mock.patch.stopall()
