"""Whole tasks on simulated data: rolling, scoring one row, many files, and starting up."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import duration, header, interleaved, row
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import eigenlens as el


def factors(rows: int, columns: int, count: int = 5) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.standard_normal((rows, count)) @ rng.standard_normal((count, columns)) + rng.standard_normal(
        (rows, columns)
    )


def _many_files(folder: Path, dated: bool) -> None:
    whole = pd.DataFrame(factors(100_000, 10).round(5), pd.date_range("2000-01-01", periods=100_000, freq="h"))
    paths = [folder / f"{number}.csv" for number in range(1000)]
    for number, path in enumerate(paths):
        whole[100 * number : 100 * number + 100].add_prefix("x").rename_axis("time").to_csv(path, index=dated)
    (us, them), _ = interleaved([lambda: el.fit(folder), lambda: pd.concat(map(pd.read_csv, paths))])
    title = f"Fit 1,000 CSV files of 100 x 10{', with dates' * dated}"
    row(title, duration(us), f"{duration(them)} ({them / us:.1f}x)")


def run() -> None:
    header("Task", "eigenlens", "Peer")
    curve = factors(5000, 10)
    dated = pd.DataFrame(curve, pd.bdate_range("2000-01-03", periods=len(curve)))
    for scale in (False, True):

        def loop(scale: bool = scale) -> None:
            for end in range(250, len(curve) + 1):
                window = curve[end - 250 : end]
                PCA(3).fit(StandardScaler().fit_transform(window) if scale else window)

        (us, them), _ = interleaved([lambda scale=scale: el.rolling(dated, 250, scale=scale), loop])
        row(
            f"Windows of 250 over 5,000 x 10, {'standardised' if scale else 'plain'}",
            duration(us),
            f"{duration(them)} ({them / us:.0f}x)",
        )

    embeddings = factors(20_000, 256)
    model, peer, one = el.fit(embeddings, "all", whiten=True), PCA(whiten=True).fit(embeddings), embeddings[:1]
    (us, them), _ = interleaved([lambda: model.transform(one), lambda: peer.transform(one)], 3, calls=2000)
    row("Whiten one row of 256 columns", duration(us), f"{duration(them)} ({them / us:.1f}x)")

    for dated in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            _many_files(Path(folder), dated)

    (seconds,), _ = interleaved(
        [lambda: subprocess.run([sys.executable, "-m", "eigenlens", "--help"], capture_output=True, check=True)], 4
    )
    row("`eigenlens --help`", duration(seconds), "")
