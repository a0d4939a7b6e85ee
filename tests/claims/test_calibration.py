"""A quick, seeded part of the calibration benchmark. The bounds allow for the error of so few tables."""

import runpy

import pandas as pd
import pytest
from support import ROOT

GRID = runpy.run_path(ROOT / "benchmarks/calibration.py")


@pytest.mark.parametrize("rows", GRID["ROWS"])
def test_errors_are_rare_and_effects_are_found(rows):
    cells = [GRID["Cell"]("tall", tails, "complete", rows) for tails in GRID["TAILS"]]
    trials = GRID["try_unrelated"], GRID["try_one_factor"]
    found = pd.concat([GRID["rates"](cell, 20, trials) for cell in cells], axis=1).mean(axis=1)
    assert found[[*GRID["TESTS"], "counts too many"]].max() <= 0.15
    assert 0.01 <= found[list(GRID["TESTS"])].mean() <= 0.1
    assert found[["T²", "Q"]].between(0.02, 0.1).all()
    assert found[list(GRID["INTERVALS"])].min() >= 0.85
    assert found[[*GRID["TESTS"].values(), GRID["LIMITS"]["T²"], GRID["LIMITS"]["Q"]]].min() >= 0.85
    assert found["share width"] < 0.25
