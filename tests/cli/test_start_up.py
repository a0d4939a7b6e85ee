"""A small fit is mostly imports, so the heavy ones stay out of it."""

import subprocess
import sys

import pytest

SCRIPT = """
import atexit, sys
import scipy.special  # which in some releases loads scipy.linalg itself
heavy = {"pandas", "polars", "scipy.linalg", "scipy.stats", "sklearn", "matplotlib"} - set(sys.modules)
from eigenlens._cli import main
atexit.register(lambda: print("Loaded:", *heavy & set(sys.modules)))
main()
"""


@pytest.mark.parametrize(
    "arguments", [["treasury/fred_2022.csv", "--changes", "relative"], ["tables/iris.csv"], ["tables/usarrests.csv"]]
)
def test_a_small_file_is_fitted_without_the_heavy_libraries(shared, arguments):
    said = subprocess.check_output([sys.executable, "-c", SCRIPT, "fit", *arguments], cwd=shared, encoding="utf-8")
    assert "PC1" in said
    assert said.endswith("Loaded:\n")
