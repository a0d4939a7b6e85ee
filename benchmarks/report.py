"""Commands from a cold start: a small file beside a script that only fits, and reports of a million rows."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import duration, header, interleaved, row
from tasks import factors

TREASURY = Path(__file__).resolve().parents[2] / "shared/data/treasury/fred_2022.csv"
PEER = """
import sys
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

changes = pd.read_csv(sys.argv[1], index_col=0).dropna().pct_change().dropna()
PCA().fit(StandardScaler().fit_transform(changes))
"""
LARGE = (("csv", 50), ("csv", 10), ("parquet", 50), ("npy", 50))


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)


def written(folder: Path, kind: str, columns: int) -> Path:
    import polars as pl

    path, values = folder / f"large.{kind}", factors(1_000_000, columns)
    if kind == "npy":
        np.save(path, values)
    elif kind == "csv":
        pl.from_numpy(values).write_csv(path, float_precision=6)
    else:
        pd.DataFrame(values).add_prefix("x").to_parquet(path)
    return path


def run() -> None:
    if TREASURY.exists():
        ours = partial(python, "-m", "eigenlens", "fit", TREASURY, "--changes", "relative")
        (us, them, least), _ = interleaved(
            [ours, partial(python, "-c", PEER, TREASURY), partial(python, "-c", "import numpy")], seconds=40
        )
        header("Data", "`eigenlens fit`", "pandas and scikit-learn", "Only importing NumPy")
        row("Treasury yields, 248 x 8", duration(us), f"{duration(them)} ({them / us:.1f}x)", duration(least))
    header("Data", "With `--report`", "Beside", "Ratio", "Size")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        page = folder / "report.html"

        def compare(title: str, fit: list[object], peer: list[object], peer_name: str) -> None:
            ours = partial(python, "-m", "eigenlens", "fit", *fit, "--report", page)
            (us, them), _ = interleaved([ours, partial(python, *peer)], seconds=20)
            size = f"{page.stat().st_size / 1e6:.1f} MB"
            row(title, duration(us), f"{duration(them)}, {peer_name}", f"{us / them:.2f}", size)

        if TREASURY.exists():
            fit = [TREASURY, "--changes", "relative"]
            compare("Treasury yields, 248 x 8", fit, ["-c", PEER, TREASURY], "pandas and scikit-learn only fitting")
        for kind, columns in LARGE:
            path = written(folder, kind, columns)
            compare(f"1,000,000 x {columns}, {kind}", [path], ["-m", "eigenlens", "fit", path], "`eigenlens fit`")
